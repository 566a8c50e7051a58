# Prints one host's log of an invented run: 80 s, with a load from 10 to 70 s.
#
#   load, seed  start the load that all hosts share, and this host's own noise
#   gpus, host  how many GPUs; which host, from 0
#   stamps      whole, fine, slow (1.3 s), slow_whole, or fast (0.3 s under whole seconds)
#   decimals    of the watts: 0 or 2
#   form        amd, nvidia, jsonl or rocm; sum or meter for the whole host; or joules, which
#               prints the energy between "from" and "to", in ms
#   every       keep only each nth tick
#   echo        if 1, what a second sampler of the same sensors would see

# The product stays under 2^53, so every awk draws the same numbers.
function draw(n) {
	state = state * 16807 % 2147483647
	return int(state / 7) % n
}

function invent(   period, second, shared, spread, level, ms, g, centiwatts) {
	state = load
	for (second = 0; second <= 80; second++)
		shared[second] = draw(12000)
	spread = 1500 + draw(3000)
	state = seed
	for (g = 0; g < gpus; g++)
		level[g] = 42000 + draw(3000)
	period = stamps == "fast" ? 300 : stamps ~ /^slow/ ? 1300 : 1000
	for (ticks = 0; (ms = ticks * period + 90 * host + draw(25)) < 80000; ticks++) {
		at[ticks] = ms
		second = int(ms / 1000)
		busy[ticks] = second >= 10 && second < 70
		for (g = 0; g < gpus; g++) {
			centiwatts = busy[ticks] ? level[g] + shared[second] + draw(spread) : 9000 + draw(600)
			watts[ticks, g] = decimals ? centiwatts / 100 : int(centiwatts / 100)
		}
	}
}

function resample(   k, g) {
	for (k = 0; k < ticks; k++) {
		at[k] += 150
		for (g = 0; g < gpus; g++)
			watts[k, g] += draw(3) - 1
	}
}

function stamp(k) {
	return fine ? at[k] : at[k] - at[k] % 1000
}

function fraction(ms) {
	return fine ? sprintf(".%03d", ms % 1000) : ""
}

function epoch(ms) {
	return sprintf("%d%s", 1790000000 + int(ms / 1000), fraction(ms))
}

# The run starts at 14:13:20 UTC.
function clock(ms,   second) {
	second = 13 * 60 + 20 + int(ms / 1000)
	return sprintf("14:%02d:%02d", int(second / 60), second % 60)
}

function number(value) {
	return sprintf(decimals ? "%.2f" : "%d", value)
}

function sum(k,   g, total) {
	for (g = 0; g < gpus; g++)
		total += watts[k, g]
	return total
}

# Readings with one stamp are averaged, and the points are joined by straight lines.
function joules(   k, n, t, p, count, a, b, slope, area) {
	for (k = 0; k < ticks; k++) {
		if (!n || stamp(k) != t[n])
			t[++n] = stamp(k)
		p[n] += (sum(k) - p[n]) / ++count[n]
	}
	for (k = 1; k < n; k++) {
		a = t[k] > from ? t[k] : from
		b = t[k + 1] < to ? t[k + 1] : to
		slope = (p[k + 1] - p[k]) / (t[k + 1] - t[k])
		if (b > a)
			area += (p[k] + slope * ((a + b) / 2 - t[k])) * (b - a)
	}
	return area / 1000
}

function print_row(ms, g, power, use) {
	if (form == "amd")
		printf "%s,%d,%s,%d\n", epoch(ms), g, power, use
	else if (form == "nvidia")
		printf "2026/09/21 %s%s, %d, %s W, %d %%\n", clock(ms + g), fraction(ms + g), g, power, use
	else if (form == "jsonl")
		printf "{\"timestamp\": %s, \"gpu\": %d, \"power_w\": %s}\n", epoch(ms), g, power
	else
		printf "%s\"card%d\": {\"Current Socket Graphics Package Power (W)\": \"%s\"}%s",
			(g ? ", " : epoch(ms) "\n{"), g, power, (g == gpus - 1 ? "}\n" : "")
}

function print_tick(k,   g, wall) {
	wall = 600 + 1.1 * sum(k)
	if (form == "sum")
		printf "%s,0,%s\n", epoch(stamp(k)), number(sum(k))
	else if (form == "meter")
		printf "Time,09-21-2026 %s.%03d,Watts,%.2f,Volts,230.0,Amps,%.3f,PF,1.0,Mark,run\n",
			clock(at[k]), at[k] % 1000, wall, wall / 230
	else
		for (g = 0; g < gpus; g++)
			print_row(stamp(k), g, number(watts[k, g]), busy[k] ? 90 + draw(11) : 0)
}

BEGIN {
	fine = stamps == "fine" || stamps == "slow"
	header["amd"] = "timestamp,gpu,socket_power,gfx_activity"
	header["nvidia"] = "timestamp, index, power.draw [W], utilization.gpu [%]"
	header["sum"] = "timestamp,gpu,power_w"
	invent()
	if (echo)
		resample()
	if (form == "joules") {
		printf "%.0f\n", joules()
		exit
	}
	if (form in header)
		print header[form]
	for (tick = 0; tick < ticks; tick += every ? every : 1)
		print_tick(tick)
}

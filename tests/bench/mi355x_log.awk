# Writes an invented log as "amd-smi metric -p -c -t -u -w 1 --csv" prints it on an MI355X node:
# the banner, a header every tick, CRLF rows, 114 columns, quoted lists before the power.
#
#   awk -v seconds=3600 [-v gpus=8] [-v tail=0] [-v filtered=1] -f mi355x_log.awk
#
# A filtered log has one header and then only rows, so that a dataframe can read it.
# The load runs from the 6th second to the 6th from last. The last `tail` ticks read N/A, then 0 W.

function list(item, count,    text) {
	for (text = item; --count > 0;)
		text = text ", " item
	return "\"[" text "]\""
}

function clocks(name, count, cells,    i) {
	for (i = 0; i < count; i++) {
		header = header sprintf(",%s_%d_clk,%s_%d_min_clk,%s_%d_max_clk", name, i, name, i, name, i)
		header = header sprintf(",%s_%d_clk_locked,%s_%d_deep_sleep", name, i, name, i)
		clock_cells = clock_cells "," cells
	}
}

# The same numbers from every awk, which rand() does not give.
function noise(range) {
	seed = seed * 16807 % 2147483647
	return seed % range
}

BEGIN {
	gpus = gpus ? gpus : 8
	seed = 42
	header = "timestamp,gpu,gfx_activity,umc_activity,mm_activity,vcn_activity,jpeg_activity," \
		"gfx_busy_inst_xcp_0,jpeg_busy_xcp_0,vcn_busy_xcp_0,socket_power,gfx_voltage," \
		"soc_voltage,mem_voltage,throttle_status,power_management"
	clocks("gfx", 8, "2350,500,2400,DISABLED,DISABLED")
	clocks("mem", 1, "2000,2000,2000,N/A,DISABLED")
	clocks("vclk", 4, "58,914,1333,N/A,ENABLED")
	clocks("dclk", 4, "47,711,1143,N/A,ENABLED")
	clocks("fclk", 1, "1250,1250,1250,N/A,DISABLED")
	clocks("socclk", 1, "38,38,1200,N/A,ENABLED")
	lists = list("'N/A'", 4) "," list("'N/A'", 32) "," list(0, 8) "," list(0, 40) "," list(0, 4)

	if (!filtered)
		print "'CTRL' + 'C' to stop watching output:"
	for (t = 0; t < seconds; t++) {
		if (!filtered || !t)
			printf "%s,edge,hotspot,mem\r\n", header
		busy = t >= 5 && t < seconds - 5
		swing = noise(90)
		for (gpu = 0; gpu < gpus; gpu++) {
			watts = busy ? 1040 + 7 * gpu + swing + noise(40) : 238 + noise(9)
			if (t >= seconds - tail)
				watts = t == seconds - tail ? "N/A" : 0
			printf "%d,%d,%d,%d,N/A,%s,%s,N/A,N/A,N/A,N/A,ENABLED%s,N/A,%d,%d\r\n",
				1790000000 + t, gpu, busy ? 96 + noise(5) : 0, busy ? 40 + noise(9) : 0,
				lists, watts, clock_cells, busy ? 66 + noise(6) : 41, busy ? 52 : 33
		}
		if (!filtered)
			print ""
	}
}

#!/bin/bash
# A file is cut at every byte: no verdict is valid with another number than its rows then give.
# shellcheck source=tests/faults/jobs.sh
. "$(dirname "$0")/jobs.sh"

# Each form has a head, and then for t = 0..4 a row for each GPU, of 1000 + 111g + 10t² watts.
# Any of its numbers that is cut short is another number that is plausible.

amd_head() { printf '%s\r\n' timestamp,gpu,gfx_activity,vcn_activity,socket_power; }
amd_row() { printf '%d,%d,97,"[0, 0]",%d\r\n' $((T0 + $1)) "$2" "$3"; }

power_first_head() { echo power,gpu,timestamp; }
power_first_row() { echo "$3,$2,$((T0 + $1)).000"; }

id_last_head() { echo timestamp,power,gpu; }
id_last_row() { echo "$((T0 + $1)),$3,$2"; }

nvidia_head() { echo 'timestamp, index, power.draw [W], temperature.gpu'; }
nvidia_row() { echo "2026/09/21 14:13:2$1.000, $2, $3.00 W, 61"; }

milliwatts_head() { echo 'timestamp;gpu;power'; }
milliwatts_row() { echo "$((T0 + $1));$2;${3}000 mW"; }

monitor_head() { echo ' TIMESTAMP  GPU   GFX%   POWER'; }
monitor_row() { printf '%d    %d   97 %%  %d W\n' $((T0 + $1)) "$2" "$3"; }

samples_head() { echo timestamp,host,gpu,power_w,status,source,line; }
samples_row() { echo "$((T0 + $1)),,$2,$3,ok,a.csv,$((2 + 2 * $1 + $2))"; }

json_head() { printf '[{}'; }
json_row() {
	printf ',\n{"timestamp": %d, "gpu": %d, "power": {"socket_power": {"value": %d, "unit": "mW"}}}' \
		$((T0 + $1)) "$2" "${3}000"
}

json_lines_head() { :; }
json_lines_row() { echo "{\"power_usage\": $3, \"gpu\": $2, \"timestamp\": $((T0 + $1))}"; }

text_head() { :; }
text_row() {
	[ "$2" -gt 0 ] || echo "timestamp_utc=2026-09-21T14:13:2$1Z"
	printf 'GPU: %d\n    POWER:\n        SOCKET_POWER: %d W\n\n' "$2" "$3"
}

meter_head() { :; }
meter_row() { echo "Time,09-21-2026 14:13:2$1.000,Watts,$3.0,Volts,230.1"; }

utf16_head() { printf '\377\376' && amd_head | iconv -t UTF-16LE; }
utf16_row() { amd_row "$@" | iconv -t UTF-16LE; }

trace_head() { perfetto_head 2; }
trace_row() { perfetto_reading "$@"; }

# write FORM GPUS: makes "log", and in "ticks" its size after each t.
write() {
	local t g
	"$1_head" >log
	: >ticks
	for t in 0 1 2 3 4; do
		for ((g = 0; g < $2; g++)); do
			"$1_row" "$t" "$g" $((1000 + 111 * g + 10 * t * t)) >>log
		done
		wc -c <log >>ticks
	done
}

# cut_file FILE COMMAND...: leaves in "valid" a line of the size and the result, for each valid one.
cut_file() {
	cp "$1" whole
	FAULT_FILE=$1 strike cut "${@:2}"
	cp whole "$1"
	same "$(cat outcomes/*/status | grep -cv '^[012]$')" 0
	jq -nc --rawfile steps steps --argjson whole "$(wc -c <whole)" '
		([inputs | select(.power_valid) | {(input_filename | split("/")[1]):
			{metrics, benchmark_window, findings}}] | add) as $results |
		$steps | rtrimstr("\n") | split("\n")[] | split(" ") as [$size, $outcome] |
		($results[$outcome] // empty) +
		{size: ($size | tonumber | if . < 0 then $whole else . end)}' outcomes/*/out >valid
}

# The whole window ends at the last tick that is whole, or at the next if that has its readings.
# Up to t = k, the trapezoids under 10t² add up to 10(k³/3 + k/6).
check_whole_window() {
	jq -c --argjson t0 "$T0" --argjson gpus "$1" --slurpfile ticks ticks '
		.size as $size | (.benchmark_window.end_time_unix - $t0) as $k |
		($k + 1 - ($ticks | map(select(. <= $size)) | length)) as $ahead |
		([range($gpus) | (1000 + 111 * .) * $k + 10 * ($k * $k * $k / 3 + $k / 6)] | add) as $want |
		select(($ahead | IN(0, 1) | not) or (.metrics.total_gpu_energy_j - $want | fabs) > 1e-6) |
		{size, $k, $want, got: .metrics.total_gpu_energy_j}' valid >wrong
	[ ! -s wrong ] || fail "$(head wrong)"
}

# survives FORM [GPUS]
survives() {
	write "$1" "${2:-2}"
	cut_file log power-window log --window whole
	check_whole_window "${2:-2}"
	same "$(jq -sc "map(.benchmark_window.end_time_unix - $T0) | unique" valid)" '[1,2,3,4]'
}

test_amd_csv() { survives amd; }
test_csv_that_ends_in_the_time() { survives power_first; }
test_csv_that_ends_in_the_id() { survives id_last; }
test_csv_with_a_unit_in_the_cell() { survives milliwatts; }
test_nvidia_csv() { survives nvidia; }
test_monitor_table() { survives monitor; }
test_samples() { survives samples; }
test_json() { survives json; }
test_json_lines() { survives json_lines; }
test_amd_text() { survives text; }
test_meter() { survives meter 1; }
test_utf16() { survives utf16; }
test_perfetto() { survives trace; }

test_a_compressed_log_is_valid_only_whole() {
	local form pack
	for form in amd json text; do
		write "$form" 2
		for pack in gzip zstd xz bzip2; do
			"$pack" <log >packed
			cut_file packed power-window packed --window whole
			json '[.size, .metrics.total_gpu_energy_j]' "[$(wc -c <packed),8884]" valid
		done
	done
}

# keeps_its_figures FILE COMMAND...: those of the whole file, or else it has a warning of doubt.
keeps_its_figures() {
	cut_file "$@"
	jq -c --slurpfile whole outcomes/0/out 'select(.metrics != $whole[0].metrics and
		all(.findings[]; .code != "host_without_log")) | {size, metrics}' valid >wrong
	[[ -s valid && ! -s wrong ]] || fail "$1: $(head -n 3 wrong)"
}

test_the_files_of_a_run() {
	mkdir run
	ramps >run/node1.csv
	log 1 '300 + n' | sed '2,10d; 55,$d' >run/node2.csv
	bench .
	mv bench.json run
	keeps_its_figures run/node2.csv power-window run
	keeps_its_figures run/bench.json power-window run
	gzip run/node2.csv
	keeps_its_figures run/node2.csv.gz power-window run
}

test_a_log_that_is_cut_before_it_shows_itself_puts_the_total_in_doubt() {
	hosts run
	rm run/roles.csv
	truncate -s 20 run/right.csv.gz
	run 1 power-window run --fail-on warning
	finding host_without_log .source '["run/right.csv.gz"]'
}

test_the_files_of_a_package() {
	local file
	export FAULT_RUNS=${FAULT_RUNS:-100}
	native
	for file in manifest.json gpu_metrics.csv gpu_metrics_identity.csv; do
		keeps_its_figures "$NODE/$file" power-window --power-dir "$POWER_DIR" \
			--bench-result bench.json --prefill-gpus 1 --decode-gpus 1
	done
	dcgm
	for file in "$MANIFEST" "$SAMPLES" "$WINDOW"; do
		keeps_its_figures "$file" power-window LOGS/power
	done
}

run_tests

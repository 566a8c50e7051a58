#!/bin/bash
# Traces joined to power: windows, attribution and the timeline.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"

# The host booted 1000 s before T0.
CLOCK=--clock-offset-ns=$((T0 - 1000))000000000

# kernels: from lines of "AGENT NAME START END", in seconds after T0.
kernels() {
	mkdir -p t
	awk 'BEGIN { print "Kind,Agent_Id,Queue_Id,Kernel_Name,Start_Timestamp,End_Timestamp" }
		{ printf "KERNEL_DISPATCH,%d,1,\"%s\",%.0f,%.0f\n", $1, $2, (1000 + $3) * 1e9, (1000 + $4) * 1e9 }' \
		>t/7_kernel_trace.csv
}

# ranges: from lines of "THREAD NAME START END".
ranges() {
	awk 'BEGIN { print "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp" }
		{ printf "MARKER_CORE_RANGE_API,\"%s\",7,%d,1,%.0f,%.0f\n", $2, $1, (1000 + $3) * 1e9, (1000 + $4) * 1e9 }' \
		>t/7_marker_api_trace.csv
}

attribute() {
	local status=$1
	shift
	run "$status" power-attribute log.csv --trace t "$CLOCK" --start $((T0 + 10)) --end $((T0 + 50)) \
		--format json "$@"
}

parts() {
	json '[.parts[] | .name, (.allocated_j * 1000 | round / 1000)]' "$1"
}

test_windows_from_kernels_and_ranges() {
	ramps >log.csv
	printf '%s\n' '2 late 30 50.5' '2 early 10.5 40' | kernels
	printf '%s\n' '1 step 20 25' '1 step 35 40' '1 all 5 55' '1 step 52 52' | ranges
	run 0 power-window log.csv --trace t "$CLOCK" --window kernels
	json '[.metrics.total_gpu_energy_j, .window_source]' "[$RAMPS_J,\"trace\"]"
	run 0 power-window log.csv --trace t "$CLOCK" --window range:step
	near .metrics.total_gpu_energy_j 23000
	finding ranges_joined .count '[2]'
	run 2 power-window log.csv --trace t "$CLOCK" --window range:setp
	has err "'step', 'all'"
	run 2 power-window log.csv --trace t --window kernels
	has err '--clock'
	run 2 power-window log.csv --window kernels
	has err '--trace'
}

test_overlapping_kernels_share_their_time() {
	log 1 500 >log.csv
	printf '%s\n' '2 gemm_a 0 30' '2 flash_attn_b 20 40' '2 =c 49 60' | kernels
	attribute 0 --gpu-map 2=0
	json '[.parts[] | .allocated_j | round] | sort' '[500,4500,7500,7500]'
	json '[.total_gpu_energy_j, .separable]' '[20000,false]'
	attribute 0 --gpu-map 2=0 --format csv
	has out "^'=c,1,1,500,,,$"
}

test_classes_and_top() {
	log 1 500 >log.csv
	printf '%s\n' '2 Cijk_Alik 10 30' '2 hgemm 30 35' '2 paged_attention 35 45' '2 mine 45 49' | kernels
	attribute 0 --gpu-map 2=0 --by class
	parts '["gemm",12500,"attention",5000,"other",2000,"(idle)",500]'
	printf 'pattern,class\nhg*,small\n' >classes.csv
	attribute 0 --gpu-map 2=0 --classes classes.csv --top 1
	parts '["gemm",10000,"(other)",9500,"(idle)",500]'
}

test_classes_as_a_spreadsheet_saves_them() {
	log 1 500 >log.csv
	printf '%s\n' '2 operator|| 10 30' '2 hgemm 30 50' | kernels
	printf 'sep=;\r\npattern;class\r\nhg*;small\r\n;\r\nop*;logic\r\n' >semicolons.csv
	printf 'operator||,logic\nhg*,small\n' >bars.csv
	for file in semicolons.csv bars.csv; do
		attribute 0 --gpu-map 2=0 --classes "$file" --format json
		json '[.parts[] | select(.allocated_j == 10000) | .name] | sort' '["logic","small"]'
	done
}

test_ranges_nest_on_a_thread_and_share_across_threads() {
	log 2 250 >log.csv
	echo '2 k 10 50' | kernels
	printf '%s\n' '1 inner 20 26' '1 outer 10 40' '2 side 36 45' | ranges
	attribute 0 --by range
	parts '["outer",11000,"side",3500,"inner",3000,"(idle)",2500]'
}

test_only_parts_that_outlast_the_samples_are_separable() {
	log 1 't <= 30 ? 400 : 600' >log.csv
	echo '2 k 10 50' | kernels
	# Each second has the same mix, so no sample tells a from b. The step takes 1 s at 500 W.
	seq 10 49 | awk '{ print 1, "a", $1, $1 + 0.75; print 1, "b", $1 + 0.75, $1 + 1 }' | ranges
	attribute 0 --by range
	finding parts_not_separable '.severity, .source' '["note","t"]'
	json '[.total_gpu_energy_j, .separable]' '[19900,false]'
	printf '%s\n' '1 a 10 30' '1 b 30 50' | ranges
	attribute 0 --by range
	finding parts_not_separable .severity '[]'
	json .separable true
	json '[.parts[] | select(.name != "(idle)") | .name, .allocated_j]' '["b",11900,"a",8000]'
}

test_gpus_that_the_trace_misses() {
	log 3 'g == 2 ? 100 : 500' >log.csv
	printf '%s\n' '2 k 10 50' '3 stray 10 50' | kernels
	attribute 0 --gpu-map 2=0,3=7
	parts '["k",20000,"(other)",20000,"(idle)",4000]'
	finding gpu_not_traced '.gpu, .severity' '["1","warning","2","note"]'
	finding traced_without_power .gpu '["7"]'
	attribute 0 --gpu-map 2=2,3=1
	finding kernels_on_idle_gpu .gpu '["2"]'
}

test_nothing_is_guessed_or_shared_out_from_a_bad_run() {
	log 1 500 >log.csv
	printf '%s\n' '2 k 10 20' '3 k 10 20' | kernels
	attribute 2
	has err '--gpu-map'
	echo '2 k 10 20' | kernels
	attribute 0 --gpu-map 2=0
	finding trace_shorter_than_window .joules_at_stake '[15000]'
	attribute 2 --gpu-map 2=0 --clock-offset-ns 5
	has err 'no kernel lies in the window'
	log 1 't == 30 ? "N/A" : 500' >log.csv
	attribute 1 --gpu-map 2=0
	json '[.total_gpu_energy_j, .parts]' '[null,[]]'
}

test_the_power_of_another_host_is_doubted() {
	log 1 500 >log.csv
	printf '%s\n' kernel_name,start_ns,end_ns,clock,host,gpu \
		"k,$((T0 + 10))000000000,$((T0 + 50))000000000,unix,a.example,0" >t
	attribute 0 --host a
	finding traced_without_power .severity '[]'
	attribute 0 --host ab
	finding traced_without_power .severity '["warning"]'
}

test_among_several_hosts_a_trace_finds_its_own_by_the_short_name() {
	log 1 500 >log.csv
	log 1 300 >b.csv
	printf '%s\n' kernel_name,start_ns,end_ns,clock,host,gpu \
		"k,$((T0 + 10))000000000,$((T0 + 50))000000000,unix,a.example,0" >t
	run 0 power-attribute log.csv b.csv --host a --host b --trace t --window kernels --format json
	near '.parts[] | select(.name == "k").allocated_j' 20000
}

test_only_people_get_short_names() {
	local name
	name="ns::kernel<$(printf 'x%.0s' {1..90})>"
	log 1 500 >log.csv
	echo "2 $name 10 50" | kernels
	attribute 0 --gpu-map 2=0
	json '.parts[0].name' "\"$name\""
	attribute 0 --gpu-map 2=0 --format markdown
	has out '^\| kernel&lt;x{46}\.\.\. \|'
}

test_timeline() {
	log 1 't == 30 ? "N/A" : 500 + t' >log.csv
	printf '%s\n' '2 a\b 20 30' '2 c 25 35.000000001' | kernels
	echo '1 step 20 40' | ranges
	run 0 trace-normalize t "$CLOCK" --gpu-map 2=0 --format perfetto --power log.csv
	has err 'log.csv:32: .*samples_not_drawn'
	# shellcheck disable=SC2016
	local timed='(.baseTimeNanoseconds / 1e9 - 1790000000) as $base | .traceEvents | map(.ts = .ts / 1e6 + $base)?'
	jq "del(.traceEvents[] | select(.ph == \"M\")) | $timed" out >events
	json 'map(select(.ph == "X") | [.name, .ts, .dur]) | sort' '[["a\\b",20,10000000],["c",25,10000000.001],["step",20,20000000]]' events
	json 'map(select(.ph == "C")) | [length, .[0].ts, .[0].args.W]' '[40,10,510]' events
	# The kernels overlap, so they have a row each, under the GPU that has the power.
	json 'map(select(.cat != "range")) | [(map(.pid) | unique | length), (map(.tid // empty) | unique | length)]' '[1,2]' events
	run 2 trace-normalize t --format perfetto --power log.csv
	has err '--clock'
}

test_the_output_replaces_no_input() {
	local file
	log 1 500 >log.csv
	printf '%s\n' kernel_name,start_ns,end_ns,clock,gpu "k,$((T0 + 10))000000000,$((T0 + 50))000000000,unix,0" >t
	printf '%s\n' pattern,class k,mine >classes.csv
	for file in t classes.csv; do
		cp "$file" before
		attribute 2 --classes classes.csv -o "$file"
		has err 'would replace an input'
		cmp "$file" before
	done
}

test_a_long_name_of_namespaces_is_shortened_quickly() {
	log 1 500 >log.csv
	awk -v t="$T0" 'BEGIN {
		print "kernel_name,start_ns,end_ns,clock,gpu"
		for (k = 0; k < 16; k++) {
			for (i = 0; i < 340000; i++)
				printf "a::"
			print "gemm" k "<b::c>," t + 10 "000000000," t + 50 "000000000,unix,0"
		}
	}' >t
	run 0 timeout 60 power-attribute log.csv --trace t --window kernels
	has out '^  gemm15<b::c> '
}

test_a_run_in_an_archive_has_its_trace() {
	echo '2 k 10.5 50.5' | kernels
	ramps >t/gpu_metrics.csv
	tar -czf runs.tgz t
	run 0 power-window runs.tgz --window kernels "$CLOCK"
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	run 0 power-window --match '*/gpu_metrics.csv' --trace '*/*_trace.csv' runs.tgz --window kernels "$CLOCK"
	near .metrics.total_gpu_energy_j "$RAMPS_J"
}

run_tests

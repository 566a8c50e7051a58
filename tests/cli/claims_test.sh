#!/bin/bash
# The error bars, the estimates and the gate claim no more than the data bears out.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

T0=1790000000

# ramp HEADER: two GPUs whose power rises from 100 W by 10 W a second.
ramp() {
	awk -v t0=$T0 -v header="$1" 'BEGIN { print header
		for (t = 0; t <= 40; t++) for (g = 0; g < 2; g++) printf "%d.5,%d,%d\n", t0 + t, g, 100 + 10 * t + g }'
}

# From 200 W to 400 W on each: 12,020 J, which a shift of 1 ms changes by 0.4 J.
ramp_window() {
	run 0 power-window --start $((T0 + 10)).5 --end $((T0 + 30)).5 "$@"
}

test_an_averaging_sensors_lag_is_in_the_bar_also_through_a_pipe() {
	local pair
	for pair in average_socket_power:1.6 power1_average_w:1.6 power.draw:0.5 DCGM_FI_DEV_POWER_USAGE:0.5 \
		power.draw.instant:0 socket_power:0 power_w:0; do
		ramp "timestamp,gpu,${pair%:*}" >log.csv
		smi-parse log.csv >samples.csv
		for log in log.csv samples.csv; do
			ramp_window "$log"
			near .metrics.total_gpu_energy_j 12020
			near ".uncertainty.timing_j - 400 * ${pair#*:}" 0.4
		done
	done
}

test_the_identity_shows_a_model_that_averages() {
	local pair
	ramp timestamp,gpu,socket_power >log.csv
	for pair in 'AMD Instinct MI210:1.6' 'AMD Instinct MI300X:0'; do
		jq -n --arg name "${pair%:*}" '[0, 1] | map({gpu: ., bdf: "0000:\(.)5:00.0", asic: {market_name: $name}})' >id.json
		ramp_window log.csv --identity id.json
		near ".uncertainty.timing_j - 400 * ${pair#*:}" 0.4
	done
}

test_a_stated_lag_is_corrected_for() {
	ramp timestamp,gpu,average_socket_power >log.csv
	ramp_window log.csv --sensor-lag 2
	near .metrics.total_gpu_energy_j $((12020 + 2 * 400))
	near .uncertainty.timing_j 0.4
	json .rules.sensor_lag_s 2
	printf '%s\n' timestamp,gpu,power_w $T0,0,900 $((T0 + 1)),0,500 $((T0 + 2)),0,100 >fall.csv
	run 1 power-window fall.csv --window whole --sensor-lag 2
	has err 'too short a window'
}

# counted SWING: 10 Hz, alternating by SWING around 500 W, with a counter of 500 W.
counted() {
	awk -v t0=$T0 -v swing="$1" -v scale="${2:-1}" 'BEGIN { print "timestamp,gpu,power_w,energy_j"
		for (t = 0; t <= 50; t++) printf "%.1f,0,%d,%d\n", t0 + t / 10, 500 + (t % 2 ? swing : -swing), 1e6 + 50 * t * scale }'
}

test_the_audit_says_when_the_counter_is_much_better() {
	counted 200 >log.csv
	run 0 power-audit log.csv --window whole
	has out energy_counter_preferable
	run 0 power-audit log.csv --window whole --method counter
	lacks out energy_counter_preferable
	for words in 1 '200 1.5'; do
		# shellcheck disable=SC2086
		counted $words >log.csv
		run 0 power-audit log.csv --window whole
		lacks out energy_counter_preferable
	done
}

test_whole_second_stamps_do_not_move_a_counters_figure() {
	awk -v t0=$T0 'BEGIN { print "timestamp,gpu,power_w,energy_j"
		for (i = 0; i < 80; i++) printf "%d,0,%d,%.0f\n", t0 + i * 1.26, 999 + i % 3, 1e6 + 1260 * i }' >log.csv
	local start
	for start in 30 31 32 33; do
		run 0 power-window log.csv --method counter --start $((T0 + start)) --duration 31
		json '[(.metrics.total_gpu_energy_j - 31000 | fabs), .uncertainty.timing_j, 310] | . == sort' true
	done
}

# traced KEEP: a kernel each second, of which every KEEP-th is in the trace.
traced() {
	awk -v keep="$1" 'BEGIN { print "Kernel_Name,Agent_Id,Queue_Id,Dispatch_Id,Start_Timestamp,End_Timestamp"
		for (i = 1; i < 40; i += keep) printf "k,Agent 2,1,%d,%d000000000,%d990000000\n", i, i, i }' >t.csv
}

# attribute GFX CAP [TRACE]
attribute() {
	awk -v t0=$T0 -v more="$1,$2" 'BEGIN { print "timestamp,gpu,power_w,gfx_pct,power_cap_w"
		for (t = 0; t <= 42; t++) printf "%d.5,3,%d,%s\n", t0 + t, 700 + t % 3, more }' >log.csv
	power-attribute log.csv --trace "${3:-t.csv}" --clock-offset-ns ${T0}000000000 --window kernels --format json >out 2>err
}

test_one_agent_and_one_gpu_need_no_map() {
	traced 1
	attribute 99 1400
	json '[.parts[0].calls, (.findings[] | select(.severity != "note").code)]' '[39]'
	sed -i '$s/Agent 2/Agent 3/' t.csv
	! attribute 99 1400 || fail 'two agents were put on one GPU'
	has err 'give --gpu-map'
}

test_lost_dispatches_matter_where_the_log_shows_work() {
	traced 2
	trace-normalize t.csv >kernels.csv 2>err
	for trace in t.csv kernels.csv; do
		attribute 99 1400 "$trace"
		json '.findings[] | select(.code == "trace_incomplete").count' 19
	done
	attribute 50 1400
	lacks out trace_incomplete
}

test_a_kernel_cannot_span_its_own_queue() {
	traced 1
	echo 'long,Agent 2,2,40,2000000000,30000000000' >>t.csv
	attribute 99 1400
	lacks out implausible_kernel_time
	has out 'parts overlap for'
	sed -i '$s/Agent 2,2/Agent 2,1/' t.csv
	attribute 99 1400
	json '.findings[] | select(.code == "implausible_kernel_time").line' 41
}

test_no_estimate_is_given_at_the_cap() {
	traced 1
	attribute 99 700
	json '[.separable, .parts[0].estimated_j]' '[false,null]'
	has out 'since a GPU is at its power cap'
}

# arm NAME COLUMN VALUE: three runs on the device that the column names.
arm() {
	local run
	for run in 1 2 3; do
		printf "%s,0,$3,50$run\n" $T0 $((T0 + 1)) $((T0 + 2 + ${#1})) | sed "1i timestamp,gpu,$2,power_w" |
			power-window -q --window whole --max-gap 9 --work 1 --label "side=$1" --label n=1
	done | jq -c . >"$1.jsonl"
}

test_arms_on_other_devices_are_pointed_out() {
	local column
	for column in uuid host; do
		arm a "$column" first
		arm bb "$column" first
		run 1 power-compare a.jsonl bb.jsonl --ignore-labels side --format json
		json .warnings '[]'
		arm bb "$column" second
		run 1 power-compare a.jsonl bb.jsonl --ignore-labels side --format json
		json .warnings '["different_devices"]'
		run 1 power-compare a.jsonl bb.jsonl --ignore-labels side
		has out '^warning: .*different_devices'
		run 0 power-compare --by side --baseline a a.jsonl bb.jsonl
		has out different_devices
	done
}

test_one_device_under_two_spellings_is_no_other() {
	local words
	for words in 'host n1 n1.cluster' 'uuid GPU-ab GPU-AB' 'uuid GPU-5e0c41d277aa4c11 5eff74a1-0000-1000-800c-41d277aa4c11'; do
		read -r column first second <<<"$words"
		arm a "$column" "$first"
		arm bb "$column" "$second"
		run 1 power-compare a.jsonl bb.jsonl --ignore-labels side --format json
		json .warnings '[]'
	done
}

test_a_counter_that_a_steady_power_contradicts_is_in_doubt() {
	local pair
	for pair in 1.003:false 1.04:true 0.96:true; do
		counted 1 "${pair%:*}" >log.csv
		run 0 power-window log.csv --window whole --method counter
		json .in_doubt "${pair#*:}"
	done
}

test_no_estimate_is_given_for_work_that_the_trace_lacks() {
	traced 2
	attribute 50 1400
	has out 'since over 1% of the dispatch ids'
	traced 1
	sed -i '30,$d' t.csv
	run 0 power-attribute log.csv --trace t.csv --clock-offset-ns ${T0}000000000 --window whole
	has out 'since a GPU works before the first kernel or after the last'
	sed -i '1!{p;s/,3,/,4,/;s/,70/,60/}' log.csv
	run 2 power-attribute log.csv --trace t.csv --clock-offset-ns ${T0}000000000 --window whole --gpus 3
	has err 'give --gpu-map'
}

run_tests

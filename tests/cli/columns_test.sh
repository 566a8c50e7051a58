#!/bin/bash
# Tables and JSON of any shape, and the options that say what a file leaves open.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/forms.sh
. "$ROOT/tests/cli/forms.sh"
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"

test_a_period_stands_in_for_times() {
	lines index,power.draw 0,500 1,600 0,510 1,610 0,520
	reads '0,0,500,ok 0,1,600,ok 0.5,0,510,ok 0.5,1,610,ok 1,0,520,ok' --period 0.5
	same "$(cat err)" ''
	lines '{"gpu":0,"power":500}' '{"gpu":0,"power":510}'
	reads '0,0,500,ok 2,0,510,ok' --period 2
	lines gpu,xcp,power_usage 0,0,500 0,1,N/A 0,0,510 0,1,N/A
	reads '0,0,500,ok 0,0,,secondary 1,0,510,ok 1,0,,secondary' --period 1
}

test_a_period_needs_to_know_the_rows_of_a_tick() {
	lines 'power.draw [W]' '100.00 W' '200.00 W' '300.00 W' '400.00 W'
	run 2 smi-parse --period 1 log
	has err 'log:2: .*give --interleave'
	reads '0,0,100,ok 0,1,200,ok 1,0,300,ok 1,1,400,ok' --period 1 --interleave 2
	run 0 power-window log --window whole --period 2 --interleave 1
	near .metrics.total_gpu_energy_j $((2 * (150 + 250 + 350)))
	smi-parse log | run 0 power-window - --window whole --period 2 --interleave 1
	near .metrics.total_gpu_energy_j $((2 * (150 + 250 + 350)))
	run 1 power-window log --window whole
	has out 'give --period'
}

test_a_period_counts_from_a_line_that_holds_a_time() {
	lines 1790000003 gpu,power 0,500 0,510 0,520 1790000009 0,530
	reads '3,0,500,ok 4,0,510,ok 5,0,520,ok 9,0,530,ok' --period 1
}

test_a_period_never_replaces_a_time() {
	lines timestamp,gpu,power 1790000000,0,500 1790000003,0,510
	reads '0,0,500,ok 3,0,510,ok' --period 1
	has err 'period has no effect'
}

test_a_period_is_doubted_when_rows_are_lost() {
	lines gpu,power 0,500 1,600 0,510 0,520 0,530 1,610
	run 0 smi-parse --period 1 log
	has out doubt:times_in_doubt
}

test_options_name_every_column_and_unit() {
	local options=(--time-column began --time-unit ms --gpu-column which --power-column rail --power-unit mW)
	lines began,ended,which,rail 0,40,0,500000 0,40,1,1250000 1000,1040,0,510000 1000,1040,1,1260000
	reads "$CLEAN" "${options[@]}"
	same "$(cat err)" ''
	jq -Rc 'split(",") | select(.[0] != "began") | {which: .[2], rail: .[3], began: .[0]}' log >json
	mv json log
	reads "$CLEAN" "${options[@]}"
	refused "no column 'where'; give --host-column" "${options[@]}" --host-column where
	lines timestamp,node,ip,gpu,power_w 1790000000,x,10.0.0.1,0,500 1790000000,x,10.0.0.2,0,600
	gives host '10.0.0.1 10.0.0.2' --host-column ip
}

test_a_unit_that_the_log_states_outranks_the_option() {
	lines time_s,gpu,power_w 0,0,500
	reads 0,0,500,ok --power-unit mW --time-unit ms
	has err 'power-unit has no effect'
	has err 'time-unit has no effect'
	lines unix_ts,pci,power1_average 1790000000,0000:03:00.0,500000000
	reads 0,0000:03:00.0,500,ok
	lines unix_ts,pci,power1_average 1790000000,0000:03:00.0,500
	reads 0,0000:03:00.0,500,ok --power-unit W
	smi-parse --power-unit W log | run 0 smi-parse --time-unit ms --power-unit uW --columns timestamp,power_w
	has out '^1790000000,500$'
}

test_a_column_or_key_for_each_gpu() {
	lines timestamp,gpu0_power_w,gpu0_temp,gpu1_power_w,gpu1_temp 1790000000,500,61,1250,62 1790000001,510,61,1260,62
	reads "$CLEAN"
	reads "$CLEAN" --power-column 'gpu*'
	lines '{"ts": 1790000000, "gpu0_power": 500, "gpu1_power": 1250}' '{"gpu0_power": 510, "gpu1_power": 1260, "ts": 1790000001}'
	reads "$CLEAN"
	sed -i 's/_power//g' log
	reads "$CLEAN" --power-column 'GPU*'
	lines timestamp,gpu0_now,gpu0_avg 1790000000,500,501
	run 0 smi-parse --power-column 'gpu*' log
	has out doubt:power_column_in_doubt
}

test_a_hint_gives_the_very_option() {
	ramps | awk -F, 'NR == 1 { print "timestamp,GPU0,GPU1,GPU_total" } NR > 1 && $2 { print $1 "," w "," $3 "," w + $3 } { w = $3 }' >log.csv
	judge 1
	has err "give --power-column 'GPU\*'"
	judge 0 --power-column 'GPU*'
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	ramps | sed '1s/timestamp/start_stamp,end_stamp/; 2,$s/^[0-9]*/&,&/' >log.csv
	judge 1
	has err "--time-column 'start_stamp' or --time-column 'end_stamp'"
	judge 0 --time-column end_stamp
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	lines '{"ts": 1790000000, "gpu": 0, "rail_watts": 500}'
	refused "give --power-column 'rail_watts'"
}

test_evenly_spaced_rows_without_an_id_are_one_gpu() {
	log 1 '400 + 2 * t' | cut -d, -f1,3 >log.csv
	judge 0
	near .metrics.total_gpu_energy_j $((461 * 40))
	finding single_gpu_assumed .severity '["note"]'
	smi-parse log.csv | run 0 power-window --bench-result bench.json --gpus 0
	near .metrics.total_gpu_energy_j $((461 * 40))
	echo {} >agg.json
	judge 1 --agg-result agg.json --require-power
	# Two GPUs: of one instant, read in a burst, and evenly in turn.
	local step
	for step in 0 0.06 0.5; do
		ramps | awk -F, -v step=$step 'NR == 1 { print "timestamp,power" } NR > 1 { printf "%.2f,%s\n", $1 + $2 * step, $3 }' >log.csv
		judge 1
		json .reasons '["gpu_identity_column_missing"]'
	done
}

test_a_time_after_the_records() {
	jq -n 'range(2) | {metric: [{gpu: 0, power: (500 + 10 * .)}, {gpu: 1, power: (1250 + 10 * .)}], timestamp: (1790000000 + .)}' >log
	reads "$CLEAN"
	jq -sc . log >array
	head -c -18 array >log
	reads '0,0,500,ok 0,1,1250,ok ,0,,truncated ,1,,truncated ,,,truncated'
}

test_aiperfs_present_keys() {
	lines '{"timestamp_ns":1790000000000000000,"gpu_index":0,"telemetry_data":{"amd_power":500,"amd_energy_consumption":1.5}}' \
		'{"timestamp_ns":1790000000000000000,"gpu_index":1,"telemetry_data":{"nvidia_power_usage":600,"nvidia_energy_consumption":2}}'
	gives power_w,energy_j '500,1500000 600,2000000'
}

test_a_monitor_table_that_lost_an_ecc_cell() {
	lines 'TIMESTAMP  GPU  POWER  SINGLE_ECC  DOUBLE_ECC  PCIE_REPLAY  VRAM_USED  VRAM_TOTAL' \
		'1790000000  0  500 W  N/A  N/A  283 MB  196592 MB' '1790000000  1  600 W  0  0  N/A  284 MB  196592 MB'
	gives power_w,vram_used_mb '500,283 600,284'
	same "$(cat err)" ''
}

test_a_hint_covers_every_gpu() {
	local names a b glob form
	for names in 'h100_gpu0_power h100_gpu1_power h*_gpu*_power' 'gpuA_power gpuB_power gpu?_power'; do
		read -r a b glob <<<"$names"
		for form in json pairs table; do
			case $form in
			json) printf "{\"time\":%s,\"$a\":%s,\"$b\":%s}\n" 1790000000 500 1250 1790000001 510 1260 ;;
			pairs) echo time,name,value && printf "%s,$a,%s\n%s,$b,%s\n" 1790000000 500 1790000000 1250 1790000001 510 1790000001 1260 ;;
			table) printf '%s\n' "time,$a,$b" 1790000000,500,1250 1790000001,510,1260 ;;
			esac >log
			run 1 power-window log --window whole
			grep -qF -- "--power-column '$glob'" err || fail "no hint of $glob in $form"
			reads "$CLEAN" --power-column "$glob"
			doubted power_column_in_doubt --power-column "$a"
		done
	done
}

test_a_named_column_leaves_no_other_gpu_out() {
	lines time,left_power,right_power 1790000000,500,600
	doubted power_column_in_doubt --power-column left_power
	lines time,gpu,rail1_power,rail2_power 1790000000,0,500,600
	undoubted --power-column rail1_power
	lines time,board_power,node_power 1790000000,500,900
	undoubted --power-column board_power
	lines time,n1_gpu0,n1_gpu1,n2_gpu1 1790000000,500,600,700
	doubted power_column_in_doubt --power-column 'n*_gpu*'
	lines time,name,value 1790000000,n1_gpu0_power,500 1790000000,n2_gpu0_power,600
	doubted power_column_in_doubt --power-column 'n*_gpu*_power'
}

test_a_record_with_one_name_for_power_twice() {
	local members
	for members in '"a":{"gpu0_power":300},"b":{"gpu0_power":300}' '"GPU-aaa":{"power":300},"GPU-bbb":{"power":400}' \
		'"a":{"now":{"power_draw":300}},"b":{"now":{"power_draw":400}}'; do
		lines "{\"time\":1790000000,$members}"
		doubted power_column_in_doubt
	done
}

test_a_host_after_the_records() {
	local tick='{time: (1790000000 + .), gpus: [{index: 0, power: 500}, {index: 1, power: 600}]}'
	jq -nc "range(2) | $tick + {hostname: (\"a\", \"b\")}" >log
	gives host,gpu 'a,0 a,1 b,0 b,1 a,0 a,1 b,0 b,1'
	gives host,gpu 'a,0 a,1 b,0 b,1 a,0 a,1 b,0 b,1' --host-column hostname
	rewrite jq -sc .
	gives host,gpu 'a,0 a,1 b,0 b,1 a,0 a,1 b,0 b,1'
	rewrite head -c -18
	gives host,status 'a,ok a,ok b,ok b,ok a,ok a,ok ,truncated ,truncated ,truncated'
	jq -nc "{ticks: [range(3) | $tick], hostname: (\"a\", \"b\")}" >log
	doubted shared_device_id
	rewrite head -n 1
	undoubted
}

test_a_time_in_minutes() {
	local name
	for name in 'time (min)' elapsed_minutes; do
		lines "$name,gpu,power" 0,0,500 0.5,0,510
		reads '0,0,500,ok 30,0,510,ok'
	done
	lines 'age [h],gpu,power' 0,0,500 0.01,0,510
	reads '0,0,500,ok 36,0,510,ok' --time-column 'age [h]'
	lines min_age,gpu,power 0,0,500 0.5,0,510
	reads '0,0,500,ok 0.5,0,510,ok' --time-column min_age
	lines 'time (ticks),gpu,power' 0,0,500 0.5,0,510
	doubted time_unit_assumed --time-column 'time (ticks)'
}

test_a_period_is_held_against_lines_of_time() {
	local end
	for end in 1790000020 1790000060; do
		{ echo 1790000000 && echo gpu,power && seq -f 0,%g 500 540 && echo $end; } >log
		doubted times_in_doubt --period 1
	done
	undoubted --period 1.5
	{ echo 1790000000 && echo gpu,power && seq -f 0,%g 500 540 && echo 1790000020 && echo 0,500; } >log
	doubted times_in_doubt --period 1
}

test_rows_without_an_id_that_are_not_one_gpus() {
	loop 40 'if (!i) print "time,slot,metric,value"; print t "," i % 2 ",power,300"'
	doubted shared_device_id
	loop 40 'if (!i) print "time,serial,power"; print t "," 1320 + i % 2 "SN,300"'
	doubted shared_device_id
	loop 40 'if (!i) print "time,component,metric,value"; print t ",cpu,power,300"'
	doubted unlike_device
	loop 40 'if (!i) print "time,row,component,metric,value"; print t "," i ",gpu,power,300"'
	undoubted
	loop 40 'if (!i) print "time,power"; print t + int(i / 2) ",300"'
	run 1 power-window log --window whole
	json .reasons '["gpu_identity_column_missing"]'
	# A loop that takes 1.1 s: 39 steps, of which three are of 2 s.
	loop 40 'if (!i) print "time,power"; print t + int(i / 10) ",300"'
	run 0 power-window log --window whole
	near .metrics.total_gpu_energy_j $((300 * 42))
}

test_a_folder_is_searched_by_the_named_column() {
	mkdir job
	loop 11 'if (!i) print "time,GPU0,GPU1"; print t "," 300 + i "," 400 + 2 * i'
	mv log job/alpha.csv
	loop 11 'if (!i) print "time,GPU0,GPU1"; print t "," 500 - i "," 600 - 3 * i'
	mv log job/beta.csv
	run 0 power-window job --window whole --power-column 'GPU*'
	near .metrics.total_gpu_energy_j $((10 * (305 + 410 + 495 + 585)))
	echo time,GPU0,GPU1 >job/gamma.dat
	run 0 power-window job --window whole --power-column 'GPU*'
	finding host_without_log .source '["job/gamma.dat"]'
}

run_tests

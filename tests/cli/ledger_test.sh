#!/bin/bash
# The ledger, stage by stage: each doubt with its place, the step that settles it, and a healthy twin.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"
# shellcheck source=tests/cli/ledger.sh
. "$ROOT/tests/cli/ledger.sh"

# both CODE...: log.csv raises these, read directly and through smi-parse.
both() {
	judge 0
	doubts "$@"
	smi-parse -q log.csv >samples.csv
	run 0 power-window samples.csv --bench-result bench.json
	doubts "$@"
}

as_json() {
	awk -F, 'NR > 1 { printf "{\"timestamp\": %s, \"gpu\": %s, \"power_w\": %s}\n", $1, $2, $3 }'
}

meter() {
	seq 0 60 | awk -v t0="$T0" '{ printf "Time,09-21-2026 14:%02d:%02d.000,Watts,2000.0,Volts,230.0\n", 13 + int((20 + $1) / 60), (20 + $1) % 60 }'
}

# Lines and cells

test_lines_that_look_like_samples() {
	{ ramps && other 2 | as_json; } >log.csv
	both unread_lines
	finding unread_lines '.source, .line' '["log.csv",124]'
	{ ramps && other 2 | gzip; } >log.csv
	judge 0
	finding unread_lines .severity '["warning"]'
	{ ramps && other 2 | sed 's/^[0-9]*/14:13/' | tail -n +2; } >log.csv
	both unread_lines
	ramps | awk '1; NR % 4 == 0 { print "WARNING: reading the power of GPU 1 took", NR, "ms" }
		NR % 4 == 1 { print "ERROR: busy, try", NR, "failed, waiting\n 45%|##  | 45/100 [00:12<00:15, 3.61it/s]" }' >log.csv
	judge 0
	clean "$RAMPS_J"
}

test_a_doubt_survives_a_choice_of_columns_and_a_later_release() {
	{ ramps && other 2 | as_json; } | smi-parse -q --columns timestamp,gpu,power_w >log.csv
	judge 0
	doubts unread_lines
	sed -i s/doubt:unread_lines/doubt:of_next_year/ log.csv
	both raw_log_in_doubt
}

test_records_repeated_without_their_times_are_harmless() {
	{ ramps | as_json && ramps | as_json | sed 's/"timestamp": [0-9]*, //'; } >log.csv
	judge 0
	clean "$RAMPS_J"
	{ ramps | as_json && other 2 | as_json | sed 's/"timestamp": [0-9]*, //'; } >log.csv
	both unread_lines
}

test_which_column_is_the_power() {
	ramps | sed '1s/socket_power/tokens_per_watt/' >log.csv
	judge 1
	json .reasons '["power_column_missing"]'
	log 2 1024 h,gpu_pwr '768 "," (2 + g) * (200 + t)' | sed '1s/socket_power/w/' >log.csv
	judge 0
	clean "$RAMPS_J"
	ramps | sed '1s/socket_power/rack_power/' >log.csv
	both power_column_in_doubt
	log 2 3000 gpu_pwr '(2 + g) * (200 + t)' | sed '1s/socket_power/power/' >log.csv
	both power_column_in_doubt
	judge 0 --power-column gpu_pwr
	clean "$RAMPS_J"
	ramps | as_json | sed 's/}/, "cpu": {"power": 90}}/' >log.csv
	judge 0
	clean "$RAMPS_J"
}

test_a_unit_of_time_that_was_assumed() {
	seq 0 2 80 | awk 'BEGIN { print "time,gpu,power_w" } { print $1 ",0,500" }' >log.csv
	run 0 power-window log.csv --window whole
	doubts time_unit_assumed
	run 0 power-window log.csv --window whole --header time_ms,gpu,power_w
	clean 40
	bench '.benchmark_start_time_unix = 5 | .benchmark_end_time_unix = 75 | .duration = 70'
	judge 0
	clean 35000
}

# Rows

test_an_unread_cell_tells_rows_apart() {
	paste -d '\n' <(log 1 500 ip '"10.0.0.1"') <(log 1 500 ip '"10.0.0.2"') >log.csv
	both shared_device_id
	finding shared_device_id .line '[4]'
	judge 0 --header timestamp,gpu,socket_power,host
	clean $((2 * 500 * 40))
	as_json <log.csv | awk 'NR > 1 { sub(/}/, ", \"via\": \"n" NR % 2 "\"}"); print }' >log.json
	mv log.json log.csv
	both shared_device_id
	log 1 500 pstate,fan '(n > 19 ? "P0" : "P2") "," 40 + n % 2' >log.csv
	judge 0
	clean 20000
}

test_four_gpus_under_a_models_name() {
	log 4 '600 + n' | awk -F, -v OFS=, 'NR > 1 { $1 = sprintf("%s.%03d", $1, 13 * $2); $2 = "MI300X" } 1' >log.csv
	both interleaved_series
}

# Devices

test_a_second_sampler_and_a_thinned_copy() {
	folder
	log 2 '600 + n' >r/node1.csv
	awk -F, 'NR == 1 || $1 % 2' r/node1.csv >r/node2.csv
	run 0 power-window r
	json '[.findings[] | select(.code == "identical_device_series") | .gpu]' '["node2/0","node2/1"]'
	awk -F, -v OFS=, 'NR > 1 { $3 += NR % 5 - 2 } 1' r/node1.csv >r/node2.csv
	run 0 power-window r
	doubts identical_device_series
	log 2 '600 + n * 7 % 40' >r/node2.csv
	run 0 power-window r
	warnings '[]'
}

test_a_copy_that_is_shifted_or_of_a_steady_load() {
	folder
	log 2 '600 + n' >r/node1.csv
	awk -F, -v OFS=, 'NR > 1 { $1++ } 1' r/node1.csv >r/node2.csv
	run 0 power-window r
	doubts identical_device_series
	log 2 '700 + n / 20' >r/node1.csv
	awk -F, 'NR == 1 || $1 % 2' r/node1.csv >r/node2.csv
	run 0 power-window r
	doubts few_samples_in_window identical_device_series
}

test_gpus_at_one_cap_agree_by_chance() {
	log 128 'n < 24 ? 750 : 750 - n % 7' host '"node" int(g / 8)' >log.csv
	judge 0
	warnings '[]'
}

test_logs_in_two_forms_may_be_one_hosts() {
	bench .
	ramps >amd.csv
	other 2 | as_json >exporter.jsonl
	run 0 power-window amd.csv exporter.jsonl --bench-result bench.json
	doubts logs_may_share_gpus
	run 0 power-window amd.csv exporter.jsonl --bench-result bench.json --host a --host b
	clean $((RAMPS_J + 2 * 600 * 40))
}

# shellcheck disable=SC2016
test_totals_among_the_gpus() {
	local program='1; NR > 1 { sum += $3 } $2 == 1 { print $1, id, base + sum / parts; sum = 0 }'
	log 2 '600 + n' | awk -F, -v OFS=, -v id=2 -v base=300 -v parts=1 "$program" >log.csv
	both device_sums_others
	finding device_sums_others .gpu '["2"]'
	log 2 '600 + n' | awk -F, -v OFS=, -v id=2 -v parts=2 "$program" >log.csv
	both device_sums_others
	log 2 '600 + n / 40' | awk -F, -v OFS=, -v id=2 -v parts=1 "$program" >log.csv
	both device_sums_others
	log 2 '600 + n' | awk -F, -v OFS=, '1; $2 == 1 { print $1, 2, ($3 > w ? $3 : w) } { w = $3 }' >log.csv
	both device_sums_others
	log 3 'g == 2 ? 3000 + n : 600 + n' >log.csv
	both unlike_device
	ramps | awk -F, -v OFS=, '1; $2 == 1 { print $1, "cpu0", 600 }' >log.csv
	both unlike_device
	judge 0 --gpus 0,1
	clean "$RAMPS_J"
}

test_an_identity_that_the_readings_contradict() {
	local identity
	log 2 '600 + n' >log.csv
	for identity in '"bdf": "05:00.0"}, {"gpu": 1, "bdf": "05:00.1"' '"uuid": "REDACTED"}, {"gpu": 1, "uuid": "REDACTED"'; do
		echo "[{\"gpu\": 0, $identity}]" >log_identity.json
		both identity_contradicted
	done
	log 2 '500 + (t % 2 ? 9 : -9)' >log.csv
	judge 0
	clean 20000
	rm log_identity.json
	log 2 '600 + n' uuid '"REDACTED"' | awk -F, '$2 != 1' | tee a.csv | sed 's/,6/,7/' >b.csv
	run 1 power-window a.csv b.csv --bench-result bench.json
	doubts identity_contradicted
}

test_a_dead_mi210_is_no_second_die() {
	log 2 'g ? "N/A" : 200' >log.csv
	echo '[{"gpu": 0, "market_name": "MI200 [Instinct MI210"}, {"gpu": 1, "market_name": "MI200 [Instinct MI210"}]' >log_identity.json
	judge 1
	sed -i 's/MI210/MI250X/g' log_identity.json
	judge 0
	clean 8000
}

test_readings_that_the_cap_rules_out() {
	log 1 't % 10 ? 30 : 595' power_limit 160 >log.csv
	both readings_exceed_cap
	finding readings_exceed_cap '.line, .count' '[22,4]'
	log 1 't % 10 ? 150 : 220' power_limit 160 >log.csv
	judge 0
	warnings '[]'
}

test_a_window_an_hour_off_the_load() {
	seq 0 2 4000 | awk -v t0="$T0" 'BEGIN { print "timestamp,gpu,power_w" }
		{ s = 51200 + $1; printf "2026-09-21 %d:%02d:%02d,0,%d\n", s / 3600, s / 60 % 60, s % 60, ($1 > 3600 && $1 < 3660 ? 700 : 140) }' >log.csv
	both few_samples_in_window window_misses_load
	judge 0
	finding window_misses_load '.hint | test("--tz \\+01:00")' '[true]'
	judge 0 --tz +01:00
	json '[.in_doubt, .metrics.total_gpu_energy_j]' '[false,28000]'
}

test_a_window_with_two_samples() {
	ramps >log.csv
	run 0 power-window log.csv --start $((T0 + 10)).5 --end $((T0 + 12)).5
	doubts few_samples_in_window window_barely_sampled
	run 0 power-window log.csv --start $((T0 + 10)).5 --end $((T0 + 13)).5
	json .in_doubt false
}

test_a_quiet_sensor_of_whole_watts_is_not_frozen() {
	log 1 't < 5 ? 133 : t > 20 && t < 45 ? 161 : 161 + t % 2' >log.csv
	run 0 power-window log.csv --window whole
	warnings '[]'
}

# Kinds

test_a_meter_has_its_own_total() {
	folder
	meter >r/spl.txt
	run 0 power-window r
	clean "$RAMPS_J"
	json '[.metrics.total_meter_energy_j, .metrics.avg_total_meter_power_w, .observed_gpu_ids]' '[80000,2000,["0","1"]]'
	: >r/spl.txt
	run 0 power-window r
	warnings '["total_withheld"]'
	json '[.in_doubt, .metrics.total_gpu_energy_j, .metrics.total_meter_energy_j]' "[false,$RAMPS_J,null]"
	meter >r/spl.txt
	: >r/gpu_metrics.csv
	rm r/node1.csv
	run 1 power-window r
	json '.metrics | keys' '["avg_total_meter_power_w","total_meter_energy_j"]'
}

test_a_meter_alone_keeps_the_gpus_keys_and_says_what_it_is() {
	folder
	rm r/node1.csv
	meter >r/spl.txt
	run 0 power-window r
	json '[.device_kind, .metrics.total_gpu_energy_j, .metrics.total_meter_energy_j]' '["meter",80000,80000]'
	run 0 power-report r
	has out '\(meter\)'
	run 0 power-report --format html r
	has out '2,000 W a meter'
}

test_cpus_and_modules_are_never_added() {
	log 2 '(2 + g) * (200 + t)' status,kind '"ok,gpu"' | sed '1s/socket_power/power_w/' |
		awk -F, '1; $2 == 1 { print $1 ",0,200,ok,cpu\n" $1 ",0,1500,ok,module" }' >log.csv
	judge 0 --expected-num-gpus 2
	clean "$RAMPS_J"
	json '[.metrics.total_cpu_energy_j, .metrics.total_module_energy_j]' '[8000,60000]'
	run 0 smi-parse log.csv --columns timestamp,gpu,power_w,status
	has out doubt:unlike_device
	sed -i "/^$((T0 + 20)),0,200/s/200,ok/,missing/" log.csv
	judge 0
	json '[.in_doubt, .metrics.total_cpu_energy_j, .metrics.total_module_energy_j]' '[false,null,60000]'
	sed -i s/,module/,npu/ log.csv
	judge 0
	finding unlike_device .severity '["warning"]'
}

test_logs_pasted_side_by_side_repeat_their_ids() {
	paste <(log 2 '500 + n' gfx_activity 99) <(log 2 '700 - n' gfx_activity 99) >log.csv
	judge 0
	finding shared_device_id '.message | test("pasted")' '[true]'
}

run_tests

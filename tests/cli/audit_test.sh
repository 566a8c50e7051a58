#!/bin/bash
# The checks of the audit, each with the fault that it finds and the healthy log that it spares.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"

# expect WARNINGS LOG_ARGUMENT...
expect() {
	local want=$1
	shift
	log "$@" >log.csv
	judge 0
	warnings "$want"
}

test_healthy_logs_raise_nothing() {
	expect '[]' 8 '600 + n'
	expect '[]' 8 '140 + (n > 37)' gfx 0
	expect '[]' 8 't < 15 ? 700 + n : 750' gfx,max_power '60 + n "," 750'
	expect '[]' 8 't < 15 ? 700 + n : 750' gfx '60 + n'
	expect '[]' 4 't < 20 ? 600 + n : 140'
	# A period of 1.3 s under whole-second stamps.
	log 2 '600 + n' | awk -F, -v OFS=, -v t0="$T0" 'NR > 1 { $1 = t0 + int(($1 - t0) * 1.3) } 1' >log.csv
	judge 0
	warnings '[]'
	json '.per_gpu_health."0".period_s * 10 | round' 13
}

test_zero_inside_is_kept_with_a_warning() {
	log 1 't == 30 ? 0 : 500' >log.csv
	judge 0
	near .metrics.total_gpu_energy_j 19500
	finding zero_power_in_window '.line, .joules_at_stake' '[32,500]'
	judge 1 --fail-on warning
}

test_frozen_readings() {
	expect '["frozen_readings"]' 2 'g ? 433 : 500 + n' gfx 't % 2 * 100'
	finding frozen_readings .gpu '["1"]'
	expect '["frozen_readings"]' 1 't > 25 ? 515 : 500 + 3 * n'
}

test_frozen_by_its_load_or_its_neighbour() {
	expect '["frozen_readings"]' 1 't > 20 ? 143 : 620 + n' gfx 100
	expect '["frozen_readings"]' 2 'g ? 613 : 600 + n'
}

test_implausibly_low_power() {
	expect '["implausible_power"]' 1 '0.6 + n / 1000'
	expect '["implausible_power"]' 1 'n > 30 ? 1.005 : 960 + n'
}

test_two_hosts_with_fine_stamps() {
	local watts
	for watts in '300 + n' '600 + n * 7 % 40'; do
		paste -d '\n' <(log 1 '600 + n') <(log 1 "$watts" | sed 's/^[0-9]\+/&.1/') >log.csv
		judge 0
		warnings '["interleaved_series"]'
	done
	paste -d '\n' <(log 1 '600 + n') <(log 1 '600 + n * 7 % 40' | sed 's/^[0-9]\+/&.5/') >log.csv
	judge 0
	warnings '[]'
}

test_a_gpu_that_died_is_not_taken_for_idle_or_made_up_for() {
	log 2 '!g ? 600 + n : t < 15 ? 140 : "N/A"' >log.csv
	judge 1 --gpus active
	log 3 'g == 2 ? 140 : 600 + n' | awk -F, '$2 != 1 || NR < 9' >log.csv
	judge 1 --expected-num-gpus 2
	json .reasons '["device_absent_from_window"]'
}

test_power_above_the_cap() {
	expect '["power_above_cap"]' 1 '900 + n' max_power 750
	expect '[]' 1 't % 20 ? 700 + n : 1000' max_power 750
}

test_outlier() {
	expect '["outlier_gpu"]' 8 'g == 5 ? 400 + n : 700 + n'
	finding outlier_gpu .gpu '["5"]'
	expect '[]' 8 'g < 4 ? 400 + n : 700 + n'
}

test_few_samples() {
	ramps >log.csv
	run 0 power-window log.csv --start "$T0" --end $((T0 + 28))
	warnings '["few_samples_in_window"]'
	run 0 power-window log.csv --start "$T0" --end $((T0 + 29))
	warnings '[]'
}

test_idle_gpus() {
	expect '["idle_gpus_included"]' 4 'g % 2 ? 600 + n : 140'
	finding idle_gpus_included '.gpu, .joules_at_stake' '["0",5600,"2",5600]'
	has out '--gpus 1,3'
	judge 0 --expected-num-gpus 4
	warnings '[]'
	judge 1 --expected-num-gpus 2
	finding expected_gpu_count_mismatch '.hint | test("--gpus 1,3")' '[true]'
	judge 0 --gpus active --expected-num-gpus 2
	json .observed_gpu_ids '["1","3"]'
	judge 1 --gpus 1,7
	finding device_absent_from_window .gpu '["7"]'
}

test_the_choice_of_active_gpus_is_noted() {
	log 4 'g % 2 ? 600 : 140' >log.csv
	judge 0 --gpus active
	near .metrics.total_gpu_energy_j $((2 * 600 * 40))
	finding gpus_inferred '.severity, .joules_at_stake' "[\"note\",$((2 * 140 * 40))]"
	has out '2 GPUs at work \(--gpus 1,3\) and 2 idle'
	judge 0 --gpus 1,3
	finding gpus_inferred .severity '[]'
}

test_partitions() {
	expect '["identical_device_series"]' 4 '500 + (t * t * (7 + int(g / 2))) % 97'
	finding identical_device_series .gpu '["1","3"]'
	jq -n '[range(4) | {gpu: ., bdf: "0000:\(. / 2 | floor)5:00.\(. % 2)"}]' >list.json
	judge 0 --identity list.json
	json .observed_gpu_ids '["0","2"]'
	warnings '[]'

	log 4 'g % 2 ? "N/A" : 500' >log.csv
	judge 1
	json .reasons '["invalid_power_sample"]'
	for options in --identity=list.json --expected-num-gpus=2; do
		judge 0 "$options"
		finding device_without_power .gpu '["1","3"]'
		near .metrics.total_gpu_energy_j 40000
	done
}

test_two_hosts_in_one_file() {
	{ ramps && log 2 '300 + n'; } >log.csv
	judge 1
	json .reasons '["overlapping_samples"]'
	{ ramps && ramps; } >log.csv
	judge 0
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	warnings '[]'
	paste -d '\n' <(log 1 '600 + n') <(log 1 '400 + n') >log.csv
	judge 0
	warnings '["repeated_timestamps"]'
	# Two hosts at one level: every stamp has the same number of rows.
	paste -d '\n' <(log 1 '600 + n') <(log 1 '600 + n * 7 % 40') >log.csv
	judge 0
	warnings '["repeated_timestamps"]'
	# One sampler, every 0.6 s.
	paste -d '\n' <(log 1 '600 + n') <(log 1 '600 + n * 7 % 40') | awk 'NR % 6' >log.csv
	judge 0
	warnings '[]'
}

test_readings_of_one_stamp_are_averaged() {
	log 1 500 >log.csv
	judge 0
	finding duplicate_samples_averaged .line '[]'
	# At t = 30, 500 W and 700 W count as 600 W, which adds 100 J.
	sed -i "32a $((T0 + 30)),0,700" log.csv
	judge 0
	near .metrics.total_gpu_energy_j 20100
	finding duplicate_samples_averaged '.severity, .gpu, .line, .count' '["note","0",33,1]'
}

test_logs_that_run_newest_first() {
	{ ramps | sed -n 1p && ramps | sed 1d | tac; } >log.csv
	judge 0
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	log 2 '420 + n' | sed 1d | tac >>log.csv
	judge 1
	json .reasons '["overlapping_samples"]'
}

test_a_clock_step_is_an_error_and_swapped_rows_are_not() {
	log 1 '500 + n' | awk -F, -v OFS=, 'NR > 32 { $1 -= 4 } 1' >log.csv
	judge 1
	json .reasons '["overlapping_samples"]'
	log 1 '500 + n' | sed '30{h;d};31G' >log.csv
	judge 0
}

# snapshots JOULES_0 JOULES_1: the counters' changes over the log, which adds up to 27600 and 41400.
snapshots() {
	printf 'gpu,total_energy_consumption\r\n0,%s\r\n1,%s\r\n' 1000000 1000000 >log_energy_start.csv
	printf 'gpu,total_energy_consumption\r\n0,%s\r\n1,%s\r\n' $((1000000 + $1)) $((1000000 + $2)) >log_energy_end.csv
	judge 0
}

test_counter_diagnosis() {
	log 2 'g ? (t == 0 || t == 60 ? 100 : 700) : 460' >log.csv
	snapshots 27600 41400
	json '.accumulator_check | [.integrated_stream_j, .relative_error, .within_tolerance]' '[69000,0,true]'
	warnings '[]'
	snapshots 32600 36400
	json .accumulator_check.within_tolerance true
	finding energy_counter_disagrees .joules_at_stake '[5000,5000]'
	snapshots 55200 82800
	has out 'scaled by about 2 on every GPU'
	lacks out 'idle power'
	snapshots $((27600 + 30 * 460)) $((41400 + 30 * 100))
	has out 'about 30 s of idle power'
	lacks out scaled
	snapshots 0 -500
	has out "GPU 0's energy counter is stuck"
	finding energy_counter_went_backward '.gpu, .source, .line' '["1","log_energy_end.csv",3]'
	rm log_energy_end.csv
	judge 0
	json .accumulator_check '{"available":false,"reason":"missing_end_snapshot"}'
}

test_a_snapshot_that_cannot_be_read_leaves_the_counter_unchecked() {
	ramps >log.csv
	snapshots 27600 41400
	finding energy_counter_unchecked .source '[]'
	gzip <log_energy_start.csv | head -c -9 >log_energy_end.csv
	judge 0
	finding energy_counter_unchecked '.severity, .source' '["note","log_energy_end.csv"]'
	json .accumulator_check.available false
	near .metrics.total_gpu_energy_j "$RAMPS_J"
}

test_timed_snapshots_are_compared_over_their_own_span() {
	ramps >log.csv
	local header=gpu,total_energy_consumption,timestamp
	printf '%s\n' $header {0,1},1000,$((T0 + 10)).5 >log_energy_start.csv
	printf '%s\n' $header 0,19440,$((T0 + 50)).5 1,28660,$((T0 + 50)).5 >log_energy_end.csv
	judge 0
	json '.accumulator_check | [.integrated_stream_j, .within_tolerance, .stream_span_s]' "[$RAMPS_J,true,40]"
	warnings '[]'
	sed -i 's/28660/38660/' log_energy_end.csv
	judge 0
	finding energy_counter_disagrees '.gpu, .joules_at_stake' '["1",10000]'
}

test_counter_check_sorts_a_log_that_is_out_of_order() {
	{ ramps | sed -n 1p && ramps | sed 1d | tac; } >log.csv
	snapshots 27600 41400
	near .accumulator_check.integrated_stream_j 69000
}

test_text_tells_which_gpu_falls_short_where_and_by_how_much() {
	log 2 '(g && t > 47) || (!g && t < 13) ? 0 : 500' | grep -v ',0$' >log.csv
	bench .
	run 1 power-audit log.csv --bench-result bench.json
	same "$(sed -n 1p out)" 'INVALID: benchmark_window_not_bracketed'
	has out '^  log.csv:15: GPU 0 falls 2.5 s short at the start.*\(1250 J at stake\)$'
	has out '^  log.csv:84: GPU 1 falls 3.5 s short at the end'
	has out '^  What to do: '
}

test_text_says_a_finding_once_for_its_gpus() {
	log 12 'g < 2 || g == 8 ? 600 + n : g == 10 ? 102 : 76' >log.csv
	bench .
	run 0 power-audit log.csv --bench-result bench.json
	same "$(grep -c idles out)" 1
	has out "^  log.csv:[0-9]+: GPUs 2-7, 9-11: each idles at 76 to 102 W .*\($(((8 * 76 + 102) * 40)) J "
	judge 0
	finding idle_gpus_included '.gpu | tonumber' '[2,3,4,5,6,7,9,10,11]'
}

test_text_makes_no_range_of_other_gpus_names() {
	log 4 '500 + (t * (g < 2 ? 7 : 11)) % 37' >log.csv
	bench .
	run 0 power-audit log.csv --bench-result bench.json
	has out 'GPU 1 repeats the readings of GPU 0'
	has out 'GPU 3 repeats the readings of GPU 2'
}

test_json_is_power_windows() {
	ramps >log.csv
	judge 0
	power-audit log.csv --bench-result bench.json --format json | cmp - out
}

test_users_text_stays_text() {
	ramps | sed 's/,1,/,<b>|*x*,/' >$'a\033[31m.csv'
	run 0 power-audit $'a\033[31m.csv' --start "$T0" --end $((T0 + 5)) --format markdown
	has out '^\| &lt;b&gt;\\\|\\\*x\\\* \|'
	lacks out $'\033'
}

test_text_keeps_apart_what_a_range_would_hide() {
	log 8 'g == 0 ? 425 + n : g == 1 ? 1020 + n : 720 + g + n' >log.csv
	bench .
	run 0 power-audit log.csv --bench-result bench.json
	has out 'GPU 0 draws 4'
	has out 'GPU 1 draws 10'
	log 4 '500 + g * 9 + n' | awk -F, -v t0="$T0" 'NR == 1 || $1 < t0 + ($2 ? 49 : 20)' >log.csv
	run 1 power-audit log.csv --bench-result bench.json
	has out 'GPU 0 falls 31.5 s short'
	has out 'GPUs 1-3: each falls 2.5 s short.* on line [0-9]+ for the first'
}

test_a_doubt_is_traced_to_each_file_that_raises_it() {
	local host
	for host in 1 2; do
		log 2 "500 + $host * 40 + g * 9 + n" >"node$host.csv"
		seq -f 'gpu 7 at %g watts 650' 1790000001 1790000030 >other
		sed -i '40r other' "node$host.csv"
	done
	bench .
	run 0 power-window node1.csv node2.csv --bench-result bench.json
	finding unread_lines .source '["node1.csv","node2.csv"]'
}

run_tests

#!/bin/bash
# power-window: the window's rules and the verdict.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"

test_figures_of_two_ramps() {
	ramps >log.csv
	judge 0
	json .per_gpu_energy_j '{"0":18440,"1":27660}'
	# The total is 1000 + 5t, so its p75 is its value at t = 40.5, and its p90 at 46.5.
	json '.metrics | [.[]]' '[576.25,601.25,1202.5,616.25,1232.5,1152.5,46100,4610,11.525,46.1,9.22]'
	json .per_gpu_sample_counts '{"0":46,"1":46}'
	json .findings '[]'
}

test_keys_start_as_powerx_has_them() {
	ramps >log.csv
	judge 0
	same "$(jq -r 'keys_unsorted[:19] | join(" ")' out)" "schema_version power_valid reasons \
telemetry_source benchmark_result benchmark_window integration_method power_percentile_method \
expected_gpu_count observed_gpu_count observed_gpu_ids per_gpu_sample_counts \
per_gpu_max_sample_gap_s per_gpu_energy_j device_issues boundary_degenerate_rows \
accumulator_check metrics findings"
}

test_results_keep_every_key_of_version_1() {
	cd "$DATA/demo"
	power-window gpu_metrics.csv --bench-result result.json >"$OLDPWD/out"
	cd "$OLDPWD"
	jq -c '[paths]' "$DATA/formats/result-1.json" out >paths
	same "$(jq -sc '.[0] - .[1]' paths)" '[]'
}

test_degenerate_rows_are_counted_and_bracket_nothing() {
	for text in N/A 0 65535 -5 9999; do
		ramps | cell 52 1 "$text" >log.csv
		judge 0
		near .metrics.total_gpu_energy_j "$RAMPS_J"
		json .boundary_degenerate_rows '{"1":1}'
		finding boundary_degenerate_rows .line '[107]'

		ramps | cell 51 1 "$text" | cell 52 1 "$text" | cell 53 1 "$text" >log.csv
		judge 1
		json '[.reasons, .metrics, .device_issues]' \
			'[["benchmark_window_not_bracketed"],{},{"1":["benchmark_window_not_bracketed"]}]'
		# Half a second at the last reading, 750 W.
		finding benchmark_window_not_bracketed '.line, .joules_at_stake' '[105,375]'
	done
}

test_a_bad_cell_inside_voids_the_run() {
	for text in N/A '' 'ERR 999' 65535 4294967295 -1 5001 '46O' 1e999 '460,5'; do
		ramps | cell 30 0 "$text" >log.csv
		judge 1
		json .reasons '["invalid_power_sample"]'
		finding invalid_power_sample '.gpu, .line, .joules_at_stake' '["0",62,920]'
	done
}

test_missing_rows_are_bridged_only_within_the_share() {
	ramps | cell 30 0 N/A >log.csv
	judge 1 --max-missing 2.4
	judge 0 --max-missing 2.5
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	warnings '["missing_samples_bridged"]'
	ramps | cell 30 0 N/A | cell 31 0 N/A | cell 32 0 N/A >log.csv
	judge 1 --max-missing 50
	json .reasons '["sampling_gap_exceeded"]'
}

test_a_gpu_that_is_all_missing_is_never_bridged_away() {
	log 2 'g && t > 5 ? "N/A" : 500' >log.csv
	judge 1 --max-missing 100
	json .reasons '["device_absent_from_window"]'
}

test_gap_limit_is_inclusive() {
	ramps | grep -Ev '^179000003[01],0' >log.csv
	judge 0
	json .per_gpu_max_sample_gap_s '{"0":3,"1":1}'
	judge 1 --max-gap 2.999
	json .per_gpu_energy_j '{"0":18440,"1":27660}'
}

test_a_bad_time_counts_only_where_it_may_be_in_the_window() {
	ramps | sed '4s/^[0-9]*/garbled/' >log.csv
	judge 0
	finding unplaced_rows_outside_window .line '[4]'
	ramps | sed '60s/^[0-9]*/garbled/' | cell 40 0 N/A >log.csv
	judge 1
	json .reasons '["invalid_timestamp_sample","invalid_power_sample"]'
	ramps | sed '60s/^[0-9]*/garbled/' | cell 20 0 N/A >log.csv
	judge 1
	json .reasons '["invalid_power_sample","invalid_timestamp_sample"]'
}

test_glued_rows_invent_no_gpu_and_no_reading() {
	ramps | sed '62{N;s/,460\n//}' >log.csv
	judge 1 --gpus 0,1
	json '[.reasons, .observed_gpu_ids]' '[["invalid_power_sample"],["0","1"]]'
	ramps | sed '4{N;s/,402\n//}' >log.csv
	judge 0
}

test_a_log_cut_at_any_byte_gives_no_other_number() {
	ramps >whole.csv
	bench .
	local from bytes valid=0
	from=$(head -n 103 whole.csv | wc -c)
	for ((bytes = from; bytes < from + 50; bytes++)); do
		if head -c "$bytes" whole.csv | power-window -q --bench-result bench.json >out; then
			near .metrics.total_gpu_energy_j "$RAMPS_J"
			valid=$((valid + 1))
		fi
	done
	# Both rows of t = 51, of 17 bytes each, must be whole.
	same "$valid" 16
}

test_a_last_row_without_a_line_end_is_not_used() {
	ramps | sed -n 1,105p >whole.csv
	cp whole.csv log.csv
	judge 0
	warnings '[]'
	# Line 105 is GPU 1's only reading after the window, and its 753 W is cut to 75.
	head -c -2 whole.csv >log.csv
	judge 1
	finding truncated_last_row '.severity, .line' '["warning",105]'
	json .device_issues '{"1":["benchmark_window_not_bracketed"]}'
	# Far from the window, the row is not needed.
	ramps | head -c -2 >log.csv
	judge 0
	finding truncated_last_row .line '[123]'
	near .metrics.total_gpu_energy_j "$RAMPS_J"
}

test_a_reading_without_a_gpu_voids_the_run_only_near_the_window() {
	ramps | sed '62s/,0,/,,/' >log.csv
	judge 1
	json '[.reasons, .metrics]' '[["gpu_identity_missing"],{}]'
	finding gpu_identity_missing '.gpu, .line, .count' '[null,62,1]'
	ramps | sed '4s/,0,/,,/' >log.csv
	judge 0
	finding gpu_identity_missing .line '[]'
	near .metrics.total_gpu_energy_j "$RAMPS_J"
}

test_one_sample_is_too_few() {
	ramps | awk -F, -v t=$((T0 + 30)) '$2 != 1 || $1 == t' >log.csv
	judge 1
	json '[.reasons, .device_issues]' '[["insufficient_power_samples"],{"1":["insufficient_power_samples"]}]'
	# The header and GPU 0's rows for t = 0..30 come before it.
	finding insufficient_power_samples '.gpu, .line' '["1",33]'
	run 1 power-window log.csv --window whole
	finding insufficient_power_samples '.gpu, .line' '["1",33]'
	# Two are enough, if they bracket the window.
	ramps | awk -F, -v t0="$T0" '$2 != 1 || $1 == t0 + 10 || $1 == t0 + 51' >log.csv
	judge 0 --max-gap 41
	near .metrics.total_gpu_energy_j "$RAMPS_J"
}

test_a_mean_needs_a_sample_inside_the_window() {
	log 1 500 >log.csv
	local window=(--start $((T0 + 10)).25 --end $((T0 + 10)).75)
	run 1 power-window log.csv "${window[@]}" --method mean
	json '[.reasons, .metrics]' '[["insufficient_power_samples"],{}]'
	run 0 power-window log.csv "${window[@]}"
	near .metrics.total_gpu_energy_j 250
}

test_gpus_that_share_no_span_have_no_whole_window() {
	log 2 500 | awk -F, -v t=$((T0 + 30)) 'NR == 1 || $2 == ($1 >= t)' >log.csv
	run 1 power-window log.csv --window whole
	json '[.reasons, .metrics]' '[["insufficient_power_samples"],{}]'
	# GPU 0 ends at t = 29, and GPU 1 begins at 30.
	finding insufficient_power_samples '.gpu, .line' '["0",31]'
}

test_shuffling_rows_changes_nothing() {
	log 3 '500 + 10 * n' >sorted.csv
	cp sorted.csv log.csv
	judge 0
	jq -c '.metrics, .per_gpu_energy_j, .findings' out >want
	for seed in 1 2 3 4 5; do
		awk -v s="$seed" '{ s = s * 16807 % 2147483647; print (NR > 1) * s, $0 }' sorted.csv |
			sort -n | cut -d' ' -f2 >log.csv
		judge 0
		same "$(jq -c '.metrics, .per_gpu_energy_j, .findings' out)" "$(cat want)"
	done
}

test_a_pipe_equals_a_direct_read() {
	local keep='del(.telemetry_source, .inputs)' texts=(N/A 0 65535 '7,7' -3 612.125) seed
	bench .
	for seed in {1..12}; do
		log 2 '500 + n * 7.3' gfx '90 + n % 9' | cell $((seed * 17 % 61)) $((seed % 2)) "${texts[seed % 6]}" |
			head -c -$((seed % 4 * 3)) >log.csv
		power-window -q log.csv --bench-result bench.json --best-effort >direct
		smi-parse -q log.csv | power-window -q --bench-result bench.json --best-effort >piped
		same "$(jq -c "$keep" piped)" "$(jq -c "$keep" direct)"
	done
}

test_bad_benchmark_results_are_verdicts() {
	ramps >log.csv
	while read -r reason filter; do
		bench "$filter"
		judge 1
		json .reasons "[\"$reason\"]"
	done <<-'END'
		invalid_benchmark_result [.]
		invalid_benchmark_window del(.duration)
		invalid_benchmark_window .benchmark_end_time_unix = 5
		invalid_benchmark_window .benchmark_start_time_unix |= tostring
		benchmark_duration_mismatch .duration = 40.6
		invalid_successful_query_count .completed = 0
		invalid_input_token_count .total_input_tokens = true
		invalid_output_token_count .total_output_tokens = 1.5
	END
	echo '{"duration": 40,' >bench.json
	judge 1
	json '[.reasons, .benchmark_window]' '[["invalid_benchmark_result"],null]'
}

test_unusable_telemetry_is_a_verdict() {
	judge 1
	json .reasons '["telemetry_file_missing"]'
	: >log.csv
	judge 1
	json .reasons '["telemetry_file_empty"]'
	echo 'Traceback (most recent call last):' >log.csv
	judge 1
	json .reasons '["telemetry_file_unreadable"]'
	echo {} >agg.json
	judge 0 --agg-result agg.json --validation-result sidecar.json
	json .reasons '["timestamp_column_missing","power_column_missing","gpu_identity_column_missing"]' sidecar.json
	ramps | gzip | head -c -9 >log.csv
	judge 1
	json .reasons '["telemetry_file_unreadable"]'
	ramps | sed -n 1p >log.csv
	judge 0 --best-effort
	json .reasons '["no_usable_power_samples"]'
}

test_counts_never_divide_another_windows_energy() {
	ramps >log.csv
	judge 1 --window whole
	json .reasons '["benchmark_duration_mismatch"]'
	bench 'del(.benchmark_start_time_unix, .benchmark_end_time_unix)'
	judge 0 --start "$T0" --end 2026-09-21T14:14:00Z
	near .metrics.joules_per_output_token 44
}

test_whole_is_what_all_gpus_cover() {
	log 2 'g && t > 40 ? 0 : 500' >log.csv
	run 0 power-window log.csv --window whole
	json '[.metrics.total_gpu_energy_j, .benchmark_window.completed]' '[40000,null]'
	warnings '["window_narrowed"]'
}

test_methods() {
	log 1 't == 11 ? 900 : 500' total_energy_consumption '1e6 + 510 * t' >log.csv
	judge 0 --method mean
	near .metrics.avg_power_w 510
	judge 0 --method counter
	near .metrics.total_gpu_energy_j 20400
	cut -d, -f1,2,4 log.csv >counter.csv
	run 0 power-window counter.csv --bench-result bench.json --method counter
	near .metrics.total_gpu_energy_j 20400
	for counter in '"N/A"' 5 '1e6 + t' '510 * (t % 30)'; do
		log 1 500 total_energy_consumption "$counter" >log.csv
		judge 1 --method counter
		json .reasons '["energy_counter_unusable"]'
	done
}

test_a_counter_that_its_power_contradicts_is_used_but_doubted() {
	# Both GPUs read 500 W. Their counters say 510 W, which is within 5%, and 600 W.
	log 2 500 total_energy_consumption '1e5 + (g ? 600 : 510) * t' >log.csv
	judge 0 --method counter
	json .per_gpu_energy_j '{"0":20400,"1":24000}'
	finding energy_counter_in_doubt '.severity, .gpu' '["warning","1"]'
	judge 0
	json .per_gpu_energy_j '{"0":20000,"1":20000}'
	finding energy_counter_in_doubt .gpu '[]'
}

# A wall meter's readings have no upper limit, and 4 s at 1e308 W is more than a double holds.
test_an_energy_that_overflows_is_a_verdict() {
	local window=(--start 2026-03-04T10:00:00Z --end 2026-03-04T10:00:04Z)
	printf 'Time,03-04-2026 10:00:0%d.000,Watts,1e308,Volts,240\n' 0 1 2 3 4 >spl.txt
	run 1 power-window spl.txt "${window[@]}"
	json '[.reasons, .metrics]' '[["non_finite_power_metric"],{}]'
	sed -i s/1e308/1e6/ spl.txt
	run 0 power-window spl.txt "${window[@]}"
	near .metrics.total_gpu_energy_j 4000000
}

test_mlperf_window() {
	for t in 0 1 2 3 4; do
		echo "Time,03-04-2026 10:00:0$t.000,Watts,$((7000 + 100 * t * t)).0,Volts,240,Ch1,Watts,5"
	done >spl.txt
	printf ':::MLLOG {"key": "power_%s", "value": "03-04-2026 10:00:0%s.000"}\n' begin 1 end 4 >detail.txt
	run 0 power-window spl.txt --bench-result detail.txt --method mean --tz Asia/Seoul
	json '[.metrics.avg_total_gpu_power_w, .window_source]' '[7650,"mlperf"]'
}

test_zone_hint_names_the_offset_that_fits() {
	ramps | awk -F, -v OFS=, 'NR > 1 { t = $1 % 100 + 20; $1 = sprintf("2026/09/21 19:%d:%02d", 43 + t / 60, t % 60) } 1' >log.csv
	judge 1
	has out '--tz \+05:30'
	judge 0 --tz +05:30
	near .metrics.total_gpu_energy_j "$RAMPS_J"
}

test_several_logs_are_several_hosts() {
	mkdir n1 n2
	ramps >n1/log.csv
	log 1 500 >n2/log.csv
	bench .
	run 0 power-window n1/log.csv n2/log.csv --bench-result bench.json
	json .per_gpu_energy_j '{"n1/0":18440,"n1/1":27660,"n2/0":20000}'
	run 2 power-window n1/log.csv ./n1/log.csv --bench-result bench.json
	log 1 500 | sed -n 1,4p >n2/log.csv
	run 1 power-window n1/log.csv n2/log.csv --bench-result bench.json
	finding device_absent_from_window .gpu '["n2/0"]'
}

test_misuse_is_status_2() {
	ramps >log.csv
	cp log.csv before
	for options in '' '--start 5' '--start 9 --end 5' '--window most' '--max-gap 0 --window whole' \
		'--gpus 3-1 --window whole' '--tz Mars/Olympus --window whole' '--nonsense' \
		'--window whole -o log.csv' '--window whole -o /dev/full' '--window whole --format xml'; do
		# shellcheck disable=SC2086
		run 2 power-window log.csv $options
		has err '^power-window: .*; '
	done
	cmp log.csv before
}

test_a_failed_write_leaves_the_old_file() {
	ramps >log.csv
	echo old >result.json
	(limit_file_size 1 && run 2 power-window log.csv --window whole -o result.json)
	same "$(cat result.json)" old
	same "$(find . -name '.gpw*')" ''
}

# Long enough for the second core and for huge pages. GPU g draws 500 + 100g W, and 10 W more at
# odd seconds.
test_a_long_log_has_the_figures_of_a_short_one() {
	awk -v t0="$T0" 'BEGIN {
		print "timestamp,gpu,socket_power,gfx_activity"
		for (t = 0; t <= 60000; t++)
			for (g = 0; g < 2; g++)
				printf "%d,%d,%d,%d\n", t0 + t, g, 500 + 100 * g + t % 2 * 10, 90 + g
	}' >log.csv
	run 0 power-window log.csv --window whole
	json .metrics.total_gpu_energy_j $((60000 * 1110))
	near .metrics.p75_total_gpu_power_w 1115
	near .metrics.p90_total_gpu_power_w 1118
}

test_a_blank_near_255_watts_names_its_cause() {
	log 2 '250 + n % 9' | cell 20 0 N/A >log.csv
	judge 1
	has err '255 W as N/A.*monitor -p.*--max-missing 2.5'
	ramps | cell 20 0 N/A >log.csv
	judge 1
	lacks err '255 W'
}

test_a_second_die_that_reads_zero() {
	log 4 'g % 2 ? 0 : (2 + g / 2) * (200 + t)' >log.csv
	judge 1
	has err 'second die.* give --gpus 0,2'
	judge 0 --gpus 0,2
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	judge 0 --expected-num-gpus 2
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	warnings '[]'
	finding device_without_power .gpu '["1","3"]'
	judge 1 --expected-num-gpus 4
	sed -i 's/,0$/,N\/A/' log.csv
	judge 1
	has err 'second die.* give --gpus 0,2'
}

run_tests

#!/bin/bash
# Any unit of work, and the counts of clients other than the usual ones.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"

START=$((T0 + 10)).5
END=$((T0 + 50)).5

# worked TOOL WORK UNIT: on the ramps, which use 46,100 J.
worked() {
	ramps >log.csv
	run 0 "$1" log.csv --start "$START" --end "$END" --work "$2" --work-unit "$3"
}

test_small_figures_keep_their_digits_everywhere() {
	worked power-audit 2.305e16 flop
	has out '2 pJ per FLOP'
	has out '500 GFLOP/J'
	worked power-window 2.305e16 flop
	json '[.work_unit, .metrics.joules_per_work == 2e-12, .metrics.work_per_joule]' '["flop",true,500000000000]'
	mv out r.json
	run 0 power-report r.json
	has out '2 pJ per FLOP.*500 GFLOP/J'
	run 0 power-report r.json --format html
	has out 'figure>500 GFLOP/J'
	run 0 power-report r.json --format csv
	has out ',flop,2e-12,500000000000(\.0)?,log.csv,750(\.0)?,'
	run 0 power-report r.json --format prometheus
	has out '^gpw_joules_per_work\{run="log",work_unit="flop"\} 2e-12$'
	run 0 power-report r.json --format benchmark
	json '.[-1] | [.unit, .value == 2e-12]' '["J/flop",true]'
	run 0 power-report r.json --format benchmark --bigger-is-better
	near '.[-1] | select(.unit == "flop/J") | .value' 5e11
}

test_a_unit_is_text_and_keeps_its_own_prefix() {
	worked power-audit 2.305e8 GFLOP
	has out ' 5000 GFLOP/J'
	worked power-window 10 '<b>|'
	mv out r.json
	run 0 power-report r.json --format html
	has out '4.61 kJ per &lt;b&gt;'
	run 0 power-report r.json
	lacks out '<b>'
	run 2 power-window log.csv --window whole --work 0
}

test_comparisons_of_work() {
	local i
	for i in 1 2 3; do
		T0=$((T0 + 100 * i)) ramps >"$i.csv"
		power-window "$i.csv" --window whole --work $((1000 + i)) --work-unit step >>base.json
		power-window "$i.csv" --start $((T0 + 100 * i + 1)) --duration 59 --work $((500 + i)) --work-unit step >>head.json
	done
	run 1 power-compare base.json head.json --format json
	json .metric '"joules_per_work"'
	sed -i 's/"step"/"image"/' head.json
	run 2 power-compare base.json head.json
	has err 'unit of work'
}

test_a_list_of_windows_is_read_by_name() {
	ramps >log.csv
	printf ';Batch;END;start;Work;cap\n0;64;%s;%s;2,5;\n1;128;%s;%s;;750\n' "$END" "$START" "$END" "$START" >w.csv
	run 0 power-window log.csv --windows w.csv --work 10 --label host=a
	json '[., inputs | .window_name, .metrics.joules_per_work, .labels]' \
		'["1",18440,{"host":"a","Batch":"64"},"2",4610,{"host":"a","Batch":"128","cap":"750"}]'
	sed -i 's/2,5/2,500/' w.csv
	run 2 power-window log.csv --windows w.csv
	has err 'w.csv:2: .*--decimal-mark'
	run 0 power-window log.csv --windows w.csv --decimal-mark point
	json 'select(.work) | .work' 2500
	sed -i 's/2,500/lots/' w.csv
	run 2 power-window log.csv --windows w.csv
	sed -i 1s/cap/batch/ w.csv
	run 2 power-window log.csv --windows w.csv
	has err 'w.csv:1: two columns'
}

test_a_clients_own_keys() {
	local keys=(--result-key 'start=.runs[1].began' --result-key duration=time.s --result-key work=images)
	mkdir r
	ramps >r/log.csv
	echo '{"runs": [{}, {"began": "2026-09-21T14:13:30.5Z"}], "time.s": 40, "images": "100", "completed": 10}' >r/own.json
	run 0 power-window r "${keys[@]}"
	json '[.metrics | .joules_per_work, .joules_per_successful_query, .joules_per_output_token]' '[461,4610,null]'
	json .benchmark_window.total_output_tokens null
	run 0 power-audit r "${keys[@]}"
	lacks out nan
	run 1 power-window r/log.csv --bench-result r/own.json "${keys[@]}" --result-key output_tokens=tokens.out
	has err 'tokens.out is absent'
	run 1 power-window r/log.csv --bench-result r/own.json --result-key work=images
	has err 'two of start, end and duration'
	run 1 power-window r/log.csv --bench-result r/own.json --result-key duration=time.s --window whole
	json .reasons '["benchmark_duration_mismatch"]'
	run 2 power-window r --result-key tokens=a
}

test_sglangs_lengths() {
	ramps >log.csv
	bench '.random_input_len = 800 | .random_output_len = 200'
	judge 0
	json .labels '{"isl":"800","osl":"200"}'
}

# MLPerf's figure is the mean of the positive readings, times the duration, over the queries.
test_mlperfs_millijoules_with_negative_watts() {
	seq 0 59 | awk '{ printf "Time,09-21-2026 14:13:%02d.000,Watts,%s,Volts,230.0\n", $1, ($1 >= 20 && $1 < 28 ? "-2.0" : 3 + $1 % 2) }' >spl.txt
	printf ':::MLLOG {"key": "%s", "value": %s}\n' effective_scenario '"SingleStream"' \
		power_begin '"09-21-2026 14:13:10.500"' power_end '"09-21-2026 14:13:50.500"' \
		result_query_count 3000000 >mlperf_log_detail.txt
	run 0 power-window spl.txt --bench-result mlperf_log_detail.txt --method mean --max-missing 100 --max-gap 60
	near '.metrics.joules_per_successful_query * 1e6' 46.66667
	json '[.labels.scenario, .benchmark_window.total_input_tokens, .in_doubt]' '["SingleStream",null,false]'
}

test_rows_are_named_after_their_logs() {
	ramps | tee a.csv >b.csv
	for log in a.csv b.csv; do power-window "$log" --window whole; done >r.json
	run 0 power-report r.json --format csv
	same "$(cut -d, -f1 out | xargs)" 'run a b'
	run 0 power-report r.json --format prometheus
	lacks err warning
	power-window a.csv --start "$START" --end "$END" >>r.json
	run 0 power-report r.json --format prometheus
	has err 'warning: 1 run has the name .*--match'
}

test_options_of_work_and_keys_warn_without_effect() {
	ramps >log.csv
	run 0 power-window log.csv --start "$START" --end "$END" --work-unit flop --result-key work=n
	has err '--work-unit has no effect where no work is given'
	has err '--result-key has no effect where no benchmark result is read'
	worked power-window 10 flop
	same "$(cat err)" ''
}

test_results_appended_to_one_file_are_named_for_that() {
	ramps >log.csv
	echo '{"duration": 40, "completed": 4}' | sed p >results.jsonl
	run 1 power-window log.csv --bench-result results.jsonl --window active
	finding invalid_benchmark_result '.line, (.message | test("second JSON object"))' '[2,true]'
}

test_a_list_of_windows_keeps_its_labels_and_its_last_digits() {
	ramps >700W.csv
	printf 'cap,start,end,work\n300W,%d,%d,5000000\n500W,%d,%d,500' $((T0 + 10)) $((T0 + 20)) $((T0 + 30)) $((T0 + 40)) >w
	run 2 power-window 700W.csv --windows w
	has err 'w:3: .*may be cut'
	echo >>w
	run 0 power-window 700W.csv --windows w
	json '[., inputs | .labels.cap]' '["300W","500W"]'
	run 0 power-window --match '{cap}.csv' --windows w .
	has out label_contradicted
}

test_random_lengths_are_labels_only_of_a_random_dataset() {
	ramps >log.csv
	bench '.random_input_len = 1024 | .dataset_name = "sharegpt"'
	judge 0
	json .labels.isl null
}

run_tests

#!/bin/bash
# Windows that are inferred from the power.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"

# phases SECONDS:WATTS...: log.csv of one GPU at 1 Hz. WATTS is an awk expression in s, the second
# of its phase. Each step so lies halfway between two samples, give or take half a second.
phases() {
	local phase program=
	for phase; do
		program+="for (s = 0; s < ${phase%%:*}; s++) print t++ \",0,\" (${phase#*:});"
	done
	awk -v t="$T0" "BEGIN { print \"timestamp,gpu,power_w\"; $program }" >log.csv
}

# spans START END...: seconds into the log, each to within one.
spans() {
	json "[., inputs | .benchmark_window | .start_time_unix, .end_time_unix | . - $T0 | round]" \
		"[$(IFS=, && echo "$*")]"
}

active() {
	run 0 power-window log.csv --window active "$@"
}

doubted() {
	json .in_doubt true
	has err "$1.*inferred_window_in_doubt"
}

test_an_edge_lies_a_third_of_the_way_up() {
	log 2 't > 20 && t <= 50 ? 700 : 140' >log.csv
	active
	# 35% of the way from 280 W to 1400 W is 672 W, which the total crosses at 20.35 and 50.65.
	# That is 29 s at 1400 W, and twice 0.65 s at a mean of 1036 W.
	finding window_inferred '.severity, .source' '["note","log.csv"]'
	has out 'inferred from 30.3 s .* idle 280 W'
	near .metrics.total_gpu_energy_j 41946.8
	run 0 power-window log.csv --window whole
	finding window_inferred .source '[]'
}

test_a_ramp_is_taken_in() {
	phases 20:130 '600:180 + s * 0.8' 20:130
	active
	spans 19 620
	json .in_doubt false
	phases 20:130 '200:700 - s * 2.4' 20:130
	active
	spans 19 220
	# So slow that each 10 s of it is as steady as a rest.
	phases 20:130 '2000:160 + s / 10' 20:130
	active
	spans 19 2020
}

test_a_loaded_model_and_held_clocks_are_no_work() {
	phases 60:77 60:117 '60:300 + s % 3 * 9' 30:117 30:77
	active
	spans 119 180
	json .in_doubt false
	phases 20:137 60:740 6:200 20:137
	active
	spans 19 80
}

test_one_gpu_of_eight_at_a_low_cap() {
	log 8 'g || t % 30 < 15 || t == 60 ? 130 : t < 30 ? 300 : 750' >log.csv
	run 0 power-window log.csv --window stretches
	spans 14 30 44 60
}

test_a_stall_is_joined_and_a_long_pause_is_doubted() {
	phases 20:130 200:700 20:130 45:700 20:130
	active
	spans 19 285
	json .in_doubt false
	phases 20:130 200:700 90:130 45:700 20:130
	active
	spans 19 220
	# 44 s of 570 W, and two edges of 0.65 s at a mean of 384.75 W.
	doubted 'other work, of 25580 J'
	active --duration 335
	spans 20 355
	json .in_doubt false
}

test_a_duration_keeps_the_end_of_the_last_stretch_that_is_long_enough() {
	phases 20:130 300:300 60:130 30:500 100:700 60:130 2:700 20:130
	active --duration 100
	spans 410 510
	json .in_doubt false
	# At its earliest, the window has 30 s of the warm-up, which draws 200 W less.
	json '.uncertainty.timing_j | . > 6000 and . < 6600' true
}

test_doubts_about_a_duration() {
	phases 20:130 100:700 60:130 20:700 20:130
	active --duration 140
	doubted 'no stretch of work is as long'
	active --duration 100
	doubted 'lies after the window'
	phases 20:130 100:700 60:130 300:600 20:130
	active --duration 100
	doubted 'an earlier stretch'
	phases 20:130 100:700 60:130 100:700 20:130
	active --duration 100
	json .in_doubt false
}

test_doubts_without_a_duration() {
	phases 20:130 100:700 20:130
	bench 'del(.benchmark_start_time_unix, .benchmark_end_time_unix, .duration)'
	active --bench-result bench.json
	doubted 'counts and no duration'
	active --work 5
	doubted 'counts and no duration'
	active --work 5 --accept inferred_window_in_doubt
	json .in_doubt false
	phases 20:130 100:700
	active
	doubted 'an end of the log'
}

test_a_result_for_each_stretch() {
	phases 20:130 60:400 10:130 30:500 7:130 30:500 20:130 1:700 20:130 30:600
	run 0 power-window log.csv --window stretches
	spans 19 80 89 157 197 227
	json '[., inputs | .window_name, .in_doubt]' '["1",false,"2",false,"3",true]'
	has out 'and 1 rise of one sample'
	phases 20:130 60:400 20:130
	run 0 power-window log.csv --window stretches
	same "$(wc -l <out)" 1
	bench .
	run 2 power-window log.csv --window stretches --bench-result bench.json
	phases 60:400
	run 1 power-window log.csv --window stretches
	json .reasons '["active_window_unclear"]'
}

test_a_duration_with_one_edge() {
	ramps >log.csv
	run 0 power-window log.csv --start $((T0 + 10)).5 --duration 40
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	run 0 power-window log.csv --end $((T0 + 50)).5 --duration 40
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	run 2 power-window log.csv --window whole --duration 40
	run 2 power-window log.csv --start "$T0" --end $((T0 + 9)) --duration 40
}

test_a_result_without_times_in_a_recorded_folder() {
	phases 20:130 20:500 40:700 20:130 60:700 20:130
	mkdir r
	mv log.csv r/gpu_metrics.csv
	run 2 power-window r --window command
	has err 'finds no command.json'
	echo "{\"command_start_time_unix\": $((T0 + 5)), \"command_end_time_unix\": $((T0 + 85))}" >r/command.json
	bench 'del(.benchmark_start_time_unix, .benchmark_end_time_unix)'
	mv bench.json r
	run 0 power-window r
	spans 40 80
	json '[.window_source, .in_doubt]' '["inferred",false]'
	run 1 power-window r --window command
	json .reasons '["benchmark_duration_mismatch"]'
	sed -i 's/"duration": 40/"duration": 80/' r/bench.json
	run 0 power-window r
	spans 5 85
	json '[.window_source, .in_doubt]' '["command",false]'
	sed -i '/"duration"/d' r/bench.json
	run 0 power-window r
	doubted 'counts and no duration'
}

test_hints_for_a_window_that_misses_the_log() {
	ramps >log.csv
	run 1 power-window log.csv --start '2026-09-21 23:13:30.5' --end '2026-09-21 23:14:10.5'
	has err "window's times name no zone.* --tz \+09:00"
	run 0 power-window log.csv --start '2026-09-21 23:13:30.5' --end '2026-09-21 23:14:10.5' --tz +09:00
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	T0=$((T0 + 500)) ramps >later.csv
	run 1 power-window log.csv later.csv --window whole
	has err 'give --match'
	judge 1 later.csv
	has err 'give --match'
}

test_the_end_of_a_stretch_must_be_the_benchmarks() {
	phases 30:77 40:145 60:700 30:145
	active --duration 60
	spans 70 130
	json .in_doubt false
	phases 70:100 60:700 12:100 '40:300 + s % 3 * 9' 30:100
	active --duration 60
	doubted 'ends at a lower power'
	phases 30:100 '80:300 + s % 3 * 9' 30:700
	active --duration 100
	doubted 'an end of the log'
	phases 30:100 300:700 30:100
	active --duration 5
	doubted 'over ten times as long'
	phases 30:100 60:350 60:100 200:700 30:100
	active --duration 60
	doubted 'an earlier stretch'
}

test_a_results_own_times_must_fit_an_inferred_window() {
	phases 10:130 41:700 20:130
	bench .
	active --bench-result bench.json
	json .in_doubt false
	phases 100:130 41:700 20:130
	active --bench-result bench.json
	doubted 'own times lie elsewhere'
	active --bench-result bench.json --result-key start=benchmark_start_time_unix
	doubted 'own times lie elsewhere'
	run 1 power-window log.csv --window active --bench-result bench.json --result-key start=nope
	has err 'nope is absent'
	mkdir r
	mv log.csv bench.json r
	run 0 power-window r --window active
	finding result_not_used '.severity, .source' '["note","r/bench.json"]'
}

test_a_stretch_with_a_pause_may_hold_its_work_twice() {
	phases 30:100 60:500 7:100 60:700 30:100 60:600 30:100
	run 0 power-window log.csv --window stretches --work 1000
	json '[., inputs | .in_doubt]' '[true,false]'
}

run_tests

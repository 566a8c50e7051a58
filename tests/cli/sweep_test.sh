#!/bin/bash
# power-compare --overall and --by.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"

# Student's t at 97.5%, with two degrees of freedom.
T2=4.302652729749

# arm CAP WATTS...: results at concurrency 1, 2, ..., of two GPUs that make 1000 tokens in
# $TIME_S seconds, or 40. $FILTER changes each.
arm() {
	local cap=$1
	shift
	jq -nc --arg cap "$cap" --argjson s "${TIME_S:-40}" --argjson t "$T0" '
		$ARGS.positional | to_entries[] | (.key + 1) as $c | (.value | tonumber) as $w | {
			power_valid: true, reasons: [], run: "\($cap)/c\($c)", observed_gpu_count: 2,
			integration_method: "trapezoid", labels: {cap: $cap, concurrency: "\($c)"},
			benchmark_window: {start_time_unix: ($t + $c + ($ARGS.positional[0] | tonumber)), integration_duration_s: $s,
				completed: 10, total_input_tokens: 4000, total_output_tokens: 1000},
			metrics: {avg_total_gpu_power_w: $w, total_gpu_energy_j: ($w * $s),
				joules_per_output_token: ($w * $s / 1000)}
		} | '"${FILTER:-.}" --args "$@"
}

# side WATTS...: the same without the label, for --overall.
side() {
	arm x "$@" | jq -c 'del(.labels.cap)'
}

# rank STATUS [OPTION...]: ranks the file r against the cap "full".
rank() {
	local status=$1
	shift
	run "$status" power-compare --by cap --baseline full r "$@"
}

# The ratios 0.64, 0.8 and 1 have logarithms of mean log(0.8) and deviation log(1.25).
test_a_ranking_has_the_t_interval_of_the_log_ratios() {
	{
		arm full 100 500 1000
		arm low 64 400 1000
		arm high 110 550 1100
	} >r
	rank 0 --format json
	json '[.arms[] | [.arm, .rank, .pairs]]' '[["low",1,3],["full",2,3],["high",3,3]]'
	near '.arms[0].change_pct' -20
	near '.arms[0].low_pct' "$(jq -n "80 / pow(1.25; $T2 / (3 | sqrt)) - 100")"
	near '.arms[0].high_pct' "$(jq -n "80 * pow(1.25; $T2 / (3 | sqrt)) - 100")"
	json '[.arms[0].configurations[].change_pct]' '[-36,-20,0]'
	json '[.arms[1:][] | .change_pct, .low_pct, .high_pct]' '[0,0,0,10,10,10]'
	json '[.runner_up.arm, .runner_up.change_pct, .unmatched, .left_out, .notes]' '["full",25,[],[],[]]'
	rank 0
	has out '^NO CLEAR BEST: cap=low has the lowest joules_per_output_token, -20.00% '
	has out 'does not show it to be worse'
}

test_power_and_time_multiply_and_a_rate_ranks_the_other_way() {
	{
		arm full 100 200 300
		TIME_S=50 arm low 60 120 180
	} >r
	rank 0 --format json
	json '.arms[0] | [.arm, .change_pct, .power_change_pct, .time_change_pct]' '["low",-25,-40,25]'
	rank 0 --format markdown
	has out '^\*\*BEST\*\*: cap=low '
	has out '^Power changed by -40.00%, and the time for the same work by \+25.00%'
	rank 0 --metric output_tokens_per_s --format json
	json '[.more_is_better, (.arms[] | .arm, .change_pct, .time_change_pct)]' '[true,"full",0,null,"low",-20,null]'
	rank 0 --metric output_tokens_per_s
	has out '^BEST: cap=full has the highest output_tokens_per_s, and is the baseline$'
}

test_runs_in_folders_are_ranked_from_a_pipe_or_several_files() {
	local watts c
	for watts in 500 400; do
		for c in 1 2 4; do
			mkdir -p "$watts/c$c"
			log 2 "$watts * $c / 4" >"$watts/c$c/gpu_metrics.csv"
			bench ".max_concurrency = $c"
			mv bench.json "$watts/c$c"
		done
		power-window -q --recursive "$watts" --label "cap=$watts" >"$watts.jsonl"
	done
	run 0 power-compare --by cap --baseline 500 500.jsonl 400.jsonl --format json
	json '.arms[0] | [.arm, .pairs, .change_pct]' '["400",3,-20]'
	cat 500.jsonl 400.jsonl | power-compare --by cap --baseline 500 --format json | cmp - out
	run 1 power-compare --overall 400 500 --format json
	json '[.verdict, .pairs, .change_pct, .power_change_pct]' '["regression",3,25,25]'
}

test_repeats_are_averaged_first_and_weigh_as_one_configuration() {
	{
		arm full 100 100 100
		arm low 40 80 80
		arm low 160
	} >r
	rank 0 --format json
	json '.arms[0] | [.pairs, .head_runs, .base_runs, .change_pct, .high_pct]' '[3,4,3,-20,-20]'
	FILTER='.benchmark_window.total_output_tokens = 8000' arm low 81 >>r
	rank 2
	has err 'same labels and differ in their tokens per request'
}

test_a_sweep_without_labels_is_told_so() {
	FILTER='del(.labels.concurrency)' side 100 200 300 >base
	FILTER='del(.labels.concurrency)' side 110 220 330 >new
	run 3 power-compare --overall base new
	has out 'needs 3 configurations that are in both arms, and has 1'
	has out '3 runs of head count as 1 configuration,'
}

test_nothing_vanishes_unmentioned() {
	local doubt='.in_doubt = true'
	{
		arm full 100 100 100 100
		arm low 90 90 90
		FILTER='.labels.concurrency = "9"' arm low 1
		FILTER='.labels.concurrency = "4" | del(.metrics.joules_per_output_token)' arm low 2
		FILTER='.labels.concurrency = "7" | .power_valid = false' arm low 3
		FILTER=$doubt arm shaky 50 50 50
		FILTER='del(.labels.cap)' arm stray 4
	} >r
	head -n 1 r >copy
	rank 0 copy --format json
	json '[.arms[] | [.arm, .rank, .pairs, .change_pct]]' '[["low",1,3,-10],["full",2,4,0],["shaky",null,0,null]]'
	json '[.left_out[].reason]' '["no_metric","invalid","in_doubt","in_doubt","in_doubt","no_label","copy"]'
	same "$(grep -c 'is left out' err)" 7
	has err 'run stray/c1 is left out, since it has no label cap$'
	has err 'run low/c1 is left out, since it has no joules_per_output_token$'
	rank 0 -q --allow-warnings --format json
	json '[.unmatched[] | .configuration, .only_in]' \
		'["concurrency=4 gpus=2",["full"],"concurrency=9 gpus=2",["low"],"concurrency=7 gpus=2",[]]'
	json '[.arms[0].arm, .notes]' '["shaky",["--allow-warnings let in 3 runs whose total is in doubt"]]'
	lacks err .
	rank 0
	has out 'shaky .* no usable run$'
	has out '^  concurrency=9 gpus=2 +full, shaky$'
	has out '^Left out: 6 runs \(1 invalid, 3 in doubt, 1 without the label, 1 without the metric\)'
}

test_an_arm_with_few_pairs_does_not_outrank_a_sweep() {
	{
		arm full 100 100 100
		arm lucky 50 50
	} >r
	rank 0 --format json
	json '.arms[0] | [.arm, .rank, .change_pct, .low_pct]' '["lucky",1,-50,null]'
	rank 0
	has out '^NO CLEAR BEST'
	arm low 90 90 90 >>r
	rank 0 --format json
	json '[.arms[] | .arm, .rank]' '["low",1,"full",2,"lucky",null]'
}

test_arms_without_a_usable_run() {
	{
		arm full 100 100 100
		FILTER='.power_valid = false' arm low 90 90 90
	} >r
	rank 0
	has out '^NO RANKING'
	run 2 power-compare --by cap --baseline low r
	has err "every run of the baseline 'low' is left out"
}

test_the_label_that_stops_the_matching_is_named() {
	{
		FILTER='.labels += {hardware: "a", job: .run}' arm full 100 100 100
		FILTER='.labels += {hardware: "b", job: .run}' arm low 90 90 90
	} >r
	rank 2
	has err 'no configuration is in both arms: .* give --ignore-labels hardware,job$'
	rank 2 --ignore-labels job
	has err 'no value of hardware;.* give --ignore-labels job,hardware$'
	rank 0 --ignore-labels job,hardware,jbo --format json
	json '[.arms[0].change_pct, .notes]' "[-10,[\"--ignore-labels names 'jbo', which no run has\"]]"
	FILTER='.labels.hardware = "a"' arm high 110 110 110 >>r
	rank 0 --ignore-labels job
	has out '^Note: .* configuration of low: .* give --ignore-labels job,hardware\.$'
}

test_other_numbers_of_gpus_pair_only_when_asked() {
	{
		arm full 100 100 100
		FILTER='.observed_gpu_count = 1' arm low 60 60 60
	} >r
	rank 2
	has err 'give --ignore-labels gpus$'
	rank 0 --ignore-labels gpus --format json
	json '.arms[0] | [.arm, .change_pct]' '["low",-40]'
	run 0 power-compare --by gpus --baseline 2 --ignore-labels cap r --format json
	json '.arms[0] | [.arm, .change_pct]' '["1",-40]'
	grep full r >base
	grep low r >new
	run 2 power-compare base new --ignore-labels cap
	run 3 power-compare base new --ignore-labels cap,gpus
}

test_windows_can_be_the_arms() {
	{
		FILTER='.window_name = "warm"' side 100 100 100
		FILTER='.window_name = "cold"' side 120 120 120
	} >r
	run 0 power-compare --by window --baseline cold r --format json
	json '[.arms[].arm, .runner_up.change_pct]' '["warm","cold",20]'
}

test_unlike_arms_are_refused_or_noted() {
	arm full 100 100 100 >r
	FILTER='.device_kind = "meter"' arm wall 150 150 150 >wall.jsonl
	rank 2 wall.jsonl
	has err 'differ in their kind of device'
	FILTER='.integration_method = "mean"' arm mean 99 99 99 >mean.jsonl
	rank 2 mean.jsonl
	has err 'differ in their method'
	FILTER='.benchmark_window.total_input_tokens = 8000' arm long 150 150 150 >long.jsonl
	rank 0 long.jsonl
	has out '^Note: in 3 pairs, .* tokens per request'
	run 2 power-compare --overall r long.jsonl --ignore-labels cap
	run 2 power-compare r wall.jsonl --ignore-labels cap
	jq -c '.labels.cap = "again"' r >again
	rank 0 again
	has out '^Note: in 3 pairs, .* one run in two arms'
}

test_overall_gives_each_verdict() {
	side 100 500 1000 >base
	side 101 505 1010 >same
	side 110 550 1100 >worse
	side 64 400 1000 >noisy
	run 0 power-compare --overall base same
	has out '^PASS: joules_per_output_token changed by \+1.00% .* over 3 configurations'
	run 1 power-compare --overall base worse --format markdown
	has out '^\| concurrency=2 gpus=2 \| \+10.00 \| \+10.00 \| \+0.00 \| 1 \| 1 \|$'
	run 0 power-compare --overall base worse --margin 11
	run 3 power-compare --overall base noisy --format json
	near .high_pct "$(jq -n "80 * pow(1.25; $T2 / (3 | sqrt)) - 100")"
	# (1.96 + 0.8416)^2 * log(1.25)^2 / log(1.02 / 0.8)^2 is 6.6.
	json .runs_needed 7
	cat base worse >both
	run 2 power-compare --overall base both
	has err 'arms share 3 runs'
}

test_overall_passes_only_a_whole_sweep() {
	side 100 500 1000 2000 >base
	side 101 505 1010 >same
	side 110 550 1100 >worse
	run 3 power-compare --overall base same
	has out 'that would pass, but'
	has out '^  concurrency=4 gpus=2 +head$'
	run 1 power-compare --overall base worse
	FILTER='.power_valid = false' side 1 2 3 >broken
	run 3 power-compare --overall base broken --format json
	json '[.pairs, .change_pct, (.left_out | length)]' '[0,null,3]'
	run 3 power-compare --overall broken broken
}

test_misuse_says_what_there_is() {
	local pattern options
	{
		arm full 100 100 100
		arm low 90 90 90
	} >r
	while read -r pattern options; do
		# shellcheck disable=SC2086
		run 2 power-compare $options
		has err "$pattern"
	done <<-'EOF'
		one.of:.cap,.concurrency,.gpus$ --by cpa --baseline full r
		one.of:.full,.low$ --by cap --baseline ful r
		needs.a.baseline.*full,.low$ --by cap r
		nothing.to.rank --by gpus --baseline 2 r
		one.label --by cap,concurrency --baseline full r
		has.no.joules; --by cap --baseline full --metric joules r
		--margin.is.for --by cap --baseline full --margin 2 r
		--paired.is.for --by cap --baseline full --paired r
		--overall.is.for --by cap --baseline full --overall r
		cannot.be.ignored --by cap --baseline full --ignore-labels cap r
		name.that.with.--by --baseline full r r
		leave.one.out --overall --paired r r
		two.operands --overall r
		more.is.worse --overall --metric output_tokens_per_s r r
	EOF
}

test_labels_stay_text() {
	local name=$'<b>|*x*\e[31m\n# y'
	{
		FILTER='.labels.model = "[a](b)"' arm full 100 100 100 100
		FILTER='.labels.model = "[a](b)"' arm "$name" 90 90 90
	} >r
	rank 0 --format markdown
	lacks out $'<b>|[^\\\\]\\*x|\e|^# y|[^\\\\]\\[a'
	has out '^\| 1 \| &lt;b&gt;\\\|'
	rank 0
	lacks out $'\e|^# y'
	rank 0 --format json
	same "$(jq -r '.arms[0].arm' out)" "$name"
	run 2 power-compare --by cap --baseline none r
	lacks err $'\e|^# y'
}

test_a_large_sweep_has_a_short_page() {
	local watts
	mapfile -t watts < <(seq 1000 5999)
	{
		arm full "${watts[@]}"
		TIME_S=30 arm low "${watts[@]:0:4000}"
	} >r
	rank 0
	has out '^ +1 +low +-25.00 .* 4000 +4000$'
	has out '1000 of 5000 configurations. Here are 16,'
	same "$(grep -c concurrency= out)" 16
	run 2 power-compare --by concurrency --baseline 0 r
	has err 'and [0-9]+ more$'
}

test_the_best_arm_must_beat_every_other_where_both_ran() {
	{
		arm full 1000 1000 1000 1000 1000 1000
		arm a 600 601 602
		arm b 650 651 652
		arm c 500 501 502 950 950 950
	} >r
	rank 0
	has out 'NO CLEAR BEST'
	has out 'c is not shown to be worse than a'
}

test_a_ranking_defaults_to_work_and_knows_a_labels_other_name() {
	FILTER='.metrics.joules_per_work = .metrics.joules_per_output_token | .work_unit = "FLOP" |
		del(.metrics.joules_per_output_token)'
	{ arm full 100 200 300 && arm low 90 180 270; } >r
	rank 0
	has out 'lowest joules_per_work'
	FILTER='.labels.conc = .labels.concurrency'
	{ arm full 100 200 && arm low 90 180; } >r
	run 0 power-compare --by conc --baseline 1 r --format json
	json '[.arms[].pairs]' '[2,2]'
}

test_a_configuration_without_a_result_in_either_arm_withholds_a_pass() {
	local lost='{"power_valid":false,"reasons":["run_not_paired"],"labels":{"concurrency":"9"}}'
	{ side 100 200 300 && echo "$lost"; } >before
	{ side 100.1 200.1 300.1 && echo "$lost"; } >after
	run 3 power-compare --overall before after
}

test_only_a_ranking_has_a_page() {
	{
		arm full 100 500 1000
		arm low 80 400
	} >r
	rank 0 --format html
	has out '>1. low</tspan> -20.00%'
	has out '<td>concurrency=3 gpus=2</td><td>low</td>'
	run 2 power-compare r r --format html
	has err 'give --by too'
}

run_tests

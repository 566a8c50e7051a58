#!/bin/bash
# power-report's text formats, annotations and power-compare.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"

# make_run FOLDER WATTS [JQ_FILTER]: two GPUs for 40 s and 1000 output tokens.
make_run() {
	mkdir -p "$1"
	log 2 "$2" >"$1/gpu_metrics.csv"
	bench "{model_id: \"m\", max_concurrency: 8} + . | ${3:-.}"
	mv bench.json "$1"
}

four_runs() {
	make_run all/a 500 '.max_concurrency = 16'
	make_run all/b 250 '.max_concurrency = 4'
	make_run all/c 'g ? 140 : 600 + n'
	make_run all/d 't == 30 ? "N/A" : 500' '.max_concurrency = 32'
}

test_error_terms_are_in_the_result() {
	ramps >log.csv
	judge 0 --sensor-gain 5
	# The total rises 5 W a second, so a second's shift is 200 J over the 40 s.
	json '.uncertainty | [.timing_j, .sensor_gain_j, .sampling_j > 0]' '[200,2305,true]'
	judge 1 --expected-num-gpus 3
	json .uncertainty '{"sampling_j":null,"timing_j":null,"sensor_gain_j":null}'
}

test_summary() {
	four_runs
	run 0 power-report all
	same "$(grep -o '^| [a-d] ' out | tr -d '| \n')" bcad
	has out '^\| a \| m \| valid \|  \| 16 \| 2 \| 40.00 ± 0.00 \| 1000 \| 40000 \| 25.0 \|'
	has out '^\| d \| m \| invalid \| invalid_power_sample \| 32 \| 2 (\|  )+\| 0 \|$'
	has out '^\*\*error\*\* invalid_power_sample$'
	has out '^- all/d/gpu_metrics.csv:62: .*\. In 1 run: d$'
	power-window -q --best-effort --recursive all | power-report | cmp - out
}

test_summary_says_a_finding_once_for_its_gpus_and_runs() {
	local name
	for name in a:76 b:78 c:77; do
		log 8 "g < 2 ? 600 + n : ${name#*:}" >log.csv
		judge 0
		jq -c --arg run "${name%:*}" '.run = $run' out >>results.jsonl
	done
	run 0 power-report results.jsonl
	same "$(grep -c idles out) $(grep -c 'leave them out' out)" '1 1'
	has out ": GPUs 2-7: each idles at 76 to 78 W .*\($((6 * 76 * 40)) to $((6 * 78 * 40)) J .*In all 3 runs$"

	# What is said must hold for each run that is named.
	log 8 'g < 7 ? 600 + n : 90' >log.csv
	judge 0
	jq -c '.run = "d"' out >>results.jsonl
	run 0 power-report results.jsonl
	has out 'GPUs 2-7: .* In 3 runs: a, b, c$'
	has out ": GPU 7 idles at 90 W .*\($((90 * 40)) J at stake\)\. In 1 run: d$"
}

test_summary_stays_under_a_mebibyte() {
	make_run r 't == 30 ? "N/A" : 500' '.model_id = "<" * 200'
	power-window -q --best-effort r | jq -c 'range(1500) as $i | .run = "r\($i)"
		| .findings[0] += {code: "c\($i % 40)", message: ("m\($i)" + "<" * 900)}' >many.jsonl
	run 0 power-report many.jsonl
	[ "$(wc -c <out)" -lt 1048576 ]
	has out '[0-9]+ more runs are left out'
	has out 'More findings are left out'
	same "$(tail -n 1 out)" '</details>'
}

test_a_run_keeps_its_series_when_its_namesake_is_left_out() {
	make_run x/r 't == 30 ? "N/A" : 500'
	make_run y/r 250
	run 0 power-report x y --format benchmark
	json '.[0] | [.name, .value]' '["m concurrency=8 (y/r): J/output token",20]'
}

test_the_split_into_power_and_time_follows_the_metric() {
	local i
	printf ',0,prefill\n,1,decode\n' >roles.csv
	for i in 1 2 3; do
		make_run "base/$i" "(g ? 500 : 400) + !g * $i"
		make_run "head/$i" "(g ? 600 : 400) + !g * $i"
		cp roles.csv "base/$i"
		cp roles.csv "head/$i"
	done
	run 1 power-compare base head --format json --metric decode_joules_per_output_token
	json '[.change_pct, .power_change_pct, .time_change_pct == 0]' '[20,20,true]'
	run 0 power-compare base head --format json --metric duration_s
	json '[.change_pct, .power_change_pct, .time_change_pct]' '[0,null,null]'
}

test_feeds_publish_only_what_holds() {
	four_runs
	run 0 power-report all --format benchmark
	json '.[0] | [.name, .unit, .value]' '["m concurrency=4: J/output token","J/output token",20]'
	json 'map(select(.unit == "W") | .value)' '[500,1000]'
	has err 'run c is left out.*idle_gpus_included'
	has err 'run d is left out.*invalid_power_sample'
	run 0 power-report all --format benchmark --bigger-is-better --allow-warnings
	json '[.[0].value, length, (map(.unit) | unique)]' '[0.05,6,["output tokens/J","tokens/J"]]'
	run 0 power-report all --format prometheus
	same "$(grep '^gpw_total_gpu_energy_j' out)" 'gpw_total_gpu_energy_j{run="b",model="m",concurrency="4"} 20000
gpw_total_gpu_energy_j{run="a",model="m",concurrency="16"} 40000'
}

test_names_are_stable_and_unique() {
	make_run monday/r1 500
	make_run tuesday/r2 510
	same "$(power-report --format benchmark monday | jq -c 'map(.name)')" \
		"$(power-report --format benchmark tuesday | jq -c 'map(.name)')"
	power-window monday/r1 | jq -c '., .' >twice.jsonl
	run 0 power-report --format benchmark twice.jsonl tuesday
	json '[length, (map(.name) | unique | length)]' '[9,9]'
}

test_what_two_operands_name_is_read_once() {
	local operands
	make_run runs/a 500
	make_run runs/b 250
	mkdir results
	power-window runs/a -o results/a.json
	power-window runs/b -o results/b.json
	ln -s runs link
	mkdir packed
	tar -cf packed/runs.tar runs
	for operands in 'runs runs' 'runs/a ./runs/' 'runs link/b' 'results results/a.json' \
		'results/b.json results results' 'packed packed/runs.tar'; do
		# shellcheck disable=SC2086
		run 0 power-report $operands
		has out '^2 runs: 2 valid'
	done
}

test_many_namesakes_and_many_labels_are_quick() {
	jq -nc 'range(60000) | {power_valid: true, reasons: [], observed_gpu_count: 1}' >many.jsonl
	run 0 timeout 60 power-report many.jsonl --format prometheus
	same "$(tail -n 1 out)" 'gpw_observed_gpu_count{run="many #60000"} 1'
	seq -f '"k%.0f": 1' 200000 | paste -s -d , |
		sed 's/.*/{"power_valid": true, "reasons": [], "labels": {&, "k1": 2}}/' >labels.json
	run 0 timeout 60 power-report labels.json --format csv
	has out '^labels,,,,k1=2 k10=1 k100=1 '
}

test_a_report_replaces_no_input() {
	make_run r 500
	mkdir results
	power-window r -o results/r.json
	cat r/* results/* >before
	run 2 power-report r -o r/gpu_metrics.csv
	has err 'would replace an input'
	run 2 power-report results -o results/r.json
	run 2 power-compare r results -o r/bench.json
	cat r/* results/* | cmp - before
}

test_users_text_stays_text() {
	make_run r 500 '.model_id = "=1|<b>\"x\"\n::error::\\"'
	run 0 power-report r --format csv
	has out "^r,,\"'=1"
	run 0 power-report r
	has out '\| =1\\\|&lt;b&gt;"x"\?::error::\\\\ \|'
	run 0 power-report r --format prometheus --label '9 a=b'
	has out '^gpw_completed\{run="r",model="=1\|<b>\\"x\\"\?::error::\\\\",concurrency="8",label_9_a="b"\} 10$'
}

test_annotations() {
	ramps | cell 30 0 N/A >$'a,b:\n.csv'
	bench .
	run 1 power-audit $'a,b:\n.csv' --bench-result bench.json --format github
	has out '^::error file=a%2Cb%3A%0A.csv,line=62,title=invalid_power_sample::GPU 0 .*2.5%25.*%0AWhat to do: '
	same "$(grep -c '^::' out)" 1
}

test_stored_results_and_sidecars_open() {
	mkdir results
	jq 'to_entries[:18] | from_entries' "$DATA/formats/result-1.json" >results/power_validation_x.json
	cp "$DATA/formats/result-1.json" results
	run 0 power-report results --format csv
	same "$(grep -c ",$(jq .metrics.total_gpu_energy_j results/result-1.json)," out)" 2
	echo '{"duration": 5}' >other.json
	jq '.metrics[] |= tostring' results/result-1.json >text.json
	for file in other.json text.json /dev/null absent; do
		run 2 power-report "$file"
	done
}

test_a_lost_result_in_a_folder_has_a_row() {
	make_run r 500
	mkdir results
	: >results/empty.json
	run 2 power-report results
	has err 'empty.json: .*is empty'
	power-window r >results/a.json
	head -c 20 results/a.json >results/cut.jsonl
	echo 'power-window: not found' >results/text.json
	head -c 99 /dev/zero | gzip >results/zeros.json.gz
	ln -s gone results/link.json
	echo nothing >results/bad.zip
	run 0 power-report results
	has out '^7 runs: 1 valid.* 6 invalid'
	has out '^\| empty.json \|.*result_unreadable'
	run 0 power-report results --format prometheus
	has out '^gpw_total_gpu_energy_j.* 40000$'
	same "$(grep -c 'is left out' err)" 6
	xz --format=lzma results/a.json
	run 2 power-report results
	has err 'a.json.lzma: .*unpack it first'
}

test_what_lies_beside_results_does_no_harm() {
	make_run runs/a 500
	mkdir results
	power-window -q runs/a | tee runs/all.jsonl runs/a/stored.json >results/a.json
	echo '{"model": "m"}' | tee runs/config.json >results/config.json
	sha256sum results/a.json >results/a.json.sha256
	touch {runs,results}/{README.md,server.log}
	ln -s a.json results/latest.json
	ln -s .. results/up
	power-report results --format benchmark >results/feed.json 2>err
	[ ! -s err ]
	run 0 power-report runs results
	has out '^2 runs: 2 valid'
	[ ! -s err ]
}

test_results_that_a_folder_does_not_give_are_named() {
	make_run runs/a 500
	make_run b 250
	mkdir -p results/monday
	power-window -q runs/a >results/a.json
	power-window -q b | tee runs/b.json results/b.out >results/monday/b.json
	: >runs/lost.json
	run 0 power-report runs
	same "$(grep -o 'runs/[a-z.]*: this file was not read' err | cut -d : -f 1 | xargs)" 'runs/b.json runs/lost.json'
	run 3 power-compare results results/a.json
	has err 'results/b.out: this file was not read'
	has err 'results/monday/b.json: this file was not read'
	run 0 power-report results results/monday
	[ ! -s err ]
}

test_a_result_after_other_text_is_not_blamed_on_archives() {
	printf 'job 7 started\n{"power_valid": true, "reasons": []}\n' >result.json
	run 2 power-report result.json
	has err 'result.json:1: .*no text before it'
}

# arm FOLDER WATTS...: a run for each.
arm() {
	local folder=$1 watts i=0
	shift
	for watts in "$@"; do
		make_run "$folder/$((i += 1))" "$watts" "${FILTER:-.}"
	done
}

test_gate() {
	arm base 499 500 501
	arm same 501 500 499
	arm worse 548.9 550 551.1
	arm noisy 470 510 550
	run 0 power-compare base same
	has out '^PASS: joules_per_output_token changed by [+-]0.00%'
	run 1 power-compare base worse --format json
	json '[.verdict, .change_pct, .power_change_pct, (.time_change_pct | fabs), .runs_needed]' '["regression",10,10,0,null]'
	run 0 power-compare base worse --margin 11
	run 3 power-compare base noisy --format json
	json '.runs_needed > 3' true
	run 3 power-compare base/1 worse
	has out 'needs 3 usable runs'
}

test_gate_tells_time_from_power() {
	arm base 499 500 501
	FILTER='.total_output_tokens = 900 | .completed = 9' arm slower 499 500 501
	run 1 power-compare base slower --format json
	json '[(.power_change_pct | fabs), (.time_change_pct * 100 | round)]' '[0,1111]'
}

test_pairing_removes_drift() {
	arm base 400 500 600
	arm head 420 525.1 629.9
	run 3 power-compare base head
	run 1 power-compare base head --paired
}

test_unlike_runs_are_refused_and_bad_ones_never_pass() {
	arm base 499 500 501
	FILTER='.model_id = "other"' arm model 499 500 501
	FILTER='.total_output_tokens = 8000' arm longer 499 500 501
	arm broken 499.5 500.5 't == 30 ? "N/A" : 500'
	run 2 power-compare base model
	has err 'no configuration is in both'
	run 0 power-compare base model --ignore-labels model
	run 2 power-compare base longer
	has err 'tokens per request'
	run 3 power-compare base broken
	cp -r model base/more
	arm same 501 500 499
	run 3 power-compare base same
}

test_a_copy_of_a_run_is_no_repeat() {
	arm base 499 500 501
	arm head 502
	cp -r head/1 head/2
	tar -cf head/3.tar -C head 1
	run 3 power-compare base head --format json
	json .head_runs 1
	has err 'run 2 is left out, since it is a copy of run 1'
	power-window -q --recursive base >base.jsonl
	cat base.jsonl base.jsonl >twice.jsonl
	run 0 power-compare twice.jsonl base.jsonl --format json
	json .base_runs 3
}

test_an_arm_within_the_other_is_refused() {
	arm runs/main 499 500 501
	arm runs/branch 512 513 514
	run 2 power-compare runs runs/branch
	has err 'runs/branch/1: this is in both arms'
	run 2 power-compare runs/main runs
	run 0 power-compare runs/main runs/main
}

test_arms_that_share_runs_by_content_are_refused() {
	arm base 499 500 501
	arm new 529 530 531
	power-window -q --recursive base >base.jsonl
	power-window -q --recursive new >new.jsonl
	run 1 power-compare base.jsonl new.jsonl --margin 3
	cat base.jsonl new.jsonl >head.jsonl
	run 2 power-compare base.jsonl head.jsonl --margin 3
	has err "head.jsonl: run 1 has the window and energy of the base's run 1, .* 3 runs"
	run 2 power-compare head.jsonl base
	tar -czf new/old.tgz base/2
	run 2 power-compare base new
	has err 'run old.tgz/base/2 .* run 2, .* 1 run,'
	run 0 power-compare base base.jsonl
}

test_a_configuration_whose_runs_are_all_left_out_never_passes() {
	local bad='t == 30 ? "N/A" : 500'
	arm base/a 499 500 501
	arm head/a 499.1 500.1 501.1
	FILTER='.max_concurrency = 64' arm base/b 599 600 601
	FILTER='.max_concurrency = 64' arm head/b "$bad" "$bad" "$bad"
	run 3 power-compare base head --paired --format json
	json '[.configuration, .base_runs, .head_runs]' '["m concurrency=64 gpus=2",0,0]'
	FILTER='.max_concurrency = 64' arm base/b "$bad" "$bad" "$bad"
	run 3 power-compare base head
	# One bad run beside good ones, even with a GPU lost or its labels unread, changes nothing.
	rm -r base/b head/b
	make_run head/lost 'g ? "N/A" : 500'
	make_run head/unread 500 'del(.benchmark_start_time_unix, .model_id)'
	run 0 power-compare base head
}

test_summary_gives_every_invalid_run_its_line() {
	log 1 't == 30 ? "N/A" : 500 + n' >log.csv
	judge 1
	jq -c 'range(40) as $i | .run = "r\($i)" | .findings[0].message = "fault \($i)"' out >results.jsonl
	run 0 power-report results.jsonl
	same "$(grep -c ': fault [0-9]' out)" 40
}

run_tests

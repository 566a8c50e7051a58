#!/bin/bash
# --match: which paths become runs, their labels, and the files that are paired with them.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"

PAIR=(--match '{setup}/smi/*_{concurrency}.csv' --bench-result '{setup}/client/*.json')
# The two ramps have means of 460 W and 690 W over the whole 60 s.
WHOLE_J=$((60 * (460 + 690)))

each_result() {
	same "$(jq -r "$1" out | paste -s -d ' ')" "$2"
}

logs() {
	local path
	for path; do
		mkdir -p "$(dirname "$path")"
		ramps >"$path"
	done
}

# result PATH COMPLETED [FILTER]: the count tells which result a run was given.
result() {
	mkdir -p "$(dirname "$1")"
	bench ".completed = $2 | ${3:-.}"
	mv bench.json "$1"
}

# Runs a/16, a/4 and b/4, whose results complete 116, 104 and 204 requests.
paper() {
	logs d/a/smi/x_{4,16}.csv d/b/smi/x_4.csv
	result d/a/client/1.json 104 '.max_concurrency = 4'
	result d/a/client/2.json 116 '.max_concurrency = 16'
	result d/b/client/1.json 204 '.max_concurrency = 4'
}

counts_are() {
	each_result "$RAMPS_J / (.metrics.joules_per_successful_query // -$RAMPS_J) | round" "$1"
}

doubts_are() {
	each_result '[.findings[] | select(.severity == "warning").code] | join("+") | sub("^$"; "-")' "$1"
}

test_each_file_is_a_run_with_the_labels_of_its_path() {
	logs d/MI325X_1000W_8.csv.csv d/MI300X_4.csv.csv d/deeper/MI300X_2.csv.csv d/.x_1.csv.csv
	run 0 power-window --match './{setup}_{tp}.csv.csv' --window whole --label tp=1 d/
	each_result .run 'MI300X_4.csv.csv MI325X_1000W_8.csv.csv'
	each_result '.labels | .setup + ":" + .tp' 'MI300X:1 MI325X_1000W:1'
	each_result .metrics.total_gpu_energy_j "$WHOLE_J $WHOLE_J"
	run 0 power-audit --match 'deeper/*' --window whole d
	has out '^deeper/MI300X_2.csv.csv: VALID'
}

test_bad_patterns_and_no_match_exit_2() {
	local pattern
	logs d/a.csv
	for pattern in '{a' 'a}' '{}' '{a,[0-9]+}' '**/a.csv' /d/a.csv ../d/a.csv ./ '{x}.log' 'a.csv/'; do
		run 2 power-window --match "$pattern" --window whole d
		grep -qF -- "'$pattern'" err
	done
	run 2 power-window --match a.csv --bench-result '{x' d
	has err '^power-window: --bench-result'
	run 2 power-window --match a.csv --window whole
	run 2 power-window --match a.csv --result-dir d d
	run 2 power-window --match a.csv --window whole -o d/out.json d
}

test_a_packed_log_stands_for_one_that_is_not_there() {
	logs d/{a,b,c}.csv
	gzip d/a.csv
	gzip -k d/b.csv d/c.csv
	xz d/c.csv
	result d/a.json 1
	result d/b.json 2
	result d/c.json 3
	gzip d/b.json
	gzip -k d/c.json
	run 0 power-window --match '{n}.csv' --bench-result '{n}.json' d
	each_result .run 'a.csv.gz b.csv c.csv.gz'
	counts_are '1 2 3'
	run 0 power-window --match '{n}.csv' --bench-result '{n}*.json' d
	counts_are '1 2 3'
}

test_side_files_links_and_the_output_are_no_runs() {
	logs d/a.csv elsewhere/b.csv d/store/c.csv
	printf 'index,uuid\n0,GPU-aaaa1111\n1,GPU-bbbb2222\n' >d/a_identity.csv
	echo '{"timestamp_timezone": "UTC"}' >d/a_context.json
	result d/r.json 7
	ln -s a.csv d/latest.csv
	ln -s ../elsewhere/b.csv d/b.csv
	ln -s store/c.csv d/c.csv
	mkfifo d/pipe.csv
	power-window --match '*.csv' --window whole d >d/all.csv
	mv d/all.csv out
	each_result .run 'a.csv b.csv c.csv'
	has out a_identity.csv
	run 0 power-window --match 'a.csv' --bench-result '*.json' d
	counts_are 7
}

test_what_cannot_be_read_on_the_way_is_named_and_the_rest_is_not_opened() {
	logs d/a/x.csv
	ln -s gone d/a/y.csv
	ln -s gone d/b
	echo junk >d/c.tar.gz
	run 1 power-window --match '*/*.csv' --window whole d
	each_result '.run + ":" + (.reasons[0] // "")' \
		'a/x.csv: a/y.csv:run_not_analysed b:run_not_analysed c.tar.gz:archive_unreadable'
	run 0 power-window --match 'a/x*' --window whole d
}

test_results_are_paired_by_their_own_labels() {
	paper
	run 0 power-window "${PAIR[@]}" d
	counts_are '116 104 204'
	doubts_are '- - -'
	mv d/a/smi/x_4.csv d/a/smi/x_04.csv
	run 0 power-window --match '{setup}/smi/*_{conc}.csv' --bench-result '{setup}/client/{try}.json' d
	counts_are '104 116 204'
	each_result '.labels | .conc + ":" + .try' '04:1 16:2 4:1'
}

test_text_agrees_in_any_case_and_without_its_owner() {
	logs d/llama-3.csv
	result d/1.json 1 '.model_id = "meta/Llama-3"'
	result d/2.json 2 '.model_id = "meta/Llama-3.1"'
	run 0 power-window --match '{model}.csv' --bench-result '*.json' d
	counts_are 1
}

test_a_bound_name_is_filled_in_exactly() {
	logs d/{x,x_y}/1.csv 'd/*/1.csv'
	result d/x_y_z.json 1
	result d/x_1.json 2
	result 'd/*_1.json' 3
	run 1 power-window --match '{a}/1.csv' --bench-result '{a}_{b}.json' d
	counts_are '3 -1 1'
	has out 'x_1.json, x_y_z.json'
}

test_none_or_two_make_the_run_invalid() {
	paper
	logs d/a/smi/x_8.csv d/c/smi/x_4.csv
	result d/b/client/unlabelled.json 1
	run 1 power-window "${PAIR[@]}" d
	each_result '.reasons[0]' 'null null run_not_paired run_not_paired run_not_paired'
	each_result '.labels | .setup + .concurrency' 'a16 a4 a8 b4 c4'
	has out 'concurrency=8, of a/client/1.json, a/client/2.json'
	has out '2 results fit this run: b/client/1.json, b/client/unlabelled.json'
	has out 'nothing for this run at d/c/client/\*.json'
}

test_an_unreadable_candidate_is_not_dropped() {
	paper
	echo '{"max_concurrency": ' | tee d/a/client/2.json >d/b/client/1.json
	run 1 power-window "${PAIR[@]}" d
	each_result '.reasons[0]' 'run_not_paired null invalid_benchmark_result'
	doubts_are '- candidate_unreadable -'
	json 'select(.power_valid).in_doubt' true
	run 1 power-window "${PAIR[@]}" --accept candidate_unreadable d
	json 'select(.power_valid).in_doubt' false
}

test_a_result_that_fits_two_runs_puts_both_in_doubt_in_any_shard() {
	local i
	paper
	logs d/a/smi/y_4.csv
	run 0 power-window "${PAIR[@]}" d
	doubts_are '- result_shared result_shared -'
	each_result .in_doubt 'false true true false'
	power-window -j 3 "${PAIR[@]}" d | cmp - out
	for i in 0 1 2 3 4; do
		power-window --numbered --shard "$i/5" "${PAIR[@]}" d
	done | sort -n | cut -f 2- | cmp - out
}

test_a_folder_is_a_run_as_usual_and_its_result_must_agree() {
	logs d/c{4,8}/gpu_metrics.csv
	result d/c4/r.json 1 '.max_concurrency = 4'
	result d/c8/r.json 2 '.max_concurrency = 16'
	echo notes >d/changes.txt
	run 0 power-window --match 'c{concurrency}/' d
	doubts_are '- label_contradicted'
	tar -C d -czf d/c04.tgz c4
	run 0 power-window --match 'c{concurrency}.tgz' d
	counts_are 1
	run 1 power-window --match d .
	has out 'add /\* to the pattern'
}

test_an_archive_is_a_component_unless_it_is_the_operand() {
	paper
	tar -C d -czf d.tgz a b
	run 0 power-window -j 2 "${PAIR[@]}" - <d.tgz
	counts_are '116 104 204'
	mkdir top
	tar -C d/a -cf smi.tar smi
	tar -C d/a -cf client.tar client
	tar -czf top/a.tgz smi.tar client.tar
	run 0 power-window --match '{setup}.tgz/smi.tar/smi/*_{conc}.csv' \
		--bench-result '{setup}.tgz/*.tar/client/*.json' top
	each_result .run 'a.tgz/smi.tar/smi/x_16.csv a.tgz/smi.tar/smi/x_4.csv'
	counts_are '116 104'
}

test_more_archives_than_stay_open() {
	local i
	logs log.csv
	mkdir d
	for i in {11..30}; do
		result r.json "$i"
		tar -czf "d/$i.tgz" log.csv r.json
	done
	tar -C d -cf - . | run 0 power-window -j 2 --match '{n}.tgz/*.csv' --bench-result '{n}.tgz/*.json' -
	counts_are "$(echo {11..30})"
}

test_a_member_named_twice_is_a_doubt() {
	logs a.csv
	tar -cf d.tar a.csv
	log 2 '500 + n' >a.csv
	tar -rf d.tar a.csv
	run 0 power-window --match '*.csv' --window whole d.tar
	doubts_are member_replaced
}

test_each_operand_pairs_within_itself() {
	paper
	cp -r d e
	result e/b/client/1.json 304
	run 0 power-window "${PAIR[@]}" e d ./d
	counts_are '116 104 204 116 104 304'
	run 0 power-window --match 'x_{conc}.csv' --bench-result '../client/*.json' d/a/smi
	counts_are '116 104'
	run 0 power-window --match 'x_{conc}.csv' --bench-result "$PWD/d/a/client/*.json" d/a/smi
	counts_are '116 104'
	run 0 power-window --match 'x_4.csv' --bench-result d/b/client/1.json d/a/smi
	counts_are 204
}

test_windows_and_roles_take_patterns() {
	logs d/{a,b}.csv
	printf 'name,start,end\nw,%d,%d\n' $((T0 + 10)) $((T0 + 20)) >d/a.windows
	printf 'name,start,end\nw,%d,%d\n' $((T0 + 10)) $((T0 + 30)) >d/b.windows
	printf 'host,gpus,role\n,0,prefill\n,1,decode\n' | tee d/a.roles >d/b.roles
	run 0 power-window --match '{n}.csv' --windows '{n}.windows' --roles '{n}.roles' d
	each_result .metrics.prefill_gpu_energy_j "$((10 * (400 + 2 * 15))) $((20 * (400 + 2 * 20)))"
	run 0 power-window --match '{n}.csv' --windows d/a.windows d
	each_result .metrics.total_gpu_energy_j "$((10 * 5 * 215)) $((10 * 5 * 215))"
	run 1 power-window --match '{n}.csv' --windows '*.windows' d
	has out 'takes one path, and 2 fit'
}

test_traces_take_patterns() {
	local clock=(--clock-offset-ns $(((T0 + 20 - 86400) * 1000000000)))
	mkdir -p d/{logs,traces/a}
	cp "$DATA/demo/gpu_metrics.csv" d/logs/a.csv
	find "$DATA/demo" -type f ! -name gpu_metrics.csv -exec cp {} d/traces/a \;
	run 0 power-window d/logs/a.csv --window kernels "${clock[@]}" --trace d/traces/a
	mv out alone
	run 0 power-window --match 'logs/{n}.csv' --window kernels "${clock[@]}" --trace 'traces/{n}' d
	json .metrics "$(jq -c .metrics alone)"
}

test_reports_take_patterns_and_windows() {
	paper
	run 0 power-report --format prometheus -j 2 "${PAIR[@]}" d
	same "$(grep -c "^gpw_total_gpu_energy_j.* $RAMPS_J" out)" 3
	[ ! -s err ]
	run 0 power-report --format csv --window whole d/a/smi/*.csv
	same "$(grep -c ",$WHOLE_J" out)" 2
	run 0 power-report --format csv --bench-result d/a/client/1.json d/a/smi/x_4.csv
	has out ",$RAMPS_J"
	run 2 power-report --bench-result d/a/client/1.json d/a/smi/*.csv
	has err 'of one run'
	run 2 power-report --match '{x}.log' d
	has err '\{x\}.log'
	run 2 power-report --shard 0/2 d
}

test_one_result_is_not_lent_to_a_folder_of_runs() {
	logs d/{a,b}/gpu_metrics.csv
	result d/a/r.json 1
	result d/b/r.json 2
	run 2 power-report --bench-result d/a/r.json d
	run 0 power-report --bench-result d/a/r.json d/b
}

test_these_options_are_of_no_use_on_stored_results() {
	local operand
	paper
	mkdir stored
	power-window "${PAIR[@]}" d >stored/r.jsonl
	for operand in stored stored/r.jsonl; do
		run 0 power-report -j 2 --window whole "${PAIR[@]}" "$operand"
		same "$(grep -c 'has no effect on stored results' err)" 4
		run 0 power-report --bench-result d/a/client/1.json "$operand"
		has err 'has no effect on stored results'
	done
}

test_a_plain_path_that_is_in_both_places_is_refused() {
	mkdir d
	ramps >d/smi.csv
	bench .
	cp bench.json d
	run 1 power-window --match smi.csv --bench-result bench.json d
	has out 'in the current folder, and another'
}

run_tests

#!/usr/bin/env bash
# trace-normalize on JSON and SQLite, and on folders that hold several files.
# shellcheck source=tests/cli/trace_lib.sh
. "$(dirname "$0")/trace_lib.sh"

OFFSET=--clock-offset-ns=1789995000000000000

# The rows that every form of the run in testdata gives.
expected() {
	trace-normalize -q --ranges "$TRACES/rocprofv3" | sed 's/,unix,,/,unix,node1,/'
}

database() {
	sqlite3 "$1" <"$TRACES/rocpd.sql"
}

test_rocprofv3_json_equals_the_csv() {
	run 0 trace-normalize --ranges "$OFFSET" "$TRACES/results.json"
	same "$(cat out)" "$(expected)"
	lacks err hush
}

test_damaged_json_names_its_byte() {
	head -c -40 "$TRACES/results.json" >cut.json
	run 2 trace-normalize cut.json
	has err "cut short at byte $(wc -c <cut.json)"
	sed 's/"kernel_id": 8}/"kernel_id": 9}/' "$TRACES/results.json" >t.json
	run 2 trace-normalize t.json
	has err 't.json:16: .*byte [0-9]+ .*kernel_id'
	sed 's/"gemm"/"ge"mm"/' "$TRACES/torch.json" >t.json
	run 2 trace-normalize t.json
	has err 't.json:7: .*byte [0-9]+'
}

test_rocpd_equals_the_csv_and_is_left_unchanged() {
	database t.db
	cp t.db before
	run 0 trace-normalize --ranges "$OFFSET" t.db
	same "$(cat out)" "$(expected)"
	lacks err hush
	cmp t.db before
	gzip <t.db | trace-normalize -q --ranges "$OFFSET" | cmp - out
}

test_rocpd_columns_are_probed() {
	sed 's/agent_abs_index/agent_absolute_index/; s/agent_log_index/other/; s/K.queue_id,//' \
		"$TRACES/rocpd.sql" | sqlite3 t.db
	run 0 trace-normalize t.db
	same "$(gpus)" "2 2 2 0"
}

test_merged_rocpd_keeps_hosts_apart() {
	database t.db
	sqlite3 t.db "INSERT INTO rocpd_info_node VALUES ('g2', 'node2');
		INSERT INTO rocpd_info_agent VALUES
			('g2', '{\"type\": 2, \"node_id\": 2, \"location_id\": 256, \"domain\": 0}');
		INSERT INTO rocpd_kernel_dispatch VALUES ('g2', 2, 1, 8, 10, 20)"
	run 0 trace-normalize t.db
	same "$(hosts) $(gpus)" "node1 node1 node1 node1 node2 2 2 2 0 0"
	run 0 trace-normalize t.db "$OFFSET"
	has err clock_from_elsewhere
}

test_damaged_rocpd_is_no_shorter_trace() {
	database t.db
	for bytes in 1 5000; do
		head -c -$bytes t.db >cut.db
		run 2 trace-normalize cut.db
		has err cut
	done
	sqlite3 t.db 'DELETE FROM rocpd_info_kernel_symbol WHERE id = 8'
	run 2 trace-normalize t.db
	has err 'only 3 of its 4'
}

test_rpd_is_refused_by_name() {
	sqlite3 t.rpd 'CREATE TABLE rocpd_op (start)'
	run 2 trace-normalize t.rpd
	has err 'rocmProfileData'
}

test_torch_adds_a_base_that_comes_last_even_from_a_pipe() {
	gzip <"$TRACES/torch.json" >t.gz
	run 0 trace-normalize --ranges --gpu-map 2=5 - <t.gz
	same "$(sed 1d out)" 'ProfilerStep#1,1789967788000000500,1789967788000020500,20000,unix,,,,,77,77,range,
gemm,1789967788000001001,1789967788000003405,2404,unix,,5,2,,0,,kernel,'
	has err 'dropped 1 '
	lacks err hush
}

test_old_torch_has_epoch_microseconds() {
	echo '{"traceEvents": [{"ph": "X", "cat": "Kernel", "name": "k", "pid": 0,
		"ts": 1690000000000001, "dur": 7}]}' >t.json
	run 0 trace-normalize t.json "$OFFSET"
	same "$(starts) $(durations) $(clocks)" "1690000000000001000 7000 unix"
	has err clock_option_unused
}

test_one_run_in_many_forms_counts_once() {
	cp -r "$TRACES/rocprofv3" run
	cp "$TRACES/results.json" run/other.json
	cp run/4242_kernel_trace.csv run/trace.csv
	database run/4242_results.db
	echo '{"metadata": {"tokens_per_sec": 1}}' >run/torch_profile.json
	echo '"Name","Calls","TotalDurationNs"' >run/4242_kernel_stats.csv
	ln -s . run/latest
	trace-normalize -q run -o run/kernels.csv
	run 0 trace-normalize --ranges run run/trace.csv
	same "$(cat out)" "$(expected)"
	has err trace_counted_once
	lacks err warning
}

test_two_runs_under_one_name_both_count() {
	database out_results.db
	kernel_trace "k 10 20" >out_kernel_trace.csv
	run 0 trace-normalize .
	same "$(durations)" "10 1000 3000 2000 2000"
}

test_of_copies_that_differ_the_fuller_is_read() {
	database 4242_results.db
	head -n 3 "$TRACES/rocprofv3/4242_kernel_trace.csv" >4242_kernel_trace.csv
	run 0 trace-normalize .
	same "$(durations)" "1000 3000 2000 2000"
	has err trace_copies_differ
	mv 4242_kernel_trace.csv part.csv
	run 2 trace-normalize .
	has err 'share some kernels'
}

test_hosts_and_processes_come_from_the_paths() {
	mkdir -p run/node2 run/node10
	kernel_trace "k 10 20" | tee run/node2/{7,8}_kernel_trace.csv >run/node10/7_kernel_trace.csv
	kernel_trace >run/node10/9_kernel_trace.csv
	run 0 trace-normalize run
	same "$(hosts) $(pids)" "node2 node2 node10 7 8 7"
	has err '9_kernel_trace.csv: warning: .*trace_without_kernels'
}

test_a_folder_does_not_hide_a_broken_trace() {
	mkdir run
	run 2 trace-normalize run
	has err 'no kernel trace'
	kernel_trace "k 10 20" >run/7_kernel_trace.csv
	: >run/8_kernel_trace.csv
	run 2 trace-normalize run
	has err '8_kernel_trace.csv: .*empty'
}

test_torch_keys_may_come_in_any_order() {
	echo '{"traceEvents": [{"dur": 2.5, "ts": 1790000000000000, "ph": "X", "cat": "kernel", "name": "k",
		"args": {"device": 2, "stream": 7}}]}' >t.json
	run 0 trace-normalize t.json
	same "$(starts) $(durations)" "1790000000000000000 2500"
}

test_a_folder_does_not_hide_a_cut_or_empty_trace() {
	local name
	mkdir run
	kernel_trace "k 10 20" >run/7_kernel_trace.csv
	for name in 8_results.json 7_marker_api_trace.csv; do
		: >run/$name
		run 2 trace-normalize run
		has err "$name: .*empty"
		rm run/$name
	done
	kernel_trace | head -c -3 >run/rank1.csv
	run 2 trace-normalize run
	has err 'rank1.csv:1: .*cut'
	rm run/rank1.csv
	kernel_trace "k 30 40" | gzip | head -c -4 >run/rank1.csv.gz
	run 2 trace-normalize run
	has err rank1.csv.gz
	echo "{\"traceEvents\": [$(seq -s, 9000)]}" | gzip | head -c 900 >run/rank1.csv.gz
	run 2 trace-normalize run
	seq 9000 | gzip | head -c 900 >run/rank1.csv.gz
	run 0 trace-normalize run
	has err 'rank1.csv.gz.*trace_file_skipped'
}

test_traces_may_be_in_xz_or_bzip2() {
	mkdir run
	kernel_trace "k 10 20" | xz >run/7_kernel_trace.csv.xz
	kernel_trace "k 15 35" | bzip2 >run/8_kernel_trace.csv.bz2
	run 0 trace-normalize run
	same "$(durations)" "10 20"
}

test_an_unread_file_that_is_named_like_a_trace_is_a_warning() {
	local name
	mkdir -p run/node0 far more
	kernel_trace "k 10 20" >run/node0/rank0.csv
	: >more/rank1.csv
	echo 'Segmentation fault' >more/rank2.csv
	kernel_trace "k 15 35" | xz --format=lzma | tee more/8_kernel_trace.csv.lzma >more/rank3.csv.lzma
	seq 9000 | gzip | head -c 900 >more/rank4.csv.gz
	zip -q -P secret more/rank5.csv.zip run/node0/rank0.csv
	ln -s gone more/rank16.csv
	for name in more/*; do
		cp -P "$name" run/node0
		run 0 trace-normalize run
		has err "${name#more/}: warning: .*trace_not_read"
		rm "run/node0/${name#more/}"
	done
	ln -s ../far run/node1
	ln -s gone run/node2
	run 0 trace-normalize run
	has err 'node1: warning: .*nor run/node2.*trace_not_read'
	rm more/rank[45]*
	run 2 trace-normalize more
	has err 'lzma data; unpack it first'
}

test_what_may_hold_a_trace_is_a_note() {
	mkdir -p run/session far
	kernel_trace "k 10 20" >run/session/first.csv
	xz -k --format=lzma run/session/first.csv
	ln -s session run/latest
	ln -s .. run/up
	ln -s gone run/notes.md
	touch run/stderr.txt
	echo text | tee run/README >run/rank1.log
	run 0 trace-normalize run
	lacks err 'trace_not_read|trace_file_skipped'
	touch run/second.csv
	zip -qr - run/session | head -c 100 >run/rest.zip || true
	ln -s ../far run/elsewhere
	run 0 trace-normalize run
	has err 'elsewhere: note: .*rest.zip, run/second.csv.*trace_file_skipped'
}

test_what_lies_beside_a_trace_does_no_harm() {
	mkdir run
	kernel_trace "k 10 20" >run/7_kernel_trace.csv
	kernel_trace "k 15 35" >run/8_kernel_trace.csv
	echo 0 | tee run/7_kernel_trace.csv.sha256 run/7_results.db-shm >run/bench_results.json
	run 0 trace-normalize run "$OFFSET" --format perfetto -o run/timeline.json
	run 0 trace-normalize run
	same "$(durations)" "10 20"
	run 2 trace-normalize run/timeline.json
	has err 'is a timeline'
}

test_forms_in_folders_of_their_own_count_once() {
	mkdir csv json
	cp "$TRACES/rocprofv3/4242_kernel_trace.csv" csv
	database json/4242_results.db
	run 0 trace-normalize .
	same "$(durations)" "1000 3000 2000 2000"
	kernel_trace "k 10 20" | tee csv/4242_kernel_trace.csv >json/4242_kernel_trace.csv
	rm json/4242_results.db
	mv csv rank0
	mv json rank1
	run 0 trace-normalize .
	same "$(hosts)$(durations)" 10
}

test_a_cut_copy_in_the_same_form_is_not_added() {
	kernel_trace "k 30 40" "k 10 30" >trace_kernel_trace.csv
	kernel_trace "k 30 40" >trace.csv
	run 0 trace-normalize .
	same "$(durations)" "10 20"
	has err trace_copies_differ
	mv trace.csv part.csv
	run 2 trace-normalize .
	kernel_trace "k 30 40 Agent 3" "k 10 30 Agent 3" >part.csv
	run 0 trace-normalize .
	same "$(durations)" "10 20 10 20"
}

test_a_database_in_wal_mode_is_only_read() {
	mkdir 'a?b#c%41'
	cd 'a?b#c%41'
	database t.db
	sqlite3 t.db 'pragma journal_mode=wal' >/dev/null
	run 0 trace-normalize --ranges "$OFFSET" "$PWD/t.db"
	same "$(cat out)" "$(expected)"
	same "$(echo t.db*)" t.db
	gzip <t.db | trace-normalize -q --ranges "$OFFSET" | cmp - out
	# What is not yet written back lies in the log alone.
	sqlite3 t.db 'delete from rocpd_kernel_dispatch where rowid > 1' '.system cp t.db u.db; cp t.db-wal u.db-wal'
	run 0 trace-normalize u.db
	same "$(durations)" 1000
}

test_rocprofs_json_gives_kernels_alone() {
	jq -n '{traceEvents: ([{}, {ph: "X", name: "hipLaunchKernel", args: {BeginNs: "5", EndNs: "6", Name: "hipLaunchKernel"}}] +
		(["scale", "CopyHostToDevice", "<barrier packet>"] | map({ph: "X", name: ., args:
		{BeginNs: "100", EndNs: "130", "dev-id": "4", Name: ., pid: "7"}})))}' >results.json
	run 0 trace-normalize results.json
	same "$(durations) $(pids)" '30 7'
}

test_traces_in_an_archive_find_their_clock_and_agents() {
	cp -r "$TRACES/rocprofv3" run
	tar -czf run.tgz run
	run 0 trace-normalize --ranges run.tgz
	same "$(cat out)" "$(trace-normalize -q --ranges run)"
	mkdir job
	mv run.tgz job
	run 0 trace-normalize job
	same "$(durations)" "1000 3000 2000 2000"
	cp run/* job
	run 0 trace-normalize job
	same "$(durations)" "1000 3000 2000 2000"
}

test_the_recorders_files_tell_their_process_and_host() {
	mkdir n1 n2
	kernel_trace "k 10 20" >n1/trace_111_kernel_trace.csv
	kernel_trace "k 15 35" >n2/trace_211_kernel_trace.csv
	run 0 trace-normalize .
	same "$(hosts) $(pids)" 'n1 n2 111 211'
}

# torch_trace "START_US LENGTH_US"...
torch_trace() {
	jq -n '{baseTimeNanoseconds: 1790000000, traceEvents: $ARGS.positional | map(split(" ") | map(tonumber) |
		{ph: "X", cat: "kernel", name: "k", pid: 2, ts: .[0], dur: .[1]})}' --args "$@" | sed 's/1790000000/&000000000/'
}

test_one_run_under_two_profilers_counts_once_or_is_in_doubt() {
	kernel_trace "k 1000 101000" "k 900000 1001000" >7_kernel_trace.csv
	torch_trace '5 99' '904 102' >rank0.json
	run 0 trace-normalize .
	same "$(durations)" '100000 101000'
	has err trace_counted_once
	torch_trace '904 102' >rank0.json
	run 0 trace-normalize .
	has err 'warning: .*traces_may_repeat'
}

test_ranges_that_rocpd_convert_has_renamed() {
	kernel_trace "k 10 20" >out_kernel_trace.csv
	printf '%s\n' Guid,Domain,Function,Process_Id,Thread_Id,Start_Timestamp,End_Timestamp \
		g,MARKER_CORE_RANGE_API,roctxThreadRangeA,7,7,5,30 >out_regions_trace.csv
	run 0 trace-normalize --ranges .
	has err 'warning: .*give the database.*range_names_lost'
}

test_a_timeline_nests_its_ranges() {
	kernel_trace "k 1000 2000" >7_kernel_trace.csv
	{
		echo Domain,Function,Process_Id,Thread_Id,Start_Timestamp,End_Timestamp
		printf 'MARKER_CORE_API,%s,7,7,%s000,%s000\n' inner 1 2 outer 1 5 across 4 8 later 6 7
	} >7_marker_api_trace.csv
	run 0 trace-normalize --format perfetto .
	json '[.traceEvents[] | select(.cat == "range") | [.name, .tid]]' '[["outer",2],["inner",2],["across",3],["later",2]]'
}

test_an_archive_on_a_pipe_is_not_called_damaged() {
	printf '%s\n' Kernel_Name,Agent_Id,Start_Timestamp,End_Timestamp k,1,10,20 >kernel_trace.csv
	tar czf traces.tgz kernel_trace.csv
	run 2 trace-normalize - < <(cat traces.tgz)
	has err 'archive, which cannot be read from a pipe'
}

run_tests

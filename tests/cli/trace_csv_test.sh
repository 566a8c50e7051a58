#!/usr/bin/env bash
# trace-normalize on tables: headers, names, damage, limits and the summary.
# shellcheck source=tests/cli/trace_lib.sh
. "$(dirname "$0")/trace_lib.sh"

test_a_row_has_every_column() {
	run 0 trace-normalize "$TRACES/rocprofv3/4242_kernel_trace.csv"
	same "$(sed -n 2p out)" \
		'"gemm<256, 128>(float*, int)",1790000000000001000,1790000000000002000,1000,unix,,2,2,0000:75:00.0,1,4242,kernel,1'
	same "$(durations)" "1000 3000 2000 2000"
}

test_columns_are_found_by_name_in_any_case_and_order() {
	printf '%s\r\n' 'a title' '' 'Guid;end_timestamp;KERNEL_NAME;Agent_Id;Start_Timestamp;Duration' \
		'g;30;k;2;10;20' ';;;;;' >t.csv
	run 0 trace-normalize t.csv
	same "$(sed 1d out)" "k,10,30,20,boottime,,,2,,,,kernel,"
}

test_times_beyond_a_double_stay_exact() {
	kernel_trace "k 9100000000000001 9100000000000004" | gzip >t
	run 0 trace-normalize t --clock-offset-ns 1780000000000000002
	same "$(starts) $(durations)" "1789100000000000003 3"
}

test_names_may_hold_bare_quotes_and_newlines() {
	{
		kernel_trace '{"a":"x","b":""} 10 20'
		printf '"KERNEL_DISPATCH","Agent 2",1,"one "1",\ntwo\na,b,c,d",30,50,1\n'
		kernel_trace 'say_""hi"" 60 90'
	} >t.csv
	run 0 trace-normalize t.csv
	same "$(sed '1d; s/,boottime.*//' out)" '"{""a"":""x"",""b"":""""}",10,20,10
"one ""1"",
two
a,b,c,d",30,50,20
"say_""hi""",60,90,30'
	trace-normalize -q <out | cmp - <(trace-normalize -q t.csv)
}

test_a_name_may_have_a_quote_on_each_of_many_lines() {
	{
		kernel_trace
		printf '"KERNEL_DISPATCH","Agent 2",1,"'
		printf 'say "%d"\n' {1..500}
		printf 'end",30,50,1\n'
	} >t.csv
	run 0 trace-normalize t.csv
	same "$(grep -c 'say ""[0-9]*""$' out)" 500
	has out '^end",30,50,20,'
}

# Past a file's first MiB, each thread numbers the names that it meets, until it has a MiB of them.
test_large_traces_keep_their_names_apart() {
	local names
	for names in 7 30011; do
		awk -v names="$names" 'BEGIN {
			print "Kind,Agent_Id,Queue_Id,Kernel_Name,Start_Timestamp,End_Timestamp"
			for (i = 1; i <= 60000; i++) {
				n = (i * 13 + names) % names
				printf "K,%d,1,\"kernel<%0100d>\",%d,%d\n", i % 3, n, i * names, i * names + n + 1
			}
		}' >"$names.csv"
	done
	run 0 trace-normalize --summary 7.csv 30011.csv
	awk -F, 'FNR > 1 { calls[$4]++; ns[$4] += $6 - $5 }
		END { for (k in calls) print k "," calls[k] "," ns[k] }' 7.csv 30011.csv | tr -d '"' | sort >want
	sed 1d out | cut -d, -f1-3 | sort | cmp - want
	same "$(grep -c ': 40000 kernels' err)" 3
}

test_an_output_replaces_an_earlier_one_but_no_trace() {
	mkdir traces
	kernel_trace "k 10 20" | tee before >traces/7_kernel_trace.csv
	run 2 trace-normalize traces -o traces/7_kernel_trace.csv
	has err 'would replace a trace'
	cmp before traces/7_kernel_trace.csv
	run 0 trace-normalize traces -o traces/kernels.csv
	run 0 trace-normalize traces -o traces/kernels.csv
}

test_the_published_format_reads_back_unchanged() {
	run 0 trace-normalize --ranges "$DATA/formats/kernels-1.csv"
	sed -E 's/,(kernel|range),$/,\1/; 1s/,dispatch$//' out | cmp - "$DATA/formats/kernels-1.csv"
}

test_a_file_cut_anywhere_in_a_row_is_never_silently_shorter() {
	kernel_trace "a,b 1000 2000" "c,d 3000 4000" >whole
	local size n
	size=$(wc -c <whole)
	for ((n = $(head -n 2 whole | wc -c) + 1; n < size - 1; n++)); do
		head -c "$n" whole >t.csv
		run 2 trace-normalize t.csv
		has err 't.csv:3: .*cut'
	done
	head -c -1 whole >t.csv
	run 0 trace-normalize t.csv
	has err 't.csv:3: warning.*trace_may_be_cut'
}

test_a_cut_row_does_not_swallow_the_next() {
	local glue
	for glue in '\n' ''; do
		{
			kernel_trace
			printf '"KERNEL_DISPATCH","Agent 2",1,"ge%b' "$glue"
			kernel_trace "b 30 40" | sed 1d
		} >t.csv
		run 2 trace-normalize t.csv
		has err 't.csv:2: '
	done
	kernel_trace "a 10 20" "b 30 40" | sed '2{N;s/\n//}' >t.csv
	run 2 trace-normalize t.csv
}

test_a_failure_goes_down_the_pipe_and_spares_the_old_file() {
	{
		kernel_trace
		seq 5000 | sed 's/.*/"KERNEL_DISPATCH",2,1,"k",&,9000,1/'
		printf '"KERNEL_DIS'
	} >t.csv
	run 2 trace-normalize t.csv
	mv out piped
	run 2 trace-normalize --summary piped
	has err 'piped:5002: .*failed here'
	echo old >kept
	run 2 trace-normalize t.csv -o kept
	same "$(cat kept)" old
}

test_rounded_times_are_refused() {
	kernel_trace "k 8.1097E+14 8.1097E+14" >t.csv
	run 2 trace-normalize t.csv
	has err 't.csv:2: .*rounded'
	kernel_trace "k 9100000000000000.0 9100000000000004.0" >t.csv
	run 2 trace-normalize t.csv
	has err rounded
}

test_a_row_of_totals_is_no_kernel() {
	kernel_trace "k 10 20" | sed '$a Total,,1,,10,20,1' >t.csv
	run 2 trace-normalize t.csv
	has err 't.csv:3: .*total'
}

test_zero_and_reversed_times_are_dropped_and_counted() {
	kernel_trace "a 10 20" "b 0 0" "c 40 30" "d 50 50" >t.csv
	run 0 trace-normalize t.csv
	same "$(starts)" "10 50"
	has err 't.csv:3: warning: dropped 2 .*kernels_dropped'
}

test_no_kernels_is_a_failure() {
	kernel_trace >header.csv
	kernel_trace "a 0 0" >lost.csv
	: >empty.csv
	for file in header.csv lost.csv empty.csv "$TRACES/rocprofv3/4242_marker_api_trace.csv"; do
		run 2 trace-normalize "$file"
		has err 'no kernels'
		same "$(cat out)" ""
	done
}

test_a_zeroed_stretch_joins_no_two_rows() {
	kernel_trace 'a 10 20' 'b 30 40' 'c 50 60' | sed -z 's/"b",30,40,1\n[^\n]*,50,60,/"b",30,40,\x00\x00/' >t.csv
	run 2 trace-normalize --summary t.csv
	has err 't.csv:3: .*NUL'
}

test_limits_are_named() {
	kernel_trace "$(head -c 1048577 /dev/zero | tr '\0' k) 10 20" >t.csv
	run 2 trace-normalize t.csv
	has err 'limit of 1 MiB'
	{
		kernel_trace
		seq 1000001 | sed 's/.*/K,2,1,k&,10,20,1/'
	} >t.csv
	run 2 trace-normalize --summary t.csv
	has err 'limit of a million'
	{
		kernel_trace
		seq 65537 | sed 's/.*/K,&,1,k,10,20,1/'
	} >t.csv
	run 2 trace-normalize t.csv -o k.csv
	has err 'limit of 65,536'
}

test_legacy_rocprof_leaves_the_gpu_unknown() {
	printf '%s\n' 'Index,KernelName,gpu-id,queue-id,pid,DispatchNs,BeginNs,EndNs,CompleteNs' \
		'0,"k(int, int) [clone .kd]",8,0,55,90,100,130,140' >v1.csv
	printf '%s\n' 'Dispatch_ID,GPU_ID,Queue_ID,PID,Kernel_Name,Start_Timestamp,End_Timestamp' \
		'1,60633,1,56,"k (.kd)",200,250' >v2.csv
	run 0 trace-normalize v1.csv v2.csv
	same "$(sed 1d out)" '"k(int, int) [clone .kd]",100,130,30,boottime,,,8,,0,55,kernel,
k (.kd),200,250,50,boottime,,,60633,,1,56,kernel,'
}

test_look_alikes_are_refused_by_name() {
	local header want
	while IFS='|' read -r header want; do
		printf '%b\n' "$header" >t
		run 2 trace-normalize t
		has err "$want"
	done <<-'END'
		"Name","Calls","TotalDurationNs"|statistics
		Index,KernelName,gpu-id,FETCH_SIZE|counter-only
		Agent_Id,Kernel_Name,Counter_Name,Start_Timestamp,End_Timestamp|counter collection
		Node_Id,Agent_Type|list of agents
		Domain,Function,Start_Timestamp,End_Timestamp\nHIP_RUNTIME_API,hipFree,1,2|API calls
		{"metadata": {"tokens_per_sec": 1}}|Goblin
		timestamp,gpu,socket_power|not a kernel trace
	END
}

# gemm takes 1000, 3000 and 2000 ns. GPU 2 is busy from 1000 to 3500 and from 6000 to 9000.
test_the_summary() {
	run 0 trace-normalize --summary "$TRACES/rocprofv3"
	same "$(cat out)" 'kernel_name,calls,total_ns,mean_ns,min_ns,max_ns,stddev_ns,percent
"gemm<256, 128>(float*, int)",3,6000,2000,1000,3000,1000,75
softmax,1,2000,2000,2000,2000,0,25'
	has err 'GPU 2: 3 kernels, busy 6000 ns as a sum, 5500 ns as a union'
	has err 'GPU 0: 1 kernel, busy 2000 ns as a sum, 2000 ns as a union'
	trace-normalize -q "$TRACES/rocprofv3" | trace-normalize -q --summary | cmp - out
}

# Three passes over 200,000 slots of 100 ns cover 0-30, 20-50 and 70-80 of each, in shuffled order.
test_the_union_is_exact_across_sorted_runs() {
	{
		kernel_trace
		awk 'BEGIN {
			split("0 20 70", from); split("30 50 80", to)
			for (pass = 1; pass <= 3; pass++)
				for (i = 0; i < 200000; i++) {
					t = 100 + (i * 7919 % 200000) * 100
					printf "K,2,1,k,%d,%d,1\n", t + from[pass], t + to[pass]
				}
		}'
	} >t.csv
	run 0 trace-normalize --summary t.csv
	has err 'agent 2: 600000 kernels, busy 14000000 ns as a sum, 12000000 ns as a union'
	TMPDIR=absent run 2 trace-normalize --summary t.csv
	has err TMPDIR
}

run_tests

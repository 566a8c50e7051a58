#!/bin/bash
# The ledger's first stage, from files to logs: each doubt, and a healthy twin.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"
# shellcheck source=tests/cli/ledger.sh
. "$ROOT/tests/cli/ledger.sh"
# shellcheck source=tests/cli/perfetto.sh
. "$ROOT/tests/cli/perfetto.sh"

test_a_file_that_could_be_a_log_is_a_doubt() {
	local make
	for make in ': >r/node2.csv' 'echo "amd-smi: not found" >r/decode.csv' 'other 2 | head -n 1 >r/x.dat' \
		'other 2 | tail -n +2 >r/x.dat' 'echo none >r/node2.skipped' 'ln -s /no/disk r/x.csv' \
		'printf "\4\42\115\30" >r/node2.csv.lz4' 'other 2 >r/node2.csv.bak' 'echo {} >r/node2_context.json' \
		'mkdir -p r/a/b/c && other 2 >r/a/b/c/x.csv' 'other 2 >x.csv && tar -czf r/more.tgz x.csv' \
		'other 2 | gzip >r/node1.csv.gz' "other 2 | awk -F, '{ print \"GPU\", \$2, \"draws\", \$3, \"W\" }' >r/x.out"; do
		folder
		eval "$make"
		run 0 power-window r
		doubts host_without_log
		json '[.passed_over[] | select(.reason | startswith("in doubt"))] | length' 1
	done
	run 0 power-window r --accept host_without_log
	clean "$RAMPS_J"
}

test_harmless_files_are_listed_and_raise_nothing() {
	folder
	: >r/stderr.log
	echo 'sampler: stopping' >r/node1.err
	cp r/node1.csv r/node1.csv.bak
	cp r/node1.csv 'r/node1 (copy).csv'
	gzip -k r/node1.csv
	smi-parse r/node1.csv >r/samples.csv
	seq 100 | sed 's/.*/INFO 14:13:20 decoded & tokens in this batch/' >r/server.log
	{ echo timestamp,request,ttft_ms && other 1 | tail -n +2; } >r/latency.csv
	printf 'gpu,avg_power_w\n0,461\n1,691\n' >r/summary.csv
	tar -czf r/saved.tgz -C r node1.csv
	run 0 power-window r
	clean "$RAMPS_J"
	same "$(jq -r '(.passed_over, .inputs)[].source' out | sort)" "$(find r -type f | sort)"
}

test_the_same_bytes_under_a_hosts_name_are_no_harmless_copy() {
	folder
	log 2 '600 + n' | tee r/node1.csv >r/node2.csv
	run 0 power-window r
	doubts identical_device_series
}

test_an_archive_stands_for_a_folder() {
	folder
	other 2 | xz >r/node2.csv.xz
	tar -czf run.tgz r
	(cd r && zip -q ../logs.bin node*)
	run 0 power-window run.tgz
	clean $((RAMPS_J + 2 * 600 * 40))
	run 0 power-window logs.bin --bench-result bench.json
	clean $((RAMPS_J + 2 * 600 * 40))
	run 2 smi-parse run.tgz
	has err 'this is an archive'
}

test_a_member_named_twice() {
	folder
	tar -cf run.tar -C r .
	other 2 >r/node1.csv
	tar -rf run.tar -C r ./node1.csv
	run 0 power-window run.tar
	doubts member_replaced
}

test_a_jobs_nodes_stay_one_run_beside_slurms_logs() {
	mkdir -p job/logs job/node1 job/node2
	ramps >job/node1/gpu_metrics.csv
	other 2 >job/node2/gpu_metrics.csv
	echo "{\"command_start_time_unix\": $((T0 + 10)).5, \"command_end_time_unix\": $((T0 + 50)).5}" |
		tee job/node1/command.json >job/node2/command.json
	run 0 power-window --recursive job
	clean $((RAMPS_J + 2 * 600 * 40))
}

# in_doubt_after COMMAND...: each, run on a healthy folder, puts its total in doubt.
in_doubt_after() {
	local make
	for make; do
		folder
		eval "$make"
		run 0 power-window r
		jq -e .in_doubt out >/dev/null || fail "no doubt after: $make"
	done
}

test_a_host_is_not_excused_by_a_copy_of_the_result() {
	in_doubt_after 'mkdir r/node2 && other 2 >r/node2/x.csv && cp bench.json r/node2' \
		'mkdir r/node2 && other 2 >r/node2/x.csv && gzip <bench.json >r/node2/bench.json.gz' \
		'mkdir r/b && other 2 >r/b/x.csv && cp bench.json r/b/result.json' \
		'mkdir -p r/b/out && other 2 >r/b/x.csv && cp bench.json r/b/out' \
		'mkdir -p r/a/b/c && other 2 >r/a/b/c/x.csv && cp bench.json r/a/b/c' \
		'other 2 >x.csv && tar -czf r/b.tgz x.csv bench.json'
}

test_an_archive_that_cannot_be_searched_is_a_doubt() {
	other 2 >x.csv
	in_doubt_after 'tar -cz x.csv | head -c 200 >r/more.tgz' 'zip -q -P secret r/node2.zip x.csv' \
		'tar -cf r/more x.csv' 'zip -q more.zip x.csv && mv more.zip r/more.dat' \
		'tar -czf inner.tgz x.csv && tar -cf r/outer.tar inner.tgz'
}

test_a_name_does_not_excuse_samples() {
	in_doubt_after 'other 2 | tail -n +2 >r/node1.node2.csv' 'other 2 | tail -n +2 >r/node1.csv.node2' \
		'other 2 >r/node2_devices.csv' 'other 2 >r/node1.csv.bak' ': >r/node2_golden.csv' \
		'{ seq 9000 | sed "s/.*/INFO loading shard & of the model/" && other 2; } >r/job.out' \
		'mv r/node1.csv r/gpu_metrics.csv && echo none >r/gpu_metrics.node2.skipped'
}

test_logs_named_for_other_devices_are_not_added_unseen() {
	local name
	for name in pdu cpu_power ipmi_wall_power; do
		folder
		log 1 '2400 + n' | sed '1s/socket_power/power/' >"r/$name.csv"
		run 0 power-window r
		jq -e --argjson j "$RAMPS_J" '.in_doubt or .metrics.total_gpu_energy_j == $j' out >/dev/null ||
			fail "$name.csv was added to the GPUs"
	done
}

# exported BASE_WATTS: AIPerf's telemetry of two GPUs, ramping as ramps() does from BASE_WATTS = 200.
exported() {
	log 2 "(2 + g) * ($1 + t)" | awk -F, 'NR > 1 { printf "{\"timestamp_ns\":%s000000000,\"gpu_index\":%s," \
		"\"telemetry_data\":{\"gpu_power_usage\":%s}}\n", $1, $2, $3 }'
}

test_an_exporter_is_another_view_only_if_its_readings_agree() {
	folder
	exported 200 >r/gpu_telemetry_export.jsonl
	run 0 power-window r
	clean "$RAMPS_J"
	exported 40 >r/gpu_telemetry_export.jsonl
	run 0 power-window r
	doubts host_without_log
}

test_a_walk_doubts_a_node_beside_the_one_with_the_result() {
	mkdir -p job/node1 job/node2
	bench .
	mv bench.json job/node1
	ramps >job/node1/gpu_metrics.csv
	other 2 >job/node2/gpu_metrics.csv
	run 1 power-window --recursive job
	json '[.power_valid, .in_doubt]' $'[true,true]\n[false,false]'
	has out subfolder_not_used
}

test_a_smoothed_copy_is_not_a_second_host() {
	in_doubt_after 'log 2 "(2 + g) * (200 + t) + (n - 20) / 10" >r/node1_smoothed.csv'
}

test_what_benchmarks_leave_beside_a_log_raises_nothing() {
	folder
	printf 'key,value\nmodel,llama\ntp,8\n' >r/config.csv
	printf 'id,prompt\na,Tell me a story\nb,Why is the sky blue\n' >r/prompts.csv
	echo 'INFO vLLM server started on port 8000' >r/vllm_node1.log
	echo weights >data && zip -q r/rank0.zip data && mv r/rank0.zip r/rank0.pt
	printf '\200\4\225\0\0' | tee r/worker_0.pkl r/events.out.tfevents.1790000000.node1 >r/node1.nsys-rep
	other 1 | tail -n +2 >r/itl.csv
	mkdir r/worker_stdout
	echo started >r/worker_stdout/0.txt
	run 0 power-window r
	clean "$RAMPS_J"
}

test_hosts_that_each_got_the_result_are_in_doubt() {
	mkdir -p job/node09 job/node10
	bench .
	ramps >job/node09/gpu_metrics.csv
	other 2 >job/node10/gpu_metrics.csv
	tee job/node09/bench.json <bench.json >job/node10/bench.json
	run 0 power-window --recursive job
	json .in_doubt $'true\ntrue'
	# Results of their own make them two runs that happened to run together.
	bench '.completed = 11'
	mv bench.json job/node10
	run 0 power-window --recursive job
	json .in_doubt $'false\nfalse'
}

test_a_deep_log_in_an_unread_form_is_a_doubt() {
	in_doubt_after "mkdir -p r/a/b/c && other 2 | awk -F, '{ print \"GPU\", \$2, \"draws\", \$3, \"W\" }' >r/a/b/c/x.txt"
}

test_a_proto_file_is_a_log_only_if_it_is_a_trace() {
	local t
	folder
	seq -f 'message Point%g { optional int32 x = 1; }' 5000 >r/schema.proto
	run 0 power-window r
	clean "$RAMPS_J"
	# The power starts after more bytes than are read of other files.
	rm r/node1.csv
	packet "$(string 5 "$(printf %1000s '')")" >filler
	{
		for t in {1..70}; do cat filler; done
		perfetto_head 1
		for t in {0..60..2}; do perfetto_reading "$t" 0 $((500 + t)); done
	} >r/perfetto-trace.proto
	run 0 power-window r
	# 530.5 W on average, for 40 s.
	near .metrics.total_gpu_energy_j 21220
}

test_a_link_is_a_second_name_only_of_what_its_folder_lists() {
	local target
	folder
	ln -s "$PWD/r/node1.csv" r/latest.csv
	run 0 power-window r
	clean "$RAMPS_J"
	json '[.passed_over[] | [.source, .reason]]' '[["r/latest.csv","a link to something beside it"]]'
	# A hidden file is read only through its link, and so is one elsewhere with a listed name.
	other 2 | tee r/.hidden.csv >node1.csv
	for target in .hidden.csv ../node1.csv; do
		ln -sf "$target" r/latest.csv
		run 0 power-window r
		near .metrics.total_gpu_energy_j $((RAMPS_J + 2 * 600 * 40))
	done
}

run_tests

#!/bin/bash
# The ledger's first stage, from files to logs: each doubt, and a healthy twin.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"
# shellcheck source=tests/cli/ledger.sh
. "$ROOT/tests/cli/ledger.sh"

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

run_tests

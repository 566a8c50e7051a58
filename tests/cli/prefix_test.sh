#!/bin/bash
# What a CI, a logger or a launcher puts before each line.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/forms.sh
. "$ROOT/tests/cli/forms.sh"
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"

csv() {
	printf '%s\n' timestamp,gpu,power 1790000000,0,500 1790000000,1,1250 1790000001,0,510 1790000001,1,1260
}

test_any_fixed_prefix_is_taken_off() {
	local prefix
	for prefix in '2026-09-21T14:14:59.1234567Z ' '[2026-09-21 14:14:59] ' '2026-09-21 14:14:59,123 - INFO - ' \
		$'bench\tRun the sampler\t2026-09-21T14:14:59.1234567Z ' ' 0: ' '[1,0]<stdout>:' 'node1: ' 'sampler-1  | ' \
		'(Worker pid=7) ' 'Mon Sep 21 14:14:59 UTC 2026 '; do
		{ echo Starting && csv; } | awk -v p="$prefix" '{ print p $0 }' >log
		reads "$CLEAN"
		gives line '3 4 5 6'
	done
	csv | jq -R 'split(",") | select(.[1] != "gpu") | {ts: .[0], gpu: .[1], power: .[2]}' | sed 's/^/0: /' >log
	reads "$CLEAN"
}

test_a_rank_or_a_host_names_the_host() {
	local format
	for format in '%d: ' '[1,%d]<stdout>:' 'node%d: '; do
		ramps | awk -F, -v f="$format" '{ for (h = 0; h < 2; h++) if (NR == 1 || $2 == h) printf f "%s,%s,%s\n", h, $1, NR == 1 ? $2 : 0, $3 }' >log.csv
		judge 0
		near .metrics.total_gpu_energy_j "$RAMPS_J"
		json '[.in_doubt, .observed_gpu_count]' '[false,2]'
	done
	json .observed_gpu_ids '["node0/0","node1/0"]'
}

test_each_host_has_its_own_line_of_time() {
	lines 'a: 1790000000' 'b: 1790000001' 'a: {"card0": {"power": 500}}' 'b: {"card0": {"power": 600}}'
	gives host,timestamp 'a,1790000000 b,1790000001'
}

test_records_and_headers_of_two_hosts_are_not_mixed() {
	lines 'a: timestamp,gpu,power,temp' 'b: timestamp,gpu,temp,power' 'a: 1790000000,0,500,61' 'b: 1790000000,0,61,500'
	run 0 smi-parse log
	has out doubt:power_column_in_doubt
	lines 'a: 1790000000' 'a: GPU: 0' 'b:     SOCKET_POWER: 600 W'
	gives status malformed
}

test_the_prefix_gives_the_time_only_for_lack_of_another() {
	lines '1790000000.0 #Entity POWER' '1790000000.0 GPU 0 500' '1790000001.0 GPU 0 510'
	reads '0,0,500,ok 1,0,510,ok'
	# As when a CI step prints a finished log.
	{ echo gpu,power && seq -f 0,5%02g 20; } | awk '{ printf "2026-09-21T14:13:20.%06dZ %s\n", NR, $0 }' >log
	run 0 smi-parse log
	has out doubt:times_in_doubt
}

test_a_table_with_bars_or_a_leading_time_has_no_prefix() {
	csv | awk -F, '{ print $2 " | " $1 " | " $3 }' >log
	reads "$CLEAN"
	csv | tail -n +2 | tr , ' ' >log
	reads "$CLEAN" --header timestamp,gpu,power
}

run_tests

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
		'(Worker pid=7) ' 'Mon Sep 21 14:14:59 UTC 2026 ' 'mon-1 c ' 'node1.csv:' 'INFO:node1:' \
		$'\033[32mmon-1 |\033[0m ' $'\033[32mmon-1 | \033[0m' 'Sep 21 14:14:59 ' '[14:14:59] ' '[   12.345678] '; do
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

# stamped COUNT FORMAT CELLS: dcgmi's rows, each after a prefix that awk prints from those cells.
stamped() {
	loop "$1" "if (!i) printf \"$2 #Entity POWER\\n\", $3; printf \"$2 GPU 0 700\\n\", $3"
}

test_times_of_printing_that_come_in_bunches() {
	# Blocks of 20 rows every 2 s, under fine and whole-second stamps.
	stamped 200 %d.%06d '1790000000 + 2 * int(i / 20), i % 20 * 10'
	doubted times_in_doubt
	undoubted --period 0.1
	doubted times_in_doubt --period 1
	stamped 200 %d '1790000000 + 2 * int(i / 20)'
	doubted times_in_doubt
	# A finished log, at 2 ms a line.
	stamped 200 1790000000.%03d '2 * i'
	doubted times_in_doubt
	undoubted --period 1
	# A live sampler at 10 Hz.
	stamped 200 %d.%d '1790000000 + int(i / 10), i % 10'
	undoubted
	stamped 200 %d '1790000000 + int(i / 10)'
	undoubted
}

test_a_period_is_held_against_the_prefix() {
	stamped 41 %d 't + i'
	doubted times_in_doubt --period 1
	undoubted --period 2
}

test_a_time_of_day_names_no_host() {
	local format
	for format in '[%02d:%02d:%02d]' 'Sep 21 %02d:%02d:%02d'; do
		# It passes midnight.
		stamped 41 "$format" 'i < 20 ? 23 : 0, i < 20 ? 59 : 0, (40 + i) % 60'
		run 0 power-window log --window whole --period 1
		json '[.in_doubt, .observed_gpu_count]' '[false,1]'
		near .metrics.total_gpu_energy_j $((700 * 40))
		doubted times_in_doubt --period 2
	done
	stamped 40 '[step%d]' 'i / 10'
	doubted times_in_doubt --period 1
}

test_processes_that_give_one_id_may_share_its_gpu() {
	local format
	for format in '[rank%d]:' '[default%d]:' '(Mon pid=12%d)' '[Thread-%d]'; do
		loop 4 "printf \"$format {\\\"time\\\":%d,\\\"gpu\\\":0,\\\"power\\\":300}\\n\", i % 2, t"
		doubted logs_may_share_gpus
		has err host_column_guessed
		loop 4 "printf \"$format {\\\"time\\\":%d,\\\"gpu\\\":%d,\\\"power\\\":300}\\n\", i % 2, t, i % 2"
		undoubted
	done
	loop 4 'printf "(Mon pid=7, ip=10.0.0.%d) {\"time\":%d,\"gpu\":0,\"power\":300}\n", i % 2, t'
	undoubted
}

test_a_host_with_lines_and_no_samples() {
	local line
	for line in 'node2: Segmentation fault' 'other: timestamp,gpu,power' 'other: Failed to initialize NVML'; do
		{ csv | sed 's/^/node1: /' && echo "$line"; } >log
		doubted host_without_log
	done
	{ csv | sed 's/^/node1: /' && echo 'pdsh@login: node1: ssh exited with exit code 124'; } >log
	undoubted
	{ csv | sed 's/^/0: /' && echo '1: Loading the model'; } >log
	undoubted
	csv | sed '1s/^/[mon.py:10] /; 2,$s/^/[mon.py:14] /' >log
	undoubted
}

test_a_sampler_that_is_started_again_keeps_its_host() {
	csv | awk '{ print "Sep 21 14:13:2" NR " n1 smi[" 100 + (NR > 3) "]: " $0 }' >log
	gives host 'n1-smi n1-smi n1-smi n1-smi'
}

run_tests

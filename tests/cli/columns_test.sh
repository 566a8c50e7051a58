#!/bin/bash
# Tables and JSON of any shape, and the options that say what a file leaves open.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

lines() {
	printf '%s\n' "$@" >log
}

# reads WANT [OPTION...]: the file "log" gives these rows of second,gpu,power,status.
reads() {
	local want=$1
	shift
	run 0 smi-parse --columns timestamp,gpu,power_w,status "$@" log
	same "$(sed '1d; s/^179000000//' out | xargs)" "$want"
}

test_a_period_stands_in_for_times() {
	lines index,power.draw 0,500 1,600 0,510 1,610 0,520
	reads '0,0,500,ok 0,1,600,ok 0.5,0,510,ok 0.5,1,610,ok 1,0,520,ok' --period 0.5
	same "$(cat err)" ''
	lines '{"gpu":0,"power":500}' '{"gpu":0,"power":510}'
	reads '0,0,500,ok 2,0,510,ok' --period 2
	lines gpu,xcp,power_usage 0,0,500 0,1,N/A 0,0,510 0,1,N/A
	reads '0,0,500,ok 0,0,,secondary 1,0,510,ok 1,0,,secondary' --period 1
}

test_a_period_needs_to_know_the_rows_of_a_tick() {
	lines 'power.draw [W]' '100.00 W' '200.00 W' '300.00 W' '400.00 W'
	run 2 smi-parse --period 1 log
	has err 'log:2: .*give --interleave'
	reads '0,0,100,ok 0,1,200,ok 1,0,300,ok 1,1,400,ok' --period 1 --interleave 2
	run 0 power-window log --window whole --period 2 --interleave 1
	near .metrics.total_gpu_energy_j $((2 * (150 + 250 + 350)))
	smi-parse log | run 0 power-window - --window whole --period 2 --interleave 1
	near .metrics.total_gpu_energy_j $((2 * (150 + 250 + 350)))
	run 1 power-window log --window whole
	has out 'give --period'
}

test_a_period_counts_from_a_line_that_holds_a_time() {
	lines 1790000003 gpu,power 0,500 0,510 0,520 1790000009 0,530
	reads '3,0,500,ok 4,0,510,ok 5,0,520,ok 9,0,530,ok' --period 1
}

test_a_period_never_replaces_a_time() {
	lines timestamp,gpu,power 1790000000,0,500 1790000003,0,510
	reads '0,0,500,ok 3,0,510,ok' --period 1
	has err 'period has no effect'
}

test_a_period_is_doubted_when_rows_are_lost() {
	lines gpu,power 0,500 1,600 0,510 0,520 0,530 1,610
	run 0 smi-parse --period 1 log
	has out doubt:times_in_doubt
}

run_tests

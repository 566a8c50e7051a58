#!/bin/bash
# gpw-slurm on a real Slurm, which cluster.sh provides.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/../cli/lib.sh"
# shellcheck source=tests/cli/sweeps.sh
. "$ROOT/tests/cli/sweeps.sh"

spread() {
	"$ROOT/tools/gpw-slurm.sh" -w work "$@"
}

test_the_merge_is_what_one_machine_writes() {
	sweep all/{a/z,a-b,"it's \$x",é} all/r{1..20}
	tar -czf all/more.tar.gz -C all r1 r2
	echo >all/r7/gpu_metrics.csv
	run 1 power-window --recursive all
	mv out alone
	same "$(wc -l <alone)" 26
	run 1 spread -n 4 -s --cpus-per-task=2 power-window all
	cmp out alone
	same "$(ls -A work)" ''
}

test_empty_shards_and_a_valid_sweep_give_0() {
	sweep 'my runs'/{a,b}
	power-audit --recursive --format json 'my runs' >alone
	run 0 spread -n 6 -o merged power-audit --format json 'my runs'
	cmp merged alone
}

test_a_cancelled_task_is_an_error() {
	sweep all/r{1..6}
	cat >cancelling <<-'END'
		#!/bin/sh
		[ "$SLURM_ARRAY_TASK_ID" != 1 ] || { scancel "${SLURM_ARRAY_JOB_ID}_1"; sleep 60; }
		exec power-window "$@"
	END
	chmod +x cancelling
	run 2 spread -n 3 -o merged ./cancelling all
	has err 'shard 1 of job [0-9]+ was lost'
	[ ! -e merged ]
}

test_a_shard_that_cannot_run_says_why() {
	run 2 spread -n 2 power-window absent
	has err 'absent: cannot open it'
	[ ! -s out ]
}

test_a_signal_cancels_the_job() {
	local status=0
	sweep all/a
	"$ROOT/tools/gpw-slurm.sh" -w work -n 2 -s --hold power-window all &
	until [ -n "$(cat work/.gpw-slurm.*/job 2>/dev/null)" ]; do
		kill -0 $!
		sleep 0.1
	done
	kill $!
	wait $! || status=$?
	same "$status" 2
	same "$(squeue -h -t pending)" ''
}

run_tests

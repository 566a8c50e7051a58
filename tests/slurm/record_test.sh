#!/bin/bash
# power-record under a real srun, which cluster.sh provides.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/../cli/lib.sh"

PATH=$ROOT/tests/standins:$PATH

test_one_task_records_its_node() {
	local host
	host=$(hostname -s)
	run 0 srun -n 3 power-record -d run --role decode -- sh -c 'sleep 2; echo ran'
	same "$(xargs <out)" 'ran ran ran'
	same "$(grep -c -- ' -w ' calls)" 1
	[ -s "run/$host/gpu_metrics.csv" ]
	run 0 power-window run
	json '[.per_gpu_role[]]' '["decode","decode"]'
	near .metrics.avg_total_gpu_power_w 1000
}

test_a_batch_script_records_in_the_folder_itself() {
	run 0 sbatch --wait --wrap 'power-record -d run -- sleep 1'
	[ -s run/gpu_metrics.csv ]
}

run_tests

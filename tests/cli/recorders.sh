# shellcheck shell=bash
# For the suites that run power-record under stand-ins for the vendors' tools.

PATH=$ROOT/tests/standins:$PATH
unset PYTHONUNBUFFERED AMD_MONITOR_STOP_TIMEOUT_S STANDIN SLURM_STEP_ID SLURM_JOB_ID
unset ROCR_VISIBLE_DEVICES HIP_VISIBLE_DEVICES CUDA_VISIBLE_DEVICES

await() {
	for _ in $(seq 300); do
		! "$@" || return 0
		sleep 0.1
	done
	fail "'$*' never held"
}

# A zombie that the system has yet to reap is gone.
all_gone() {
	local pid
	while read -r pid; do
		! grep -qs '^State:.[^Z]' "/proc/$pid/status" || return 1
	done <pids
}

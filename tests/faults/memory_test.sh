#!/bin/bash
# An allocation fails: the tool gives the healthy run's bytes, or says that it lacks memory.
# shellcheck source=tests/faults/jobs.sh
. "$(dirname "$0")/jobs.sh"

export FAULT_RUNS=${FAULT_RUNS:-200}

is_healthy_or_refused() {
	is_as_healthy "$1" || is_refusal "$1" "$2" memory
}

starve() {
	strike allocation "$@"
	each_outcome is_healthy_or_refused
	FAULT_RUNS=$((FAULT_RUNS / 4)) strike memory "$@"
	each_outcome is_healthy_or_refused
}

test_parsing() { parse_jobs starve; }
test_traces() { trace_jobs starve; }
test_windows() { window_jobs starve; }
test_large_logs() { large_jobs starve; }
test_folders() { folder_jobs starve; }
test_packages() { package_jobs starve; }
test_archives() { archive_jobs starve; }
test_reports() { report_jobs starve; }

# The aggregate stays whole, and its figures are new, or gone, or old with a failure to show for it.
is_patched_or_refused() {
	is_healthy_or_refused "$@" || { [ "$2" -eq 1 ] && grep -qi 'memory' "$1/err" &&
		{ cmp -s "$1/result" outcomes/0/result ||
			[ "$(jq -c '[.model, .power_valid, .total_gpu_energy_j]' "$1/result")" = '["m",0,null]' ]; }; }
}

test_a_patch() {
	stale_aggregate
	FAULT_RUNS=0 strike allocation "${PATCH[@]}"
	each_outcome is_patched_or_refused
}

run_tests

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
test_folders() { folder_jobs starve; }
test_packages() { package_jobs starve; }
test_archives() { archive_jobs starve; }
test_reports() { report_jobs starve; }

run_tests

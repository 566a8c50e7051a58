#!/bin/bash
# A read fails: the tool gives the healthy run's bytes, or refuses, or says that it is in doubt.
# shellcheck source=tests/faults/jobs.sh
. "$(dirname "$0")/jobs.sh"

# Each result is invalid, or has the healthy figure, or a warning that keeps its own out of feeds.
has_no_other_figure() {
	local name=result
	[ -e "$1/$name" ] || name=out
	jq -es --slurpfile healthy "outcomes/0/$name" 'all(.[]; .power_valid == false or
		(.power_valid and (.metrics | IN($healthy[].metrics))) or
		any(.findings[]; .code == "host_without_log"))' "$1/$name" >/dev/null 2>&1
}

# For an output that is no result.
tells_what_it_left_out() {
	! grep -rq '"power_valid"' "$1" &&
		grep -rEq 'identity_unusable|energy_counter_unchecked|telemetry_file_unreadable|host_without_log|"badge bad">invalid|^- .*Input/output error\. In ' "$1"
}

# An operand that cannot be looked at is taken for a log, and a zone's file for absent.
CAUSES='input/output error|I/O error|database|^power-window: no window is given|known time zone'

is_healthy_or_says_why() {
	is_as_healthy "$1" || is_refusal "$1" "$2" "$CAUSES" ||
		{ [ "$2" -le 1 ] && { has_no_other_figure "$1" || tells_what_it_left_out "$1"; }; }
}

break_reads() {
	strike read "$@"
	! tells_what_it_left_out outcomes/0 || fail "$STRUCK: the healthy run leaves something out"
	each_outcome is_healthy_or_says_why
}

test_parsing() { parse_jobs break_reads; }
test_traces() { trace_jobs break_reads; }
test_windows() { window_jobs break_reads; }
test_large_logs() { large_jobs break_reads; }
test_folders() { folder_jobs break_reads; }
test_packages() { package_jobs break_reads; }
test_archives() { archive_jobs break_reads; }
test_reports() { report_jobs break_reads; }

run_tests

#!/bin/bash
# A full disk or a kill at each step of writing; two patches at once; a closed pipe.
# shellcheck source=tests/faults/jobs.sh
. "$(dirname "$0")/jobs.sh"

is_full_disk_refusal() {
	is_refusal "$1" "$2" 'No space left on device; free some'
}

# Only where a file must have a name while it is written may a part of it be left, and hidden.
is_killed_between_files() {
	local left
	for left in "$1"/.gpw*; do
		[[ ! -e $left || $FAULT_NO_TMPFILE = 1 ]] || cmp -s "$left" outcomes/0/result ||
			cmp -s "$left" outcomes/0/sidecar || return 1
	done
	[ "$2" -eq 137 ] && files_are_whole "$1"
}

fill_disk() {
	mkdir -p before
	echo old >before/result
	strike write "$@"
	each_outcome is_full_disk_refusal
}

test_parsing() { parse_jobs fill_disk; }
test_traces() { trace_jobs fill_disk; }
test_windows() { window_jobs fill_disk; }
test_archives() { archive_jobs fill_disk; }
test_reports() { report_jobs fill_disk; }

# Under --require-power, a patch or a sidecar that cannot be written makes the run invalid.
is_failed_patch() {
	[ "$2" -eq 1 ] && grep -q 'No space left' "$1/err" && ! compgen -G "$1/.gpw*" >/dev/null &&
		{ cmp -s "$1/result" before/result || cmp -s "$1/result" outcomes/0/result; }
}

test_a_patch_on_a_full_disk_leaves_the_old_file_or_the_new() {
	stale_aggregate
	for FAULT_NO_TMPFILE in 0 1; do
		export FAULT_NO_TMPFILE
		strike write "${PATCH[@]}"
		json '[.model, .total_gpu_energy_j]' "[\"m\",$RAMPS_J]" outcomes/0/result
		each_outcome is_failed_patch
	done
}

test_a_patch_that_is_killed_leaves_the_old_file_or_the_new() {
	stale_aggregate
	for FAULT_NO_TMPFILE in 0 1; do
		export FAULT_NO_TMPFILE
		strike kill "${PATCH[@]}"
		each_outcome is_killed_between_files
		same "$(jq -sc 'map(.total_gpu_energy_j) | unique' outcomes/[1-9]*/result)" "[5,$RAMPS_J]"
	done
}

has_open() {
	for _ in $(seq 600); do
		! find "/proc/$1/fd" -lname "*/$2" | grep -q . || return 0
		sleep 0.1
	done
	fail "process $1 never opened $2"
}

# The first patch is played by hand, so that it can be held halfway.
test_a_second_patch_waits_and_then_reads_the_first_ones_file() {
	stale_aggregate
	mv before o
	exec 3<o/result
	flock 3
	"${PATCH[@]}" 3<&- &
	has_open $! o/result
	json .total_gpu_energy_j 5 o/result
	jq '.first = true' o/result >o/next
	mv o/next o/result
	exec 3<&-
	wait $!
	json '[.model, .first, .total_gpu_energy_j]' "[\"m\",true,$RAMPS_J]" o/result
}

test_patches_at_once_leave_the_figures_of_one() {
	local watts pid pids=()
	bench .
	echo '{"model": "m"}' >agg.json
	for watts in $(seq 101 116); do
		log 2 "$watts" | power-window - --bench-result bench.json --agg-result agg.json -q \
			--validation-result "$watts.json" --require-power &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
	json '[.model, .avg_power_w > 100, .total_gpu_energy_j / .avg_power_w]' '["m",true,80]' agg.json
}

# The temporary copy of an archive's members spills to a file past 1 MiB.
test_a_full_temporary_folder_is_no_verdict_on_a_valid_archive() {
	hosts a
	head -c 3000000 /dev/urandom >a/weights.db
	tar -cf a.tar a
	run 1 bash -c 'ulimit -f 1024; exec power-window --recursive a.tar'
	json .reasons '["archive_unreadable"]'
	has out 'TMPDIR.*File too large'
}

# As with any filter: SIGPIPE ends it quietly, or where that is ignored, the write fails.
close_pipe() {
	local word words=() status=0
	for word; do
		[[ $word = -o || $word = o/result ]] || words+=("$word")
	done
	exec 3> >(:)
	wait $!
	env --default-signal=PIPE "${words[@]}" -q >&3 2>err || status=$?
	same "$status $(cat err)" '141 '
	env --ignore-signal=PIPE "${words[@]}" -q >&3 2>err || status=$?
	same "$status" 2
	has err 'standard output: cannot write it: Broken pipe'
}

test_a_closed_pipe_ends_each_tool() {
	parse_jobs close_pipe
	trace_jobs close_pipe
	window_jobs close_pipe
	archive_jobs close_pipe
	report_jobs close_pipe
}

run_tests

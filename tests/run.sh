#!/bin/bash
# Runs the given test programs and scripts, with the tools on PATH, and adds up their results.
# TEST_JOBS of them run at once: by default, one for each core.
set -u

# run_suite STEM SUITE: leaves STEM.counts, and in STEM.failure what a failing suite said.
run_suite() {
	local log=$1.log status good bad
	CMOCKA_MESSAGE_OUTPUT=TAP TZ=UTC "$2" >"$log" 2>&1 </dev/null
	status=$?
	good=$(grep -c '^ok ' "$log")
	bad=$(grep -c '^not ok ' "$log")
	# A crash, a leak or a suite that ran nothing is a failure too.
	if [ "$bad" -eq 0 ] && { [ "$status" -ne 0 ] || [ "$good" -eq 0 ]; }; then
		bad=1
	fi
	[ "$bad" -eq 0 ] || { echo "== $2" && grep -v '^ok ' "$log"; } >"$1.failure"
	printf '%-28s %3d ok, %d not ok\n' "${2##*/}" "$good" "$bad"
	echo "$good $bad" >"$1.counts"
}

logs=$(mktemp -d) || exit 2
trap 'rm -rf "$logs"' EXIT
suites=("$@")
# Not with "&", under which a suite would ignore the signals that it tests.
for number in "${!suites[@]}"; do
	printf '%s\0' "$logs/$number" "${suites[number]}"
done | xargs -0 -r -n 2 -P "${TEST_JOBS:-$(nproc)}" bash -c "$(declare -f run_suite)"'; run_suite "$@"' -

passed=0
failed=0
for number in "${!suites[@]}"; do
	read -r good bad <"$logs/$number.counts" || good=0 bad=1
	[ ! -e "$logs/$number.failure" ] || cat "$logs/$number.failure"
	passed=$((passed + good))
	failed=$((failed + bad))
done
echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ] && [ "$passed" -gt 0 ]

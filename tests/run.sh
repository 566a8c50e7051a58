#!/bin/sh
# Runs the given test programs and scripts, with the tools on PATH, and adds up their results.
set -u

log=$(mktemp) || exit 2
trap 'rm -f "$log"' EXIT
passed=0
failed=0
for suite in "$@"; do
	CMOCKA_MESSAGE_OUTPUT=TAP TZ=UTC "$suite" >"$log" 2>&1 </dev/null
	status=$?
	good=$(grep -c '^ok ' "$log")
	bad=$(grep -c '^not ok ' "$log")
	# A crash, a leak or a suite that ran nothing is a failure too.
	if [ "$bad" -eq 0 ] && { [ "$status" -ne 0 ] || [ "$good" -eq 0 ]; }; then
		bad=1
	fi
	[ "$bad" -eq 0 ] || grep -v '^ok ' "$log"
	printf '%-28s %3d ok, %d not ok\n' "${suite##*/}" "$good" "$bad"
	passed=$((passed + good))
	failed=$((failed + bad))
done
echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]

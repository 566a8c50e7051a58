# shellcheck shell=bash
# Sourced by each suite, which defines functions named test_* and ends with run_tests.
# A test runs in an empty folder of its own, and stops at its first failing command.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export ROOT DATA=$ROOT/testdata TZ=UTC LC_ALL=C
# A sanitizer's report must not pass for a verdict of "invalid".
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 TSAN_OPTIONS=exitcode=99
unset REQUIRE_POWER GPU_METRICS_CSV

fail() {
	echo "$*"
	[ ! -s err ] || head -n 20 err
	exit 1
}

# run STATUS COMMAND...: leaves its output in the files out and err.
run() {
	local want=$1 got=0
	shift
	"$@" >out 2>err || got=$?
	[ "$got" -eq "$want" ] || fail "'$*' exited with $got, not $want: $(head -c 1500 out)"
}

# same GOT WANT
same() {
	[ "$1" = "$2" ] || fail "got '$1', want '$2'"
}

# has FILE PATTERN, lacks FILE PATTERN: extended regular expressions.
has() {
	grep -Eq -- "$2" "$1" || fail "$1 lacks /$2/: $(head -c 400 "$1")"
}

lacks() {
	! grep -Eq -- "$2" "$1" || fail "$1 has /$2/: $(grep -E -- "$2" "$1" | head -n 3)"
}

# json FILTER WANT [FILE]: compares what jq prints, compactly.
json() {
	same "$(jq -c "$1" "${3:-out}")" "$2"
}

# near FILTER WANT [FILE]: within a millionth.
near() {
	jq -e --argjson want "$2" "(($1) - \$want | fabs) <= 1e-6 * ([1, (\$want | fabs)] | max)" \
		"${3:-out}" >/dev/null || fail "$1 is $(jq -c "$1" "${3:-out}"), not $2"
}

# limit_file_size BLOCKS: for a subshell. Under "make coverage", the limit would cut the files of
# counts that all tests share, so these counts go to the test's folder.
limit_file_size() {
	export GCOV_PREFIX=$PWD/.counts
	ulimit -f "$1"
}

# Runs every test, or those whose name holds $ONLY.
run_tests() {
	local name folder status number=0 failures=0
	for name in $(compgen -A function test_ | grep -- "${ONLY:-}"); do
		folder=$(mktemp -d)
		(
			set -eu -o pipefail
			cd "$folder"
			"$name"
		) >"$folder.log" 2>&1 </dev/null
		status=$?
		number=$((number + 1))
		if [ "$status" -eq 0 ]; then
			echo "ok $number - $name"
		else
			echo "not ok $number - $name"
			sed 's/^/# /' "$folder.log"
			failures=$((failures + 1))
		fi
		rm -rf "$folder" "$folder.log"
	done
	[ "$failures" -eq 0 ]
}

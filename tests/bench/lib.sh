# shellcheck shell=bash
# What the benchmarks share. It leaves the caller in an empty folder, which is removed at the end.
set -eu -o pipefail
export LC_ALL=C TZ=UTC

here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
broken=0
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

# log SECONDS [AWK_OPTION...]: an amd-smi log of 8 GPUs.
log() {
	awk -v seconds="$1" "${@:2}" -f "$here/mi355x_log.awk"
}

# result SECONDS: a window that leaves ten seconds at either end of a log of that length.
result() {
	jq -n --argjson s "$1" '{benchmark_start_time_unix: 1790000010, duration: ($s - 20),
		benchmark_end_time_unix: (1790000000 + $s - 10), completed: 100,
		total_input_tokens: 100000, total_output_tokens: 100000}'
}

# quartile N FILE: of the numbers in the file. The second is the median.
quartile() {
	jq -s "sort | .[(length - 1) * $1 / 4 | floor]" "$2"
}

# spread FILE: the median of the seconds in the file, and the middle half of them.
spread() {
	printf '%7.3f s (%.3f to %.3f)' "$(quartile 2 "$1")" "$(quartile 1 "$1")" "$(quartile 3 "$1")"
}

# bound CONDITION WHAT: the benchmark goes on, so that all figures are seen, and fails at its end.
bound() {
	jq -en "$1" >/dev/null || {
		echo "BROKEN: $2: $1" >&2
		broken=1
	}
}

finish() {
	exit "$broken"
}

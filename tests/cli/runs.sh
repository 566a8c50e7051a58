# shellcheck shell=bash
# Invented runs for the suites of the analysis.

T0=1790000000

# log GPUS WATTS [MORE_NAMES MORE_CELLS]: a row a second for t = 0..60 and each g. WATTS and
# MORE_CELLS are awk expressions in t, g and n, a seeded noise in 0..39.
log() {
	awk -v t0="$T0" -v gpus="$1" -v more="${3:+,$3}" "BEGIN {
		print \"timestamp,gpu,socket_power\" more
		for (t = 0; t <= 60; t++)
			for (g = 0; g < gpus; g++) {
				seed = (seed + 7) * 16807 % 2147483647
				n = seed % 40
				print t0 + t \",\" g \",\" ($2) ${4:+\",\" ($4)}
			}
	}"
}

# Two ramps, 400 + 2t and 600 + 3t. From 10.5 to 50.5 their means are 461 W and 691.5 W.
# shellcheck disable=SC2034
RAMPS_J=46100
ramps() {
	log 2 '(2 + g) * (200 + t)'
}

# Writes bench.json, for the window from 10.5 to 50.5, changed by a jq filter if one is given.
bench() {
	jq -n --argjson t "$T0" "{benchmark_start_time_unix: (\$t + 10.5),
		benchmark_end_time_unix: (\$t + 50.5), duration: 40, completed: 10,
		total_input_tokens: 4000, total_output_tokens: 1000} | ${1:-.}" >bench.json
}

# cell T G TEXT: a filter that replaces one reading. In a log of two GPUs its line is 2T + G + 2.
cell() {
	awk -F, -v OFS=, -v t=$((T0 + $1)) -v g="$2" -v text="$3" '$1 == t && $2 == g { $3 = text } 1'
}

# judge STATUS [OPTION...]: power-window on log.csv and bench.json.
judge() {
	local status=$1
	shift
	[ -e bench.json ] || bench .
	run "$status" power-window log.csv --bench-result bench.json "$@"
}

# finding CODE FILTER WANT
finding() {
	json "[.findings[] | select(.code == \"$1\") | $2]" "$3"
}

warnings() {
	json '[.findings[] | select(.severity == "warning") | .code] | unique' "$1"
}

#!/bin/bash
# Whatever befalls a run, each way of reading it gives the right total, a doubt or a refusal.
#
#   GPW_SEED=N     other cases
#   GPW_CASES=N    how many
#   GPW_CASE=N     only that one
#   GPW_KEEP=DIR   keep each failing case, or the only one, under this absolute path
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/mishaps.sh
. "$ROOT/tests/cli/mishaps.sh"

SEED=${GPW_SEED:-1}
ROUTES=(folder operands pipe recursive archive match)

declare -a NAMES
declare -A HARM NEEDS TAGS
while read -r name harm needs tags; do
	[ -n "$name" ] || continue
	NAMES+=("$name")
	HARM[$name]=$harm NEEDS[$name]=${needs//[,-]/ } TAGS[$name]=${tags//[,-]/ }
done <<<"$MISHAPS"

# draw N: a number under N. It hashes a counter, since $RANDOM differs between versions of bash.
draw() {
	local x=$((++counter & 0xffffffff))
	x=$(((x >> 16 ^ x) * 0x45d9f3b & 0xffffffff))
	x=$(((x >> 16 ^ x) * 0x45d9f3b & 0xffffffff))
	REPLY=$(((x >> 16 ^ x) % $1))
}

pick() {
	draw $#
	shift "$REPLY"
	REPLY=$1
}

# fits MISHAP: whether the run has what it needs.
fits() {
	local need
	for need in ${NEEDS[$1]}; do
		case $need in
		hosts) [ "$hosts" -gt 1 ] ;;
		gpus) [ "$gpus" -gt 1 ] ;;
		csv) [[ $form == amd || $form == nvidia ]] ;;
		steady) [[ $stamps != fast && $stamps != slow_whole ]] ;;
		*) fail "$1 needs '$need', which is unknown" ;;
		esac || return 1
	done
}

# clashes MISHAP: whether it is chosen already, or shares a tag with one that is.
clashes() {
	local other tag
	for other in "${chosen[@]}"; do
		[ "$other" != "$1" ] || return 0
		for tag in ${TAGS[$1]}; do
			[[ " ${TAGS[$other]} " != *" $tag "* ]] || return 0
		done
	done
	return 1
}

# choose_run MISHAP: one that it can befall.
choose_run() {
	while :; do
		pick 1 2 2 3 && hosts=$REPLY
		pick 1 1 2 2 3 4 4 8 && gpus=$REPLY
		pick amd amd nvidia nvidia jsonl rocm && form=$REPLY
		pick whole whole fine fine slow slow_whole fast && stamps=$REPLY
		if fits "$1"; then break; fi
	done
	pick 0 2 && decimals=$REPLY
	pick numbers roles folders && layout=$REPLY
	draw 8000 && from=$((7000 + REPLY))
	draw 8000 && to=$((65000 + REPLY))
	seeds=()
	while [ ${#seeds[@]} -le "$hosts" ]; do
		draw 2147483646 && seeds+=($((REPLY + 1)))
	done
}

# choose_mishaps FIRST: most harmless ones stay among their like, so that false alarms show.
choose_mishaps() {
	local count gentle name
	chosen=("$1") harmless=true
	pick 1 2 2 3 3 && count=$REPLY
	pick none none none - && gentle=$REPLY
	while [ ${#chosen[@]} -lt "$count" ]; do
		pick "${NAMES[@]}" && name=$REPLY
		[[ ${HARM[$1]} != "$gentle" || ${HARM[$name]} == none ]] || continue
		if fits "$name" && ! clashes "$name"; then chosen+=("$name"); fi
	done
	for name in "${chosen[@]}"; do
		[ "${HARM[$name]}" = none ] || harmless=false
	done
}

# generate HOST [NAME=VALUE...]: see mishaps.awk.
generate() {
	local setting settings=()
	for setting in host="$1" seed="${seeds[$1]}" load="${seeds[hosts]}" gpus="$gpus" form="$form" \
		stamps="$stamps" decimals="$decimals" from="$from" to="$to" "${@:2}"; do
		settings+=(-v "$setting")
	done
	awk "${settings[@]}" -f "$ROOT/tests/cli/mishaps.awk"
}

# Makes the folder "run", and leaves its joules in $want.
build_run() {
	local roles=(prefill decode mixed) suffix=csv joules
	case $form in
	jsonl) suffix=jsonl ;;
	rocm) suffix=txt ;;
	esac
	want=0 logs=() others=()
	for ((host = 0; host < hosts; host++)); do
		case $layout in
		numbers) log=run/node$((host + 1)).$suffix ;;
		roles) log=run/power_${roles[host]}.$suffix ;;
		folders) log=run/node$((host + 1))/gpu_metrics.$suffix ;;
		esac
		[ -d "${log%/*}" ] || mkdir -p "${log%/*}"
		generate "$host" >"$log"
		joules=$(generate "$host" form=joules)
		want=$((want + joules)) logs+=("$log")
	done
	printf '{"benchmark_start_time_unix": %de-3, "benchmark_end_time_unix": %de-3, "duration": %de-3,
		"completed": 10, "total_input_tokens": 4000, "total_output_tokens": 1000}\n' \
		$((1790000000000 + from)) $((1790000000000 + to)) $((to - from)) >run/bench.json
}

apply_mishaps() {
	local name
	story=
	for name in "${NAMES[@]}"; do
		[[ " ${chosen[*]} " == *" $name "* ]] || continue
		draw ${#logs[@]}
		host=$REPLY log=${logs[REPLY]}
		story+=" $name($log)"
		"mishap_$name"
		applied[$name]=1
	done
}

# A refusal is an answer, but a crash is not.
tolerate() {
	"$@" 2>>"$route.err" || [ $? -le 2 ] || echo "$1 crashed" >>"$route.crash"
}

analyse() {
	local named=("${logs[@]}" "${others[@]}")
	case $route in
	folder) tolerate power-window run ;;
	operands) tolerate power-window --bench-result run/bench.json "${named[@]}" ;;
	pipe) tolerate smi-parse "${named[@]}" >samples &&
		tolerate power-window --bench-result run/bench.json <samples ;;
	recursive) tolerate power-window --recursive run ;;
	archive) tar -czf run.tar.gz run && tolerate power-window run.tar.gz ;;
	match) tolerate power-window --match '{initial}un/' --bench-result '{initial}un/b*.json' . ;;
	esac
}

# Leaves in $fault what is wrong with this route's answer, and counts a right total in $right.
judge_route() {
	local line got totals=()
	analyse >"$route.json"
	tolerate power-report --format prometheus "$route.json" >"$route.feed"
	while read -r line; do
		[[ $line != gpw_total_gpu_energy_j['{ ']* ]] || totals+=("${line##* }")
	done <"$route.feed"
	fault=
	if [ -e "$route.crash" ]; then
		fault=$(<"$route.crash")
	elif [ ${#totals[@]} -gt 1 ]; then
		fault="published several totals, ${totals[*]}, for $want J"
	elif [ ${#totals[@]} -eq 1 ]; then
		printf -v got %.0f "${totals[0]}"
		if ((200 * (got > want ? got - want : want - got) > want)); then
			fault="published $got J, not $want"
		else
			right=$((right + 1))
		fi
	elif "$harmless"; then
		fault="false alarm: $(head -n 1 "$route.err")"
	fi
}

# try_case NUMBER: it depends on the seed and its number alone. Mishaps take turns to come first.
try_case() {
	local first=${NAMES[$1 % ${#NAMES[@]}]} faults=
	counter=$SEED
	draw $((1 << 32)) && counter=$((REPLY + $1 * 4096))
	choose_run "$first"
	choose_mishaps "$first"
	build_run
	apply_mishaps
	for route in "${ROUTES[@]}"; do
		judge_route
		faults+=${fault:+$'\n'"  $route: $fault"}
	done
	if [ -n "$faults" ]; then
		failed=$((failed + 1))
		echo "seed $SEED, case $1: $hosts x $gpus GPUs, $form, $stamps stamps;$story$faults"
		echo "  again: GPW_SEED=$SEED GPW_CASE=$1 GPW_KEEP=\$PWD/build/mishaps" \
			"PATH=\$PWD/build/bin:\$PATH tests/cli/mishaps_test.sh"
	fi
	if [[ -n ${GPW_KEEP:-} && -n $faults${GPW_CASE:-} ]]; then
		mkdir -p "$GPW_KEEP"
		rm -rf "${GPW_KEEP:?}/$SEED-$1"
		cp -a . "$GPW_KEEP/$SEED-$1"
	fi
}

test_no_mishap_publishes_a_wrong_total() {
	local cases=${GPW_CASES:-$((2 * ${#NAMES[@]}))} number name failed=0 right=0
	local -A applied
	[ -z "${GPW_CASE:-}" ] || cases=1
	for ((number = 0; number < cases; number++)); do
		mkdir case
		cd case || return
		try_case "${GPW_CASE:-$number}"
		cd .. && rm -r case
	done
	[ "$failed" -eq 0 ] || fail "$failed of $cases cases failed"

	# Tools that refused everything, or a table that was never used, would prove nothing.
	[ "$cases" -ge ${#NAMES[@]} ] || return 0
	for name in $(compgen -A function mishap_); do
		[ -n "${applied[${name#mishap_}]:-}" ] || fail "$name was never applied"
	done
	[ $((5 * right)) -ge $((cases * ${#ROUTES[@]})) ] ||
		fail "only $right of $((cases * ${#ROUTES[@]})) answers were totals"
}

run_tests

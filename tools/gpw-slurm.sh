#!/bin/bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Runs the shards of "TOOL --recursive" as a Slurm job array, and merges them. See gpw-slurm(1).
set -u -o pipefail

usage() {
	cat <<-'END'
		Usage: gpw-slurm [OPTION...] power-window|power-audit [ARGUMENT...]
		Analyse many runs as a Slurm job array, and write what one machine would have written.

		  -n SHARDS   the number of tasks (16)
		  -t TASKS    the most that may run at once
		  -s OPTION   an option for sbatch; may be repeated
		  -w DIR      where the shards wait; every node must see it (~/.cache)
		  -o FILE     write to FILE, whole or not at all
		  -h, --help  show this help

		Example:
		  gpw-slurm -n 64 -s --cpus-per-task=4 -o all.jsonl power-window /data/sweeps

		Exit status: 0 all valid, 1 some run is invalid, 2 could not run, or a shard was lost.
	END
}

say() {
	printf 'gpw-slurm: %s\n' "$*" >&2
}

die() {
	say "$@"
	exit 2
}

# shellcheck disable=SC2317 # called by a trap
clean_up() {
	local job
	if [ -n "$waiter" ]; then
		IFS=';' read -r job _ <"$work/job" && scancel "$job"
		kill "$waiter"
		wait "$waiter"
	fi 2>/dev/null
	rm -rf -- "$work" ${partial:+"$partial"}
}

# A task writes its status last, so a task without one did not finish.
# shellcheck disable=SC2016 # the task expands these
write_task() {
	printf '#!/bin/bash\nshard=%q/$SLURM_ARRAY_TASK_ID\n' "$work"
	printf '%q --recursive --numbered --quiet --format json' "$1"
	printf ' -j "$((${SLURM_CPUS_PER_TASK:-1} > 256 ? 256 : ${SLURM_CPUS_PER_TASK:-1}))"'
	printf ' --shard "$SLURM_ARRAY_TASK_ID/%d"' "$shards"
	printf ' %q' "${@:2}"
	printf ' >"$shard.out" 2>"$shard.err"\necho $? >"$shard.status"\n'
}

# In the background, or a signal would not be handled until the job had ended.
run_array() {
	sbatch --job-name=gpw --output=/dev/null "${sbatch_options[@]}" --parsable --wait \
		--array="0-$((shards - 1))${throttle:+%$throttle}" "$work/task" >"$work/job" &
	waiter=$!
	wait "$waiter"
	waiter=
	[ -s "$work/job" ] || die "sbatch did not take the job; see its message above"
}

# Sets status to the worst of the shards'.
check_shards() {
	local i own
	status=0
	for ((i = 0; i < shards; i++)); do
		own=$(cat "$work/$i.status" 2>/dev/null)
		case $own in
		0) ;;
		1) status=1 ;;
		2)
			cat "$work/$i.err" >&2
			die "shard $i could not run, so nothing is written"
			;;
		*)
			cat "$work/$i.err" >&2 2>/dev/null
			die "shard $i of job $(cat "$work/job") was lost${own:+ with status $own};" \
				"check its limits with sacct, and that every node sees ${work%/*}"
			;;
		esac
	done
}

# Prints the number of runs. Fails unless each from 1 on is in exactly one shard.
count_runs() {
	local file
	for file in "$work"/*.out; do
		cut -f 1 "$file" | uniq
	done | sort -n | awk '$1 != NR { bad = 1 } END { print NR; exit bad || !NR }'
}

merge() {
	LC_ALL=C sort -m -s -n -k 1,1 "$work"/*.out | LC_ALL=C cut -f 2-
}

deliver() {
	if [ -z "$output" ] || { [ -e "$output" ] && [ ! -f "$output" ]; }; then
		[ -z "$output" ] || exec >"$output"
		merge
	else
		partial=$(dirname -- "$output")/.gpw-slurm.$$
		merge >"$partial" && mv -f -- "$partial" "$output"
	fi
}

shards=16 throttle='' output='' partial='' waiter='' sbatch_options=()
place=${XDG_CACHE_HOME:-${HOME:-.}/.cache}
[ "${1:-}" != --help ] || set -- -h
while getopts :n:t:s:w:o:h letter; do
	case $letter in
	n) shards=$OPTARG ;;
	t) throttle=${OPTARG:-none} ;;
	s) sbatch_options+=("$OPTARG") ;;
	w) place=$OPTARG ;;
	o) [ "$OPTARG" = - ] || output=$OPTARG ;;
	h)
		usage
		exit
		;;
	*) die "-$OPTARG is not an option, or needs a value; see 'gpw-slurm --help'" ;;
	esac
done
shift $((OPTIND - 1))

[[ $shards =~ ^[1-9][0-9]{0,5}$ ]] || die "-n is '$shards'; give a whole number from 1"
[[ ${throttle:-1} =~ ^[1-9][0-9]{0,5}$ ]] || die "-t is '$throttle'; give a whole number from 1"
[ $# -ge 2 ] || die "name a tool and its folders; see 'gpw-slurm --help'"
for argument in "${@:2}"; do
	case $argument in
	-o* | --output* | --shard*) die "leave out $argument; give -o and -n before the tool's name" ;;
	esac
done
[[ $1 != *power-audit || " $* " =~ \ --format[\ =]json\  ]] ||
	die "only JSON Lines can be merged; give power-audit --format json"
tool=$(command -v -- "$1") || die "$1 is not found; put it on PATH"
command -v sbatch >/dev/null || die "sbatch is not found; without Slurm, use $1 --recursive -j N"
mkdir -p -- "$place" && work=$(mktemp -d "$(realpath -- "$place")/.gpw-slurm.XXXXXX") || exit 2
trap clean_up EXIT
trap 'exit 2' HUP INT TERM

write_task "$tool" "${@:2}" >"$work/task" || exit 2
run_array
check_shards
runs=$(count_runs) ||
	die "the shards did not see the same runs; check that no run was added or removed meanwhile"
deliver || die "cannot write the output; check its folder and the free space"
say "$runs runs in $shards shards"
exit "$status"

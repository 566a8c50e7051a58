# shellcheck shell=bash
# Sourced by each suite of faults. sweep.c says what a sweep leaves behind.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../cli/lib.sh"
# shellcheck source=tests/cli/packages.sh
. "$ROOT/tests/cli/packages.sh"
# shellcheck source=tests/cli/perfetto.sh
. "$ROOT/tests/cli/perfetto.sh"

# strike FAULT COMMAND...: runs the command once for each step of the fault. It writes under o/.
strike() {
	STRUCK=$*
	rm -rf outcomes steps o
	mkdir -p before o
	FAULT=$1 LD_PRELOAD=$FAULT_LIBRARY ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 "${@:2}"
	[ "$(cat outcomes/0/status)" -le 1 ] || fail "$STRUCK: with no fault: $(cat outcomes/0/err)"
	[ -d outcomes/1 ] || fail "$STRUCK: no fault had any effect"
}

# each_outcome CHECK: CHECK gets the folder and the exit status of each outcome but the healthy one.
each_outcome() {
	local folder status bad=0
	for folder in outcomes/[1-9]*; do
		read -r status <"$folder/status"
		"$1" "$folder" "$status" && continue
		bad=1
		echo "$STRUCK: status $status at step $(sed -n "s/ ${folder#*/}\$//p" steps | xargs)"
		diff -r outcomes/0 "$folder" | grep '^[>O]' | cut -c 1-240 | head -n 4 || true
	done
	[ "$bad" -eq 0 ]
}

# same_file A B: both are absent, or both have the same bytes.
same_file() {
	[[ ! -e $1 && ! -e $2 ]] || cmp -s "$1" "$2"
}

# Each file that the run may have written is as it was before, or as a healthy run leaves it.
files_are_whole() {
	local name
	for name in "$1"/* outcomes/0/*; do
		name=${name##*/}
		[[ $name =~ ^(out|err|status)$ ]] || same_file "$1/$name" "before/$name" ||
			same_file "$1/$name" "outcomes/0/$name" || return 1
	done
}

# A fault that could be got round changed nothing but the messages.
is_as_healthy() {
	diff -rq -x err outcomes/0 "$1" >/dev/null
}

# is_refusal FOLDER STATUS PATTERN: it names the cause, and leaves no half of a file.
is_refusal() {
	[ "$2" -eq 2 ] && grep -Eiq "$3" "$1/err" && files_are_whole "$1" &&
		! compgen -G "$1/.gpw*" >/dev/null
}

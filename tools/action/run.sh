#!/bin/bash
# SPDX-License-Identifier: GPL-3.0-or-later
# The step of action.yml. It writes all that it can before it gates.
set -u -o pipefail
export LC_ALL=C

# What GitHub shows of each severity in one step.
most_shown=10
in_doubt='%0AThis puts the total in doubt.'

die() {
	echo "::error title=gpw::$*"
	exit 2
}

# arguments ARRAY TEXT: one for each line that is not blank.
arguments() {
	mapfile -t "$1" < <(sed 's/^[[:space:]]*//; s/[[:space:]]*$//; /^$/d' <<<"$2")
}

# The tools' messages name the runs' files, and such a name must not be taken for a command.
quietly() {
	local status=0 token=gpw$RANDOM$RANDOM$RANDOM$RANDOM
	"$@" 2>"$work/said" || status=$?
	[ ! -s "$work/said" ] || { echo "::stop-commands::$token" && cat "$work/said" && echo "::$token::"; }
	return "$status"
}

# Within a severity: doubts, then each code's first finding before any code's second, then joules.
rank() {
	awk -v in_doubt="$in_doubt" '{
		joules = match($0, /\([0-9]+ J at stake\)/) ? substr($0, RSTART + 1) + 0 : 0
		printf "%d\t%d\t%.0f\t%s\n", /^::error/ ? 0 : /^::warning/ ? 1 : 2, !index($0, in_doubt), joules, $0
	}' | sort -s -t $'\t' -k 1,2n -k 3,3nr | awk -F '\t' -v OFS='\t' '{
		match($4, /title=[a-z_0-9]+/)
		$3 = ++seen[$1, substr($4, RSTART, RLENGTH)]
	} 1' | sort -s -t $'\t' -k 1,1n -k 2,2n -k 3,3n | cut -f 4-
}

annotate() {
	awk -v most="$most_shown" '
		{ severity[NR] = $1; text[NR] = $0; total[$1]++ }
		END {
			for (i = 1; i <= NR; i++) {
				s = severity[i]
				if (++shown[s] < most || total[s] == most)
					print text[i]
				else if (shown[s] == most)
					printf "%s title=gpw::%d more of this severity are left out; see the step summary and the page\n",
						s, total[s] - most + 1
			}
		}'
}

# Sets compared to the status of power-compare.
compare() {
	quietly power-compare "${options[@]}" "${compare_options[@]}" --format markdown \
		-o "$work/comparison" -- "$GPW_BASE" "$GPW_RUNS"
	compared=$?
	case $compared in
	0) ;;
	1) echo '::error title=gpw::The energy regressed against the base; see the step summary' ;;
	3) echo '::warning title=gpw::The runs cannot tell whether the energy regressed; see the step summary' ;;
	*) echo '::error title=gpw::The runs could not be compared with the base; see the log' ;;
	esac >"$work/verdict"
}

report() {
	quietly power-report "${options[@]}" "$@" -- "$GPW_RUNS" || die 'A report could not be written; see the log'
}

options=() compare_options=()
arguments options "${GPW_OPTIONS:-}"
arguments compare_options "${GPW_COMPARE_OPTIONS:-}"
fail_on=${GPW_FAIL_ON:-doubt} output=${GPW_OUTPUT:-gpw-report} compared=0
[ -z "${GPW_BIN:-}" ] || PATH=$GPW_BIN:$PATH
[ -n "${GPW_RUNS:-}" ] || die 'The input runs is empty; name a folder of runs'
[[ $fail_on =~ ^(error|doubt|warning|never)$ ]] || die 'The input fail-on is not error, doubt, warning or never'
[[ $output != *[$'\r\n']* ]] || die 'The input output has several lines; name one folder'
command -v power-audit >/dev/null || die 'The tools of gpw are not on PATH; set the input bin to their folder'
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
quietly mkdir -p -- "$output" || die 'The folder for the page could not be made'
touch "$work/verdict" "$work/comparison"

quietly power-audit --recursive "${options[@]}" --format github -o "$work/findings" -- "$GPW_RUNS"
audited=$?
[ "$audited" -le 1 ] || die 'The runs could not be analysed; see the log'
[ -z "${GPW_BASE:-}" ] || compare
report -o "$work/summary"
report --format html -o "$output/energy.html"
report --format benchmark -o "$output/benchmark.json"
cat "$work/comparison" <(echo) "$work/summary" >>"${GITHUB_STEP_SUMMARY:-/dev/stdout}"
{ cat "$work/verdict" && rank <"$work/findings"; } | annotate

# github-action-benchmark throws on an empty feed.
feed=$output/benchmark.json
grep -q '"name"' -- "$feed" || feed=''
printf 'page=%s\nfeed=%s\n' "$output/energy.html" "$feed" >>"${GITHUB_OUTPUT:-/dev/null}"

[ "$compared" -ne 2 ] || exit 2
[ "$compared" -ne 1 ] || exit 1
case $fail_on in
never) ;;
error) exit "$audited" ;;
doubt) [ "$audited" -eq 0 ] && ! grep -qF "$in_doubt" "$work/findings" ;;
warning) [ "$audited" -eq 0 ] && ! grep -q '^::warning' "$work/findings" ;;
esac

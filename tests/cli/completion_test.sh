#!/bin/bash
# SPDX-License-Identifier: GPL-3.0-or-later
# The bash completion against the tools.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tools/completion.bash
. "$ROOT/tools/completion.bash"

# offers WORD...: what a tab after the last word offers; "<default>" is bash's own list of files.
offers() {
	local asked=''
	# shellcheck disable=SC2317 # the builtin works only under readline
	compopt() { asked="<$2>"; }
	COMP_WORDS=("$@")
	COMP_CWORD=$(($# - 1))
	_gpw || true
	echo "${COMPREPLY[*]}$asked"
}

test_every_tool_offers_every_option_of_its_help() {
	local tool
	for tool in "$ROOT"/tools/*.c; do
		tool=$(basename "$tool" .c)
		complete -p "$tool"
		"$tool" --help | sed '/^Examples:/,$d' |
			sed -En 's/^  (-., |    )(--[a-z0-9-]+).*/ \2/p' | tr -d '\n' >want
		same " $(offers "$tool" --)" "$(cat want)"
	done
	same "$(offers power-window --max-)" '--max-gap --max-missing --max-power'
}

test_values_follow_a_space_or_an_equals_sign() {
	same "$(offers power-audit --format '')" 'text json markdown github'
	same "$(offers power-report --format = h)" html
	same "$(offers power-window --method =)" 'trapezoid mean counter'
	same "$(offers smi-parse log.csv --tz Asia/Seo)" Asia/Seoul
	same "$(offers power-window --max-gap '')" ''
}

test_paths_are_left_to_bash() {
	same "$(offers power-window --bench-result r)" '<default>'
	same "$(offers power-window -o '')" '<default>'
	same "$(offers power-window --curve '')" '<default>'
	same "$(offers power-window --trace '')" '<default>'
	same "$(offers power-record -d '')" '<dirnames>'
}

test_the_words_that_no_help_lists_are_the_tools_own() {
	power-window --help | sed -n '/--window KIND/{N;s/^ *--window KIND *//;s/\n */ /p}' >kinds
	same "$(offers power-window --window '')" "$(sed 's/,//g; s/ or//; s/NAME//' kinds)"
	printf 'host,gpus,role\n,0-1,prefill\n,2-3,decode\n' >roles.csv
	run 0 power-window "$DATA/demo" --roles roles.csv
	same "$(offers power-compare --metric '' | tr ' ' '\n' | sort)" \
		"$(jq -r '.metrics | keys[], "duration_s"' out | sort)"
}

test_the_recorders_options_end_at_its_command() {
	same "$(offers power-record -d run --tr)" --trace
	same "$(offers power-record --dir = run --role p)" prefill
	[[ $(offers power-record -d run --trace smi-pars) == smi-parse* ]]
	[[ $(offers power-record -d run -- smi-pars) == smi-parse* ]]
	same "$(offers power-record -d run ./benchmark --tr)" '<default>'
}

test_gpw_slurm_hands_over_to_its_tool() {
	ln -s "$ROOT/tools/gpw-slurm.sh" gpw-slurm
	complete -p gpw-slurm
	same "$(offers ./gpw-slurm -)" '-n -t -s -w -o -h --help'
	same "$(offers ./gpw-slurm -w '')" '<dirnames>'
	same "$(offers ./gpw-slurm -n 4 -s --mem = 1G power-a)" power-audit
	same "$(offers ./gpw-slurm -n 4 power-audit --format j)" json
}

run_tests

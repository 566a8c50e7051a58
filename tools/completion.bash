# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Bash completion for gpw's tools. Options and their values are read from each tool's --help.

# Prints a line for each spelling of an option: "--format csv|text", "-o FILE", "--quiet".
_gpw_options() {
	local line pattern='^  (-[a-zA-Z]|  )(, |  )?(--[a-z0-9-]+)?( [^ ]+)?( |$)'
	while IFS= read -r line; do
		[[ $line != Example* ]] || break
		[[ $line =~ $pattern ]] || continue
		[[ ${BASH_REMATCH[1]} != -* ]] || echo "${BASH_REMATCH[1]}${BASH_REMATCH[4]}"
		[[ -z ${BASH_REMATCH[3]} ]] || echo "${BASH_REMATCH[3]}${BASH_REMATCH[4]}"
	done < <("${1/#\~\//$HOME/}" --help 2>/dev/null </dev/null)
}

# _gpw_value_of OPTION OPTIONS: prints what the option takes, if anything.
_gpw_value_of() {
	local name value
	while read -r name value; do
		[[ $name != "$1" ]] || echo "$value"
	done <<<"$2"
}

_gpw_offer() {
	mapfile -t COMPREPLY < <(compgen "$@")
}

# _gpw_offer_value OPTION VALUE TYPED. A file's name is left to bash, which knows how to quote it.
_gpw_offer_value() {
	local zones=${TZDIR:-/usr/share/zoneinfo}/tzdata.zi
	case "$1 $2" in
	*'|'*) _gpw_offer -W "${2//|/ }" -- "$3" ;;
	*' FILE' | *' LOG' | *' TRACE') compopt -o default ;;
	*' DIR') compopt -o dirnames ;;
	*' COMMAND') _gpw_offer -c -- "$3" ;;
	*' ZONE')
		zones=$(awk '/^Z / { print $2 } /^L / { print $3 }' "$zones" 2>/dev/null)
		_gpw_offer -W "$zones" -- "$3"
		;;
	'--window '*)
		_gpw_offer -W 'whole active stretches command kernels range:' -- "$3"
		[[ ${COMPREPLY[*]} != range: ]] || compopt -o nospace
		;;
	'--metric '*)
		_gpw_offer -W 'duration_s total_gpu_energy_j {avg,p75,p90}_{,total_gpu_}power_w
			joules_per_{successful_query,{input,output,total}_token}
			{prefill,decode}_{gpu_energy_j,avg_power_w}
			prefill_joules_per_input_token decode_joules_per_output_token' -- "$3"
		;;
	esac
}

# _gpw_operand FROM OPTIONS: prints the place of the first operand, or else of the cursor.
_gpw_operand() {
	local i
	for ((i = $1 + 1; i < COMP_CWORD; i++)); do
		case ${COMP_WORDS[i]} in
		--)
			i=$((i + 1))
			break
			;;
		=) i=$((i + 1)) ;;
		-*)
			[[ ${COMP_WORDS[i + 1]-} != = ]] || continue
			[[ -z $(_gpw_value_of "${COMP_WORDS[i]}" "$2") ]] || i=$((i + 1))
			;;
		*) break ;;
		esac
	done
	echo $((i < COMP_CWORD ? i : COMP_CWORD))
}

# _gpw_complete FROM: completes for the tool that is word FROM of the line.
_gpw_complete() {
	local tool=${COMP_WORDS[$1]} typed=${COMP_WORDS[COMP_CWORD]-}
	local before=${COMP_WORDS[COMP_CWORD - 1]} options value operand

	options=$(_gpw_options "$tool")
	operand=$(_gpw_operand "$1" "$options")
	# bash splits --format=json into three words.
	if [[ $typed == = ]]; then
		typed=
	elif [[ $before == = ]]; then
		before=${COMP_WORDS[COMP_CWORD - 2]}
	fi
	value=$(_gpw_value_of "$before" "$options")

	if [[ $tool == *gpw-slurm && $operand -lt $COMP_CWORD ]]; then
		[[ ${COMP_WORDS[operand]} != power-@(window|audit) ]] || _gpw_complete "$operand"
	elif [[ $tool == *power-record && ($operand -lt $COMP_CWORD || $before == --) ]]; then
		_gpw_complete_command "$operand"
	elif [[ $value ]]; then
		_gpw_offer_value "$before" "$value" "$typed"
	elif [[ $typed == -* ]]; then
		_gpw_offer -W "$(cut -d ' ' -f 1 <<<"$options")" -- "$typed"
	elif [[ $tool == *gpw-slurm ]]; then
		_gpw_offer -W 'power-window power-audit' -- "$typed"
	elif [[ $tool == *power-record ]]; then
		_gpw_complete_command "$operand"
	else
		compopt -o default
	fi
}

_gpw_complete_command() {
	if declare -F _command_offset >/dev/null; then
		_command_offset "$1"
	else
		[[ $1 -lt $COMP_CWORD ]] || _gpw_offer -c -- "${COMP_WORDS[COMP_CWORD]-}"
		compopt -o default
	fi
}

_gpw() {
	COMPREPLY=()
	_gpw_complete 0
}

complete -F _gpw gpw-slurm power-attribute power-audit power-compare power-record power-report \
	power-sample power-window smi-parse trace-normalize

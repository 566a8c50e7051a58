#!/bin/bash
# The manual and the README against the tools.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# rows_in_table PATTERN: counts the matches in the table of codes, wherever its lines break.
rows_in_table() {
	tr -d ' \t\n\134' <"$ROOT/src/base/codes.h" | grep -oE "$1" | wc -l
}

# counts FILE WANT: it has WANT lines, and WANT is above zero.
counts() {
	[ "$2" -gt 0 ] || fail "nothing was counted for $1"
	[ "$(wc -l <"$1")" -eq "$2" ] || fail "$1 has $(wc -l <"$1") lines, not $2"
}

# Leaves every finding code in the file codes.
list_codes() {
	sed -n 's/^\tX(\([a-z_]*\),.*/\1/p' "$ROOT"/src/base/codes.h >codes
	counts codes "$(rows_in_table ',(ERROR|WARNING|NOTE),')"
}

test_every_figure_is_explained_and_reaches_the_csv() {
	sed -n 's/^\t{ "\([a-z0-9_]*\)",.*/\1/p' "$ROOT"/src/judge/figures.c >figures
	power-report --format csv "$DATA/demo" | head -n 1 | tr , '\n' | sed '1,/^boundary_degenerate_rows$/d' >columns
	counts figures "$(wc -l <columns)"
	cat "$ROOT"/man/* >manual
	while read -r key; do
		has columns "^$key$"
		has manual "\b$key\b"
	done <figures
}

test_the_check_of_layers_refuses_an_include_of_a_later_stage() {
	cp -r "$ROOT/src" src
	run 0 "$ROOT/tools/check-layers.sh" src
	echo '#include "judge/result.h"' >>src/store/store.c
	run 1 "$ROOT/tools/check-layers.sh" src
	has err '^store/store.c:[0-9]+: store may not use judge'
}

test_every_finding_code_is_explained() {
	list_codes
	while read -r code; do
		has "$ROOT/man/gpw-findings.7" "^\.It .*\b$code\b"
	done <codes
}

# Only the suites of "make check" count, and neither their comments nor this file.
test_every_finding_code_is_named_by_a_test() {
	list_codes
	grep -hvE '^\s*(#|/?\*)' --exclude=manual_test.sh "$ROOT"/tests/cli/*_test.sh "$ROOT"/tests/unit/*_test.c |
		tr -cs a-z0-9_ '\n' | sort -u >words
	same "$(sort codes | comm -23 - words | xargs)" ''
}

test_the_warnings_that_put_a_total_in_doubt_are_starred() {
	sed -n 's/^\tX(\([a-z_]*\), [A-Z]*, true,.*/\1/p' "$ROOT"/src/base/codes.h | sort >doubts
	counts doubts "$(rows_in_table ',true,')"
	same "$(sed -n 's/^\.It .. \([a-z_]*\) No \*$/\1/p' "$ROOT"/man/* | sort)" "$(cat doubts)"
}

# described PAGE: the page names every word on standard input.
described() {
	local word count=0
	while read -r word; do
		has "$ROOT/man/$1" "^\.(It )?(Li|Ic) (.* )?$word( |$)"
		count=$((count + 1))
	done
	[ "$count" -gt 5 ]
}

test_every_column_and_key_is_described() {
	smi-parse "$DATA/demo/gpu_metrics.csv" | sed -n '1s/,/\n/gp' | described gpw-samples.5
	trace-normalize "$DATA/demo/kernel_trace.csv" | sed -n '1s/,/\n/gp' |
		described gpw-kernels.5
	trace-normalize --summary "$DATA/demo/kernel_trace.csv" | sed -n '1s/,/\n/gp' |
		described gpw-kernels.5
	power-window --curve --sha256 "$DATA/demo" | jq -r '[paths[] | strings] | unique[]' |
		grep -v '^[0-9]' | described gpw-result.5
}

test_every_option_in_the_manual_is_a_tools() {
	local tool option
	for tool in "$ROOT"/tools/*.c; do
		"$(basename "$tool" .c)" --help
	done >help
	grep -h '^\.It Fl' "$ROOT"/man/* | grep -oE 'Fl -[a-z0-9-]+' | cut -c 4- >named
	counts named "$(grep -h '^\.It ' "$ROOT"/man/* | grep -o 'Fl \\\?-' | wc -l)"
	while read -r option; do
		has help "^  (-., |    )-$option( |$)"
	done <named
}

test_every_option_is_in_the_manual() {
	local tool option
	for tool in "$ROOT"/tools/*.c; do
		tool=$(basename "$tool" .c)
		run 0 "$tool" --help
		# A page may leave the options that it shares to the page of a tool that it names.
		cat "$ROOT/man/$tool.1" >page
		sed -n 's/^\.Xr \([a-z-]*\) \([17]\).*/\1.\2/p' "$ROOT/man/$tool.1" | sort -u | while read -r other; do
			[ ! -e "$ROOT/man/$other" ] || cat "$ROOT/man/$other"
		done >>page
		sed -i 's/\\-/-/g' page
		sed -En 's/^  (-., |    )--([a-z0-9-]+).*/\2/p' out >options
		counts options "$(grep -cE '^ {1,8}-' out)"
		while read -r option; do
			has page "^\.It .*Fl (-|Fl )$option\b"
		done <options
	done
}

test_the_readme_shows_what_the_demo_prints() {
	run 0 "$ROOT/tools/demo.sh"
	# shellcheck disable=SC2016
	sed -n '/^`\{3\}console/,/^`\{3\}$/{/^`/d;p}' "$ROOT/README.md" >shown
	counts shown "$(awk '/^```/ { inside = /console/; next } { n += inside } END { print n + 0 }' "$ROOT/README.md")"
	same "$(grep -vxF -f out shown || true)" ''
}

test_the_demos_energy_is_the_trapezoid_sum() {
	cd "$DATA/demo"
	power-window gpu_metrics.csv --bench-result result.json >"$OLDPWD/out"
	# The window is from 8.5 to 44.5: an edge sample weighs 1/8 outside and 7/8 inside.
	sed 's/"[^"]*"//g' gpu_metrics.csv | awk -F, '/^1790/ { t = $1 - 1790000000
		sum += $11 * (t == 8 || t == 45 ? 1 / 8 : t == 9 || t == 44 ? 7 / 8 : t > 9 && t < 44) }
		END { printf "%.3f", sum }' >"$OLDPWD/want"
	cd "$OLDPWD"
	near .metrics.total_gpu_energy_j "$(cat want)"
	json '.boundary_degenerate_rows | add' 8
}

test_every_public_function_is_in_the_librarys_page() {
	grep -ohE '\bgpw_[a-z_]+\(' "$ROOT"/include/gpw/* | tr -d '(' | sort -u >declared
	has declared gpw_version
	sed -n 's/^\.Fn \(gpw_[a-z_]*\) .*[^ ,.]$/\1/p' "$ROOT/man/libgpw.3" | sort -u >listed
	same "$(cat listed)" "$(cat declared)"
}

test_the_librarys_example_compiles_against_the_public_headers() {
	sed -n '/^#include <gpw/,/^\.Ed/{/^\.Ed/d;s/\\e/\\/g;p}' "$ROOT/man/libgpw.3" >example.c
	read -ra cc <<<"${CC:-cc}"
	run 0 "${cc[@]}" -std=c11 -Wall -Werror -fsyntax-only -I"$ROOT/include" example.c
	has example.c gpw_analysis_open
}

test_the_short_help_is_one_screen_and_leads_to_the_rest() {
	local tool
	for tool in "$ROOT"/tools/*.c; do
		tool=$(basename "$tool" .c)
		run 0 "$tool" -h
		(($(wc -l <out) <= 24 && $(wc -L <out) <= 80)) || fail "$tool -h is over one screen"
		has out "^  .*$tool "
		has out "'$tool --help'"
		"$tool" --help >all
		[ "$(wc -L <all)" -le 80 ] || fail "$(awk 'length > 80' all)"
		same "$(grep -E '^ +-' out | grep -vxF -f all || true)" ''
		[ "$(grep -cE '^ +-' out)" -ge 4 ]
	done
}

run_tests

#!/bin/bash
# Drives the HTML report in headless Chromium. The tools are on PATH; CHROMIUM names another browser.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/../cli/lib.sh"
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"

if ! BROWSER=$(command -v "${CHROMIUM:-chromium}" chromium-browser google-chrome | head -n 1) ||
	[ -z "$BROWSER" ]; then
	echo "no Chromium on PATH; install the package chromium, or set CHROMIUM" >&2
	exit 2
fi

FLAGS=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
	--disable-component-update --disable-sync --enable-logging=stderr "--window-size=1200,900")
# Chromium refuses to start as root with its sandbox.
[ "$(id -u)" -ne 0 ] || FLAGS+=(--no-sandbox)

# browse CHECK [FLAG...]: runs that function of checks.js in a copy of the page of results.json.
browse() {
	run 0 power-report --format html results.json
	{
		cat out
		echo "<script>$(cat "$ROOT/tests/browser/checks.js")"
		echo "report($1);</script>"
	} >page.html
	run 0 timeout 60 "$BROWSER" "${FLAGS[@]}" "${@:2}" --user-data-dir="$PWD/profile" \
		--dump-dom "file://$PWD/page.html"
	lacks err ':CONSOLE'
	same "$(sed -n 's/.*<html[^>]* data-outcome="\([^"]*\)".*/\1/p' out)" passed
}

# The ramps, with no reading of GPU 0 on line 42.
one_run() {
	ramps | cell 20 0 N/A >log.csv
	judge 0 --curve --max-missing 5 --label model=small
	mv out results.json
}

# sweep [FILTER]: runs of 9, 100 and 20 J a token, and an invalid one.
sweep() {
	one_run
	jq -c "(([1, 9], [2, 100], [4, 20]) as [\$c, \$j] | .run = \"c\(\$c)\"
		| .labels.concurrency = \"\(\$c)\" | .metrics.joules_per_output_token = \$j
		| .benchmark_window.total_output_tokens *= \$c),
		(.run = \"broken\" | .power_valid = false | .reasons = [\"sampling_gap_exceeded\"])
		| ${1:-.}" results.json >sweep.json
	mv sweep.json results.json
}

test_hover_shows_watts_and_lines() {
	one_run
	browse hoverOnCurves
}

test_hover_shows_a_point_and_a_click_opens_its_run() {
	sweep
	browse hoverOnFrontier
}

test_a_click_sorts() {
	sweep
	browse sorting
}

test_hostile_text_runs_no_script() {
	# shellcheck disable=SC2016
	sweep '"\"></desc></title></svg><script>window.ran=1</script><img src=x onerror=window.ran=1>" as $x
		| .labels.model = $x | .run = $x | .curve.whole.gpus[0].gpu = $x | .curve.marks[].source = $x
		| .findings[].message = $x'
	browse hostileText
}

test_a_phone_needs_no_sideways_scrolling() {
	sweep '.labels.model = "m" * 200 | .findings[].source = "d/" * 100'
	browse phoneWidth
}

test_light_and_dark_are_legible() {
	one_run
	browse lightScheme --blink-settings=preferredColorScheme=1
	browse darkScheme --blink-settings=preferredColorScheme=0
}

test_printing_unfolds_the_runs() {
	sweep
	browse printing
}

run_tests

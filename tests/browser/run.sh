#!/bin/bash
# Drives the HTML report in headless Chromium. The tools are on PATH; CHROMIUM names another browser.
# The dollars in single quotes are jq's.
# shellcheck disable=SC2016 source=tests/cli/lib.sh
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

# open_page ARGUMENT...
open_page() {
	run 0 timeout 120 "$BROWSER" "${FLAGS[@]}" --user-data-dir="$PWD/profile" "$@"
	lacks err ':CONSOLE'
}

# check CHECK [FLAG...]: runs that function of checks.js in a copy of the page in the file out. The
# function gets the rows of log.csv, with seconds from the window's start. $HASH ends the address.
check() {
	{
		cat out
		echo "<script>$(cat "$ROOT/tests/browser/checks.js")"
		echo "report($1, ["
		[ ! -e log.csv ] || awk -F, -v t0="$T0" '$3 + 0 > 0 {
			printf "{time: %.3f, gpu: %d, watts: %d},\n", $1 - t0 - 10.5, $2, $3 }' log.csv
		echo "]);</script>"
	} >page.html
	open_page "${@:2}" --virtual-time-budget=5000 --dump-dom "file://$PWD/page.html${HASH:-}"
	same "$(sed -n 's/.*<html[^>]* data-outcome="\([^"]*\)".*/\1/p' out)" passed
}

# browse CHECK [FLAG...]: the same in the page of results.json.
browse() {
	run 0 power-report --format html results.json
	check "$@"
}

# Prints the page of results.json, and leaves the paper's text in page.txt.
print_page() {
	run 0 power-report --format html results.json -o page.html
	open_page --no-pdf-header-footer --print-to-pdf=page.pdf "file://$PWD/page.html"
	pdftotext -raw page.pdf page.txt
}

# keep STATUS [OPTION...]: makes results.json of log.csv.
keep() {
	judge "$@" --curve
	mv out results.json
}

# spiky GPUS SECONDS HZ: a noisy log with dips to 120 W, and a window of that length.
spiky() {
	awk -v t0="$T0" -v gpus="$1" -v seconds="$2" -v hz="$3" 'BEGIN {
		print "timestamp,gpu,socket_power"
		for (i = 0; i <= (seconds + 20) * hz; i++)
			for (g = 0; g < gpus; g++) {
				seed = (seed + 7) * 16807 % 2147483647
				printf "%.2f,%d,%d\n", t0 + i / hz, g, seed % 31 ? 600 + seed % 97 : 120
			}
	}' >log.csv
	bench ".benchmark_end_time_unix = .benchmark_start_time_unix + $2 | .duration = $2"
}

# variants FILTER: the results that a filter makes of one. It may use spends(J; TOKENS_PER_S).
variants() {
	ramps >log.csv
	judge 0
	jq -c "def spends(j; rate): .metrics.joules_per_output_token = j
		| .benchmark_window.total_output_tokens = 40 * rate; $1" out >results.json
}

# numbered COUNT: runs named r1, r2 and so on, which sort in that order.
numbered() {
	variants "range(1; $1 + 1) as \$i | .run = \"r\(\$i)\" | spends(1 + \$i % 7; \$i)"
}

# Two kinds of hardware at three sizes and three concurrencies, with points that lie close.
crowded() {
	variants '("MI300X", "MI355X") as $hardware | (2, 4, 8) as $tp | (8, 16, 32) as $c
		| .labels = {$hardware, tp: "\($tp)", concurrency: "\($c)"} | .run = "r"
		| ($c * $tp + if $hardware == "MI300X" then 100 else 108 end) as $rate
		| spends($tp * 600 / $rate; $rate)'
}

# The ramps, with no reading of GPU 0 on line 42.
one_run() {
	ramps | cell 20 0 N/A >log.csv
	keep 0 --max-missing 5 --label model=small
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

test_a_thinned_curve_tells_each_stretch_as_the_log_has_it() {
	spiky 8 1800 1
	keep 0
	browse stretchesAreTrue
}

test_a_thinned_curve_of_release_1_tells_each_sample_s_own_time() {
	spiky 8 1800 1
	judge 0 --curve
	jq 'del(.. | objects | .stretch_s, .mean_w)' out >results.json
	browse samplesAreTrue
}

test_a_long_spiky_run_is_a_band() {
	spiky 2 20000 1
	keep 0
	browse bands
}

test_the_keys_step_through_a_chart() {
	one_run
	browse keysOnCurves
}

test_the_keys_step_through_a_sweep() {
	sweep
	browse keysOnFrontier
}

test_a_click_among_close_points_opens_the_run_of_the_tip() {
	variants 'range(9) as $i | .run = "r\($i)" | spends(5 + $i % 3 / 25; 1000 + 3 * ($i / 3 | floor))'
	browse closePoints
}

test_each_of_16_gpus_can_be_read_and_singled_out() {
	log 16 '500 + 10 * g + t' >log.csv
	keep 0
	browse sixteenGpus
}

test_a_meter_is_called_a_meter() {
	seq 0 60 | awk '{ printf "Time,09-21-2026 14:%02d:%02d.000,Watts,%d.0,Volts,230.0\n",
		13 + (20 + $1) / 60, (20 + $1) % 60, 9402 + $1 }' >spl.txt
	bench .
	run 0 power-window spl.txt --bench-result bench.json --curve --tz UTC -o results.json
	browse meters
	# Release 1.0.0 did not store the kind.
	jq -c 'del(.device_kind) | .run = ("a", "b")' results.json >sweep.json
	mv sweep.json results.json
	browse meters
}

test_points_tell_their_configuration() {
	crowded
	browse namedPoints
	print_page
	same "$(grep -Eo 'MI3[05]+X +tp=[248] +c=[0-9]+' page.txt | sort -u | wc -l)" 18
}

test_a_printed_name_leads_to_its_own_point() {
	crowded
	browse namesLeadToTheirPoints
}

test_the_total_is_not_read_out_where_a_gpu_has_a_gap() {
	log 2 '500 + n' | awk -F, -v t0="$T0" '$2 != 1 || $1 < t0 + 22 || $1 > t0 + 40' >log.csv
	keep 1
	browse noTotalInAGap
}

test_a_link_opens_its_run_with_a_way_back() {
	numbered 1002
	HASH='#run-28' browse links
}

test_a_close_up_reaches_the_degenerate_rows() {
	spiky 2 40 50
	sed -i -E "s/^($((T0 + 8))\.50,0|$((T0 + 52))\.50,1),.*/\1,0/" log.csv
	keep 0
	browse degenerateRows
}

test_a_log_that_falls_short_of_the_window_is_marked() {
	ramps | awk -F, -v t0="$T0" 'NR == 1 || ($2 ? $1 <= t0 + 40 : $1 >= t0 + 15)' >log.csv
	keep 1
	browse shortfalls
}

test_samples_are_counted_as_the_audit_does() {
	one_run
	run 0 power-audit log.csv --bench-result bench.json --max-missing 5
	same "$(awk '$1 ~ /^[01]$/ { print $5 }' out | xargs)" '39 40'
	browse sampleCounts
}

test_a_phone_keeps_the_run_column_in_view() {
	sweep
	browse runColumn
}

test_a_large_sweep_prints_without_empty_pages() {
	numbered 300
	print_page
	# Each page has rows of the table, and each run is on paper once.
	same "$(awk -v RS='\f' '!/r[0-9]+ +valid/ { print NR }' page.txt)" ''
	same "$(grep -Ec 'r[0-9]+ +valid' page.txt)" 300
	# Runs that are printed whole follow each other, so only the last page may be nearly empty.
	sweep
	print_page
	has page.txt 'How it was measured'
	same "$(awk -v RS='\f' 'short { print short } { short = NF < 60 ? NR : 0 }' page.txt)" ''
}

test_a_ranking_is_a_plot_with_intervals() {
	variants '({full: [100, 500, 1000], low: [64, 400, 1000], "<img src=x>": [110, 550, 1100], few: [50]}
		| to_entries[]) as {$key, $value} | ($value | keys[]) as $c | .run = "\($key)/\($c)"
		| .labels = {cap: $key, concurrency: "\($c)"} | spends($value[$c]; 25)'
	run 0 power-compare --by cap --baseline full --format html results.json
	check ranking
}

run_tests

#!/bin/bash
# The curve in a result, and what can be said of the HTML page without a browser.
# The dollars in single quotes are jq's.
# shellcheck disable=SC2016 source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"

# page [FILE]: makes page.html of the results, by default those that judge left.
page() {
	cp "${1:-out}" results.json
	run 0 power-report --format html results.json
	mv out page.html
}

smaller_than() {
	[ "$(wc -c <page.html)" -lt "$1" ] || fail "the page has $(wc -c <page.html) bytes"
}

# variants FILTER: the results that a jq filter makes of one valid run. It may use spends(J; TOKENS_PER_S).
variants() {
	ramps >log.csv
	judge 0 --curve
	jq -c "def spends(j; rate): .metrics.joules_per_output_token = j
		| .benchmark_window.total_output_tokens = 40 * rate | .run = \"at\(rate)\"; $1" \
		out >variants.json
	page variants.json
}

test_a_short_curve_is_every_sample() {
	ramps >log.csv
	judge 0
	json 'has("curve")' false
	judge 0 --curve
	json '.curve.whole | [.from_s, .to_s, (.gpus[] | .gpu, .samples, (.time_s | length))]' \
		'[-2.5,42.5,"0",46,46,"1",46,46]'
	json '.curve.total | [.time_s[0], .power_w[0]]' '[-2.5,1040]'
	json '.curve.start_edge.gpus[0] | [.time_s[2:4], .power_w[2:4]]' '[[-0.5,0.5],[420,422]]'
	json '.curve.end_edge | [.from_s, .to_s]' '[37,43]'
	json '.curve | [.marks, .marks_left_out, .gpus_left_out]' '[[],0,0]'
}

test_a_day_of_eight_gpus_is_small_and_keeps_its_peaks() {
	awk -v t0="$T0" 'BEGIN {
		print "timestamp,gpu,socket_power"
		for (t = 0; t <= 86420; t++)
			for (g = 0; g < 8; g++) {
				seed = (seed + 7) * 16807 % 2147483647
				w = t == 5000 * (g + 1) ? 900 + g : t == 77777 ? 101 : 500 + seed % 40
				print t0 + t "," g "," w
			}
	}' >log.csv
	bench '.benchmark_end_time_unix = .benchmark_start_time_unix + 86400 | .duration = 86400'
	judge 0 --curve
	json '[.curve.whole.gpus[].power_w | max]' '[900,901,902,903,904,905,906,907]'
	json '[.curve.whole.gpus[].power_w | min] | unique' '[101]'
	json '.curve.total.power_w | min' 808
	json '[.curve.whole.gpus[].time_s | . == unique and length <= 804] | all' true
	json '.curve.end_edge.gpus[0] | .samples == (.time_s | length)' true
	page
	smaller_than 2000000
	# The stretches are of 300 s, and the peak at 39989.5 s is in the one around 40050 s.
	has page.html ' 40050,907 '
	has page.html 'are thinned'
}

test_a_thinned_curve_has_the_mean_of_each_stretch() {
	awk -v t0="$T0" 'BEGIN {
		print "timestamp,gpu,socket_power"
		for (t = 0; t <= 1820; t++)
			print t0 + t ",0," 100 + t
	}' >log.csv
	bench '.benchmark_end_time_unix = .benchmark_start_time_unix + 1800 | .duration = 1800'
	judge 0 --curve
	# The first stretch has 108 to 110 W, and the next one 111 to 115 W.
	json '.curve.whole.gpus[0] | [.samples, .stretch_s, .mean_w[:2], .time_s[:4], .power_w[:4]]' \
		'[1806,5,[109,113],[-2.5,-0.5,0.5,4.5],[108,110,111,115]]'
}

test_a_result_of_release_1_has_a_page() {
	page "$DATA/formats/result-1.json"
	has page.html 'W a GPU'
	has page.html '<th class=num>Samples</th>'
	has page.html 'data-value="36"'
}

test_a_thousand_gpus_say_what_is_left_out() {
	log 1000 'g == 617 ? 900 + n : 500 + n' | cell 30 333 N/A >log.csv
	judge 1 --curve
	json '.curve | (.whole.gpus | length) + .gpus_left_out' 1000
	json '.curve.whole.gpus | any(.gpu == "617")' true
	json '[.curve.marks[].gpu]' '["333"]'
	json '.curve.total.power_w | min > 500000' true
	page
	smaller_than 300000
	has page.html 'GPUs left out of the drawing, but in the total: 976'
	has page.html 'Left out: 968 more GPUs'
}

test_an_invalid_run_has_marks_with_lines_and_no_figures() {
	ramps | cell 20 0 N/A | cell 21 0 N/A | cell 52 1 0 |
		awk -F, -v t="$T0" '$2 == 1 && $1 > t + 29 && $1 < t + 35 { $0 = "" } 1' >log.csv
	judge 1 --curve
	json '[.curve.marks[] | [.kind, .gpu, .from_s, .to_s, .rows, .line]]' \
		'[["degenerate","1",41.5,41.5,1,107],["gap","1",18.5,24.5,0,73],["missing","0",9.5,10.5,2,42]]'
	page
	has page.html 'GPU 1: a gap of 6 s, ending at log.csv:73'
	has page.html 'GPU 0: 2 missing readings \(no number\), log.csv:42'
	has page.html 'GPU 1: 1 degenerate row \(0 W\), log.csv:107'
	has page.html 'longest of 6 s.*<code class=place>log.csv:73'
	has page.html 'What to do'
	lacks page.html 'class=figure|Energy, J'
}

test_a_run_without_samples_or_a_window_has_a_page() {
	ramps >log.csv
	bench '.benchmark_start_time_unix += 1000 | .benchmark_end_time_unix += 1000'
	judge 1 --curve
	json '.curve | [.total, .whole.gpus]' '[null,[]]'
	page
	has page.html 'No samples lie'
	bench 'del(.benchmark_start_time_unix)'
	judge 1 --curve
	json .curve null
	page
	has page.html 'No samples lie'
}

test_figures_errors_and_roles_are_shown() {
	variants '.uncertainty = {sampling_j: 461, timing_j: 92.2, sensor_gain_j: null}
		| .metrics += {decode_gpu_energy_j: 27660, decode_avg_power_w: 691.5,
			decode_joules_per_output_token: 27.66}'
	has page.html 'Energy</dt><dd class=figure>46.1&nbsp;<span class=unit>kJ'
	has page.html 'Sampling error.*±461.*\(1%\)'
	has page.html 'Timing error.*up to 92.2.*\(0.2%\)'
	has page.html 'Sensor gain error.*unknown'
	has page.html 'Decode.*691.5 W a GPU, 27.66 J per output token'
	lacks page.html Prefill
}

test_a_bare_sidecar_says_how_to_get_the_curve() {
	variants '{schema_version, power_valid, reasons, benchmark_window, per_gpu_energy_j, metrics}'
	has page.html 'power-window --curve'
	has page.html 'class=figure>46.1'
}

test_text_stays_text() {
	variants '"<img src=x onerror=\"a('\''b'\'')\">" as $x
		| .findings = [{code: $x, severity: $x, source: $x, line: $x, message: $x, hint: $x}]
		| .curve.marks = [{kind: "missing", gpu: $x, from_s: 1, to_s: 2, rows: 1, cause: $x, source: $x}]
		| .curve[]?.gpus?[]?.gpu = $x | .per_gpu_sample_counts[$x] = 1 | .inputs[].source = $x
		| .labels = {model: $x, concurrency: $x, isl: $x, ($x): $x} | .run = $x
		| ., (.labels.model = "other" | .power_valid = false | .reasons = [$x])'
	has page.html '&lt;img src=x onerror=&quot;a\(&#39;b&#39;\)&quot;&gt;'
	lacks page.html '<img|onerror="|https?:'
}

test_any_key_may_be_of_any_type() {
	variants '.curve.marks = [{kind: "gap", gpu: "0", from_s: 1, to_s: 9, rows: 0, line: 3}]
		| .curve.total += {stretch_s: 40, mean_w: [1, 2, 3]}
		| .findings = [{code: "c", severity: "note", joules_at_stake: 1}]
		| (paths | select(all(type == "string" or . == 0) and .[0] != "power_valid")) as $path
		| select($path[0] | test("curve|findings|uncertainty|labels|window$"))
		| setpath($path; null, "x", -1e308, 1e308, 1e-300, [[]], {a: {}})'
	# A page has room for the curves of only so many.
	split -l 100 variants.json part
	for part in part*; do
		page "$part"
		has page.html '</html>'
		lacks page.html 'no room|[=", >-](nan|inf)[%", <]'
	done
}

test_the_frontier_has_only_unbeaten_runs_beyond_doubt() {
	variants 'spends(2; 100), spends(5; 200), spends(3; 300), spends(4; 400),
		(spends(1; 500) | .in_doubt = true | .findings = [{code: "idle_gpus_included", severity: "warning"}]),
		(spends(0.777; 600) | .power_valid = false | .reasons = ["sampling_gap_exceeded"]),
		(spends(9; 50) | .labels.model = "other")'
	same "$(sed -n 's/.*class="point c[0-9]* \([a-z]*\)".*\(at[0-9]*\).*/\2 \1/p' page.html | sort | xargs)" \
		'at100 efficient at200 beaten at300 efficient at400 efficient at50 efficient at500 doubtful'
	has page.html 'class=reasons[^>]*><code>sampling_gap_exceeded'
	lacks page.html '0\.777'
}

test_a_long_sweep_keeps_the_curves_of_troubled_runs() {
	variants 'range(1100) as $i | spends(1; 1 + $i) | .labels.concurrency = "\($i)"
		| if $i == 990 then .power_valid = false | .curve.whole.gpus[0].gpu = "troubled" else . end'
	smaller_than 9000000
	has page.html 'the curves of [0-9]+ runs are left out'
	has page.html 'Details are left out after the first 1000 runs'
	has page.html 'GPU troubled'
}

test_a_gpu_in_doubt_is_drawn_among_many() {
	log 64 'g == 34 && t == 30 ? 0 : 500 + 3 * g + int(rand() * 9)' >log.csv
	judge 0 --curve
	json '[.in_doubt, (.curve.whole.gpus | any(.gpu == "34"))]' '[true,true]'
}

run_tests

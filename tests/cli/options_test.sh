#!/bin/bash
# No option is silently ignored: a bad value is refused, and one without effect gets a warning.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/packages.sh
. "$(dirname "$0")/packages.sh"

TRACE=$DATA/demo/kernel_trace.csv

# Leaves the ramps as log.csv and bench.json, as the folder runs/a, and as stored.json.
a_run() {
	ramps >log.csv
	bench .
	mkdir -p runs/a
	cp log.csv runs/a/gpu_metrics.csv
	cp bench.json runs/a
	power-window -q runs/a >stored.json
}

# refused PATTERN COMMAND...
refused() {
	run 2 "${@:2}"
	has err "$1"
	same "$(cat out)" ''
}

# warns OPTIONS COMMAND...: it exits 0, and just these options are said to have no effect.
warns() {
	run 0 "${@:2}"
	same "$(sed -n 's/^[a-z-]*: warning: --\([a-z0-9-]*\) .*has no effect.*/\1/p' err | xargs)" "$1"
}

test_a_bad_rule_or_reading_option_is_no_verdict() {
	local pattern option value
	a_run
	echo 'no devices' >junk
	while read -r pattern option value; do
		refused "$pattern" power-window runs/a "$option" "$value"
		refused "$pattern" power-audit --recursive runs "$option" "$value"
		refused "$pattern" power-report runs "$option" "$value"
		refused "$pattern" power-report stored.json "$option" "$value"
		refused "$pattern" power-compare runs runs/a "$option" "$value"
	done <<-'EOF'
		lower.id.first --gpus 3-1
		empty.item --gpus 0,,1
		cannot.hold --gpus 0-
		cannot.hold --gpus -1
		cannot.hold --gpus 0..3
		cannot.hold --gpus 0;1
		cannot.hold --gpus 0 1
		active.and.a.list --gpus 0,active
		Nowhere/Zone --tz Nowhere/Zone
		absent --identity absent
		junk --identity junk
		from.1.up --expected-num-gpus 0
		no.finding --accept no_such_code
		is.an.error --accept repeated_timestamps,sampling_gap_exceeded
	EOF
}

test_a_bad_window_trace_or_cluster_option_is_no_verdict() {
	local words
	a_run
	echo 'a,b,c' >junk
	echo "w,$T0,$((T0 + 9))" >windows.csv
	echo '{}' >agg.json
	while read -ra words; do
		refused "${words[0]}" power-window runs/a "${words[@]:1}"
		refused "${words[0]}" power-window --recursive runs "${words[@]:1}"
		refused "${words[0]}" power-window runs/a --agg-result agg.json \
			--validation-result side.json "${words[@]:1}"
	done <<-EOF
		one.edge --start $T0
		not.a.time --start noon --end $T0
		not.after --start $T0 --end $T0
		cannot.be --window all
		cannot.be --window range:
		keep.one --window whole --start $T0 --end $((T0 + 9))
		keep.one --window whole --windows windows.csv
		absent --windows absent
		junk --windows junk
		HOST=SECONDS --host-offset h=soon
		AGENT=GPU --gpu-map 2
		absent --roles absent
		junk:1 --roles junk
		absent --clock absent
		junk --clock junk
		give.one --clock junk --clock-offset-ns 1
		whole.number -j many
	EOF
	same "$(cat agg.json)" '{}'
	refused Nowhere smi-parse log.csv --tz Nowhere/Zone
	refused Nowhere trace-normalize "$TRACE" --tz Nowhere/Zone
}

test_a_bad_count_stays_a_verdict_in_place_of_powerx() {
	a_run
	echo '{}' >agg.json
	judge 0 --agg-result agg.json --expected-num-gpus 0
	json .reasons '["invalid_expected_gpu_count"]' power_validation_bench.json
}

test_the_check_leaves_a_pipe_unread() {
	a_run
	run 0 power-window log.csv --windows <(echo "w,$T0,$((T0 + 10))") \
		--roles <(printf ',0,prefill\n,1,decode\n')
	# The ramps' means over the first 10 s are 410 W and 615 W.
	near .metrics.total_gpu_energy_j 10250
	json .per_gpu_role '{"0":"prefill","1":"decode"}'
}

test_a_repeated_gpus_adds() {
	log 3 '(2 + g) * (200 + t)' >log.csv
	judge 0 --gpus 0 --gpus 1
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	json .rules.gpus '"0,1"'
	lacks err 'no effect'
	judge 0 --gpus active --gpus active
	judge 2 --gpus active --gpus 1
	judge 2 --gpus 1 --gpus active
	has err 'both active and a list'
	refused "cannot be 'x,1'" power-record -d run --gpus x --gpus 1 -- true
}

test_a_replaced_value_gets_a_warning() {
	a_run
	warns max-gap power-window runs/a --max-gap 2 --max-gap 5
	has err "'2' has no effect, since the later '5'"
	json .rules.max_gap_s 5
	warns label power-window runs/a --label a=1 --label ab=2 --label a=3
	warns format power-report stored.json --format csv --format markdown
	warns '' power-window runs/a --max-gap 2 --max-gap 2.0 --curve --curve --label a=1 --label b=1
	warns '' power-window runs/a --max-gap 2 --max-gap 5 -q
	run 2 power-record -d a -d b
	has err "warning: --dir 'a' has no effect"
}

test_an_option_without_its_companion_gets_a_warning() {
	a_run
	warns jobs power-window runs/a -j 2
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	warns '' power-window runs/a -j 2 -q
	warns '' power-window --recursive runs -j 2
	warns 'trace clock-offset-ns gpu-map' power-audit runs/a --trace "$TRACE" \
		--clock-offset-ns 1 --gpu-map 2=0
	printf 'kernel_name,start_ns,end_ns,clock,gpu\nk,%s000000000,%s000000000,unix,0\n' \
		$((T0 + 20)) $((T0 + 30)) >kernels.csv
	warns '' power-window log.csv --window kernels --trace kernels.csv --gpu-map 2=0
	warns '' power-attribute runs/a --trace kernels.csv
	warns 'tz header' trace-normalize "$TRACE" --tz UTC --header a,b --gpu-map 2=0
	warns '' trace-normalize kernels.csv --format perfetto --power log.csv --tz UTC
	warns require-power power-window runs/a --require-power
	warns fail-on power-window runs/a --best-effort --fail-on warning
	warns accept power-window runs/a --accept lines_skipped,frozen_readings
	# The status is still the verdict.
	judge 1 --expected-num-gpus 3 -j 2
	has err 'jobs has no effect'
}

test_an_option_that_the_format_cannot_show_gets_a_warning() {
	a_run
	warns 'curve sha256 label' power-audit runs/a --curve --sha256 --label a=1 --sensor-gain 1
	warns '' power-audit runs/a --curve --sha256 --label a=1 --format json
	warns sensor-gain power-audit runs/a --sensor-gain 1 --format github
	warns 'curve allow-warnings' power-report runs --curve --allow-warnings --label a=1
	warns '' power-report runs --format html --curve --sha256
	warns '' power-report runs --format prometheus --allow-warnings
}

test_an_option_that_the_input_has_no_use_for_gets_a_warning() {
	a_run
	warns 'gpus accept max-gap label tz' power-report stored.json --gpus 0 \
		--accept frozen_readings --max-gap 9 --label a=1 --tz UTC
	warns '' power-report stored.json runs --gpus 0 --label a=1
	warns interleave power-window runs/a --interleave 2
	warns interleave smi-parse log.csv --interleave 2
	warns interleave power-report runs --interleave 2
	cut -d, -f1,3 log.csv >no_ids.csv
	warns '' power-window no_ids.csv --bench-result bench.json --interleave 2 --host h
	smi-parse log.csv --host h >samples.csv
	warns host smi-parse samples.csv --host other
	warns 'logs-root expected-producer-sha' power-window log.csv --bench-result bench.json \
		--logs-root . --expected-producer-sha "$SHA"
	warns decode-gpus power-window log.csv --bench-result bench.json --decode-gpus 0
	dcgm
	warns 'interleave header decimal-mark power-column host' power-window . --interleave 2 \
		--header a,b --decimal-mark comma --power-column w --host h --logs-root LOGS
	native
	warns expected-producer-sha power-window . --power-column socket_power \
		--expected-producer-sha "$SHA"
}

test_an_option_that_could_have_mattered_gets_no_warning() {
	a_run
	warns '' power-window runs/a --accept frozen_readings --tz Asia/Seoul --max-missing 5 \
		--date-order dmy --decimal-mark point --max-power 900 --fail-on warning
	echo '{}' >agg.json
	warns '' power-window --csv log.csv --bench-result bench.json --agg-result agg.json \
		--expected-num-gpus 2 --validation-result side.json --require-power
	# A shard with no run, or a log that cannot be read, shows nothing about the options.
	warns '' power-window --recursive runs --shard 0/999 --interleave 2
	warns '' power-window absent.csv --bench-result bench.json --interleave 2 --best-effort
}

# GPU 1 idles at about 80 W.
a_run_in_doubt() {
	log 2 'g ? 80 + n / 10 : 400 + 2 * t' >log.csv
}

test_accept_clears_a_doubt_and_is_recorded() {
	a_run_in_doubt
	judge 0
	json '[.in_doubt, .rules.accepted]' '[true,[]]'
	mv out doubted.json
	judge 0 --accept frozen_readings
	json .in_doubt true
	judge 0 --accept idle_gpus_included,frozen_readings --accept idle_gpus_included --fail-on warning
	json '[.in_doubt, .rules.accepted]' '[false,["idle_gpus_included","frozen_readings"]]'
	finding idle_gpus_included .severity '["note"]'
	json .metrics "$(jq -c .metrics doubted.json)"
}

# is_fed FILTER true|false: whether the result in result.json, changed so, reaches the feed.
is_fed() {
	jq "$1" result.json >changed.json
	run 0 power-report --format benchmark changed.json
	json 'length > 0' "$2"
}

test_reports_trust_a_stored_doubt_and_work_out_an_absent_one() {
	a_run_in_doubt
	judge 0
	mv out result.json
	is_fed . false
	is_fed '.in_doubt = false' true
	is_fed 'del(.in_doubt)' false
	has err idle_gpus_included
	ramps >log.csv
	judge 0
	mv out result.json
	is_fed '.in_doubt = true' false
	is_fed 'del(.in_doubt)' true
}

run_tests

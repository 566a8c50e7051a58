#!/bin/bash
# power-window in PowerX's place: the sidecar, and the patch of the aggregate.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"

drop_in() {
	local status=$1
	shift
	[ -e gpu_metrics.csv ] || ramps >gpu_metrics.csv
	bench .
	run "$status" power-window --bench-result bench.json --agg-result agg.json --expected-num-gpus 2 "$@"
}

test_no_other_byte_changes() {
	printf '\357\273\277{"avg_power_w":1,"id":1750000000123456789,"power_valid":7,"x":{"avg_power_w":NaN},"y":5.0,"power_audit":{}}\r\n' >agg.json
	chmod 640 agg.json
	: >gpu_metrics.csv
	drop_in 0
	printf '\357\273\277{"id":1750000000123456789,"power_valid":0,"x":{"avg_power_w":NaN},"y":5.0,"power_metric_schema_version":2}\r\n' | cmp - agg.json
	same "$(stat -c %a agg.json)" 640
	has err 'telemetry_file_empty.*power_validation_bench.json'
}

test_patching_twice_is_patching_once() {
	printf '{\n    "model": "m"\n}' >agg.json
	drop_in 0 --audit-summary
	same "$(wc -l <out)" 1
	has agg.json '^    "total_gpu_energy_j": 46100.0,$'
	json '[.power_valid, .power_invalid_reasons, .power_audit]' \
		'[1,[],{"source":"power_validation_bench.json","window_start_unix":1790000010.5,"window_end_unix":1790000050.5,"expected_gpu_count":2,"observed_gpu_count":2,"sample_count":92,"max_sample_gap_s":1,"observed_gpu_ids":["0","1"]}]' agg.json
	cp agg.json once
	drop_in 0 --audit-summary
	cmp agg.json once
}

test_strictness() {
	echo '{}' >agg.json
	ramps | cell 30 0 N/A >gpu_metrics.csv
	drop_in 0
	drop_in 1 --require-power
	REQUIRE_POWER=Yes drop_in 1
	REQUIRE_POWER=0 drop_in 0
	json .reasons '["invalid_power_sample"]' power_validation_bench.json
}

test_an_aggregate_that_cannot_be_patched_stays_whole() {
	drop_in 1 --require-power --validation-result deep/er/side.json
	json '[.reasons, .metrics]' '[["aggregate_result_missing"],{}]' deep/er/side.json
	for text in '[]' '{"a": 1' '{} {}' ''; do
		printf %s "$text" >agg.json
		drop_in 0
		json .reasons '["aggregate_result_unwritable"]' power_validation_bench.json
		same "$(cat agg.json)" "$text"
	done
}

test_an_unwritable_sidecar_fails_only_a_strict_run() {
	echo '{}' >agg.json
	drop_in 0 --validation-result /dev/full --audit-summary
	json .power_invalid_reasons '["validation_artifact_unavailable"]' agg.json
	drop_in 1 --validation-result /dev/full --require-power
}

test_a_failed_analysis_leaves_no_stale_figure() {
	echo '{"power_valid": 1, "total_gpu_energy_j": 5}' >agg.json
	head -c 17000000 /dev/zero | tr '\0' x >gpu_metrics.csv
	drop_in 0
	json . '{"power_valid":0,"power_metric_schema_version":2}' agg.json
	json .reasons '["aggregation_internal_error"]' power_validation_bench.json
}

test_the_wrappers_variable_names_the_log() {
	echo '{}' >agg.json
	log 2 100 >other.csv
	GPU_METRICS_CSV=other.csv drop_in 0
	json .total_gpu_energy_j 8000 agg.json
	GPU_METRICS_CSV=absent.csv drop_in 0
	json .total_gpu_energy_j "$RAMPS_J" agg.json
}

test_patches_at_once_keep_the_file_and_its_link() {
	echo '{"keep": [1, 2]}' >real.json
	ln -s real.json agg.json
	drop_in 0
	cp real.json want
	for i in 1 2 3 4 5 6; do
		power-window --bench-result bench.json --agg-result agg.json --validation-result "$i.json" -q &
	done
	wait
	cmp real.json want
	[ -L agg.json ]
}

test_a_sidecar_replaces_no_file_of_the_run() {
	mkdir r
	ramps >r/gpu_metrics.csv
	bench .
	mv bench.json r
	run 2 power-window r --validation-result r/gpu_metrics.csv
	has err 'would replace an input'
	ramps | cmp - r/gpu_metrics.csv
}

run_tests

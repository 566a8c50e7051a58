# shellcheck shell=bash
# PowerX's native and DCGM packages, invented here. Prefill draws 461 W, and decode 691.5 W.
# shellcheck disable=SC2034 # the suites use the variables
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"

unset POWER_ARTIFACT_DIR POWER_PRODUCER_SHA POWER_RESULT_ROOT
SHA=0123456789012345678901234567890123456789
NODE=LOGS/native_power/node-1
MANIFEST=LOGS/power/manifest.json
SAMPLES=LOGS/power/samples.csv
WINDOW=LOGS/power/windows/c8.json

# node RANK ROLE VENDOR: it has two GPUs, and used the one whose index is its rank.
node() {
	local folder=LOGS/native_power/node-$1 end
	mkdir -p "$folder"
	ramps >"$folder/gpu_metrics.csv"
	for end in '' _end; do
		if [ "$3" = amd ]; then
			echo "[{\"gpu\":0,\"uuid\":\"u$1a\"},{\"gpu\":1,\"uuid\":\"u$1b\"}]" \
				>"$folder/gpu_metrics_devices$end.json"
		else
			printf 'index, uuid\n0, u%sa\n1, u%sb\n' "$1" "$1" >"$folder/gpu_metrics_identity$end.csv"
		fi
	done
	jq -n "{schema_version: 1, collector: \"inferencex-native-smi\", vendor: \"$3\", node: \"n$1\",
		rank: $1, role: \"$2\", selected_gpu_indices: [$1], expected_num_nodes: 2, job_id: \"7\",
		collector_revision: \"r1\", clock_source: \"utc_ntp\", clock_synchronized: true,
		collection_start_unix: $T0, collection_end_unix: ($T0 + 60), lifecycle: \"complete\",
		collector_exit_code: 0}" >"$folder/manifest.json"
}

native() {
	rm -rf LOGS
	POWER_DIR=LOGS/native_power
	bench .
	node 0 prefill amd
	node 1 decode nvidia
}

dcgm() {
	rm -rf LOGS
	POWER_DIR=LOGS/power
	mkdir -p LOGS/power/windows
	bench '.max_concurrency = 8'
	cp bench.json LOGS/c8.json
	ramps | awk -F, -v t0="$T0" '
		NR == 1 { print "schema_version,timestamp_unix,scrape_seq,hostname,gpu_index,gpu_uuid,power_w" }
		NR > 1 { print "1," $1 ".0," $1 - t0 ",h" $2 ",0,u" $2 "," $3 }' >"$SAMPLES"
	jq '{schema_version: 1, clock_source: "head_node_unix_clock", benchmark_type: "custom",
		concurrency: 8, status: "completed", reason: null, result_path: "c8.json",
		benchmark_start_time_unix, benchmark_end_time_unix, duration}' bench.json >"$WINDOW"
	jq -n --arg sha "$SHA" --argjson t "$T0" '{benchmark_type: "custom", concurrency: 8} as $w | {
		schema_version: 1, producer: "srt-slurm.dcgm-power", producer_git_commit: $sha, unit: "W",
		status: "complete", source_metric: "m", power_scope: "s", started_at_unix: $t,
		timestamp_source: "head_node_unix_clock", stopped_at_unix: ($t + 60), required: true,
		sample_interval_seconds: 1, request_timeout_seconds: 2, scrape_count: 61,
		sample_row_count: 122, reason_codes: [], publication_valid: true, artifact_errors: [],
		dcgm_exporter: {container_image_resolved: "x", container_image_sha256: "abc"},
		expected_devices: [0, 1] | map({hostname: "h\(.)", gpu_index: 0, assignments: [{
			worker_role: ["prefill", "decode"][.], worker_index: 0, worker_process: 0,
			het_group: null}]}),
		observed_devices: [0, 1] | map({hostname: "h\(.)", gpu_index: 0, gpu_uuids: ["u\(.)"],
			first_sample_time_unix: $t, last_sample_time_unix: ($t + 60)}),
		expected_windows: [$w],
		window_validations: [$w + {window_file: "windows/c8.json", power_coverage_valid: true,
			reason_codes: [], per_device_max_sample_gap_seconds: {"h0/u0": 1, "h1/u1": 1}}]}' \
		>"$MANIFEST"
}

# change FILE FILTER
change() {
	jq "$2" "$1" >changed
	mv changed "$1"
}

package() {
	run "$1" power-window --power-dir "$POWER_DIR" --bench-result bench.json --prefill-gpus 1 \
		--decode-gpus 1 --expected-producer-sha "$SHA" "${@:2}"
}

is_healthy() {
	package 0
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	near .metrics.prefill_joules_per_input_token 4.61
	near .metrics.decode_avg_power_w 691.5
}

# is_invalid REASONS [OPTION...]: the reasons start so.
is_invalid() {
	package 1 "${@:2}"
	jq -r '.reasons | join(" ")' out >reasons
	has reasons "^$1"
	json .metrics '{}'
}

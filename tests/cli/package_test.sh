#!/bin/bash
# PowerX's native and DCGM packages.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/packages.sh
. "$(dirname "$0")/packages.sh"



# node_is_invalid FILTER REASONS
node_is_invalid() {
	native
	change "$NODE/manifest.json" "$1"
	is_invalid "$2"
}

detail() {
	is_invalid native_node_invalid
	json '.node_errors | map(.node + " " + .detail)' "[\"node-1 $1\"]"
}

# fails CODE: among the failures of a DCGM package. Leaves a fresh one.
fails() {
	is_invalid 'package_recompute_invalid producer_verdict_mismatch'
	jq -r '.failures[]' out >failures
	has failures "^$1"
	dcgm
}

test_native_package() {
	native
	is_healthy
	json 'keys_unsorted | [.[1], .[8], .[18]]' '["telemetry_kind","nodes","metrics"]'
	json .per_gpu_role '{"u0a":"prefill","u1b":"decode"}'
	json '.nodes[1].telemetry_sha256' "\"$(sha256sum <"$NODE/gpu_metrics.csv" | cut -c1-64)\""
	json .benchmark_result_sha256 "\"$(sha256sum <bench.json | cut -c1-64)\""
	ramps | cell 30 0 N/A >"$NODE/gpu_metrics.csv"
	is_healthy
	ramps | cell 30 1 N/A >"$NODE/gpu_metrics.csv"
	is_invalid 'invalid_power_sample$'
	finding invalid_power_sample '[.gpu, .line]' '[["u1b",63]]'
	ramps | grep -v ,1, >"$NODE/gpu_metrics.csv"
	is_invalid 'expected_gpu_count_mismatch$'
	is_invalid 'device_absent_from_window$' --gpus active
}

test_native_times_are_utc() {
	native
	ramps | awk -F, -v t0="$T0" 'NR == 1; NR > 1 { t = $1 - t0 + 20
		printf "2026-09-21 14:%d:%02d,%s,%s\n", 13 + t / 60, t % 60, $2, $3 }' >"$NODE/gpu_metrics.csv"
	TZ=JST-9 is_healthy
}

test_native_manifests() {
	node_is_invalid '.lifecycle = "failed"' 'native_collector_incomplete$'
	node_is_invalid '.collector_exit_code = 1' 'native_collector_incomplete$'
	node_is_invalid '.clock_synchronized = false' 'native_clock_not_synchronized$'
	node_is_invalid '.collection_end_unix -= 10' 'native_collection_window_mismatch$'
	node_is_invalid '.expected_num_nodes = 3' 'native_node_topology_mismatch$'
	node_is_invalid '.node = "n0"' native_node_topology_mismatch
	node_is_invalid '.job_id = "8"' 'native_run_identity_mismatch$'
	node_is_invalid '.collector_revision = ""' 'native_run_identity_mismatch$'
	node_is_invalid '.role = "prefill"' 'native_role_gpu_count_mismatch$'
}

test_native_requests() {
	native
	is_invalid native_mixed_aggregate_role_topology --aggregate-gpus 1
	package 2 --prefill-gpus -1
	has err 'prefill-gpus cannot be -1'
	echo '{}' >agg.json
	package 0 --prefill-gpus -1 --agg-result agg.json
	json '.reasons[0]' '"invalid_expected_gpu_count"' power_validation_bench.json
	mkdir LOGS/power
	is_invalid 'several_power_packages$'
	rm -r LOGS/power "$NODE"
	is_invalid 'native_node_topology_mismatch native_role_gpu_count_mismatch expected_gpu_count_mismatch$'
	rm -r LOGS
	is_invalid native_manifests_missing
}

test_native_identities() {
	native
	sed -i s/u1b/other/ "$NODE/gpu_metrics_identity_end.csv"
	is_invalid 'native_device_identity_changed$'
	native
	sed -i s/u1b/u0a/ "$NODE"/gpu_metrics_identity*
	is_invalid native_duplicate_physical_gpu
	native
	echo "$((T0 + 900)),7,100" >>"$NODE/gpu_metrics.csv"
	is_invalid 'native_unknown_device_index$'
	finding native_unknown_device_index .line '[124]'
}

test_native_nodes_that_are_abandoned() {
	local pair
	for pair in .rank=0:invalid_native_manifest '[]:invalid_native_manifest' \
		.node=1:invalid_native_run_identity '.vendor="x":unsupported_native_vendor' \
		'.selected_gpu_indices=[1,1]:invalid_native_gpu_selection' \
		'.selected_gpu_indices=[5]:device_identity_missing'; do
		native
		change "$NODE/manifest.json" "${pair%:*}"
		detail "${pair#*:}"
	done
	for pair in 'identity.csv:s,u1b,N/A,:invalid_device_identity' \
		identity.csv:s/u1b/u1a/:duplicate_device_identity \
		metrics.csv:s/socket_power/fan/:native_telemetry_columns_missing; do
		native
		sed -i "$(cut -d: -f2 <<<"$pair")" "$NODE"/*"${pair%%:*}"
		detail "${pair##*:}"
	done
	rm "$NODE/gpu_metrics.csv"
	is_invalid native_node_invalid
	json '.node_errors[0].type' '"FileNotFoundError"'
}

test_dcgm_package() {
	dcgm
	touch LOGS/power/windows/.hidden
	is_healthy
	json 'keys_unsorted | [.[3], .[7], .[18]]' '["failures","selected_window","metrics"]'
	json .per_gpu_role '{"h0/u0":"prefill","h1/u1":"decode"}'
	json '[.package_integrity_valid, .selected_window.metrics == .metrics]' '[true,true]'
	echo '{}' >agg.json
	package 0 --agg-result agg.json --audit-summary
	json '.power_audit | [.producer_sha, .exporter_image_sha256]' "[\"$SHA\",\"abc\"]" agg.json
	near .prefill_gpu_energy_j 18440 agg.json
}

test_dcgm_versions_and_unused_columns() {
	dcgm
	sed -i '1s/$/,gpu_util_pct,sm_active/; 2,$s/^1\(.*\)/2\1,,7/' "$SAMPLES"
	is_healthy
	sed -i '1s/$/,temperature_c/; 2,$s/^2\(.*\)/3\1,60/' "$SAMPLES"
	is_healthy
}

test_dcgm_blank_values_count_only_in_the_window() {
	dcgm
	sed -i '4s/[0-9]*$/140737488355328/; 6s/[0-9]*$/-1/' "$SAMPLES"
	is_healthy
	sed -i '60s/[0-9]*$/140737488355328/' "$SAMPLES"
	is_invalid 'invalid_power_sample$'
	finding invalid_power_sample .line '[60]'
}

test_dcgm_samples() {
	local pair
	dcgm
	for pair in 1s/power_w/watts/:samples_csv_header_mismatch '9s/$/,1/:samples_csv_malformed' \
		9s/^1/2/:samples_csv_malformed '60s/[0-9]*$/-1/:samples_csv_malformed' \
		9p:duplicate_sample_row "9s/$((T0 + 3))/$T0/:timestamp_non_monotonic" \
		/h1/d:expected_device_missing 9s/h1,0,u1/h2,0,u2/:unexpected_device \
		9s/u1/u2/:gpu_uuid_changed s/u1/u0/:gpu_uuid_changed 40,50d:sample_gap_exceeded \
		2,30d:measurement_window_not_bracketed; do
		sed -i "${pair%:*}" "$SAMPLES"
		fails "${pair#*:}"
	done
	rm "$SAMPLES"
	fails samples_csv_missing
	sed -i 9p "$SAMPLES"
	package 1
	finding package_recompute_invalid .line '[10]'
}

test_dcgm_manifest() {
	local pair
	dcgm
	for pair in '.unit="mW"@manifest_field_invalid: unit' \
		'.clock_sync_failures=["h0"]@clock_sync_unverified' \
		'.reason_codes=["exporter_exited"]@exporter_exited' \
		'.reason_codes=["exporter_launch_failed"]@exporter_launch_failed' \
		'.expected_devices[0].assignments+=.expected_devices[1].assignments@conflicting_worker_roles' \
		'.expected_devices[0].assignments|=.+[.[0]|.het_group=1]@conflicting_het_groups' \
		'.expected_devices|=.+.@duplicate_expected_device' \
		'.expected_windows|=.+.@duplicate_expected_window' \
		'.sample_row_count=1@stored_evidence_mismatch: sample_row_count' \
		'.scrape_count=60@stored_evidence_mismatch: scrape_count' \
		'.observed_devices|=reverse@stored_evidence_mismatch: observed_devices' \
		'.window_validations=[]@stored_evidence_mismatch: window_validations' \
		'.artifact_errors=[1]@stored_evidence_mismatch: artifact_errors'; do
		change "$MANIFEST" "${pair%@*}"
		fails "${pair#*@}"
	done
	change "$MANIFEST" '.required = false | .reason_codes = ["exporter_launch_failed"]'
	is_healthy
}

test_dcgm_windows() {
	local pair
	dcgm
	for pair in '.reason="x":malformed' '.result_path="../c8.json":result_path_invalid' \
		'.result_path="c9.json":result_path_invalid' .concurrency=9:unexpected \
		.concurrency=9:missing '.status="failed"|.reason="x":incomplete' \
		'.result_path="a/c8.json":result_missing' .duration=40.1:result_mismatch \
		.duration=50:clock_mismatch; do
		change "$WINDOW" "${pair%:*}"
		fails "measurement_window_${pair#*:}"
	done
	ln -s c8.json LOGS/power/windows/link.json
	fails measurement_window_artifact_path_invalid
	jq '.result_path = "twin.json"' "$WINDOW" >LOGS/power/windows/twin.json
	fails measurement_window_duplicate
}

test_dcgm_reasons() {
	dcgm
	is_invalid 'producer_commit_mismatch$' --expected-producer-sha "${SHA//0/f}"
	package 2 --expected-producer-sha other
	has err '40 lower-case'
	echo '{}' >agg.json
	package 0 --expected-producer-sha other --agg-result agg.json
	json .reasons '["producer_commit_mismatch"]' power_validation_bench.json
	set -- power-window --power-dir LOGS/power --bench-result bench.json --prefill-gpus 1 --decode-gpus 1
	run 1 "$@"
	json .reasons '["producer_pin_missing"]'
	POWER_PRODUCER_SHA=$SHA run 0 "$@"
	is_invalid 'topology_env_mismatch$' --decode-gpus 2
	change bench.json '.completed = 11'
	is_invalid 'result_content_mismatch$'
	change bench.json '.max_concurrency = 9'
	is_invalid 'window_for_result_missing$'
	bench '.max_concurrency = 8 | .benchmark_end_time_unix += 0.25'
	cp bench.json LOGS/c8.json
	is_invalid '.* measurement_window_result_mismatch$'
	rm LOGS/c8.json
	is_invalid '.* measurement_window_result_missing$'
	dcgm
	change "$MANIFEST" '.expected_devices[].assignments[0].het_group = 0'
	is_invalid 'topology_env_mismatch$'
	change "$MANIFEST" '.expected_devices[1].assignments[0].het_group = 1'
	is_healthy
	change "$MANIFEST" '.publication_valid = false'
	is_invalid 'producer_verdict_mismatch$'
	change "$MANIFEST" '.expected_devices[0].assignments[0].worker_role = "x"'
	is_invalid 'manifest_malformed$'
	echo '[' >"$MANIFEST"
	is_invalid 'manifest_malformed$'
	rm "$MANIFEST"
	is_invalid 'manifest_missing$'
	rm -r LOGS
	is_invalid 'power_artifacts_missing$'
}

test_a_failed_sibling_window_leaves_the_selected_ones_figures() {
	dcgm
	# shellcheck disable=SC2016
	change "$MANIFEST" '{benchmark_type: "custom", concurrency: 9} as $w | .publication_valid = false |
		.expected_windows += [$w] | .window_validations += [$w + {window_file: null,
		power_coverage_valid: false, reason_codes: ["measurement_window_missing"],
		per_device_max_sample_gap_seconds: {}}]'
	is_invalid 'package_recompute_invalid$'
	json .package_integrity_valid true
	near .selected_window.metrics.total_gpu_energy_j "$RAMPS_J"
}

test_a_package_in_a_folder_needs_no_flags() {
	local make
	for make in native dcgm; do
		mkdir "$make"
		(cd "$make" && "$make")
		run 0 power-window "$make"
		near .metrics.decode_gpu_energy_j 27660
		finding package_roles_unchecked .severity '["note"]'
	done
	finding producer_pin_missing .severity '["note"]'
}

test_a_package_is_never_read_as_plain_logs() {
	native
	run 0 power-window LOGS/native_power --bench-result bench.json
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	mv LOGS/native_power renamed
	run 0 power-window .
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	dcgm
	change "$MANIFEST" '.sample_row_count = 1'
	run 1 power-window LOGS/power
	json '.reasons[0]' '"package_recompute_invalid"'
}

test_a_packages_results_may_lie_in_a_subfolder() {
	dcgm
	mkdir LOGS/sweep
	mv LOGS/c8.json LOGS/sweep
	rm bench.json
	change "$WINDOW" '.result_path = "sweep/c8.json"'
	run 0 power-window .
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	cd LOGS/power || return
	run 0 power-window .
	near .metrics.total_gpu_energy_j "$RAMPS_J"
}

# agentic STATUS REASONS [OPTION...]
agentic() {
	run "$1" power-window --result-dir LOGS/r --power-dir LOGS/power --agg-result agg.json \
		--expected-producer-sha "$SHA" --require-power "${@:3}"
	json .reasons "$2" LOGS/r/power_validation.json
}

test_an_agentic_run_takes_its_role_counts_from_the_aggregate() {
	local name=agentic_power_concurrency_8.json
	dcgm
	mkdir LOGS/r
	echo '{"num_prefill_gpu": 1, "num_decode_gpu": 1, "disagg": true}' >agg.json
	agentic 1 '["formal_benchmark_result_missing"]'
	mv LOGS/c8.json "LOGS/r/$name"
	change "$WINDOW" ".result_path = \"r/$name\""
	mv "$WINDOW" "LOGS/power/windows/$name"
	sed -i "s/c8.json/$name/" "$MANIFEST"
	agentic 0 '[]'
	near .decode_gpu_energy_j 27660 agg.json
	agentic 1 '["agentic_result_outside_logs_root"]' --logs-root LOGS/power
	agentic 1 '["expected_producer_sha_invalid"]' --expected-producer-sha abc
	change agg.json '.disagg = false'
	agentic 1 '["topology_env_mismatch"]'
	change agg.json '.num_decode_gpu = "x"'
	agentic 1 '["agentic_gpu_topology_invalid"]'
	echo '[]' >agg.json
	agentic 1 '["agentic_aggregate_invalid","agentic_gpu_topology_invalid"]'
	has err 'agg.json'
	# All that apply are listed, and the package is not looked into.
	echo '{"num_prefill_gpu": 1, "num_decode_gpu": 1}' >agg.json
	rm "$MANIFEST" "LOGS/r/$name"
	agentic 1 '["agentic_gpu_topology_invalid","formal_benchmark_result_missing","expected_producer_sha_invalid"]' \
		--expected-producer-sha abc
	json .window_source '"aiperf_multinode_custom_benchmark"' LOGS/r/power_validation.json
}

test_the_digest_of_the_samples_is_verified() {
	dcgm
	change "$MANIFEST" ".samples_sha256 = \"$(sha256sum <"$SAMPLES" | cut -c1-64)\""
	is_healthy
	# No other evidence in the manifest depends on a reading.
	sed -i 's/,460$/,406/' "$SAMPLES"
	fails 'stored_evidence_mismatch: samples_sha256'
	for digest in '"abc"' '""' 7 '"A" * 64'; do
		change "$MANIFEST" ".samples_sha256 = $digest"
		fails 'manifest_field_invalid: samples_sha256'
	done
}

# drop_in STATUS OPTION...: PowerX's command line, with a log of one GPU lying about.
drop_in() {
	log 1 500 >gpu_metrics.csv
	echo '{}' >agg.json
	run "$1" power-window --bench-result bench.json --agg-result agg.json --require-power \
		--validation-result side.json "${@:2}"
}

test_role_counts_or_a_pin_select_the_package() {
	local counts=(--prefill-gpus 1 --decode-gpus 1) pin=(--expected-producer-sha "$SHA")
	dcgm
	drop_in 0 "${counts[@]}" "${pin[@]}"
	same "$(cat err)" ''
	json '.telemetry_source | startswith("LOGS/power")' true side.json
	near .total_gpu_energy_j "$RAMPS_J" agg.json
	drop_in 1 "${pin[@]}"
	json .reasons '["topology_env_mismatch"]' side.json
	run 0 power-audit --bench-result bench.json "${counts[@]}" "${pin[@]}"
	mv LOGS elsewhere
	drop_in 1 "${counts[@]}"
	json .power_valid 0 agg.json
	json '.findings[0] | [.code, .source]' '["power_artifacts_missing","LOGS/power"]' side.json
	has side.json 'give --power-dir, or name the logs'
	POWER_ARTIFACT_DIR=elsewhere/power drop_in 0 "${counts[@]}" "${pin[@]}"
	near .total_gpu_energy_j "$RAMPS_J" agg.json
	# The variables alone select nothing.
	POWER_ARTIFACT_DIR=elsewhere/power POWER_PRODUCER_SHA=$SHA drop_in 0
	near .total_gpu_energy_j 20000 agg.json
	native
	drop_in 0 "${counts[@]}"
	near .total_gpu_energy_j "$RAMPS_J" agg.json
}

test_a_folders_own_package_comes_first_and_its_logs_last() {
	local counts=(--prefill-gpus 1 --decode-gpus 1)
	native
	mkdir -p runs/own runs/stray
	cp -r LOGS bench.json runs/own
	cp bench.json runs/stray
	log 1 500 >runs/stray/gpu_metrics.csv
	POWER_ARTIFACT_DIR=$PWD/LOGS/native_power run 0 power-window runs/own "${counts[@]}"
	json '.nodes | length' 2
	json '.inputs[0].source' '"runs/own/LOGS/native_power/node-0/gpu_metrics.csv"'
	run 0 power-window runs/stray "${counts[@]}"
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	# One package must not lend its power to every run.
	run 1 power-window --recursive runs "${counts[@]}"
	same "$(jq -c .reasons out | xargs)" '[] [expected_gpu_count_mismatch]'
	rm -r LOGS
	run 1 power-window runs/stray "${counts[@]}"
	json .reasons '["expected_gpu_count_mismatch"]'
	run 0 power-window runs/stray --aggregate-gpus 1
	run 1 power-window runs/stray --aggregate-gpus 1 --expected-producer-sha "$SHA"
	json '.reasons[0]' '"power_artifacts_missing"'
	run 1 power-window --result-dir runs/stray "${counts[@]}"
	json '.inputs | map(select(.role == "telemetry"))' '[]'
}

test_named_logs_are_held_to_the_role_counts() {
	ramps >log.csv
	judge 0 --prefill-gpus 1 --decode-gpus 1
	same "$(cat err)" ''
	judge 1 --prefill-gpus 8 --decode-gpus 8 --expected-num-gpus 2
	json .metrics '{}'
	finding expected_gpu_count_mismatch .message \
		'["the window has samples of 2 GPUs, and the role counts add up to 16"]'
	run 1 power-window - --bench-result bench.json --aggregate-gpus 3 <log.csv
	drop_in 1 --csv log.csv --prefill-gpus 3 --decode-gpus -1
	json .reasons '["invalid_expected_gpu_count"]' side.json
	printf ',0,prefill\n,1,decode\n' >roles.csv
	judge 0 --roles roles.csv --prefill-gpus 1 --decode-gpus 1
	judge 1 --roles roles.csv --prefill-gpus 2
	finding expected_gpu_count_mismatch .source '["roles.csv"]'
}

run_tests

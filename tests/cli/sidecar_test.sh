#!/bin/bash
# What PowerX's newer versions write: the package's sidecar, the CPU side, workers and windows.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/packages.sh
. "$(dirname "$0")/packages.sh"

unset SRT_MEASUREMENT_WINDOW_DIR
CPU=LOGS/power/cpu/samples.csv

# rejected REASON FAILURES [OPTION...]: FAILURES are the codes that start the lines.
rejected() {
	is_invalid "$1" "${@:3}"
	json '[.failures[] | split(":")[0]] | join(" ")' "\"$2\""
	json '[.per_gpu_energy_j, .per_gpu_max_sample_gap_s]' '[{},{}]'
	dcgm
}

test_a_rejected_package_gives_no_joules_and_a_line_for_each_reason() {
	dcgm
	package 0
	json '[.telemetry_source, .failures, (.per_gpu_energy_j | length)]' '["LOGS/power",[],2]'
	rejected producer_commit_mismatch producer_commit_mismatch --expected-producer-sha "${SHA//0/f}"
	rejected topology_env_mismatch topology_env_mismatch --decode-gpus 7
	json .expected_gpu_count 2
	change bench.json '.completed = 11'
	rejected result_content_mismatch result_content_mismatch
	json .selected_window null
	echo '[' >bench.json
	rejected invalid_benchmark_result invalid_benchmark_result
	change "$MANIFEST" '.scrape_count = 1'
	rejected package_recompute_invalid 'stored_evidence_mismatch producer_verdict_mismatch'
	rm "$MANIFEST"
	rejected manifest_missing manifest_missing
	json .expected_gpu_count 0
	package 0 --agg-result none.json -o result.json
	json '[.failures[] | split(":")[0]]' '["aggregate_result_missing"]' result.json
	json '.per_gpu_energy_j | length' 2 result.json
}

test_unverified_clocks_are_named() {
	dcgm
	change "$MANIFEST" '.clock_sync_failures = ["h0", "h1"] | .publication_valid = false'
	is_invalid 'package_recompute_invalid$'
	json .failures '["clock_sync_unverified: h0, h1"]'
	has err NTP
	lacks err 'copy the package'
	change "$MANIFEST" '.clock_sync_failures = [1]'
	is_invalid package_recompute_invalid
	json .failures '["manifest_field_invalid: clock_sync_failures"]'
}

# lose SCRAPES...: of both GPUs. The window is bracketed by scrapes 10 and 51.
lose() {
	dcgm
	awk -F, -v lost=" $* " '!index(lost, " " $3 " ")' "$SAMPLES" >kept
	mv kept "$SAMPLES"
	change "$MANIFEST" ".sample_row_count -= 2 * $# | .window_validations[0].per_device_max_sample_gap_seconds[] = 2"
}

says_lost() {
	change "$MANIFEST" '.publication_valid = false |
		.window_validations[0] += {power_coverage_valid: false, reason_codes: ["sample_loss_exceeded"]}'
}

test_lost_samples_are_named_where_the_producer_counts_them() {
	lose 20 25 30
	is_healthy
	says_lost
	for _ in kept emptied; do
		is_invalid 'package_recompute_invalid$'
		json '[.failures[] | split(":")[0]]' '["sample_loss_exceeded"]'
		json '[.package_integrity_valid, .selected_window.power_valid, .per_gpu_energy_j]' '[true,false,{}]'
		lacks err 'copy the package'
		change "$MANIFEST" '.window_validations[0].per_device_max_sample_gap_seconds = {}'
	done
	# Two of 41 are within 5%.
	lose 20 25
	says_lost
	is_invalid package_recompute_invalid
	has out stored_evidence_mismatch
}

# cpu_side SENSOR@SOURCE@WATTS...: each socket's rows. Their rails draw 50 W and 5 W.
cpu_side() {
	dcgm
	mkdir LOGS/power/cpu
	echo '{}' >LOGS/power/cpu/cpu_manifest.json
	printf '%s\n' "$@" | awk -F@ -v t0="$T0" '
		BEGIN { print "schema_version,timestamp_unix,hostname,source,sensor,socket_id,power_w,cpu_rail_w,soc_w,dram_w,total_power_w" }
		{ for (t = 0; t <= 60; t++) for (n = 0; n < 4; n++)
			printf "2,%d,h%d,%s,%s,%d,%s,50,5,,\n", t0 + t, n / 2, $2, $1, n % 2, $3 }' >"$CPU"
}

grace() {
	cpu_side 'Grace Power Socket 0@acpi@100'
}

# cpu_fails CODES: the GPUs keep their verdict, and only whoever expects the CPUs is failed.
cpu_fails() {
	package 0 --fail-on warning
	package 1 --expected-cpu-source acpi
	json '[.power_valid, .in_doubt, .cpu.cpu_power_valid, .cpu.metrics, .cpu.per_series_energy_j]' '[true,false,false,{},{}]'
	json '.cpu.reason_codes | join(" ")' "\"$1\""
	has err "${1%% *}"
	grace
}

test_the_cpu_side_has_figures_of_its_own() {
	grace
	package 0
	json .cpu.metrics '{"avg_cpu_socket_power_w":100,"avg_total_cpu_power_w":400,"total_cpu_energy_j":16000,"avg_total_cpu_rail_power_w":200,"total_cpu_rail_energy_j":8000,"avg_total_cpu_sysio_power_w":20,"total_cpu_sysio_energy_j":800}'
	json '.cpu | [.sensor_kind, .source, .expected_sockets, .observed_sockets, .sample_row_count]' '["grace_socket","acpi",4,4,244]'
	json '.cpu.per_series_energy_j["h1/socket0/cpu_rail"]' 2000
	json 'keys_unsorted | index("cpu") - index("metrics")' 1
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	# A module holds its GPUs, so it is added to nothing.
	cpu_side 'module  POWER socket 1@acpi@2000' 'CPU0:cpuPowerUsageW@dcgm@45' 'SysIO Power Socket 0@acpi@7'
	package 0 --expected-cpu-source acpi
	json '.cpu | [.sensor_kind, .metrics.total_module_energy_j, .metrics.total_cpu_energy_j, (.metrics | length)]' '["module",320000,7200,5]'
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	cpu_side 'Total Input Power in uW Socket 0@acpi@90'
	cut -d, -f1-7,11 "$CPU" | sed 's/^2,/1,/' >first
	(head -n 1 first && tail -n +2 first | tac) >"$CPU"
	package 0
	json .cpu.metrics '{"avg_cpu_socket_power_w":90,"avg_total_cpu_power_w":360,"total_cpu_energy_j":14400}'
}

test_a_rail_with_a_gap_costs_only_its_own_figures() {
	grace
	sed -i '90,130s/,50,5,/,,5,/' "$CPU"
	package 0 --expected-cpu-source acpi
	json '.cpu.metrics | [.total_cpu_energy_j, .total_cpu_rail_energy_j, .total_cpu_sysio_energy_j]' '[16000,null,800]'
}

test_each_fault_of_the_cpu_side() {
	dcgm
	package 0
	json 'has("cpu")' false
	cpu_fails cpu_artifacts_missing
	rm LOGS/power/cpu/*
	cpu_fails 'cpu_manifest_invalid cpu_samples_missing'
	sed -i '1s/total_power_w/module_w,&/' "$CPU"
	cpu_fails cpu_samples_header_mismatch
	has err 'version 3'
	local edit
	for edit in 's/,100,/,-1,/' 's/,100,/,,/' 's/,50,/,x,/' 's/^2/1/' 's/,,$//' 's/acpi//' p 's/,100,/,140737488355328,/' 's/,100,/,0,/' 's/,100,/,60000,/'; do
		sed -i "100$edit" "$CPU"
		cpu_fails cpu_samples_malformed
		has err 'samples.csv:10[01]'
	done
	sed -i '/,h1,.*,1,100/d' "$CPU"
	cpu_fails cpu_socket_count_mismatch
	sed -i 's/,h1,/,h2,/' "$CPU"
	cpu_fails cpu_socket_count_mismatch
	sed -i '/,h1,/s/Grace/Module/' "$CPU"
	cpu_fails cpu_sensor_kind_mixed
	cpu_side 'CPU0:cpuPowerUsageW@acpi@45'
	cpu_fails cpu_sensor_source_mismatch
	sed -i '150,$d' "$CPU"
	cpu_fails cpu_window_not_bracketed
	sed -i '90,130d' "$CPU"
	cpu_fails cpu_sample_gap_exceeded
	change bench.json '.max_concurrency = 9'
	package 1
	json .cpu.reason_codes '["cpu_window_unavailable"]'
}

test_the_gpus_verdict_does_not_touch_the_cpu_side() {
	grace
	package 1 --expected-producer-sha "${SHA//0/f}"
	json '[.cpu.cpu_power_valid, .cpu.metrics.total_cpu_energy_j]' '[true,16000]'
	package 0 --agg-result none.json -o result.json
	json '.cpu | [.reason_codes, .metrics]' '[["aggregate_result_missing"],{}]' result.json
}

test_the_aggregate_gains_only_the_keys_asked_for() {
	grace
	echo '{"workers": 3, "total_cpu_energy_j": 1}' >agg.json
	package 0 --agg-result agg.json
	json '[keys[] | select(test("cpu|doubt"))] + [.workers]' '[3]' agg.json
	package 0 --agg-result agg.json --expected-cpu-source acpi --workers --audit-summary
	json '[.cpu_power_valid, .total_cpu_energy_j, .power_audit.cpu.observed_sockets]' '[1,16000,4]' agg.json
	json .workers '[{"role":"decode","worker_idx":0,"hosts":["h1"],"num_gpus":1,"avg_power_w":691.5},{"role":"prefill","worker_idx":0,"hosts":["h0"],"num_gpus":1,"avg_power_w":461}]' agg.json
	package 0 --agg-result agg.json --expected-cpu-source dcgm
	package 1 --agg-result agg.json --expected-cpu-source dcgm --require-power
	has err 'CPU side is invalid'
	json '[.power_valid, .cpu_power_valid, .total_cpu_energy_j, .workers]' '[1,0,null,null]' agg.json
	package 0 --agg-result agg.json --workers --decode-gpus 2
	json 'has("workers")' false agg.json
	package 2 --workers
}

test_workers_are_numbered_within_their_role() {
	bench .
	ramps >a.csv
	ramps | awk -F, -v OFS=, 'NR > 1 { $3 += 10 } 1' >b.csv
	echo '{}' >agg.json
	run 0 power-window b.csv a.csv --bench-result bench.json --agg-result agg.json --workers
	json '[.workers[] | [.role, .worker_idx, .hosts[0], .num_gpus, .avg_power_w]]' \
		'[["agg",0,"a",2,576.25],["agg",1,"b",2,586.25]]' agg.json
}

test_a_written_window_completes_the_package() {
	dcgm
	rm "$WINDOW"
	export SRT_MEASUREMENT_WINDOW_DIR=$PWD/LOGS/power/windows
	set -- power-window --bench-result LOGS/c8.json --concurrency 8 --require-power --write-multinode-window
	run 0 "$@" running
	json "[.status, .duration, .benchmark_end_time_unix, .benchmark_start_time_unix - $(date +%s) > -60]" '["running",null,null,true]' "$WINDOW"
	run 0 "$@" completed
	same "$(cat out err)" ''
	same "$(ls -A LOGS/power/windows)" c8.json
	is_healthy
}

test_a_window_that_cannot_be_written_fails_only_a_strict_run() {
	dcgm
	cp "$WINDOW" before
	set -- power-window --concurrency 8 --write-multinode-window completed --bench-result
	run 0 "$@" LOGS/c8.json
	has err SRT_MEASUREMENT_WINDOW_DIR
	SRT_MEASUREMENT_WINDOW_DIR=LOGS/power/windows run 1 "$@" LOGS/c8.json --require-power
	export SRT_MEASUREMENT_WINDOW_DIR=$PWD/LOGS/power/windows REQUIRE_POWER=1
	run 1 "$@" bench.json
	has err 'only in its log folder'
	run 1 "$@" LOGS/c8.json --concurrency 0
	change LOGS/c8.json 'del(.duration)'
	run 1 "$@" LOGS/c8.json
	has err 'c8.json: it has no duration'
	cmp before "$WINDOW"
	run 2 power-window --bench-result LOGS/c8.json --write-multinode-window completed
}

# profile FOLDER: AIPerf's artifacts of two requests, from 10.5 s to 50.5 s.
profile() {
	mkdir -p "$1/aiperf_artifacts"
	echo "{\"start_time\": $((T0 + 10)).5, \"end_time\": $((T0 + 50)).5}" >"$1/aiperf_artifacts/profile_export_aiperf.json"
	for _ in 1 2; do
		echo '{"metrics": {"input_sequence_length": 900, "output_sequence_length": 80}}'
	done >"$1/aiperf_artifacts/profile_export.jsonl"
}

test_an_agentic_run_goes_from_its_profile_to_its_aggregate() {
	local name=agentic_power_concurrency_8.json
	dcgm
	rm "$WINDOW"
	sed -i "s/c8.json/$name/" "$MANIFEST"
	mkdir LOGS/r
	export SRT_MEASUREMENT_WINDOW_DIR=$PWD/LOGS/power/windows REQUIRE_POWER=1
	set -- power-window --result-dir "$PWD/LOGS/r"
	run 1 "$@" --concurrency 8 --write-multinode-window completed
	has err profile_artifacts_missing
	profile LOGS/r
	run 0 "$@" --concurrency 8 --write-multinode-window completed
	json '[.max_concurrency, .duration, .completed, .total_output_tokens]' '[8,40,2,160]' "LOGS/r/$name"
	json .result_path "\"r/$name\"" "LOGS/power/windows/$name"
	echo '{"num_prefill_gpu": 1, "num_decode_gpu": 1, "disagg": true}' >agg.json
	run 0 "$@" --power-dir LOGS/power --agg-result agg.json --expected-producer-sha "$SHA"
	near '.joules_per_output_token * 160' "$RAMPS_J" agg.json
	run 1 "$@" --agg-result agg.json --multinode-contract-missing
	json '[.power_valid, .total_gpu_energy_j]' '[0,null]' agg.json
	rm agg.json
	REQUIRE_POWER='' run 0 "$@" --agg-result agg.json --multinode-contract-missing
	json '[.power_valid, .reasons, .window_source]' \
		'[false,["multinode_power_contract_missing"],"aiperf_multinode_custom_benchmark"]' LOGS/r/power_validation.json
}

test_an_agentic_sidecar_names_the_window_file_also_after_a_failure() {
	mkdir R
	echo '{}' >agg.json
	ramps >R/gpu_metrics.csv
	for valid in false true; do
		run 0 power-window --result-dir R --agg-result agg.json
		json '[.power_valid, .benchmark_result]' "[$valid,\"R/agentic_power_window.json\"]" R/power_validation.json
		profile R
	done
}

test_a_report_takes_the_options_of_a_package() {
	dcgm
	cpu_side 'Grace Power Socket 0@acpi@100'
	run 0 power-report --expected-cpu-source dcgm --format markdown .
	has out cpu_sensor_source_mismatch
}

run_tests

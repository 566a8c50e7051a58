#!/bin/bash
# Run folders, many windows, inferred windows and AIPerf.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"

# result FILE START END: a benchmark JSON, with seconds after T0.
result() {
	bench ".benchmark_start_time_unix = $T0 + $2 | .benchmark_end_time_unix = $T0 + $3 | .duration = $3 - $2"
	mkdir -p "$(dirname "$1")"
	mv bench.json "$1"
}

inputs() {
	json '[.inputs[] | .role + " " + .source]' "$1"
}

test_files_are_told_by_content() {
	result r/anything.json 10.5 50.5
	ramps | gzip >r/watts.dat
	cp r/anything.json r/agg_anything.json
	echo 'INFO: power on, gpu ready' >r/server.log
	echo '{"timestamp_timezone": "UTC"}' >r/watts_context.json
	power-window r -o r/earlier.json
	smi-parse r/watts.dat >r/samples.csv
	run 0 power-window ./r/ --sha256
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	inputs '["telemetry r/watts.dat","timezone r/watts_context.json","benchmark_result r/anything.json"]'
	json '[.run, .inputs[0].sha256]' "[\"r\",\"$(sha256sum <r/watts.dat | cut -c1-64)\"]"
	finding file_not_used .source '["r/samples.csv"]'
	run 2 power-window r -o r/anything.json
}

test_nodes_are_subfolders_or_files() {
	result r/result.json 10.5 50.5
	mkdir -p r/logs/n{1,2}
	ramps >r/logs/n1/gpu_metrics.csv
	log 1 500 >r/logs/n2/gpu_metrics.csv
	run 0 power-window r
	json .per_gpu_energy_j '{"n1/0":18440,"n1/1":27660,"n2/0":20000}'
	mv r/logs/n1/gpu_metrics.csv r/gpu_metrics_a.csv
	mv r/logs/n2/gpu_metrics.csv r/gpu_metrics_b.csv
	run 0 power-window r
	json .observed_gpu_ids '["a/0","a/1","b/0"]'
}

test_a_search_finds_many_hosts_beside_their_results() {
	result r/results/result.json 10.5 50.5
	for n in 1 2 3 4; do
		mkdir "r/n$n"
		log 1 "${n}00" >"r/n$n/gpu_metrics.csv"
	done
	run 0 power-window --recursive r
	json '[.run, .metrics.total_gpu_energy_j]' '[".",40000]'
}

test_a_second_name_is_not_a_second_host() {
	result r/result.json 10.5 50.5
	mkdir r/n0
	ramps >r/n0/gpu_metrics.csv
	ln -s n0 r/latest
	ln -s result.json r/latest.json
	ln -s gpu_metrics.csv r/n0/latest.csv
	run 0 power-window r
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	ln -s n0 r/n1
	run 2 power-window r
}

test_an_empty_result_in_a_sweep_is_named() {
	result r/c8.json 10.5 50.5
	ramps >r/gpu_metrics.csv
	touch r/c16.json r/out.json
	run 0 power-window r
	finding result_not_used .source '["r/c16.json"]'
}

test_a_host_is_never_left_out_in_silence() {
	result r/result.json 10.5 50.5
	result r/n0/copy.json 10.5 50.5
	mkdir r/n1
	ramps | tee r/n0/gpu_metrics.csv >r/n1/gpu_metrics.csv
	run 0 power-window r
	finding subfolder_not_used .source '["r/n0"]'
}

test_a_host_whose_log_is_not_read_puts_the_total_in_doubt() {
	result r/result.json 10.5 50.5
	mkdir -p r/logs/{n1,n2,n10,spare,plots}
	ramps | tee r/logs/n1/power.csv >r/logs/n1/power.csv.bak
	smi-parse r/logs/n1/power.csv >r/logs/n2/samples.csv
	: >r/logs/spare/power.csv
	run 0 power-window r
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	finding host_without_log '.source, .count' '["r/logs/n10",1,"r/logs/n2",1,"r/logs/spare",1]'
}

test_a_worker_with_a_copy_of_the_result_is_missed() {
	result r/result.json 10.5 50.5
	result r/earlier/result.json 10 50
	result r/worker/result.json 10.5 50.5
	ramps | tee r/{earlier,worker}/gpu_metrics.csv >r/gpu_metrics.csv
	run 0 power-window r
	finding subfolder_not_used .source '["r/worker"]'
}

test_a_result_without_a_window_is_missed_in_a_sweep() {
	result r/c4.json 10.5 50.5
	jq 'del(.benchmark_start_time_unix)' r/c4.json >r/c8.json
	ramps >r/gpu_metrics.csv
	run 0 power-window r
	finding result_not_used .source '["r/c8.json"]'
}

test_a_few_runs_are_not_taken_for_hosts() {
	local root
	for root in all aiperf_artifacts; do
		result "$root/a/results/result.json" 10 50
		result "$root/b/results/result.json" 10 30
		log 1 500 | tee "$root/a/gpu_metrics.csv" >"$root/b/gpu_metrics.csv"
		run 0 power-window --recursive "$root"
		json '[.run, .metrics.total_gpu_energy_j]' $'["a",20000]\n["b",10000]'
	done
}

test_no_row_of_windows_is_dropped() {
	log 1 500 >log.csv
	printf '# name,start,end\n#1,%s,%s\n' "$T0" $((T0 + 40)) >w.csv
	run 0 power-window --windows w.csv log.csv
	json '[.window_name, .metrics.total_gpu_energy_j]' '["#1",20000]'
	printf 'a,10h00,10h05\nb,%s,%s\n' "$T0" $((T0 + 40)) >w.csv
	run 2 power-window --windows w.csv log.csv
	has err 'w.csv:1: '
}

test_roles_as_a_spreadsheet_saves_them() {
	result r/result.json 10.5 50.5
	ramps >r/gpu_metrics.csv
	printf 'sep=;\r\nRole;Device;Host\r\nprefill;0;\r\n;;\r\ndecode;1;\r\n' >r/roles.csv
	run 0 power-window r
	json '.metrics | [.prefill_gpu_energy_j, .decode_gpu_energy_j]' '[18440,27660]'
}

test_a_node_without_telemetry_voids_the_run() {
	result r/result.json 10.5 50.5
	mkdir r/n{1,2}
	ramps >r/n1/gpu_metrics.csv
	echo 'no flag set worked' >r/n2/amd_smi.skipped
	run 1 power-window r
	json .reasons '["telemetry_file_missing"]'
	has out 'amd_smi.skipped says .*no flag set worked'
	rm -r r/n2
	: >r/gpu_metrics_n2.csv
	run 1 power-window r
	json .reasons '["telemetry_file_empty"]'
}

test_a_marker_of_skipped_telemetry_counts_only_without_a_log() {
	result r/result.json 10.5 50.5
	echo 'no driver' >r/gpu_metrics.skipped
	run 1 power-window r
	json .reasons '["telemetry_file_missing"]'
	finding telemetry_skipped '.severity, .source, (.message | endswith(": no driver"))' \
		'["warning","r/gpu_metrics.skipped",true]'
	ramps >r/gpu_metrics.csv
	run 0 power-window r
	warnings '[]'
	near .metrics.total_gpu_energy_j "$RAMPS_J"
}

test_a_sweep_gives_a_line_each_and_overlaps_are_refused() {
	result r/c16.json 30 50
	result r/results/c4.json 10 30
	ramps >r/gpu_metrics.csv
	run 0 power-window r
	json '[.window_name, .metrics.total_gpu_energy_j]' $'["results/c4",22000]\n["c16",24000]'
	same "$(wc -l <out)" 2
	result r/stale.json 900 940
	run 1 power-audit r
	has out '^stale: INVALID: no_usable_power_samples'
	has out 'the log runs from 2026-09-21T14:13:20Z'
	result r/other.json 45 55
	run 2 power-window r
	has err 'r/c16.json and r/other.json overlap'
}

test_a_folder_of_runs_is_not_one_run() {
	for name in a b; do
		result "all/$name/result.json" 10.5 50.5
		ramps >"all/$name/gpu_metrics.csv"
	done
	run 2 power-window all
	has err '--recursive'
}

test_a_cut_result_is_refused_by_line() {
	result r/result.json 10.5 50.5
	ramps >r/gpu_metrics.csv
	sed -i '5,$d' r/result.json
	run 1 power-window r
	finding invalid_benchmark_result '.source, .line' '["r/result.json",5]'
}

test_counts_without_a_window() {
	mkdir r
	log 2 't > 20 && t <= 50 ? 700 : 140' >r/gpu_metrics.csv
	bench 'del(.benchmark_start_time_unix, .benchmark_end_time_unix) | .duration = 30'
	mv bench.json r
	run 1 power-window r
	has out '--window active'
	run 0 power-window r --start $((T0 + 21)) --end $((T0 + 51))
	near .metrics.joules_per_output_token 41.44
	run 0 power-window r --window active
	json '[.window_source, .benchmark_window.start_time_unix, .benchmark_window.integration_duration_s]' \
		'["inferred",1790000020.5,30]'
	warnings '[]'
	log 2 '600 + n' >r/gpu_metrics.csv
	run 1 power-window r --window active
	json .reasons '["active_window_unclear"]'
}

# recorded FOLDER HOST START END [STATUS]: as power-record leaves it.
recorded() {
	mkdir -p "$1"
	log 1 500 >"$1/gpu_metrics.csv"
	echo "{\"host\": \"$2\", \"pairs\": []}" >"$1/clock.json"
	echo "{\"command_start_time_unix\": $((T0 + $3)), \"command_end_time_unix\": $((T0 + $4)),
		\"exit_status\": ${5:-0}}" >"$1/command.json"
}

test_a_recorded_commands_span_is_the_window() {
	recorded all/one h 10 50 7
	recorded all/two h 10 45
	recorded all/job/mi_1 mi_1 10 50
	recorded all/job/mi_2 mi_2 11 52
	run 0 power-window all/one
	json '[.window_source, .metrics.total_gpu_energy_j]' '["command",20000]'
	warnings '["command_failed"]'
	run 0 power-window all/job
	json .per_gpu_energy_j '{"mi_1/0":19500,"mi_2/0":19500}'
	run 0 power-window --recursive all
	json .run $'"job"\n"one"\n"two"'
	run 2 power-window all
	result all/two/result.json 20 50
	run 0 power-window all/two
	json '[.window_source, .metrics.total_gpu_energy_j]' '["benchmark_result",15000]'
}

test_restarts_of_the_sampler_are_noted_and_void_nothing() {
	recorded r h 10 50
	sed -i '2s/}/,\n"sampler_restarts": 2}/' r/command.json
	run 0 power-window r
	finding sampler_restarted '.severity, .source, .line, .count' '["note","r/command.json",3,2]'
	near .metrics.total_gpu_energy_j 20000
	sed -i '3s/2/0/' r/command.json
	run 0 power-window r
	finding sampler_restarted .count '[]'
}

test_a_host_with_only_a_lesser_log_is_missed_aloud() {
	result r/result.json 10.5 50.5
	mkdir r/alpha r/beta
	ramps >r/alpha/gpu_metrics.csv
	log 1 500 | sed '1s/socket_power/gfx_activity/' >r/beta/load.csv
	run 0 power-window r
	finding host_without_log .source '["r/beta"]'
	# Samples that no raw log here has are a host's own.
	log 1 500 | smi-parse >r/beta/samples.csv
	run 0 power-window r
	near .metrics.total_gpu_energy_j $((RAMPS_J + 500 * 40))
}

test_a_window_after_long_lists_is_found() {
	mkdir r
	ramps >r/gpu_metrics.csv
	bench '{latencies: [range(20000)]} + .'
	mv bench.json r
	run 0 power-window r
	near .metrics.total_gpu_energy_j "$RAMPS_J"
}

test_a_job_of_one_node_keeps_its_name() {
	recorded job/n1 n1 10 50
	echo n1,,decode >job/roles.csv
	run 0 power-window job
	near .metrics.decode_gpu_energy_j 20000
}

# power-record made it under the stand-ins, whose GPUs draw 400 and 600 W.
test_a_recorded_folder_of_version_1_opens_whole() {
	run 0 power-window "$DATA/formats/run-1"
	json '[.window_source, .metrics.avg_total_gpu_power_w, .accumulator_check.within_tolerance]' '["command",1000,true]'
	run 0 power-attribute "$DATA/formats/run-1" --gpus 0 --format json
	json '.parts[0].name' '"gemm"'
}

test_windows_file() {
	ramps >log.csv
	printf 'Sweep\r\nEnd;Name;Start\r\n%s;late;%s\r\n\r\n2026-09-21 14:13:50;"a;b";%s\r\n' \
		$((T0 + 50)) $((T0 + 30)) $((T0 + 10)) >w.csv
	run 0 power-window --windows w.csv <log.csv
	json '[.window_name, .window_source, .metrics.total_gpu_energy_j]' \
		$'["late","windows_file",24000]\n["a;b","windows_file",22000]'
	printf 'a,5,9\nb,9,soon\n' >w.csv
	run 2 power-window --windows w.csv log.csv
	has err "w.csv:2: the end, 'soon', is not a time"
}

# Ten requests, one warm-up and one failure, from 10.5 to 50.5 in a zone seven hours west.
profile() {
	mkdir -p r/aiperf_artifacts/model
	ramps >r/gpu_metrics.csv
	echo -0700 >r/agentic_power_timezone_offset.txt
	echo '{"start_time": "2026-09-21T07:13:30.5", "end_time": "2026-09-21T07:14:10.5",
		"request_count": {"avg": 5.0}, "total_isl": {"avg": 50.0}, "total_osl": {"avg": 500.0}}' \
		>r/aiperf_artifacts/model/profile_export_aiperf.json
	jq -nc '{metadata: {benchmark_phase: "warmup"}}, {error: {code: 500}},
		(range(10) | {error: null, metrics: {input_sequence_length: "400", output_sequence_length: {value: 100.9}}})' \
		>r/aiperf_artifacts/model/profile_export.jsonl
	echo '{}' >agg.json
}

agentx() {
	run "$1" power-window --result-dir r --agg-result agg.json --require-power
	json .reasons "$2" r/power_validation.json
}

test_aiperf() {
	profile
	agentx 0 '[]'
	json .joules_per_output_token 46.1 agg.json
	json '[.[]]' '[1790000010.5,1790000050.5,40,10,4000,1000]' r/agentic_power_window.json
	run 0 power-window r
	json '[.window_source, .metrics.joules_per_output_token]' '["aiperf_profile_lifecycle",46.1]'
	finding failed_requests '.line, .count' '[2,1]'
	rm r/aiperf_artifacts/model/profile_export.jsonl
	run 0 power-window r
	near .metrics.joules_per_output_token 92.2
	agentx 1 '["profile_artifacts_missing"]'
}

test_aiperf_reasons() {
	local reason file script
	while read -r reason file script; do
		profile
		sed -i "$script" "$(find r -name "$file")"
		agentx 1 "[\"$reason\"]"
		json .power_valid 0 agg.json
	done <<-'END'
		profile_window_missing *aiperf.json s/end_time/stop/
		profile_window_invalid *aiperf.json s/07:14/07:12/
		profile_timezone_offset_invalid *.txt s/07/25/
		successful_request_count_invalid *.jsonl 3,$d
		incomplete_token_accounting *.jsonl 5s/100.9/-1/
		profile_artifacts_invalid *.jsonl 7s/}}}//
	END
	json '.findings[0].line' 7 r/power_validation.json
	rm r/*.txt
	agentx 1 '["profile_timezone_offset_missing"]'
}

test_a_window_file_that_cannot_be_written_voids_the_run() {
	profile
	# A folder in its place stops root too.
	mkdir r/agentic_power_window.json
	agentx 1 '["power_window_unwritable"]'
	json '[.power_valid, .joules_per_output_token]' '[0,null]' agg.json
	rmdir r/agentic_power_window.json
	agentx 0 '[]'
	json .joules_per_output_token 46.1 agg.json
}

test_atoms_agentic_result_names_its_artifacts() {
	profile
	mv r/aiperf_artifacts/model r/artifacts-c8
	echo '{"benchmark_kind": "aiperf_agentic", "aiperf_artifact_dir": "/elsewhere/artifacts-c8", "max_concurrency": 8}' >r/pd-x.json
	run 0 power-window r --tz -07:00
	json '[.labels.concurrency, .metrics.joules_per_output_token]' '["8",46.1]'
}

run_tests

/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The one table of finding codes: name, severity, whether it puts a valid total in doubt, and what
 * to do. Codes are promised to scripts: add, but never rename. The manual explains each.
 */
#ifndef GPW_BASE_CODES_H
#define GPW_BASE_CODES_H

/* clang-format off */
#define GPW_CODES(X) \
	/* The window */ \
	X(invalid_benchmark_result, ERROR, false, \
	  "give --bench-result the JSON that the benchmark client saved") \
	X(invalid_benchmark_window, ERROR, false, \
	  "use a client that records its start and end; or give --start and --end, or --window active") \
	X(benchmark_duration_mismatch, ERROR, false, \
	  "check that the host's clock did not step during the run, and run it again") \
	X(invalid_successful_query_count, ERROR, false, \
	  "check the benchmark's log: it must complete at least one request") \
	X(invalid_input_token_count, ERROR, false, \
	  "check that the benchmark counts its input tokens") \
	X(invalid_output_token_count, ERROR, false, \
	  "check that the benchmark counts its output tokens") \
	X(window_narrowed, WARNING, false, \
	  "leave that GPU out with --gpus, or give the window with --start and --end") \
	/* The log as a file */ \
	X(telemetry_file_missing, ERROR, false, \
	  "check the path, and that the sampler ran") \
	X(telemetry_file_empty, ERROR, false, \
	  "run the sampler with PYTHONUNBUFFERED=1, as a member of the render and video groups") \
	X(telemetry_file_unreadable, ERROR, false, \
	  "fix the file, or copy it again from where it was recorded") \
	X(timestamp_column_missing, ERROR, false, \
	  "record in watch mode (amd-smi metric -p -w 1 --csv), or give --period SECONDS if the log has no times") \
	X(power_column_missing, ERROR, false, \
	  "record with amd-smi metric --power or nvidia-smi's power.draw, or name the column with --power-column") \
	X(gpu_identity_column_missing, ERROR, false, \
	  "record the GPU's index, name it with --gpu-column, or give --interleave N if the rows cycle through N GPUs") \
	X(header_wider_than_rows, WARNING, false, \
	  "check that the names that the rows lack are the last ones; if not, give the right ones with --header") \
	X(truncated_last_row, WARNING, false, \
	  "stop the sampler between ticks; if the row is whole, end it with a newline") \
	X(power_column_guessed, NOTE, false, \
	  "confirm it with --power-column") \
	X(time_column_guessed, NOTE, false, \
	  "confirm it with --time-column") \
	X(single_gpu_assumed, NOTE, false, \
	  "confirm it with --interleave 1") \
	X(timezone_assumed, NOTE, false, \
	  "give --tz if the log was written in another zone") \
	X(lines_skipped, NOTE, false, \
	  "nothing, unless these lines were meant as samples") \
	/* Rows */ \
	X(invalid_timestamp_sample, ERROR, false, \
	  "fix or remove the row; keep other programs' output out of the log") \
	X(invalid_power_sample, ERROR, false, \
	  "run it again, or let a few such rows be bridged with --max-missing PERCENT") \
	X(gpu_identity_missing, ERROR, false, \
	  "fill in the GPU's id, or give --interleave N if the rows cycle through N GPUs") \
	X(overlapping_samples, ERROR, false, \
	  "give each host a file of its own; if the clock stepped, run it again") \
	X(missing_samples_bridged, WARNING, false, \
	  "nothing, if these joules do not matter; --max-missing 0 refuses such runs") \
	X(zero_power_in_window, WARNING, true, \
	  "a working GPU never draws 0 W: check the sensor, and that the window ends before shutdown") \
	X(repeated_timestamps, WARNING, true, \
	  "give each host's sampler a file of its own") \
	X(boundary_degenerate_rows, NOTE, false, \
	  "nothing, if the window is bracketed; else keep the GPUs and the sampler up a little longer") \
	X(unplaced_rows_outside_window, NOTE, false, \
	  "nothing for this window") \
	X(duplicate_samples_averaged, NOTE, false, \
	  "nothing; finer stamps would keep them apart") \
	/* Devices and coverage */ \
	X(invalid_expected_gpu_count, ERROR, false, \
	  "give the number of GPUs that the benchmark used") \
	X(no_usable_power_samples, ERROR, false, \
	  "check that the log and the window belong to one run") \
	X(expected_gpu_count_mismatch, ERROR, false, \
	  "choose the GPUs with --gpus, or correct --expected-num-gpus") \
	X(device_absent_from_window, ERROR, false, \
	  "check its sampler and its clock; if it took no part in the run, leave it out with --gpus") \
	X(insufficient_power_samples, ERROR, false, \
	  "keep the sampler running from before the window until after it") \
	X(benchmark_window_not_bracketed, ERROR, false, \
	  "start the sampler earlier and stop it later: every GPU needs a reading at or beyond each edge") \
	X(sampling_gap_exceeded, ERROR, false, \
	  "find what stalled the sampler, or accept a longer straight line with --max-gap SECONDS") \
	X(non_finite_power_metric, ERROR, false, \
	  "lower --max-power so that absurd readings count as missing") \
	X(device_without_power, NOTE, false, \
	  "nothing, if it is a partition or a second die") \
	X(identity_unusable, NOTE, false, \
	  "save it again with amd-smi list --json, or name another with --identity") \
	X(gpus_inferred, NOTE, false, \
	  "name them with --gpus to leave no doubt") \
	/* Readings */ \
	X(unlike_device, WARNING, true, \
	  "leave it out with --gpus; if it is a GPU, give --accept unlike_device") \
	X(device_sums_others, WARNING, true, \
	  "leave it out with --gpus, or move its log out of the run") \
	X(readings_exceed_cap, WARNING, true, \
	  "check the power column, its unit and the cap; --max-power with --max-missing bridges false spikes") \
	X(window_misses_load, WARNING, true, \
	  "give the --tz in which the log or the window was written") \
	X(window_barely_sampled, WARNING, true, \
	  "run the benchmark longer, or sample faster") \
	X(total_withheld, WARNING, false, \
	  "fix that device's log; the other kinds' totals stand") \
	X(identical_device_series, WARNING, true, \
	  "give --identity with the output of amd-smi list --json, or choose one device a board with --gpus") \
	X(hidden_gpus_included, WARNING, true, \
	  "name those in use with --gpus, by their PCI addresses") \
	X(idle_gpus_included, WARNING, true, \
	  "leave them out with --gpus") \
	X(frozen_readings, WARNING, true, \
	  "check the sensor and its driver, and run it again") \
	X(implausible_power, WARNING, true, \
	  "check the column's unit, which --power-unit can give, and the decimal mark (--decimal-mark)") \
	X(interleaved_series, WARNING, true, \
	  "give each host a file of its own, or a column named host; check which column is the GPU's id") \
	X(power_above_cap, WARNING, false, \
	  "check the power column and its unit, and that the cap was in force") \
	X(outlier_gpu, WARNING, false, \
	  "check its clocks, cooling and share of the work") \
	X(few_samples_in_window, WARNING, false, \
	  "run the benchmark longer, or sample faster") \
	/* The energy counter */ \
	X(energy_counter_disagrees, WARNING, false, \
	  "compare with a second run before you publish this one") \
	X(energy_counter_went_backward, WARNING, false, \
	  "check that both snapshots are from this run, and that the driver was not reloaded") \
	X(energy_counter_unusable, ERROR, false, \
	  "record the counter too (amd-smi metric -p -E -w 1 --csv), or use --method trapezoid") \
	X(energy_counter_in_doubt, WARNING, true, \
	  "compare with --method trapezoid before you publish either") \
	X(energy_counter_preferable, NOTE, false, \
	  "give --method counter") \
	X(energy_counter_unchecked, NOTE, false, \
	  "save amd-smi metric -E --csv both before and after the log") \
	/* The aggregate */ \
	X(aggregate_result_missing, ERROR, false, \
	  "write the aggregate first: --agg-result patches a file that exists") \
	X(aggregate_result_unwritable, ERROR, false, \
	  "check that the aggregate is one JSON object, in a folder that can be written") \
	X(aggregation_internal_error, ERROR, false, \
	  "run the command without --agg-result to see the error alone") \
	/* Traces joined to power */ \
	X(ranges_joined, NOTE, false, \
	  "for the ranges alone, without the time between them, use power-attribute --by range") \
	X(gpu_not_traced, WARNING, false, \
	  "check that each process wrote a trace of its own, and the map of GPUs; or leave it out with --gpus") \
	X(traced_without_power, WARNING, false, \
	  "check the map of GPUs, and that each host's log is given under its name in the trace") \
	X(kernels_on_idle_gpu, WARNING, false, \
	  "check the map of GPUs against amd-smi list, and give --identity or --gpu-map") \
	X(trace_shorter_than_window, WARNING, false, \
	  "if the GPUs worked then, check the trace's clock, or use --window kernels") \
	X(trace_incomplete, WARNING, false, \
	  "trace again without a filter on kernels, and see the profiler's log for dropped records") \
	X(implausible_kernel_time, WARNING, false, \
	  "remove that row, or trace again") \
	X(parts_not_separable, NOTE, false, \
	  "run for longer with a mix that changes, or mark phases of several seconds and use --by range") \
	X(samples_not_drawn, NOTE, false, \
	  "see them with power-audit") \
	/* Raised by the log readers */ \
	X(unread_lines, WARNING, true, \
	  "give each sampler's output a file of its own; if these lines are no samples, give --accept unread_lines") \
	X(shared_device_id, WARNING, true, \
	  "name that column with --host-column or --gpu-column, or give each host a file of its own") \
	X(power_column_in_doubt, WARNING, true, \
	  "name the GPU's own power with --power-column") \
	X(time_unit_assumed, WARNING, true, \
	  "give their unit, as --time-unit s or --time-unit ms") \
	X(times_in_doubt, WARNING, true, \
	  "record a time with each row; if the GPUs' rows only end apart, give --accept times_in_doubt") \
	X(identity_contradicted, WARNING, true, \
	  "save the identity again in this run's partition mode, with its real ids, or move it away") \
	X(logs_may_share_gpus, WARNING, true, \
	  "if one host wrote both, name one log alone; if two did, name their hosts with --host") \
	X(raw_log_in_doubt, WARNING, true, \
	  "analyse the raw log itself, with the release of gpw that made these samples") \
	X(rows_wider_than_header, NOTE, false, \
	  "name every column with --header, or quote the cells that hold the delimiter") \
	X(times_unreadable, NOTE, false, \
	  "record a date with each time, as date +%s.%N does; if the time is in another column, name it with --time-column") \
	X(host_column_guessed, NOTE, false, \
	  "if it does not tell machines apart, name the column that does with --host-column, or rename it with --header") \
	/* Run folders, and the windows found in them */ \
	X(member_replaced, WARNING, true, \
	  "pack each host's files under a folder of its own, and make the archive again") \
	X(profile_artifacts_missing, ERROR, false, \
	  "keep AIPerf's profile_export.jsonl and profile_export_aiperf.json in aiperf_artifacts") \
	X(profile_artifacts_invalid, ERROR, false, \
	  "copy AIPerf's artifacts again, after it has ended") \
	X(profile_window_missing, ERROR, false, \
	  "use an AIPerf that records start_time and end_time, or give --start and --end") \
	X(profile_timezone_offset_missing, ERROR, false, \
	  "save date +%z as agentic_power_timezone_offset.txt, or give --tz") \
	X(profile_timezone_offset_invalid, ERROR, false, \
	  "write the offset as date +%z does: -0700") \
	X(profile_window_invalid, ERROR, false, \
	  "give --start and --end") \
	X(successful_request_count_invalid, ERROR, false, \
	  "check AIPerf's log: at least one request must succeed after the warm-up") \
	X(incomplete_token_accounting, ERROR, false, \
	  "check that AIPerf has a tokenizer, and that the server returns text") \
	X(power_window_unwritable, ERROR, false, \
	  "check that the folder of --result-dir can be written") \
	X(active_window_unclear, ERROR, false, \
	  "give --start and --end") \
	X(failed_requests, WARNING, false, \
	  "see the server's log; their energy is in the total, and their tokens are not") \
	X(inferred_window_in_doubt, WARNING, true, \
	  "look at the power curve, and give --start and --end, or --duration if there is none") \
	X(subfolder_not_used, WARNING, true, \
	  "if it is a host of this run, move its result up, or name every log on the command line") \
	X(host_without_log, WARNING, true, \
	  "fetch that host's log, or name every log on the command line; if it is no host, move it away") \
	X(result_not_used, WARNING, false, \
	  "name it with --bench-result, and give --start and --end if it has no window") \
	X(result_predates_recording, WARNING, true, \
	  "see why the benchmark saved no new result, and move the old one away") \
	X(command_failed, WARNING, true, \
	  "see its output; the energy is that of what it did before it failed") \
	X(sampler_restarted, NOTE, false, \
	  "nothing, unless a gap is reported too") \
	X(telemetry_skipped, WARNING, false, \
	  "fix the sampler, and run it again") \
	X(window_inferred, NOTE, false, \
	  "have the benchmark record its start and end, to leave no doubt") \
	X(file_not_used, NOTE, false, \
	  "nothing, unless it was meant: then name it on the command line") \
	/* Clusters and packages */ \
	X(clock_skew_suspected, WARNING, true, \
	  "synchronise the hosts' clocks, or give --host-offset") \
	X(gpu_without_role, ERROR, false, \
	  "add a row for it to the file of --roles, or leave it out with --gpus") \
	X(role_matches_no_gpu, ERROR, false, \
	  "give every host's log, and name the hosts as the result does, or with --host") \
	X(several_power_packages, ERROR, false, \
	  "remove the one that is not from this run") \
	X(package_roles_unchecked, NOTE, false, \
	  "give --prefill-gpus and --decode-gpus, or --aggregate-gpus, to have them checked") \
	X(native_mixed_aggregate_role_topology, ERROR, false, \
	  "give --aggregate-gpus, or --prefill-gpus and --decode-gpus, and not both") \
	X(native_manifests_missing, ERROR, false, \
	  "check the path, and that the collectors ran") \
	X(native_collector_incomplete, ERROR, false, \
	  "see that collector's log, and run it again") \
	X(native_clock_not_synchronized, ERROR, false, \
	  "have NTP settle on every node before the run") \
	X(native_collection_window_mismatch, ERROR, false, \
	  "start the collectors before the benchmark, and stop them after it") \
	X(native_device_identity_changed, ERROR, false, \
	  "check the node for a GPU that was reset or lost, and run it again") \
	X(native_duplicate_physical_gpu, ERROR, false, \
	  "run one collector on each node") \
	X(native_unknown_device_index, ERROR, false, \
	  "check that the log and the identity are from one node and one run") \
	X(native_node_invalid, ERROR, false, \
	  "copy that node's folder again; node_errors has the detail") \
	X(native_node_topology_mismatch, ERROR, false, \
	  "gather the folder of every node, and of no other run") \
	X(native_run_identity_mismatch, ERROR, false, \
	  "gather the nodes of one job, recorded by one revision of the collector") \
	X(native_role_gpu_count_mismatch, ERROR, false, \
	  "correct --prefill-gpus, --decode-gpus and --aggregate-gpus, or gather every node") \
	X(power_artifacts_missing, ERROR, false, \
	  "check --power-dir, and that the collector ran") \
	X(manifest_missing, ERROR, false, \
	  "copy the package again, after the collector has ended") \
	X(manifest_malformed, ERROR, false, \
	  "copy the package again, after the collector has ended") \
	X(producer_pin_missing, ERROR, false, \
	  "give --expected-producer-sha") \
	X(producer_commit_mismatch, ERROR, false, \
	  "check --expected-producer-sha against the srt-slurm that ran") \
	X(package_recompute_invalid, ERROR, false, \
	  "see failures in the result; copy the package again, or run it again") \
	X(producer_verdict_mismatch, ERROR, false, \
	  "check that no file of the package was changed or lost") \
	X(topology_env_mismatch, ERROR, false, \
	  "correct --prefill-gpus, --decode-gpus and --aggregate-gpus, or the job's layout") \
	X(window_for_result_missing, ERROR, false, \
	  "give a result that this package measured") \
	X(measurement_window_result_missing, ERROR, false, \
	  "check --logs-root, and keep the benchmark's own result there") \
	X(result_content_mismatch, ERROR, false, \
	  "give an unchanged copy of the result that the package measured") \
	X(measurement_window_result_mismatch, ERROR, false, \
	  "check that the package and the result are from one run") \
	X(cpu_artifacts_missing, WARNING, false, \
	  "turn on srt-slurm's CPU exporter, or leave out --expected-cpu-source") \
	X(cpu_manifest_invalid, WARNING, false, \
	  "copy the package again, after the collector has ended") \
	X(cpu_samples_missing, WARNING, false, \
	  "copy the package again, after the collector has ended") \
	X(cpu_samples_header_mismatch, WARNING, false, \
	  "record with a version of srt-slurm that writes version 1 or 2") \
	X(cpu_samples_malformed, WARNING, false, \
	  "see the CPU exporter's log, and run it again") \
	X(cpu_window_unavailable, WARNING, false, \
	  "give --bench-result a result that this package measured, and fix its window first") \
	X(cpu_socket_count_mismatch, WARNING, false, \
	  "check that the CPU exporter ran on every host that has GPUs, and on no other") \
	X(cpu_sensor_kind_mixed, WARNING, false, \
	  "give every host's CPU exporter the same source") \
	X(cpu_sensor_source_mismatch, WARNING, false, \
	  "check --expected-cpu-source against the recipe that ran") \
	X(cpu_window_not_bracketed, WARNING, false, \
	  "start the CPU exporter before the benchmark and stop it after") \
	X(cpu_sample_gap_exceeded, WARNING, false, \
	  "see the CPU exporter's log, and run it again") \
	X(multinode_power_contract_missing, ERROR, false, \
	  "run the benchmark under an srt-slurm that sets SRT_MEASUREMENT_WINDOW_DIR") \
	X(agentic_aggregate_invalid, ERROR, false, \
	  "write the aggregate first") \
	X(agentic_gpu_topology_invalid, ERROR, false, \
	  "fix the aggregate, or give --prefill-gpus and --decode-gpus") \
	X(formal_benchmark_result_missing, ERROR, false, \
	  "keep the one result that the run wrote when its window ended") \
	X(agentic_result_outside_logs_root, ERROR, false, \
	  "check --result-dir and --logs-root") \
	X(expected_producer_sha_invalid, ERROR, false, \
	  "give --expected-producer-sha the whole hash of the commit") \
	/* Archives */ \
	X(run_not_analysed, ERROR, false, \
	  "name this run's folder alone, without --recursive") \
	X(archive_unreadable, ERROR, false, \
	  "copy the archive again") \
	X(result_unreadable, ERROR, false, \
	  "run power-window for it again, and see its errors; if it is no result, move it away") \
	X(run_not_paired, ERROR, false, \
	  "write a pattern that finds one file for each run") \
	X(result_shared, WARNING, true, \
	  "tell the runs apart with a {name} in both patterns; if these logs are hosts of one run, match their folder") \
	X(candidate_unreadable, WARNING, true, \
	  "fix it or move it away; if it is another run's, give --accept candidate_unreadable") \
	X(label_contradicted, WARNING, true, \
	  "check that the result is this run's; if the path means something else, rename that {name}") \
	/* Raised by the trace readers */ \
	X(kernels_dropped, WARNING, false, \
	  "nothing, if they are few: profilers write such times for events that they lost") \
	X(trace_may_be_cut, WARNING, false, \
	  "copy the file again; if it is whole, end it with a newline") \
	X(trace_lost_events, WARNING, false, \
	  "record again with a larger buffer, or let the program end by itself") \
	X(trace_without_kernels, WARNING, false, \
	  "nothing, if that process used no GPU; else its profiler died, so record it again") \
	X(trace_copies_differ, WARNING, false, \
	  "name the file that you trust instead of the folder") \
	X(traces_may_repeat, WARNING, true, \
	  "name only one profiler's files; if they are of different processes, give --accept traces_may_repeat") \
	X(range_names_lost, WARNING, false, \
	  "give the database that this was converted from") \
	X(trace_not_read, WARNING, true, \
	  "unpack it or copy it again; if it is no trace, move it away, or name the traces on the command line") \
	X(trace_counted_once, NOTE, false, \
	  "name one of the two to spare reading both") \
	X(trace_file_skipped, NOTE, false, \
	  "nothing, unless it was meant as a trace: then name it by itself") \
	X(clock_unknown, NOTE, false, \
	  "give --clock or --clock-offset-ns; next time record under power-record, or add pftrace to rocprofv3's --output-format") \
	X(clock_option_unused, NOTE, false, \
	  "leave out --clock and --clock-offset-ns") \
	X(clock_pairs_disagree, WARNING, true, \
	  "keep the wall clock from being set during a run, or choose an offset with --clock-offset-ns") \
	X(clock_from_elsewhere, WARNING, true, \
	  "put each host's clock.json, from the same boot, in the folder of its traces") \
	X(gpu_ranked_by_pci, NOTE, false, \
	  "that holds if amd-smi saw the same GPUs: confirm it with --identity and the output of amd-smi list --json") \
	X(gpu_map_unused, NOTE, false, \
	  "nothing, if that agent ran no kernel; else name it as the agent column of trace-normalize does") \
	X(gpu_unknown, NOTE, false, \
	  "give --gpu-map AGENT=GPU; next time keep rocprofv3's agent_info.csv and the output of amd-smi list --json") \
	X(gpu_not_in_identity, WARNING, false, \
	  "give --identity the output of amd-smi list --json on that host, or give --gpu-map AGENT=GPU") \
	X(gpu_rank_in_doubt, WARNING, false, \
	  "give --identity with the output of amd-smi list --json, or --gpu-map AGENT=GPU") \
	X(agent_index_assumed, WARNING, false, \
	  "if rocprofv3 ran with --agent-index absolute, give --gpu-map AGENT=GPU") \
	X(gpus_without_kernels, NOTE, false, \
	  "nothing, if they were idle; else give each process its own output name, such as -o %pid%")
/* clang-format on */

#endif

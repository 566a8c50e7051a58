/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The one table of finding codes: name, severity, whether it puts a valid total in doubt, and what
 * to do. Codes are promised to scripts: add, but never rename. gpw(7) explains each.
 */
#ifndef GPW_BASE_CODES_H
#define GPW_BASE_CODES_H

#include "base/codes_archive.h"
#include "base/codes_cluster.h"
#include "base/codes_folder.h"
#include "base/codes_reading.h"
#include "base/codes_trace.h"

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
	  "mend the file, or copy it again from where it was recorded") \
	X(timestamp_column_missing, ERROR, false, \
	  "record in watch mode (amd-smi metric -p -w 1 --csv); for a log without a header give --header") \
	X(power_column_missing, ERROR, false, \
	  "record with amd-smi metric --power or nvidia-smi's power.draw, or name the column with --power-column") \
	X(gpu_identity_column_missing, ERROR, false, \
	  "record the GPU's index, or give --interleave N if the rows cycle through N GPUs") \
	X(header_wider_than_rows, WARNING, false, \
	  "check that the names that the rows lack are the last ones; if not, give the right ones with --header") \
	X(truncated_last_row, WARNING, false, \
	  "stop the sampler between ticks; if the row is whole, end it with a newline") \
	X(power_column_guessed, NOTE, false, \
	  "confirm it with --power-column") \
	X(time_column_guessed, NOTE, false, \
	  "name the column timestamp, or give the names with --header") \
	X(timezone_assumed, NOTE, false, \
	  "give --tz if the log was written in another zone") \
	X(lines_skipped, NOTE, false, \
	  "nothing, unless these lines were meant as samples") \
	/* Rows */ \
	X(invalid_timestamp_sample, ERROR, false, \
	  "mend or remove the row; keep other programs' output out of the log") \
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
	X(identical_device_series, WARNING, true, \
	  "give --identity with the output of amd-smi list --json, or choose one device a board with --gpus") \
	X(idle_gpus_included, WARNING, true, \
	  "leave them out with --gpus") \
	X(frozen_readings, WARNING, true, \
	  "check the sensor and its driver, and run it again") \
	X(implausible_power, WARNING, true, \
	  "check the column's unit, which --header can give, and the decimal mark (--decimal-mark)") \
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
	X(parts_not_separable, NOTE, false, \
	  "run for longer with a mix that changes, or mark phases of several seconds and use --by range") \
	X(samples_not_drawn, NOTE, false, \
	  "see them with power-audit") \
	GPW_READING_CODES(X) \
	GPW_FOLDER_CODES(X) \
	GPW_CLUSTER_CODES(X) \
	GPW_ARCHIVE_CODES(X) \
	GPW_TRACE_CODES(X)
/* clang-format on */

#endif

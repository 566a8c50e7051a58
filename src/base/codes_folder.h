/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The rows of the table in codes.h that concern run folders, and windows that are found in them. */
#ifndef GPW_BASE_CODES_FOLDER_H
#define GPW_BASE_CODES_FOLDER_H

/* clang-format off */
#define GPW_FOLDER_CODES(X) \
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
	  "look at the power curve, and give --start and --end") \
	X(subfolder_not_used, WARNING, true, \
	  "if it is a host of this run, move its result up, or name every log on the command line") \
	X(host_without_log, WARNING, true, \
	  "fetch that host's log, or name every log on the command line; if it is no host, move it away") \
	X(result_not_used, WARNING, false, \
	  "name it with --bench-result, and give --start and --end if it has no window") \
	X(command_failed, WARNING, true, \
	  "see its output; the energy is that of what it did before it failed") \
	X(sampler_restarted, NOTE, false, \
	  "nothing, unless a gap is reported too") \
	X(telemetry_skipped, WARNING, false, \
	  "mend the sampler, and run it again") \
	X(window_inferred, NOTE, false, \
	  "have the benchmark record its start and end, to leave no doubt") \
	X(file_not_used, NOTE, false, \
	  "nothing, unless it was meant: then name it on the command line")
/* clang-format on */

#endif

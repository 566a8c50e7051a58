/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The rows of codes.h that the trace readers raise. trace-normalize(1) explains each. */
#ifndef GPW_BASE_CODES_TRACE_H
#define GPW_BASE_CODES_TRACE_H

/* clang-format off */
#define GPW_TRACE_CODES(X) \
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

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The CSV of rocprof and rocprofv2. Their GPU ids changed meaning between releases. */
#include "trace/table.h"

static int open_v1(struct gpw_trace_file *file, struct gpw_error *err)
{
	static const struct gpw_trace_layout layout = {
		.names = {
			[GPW_TRACE_NAME] = "KernelName",
			[GPW_TRACE_START] = "BeginNs",
			[GPW_TRACE_END] = "EndNs",
			[GPW_TRACE_AGENT] = "gpu-id",
			[GPW_TRACE_QUEUE] = "queue-id",
			[GPW_TRACE_PID] = "pid",
		},
	};

	return gpw_trace_table_open(file, &layout, err);
}

static int open_v2(struct gpw_trace_file *file, struct gpw_error *err)
{
	static const struct gpw_trace_layout layout = {
		.names = {
			[GPW_TRACE_NAME] = "Kernel_Name",
			[GPW_TRACE_START] = "Start_Timestamp",
			[GPW_TRACE_END] = "End_Timestamp",
			[GPW_TRACE_AGENT] = "GPU_ID",
			[GPW_TRACE_QUEUE] = "Queue_ID",
			[GPW_TRACE_PID] = "PID",
		},
	};

	return gpw_trace_table_open(file, &layout, err);
}

const struct gpw_trace_form gpw_trace_rocprof_v1 = {
	.name = "rocprof CSV",
	.profiler = "rocprof",
	.columns = "KernelName",
	.state_bytes = sizeof(struct gpw_trace_table),
	.open = open_v1,
	.next = gpw_trace_table_next,
	.steady = gpw_trace_table_steady,
	.close = gpw_trace_table_close,
};

const struct gpw_trace_form gpw_trace_rocprof_v2 = {
	.name = "rocprofv2 CSV",
	.profiler = "rocprofv2",
	.columns = "Kernel_Name,GPU_ID",
	.state_bytes = sizeof(struct gpw_trace_table),
	.open = open_v2,
	.next = gpw_trace_table_next,
	.steady = gpw_trace_table_steady,
	.close = gpw_trace_table_close,
};

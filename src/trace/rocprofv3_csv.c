/* SPDX-License-Identifier: GPL-3.0-or-later */
/* rocprofv3's kernel_trace.csv, from ROCm 6 on, and what rocpd convert makes of a database. */
#include "trace/table.h"

static int open_kernels(struct gpw_trace_file *file, struct gpw_error *err)
{
	static const struct gpw_trace_layout layout = {
		.names = {
			[GPW_TRACE_NAME] = "Kernel_Name",
			[GPW_TRACE_START] = "Start_Timestamp",
			[GPW_TRACE_END] = "End_Timestamp",
			[GPW_TRACE_AGENT] = "Agent_Id",
			[GPW_TRACE_QUEUE] = "Queue_Id",
			[GPW_TRACE_PID] = "Process_Id",
			[GPW_TRACE_DISPATCH] = "Dispatch_Id",
		},
		.bare_quotes = true,
	};

	return gpw_trace_table_open(file, &layout, err);
}

const struct gpw_trace_form gpw_trace_rocprofv3_csv = {
	.name = "rocprofv3 CSV",
	.columns = "Kernel_Name,Agent_Id",
	.state_bytes = sizeof(struct gpw_trace_table),
	.open = open_kernels,
	.next = gpw_trace_table_next,
	.steady = gpw_trace_table_steady,
	.close = gpw_trace_table_close,
};

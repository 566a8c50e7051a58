/* SPDX-License-Identifier: GPL-3.0-or-later */
/* ROCTx ranges, from rocprofv3's marker_api_trace.csv or rocpd convert's regions_trace.csv. */
#include "trace/table.h"

static const struct gpw_trace_layout layout = {
	.names = {
		[GPW_TRACE_NAME] = "Function",
		[GPW_TRACE_START] = "Start_Timestamp",
		[GPW_TRACE_END] = "End_Timestamp",
		[GPW_TRACE_QUEUE] = "Thread_Id",
		[GPW_TRACE_PID] = "Process_Id",
		[GPW_TRACE_KIND] = "Domain",
	},
	.bare_quotes = true,
};

/* HIP and HSA calls have the same header. Only rocpd convert, which adds Guid, mixes the two. */
static int open_markers(struct gpw_trace_file *file, struct gpw_error *err)
{
	const struct gpw_trace_table *t = file->state;
	struct gpw_line first;

	if (gpw_trace_table_open(file, &layout, err) < 0)
		return -1;
	if (gpw_header_has_all(&t->row, "Guid"))
		return 0;

	int rc = gpw_input_peek_line(file->in, 0, GPW_MAX_COLUMNS, &first, err);

	if (rc > 0 && gpw_span_holds_nocase(first.text, "_API") &&
	    !gpw_span_holds_nocase(first.text, "MARKER"))
		return gpw_fail(err, GPW_E_FORMAT, file->in->name, 0,
				"this is a trace of API calls on the host, with no kernels; give "
				"the kernel trace beside it");
	return GPW_MIN(rc, 0);
}

static int next_range(struct gpw_trace_file *file, struct gpw_trace_event *event,
		      struct gpw_error *err)
{
	int rc;

	do
		rc = gpw_trace_table_next(file, event, err);
	while (rc > 0 &&
	       !gpw_span_starts_nocase(gpw_trace_table_cell(file, GPW_TRACE_KIND), "MARKER_CORE"));
	event->is_range = true;
	if (rc > 0 && (gpw_span_is(event->name, "roctxThreadRangeA") ||
		       gpw_span_is(event->name, "roctxProcessRangeA")))
		gpw_findings_add(file->findings, GPW_CODE_range_names_lost,
				 (struct gpw_site){ .source = file->in->name, .line = event->line },
				 "the ranges are named after the ROCTx call and not by their "
				 "messages, as rocpd convert writes them");
	return rc;
}

const struct gpw_trace_form gpw_trace_rocprofv3_markers = {
	.name = "rocprofv3 marker CSV",
	.columns = "Domain,Function,Start_Timestamp,End_Timestamp",
	.state_bytes = sizeof(struct gpw_trace_table),
	.open = open_markers,
	.next = next_range,
	.close = gpw_trace_table_close,
};

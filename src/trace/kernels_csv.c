/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The kernels CSV of gpw-kernels(5), read back. */
#include "trace/table.h"

struct state {
	struct gpw_trace_table table;
	struct gpw_agent device;
};

static int open_kernels(struct gpw_trace_file *file, struct gpw_error *err)
{
	static const struct gpw_trace_layout layout = {
		.names = {
			[GPW_TRACE_NAME] = "kernel_name",
			[GPW_TRACE_START] = "start_ns",
			[GPW_TRACE_END] = "end_ns",
			[GPW_TRACE_AGENT] = "agent",
			[GPW_TRACE_QUEUE] = "queue",
			[GPW_TRACE_PID] = "pid",
			[GPW_TRACE_KIND] = "kind",
			[GPW_TRACE_CLOCK] = "clock",
			[GPW_TRACE_HOST] = "host",
			[GPW_TRACE_GPU] = "gpu",
			[GPW_TRACE_PCI] = "pci",
			[GPW_TRACE_DISPATCH] = "dispatch",
		},
	};

	return gpw_trace_table_open(file, &layout, err);
}

/* 0 for the first word, or without the column; 1 for the second. */
static int which_word(const struct gpw_trace_file *file, enum gpw_trace_column column,
		      const char *first, const char *second, uint64_t line, struct gpw_error *err)
{
	struct gpw_span cell = gpw_trace_table_cell(file, column);

	if (!cell.p || gpw_span_is_nocase(cell, first))
		return 0;
	if (gpw_span_is_nocase(cell, second))
		return 1;
	if (gpw_span_is(cell, "read_error"))
		return gpw_fail(err, GPW_E_DAMAGED, file->in->name, line,
				"the trace-normalize that wrote this failed here, so the trace is "
				"cut short; see its message");
	return gpw_fail(err, GPW_E_DAMAGED, file->in->name, line,
			"'%.*s' stands where %s or %s should; write the file again with "
			"trace-normalize",
			GPW_QUOTE(cell), first, second);
}

static int next_kernel(struct gpw_trace_file *file, struct gpw_trace_event *event,
		       struct gpw_error *err)
{
	struct state *s = file->state;
	int rc = gpw_trace_table_next(file, event, err);

	if (rc <= 0)
		return rc;
	rc = which_word(file, GPW_TRACE_KIND, "kernel", "range", event->line, err);
	event->is_range = rc > 0;
	if (rc >= 0)
		rc = which_word(file, GPW_TRACE_CLOCK, "boottime", "unix", event->line, err);
	event->is_unix = rc > 0;
	event->name = gpw_csv_unguard(event->name);
	event->agent = gpw_csv_unguard(event->agent);
	event->queue = gpw_csv_unguard(event->queue);
	event->pid = gpw_csv_unguard(event->pid);
	event->host = gpw_csv_unguard(gpw_trace_table_cell(file, GPW_TRACE_HOST));
	event->gpu = gpw_csv_unguard(gpw_trace_table_cell(file, GPW_TRACE_GPU));
	s->device.pci = gpw_pci_parse(gpw_trace_table_cell(file, GPW_TRACE_PCI));
	event->device = &s->device;
	return rc < 0 ? -1 : 1;
}

const struct gpw_trace_form gpw_trace_kernels_csv = {
	.name = "kernels CSV",
	.columns = "kernel_name,start_ns,end_ns",
	.state_bytes = sizeof(struct state),
	.open = open_kernels,
	.next = next_kernel,
	.close = gpw_trace_table_close,
};

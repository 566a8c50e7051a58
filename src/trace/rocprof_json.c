/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The results.json of rocprof v1: a Chrome trace whose events have their own times among their
 * args. */
#include "trace/fields.h"
#include "trace/form.h"

enum field {
	START,
	END,
	NAME,	     /* of an operation that HIP traced */
	DEVICE,	     /* which only such an operation has */
	KERNEL_NAME, /* of a dispatch that HSA traced */
	GPU,
	QUEUE,
	PID,
};

static const char *const paths[] = { "args.BeginNs",  "args.EndNs",	 "args.Name",
				     "args.dev-id",   "args.KernelName", "args.gpu-id",
				     "args.queue-id", "args.pid",	 NULL };

struct state {
	struct gpw_json_scanner scanner;
	struct gpw_fields fields;
	bool in_events;
	bool has_kernels, are_dispatches; /* of the first, which those that are read must be like */
};

static bool is_other_work(struct gpw_span name)
{
	static const char *const names[] = { "CopyHostTo",	 "CopyDeviceTo", "FillBuffer",
					     "<barrier packet>", "<copy",	 "async-copy" };

	for (size_t i = 0; i < GPW_COUNT(names); i++)
		if (gpw_span_starts_nocase(name, names[i]))
			return true;
	return gpw_span_is(name, "Marker");
}

/* 1 if the event just read is a kernel. */
static int take_event(struct gpw_trace_file *file, struct gpw_trace_event *event,
		      struct gpw_error *err)
{
	struct state *s = file->state;
	const struct gpw_fields *f = &s->fields;
	bool is_dispatch = gpw_fields_text(f, KERNEL_NAME).n;

	if (!is_dispatch &&
	    (!gpw_fields_text(f, DEVICE).n || is_other_work(gpw_fields_text(f, NAME))))
		return 0;
	if (s->has_kernels && is_dispatch != s->are_dispatches) {
		gpw_findings_add(file->findings, GPW_CODE_trace_counted_once,
				 (struct gpw_site){ .source = file->in->name, .line = f->line },
				 "both HIP and HSA traced the kernels, and only the first of the "
				 "two lists is read");
		return 0;
	}
	s->has_kernels = true;
	s->are_dispatches = is_dispatch;
	event->name = gpw_fields_text(f, is_dispatch ? KERNEL_NAME : NAME);
	event->agent = gpw_fields_text(f, is_dispatch ? GPU : DEVICE);
	event->queue = gpw_fields_text(f, QUEUE);
	event->pid = gpw_fields_text(f, PID);
	event->line = f->line;
	return gpw_field_integer(f, START, &event->start_ns, err) < 0 ||
			       gpw_field_integer(f, END, &event->end_ns, err) < 0
		       ? -1
		       : 1;
}

static int next_event(struct gpw_trace_file *file, struct gpw_trace_event *event,
		      struct gpw_error *err)
{
	struct state *s = file->state;
	struct gpw_json_scanner *scanner = &s->scanner;
	int rc;

	scanner->in = file->in;
	while ((rc = gpw_json_next(scanner, err)) > 0) {
		if (scanner->token == GPW_JSON_KEY && scanner->depth == 1)
			s->in_events = gpw_span_is(scanner->text, "traceEvents");
		if (!s->in_events || scanner->token != GPW_JSON_OBJECT || scanner->depth != 3)
			continue;
		rc = gpw_fields_read(&s->fields, scanner, paths, err) < 0
			     ? -1
			     : take_event(file, event, err);
		if (rc != 0)
			break;
	}
	return rc;
}

static void close_json(struct gpw_trace_file *file)
{
	struct state *s = file->state;

	gpw_json_scanner_free(&s->scanner);
	gpw_fields_free(&s->fields);
}

static bool claims(struct gpw_span head)
{
	return gpw_opens_json_object(head) && gpw_span_holds_nocase(head, "\"traceEvents\"") &&
	       gpw_span_holds_nocase(head, "\"BeginNs\"");
}

const struct gpw_trace_form gpw_trace_rocprof_v1_json = {
	.name = "rocprof JSON",
	.profiler = "rocprof",
	.claims = claims,
	.state_bytes = sizeof(struct state),
	.next = next_event,
	.close = close_json,
};

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The window of a trace: all its kernels, or the ranges of one name. */
#include <inttypes.h>

#include "window/traced.h"
#include "window/window.h"

#define MOST_NAMES_SHOWN 8

struct hull {
	const char *range; /* NULL for the kernels */
	struct gpw_interval span;
	uint64_t count;
	struct gpw_names other_ranges; /* a few, to suggest */
};

static int widen(void *context, const struct gpw_kernel *k, struct gpw_error *err)
{
	struct hull *h = context;

	/* A mark is no range, and not all forms keep it. */
	if (k->is_range != (h->range != NULL) || (k->is_range && k->start_ns == k->end_ns))
		return 0;
	if (h->range && strcmp(k->name, h->range) != 0) {
		if (h->other_ranges.list.n < MOST_NAMES_SHOWN &&
		    !gpw_names_intern(&h->other_ranges, gpw_span_of(k->name)))
			return gpw_fail_memory(err);
		return 0;
	}
	h->span.start_ns = GPW_MIN(h->span.start_ns, k->start_ns);
	h->span.end_ns = GPW_MAX(h->span.end_ns, k->end_ns);
	h->count++;
	return 0;
}

static int fail_empty(const struct hull *h, const char *source, struct gpw_error *err)
{
	struct gpw_buffer names = { 0 };

	if (!h->range)
		return gpw_fail(err, GPW_E_FORMAT, source, 0,
				"the trace has no kernels that take any time; record with kernel "
				"tracing on");
	gpw_each (name, &h->other_ranges.list)
		gpw_buffer_printf(&names, "%s'%.60s'", names.n ? ", " : "give one such as ",
				  name->text);
	gpw_error_set(
		err, GPW_E_USAGE, source, 0, "the trace has no range '%s' that takes any time; %s",
		h->range,
		names.n ? names.p
			: "record with --marker-trace, and name the folder that has both files");
	gpw_buffer_free(&names);
	return -1;
}

static int place(struct gpw_window *w, const struct hull *h, const char *source,
		 struct gpw_error *err)
{
	if (h->span.end_ns <= h->span.start_ns)
		return fail_empty(h, source, err);
	if (h->span.start_ns < 0 || h->span.end_ns > GPW_LAST_NS)
		return gpw_fail(
			err, GPW_E_USAGE, source, 0,
			"the trace's times are not between 1970 and 2200; check --clock-offset-ns");
	if (h->range && h->count > 1)
		gpw_findings_add(
			&w->findings, GPW_CODE_ranges_joined,
			(struct gpw_site){ .source = source, .count = h->count },
			"%" PRIu64
			" ranges are named '%s', and the window runs from the first to the last",
			h->count, h->range);
	w->source = GPW_FROM_TRACE;
	gpw_window_place(w, h->span);
	return 0;
}

int gpw_window_from_trace(struct gpw_window *w, const char *range,
			  const struct gpw_options *options, struct gpw_error *err)
{
	struct hull h = { .range = range, .span = { INT64_MAX, INT64_MIN } };
	struct gpw_trace_walk walk = { options, w->inputs, widen, &h, &w->findings };

	if (!w->inputs->traces.n)
		return gpw_fail_usage(err, "--window %s needs a trace; give --trace",
				      options->window);

	int rc = gpw_trace_walk(&walk, err);

	if (rc == 0)
		rc = place(w, &h, w->inputs->traces.v[0].path, err);
	gpw_names_free(&h.other_ranges);
	return rc;
}

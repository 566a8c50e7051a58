/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Streams a trace's kernels, and then the power near them, into one timeline. */
#include "write/timeline.h"

#include "store/store.h"
#include "write/trace_events.h"

/* Enough to show the power before the first kernel and after the last. */
#define MARGIN_NS (10 * GPW_NS_PER_S)

struct timeline {
	struct gpw_output *out;
	const struct gpw_options *options;
	struct gpw_findings *findings;
	struct gpw_trace_events events;
	uint64_t readings;
};

static int write_kernels(struct timeline *t, struct gpw_kernels *kernels, struct gpw_error *err)
{
	const struct gpw_kernel *k;
	int rc;

	for (bool all_unix = true, any_unix = false;
	     (rc = gpw_kernels_next(kernels, &k, err)) > 0;) {
		all_unix &= k->is_unix;
		any_unix |= k->is_unix;
		if (!all_unix && (any_unix || t->options->power_logs.n))
			return gpw_fail(
				err, GPW_E_USAGE, k->source, 0,
				"a trace that counts from the host's boot cannot share a timeline "
				"with the wall clock; give --clock FILE or --clock-offset-ns N");
		gpw_trace_events_kernel(&t->events, k);
		if (gpw_output_drain(t->out, err) < 0)
			return -1;
	}
	return rc;
}

static int write_sample(struct timeline *t, const struct gpw_sample *s, struct gpw_error *err)
{
	struct gpw_interval span = t->events.span;

	if (s->status == GPW_SAMPLE_READ_ERROR)
		return gpw_fail_read_error(err, s);
	if (s->status == GPW_SAMPLE_SECONDARY || !s->has_time ||
	    s->time_ns < span.start_ns - MARGIN_NS || s->time_ns - MARGIN_NS > span.end_ns)
		return 0;
	if (s->status != GPW_SAMPLE_OK || s->power_w < 0 || !s->gpu[0] ||
	    s->power_w > gpw_max_power_w(t->options, s->kind)) {
		gpw_findings_add(t->findings, GPW_CODE_samples_not_drawn,
				 (struct gpw_site){ .source = s->source, .line = s->line },
				 "rows without a reading or a GPU, of which this is the first, are "
				 "left out of the timeline");
		return 0;
	}
	t->readings++;
	gpw_trace_events_power(&t->events, s);
	return gpw_output_drain(t->out, err);
}

static int write_power(struct timeline *t, struct gpw_error *err)
{
	const struct gpw_strings *logs = &t->options->power_logs;
	const struct gpw_finding *finding;
	const struct gpw_sample *sample;
	struct gpw_samples *samples;
	int rc = gpw_samples_open(&samples, logs->v, logs->n, t->options, err);

	while (rc == 0 && (rc = gpw_samples_next(samples, &sample, err)) > 0)
		rc = write_sample(t, sample, err);
	for (size_t i = 0; rc == 0 && (finding = gpw_samples_finding(samples, i)); i++)
		gpw_findings_copy(t->findings, finding);
	gpw_samples_close(samples);
	if (rc == 0 && !t->readings)
		return gpw_fail(err, GPW_E_USAGE, logs->v[0], 0,
				"the log has no reading in or near the trace's time; check --tz "
				"and --clock, and that both are of one run");
	return rc;
}

int gpw_write_timeline(struct gpw_output *out, struct gpw_kernels *kernels,
		       const struct gpw_options *options, struct gpw_findings *findings,
		       struct gpw_error *err)
{
	struct timeline t = { out, options, findings, { .out = &out->text }, 0 };
	int rc = write_kernels(&t, kernels, err);

	if (rc == 0 && options->power_logs.n)
		rc = write_power(&t, err);
	if (rc == 0)
		gpw_trace_events_end(&t.events);
	gpw_trace_events_free(&t.events);
	return rc == 0 && gpw_findings_failed(findings) ? gpw_fail_memory(err) : rc;
}

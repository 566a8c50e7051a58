/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Kernels, ranges and power on one timeline, as trace-event JSON for the Perfetto UI. */
#ifndef GPW_WRITE_TRACE_EVENTS_H
#define GPW_WRITE_TRACE_EVENTS_H

#include <gpw/kernels.h>
#include <gpw/samples.h>

#include "base/buffer.h"
#include "base/names.h"
#include "energy/series.h"

/* The rows of one queue or thread. */
struct gpw_event_track {
	GPW_ARRAY(struct gpw_event_lane) lanes;
};

struct gpw_event_range {
	struct gpw_interval span;
	size_t process, track;
	const char *name, *thread;
};

/* Start with { .out = buffer }. Lack of memory fails the buffer. */
struct gpw_trace_events {
	struct gpw_buffer *out;
	uint64_t count;
	struct gpw_interval span; /* of the kernels and ranges */

	/* Readers take times as doubles, which cannot hold nanoseconds since 1970. */
	int64_t base_ns;
	int64_t threads;
	struct gpw_names hosts, processes, track_keys;
	GPW_ARRAY(struct gpw_event_track) tracks;
	GPW_ARRAY(struct gpw_event_range)
	ranges;			/* which wait, since their order tells how they nest */
	struct gpw_names texts; /* of those */
	struct gpw_buffer key;
};

void gpw_trace_events_kernel(struct gpw_trace_events *t, const struct gpw_kernel *kernel);

/* For a sample with a time and a reading, after all kernels. */
void gpw_trace_events_power(struct gpw_trace_events *t, const struct gpw_sample *sample);

/* Closes the document, which has some event. */
void gpw_trace_events_end(struct gpw_trace_events *t);
void gpw_trace_events_free(struct gpw_trace_events *t);

#endif

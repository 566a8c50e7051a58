/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes trace-event JSON, and gives each GPU and queue its row. */
#include "write/trace_events.h"

#include <inttypes.h>

#include "base/number.h"
#include "device/kind.h"
#include "io/json.h"
#include "trace/form.h"

#define DAY_NS (GPW_S_PER_DAY * GPW_NS_PER_S)
#define MOST_LANES 64
#define LANE_MEMORY 64

/* The UI drops a slice that overlaps another in its row without nesting, so it gets another. */
struct gpw_event_lane {
	int64_t tid;
	struct gpw_interval recent[LANE_MEMORY];
	size_t count;
	int64_t floor_ns; /* the latest end that is no longer remembered */
};

static void start_event(struct gpw_trace_events *t, char phase, size_t process)
{
	gpw_buffer_puts(t->out, t->count++ ? ",\n{\"ph\":\"" : GPW_TIMELINE_OPENING);
	gpw_buffer_putc(t->out, phase);
	gpw_buffer_puts(t->out, "\",\"pid\":");
	gpw_put_int(t->out, (int64_t)process + 1);
}

static void put_micros(struct gpw_trace_events *t, const char *key, int64_t ns)
{
	gpw_buffer_puts(t->out, key);
	gpw_put_scaled(t->out, ns, 3);
}

static void put_title(struct gpw_trace_events *t, size_t process, int64_t tid, const char *title)
{
	start_event(t, 'M', process);
	gpw_buffer_printf(t->out,
			  ",\"tid\":%" PRId64 ",\"name\":\"%s_name\",\"args\":{\"name\":", tid,
			  tid ? "thread" : "process");
	gpw_json_quote(t->out, title);
	gpw_buffer_puts(t->out, "}}");
}

static size_t add_key(struct gpw_trace_events *t, struct gpw_names *names)
{
	size_t number =
		t->key.failed ? GPW_NO_NAME : gpw_names_add(names, gpw_buffer_span(&t->key));

	t->out->failed |= number == GPW_NO_NAME;
	return number;
}

static size_t process_of(struct gpw_trace_events *t, const char *host, const char *kind,
			 const char *id)
{
	size_t known = t->processes.list.n;

	gpw_buffer_set(&t->key, gpw_span_of(host));
	gpw_buffer_puts(&t->key, *host ? " " : "");
	gpw_buffer_puts(&t->key, kind);
	gpw_buffer_putc(&t->key, ' ');
	gpw_buffer_puts(&t->key, id);

	size_t process = add_key(t, &t->processes);

	if (process == known)
		put_title(t, process, 0, gpw_buffer_text(&t->key));
	return process;
}

static bool fits(const struct gpw_event_lane *lane, const struct gpw_kernel *k)
{
	if (k->start_ns < lane->floor_ns)
		return false;
	for (size_t i = 0; i < GPW_MIN(lane->count, LANE_MEMORY); i++)
		if (k->start_ns < lane->recent[i].end_ns && lane->recent[i].start_ns < k->end_ns)
			return false;
	return true;
}

static int64_t new_row(struct gpw_trace_events *t, size_t process, const char *noun, const char *id,
		       size_t nth)
{
	gpw_buffer_cut(&t->key, 0);
	gpw_buffer_printf(&t->key, "%s %s", noun, id);
	if (nth > 1)
		gpw_buffer_printf(&t->key, " (%zu)", nth);
	put_title(t, process, ++t->threads, gpw_buffer_text(&t->key));
	return t->threads;
}

static struct gpw_event_lane *new_lane(struct gpw_trace_events *t, struct gpw_event_track *track,
				       size_t process, const struct gpw_kernel *k)
{
	struct gpw_event_lane *lane = gpw_push(&track->lanes);

	if (lane)
		lane->tid = new_row(t, process, "queue", k->queue, track->lanes.n);
	return lane;
}

/* The key still holds the process. */
static size_t track_of(struct gpw_trace_events *t, const struct gpw_kernel *k)
{
	gpw_buffer_putc(&t->key, '/');
	gpw_buffer_puts(&t->key, k->pid);
	gpw_buffer_putc(&t->key, '/');
	gpw_buffer_puts(&t->key, k->queue);

	size_t number = add_key(t, &t->track_keys);

	t->out->failed |= number == t->tracks.n && !gpw_push(&t->tracks);
	return number;
}

static int64_t tid_of(struct gpw_trace_events *t, size_t process, const struct gpw_kernel *k)
{
	size_t number = track_of(t, k);

	if (t->out->failed)
		return 0;

	struct gpw_event_track *track = &t->tracks.v[number];
	size_t i = 0;

	while (i < track->lanes.n && i + 1 < MOST_LANES && !fits(&track->lanes.v[i], k))
		i++;

	struct gpw_event_lane *lane =
		i < track->lanes.n ? &track->lanes.v[i] : new_lane(t, track, process, k);

	if (!lane)
		return 0;

	struct gpw_interval *slot = &lane->recent[lane->count++ % LANE_MEMORY];

	lane->floor_ns = GPW_MAX(lane->floor_ns, slot->end_ns);
	*slot = (struct gpw_interval){ k->start_ns, k->end_ns };
	return lane->tid;
}

static void put_slice(struct gpw_trace_events *t, const struct gpw_event_range *slice, int64_t tid,
		      const char *category)
{
	t->out->failed |= !tid;
	start_event(t, 'X', slice->process);
	gpw_buffer_puts(t->out, ",\"tid\":");
	gpw_put_int(t->out, tid);
	put_micros(t, ",\"ts\":", slice->span.start_ns - t->base_ns);
	put_micros(t, ",\"dur\":", slice->span.end_ns - slice->span.start_ns);
	gpw_buffer_puts(t->out, ",\"cat\":\"");
	gpw_buffer_puts(t->out, category);
	gpw_buffer_puts(t->out, "\",\"name\":");
	gpw_json_quote(t->out, slice->name);
	gpw_buffer_putc(t->out, '}');
}

void gpw_trace_events_kernel(struct gpw_trace_events *t, const struct gpw_kernel *k)
{
	if (!t->count) {
		/* Kernels come in no order, so the base lies well before the first. */
		t->base_ns = k->is_unix ? GPW_MAX(k->start_ns / DAY_NS - 7, 0) * DAY_NS : 0;
		t->span = (struct gpw_interval){ k->start_ns, k->end_ns };
	}
	t->span.start_ns = GPW_MIN(t->span.start_ns, k->start_ns);
	t->span.end_ns = GPW_MAX(t->span.end_ns, k->end_ns);
	t->out->failed |= !gpw_names_intern(&t->hosts, gpw_span_of(k->host));

	size_t process = k->is_range ? process_of(t, k->host, "process", k->pid)
			 : k->gpu[0] ? process_of(t, k->host, "GPU", k->gpu)
				     : process_of(t, k->host, "agent", k->agent);
	struct gpw_event_range slice = { .span = { k->start_ns, k->end_ns },
					 .process = process,
					 .name = k->name };

	if (!k->is_range) {
		put_slice(t, &slice, tid_of(t, process, k), "kernel");
		return;
	}
	slice.track = track_of(t, k);
	slice.name = gpw_names_intern(&t->texts, gpw_span_of(k->name));
	slice.thread = gpw_names_intern(&t->texts, gpw_span_of(k->queue));
	t->out->failed |= !slice.name || !slice.thread || !gpw_append(&t->ranges, slice);
}

static int outer_first(const void *left, const void *right)
{
	const struct gpw_event_range *a = left;
	const struct gpw_event_range *b = right;

	if (a->track != b->track)
		return GPW_COMPARE(a->track, b->track);
	if (a->span.start_ns != b->span.start_ns)
		return GPW_COMPARE(a->span.start_ns, b->span.start_ns);
	return a->span.end_ns != b->span.end_ns ? GPW_COMPARE(b->span.end_ns, a->span.end_ns)
						: strcmp(a->name, b->name);
}

/* A row of ranges, with the ends of those that are open, the innermost last. */
struct nest {
	int64_t tid;
	GPW_ARRAY(int64_t) ends_ns;
};

static bool nests_in(struct nest *nest, struct gpw_interval span)
{
	while (nest->ends_ns.n && nest->ends_ns.v[nest->ends_ns.n - 1] <= span.start_ns)
		nest->ends_ns.n--;
	return !nest->ends_ns.n || span.end_ns <= nest->ends_ns.v[nest->ends_ns.n - 1];
}

static void put_ranges(struct gpw_trace_events *t)
{
	GPW_ARRAY(struct nest) nests = { 0 };
	size_t used = 0;

	gpw_sort(&t->ranges, outer_first);
	gpw_each (range, &t->ranges) {
		size_t i = 0;

		if (range != t->ranges.v && range->track != range[-1].track)
			used = 0;
		while (i < used && !nests_in(&nests.v[i], range->span))
			i++;
		if (i == nests.n && !gpw_push(&nests)) {
			t->out->failed = true;
			break;
		}
		if (i == used) {
			nests.v[i].ends_ns.n = 0;
			nests.v[i].tid =
				new_row(t, range->process, "thread", range->thread, ++used);
		}
		t->out->failed |= !gpw_append(&nests.v[i].ends_ns, range->span.end_ns);
		put_slice(t, range, nests.v[i].tid, "range");
	}
	gpw_each (nest, &nests)
		free(nest->ends_ns.v);
	free(nests.v);
}

void gpw_trace_events_power(struct gpw_trace_events *t, const struct gpw_sample *sample)
{
	/* A log that names no host is of the trace's only one. */
	bool borrows_host = !sample->host[0] && t->hosts.list.n == 1;
	size_t process = process_of(t, borrows_host ? gpw_names_text(&t->hosts, 0) : sample->host,
				    gpw_kinds[sample->kind].noun, sample->gpu);

	start_event(t, 'C', process);
	put_micros(t, ",\"ts\":", sample->time_ns - t->base_ns);
	gpw_buffer_puts(t->out, ",\"name\":\"power\",\"args\":{\"W\":");
	gpw_put_double(t->out, sample->power_w);
	gpw_buffer_puts(t->out, "}}");
}

void gpw_trace_events_end(struct gpw_trace_events *t)
{
	if (!t->out->failed)
		put_ranges(t);
	gpw_buffer_printf(t->out,
			  "\n],\"displayTimeUnit\":\"ns\",\"baseTimeNanoseconds\":%" PRId64 "}\n",
			  t->base_ns);
}

void gpw_trace_events_free(struct gpw_trace_events *t)
{
	gpw_each (track, &t->tracks)
		free(track->lanes.v);
	free(t->tracks.v);
	free(t->ranges.v);
	gpw_names_free(&t->texts);
	gpw_names_free(&t->hosts);
	gpw_names_free(&t->processes);
	gpw_names_free(&t->track_keys);
	gpw_buffer_free(&t->key);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The power tracks of a rocprof-sys or Omnitrace capture. A sample's line is its packet's number.
 */
#include "perfetto/reader.h"

#include <math.h>

#include "base/number.h"
#include "telemetry/form.h"

/* The clocks of one snapshot are read microseconds apart, unless the reader is preempted. */
#define MOST_CLOCK_STEP_NS (GPW_NS_PER_S / 10)

struct capture {
	struct gpw_perfetto *trace;
	size_t pairs_checked;
	struct gpw_names gpus;
	GPW_ARRAY(bool) averaged; /* for each GPU, which of its two sensors is read */
	struct gpw_buffer watts;
};

/* A trace starts with the byte of a blank line. A failed read fails again for the next reader. */
static bool perfetto_probe(const struct gpw_log *log, struct gpw_span line)
{
	struct gpw_error ignored;

	return !line.n && gpw_input_offset(log->in) == 0 &&
	       gpw_perfetto_probe(log->in, &ignored) > 0;
}

/* The 0 of "GPU Power [0] (S)" or "GPU [0] Avg. Power (S)"; empty for any other track. */
static struct gpw_span gpu_of(const struct gpw_perfetto_track *track)
{
	struct gpw_span rest = track->name;
	struct gpw_span index;

	if (gpw_span_is_nocase(track->unit, "watts") && gpw_span_starts_nocase(rest, "GPU ") &&
	    gpw_span_holds_nocase(rest, " Power") && !gpw_span_holds_nocase(rest, " Cap") &&
	    !gpw_span_holds_nocase(rest, " Limit") && gpw_span_next_item(&rest, '[', &index) &&
	    gpw_span_next_item(&rest, ']', &index) && gpw_span_is_digits(index))
		return index;
	return (struct gpw_span){ 0 };
}

/* 1 unless the GPU's other sensor came first: the two must not be mixed in one curve. */
static int is_chosen(struct capture *c, struct gpw_span gpu, struct gpw_span track_name,
		     struct gpw_error *err)
{
	bool averaged = gpw_span_holds_nocase(track_name, "Avg") ||
			gpw_span_holds_nocase(track_name, "Average");
	size_t number = gpw_names_add(&c->gpus, gpu);

	if (number == GPW_NO_NAME ||
	    (number == c->averaged.n && !gpw_append(&c->averaged, averaged)))
		return gpw_fail_memory(err);
	return c->averaged.v[number] == averaged;
}

/* Power is stamped with MONOTONIC under the label of BOOTTIME, which is ahead after a suspend. */
static int64_t offset_ns(const struct gpw_perfetto_pair *pair)
{
	return pair->realtime_ns - pair->monotonic_ns;
}

static int check_clock(struct gpw_log *log, struct capture *c, struct gpw_error *err)
{
	const struct gpw_perfetto_pairs *pairs = gpw_perfetto_pairs(c->trace);

	for (; c->pairs_checked < pairs->n; c->pairs_checked++) {
		int64_t step_ns;

		if (__builtin_sub_overflow(offset_ns(&pairs->v[c->pairs_checked]),
					   offset_ns(&pairs->v[0]), &step_ns) ||
		    step_ns < -MOST_CLOCK_STEP_NS || step_ns > MOST_CLOCK_STEP_NS)
			return gpw_fail(
				err, GPW_E_DAMAGED, log->info->source, 0,
				"the trace's clock snapshots disagree on the wall clock; give "
				"each host's trace apart, or if the clock stepped, run it again");
	}
	return 0;
}

static struct gpw_stamp stamp_of(const struct capture *c, const struct gpw_perfetto_event *e)
{
	const struct gpw_perfetto_pairs *pairs = gpw_perfetto_pairs(c->trace);
	struct gpw_stamp stamp = { .when = GPW_WHEN_KNOWN, .time.zoned = true };

	if (!pairs->n)
		return (struct gpw_stamp){ .when = GPW_WHEN_ABSENT };
	if (__builtin_add_overflow(e->boottime_ns, offset_ns(&pairs->v[0]), &stamp.time.ns) ||
	    stamp.time.ns < 0 || stamp.time.ns > GPW_LAST_NS)
		return (struct gpw_stamp){ .when = GPW_WHEN_BAD };
	return stamp;
}

static int emit(struct gpw_log *log, struct capture *c, const struct gpw_perfetto_event *e,
		struct gpw_span gpu, struct gpw_error *err)
{
	struct gpw_record r = { .line = e->packet, .stamp = stamp_of(c, e) };
	struct gpw_log_info *info = log->info;

	if (!info->rows) {
		log->decimal_mark = '.';
		info->producer = "rocprof-sys";
		info->columns[GPW_FIELD_TIME] = "(packet timestamp)";
		info->columns[GPW_FIELD_GPU] = "(track name)";
		info->columns[GPW_FIELD_POWER] = gpw_pool_span(&info->pool, e->track.name);
	}
	gpw_buffer_cut(&c->watts, 0);
	if (isfinite(e->value))
		gpw_put_double(&c->watts, e->value);
	if (c->watts.failed)
		return gpw_fail_memory(err);
	r.cell[GPW_FIELD_GPU] = gpu;
	r.cell[GPW_FIELD_POWER] = gpw_buffer_span(&c->watts);
	return check_clock(log, c, err) < 0 ? -1 : gpw_log_emit(log, &r, err);
}

static int finish(struct gpw_log *log, struct capture *c, struct gpw_error *err)
{
	uint64_t loss = gpw_perfetto_loss(c->trace);

	if (!log->info->rows)
		return gpw_fail(
			err, GPW_E_FORMAT, log->info->source, 0,
			"this Perfetto trace has no GPU power track; record with rocprof-sys "
			"and its GPU sampling on, or log power with amd-smi");
	if (loss)
		gpw_findings_add(&log->info->findings, GPW_CODE_trace_lost_events,
				 (struct gpw_site){ .source = log->info->source, .line = loss },
				 "the profiler lost events, which may include power readings");
	return check_clock(log, c, err);
}

static int perfetto_next(struct gpw_log *log, struct gpw_error *err)
{
	struct capture *c = log->state;
	struct gpw_perfetto_event e;
	int rc;

	if (!c->trace && gpw_perfetto_open(&c->trace, log->in, err) < 0)
		return -1;
	while ((rc = gpw_perfetto_next(c->trace, &e, err)) > 0) {
		struct gpw_span gpu = gpu_of(&e.track);

		if (e.type != GPW_PERFETTO_COUNTER || !gpu.n)
			continue;
		rc = is_chosen(c, gpu, e.track.name, err);
		if (rc != 0)
			return rc < 0 ? -1 : emit(log, c, &e, gpu, err);
	}
	return rc < 0 ? -1 : finish(log, c, err);
}

static void perfetto_close(void *state)
{
	struct capture *c = state;

	gpw_perfetto_close(c->trace);
	gpw_names_free(&c->gpus);
	free(c->averaged.v);
	gpw_buffer_free(&c->watts);
}

const struct gpw_form gpw_perfetto_form = {
	"perfetto", perfetto_probe, perfetto_next, sizeof(struct capture), perfetto_close, NULL,
};

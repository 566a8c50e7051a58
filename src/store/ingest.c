/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From a stream of samples to the store's rows. */
#include <inttypes.h>
#include <math.h>

#include "base/limits.h"
#include "store/store.h"

#define NO_DEVICE SIZE_MAX
/* Past this many, stretches of rows without a time merge, which errs toward doubt. */
#define MOST_UNPLACED 100000
#define HUGE_FROM_ROWS_A_DEVICE 700

int gpw_fail_read_error(struct gpw_error *err, const struct gpw_sample *sample)
{
	return gpw_fail(err, GPW_E_DAMAGED, sample->source, sample->line,
			"smi-parse failed here, so the samples are not complete; see its message");
}

bool gpw_store_selects(struct gpw_store *store, const struct gpw_device *d, const char *uuid)
{
	/* A row without an id stays selected, since it may be of a GPU that is. */
	bool selected = !store->selection.named.list.n || !*d->gpu;

	/* Each name is tried, so that each is marked as matched. */
	selected |= gpw_selection_match(&store->selection, d->gpu);
	selected |= gpw_selection_match(&store->selection, d->id);
	selected |= gpw_selection_match(&store->selection, uuid);
	selected |= gpw_selection_match(&store->selection, d->pci);
	if (*d->pci && store->selection.named.list.n)
		selected |= gpw_selection_match(
			&store->selection, gpw_pool_printf(&store->pool, "%s/%s", d->host, d->pci));
	return selected;
}

static int add_device(struct gpw_ingest *in, const struct gpw_sample *s, struct gpw_error *err)
{
	struct gpw_store *store = in->store;

	if (store->devices.n == GPW_MAX_DEVICES)
		return gpw_fail_many_devices(s, err);

	const struct gpw_names *only = store->logs.v[in->log].only;
	struct gpw_device d = {
		.host = gpw_pool_copy(&store->pool, s->host),
		.gpu = gpw_pool_copy(&store->pool, s->gpu),
		.id = gpw_pool_printf(&store->pool, "%s/%s", s->host, s->gpu),
		.pci = gpw_pool_copy(&store->pool, s->pci),
		.log = in->log,
		.clock_offset_ns = gpw_host_offset_ns(store->options, s->host),
		.kind = s->kind,
		.first_live.t_ns = -1,
		.last_live.t_ns = -1,
		.next = NO_DEVICE,
	};

	/* Other kinds are all kept, until it is known whether the run has any GPU. */
	d.selected = s->kind != GPW_KIND_GPU || gpw_store_selects(store, &d, s->uuid);
	if (only && *s->gpu && gpw_names_find(only, gpw_span_of(s->gpu)) == GPW_NO_NAME)
		d.selected = false;
	d.sensor_lag_s = s->sensor_lag_s;
	d.uuid = gpw_pool_copy(&store->pool, *s->uuid || !in->reader || s->kind != GPW_KIND_GPU
						     ? s->uuid
						     : gpw_log_listed_uuid(in->reader, s->gpu));
	d.uuid = d.uuid && *d.uuid ? d.uuid : NULL;
	return !store->pool.failed && gpw_append(&store->devices, d) ? 0 : gpw_fail_memory(err);
}

/* Ids have a byte or two, and hosts mostly none: too little for a call to strcmp(). */
static inline bool is_same_name(const char *a, const char *b)
{
	for (; *a == *b; a++, b++)
		if (!*a)
			return true;
	return false;
}

GPW_NOINLINE static int look_up_device(struct gpw_ingest *in, const struct gpw_sample *s,
				       struct gpw_error *err)
{
	struct gpw_store *store = in->store;

	gpw_buffer_set(&in->key, gpw_span_of(s->host));
	gpw_buffer_putc(&in->key, '\n');
	gpw_buffer_puts(&in->key, gpw_kinds[s->kind].name);
	gpw_buffer_putc(&in->key, '\n');
	gpw_buffer_puts(&in->key, s->gpu);

	size_t number = in->key.failed ? GPW_NO_NAME
				       : gpw_names_add(&store->keys, gpw_buffer_span(&in->key));

	if (number == GPW_NO_NAME)
		return gpw_fail_memory(err);
	if (number == store->devices.n && add_device(in, s, err) < 0)
		return -1;
	if (in->device != NO_DEVICE)
		store->devices.v[in->device].next = number;
	in->device = number;
	return 0;
}

/* Devices come round in the same order every tick, which spares most rows the look-up. */
static int find_device(struct gpw_ingest *in, const struct gpw_sample *s, struct gpw_error *err)
{
	const struct gpw_device *devices = in->store->devices.v;
	size_t next = in->device == NO_DEVICE ? NO_DEVICE : devices[in->device].next;

	if (next == NO_DEVICE || devices[next].kind != s->kind ||
	    !is_same_name(devices[next].gpu, s->gpu) ||
	    (*s->host ? strcmp(devices[next].host, s->host) != 0 : *devices[next].host))
		return look_up_device(in, s, err);
	in->device = next;
	return 0;
}

GPW_NOINLINE static int find_source(struct gpw_ingest *in, const struct gpw_sample *s,
				    struct gpw_error *err)
{
	struct gpw_names *sources = &in->store->sources;

	/* The log's own name stays in place, so it is known again by its address. */
	in->own_source = s->source == in->store->logs.v[in->log].info.source ? s->source : NULL;
	if (in->source != GPW_NO_NAME &&
	    strcmp(gpw_names_text(sources, in->source), s->source) == 0)
		return 0;
	in->timed_sum_w = 0;
	in->source = gpw_names_add(sources, gpw_span_of(s->source));
	if (in->source == GPW_NO_NAME)
		return gpw_fail_memory(err);
	if (in->source >> GPW_SOURCE_BITS)
		return gpw_fail(err, GPW_E_LIMIT, s->source, s->line,
				"the samples cite more files than the limit of 1,048,576; check "
				"their source column");
	return 0;
}

static enum gpw_flaw flaw_of(const struct gpw_sample *s, const struct gpw_options *options)
{
	if (s->status == GPW_SAMPLE_OK && s->power_w < 0)
		return GPW_FLAW_NEGATIVE;
	if (s->status == GPW_SAMPLE_OK)
		return s->power_w > gpw_max_power_w(options, s->kind) ? GPW_FLAW_TOO_HIGH
								      : GPW_FLAW_NONE;
	switch (s->status) {
	case GPW_SAMPLE_MISSING:
		return GPW_FLAW_MISSING;
	case GPW_SAMPLE_SENTINEL:
		return GPW_FLAW_SENTINEL;
	case GPW_SAMPLE_MALFORMED:
		return GPW_FLAW_MALFORMED;
	case GPW_SAMPLE_TRUNCATED:
		return GPW_FLAW_TRUNCATED;
	default:
		return GPW_FLAW_NONE;
	}
}

static int16_t to_16(double value)
{
	return (int16_t)(value >= 0 && value < INT16_MAX ? value + 0.5 : GPW_UNKNOWN_16);
}

static float to_float(double value)
{
	return fabs(value) < 1e30 ? (float)value : NAN;
}

/* A sample with what the store makes of it. */
struct row {
	const struct gpw_sample *sample;
	int64_t t_ns;
	size_t source;
	enum gpw_flaw flaw;
};

/*
 * Enough to cite the row. It is written in each place that wants it, since a processor stalls on
 * copying what it has just written.
 */
static inline void put_power(struct gpw_reading *to, struct row row)
{
	uint64_t line = row.sample->line;
	double w = row.sample->power_w;

	to->t_ns = row.t_ns;
	to->w = w;
	to->line = line & ((UINT64_C(1) << 40) - 1);
	to->source = row.source & ((1U << GPW_SOURCE_BITS) - 1);
	to->flaw = row.flaw & 7;
	to->overlaps = 0;
}

static void put_reading(struct gpw_reading *to, struct row row)
{
	const struct gpw_sample *s = row.sample;

	put_power(to, row);
	to->gfx_pct = to_float(s->gfx_pct);
	to->vram_mb = to_float(s->vram_used_mb);
	to->cap_w = to_float(s->power_cap_w);
	to->clock_mhz = to_16(s->gfx_clock_mhz);
	to->temp_deci_c = to_16(s->temp_c * 10);
}

GPW_NOINLINE static bool add_unplaced(struct gpw_ingest *in, struct row row)
{
	struct gpw_store *store = in->store;
	struct gpw_unplaced fresh = { .between = { in->previous_ns, INT64_MAX },
				      .count = 1,
				      .kind = row.sample->kind };

	put_power(&fresh.first, row);
	fresh.sum_w = fmax(row.sample->power_w, 0);
	for (size_t i = in->first_open; i < store->unplaced.n; i++)
		if (store->unplaced.v[i].first.flaw == row.flaw &&
		    store->unplaced.v[i].kind == fresh.kind) {
			struct gpw_unplaced *rows = &store->unplaced.v[i];

			rows->count++;
			rows->sum_w += fresh.sum_w;
			rows->repeats_log = rows->sum_w > 0 && rows->sum_w == in->timed_sum_w;
			return true;
		}
	if (store->unplaced.n < MOST_UNPLACED)
		return gpw_append(&store->unplaced, fresh);
	store->unplaced.v[MOST_UNPLACED - 1].between = (struct gpw_interval){ -1, INT64_MAX };
	store->unplaced.v[MOST_UNPLACED - 1].count++;
	return true;
}

static void note_time(struct gpw_ingest *in, int64_t t_ns)
{
	struct gpw_store *store = in->store;
	struct gpw_stored_log *log = &store->logs.v[in->log];

	for (; in->first_open < store->unplaced.n; in->first_open++)
		store->unplaced.v[in->first_open].between =
			(struct gpw_interval){ GPW_MIN(in->previous_ns, t_ns),
					       GPW_MAX(in->previous_ns, t_ns) };
	in->previous_ns = t_ns;
	if (!log->timed_rows++)
		log->span = (struct gpw_interval){ t_ns, t_ns };
	log->span.start_ns = GPW_MIN(log->span.start_ns, t_ns);
	log->span.end_ns = GPW_MAX(log->span.end_ns, t_ns);
}

static void note_reading(struct gpw_device *d, struct row row)
{
	double w = row.sample->power_w;

	d->has_fine_stamps |= row.sample->time_ns % GPW_NS_PER_S != 0;
	if (!row.flaw || row.flaw == GPW_FLAW_NEGATIVE) {
		d->has_power = true;
		gpw_stream_add(&d->stream, (struct gpw_point){ row.t_ns, w });
	}
	if (row.flaw || w <= 0) {
		d->has_dead_rows = true;
		return;
	}
	if (d->first_live.t_ns < 0 || row.t_ns < d->first_live.t_ns)
		put_power(&d->first_live, row);
	if (row.t_ns > d->last_live.t_ns)
		put_power(&d->last_live, row);
}

/* Page faults are a sixth of a long log's time. With more devices, more could be wasted. */
static bool grow_rows(struct gpw_readings *rows, size_t devices)
{
	bool is_long = rows->n >= GPW_MAX(devices, 8) * HUGE_FROM_ROWS_A_DEVICE;

	return (is_long ? gpw_array_grow_huge : gpw_array_grow)(&rows->v, &rows->cap, rows->n + 1,
								sizeof *rows->v);
}

/* False: out of memory. */
static bool add_row(struct gpw_ingest *in, struct gpw_device *d, const struct gpw_sample *s)
{
	struct row row = { s, s->time_ns, in->source, flaw_of(s, in->store->options) };
	bool damaged = row.flaw == GPW_FLAW_MALFORMED || row.flaw == GPW_FLAW_TRUNCATED;

	if (s->has_time && d->clock_offset_ns)
		row.t_ns =
			GPW_MAX(0, GPW_MIN(row.t_ns, GPW_LAST_NS - GPW_MAX(d->clock_offset_ns, 0)) +
					   d->clock_offset_ns);
	if (!d->has_valid_row && (!damaged || !d->first_row.line))
		put_power(&d->first_row, row);
	if (s->status == GPW_SAMPLE_SECONDARY) {
		d->secondary = true;
		return true;
	}
	if (!s->has_time)
		return (!d->selected && d->has_valid_row && !damaged) || add_unplaced(in, row);
	d->has_valid_row |= !damaged;
	if (!damaged)
		note_time(in, row.t_ns);
	note_reading(d, row);
	/* A damaged row is kept under any id, since the id may be the damaged part. */
	if (!d->selected && !damaged)
		return true;
	if (!row.flaw && s->power_w > 0 && s->kind <= GPW_KIND_METER) {
		in->timed_sum_w += s->power_w;
		if (!gpw_profile_add(&in->store->logs.v[in->log].profile, row.t_ns, s->power_w))
			return false;
	}
	/* Rows outside the bands are tracked too, or a long ordered run would seem short. */
	if (!gpw_run_tracker_step(&d->runs, &d->rows, row.t_ns))
		return false;
	bool is_kept = gpw_intervals_hold(&in->store->keep, row.t_ns);
	/* The fractions of whole-second stamps are recovered from their neighbours, also beyond the
	 * band. */
	bool keeps_counter =
		is_kept || (in->store->options->method == GPW_COUNTER && !d->has_fine_stamps);

	if (keeps_counter && !isnan(s->energy_j) &&
	    !gpw_append(&d->counter, ((struct gpw_point){ row.t_ns, s->energy_j })))
		return false;
	if (!is_kept)
		return true;
	if (d->rows.n == d->rows.cap && !grow_rows(&d->rows, in->store->devices.n))
		return false;
	put_reading(&d->rows.v[d->rows.n++], row);
	return true;
}

int gpw_ingest_sample(struct gpw_ingest *in, const struct gpw_sample *s, struct gpw_error *err)
{
	if (s->status == GPW_SAMPLE_READ_ERROR)
		return gpw_fail_read_error(err, s);
	if ((s->source != in->own_source && find_source(in, s, err) < 0) ||
	    find_device(in, s, err) < 0)
		return -1;
	if (s->status == GPW_SAMPLE_TRUNCATED)
		gpw_findings_add(&in->store->findings, GPW_CODE_truncated_last_row,
				 (struct gpw_site){ .source = s->source, .line = s->line },
				 "the last row has no end and may be cut, so it was not used");
	return add_row(in, &in->store->devices.v[in->device], s) ? 0 : gpw_fail_memory(err);
}

struct gpw_ingest gpw_ingest_start(struct gpw_store *store, size_t log)
{
	return (struct gpw_ingest){
		.store = store,
		.log = log,
		.device = NO_DEVICE,
		.source = GPW_NO_NAME,
		.previous_ns = -1,
		.first_open = store->unplaced.n,
	};
}

void gpw_ingest_end(struct gpw_ingest *in)
{
	gpw_buffer_free(&in->key);
}

int gpw_store_ingest(struct gpw_store *store, size_t log, struct gpw_error *err)
{
	struct gpw_stored_log *stored = &store->logs.v[log];
	struct gpw_ingest in = gpw_ingest_start(store, log);
	const struct gpw_sample *sample;
	struct gpw_log *reader;
	int rc = gpw_log_open(&reader, &stored->request, store->options, &stored->info, err);

	in.reader = reader;
	while (rc == 0 && (rc = gpw_log_next(reader, &sample, err)) > 0 &&
	       (rc = gpw_ingest_sample(&in, sample, err)) == 0)
		;
	gpw_log_close(reader);
	gpw_ingest_end(&in);
	return rc;
}

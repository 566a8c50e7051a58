/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads the counter snapshots beside each log, and integrates the log between them. */
#include "judge/snapshots.h"

#include <math.h>

#include "io/file.h"
#include "judge/counter.h"

/* A script takes its snapshots a moment before the first sample and after the last. */
#define EDGE_SLACK_S 1.0
#define NEAR_LOG_NS (30 * GPW_NS_PER_S)

/* One log's part of the check. */
struct pairing {
	struct gpw_snapshots *s;
	struct gpw_store *store;
	size_t log;
	size_t first;	       /* of its GPUs in s->gpus */
	struct gpw_names gpus; /* numbered from there */
	struct gpw_series *points;
};

static int take_counter(struct pairing *p, const struct gpw_sample *sample, const char *end_source,
			struct gpw_error *err)
{
	struct gpw_snapshots *s = p->s;
	const char *host = p->store->several_hosts ? p->store->logs.v[p->log].request.host : NULL;
	size_t number = gpw_names_add(&p->gpus, gpw_span_of(sample->gpu));

	if (number == GPW_NO_NAME)
		return gpw_fail_memory(err);
	if (p->first + number == s->gpus.n) {
		struct gpw_snapshot_gpu fresh = {
			.id = gpw_pool_printf(&s->pool, "%s%s%s", host ? host : "", host ? "/" : "",
					      sample->gpu),
			.start_j = NAN,
			.end_j = NAN,
			.span = { -1, -1 },
			.integral_j = NAN,
		};

		if (!gpw_append(&s->gpus, fresh))
			return gpw_fail_memory(err);
	}

	struct gpw_snapshot_gpu *gpu = &s->gpus.v[p->first + number];

	*(end_source ? &gpu->end_j : &gpu->start_j) = sample->energy_j;
	*(end_source ? &gpu->span.end_ns : &gpu->span.start_ns) =
		sample->has_time ? sample->time_ns : -1;
	gpu->end_source = end_source;
	gpu->end_line = sample->line;
	return 0;
}

/* A snapshot is one-shot telemetry, and is read as such. 1: it had a usable row. */
static int read_snapshot(struct pairing *p, const char *path, bool is_end, struct gpw_error *err)
{
	struct gpw_log_request request = { .file = gpw_file_at(
						   p->store->logs.v[p->log].request.file, path) };
	struct gpw_log_info info = { 0 };
	const struct gpw_sample *sample;
	struct gpw_log *log;
	bool usable = false;
	/* The options that describe the log's columns do not describe this file's. */
	int rc = gpw_log_open(&log, &request, &gpw_default_options, &info, err);

	while (rc >= 0 && (rc = gpw_log_next(log, &sample, err)) > 0)
		if (sample->gpu[0] && !isnan(sample->energy_j)) {
			rc = take_counter(p, sample, is_end ? path : NULL, err);
			usable = true;
		}
	gpw_log_close(log);
	gpw_log_info_free(&info);
	if (rc < 0)
		return err->status == GPW_E_MEMORY ? -1 : 0;
	return usable;
}

static int give_up(struct pairing *p, const char *reason, const char *source, const char *message)
{
	if (!p->s->trouble)
		p->s->trouble = reason;
	p->s->gpus.n = p->first;
	gpw_findings_add(&p->s->findings, GPW_CODE_energy_counter_unchecked,
			 (struct gpw_site){ .source = source },
			 "%s, so the counter was not checked", message);
	return 0;
}

static int collect_points(struct pairing *p, struct gpw_error *err)
{
	const struct gpw_options *options = p->store->options;
	struct gpw_log_info info = { 0 };
	const struct gpw_sample *s;
	struct gpw_log *log;
	int rc = gpw_log_open(&log, &p->store->logs.v[p->log].request, options, &info, err);

	while (rc >= 0 && (rc = gpw_log_next(log, &s, err)) > 0) {
		size_t number = gpw_names_find(&p->gpus, gpw_span_of(s->gpu));

		if (s->status == GPW_SAMPLE_OK && s->kind == p->store->main_kind &&
		    number != GPW_NO_NAME && s->power_w <= gpw_max_power_w(options, s->kind) &&
		    !gpw_append(&p->points[number], ((struct gpw_point){ s->time_ns, s->power_w })))
			rc = gpw_fail_memory(err);
	}
	gpw_log_close(log);
	gpw_log_info_free(&info);
	return rc;
}

static size_t number_of(const struct pairing *p, const struct gpw_device *d)
{
	return d->log == p->log && gpw_device_is_main(p->store, d) && d->stream.count
		       ? gpw_names_find(&p->gpus, gpw_span_of(d->gpu))
		       : GPW_NO_NAME;
}

/* Snapshots far from their log are of another run, which a longer integral must not excuse. */
static bool is_timed(const struct gpw_snapshot_gpu *gpu)
{
	return gpu->span.start_ns >= 0 && gpu->span.end_ns > gpu->span.start_ns &&
	       gpu->span.start_ns >= gpu->device->first_live.t_ns - NEAR_LOG_NS &&
	       gpu->span.end_ns <= gpu->device->last_live.t_ns + NEAR_LOG_NS;
}

/* A log's readings are held only if they are out of order, or the snapshots have times. */
static int integrate_again(struct pairing *p, struct gpw_error *err)
{
	p->points = calloc(p->gpus.list.n + 1, sizeof *p->points);
	if (!p->points)
		return gpw_fail_memory(err);

	int rc = collect_points(p, err);

	gpw_each (d, &p->store->devices) {
		size_t number = number_of(p, d);

		if (number == GPW_NO_NAME)
			continue;
		gpw_series_sort(&p->points[number]);
		d->stream = (struct gpw_stream_integral){ 0 };
		gpw_each (point, &p->points[number])
			gpw_stream_add(&d->stream, *point);

		struct gpw_snapshot_gpu *gpu = &p->s->gpus.v[p->first + number];

		gpu->integral_j = is_timed(gpu) && p->points[number].n
					  ? gpw_series_energy_j(&p->points[number], gpu->span)
					  : gpw_stream_energy_j(&d->stream);
	}
	for (size_t i = 0; i < p->gpus.list.n; i++)
		free(p->points[i].v);
	free(p->points);
	if (rc == 0 || !gpw_failure_is_system(err))
		return 0;
	/* A log that failed the first time too has its verdict. */
	return err->status == GPW_E_IO && gpw_findings_count(&p->store->findings, GPW_ERROR) ? 0
											     : -1;
}

static int join_devices(struct pairing *p, struct gpw_error *err)
{
	bool again = false;

	gpw_each (d, &p->store->devices) {
		size_t number = number_of(p, d);

		if (number == GPW_NO_NAME)
			continue;

		struct gpw_snapshot_gpu *gpu = &p->s->gpus.v[p->first + number];

		gpu->device = d;
		gpu->integral_j = gpw_stream_energy_j(&d->stream);
		again |= d->stream.disordered || is_timed(gpu);
	}
	return again ? integrate_again(p, err) : 0;
}

static int pair_log(struct pairing *p, struct gpw_error *err)
{
	const struct gpw_stored_log *stored = &p->store->logs.v[p->log];
	struct gpw_file log = gpw_file_at(stored->request.file, stored->info.source);
	const char *start = gpw_file_sibling(&p->s->pool, log, "_energy_start.csv");
	const char *end = gpw_file_sibling(&p->s->pool, log, "_energy_end.csv");

	if (!start && !end)
		return 0;
	p->s->present = true;
	if ((start && !gpw_append(&p->s->files, gpw_file_at(log, start))) ||
	    (end && !gpw_append(&p->s->files, gpw_file_at(log, end))))
		return gpw_fail_memory(err);
	if (!start)
		return give_up(p, "missing_start_snapshot", end,
			       "this snapshot has none from the start");
	if (!end)
		return give_up(p, "missing_end_snapshot", start,
			       "this snapshot has none from the end");

	int rc = read_snapshot(p, start, false, err);

	if (rc == 0)
		return give_up(p, "unparseable_start_snapshot", start,
			       "this snapshot has no counter");
	if (rc > 0)
		rc = read_snapshot(p, end, true, err);
	if (rc == 0)
		return give_up(p, "unparseable_end_snapshot", end, "this snapshot has no counter");
	return rc < 0 ? -1 : join_devices(p, err);
}

static struct gpw_counter_pair pair_of(const struct gpw_snapshot_gpu *gpu)
{
	struct gpw_counter_pair pair = {
		.site = { .gpu = gpu->id, .source = gpu->end_source, .line = gpu->end_line },
		.counter_j = gpu->end_j - gpu->start_j,
		.integral_j = NAN,
		.idle_w = NAN,
	};
	const struct gpw_stream_integral *stream = gpu->device ? &gpu->device->stream : NULL;

	if (stream && stream->count > 1 && gpu->device->first_live.t_ns >= 0) {
		pair.integral_j = gpu->integral_j;
		pair.slack_j = EDGE_SLACK_S * (stream->first.w + stream->last.w);
		/* What a snapshot sees and the log does not lies next to the log's quieter end. */
		if (!is_timed(gpu))
			pair.idle_w = fmin(gpu->device->first_live.w, gpu->device->last_live.w);
	}
	return pair;
}

static int add_up(struct gpw_snapshots *s, struct gpw_error *err)
{
	struct gpw_counter_pairs pairs = { 0 };
	struct gpw_interval span = { INT64_MAX, INT64_MIN };
	bool fell = false;

	if (!gpw_reserve(&pairs, s->gpus.n))
		return gpw_fail_memory(err);
	gpw_each (gpu, &s->gpus) {
		const struct gpw_device *d = gpu->device;

		if (isnan(gpu->start_j) || isnan(gpu->end_j))
			continue;
		s->delta_j += gpu->end_j - gpu->start_j;
		fell |= gpu->end_j < gpu->start_j;
		if (!d || d->selected)
			pairs.v[pairs.n++] = pair_of(gpu);
		if (d) {
			s->stream_j += gpu->integral_j;
			span.start_ns =
				GPW_MIN(span.start_ns,
					is_timed(gpu) ? gpu->span.start_ns : d->stream.first.t_ns);
			span.end_ns = GPW_MAX(span.end_ns, is_timed(gpu) ? gpu->span.end_ns
									 : d->stream.last.t_ns);
		}
	}
	s->span_s = span.start_ns <= span.end_ns ? gpw_interval_s(span) : 0;
	s->relative_error = s->delta_j > 0 ? fabs(s->delta_j - s->stream_j) / s->delta_j : NAN;
	s->within_tolerance = !fell && s->relative_error <= GPW_COUNTER_TOLERANCE;
	gpw_check_counters(&pairs, &s->findings);
	free(pairs.v);
	return s->pool.failed || gpw_findings_failed(&s->findings) ? gpw_fail_memory(err) : 0;
}

static int by_id(const void *a, const void *b)
{
	return gpw_natural_order(((const struct gpw_snapshot_gpu *)a)->id,
				 ((const struct gpw_snapshot_gpu *)b)->id);
}

int gpw_snapshots_check(struct gpw_snapshots *s, struct gpw_store *store, struct gpw_error *err)
{
	for (size_t log = 0; log < store->logs.n; log++) {
		struct pairing p = { .s = s, .store = store, .log = log, .first = s->gpus.n };
		int rc = pair_log(&p, err);

		gpw_names_free(&p.gpus);
		if (rc < 0)
			return -1;
	}
	gpw_sort(&s->gpus, by_id);
	return add_up(s, err);
}

void gpw_snapshots_free(struct gpw_snapshots *s)
{
	free(s->gpus.v);
	free(s->files.v);
	gpw_findings_free(&s->findings);
	gpw_pool_free(&s->pool);
	*s = (struct gpw_snapshots){ 0 };
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Compares the readings of a log that is not counted with those of the logs that are. */
#include <math.h>

#include "base/instant.h"
#include "discover/folder_scan.h"
#include "energy/series.h"
#include "telemetry/log.h"

#define QUARTER_HOUR_NS (900 * GPW_NS_PER_S)
#define MOST_KEYS 65536
#define HEAD_ROWS 1024
/* Two samplers of one GPU read it at other instants, and one of them may smooth. */
#define MOST_SHARE_APART 0.15
#define MOST_WATTS_APART 15
#define LEAST_READINGS 10
#define ALL_TIME ((struct gpw_interval){ INT64_MIN, INT64_MAX })

/* Calls visit() for the log's samples while it returns true. A log that is bad just ends. */
static void read_log(const struct gpw_scan *s, const char *path,
		     bool (*visit)(void *context, const struct gpw_sample *sample), void *context)
{
	struct gpw_log_request request = { .file = gpw_scan_file(s, path) };
	struct gpw_log_info info = { 0 };
	const struct gpw_sample *sample;
	struct gpw_error err;
	struct gpw_log *log;
	int rc = gpw_log_open(&log, &request, s->options, &info, &err);

	while (rc >= 0 && (rc = gpw_log_next(log, &sample, &err)) > 0 && visit(context, sample))
		;
	gpw_scan_look(s, rc, &err);
	gpw_log_close(log);
	gpw_log_info_free(&info);
}

/* Some samples of a samples CSV, to be looked for in the raw logs. */
struct probe {
	struct gpw_names keys;
	GPW_ARRAY(bool) found;
	size_t missing;
	struct gpw_buffer key, source;
	uint64_t row, next_row; /* since the source changed */
	bool failed;
};

/* The two may have been read in different zones. */
static struct gpw_span key_of(struct probe *p, const struct gpw_sample *sample)
{
	const double figures[] = { (double)(sample->time_ns % QUARTER_HOUR_NS), sample->power_w };

	gpw_buffer_set(&p->key, (struct gpw_span){ (const char *)figures, sizeof figures });
	gpw_buffer_puts(&p->key, sample->gpu);
	return gpw_buffer_span(&p->key);
}

/* Ever fewer of each source's rows, but from all along it: two hosts may idle alike. */
static bool take_key(void *context, const struct gpw_sample *sample)
{
	struct probe *p = context;

	if (strcmp(sample->source, gpw_buffer_text(&p->source)) != 0) {
		gpw_buffer_set(&p->source, gpw_span_of(sample->source));
		p->row = p->next_row = 0;
	}
	if (sample->status != GPW_SAMPLE_OK || p->row++ < p->next_row)
		return true;
	p->next_row = p->row + p->row / 16;

	size_t number = gpw_names_add(&p->keys, key_of(p, sample));

	p->failed |= number == GPW_NO_NAME || (number == p->found.n && !gpw_push(&p->found));
	p->missing = p->found.n;
	return !p->failed && p->found.n < MOST_KEYS;
}

static bool find_key(void *context, const struct gpw_sample *sample)
{
	struct probe *p = context;
	size_t number = gpw_names_find(&p->keys, key_of(p, sample));

	if (number < p->found.n && !p->found.v[number]) {
		p->found.v[number] = true;
		p->missing--;
	}
	return p->missing > 0;
}

/* The share of the samples tried that are in one of the logs. */
static double share_found(const struct gpw_scan *s, const char *path, const struct gpw_files *logs)
{
	struct probe p = { 0 };

	read_log(s, path, take_key, &p);
	gpw_each (log, logs)
		if (p.missing)
			read_log(s, log->path, find_key, &p);
	s->pool->failed |= p.failed || p.key.failed || p.source.failed;

	double share = p.found.n ? 1 - (double)p.missing / (double)p.found.n : 0;

	gpw_names_free(&p.keys);
	free(p.found.v);
	gpw_buffer_free(&p.key);
	gpw_buffer_free(&p.source);
	return share;
}

bool gpw_scan_is_made_from_chosen(const struct gpw_scan *s, const char *path)
{
	return share_found(s, path, &s->folder->logs) >= 1;
}

struct level {
	double sum_w, count;
};

/* Each device's mean within a span. */
struct digest {
	struct gpw_interval within, seen;
	const char *path;
	struct gpw_names devices, uuids;
	GPW_ARRAY(struct level) levels;
	struct gpw_buffer key;
	bool failed;
};

static bool take_level(void *context, const struct gpw_sample *sample)
{
	struct digest *d = context;

	/* AMD's tools each spell a UUID in their own way. */
	if (gpw_span_starts_nocase(gpw_span_of(sample->uuid), "GPU-"))
		d->failed |= !gpw_names_intern(&d->uuids, gpw_span_of(sample->uuid));
	if (sample->status != GPW_SAMPLE_OK || sample->time_ns < d->within.start_ns ||
	    sample->time_ns > d->within.end_ns)
		return true;
	gpw_buffer_set(&d->key, gpw_span_of(d->path));
	gpw_buffer_puts(&d->key, sample->host);
	gpw_buffer_puts(&d->key, "/");
	gpw_buffer_puts(&d->key, sample->gpu);

	size_t number = gpw_names_add(&d->devices, gpw_buffer_span(&d->key));

	d->failed |= number == GPW_NO_NAME || (number == d->levels.n && !gpw_push(&d->levels));
	if (d->failed)
		return false;
	d->levels.v[number].sum_w += sample->power_w;
	d->levels.v[number].count++;
	d->seen.start_ns = GPW_MIN(d->seen.start_ns, sample->time_ns);
	d->seen.end_ns = GPW_MAX(d->seen.end_ns, sample->time_ns);
	return true;
}

static struct digest digest_of(const struct gpw_scan *s, const struct gpw_files *logs,
			       struct gpw_interval within)
{
	struct digest d = { .within = within, .seen = { INT64_MAX, INT64_MIN } };

	gpw_each (log, logs) {
		d.path = log->path;
		read_log(s, log->path, take_level, &d);
	}
	s->pool->failed |= d.failed || d.key.failed;
	return d;
}

static void digest_free(struct digest *d)
{
	gpw_names_free(&d->devices);
	gpw_names_free(&d->uuids);
	free(d->levels.v);
	gpw_buffer_free(&d->key);
}

static struct gpw_interval span_of(const struct gpw_scan *s, const struct gpw_files *logs,
				   struct gpw_interval within)
{
	struct digest d = digest_of(s, logs, within);

	digest_free(&d);
	return d.seen;
}

/* Negative for a span in which nothing was seen. */
static double length_of(struct gpw_interval span)
{
	return (double)span.end_ns - (double)span.start_ns;
}

enum gpw_readings gpw_scan_compare(const struct gpw_scan *s, const char *path,
				   const struct gpw_files *logs)
{
	struct gpw_file file = gpw_scan_file(s, path);
	struct gpw_files own = { &file, 1, 0 };

	if (share_found(s, path, logs) > 0.5)
		return GPW_READINGS_REPEATED;

	struct gpw_interval a = span_of(s, &own, ALL_TIME);
	struct gpw_interval b = span_of(s, logs, ALL_TIME);
	struct gpw_interval both = gpw_interval_common(a, b);

	/* One run's sampler may still be stopping as the next one's starts. */
	if (length_of(both) <= 0 || 2 * length_of(both) < fmin(length_of(a), length_of(b)))
		return GPW_READINGS_OF_ANOTHER_TIME;
	/* The log may have been cut out of this file. */
	gpw_each (log, logs)
		if (share_found(s, log->path, &own) > 0.5)
			return GPW_READINGS_REPEATED;
	return GPW_READINGS_DIFFER;
}

struct hosts {
	struct gpw_names names;
	size_t rows;
	bool failed;
};

static bool take_host(void *context, const struct gpw_sample *sample)
{
	struct hosts *h = context;

	h->failed |= !gpw_names_intern(&h->names, gpw_span_of(sample->host));
	return ++h->rows < HEAD_ROWS;
}

static size_t count_hosts(const struct gpw_scan *s, const char *path)
{
	struct hosts h = { 0 };

	read_log(s, path, take_host, &h);
	s->pool->failed |= h.failed;

	size_t count = h.names.list.n;

	gpw_names_free(&h.names);
	return count;
}

/* An exporter may be scraped on hosts where no sampler ran. */
static bool sees_more_hosts(const struct gpw_scan *s, const char *path)
{
	size_t seen = count_hosts(s, path);
	size_t counted = 0;

	gpw_each (log, &s->folder->logs)
		if (seen > s->folder->logs.n)
			counted += count_hosts(s, log->path);
	return seen > GPW_MAX(counted, s->folder->logs.n);
}

static bool has_level(const struct digest *d, struct level wanted)
{
	double wanted_w = wanted.sum_w / wanted.count;

	gpw_each (level, &d->levels)
		if (GPW_MIN(level->count, wanted.count) < LEAST_READINGS ||
		    fabs(level->sum_w / level->count - wanted_w) <=
			    fmax(MOST_SHARE_APART * wanted_w, MOST_WATTS_APART))
			return true;
	return false;
}

static const char *tell_apart(const struct digest *view, const struct digest *counted)
{
	size_t unmatched = 0;

	if (view->uuids.list.n && counted->uuids.list.n) {
		gpw_each (uuid, &counted->uuids.list)
			if (gpw_names_find(&view->uuids, gpw_span_of(uuid->text)) != GPW_NO_NAME)
				return NULL;
		return "none of its UUIDs is in the logs that are";
	}
	gpw_each (level, &view->levels)
		unmatched += !has_level(counted, *level);
	return 2 * unmatched > view->levels.n ? "its GPUs draw other power than those that are"
					      : NULL;
}

const char *gpw_scan_tell_apart(const struct gpw_scan *s, const char *path)
{
	struct gpw_file file = gpw_scan_file(s, path);
	struct gpw_files own = { &file, 1, 0 };

	if (sees_more_hosts(s, path))
		return "it has more hosts than the logs that are";

	struct digest counted = digest_of(s, &s->folder->logs, span_of(s, &own, ALL_TIME));
	struct digest view = digest_of(s, &own, counted.seen);
	const char *why = tell_apart(&view, &counted);

	digest_free(&counted);
	digest_free(&view);
	return why;
}

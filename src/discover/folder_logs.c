/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Which of a folder's logs are hosts, and which are copies or lesser views of GPUs that are
 * counted. */
#include <limits.h>

#include "base/instant.h"
#include "discover/folder_scan.h"
#include "telemetry/log.h"

#define QUARTER_HOUR_NS (900 * GPW_NS_PER_S)
#define MOST_KEYS 65536
#define HEAD_ROWS 1024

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

static bool is_made_from_chosen(const struct gpw_scan *s, const char *path)
{
	struct probe p = { 0 };

	read_log(s, path, take_key, &p);
	gpw_each (log, &s->folder->logs)
		if (p.missing)
			read_log(s, log->path, find_key, &p);
	s->pool->failed |= p.failed || p.key.failed || p.source.failed;

	bool is_made = p.found.n && !p.missing;

	gpw_names_free(&p.keys);
	free(p.found.v);
	gpw_buffer_free(&p.key);
	gpw_buffer_free(&p.source);
	return is_made;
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

static void account_for_view(const struct gpw_scan *s, const struct gpw_sniffed *file)
{
	const char *log;
	enum gpw_kinship kinship = gpw_scan_kinship(s, file->path, &log);
	bool is_hosts =
		kinship == GPW_LIKE_A_TWIN ||
		(kinship != GPW_OF_A_LOG && gpw_is_named_for_host(gpw_bare_name(file->path)) &&
		 !(log && memmem(file->path, strlen(file->path), gpw_bare_name(log).p,
				 gpw_bare_name(log).n)));

	if (file->rank != GPW_SAMPLES_LOG &&
	    (is_hosts || (file->rank == GPW_EXPORTER_LOG && sees_more_hosts(s, file->path)))) {
		gpw_scan_doubt(s, file->path,
			       file->rank == GPW_POWERLESS_LOG
				       ? "this is named like a host's log, and has no power"
				       : "this log is of a lesser kind and was not read, but it "
					 "seems to be of a host that no other log has",
			       NULL);
		return;
	}
	gpw_scan_pass_over(s, file->path, "another view of the GPUs that are counted");
	gpw_findings_add(&s->folder->findings, GPW_CODE_file_not_used,
			 (struct gpw_site){ .source = file->path },
			 "this log is taken for another view of the same GPUs, and "
			 "was not read");
}

static bool is_packed_name(const char *path, const char *plain)
{
	return strlen(path) > strlen(plain) &&
	       gpw_span_equal(gpw_path_folder(path), gpw_path_folder(plain)) &&
	       gpw_span_equal(gpw_path_unpacked_name(path), gpw_path_unpacked_name(plain));
}

/* True if the log is accounted for as a copy, or as what should have been one. */
static bool account_for_copy(const struct gpw_scan *s, const struct gpw_contents *c,
			     const struct gpw_sniffed *log)
{
	struct gpw_error err;

	gpw_each (other, &c->files) {
		if (other == log || other->kind != GPW_FILE_LOG || other->rank != log->rank ||
		    !gpw_is_named_as_copy(log->path, other->path))
			continue;
		if (gpw_scan_look(s,
				  gpw_file_is_copy(gpw_scan_file(s, log->path),
						   gpw_scan_file(s, other->path), &err),
				  &err) > 0) {
			gpw_scan_pass_over(s, log->path,
					   gpw_pool_printf(s->pool, "a copy of %s", other->path));
			return true;
		}
		if (is_packed_name(log->path, other->path)) {
			gpw_scan_doubt(s, log->path,
				       gpw_pool_printf(s->pool,
						       "this is named as a packed copy of %s, but "
						       "holds other bytes, and was not read",
						       gpw_path_name(other->path)),
				       "if it is another host's log, give it a name of its own; "
				       "else move it away");
			return true;
		}
	}
	return false;
}

static void choose(const struct gpw_scan *s, const char *path)
{
	s->pool->failed |= !gpw_append(&s->folder->logs, gpw_scan_file(s, path));
}

void gpw_scan_choose_logs(const struct gpw_scan *s, const struct gpw_contents *c)
{
	int best = INT_MAX;

	gpw_each (file, &c->files)
		if (file->kind == GPW_FILE_LOG)
			best = GPW_MIN(best, file->rank);
	gpw_each (file, &c->files) {
		if (file->kind == GPW_FILE_LOG && s->folder->power_dir.path)
			gpw_scan_pass_over(s, file->path, "the package stands in for the logs");
		else if (file->kind == GPW_FILE_LOG && file->rank == best &&
			 (s->in_walk || !account_for_copy(s, c, file)))
			choose(s, file->path);
	}
	/* A walk needs only to know that there are logs. */
	if (s->in_walk || s->folder->power_dir.path)
		return;
	gpw_each (file, &c->files) {
		if (file->kind != GPW_FILE_LOG || file->rank == best ||
		    account_for_copy(s, c, file))
			continue;
		if (file->rank == GPW_METER_LOG ||
		    (file->rank == GPW_SAMPLES_LOG && !is_made_from_chosen(s, file->path)))
			choose(s, file->path);
		else
			account_for_view(s, file);
	}
}

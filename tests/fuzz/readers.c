/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "readers.h"

#include <inttypes.h>
#include <math.h>

#include <gpw/kernels.h>
#include <gpw/samples.h>

#include "base/instant.h"
#include "base/number.h"
#include "write/kernels_csv.h"
#include "write/samples_csv.h"

#define STRETCHED_BYTES (GPW_BLOCK_BYTES * 5 / 4)

/* So that the checks of a stretched input take less time than the reader is given. */
#define MOST_KEPT 4096
#define MOST_SEARCHED_BYTES 512

/* What a reader gave. */
struct reading {
	bool failed;
	size_t count;
	struct gpw_buffer records; /* exactly, and apart from the writers under test */
	struct gpw_buffer csv;

	/* Records that need not read back. */
	bool has_odd_id;
	bool has_long_row; /* which spans lines */
};

static void free_reading(struct reading *r)
{
	gpw_buffer_free(&r->records);
	gpw_buffer_free(&r->csv);
}

/* Frees the second. */
static void require_same_reading(const struct reading *first, struct reading second)
{
	require_same_text(&first->records, &second.records);
	require(first->failed == second.failed);
	free_reading(&second);
}

/* How much comes out of damaged compressed data before the error depends on the reads. */
static bool is_same_in_pieces(const struct reading *r, struct gpw_span bytes)
{
	return !r->failed || is_plain(bytes);
}

static void check_finding(const struct gpw_finding *f)
{
	require(*f->code && *f->message && *f->hint && f->count > 0);
}

static void check_sample(const struct gpw_sample *s)
{
	bool has_power = s->status == GPW_SAMPLE_OK || s->status == GPW_SAMPLE_NO_TIME;

	require(s->status <= GPW_SAMPLE_READ_ERROR);
	require(has_power ? !isinf(s->power_w) : isnan(s->power_w));
	require(s->status != GPW_SAMPLE_OK || (s->has_time && !isnan(s->power_w)));
	require(!s->has_time || (s->time_ns >= 0 && s->time_ns <= GPW_LAST_NS));
}

/* In any spelling, and in any unit from microwatts to kilowatts. */
static bool holds_watts(struct gpw_span line, double power_w)
{
	struct gpw_decimal d;

	for (size_t at = 0; at < line.n; at++) {
		if (at && gpw_is_digit(line.p[at - 1]))
			continue;
		for (const char *mark = ".,"; *mark; mark++) {
			/* The number may end at any cell's end. */
			for (size_t n = gpw_decimal_scan(gpw_span_from(line, at), *mark, &d); n;
			     n = gpw_decimal_scan((struct gpw_span){ line.p + at, n - 1 }, *mark,
						  &d))
				for (int shift = -6; shift <= 3; shift += 3)
					if (gpw_decimal_double(&d, shift) == power_w)
						return true;
		}
	}
	return false;
}

/* A log's bytes, followed line by line as samples cite them. */
struct citation {
	struct gpw_input *in;
	struct gpw_line line;
};

static void check_citation(struct citation *c, const struct gpw_sample *s)
{
	struct gpw_error err;

	require(s->line > 0 && s->line >= c->line.number);
	while (c->line.number < s->line)
		require(gpw_input_line(c->in, &c->line, &err) > 0);
	require(c->line.text.n > MOST_SEARCHED_BYTES || holds_watts(c->line.text, s->power_w));
}

/* The reader keeps 255 bytes of an id, and counts the apostrophe that guards a formula. */
static bool is_cut_id(const char *id)
{
	return strlen(id) >= 255;
}

static void keep_sample(struct reading *r, const struct gpw_sample *s)
{
	struct gpw_samples_csv all;
	struct gpw_error err;

	require(gpw_samples_csv_choose(&all, NULL, &err) == 0);
	if (!r->csv.n)
		gpw_samples_csv_header(&r->csv, &all);
	gpw_samples_csv_row(&r->csv, &all, s);
	r->has_odd_id |= is_cut_id(s->host) || is_cut_id(s->gpu) || is_cut_id(s->uuid);
	gpw_buffer_printf(&r->records,
			  "%" PRIu64 ": %d %d %" PRId64
			  " '%s' '%s' '%s' %d %a %a %a %a %a %a %a %a\n",
			  s->line, s->status, s->has_time, s->time_ns, s->host, s->gpu, s->uuid,
			  s->is_meter, s->power_w, s->energy_j, s->power_cap_w, s->gfx_pct,
			  s->mem_pct, s->vram_used_mb, s->gfx_clock_mhz, s->temp_c);
}

/* cited may be NULL. */
static struct reading read_log(const char *path, const struct gpw_options *options,
			       struct citation *cited)
{
	struct reading r = { 0 };
	struct gpw_samples *samples = NULL;
	const struct gpw_sample *s;
	struct gpw_error err = { 0 };
	int rc = gpw_samples_open(&samples, &path, 1, options, &err);

	while (rc >= 0 && (rc = gpw_samples_next(samples, &s, &err)) > 0) {
		check_sample(s);
		if (r.count++ >= MOST_KEPT)
			continue;
		keep_sample(&r, s);
		if (cited && !isnan(s->power_w) && strcmp(s->source, path) == 0)
			check_citation(cited, s);
	}
	for (size_t i = 0; samples && gpw_samples_finding(samples, i); i++)
		check_finding(gpw_samples_finding(samples, i));
	gpw_samples_close(samples);
	r.failed = rc < 0;
	if (r.failed)
		check_error(&err);
	return r;
}

/* Perfetto cites packets. JSON counts only line feeds, and may spell a digit as an escape. */
static bool cites_plain_lines(struct gpw_span bytes)
{
	bool may_be_json = memchr(bytes.p, '{', bytes.n) || memchr(bytes.p, '[', bytes.n);

	return bytes.n && bytes.p[0] != '\n' && is_plain(bytes) &&
	       !(may_be_json && (memchr(bytes.p, '\r', bytes.n) || memchr(bytes.p, '\\', bytes.n)));
}

static void check_log(struct gpw_span bytes, const struct gpw_options *options)
{
	struct citation cited = { 0 };
	struct gpw_error err;

	if (cites_plain_lines(bytes))
		require(gpw_input_open_memory(&cited.in, bytes, "input", &err) == 0);

	struct reading file = read_log(as_file(bytes), options, cited.in ? &cited : NULL);

	gpw_input_close(cited.in);
	if (is_same_in_pieces(&file, bytes) && as_stdin(bytes))
		require_same_reading(&file, read_log("-", options, NULL));
	if (!file.failed && file.count && !file.has_odd_id)
		require_same_reading(&file,
				     read_log(as_file(gpw_buffer_span(&file.csv)), NULL, NULL));
	free_reading(&file);
}

void check_as_log(struct gpw_span bytes, const struct gpw_options *options)
{
	struct gpw_buffer stretched = { 0 };

	check_log(bytes, options);
	if (stretch(&stretched, bytes, STRETCHED_BYTES))
		check_log(gpw_buffer_span(&stretched), options);
	gpw_buffer_free(&stretched);
}

static void check_kernel(const struct gpw_kernel *k)
{
	require(k->start_ns > 0 && k->start_ns <= k->end_ns && k->end_ns <= GPW_LAST_NS);
	require(!k->is_range || (!*k->gpu && !*k->agent && !*k->pci));
}

/* On the way back in, an id loses its outer blanks, and an agent the word "Agent". */
static bool is_odd_id(const char *id)
{
	struct gpw_span text = gpw_span_of(id);

	return gpw_span_trim(text).n != text.n || gpw_span_starts_nocase(text, "Agent");
}

static void keep_kernel(struct reading *r, const struct gpw_kernel *k)
{
	if (!r->csv.n)
		gpw_kernels_csv_header(&r->csv);

	size_t start = r->csv.n;

	gpw_kernels_csv_row(&r->csv, k);
	r->has_odd_id |= is_odd_id(k->host) || is_odd_id(k->gpu) || is_odd_id(k->agent) ||
			 is_odd_id(k->queue) || is_odd_id(k->pid);
	r->has_long_row |= start + strcspn(r->csv.p + start, "\r\n") + 1 < r->csv.n;
	gpw_buffer_printf(&r->records,
			  "'%s' %" PRId64 " %" PRId64 " %d %d '%s' '%s' '%s' '%s' '%s' '%s'\n",
			  k->name, k->start_ns, k->end_ns, k->is_unix, k->is_range, k->host, k->gpu,
			  k->agent, k->pci, k->queue, k->pid);
}

static struct reading read_trace(const char *path)
{
	struct reading r = { 0 };
	struct gpw_kernels *kernels;
	const struct gpw_kernel *k;
	struct gpw_error err = { 0 };
	int rc;

	require(gpw_kernels_open(&kernels, &path, 1, NULL, &err) == 0);
	while ((rc = gpw_kernels_next(kernels, &k, &err)) > 0) {
		check_kernel(k);
		if (r.count++ < MOST_KEPT)
			keep_kernel(&r, k);
	}
	for (size_t i = 0; gpw_kernels_finding(kernels, i); i++)
		check_finding(gpw_kernels_finding(kernels, i));
	gpw_kernels_close(kernels);
	r.failed = rc < 0;
	require(r.failed || r.count);
	if (r.failed)
		check_error(&err);
	return r;
}

static void check_trace(struct gpw_span bytes)
{
	struct reading file = read_trace(as_file(bytes));

	if (is_same_in_pieces(&file, bytes) && as_stdin(bytes))
		require_same_reading(&file, read_trace("-"));
	if (!file.failed && !file.has_odd_id) {
		struct reading again = read_trace(as_file(gpw_buffer_span(&file.csv)));

		/* A name with a line that looks like a row is refused, as a cut row would be. */
		if (again.failed && file.has_long_row)
			free_reading(&again);
		else
			require_same_reading(&file, again);
	}
	free_reading(&file);
}

void check_as_trace(struct gpw_span bytes)
{
	struct gpw_buffer stretched = { 0 };

	check_trace(bytes);
	if (stretch(&stretched, bytes, STRETCHED_BYTES))
		check_trace(gpw_buffer_span(&stretched));
	gpw_buffer_free(&stretched);
}

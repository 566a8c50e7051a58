/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/prefix.h"

#include "base/limits.h"
#include "telemetry/prefix_shape.h"

#define MOST_AHEAD_BYTES ((size_t)64 << 10)
#define CONFIRMING_LINES 2
/* A form may cite a line this far behind the one that it reads. */
#define LINES_KEPT 4096
#define NO_HOST UINT32_MAX
/* Samples that follow each other faster than this were stamped as they were copied, not read. */
#define LEAST_STEP_NS 1e6

struct shape {
	enum gpw_piece_kind kinds[GPW_MOST_PIECES];
	size_t n;
};

struct prefixed_line {
	struct gpw_time time;
	bool has_time;
	uint32_t host;
};

struct prefix_host {
	const char *name;
	struct gpw_stamp time_line;
};

struct gpw_prefix {
	struct gpw_stream stream; /* first, so that its calls can find the rest */
	struct gpw_log *log;
	struct gpw_input *in; /* with the prefixes */
	struct shape shape;
	struct gpw_buffer out, name;
	size_t out_at;

	GPW_ARRAY(struct prefixed_line) lines;
	uint64_t first_line; /* of those */
	struct gpw_names labels;
	GPW_ARRAY(struct prefix_host) hosts;
	bool has_ranks;

	/* Of the records that took their time from a prefix. */
	uint64_t stamped, first_stamped_line;
	int64_t first_ns, last_ns;
};

/* Takes the prefix off if the line has all of it. `name` may be NULL. */
static bool strip(const struct shape *shape, struct gpw_span *line, struct prefixed_line *out,
		  struct gpw_buffer *name)
{
	struct gpw_span rest = *line;
	struct gpw_piece piece;

	for (size_t i = 0; i < shape->n; i++) {
		if (!gpw_piece_take(&rest, &piece) || piece.kind != shape->kinds[i])
			return false;
		if (piece.kind == GPW_PIECE_TIME) {
			out->time = piece.time;
			out->has_time = true;
		} else if (name && piece.kind != GPW_PIECE_NOISE) {
			/* mpirun's [1,0] is a job and a rank. */
			const char *comma = memrchr(piece.text.p, ',', piece.text.n);

			if (comma && gpw_span_is_digits(gpw_span_from(
					     piece.text, (size_t)(comma + 1 - piece.text.p))))
				piece.text = gpw_span_from(piece.text,
							   (size_t)(comma + 1 - piece.text.p));
			gpw_buffer_puts(name, name->n ? "-" : "");
			gpw_buffer_add(name, piece.text);
		}
	}
	*line = rest;
	return true;
}

/* Several logs may each have a rank 0, so only a host's own name stands in for that of its log. */
static const char *host_name(struct gpw_prefix *p, struct gpw_span label)
{
	const char *of_log = p->log->request.host;
	bool is_rank = gpw_span_is_digits(label);

	p->has_ranks |= is_rank;
	if (!of_log || !*of_log || (!is_rank && p->shape.kinds[p->shape.n - 1] == GPW_PIECE_LABEL))
		return gpw_pool_span(&p->log->info->pool, label);
	return p->hosts.n ? gpw_pool_printf(&p->log->info->pool, "%s-%.*s", of_log, (int)label.n,
					    label.p)
			  : of_log;
}

static int find_host(struct gpw_prefix *p, uint32_t *host, struct gpw_error *err)
{
	size_t number =
		p->name.failed ? GPW_NO_NAME : gpw_names_add(&p->labels, gpw_buffer_span(&p->name));

	if (number == GPW_MAX_DEVICES)
		return gpw_fail(err, GPW_E_LIMIT, p->in->name, p->in->line,
				"the lines' prefixes name more hosts than the limit of 65,536; cut "
				"off the part that changes");
	if (number == GPW_NO_NAME ||
	    (number == p->hosts.n &&
	     !gpw_append(&p->hosts, ((struct prefix_host){
					    .name = host_name(p, gpw_buffer_span(&p->name)) }))))
		return gpw_fail_memory(err);
	*host = (uint32_t)number;
	return 0;
}

static void forget_old_lines(struct gpw_prefix *p)
{
	uint64_t read = p->log->in == p->in ? 0 : p->log->in->line;
	size_t old =
		read > p->first_line + LINES_KEPT ? (size_t)(read - p->first_line - LINES_KEPT) : 0;

	if (old <= p->lines.n / 2 || old > p->lines.n)
		return;
	p->lines.n -= old;
	memmove(p->lines.v, p->lines.v + old, p->lines.n * sizeof *p->lines.v);
	p->first_line += old;
}

/* 1: p->out holds the next line. */
static int strip_next(struct gpw_prefix *p, struct gpw_error *err)
{
	struct prefixed_line found = { .host = NO_HOST };
	struct gpw_line line;
	int rc = gpw_input_line(p->in, &line, err);

	if (rc <= 0)
		return rc;
	gpw_buffer_cut(&p->name, 0);
	if (!strip(&p->shape, &line.text, &found, &p->name))
		found.has_time = false;
	else if ((p->name.n || p->name.failed) && find_host(p, &found.host, err) < 0)
		return -1;
	forget_old_lines(p);
	p->out_at = 0;
	gpw_buffer_set(&p->out, line.text);
	gpw_buffer_puts(&p->out, line.ended ? "\n" : "");
	return p->out.failed || !gpw_append(&p->lines, found) ? gpw_fail_memory(err) : 1;
}

/* It waits for one line at most, so that a live pipe is read as it grows. */
static ssize_t prefix_read(struct gpw_stream *stream, char *into, size_t room,
			   struct gpw_error *err)
{
	struct gpw_prefix *p = (struct gpw_prefix *)stream;
	size_t given = 0;

	while (given < room) {
		size_t n = GPW_MIN(room - given, p->out.n - p->out_at);
		struct gpw_span held = gpw_input_held(p->in);

		if (!n && given && !memchr(held.p, '\n', held.n))
			break;

		int rc = n ? 1 : strip_next(p, err);

		if (rc <= 0)
			return rc < 0 ? -1 : (ssize_t)given;
		gpw_copy_bytes(into + given, gpw_buffer_text(&p->out) + p->out_at, n);
		p->out_at += n;
		given += n;
	}
	return (ssize_t)given;
}

static void prefix_close(struct gpw_stream *stream)
{
	struct gpw_prefix *p = (struct gpw_prefix *)stream;

	gpw_input_close(p->in);
	gpw_buffer_free(&p->out);
	gpw_buffer_free(&p->name);
	gpw_names_free(&p->labels);
	free(p->lines.v);
	free(p->hosts.v);
	free(p);
}

static int start_stripping(struct gpw_log *log, const struct shape *shape, struct gpw_error *err)
{
	struct gpw_prefix *p = malloc(sizeof *p);
	uint64_t line = log->in->line;
	struct gpw_input *stripped;

	if (!p)
		return gpw_fail_memory(err);
	*p = (struct gpw_prefix){ .stream = { prefix_read, prefix_close },
				  .log = log,
				  .in = log->in,
				  .shape = *shape,
				  .first_line = line + 1 };

	int rc = gpw_input_open_stream(&stripped, &p->stream, log->info->source, err);

	log->in = stripped;
	if (rc < 0)
		return -1;
	log->in->line = line;
	log->prefix = p;
	return 1;
}

/* With --header any line is claimed, and a time at its start is the row's own. */
static bool find_shape(const struct gpw_log *log, struct gpw_span line, struct shape *shape,
		       bool *has_any, bool (*is_claimed)(const struct gpw_log *, struct gpw_span))
{
	struct gpw_piece piece;
	size_t longest = 0;

	for (shape->n = 0; shape->n < GPW_MOST_PIECES && gpw_piece_take(&line, &piece);) {
		shape->kinds[shape->n++] = piece.kind;
		if (piece.kind == GPW_PIECE_WORD ||
		    (log->options->header && piece.kind == GPW_PIECE_TIME))
			continue;
		*has_any = true;
		if (line.n && is_claimed(log, line))
			longest = shape->n;
	}
	shape->n = longest;
	return longest > 0;
}

/* A time before a document's first line alone is no prefix. */
static int is_repeated(struct gpw_log *log, const struct shape *shape, size_t ahead,
		       struct gpw_error *err)
{
	struct prefixed_line unused;
	struct gpw_line line;

	for (size_t tried = 0; tried < CONFIRMING_LINES && ahead < 2 * MOST_AHEAD_BYTES;
	     ahead += line.size) {
		int rc = gpw_input_peek_line(log->in, ahead, MOST_AHEAD_BYTES, &line, err);

		if (rc <= 0 || strip(shape, &line.text, &unused, NULL))
			return rc;
		tried += line.text.n > 0;
	}
	return 0;
}

int gpw_prefix_find(struct gpw_log *log,
		    bool (*is_claimed)(const struct gpw_log *, struct gpw_span),
		    struct gpw_error *err)
{
	struct gpw_line line;
	struct shape shape;

	for (size_t ahead = 0; ahead < MOST_AHEAD_BYTES; ahead += line.size) {
		int rc = gpw_input_peek_line(log->in, ahead, MOST_AHEAD_BYTES, &line, err);
		bool has_any = false;

		if (rc <= 0)
			return rc;
		log->unprefixed_until = gpw_input_offset(log->in) + ahead + line.size;
		if (find_shape(log, line.text, &shape, &has_any, is_claimed)) {
			rc = is_repeated(log, &shape, ahead + line.size, err);
			return rc > 0 ? start_stripping(log, &shape, err) : rc;
		}
		if ((!has_any && line.text.n) || is_claimed(log, line.text))
			break;
	}
	return 0;
}

static const struct prefixed_line *line_at(const struct gpw_prefix *p, uint64_t line)
{
	static const struct prefixed_line none = { .host = NO_HOST };

	return p && line >= p->first_line && line - p->first_line < p->lines.n
		       ? &p->lines.v[line - p->first_line]
		       : &none;
}

struct gpw_span gpw_prefix_host(const struct gpw_log *log, uint64_t line, struct gpw_span own)
{
	uint32_t host = line_at(log->prefix, line)->host;

	return host == NO_HOST || (own.n && !gpw_span_starts_nocase(own, "localhost"))
		       ? own
		       : gpw_span_of(log->prefix->hosts.v[host].name);
}

bool gpw_prefix_has_hosts(const struct gpw_log *log)
{
	return log->prefix && log->prefix->hosts.n > 1;
}

void gpw_prefix_keep_time_line(struct gpw_log *log, uint64_t line)
{
	uint32_t host = line_at(log->prefix, line)->host;

	if (host != NO_HOST)
		log->prefix->hosts.v[host].time_line = log->time_line;
}

struct gpw_stamp gpw_prefix_time_at(struct gpw_log *log, uint64_t line)
{
	struct gpw_prefix *p = log->prefix;
	const struct prefixed_line *at = line_at(p, line);

	/* A loop around pdsh has one time for all hosts, and pdsh around a loop has one for each.
	 */
	if (at->host != NO_HOST && p->hosts.v[at->host].time_line.when != GPW_WHEN_ABSENT &&
	    log->time_line.when == GPW_WHEN_KNOWN)
		return p->hosts.v[at->host].time_line;
	if (log->time_line.when != GPW_WHEN_ABSENT || !at->has_time || log->options->period_s > 0)
		return log->time_line;
	return (struct gpw_stamp){ .when = GPW_WHEN_KNOWN, .time = at->time, .is_of_prefix = true };
}

void gpw_prefix_count(struct gpw_log *log, const struct gpw_record *record)
{
	struct gpw_prefix *p = log->prefix;

	if (!p->stamped++) {
		p->first_stamped_line = record->line;
		p->first_ns = record->stamp.time.ns;
	}
	p->last_ns = record->stamp.time.ns;
}

void gpw_prefix_account(struct gpw_log *log)
{
	const struct gpw_prefix *p = log->prefix;
	struct gpw_site site = { .source = log->info->source };
	double devices = (double)GPW_MAX(log->watch.devices, 1);

	if (p->has_ranks && p->hosts.n > 1)
		gpw_findings_add(&log->info->findings, GPW_CODE_host_column_guessed,
				 (struct gpw_site){ .source = site.source,
						    .hint = "if ranks share a machine, run the "
							    "sampler in one of them" },
				 "each rank before a line was read as a host with GPUs of its own");
	site.line = p->first_stamped_line;
	if ((double)p->stamped > 2 * devices &&
	    (double)(p->last_ns - p->first_ns) * devices / (double)p->stamped < LEAST_STEP_NS)
		gpw_findings_add(&log->info->findings, GPW_CODE_times_in_doubt, site,
				 "the only times are those before the lines, and they are too "
				 "close together to be those of the readings");
}

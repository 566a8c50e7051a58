/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/prefix.h"

#include "base/limits.h"
#include "telemetry/prefix_shape.h"

#define MOST_AHEAD_BYTES ((size_t)64 << 10)
#define CONFIRMING_LINES 2
/* A form may cite a line this far behind the one that it reads. */
#define LINES_KEPT 4096
#define NO_HOST UINT32_MAX
#define DAY_NS (GPW_S_PER_DAY * GPW_NS_PER_S)

struct shape {
	enum gpw_piece_kind kinds[GPW_MOST_PIECES];
	size_t n;
	bool is_of_pods; /* a pod and its container, as stern writes them, with no mark after */
	uint32_t header; /* a hash of the line that showed it, without it */
};

struct prefixed_line {
	struct gpw_time time;
	bool has_time, has_clock; /* the second has no date */
	uint32_t host;
	struct gpw_printing printed;
};

struct prefix_host {
	const char *name;

	struct gpw_stamp time_line;
	struct gpw_printing printed; /* its last line */
	uint64_t first_line;
	bool is_guessed; /* its label is not a host's own */
	bool has_readings;
	bool has_header, has_failure; /* it printed the log's header; a GPU tool's error */
};

/* What a line's pieces say of where it is from. */
struct origin {
	struct gpw_buffer name;
	struct gpw_buffer machine; /* the name without its threads and processes */
	bool is_process, is_guessed;
};

struct gpw_prefix {
	struct gpw_stream stream; /* first, so that its calls can find the rest */
	struct gpw_log *log;
	struct gpw_input *in; /* with the prefixes */
	struct shape shape;

	struct origin origin;
	struct gpw_buffer out;
	size_t out_at;

	GPW_ARRAY(struct prefixed_line) lines;
	uint64_t first_line; /* of those */
	struct gpw_names labels;
	GPW_ARRAY(struct prefix_host) hosts;
	uint32_t last_host;
	bool hosts_return;		  /* one had a line after another's first */
	struct gpw_printing printed;	  /* the last line without a host */
	struct gpw_names names;		  /* of the hosts that are processes */
	GPW_ARRAY(const char *) machines; /* of those */
	int64_t clock_ns;		  /* the last time of day, counted on past midnight */
};

static bool names_process(struct gpw_span label)
{
	return gpw_span_holds_any(label, "thread process") ||
	       gpw_span_has_word(label, "rank default pid proc", gpw_span_of(""));
}

static void add_label(struct origin *o, const struct gpw_piece *piece)
{
	struct gpw_span text = piece->text;
	const char *comma = memrchr(text.p, ',', text.n);
	const char *address = memmem(text.p, text.n, "ip=", 3);

	/* mpirun's [1,0] is a job and a rank. */
	if (comma && gpw_span_is_digits(gpw_span_from(text, (size_t)(comma + 1 - text.p))))
		text = gpw_span_from(text, (size_t)(comma + 1 - text.p));
	gpw_buffer_puts(&o->name, o->name.n ? "-" : "");
	gpw_buffer_add(&o->name, text);
	o->is_guessed |= piece->kind == GPW_PIECE_BRACKET || gpw_span_is_digits(text) ||
			 gpw_span_has_word(text, "worker pod", gpw_span_of(""));
	if (!names_process(text)) {
		gpw_buffer_add(&o->machine, text);
		return;
	}
	o->is_process = o->is_guessed = true;
	/* Ray gives the address of a worker that is on another machine. */
	if (address)
		gpw_buffer_add(&o->machine,
			       gpw_span_from(piece->text, (size_t)(address - piece->text.p)));
}

/* As Kubernetes allows it. A pod's has a dash before its number or hash. */
static bool is_pods_name(struct gpw_span word, bool needs_dash)
{
	for (size_t i = 0; i < word.n; i++)
		if ((word.p[i] < 'a' || word.p[i] > 'z') &&
		    (!i || (!gpw_is_digit(word.p[i]) && word.p[i] != '-')))
			return false;
	return !needs_dash || memchr(word.p, '-', word.n);
}

/* Takes the prefix off if the line has all of it. `origin` may be NULL. */
static bool strip(const struct shape *shape, struct gpw_span *line, struct prefixed_line *out,
		  struct origin *origin)
{
	struct gpw_span rest = *line;
	struct gpw_piece piece;

	for (size_t i = 0; i < shape->n; i++) {
		if (!gpw_piece_take(&rest, &piece) || piece.kind != shape->kinds[i] ||
		    (shape->is_of_pods && !is_pods_name(piece.text, i == 0)))
			return false;
		if (piece.kind == GPW_PIECE_TIME) {
			out->time = piece.time;
			out->has_time = true;
		} else if (piece.kind == GPW_PIECE_CLOCK && !out->has_time) {
			out->time = piece.time;
			out->has_clock = true;
		} else if (origin && piece.kind != GPW_PIECE_NOISE &&
			   piece.kind != GPW_PIECE_CLOCK) {
			add_label(origin, &piece);
			origin->is_guessed |= shape->is_of_pods;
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

	if (!of_log || !*of_log ||
	    (!is_rank && !p->origin.is_process &&
	     p->shape.kinds[p->shape.n - 1] == GPW_PIECE_LABEL))
		return gpw_pool_span(&p->log->info->pool, label);
	return p->hosts.n ? gpw_pool_printf(&p->log->info->pool, "%s-%.*s", of_log, (int)label.n,
					    label.p)
			  : of_log;
}

static bool add_host(struct gpw_prefix *p)
{
	const struct origin *o = &p->origin;
	struct gpw_log_info *info = p->log->info;
	struct prefix_host host = { .name = host_name(p, gpw_buffer_span(&o->name)),
				    .first_line = p->in->line,
				    .is_guessed = o->is_guessed };

	if (o->is_process && gpw_names_find(&p->names, gpw_span_of(host.name)) == GPW_NO_NAME) {
		const char *machine = gpw_pool_printf(&info->pool, "%s\n%s", info->source,
						      gpw_buffer_text(&o->machine));

		if (!gpw_append(&p->machines, machine) ||
		    !gpw_names_intern(&p->names, gpw_span_of(host.name)))
			return false;
	}
	return !info->pool.failed && !o->machine.failed && gpw_append(&p->hosts, host);
}

static int find_host(struct gpw_prefix *p, uint32_t *host, struct gpw_error *err)
{
	const struct gpw_buffer *name = &p->origin.name;
	size_t number =
		name->failed ? GPW_NO_NAME : gpw_names_add(&p->labels, gpw_buffer_span(name));

	if (number == GPW_MAX_DEVICES)
		return gpw_fail(err, GPW_E_LIMIT, p->in->name, p->in->line,
				"the lines' prefixes name more hosts than the limit of 65,536; cut "
				"off the part that changes");
	p->hosts_return |= number < p->hosts.n && number != p->last_host;
	if (number == GPW_NO_NAME || (number == p->hosts.n && !add_host(p)))
		return gpw_fail_memory(err);
	*host = p->last_host = (uint32_t)number;
	return 0;
}

static bool tells_of_failed_sampler(struct gpw_span line)
{
	return gpw_span_holds_any(line, "nvml -smi amdsmi dcgm ssh:") &&
	       (gpw_span_holds_any(line, "error fail denied refused unable timed") ||
		gpw_span_has_word(line, "no not", gpw_span_of("")));
}

/* Hosts print at once, so each has pauses of its own. */
static void note_line(struct gpw_prefix *p, struct prefixed_line *found, struct gpw_span text)
{
	struct prefix_host *host = found->host == NO_HOST ? NULL : &p->hosts.v[found->host];
	struct gpw_printing *last = host ? &host->printed : &p->printed;
	int64_t ns = found->time.ns;

	if (host && !host->has_readings) {
		host->has_header |= gpw_span_hash(text) == p->shape.header;
		host->has_failure |= tells_of_failed_sampler(text);
	}
	if (!found->has_time && !found->has_clock)
		return;
	if (!found->has_time) {
		/* On the day that puts it nearest to the last, and never at 0, which stands for
		 * none. */
		ns += p->clock_ns ? (p->clock_ns - ns + DAY_NS / 2) / DAY_NS * DAY_NS : DAY_NS;
		p->clock_ns = ns = GPW_MIN(ns, GPW_LAST_NS - DAY_NS);
	}
	last->pauses += llabs(ns - last->ns) >= GPW_LEAST_PAUSE_NS;
	last->ns = ns;
	found->printed = *last;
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
	gpw_buffer_cut(&p->origin.name, 0);
	gpw_buffer_cut(&p->origin.machine, 0);
	p->origin.is_process = p->origin.is_guessed = false;
	if (!strip(&p->shape, &line.text, &found, &p->origin))
		found.has_time = found.has_clock = false;
	else if ((p->origin.name.n || p->origin.name.failed) && find_host(p, &found.host, err) < 0)
		return -1;
	note_line(p, &found, line.text);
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
	gpw_buffer_free(&p->origin.name);
	gpw_buffer_free(&p->origin.machine);
	gpw_names_free(&p->names);
	free((void *)p->machines.v);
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
	bool is_of_pods = !log->options->header;

	for (shape->n = 0; shape->n < GPW_MOST_PIECES && gpw_piece_take(&line, &piece);) {
		is_of_pods &= shape->n < 2 && piece.kind == GPW_PIECE_WORD &&
			      is_pods_name(piece.text, !shape->n);
		shape->kinds[shape->n++] = piece.kind;

		/* Before more words, two may be the first cells of a plain table. */
		bool ends_pods = is_of_pods && shape->n == 2 && gpw_span_holds_any(line, ", { # [");

		if ((piece.kind == GPW_PIECE_WORD && !ends_pods) ||
		    (log->options->header &&
		     (piece.kind == GPW_PIECE_TIME || piece.kind == GPW_PIECE_CLOCK)))
			continue;
		*has_any = true;
		if (line.n && is_claimed(log, line)) {
			longest = shape->n;
			shape->is_of_pods = ends_pods;
			shape->header = gpw_span_hash(line);
		}
	}
	shape->n = longest;
	return longest > 0;
}

/* A time before a document's first line alone is no prefix. */
static int is_repeated(struct gpw_log *log, const struct shape *shape, size_t ahead,
		       struct gpw_error *err)
{
	struct prefixed_line unused = { 0 };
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

static struct gpw_stamp stamp_of(const struct gpw_log *log, const struct prefixed_line *at)
{
	const struct gpw_prefix *p = log->prefix;

	/* A loop around pdsh has one time for all hosts, and pdsh around a loop has one for each.
	 */
	if (at->host != NO_HOST && p->hosts.v[at->host].time_line.when != GPW_WHEN_ABSENT &&
	    log->time_line.when == GPW_WHEN_KNOWN)
		return p->hosts.v[at->host].time_line;
	if (log->time_line.when != GPW_WHEN_ABSENT || !at->has_time || log->options->period_s > 0)
		return log->time_line;
	return (struct gpw_stamp){ .when = GPW_WHEN_KNOWN, .time = at->time, .is_of_prefix = true };
}

struct gpw_stamp gpw_prefix_time_at(struct gpw_log *log, uint64_t line)
{
	const struct prefixed_line *at = line_at(log->prefix, line);
	struct gpw_stamp stamp = stamp_of(log, at);

	stamp.printed = at->printed;
	return stamp;
}

size_t gpw_prefix_host_number(const struct gpw_log *log, uint64_t line)
{
	uint32_t host = line_at(log->prefix, line)->host;

	return host == NO_HOST ? 0 : (size_t)host + 1;
}

void gpw_prefix_credit(struct gpw_log *log, uint64_t line)
{
	uint32_t host = line_at(log->prefix, line)->host;

	if (host != NO_HOST)
		log->prefix->hosts.v[host].has_readings = true;
}

const char *gpw_prefix_machine(const struct gpw_log *log)
{
	const struct gpw_prefix *p = log->prefix;
	size_t number = p ? gpw_names_find(&p->names, gpw_buffer_span(&log->host)) : GPW_NO_NAME;

	return number == GPW_NO_NAME ? NULL : p->machines.v[number];
}

static struct gpw_span label_of(const struct gpw_prefix *p, const struct prefix_host *host)
{
	return gpw_span_of(gpw_names_text(&p->labels, (size_t)(host - p->hosts.v)));
}

/* Other ranks and services may have no sampler, but pdsh runs one command on every host. */
static bool had_sampler(const struct gpw_prefix *p, const struct prefix_host *host,
			const struct prefix_host *sampled)
{
	bool is_of_pdsh = p->shape.n == 1 && !sampled->is_guessed;
	bool is_alike = gpw_span_alike_but_for_numbers(label_of(p, host), label_of(p, sampled));

	/* A logger may print the header from another line of its code than the rows. */
	return (host->has_header && sampled->has_header) || (is_of_pdsh && is_alike) ||
	       (host->has_failure && (is_of_pdsh || is_alike || p->shape.is_of_pods));
}

static void check_silent_hosts(struct gpw_log *log, const struct prefix_host *sampled)
{
	const struct gpw_prefix *p = log->prefix;

	gpw_each (host, &p->hosts)
		if (!host->has_readings && had_sampler(p, host, sampled))
			gpw_findings_add(
				&log->info->findings, GPW_CODE_host_without_log,
				(struct gpw_site){
					.source = log->info->source,
					.line = host->first_line,
					.hint = "see why its sampler failed; if it has no GPUs of "
						"this run, give --accept host_without_log" },
				"'%.*s' has lines in this log, and no samples",
				GPW_QUOTE(label_of(p, host)));
}

static void check_guessed_hosts(struct gpw_log *log)
{
	struct gpw_site site = {
		.source = log->info->source,
		.hint = "if ranks share a machine, run the sampler in one of them"
	};

	gpw_findings_add(
		&log->info->findings, GPW_CODE_host_column_guessed, site,
		"each rank or label before a line was read as a host with GPUs of its own");
	site.hint = "cut off the part of the prefix that changes; if these are hosts, give "
		    "--accept times_in_doubt";
	/* A counter or a clock would make a new host again and again, each of which starts at 0. */
	if (log->counts_from_zero && !log->prefix->hosts_return)
		gpw_findings_add(&log->info->findings, GPW_CODE_times_in_doubt, site,
				 "the labels before the lines come one after another, and --period "
				 "counted their rows as if they were of the same time");
}

void gpw_prefix_account(struct gpw_log *log)
{
	const struct prefix_host *sampled = NULL;
	size_t guessed = 0;

	gpw_each (host, &log->prefix->hosts) {
		sampled = !sampled && host->has_readings ? host : sampled;
		guessed += host->has_readings && host->is_guessed;
	}
	if (sampled)
		check_silent_hosts(log, sampled);
	if (guessed > 1)
		check_guessed_hosts(log);
	gpw_each (member, &log->roster.members)
		if (!member->ticks && gpw_pace_is_bunched(&member->pace))
			gpw_findings_add(
				&log->info->findings, GPW_CODE_times_in_doubt,
				(struct gpw_site){
					.source = log->info->source,
					.hint = "give the sampler's period with --period, or "
						"record a time with each row" },
				"the only times are those before the lines, and they come in "
				"bunches, as when output is buffered or a finished log is printed");
}

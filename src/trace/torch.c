/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * torch.profiler's Chrome trace. The base of its times may follow the events, and a pipe cannot be
 * read twice, so the events wait in a spool until the file has been read to its end.
 */
#include "base/instant.h"
#include "base/number.h"
#include "io/spool.h"
#include "trace/fields.h"
#include "trace/form.h"

/* A file without a base has microseconds since 1970. Anything before 2001 is something else. */
#define MODERN_NS (GPW_NS_PER_S * GPW_NS_PER_S)

#define BLOCK_BYTES ((size_t)64 << 10)

enum field {
	NAME,
	DEVICE,
	STREAM,
	PID,
	THREAD,
	TEXTS, /* those above are spooled as they stand */
	CATEGORY = TEXTS,
	PHASE,
	START,
	DURATION,
};

static const char *const paths[] = { "name", "args.device", "args.stream", "pid", "tid",
				     "cat",  "ph",	    "ts",	   "dur", NULL };
_Static_assert(GPW_COUNT(paths) <= GPW_MOST_FIELDS + 1, "each path needs a value");

/* Followed in the spool by its texts. */
struct record {
	int64_t start_ns, duration_ns;
	uint64_t line;
	uint64_t is_range;
	size_t text_bytes[TEXTS];
};

struct state {
	struct gpw_json_scanner scanner;
	struct gpw_fields fields;
	struct gpw_spool spool;
	struct gpw_buffer host;
	int64_t base_ns;
	uint64_t offset;       /* in the spool, of the next record */
	GPW_ARRAY(char) block; /* read back from the spool */
	uint64_t block_offset;
	bool is_read;
};

static int read_microseconds(const struct gpw_fields *f, enum field which, int64_t *ns,
			     struct gpw_error *err)
{
	struct gpw_span text = gpw_fields_text(f, which);
	struct gpw_decimal d;

	if (!text.n || gpw_decimal_scan(text, '.', &d) != text.n || !gpw_decimal_int64(&d, 3, ns))
		return gpw_fail_field(f, which, err);
	return 0;
}

/* gpu_user_annotation repeats a user_annotation as its span on the GPU, and is left out. */
static int spool_event(struct state *s, struct gpw_error *err)
{
	const struct gpw_fields *f = &s->fields;
	struct record r = {
		.line = f->line,
		.is_range = gpw_span_is(gpw_fields_text(f, CATEGORY), "user_annotation"),
	};

	if (!r.is_range && !gpw_span_is_nocase(gpw_fields_text(f, CATEGORY), "kernel"))
		return 0;
	if (!gpw_span_is(gpw_fields_text(f, PHASE), "X"))
		return gpw_fail_field(f, PHASE, err);
	if (read_microseconds(f, START, &r.start_ns, err) < 0 ||
	    read_microseconds(f, DURATION, &r.duration_ns, err) < 0)
		return -1;
	for (size_t i = 0; i < TEXTS; i++)
		r.text_bytes[i] = gpw_fields_text(f, i).n;

	int rc = gpw_spool_add(&s->spool, &r, sizeof r, err);

	for (size_t i = 0; rc == 0 && i < TEXTS; i++)
		rc = gpw_spool_add(&s->spool, gpw_fields_text(f, i).p, r.text_bytes[i], err);
	return rc;
}

static int read_events(struct state *s, struct gpw_error *err)
{
	for (size_t depth = s->scanner.depth;;) {
		if (gpw_json_next(&s->scanner, err) < 0)
			return -1;
		if (s->scanner.depth < depth)
			return 0;
		if (s->scanner.token != GPW_JSON_OBJECT)
			continue;
		if (gpw_fields_read(&s->fields, &s->scanner, paths, err) < 0 ||
		    spool_event(s, err) < 0)
			return -1;
	}
}

/* Other members may hold the process's environment, and are never kept. */
static int read_member(struct state *s, struct gpw_error *err)
{
	struct gpw_json_scanner *scanner = &s->scanner;
	bool is_events = gpw_span_is(scanner->text, "traceEvents");
	bool is_base = gpw_span_is(scanner->text, "baseTimeNanoseconds");
	bool is_host = gpw_span_is(scanner->text, "host_name");

	if (gpw_json_next(scanner, err) < 0)
		return -1;
	if (is_events && scanner->token == GPW_JSON_ARRAY)
		return read_events(s, err);
	if (is_base &&
	    (scanner->token != GPW_JSON_NUMBER || !gpw_parse_int64(scanner->text, &s->base_ns)))
		return gpw_fail(err, GPW_E_DAMAGED, scanner->in->name, scanner->line,
				"baseTimeNanoseconds is no whole number, so it may have been "
				"rounded; give the file as the profiler wrote it");
	if (is_host && scanner->token == GPW_JSON_STRING)
		gpw_buffer_set(&s->host, scanner->text);
	return s->host.failed ? gpw_fail_memory(err) : gpw_json_skip(scanner, err);
}

static int read_file(struct state *s, struct gpw_input *in, struct gpw_error *err)
{
	s->scanner.in = in;
	s->is_read = true;
	do {
		if (gpw_json_next(&s->scanner, err) < 0 ||
		    (s->scanner.token == GPW_JSON_KEY && read_member(s, err) < 0))
			return -1;
	} while (s->scanner.depth);
	return gpw_json_expect_end(&s->scanner, err);
}

/* The spool's next n bytes, which last until the next call; NULL on failure. */
static const char *take(struct state *s, size_t n, struct gpw_error *err)
{
	if (s->offset + n > s->block_offset + s->block.n) {
		s->block_offset = s->offset;
		s->block.n = (size_t)GPW_MIN(GPW_MAX(n, BLOCK_BYTES),
					     gpw_spool_size(&s->spool) - s->offset);
		if ((gpw_reserve(&s->block, s->block.n)
			     ? gpw_spool_read(&s->spool, s->offset, s->block.v, s->block.n, err)
			     : gpw_fail_memory(err)) < 0)
			return NULL;
	}
	s->offset += n;
	return s->block.v + (s->offset - n - s->block_offset);
}

static int take_record(struct state *s, struct record *r, struct gpw_span texts[TEXTS],
		       struct gpw_error *err)
{
	const char *bytes = take(s, sizeof *r, err);
	size_t total = 0;

	if (!bytes)
		return -1;
	memcpy(r, bytes, sizeof *r);
	for (size_t i = 0; i < TEXTS; i++)
		total += r->text_bytes[i];
	bytes = take(s, total, err);
	if (!bytes)
		return -1;
	for (size_t i = 0; i < TEXTS; bytes += r->text_bytes[i++])
		texts[i] = (struct gpw_span){ bytes, r->text_bytes[i] };
	return 0;
}

/* A lost event has a start of 0, which the base must not hide. */
static int place(const struct gpw_trace_file *file, const struct record *r,
		 struct gpw_trace_event *event, struct gpw_error *err)
{
	const struct state *s = file->state;

	event->is_unix = true;
	if (r->start_ns <= 0)
		return 1;
	if (__builtin_add_overflow(r->start_ns, s->base_ns, &event->start_ns) ||
	    __builtin_add_overflow(event->start_ns, r->duration_ns, &event->end_ns))
		return gpw_fail(err, GPW_E_DAMAGED, file->in->name, r->line,
				"this event's time is out of all range; give the file as the "
				"profiler wrote it");
	event->is_unix = event->start_ns >= MODERN_NS;
	return 1;
}

static int next_event(struct gpw_trace_file *file, struct gpw_trace_event *event,
		      struct gpw_error *err)
{
	struct state *s = file->state;
	struct gpw_span texts[TEXTS];
	struct record r;

	if (!s->is_read && read_file(s, file->in, err) < 0)
		return -1;
	if (s->offset == gpw_spool_size(&s->spool))
		return 0;
	if (take_record(s, &r, texts, err) < 0)
		return -1;
	event->name = texts[NAME];
	event->is_range = r.is_range;
	event->host = gpw_buffer_span(&s->host);
	event->line = r.line;
	/* A kernel's pid is not its process: it repeats the device. */
	if (r.is_range)
		event->pid = texts[PID];
	else
		event->agent = texts[DEVICE].n ? texts[DEVICE] : texts[PID];
	event->queue = texts[r.is_range ? THREAD : STREAM];
	return place(file, &r, event, err);
}

static void close_torch(struct gpw_trace_file *file)
{
	struct state *s = file->state;

	gpw_json_scanner_free(&s->scanner);
	gpw_fields_free(&s->fields);
	gpw_spool_free(&s->spool);
	gpw_buffer_free(&s->host);
	free(s->block.v);
}

static bool claims(struct gpw_span head)
{
	return gpw_opens_json_object(head) && (gpw_span_holds_nocase(head, "\"traceEvents\"") ||
					       gpw_span_holds_nocase(head, "\"deviceProperties\""));
}

const struct gpw_trace_form gpw_trace_torch = {
	.name = "torch.profiler JSON",
	.profiler = "torch.profiler",
	.claims = claims,
	.state_bytes = sizeof(struct state),
	.next = next_event,
	.close = close_torch,
};

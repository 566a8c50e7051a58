/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Kernels and ROCTx ranges among the slices that rocprofv3, rocprof-sys and Omnitrace write. */
#include "perfetto/reader.h"

#include <inttypes.h>

#include "base/number.h"
#include "trace/form.h"

#define MOST_OPEN_BYTES ((size_t)256 << 20)

enum kind {
	UNUSED, /* an API call or a copy, which is followed only to know whose end comes next */
	KERNEL,
	RANGE,
};

enum annotation {
	BEGIN_NS,
	END_NS,
	AGENT,
	NODE_ID,
	DEVICE,
	QUEUE,
	TID,
	OP,
	DISPATCH_ID,
	ANNOTATIONS
};

enum text {
	NAME_TEXT,
	AGENT_TEXT,
	QUEUE_TEXT,
	PID_TEXT,
	TEXTS
};

struct slice {
	enum kind kind;
	int64_t start_ns, end_ns; /* end_ns is -1 unless an annotation states it */
	uint64_t offset;
	size_t text_at[TEXTS + 1]; /* in its track's text */
};

struct track {
	GPW_ARRAY(struct slice) open; /* a stack */
	struct gpw_buffer text;	      /* of the open slices */
	bool has_kernels;
};

struct slices {
	struct gpw_perfetto *trace;
	GPW_ARRAY(struct track) tracks;
	size_t open_bytes;
	size_t pairs_taken;
};

static enum kind kind_of_category(struct gpw_span category)
{
	static const struct {
		const char *name;
		enum kind kind;
	} categories[] = {
		{ "kernel_dispatch", KERNEL }, { "rocm_kernel_dispatch", KERNEL },
		{ "rocm_hip_stream", KERNEL }, { "device_hip", KERNEL },
		{ "marker_api", RANGE },       { "rocm_marker_api", RANGE },
		{ "rocm_roctx", RANGE },
	};

	for (size_t i = 0; i < GPW_COUNT(categories); i++)
		if (gpw_span_is(category, categories[i].name))
			return categories[i].kind;
	return UNUSED;
}

/* Two categories hold copies and barriers too. Their writers can be set to omit annotations. */
static bool is_other_work(const struct gpw_perfetto_event *e,
			  const struct gpw_perfetto_annotation *a)
{
	if (gpw_span_is(e->category, "rocm_hip_stream"))
		return a[DISPATCH_ID].number < 0 &&
		       (a[BEGIN_NS].number >= 0 ||
			gpw_span_starts_nocase(e->name, "MEMORY_COPY_") ||
			gpw_span_starts_nocase(e->name, "SCRATCH_MEMORY_"));
	if (!gpw_span_is(e->category, "device_hip"))
		return false;
	if (a[OP].text.p)
		return !gpw_span_is(a[OP].text, "DISPATCH");
	return gpw_span_starts_nocase(e->name, "CopyHostTo") ||
	       gpw_span_starts_nocase(e->name, "CopyDeviceTo") ||
	       gpw_span_is(e->name, "FillBuffer") || gpw_span_is(e->name, "Marker");
}

/* The number after a word in a track's name, as in "Device 1, Queue 0" or "QUEUE [0]"; else -1. */
static int64_t number_after(struct gpw_span name, const char *label)
{
	struct gpw_span word;
	int64_t number;

	while (gpw_span_next_word(&name, &word) && !gpw_span_is_nocase(word, label))
		;
	if (!gpw_span_next_word(&name, &word))
		return -1;
	word = gpw_span_from(word, word.p[0] == '[');
	while (word.n && !gpw_is_digit(word.p[word.n - 1]))
		word.n--;
	return gpw_parse_int64(word, &number) ? number : -1;
}

/* The 2 of ROCm 7's "Agent-2"; else -1. */
static int64_t number_in(struct gpw_span text, const char *prefix)
{
	int64_t number;

	return gpw_span_starts_nocase(text, prefix) &&
			       gpw_parse_int64(gpw_span_from(text, strlen(prefix)), &number)
		       ? number
		       : -1;
}

/* Writes nothing, and gives false, for a number that is absent. */
static bool put_number(struct gpw_buffer *out, const char *prefix, int64_t number)
{
	if (number < 0)
		return false;
	gpw_buffer_puts(out, prefix);
	gpw_put_int(out, number);
	return true;
}

/* "Device N" is an index of the writer's own. It names no agent, so only --gpu-map can place it. */
static void put_agent(struct gpw_buffer *out, struct gpw_span track,
		      const struct gpw_perfetto_annotation *a)
{
	const struct {
		const char *prefix;
		int64_t number;
	} labels[] = {
		{ "GPU ",
		  gpw_span_starts_nocase(track, "COMPUTE GPU") ? number_after(track, "GPU") : -1 },
		{ "GPU ", number_in(a[AGENT].text, "GPU-") },
		{ "Agent ", number_in(a[AGENT].text, "Agent-") },
		{ "Agent ", a[AGENT].number },
		{ "Agent ", a[NODE_ID].number },
		{ "Agent ", number_after(track, "Agent") },
		{ "Device ", a[DEVICE].number },
		{ "Device ", number_after(track, "Device") },
		{ "Device ", number_after(track, "Dispatch") },
	};

	for (size_t i = 0; i < GPW_COUNT(labels); i++)
		if (put_number(out, labels[i].prefix, labels[i].number))
			return;
	gpw_buffer_add(out, a[AGENT].text);
}

/* A range's queue is its thread, within which ranges nest. */
static void put_queue(struct gpw_buffer *out, enum kind kind,
		      const struct gpw_perfetto_track *track,
		      const struct gpw_perfetto_annotation *a)
{
	if (kind == RANGE)
		put_number(out, "", track->tid > 0 ? track->tid : a[TID].number);
	else if (!put_number(out, "", a[QUEUE].number))
		put_number(out, "", number_after(track->name, "Queue"));
}

static int describe(struct slices *s, struct track *t, const struct gpw_perfetto_event *e,
		    struct slice *slice, struct gpw_error *err)
{
	struct gpw_perfetto_annotation a[ANNOTATIONS] = {
		[BEGIN_NS].name = "begin_ns",
		[END_NS].name = "end_ns",
		[AGENT].name = "agent",
		[NODE_ID].name = "node_id",
		[DEVICE].name = "device",
		[QUEUE].name = "queue",
		[TID].name = "tid",
		[OP].name = "op",
		[DISPATCH_ID].name = "dispatch_id",
	};

	if (gpw_perfetto_annotations(s->trace, e, a, ANNOTATIONS, err) < 0)
		return -1;
	if (is_other_work(e, a)) {
		slice->kind = UNUSED;
		return 0;
	}
	/* rocprofv3 trims slices that overlap, for display. */
	if (a[BEGIN_NS].number >= 0 && a[END_NS].number >= 0) {
		slice->start_ns = a[BEGIN_NS].number;
		slice->end_ns = a[END_NS].number;
	}
	t->has_kernels |= slice->kind == KERNEL;
	gpw_buffer_add(&t->text, e->name);
	slice->text_at[AGENT_TEXT] = t->text.n;
	if (slice->kind == KERNEL)
		put_agent(&t->text, e->track.name, a);
	slice->text_at[QUEUE_TEXT] = t->text.n;
	put_queue(&t->text, slice->kind, &e->track, a);
	slice->text_at[PID_TEXT] = t->text.n;
	put_number(&t->text, "", e->track.pid > 0 ? e->track.pid : -1);
	return 0;
}

static size_t slice_bytes(const struct slice *slice)
{
	return sizeof *slice + slice->text_at[TEXTS] - slice->text_at[0];
}

static int begin(struct gpw_trace_file *file, struct track *t, const struct gpw_perfetto_event *e,
		 struct gpw_error *err)
{
	struct slices *s = file->state;
	struct slice slice = {
		.kind = kind_of_category(e->category),
		.start_ns = e->boottime_ns,
		.end_ns = -1,
		.offset = e->offset,
		.text_at[0] = t->open.n ? t->open.v[t->open.n - 1].text_at[TEXTS] : 0,
	};

	gpw_buffer_cut(&t->text, slice.text_at[0]);
	if (slice.kind != UNUSED && describe(s, t, e, &slice, err) < 0)
		return -1;
	slice.text_at[TEXTS] = t->text.n;
	if (t->text.failed || !gpw_append(&t->open, slice))
		return gpw_fail_memory(err);
	s->open_bytes += slice_bytes(&slice);
	if (s->open_bytes > MOST_OPEN_BYTES)
		return gpw_fail(err, GPW_E_LIMIT, file->in->name, 0,
				"at byte %" PRIu64
				" the slices that have not ended pass the limit of "
				"256 MiB; check that the profiler closed its ranges",
				e->offset);
	return 0;
}

static struct gpw_span text_of(const struct track *t, const struct slice *slice, enum text which)
{
	return (struct gpw_span){ gpw_buffer_text(&t->text) + slice->text_at[which],
				  slice->text_at[which + 1] - slice->text_at[which] };
}

/* True if it made an event. A kernel's end without a start is given no start, and so is counted. */
static bool end(struct slices *s, struct track *t, int64_t end_ns, struct gpw_trace_event *event)
{
	if (!t->open.n)
		return t->has_kernels;

	const struct slice *slice = &t->open.v[--t->open.n];

	s->open_bytes -= slice_bytes(slice);
	if (slice->end_ns >= 0)
		end_ns = slice->end_ns;
	/* A mark is written as a range of no length. */
	if (slice->kind == UNUSED || (slice->kind == RANGE && end_ns == slice->start_ns))
		return false;
	*event = (struct gpw_trace_event){
		.name = text_of(t, slice, NAME_TEXT),
		.start_ns = slice->start_ns,
		.end_ns = end_ns,
		.is_range = slice->kind == RANGE,
		.agent = text_of(t, slice, AGENT_TEXT),
		.queue = text_of(t, slice, QUEUE_TEXT),
		.pid = text_of(t, slice, PID_TEXT),
	};
	return true;
}

static int follow(struct gpw_trace_file *file, const struct gpw_perfetto_event *e,
		  struct gpw_trace_event *event, struct gpw_error *err)
{
	struct slices *s = file->state;

	if (e->type != GPW_PERFETTO_BEGIN && e->type != GPW_PERFETTO_END)
		return 0;
	while (s->tracks.n <= e->track.number)
		if (!gpw_push(&s->tracks))
			return gpw_fail_memory(err);

	struct track *t = &s->tracks.v[e->track.number];

	return e->type == GPW_PERFETTO_BEGIN ? begin(file, t, e, err)
					     : end(s, t, e->boottime_ns, event);
}

/* A program may leave a range open, but a kernel's end is written together with its start. */
static int finish(struct gpw_trace_file *file, struct gpw_error *err)
{
	const struct slices *s = file->state;
	struct gpw_site site = { .source = file->in->name, .line = gpw_perfetto_loss(s->trace) };

	if (site.line) {
		gpw_findings_add(file->findings, GPW_CODE_trace_lost_events, site,
				 "the profiler lost events, so kernels may be missing");
		return 0;
	}
	gpw_each (t, &s->tracks) {
		gpw_each (slice, &t->open) {
			if (slice->kind == KERNEL)
				return gpw_fail(
					err, GPW_E_DAMAGED, site.source, 0,
					"the trace is truncated: the kernel at byte %" PRIu64
					" has no end; copy the file again",
					slice->offset);
			if (slice->kind == RANGE)
				gpw_findings_add(file->findings, GPW_CODE_trace_lost_events, site,
						 "the range at byte %" PRIu64
						 " has no end, and is left out",
						 slice->offset);
		}
	}
	return 0;
}

static void take_pairs(struct gpw_trace_file *file)
{
	struct slices *s = file->state;
	const struct gpw_perfetto_pairs *pairs = gpw_perfetto_pairs(s->trace);

	for (; s->pairs_taken < pairs->n; s->pairs_taken++)
		gpw_clock_add(&file->clock, pairs->v[s->pairs_taken].realtime_ns,
			      pairs->v[s->pairs_taken].boottime_ns);
}

static int perfetto_next(struct gpw_trace_file *file, struct gpw_trace_event *event,
			 struct gpw_error *err)
{
	struct slices *s = file->state;
	struct gpw_perfetto_event e;
	int rc;

	while ((rc = gpw_perfetto_next(s->trace, &e, err)) > 0) {
		rc = follow(file, &e, event, err);
		if (rc != 0)
			break;
	}
	take_pairs(file);
	return rc == 0 ? finish(file, err) : rc;
}

static int perfetto_open(struct gpw_trace_file *file, struct gpw_error *err)
{
	return gpw_perfetto_open(&((struct slices *)file->state)->trace, file->in, err);
}

static void perfetto_close(struct gpw_trace_file *file)
{
	struct slices *s = file->state;

	gpw_each (t, &s->tracks) {
		free(t->open.v);
		gpw_buffer_free(&t->text);
	}
	free(s->tracks.v);
	gpw_perfetto_close(s->trace);
}

const struct gpw_trace_form gpw_trace_perfetto = {
	.name = "perfetto",
	.claims = gpw_perfetto_matches,
	.state_bytes = sizeof(struct slices),
	.open = perfetto_open,
	.next = perfetto_next,
	.close = perfetto_close,
};

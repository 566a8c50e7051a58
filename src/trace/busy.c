/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "trace/busy.h"

#define BATCH_SPANS ((size_t)1 << 14)
/* Kernels come nearly in order of their starts. With more moves than this for each, qsort wins. */
#define MOST_MOVES_EACH 16
#define CURSOR_SPANS 128

/* A place in one sorted run. */
struct cursor {
	uint64_t offset, end; /* of what is still in the spool */
	size_t at, n;
	struct gpw_busy_span spans[CURSOR_SPANS];
};

static int by_device_and_start(const void *a, const void *b)
{
	const struct gpw_busy_span *x = a;
	const struct gpw_busy_span *y = b;

	return x->device != y->device ? GPW_COMPARE(x->device, y->device)
				      : GPW_COMPARE(x->start_ns, y->start_ns);
}

static bool sort_by_device(struct gpw_busy *busy)
{
	if (!gpw_reserve(&busy->sorted, busy->batch.n) ||
	    !gpw_reserve(&busy->places, busy->devices + 1))
		return false;

	uint32_t *places = memset(busy->places.v, 0, (busy->devices + 1) * sizeof *places);

	gpw_each (span, &busy->batch)
		places[span->device + 1]++;
	for (size_t i = 0; i < busy->devices; i++)
		places[i + 1] += places[i];
	gpw_each (span, &busy->batch)
		busy->sorted.v[places[span->device]++] = *span;
	busy->sorted.n = busy->batch.n;
	busy->batch.n = 0;
	return true;
}

static void sort_by_start(struct gpw_busy *busy)
{
	struct gpw_busy_span *v = busy->sorted.v;
	size_t moves = 0;

	for (size_t i = 1; i < busy->sorted.n; i++) {
		struct gpw_busy_span span = v[i];
		size_t at = i;

		for (; at && v[at - 1].start_ns > span.start_ns && v[at - 1].device == span.device;
		     at--)
			v[at] = v[at - 1];
		v[at] = span;
		moves += i - at;
		if (moves > MOST_MOVES_EACH * busy->sorted.n) {
			gpw_sort(&busy->sorted, by_device_and_start);
			return;
		}
	}
}

/* Returns how many spans are left. Whether two overlap cannot be predicted, so there is no branch.
 */
static size_t join_overlaps(struct gpw_busy_span *v, size_t n)
{
	struct gpw_busy_span last = v[0];
	size_t at = 0;

	for (size_t i = 1; i < n; i++) {
		struct gpw_busy_span span = v[i];
		int64_t joins =
			-(int64_t)((span.device == last.device) & (span.start_ns <= last.end_ns));

		span.start_ns -= (span.start_ns - last.start_ns) & joins;
		span.end_ns += GPW_MAX(last.end_ns - span.end_ns, 0) & joins;
		at += !joins;
		v[at] = last = span;
	}
	return at + 1;
}

static int write_run(struct gpw_busy *busy, struct gpw_error *err)
{
	if (!busy->batch.n)
		return 0;
	if (!sort_by_device(busy))
		return gpw_fail_memory(err);
	sort_by_start(busy);

	size_t count = join_overlaps(busy->sorted.v, busy->sorted.n);

	if (gpw_spool_add(&busy->spool, busy->sorted.v, count * sizeof *busy->sorted.v, err) < 0)
		return -1;
	return gpw_append(&busy->run_ends, gpw_spool_size(&busy->spool)) ? 0 : gpw_fail_memory(err);
}

int gpw_busy_make_room(struct gpw_busy *busy, struct gpw_error *err)
{
	if (busy->batch.cap)
		return write_run(busy, err);
	return gpw_reserve(&busy->batch, BATCH_SPANS) ? 0 : gpw_fail_memory(err);
}

/* 1: the cursor stands at a span. 0: its run has ended. */
static int refill(struct cursor *c, const struct gpw_spool *spool, struct gpw_error *err)
{
	if (c->at < c->n)
		return 1;

	size_t bytes = (size_t)GPW_MIN(c->end - c->offset, (uint64_t)sizeof c->spans);

	if (gpw_spool_read(spool, c->offset, c->spans, bytes, err) < 0)
		return -1;
	c->offset += bytes;
	c->at = 0;
	c->n = bytes / sizeof c->spans[0];
	return c->n > 0;
}

static bool precedes(const struct cursor *a, const struct cursor *b)
{
	return by_device_and_start(&a->spans[a->at], &b->spans[b->at]) < 0;
}

static void sift_down(struct cursor **heap, size_t n, size_t at)
{
	for (size_t child; (child = 2 * at + 1) < n; at = child) {
		struct cursor *parent = heap[at];

		child += child + 1 < n && precedes(heap[child + 1], heap[child]);
		if (!precedes(heap[child], parent))
			return;
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

/* Adds the spans at hand that precede `limit`, and at least one. `covered` is the last so far. */
static void add_spans(struct cursor *c, struct gpw_busy_span limit, struct gpw_busy_span *covered,
		      int64_t *union_ns)
{
	size_t device = c->spans[c->at].device;
	int64_t until_ns = device == limit.device ? limit.start_ns : INT64_MAX;
	int64_t covered_ns = device == covered->device ? covered->end_ns : INT64_MIN;
	int64_t sum_ns = 0;
	size_t at = c->at;

	do {
		int64_t from_ns = GPW_MAX(covered_ns, c->spans[at].start_ns);

		covered_ns = GPW_MAX(from_ns, c->spans[at].end_ns);
		sum_ns += covered_ns - from_ns;
	} while (++at < c->n && c->spans[at].device == device && c->spans[at].start_ns <= until_ns);
	c->at = at;
	union_ns[device] += sum_ns;
	*covered = (struct gpw_busy_span){ .device = device, .end_ns = covered_ns };
}

/* The runs of a trace hardly overlap, so the first in the heap gives many spans in a row. */
static int merge(struct cursor **heap, size_t n, const struct gpw_spool *spool, int64_t *union_ns,
		 struct gpw_error *err)
{
	const struct gpw_busy_span none = { .device = SIZE_MAX };
	struct gpw_busy_span covered = none;

	for (size_t i = n; i-- > 0;)
		sift_down(heap, n, i);
	while (n) {
		size_t next = n > 2 && precedes(heap[2], heap[1]) ? 2 : 1;

		add_spans(heap[0], next < n ? heap[next]->spans[heap[next]->at] : none, &covered,
			  union_ns);

		int rc = refill(heap[0], spool, err);

		if (rc < 0)
			return -1;
		if (rc == 0)
			heap[0] = heap[--n];
		sift_down(heap, n, 0);
	}
	return 0;
}

int gpw_busy_total(struct gpw_busy *busy, int64_t *union_ns, struct gpw_error *err)
{
	if (write_run(busy, err) < 0)
		return -1;

	size_t n = busy->run_ends.n;
	struct cursor *cursors = calloc(n + 1, sizeof *cursors);
	struct cursor **heap = (struct cursor **)calloc(n + 1, sizeof(struct cursor *));
	int rc = cursors && heap ? 0 : gpw_fail_memory(err);

	for (size_t i = 0; rc >= 0 && i < n; i++) {
		cursors[i].offset = i ? busy->run_ends.v[i - 1] : 0;
		cursors[i].end = busy->run_ends.v[i];
		heap[i] = &cursors[i];
		rc = refill(heap[i], &busy->spool, err);
	}
	if (rc >= 0)
		rc = merge(heap, n, &busy->spool, union_ns, err);
	free((void *)heap);
	free(cursors);
	return rc;
}

void gpw_busy_free(struct gpw_busy *busy)
{
	free(busy->batch.v);
	free(busy->sorted.v);
	free(busy->places.v);
	free(busy->run_ends.v);
	gpw_spool_free(&busy->spool);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "trace/busy.h"

#define BATCH_SPANS ((size_t)1 << 15)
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

static int write_run(struct gpw_busy *busy, struct gpw_error *err)
{
	if (!busy->batch.n)
		return 0;
	if (!sort_by_device(busy))
		return gpw_fail_memory(err);
	sort_by_start(busy);

	struct gpw_busy_span *last = busy->sorted.v;

	gpw_each (span, &busy->sorted) {
		if (span->device == last->device && span->start_ns <= last->end_ns)
			last->end_ns = GPW_MAX(last->end_ns, span->end_ns);
		else
			*++last = *span;
	}
	if (gpw_spool_add(&busy->spool, busy->sorted.v,
			  (size_t)(last + 1 - busy->sorted.v) * sizeof *last, err) < 0)
		return -1;
	return gpw_append(&busy->run_ends, gpw_spool_size(&busy->spool)) ? 0 : gpw_fail_memory(err);
}

int gpw_busy_add(struct gpw_busy *busy, struct gpw_busy_span span, struct gpw_error *err)
{
	if (busy->batch.n == BATCH_SPANS && write_run(busy, err) < 0)
		return -1;
	busy->devices = GPW_MAX(busy->devices, span.device + 1);
	return gpw_append(&busy->batch, span) ? 0 : gpw_fail_memory(err);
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

static int merge(struct cursor **heap, size_t n, const struct gpw_spool *spool, int64_t *union_ns,
		 struct gpw_error *err)
{
	size_t device = SIZE_MAX;
	int64_t covered_ns = 0;

	for (size_t i = n; i-- > 0;)
		sift_down(heap, n, i);
	while (n) {
		struct gpw_busy_span span = heap[0]->spans[heap[0]->at++];
		int rc = refill(heap[0], spool, err);

		if (rc < 0)
			return -1;
		if (rc == 0)
			heap[0] = heap[--n];
		sift_down(heap, n, 0);
		if (span.device != device || span.start_ns > covered_ns)
			covered_ns = span.start_ns;
		device = span.device;
		union_ns[device] += GPW_MAX(span.end_ns - covered_ns, 0);
		covered_ns = GPW_MAX(covered_ns, span.end_ns);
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

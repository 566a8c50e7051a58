/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "energy/nesting.h"

struct walk {
	struct gpw_timeline *timeline;
	struct gpw_ranges open; /* a stack, with the last to start on top */
	int64_t now_ns;
};

/* Profilers write a range when it ends, so of two alike the one named first is the inner one. */
static int outer_first(const void *left, const void *right)
{
	const struct gpw_activity *a = left;
	const struct gpw_activity *b = right;

	if (a->thread != b->thread)
		return GPW_COMPARE(a->thread, b->thread);
	if (a->start_ns != b->start_ns)
		return GPW_COMPARE(a->start_ns, b->start_ns);
	return a->end_ns != b->end_ns ? GPW_COMPARE(b->end_ns, a->end_ns)
				      : GPW_COMPARE(b->part, a->part);
}

static bool walk_to(struct walk *w, int64_t until_ns)
{
	while (w->open.n && w->now_ns < until_ns) {
		const struct gpw_activity *inner = &w->open.v[w->open.n - 1];
		struct gpw_interval own = { w->now_ns, GPW_MIN(inner->end_ns, until_ns) };

		if (!gpw_timeline_add(w->timeline, (uint32_t)inner->part, own))
			return false;
		w->now_ns = GPW_MAX(w->now_ns, own.end_ns);
		w->open.n -= inner->end_ns <= until_ns;
	}
	w->now_ns = until_ns;
	return true;
}

bool gpw_ranges_flatten(struct gpw_ranges *ranges, struct gpw_timeline *timeline)
{
	struct walk w = { .timeline = timeline };
	bool ok = true;

	gpw_sort(ranges, outer_first);
	for (size_t i = 0; ok && i < ranges->n; i++) {
		const struct gpw_activity *range = &ranges->v[i];

		ok = walk_to(&w, range->start_ns) && gpw_append(&w.open, *range);
		if (ok && (i + 1 == ranges->n || range[1].thread != range->thread)) {
			ok = walk_to(&w, INT64_MAX);
			w.open.n = 0;
		}
	}
	free(w.open.v);
	return ok;
}

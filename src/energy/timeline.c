/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "energy/timeline.h"

#define BIN_BITS 32

bool gpw_timeline_init(struct gpw_timeline *t, const struct gpw_series *curve)
{
	*t = (struct gpw_timeline){ 0 };
	if (!gpw_reserve(&t->curve, curve->n))
		return false;
	gpw_each (point, curve)
		t->curve.v[t->curve.n++] = *point;

	size_t count = (size_t)((curve->v[curve->n - 1].t_ns - curve->v[0].t_ns) >> BIN_BITS) + 1;

	t->bins = calloc(count, sizeof *t->bins);
	t->bin_count = t->bins ? count : 0;
	return t->bins != NULL;
}

void gpw_timeline_free(struct gpw_timeline *t)
{
	for (size_t i = 0; i < t->bin_count; i++)
		free(t->bins[i].v);
	free(t->bins);
	free(t->curve.v);
	*t = (struct gpw_timeline){ 0 };
}

bool gpw_timeline_add(struct gpw_timeline *t, uint32_t part, struct gpw_interval when)
{
	struct gpw_interval span = gpw_timeline_span(t);
	int64_t start_ns = GPW_MAX(when.start_ns, span.start_ns);
	int64_t end_ns = GPW_MIN(when.end_ns, span.end_ns);

	if (start_ns >= end_ns)
		return true;

	uint64_t offset_ns = (uint64_t)(start_ns - span.start_ns);
	struct gpw_stretch stretch = { (uint32_t)offset_ns, part, end_ns };

	t->sorted = false;
	return gpw_append(&t->bins[offset_ns >> BIN_BITS], stretch);
}

/* A total order, so that the order of arrival cannot change the last digit of a sum. */
static int by_start(const void *left, const void *right)
{
	const struct gpw_stretch *a = left;
	const struct gpw_stretch *b = right;

	if (a->start_ns != b->start_ns)
		return GPW_COMPARE(a->start_ns, b->start_ns);
	return a->end_ns != b->end_ns ? GPW_COMPARE(a->end_ns, b->end_ns)
				      : GPW_COMPARE(a->part, b->part);
}

static void sort_bins(struct gpw_timeline *t)
{
	for (size_t i = 0; !t->sorted && i < t->bin_count; i++)
		gpw_sort(&t->bins[i], by_start);
	t->sorted = true;
}

/* INT64_MAX when no stretch is left. */
static int64_t next_start_ns(struct gpw_sweep *s)
{
	const struct gpw_timeline *t = s->timeline;

	for (; s->bin < t->bin_count; s->bin++, s->next = 0)
		if (s->next < t->bins[s->bin].n)
			return t->curve.v[0].t_ns + ((int64_t)s->bin << BIN_BITS) +
			       t->bins[s->bin].v[s->next].start_ns;
	return INT64_MAX;
}

static void credit(struct gpw_sweep *s, struct gpw_running *r)
{
	struct gpw_usage *account = &s->accounts[s->account_of_part[r->part]];

	account->seconds += s->each.seconds - r->credited.seconds;
	account->joules += s->each.joules - r->credited.joules;
	account->overlapped_s += s->each.overlapped_s - r->credited.overlapped_s;
	r->credited = s->each;
}

static bool start_next(struct gpw_sweep *s)
{
	const struct gpw_stretch *stretch = &s->timeline->bins[s->bin].v[s->next++];

	if (!gpw_reserve(&s->running, s->running.n + 1))
		return false;

	struct gpw_running *heap = s->running.v;
	size_t i = s->running.n++;

	for (; i && heap[(i - 1) / 2].end_ns > stretch->end_ns; i = (i - 1) / 2)
		heap[i] = heap[(i - 1) / 2];
	heap[i] = (struct gpw_running){ stretch->end_ns, stretch->part, s->each };
	return true;
}

static void end_first(struct gpw_sweep *s)
{
	struct gpw_running *heap = s->running.v;
	size_t n = --s->running.n;
	size_t i = 0;

	credit(s, &heap[0]);
	for (size_t child = 1; child < n; i = child, child = 2 * i + 1) {
		child += child + 1 < n && heap[child + 1].end_ns < heap[child].end_ns;
		if (heap[child].end_ns >= heap[n].end_ns)
			break;
		heap[i] = heap[child];
	}
	heap[i] = heap[n];
	/* Differences of small sums keep more digits. */
	if (!n)
		s->each = (struct gpw_usage){ 0 };
}

/* Shares out a step in which nothing starts or ends, and which no point of the curve divides. */
static void spend(struct gpw_sweep *s, struct gpw_interval step)
{
	const struct gpw_point *p = &s->timeline->curve.v[s->point];
	struct gpw_usage *to = s->running.n ? &s->each : &s->accounts[0];
	double seconds = gpw_interval_s(step) / (double)GPW_MAX(s->running.n, 1);
	double along = 0.5;

	if (s->follow_slope)
		along = ((double)(step.start_ns - p->t_ns) + (double)(step.end_ns - p->t_ns)) / 2 /
			(double)(p[1].t_ns - p->t_ns);
	to->seconds += seconds;
	to->overlapped_s += s->running.n > 1 ? seconds : 0;
	to->joules += seconds * (p->w + (p[1].w - p->w) * along);
}

static bool sweep_interval(struct gpw_sweep *s)
{
	const struct gpw_point *p = &s->timeline->curve.v[s->point];

	for (int64_t now_ns = p->t_ns; now_ns < p[1].t_ns;) {
		int64_t start_ns = next_start_ns(s);
		int64_t end_ns = s->running.n ? s->running.v[0].end_ns : INT64_MAX;
		int64_t until_ns = GPW_MIN(p[1].t_ns, GPW_MIN(start_ns, end_ns));

		spend(s, (struct gpw_interval){ now_ns, until_ns });
		now_ns = until_ns;
		if (now_ns == end_ns)
			end_first(s);
		else if (now_ns == start_ns && !start_next(s))
			return false;
	}
	return true;
}

bool gpw_sweep_to(struct gpw_sweep *s, size_t point)
{
	sort_bins(s->timeline);
	for (; s->point < point; s->point++)
		if (!sweep_interval(s))
			return false;
	gpw_each (r, &s->running)
		credit(s, r);
	return true;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "energy/series.h"

static int by_start(const void *a, const void *b)
{
	return GPW_COMPARE(((const struct gpw_interval *)a)->start_ns,
			   ((const struct gpw_interval *)b)->start_ns);
}

void gpw_intervals_merge(struct gpw_intervals *list)
{
	size_t kept = 0;

	gpw_sort(list, by_start);
	gpw_each (next, list) {
		if (kept && next->start_ns <= list->v[kept - 1].end_ns)
			list->v[kept - 1].end_ns = GPW_MAX(list->v[kept - 1].end_ns, next->end_ns);
		else
			list->v[kept++] = *next;
	}
	list->n = kept;
}

static int by_time_and_value(const void *left, const void *right)
{
	const struct gpw_point *a = left;
	const struct gpw_point *b = right;

	return a->t_ns != b->t_ns ? GPW_COMPARE(a->t_ns, b->t_ns) : GPW_COMPARE(a->w, b->w);
}

void gpw_series_sort(struct gpw_series *s)
{
	gpw_sort(s, by_time_and_value);
}

size_t gpw_series_find(const struct gpw_series *s, int64_t t_ns)
{
	size_t low = 0;
	size_t high = s->n;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (s->v[middle].t_ns < t_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool gpw_series_brackets(const struct gpw_series *s, struct gpw_interval in)
{
	return s->n && s->v[0].t_ns <= in.start_ns && s->v[s->n - 1].t_ns >= in.end_ns;
}

double gpw_series_at(const struct gpw_series *s, int64_t t_ns)
{
	size_t i = gpw_series_find(s, t_ns);

	if (i == s->n)
		return s->v[i - 1].w;
	if (i == 0 || s->v[i].t_ns == t_ns)
		return s->v[i].w;

	struct gpw_point left = s->v[i - 1];
	struct gpw_point right = s->v[i];

	return left.w +
	       (double)(t_ns - left.t_ns) / (double)(right.t_ns - left.t_ns) * (right.w - left.w);
}

static double trapezoid_j(struct gpw_point a, struct gpw_point b)
{
	return gpw_seconds(b.t_ns - a.t_ns) * (a.w + b.w) / 2;
}

static struct gpw_point point_at(const struct gpw_series *s, int64_t t_ns)
{
	return (struct gpw_point){ t_ns, gpw_series_at(s, t_ns) };
}

double gpw_series_energy_j(const struct gpw_series *s, struct gpw_interval in)
{
	struct gpw_point last = point_at(s, in.start_ns);
	double sum_j = 0;

	for (size_t i = gpw_series_find(s, in.start_ns + 1); i < s->n && s->v[i].t_ns < in.end_ns;
	     i++) {
		sum_j += trapezoid_j(last, s->v[i]);
		last = s->v[i];
	}
	return sum_j + trapezoid_j(last, point_at(s, in.end_ns));
}

static struct gpw_series slice(const struct gpw_series *s, size_t from, size_t to)
{
	return from < to ? (struct gpw_series){ s->v + from, to - from, 0 }
			 : (struct gpw_series){ 0 };
}

struct gpw_series gpw_series_around(const struct gpw_series *s, struct gpw_interval in)
{
	size_t from = gpw_series_find(s, in.start_ns + 1);
	size_t to = gpw_series_find(s, in.end_ns);

	return slice(s, from - (from > 0), to + (to < s->n));
}

struct gpw_series gpw_series_within(const struct gpw_series *s, struct gpw_interval in)
{
	return slice(s, gpw_series_find(s, in.start_ns), gpw_series_find(s, in.end_ns + 1));
}

bool gpw_series_clip(const struct gpw_series *s, struct gpw_interval in, struct gpw_series *out)
{
	struct gpw_series inner =
		gpw_series_within(s, (struct gpw_interval){ in.start_ns + 1, in.end_ns - 1 });

	out->n = 0;
	if (!gpw_reserve(out, inner.n + 2))
		return false;
	out->v[out->n++] = point_at(s, in.start_ns);
	for (size_t i = 0; i < inner.n; i++)
		out->v[out->n++] = inner.v[i];
	out->v[out->n++] = point_at(s, in.end_ns);
	return true;
}

/* A curve's next knot, in a heap ordered by time. */
struct cursor {
	int64_t t_ns;
	const struct gpw_series *curve;
	size_t index;
	double slope_w_per_ns; /* up to that knot */
};

static struct cursor cursor_at(const struct gpw_series *curve, size_t index)
{
	struct cursor c = { INT64_MAX, curve, index, 0 };

	if (index < curve->n)
		c.t_ns = curve->v[index].t_ns;
	if (index > 0 && index < curve->n)
		c.slope_w_per_ns = (curve->v[index].w - curve->v[index - 1].w) /
				   (double)(c.t_ns - curve->v[index - 1].t_ns);
	return c;
}

static void sift_down(struct cursor *heap, size_t count, size_t i)
{
	struct cursor moving = heap[i];

	for (size_t child; (child = 2 * i + 1) < count; i = child) {
		child += child + 1 < count && heap[child + 1].t_ns < heap[child].t_ns;
		if (heap[child].t_ns >= moving.t_ns)
			break;
		heap[i] = heap[child];
	}
	heap[i] = moving;
}

static struct gpw_point total_at(const struct gpw_series *const *curves, size_t count, int64_t t_ns)
{
	struct gpw_point total = { t_ns, 0 };

	for (size_t i = 0; i < count; i++)
		total.w += gpw_series_at(curves[i], t_ns);
	return total;
}

static double total_slope(const struct cursor *heap, size_t count)
{
	double slope = 0;

	for (size_t i = 0; i < count; i++)
		slope += heap[i].slope_w_per_ns;
	return slope;
}

static void make_heap(struct cursor *heap, size_t count)
{
	for (size_t i = count / 2; i-- > 0;)
		sift_down(heap, count, i);
}

/* False unless every curve has a knot at total->t_ns, `ahead` knots on. */
static bool add_knots(const struct cursor *heap, size_t count, size_t ahead,
		      struct gpw_point *total)
{
	for (const struct cursor *c = heap; c < heap + count; c++) {
		size_t index = c->index + ahead;

		if (index >= c->curve->n || c->curve->v[index].t_ns != total->t_ns)
			return false;
		total->w += c->curve->v[index].w;
	}
	return true;
}

/* The GPUs of one log mostly share their stamps, and for as long as they do, no heap is needed. */
static bool march(struct cursor *heap, size_t count, int64_t end_ns, struct gpw_series *out)
{
	const struct gpw_series *lead = heap[0].curve;
	size_t ahead = 0;

	for (; heap[0].index + ahead < lead->n; ahead++) {
		struct gpw_point total = { lead->v[heap[0].index + ahead].t_ns, 0 };

		if (total.t_ns >= end_ns || !add_knots(heap, count, ahead, &total))
			break;
		if (!gpw_append(out, total))
			return false;
	}
	for (size_t i = 0; ahead && i < count; i++)
		heap[i] = cursor_at(heap[i].curve, heap[i].index + ahead);
	if (ahead)
		make_heap(heap, count);
	return true;
}

/*
 * The total is carried forward by its slope, so that a knot costs log(count). Two stamps a
 * microsecond apart make a steep slope whose rounding would linger, so it is summed afresh at
 * times.
 */
static bool sweep(struct cursor *heap, size_t count, int64_t end_ns, struct gpw_series *out)
{
	double slope = 0;

	for (size_t steps = count + 1; heap[0].t_ns < end_ns; steps++) {
		struct gpw_point at = out->v[out->n - 1];

		if (heap[0].t_ns > at.t_ns && steps > count) {
			if (!march(heap, count, end_ns, out))
				return false;
			slope = total_slope(heap, count);
			steps = 0;
			continue;
		}
		if (heap[0].t_ns > at.t_ns) {
			at = (struct gpw_point){ heap[0].t_ns,
						 at.w + slope * (double)(heap[0].t_ns - at.t_ns) };
			if (!gpw_append(out, at))
				return false;
		}
		slope -= heap[0].slope_w_per_ns;
		heap[0] = cursor_at(heap[0].curve, heap[0].index + 1);
		slope += heap[0].slope_w_per_ns;
		sift_down(heap, count, 0);
	}
	return true;
}

bool gpw_series_sum(const struct gpw_series *const *curves, size_t count, struct gpw_interval in,
		    struct gpw_series *out)
{
	if (count == 1)
		return gpw_series_clip(curves[0], in, out);

	struct cursor *heap = count ? calloc(count, sizeof *heap) : NULL;

	if (!heap)
		return false;
	for (size_t i = 0; i < count; i++)
		heap[i] = cursor_at(curves[i], gpw_series_find(curves[i], in.start_ns + 1));
	make_heap(heap, count);

	struct gpw_point first = total_at(curves, count, in.start_ns);

	out->n = 0;

	bool done = gpw_append(out, first) && sweep(heap, count, in.end_ns, out) &&
		    gpw_append(out, total_at(curves, count, in.end_ns));

	free(heap);
	return done;
}

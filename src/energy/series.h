/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A power curve: readings joined by straight lines. */
#ifndef GPW_ENERGY_SERIES_H
#define GPW_ENERGY_SERIES_H

#include "base/array.h"
#include "base/instant.h"

struct gpw_point {
	int64_t t_ns;
	double w;
};

/* Times rise strictly. A zeroed series is empty. */
struct gpw_series {
	struct gpw_point *v;
	size_t n, cap;
};

/* The closed interval [start_ns, end_ns]. */
struct gpw_interval {
	int64_t start_ns, end_ns;
};

static inline bool gpw_interval_holds(struct gpw_interval in, int64_t t_ns)
{
	return t_ns >= in.start_ns && t_ns <= in.end_ns;
}

static inline double gpw_interval_s(struct gpw_interval in)
{
	return gpw_seconds(in.end_ns - in.start_ns);
}

/* It ends before it starts if the two do not meet. */
static inline struct gpw_interval gpw_interval_common(struct gpw_interval a, struct gpw_interval b)
{
	return (struct gpw_interval){ GPW_MAX(a.start_ns, b.start_ns),
				      GPW_MIN(a.end_ns, b.end_ns) };
}

struct gpw_intervals {
	struct gpw_interval *v;
	size_t n, cap;
};

/* Sorts them, and joins those that overlap. */
void gpw_intervals_merge(struct gpw_intervals *list);

/* For a merged list. */
static inline bool gpw_intervals_hold(const struct gpw_intervals *list, int64_t t_ns)
{
	size_t at = 0;

	for (size_t n = list->n; n > 1; n -= n / 2)
		at += list->v[at + n / 2].start_ns <= t_ns ? n / 2 : 0;
	return list->n && gpw_interval_holds(list->v[at], t_ns);
}

/* Puts loose points in order of time, then of value. */
void gpw_series_sort(struct gpw_series *s);

/* The index of the first point at or after t_ns; s->n if there is none. */
size_t gpw_series_find(const struct gpw_series *s, int64_t t_ns);

/* True if there is a point at or before the start, and one at or after the end. */
bool gpw_series_brackets(const struct gpw_series *s, struct gpw_interval in);

/* The curve's value; beyond its ends, that of the nearest point. s is not empty. */
double gpw_series_at(const struct gpw_series *s, int64_t t_ns);

/* The integral over the interval, by trapezoids with interpolated edges. s is not empty. */
double gpw_series_energy_j(const struct gpw_series *s, struct gpw_interval in);

/* The points from the last at or before the start to the first at or after the end. Borrowed. */
struct gpw_series gpw_series_around(const struct gpw_series *s, struct gpw_interval in);

/* The points within the interval. Borrowed. */
struct gpw_series gpw_series_within(const struct gpw_series *s, struct gpw_interval in);

/* Makes *out the curve on the interval, with a point at each edge. False: out of memory. */
bool gpw_series_clip(const struct gpw_series *s, struct gpw_interval in, struct gpw_series *out);

/* Makes *out the sum of the curves on the interval. None is empty. False: out of memory. */
bool gpw_series_sum(const struct gpw_series *const *curves, size_t count, struct gpw_interval in,
		    struct gpw_series *out);

#endif

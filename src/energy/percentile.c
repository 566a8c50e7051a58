/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "energy/percentile.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#define BISECTIONS 60
/* The time per watt of a flatter segment could overflow. */
#define LEAST_RISE_W 1e-100

struct search {
	const struct gpw_point *points;
	size_t *open; /* the segments that still have an end in (low_w, high_w) */
	size_t open_count;
	double low_w, high_w;

	/* The other segments' time at or under any power in that range is a straight line. */
	double at_low_ns, ns_per_w;
};

/* Each halving sheds the segments that it has decided, so all sixty cost little more than three. */
static double time_at_or_under(struct search *s, double watts)
{
	double partial_ns = 0;
	size_t kept = 0;

	for (size_t i = 0; i < s->open_count; i++) {
		const struct gpw_point *p = s->points + s->open[i];
		double low_w = GPW_MIN(p[0].w, p[1].w);
		double high_w = GPW_MAX(p[0].w, p[1].w);
		double length_ns = (double)(p[1].t_ns - p[0].t_ns);

		if (high_w <= s->low_w) {
			s->at_low_ns += length_ns;
		} else if (low_w <= s->low_w && high_w >= s->high_w &&
			   high_w - low_w > LEAST_RISE_W) {
			s->at_low_ns += length_ns * (s->low_w - low_w) / (high_w - low_w);
			s->ns_per_w += length_ns / (high_w - low_w);
		} else if (low_w <= s->high_w) {
			s->open[kept++] = s->open[i];
			if (watts >= high_w)
				partial_ns += length_ns;
			else if (watts > low_w)
				partial_ns += length_ns * (watts - low_w) / (high_w - low_w);
		}
	}
	s->open_count = kept;
	return s->at_low_ns + s->ns_per_w * (watts - s->low_w) + partial_ns;
}

bool gpw_series_percentile(const struct gpw_series *curve, double share, double *watts)
{
	struct search s = {
		.points = curve->v,
		.open = calloc(curve->n, sizeof *s.open),
		.open_count = curve->n - 1,
		.low_w = INFINITY,
		.high_w = -INFINITY,
	};
	double wanted_ns = share * (double)(curve->v[curve->n - 1].t_ns - curve->v[0].t_ns);

	if (!s.open)
		return false;
	for (size_t i = 0; i < curve->n; i++) {
		s.open[i] = i;
		s.low_w = GPW_MIN(s.low_w, curve->v[i].w);
		s.high_w = GPW_MAX(s.high_w, curve->v[i].w);
	}
	for (int i = 0; i < BISECTIONS; i++) {
		double middle_w = s.low_w + (s.high_w - s.low_w) / 2;

		if (time_at_or_under(&s, middle_w) >= wanted_ns) {
			s.high_w = middle_w;
		} else {
			s.at_low_ns += s.ns_per_w * (middle_w - s.low_w);
			s.low_w = middle_w;
		}
	}
	free(s.open);
	*watts = s.high_w;
	return true;
}

double gpw_quantile(double *values, size_t count, double share)
{
	if (!count)
		return NAN;
	if (share == 0.5)
		return gsl_stats_median(values, 1, count);
	gsl_sort(values, 1, count);
	return gsl_stats_quantile_from_sorted_data(values, 1, count, share);
}

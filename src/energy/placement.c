/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Chooses the benchmark among the stretches of work, with or without its duration. */
#include "energy/placement.h"

#include <math.h>

/* Of the chosen stretch's energy above idle. */
#define MOST_OUTSIDE_SHARE 0.05
/* Two stretches this near in energy give the same figure, whichever was the benchmark. */
#define LIKE_ENERGY_SHARE 0.02
/* Each edge is known only to a sample, so a surplus this small is no warm-up. */
#define EDGES_NS (2 * GPW_NS_PER_S)
#define PLACES_TRIED 64
/* A warm-up draws about as much as the benchmark. What draws less after it is something else. */
#define MOST_EARLIER_RATIO 1.1
/* A real warm-up has been over three times as long as its benchmark. */
#define MOST_STRETCH_RATIO 10

bool gpw_stretch_is_cut(const struct gpw_stretch *stretch, const struct gpw_series *total)
{
	return stretch->span.start_ns == total->v[0].t_ns ||
	       stretch->span.end_ns == total->v[total->n - 1].t_ns;
}

static double excess_j(const struct gpw_stretch *from, const struct gpw_stretch *end)
{
	double sum_j = 0;

	for (; from < end; from++)
		sum_j += from->excess_j;
	return sum_j;
}

static struct gpw_placement place_on_largest(const struct gpw_series *total,
					     const struct gpw_stretches *stretches)
{
	struct gpw_placement p = { .stretch = stretches->v[0] };

	gpw_each (stretch, stretches)
		if (stretch->excess_j >= p.stretch.excess_j)
			p.stretch = *stretch;
	p.window = p.stretch.span;
	p.outside_j = excess_j(stretches->v, stretches->v + stretches->n) - p.stretch.excess_j;
	if (gpw_stretch_is_cut(&p.stretch, total))
		p.doubt = GPW_WORK_IS_CUT;
	else if (p.outside_j > MOST_OUTSIDE_SHARE * p.stretch.excess_j)
		p.doubt = GPW_WORK_OUTSIDE;
	return p;
}

/* A benchmark's first and last requests draw little. */
static double slack_s(double duration_s)
{
	return 0.05 * duration_s + 2;
}

static bool has_duration(struct gpw_interval span, double duration_s)
{
	return fabs(gpw_interval_s(span) - duration_s) <= slack_s(duration_s);
}

/*
 * The stretches from *first to the returned one are the last that are long enough: one alone, or
 * several whose outer edges are just the duration apart, which shows the pauses to be stalls.
 */
static const struct gpw_stretch *last_fit(const struct gpw_stretches *stretches, double duration_s,
					  const struct gpw_stretch **first)
{
	double least_s = duration_s - slack_s(duration_s);
	const struct gpw_stretch *v = stretches->v;
	size_t from = stretches->n;

	while (from && gpw_interval_s(v[from - 1].span) < least_s)
		from--;
	if (from)
		return *first = &v[from - 1];
	from = stretches->n - 1;
	for (size_t to = stretches->n; to--;) {
		from = GPW_MIN(from, to);
		while (from && gpw_seconds(v[to].span.end_ns - v[from].span.start_ns) < least_s)
			from--;
		*first = &v[from];
		if (has_duration((struct gpw_interval){ v[from].span.start_ns, v[to].span.end_ns },
				 duration_s))
			return &v[to];
	}
	return NULL;
}

/* A warm-up runs straight into the benchmark, so a stretch that is too long keeps its end. */
static void fit_window(struct gpw_placement *p, const struct gpw_series *total, int64_t duration_ns)
{
	struct gpw_interval span = p->stretch.span;
	int64_t surplus_ns = span.end_ns - span.start_ns - duration_ns;
	int64_t start_ns = span.start_ns + (surplus_ns > EDGES_NS ? surplus_ns : surplus_ns / 2);
	double least_j = INFINITY;

	start_ns = GPW_MIN(start_ns, total->v[total->n - 1].t_ns - duration_ns);
	start_ns = GPW_MAX(start_ns, total->v[0].t_ns);
	p->window = (struct gpw_interval){ start_ns, start_ns + duration_ns };
	for (int i = 0; surplus_ns > EDGES_NS && i <= PLACES_TRIED; i++) {
		int64_t from_ns = span.start_ns + surplus_ns / PLACES_TRIED * i;
		double energy_j = gpw_series_energy_j(
			total, (struct gpw_interval){ from_ns, from_ns + duration_ns });

		least_j = fmin(least_j, energy_j);
		p->most_j = fmax(p->most_j, energy_j);
		p->range_j = p->most_j - least_j;
	}
}

static bool has_rival(const struct gpw_placement *p, const struct gpw_series *total,
		      const struct gpw_stretch *from, const struct gpw_stretch *end)
{
	double duration_s = gpw_interval_s(p->window);
	double mean_w = gpw_series_energy_j(total, p->window) / duration_s;

	for (; from < end; from++)
		if (has_duration(from->span, duration_s) &&
		    fabs(gpw_series_energy_j(total, from->span) / gpw_interval_s(from->span) -
			 mean_w) > LIKE_ENERGY_SHARE * mean_w &&
		    /* Loading a model draws far less than serving it, but is no excuse beside a
		       stretch that fits worse. */
		    (from->excess_j > 0.5 * (mean_w - p->stretch.idle_w) * duration_s ||
		     gpw_interval_s(p->stretch.span) > 2 * duration_s))
			return true;
	return false;
}

/* A window that keeps a stretch's end is only as sure as that end is the benchmark's. */
static enum gpw_placement_doubt doubt_within_stretch(const struct gpw_placement *p,
						     const struct gpw_series *total,
						     double duration_s)
{
	if (p->stretch.span.end_ns == total->v[total->n - 1].t_ns &&
	    !has_duration(p->stretch.span, duration_s) &&
	    p->range_j > LIKE_ENERGY_SHARE * p->most_j)
		return GPW_WORK_IS_CUT;
	if (p->most_j > MOST_EARLIER_RATIO * gpw_series_energy_j(total, p->window))
		return GPW_MORE_WORK_BEFORE;
	return gpw_interval_s(p->stretch.span) > MOST_STRETCH_RATIO * duration_s
		       ? GPW_STRETCH_TOO_LONG
		       : GPW_PLACED_SURELY;
}

struct gpw_placement gpw_place_window(const struct gpw_series *total,
				      const struct gpw_stretches *stretches, double duration_s)
{
	struct gpw_placement p = place_on_largest(total, stretches);
	const struct gpw_stretch *first = NULL;

	if (!(duration_s > 0))
		return p;

	const struct gpw_stretch *last = last_fit(stretches, duration_s, &first);

	if (last) {
		p.stretch =
			(struct gpw_stretch){ .span = { first->span.start_ns, last->span.end_ns },
					      .idle_w = first->idle_w,
					      .excess_j = excess_j(first, last + 1) };
		/* What comes before is loading and warming up. What follows may be the benchmark's
		 * rest, after a long stall. */
		p.outside_j = excess_j(last + 1, stretches->v + stretches->n);
	}
	fit_window(&p, total, llround(fmin(duration_s, 1e9) * 1e9));
	if (!last)
		p.doubt = GPW_NO_STRETCH_FITS;
	else if (p.outside_j > MOST_OUTSIDE_SHARE * p.stretch.excess_j)
		p.doubt = GPW_WORK_OUTSIDE;
	else if (has_rival(&p, total, stretches->v, first))
		p.doubt = GPW_ANOTHER_FITS;
	else
		p.doubt = doubt_within_stretch(&p, total, duration_s);
	return p;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * A stretch of work lasts from one rest to the next, and so takes in a ramp, which a threshold
 * would cut. Rest has several levels: an H200 idles at 77 W, and at 117 W once it holds a model.
 */
#include "energy/activity.h"

#include <math.h>

#include "energy/percentile.h"

#define LEAST_CONTRAST 1.15

/* A raised rest is steadier than any work, and is left by a step, unlike a slow ramp. */
#define PLATEAU_LEAST_S 10
#define PLATEAU_MOST_SPREAD 0.015
#define PLATEAU_LEAST_STEP 0.05
#define PLATEAU_MOST_RISE 1.8
/* Far below the peak, it may be this much. */
#define LOW_PLATEAU_MOST_RISE 2.2
#define LOW_PLATEAU_MOST_SHARE 0.15

/* These are shares of the way from idle to the peak. */
#define REST_MOST_SHARE 0.1
#define WORK_LEAST_SHARE 0.2
#define EDGE_SHARE 0.35 /* nearer to idle, since decode draws far less than prefill */
#define PLATEAU_MOST_SHARE 0.6

/* A GPU that has just been warm draws a little more. */
#define REST_MOST_RISE 1.1
/* A pause this short is always part of the work: a batch that drains, a slow step. */
#define BRIEF_PAUSE_NS (5 * GPW_NS_PER_S)

struct plateau {
	int64_t start_ns;
	double level_w;
};

struct survey {
	const struct gpw_series *total;
	double floor_w, peak_w;
	GPW_ARRAY(struct plateau) plateaus;
};

static double part_way(double from_w, double to_w, double share)
{
	return from_w + share * (to_w - from_w);
}

static double mean_w(const struct gpw_series *total, int64_t start_ns, int64_t length_ns)
{
	return gpw_series_energy_j(total, (struct gpw_interval){ start_ns, start_ns + length_ns }) /
	       gpw_seconds(length_ns);
}

static bool is_rest(const struct survey *s, struct gpw_interval steady, double level_w,
		    int64_t bin_ns)
{
	const struct gpw_series *total = s->total;
	int64_t after_ns = steady.end_ns + 2 * bin_ns;

	bool is_low = level_w <= part_way(s->floor_w, s->peak_w, LOW_PLATEAU_MOST_SHARE);

	if (gpw_interval_s(steady) < PLATEAU_LEAST_S ||
	    level_w > (is_low ? LOW_PLATEAU_MOST_RISE : PLATEAU_MOST_RISE) * s->floor_w ||
	    level_w > part_way(s->floor_w, s->peak_w, PLATEAU_MOST_SHARE))
		return false;
	return level_w <= REST_MOST_RISE * s->floor_w ||
	       after_ns + bin_ns > total->v[total->n - 1].t_ns ||
	       fabs(mean_w(total, after_ns, bin_ns) - level_w) > PLATEAU_LEAST_STEP * level_w;
}

/* In means of a second or more, since a fast sampler shows noise that a slow one does not. */
static bool find_plateaus(struct survey *s)
{
	const struct gpw_series *total = s->total;
	int64_t end_ns = total->v[total->n - 1].t_ns;
	int64_t bin_ns = GPW_MAX(GPW_NS_PER_S, (end_ns - total->v[0].t_ns) / (int64_t)total->n);

	for (int64_t start_ns = total->v[0].t_ns, t_ns; start_ns + bin_ns <= end_ns;
	     start_ns = t_ns) {
		double least_w = mean_w(total, start_ns, bin_ns);
		double most_w = least_w;

		for (t_ns = start_ns + bin_ns; t_ns + bin_ns <= end_ns; t_ns += bin_ns) {
			double watts = mean_w(total, t_ns, bin_ns);

			if (fmax(most_w, watts) > (1 + PLATEAU_MOST_SPREAD) * fmin(least_w, watts))
				break;
			least_w = fmin(least_w, watts);
			most_w = fmax(most_w, watts);
		}
		if (is_rest(s, (struct gpw_interval){ start_ns, t_ns }, least_w, bin_ns) &&
		    !gpw_append(&s->plateaus, ((struct plateau){ start_ns, least_w })))
			return false;
	}
	return true;
}

/* The higher of the rests before and after a moment. `next` is the first that starts after it. */
static double idle_between(const struct survey *s, size_t next)
{
	double level_w = fmax(next ? s->plateaus.v[next - 1].level_w : 0,
			      next < s->plateaus.n ? s->plateaus.v[next].level_w : 0);

	return level_w > REST_MOST_RISE * s->floor_w ? level_w : s->floor_w;
}

/* Where the line from a point at work to its neighbour falls to `watts`, or ends. */
static int64_t crossing_ns(const struct gpw_point *p, const struct gpw_point *neighbour,
			   double watts)
{
	double share = p->w > neighbour->w ? (p->w - watts) / (p->w - neighbour->w) : 0;

	return p->t_ns + llround(fmin(share, 1) * (double)(neighbour->t_ns - p->t_ns));
}

/*
 * One edge of a stretch, from its outermost point inward. What lies under the threshold there is a
 * ramp if it is long. If it is short, the GPU is waking, or holds its clocks after the work.
 */
static int64_t edge_ns(const struct gpw_series *total, const struct gpw_point *outer,
		       ptrdiff_t inward, double idle_w, double threshold_w)
{
	const struct gpw_point *p = outer;

	while (p->w < threshold_w)
		p += inward;
	if (gpw_seconds(llabs(p->t_ns - outer->t_ns)) > PLATEAU_LEAST_S) {
		p = outer;
		threshold_w = part_way(idle_w, p->w, EDGE_SHARE);
	}
	if (p == (inward > 0 ? total->v : total->v + total->n - 1))
		return p->t_ns;
	return crossing_ns(p, p - inward, threshold_w);
}

/* Adds the points from first to last, which lie between two rests, unless they are only noise. */
static bool add_stretch(const struct survey *s, const struct gpw_point *first,
			const struct gpw_point *last, double idle_w, struct gpw_stretches *out)
{
	struct gpw_stretch stretch = { .idle_w = idle_w };
	double top_w = 0;

	for (const struct gpw_point *p = first; p <= last; p++)
		top_w = fmax(top_w, p->w);
	if (top_w < fmin(part_way(idle_w, s->peak_w, WORK_LEAST_SHARE), PLATEAU_MOST_RISE * idle_w))
		return true;

	double threshold_w = fmin(part_way(idle_w, fmin(top_w, s->peak_w), EDGE_SHARE), top_w);

	stretch.span.start_ns = edge_ns(s->total, first, 1, idle_w, threshold_w);
	stretch.span.end_ns = edge_ns(s->total, last, -1, idle_w, threshold_w);
	if (stretch.span.end_ns <= stretch.span.start_ns)
		return true;
	stretch.excess_j =
		gpw_series_energy_j(s->total, stretch.span) - idle_w * gpw_interval_s(stretch.span);
	return gpw_append(out, stretch);
}

static bool split_at_rests(const struct survey *s, struct gpw_stretches *out)
{
	const struct gpw_point *first = NULL;
	double first_idle_w = 0;
	size_t next = 0;

	gpw_each (p, s->total) {
		while (next < s->plateaus.n && s->plateaus.v[next].start_ns <= p->t_ns)
			next++;

		double idle_w = idle_between(s, next);
		bool rests = p->w <= fmin(REST_MOST_RISE * idle_w,
					  part_way(idle_w, s->peak_w, REST_MOST_SHARE));

		if (rests && first && !add_stretch(s, first, p - 1, first_idle_w, out))
			return false;
		if (!first)
			first_idle_w = idle_w;
		first = rests ? NULL : first ? first : p;
	}
	return !first || add_stretch(s, first, s->total->v + s->total->n - 1, first_idle_w, out);
}

bool gpw_find_stretches(const struct gpw_series *total, struct gpw_stretches *out)
{
	struct survey s = { .total = total };
	double rare_w;

	if (!gpw_series_percentile(total, 0.005, &s.floor_w) ||
	    !gpw_series_percentile(total, 0.98, &s.peak_w) ||
	    !gpw_series_percentile(total, 0.999, &rare_w))
		return false;
	if (s.peak_w < LEAST_CONTRAST * s.floor_w)
		return true;
	/* In a long log with little work, the 98th percentile may be a raised rest. */
	s.peak_w = fmax(s.peak_w, part_way(s.floor_w, rare_w, 0.5));

	bool done = find_plateaus(&s) && split_at_rests(&s, out);

	free(s.plateaus.v);
	gpw_stretches_join(out, BRIEF_PAUSE_NS);
	return done;
}

/* A blip must not draw the edge of a long stretch to itself. */
static bool is_stall(const struct gpw_stretch *before, const struct gpw_stretch *after,
		     int64_t longest_ns)
{
	int64_t pause_ns = after->span.start_ns - before->span.end_ns;
	double before_s = gpw_interval_s(before->span);
	double after_s = gpw_interval_s(after->span);

	return pause_ns <= BRIEF_PAUSE_NS ||
	       (pause_ns <= longest_ns &&
		gpw_seconds(pause_ns) <= fmin(fmin(before_s, after_s), (before_s + after_s) / 5));
}

void gpw_stretches_join(struct gpw_stretches *stretches, int64_t longest_ns)
{
	struct gpw_stretch *v = stretches->v;
	size_t kept = 0;

	for (size_t i = 0; i < stretches->n; i++) {
		v[kept++] = v[i];
		/* A stretch that has grown may now reach the one before it. */
		for (; kept > 1 && is_stall(&v[kept - 2], &v[kept - 1], longest_ns); kept--) {
			v[kept - 2].span.end_ns = v[kept - 1].span.end_ns;
			v[kept - 2].excess_j += v[kept - 1].excess_j;
			v[kept - 2].has_pause = true;
		}
	}
	stretches->n = kept;
}

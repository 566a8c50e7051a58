/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "energy/activity.h"

#include <math.h>

#include "energy/percentile.h"

#define LEAST_CONTRAST 1.15
/* A pause this short is part of the work: a batch that drains, a slow step. */
#define LONGEST_PAUSE_NS (5 * GPW_NS_PER_S)

struct search {
	double duration_s;
	struct gpw_interval best;
	double best_score, next_score; /* lower is better */
	size_t count;
};

static int64_t crossing_ns(const struct gpw_point *p, double watts)
{
	return p[-1].t_ns +
	       llround((watts - p[-1].w) / (p[0].w - p[-1].w) * (double)(p[0].t_ns - p[-1].t_ns));
}

/* The stretch whose length is nearest to the duration; without one, the longest. */
static void consider(struct search *s, struct gpw_interval stretch)
{
	if (stretch.end_ns <= stretch.start_ns)
		return;

	double length_s = gpw_interval_s(stretch);
	double score = s->duration_s > 0 ? fabs(log(length_s / s->duration_s)) : -log(length_s);

	s->count++;
	s->next_score = fmin(s->next_score, fmax(score, s->best_score));
	if (score <= s->best_score) {
		s->best_score = score;
		s->best = stretch;
	}
}

static void find_stretches(const struct gpw_series *total, double threshold_w, struct search *s)
{
	struct gpw_interval open = { 0 };

	for (const struct gpw_point *p = total->v; p < total->v + total->n; p++) {
		bool was_high = p > total->v && p[-1].w > threshold_w;

		if (p->w > threshold_w && !was_high) {
			int64_t rise_ns = p > total->v ? crossing_ns(p, threshold_w) : p->t_ns;

			if (open.end_ns <= open.start_ns ||
			    rise_ns - open.end_ns > LONGEST_PAUSE_NS) {
				consider(s, open);
				open.start_ns = rise_ns;
			}
		}
		if (p->w > threshold_w || was_high)
			open.end_ns = p->w > threshold_w ? p->t_ns : crossing_ns(p, threshold_w);
	}
	consider(s, open);
}

/* A warm-up runs into the benchmark, so a stretch that is too long keeps its end. */
static void fit_duration(struct gpw_activity_guess *g, double duration_s)
{
	int64_t duration_ns = llround(fmin(duration_s, 1e9) * 1e9);
	int64_t surplus_ns = g->stretch.end_ns - g->stretch.start_ns - duration_ns;
	bool fits = fabs(gpw_seconds(surplus_ns)) <= fmax(3, 0.05 * duration_s);

	g->window.start_ns = GPW_MAX(
		g->stretch.start_ns + (fits || surplus_ns < 0 ? surplus_ns / 2 : surplus_ns), 0);
	g->window.end_ns = g->window.start_ns + duration_ns;
	if (!fits)
		g->doubt = "no stretch of work is as long as the result's duration, to within 5%";
}

bool gpw_guess_activity(const struct gpw_series *total, double duration_s,
			struct gpw_activity_guess *out)
{
	struct search s = { duration_s, .best_score = INFINITY, .next_score = INFINITY };
	double low_w;
	double high_w;

	*out = (struct gpw_activity_guess){ 0 };
	if (!gpw_series_percentile(total, 0.005, &low_w) ||
	    !gpw_series_percentile(total, 0.98, &high_w))
		return false;
	if (high_w < LEAST_CONTRAST * low_w)
		return true;
	/* Nearer to idle than to the peak, since decode draws far less than prefill. */
	out->threshold_w = low_w + 0.35 * (high_w - low_w);
	find_stretches(total, out->threshold_w, &s);
	out->stretches = s.count;
	out->stretch = out->window = s.best;
	if (s.next_score - s.best_score < (duration_s > 0 ? 0.1 : log(2)))
		out->doubt = "another stretch of work might be the benchmark as well";
	if (s.best.start_ns == total->v[0].t_ns || s.best.end_ns == total->v[total->n - 1].t_ns)
		out->doubt = "the work runs to an end of the log, and may go on beyond it";
	if (s.count && duration_s > 0)
		fit_duration(out, duration_s);
	return true;
}

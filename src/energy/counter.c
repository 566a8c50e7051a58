/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Reads a counter at a window's edges. A stamp that is cut to the second is off by up to a second
 * of power, at each edge on its own. But a sampler ticks evenly, so the seconds that it skips tell
 * how far into its second each reading was taken.
 */
#include "energy/counter.h"

#include <math.h>

/* More would place a steady sampler's ticks better, but be misled where its pace changes. */
#define NEIGHBOURS 15
/* How far a tick may stray from a line of even ticks. */
#define JITTER_S 0.01
#define PERIODS_TRIED 200
#define Z_95 1.96
/* Where a line fails to fit one span of the window, those that it fits may be luck. */
#define SPANS_TRIED 20

/* A step with this many times the energy of those beside it has lost a tick. */
#define LOST_TICK_RATIO 1.6
/* A driver may refresh its counter no more often. */
#define MOST_STALE_S 0.1

/* How long after its stamp a reading was taken. */
struct fraction {
	double mean_s, variance_s2;
};

static const struct fraction anywhere = { 0.5, 1.0 / 12 };

static struct gpw_series neighbours_of(const struct gpw_series *s, size_t i)
{
	size_t n = GPW_MIN(s->n, NEIGHBOURS);

	return (struct gpw_series){ s->v + GPW_MIN(i - GPW_MIN(i, n / 2), s->n - n), n, 0 };
}

static bool has_lost_tick(const struct gpw_series *s)
{
	for (size_t i = 1; s->n > 3 && i < s->n; i++) {
		const struct gpw_point *before = &s->v[i > 1 ? i - 1 : i + 1];
		const struct gpw_point *after = &s->v[i + 1 < s->n ? i + 1 : i - 1];

		if (s->v[i].t_ns - s->v[i - 1].t_ns > GPW_NS_PER_S &&
		    s->v[i].w - s->v[i - 1].w >
			    LOST_TICK_RATIO * (before->w - before[-1].w + after->w - after[-1].w) /
				    2)
			return true;
	}
	return false;
}

/* Averages over the lines of ticks that pass through each neighbour's second. */
static struct fraction recover(const struct gpw_series *s, size_t i)
{
	struct gpw_series near = neighbours_of(s, i);
	double steps = (double)(near.n - 1);
	double length_s = gpw_seconds(near.v[near.n - 1].t_ns - near.v[0].t_ns);
	double weight = 0;
	double sum_s = 0;
	double sum_s2 = 0;

	if (has_lost_tick(&near))
		return anywhere;
	for (int k = 0; k < PERIODS_TRIED; k++) {
		double period_s =
			(length_s + (1 + 2 * JITTER_S) * ((2 * k + 1.0) / PERIODS_TRIED - 1)) /
			steps;
		double least_s = 0;
		double most_s = 1;

		gpw_each (p, &near) {
			double from_s = gpw_seconds(p->t_ns - s->v[i].t_ns) -
					period_s * (double)(p - &s->v[i]);

			least_s = fmax(least_s, from_s - JITTER_S);
			most_s = fmin(most_s, from_s + 1 + JITTER_S);
		}
		if (most_s <= least_s)
			continue;

		weight += most_s - least_s;
		sum_s += (pow(most_s, 2) - pow(least_s, 2)) / 2;
		sum_s2 += (pow(most_s, 3) - pow(least_s, 3)) / 3;
	}
	if (!(weight > 0))
		return anywhere;
	return (struct fraction){ sum_s / weight, sum_s2 / weight - pow(sum_s / weight, 2) };
}

/* The later reading of the step that holds the time. */
static size_t step_at(const struct gpw_series *s, int64_t t_ns)
{
	return GPW_MIN(GPW_MAX(gpw_series_find(s, t_ns), 1), s->n - 1);
}

/* Stamps that never skip a second may be true as they stand. */
static bool skips_seconds(const struct gpw_series *s, struct gpw_interval window)
{
	struct gpw_series last = neighbours_of(s, step_at(s, window.end_ns));
	const struct gpw_point *first = neighbours_of(s, step_at(s, window.start_ns)).v;

	for (const struct gpw_point *p = first + 2; p < last.v + last.n; p++)
		if (p[0].t_ns - p[-1].t_ns != first[1].t_ns - first[0].t_ns)
			return true;
	return false;
}

enum stamps {
	AS_THEY_STAND,
	EVEN,	/* their fractions can be recovered */
	UNEVEN, /* each lies anywhere in its second */
};

static enum stamps judge_stamps(const struct gpw_series *s, struct gpw_interval window)
{
	size_t first = step_at(s, window.start_ns);
	size_t last = step_at(s, window.end_ns);

	if (!skips_seconds(s, window))
		return AS_THEY_STAND;
	for (size_t k = 0; k < SPANS_TRIED; k++)
		if (recover(s, first + (last - first) * k / (SPANS_TRIED - 1)).variance_s2 ==
		    anywhere.variance_s2)
			return UNEVEN;
	return EVEN;
}

static struct fraction fraction_at(const struct gpw_series *s, size_t i, enum stamps stamps)
{
	if (stamps == AS_THEY_STAND)
		return (struct fraction){ 0 };
	return stamps == EVEN ? recover(s, i) : anywhere;
}

/* A stale reading shows as a step that its power does not explain. A burst does too, and costs as
 * much. */
static double staleness_j(const struct gpw_series *counter, const struct gpw_series *power,
			  struct gpw_interval window)
{
	struct gpw_series around = gpw_series_around(counter, window);
	double most_j = 0;

	for (const struct gpw_point *p = around.v + 1; p < around.v + around.n; p++) {
		struct gpw_interval step = { p[-1].t_ns, p->t_ns };
		double power_j = gpw_series_energy_j(power, step);

		most_j = fmax(most_j, fmin(fabs(p->w - p[-1].w - power_j),
					   MOST_STALE_S * power_j / gpw_interval_s(step)));
	}
	return most_j;
}

struct edge {
	double counter_j, power_w, sampling_j, deviation_s;
};

static struct edge read_edge(const struct gpw_series *counter, const struct gpw_series *power,
			     int64_t t_ns, enum stamps stamps)
{
	size_t i = step_at(counter, t_ns);
	struct fraction before = fraction_at(counter, i - 1, stamps);

	/* The edge may lie before the reading whose stamp it follows, unless the counter was reset
	 * there. */
	if (gpw_seconds(t_ns - counter->v[i - 1].t_ns) < before.mean_s && i > 1 &&
	    counter->v[i - 2].w <= counter->v[i - 1].w)
		before = fraction_at(counter, --i - 1, stamps);

	struct fraction after = fraction_at(counter, i, stamps);
	struct gpw_point a = counter->v[i - 1];
	struct gpw_point b = counter->v[i];
	double step_s = gpw_seconds(b.t_ns - a.t_ns) + after.mean_s - before.mean_s;
	double along = (gpw_seconds(t_ns - a.t_ns) - before.mean_s) / step_s;
	double mean_w = (b.w - a.w) / step_s;
	double a_w = gpw_series_at(power, a.t_ns);
	double b_w = gpw_series_at(power, b.t_ns);
	/* The most that a jump in power of the size seen, somewhere in the step, can misplace. */
	double jump_w = fmax(fmax(a_w, b_w), mean_w) - fmin(fmin(a_w, b_w), mean_w);

	return (struct edge){
		.counter_j = a.w + (b.w - a.w) * along,
		.power_w = mean_w,
		.sampling_j = jump_w * step_s * fabs(along * (1 - along)),
		.deviation_s = sqrt((before.variance_s2 + after.variance_s2) / 2),
	};
}

struct gpw_counter_change gpw_counter_change(const struct gpw_series *counter,
					     const struct gpw_series *power,
					     struct gpw_interval window, bool has_whole_seconds)
{
	enum stamps stamps = has_whole_seconds ? judge_stamps(counter, window) : AS_THEY_STAND;
	struct edge start = read_edge(counter, power, window.start_ns, stamps);
	struct edge end = read_edge(counter, power, window.end_ns, stamps);
	struct gpw_counter_change c = {
		.energy_j = end.counter_j - start.counter_j,
		.sampling_j = hypot(start.sampling_j, end.sampling_j),
	};
	double timing_j;

	if (!has_whole_seconds)
		timing_j = staleness_j(counter, power, window);
	else if (stamps == AS_THEY_STAND)
		/* Left as they stand, both stamps are also half a second early on average. */
		timing_j = Z_95 * sqrt(anywhere.variance_s2) * hypot(start.power_w, end.power_w) +
			   anywhere.mean_s * fabs(end.power_w - start.power_w);
	else
		timing_j = Z_95 *
			   hypot(start.power_w * start.deviation_s, end.power_w * end.deviation_s);
	/* Readers add the two terms, which are independent; so this is only what timing adds. */
	c.timing_j = hypot(timing_j, c.sampling_j) - c.sampling_j;
	return c;
}

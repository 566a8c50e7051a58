/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "energy/uncertainty.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/*
 * Serving loads have short bursts, and a window whose samples happen to miss them all looks calm
 * just when its energy is too low. So a deviation is doubled, as far as this share of the mean.
 */
#define CALM_SHARE 0.04

#define BATCH_TICKS 256

/*
 * The total at each of the ticks. It takes each GPU's nearest sample, since interpolating would
 * smooth away the very noise that is to be measured.
 */
static void take_totals(const struct gpw_series *const *curves, size_t count,
			const struct gpw_point *ticks, size_t tick_count, double *totals_w)
{
	memset(totals_w, 0, tick_count * sizeof *totals_w);
	for (size_t c = 0; c < count; c++) {
		const struct gpw_series *s = curves[c];
		size_t i = gpw_series_find(s, ticks[0].t_ns);

		for (size_t k = 0; k < tick_count; k++) {
			int64_t t_ns = ticks[k].t_ns;

			if (i < s->n && s->v[i].t_ns == t_ns) {
				totals_w[k] += s->v[i++].w;
				continue;
			}
			while (i < s->n && s->v[i].t_ns < t_ns)
				i++;

			bool earlier =
				i == s->n || (i && t_ns - s->v[i - 1].t_ns < s->v[i].t_ns - t_ns);

			totals_w[k] += s->v[i - earlier].w;
		}
	}
}

/* The seconds for which the step's later sample counts in the integral, and its earlier one. */
static void split_step(const struct gpw_point *p, struct gpw_interval window, double *earlier_s,
		       double *later_s)
{
	struct gpw_interval part =
		gpw_interval_common((struct gpw_interval){ p[-1].t_ns, p[0].t_ns }, window);
	double middle_s = gpw_seconds(part.start_ns - p[-1].t_ns) + gpw_interval_s(part) / 2;

	*later_s = gpw_interval_s(part) * middle_s / gpw_seconds(p[0].t_ns - p[-1].t_ns);
	*earlier_s = gpw_interval_s(part) - *later_s;
}

double gpw_sampling_error_j(const struct gpw_series *const *curves, size_t count,
			    struct gpw_interval window)
{
	struct gpw_series grid = { 0 };

	/* The sparsest GPU's stamps stand for the ticks. */
	for (size_t i = 0; i < count; i++) {
		struct gpw_series around = gpw_series_around(curves[i], window);

		if (i == 0 || around.n < grid.n)
			grid = around;
	}
	if (grid.n < 3)
		return NAN;

	double totals_w[BATCH_TICKS];

	take_totals(curves, count, grid.v, 1, totals_w);

	double previous_w = totals_w[0];
	double sum_w = previous_w;
	double squared_steps = 0;
	double squared_weights = 0;
	double weight_s = 0;

	for (size_t i = 1; i < grid.n; i++) {
		const struct gpw_point *p = grid.v + i;
		size_t in_batch = (i - 1) % BATCH_TICKS;

		if (!in_batch)
			take_totals(curves, count, p, GPW_MIN(grid.n - i, BATCH_TICKS), totals_w);

		double w = totals_w[in_batch];
		double earlier_s;
		double later_s;

		split_step(p, window, &earlier_s, &later_s);
		squared_weights += (weight_s + earlier_s) * (weight_s + earlier_s);
		weight_s = later_s;
		/* Successive differences keep a slow ramp from counting as noise. */
		squared_steps += (w - previous_w) * (w - previous_w);
		previous_w = w;
		sum_w += w;
	}

	double steps = (double)(grid.n - 1);
	double seen_w = sqrt(squared_steps / (2 * steps));
	double deviation_w = fmax(seen_w, fmin(2 * seen_w, CALM_SHARE * sum_w / (double)grid.n));

	return gsl_cdf_tdist_Pinv(0.975, 2 * steps / 3) * deviation_w *
	       sqrt(squared_weights + weight_s * weight_s);
}

void gpw_timing_add(struct gpw_timing_error *t, const struct gpw_series *curve,
		    struct gpw_interval window, int64_t late_ns)
{
	for (int i = 1; i <= GPW_TIMING_STEPS; i++) {
		int64_t shift_ns = late_ns * i / GPW_TIMING_STEPS;

		t->change_j[i] +=
			gpw_series_energy_j(curve,
					    (struct gpw_interval){ window.start_ns - shift_ns,
								   window.start_ns }) -
			gpw_series_energy_j(curve, (struct gpw_interval){ window.end_ns - shift_ns,
									  window.end_ns });
	}
}

double gpw_timing_range_j(const struct gpw_timing_error *t)
{
	double least_j = 0;
	double most_j = 0;

	for (int i = 1; i <= GPW_TIMING_STEPS; i++) {
		least_j = fmin(least_j, t->change_j[i]);
		most_j = fmax(most_j, t->change_j[i]);
	}
	return most_j - least_j;
}

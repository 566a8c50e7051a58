/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "energy/gate.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdint.h>

#define ALPHA 0.025 /* on each side */
#define POWER 0.8

struct spread {
	double variance; /* of the difference between one run of each arm */
	double error;	 /* of the difference between the means */
	double freedom;
};

static struct spread welch(const struct gpw_arm *base, const struct gpw_arm *head)
{
	double of_base = gsl_stats_variance(base->v, 1, base->n);
	double of_head = gsl_stats_variance(head->v, 1, head->n);
	double a = of_base / (double)base->n;
	double b = of_head / (double)head->n;
	double denominator = a * a / (double)(base->n - 1) + b * b / (double)(head->n - 1);

	return (struct spread){ of_base + of_head, sqrt(a + b),
				denominator > 0 ? (a + b) * (a + b) / denominator : 1 };
}

static struct spread of_pairs(const struct gpw_arm *base, const struct gpw_arm *head)
{
	double variance =
		fmax(0, welch(base, head).variance -
				2 * gsl_stats_covariance(base->v, 1, head->v, 1, base->n));

	return (struct spread){ variance, sqrt(variance / (double)base->n), (double)(base->n - 1) };
}

/* No number of runs settles a change right at the margin, so a little distance is assumed. */
static double runs_to_settle(const struct spread *s, double distance, double margin, size_t runs)
{
	double z = gsl_cdf_ugaussian_Qinv(ALPHA) + gsl_cdf_ugaussian_Pinv(POWER);
	double delta = fmax(fabs(distance), fmax(margin / 4, 1e-3));

	return fmax(ceil(z * z * s->variance / (delta * delta)), (double)runs + 1);
}

struct gpw_gate gpw_gate_judge(const struct gpw_arm *base, const struct gpw_arm *head, bool paired,
			       double margin)
{
	struct gpw_gate g = { GPW_INCONCLUSIVE, NAN, NAN, NAN, NAN, GPW_GATE_LEAST_RUNS };
	size_t runs = base->n < head->n ? base->n : head->n;

	if (runs)
		g.change =
			gsl_stats_mean(head->v, 1, head->n) - gsl_stats_mean(base->v, 1, base->n);
	if (runs < GPW_GATE_LEAST_RUNS)
		return g;

	struct spread s = paired ? of_pairs(base, head) : welch(base, head);
	double half_width = gsl_cdf_tdist_Qinv(ALPHA, s.freedom) * s.error;

	g.low = g.change - half_width;
	g.high = g.change + half_width;
	g.p_regression = s.error > 0 ? gsl_cdf_tdist_Q((g.change - margin) / s.error, s.freedom)
				     : g.change <= margin;
	g.verdict = g.low > margin ? GPW_REGRESSION : g.high < margin ? GPW_PASS : GPW_INCONCLUSIVE;
	g.runs_needed = g.verdict == GPW_INCONCLUSIVE
				? runs_to_settle(&s, g.change - margin, margin, runs)
				: NAN;
	return g;
}

/* A pass needs no correction: the whole passes only if every part does. */
void gpw_gate_correct(struct gpw_gate *const *gates, size_t count)
{
	size_t tested = 0;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		tested += isnan(gates[i]->p_regression) ? 0U : 1U;
	/* Each regression that is kept loosens the bound on the rest. */
	for (size_t before = SIZE_MAX; kept != before && kept < tested;) {
		double bound = ALPHA / (double)(tested - kept);

		before = kept;
		kept = 0;
		for (size_t i = 0; i < count; i++)
			kept += gates[i]->p_regression <= bound;
	}
	for (size_t i = 0; kept < tested && i < count; i++)
		if (gates[i]->verdict == GPW_REGRESSION &&
		    gates[i]->p_regression > ALPHA / (double)(tested - kept))
			gates[i]->verdict = GPW_INCONCLUSIVE;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The hosts of one job step together, so the changes of their power line up. If they do so only at
 * a lag, a clock is off. Changes, unlike levels, correlate in a narrow peak.
 */
#include <gsl/gsl_fft_halfcomplex.h>
#include <gsl/gsl_fft_real.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "judge/audit.h"

#define MOST_STEPS 4096
#define LEAST_STEPS 24
/* Both curves and the lags fit without wrapping round. */
#define MOST_PADDED (2 * MOST_STEPS)
/* Whole-second stamps put honest hosts a step apart. */
#define LEAST_LAG_STEPS 2
/* A lone step lines up with any other. With five, a periodic load repeats within the lags tried. */
#define LEAST_CHANGES 4.5
#define LEAST_CORRELATION 0.6
/* Over no lag, and over every other peak, of which a periodic load has many. */
#define LEAST_LEAD 0.3

struct changes {
	double spectrum[MOST_PADDED];
	double squares_before[MOST_STEPS + 1];
};

struct host {
	struct gpw_gpus gpus; /* borrowed */
	long lag_steps;	      /* behind the reference; 0 if none is clear */
};

struct search {
	const struct gpw_audit *audit;
	int64_t step_ns;
	size_t steps, padded;
	struct changes reference, other;
	double correlation[MOST_STEPS];
	GPW_ARRAY(struct host) hosts; /* the first is the reference */
};

static double total_w(const struct gpw_gpus *gpus, int64_t t_ns)
{
	double sum_w = 0;

	gpw_each (gpu, gpus)
		sum_w += gpw_series_at(&gpu->curve, t_ns);
	return sum_w;
}

/* False for a curve with too few changes to be placed by. */
static bool measure(const struct search *s, const struct gpw_gpus *gpus, struct changes *c)
{
	int64_t t_ns = s->audit->window.start_ns;
	double before_w = total_w(gpus, t_ns);
	double *change_w = memset(c->spectrum, 0, s->padded * sizeof *change_w);
	double fourths = 0;

	for (size_t i = 0; i < s->steps; i++) {
		double now_w = total_w(gpus, t_ns += s->step_ns);

		change_w[i] = now_w - before_w;
		before_w = now_w;
	}

	double mean_w = gsl_stats_mean(change_w, 1, s->steps);

	for (size_t i = 0; i < s->steps; i++) {
		change_w[i] -= mean_w;

		double square = change_w[i] * change_w[i];

		c->squares_before[i + 1] = c->squares_before[i] + square;
		fourths += square * square;
	}

	double squares = c->squares_before[s->steps];

	/* k equal changes among zeros make the ratio k. */
	return squares > 1 && squares * squares / fourths >= LEAST_CHANGES &&
	       gsl_fft_real_radix2_transform(change_w, 1, s->padded) == 0;
}

/* Fills correlation[reach + lag], each over the steps that the two curves then share. */
static void correlate(struct search *s, size_t reach)
{
	const double *a = s->reference.spectrum;
	double *b = s->other.spectrum;
	size_t n = s->padded;

	b[0] *= a[0];
	b[n / 2] *= a[n / 2];
	for (size_t k = 1; k < n / 2; k++) {
		double real = a[k] * b[k] + a[n - k] * b[n - k];

		b[n - k] = a[k] * b[n - k] - a[n - k] * b[k];
		b[k] = real;
	}
	gsl_fft_halfcomplex_radix2_inverse(b, 1, n);
	for (size_t i = 0; i <= 2 * reach; i++) {
		size_t lag = i < reach ? reach - i : i - reach;
		const double *early = (i < reach ? &s->other : &s->reference)->squares_before;
		const double *late = (i < reach ? &s->reference : &s->other)->squares_before;
		double scale = sqrt(early[s->steps - lag] * (late[s->steps] - late[lag]));

		s->correlation[i] = scale > 1 ? b[i < reach ? n - lag : lag] / scale : 0;
	}
}

static long clear_lag_steps(struct search *s)
{
	const double *c = s->correlation;
	size_t reach = s->steps / 2;

	correlate(s, reach);

	size_t best = gsl_stats_max_index(c, 1, 2 * reach + 1);
	size_t from = best;
	size_t to = best;
	double rival = c[reach];
	long lag = (long)best - (long)reach;

	while (from > 0 && c[from - 1] < c[from])
		from--;
	while (to < 2 * reach && c[to + 1] < c[to])
		to++;
	for (size_t i = 0; i <= 2 * reach; i++)
		if (i < from || i > to)
			rival = fmax(rival, c[i]);
	/* Among few steps, chance alone reaches further. */
	if (c[best] < fmax(LEAST_CORRELATION, 4.5 / sqrt((double)s->steps)))
		return 0;
	return labs(lag) >= LEAST_LAG_STEPS && c[best] - rival >= LEAST_LEAD ? lag : 0;
}

static void report(const struct search *s, const struct host *host, const struct host *against,
		   long lag_steps)
{
	const struct gpw_audit *a = s->audit;
	const struct gpw_gpu *gpu = host->gpus.v;
	double lag_s = gpw_seconds(lag_steps * s->step_ns);
	struct gpw_site site = gpw_site_of_gpu(a, gpu);

	site.hint = gpw_pool_printf(&a->findings->pool,
				    "if %s has the benchmark's clock, give --host-offset %s=%.10g",
				    against->gpus.v->host, gpu->host, gpu->clock_offset_s - lag_s);
	gpw_findings_add(a->findings, GPW_CODE_clock_skew_suspected, site,
			 "the power of host %s moves with that of %s, but %g s %s", gpu->host,
			 against->gpus.v->host, fabs(lag_s), lag_s > 0 ? "later" : "earlier");
}

/* Where most hosts share one lag, it is the reference that is off. */
static void report_lags(const struct search *s)
{
	const struct host *right = s->hosts.v;

	gpw_each (host, &s->hosts) {
		size_t agree = 0;

		gpw_each (other, &s->hosts)
			agree += host->lag_steps && other->lag_steps == host->lag_steps;
		if (agree * 2 > s->hosts.n) {
			right = host;
			break;
		}
	}
	gpw_each (host, &s->hosts)
		if ((host->lag_steps || host == s->hosts.v) &&
		    labs(host->lag_steps - right->lag_steps) >= LEAST_LAG_STEPS)
			report(s, host, right, host->lag_steps - right->lag_steps);
}

/* Decode follows prefill by nature, so hosts are compared within a role. */
static bool search_role(struct search *s, enum gpw_role role)
{
	const struct gpw_gpus *all = s->audit->gpus;

	s->hosts.n = 0;
	for (size_t i = 0, end; i < all->n; i = end) {
		for (end = i + 1; end < all->n && all->v[end].role == all->v[i].role &&
				  strcmp(all->v[end].host, all->v[i].host) == 0;)
			end++;

		struct host host = { { &all->v[i], end - i, 0 }, 0 };

		if (all->v[i].role != role ||
		    (s->hosts.n && strcmp(s->hosts.v->gpus.v->host, all->v[i].host) == 0) ||
		    !measure(s, &host.gpus, s->hosts.n ? &s->other : &s->reference))
			continue;
		if (s->hosts.n)
			host.lag_steps = clear_lag_steps(s);
		if (!gpw_append(&s->hosts, host))
			return false;
	}
	report_lags(s);
	return true;
}

void gpw_check_skew(const struct gpw_audit *a)
{
	int64_t length_ns = a->window.end_ns - a->window.start_ns;
	int64_t step_ns = (length_ns / GPW_NS_PER_S / MOST_STEPS + 1) * GPW_NS_PER_S;

	if (!a->gpus->n || strcmp(a->gpus->v[0].host, a->gpus->v[a->gpus->n - 1].host) == 0 ||
	    length_ns / step_ns < LEAST_STEPS)
		return;

	struct search *s = calloc(1, sizeof *s);

	if (!s) {
		a->findings->failed = true;
		return;
	}
	s->audit = a;
	s->step_ns = step_ns;
	s->steps = (size_t)(length_ns / step_ns);
	for (s->padded = 2; s->padded < 2 * s->steps;)
		s->padded *= 2;
	for (enum gpw_role role = 0; role < GPW_ROLE_COUNT; role++)
		if (!search_role(s, role))
			a->findings->failed = true;
	free(s->hosts.v);
	free(s);
}

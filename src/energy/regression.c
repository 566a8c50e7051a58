/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "energy/regression.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_rng.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#define RESAMPLES 400
/* Resamples that cannot tell have no bound, and a 95% interval has room for few of them. */
#define LEAST_TELLING_RESAMPLES (RESAMPLES * 95 / 100)
#define SEED 1
/* Of the scaled X'X, so columns that agree to five digits count as one. */
#define RANK_TOLERANCE 1e-10
/* How far a sum may reach into the directions that the rows leave open. */
#define OPEN_TOLERANCE 1e-6

struct gpw_regression {
	size_t columns, blocks;
	double *sums; /* for each block, the matrix [X'X X'y] */

	/* The fit at hand, in columns of unit length. */
	double *total; /* [X'X X'y] of the blocks drawn */
	double *scale, *u, *v, *singular, *work;
	size_t rank;

	double storage[];
};

static size_t block_size(size_t columns)
{
	return columns * (columns + 1);
}

struct gpw_regression *gpw_regression_new(size_t columns, size_t blocks)
{
	size_t doubles = (blocks + 1) * block_size(columns) + 2 * columns * columns + 3 * columns;
	struct gpw_regression *r = calloc(1, sizeof *r + doubles * sizeof(double));

	if (!r)
		return NULL;
	r->columns = columns;
	r->blocks = blocks;
	r->sums = r->storage;
	r->total = r->sums + blocks * block_size(columns);
	r->u = r->total + block_size(columns);
	r->v = r->u + columns * columns;
	r->scale = r->v + columns * columns;
	r->singular = r->scale + columns;
	r->work = r->singular + columns;
	return r;
}

void gpw_regression_free(struct gpw_regression *r)
{
	free(r);
}

void gpw_regression_add(struct gpw_regression *r, size_t block, const double *x, double y)
{
	double *sum = r->sums + block * block_size(r->columns);

	for (size_t i = 0; i < r->columns; i++) {
		for (size_t j = 0; j < r->columns; j++)
			*sum++ += x[i] * x[j];
		*sum++ += x[i] * y;
	}
}

/* Without a generator, takes each block once. */
static void draw_blocks(struct gpw_regression *r, const gsl_rng *rng)
{
	size_t size = block_size(r->columns);

	memset(r->total, 0, size * sizeof *r->total);
	for (size_t i = 0; i < r->blocks; i++) {
		const double *sum =
			r->sums + (rng ? gsl_rng_uniform_int(rng, r->blocks) : i) * size;

		for (size_t k = 0; k < size; k++)
			r->total[k] += sum[k];
	}
}

/* False if the sums overflowed, which GSL must not be given. */
static bool scale_columns(struct gpw_regression *r)
{
	size_t n = r->columns;

	for (size_t k = 0; k < block_size(n); k++)
		if (!isfinite(r->total[k]))
			return false;
	for (size_t i = 0; i < n; i++) {
		double square = r->total[i * (n + 1) + i];

		r->scale[i] = square > 0 ? 1 / sqrt(square) : 1;
	}
	for (size_t i = 0; i < n; i++)
		for (size_t j = 0; j < n; j++)
			r->u[i * n + j] = r->total[i * (n + 1) + j] * r->scale[i] * r->scale[j];
	return true;
}

/* Leaves in r->work the solution's length along each singular direction within the rank. */
static void fit(struct gpw_regression *r)
{
	size_t n = r->columns;
	gsl_matrix_view u = gsl_matrix_view_array(r->u, n, n);
	gsl_matrix_view v = gsl_matrix_view_array(r->v, n, n);
	gsl_vector_view singular = gsl_vector_view_array(r->singular, n);
	gsl_vector_view work = gsl_vector_view_array(r->work, n);

	r->rank = 0;
	if (!scale_columns(r) || gsl_linalg_SV_decomp(&u.matrix, &v.matrix, &singular.vector,
						      &work.vector) != GSL_SUCCESS)
		return;
	while (r->rank < n && r->singular[r->rank] > RANK_TOLERANCE * r->singular[0])
		r->rank++;
	for (size_t k = 0; k < r->rank; k++) {
		r->work[k] = 0;
		for (size_t i = 0; i < n; i++)
			r->work[k] += r->u[i * n + k] * r->scale[i] * r->total[i * (n + 1) + n];
		r->work[k] /= r->singular[k];
	}
}

/* NAN if the sum depends on a direction that the rows leave open. */
static double weighted_sum(const struct gpw_regression *r, const double *weights)
{
	size_t n = r->columns;
	double sum = 0;
	double known = 0;
	double open = 0;

	for (size_t k = 0; r->rank && k < n; k++) {
		double along = 0;

		for (size_t i = 0; i < n; i++)
			along += weights[i] * r->scale[i] * r->v[i * n + k];
		if (k < r->rank) {
			sum += along * r->work[k];
			known = hypot(known, along);
		} else {
			open = hypot(open, along);
		}
	}
	return open < OPEN_TOLERANCE * known ? sum : NAN;
}

void gpw_regression_estimate(struct gpw_regression *r, const double *weights, size_t count,
			     double *values)
{
	draw_blocks(r, NULL);
	fit(r);
	for (size_t k = 0; k < count; k++)
		values[k] = weighted_sum(r, weights + k * r->columns);
}

/* With few blocks a bootstrap's own percentiles are too narrow, so this widens as Student did. */
static double half_width(double value, double *resampled, size_t blocks)
{
	double degrees = (double)blocks - 1;
	size_t n = 0;

	for (size_t i = 0; i < RESAMPLES; i++)
		if (!isnan(resampled[i]))
			resampled[n++] = resampled[i];
	if (n < LEAST_TELLING_RESAMPLES)
		return NAN;
	return gsl_cdf_tdist_Pinv(0.975, degrees) * sqrt((double)blocks / degrees) *
	       gsl_stats_sd_with_fixed_mean(resampled, 1, n, value);
}

bool gpw_regression_bound(struct gpw_regression *r, const double *weights, size_t count,
			  const double *values, double *half_widths)
{
	double *resampled = calloc(count * RESAMPLES, sizeof *resampled);
	gsl_rng *rng = resampled ? gsl_rng_alloc(gsl_rng_mt19937) : NULL;

	if (!rng) {
		free(resampled);
		return false;
	}
	gsl_rng_set(rng, SEED);
	for (size_t i = 0; i < RESAMPLES; i++) {
		draw_blocks(r, rng);
		fit(r);
		for (size_t k = 0; k < count; k++)
			resampled[k * RESAMPLES + i] = weighted_sum(r, weights + k * r->columns);
	}
	for (size_t k = 0; k < count; k++)
		half_widths[k] = half_width(values[k], resampled + k * RESAMPLES, r->blocks);
	gsl_rng_free(rng);
	free(resampled);
	return true;
}

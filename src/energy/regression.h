/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Least squares without an intercept, with intervals from a block bootstrap. Rows are summed into
 * their block as they come, so memory does not grow with them.
 */
#ifndef GPW_ENERGY_REGRESSION_H
#define GPW_ENERGY_REGRESSION_H

#include <stdbool.h>
#include <stddef.h>

struct gpw_regression;

/* There are two blocks or more. NULL: out of memory. */
struct gpw_regression *gpw_regression_new(size_t columns, size_t blocks);
void gpw_regression_free(struct gpw_regression *r);

/* Rows whose errors may be related belong in one block. */
void gpw_regression_add(struct gpw_regression *r, size_t block, const double *x, double y);

/*
 * Estimates `count` weighted sums of the coefficients; `weights` has a row of one weight a column
 * for each. A sum can be known even where its terms are not; it is NAN where the rows cannot tell.
 */
void gpw_regression_estimate(struct gpw_regression *r, const double *weights, size_t count,
			     double *values);

/* The half-widths of those values' 95% intervals, or NAN. False: out of memory. */
bool gpw_regression_bound(struct gpw_regression *r, const double *weights, size_t count,
			  const double *values, double *half_widths);

#endif

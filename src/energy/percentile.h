/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Percentiles of a power curve over time, and of plain values. */
#ifndef GPW_ENERGY_PERCENTILE_H
#define GPW_ENERGY_PERCENTILE_H

#include "energy/series.h"

/*
 * The least power that the curve stays at or under for `share` of its span. The curve has two
 * points or more. False: out of memory.
 */
bool gpw_series_percentile(const struct gpw_series *curve, double share, double *watts);

/* The value that `share` of the values lie under. Sorts them. NAN if there are none. */
double gpw_quantile(double *values, size_t count, double share);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* How far a window's energy may be off, for the two reasons that a log can show. */
#ifndef GPW_ENERGY_UNCERTAINTY_H
#define GPW_ENERGY_UNCERTAINTY_H

#include "energy/series.h"

/*
 * The 95% half-width that comes of sampling a moving load. The curves bracket the window, and are
 * summed first, since the GPUs of one job move together. NAN with fewer than three samples.
 */
double gpw_sampling_error_j(const struct gpw_series *const *curves, size_t count,
			    struct gpw_interval window);

#define GPW_TIMING_STEPS 10

/* The change in energy as the stamps are taken to be early by 0 to late_ns. Zeroed, it is empty. */
struct gpw_timing_error {
	double change_j[GPW_TIMING_STEPS + 1];
};

void gpw_timing_add(struct gpw_timing_error *t, const struct gpw_series *curve,
		    struct gpw_interval window, int64_t late_ns);

/* From the least energy to the greatest. */
double gpw_timing_range_j(const struct gpw_timing_error *t);

#endif

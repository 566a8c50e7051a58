/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Which part of the stretches of work was the benchmark, and how sure is that? */
#ifndef GPW_ENERGY_PLACEMENT_H
#define GPW_ENERGY_PLACEMENT_H

#include "energy/activity.h"

enum gpw_placement_doubt {
	GPW_PLACED_SURELY,
	GPW_WORK_OUTSIDE, /* see outside_j */
	GPW_WORK_IS_CUT,  /* it reaches an end of the log */
	GPW_NO_STRETCH_FITS,
	GPW_ANOTHER_FITS,     /* an earlier stretch has just the duration, and another energy */
	GPW_MORE_WORK_BEFORE, /* an earlier place in the stretch has far more energy */
	GPW_STRETCH_TOO_LONG,
};

struct gpw_placement {
	struct gpw_stretch stretch;
	struct gpw_interval window;
	double range_j;	  /* of the energy, over the window's other places in the stretch */
	double most_j;	  /* of those places */
	double outside_j; /* above idle, in the stretches that speak against this one */
	enum gpw_placement_doubt doubt;
};

/* True if the stretch reaches an end of the curve. */
bool gpw_stretch_is_cut(const struct gpw_stretch *stretch, const struct gpw_series *total);

/* The window has duration_s, if that is positive. There is at least one stretch. */
struct gpw_placement gpw_place_window(const struct gpw_series *total,
				      const struct gpw_stretches *stretches, double duration_s);

#endif

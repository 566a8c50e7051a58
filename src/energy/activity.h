/* SPDX-License-Identifier: GPL-3.0-or-later */
/* When were the GPUs at work, going by their power alone? */
#ifndef GPW_ENERGY_ACTIVITY_H
#define GPW_ENERGY_ACTIVITY_H

#include "energy/series.h"

struct gpw_activity_guess {
	size_t stretches; /* of work; 0 if the curve shows no clear rise */
	double threshold_w;
	struct gpw_interval stretch; /* the one that was chosen */
	struct gpw_interval window;
	const char *doubt; /* why it may be wrong, or NULL */
};

/* The window has duration_s if that is positive. False: out of memory. */
bool gpw_guess_activity(const struct gpw_series *total, double duration_s,
			struct gpw_activity_guess *out);

#endif

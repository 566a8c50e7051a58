/* SPDX-License-Identifier: GPL-3.0-or-later */
/* When were the GPUs at work, going by their power alone? */
#ifndef GPW_ENERGY_ACTIVITY_H
#define GPW_ENERGY_ACTIVITY_H

#include "energy/series.h"

struct gpw_stretch {
	struct gpw_interval span;
	double idle_w;
	double excess_j; /* the energy above idle */
	bool has_pause;	 /* it was joined from several */
};

/* In order of time. Zeroed, it is empty. */
struct gpw_stretches {
	struct gpw_stretch *v;
	size_t n, cap;
};

/* Finds none if the curve shows no clear rise. False: out of memory. */
bool gpw_find_stretches(const struct gpw_series *total, struct gpw_stretches *out);

/* Joins neighbours across pauses of up to longest_ns that are short beside the work around them. */
void gpw_stretches_join(struct gpw_stretches *stretches, int64_t longest_ns);

#endif

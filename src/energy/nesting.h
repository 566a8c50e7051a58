/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Ranges that nest, flattened so that on each thread the innermost one has the time. */
#ifndef GPW_ENERGY_NESTING_H
#define GPW_ENERGY_NESTING_H

#include "energy/attribution.h"
#include "energy/timeline.h"

struct gpw_ranges {
	struct gpw_activity *v;
	size_t n, cap;
};

/* Sorts the ranges and adds them to the timeline. False: out of memory. */
bool gpw_ranges_flatten(struct gpw_ranges *ranges, struct gpw_timeline *timeline);

#endif

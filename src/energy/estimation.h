/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Each part's energy from how power moves with the mix of parts. power-attribute(1) explains the
 * model. */
#ifndef GPW_ENERGY_ESTIMATION_H
#define GPW_ENERGY_ESTIMATION_H

#include "energy/attribution.h"
#include "energy/timeline.h"

struct gpw_timelines {
	struct gpw_timeline *v;
	size_t n, cap;
};

/* Shares in their order of listing, whose estimates are NAN. */
struct gpw_ranking {
	struct gpw_share *parts;
	size_t count;
	size_t part_limit; /* above every part's number */
	struct gpw_share idle;
	struct gpw_share other; /* the sum of the parts from `listed` on */
	size_t listed;
};

/* Fills in the estimates that are tight enough to give. False: out of memory. */
bool gpw_estimate_shares(struct gpw_timelines *timelines, struct gpw_ranking *ranking);

#endif

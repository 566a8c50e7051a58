/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A log's mean power over its whole length, coarse enough to keep where its rows are not. */
#ifndef GPW_STORE_PROFILE_H
#define GPW_STORE_PROFILE_H

#include "energy/series.h"

#define GPW_PROFILE_BIN_NS (10 * GPW_NS_PER_S)

struct gpw_profile_bin {
	int64_t start_ns;
	double sum_w, readings; /* once finished, of this bin and all before it */
};

/* A zeroed profile is empty. */
struct gpw_profile {
	GPW_ARRAY(struct gpw_profile_bin) bins;
	struct gpw_profile_bin open;
	double least_w; /* of the bins' means, once finished */
};

/* Files the open bin, and opens the one for this time. False: out of memory. */
bool gpw_profile_move(struct gpw_profile *p, int64_t t_ns);

static inline bool gpw_profile_add(struct gpw_profile *p, int64_t t_ns, double w)
{
	if ((uint64_t)(t_ns - p->open.start_ns) >= GPW_PROFILE_BIN_NS && !gpw_profile_move(p, t_ns))
		return false;
	p->open.sum_w += w;
	p->open.readings++;
	return true;
}

/* Call once, after the last reading. False: out of memory. */
bool gpw_profile_finish(struct gpw_profile *p);

/* The mean reading in the bins that touch the interval; NAN if they have none. */
double gpw_profile_mean_w(const struct gpw_profile *p, struct gpw_interval in);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Where the joules went. Parts (kernels, classes or ranges) are numbers here; the caller keeps
 * their names. Make a timeline for each power curve, add what ran on it in any order, and solve.
 */
#ifndef GPW_ENERGY_ATTRIBUTION_H
#define GPW_ENERGY_ATTRIBUTION_H

#include "base/error.h"
#include "energy/series.h"

enum gpw_attribution_mode {
	/* Each sampling interval's energy is split by time share. */
	GPW_ATTRIBUTE_KERNELS,
	/* The curve is integrated over each range. On one thread the innermost takes the time. */
	GPW_ATTRIBUTE_RANGES,
};

/* One call of a part. What lies outside the timeline is left out. */
struct gpw_activity {
	size_t part; /* numbered densely from 0 */
	int64_t start_ns, end_ns;
	uint64_t thread; /* any number that tells threads apart; for ranges only */
};

#define GPW_PART_OTHER (SIZE_MAX - 1)
#define GPW_PART_IDLE SIZE_MAX

struct gpw_share {
	size_t part;
	uint64_t calls;	    /* those that touch their timeline */
	double busy_s;	    /* time that overlaps is shared, so the shares sum to the timelines' */
	double allocated_j; /* the shares sum to total_j */
	double estimated_j, low_j, high_j; /* NAN unless the 95% interval is within 10% */
	double overlapped_s;		   /* of busy_s, while another part or call ran too */
};

/* free(shares.v) ends it. */
struct gpw_attribution_result {
	/* The parts by falling allocated_j; then GPW_PART_OTHER, if any is left; then
	 * GPW_PART_IDLE. */
	GPW_ARRAY(struct gpw_share) shares;
	double total_j;
	/* 90% of the busy time is in parts with an estimate, or ranges too long to need one. */
	bool separable;
	double overlap_share; /* of the busy time, if that withheld the estimates; else 0 */
};

struct gpw_attribution;

/* NULL: out of memory. */
struct gpw_attribution *gpw_attribution_new(enum gpw_attribution_mode mode);
void gpw_attribution_free(struct gpw_attribution *a);

/*
 * Copies a curve of two points or more, clipped to the window. Timelines are numbered from 0 as
 * they are added. Ranges that span several GPUs want one timeline, on the sum of their curves.
 */
GPW_MUST_USE int gpw_attribution_add_timeline(struct gpw_attribution *a,
					      const struct gpw_series *curve,
					      struct gpw_error *err);

/* Keeps 16 bytes for a kernel, and 32 for a range. */
GPW_MUST_USE int gpw_attribution_add(struct gpw_attribution *a, size_t timeline,
				     const struct gpw_activity *activity, struct gpw_error *err);

/* For a caller that knows that a part's power is not one wattage, or that time is missing. */
void gpw_attribution_withhold(struct gpw_attribution *a);

/*
 * Lists the `top` largest parts, or all for 0; that choice changes no figure. Call it once, with
 * GSL's error handler off.
 */
GPW_MUST_USE int gpw_attribution_solve(struct gpw_attribution *a, size_t top,
				       struct gpw_attribution_result *out, struct gpw_error *err);

#endif

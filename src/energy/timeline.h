/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What ran under one power curve, and a sweep that shares its time and energy out. */
#ifndef GPW_ENERGY_TIMELINE_H
#define GPW_ENERGY_TIMELINE_H

#include "energy/series.h"

/* A stretch in which a part runs. There may be tens of millions, so it is kept small. */
struct gpw_stretch {
	uint32_t start_ns; /* from the start of its bin */
	uint32_t part;
	int64_t end_ns;
};

struct gpw_bin {
	struct gpw_stretch *v;
	size_t n, cap;
};

struct gpw_timeline {
	struct gpw_series curve;
	/* By start, 2^32 ns each. Sorting them one by one needs little spare memory. */
	struct gpw_bin *bins;
	size_t bin_count;
	bool sorted;
};

/* Copies the curve, which has two points or more. False: out of memory. */
bool gpw_timeline_init(struct gpw_timeline *t, const struct gpw_series *curve);
void gpw_timeline_free(struct gpw_timeline *t);

static inline struct gpw_interval gpw_timeline_span(const struct gpw_timeline *t)
{
	return (struct gpw_interval){ t->curve.v[0].t_ns, t->curve.v[t->curve.n - 1].t_ns };
}

/* Keeps what lies under the curve. False: out of memory. */
bool gpw_timeline_add(struct gpw_timeline *t, uint32_t part, struct gpw_interval when);

struct gpw_usage {
	double seconds, joules;
	double overlapped_s; /* of those seconds, while something else ran too */
};

struct gpw_running {
	int64_t end_ns;
	uint32_t part;
	struct gpw_usage credited; /* the sweep's `each` when this was last credited */
};

/* Set the first four members and zero the rest; free(running.v) ends it. */
struct gpw_sweep {
	struct gpw_timeline *timeline;
	bool follow_slope; /* else power is flat at its mean between two points */
	const uint32_t *account_of_part;
	struct gpw_usage *accounts; /* the first is for idle time */

	size_t point, bin, next; /* where it is on the curve, and among the stretches */
	GPW_ARRAY(struct gpw_running) running; /* a heap, with the first to end on top */
	/* The share of a stretch that ran all along, so that a step need not visit each. */
	struct gpw_usage each;
};

/* Goes on to a later point of the curve, adding to the accounts. False: out of memory. */
bool gpw_sweep_to(struct gpw_sweep *s, size_t point);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The integral of a whole log, kept without its samples, for comparing with an energy counter. */
#ifndef GPW_ENERGY_STREAM_H
#define GPW_ENERGY_STREAM_H

#include "energy/series.h"

/*
 * As PowerX has it, readings that share a stamp are not averaged but taken from least to greatest.
 * A zeroed integral is empty.
 */
struct gpw_stream_integral {
	uint64_t count;
	bool disordered; /* a time went back, which voids the rest */
	struct gpw_point first, last;
	double least_w;	   /* at last.t_ns, where last.w is the greatest */
	double before_w;   /* the greatest at the stamp before */
	int64_t before_ns; /* that stamp */
	double settled_j;  /* up to that stamp */
};

void gpw_stream_add(struct gpw_stream_integral *s, struct gpw_point reading);
double gpw_stream_energy_j(const struct gpw_stream_integral *s);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An energy counter's change over a window, and how far that may be off. */
#ifndef GPW_ENERGY_COUNTER_H
#define GPW_ENERGY_COUNTER_H

#include "energy/series.h"

/* The errors add up to a 95% half-width. */
struct gpw_counter_change {
	double energy_j;
	double sampling_j; /* from an edge that falls between two readings */
	double timing_j;   /* from stamps that were cut down to the second, or else from stale
			      readings */
};

/* `counter` has joules in place of watts. It and `power` bracket the window. */
struct gpw_counter_change gpw_counter_change(const struct gpw_series *counter,
					     const struct gpw_series *power,
					     struct gpw_interval window, bool has_whole_seconds);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The times before a device's lines are those of their printing. This tells whether each was
 * printed as it was read, or in a bunch, from a buffer or a finished log.
 */
#ifndef GPW_TELEMETRY_PACE_H
#define GPW_TELEMETRY_PACE_H

#include "base/instant.h"

/* A sampler sleeps, or waits for its query, at least this long before a tick's first line. */
#define GPW_LEAST_PAUSE_NS (GPW_NS_PER_S / 200)

struct gpw_printing {
	int64_t ns;	 /* by the prefix's own clock; 0 if it has none */
	uint32_t pauses; /* between the lines of its host so far */
};

/* Zeroed, it is the state before the first row. */
struct gpw_pace {
	struct gpw_printing last;
	uint64_t steps, hurried; /* the second came without a pause */
	uint64_t bunch;		 /* hurried steps since the last other one */
	uint64_t bunched; /* those of earlier bunches that whole-second stamps do not explain */
	int64_t total_ns, longest_ns;
	bool has_fine_stamps;
};

/* Takes a row. Unless it `follows` the last one, the step to it does not count. */
void gpw_pace_add(struct gpw_pace *pace, struct gpw_printing at, bool follows);
bool gpw_pace_is_bunched(const struct gpw_pace *pace);
bool gpw_pace_fits_period(const struct gpw_pace *pace, double period_s);

#endif

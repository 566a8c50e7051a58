/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Two long ordered runs of one GPU's rows that cover the same time: a clock step, or two logs
 * joined. */
#ifndef GPW_STORE_OVERLAP_H
#define GPW_STORE_OVERLAP_H

#include "energy/readings.h"

struct gpw_ordered_run {
	size_t first, end; /* among the kept rows */
	int64_t start_ns;
};

/* Follows one GPU's rows in the order of the log. A zeroed tracker is ready. */
struct gpw_run_tracker {
	int64_t previous_ns;
	uint64_t length; /* of the current run, counting the rows that were not kept */
	int direction;	 /* 1 if its times rise, -1 if they fall, 0 until they move */
	size_t first;	 /* where its kept rows start */
	bool went_back;	 /* some row was earlier than the one before */
	GPW_ARRAY(struct gpw_ordered_run) long_runs;
};

/* Call for each row, before it is added to `kept`. False: out of memory. */
bool gpw_run_tracker_step(struct gpw_run_tracker *t, const struct gpw_readings *kept, int64_t t_ns);

/* Sets `overlaps` in the rows, which are still in the order of the log. False: out of memory. */
bool gpw_run_tracker_finish(struct gpw_run_tracker *t, struct gpw_readings *kept);

#endif

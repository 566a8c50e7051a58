/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a trace's own numbers show to be wrong with it: lost dispatches, and impossible times. */
#ifndef GPW_JUDGE_DISPATCHES_H
#define GPW_JUDGE_DISPATCHES_H

#include <gpw/kernels.h>

#include "base/findings.h"

/* Zeroed, it is empty. */
struct gpw_dispatches {
	struct gpw_names process_keys, queue_keys;
	GPW_ARRAY(struct gpw_traced_process) processes;
	GPW_ARRAY(struct gpw_traced_queue) queues;
	struct gpw_buffer key;
	struct gpw_pool pool;
};

/* Takes kernels in any order. False: out of memory. */
bool gpw_dispatches_add(struct gpw_dispatches *d, const struct gpw_kernel *kernel);
void gpw_dispatches_free(struct gpw_dispatches *d);

/* How many ids are absent between each process's first and last, if that is over 1%; else 0. */
uint64_t gpw_dispatches_lost(const struct gpw_dispatches *d, const char **source);

/* Reports each queue whose longest kernel spans many of its others. True if there is one. */
bool gpw_dispatches_check_times(const struct gpw_dispatches *d, struct gpw_findings *findings);

#endif

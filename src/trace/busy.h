/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * How long each device ran any kernel at all. Kernels overlap and come in any order, so the exact
 * answer needs a sort; this one keeps sorted runs in a spool, and so needs little memory.
 */
#ifndef GPW_TRACE_BUSY_H
#define GPW_TRACE_BUSY_H

#include "base/array.h"
#include "io/spool.h"

struct gpw_busy_span {
	size_t device;
	int64_t start_ns, end_ns;
};

/* A zeroed set is empty. */
struct gpw_busy {
	GPW_ARRAY(struct gpw_busy_span) batch, sorted;
	GPW_ARRAY(uint32_t) places; /* for each device, while a batch is sorted */
	size_t devices;
	GPW_ARRAY(uint64_t) run_ends; /* offsets in the spool */
	struct gpw_spool spool;
};

/* For gpw_busy_add(). */
GPW_MUST_USE int gpw_busy_make_room(struct gpw_busy *busy, struct gpw_error *err);

static inline GPW_MUST_USE int gpw_busy_add(struct gpw_busy *busy, struct gpw_busy_span span,
					    struct gpw_error *err)
{
	if (busy->batch.n == busy->batch.cap && gpw_busy_make_room(busy, err) < 0)
		return -1;
	busy->devices = GPW_MAX(busy->devices, span.device + 1);
	busy->batch.v[busy->batch.n++] = span;
	return 0;
}

/* Adds each device's time to union_ns[device]. */
GPW_MUST_USE int gpw_busy_total(struct gpw_busy *busy, int64_t *union_ns, struct gpw_error *err);
void gpw_busy_free(struct gpw_busy *busy);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A trace's statistics by kernel name, and its busy time by device. */
#ifndef GPW_TRACE_SUMMARY_H
#define GPW_TRACE_SUMMARY_H

#include <gpw/kernels.h>

#include "base/names.h"
#include "base/pool.h"
#include "trace/busy.h"

struct gpw_kernel_stats {
	const char *name;
	int64_t calls, total_ns, min_ns, max_ns;
	double squares_ns2; /* of the differences from the mean */
};

struct gpw_device_stats {
	const char *name; /* such as "GPU 3 on node1" */
	int64_t calls, sum_ns, union_ns;
};

/* A zeroed summary is empty. */
struct gpw_summary {
	GPW_ARRAY(struct gpw_kernel_stats) kernels;
	GPW_ARRAY(struct gpw_device_stats) devices;
	int64_t total_ns;

	struct gpw_names kernel_names, device_keys;
	struct gpw_buffer key;
	struct gpw_pool pool;
	struct gpw_busy busy;
};

GPW_MUST_USE int gpw_summary_add(struct gpw_summary *summary, const struct gpw_kernel *kernel,
				 struct gpw_error *err);

/* Works out the unions, and puts the largest total first. Nothing may be added after. */
GPW_MUST_USE int gpw_summary_finish(struct gpw_summary *summary, struct gpw_error *err);
void gpw_summary_free(struct gpw_summary *summary);

double gpw_kernel_mean_ns(const struct gpw_kernel_stats *stats);
/* Over calls - 1, as rocprofv3 has it; 0 for one call. */
double gpw_kernel_stddev_ns(const struct gpw_kernel_stats *stats);

#endif

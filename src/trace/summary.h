/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A trace's statistics by kernel name, and its busy time by device. */
#ifndef GPW_TRACE_SUMMARY_H
#define GPW_TRACE_SUMMARY_H

#include <gpw/kernels.h>

#include "base/names.h"
#include "trace/busy.h"

struct gpw_kernel_stats {
	const char *name;
	int64_t calls, total_ns, min_ns, max_ns;
	double mean_ns;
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

	struct gpw_names kernel_names, device_names;
	const char *source;
	GPW_ARRAY(size_t) tagged; /* for each tag of that source, 1 + its kernel's number; or 0 */
	GPW_ARRAY(size_t) device_at; /* for each place that the reader has named */
	struct gpw_busy busy;
};

/* Reads to the end, passing over ranges. The largest total comes first. Free it after a failure
 * too. */
GPW_MUST_USE int gpw_summary_read(struct gpw_summary *summary, struct gpw_kernels *kernels,
				  struct gpw_error *err);
void gpw_summary_free(struct gpw_summary *summary);

/* Over calls - 1, as rocprofv3 has it; 0 for one call. */
double gpw_kernel_stddev_ns(const struct gpw_kernel_stats *stats);

#endif

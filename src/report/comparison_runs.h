/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Which runs may be compared. The gate and the sweeps share these rules. */
#ifndef GPW_REPORT_COMPARISON_RUNS_H
#define GPW_REPORT_COMPARISON_RUNS_H

#include "report/comparison.h"

/* The run's labels and its number of GPUs, which counts as the label "gpus". */
void gpw_put_configuration(struct gpw_buffer *out, const struct gpw_entry *e, const char *ignored);

/* What labels do not show: "method", "unit of work" or "kind of device". NULL if the two were
 * measured alike. */
const char *gpw_measuring_difference(const struct gpw_entry *a, const struct gpw_entry *b);
/* True if one has over 25% more input or output tokens per request. */
bool gpw_tokens_differ(const struct gpw_entry *a, const struct gpw_entry *b);
/* Fails if two runs of one configuration differ in either way. */
GPW_MUST_USE int gpw_check_alike(const struct gpw_entry *a, const struct gpw_entry *b,
				 struct gpw_error *err);

/* Returns -1. */
GPW_MUST_USE int gpw_fail_no_metric(struct gpw_error *err, const struct gpw_entry *e,
				    const char *metric);

/* The mean power of the GPUs that the metric is about. NAN unless it is power times time. */
double gpw_power_behind_w(const struct gpw_entry *e, const char *metric);

/* These fail if the arms share some, but not all. */
GPW_MUST_USE int gpw_check_shared_files(const struct gpw_entries arms[GPW_ARMS],
					struct gpw_error *err);
GPW_MUST_USE int gpw_check_shared_runs(const struct gpw_entries arms[GPW_ARMS],
				       struct gpw_error *err);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What one log is and holds. Memory grows with its devices, and not with its length. */
#ifndef GPW_TELEMETRY_DESCRIBE_H
#define GPW_TELEMETRY_DESCRIBE_H

#include "telemetry/log.h"

#define GPW_SAMPLE_STATUSES (GPW_SAMPLE_READ_ERROR + 1)

struct gpw_extent {
	uint64_t stamps; /* rows with a time; first_ns and last_ns mean nothing without one */
	int64_t first_ns, last_ns;
};

struct gpw_described_device {
	const char *name; /* "gpu", or "host/gpu"; "" for the rows that name no device */
	enum gpw_kind kind;
	uint64_t rows, readings;
	struct gpw_extent extent;
	int64_t previous_ns;
	int64_t longest_step_ns;
	double least_w, most_w; /* NAN without a reading */
};

/* A zeroed description is empty. */
struct gpw_description {
	struct gpw_log_info info;
	struct gpw_extent extent;
	struct gpw_tally statuses[GPW_SAMPLE_STATUSES];
	GPW_ARRAY(struct gpw_described_device) devices; /* in natural order */
	struct gpw_names names;
};

/* Reads the whole log. Free the description even after a failure. */
GPW_MUST_USE int gpw_describe(struct gpw_description *d, const struct gpw_log_request *request,
			      const struct gpw_options *options, struct gpw_error *err);
void gpw_description_free(struct gpw_description *d);

/* The mean step, which whole-second stamps do not hide as they hide the median. NAN if none. */
double gpw_extent_period_s(const struct gpw_extent *extent);

#endif

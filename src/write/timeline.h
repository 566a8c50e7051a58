/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A trace and its power logs, streamed into one file for the Perfetto UI. */
#ifndef GPW_WRITE_TIMELINE_H
#define GPW_WRITE_TIMELINE_H

#include <gpw/kernels.h>

#include "base/findings.h"
#include "base/options.h"
#include "io/output.h"

/* The logs are options->power_logs, if any; what is found in them goes to `findings`. */
GPW_MUST_USE int gpw_write_timeline(struct gpw_output *out, struct gpw_kernels *kernels,
				    const struct gpw_options *options,
				    struct gpw_findings *findings, struct gpw_error *err);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The run's trace, on the wall clock. */
#ifndef GPW_WINDOW_TRACED_H
#define GPW_WINDOW_TRACED_H

#include <gpw/kernels.h>

#include "base/findings.h"
#include "discover/inputs.h"

struct gpw_trace_walk {
	const struct gpw_options *options;
	const struct gpw_run_inputs *inputs;
	int (*visit)(void *context, const struct gpw_kernel *kernel, struct gpw_error *err);
	void *context;
	struct gpw_findings *findings; /* gets the readers' findings; may be NULL */
};

/* Visits every kernel and range of the run's traces. Fails if they cannot be put on the wall clock.
 */
GPW_MUST_USE int gpw_trace_walk(const struct gpw_trace_walk *walk, struct gpw_error *err);

#endif

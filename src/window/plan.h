/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The windows in which a run is to be judged: one, those of a sweep, or those of a list. */
#ifndef GPW_WINDOW_PLAN_H
#define GPW_WINDOW_PLAN_H

#include "window/window.h"

struct gpw_named_span {
	const char *name;
	struct gpw_interval span;
};

/* A zeroed plan is empty. */
struct gpw_plan {
	const struct gpw_options *options;
	const struct gpw_run_inputs *inputs;

	GPW_ARRAY(struct gpw_window) windows;
	/* Those of --windows, which may be a million, and all borrow from windows.v[0]. */
	GPW_ARRAY(struct gpw_named_span) spans;
};

/* Free the plan even after a failure. */
GPW_MUST_USE int gpw_plan_make(struct gpw_plan *plan, const struct gpw_run_inputs *inputs,
			       const struct gpw_options *options, struct gpw_error *err);
void gpw_plan_free(struct gpw_plan *plan);

size_t gpw_plan_window_count(const struct gpw_plan *plan);

/* Borrowed from the plan. */
struct gpw_window gpw_plan_window(const struct gpw_plan *plan, size_t index);

/* Fills plan->spans from the file of --windows. */
GPW_MUST_USE int gpw_plan_read_spans(struct gpw_plan *plan, struct gpw_file list,
				     struct gpw_window *shared, struct gpw_error *err);

#endif

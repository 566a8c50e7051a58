/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The windows in which a run is to be judged: one, those of a sweep, or those of a list. */
#ifndef GPW_WINDOW_PLAN_H
#define GPW_WINDOW_PLAN_H

#include "window/window.h"

struct gpw_named_span {
	const char *name;
	struct gpw_interval span;
	double work; /* 0 for none of its own */
	const char *doubt;
	size_t first_label, labels; /* in the plan's; none means the shared window's */
};

/* A zeroed plan is empty. */
struct gpw_plan {
	const struct gpw_options *options;
	const struct gpw_run_inputs *inputs;

	GPW_ARRAY(struct gpw_window) windows;
	/* Those of a list or of stretches, which may be a million. All borrow from windows.v[0]. */
	GPW_ARRAY(struct gpw_named_span) spans;
	GPW_ARRAY(struct gpw_label) labels;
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

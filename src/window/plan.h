/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From a command's operands and options to the logs to read and the windows to judge. */
#ifndef GPW_WINDOW_PLAN_H
#define GPW_WINDOW_PLAN_H

#include "discover/folder.h"
#include "window/window.h"

struct gpw_named_span {
	const char *name;
	struct gpw_interval span;
};

/* A zeroed plan is empty. It must stay where it is, since results point into it. */
struct gpw_plan {
	struct gpw_options options; /* the caller's, with what the folder adds */
	struct gpw_strings logs;
	const char *run;  /* the folder, or NULL */
	const char *host; /* of a job's only node, or NULL */
	struct gpw_folder folder;

	GPW_ARRAY(struct gpw_window) windows;
	/* Those of --windows, which may be a million, and all borrow from windows.v[0]. */
	GPW_ARRAY(struct gpw_named_span) spans;
};

/* Free the plan even after a failure. */
GPW_MUST_USE int gpw_plan_make(struct gpw_plan *plan, const char *const *paths, size_t count,
			       const struct gpw_options *options, struct gpw_error *err);
void gpw_plan_free(struct gpw_plan *plan);

size_t gpw_plan_window_count(const struct gpw_plan *plan);

/* Borrowed from the plan. */
struct gpw_window gpw_plan_window(const struct gpw_plan *plan, size_t index);

/* Fills plan->spans from the file of --windows. */
GPW_MUST_USE int gpw_plan_read_spans(struct gpw_plan *plan, struct gpw_window *shared,
				     struct gpw_error *err);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The analysis as the tools see it. */
#ifndef GPW_RUN_ANALYSIS_H
#define GPW_RUN_ANALYSIS_H

#include "run/result.h"

struct gpw_analysis {
	struct gpw_window window;
	struct gpw_store store;
	struct gpw_snapshots snapshots;
	struct gpw_result result;
	bool judged;
};

/* Makes a->result, in a zeroed analysis, the invalid result that stands for a failure. */
GPW_MUST_USE int gpw_analysis_from_failure(struct gpw_analysis **out,
					   const struct gpw_error *failure,
					   const struct gpw_options *options,
					   struct gpw_error *err);

#endif

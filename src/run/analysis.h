/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The analysis of one run, as the tools see it. */
#ifndef GPW_RUN_ANALYSIS_H
#define GPW_RUN_ANALYSIS_H

#include "powerx/package.h"

struct gpw_analysis {
	const struct gpw_options *options;
	struct gpw_run_inputs inputs;
	struct gpw_plan plan;
	struct gpw_package package;
	struct gpw_store store;
	struct gpw_snapshots snapshots;

	/* Of the last gpw_analysis_next(). */
	size_t judged;
	struct gpw_window window;
	struct gpw_result result;
};

/* gpw_analysis_open(), for operands that may lie in archives. */
GPW_MUST_USE int gpw_analysis_open_files(struct gpw_analysis **out,
					 const struct gpw_files *operands,
					 const struct gpw_options *options, struct gpw_error *err);

/* The same for a run of a batch. `matched` may be NULL, and must outlive the analysis. */
GPW_MUST_USE int gpw_analysis_open_found(struct gpw_analysis **out, struct gpw_file run,
					 const struct gpw_matched *matched,
					 const struct gpw_options *options, struct gpw_error *err);

/*
 * PowerX counts a file that it could not write among a run's reasons. This makes the failure one of
 * the current result's, unless memory ran out.
 */
GPW_MUST_USE int gpw_analysis_add_failure(struct gpw_analysis *a, enum gpw_code code,
					  struct gpw_error *failure);

/* An analysis whose `result`, with no further call, is an invalid one that tells of the failure. */
GPW_MUST_USE int gpw_analysis_from_finding(struct gpw_analysis **out, enum gpw_code code,
					   const struct gpw_error *failure,
					   const struct gpw_options *options,
					   struct gpw_error *err);

/* The same for an AgentX run on several nodes, to which srt-slurm offered no folder for windows. */
GPW_MUST_USE int gpw_analysis_without_contract(struct gpw_analysis **out,
					       const struct gpw_options *options,
					       struct gpw_error *err);

/* The same, as PowerX reports an error of its own. Close either even after a failure. */
GPW_MUST_USE int gpw_analysis_from_failure(struct gpw_analysis **out,
					   const struct gpw_error *failure,
					   const struct gpw_options *options,
					   struct gpw_error *err);

#endif

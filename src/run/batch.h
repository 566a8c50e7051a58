/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Analyses every run under some paths, on several threads, and hands over their text in order. */
#ifndef GPW_RUN_BATCH_H
#define GPW_RUN_BATCH_H

#include "run/analysis.h"

#define GPW_MAX_WORKERS 256

/* Counts results: a run has one for each of its windows. */
struct gpw_run_tally {
	uint64_t runs, results, invalid;
	uint64_t warned;				   /* valid, with a warning */
	uint64_t with_code[GPW_ERROR + 1][GPW_CODE_COUNT]; /* by severity */
};

struct gpw_batch_run {
	const char *name;     /* as gpw_found_run has it */
	uint64_t number;      /* from 1, among the runs of all shards */
	double progress;      /* a rough share of the walk that is done, from 0 to 1 */
	struct gpw_span text; /* what `put` made of its results */
	bool is_unread;	      /* it stands for a folder, archive or link that could not be read */
};

struct gpw_batch {
	const struct gpw_strings *paths; /* folders and archives */
	const char *match;		 /* the pattern that makes the runs, or NULL */
	const struct gpw_options *options;
	size_t workers;		/* 0 means 1 */
	uint64_t shard, shards; /* shard is from 0; no shards means all runs */

	/*
	 * Adds text, or any bytes, for a->result. It is called for each window, on several threads
	 * at once. A run that cannot be analysed comes as an invalid result.
	 */
	void (*put)(const void *context, struct gpw_buffer *out, const struct gpw_analysis *a);
	/* Called for each run in path order, on the caller's thread. -1 ends the batch. */
	int (*take)(void *context, const struct gpw_batch_run *run, struct gpw_error *err);
	void *context;

	struct gpw_run_tally tally; /* of the runs handed to `take` */
};

/* A bad run or archive is no failure. A path that is absent is, and so is finding no run at all. */
GPW_MUST_USE int gpw_batch_run(struct gpw_batch *batch, struct gpw_error *err);

#endif

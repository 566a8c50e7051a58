/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The runs of --match, each with its labels and its files. */
#ifndef GPW_RUN_MATCHING_H
#define GPW_RUN_MATCHING_H

#include "discover/walk.h"

/* The runs that a batch wants are given their files; the others are only counted. */
struct gpw_match_request {
	const char *pattern;
	const struct gpw_strings *roots;
	const struct gpw_options *options;
	bool (*wants)(void *context, const char *name);
	/* It may take over *run->matched, by zeroing it. */
	int (*visit)(void *context, const struct gpw_found_run *run, struct gpw_error *err);
	void *context;
};

/* Free the pattern even after a failure. */
GPW_MUST_USE int gpw_match_parse(struct gpw_pattern *pattern, const char *text,
				 struct gpw_error *err);

/* As gpw_walk(). Also fails for a pattern that is malformed. */
GPW_MUST_USE int gpw_match_runs(const struct gpw_match_request *request, struct gpw_error *err);

#endif

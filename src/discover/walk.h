/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds the runs in folders and archives, in path order. */
#ifndef GPW_DISCOVER_WALK_H
#define GPW_DISCOVER_WALK_H

#include "discover/inputs.h"
#include "discover/mounts.h"
#include "discover/pattern.h"

/* Lent for the length of a call. */
struct gpw_found_run {
	struct gpw_archive *archive; /* what it lies in; NULL for the file system */
	const char *root, *path;
	const char *name; /* its path from the walk's only root, or its whole path among several */
	double progress;  /* a rough share of the walk that is done with it, from 0 to 1 */

	/* A folder or archive that cannot be read stands for the runs that it may hold. */
	const struct gpw_error *failure;
	bool is_bad_archive;
	bool is_absent;	  /* a dead link, or the like */
	bool is_unpaired; /* the failure is that its files were not found */

	struct gpw_matched *matched; /* with a pattern, its labels; else NULL */
};

/* Fails for a root that is neither folder nor archive, for lack of memory, or if `visit` does. */
GPW_MUST_USE int gpw_walk(const struct gpw_strings *roots, const struct gpw_options *options,
			  int (*visit)(void *context, const struct gpw_found_run *run,
				       struct gpw_error *err),
			  void *context, struct gpw_error *err);

/*
 * The same, but the runs are the files and folders whose path from a root matches. No other folder
 * is listed than those that lead to one. The archives that it opens are added to `mounts`, if any.
 */
GPW_MUST_USE int gpw_walk_matches(const struct gpw_strings *roots,
				  const struct gpw_pattern *pattern, struct gpw_mounts *mounts,
				  int (*visit)(void *context, const struct gpw_found_run *run,
					       struct gpw_error *err),
				  void *context, struct gpw_error *err);

/* True if `path`, which need not exist yet, really lies under `root`. */
bool gpw_walk_may_reach(const char *root, const char *path);

#endif

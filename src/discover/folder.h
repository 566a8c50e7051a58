/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a run's folder holds, told by content and convention. */
#ifndef GPW_DISCOVER_FOLDER_H
#define GPW_DISCOVER_FOLDER_H

#include "base/findings.h"
#include "io/file.h"

/* A file that could not be read, and so may be of any kind. */
struct gpw_unreadable {
	const char *path, *cause;
};

/* A file or subfolder that gives no samples, and why that is harmless or a doubt. */
struct gpw_passed_over {
	const char *path, *reason;
};

/* A zeroed folder is empty. Paths start with the folder's own. */
struct gpw_folder {
	struct gpw_files logs;	   /* one for each host */
	struct gpw_files results;  /* benchmark JSON, AIPerf summaries or MLPerf detail logs */
	struct gpw_files commands; /* power-record's command.json, one for each host */
	bool is_of_nodes;	   /* the first of those is of a job's node */
	struct gpw_file power_dir; /* a PowerX package, which stands in for the logs */
	const char *logs_root;
	struct gpw_file roles;
	struct gpw_unreadable unreadable; /* the first such file; its path is NULL if none */
	/* Not filled in a walk. It has files too that a later stage may use, such as an identity.
	 */
	GPW_ARRAY(struct gpw_passed_over) passed_over;
	size_t unlisted; /* harmless ones beyond those */

	/* For a walk over many: is this a run, and which subfolders are parts of it? */
	bool is_run;
	struct gpw_strings parts;
	bool holds_runs; /* some subfolder has both a log and a result */

	struct gpw_findings findings;
	struct gpw_pool pool;
};

/*
 * Adds what the folder at `place` holds. In a walk over many, one that is plainly no run is not
 * looked into. Free the folder even after a failure.
 */
GPW_MUST_USE int gpw_folder_scan(struct gpw_folder *folder, struct gpw_file place, bool in_walk,
				 const struct gpw_options *options, struct gpw_error *err);
void gpw_folder_free(struct gpw_folder *folder);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the parts of gpw_folder_scan() share. */
#ifndef GPW_DISCOVER_FOLDER_SCAN_H
#define GPW_DISCOVER_FOLDER_SCAN_H

#include "discover/conventions.h"
#include "discover/folder.h"
#include "discover/sniff.h"
#include "io/file.h"

struct gpw_scan {
	struct gpw_folder *folder;
	const struct gpw_options *options;
	struct gpw_pool *pool; /* the folder's */
	struct gpw_file place;
	bool in_walk;
	bool ran_together; /* its subfolders' recorded commands did, which makes them one job */
	/* The system's failure in a look that answers only yes or no. It fails the scan. */
	struct gpw_error *failure;
};

/* A path in or under the folder that is scanned. */
static inline struct gpw_file gpw_scan_file(const struct gpw_scan *s, const char *path)
{
	return gpw_file_at(s->place, path);
}

/* The files of one folder and of the subfolders that belong to it. Zeroed, it is empty. */
struct gpw_contents {
	GPW_ARRAY(struct gpw_sniffed) files; /* of interest */
	GPW_ARRAY(struct gpw_unreadable) unreadable;
	struct gpw_strings others;
	GPW_ARRAY(struct gpw_passed_over)
	explained;		       /* links, pipes and subfolders that need no second look */
	struct gpw_strings deeper;     /* subfolders below those that a run may have */
	struct gpw_strings subfolders; /* the folder's own */
	struct gpw_strings adopted;    /* at any depth, with or without a file of interest */
};

/* folder_contents.c */

/* Adds what lies in one folder. Free the contents even after a failure. */
GPW_MUST_USE int gpw_contents_read(struct gpw_contents *c, const struct gpw_scan *s,
				   const char *path, struct gpw_error *err);
/* False: out of memory. */
bool gpw_contents_explain(struct gpw_contents *c, const char *path, const char *reason);
/* Adds all but the subfolders. False: out of memory. */
bool gpw_contents_add(struct gpw_contents *to, const struct gpw_contents *from);
void gpw_contents_free(struct gpw_contents *c);

bool gpw_contents_have(const struct gpw_contents *c, enum gpw_file_kind kind);
/* A log, or a marker that stands for one. */
bool gpw_contents_have_telemetry(const struct gpw_contents *c);

/* Takes a look's result, and keeps its failure if that is the system's. Returns rc. */
int gpw_scan_look(const struct gpw_scan *s, int rc, const struct gpw_error *err);
/* True if the folder has a JSON file of this name in which `key` has this text. */
bool gpw_scan_file_says(const struct gpw_scan *s, const char *folder, const char *name,
			const char *key, const char *text);
bool gpw_scan_is_named(const char *path, const char *name);

/* folder_parts.c */

/* Adds the contents of the subfolders that are parts of the run, and not runs of their own. */
GPW_MUST_USE int gpw_scan_adopt_subfolders(const struct gpw_scan *s, struct gpw_contents *c,
					   struct gpw_error *err);
/* True if power-record's command.json there is of a job's node: its folder has its host's name. */
bool gpw_scan_is_node(const struct gpw_scan *s, const char *command);
bool gpw_scan_ran_together(const struct gpw_scan *s, const struct gpw_contents *c);
/* Quick guesses, from one subfolder: are they a job's nodes? May they be hosts and results? */
bool gpw_scan_is_job(const struct gpw_scan *s, const struct gpw_contents *c);
bool gpw_scan_may_be_hosts(const struct gpw_scan *s, const struct gpw_contents *c);

/* folder_package.c */

/* Sets the folder's power_dir and logs_root, if it has a package. False: out of memory. */
bool gpw_scan_find_package(const struct gpw_scan *s, const char *path, struct gpw_contents *c);
/* Adds the results that lie under logs_root. */
GPW_MUST_USE int gpw_scan_find_package_results(const struct gpw_scan *s, struct gpw_contents *c,
					       struct gpw_error *err);

/* folder_logs.c */

/* Chooses the logs to read, and accounts for those that are copies or lesser views. */
void gpw_scan_choose_logs(const struct gpw_scan *s, const struct gpw_contents *c);

/* folder_names.c */

/* How a file's name stands to those of the chosen logs, the closest last. */
enum gpw_kinship {
	GPW_UNRELATED,
	GPW_OF_A_LOG,	 /* it has a log's stem, as node1.err has */
	GPW_LIKE_A_PEER, /* decode.csv beside prefill.csv */
	GPW_LIKE_A_TWIN, /* node2.csv beside node1.csv */
};

/* *log becomes the one that it is like. */
enum gpw_kinship gpw_scan_kinship(const struct gpw_scan *s, const char *path, const char **log);
/* True if a name such as node2 or decode says that it is a host's. */
bool gpw_is_named_for_host(struct gpw_span name);
/* For a file whose bytes cannot be seen: any sign of a host, of power or of a table will do. */
bool gpw_may_be_log_by_name(const char *path);
bool gpw_is_named_as_copy(const char *copy, const char *original);
/* The last component, up to its first dot. */
struct gpw_span gpw_bare_name(const char *path);

/* folder_search.c */

/* A search looks at only so much in all. The rest starts zeroed. */
struct gpw_search {
	const struct gpw_scan *scan;
	size_t entries, sniffed;
	bool met_known; /* a result, or a copy of a chosen log */
};

/* A log that is no copy of a chosen one, nor another run's, in a folder too deep or an archive; or
 * NULL. */
const char *gpw_search_for_log(struct gpw_search *search, const char *path);

/* folder_ledger.c */

/* Lists a file as not used, for a reason that makes that harmless. */
void gpw_scan_pass_over(const struct gpw_scan *s, const char *path, const char *reason);
/* Lists it as not used although it may be a host's log, and puts the total in doubt. */
void gpw_scan_doubt(const struct gpw_scan *s, const char *path, const char *reason,
		    const char *hint);
/* Once the logs and results are chosen, does the one or the other for everything else. */
void gpw_scan_account(const struct gpw_scan *s, const struct gpw_contents *c);

#endif

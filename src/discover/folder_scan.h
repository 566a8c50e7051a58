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
	const char *head;  /* see gpw_scan_find_head(); may be NULL */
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
	struct gpw_strings apart;      /* subfolders that are taken for other runs */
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
/*
 * The only subfolder that is a whole run, if another has no result and a log of the same time, as
 * when a job's first node keeps the result. Else NULL.
 */
const char *gpw_scan_find_head(const struct gpw_scan *s, const struct gpw_contents *c);
/* Doubts a run that may be one host of a job, each of whose folders got a copy of the result. */
void gpw_scan_check_neighbours(const struct gpw_scan *s);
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

/* folder_readings.c */

enum gpw_readings {
	GPW_READINGS_REPEATED, /* most of those of the one are in the other */
	GPW_READINGS_OF_ANOTHER_TIME,
	GPW_READINGS_DIFFER,
};

enum gpw_readings gpw_scan_compare(const struct gpw_scan *s, const char *path,
				   const struct gpw_files *logs);
/* True if every sample that is tried is in a chosen log. */
bool gpw_scan_is_made_from_chosen(const struct gpw_scan *s, const char *path);
/* Why an exporter's log cannot be another view of the chosen logs' GPUs, or NULL. */
const char *gpw_scan_tell_apart(const struct gpw_scan *s, const char *path);

/* folder_names.c */

/* How a file's name stands to those of the chosen logs. Bits, so that a rule can name several. */
enum gpw_kinship {
	GPW_OF_OTHER_THINGS = 1 << 0,	/* latency.csv */
	GPW_UNRELATED = 1 << 1,		/* x.dat */
	GPW_LIKE_ANY_LOG = 1 << 2,	/* see gpw_may_be_log_by_name() */
	GPW_LIKE_A_HOSTS_TEXT = 1 << 3, /* prefill.log beside node1.log, which may be a server's */
	GPW_LIKE_A_PEER = 1 << 4,	/* decode.csv beside prefill.csv */
	GPW_LIKE_A_TWIN = 1 << 5,	/* node2.csv beside node1.csv */
	GPW_AFTER_A_LOG = 1 << 6,	/* node1.csv.2 beside node1.csv */
	GPW_OF_A_LOG = 1 << 7,		/* node1.err or node1.csv.bak beside node1.csv */

	GPW_LIKE_A_LOG = GPW_LIKE_A_PEER | GPW_LIKE_A_TWIN,
	GPW_LIKE_A_HOSTS = GPW_LIKE_A_LOG | GPW_LIKE_A_HOSTS_TEXT,
	GPW_WITH_A_LOG = GPW_AFTER_A_LOG | GPW_OF_A_LOG,
};

/* What a word in a name may say that the file is, and so excuse it. */
enum gpw_excuse {
	GPW_SAYS_COPY,
	GPW_SAYS_LEFTOVER,
	GPW_SAYS_OTHER_MEASURE,
	GPW_SAYS_OTHER_OUTPUT,
	GPW_SAYS_OTHER_TOOL,
	GPW_SAYS_MODEL,
	GPW_SAYS_LOGS, /* of programs, for a folder */
};

#define GPW_NO_LOG ((struct gpw_span){ "", 0 })

/* True if the name has such a word, whole, and the name of the log does not have it. */
bool gpw_name_says(struct gpw_span name, enum gpw_excuse excuse, struct gpw_span log);
/* *log becomes the one that it is like. */
enum gpw_kinship gpw_scan_kinship(const struct gpw_scan *s, const char *path, const char **log);
/* True if a name such as node2 or decode says that it is a host's. */
bool gpw_is_named_for_host(struct gpw_span name);
/* For a file whose bytes cannot be seen: any sign of a host, of power or of a table will do. */
bool gpw_may_be_log_by_name(const char *path);
bool gpw_may_hold_logs_by_name(const char *folder);
/* True for the name of a trace, a profile or a model. */
bool gpw_is_named_for_other_bytes(const char *path);
bool gpw_is_named_as_copy(const char *copy, const char *original);
/* The last component, up to its first dot. */
struct gpw_span gpw_bare_name(const char *path);

/* folder_search.c */

/* Searches look at only so much in all. The rest starts zeroed. */
struct gpw_search {
	const struct gpw_scan *scan;
	size_t entries, sniffed;
	int nesting; /* archives around the place that it has reached */

	/* What the last search met. */
	const char *log; /* no copy of a chosen one, nor another run's; or NULL */
	const char
		*unseen;   /* a place that it could not look into, and that is likely to hold one */
	const char *limit; /* why it did not see everything, or NULL */
	bool met_copy;	   /* of a chosen log */
	bool met_result, met_own_result;
};

/* Searches a folder or an archive. */
void gpw_search_for_log(struct gpw_search *search, const char *path);

/* folder_ledger.c */

/* Lists a file as not used, for a reason that makes that harmless. */
void gpw_scan_pass_over(const struct gpw_scan *s, const char *path, const char *reason);
/* Lists it as not used although it may be a host's log, and puts the total in doubt. */
void gpw_scan_doubt(const struct gpw_scan *s, const char *path, const char *reason,
		    const char *hint);
/* Once the logs and results are chosen, does the one or the other for everything else. */
void gpw_scan_account(const struct gpw_scan *s, const struct gpw_contents *c);

#endif

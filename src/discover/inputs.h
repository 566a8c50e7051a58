/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a command's operands and options, and the folders among them, resolve to for one run. */
#ifndef GPW_DISCOVER_INPUTS_H
#define GPW_DISCOVER_INPUTS_H

#include "discover/folder.h"
#include "io/archive.h"

struct gpw_label {
	const char *key, *value;
};

struct gpw_labels {
	struct gpw_label *v;
	size_t n, cap;
};

/* What --match and the options' patterns found for one run. Zeroed, it is empty. */
struct gpw_matched {
	struct gpw_labels labels;
	size_t agreed_labels; /* the first so many are known to agree with the result's own */
	struct gpw_file result, windows, roles, power_dir, logs_root;
	struct gpw_files traces;
	struct gpw_findings findings;
	GPW_ARRAY(struct gpw_archive *) archives; /* holds on those that the files lie in */
	struct gpw_pool pool;
};

/* Copies both strings. */
void gpw_matched_label(struct gpw_matched *m, const char *key, struct gpw_span value);
/* On the thread that opened the archives. */
void gpw_matched_free(struct gpw_matched *m);

/* Where the command line and a folder both name a file, the command line's is taken. Zeroed, it is
 * empty. */
struct gpw_run_inputs {
	/* Set by the caller, or NULL. It outranks the options, which then hold patterns. */
	const struct gpw_matched *matched;

	const struct gpw_tree *run_tree; /* of the archive that `run` lies in, or NULL */
	const char *run;		 /* the first folder, or NULL */
	struct gpw_files logs;		 /* one for each host */
	const char *host;		 /* of a job's only node, or NULL */
	struct gpw_file result;		 /* the one that an option names, or no file */
	struct gpw_file windows;
	struct gpw_labels labels; /* what the run's path says of it */
	struct gpw_files traces;
	struct gpw_file roles;
	struct gpw_file power_dir; /* a PowerX package, which stands in for the logs */
	const char *logs_root;	   /* where the package's paths start, or NULL */
	GPW_ARRAY(struct gpw_archive *) archives; /* the operands that are, and stand for folders */
	struct gpw_folder folder;		  /* what the folders hold, results among it */
};

/* Free the inputs even after a failure. */
GPW_MUST_USE int gpw_inputs_resolve(struct gpw_run_inputs *inputs, const struct gpw_files *operands,
				    const struct gpw_options *options, struct gpw_error *err);
void gpw_inputs_free(struct gpw_run_inputs *inputs);

#endif

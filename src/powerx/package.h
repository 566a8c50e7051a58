/* SPDX-License-Identifier: GPL-3.0-or-later */
/* PowerX's multi-node packages: their samples go to the store, and their metadata is checked. */
#ifndef GPW_POWERX_PACKAGE_H
#define GPW_POWERX_PACKAGE_H

#include "io/json.h"
#include "judge/result.h"
#include "window/plan.h"

enum gpw_package_kind {
	GPW_NO_PACKAGE,
	GPW_NATIVE,
	GPW_DCGM,
};

/* A zeroed package is none. */
struct gpw_package {
	enum gpw_package_kind kind;
	const struct gpw_options *options;
	const struct gpw_tree *tree; /* where its files are */
	const char *folder;
	const char *logs_root;	  /* what its result paths start from */
	const char *producer_pin; /* the commit that must have made it, or NULL */
	struct gpw_count expected_gpus;
	bool found;		      /* in a run's folder, so nobody said what to expect of it */
	int64_t gpus[GPW_ROLE_COUNT]; /* as its manifests have them */
	int64_t agentic_gpus[GPW_ROLE_COUNT]; /* as an AgentX run's aggregate has them; or zeros */
	const char *producer_commit, *exporter_sha256; /* or NULL */
	struct gpw_native *native;
	struct gpw_dcgm *dcgm;
	struct gpw_cpu_side *cpu_side;	   /* of a DCGM package that has one, or should */
	struct gpw_strings metadata_files; /* the files that were read, besides logs */
	struct gpw_findings findings;	   /* whatever the window */
	struct gpw_pool pool;
};

/* Where PowerX looks for a package that no option names. There may be none. */
const char *gpw_package_usual_place(void);

/* True for 40 lower-case hexadecimal digits. text may be NULL. */
bool gpw_is_commit(const char *text);

/* For a run without a package: holds the GPUs of its logs to the role counts, if any are given. */
void gpw_roles_judge_counts(struct gpw_result *r);

/*
 * Tells the kind of package in the plan's inputs, and settles the plan's window by it. Free
 * the package even after a failure.
 */
GPW_MUST_USE int gpw_package_open(struct gpw_package *p, struct gpw_plan *plan,
				  struct gpw_error *err);

/* In place of gpw_store_load(). Sets the expected number of GPUs. */
GPW_MUST_USE int gpw_package_load(struct gpw_package *p, struct gpw_store *store,
				  struct gpw_error *err);
void gpw_package_free(struct gpw_package *p);

/* The rest is for the reader of each kind. */

static inline struct gpw_file gpw_package_file(const struct gpw_package *p, const char *path)
{
	return (struct gpw_file){ p->tree, path };
}

/* 1: *out is the file's JSON object. 0: it is missing or has none, and *out is NULL. */
GPW_MUST_USE int gpw_package_read(struct gpw_package *p, const char *path, size_t max_items,
				  cJSON **out, struct gpw_error *err);

/* Fills an empty list with a folder's entries. One that is not there has none. */
GPW_MUST_USE int gpw_package_list(struct gpw_package *p, const char *folder,
				  struct gpw_strings *entries, struct gpw_error *err);

/* Fills in the role counts that are expected. False if none are given and none need be. */
bool gpw_package_expects(const struct gpw_package *p, int64_t gpus[GPW_ROLE_COUNT]);

/* Adds `code` unless the package has these numbers of GPUs. */
void gpw_package_compare_roles(const struct gpw_package *p, const int64_t gpus[GPW_ROLE_COUNT],
			       enum gpw_code code, struct gpw_findings *findings);

#endif

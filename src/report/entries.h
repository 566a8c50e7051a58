/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Results, stored or made from run folders, as the reports and the gate see them. */
#ifndef GPW_REPORT_ENTRIES_H
#define GPW_REPORT_ENTRIES_H

#include "base/findings.h"
#include "base/options.h"
#include "io/json.h"
#include "judge/figures.h"

struct gpw_entry {
	cJSON *json;	    /* gpw-result(5), or a sidecar of PowerX's, which has fewer keys */
	const char *source; /* the operand that gave it */
	const char *name;   /* for people: its run and window, or else a file of it */
	const char *config; /* its labels, which are the same from run to run; "" if it has none */
	bool valid;
	const char *doubt; /* the code of a warning that puts its total in doubt, or NULL */
	bool has_twin;	   /* another has its labels; set by gpw_entries_sort() */
	const struct gpw_entry *copy_of; /* set by gpw_entries_find_copies() */
	bool left_out;			 /* for the caller to set */
};

/* A zeroed list is empty. */
struct gpw_entries {
	struct gpw_entry *v;
	size_t n, cap;
	struct gpw_names places; /* the real paths of the files and runs that were loaded */
	bool is_filtered;	 /* a pattern chose the runs, so no other file is missed */
	struct gpw_pool pool;
};

/* How the operands that are runs are found and analysed. */
struct gpw_entries_request {
	const struct gpw_options *options;
	const char *match; /* as in struct gpw_batch */
	size_t workers;
	bool follows_run; /* an earlier operand was a run, and took the files that options name */
};

/*
 * Adds those of a file of results, "-", a folder of such files, or a folder or archive of runs.
 * With a window among the options, it may be a log.
 * A file or run that an earlier call gave is passed over.
 */
GPW_MUST_USE int gpw_entries_load(struct gpw_entries *entries, const char *path,
				  const struct gpw_entries_request *request, struct gpw_error *err);

/*
 * Once all operands are loaded: adds to `unread` the files in and under this one that hold a result
 * that was not loaded, or may have held one.
 */
GPW_MUST_USE int gpw_entries_find_unread(struct gpw_entries *entries, const char *path,
					 struct gpw_strings *unread, struct gpw_error *err);

/* What is said of such a file. */
#define GPW_UNREAD_RESULT_TEXT                                                              \
	"this file was not read, and may hold results that are not counted; name it as an " \
	"operand, "                                                                         \
	"or move it away"

/* Adds the start, duration and energy, which tell a run from any other. GPW_NO_NAME: no memory. */
size_t gpw_entry_add_fingerprint(struct gpw_names *set, const struct gpw_entry *e);

/* Takes over one result, even on failure. */
GPW_MUST_USE int gpw_entries_add(struct gpw_entries *entries, cJSON *json, const char *source,
				 struct gpw_error *err);

/* `list` is comma-separated, or NULL. */
bool gpw_label_is_listed(const char *key, const char *list);

/* Its labels in a fixed order, but for those in a comma-separated list, which may be NULL. */
void gpw_entry_put_config(struct gpw_buffer *out, const struct gpw_entry *e, const char *ignored);

/* By model, then concurrency, then the other labels and the name. */
GPW_MUST_USE int gpw_entries_sort(struct gpw_entries *entries, struct gpw_error *err);

/* No two runs have the same labels, window and energy. The entries must stay in place after it. */
GPW_MUST_USE int gpw_entries_find_copies(struct gpw_entries *entries, struct gpw_error *err);

void gpw_entries_free(struct gpw_entries *entries);

/* Each run counts in one. */
struct gpw_verdict_counts {
	size_t valid, in_doubt, invalid;
};

struct gpw_verdict_counts gpw_entries_count(const struct gpw_entries *entries);

/* What its figures are of: "GPU", or "meter" in a run that has only those. */
const char *gpw_entry_noun(const struct gpw_entry *e);
/* NULL if it counts no work. */
const char *gpw_entry_work_unit(const struct gpw_entry *e);
/* NULL if it has no such label. */
const char *gpw_entry_label(const struct gpw_entry *e, const char *key);

/* A key of "metrics", output_tokens_per_s or duration_s. NAN if absent, or the run is invalid. */
double gpw_entry_metric(const struct gpw_entry *e, const char *key);

/* Any figure, from wherever it stands; or NAN. */
double gpw_entry_figure(const struct gpw_entry *e, const struct gpw_figure *figure);
/* A key of "uncertainty", and that as a share of the energy; or NAN. */
double gpw_entry_error_j(const struct gpw_entry *e, const char *key);
double gpw_entry_error_share(const struct gpw_entry *e, const char *key);

double gpw_entry_degenerate_rows(const struct gpw_entry *e);

/* Its reasons, or the codes of its warnings, each once and separated by `separator`. */
void gpw_entry_put_reasons(struct gpw_buffer *out, const struct gpw_entry *e,
			   const char *separator);
void gpw_entry_put_warnings(struct gpw_buffer *out, const struct gpw_entry *e,
			    const char *separator);

/* For people: the warnings of a valid run, or the reasons of an invalid one. */
void gpw_entry_put_why(struct gpw_buffer *out, const struct gpw_entry *e);

/* "valid", "warnings", "in doubt" or "invalid". */
const char *gpw_entry_verdict(const struct gpw_entry *e);

#endif

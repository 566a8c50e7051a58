/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Arms compared across a sweep, where the configurations are the repeats. */
#ifndef GPW_REPORT_SWEEP_H
#define GPW_REPORT_SWEEP_H

#include "report/comparison.h"
#include "write/grid.h"

/* The usable runs of one configuration in one arm. */
struct gpw_sweep_cell {
	size_t arm, configuration;
	const struct gpw_entry *first; /* which the others must be like */
	size_t runs;
	double log_sum, log_power_sum;
};

struct gpw_sweep_configuration {
	const char *name;
	GPW_ARRAY(size_t) arms; /* those with a usable run of it */
};

/* Differences of logarithms, head minus base. NAN where they cannot be told. */
struct gpw_sweep_change {
	size_t pairs, base_runs, head_runs;
	struct gpw_gate gate;
	double power, time;
};

struct gpw_sweep_arm {
	const char *name;
	size_t number;
	GPW_ARRAY(size_t) cells;
	struct gpw_sweep_change change; /* from the baseline */
	size_t rank;			/* from 1; 0 if it has too few pairs for one */
};

enum gpw_omission_reason {
	GPW_OMITTED_INVALID,
	GPW_OMITTED_COPY,
	GPW_OMITTED_IN_DOUBT,
	GPW_OMITTED_NO_LABEL,
	GPW_OMITTED_NO_METRIC,
	GPW_OMISSION_REASONS
};

struct gpw_omission {
	const struct gpw_entry *entry;
	const char *arm; /* NULL if it has none */
	enum gpw_omission_reason reason;
};

struct gpw_sweep {
	/* Set by the caller; the rest starts zeroed. */
	const char *metric;
	const char *ignored_labels; /* comma-separated, or NULL */
	double margin_pct;	    /* for one verdict */
	const char *by, *baseline;  /* for a ranking */

	GPW_ARRAY(struct gpw_sweep_arm) arms; /* the baseline is at GPW_BASE */
	GPW_ARRAY(struct gpw_sweep_configuration) configurations;
	GPW_ARRAY(struct gpw_sweep_cell) cells;
	GPW_ARRAY(struct gpw_omission) omissions;
	struct gpw_strings notes; /* what a reader should know before trusting the figures */

	GPW_ARRAY(size_t) ranking;	   /* every arm, the best first */
	struct gpw_sweep_change runner_up; /* from the best, if two arms have a rank */
	size_t unbeaten;    /* the first place in the ranking that is not shown to be worse than the
			       best; or 0 */
	bool pass_withheld; /* the pairs pass, but are not the whole sweep */

	const char *unmatched_labels; /* the ignored ones and `by` */
	struct gpw_names arm_names, configuration_names, cell_keys;
	struct gpw_names label_sets; /* the configurations without their number of GPUs */
	struct gpw_pool pool;
};

/*
 * Both take only the entries that are not marked left_out, which must outlive *s. Free it even
 * after a failure. The one verdict is that of the arm at GPW_HEAD.
 */
GPW_MUST_USE int gpw_sweep_judge(struct gpw_sweep *s, const struct gpw_entries arms[GPW_ARMS],
				 struct gpw_error *err);
GPW_MUST_USE int gpw_sweep_rank(struct gpw_sweep *s, const struct gpw_entries *entries,
				struct gpw_error *err);
void gpw_sweep_free(struct gpw_sweep *s);

bool gpw_sweep_more_is_better(const struct gpw_sweep *s);

void gpw_put_sweep_json(struct gpw_buffer *out, const struct gpw_sweep *s);
void gpw_page_sweep(const struct gpw_page *page, const struct gpw_sweep *s);

/* The parts of a ranking's text, which its HTML page has too. The caller frees a grid. */
bool gpw_sweep_has_clear_best(const struct gpw_sweep *s);
void gpw_page_sweep_best(const struct gpw_page *page, const struct gpw_sweep *s);
/* Such as "baseline" or "too few pairs"; or "". */
const char *gpw_sweep_remark(const struct gpw_sweep_arm *arm);
struct gpw_grid gpw_sweep_arms_grid(const struct gpw_sweep *s);
struct gpw_grid gpw_sweep_unmatched_grid(const struct gpw_sweep *s, size_t most_rows);
/* The runs that were left out, and the notes. */
void gpw_page_sweep_caveats(const struct gpw_page *page, const struct gpw_sweep *s);

#endif

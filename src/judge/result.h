/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The judgement of one window. It borrows from the store, the snapshots and the window. */
#ifndef GPW_JUDGE_RESULT_H
#define GPW_JUDGE_RESULT_H

#include <gpw/analysis.h>

#include "judge/audit.h"
#include "judge/figures.h"
#include "judge/snapshots.h"
#include "window/window.h"

/* What the devices of one scope add up to. Zeroed, it has none, and gives no figure. */
struct gpw_total {
	size_t devices;
	double energy_j;
	double p75_w, p90_w; /* of their summed power; NAN where they are not taken */
};

struct gpw_degenerate {
	const char *id; /* "unknown" for rows that name no GPU */
	size_t rows;
	const struct gpw_reading *first;
};

struct gpw_result {
	const struct gpw_options *options;
	const struct gpw_run_inputs *inputs;
	const struct gpw_store *store;
	const struct gpw_snapshots *snapshots;
	const struct gpw_window *window;
	struct gpw_count expected_gpus;	   /* by the option, or by a package */
	const struct gpw_package *package; /* for powerx/ and the writers; or NULL */

	enum gpw_kind kind;			     /* of the devices that are judged */
	struct gpw_gpus gpus;			     /* those observed */
	GPW_ARRAY(struct gpw_degenerate) degenerate; /* in the order first seen */
	struct gpw_total totals[GPW_SCOPE_COUNT];    /* read them through gpw_result_get() */
	struct gpw_findings findings;
	const struct gpw_error *internal_error; /* what kept the analysis from running, or NULL */

	/* A DCGM package's record of this window. Its figures outlive another window's failure. */
	const struct gpw_dcgm_window *package_window;
	bool package_window_valid;
	bool package_rejects_gpus; /* so not even each GPU's joules may be shown */
};

/* NAN if the window lacks that count, or the result is invalid and the total is of its own kind. */
double gpw_result_get(const struct gpw_result *r, enum gpw_scope of, enum gpw_measure measure);
/* The same whatever the verdict, which may have turned after the totals were taken. */
double gpw_result_measure(const struct gpw_result *r, enum gpw_scope of, enum gpw_measure measure);

/* The window and as much on either side as --max-gap. */
struct gpw_interval gpw_band_of(struct gpw_interval window, const struct gpw_options *options);

/*
 * The two halves of the judgement, for a result whose members up to `package` are set. The first
 * reports what is wrong with the window, and the second judges the logs in it and takes the
 * figures. A lack of memory is remembered in the findings.
 */
void gpw_judge_window(struct gpw_result *r);
void gpw_judge_logs(struct gpw_result *r);
void gpw_result_free(struct gpw_result *r);

/* Those that have samples, and are not left out as idle. */
size_t gpw_result_observed_gpus(const struct gpw_result *r);

/* True if as many GPUs have samples as --expected-num-gpus says, which accounts for the others. */
bool gpw_result_has_expected_gpus(const struct gpw_result *r);

#endif

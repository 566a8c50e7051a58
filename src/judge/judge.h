/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The steps of gpw_judge_logs(). They remember a lack of memory in the result's findings. */
#ifndef GPW_JUDGE_JUDGE_H
#define GPW_JUDGE_JUDGE_H

#include "judge/result.h"

/* False while another kind of device is judged, to which the options about GPUs do not apply. */
static inline bool gpw_judges_main_kind(const struct gpw_result *r)
{
	return r->kind == r->store->main_kind;
}

/* Doubts a window in which a log idles, if its load lies a time zone's offset away. */
void gpw_judge_load(struct gpw_result *r);

/* Reports the rows in and near the window that give no reading. */
void gpw_judge_rows(struct gpw_result *r);

/* Says why no GPU has a sample. The store has a log. */
void gpw_judge_no_samples(struct gpw_result *r);

/* Reports the GPUs and logs that should have samples, where others have some. */
void gpw_judge_presence(struct gpw_result *r);

/* Sets the GPU's energy, if its samples bracket the window. It has at least one. */
void gpw_judge_coverage(struct gpw_result *r, struct gpw_gpu *gpu);

/* Compares those energies with the logs' counters, which with --method counter replace them. */
void gpw_judge_counters(struct gpw_result *r);

/* For a log that misses the window: the --tz that mends it, or that it is another run; or NULL. */
const char *gpw_miss_hint(struct gpw_result *r, const struct gpw_stored_log *log);

#endif

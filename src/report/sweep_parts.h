/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the files of a sweep share. */
#ifndef GPW_REPORT_SWEEP_PARTS_H
#define GPW_REPORT_SWEEP_PARTS_H

#include "report/sweep.h"

/* sweep_group.c */

/* Puts each run in its cell, or among the omissions. `sets` are two arms, or with s->by, one. */
GPW_MUST_USE int gpw_sweep_group(struct gpw_sweep *s, const struct gpw_entries *sets,
				 struct gpw_error *err);
/* NULL if the arm has no usable run of that configuration. */
const struct gpw_sweep_cell *gpw_sweep_cell(const struct gpw_sweep *s, size_t arm,
					    size_t configuration);
/* The number of configurations that some arm lacks. */
size_t gpw_sweep_count_unmatched(const struct gpw_sweep *s);

/* sweep.c */

/* Of one configuration, and so without an interval. */
struct gpw_sweep_change gpw_sweep_pair(const struct gpw_sweep *s, const struct gpw_sweep_cell *base,
				       const struct gpw_sweep_cell *head);

/* sweep_labels.c */

/* A label, or for "gpus" and "window" the run's own; NULL if it has none. */
const char *gpw_sweep_label(const struct gpw_entry *e, const char *key);
/* Fails unless s->by has the value s->baseline and another; the message lists what there is. */
GPW_MUST_USE int gpw_sweep_check_labels(const struct gpw_sweep *s,
					const struct gpw_entries *entries, struct gpw_error *err);
/* Why an arm's configurations miss the baseline's, and what to do. Each must have a spare one. */
void gpw_sweep_put_mismatch(struct gpw_buffer *out, const struct gpw_sweep *s,
			    const struct gpw_sweep_arm *arm);

/* sweep_notes.c */

/* Once the arms have their changes. Lack of memory shows in s->pool. */
void gpw_sweep_add_notes(struct gpw_sweep *s, const struct gpw_entries *sets);

/* How many of a caller's sets of entries there are. */
static inline size_t gpw_sweep_set_count(const struct gpw_sweep *s)
{
	return s->by ? 1 : GPW_ARMS;
}

#endif

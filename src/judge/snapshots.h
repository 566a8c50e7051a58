/* SPDX-License-Identifier: GPL-3.0-or-later */
/* PowerX's cross-check: the energy counters saved before and after a log, against the whole log. */
#ifndef GPW_JUDGE_SNAPSHOTS_H
#define GPW_JUDGE_SNAPSHOTS_H

#include "store/store.h"

struct gpw_snapshot_gpu {
	const char *id;
	double start_j, end_j;	  /* NAN where that snapshot lacks it */
	struct gpw_interval span; /* when the snapshots were taken; -1 where one does not say */
	double integral_j;	  /* over that span, or else over the whole log */
	const char *end_source;
	uint64_t end_line;
	const struct gpw_device *device; /* NULL if the log has no reading of it */
};

/* Zeroed, it says that no log has snapshots. */
struct gpw_snapshots {
	bool present;
	struct gpw_files files;
	const char *trouble; /* PowerX's reason why the check is not available, or NULL */
	GPW_ARRAY(struct gpw_snapshot_gpu) gpus;
	double delta_j, stream_j, span_s;
	double relative_error; /* NAN unless delta_j is positive */
	bool within_tolerance;
	struct gpw_findings findings;
	struct gpw_pool pool;
};

/* May read a log again, to fix the whole-log integrals of rows that are out of order. */
GPW_MUST_USE int gpw_snapshots_check(struct gpw_snapshots *s, struct gpw_store *store,
				     struct gpw_error *err);
void gpw_snapshots_free(struct gpw_snapshots *s);

#endif

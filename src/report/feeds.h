/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Results for other programs. The two feeds skip the entries that are left_out. */
#ifndef GPW_REPORT_FEEDS_H
#define GPW_REPORT_FEEDS_H

#include "report/entries.h"

/* The runs that a feed had to number, since an earlier one has their name. Start zeroed. */
struct gpw_clashes {
	size_t count;
	const struct gpw_entry *first;
};

void gpw_put_results_csv(struct gpw_buffer *out, const struct gpw_entries *entries);

/* The array that github-action-benchmark reads. */
void gpw_put_benchmark_feed(struct gpw_buffer *out, const struct gpw_entries *entries,
			    bool bigger_is_better, struct gpw_clashes *clashes);

/* Prometheus's text exposition format. */
void gpw_put_prometheus_feed(struct gpw_buffer *out, const struct gpw_entries *entries,
			     struct gpw_clashes *clashes);

#endif

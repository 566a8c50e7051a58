/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The parts that a comparison's output shares with a sweep's. */
#ifndef GPW_REPORT_COMPARISON_WRITE_H
#define GPW_REPORT_COMPARISON_WRITE_H

#include "report/comparison.h"
#include "write/grid.h"

double gpw_change_pct(double log_ratio);
/* For two decimals, where a rounding error must not show as -0.00. */
double gpw_shown_pct(double log_ratio);
/* NAN gives an empty cell. */
void gpw_grid_change(struct gpw_grid *grid, double log_ratio);

/* change_pct, low_pct and high_pct. */
void gpw_put_interval_json(struct gpw_json_writer *w, const struct gpw_gate *g);
/* Those, with the verdict and the counts of runs. */
void gpw_put_gate_json(struct gpw_json_writer *w, const struct gpw_gate *g, size_t base_runs,
		       size_t head_runs);

void gpw_page_gate_verdict(const struct gpw_page *page, enum gpw_gate_verdict verdict);
/* The change, and its interval if it has one. */
void gpw_page_change(const struct gpw_page *page, const struct gpw_gate *g);

#endif

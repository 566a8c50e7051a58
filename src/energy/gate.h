/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Did a cost grow by more than a margin? Each run gives one value, the logarithm of its metric. */
#ifndef GPW_ENERGY_GATE_H
#define GPW_ENERGY_GATE_H

#include <stdbool.h>
#include <stddef.h>

/* In rising order of gravity. */
enum gpw_gate_verdict {
	GPW_PASS,
	GPW_INCONCLUSIVE,
	GPW_REGRESSION,
};

#define GPW_GATE_LEAST_RUNS 3

struct gpw_arm {
	double *v;
	size_t n, cap;
};

/* Differences of logarithms, head minus base. NAN where the runs are too few to tell. */
struct gpw_gate {
	enum gpw_gate_verdict verdict;
	double change, low, high; /* with its two-sided 95% interval */
	double p_regression;	  /* of so large a change, were the true one at the margin */
	double runs_needed;	  /* in each arm, to settle an inconclusive verdict */
};

/* By Welch's interval; or, if paired, by that of the differences between arms of one length. */
struct gpw_gate gpw_gate_judge(const struct gpw_arm *base, const struct gpw_arm *head, bool paired,
			       double margin);

/* Holm's method: keeps only the regressions that chance among so many gates would not give. */
void gpw_gate_correct(struct gpw_gate *const *gates, size_t count);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The hardware's energy counter against the integral of its power, and why they might differ. */
#ifndef GPW_JUDGE_COUNTER_H
#define GPW_JUDGE_COUNTER_H

#include "base/findings.h"

#define GPW_COUNTER_TOLERANCE 0.05

struct gpw_counter_pair {
	struct gpw_site site; /* the GPU, and the line of its later reading */
	double counter_j;     /* the counter's change */
	double integral_j;    /* NAN if there is none to compare */
	double slack_j;	      /* what the uncertain edges of the span can explain */
	double idle_w;	      /* NAN if both cover the same span */
};

struct gpw_counter_pairs {
	struct gpw_counter_pair *v;
	size_t n, cap;
};

bool gpw_counter_disagrees(const struct gpw_counter_pair *pair);

/* GPU by GPU, since errors of opposite sign cancel in a sum. */
void gpw_check_counters(const struct gpw_counter_pairs *pairs, struct gpw_findings *findings);

#endif

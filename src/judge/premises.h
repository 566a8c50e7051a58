/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Whether a trace's parts may be estimated, and not just allocated. The fit takes each name for
 * one wattage, and all time without a kernel for idle.
 */
#ifndef GPW_JUDGE_PREMISES_H
#define GPW_JUDGE_PREMISES_H

#include "energy/attribution.h"
#include "judge/dispatches.h"
#include "judge/result.h"

/* A trace that misses more of the window than this leaves work looking like idleness. */
#define GPW_MOST_UNTRACED_SHARE 0.1

struct gpw_premises {
	/* Set by the caller; the rest starts zeroed. */
	struct gpw_result *r;
	const struct gpw_interval *kernels_span; /* NULL where the parts are ranges */

	const char *why_broken; /* NULL while they hold */
	struct gpw_site site;
	bool has_unseen_work;
};

/* For GPUs that share a power curve, on which the trace shows busy_s of work in the window. */
void gpw_premises_check_gpus(struct gpw_premises *p, struct gpw_gpus gpus, double busy_s);

/* Comes after all the GPUs, and adds to the result's findings. */
void gpw_premises_check_dispatches(struct gpw_premises *p, const struct gpw_dispatches *dispatches);

/* If the parts have no estimates, adds the finding that says why. */
void gpw_premises_explain(const struct gpw_premises *p, const struct gpw_attribution_result *parts,
			  struct gpw_site trace);

#endif

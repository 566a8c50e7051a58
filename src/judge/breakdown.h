/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A judged window's energy, broken down by the kernels or ranges of its trace. */
#ifndef GPW_JUDGE_BREAKDOWN_H
#define GPW_JUDGE_BREAKDOWN_H

#include "energy/attribution.h"
#include "judge/result.h"
#include "trace/classes.h"

enum gpw_breakdown_by {
	GPW_BY_KERNEL,
	GPW_BY_CLASS,
	GPW_BY_RANGE,
};

struct gpw_breakdown {
	/* Set by the caller; the rest starts zeroed. */
	enum gpw_breakdown_by by;
	size_t top; /* 0 for all */
	struct gpw_classes classes;

	struct gpw_attribution_result parts; /* none for an invalid result */
	struct gpw_names names;
};

/* Reads the trace, and adds its findings to the result's. Free *b even after a failure. */
GPW_MUST_USE int gpw_breakdown_make(struct gpw_breakdown *b, struct gpw_result *r,
				    struct gpw_error *err);
void gpw_breakdown_free(struct gpw_breakdown *b);

const char *gpw_breakdown_name(const struct gpw_breakdown *b, const struct gpw_share *share);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* PowerX's aggregate file: the power keys in it change, and no other byte. */
#ifndef GPW_WRITE_AGGREGATE_H
#define GPW_WRITE_AGGREGATE_H

#include "judge/result.h"

/* What goes in besides the verdict and the figures. */
struct gpw_patch {
	bool has_audit, has_workers;
	const char *sidecar; /* for the audit summary; NULL if it could not be written */
};

/* Patches the options' aggregate. A file that cannot be patched is left whole. */
GPW_MUST_USE int gpw_aggregate_patch(const struct gpw_result *r, const struct gpw_patch *p,
				     struct gpw_error *err);

#endif

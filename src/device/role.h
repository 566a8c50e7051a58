/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a GPU does in disaggregated serving. */
#ifndef GPW_DEVICE_ROLE_H
#define GPW_DEVICE_ROLE_H

#include "base/span.h"

/* GPUs are each other's peers only within one role. */
enum gpw_role {
	GPW_NO_ROLE,
	GPW_PREFILL,
	GPW_DECODE,
	GPW_AGGREGATE,
	GPW_ROLE_COUNT,
};

/* NULL for GPW_NO_ROLE. */
const char *gpw_role_name(enum gpw_role role);
/* GPW_NO_ROLE for any other word than a role's. */
enum gpw_role gpw_role_named(struct gpw_span name);

#endif

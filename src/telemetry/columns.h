/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the name of a column or key means. One table serves every form of log. */
#ifndef GPW_TELEMETRY_COLUMNS_H
#define GPW_TELEMETRY_COLUMNS_H

#include "base/span.h"

enum gpw_role {
	GPW_ROLE_TIME,
	GPW_ROLE_DATE,
	GPW_ROLE_HOST,
	GPW_ROLE_GPU,
	GPW_ROLE_UUID,
	GPW_ROLE_XCP,
	GPW_ROLE_POWER,
	GPW_ROLE_ENERGY,
	GPW_ROLE_CAP,
	GPW_ROLE_GFX,
	GPW_ROLE_MEM,
	GPW_ROLE_VRAM,
	GPW_ROLE_VRAM_TOTAL,
	GPW_ROLE_CLOCK,
	GPW_ROLE_TEMP,
	/* Of the samples CSV alone. */
	GPW_ROLE_STATUS,
	GPW_ROLE_KIND,
	GPW_ROLE_SOURCE,
	GPW_ROLE_LINE,
	GPW_ROLE_COUNT,

	/* Never read, but they tell what kind of table this is. */
	GPW_ROLE_PROCESS,
	GPW_ROLE_STATIC,
	GPW_ROLE_NONE,
};

/* A value times factor x 10^exp10 is in the unit of struct gpw_sample; a time is then in ns. */
struct gpw_unit {
	const char *name;
	enum gpw_role role;
	int exp10;
	double factor;
};

struct gpw_meaning {
	enum gpw_role role;
	int rank;		     /* among names of one role, the lowest is read */
	const struct gpw_unit *unit; /* NULL: the role's own */
	const char *producer;	     /* where only one tool has this name; else NULL */
	long number;		     /* the 3 of gpu3_power or of socket_power.3; else -1 */
	enum gpw_role guess;	     /* what an unknown name might be */
};

/* Letter case, spacing and punctuation do not count. power_column, if set, is the only power name.
 */
struct gpw_meaning gpw_column_meaning(struct gpw_span name, const char *power_column);

/* NULL unless text is a unit of that role, or for GPW_ROLE_NONE of any role. */
const struct gpw_unit *gpw_unit_find(struct gpw_span text, enum gpw_role role);

/* True for "total", "mean" and the like, which stand where a sum of other rows has its id. */
bool gpw_is_summary_label(struct gpw_span cell);

const char *gpw_role_name(enum gpw_role role);

#endif

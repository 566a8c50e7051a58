/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a line that no form reads looks like: somebody's message, or a sample that is being lost. */
#ifndef GPW_TELEMETRY_UNREAD_H
#define GPW_TELEMETRY_UNREAD_H

#include "base/span.h"

enum gpw_look {
	GPW_LOOKS_LIKE_PROSE,
	GPW_LOOKS_LIKE_A_ROW, /* mostly numbers */
	GPW_LOOKS_LIKE_POWER, /* a number in watts, or under a name of power */
	GPW_LOOKS_BINARY,
	GPW_LOOK_COUNT,
};

enum gpw_look gpw_line_look(struct gpw_span line);

/* A script may print each GPU's state before and after its loop, and a few messages besides. */
static inline uint64_t gpw_harmless_lines(uint64_t devices)
{
	return devices < 18 ? 4 + 2 * devices : 40;
}

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Words a figure of work with an SI prefix. */
#include "write/work.h"

#include <math.h>

/* Four digits of value round to 1000 from here on. */
#define NEXT_PREFIX 999.95

/* Scales *value, and returns its prefix, which is never a fraction unless that is allowed. */
static const char *take_prefix(double *value, bool allows_fraction)
{
	static const char *const prefixes[] = { "a", "f", "p", "n", "\u00b5", "m", "",
						"k", "M", "G", "T", "P",      "E" };
	size_t at = 6;

	for (; at + 1 < GPW_COUNT(prefixes) && *value >= NEXT_PREFIX; at++)
		*value /= 1000;
	for (; allows_fraction && at && *value < NEXT_PREFIX / 1000; at--)
		*value *= 1000;
	return prefixes[at];
}

/* Such as GFLOP or MB. */
static bool has_prefix(const char *unit)
{
	return *unit && strchr("kMGTPE", *unit) && unit[1] >= 'A' && unit[1] <= 'Z';
}

const char *gpw_work_text(struct gpw_pool *pool, enum gpw_measure measure, double value,
			  const char *unit)
{
	if (!isfinite(value) || !unit)
		return "";
	if (gpw_span_is_nocase(gpw_span_of(unit), "flop"))
		unit = "FLOP";
	if (measure == GPW_J_PER_WORK) {
		const char *prefix = take_prefix(&value, true);

		return gpw_pool_printf(pool, "%.4g %sJ per %s", value, prefix, unit);
	}

	const char *prefix = has_prefix(unit) ? "" : take_prefix(&value, false);

	return gpw_pool_printf(pool, "%.4g %s%s/J", value, prefix, unit);
}

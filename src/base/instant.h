/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Instants as int64_t nanoseconds since 1970, and the calendar arithmetic behind them. */
#ifndef GPW_BASE_INSTANT_H
#define GPW_BASE_INSTANT_H

#include "base/buffer.h"

#define GPW_NS_PER_S INT64_C(1000000000)
#define GPW_S_PER_DAY INT64_C(86400)

/* Instants lie in [0, this], about the year 2200, so that no sum or difference here overflows. */
#define GPW_LAST_NS (INT64_C(7258118400) * GPW_NS_PER_S)

static inline double gpw_seconds(int64_t ns)
{
	return (double)ns / 1e9;
}

/* Days since 1970-01-01. */
int64_t gpw_days_from_civil(int64_t year, int month, int day);
int gpw_days_in_month(int64_t year, int month);

/* Writes 2026-09-21T14:13:20.25Z. */
void gpw_put_instant(struct gpw_buffer *out, int64_t ns);

/* Writes +09:00. */
void gpw_put_offset(struct gpw_buffer *out, int64_t east_s);

#endif

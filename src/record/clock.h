/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The system's clocks, and deadlines on the monotonic one. */
#ifndef GPW_RECORD_CLOCK_H
#define GPW_RECORD_CLOCK_H

#include <time.h>

#include "base/instant.h"

#define GPW_NS_PER_MS INT64_C(1000000)
#define GPW_NEVER INT64_MAX

static inline int64_t gpw_clock_ns(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return now.tv_sec * GPW_NS_PER_S + now.tv_nsec;
}

static inline int64_t gpw_deadline_in(int64_t ns)
{
	return gpw_clock_ns(CLOCK_MONOTONIC) + ns;
}

static inline bool gpw_deadline_passed(int64_t deadline_ns)
{
	return gpw_clock_ns(CLOCK_MONOTONIC) >= deadline_ns;
}

/* For poll(): rounded up, and a minute at most. */
static inline int gpw_deadline_left_ms(int64_t deadline_ns)
{
	int64_t left_ms = (deadline_ns - gpw_clock_ns(CLOCK_MONOTONIC)) / GPW_NS_PER_MS + 1;

	if (gpw_deadline_passed(deadline_ns))
		return 0;
	return left_ms < 60000 ? (int)left_ms : 60000;
}

#endif

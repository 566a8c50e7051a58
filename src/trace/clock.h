/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The way from a host's boot clock to the wall clock: pairs of readings taken together. */
#ifndef GPW_TRACE_CLOCK_H
#define GPW_TRACE_CLOCK_H

#include "base/findings.h"
#include "io/file.h"

/* A zeroed clock is unknown. */
struct gpw_clock {
	uint64_t pairs;
	int64_t offset_ns; /* unix minus boot, at the first pair */
	int64_t least_offset_ns, most_offset_ns;
	int64_t first_boot_ns, last_boot_ns;
	const char *source; /* NULL for a trace's own */
	const char *host;   /* NULL when unknown */
};

/* False, and nothing is added, if either is no time. */
bool gpw_clock_add(struct gpw_clock *clock, int64_t realtime_ns, int64_t boottime_ns);

/* Reads clock.json or a Perfetto file; the latter may leave it unknown. Text goes in the pool. */
GPW_MUST_USE int gpw_clock_load(struct gpw_clock *clock, struct gpw_file place,
				struct gpw_pool *pool, struct gpw_error *err);

/* That of --clock or --clock-offset-ns. With neither, it stays unknown. */
GPW_MUST_USE int gpw_clock_from_options(struct gpw_clock *clock, const struct gpw_options *o,
					struct gpw_pool *pool, struct gpw_error *err);

/* One tool writes a host's full name, another its first label. False if either is "". */
bool gpw_hosts_differ(const char *a, const char *b);

/* What a clock was used for. */
struct gpw_clock_use {
	const char *source;
	const char *host;		     /* "" when unknown */
	int64_t first_boot_ns, last_boot_ns; /* of the events */
};

/* Reports a step or drift between the pairs, and signs that they are from another host or boot. */
void gpw_clock_check(const struct gpw_clock *clock, struct gpw_clock_use use,
		     struct gpw_findings *findings);

#endif

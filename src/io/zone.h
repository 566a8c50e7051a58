/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Time zones from the system's files. A library cannot use libc's, which are process-wide. */
#ifndef GPW_IO_ZONE_H
#define GPW_IO_ZONE_H

#include "base/error.h"
#include "base/timetext.h"

struct gpw_zone;

/*
 * name is a zone of the tz database, an offset, or NULL for the process's zone. An offset is east
 * of UTC, as in ISO 8601; only the TZ variable is read by POSIX's rule, which has the other sign.
 */
GPW_MUST_USE int gpw_zone_open(struct gpw_zone **out, const char *name, struct gpw_error *err);
void gpw_zone_close(struct gpw_zone *zone);

const char *gpw_zone_name(const struct gpw_zone *zone);

/*
 * The instant of a wall clock's reading. Of a repeated hour's two it is the one nearer to near_ns,
 * or the first if near_ns is negative.
 */
int64_t gpw_zone_resolve(const struct gpw_zone *zone, int64_t wall_ns, int64_t near_ns);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The kernel's small files. Each read opens its file anew, since a driver's reload replaces it. */
#ifndef GPW_SENSOR_SYSFS_H
#define GPW_SENSOR_SYSFS_H

#include "base/options.h"
#include "base/pool.h"

/* The most that an attribute can hold. */
#define GPW_SYSFS_BYTES 4096

/* In one read, so that its parts are of one moment. On failure, p is NULL and errno says why. */
struct gpw_span gpw_sysfs_read(const char *path, char bytes[GPW_SYSFS_BYTES]);

/* A count of millionths, in whole units. NAN on failure, and for a NULL path. */
double gpw_sysfs_millionths(const char *path);

/* The first line of folder/name; "" on failure. */
const char *gpw_sysfs_text(struct gpw_pool *pool, const char *folder, const char *name);

/* The paths in folder/name; none if it is not there. Free the list. */
struct gpw_strings gpw_sysfs_list(struct gpw_pool *pool, const char *folder, const char *name);

#endif

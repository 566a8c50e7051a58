/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The archives that were opened last, so that a path through one does not read it again. */
#ifndef GPW_DISCOVER_MOUNTS_H
#define GPW_DISCOVER_MOUNTS_H

#include "io/archive.h"

struct gpw_mount {
	char *path;
	struct gpw_archive *archive; /* NULL if it cannot be read */
	struct gpw_error failure;
	uint64_t last_use;
};

/* Zeroed, it is empty. It is for one thread. Each archive takes room under TMPDIR, so few stay. */
struct gpw_mounts {
	struct gpw_mount slots[12];
	uint64_t uses;
};

/* Takes a hold of its own. */
GPW_MUST_USE int gpw_mounts_add(struct gpw_mounts *m, const char *path, struct gpw_archive *archive,
				struct gpw_error *err);

/*
 * Lends, until the next call, the innermost archive that a slash of the path leads into; or NULL.
 * Fails if one on the way cannot be read.
 */
GPW_MUST_USE int gpw_mounts_reach(struct gpw_mounts *m, const char *path,
				  struct gpw_archive **archive, struct gpw_error *err);

void gpw_mounts_free(struct gpw_mounts *m);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* PowerX's aggregate file: the power keys in it change, and no other byte. */
#ifndef GPW_WRITE_AGGREGATE_H
#define GPW_WRITE_AGGREGATE_H

#include "judge/result.h"

/*
 * With a sidecar's path, the bounded audit summary goes in too. A file that cannot be patched is
 * left whole.
 */
GPW_MUST_USE int gpw_aggregate_patch(const char *path, const struct gpw_result *r,
				     const char *sidecar, struct gpw_error *err);

/* Patches again, with a summary that says that the sidecar could not be written. */
GPW_MUST_USE int gpw_aggregate_disown_sidecar(const char *path, const struct gpw_result *r,
					      struct gpw_error *err);

#endif

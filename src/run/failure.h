/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a failed read means to the analysis. */
#ifndef GPW_RUN_FAILURE_H
#define GPW_RUN_FAILURE_H

#include <stdbool.h>

#include "base/error.h"

/* True if the run's files are at fault, and so it becomes a finding. Else the analysis fails. */
static inline bool gpw_failure_is_verdict(const struct gpw_error *err)
{
	return err->status != GPW_E_MEMORY && err->status != GPW_E_LIMIT &&
	       err->status != GPW_E_USAGE;
}

/* True if the system is at fault, so that it tells nothing about what the file holds. */
static inline bool gpw_failure_is_system(const struct gpw_error *err)
{
	return err->status == GPW_E_MEMORY || err->status == GPW_E_IO;
}

#endif

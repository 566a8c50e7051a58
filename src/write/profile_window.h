/* SPDX-License-Identifier: GPL-3.0-or-later */
#ifndef GPW_WRITE_PROFILE_WINDOW_H
#define GPW_WRITE_PROFILE_WINDOW_H

#include "judge/result.h"

/*
 * Saves an AIPerf profile's window and counts in --result-dir as a benchmark JSON, as PowerX does.
 * A failed write becomes one of the result's reasons.
 */
GPW_MUST_USE int gpw_save_profile_window(struct gpw_result *r, struct gpw_error *err);

#endif

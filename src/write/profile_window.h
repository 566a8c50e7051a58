/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An AIPerf profile's window as a benchmark JSON, which PowerX leaves for later steps. */
#ifndef GPW_WRITE_PROFILE_WINDOW_H
#define GPW_WRITE_PROFILE_WINDOW_H

#include "judge/result.h"

/* Saves it in --result-dir, with the counts, unless the profile gave none. */
GPW_MUST_USE int gpw_save_profile_window(const struct gpw_result *r, struct gpw_error *err);

#endif

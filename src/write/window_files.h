/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The small files in which PowerX's stages tell one another of a window. */
#ifndef GPW_WRITE_WINDOW_FILES_H
#define GPW_WRITE_WINDOW_FILES_H

#include "window/window.h"

/* An AgentX run's agentic_power_window.json. A window without a span or counts has none. */
GPW_MUST_USE int gpw_save_profile_window(const struct gpw_window *window, const char *result_dir,
					 struct gpw_error *err);

/*
 * Tells srt-slurm's collector of a window, in the folder that SRT_MEASUREMENT_WINDOW_DIR names.
 * It is that of --bench-result, or of the profile in --result-dir, which gets a formal result too.
 * One that is not completed starts now.
 */
GPW_MUST_USE int gpw_save_measurement_window(const struct gpw_options *options, int64_t concurrency,
					     bool is_completed, struct gpw_error *err);

#endif

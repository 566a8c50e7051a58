/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The result's "curve": enough of the samples to draw a run without its logs. */
#ifndef GPW_WRITE_RESULT_CURVE_H
#define GPW_WRITE_RESULT_CURVE_H

#include "io/json.h"
#include "judge/result.h"

/* Adds the key, which is null without a window. Its size has a bound, whatever the log's. */
void gpw_json_put_curve(struct gpw_json_writer *w, const struct gpw_result *r);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The three terms of a result's error, which are kept apart. */
#ifndef GPW_JUDGE_ERROR_BARS_H
#define GPW_JUDGE_ERROR_BARS_H

#include "judge/result.h"

enum gpw_error_term {
	GPW_SAMPLING_J,
	GPW_TIMING_J,
	GPW_SENSOR_GAIN_J,
	GPW_ERROR_TERMS,
};

extern const char *const gpw_error_keys[GPW_ERROR_TERMS];

/* NAN where a term is unknown, as all are for an invalid result. False: out of memory. */
bool gpw_error_bars(const struct gpw_result *r, double terms_j[GPW_ERROR_TERMS]);

/* Notes it if a valid result's counters would give much the better figure. False: out of memory. */
bool gpw_advise_counter(struct gpw_result *r);

#endif

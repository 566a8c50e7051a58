/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a tool asks about its options: are their values good, and could each have mattered? */
#ifndef GPW_RUN_OPTION_CHECKS_H
#define GPW_RUN_OPTION_CHECKS_H

#include "run/analysis.h"

/*
 * Fails for a value that would fail with any run. The stages would find it too, but a batch turns
 * their failure into a verdict on each run. With `has_patterns`, as under --match, a pattern is not
 * tried as a file.
 */
GPW_MUST_USE int gpw_options_check(const struct gpw_options *o, bool has_patterns,
				   struct gpw_error *err);

/* The same for the expected counts and commit, which the analysis judges as PowerX does. */
GPW_MUST_USE int gpw_options_check_expected(const struct gpw_options *o, struct gpw_error *err);

/* Adds what this run held to its options' `met`. */
void gpw_options_meet_run(const struct gpw_analysis *a);

#endif

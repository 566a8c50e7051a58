/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Many runs, told to a person. */
#ifndef GPW_WRITE_TALLY_H
#define GPW_WRITE_TALLY_H

#include "run/batch.h"
#include "write/page.h"

/* The run's name, its verdict and the codes of its warnings, on one line. */
void gpw_page_run_line(const struct gpw_page *page, const struct gpw_result *r);

/* A table of the codes that were raised, the commonest first. Nothing if there are none. */
void gpw_page_commonest(const struct gpw_page *page, const struct gpw_run_tally *tally);

#endif

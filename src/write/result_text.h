/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The result, told to a person. */
#ifndef GPW_WRITE_RESULT_TEXT_H
#define GPW_WRITE_RESULT_TEXT_H

#include "judge/result.h"
#include "write/page.h"

/* The verdict and figures, a table of the GPUs, then the findings. */
void gpw_page_result(const struct gpw_page *page, const struct gpw_result *r);

/* The verdict with its figures or reasons, on one line without an end. */
void gpw_page_headline(const struct gpw_page *page, const struct gpw_result *r);

#endif

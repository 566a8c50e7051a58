/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Many results as a CI step's summary, in Markdown. */
#ifndef GPW_REPORT_SUMMARY_H
#define GPW_REPORT_SUMMARY_H

#include "report/entries.h"

/* The entries are sorted. It stays under GitHub's 1 MiB, and says what that left out. */
void gpw_put_summary(struct gpw_buffer *out, const struct gpw_entries *entries);

#endif

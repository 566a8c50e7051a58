/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One page that needs no other file: a run's power curves, or a sweep's table and frontier. */
#ifndef GPW_HTML_HTML_H
#define GPW_HTML_HTML_H

#include "report/sweep.h"

/* The entries are sorted. Lack of memory fails the buffer. */
void gpw_put_html(struct gpw_buffer *out, const struct gpw_entries *entries);

/* The page of a sweep that gpw_sweep_rank() has ranked. */
void gpw_put_ranking_html(struct gpw_buffer *out, const struct gpw_sweep *s);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Where the joules went, as power-attribute(1) writes it. */
#ifndef GPW_WRITE_BREAKDOWN_H
#define GPW_WRITE_BREAKDOWN_H

#include "judge/breakdown.h"
#include "write/page.h"

void gpw_put_breakdown_json(struct gpw_buffer *out, const struct gpw_breakdown *b,
			    const struct gpw_result *r);
void gpw_put_breakdown_csv(struct gpw_buffer *out, const struct gpw_breakdown *b);

/* Long names are shortened here, and only here. */
void gpw_page_breakdown(const struct gpw_page *page, const struct gpw_breakdown *b,
			const struct gpw_result *r);

#endif

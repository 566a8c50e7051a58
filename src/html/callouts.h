/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Names beside the points of a plot, placed so that they cover neither each other nor a point. */
#ifndef GPW_HTML_CALLOUTS_H
#define GPW_HTML_CALLOUTS_H

#include "base/array.h"
#include "base/buffer.h"

struct gpw_callout {
	double x_pct, y_pct; /* of the point */
	const char *name;
	size_t run; /* its number, which stands for a name that finds no room */
};

struct gpw_callouts {
	struct gpw_callout *v;
	size_t n, cap;
};

/* The first have the first claim on the room. `key` gets the lists that explain the numbers. */
void gpw_html_put_callouts(struct gpw_buffer *out, struct gpw_buffer *key,
			   const struct gpw_callouts *points);

#endif

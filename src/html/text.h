/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Markup in which text from outside stays text. */
#ifndef GPW_HTML_TEXT_H
#define GPW_HTML_TEXT_H

#include "base/buffer.h"

/*
 * Adds the markup in `format`, with these conversions and no others. None depends on the locale.
 *   %s   text, escaped for an element or a quoted attribute; NULL is empty
 *   %zu  a count
 *   %f   a number for the browser, to six decimals
 *   %g   a figure for people, to four digits or its whole part; a dash unless it is finite
 */
void gpw_html(struct gpw_buffer *out, const char *format, ...) GPW_PRINTF(2, 3);

/* Adds a figure with a unit such as "J" or "W", under the SI prefix that suits it. */
void gpw_html_put_si(struct gpw_buffer *out, double value, const char *unit);

/* Adds a cell of a table, with the figure's exact value for sorting. */
void gpw_html_put_cell(struct gpw_buffer *out, double value);

/* Adds plain text that was put together in a buffer, and frees that. */
void gpw_html_put_built(struct gpw_buffer *out, struct gpw_buffer *text);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The parts that a page is made of. */
#ifndef GPW_HTML_PARTS_H
#define GPW_HTML_PARTS_H

#include "html/text.h"
#include "report/entries.h"

/* assets.c: whole <style> and <script> elements. */
void gpw_html_put_style(struct gpw_buffer *out);
void gpw_html_put_script(struct gpw_buffer *out);

/* html.c: the first leaves the <header> open after the title. */
void gpw_html_open_page(struct gpw_buffer *out, const char *title);
void gpw_html_close_page(struct gpw_buffer *out);

/* run.c */
void gpw_html_put_judgement(struct gpw_buffer *out, const struct gpw_entry *e);
void gpw_html_put_verdict(struct gpw_buffer *out, const struct gpw_entry *e);
void gpw_html_put_labels(struct gpw_buffer *out, const struct gpw_entry *e);
/* A key of "uncertainty", to the two digits that an error is known to; or NAN. */
double gpw_html_error_pct(const struct gpw_entry *e, const char *key);
/* with_curve is false where the page has no room for it. */
void gpw_html_put_run(struct gpw_buffer *out, const struct gpw_entry *e, bool with_curve);

/* evidence.c: each adds nothing for a result that lacks it. */
void gpw_html_put_findings(struct gpw_buffer *out, const struct gpw_entry *e);
void gpw_html_put_gpus(struct gpw_buffer *out, const struct gpw_entry *e);
void gpw_html_put_method(struct gpw_buffer *out, const struct gpw_entry *e);
/* "file:line" of an object that has "source" and "line". */
void gpw_html_put_place(struct gpw_buffer *out, const cJSON *object);

/* curve.c */
void gpw_html_put_curve(struct gpw_buffer *out, const struct gpw_entry *e);
/* About as much as that would add. */
size_t gpw_html_curve_bytes(const struct gpw_entry *e);

/* frontier.c and table.c. They link to the runs' details, as #run-1 and so on. */
void gpw_html_put_frontier(struct gpw_buffer *out, const struct gpw_entries *entries);
void gpw_html_put_table(struct gpw_buffer *out, const struct gpw_entries *entries);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Lays out the page: its head, a sweep's plot and table, and each run. */
#include "html/html.h"

#include <gpw/analysis.h>

#include "html/parts.h"

/* What the curves of a sweep may add to its page. */
#define CURVES_MOST_BYTES 4000000
/* The later runs of a sweep have only their labels and verdict. */
#define MOST_DETAILED 1000

static const char *title_of(const struct gpw_entries *entries)
{
	const char *model = entries->n ? gpw_entry_label(entries->v, "model") : NULL;

	gpw_each (e, entries) {
		const char *other = gpw_entry_label(e, "model");

		if (model && (!other || strcmp(model, other) != 0))
			model = NULL;
	}
	if (model)
		return model;
	return entries->n == 1 ? entries->v->name : "All runs";
}

/* The policy makes the browser keep the promise that the page fetches nothing. */
void gpw_html_open_page(struct gpw_buffer *out, const char *title)
{
	gpw_html(out,
		 "<!DOCTYPE html>\n<html lang=en>\n<head>\n<meta charset=utf-8>\n"
		 "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
		 "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
		 "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
		 "<title>%s: Energy report</title>\n",
		 title);
	gpw_html_put_style(out);
	gpw_html(out,
		 "</head>\n<body>\n<main>\n<header>\n<p class=kicker>Energy report</p>\n"
		 "<h1>%s</h1>\n",
		 title);
}

void gpw_html_close_page(struct gpw_buffer *out)
{
	gpw_html(out,
		 "<footer>Made by gpw %s. This page needs no other file and no network."
		 "</footer>\n</main>\n",
		 gpw_version());
	gpw_html_put_script(out);
	gpw_html(out, "</body>\n</html>\n");
}

static void put_single(struct gpw_buffer *out, const struct gpw_entry *e)
{
	gpw_html_put_labels(out, e);
	gpw_html(out, "</header>\n");
	gpw_html_put_run(out, e, true);
}

static bool is_troubled(const struct gpw_entry *e)
{
	return !e->valid || e->doubt;
}

static void put_tally(struct gpw_buffer *out, const struct gpw_entries *entries)
{
	struct gpw_verdict_counts counts = gpw_entries_count(entries);

	gpw_html(out, "<p class=tally>%zu runs", entries->n);
	if (counts.valid)
		gpw_html(out, " <span class=\"badge good\">%zu valid</span>", counts.valid);
	if (counts.in_doubt)
		gpw_html(out, " <span class=\"badge doubt\">%zu in doubt</span>", counts.in_doubt);
	if (counts.invalid)
		gpw_html(out, " <span class=\"badge bad\">%zu invalid</span>", counts.invalid);
	gpw_html(out, "</p>\n");
}

static bool take_room(size_t *room_bytes, const struct gpw_entry *e)
{
	size_t bytes = gpw_html_curve_bytes(e);

	if (bytes > *room_bytes)
		return false;
	*room_bytes -= bytes;
	return true;
}

static void open_details(struct gpw_buffer *out, const struct gpw_entry *e, size_t number)
{
	gpw_html(out, "<details class=run id=run-%zu>\n<summary><b>%s</b> ", number, e->name);
	gpw_html_put_verdict(out, e);
	gpw_html(out, "</summary>\n<nav>Back to the <a href=#plot>plot</a> or the <a "
		      "href=#table>table</a></nav>\n");
	gpw_html_put_labels(out, e);
}

/* Troubled runs have the first claim on the room for curves: theirs are the ones people study. */
static void put_details(struct gpw_buffer *out, const struct gpw_entries *entries)
{
	size_t count = GPW_MIN(entries->n, MOST_DETAILED);
	bool with_curve[MOST_DETAILED];
	size_t room_bytes = CURVES_MOST_BYTES;
	size_t left_out = 0;

	for (size_t i = 0; i < count; i++)
		with_curve[i] =
			is_troubled(&entries->v[i]) && take_room(&room_bytes, &entries->v[i]);
	for (size_t i = 0; i < count; i++) {
		if (!is_troubled(&entries->v[i]))
			with_curve[i] = take_room(&room_bytes, &entries->v[i]);
		left_out += !with_curve[i];
	}
	gpw_html(out, "<section class=each-run>\n<h2>Each run</h2>\n");
	if (left_out)
		gpw_html(out,
			 "<p class=note>To keep this page small, the curves of %zu run%s are "
			 "left out.</p>\n",
			 left_out, gpw_plural(left_out));
	if (count < entries->n)
		gpw_html(out, "<p class=note>Details are left out after the first %zu runs.</p>\n",
			 count);
	for (size_t i = 0; i < entries->n; i++) {
		open_details(out, &entries->v[i], i + 1);
		if (i < count)
			gpw_html_put_run(out, &entries->v[i], with_curve[i]);
		else
			gpw_html_put_judgement(out, &entries->v[i]);
		gpw_html(out, "</details>\n");
	}
	gpw_html(out, "</section>\n");
}

static void put_sweep(struct gpw_buffer *out, const struct gpw_entries *entries)
{
	put_tally(out, entries);
	gpw_html(out, "</header>\n");
	gpw_html_put_frontier(out, entries);
	gpw_html_put_table(out, entries);
	put_details(out, entries);
}

void gpw_put_html(struct gpw_buffer *out, const struct gpw_entries *entries)
{
	gpw_html_open_page(out, title_of(entries));
	if (entries->n == 0)
		gpw_html(out, "</header>\n<p class=note>There are no results.</p>\n");
	else if (entries->n == 1)
		put_single(out, entries->v);
	else
		put_sweep(out, entries);
	gpw_html_close_page(out);
}

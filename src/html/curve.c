/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A result's "curve" as charts. The lines keep seconds and watts, which the script reads back. */
#include <math.h>

#include "html/parts.h"
#include "html/plot.h"

struct chart {
	const char *title, *class;
	struct gpw_plot plot;
	const cJSON *first; /* series */
	bool is_total;	    /* then there is no other */
	bool has_dots;
	double zero_s; /* the time that the x axis calls 0 */
	double window_s;
	const cJSON *marks;
};

static const cJSON *next_series(const struct chart *c, const cJSON *series)
{
	return c->is_total ? NULL : series->next;
}

static size_t points_in(const cJSON *series)
{
	return (size_t)cJSON_GetArraySize(gpw_json_list_at(series, "power_w"));
}

static double highest_w(const struct chart *c)
{
	double most_w = 0;

	for (const cJSON *s = c->first; s; s = next_series(c, s)) {
		const cJSON *watts = gpw_json_list_at(s, "power_w");

		gpw_json_each (w, watts)
			most_w = fmax(most_w, gpw_json_number(w));
	}
	return most_w;
}

static void put_points(struct gpw_buffer *out, const struct chart *c, const cJSON *series,
		       bool as_dots)
{
	const cJSON *times = gpw_json_list_at(series, "time_s");
	const cJSON *watts = gpw_json_list_at(series, "power_w");
	const cJSON *w = watts ? watts->child : NULL;

	for (const cJSON *t = times ? times->child : NULL; t && w; t = t->next, w = w->next) {
		double x_s = gpw_json_number(t) - c->zero_s;
		double power_w = gpw_json_number(w);

		if (!isfinite(x_s + power_w))
			continue;
		if (as_dots)
			gpw_html(out, "M%f,%fh0", x_s, power_w);
		else
			gpw_html(out, "%f,%f ", x_s, power_w);
	}
}

static void put_lines(struct gpw_buffer *out, const struct chart *c)
{
	size_t i = 0;

	for (const cJSON *s = c->first; s; s = next_series(c, s), i++) {
		if (c->is_total)
			gpw_html(out, "<polyline class=total data-name=Total points=\"");
		else
			gpw_html(out, "<polyline class=c%zu data-name=\"GPU %s\" points=\"",
				 i % GPW_PLOT_COLOURS, gpw_json_text_at(s, "gpu"));
		put_points(out, c, s, false);
		gpw_html(out, "\"/>\n");
		if (!c->has_dots)
			continue;
		gpw_html(out, "<path class=\"dots c%zu\" d=\"", i % GPW_PLOT_COLOURS);
		put_points(out, c, s, true);
		gpw_html(out, "\"/>\n");
	}
}

static void put_band(struct gpw_buffer *out, const struct chart *c, const char *class,
		     double from_s, double to_s)
{
	double from_pct = gpw_plot_x_pct(&c->plot, from_s - c->zero_s);
	double to_pct = gpw_plot_x_pct(&c->plot, to_s - c->zero_s);

	if (to_pct > from_pct)
		gpw_html(out, "<rect class=\"%s\" x=\"%f%%\" width=\"%f%%\" height=\"100%%\"/>",
			 class, from_pct, to_pct - from_pct);
}

static bool shows(const struct chart *c, double from_s, double to_s)
{
	return to_s - c->zero_s >= c->plot.left && from_s - c->zero_s <= c->plot.right;
}

static void put_rule(struct gpw_buffer *out, const struct chart *c, const char *class, double at_s)
{
	double x_pct = gpw_plot_x_pct(&c->plot, at_s - c->zero_s);

	if (shows(c, at_s, at_s))
		gpw_html(out, "<line class=\"%s\" x1=\"%f%%\" x2=\"%f%%\" y2=\"100%%\"/>", class,
			 x_pct, x_pct);
}

static const struct kind {
	const char *key, *name;
} kinds[] = {
	{ "gap", "gap" },
	{ "missing", "missing reading" },
	{ "degenerate", "degenerate row" },
};

static const struct kind *kind_of(const cJSON *mark)
{
	const char *key = gpw_json_text_at(mark, "kind");

	for (size_t i = 0; key && i < GPW_COUNT(kinds); i++)
		if (strcmp(key, kinds[i].key) == 0)
			return &kinds[i];
	return NULL;
}

static void describe_mark(struct gpw_buffer *out, const cJSON *mark, const struct kind *kind)
{
	double rows = gpw_json_number_at(mark, "rows");

	gpw_html(out, "GPU %s: ", gpw_json_text_at(mark, "gpu"));
	if (rows > 0)
		gpw_html(out, "%g %s%s (%s), ", rows, kind->name, rows > 1 ? "s" : "",
			 gpw_json_text_at(mark, "cause"));
	else
		gpw_html(out, "a %s of %g s, ending at ", kind->name,
			 gpw_json_number_at(mark, "to_s") - gpw_json_number_at(mark, "from_s"));
	gpw_html_put_place(out, mark);
}

static void put_mark(struct gpw_buffer *out, const struct chart *c, const cJSON *mark)
{
	const struct kind *kind = kind_of(mark);
	double from_s = gpw_json_number_at(mark, "from_s");
	double to_s = gpw_json_number_at(mark, "to_s");
	double from_pct = gpw_plot_x_pct(&c->plot, from_s - c->zero_s);
	double to_pct = gpw_plot_x_pct(&c->plot, to_s - c->zero_s);

	if (!kind || !shows(c, from_s, to_s))
		return;
	gpw_html(out, "<g class=\"mark %s\" data-from=\"%f\" data-to=\"%f\"><desc>", kind->key,
		 from_s - c->zero_s, to_s - c->zero_s);
	describe_mark(out, mark, kind);
	gpw_html(out, "</desc>");
	put_rule(out, c, "stem", from_s);
	if (to_s > from_s)
		put_rule(out, c, "stem", to_s);
	/* Above the frame, where even a mark too narrow to see has a visible head. */
	gpw_html(out, "<line class=head x1=\"%f%%\" x2=\"%f%%\" y1=-5 y2=-5 /></g>\n", from_pct,
		 to_pct);
}

/* As one translucent group, so that the same span on many GPUs does not darken. */
static void put_spans(struct gpw_buffer *out, const struct chart *c)
{
	gpw_html(out, "<g class=spans>");
	gpw_json_each (mark, c->marks) {
		const struct kind *kind = kind_of(mark);

		if (kind)
			put_band(out, c, kind->key, gpw_json_number_at(mark, "from_s"),
				 gpw_json_number_at(mark, "to_s"));
	}
	gpw_html(out, "</g>\n");
}

static void put_chart(struct gpw_buffer *out, const struct chart *c)
{
	gpw_html(out, "<figure class=\"curve %s\"><figcaption>%s</figcaption>\n", c->class,
		 c->title);
	gpw_plot_open(out, &c->plot, c->title);
	put_band(out, c, "window", 0, c->window_s);
	put_spans(out, c);
	put_rule(out, c, "edge", 0);
	put_rule(out, c, "edge", c->window_s);
	gpw_json_each (mark, c->marks)
		put_mark(out, c, mark);
	gpw_plot_open_data(out, &c->plot);
	put_lines(out, c);
	gpw_plot_close_data(out);
	gpw_plot_close(out, &c->plot);
	gpw_html(out, "</figure>\n");
}

/* Gives the chart the view's GPUs and axes. False if there is nothing to draw. */
static bool aim(struct chart *c, const cJSON *view)
{
	const cJSON *gpus = gpw_json_list_at(view, "gpus");

	c->first = gpus ? gpus->child : NULL;
	c->plot.left = gpw_json_number_at(view, "from_s") - c->zero_s;
	c->plot.right = gpw_json_number_at(view, "to_s") - c->zero_s;
	c->plot.top = gpw_plot_top(highest_w(c));
	return gpus && c->plot.right > c->plot.left && isfinite(c->plot.right - c->plot.left);
}

static void put_legend(struct gpw_buffer *out, const struct chart *c)
{
	size_t i = 0;

	gpw_html(out, "<ul class=legend>");
	for (const cJSON *s = c->first; s; s = s->next)
		gpw_html(out, "<li><i class=c%zu></i>GPU %s</li>", i++ % GPW_PLOT_COLOURS,
			 gpw_json_text_at(s, "gpu"));
	gpw_html(out, "<li><i class=window></i>window</li>");
	for (i = 0; i < GPW_COUNT(kinds); i++)
		gpw_json_each (mark, c->marks)
			if (kind_of(mark) == &kinds[i]) {
				gpw_html(out, "<li><i class=\"mark %s\"></i>%s</li>", kinds[i].key,
					 kinds[i].name);
				break;
			}
	gpw_html(out, "</ul>\n");
}

static void put_total(struct gpw_buffer *out, struct chart c, const cJSON *total)
{
	c.title = "All GPUs together, W";
	c.class = "sum";
	c.plot.x_title = NULL; /* the chart below has it */
	c.first = total;
	c.is_total = true;
	c.plot.top = gpw_plot_top(highest_w(&c));
	put_chart(out, &c);
}

static void put_edges(struct gpw_buffer *out, struct chart start, const cJSON *curve)
{
	start.title = "The start, sample by sample, W";
	start.class = "close-up";
	start.has_dots = true;

	struct chart end = start;

	end.title = "The end, sample by sample, W";
	end.plot.x_title = "seconds from the window's end";
	end.zero_s = end.window_s;
	if (!aim(&start, gpw_json_get(curve, "start_edge")) ||
	    !aim(&end, gpw_json_get(curve, "end_edge")))
		return;
	start.plot.top = end.plot.top = fmax(start.plot.top, end.plot.top);
	gpw_html(out, "<div class=pair>\n");
	put_chart(out, &start);
	put_chart(out, &end);
	gpw_html(out, "</div>\n");
}

/* For paper, and for those without a pointer. */
static void list_marks(struct gpw_buffer *out, const cJSON *marks)
{
	if (!marks)
		return;
	gpw_html(out, "<details class=marks><summary>The marks and their lines</summary><ul>\n");
	gpw_json_each (mark, marks) {
		const struct kind *kind = kind_of(mark);

		if (!kind)
			continue;
		gpw_html(out, "<li>At %g s, ", gpw_json_number_at(mark, "from_s"));
		describe_mark(out, mark, kind);
		gpw_html(out, "</li>\n");
	}
	gpw_html(out, "</ul></details>\n");
}

static void put_omissions(struct gpw_buffer *out, const struct chart *c, const cJSON *curve)
{
	double gpus = gpw_json_number_at(curve, "gpus_left_out");
	double marks = gpw_json_number_at(curve, "marks_left_out");
	double dropped = 0;

	for (const cJSON *s = c->first; s; s = s->next)
		dropped += gpw_json_number_at(s, "samples") - (double)points_in(s);
	if (dropped > 0)
		gpw_html(out, "<p class=note>The long curves are thinned to the lowest and highest "
			      "sample of each stretch, so every peak is there.</p>\n");
	if (gpus > 0)
		gpw_html(out,
			 "<p class=note>GPUs left out of the drawing, but in the total: %g. Those "
			 "drawn range from the weakest to the strongest.</p>\n",
			 gpus);
	if (marks > 0)
		gpw_html(out,
			 "<p class=note>Marks left out: %g. The findings count them all.</p>\n",
			 marks);
}

void gpw_html_put_curve(struct gpw_buffer *out, const struct gpw_entry *e)
{
	const cJSON *curve = gpw_json_get(e->json, "curve");
	const cJSON *total = gpw_json_get(curve, "total");
	struct chart c = {
		.title = "Each GPU, W",
		.class = "each",
		.plot.x_title = "seconds from the window's start",
		.window_s = gpw_json_number_at(e->json, "benchmark_window.integration_duration_s"),
		.marks = gpw_json_list_at(curve, "marks"),
	};

	gpw_html(out, "<h2>Power</h2>\n");
	if (!curve) {
		gpw_html(out,
			 "<p class=note>This result has no curve. To see one, make it with "
			 "<code>power-window --curve</code>, or give <code>power-report</code> "
			 "the run's folder.</p>\n");
		return;
	}
	if (!aim(&c, gpw_json_get(curve, "whole"))) {
		gpw_html(out, "<p class=note>No samples lie in or near a window.</p>\n");
		return;
	}
	gpw_html(out, "<div class=card>\n");
	if (c.first->next && points_in(total))
		put_total(out, c, total);
	put_chart(out, &c);
	put_legend(out, &c);
	put_edges(out, c, curve);
	list_marks(out, c.marks);
	put_omissions(out, &c, curve);
	gpw_html(out, "</div>\n");
}

static size_t points_in_view(const cJSON *curve, const char *key)
{
	const cJSON *gpus = gpw_json_list_at(gpw_json_get(curve, key), "gpus");
	size_t count = 0;

	gpw_json_each (series, gpus)
		count += points_in(series);
	return count;
}

size_t gpw_html_curve_bytes(const struct gpw_entry *e)
{
	enum {
		FRAMES_BYTES = 6000,
		POINT_BYTES = 16,
		MARK_BYTES = 900
	};
	const cJSON *curve = gpw_json_get(e->json, "curve");
	size_t lines = points_in(gpw_json_get(curve, "total")) + points_in_view(curve, "whole");
	size_t dots = points_in_view(curve, "start_edge") + points_in_view(curve, "end_edge");
	size_t marks = (size_t)cJSON_GetArraySize(gpw_json_list_at(curve, "marks"));

	return curve ? FRAMES_BYTES + POINT_BYTES * (lines + 2 * dots) + MARK_BYTES * marks : 0;
}

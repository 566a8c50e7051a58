/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A result's "curve" as charts: the total, each device, and a close-up of both edges. */
#include <math.h>
#include <stdio.h>

#include "html/chart.h"
#include "html/parts.h"

static void put_chart(struct gpw_buffer *out, const struct gpw_chart *c)
{
	gpw_html(out, "<figure class=\"curve %s\"><figcaption>%s, W", c->class, c->title);
	if (gpw_chart_stretch_s(c) > 0)
		gpw_html(out,
			 " <span class=muted>&middot; mean, lowest and highest of each %g s</span>",
			 gpw_chart_stretch_s(c));
	else if (gpw_chart_is_thinned(c))
		gpw_html(out,
			 " <span class=muted>&middot; only the lowest and highest samples</span>");
	else if (c->has_dots)
		gpw_html(out, " <span class=muted>&middot; sample by sample</span>");
	gpw_html(out, "</figcaption>\n");
	gpw_plot_open(out, &c->plot, c->title);
	gpw_chart_put_marks(out, c);
	gpw_plot_open_data(out, &c->plot);
	gpw_chart_put_series(out, c);
	gpw_plot_close_data(out);
	gpw_plot_close(out, &c->plot);
	gpw_html(out, "</figure>\n");
}

/* Gives the chart the view's GPUs and axes. False if there is nothing to draw. */
static bool aim(struct gpw_chart *c, const cJSON *view)
{
	const cJSON *gpus = gpw_json_list_at(view, "gpus");

	c->first = gpus ? gpus->child : NULL;
	c->plot.left = gpw_json_number_at(view, "from_s") - c->zero_s;
	c->plot.right = gpw_json_number_at(view, "to_s") - c->zero_s;
	c->plot.top = gpw_plot_top(gpw_chart_highest_w(c));
	return gpus && c->plot.right > c->plot.left && isfinite(c->plot.right - c->plot.left);
}

static void put_legend(struct gpw_buffer *out, const struct gpw_chart *c)
{
	size_t i = 0;

	gpw_html(out, "<ul class=legend>");
	for (const cJSON *s = c->first; s; s = s->next)
		gpw_html(out, "<li class=device><i class=\"%s\"></i>%s %s</li>", gpw_plot_pen(i++),
			 c->noun, gpw_json_text_at(s, "gpu"));
	gpw_html(out, "<li><i class=window></i>window</li>");
	gpw_chart_put_mark_kinds(out, c);
	gpw_html(out, "</ul>\n");
}

static void put_total(struct gpw_buffer *out, struct gpw_chart c, const cJSON *total)
{
	c.title = "Total";
	c.class = "sum";
	c.plot.x_title = NULL; /* the chart below has it */
	c.first = total;
	c.is_total = true;
	c.plot.top = gpw_plot_top(gpw_chart_highest_w(&c));
	put_chart(out, &c);
}

static void put_edges(struct gpw_buffer *out, struct gpw_chart start, const cJSON *curve)
{
	start.title = "The start";
	start.class = "close-up";
	start.has_dots = true;

	struct gpw_chart end = start;

	end.title = "The end";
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

static void put_omissions(struct gpw_buffer *out, const struct gpw_chart *c, const cJSON *curve)
{
	double gpus = gpw_json_number_at(curve, "gpus_left_out");
	double marks = gpw_json_number_at(curve, "marks_left_out");

	if (gpw_chart_is_thinned(c))
		gpw_html(out, "<p class=note>The long curves are thinned. They keep the lowest and "
			      "highest sample of each stretch of time, so every peak is "
			      "there.</p>\n");
	if (gpus > 0)
		gpw_html(out,
			 "<p class=note>%ss left out of the drawing, but in the total: %g. Those "
			 "drawn range from the weakest to the strongest.</p>\n",
			 c->noun, gpus);
	if (marks > 0)
		gpw_html(out,
			 "<p class=note>Marks left out: %g. The findings count them all.</p>\n",
			 marks);
}

void gpw_html_put_curve(struct gpw_buffer *out, const struct gpw_entry *e)
{
	const cJSON *curve = gpw_json_get(e->json, "curve");
	const cJSON *total = gpw_json_get(curve, "total");
	char title[32];

	snprintf(title, sizeof title, "Each %s", gpw_entry_noun(e));

	struct gpw_chart c = {
		.title = title,
		.noun = gpw_entry_noun(e),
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
	if (c.first->next && gpw_chart_count_points(total))
		put_total(out, c, total);
	put_chart(out, &c);
	put_legend(out, &c);
	put_edges(out, c, curve);
	gpw_chart_list_marks(out, &c);
	put_omissions(out, &c, curve);
	gpw_html(out, "</div>\n");
}

static size_t points_in_view(const cJSON *curve, const char *key)
{
	const cJSON *gpus = gpw_json_list_at(gpw_json_get(curve, key), "gpus");
	size_t count = 0;

	gpw_json_each (series, gpus)
		count += gpw_chart_count_points(series);
	return count;
}

size_t gpw_html_curve_bytes(const struct gpw_entry *e)
{
	enum {
		FRAMES_BYTES = 8000,
		POINT_BYTES = 16,
		MARK_BYTES = 900
	};
	const cJSON *curve = gpw_json_get(e->json, "curve");
	size_t lines = gpw_chart_count_points(gpw_json_get(curve, "total")) +
		       points_in_view(curve, "whole");
	size_t dots = points_in_view(curve, "start_edge") + points_in_view(curve, "end_edge");
	size_t marks = (size_t)cJSON_GetArraySize(gpw_json_list_at(curve, "marks"));

	return curve ? FRAMES_BYTES + POINT_BYTES * (lines + 2 * dots) + MARK_BYTES * marks : 0;
}

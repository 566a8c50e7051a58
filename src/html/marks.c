/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a chart shows beside the power: the window, and where the log has no good readings. */
#include "html/chart.h"
#include "html/parts.h"

static void put_band(struct gpw_buffer *out, const struct gpw_chart *c, const char *class,
		     double from_s, double to_s)
{
	double from_pct = gpw_plot_x_pct(&c->plot, from_s - c->zero_s);
	double to_pct = gpw_plot_x_pct(&c->plot, to_s - c->zero_s);

	if (to_pct > from_pct)
		gpw_html(out, "<rect class=\"%s\" x=\"%f%%\" width=\"%f%%\" height=\"100%%\"/>",
			 class, from_pct, to_pct - from_pct);
}

static bool shows(const struct gpw_chart *c, double from_s, double to_s)
{
	return to_s - c->zero_s >= c->plot.left && from_s - c->zero_s <= c->plot.right;
}

static void put_rule(struct gpw_buffer *out, const struct gpw_chart *c, const char *class,
		     double at_s)
{
	double x_pct = gpw_plot_x_pct(&c->plot, at_s - c->zero_s);

	if (shows(c, at_s, at_s))
		gpw_html(out, "<line class=\"%s\" x1=\"%f%%\" x2=\"%f%%\" y2=\"100%%\"/>", class,
			 x_pct, x_pct);
}

static const struct kind {
	const char *key, *name;
	const char *before, *after; /* the words around its length, if it has no rows */
} kinds[] = {
	{ "gap", "gap", "a gap of", ", ending at" },
	{ "missing", "missing reading", NULL, NULL },
	{ "degenerate", "degenerate row", NULL, NULL },
	{ "late_start", "before the first reading", "its first reading is",
	  " after the window starts, at" },
	{ "early_end", "after the last reading", "its last reading is",
	  " before the window ends, at" },
};

static const struct kind *kind_of(const cJSON *mark)
{
	const char *key = gpw_json_text_at(mark, "kind");

	for (size_t i = 0; key && i < GPW_COUNT(kinds); i++)
		if (strcmp(key, kinds[i].key) == 0)
			return &kinds[i];
	return NULL;
}

static void describe_mark(struct gpw_buffer *out, const struct gpw_chart *c, const cJSON *mark,
			  const struct kind *kind)
{
	double rows = gpw_json_number_at(mark, "rows");

	gpw_html(out, "%s %s: ", c->noun, gpw_json_text_at(mark, "gpu"));
	if (kind->before)
		gpw_html(out, "%s %g s%s ", kind->before,
			 gpw_json_number_at(mark, "to_s") - gpw_json_number_at(mark, "from_s"),
			 kind->after);
	else
		gpw_html(out, "%g %s%s (%s), ", rows, kind->name, rows > 1 ? "s" : "",
			 gpw_json_text_at(mark, "cause"));
	gpw_html_put_place(out, mark);
}

static void put_mark(struct gpw_buffer *out, const struct gpw_chart *c, const cJSON *mark)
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
	describe_mark(out, c, mark, kind);
	gpw_html(out, "</desc>");
	put_rule(out, c, "stem", from_s);
	if (to_s > from_s)
		put_rule(out, c, "stem", to_s);
	/* Above the frame, where even a mark too narrow to see has a visible head. */
	gpw_html(out, "<line class=head x1=\"%f%%\" x2=\"%f%%\" y1=-5 y2=-5 /></g>\n", from_pct,
		 to_pct);
}

/* As one translucent group, so that the same span on many GPUs does not darken. */
static void put_spans(struct gpw_buffer *out, const struct gpw_chart *c)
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

void gpw_chart_put_marks(struct gpw_buffer *out, const struct gpw_chart *c)
{
	put_band(out, c, "window", 0, c->window_s);
	put_spans(out, c);
	put_rule(out, c, "edge", 0);
	put_rule(out, c, "edge", c->window_s);
	gpw_json_each (mark, c->marks)
		put_mark(out, c, mark);
}

void gpw_chart_put_mark_kinds(struct gpw_buffer *out, const struct gpw_chart *c)
{
	for (size_t i = 0; i < GPW_COUNT(kinds); i++)
		gpw_json_each (mark, c->marks)
			if (kind_of(mark) == &kinds[i]) {
				gpw_html(out, "<li><i class=\"mark %s\"></i>%s</li>", kinds[i].key,
					 kinds[i].name);
				break;
			}
}

/* For paper, and for those without a pointer. */
void gpw_chart_list_marks(struct gpw_buffer *out, const struct gpw_chart *c)
{
	if (!c->marks)
		return;
	gpw_html(out, "<details class=marks><summary>The marks and their lines</summary><ul>\n");
	gpw_json_each (mark, c->marks) {
		const struct kind *kind = kind_of(mark);

		if (!kind)
			continue;
		gpw_html(out, "<li>At %g s, ", gpw_json_number_at(mark, "from_s"));
		describe_mark(out, c, mark, kind);
		gpw_html(out, "</li>\n");
	}
	gpw_html(out, "</ul></details>\n");
}

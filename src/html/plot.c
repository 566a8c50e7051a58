/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Axes, scales and ticks, which the page's charts share. */
#include "html/plot.h"

#include <math.h>

#include "base/array.h"
#include "html/text.h"

/* As many labels as fit on a phone. */
#define MOST_STEPS 7

const char *gpw_plot_pen(size_t number)
{
#define PENS(more)                                                                                \
	"c0" more, "c1" more, "c2" more, "c3" more, "c4" more, "c5" more, "c6" more, "c7" more,   \
		"c8" more, "c9" more, "c10" more, "c11" more, "c12" more, "c13" more, "c14" more, \
		"c15" more
	static const char *const pens[] = { PENS(""), PENS(" dashed") };
#undef PENS

	return pens[number % GPW_COUNT(pens)];
}

/* The least of 1, 2 and 5 times a power of ten that crosses the range in MOST_STEPS. */
static double step_for(double range)
{
	double rough = range / MOST_STEPS;
	double unit = pow(10, floor(log10(rough)));
	double times = rough / unit;

	return unit * (times <= 1 ? 1 : times <= 2 ? 2 : times <= 5 ? 5 : 10);
}

double gpw_plot_top(double highest)
{
	double least = highest > 0 ? fmin(fmax(highest, 1e-5), 1e15) * 1.03 : 1;
	double step = step_for(least);

	return ceil(least / step) * step;
}

static double share_pct(double part, double whole)
{
	return round(1e5 * fmin(fmax(part / whole, 0), 1)) / 1e3;
}

double gpw_plot_x_pct(const struct gpw_plot *p, double x)
{
	return share_pct(x - p->left, p->right - p->left);
}

double gpw_plot_y_pct(const struct gpw_plot *p, double y)
{
	return share_pct(p->top - y, p->top);
}

static void put_tick(struct gpw_buffer *out, double value, double step)
{
	if (step >= 1e6)
		gpw_html(out, "%g%s</text>", value / 1e6, value != 0 ? "M" : "");
	else if (step >= 2e3)
		gpw_html(out, "%g%s</text>", value / 1e3, value != 0 ? "k" : "");
	else
		gpw_html(out, "%g</text>", value);
}

static void put_y_axis(struct gpw_buffer *out, const struct gpw_plot *p)
{
	double step = step_for(p->top * 0.999);

	for (int i = 0; i <= MOST_STEPS && i * step <= p->top * 1.001; i++) {
		double y_pct = gpw_plot_y_pct(p, i * step);

		gpw_html(out, "<line class=\"%s\" x2=\"100%%\" y1=\"%f%%\" y2=\"%f%%\"/>",
			 i ? "grid" : "axis", y_pct, y_pct);
		gpw_html(out, "<text class=y x=-7 dy=4 y=\"%f%%\">", y_pct);
		put_tick(out, i * step, step);
	}
}

static void put_x_axis(struct gpw_buffer *out, const struct gpw_plot *p)
{
	double step = step_for(p->right - p->left);
	double first = ceil(p->left / step);

	for (int i = 0; i <= MOST_STEPS && (first + i) * step <= p->right + step / 1e3; i++) {
		gpw_html(out, "<text class=x y=\"100%%\" dy=17 x=\"%f%%\">",
			 gpw_plot_x_pct(p, (first + i) * step));
		put_tick(out, (first + i) * step, step);
	}
}

void gpw_plot_open(struct gpw_buffer *out, const struct gpw_plot *p, const char *label)
{
	gpw_html(out, "<svg class=plot role=group aria-label=\"%s\">", label);
	if (p->top > 0)
		put_y_axis(out, p);
	else
		gpw_html(out, "<line class=axis x2=\"100%%\" y1=\"100%%\" y2=\"100%%\"/>");
	put_x_axis(out, p);
}

void gpw_plot_open_data(struct gpw_buffer *out, const struct gpw_plot *p)
{
	gpw_html(out,
		 "\n<svg class=data preserveAspectRatio=none viewBox=\"%f %f %f %f\">"
		 "<g transform=\"scale(1,-1)\">\n",
		 p->left, -p->top, p->right - p->left, p->top);
}

void gpw_plot_close_data(struct gpw_buffer *out)
{
	gpw_html(out, "</g></svg>\n");
}

void gpw_plot_close(struct gpw_buffer *out, const struct gpw_plot *p)
{
	gpw_html(out, "<text class=x x=\"50%%\" y=\"100%%\" dy=35>%s</text></svg>\n", p->x_title);
}

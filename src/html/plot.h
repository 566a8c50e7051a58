/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The frame of a chart. Its SVG has no size of its own and places things by percentages, so that it
 * fills any screen or paper while its text keeps the page's size.
 */
#ifndef GPW_HTML_PLOT_H
#define GPW_HTML_PLOT_H

#include "base/buffer.h"

struct gpw_plot {
	double left, right; /* the ends of the x axis; right is the greater */
	double top;	    /* of the y axis, which starts at 0; or 0 for a plot without one */
	const char *x_title;
};

/* The classes that draw the line of this number. The first 32 all differ. */
const char *gpw_plot_pen(size_t number);

/* A round number a little over the highest value. */
double gpw_plot_top(double highest);

/* From the left and from the top, kept within the frame. */
double gpw_plot_x_pct(const struct gpw_plot *p, double x);
double gpw_plot_y_pct(const struct gpw_plot *p, double y);

/* Opens a chart and draws its axes. `label` is for those who cannot see it. */
void gpw_plot_open(struct gpw_buffer *out, const struct gpw_plot *p, const char *label);

/* Opens an inner <svg> and a <g> whose coordinates are the axes' own. It cuts what sticks out. */
void gpw_plot_open_data(struct gpw_buffer *out, const struct gpw_plot *p);
void gpw_plot_close_data(struct gpw_buffer *out);

void gpw_plot_close(struct gpw_buffer *out, const struct gpw_plot *p);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One chart of power against time, which curve.c lays out and series.c and marks.c draw in. */
#ifndef GPW_HTML_CHART_H
#define GPW_HTML_CHART_H

#include "html/plot.h"
#include "io/json.h"

struct gpw_chart {
	const char *title, *class;
	const char *noun; /* of its devices */
	struct gpw_plot plot;
	const cJSON *first; /* series */
	bool is_total;	    /* then there is no other */
	bool has_dots;
	double zero_s; /* the time that the x axis calls 0 */
	double window_s;
	const cJSON *marks;
};

/* series.c */
void gpw_chart_put_series(struct gpw_buffer *out, const struct gpw_chart *c);
double gpw_chart_highest_w(const struct gpw_chart *c);
bool gpw_chart_is_thinned(const struct gpw_chart *c);
/* The length of the stretches that it draws as bands; 0 if it draws samples. */
double gpw_chart_stretch_s(const struct gpw_chart *c);
/* How many pairs of numbers it takes to draw a series. */
size_t gpw_chart_count_points(const cJSON *series);

/* marks.c */
/* The window, its edges, and the marks that are in view. */
void gpw_chart_put_marks(struct gpw_buffer *out, const struct gpw_chart *c);
/* An item of a legend for each kind of mark that the chart has. */
void gpw_chart_put_mark_kinds(struct gpw_buffer *out, const struct gpw_chart *c);
void gpw_chart_list_marks(struct gpw_buffer *out, const struct gpw_chart *c);

#endif

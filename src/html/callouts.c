/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Paper has no script to measure text, so the names are placed here. A plot stretches with the page
 * and its text does not, so a place must be free at every width that the plot may have.
 */
#include "html/callouts.h"

#include <math.h>
#include <stdio.h>

#include "html/text.h"

#define MOST_CALLOUTS 80
/* A longer leader would be hard to follow among other points. */
#define MOST_ROWS_AWAY_NAME 1
#define MOST_ROWS_AWAY_NUMBER 3

#define ROW_PX 14
#define POINT_PX 6 /* its radius, with the outline */
#define LEADER_PX 8
#define MARGIN_PX 12 /* above and right of the frame */

/* The style sheet shows one of these, by the page's width. The sizes are the plot's there. */
static const struct layout {
	const char *class;
	double least_width_px, most_width_px, height_px;
} layouts[] = {
	{ "wide", 740, 1000, 340 },
	{ "middling", 480, 760, 340 },
	{ "narrow", 250, 540, 260 },
};

/* Its sides are so many pixels from a place that moves with the plot's width. */
struct box {
	double x_share, left_px, right_px;
	double top_px, bottom_px;
};

struct spot {
	struct box box;
	double side; /* 1 for the right of the point, -1 for its left; 0 if it has no spot */
	double dy_px;
	bool is_name; /* else it is the number */
};

struct sheet {
	const struct layout *layout;
	const struct gpw_callouts *points;
	struct spot spots[MOST_CALLOUTS];
	size_t count;
};

/* A little over what common sans-serif fonts take at the plot's size. */
static double width_px(const char *text)
{
	double px = 4;

	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		if (*c >= 0x80)
			px += *c >= 0xc0 ? 12 : 0;
		else if (strchr("MWmw@%", *c))
			px += 11.5;
		else if (strchr(" .,:/-fijlrt", *c))
			px += 4.5;
		else
			px += *c == '=' || *c == '+' || (*c >= 'A' && *c <= 'Z') ? 9.5 : 7.5;
	}
	return px;
}

static bool may_overlap(const struct layout *l, const struct box *a, const struct box *b)
{
	double narrow_px = (b->x_share - a->x_share) * l->least_width_px;
	double wide_px = (b->x_share - a->x_share) * l->most_width_px;

	return a->top_px < b->bottom_px && b->top_px < a->bottom_px &&
	       fmin(narrow_px, wide_px) + b->left_px < a->right_px &&
	       fmax(narrow_px, wide_px) + b->right_px > a->left_px;
}

static struct box box_at(const struct sheet *s, const struct gpw_callout *p, double dx_px,
			 double dy_px, double wide_px, double high_px)
{
	double y_px = p->y_pct / 100 * s->layout->height_px + dy_px;

	return (struct box){ p->x_pct / 100, dx_px - wide_px / 2, dx_px + wide_px / 2,
			     y_px - high_px / 2, y_px + high_px / 2 };
}

/* The spot that the point has so far is not in its way. */
static bool is_free(const struct sheet *s, size_t point, const struct box *box)
{
	const struct layout *l = s->layout;
	double x_px = box->x_share * l->least_width_px;

	if (x_px + box->left_px < 0 || x_px + box->right_px > l->least_width_px + MARGIN_PX ||
	    box->top_px < -MARGIN_PX || box->bottom_px > l->height_px)
		return false;
	for (size_t i = 0; i < s->count; i++)
		if (i != point && s->spots[i].side != 0 && may_overlap(l, box, &s->spots[i].box))
			return false;
	gpw_each (p, s->points) {
		struct box dot = box_at(s, p, 0, 0, 2 * POINT_PX, 2 * POINT_PX);

		if (may_overlap(l, box, &dot))
			return false;
	}
	return true;
}

/* Tries both sides of the point, and then the rows above and below it in turn. */
static bool place(struct sheet *s, size_t point, const char *text, int most_rows_away)
{
	double wide_px = width_px(text);

	for (int i = 0; i < 2 * (2 * most_rows_away + 1); i++) {
		int rows_away = (i + 2) / 4;
		struct spot spot = { .side = i % 2 ? -1 : 1,
				     .dy_px = rows_away * (i / 2 % 2 ? -ROW_PX : ROW_PX) };

		spot.box = box_at(s, &s->points->v[point], spot.side * (LEADER_PX + wide_px / 2),
				  spot.dy_px, wide_px, ROW_PX);
		if (is_free(s, point, &spot.box)) {
			s->spots[point] = spot;
			return true;
		}
	}
	return false;
}

/* All get their numbers first, so that no long name leaves another point with nothing. */
static void place_all(struct sheet *s)
{
	for (size_t i = 0; i < s->count; i++) {
		char number[24];

		snprintf(number, sizeof number, "%zu", s->points->v[i].run);
		place(s, i, number, MOST_ROWS_AWAY_NUMBER);
	}
	for (size_t i = 0; i < s->count; i++)
		if (place(s, i, s->points->v[i].name, MOST_ROWS_AWAY_NAME))
			s->spots[i].is_name = true;
}

static void put_callout(struct gpw_buffer *out, const struct gpw_callout *p,
			const struct spot *spot)
{
	gpw_html(out, "<svg x=\"%f%%\" y=\"%f%%\" data-run=%zu>", p->x_pct, p->y_pct, p->run);
	gpw_html(out, "<line x2=%f y2=%f />", spot->side * (LEADER_PX + 1), spot->dy_px);
	gpw_html(out, "<text%s x=%f y=%f>", spot->side < 0 ? " class=y" : "",
		 spot->side * (LEADER_PX + 2), spot->dy_px + 4);
	if (spot->is_name)
		gpw_html(out, "%s</text></svg>\n", p->name);
	else
		gpw_html(out, "%zu</text></svg>\n", p->run);
}

static int by_run(const void *a, const void *b)
{
	return GPW_COMPARE(((const struct gpw_callout *)a)->run,
			   ((const struct gpw_callout *)b)->run);
}

static void put_key(struct gpw_buffer *key, const struct sheet *s)
{
	struct gpw_callout numbered[MOST_CALLOUTS] = { 0 };
	size_t count = 0;
	size_t bare = s->points->n;

	for (size_t i = 0; i < s->count; i++) {
		bare -= s->spots[i].side != 0;
		if (s->spots[i].side != 0 && !s->spots[i].is_name)
			numbered[count++] = s->points->v[i];
	}
	qsort(numbered, count, sizeof *numbered, by_run);
	gpw_html(key, "<ul class=\"key %s\">", s->layout->class);
	for (size_t i = 0; i < count; i++)
		gpw_html(key, "<li><b>%zu</b> %s</li>", numbered[i].run, numbered[i].name);
	if (bare)
		gpw_html(key, "<li>No room for %zu more; see the table.</li>", bare);
	gpw_html(key, "</ul>\n");
}

void gpw_html_put_callouts(struct gpw_buffer *out, struct gpw_buffer *key,
			   const struct gpw_callouts *points)
{
	for (const struct layout *l = layouts; l < layouts + GPW_COUNT(layouts); l++) {
		struct sheet s = { .layout = l,
				   .points = points,
				   .count = GPW_MIN(points->n, MOST_CALLOUTS) };

		place_all(&s);
		gpw_html(out, "<g class=\"callouts %s\" aria-hidden=true>\n", l->class);
		for (size_t i = 0; i < s.count; i++)
			if (s.spots[i].side != 0)
				put_callout(out, &points->v[i], &s.spots[i]);
		gpw_html(out, "</g>\n");
		put_key(key, &s);
	}
}

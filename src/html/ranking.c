/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The page of power-compare --by: each arm's change from the baseline, with its interval. */
#include <math.h>

#include "html/html.h"
#include "html/parts.h"
#include "html/plot.h"
#include "report/comparison_write.h"

#define ROW_PX 44

/* Each line of the plain text is a paragraph. */
static void put_prose(struct gpw_buffer *out, const struct gpw_sweep *s,
		      void (*write)(const struct gpw_page *, const struct gpw_sweep *))
{
	struct gpw_buffer text = { 0 };

	write(&(struct gpw_page){ &text, GPW_PLAIN }, s);
	out->failed |= text.failed;

	struct gpw_span rest = gpw_buffer_span(&text);

	for (struct gpw_span line; gpw_span_next_item(&rest, '\n', &line);) {
		struct gpw_buffer copy = { 0 };

		if (!line.n)
			continue;
		gpw_buffer_add(&copy, line);
		gpw_html(out, "<p>");
		gpw_html_put_built(out, &copy);
		gpw_html(out, "</p>\n");
	}
	gpw_buffer_free(&text);
}

static void put_row(struct gpw_buffer *out, const struct gpw_grid *grid, size_t row)
{
	const char *tag = row ? "td" : "th";

	gpw_html(out, "<tr>");
	for (size_t i = 0; i < grid->columns; i++)
		gpw_html(out, "<%s%s>%s</%s>", tag, grid->text_columns >> i & 1 ? "" : " class=num",
			 grid->cells.v[row * grid->columns + i], tag);
	gpw_html(out, "</tr>\n");
}

/* Frees the grid. */
static void put_grid(struct gpw_buffer *out, const char *title, struct gpw_grid grid)
{
	size_t rows = grid.cells.n / grid.columns;

	out->failed |= grid.pool.failed;
	if (rows > 1) {
		gpw_html(out, "<h2>%s</h2>\n<div class=scroll><table>\n<thead>", title);
		put_row(out, &grid, 0);
		gpw_html(out, "</thead>\n<tbody>\n");
		for (size_t row = 1; row < rows; row++)
			put_row(out, &grid, row);
		gpw_html(out, "</tbody></table></div>\n");
	}
	gpw_grid_free(&grid);
}

/* Only an interval that leaves out 0 shows an arm to be better or worse than the baseline. */
static const char *tone_of(const struct gpw_sweep *s, const struct gpw_gate *g)
{
	if (!(g->low > 0 || g->high < 0))
		return "plain";
	return (g->low > 0) == gpw_sweep_more_is_better(s) ? "good" : "bad";
}

static void put_caption(struct gpw_buffer *out, const struct gpw_sweep_arm *arm)
{
	const char *remark = gpw_sweep_remark(arm);
	struct gpw_buffer change = { 0 };

	gpw_html(out, "<tspan class=arm>");
	if (arm->rank)
		gpw_html(out, "%zu. ", arm->rank);
	gpw_html(out, "%s</tspan> ", arm->name);
	if (arm->number != GPW_BASE && isfinite(arm->change.gate.change))
		gpw_page_change(&(struct gpw_page){ &change, GPW_PLAIN }, &arm->change.gate);
	gpw_buffer_printf(&change, "%s%s", change.n && *remark ? ", " : "", remark);
	gpw_html_put_built(out, &change);
}

static void put_arm(struct gpw_buffer *out, const struct gpw_plot *p, const struct gpw_sweep *s,
		    size_t place)
{
	const struct gpw_sweep_arm *arm = &s->arms.v[s->ranking.v[place]];
	const struct gpw_gate *g = &arm->change.gate;

	/* An inner <svg> cuts a long name at the frame. */
	gpw_html(out, "<svg class=\"interval %s\" y=%zu height=%zu><text y=15>", tone_of(s, g),
		 place * ROW_PX, (size_t)ROW_PX);
	put_caption(out, arm);
	gpw_html(out, "</text><line class=grid x2=\"100%%\" y1=0.5 y2=0.5 />");
	if (isfinite(g->low + g->high))
		gpw_html(out, "<line class=range x1=\"%f%%\" x2=\"%f%%\" y1=29 y2=29 />",
			 gpw_plot_x_pct(p, gpw_change_pct(g->low)),
			 gpw_plot_x_pct(p, gpw_change_pct(g->high)));
	if (isfinite(g->change))
		gpw_html(out, "<circle class=%s cx=\"%f%%\" cy=29 r=5 />",
			 arm->rank ? "ranked" : "unranked",
			 gpw_plot_x_pct(p, gpw_change_pct(g->change)));
	gpw_html(out, "</svg>\n");
}

/* The axis holds 0 and every interval, with a little to spare. */
static void fit_axis(struct gpw_plot *p, const struct gpw_sweep *s)
{
	gpw_each (arm, &s->arms) {
		const struct gpw_gate *g = &arm->change.gate;

		p->left = fmin(p->left, gpw_change_pct(fmin(g->low, g->change)));
		p->right = fmax(p->right, fmin(gpw_change_pct(fmax(g->high, g->change)), 1e12));
	}
	p->right = isfinite(p->right) ? p->right : 0;

	double spare_pct = fmax((p->right - p->left) / 20, 0.1);

	p->left -= spare_pct;
	p->right += spare_pct;
}

static void put_plot(struct gpw_buffer *out, const struct gpw_sweep *s)
{
	struct gpw_plot p = { .x_title = "change from the baseline, %" };

	fit_axis(&p, s);
	gpw_html(out,
		 "<div class=card><figure class=ranking style=\"--height: %zupx\"><figcaption>"
		 "%s against %s=%s <span class=muted>&middot; with 95%% intervals; further %s is "
		 "better</span></figcaption>\n",
		 s->ranking.n * ROW_PX, s->metric, s->by, s->baseline,
		 gpw_sweep_more_is_better(s) ? "right" : "left");
	gpw_plot_open(out, &p, "Each arm's change from the baseline");
	gpw_html(out, "<line class=edge x1=\"%f%%\" x2=\"%f%%\" y2=\"100%%\"/>\n",
		 gpw_plot_x_pct(&p, 0), gpw_plot_x_pct(&p, 0));
	for (size_t place = 0; place < s->ranking.n; place++)
		put_arm(out, &p, s, place);
	gpw_plot_close(out, &p);
	gpw_html(out, "</figure></div>\n");
}

void gpw_put_ranking_html(struct gpw_buffer *out, const struct gpw_sweep *s)
{
	struct gpw_pool pool = { 0 };

	gpw_html_open_page(out, gpw_pool_printf(&pool, "Ranking by %s", s->by));
	gpw_html(out, "</header>\n<div class=\"judgement prose %s\">\n",
		 gpw_sweep_has_clear_best(s) ? "good" : "doubt");
	put_prose(out, s, gpw_page_sweep_best);
	gpw_html(out, "</div>\n");
	put_plot(out, s);
	put_grid(out, "Arms", gpw_sweep_arms_grid(s));
	put_grid(out, "Not in every arm", gpw_sweep_unmatched_grid(s, SIZE_MAX));
	gpw_html(out, "<div class=note>\n");
	put_prose(out, s, gpw_page_sweep_caveats);
	gpw_html(out, "</div>\n");
	gpw_html_close_page(out);
	out->failed |= pool.failed;
	gpw_pool_free(&pool);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Joules per output token against throughput, and the runs that no other beats at both. */
#include <math.h>

#include "html/callouts.h"
#include "html/labels.h"
#include "html/parts.h"
#include "html/plot.h"

#define MOST_IN_LEGEND 24

struct dot {
	const struct gpw_entry *entry;
	size_t number; /* of the run */
	double tokens_per_s, token_j;
	double error_j; /* of sampling, or 0 */
	size_t workload;
	bool efficient;
};

struct dots {
	struct dot *v;
	size_t n, cap;
	struct gpw_html_labels labels;
	struct gpw_pool pool;
};

/* Tokens of different models or lengths are different work, so each has its own frontier. */
static int fastest_first(const void *left, const void *right)
{
	const struct dot *a = left;
	const struct dot *b = right;
	int order = gpw_html_workload_order(a->entry, b->entry);

	if (!order)
		order = GPW_COMPARE(b->tokens_per_s, a->tokens_per_s);
	if (!order)
		order = GPW_COMPARE(a->token_j, b->token_j);
	return order ? order : GPW_COMPARE(a->number, b->number);
}

static bool gather(struct dots *dots, const struct gpw_entries *entries)
{
	for (size_t i = 0; i < entries->n; i++) {
		const struct gpw_entry *e = &entries->v[i];
		struct dot d = {
			.entry = e,
			.number = i + 1,
			.tokens_per_s = gpw_entry_metric(e, "output_tokens_per_s"),
			.token_j = gpw_entry_metric(e, "joules_per_output_token"),
		};

		d.error_j = fmax(d.token_j * gpw_entry_error_share(e, "sampling_j"), 0);
		if (d.tokens_per_s > 0 && d.token_j > 0 && !gpw_append(dots, d))
			return false;
	}
	return true;
}

/* Coming from the fastest, a run is efficient if it spends less than all before it. */
static void find_frontiers(struct dots *dots)
{
	double least_j = INFINITY;
	size_t workload = 0;

	gpw_sort(dots, fastest_first);
	gpw_each (d, dots) {
		if (d > dots->v && gpw_html_workload_order(d[-1].entry, d->entry) != 0) {
			workload++;
			least_j = INFINITY;
		}
		d->workload = workload;
		d->efficient = !d->entry->doubt && d->token_j < least_j;
		if (d->efficient)
			least_j = d->token_j;
	}
}

static void put_frontiers(struct gpw_buffer *out, const struct gpw_plot *p, const struct dots *dots)
{
	const struct dot *last = NULL;

	gpw_each (d, dots) {
		if (!d->efficient)
			continue;
		if (last && last->workload == d->workload)
			gpw_html(out,
				 "<line class=\"frontier %s\" x1=\"%f%%\" y1=\"%f%%\" x2=\"%f%%\" "
				 "y2=\"%f%%\"/>\n",
				 gpw_plot_pen(d->workload), gpw_plot_x_pct(p, last->tokens_per_s),
				 gpw_plot_y_pct(p, last->token_j),
				 gpw_plot_x_pct(p, d->tokens_per_s), gpw_plot_y_pct(p, d->token_j));
		last = d;
	}
}

static void put_dot(struct gpw_buffer *out, const struct gpw_plot *p, const struct dot *d,
		    const char *configuration)
{
	const char *standing = d->efficient ? "efficient" : "beaten";
	double x_pct = gpw_plot_x_pct(p, d->tokens_per_s);
	double y_pct = gpw_plot_y_pct(p, d->token_j);

	gpw_html(out, "<a class=\"point %s %s\" href=#run-%zu><desc>%s\n",
		 gpw_plot_pen(d->workload), d->entry->doubt ? "doubtful" : standing, d->number,
		 d->entry->name);
	if (*configuration)
		gpw_html(out, "%s\n", configuration);
	gpw_html(out, "%g J per output token", d->token_j);
	gpw_html(out, "\n%g output tokens/s\n%s%s</desc>", d->tokens_per_s,
		 d->entry->doubt ? "in doubt: " : "", d->entry->doubt ? d->entry->doubt : standing);
	if (d->error_j > 0)
		gpw_html(out, "<line x1=\"%f%%\" x2=\"%f%%\" y1=\"%f%%\" y2=\"%f%%\"/>", x_pct,
			 x_pct, gpw_plot_y_pct(p, d->token_j - d->error_j),
			 gpw_plot_y_pct(p, d->token_j + d->error_j));
	gpw_html(out, "<circle cx=\"%f%%\" cy=\"%f%%\" r=5 />", x_pct, y_pct);
	gpw_html(out, "</a>\n");
}

/* The legend names the workloads. The runs on a frontier have the first claim on the room. */
static void put_names(struct gpw_buffer *out, struct gpw_buffer *key, const struct gpw_plot *p,
		      struct dots *dots)
{
	struct gpw_callouts callouts = { 0 };

	for (int efficient = 1; efficient >= 0; efficient--) {
		gpw_each (d, dots) {
			if (d->efficient != efficient)
				continue;

			const char *name =
				gpw_html_configuration(&dots->pool, &dots->labels, d->entry, false);
			struct gpw_callout callout = { gpw_plot_x_pct(p, d->tokens_per_s),
						       gpw_plot_y_pct(p, d->token_j),
						       *name ? name : d->entry->name, d->number };

			out->failed |= !gpw_append(&callouts, callout);
		}
	}
	gpw_html_put_callouts(out, key, &callouts);
	free(callouts.v);
}

static void put_workload(struct gpw_buffer *out, const struct dot *d)
{
	const char *model = gpw_entry_label(d->entry, "model");
	const char *isl = gpw_entry_label(d->entry, "isl");
	const char *osl = gpw_entry_label(d->entry, "osl");

	gpw_html(out, "<li><i class=\"%s\"></i>%s", gpw_plot_pen(d->workload),
		 model ? model : "unnamed model");
	if (isl || osl)
		gpw_html(out, ", %s in, %s out", isl ? isl : "?", osl ? osl : "?");
	gpw_html(out, "</li>");
}

static void put_legend(struct gpw_buffer *out, const struct dots *dots)
{
	size_t workloads = 0;

	gpw_html(out, "<ul class=legend>");
	gpw_each (d, dots)
		if (d->workload == workloads && workloads++ < MOST_IN_LEGEND)
			put_workload(out, d);
	if (workloads > MOST_IN_LEGEND)
		gpw_html(out, "<li>and %zu more</li>", workloads - MOST_IN_LEGEND);
	gpw_html(out,
		 "</ul>\n<ul class=legend><li><i class=\"ring efficient\"></i>on the efficient "
		 "frontier</li><li><i class=\"ring beaten\"></i>beaten by a run that is faster "
		 "and spends less</li><li><i class=\"ring doubtful\"></i>in doubt, and kept off "
		 "the frontier</li></ul>\n");
}

static void put_chart(struct gpw_buffer *out, struct dots *dots)
{
	struct gpw_plot p = { .x_title = "output tokens per second" };
	struct gpw_buffer key = { 0 };

	gpw_each (d, dots) {
		p.right = fmax(p.right, d->tokens_per_s);
		p.top = fmax(p.top, d->token_j + d->error_j);
	}
	p.right = gpw_plot_top(p.right);
	p.top = gpw_plot_top(p.top);
	gpw_html(out, "<div class=card><figure class=scatter><figcaption>Joules per output token "
		      "<span class=muted>&middot; lower and further right is better</span>"
		      "</figcaption>\n");
	gpw_plot_open(out, &p, "Joules per output token against throughput");
	put_frontiers(out, &p, dots);
	put_names(out, &key, &p, dots);
	gpw_each (d, dots)
		put_dot(out, &p, d,
			gpw_html_configuration(&dots->pool, &dots->labels, d->entry, true));
	gpw_plot_close(out, &p);
	gpw_buffer_add(out, gpw_buffer_span(&key));
	out->failed |= key.failed;
	gpw_buffer_free(&key);
	gpw_html(out, "</figure>\n");
	put_legend(out, dots);
	gpw_html(out, "</div>\n");
}

void gpw_html_put_frontier(struct gpw_buffer *out, const struct gpw_entries *entries)
{
	struct dots dots = { 0 };

	out->failed |= !gather(&dots, entries) || !gpw_html_find_labels(&dots.labels, entries);
	find_frontiers(&dots);
	gpw_html(out, "<h2 id=plot>Energy against throughput</h2>\n");
	if (dots.n)
		put_chart(out, &dots);
	if (dots.n < entries->n)
		gpw_html(out,
			 "<p class=note>Not drawn, being invalid or without token counts: %zu of "
			 "%zu runs.</p>\n",
			 entries->n - dots.n, entries->n);
	out->failed |= dots.pool.failed;
	gpw_pool_free(&dots.pool);
	free(dots.v);
}

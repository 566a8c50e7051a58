/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A sweep's table: a row a run. */
#include <math.h>

#include "html/labels.h"
#include "html/parts.h"
#include "write/work.h"

#define MOST_FIGURES 64

/* NULL stands for the last column, of degenerate rows, which is no figure of the run. */
static double value_of(const struct gpw_entry *e, const struct gpw_figure *f)
{
	if (!f)
		return gpw_entry_degenerate_rows(e) > 0 ? gpw_entry_degenerate_rows(e) : NAN;
	return f->home == GPW_IN_UNCERTAINTY ? gpw_html_error_pct(e, f->key)
					     : gpw_entry_figure(e, f);
}

/* The columns that tell the runs apart. */
struct layout {
	struct gpw_html_labels labels;
	const struct gpw_figure *figures[MOST_FIGURES];
	size_t figure_count;
};

static bool any_has(const struct gpw_entries *entries, const struct gpw_figure *f)
{
	gpw_each (e, entries)
		if (e->valid && !isnan(value_of(e, f)))
			return true;
	return false;
}

static const char *shared_noun(const struct gpw_entries *entries)
{
	const char *noun = gpw_entry_noun(entries->v);

	gpw_each (e, entries)
		if (strcmp(gpw_entry_noun(e), noun) != 0)
			return "device";
	return noun;
}

/* The table of figures says "GPU" for whatever devices a run has. */
static void put_figure_heading(struct gpw_buffer *out, const struct gpw_figure *f, const char *noun)
{
	const char *heading = f ? f->in[GPW_VIEW_PAGE].heading : "Degenerate rows";
	const char *gpu = strstr(heading, "GPU");
	struct gpw_buffer text = { 0 };

	if (gpu)
		gpw_buffer_printf(&text, "%.*s%s%s", (int)(gpu - heading), heading, noun,
				  gpu + strlen("GPU"));
	else
		gpw_buffer_puts(&text, heading);
	gpw_html(out, "<th class=num>");
	gpw_html_put_built(out, &text);
	gpw_html(out, "</th>");
}

static void put_heading(struct gpw_buffer *out, const struct gpw_entries *entries, struct layout *l)
{
	const char *noun = shared_noun(entries);

	gpw_html(out, "<thead><tr><th>Run</th>");
	for (size_t i = 0; i < l->labels.n; i++)
		gpw_html(out, "<th class=label>%s</th>", l->labels.v[i].heading);
	gpw_html(out, "<th>Verdict</th>");
	/* The first is always there, as a place for an invalid run's reasons. */
	gpw_each_figure (f, GPW_VIEW_PAGE)
		if (!l->figure_count || (l->figure_count < MOST_FIGURES - 1 && any_has(entries, f)))
			l->figures[l->figure_count++] = f;
	if (any_has(entries, NULL))
		l->figures[l->figure_count++] = NULL;
	for (size_t i = 0; i < l->figure_count; i++)
		put_figure_heading(out, l->figures[i], noun);
	gpw_html(out, "</tr></thead>\n");
}

static void put_reasons(struct gpw_buffer *out, const struct gpw_entry *e, size_t columns)
{
	struct gpw_buffer reasons = { 0 };

	gpw_entry_put_why(&reasons, e);
	gpw_html(out, "<td class=reasons colspan=%zu><code>", columns);
	gpw_html_put_built(out, &reasons);
	gpw_html(out, "</code></td>");
}

static void put_figure(struct gpw_buffer *out, const struct gpw_entry *e,
		       const struct gpw_figure *f)
{
	struct gpw_pool pool = { 0 };

	if (f && f->is_of_work && isfinite(value_of(e, f)))
		gpw_html(out, "<td class=num data-value=\"%s\">%s</td>",
			 gpw_pool_printf(&pool, "%.7g", value_of(e, f)),
			 gpw_work_text(&pool, f->measure, value_of(e, f), gpw_entry_work_unit(e)));
	else
		gpw_html_put_cell(out, value_of(e, f));
	out->failed |= pool.failed;
	gpw_pool_free(&pool);
}

static void put_row(struct gpw_buffer *out, const struct gpw_entry *e, size_t number,
		    const struct layout *l)
{
	gpw_html(out, "<tr><th scope=row><a href=#run-%zu>%s</a></th>", number, e->name);
	for (size_t i = 0; i < l->labels.n; i++)
		gpw_html(out, "<td class=label>%s</td>", gpw_entry_label(e, l->labels.v[i].key));
	gpw_html(out, "<td>");
	gpw_html_put_verdict(out, e);
	if (e->valid && e->doubt)
		gpw_html(out, " <code class=muted>%s</code>", e->doubt);
	gpw_html(out, "</td>");
	if (!e->valid)
		put_reasons(out, e, l->figure_count);
	for (size_t i = 0; e->valid && i < l->figure_count; i++)
		put_figure(out, e, l->figures[i]);
	gpw_html(out, "</tr>\n");
}

void gpw_html_put_table(struct gpw_buffer *out, const struct gpw_entries *entries)
{
	struct layout layout = { 0 };

	out->failed |= !gpw_html_find_labels(&layout.labels, entries);
	gpw_html(out, "<h2 id=table>Runs</h2>\n<div class=scroll><table class=sortable id=runs>\n");
	put_heading(out, entries, &layout);
	gpw_html(out, "<tbody>\n");
	for (size_t i = 0; i < entries->n; i++)
		put_row(out, &entries->v[i], i + 1, &layout);
	gpw_html(out, "</tbody></table></div>\n");
}

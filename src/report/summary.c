/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes a CI step summary in Markdown, within GitHub's limit of 1 MiB. */
#include "report/summary.h"

#include <math.h>

#include "write/grid.h"
#include "write/work.h"

#define MOST_BYTES ((size_t)1000000)
#define MOST_TABLE_BYTES ((size_t)700000)
#define MOST_CELL_BYTES 160
#define MOST_FINDINGS_OF_A_RUN 20

static const char *const leading[] = { "Run", "Model", "Verdict", "Why", "Concurrency" };

static const char *clip(struct gpw_pool *pool, const char *text)
{
	if (!text || strlen(text) <= MOST_CELL_BYTES)
		return text ? text : "";
	return gpw_pool_printf(pool, "%.*s...", (int)gpw_utf8_cut(text, MOST_CELL_BYTES), text);
}

static int places_for(double value, int digits)
{
	return value > 0 && isfinite(value)
		       ? (int)fmin(fmax(digits - 1 - floor(log10(value)), 0), 9)
		       : 0;
}

static void add_figure(struct gpw_grid *grid, const struct gpw_entry *e, const struct gpw_figure *f)
{
	double value = f->home == GPW_IN_UNCERTAINTY ? 100 * gpw_entry_error_share(e, f->key)
						     : gpw_entry_figure(e, f);
	double error = value * gpw_entry_error_share(e, "sampling_j");
	int places = f->decimals < 0 ? places_for(value, -f->decimals) : f->decimals;

	if (f->is_of_work)
		gpw_grid_text(grid, clip(&grid->pool, gpw_work_text(&grid->pool, f->measure, value,
								    gpw_entry_work_unit(e))));
	/* The headline figure carries its error bar. */
	else if (f->of == GPW_OF_ALL && f->measure == GPW_J_PER_OUTPUT_TOKEN && isfinite(error))
		gpw_grid_text(grid, gpw_pool_printf(&grid->pool, "%.*f ± %.*f", places, value,
						    places, error));
	else
		gpw_grid_number(grid, value, places);
}

static bool is_of_meter(const struct gpw_entry *e)
{
	return gpw_entry_noun(e) == gpw_kinds[GPW_KIND_METER].noun;
}

static void add_row(struct gpw_grid *grid, const struct gpw_entry *e)
{
	struct gpw_buffer why = { 0 };

	gpw_entry_put_why(&why, e);
	gpw_grid_text(grid, gpw_pool_printf(&grid->pool, "%s%s", clip(&grid->pool, e->name),
					    is_of_meter(e) ? " (meter)" : ""));
	gpw_grid_text(grid, clip(&grid->pool, gpw_entry_label(e, "model")));
	gpw_grid_text(grid, gpw_entry_verdict(e));
	gpw_grid_text(grid, clip(&grid->pool, gpw_pool_take(&grid->pool, &why)));
	gpw_grid_text(grid, clip(&grid->pool, gpw_entry_label(e, "concurrency")));
	gpw_each_figure (f, GPW_VIEW_SUMMARY)
		add_figure(grid, e, f);
	gpw_grid_number(grid, gpw_entry_degenerate_rows(e), 0);
}

static void put_rows(struct gpw_buffer *out, const struct gpw_entries *entries, size_t count)
{
	struct gpw_grid grid = { .columns = GPW_COUNT(leading) + 1, .text_columns = 0xf };

	gpw_each_figure (f, GPW_VIEW_SUMMARY)
		grid.columns++;
	for (size_t i = 0; i < GPW_COUNT(leading); i++)
		gpw_grid_text(&grid, leading[i]);
	gpw_each_figure (f, GPW_VIEW_SUMMARY)
		gpw_grid_text(&grid, f->in[GPW_VIEW_SUMMARY].heading);
	gpw_grid_text(&grid, "Degenerate rows");
	for (size_t i = 0; i < count; i++)
		add_row(&grid, &entries->v[i]);
	gpw_page_grid(&(struct gpw_page){ out, GPW_MARKDOWN }, &grid);
}

/* Rows differ in length, so the table is cut in proportion until it fits. */
static void put_table(struct gpw_buffer *out, const struct gpw_entries *entries)
{
	size_t start = out->n;
	size_t count = GPW_MIN(entries->n, MOST_TABLE_BYTES / 32);

	put_rows(out, entries, count);
	while (out->n - start > MOST_TABLE_BYTES && !out->failed) {
		count = count * (MOST_TABLE_BYTES / 100 * 98) / (out->n - start);
		gpw_buffer_cut(out, start);
		put_rows(out, entries, count);
	}
	if (count < entries->n)
		gpw_buffer_printf(out,
				  "\n**%zu more runs are left out** to stay under 1 MiB; `--format "
				  "csv` has them all.\n",
				  entries->n - count);
}

static const char *text_of(const cJSON *finding, const char *key)
{
	const char *text = gpw_json_text_at(finding, key);

	return text ? text : "";
}

static void put_finding(const struct gpw_page *page, const cJSON *f)
{
	double joules = gpw_json_number_at(f, "joules_at_stake");

	gpw_buffer_puts(page->out, "- ");
	gpw_page_printf(page, "%.20s %.80s: ", text_of(f, "severity"), text_of(f, "code"));
	if (*text_of(f, "source"))
		gpw_page_printf(page, "%.500s%s%.20s: ", text_of(f, "source"),
				*text_of(f, "line") ? ":" : "", text_of(f, "line"));
	gpw_page_printf(page, "%.1000s", text_of(f, "message"));
	if (isfinite(joules))
		gpw_page_printf(page, " (%.0f J at stake)", joules);
	gpw_buffer_puts(page->out, ". *What to do:* ");
	gpw_page_printf(page, "%.1000s", text_of(f, "hint"));
	gpw_buffer_putc(page->out, '\n');
}

/* A <summary> is HTML, where Markdown's escapes would show; so the run's name goes inside. */
static void put_findings(struct gpw_buffer *out, const struct gpw_entry *e)
{
	static const char *const severities[] = { "error", "warning", "note" };
	const struct gpw_page page = { out, GPW_MARKDOWN };
	struct gpw_pool pool = { 0 };
	size_t count = 0;

	gpw_buffer_puts(out, "\n#### ");
	gpw_page_text(&page, clip(&pool, e->name));
	gpw_buffer_puts(out, "\n\n");
	for (size_t i = 0; i < GPW_COUNT(severities); i++)
		gpw_json_each (f, gpw_json_get(e->json, "findings"))
			if (strcmp(text_of(f, "severity"), severities[i]) == 0 &&
			    count++ < MOST_FINDINGS_OF_A_RUN)
				put_finding(&page, f);
	if (count > MOST_FINDINGS_OF_A_RUN)
		gpw_buffer_printf(out, "- and %zu more\n", count - MOST_FINDINGS_OF_A_RUN);
	out->failed |= pool.failed;
	gpw_pool_free(&pool);
}

static bool has_findings(const struct gpw_entry *e)
{
	const cJSON *findings = gpw_json_get(e->json, "findings");

	return findings && findings->child;
}

static void put_all_findings(struct gpw_buffer *out, const struct gpw_entries *entries)
{
	size_t runs = 0;
	size_t left_out = 0;

	gpw_each (e, entries)
		runs += has_findings(e);
	if (!runs)
		return;
	gpw_buffer_printf(out, "\n<details><summary>Findings of %zu run%s</summary>\n", runs,
			  gpw_plural(runs));
	/* The invalid runs go first, in case not all fit. */
	for (int valid = 0; valid <= 1; valid++)
		gpw_each (e, entries) {
			size_t start = out->n;

			if (e->valid != valid || !has_findings(e))
				continue;
			if (!left_out)
				put_findings(out, e);
			if (left_out || out->n > MOST_BYTES) {
				gpw_buffer_cut(out, start);
				left_out++;
			}
		}
	if (left_out)
		gpw_buffer_printf(
			out,
			"\n**The findings of %zu more runs are left out** to stay under 1 MiB.\n",
			left_out);
	gpw_buffer_puts(out, "\n</details>\n");
}

static void put_meter_note(struct gpw_buffer *out, const struct gpw_entries *entries)
{
	gpw_each (e, entries)
		if (is_of_meter(e)) {
			gpw_buffer_puts(
				out, "\nA run marked (meter) was measured at the wall, so its "
				     "figures are the whole machine's, and its GPUs are meters.\n");
			return;
		}
}

void gpw_put_summary(struct gpw_buffer *out, const struct gpw_entries *entries)
{
	struct gpw_verdict_counts counts = gpw_entries_count(entries);

	gpw_buffer_printf(
		out, "### GPU energy\n\n%zu run%s: %zu valid, %zu in doubt, %zu invalid.\n",
		entries->n, gpw_plural(entries->n), counts.valid, counts.in_doubt, counts.invalid);
	put_table(out, entries);
	put_meter_note(out, entries);
	if (counts.invalid < entries->n)
		gpw_buffer_puts(out, "\nThe error bar is the 95% interval of sampling. Timing is "
				     "the range that the stamps leave open.\n");
	put_all_findings(out, entries);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes a CI step summary in Markdown, within GitHub's limit of 1 MiB. */
#include "report/summary.h"

#include <math.h>

#include "write/grid.h"
#include "write/work.h"

#define MOST_BYTES ((size_t)1000000)
#define MOST_TABLE_BYTES ((size_t)700000)
#define MOST_CELL_BYTES 160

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

/* What is neither an error nor a warning is a note. */
static enum gpw_severity severity_of(const cJSON *finding)
{
	if (gpw_json_is_at(finding, "severity", "error"))
		return GPW_ERROR;
	return gpw_json_is_at(finding, "severity", "warning") ? GPW_WARNING : GPW_NOTE;
}

static void add_findings(struct gpw_digest *digest, const struct gpw_entry *e)
{
	const cJSON *stored = gpw_json_list_at(e->json, "findings");
	GPW_ARRAY(struct gpw_finding) findings = { 0 };

	gpw_json_each (f, stored) {
		struct gpw_finding finding = {
			.code = text_of(f, "code"),
			.severity = severity_of(f),
			.gpu = gpw_json_text_at(f, "gpu"),
			.source = gpw_json_text_at(f, "source"),
			.line = (uint64_t)GPW_MAX(gpw_json_count_at(f, "line"), 0),
			.joules_at_stake = gpw_json_number_at(f, "joules_at_stake"),
			.message = text_of(f, "message"),
			.hint = text_of(f, "hint"),
		};

		digest->pool.failed |= !gpw_append(&findings, finding);
	}
	gpw_digest_add_run(digest, e->name, findings.v, findings.n);
	free(findings.v);
}

static void put_findings(struct gpw_buffer *out, const struct gpw_entries *entries)
{
	struct gpw_digest digest = { 0 };
	size_t runs = 0;

	gpw_each (e, entries)
		runs += gpw_json_list_at(e->json, "findings") != NULL;
	if (!runs)
		return;
	gpw_each (e, entries)
		add_findings(&digest, e);
	gpw_buffer_printf(out, "\n<details><summary>Findings of %zu run%s</summary>\n", runs,
			  gpw_plural(runs));
	if (!gpw_page_digest(&(struct gpw_page){ out, GPW_MARKDOWN }, &digest, MOST_BYTES))
		gpw_buffer_puts(out, "\n**More findings are left out** to stay under 1 MiB.\n");
	gpw_buffer_puts(out, "\n</details>\n");
	gpw_digest_free(&digest);
}

static void put_meter_note(struct gpw_buffer *out, const struct gpw_entries *entries)
{
	gpw_each (e, entries)
		if (is_of_meter(e)) {
			gpw_buffer_puts(out,
					"\nA run marked (meter) was measured at the wall, so its "
					"figures are the whole machine's, and the column GPUs "
					"counts its meters.\n");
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
	put_findings(out, entries);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes a comparison as text, Markdown or JSON. */
#include "report/comparison_write.h"

#include <math.h>

#include "base/number.h"

static const char *const verdicts[] = { "pass", "inconclusive", "regression" };

double gpw_change_pct(double log_ratio)
{
	return gpw_round(100 * expm1(log_ratio), 6);
}

void gpw_put_interval_json(struct gpw_json_writer *w, const struct gpw_gate *g)
{
	gpw_json_put_double(w, "change_pct", gpw_change_pct(g->change));
	gpw_json_put_double(w, "low_pct", gpw_change_pct(g->low));
	gpw_json_put_double(w, "high_pct", gpw_change_pct(g->high));
}

void gpw_put_gate_json(struct gpw_json_writer *w, const struct gpw_gate *g, size_t base_runs,
		       size_t head_runs)
{
	gpw_json_put_string(w, "verdict", verdicts[g->verdict]);
	gpw_put_interval_json(w, g);
	gpw_json_put_count(w, "base_runs", base_runs);
	gpw_json_put_count(w, "head_runs", head_runs);
	if (isfinite(g->runs_needed))
		gpw_json_put_int(w, "runs_needed", (int64_t)g->runs_needed);
	else
		gpw_json_put_null(w, "runs_needed");
}

static bool has_different_devices(const struct gpw_configuration *config)
{
	return gpw_device_sets_differ(&config->devices[GPW_BASE], &config->devices[GPW_HEAD]);
}

static void put_figures(struct gpw_json_writer *w, const struct gpw_configuration *config)
{
	const struct gpw_gate *g = &config->gate;

	gpw_put_gate_json(w, g, config->values[GPW_BASE].n, config->values[GPW_HEAD].n);
	gpw_json_put_double(w, "power_change_pct", gpw_change_pct(config->power_change));
	gpw_json_put_double(w, "time_change_pct", gpw_change_pct(g->change - config->power_change));
	gpw_json_put_string(w, "configuration", config->name);
	gpw_json_open_array(w, "warnings");
	if (has_different_devices(config))
		gpw_json_put_string(w, NULL, "different_devices");
	gpw_json_close(w);
}

void gpw_put_comparison_json(struct gpw_buffer *out, const struct gpw_comparison *c)
{
	struct gpw_json_writer w = { 0 };

	gpw_json_open_object(&w, NULL);
	gpw_json_put_string(&w, "metric", c->metric);
	put_figures(&w, c->worst);
	gpw_json_put_double(&w, "margin_pct", c->margin_pct);
	gpw_json_put_bool(&w, "paired", c->paired);
	gpw_json_open_array(&w, "configurations");
	gpw_each (config, &c->configurations) {
		gpw_json_open_object(&w, NULL);
		put_figures(&w, config);
		gpw_json_close(&w);
	}
	gpw_json_finish_to(out, &w, GPW_JSON_INDENTED);
	gpw_buffer_putc(out, '\n');
}

double gpw_shown_pct(double log_ratio)
{
	double pct = gpw_change_pct(log_ratio);

	return fabs(pct) < 0.005 ? 0 : pct;
}

void gpw_grid_change(struct gpw_grid *grid, double log_ratio)
{
	gpw_grid_text(grid, isfinite(log_ratio) ? gpw_pool_printf(&grid->pool, "%+.2f",
								  gpw_change_pct(log_ratio))
						: "");
}

static void put_table(const struct gpw_page *page, const struct gpw_comparison *c)
{
	static const char *const headings[] = {
		"configuration", "verdict", "change %",	 "low %",     "high %",
		"power %",	 "time %",  "base runs", "head runs", "runs needed",
	};
	struct gpw_grid grid = { .columns = GPW_COUNT(headings), .text_columns = 3 };

	for (size_t i = 0; i < grid.columns; i++)
		gpw_grid_text(&grid, headings[i]);
	gpw_each (config, &c->configurations) {
		const struct gpw_gate *g = &config->gate;

		gpw_grid_text(&grid, config->name);
		gpw_grid_text(&grid, verdicts[g->verdict]);
		gpw_grid_change(&grid, g->change);
		gpw_grid_change(&grid, g->low);
		gpw_grid_change(&grid, g->high);
		gpw_grid_change(&grid, config->power_change);
		gpw_grid_change(&grid, g->change - config->power_change);
		gpw_grid_number(&grid, (double)config->values[GPW_BASE].n, 0);
		gpw_grid_number(&grid, (double)config->values[GPW_HEAD].n, 0);
		gpw_grid_number(&grid, g->runs_needed, 0);
	}
	gpw_page_grid(page, &grid);
}

void gpw_page_gate_verdict(const struct gpw_page *page, enum gpw_gate_verdict verdict)
{
	static const char *const titles[] = { "PASS", "INCONCLUSIVE", "REGRESSION" };
	static const enum gpw_tone tones[] = { GPW_TONE_GOOD, GPW_TONE_DOUBT, GPW_TONE_BAD };

	gpw_page_stress(page, tones[verdict], titles[verdict]);
}

void gpw_page_change(const struct gpw_page *page, const struct gpw_gate *g)
{
	gpw_page_printf(page, "%+.2f%%", gpw_change_pct(g->change));
	if (!isnan(g->low))
		gpw_page_printf(page, " (95%% interval %+.2f%% to %+.2f%%)", gpw_change_pct(g->low),
				gpw_change_pct(g->high));
}

static void warn_of_devices(const struct gpw_page *page, const struct gpw_comparison *c)
{
	size_t count = 0;

	gpw_each (config, &c->configurations)
		count += has_different_devices(config);
	if (!count)
		return;
	gpw_buffer_putc(page->out, '\n');
	gpw_page_stress(page, GPW_TONE_DOUBT, "warning");
	gpw_page_printf(page, ": in %zu configuration%s the arms %s", count, gpw_plural(count),
			GPW_DIFFERENT_DEVICES_TEXT);
	gpw_buffer_putc(page->out, '\n');
}

void gpw_page_comparison(const struct gpw_page *page, const struct gpw_comparison *c)
{
	const struct gpw_gate *g = &c->worst->gate;

	gpw_page_gate_verdict(page, g->verdict);
	if (isnan(g->low)) {
		gpw_page_printf(page, ": %s needs %d usable runs in each arm", c->metric,
				GPW_GATE_LEAST_RUNS);
	} else {
		gpw_page_printf(page, ": %s changed by ", c->metric);
		gpw_page_change(page, g);
		gpw_page_printf(page, ", against a margin of %g%%", c->margin_pct);
	}
	if (c->configurations.n > 1)
		gpw_page_printf(page, ", in the worst of %zu configurations", c->configurations.n);
	if (g->verdict == GPW_INCONCLUSIVE && !isnan(g->low))
		gpw_page_printf(page, "; %sabout %.0f runs in each arm would likely settle it",
				g->low > log1p(c->margin_pct / 100)
					? "among so many that may be chance, and "
					: "",
				g->runs_needed);
	gpw_buffer_putc(page->out, '\n');
	put_table(page, c);
	warn_of_devices(page, c);
}

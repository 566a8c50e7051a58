/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes a result for a person: the verdict, the figures, each GPU and the findings. */
#include "write/result_text.h"

#include <math.h>

#include "judge/error_bars.h"
#include "write/grid.h"
#include "write/work.h"

static void put_reasons(const struct gpw_page *page, const struct gpw_findings *findings)
{
	const char *reasons[GPW_CODE_COUNT];
	size_t count = gpw_findings_reasons(findings, reasons);

	for (size_t i = 0; i < count; i++)
		gpw_page_printf(page, "%s%s", i ? ", " : ": ", reasons[i]);
}

static void put_work(const struct gpw_page *page, const struct gpw_result *r,
		     enum gpw_measure measure)
{
	struct gpw_pool pool = { 0 };

	gpw_page_text(page, gpw_work_text(&pool, measure, gpw_result_get(r, GPW_OF_ALL, measure),
					  gpw_window_work_unit(r->window, r->options)));
	page->out->failed |= pool.failed;
	gpw_pool_free(&pool);
}

void gpw_page_headline(const struct gpw_page *page, const struct gpw_result *r)
{

	if (!gpw_result_valid(r)) {
		gpw_page_stress(page, GPW_TONE_BAD, "INVALID");
		put_reasons(page, &r->findings);
		return;
	}
	if (gpw_result_in_doubt(r))
		gpw_page_stress(page, GPW_TONE_DOUBT, "VALID, BUT IN DOUBT");
	else if (gpw_findings_count(&r->findings, GPW_WARNING))
		gpw_page_stress(page, GPW_TONE_DOUBT, "VALID, WITH WARNINGS");
	else
		gpw_page_stress(page, GPW_TONE_GOOD, "VALID");
	gpw_page_printf(page, ": %.1f J in %g s on %zu %s%s",
			gpw_result_get(r, GPW_OF_ALL, GPW_ENERGY_J),
			gpw_interval_s(r->window->span), r->gpus.n, gpw_kinds[r->kind].noun,
			gpw_plural(r->gpus.n));
	if (!isnan(gpw_window_count(r->window, GPW_OUTPUT_TOKENS)))
		gpw_page_printf(page, ", %.5g J per output token",
				gpw_result_get(r, GPW_OF_ALL, GPW_J_PER_OUTPUT_TOKEN));
	if (r->window->work > 0) {
		gpw_page_text(page, ", ");
		put_work(page, r, GPW_J_PER_WORK);
	}
}

static void start_fact(const struct gpw_page *page, const char *name)
{
	gpw_buffer_printf(page->out, page->markup == GPW_MARKDOWN ? "\n- %s: " : "\n  %-8s", name);
}

static void put_window(const struct gpw_page *page, const struct gpw_window *w)
{
	start_fact(page, "Window");
	gpw_put_instant(page->out, w->span.start_ns);
	gpw_buffer_puts(page->out, " to ");
	gpw_put_instant(page->out, w->span.end_ns);
	gpw_page_printf(page, " (%s)",
			w->source == GPW_FROM_BENCHMARK ? w->result.path
							: gpw_window_source_name(w->source));
}

static void put_error_bars(const struct gpw_page *page, const struct gpw_result *r)
{
	static const char *const names[GPW_ERROR_TERMS] = { "sampling", "timing", "sensor gain" };
	double terms_j[GPW_ERROR_TERMS];

	page->out->failed |= !gpw_error_bars(r, terms_j);
	start_fact(page, "Error");
	for (size_t i = 0; i < GPW_ERROR_TERMS; i++) {
		double share_pct = 100 * terms_j[i] / gpw_result_get(r, GPW_OF_ALL, GPW_ENERGY_J);

		gpw_page_printf(page, "%s%s ", i ? ", " : "", names[i]);
		if (isfinite(share_pct))
			gpw_page_printf(page, "%s%.2f%%", i == GPW_TIMING_J ? "" : "+/-",
					share_pct);
		else
			gpw_page_text(page, "unknown");
	}
}

static void put_counts(const struct gpw_page *page, const struct gpw_result *r)
{
	static const struct {
		enum gpw_measure measure;
		const char *noun;
	} counts[] = { { GPW_J_PER_QUERY, "query" },
		       { GPW_J_PER_INPUT_TOKEN, "input token" },
		       { GPW_J_PER_TOKEN, "token of both kinds" } };
	size_t shown = 0;

	for (size_t i = 0; i < GPW_COUNT(counts); i++) {
		double joules = gpw_result_get(r, GPW_OF_ALL, counts[i].measure);

		if (isnan(joules))
			continue;
		if (!shown)
			start_fact(page, "Energy");
		gpw_page_printf(page, "%s%.5g J per %s", shown++ ? ", " : "", joules,
				counts[i].noun);
	}
}

static void put_figures(const struct gpw_page *page, const struct gpw_result *r)
{

	put_error_bars(page, r);
	start_fact(page, "Power");
	gpw_page_printf(page, "%.1f W in all; each %.1f W mean, %.1f W p75, %.1f W p90",
			gpw_result_get(r, GPW_OF_ALL, GPW_MEAN_W),
			gpw_result_get(r, GPW_OF_ALL, GPW_MEAN_EACH_W),
			gpw_result_get(r, GPW_OF_ALL, GPW_P75_EACH_W),
			gpw_result_get(r, GPW_OF_ALL, GPW_P90_EACH_W));
	put_counts(page, r);
	if (r->window->work > 0) {
		start_fact(page, "Work");
		gpw_page_printf(page, "%g in all; ", r->window->work);
		put_work(page, r, GPW_WORK_PER_J);
	}
}

static void put_role(const struct gpw_page *page, const struct gpw_result *r, const char *name,
		     enum gpw_scope role, enum gpw_measure per_token)
{
	if (isnan(gpw_result_get(r, role, GPW_ENERGY_J)))
		return;
	start_fact(page, name);
	gpw_page_printf(page, "%.1f J; each GPU %.1f W mean", gpw_result_get(r, role, GPW_ENERGY_J),
			gpw_result_get(r, role, GPW_MEAN_EACH_W));
	if (!isnan(gpw_result_get(r, role, per_token)))
		gpw_page_printf(page, "; %.5g J per %s token", gpw_result_get(r, role, per_token),
				per_token == GPW_J_PER_INPUT_TOKEN ? "input" : "output");
}

static void put_other_kinds(const struct gpw_page *page, const struct gpw_result *r)
{
	for (enum gpw_kind kind = 0; kind < GPW_KIND_COUNT; kind++) {
		enum gpw_scope of = GPW_OF_KIND + kind;

		if (kind == r->kind || !r->totals[of].devices)
			continue;
		start_fact(page, "Apart");
		gpw_page_printf(page, "%.1f J on %zu %s%s, %.1f W in all; not in the GPUs' total",
				gpw_result_get(r, of, GPW_ENERGY_J), r->totals[of].devices,
				gpw_kinds[kind].noun, gpw_plural(r->totals[of].devices),
				gpw_result_get(r, of, GPW_MEAN_W));
	}
}

static void put_counter(const struct gpw_page *page, const struct gpw_snapshots *s)
{
	if (s->trouble || !(s->delta_j > 0))
		return;
	start_fact(page, "Counter");
	gpw_page_printf(page, "rose by %.0f J; the log's power adds up to %.0f J (%+.1f%%)",
			s->delta_j, s->stream_j, 100 * (s->stream_j - s->delta_j) / s->delta_j);
}

static void put_gpus(const struct gpw_page *page, const struct gpw_result *r)
{
	static const char *const headings[] = {
		"GPU",	 "energy J", "mean W",	"peak W", "samples", "period s",
		"gap s", "gfx %",    "VRAM MB", "MHz",	  "temp C",  "at cap s",
	};
	struct gpw_grid grid = { .columns = GPW_COUNT(headings), .text_columns = 1 };

	for (size_t i = 0; i < grid.columns; i++)
		gpw_grid_text(&grid, i ? headings[i] : gpw_kinds[r->kind].noun);
	gpw_each (gpu, &r->gpus) {
		const struct gpw_health *h = &gpu->health;

		gpw_grid_text(&grid, gpu->id);
		gpw_grid_number(&grid, gpu->energy_j, 1);
		gpw_grid_number(&grid, gpu->energy_j / gpw_interval_s(r->window->span), 1);
		gpw_grid_number(&grid, h->max_w, 0);
		gpw_grid_number(&grid, (double)h->rows, 0);
		gpw_grid_number(&grid, h->period_s, h->period_s < 0.1 ? 3 : 2);
		gpw_grid_number(&grid, gpu->max_gap_s, gpu->max_gap_s < 1 ? 2 : 1);
		gpw_grid_number(&grid, h->mean_gfx_pct, 0);
		gpw_grid_number(&grid, h->peak_vram_mb, 0);
		gpw_grid_number(&grid, h->mean_clock_mhz, 0);
		gpw_grid_number(&grid, h->peak_temp_c, 0);
		gpw_grid_number(&grid, h->at_cap_s, 0);
	}
	gpw_page_grid(page, &grid);
}

void gpw_page_result(const struct gpw_page *page, const struct gpw_result *r)
{
	if (r->window->name)
		gpw_page_printf(page, "%s: ", r->window->name);
	gpw_page_headline(page, r);
	if (page->markup == GPW_MARKDOWN && r->window->placed)
		gpw_buffer_putc(page->out, '\n');
	if (r->window->placed)
		put_window(page, r->window);
	if (r->window->run && r->window->placed && r->store->logs.n) {
		start_fact(page, "Log");
		gpw_page_text(page, r->store->logs.v[0].info.source);
		if (r->store->logs.n > 1)
			gpw_page_printf(page, " and %zu more", r->store->logs.n - 1);
	}
	if (gpw_result_valid(r))
		put_figures(page, r);
	put_role(page, r, "Prefill", GPW_OF_PREFILL, GPW_J_PER_INPUT_TOKEN);
	put_role(page, r, "Decode", GPW_OF_DECODE, GPW_J_PER_OUTPUT_TOKEN);
	put_other_kinds(page, r);
	put_counter(page, r->snapshots);
	gpw_buffer_putc(page->out, '\n');
	put_gpus(page, r);
	gpw_page_findings(page, &r->findings);
}

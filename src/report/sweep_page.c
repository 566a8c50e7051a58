/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes a sweep's verdict or ranking as text or Markdown. */
#include <math.h>

#include "base/number.h"
#include "report/comparison_write.h"
#include "report/sweep_parts.h"

/* An arm that is lost whole leaves every configuration unmatched; the JSON has them all. */
#define MOST_UNMATCHED_ROWS 16

static struct gpw_grid start_grid(const char *const *headings, size_t count, unsigned text_columns)
{
	struct gpw_grid grid = { .columns = count, .text_columns = text_columns };

	for (size_t i = 0; i < count; i++)
		gpw_grid_text(&grid, headings[i]);
	return grid;
}

static void put_change(const struct gpw_page *page, const struct gpw_sweep_change *change)
{
	gpw_page_change(page, &change->gate);
	gpw_page_printf(page, " over %zu configuration%s", change->pairs,
			gpw_plural(change->pairs));
}

/* Markdown joins lines that no empty line separates. */
static void start_paragraph(const struct gpw_page *page)
{
	if (page->markup == GPW_MARKDOWN)
		gpw_buffer_putc(page->out, '\n');
}

static void put_split(const struct gpw_page *page, const struct gpw_sweep_change *change)
{
	if (!isfinite(change->power))
		return;
	start_paragraph(page);
	gpw_buffer_printf(page->out,
			  "Power changed by %+.2f%%, and the time for the same work by %+.2f%%.\n",
			  gpw_shown_pct(change->power), gpw_shown_pct(change->time));
}

static void put_verdict(const struct gpw_page *page, const struct gpw_sweep *s)
{
	const struct gpw_sweep_change *change = &s->arms.v[GPW_HEAD].change;
	const struct gpw_gate *g = &change->gate;

	gpw_page_gate_verdict(page, g->verdict);
	if (isnan(g->low)) {
		gpw_page_printf(page,
				": %s needs %d configurations that are in both arms, and has %zu",
				s->metric, GPW_GATE_LEAST_RUNS, change->pairs);
	} else {
		gpw_page_printf(page, ": %s changed by ", s->metric);
		put_change(page, change);
		gpw_page_printf(page, ", against a margin of %g%%", s->margin_pct);
	}
	if (s->pass_withheld)
		gpw_page_text(page, "; that would pass, but not every configuration has a pair");
	else if (g->verdict == GPW_INCONCLUSIVE && !isnan(g->low))
		gpw_page_printf(page, "; about %.0f configurations would likely settle it",
				g->runs_needed);
	gpw_buffer_putc(page->out, '\n');
	put_split(page, change);
}

static void put_pairs(const struct gpw_page *page, const struct gpw_sweep *s)
{
	static const char *const headings[] = { "configuration", "change %",  "power %",
						"time %",	 "base runs", "head runs" };
	struct gpw_grid grid = start_grid(headings, GPW_COUNT(headings), 1);

	gpw_each (number, &s->arms.v[GPW_HEAD].cells) {
		const struct gpw_sweep_cell *head = &s->cells.v[*number];
		const struct gpw_sweep_cell *base =
			gpw_sweep_cell(s, GPW_BASE, head->configuration);

		if (!base)
			continue;

		struct gpw_sweep_change pair = gpw_sweep_pair(s, base, head);

		gpw_grid_text(&grid, s->configurations.v[head->configuration].name);
		gpw_grid_change(&grid, pair.gate.change);
		gpw_grid_change(&grid, pair.power);
		gpw_grid_change(&grid, pair.time);
		gpw_grid_number(&grid, (double)pair.base_runs, 0);
		gpw_grid_number(&grid, (double)pair.head_runs, 0);
	}
	gpw_page_grid(page, &grid);
}

static void put_runner_up(const struct gpw_page *page, const struct gpw_sweep *s)
{
	start_paragraph(page);
	gpw_page_printf(page, "Next is %s", s->arms.v[s->ranking.v[1]].name);
	if (s->runner_up.pairs) {
		gpw_page_printf(page, ", which differs from %s by ",
				s->arms.v[s->ranking.v[0]].name);
		put_change(page, &s->runner_up);
	}
	if (isnan(s->runner_up.gate.low))
		gpw_page_printf(page, "; it takes %d shared configurations to tell the two apart",
				GPW_GATE_LEAST_RUNS);
	else if (s->unbeaten == 1)
		gpw_page_text(page, "; that does not show it to be worse");
	else if (s->unbeaten)
		gpw_page_printf(page,
				"; but on the configurations that they share, %s is not shown to "
				"be worse than %s",
				s->arms.v[s->ranking.v[s->unbeaten]].name,
				s->arms.v[s->ranking.v[0]].name);
	gpw_buffer_puts(page->out, ".\n");
}

bool gpw_sweep_has_clear_best(const struct gpw_sweep *s)
{
	return s->arms.v[s->ranking.v[1]].rank && !s->unbeaten;
}

void gpw_page_sweep_best(const struct gpw_page *page, const struct gpw_sweep *s)
{
	const struct gpw_sweep_arm *best = &s->arms.v[s->ranking.v[0]];
	bool is_clear = gpw_sweep_has_clear_best(s);

	if (!s->arms.v[s->ranking.v[1]].rank) {
		gpw_page_stress(page, GPW_TONE_DOUBT, "NO RANKING");
		gpw_page_printf(page, ": only the baseline, %s=%s, has usable runs", s->by,
				best->name);
		gpw_buffer_putc(page->out, '\n');
		return;
	}
	gpw_page_stress(page, is_clear ? GPW_TONE_GOOD : GPW_TONE_DOUBT,
			is_clear ? "BEST" : "NO CLEAR BEST");
	gpw_page_printf(page, ": %s=%s has the %s %s", s->by, best->name,
			gpw_sweep_more_is_better(s) ? "highest" : "lowest", s->metric);
	if (best->number == GPW_BASE) {
		gpw_buffer_puts(page->out, ", and is the baseline\n");
	} else {
		gpw_page_text(page, ", ");
		put_change(page, &best->change);
		gpw_page_printf(page, ", against %s", s->baseline);
		gpw_buffer_putc(page->out, '\n');
		put_split(page, &best->change);
	}
	put_runner_up(page, s);
}

const char *gpw_sweep_remark(const struct gpw_sweep_arm *arm)
{
	if (arm->number == GPW_BASE)
		return "baseline";
	if (!arm->cells.n)
		return "no usable run";
	return arm->change.pairs < GPW_GATE_LEAST_RUNS ? "too few pairs" : "";
}

struct gpw_grid gpw_sweep_arms_grid(const struct gpw_sweep *s)
{
	const char *const headings[] = { "rank",    s->by,    "change %", "low %", "high %",
					 "power %", "time %", "pairs",	  "runs",  "remark" };
	struct gpw_grid grid = start_grid(headings, GPW_COUNT(headings), 1U << 1 | 1U << 9);

	gpw_each (number, &s->ranking) {
		const struct gpw_sweep_arm *arm = &s->arms.v[*number];
		const struct gpw_sweep_change *change = &arm->change;

		gpw_grid_number(&grid, arm->rank ? (double)arm->rank : NAN, 0);
		gpw_grid_text(&grid, arm->name);
		gpw_grid_change(&grid, change->gate.change);
		gpw_grid_change(&grid, change->gate.low);
		gpw_grid_change(&grid, change->gate.high);
		gpw_grid_change(&grid, change->power);
		gpw_grid_change(&grid, change->time);
		gpw_grid_number(&grid, (double)change->pairs, 0);
		gpw_grid_number(&grid, (double)change->head_runs, 0);
		gpw_grid_text(&grid, gpw_sweep_remark(arm));
	}
	return grid;
}

static void add_arms_without(struct gpw_grid *grid, const struct gpw_sweep *s, size_t configuration)
{
	struct gpw_buffer names = { 0 };

	gpw_each (arm, &s->arms)
		if (!gpw_sweep_cell(s, arm->number, configuration))
			gpw_buffer_printf(&names, "%s%s", names.n ? ", " : "", arm->name);
	gpw_grid_text(grid, gpw_pool_take(&grid->pool, &names));
}

struct gpw_grid gpw_sweep_unmatched_grid(const struct gpw_sweep *s, size_t most_rows)
{
	static const char *const headings[] = { "configuration", "no usable run in" };
	struct gpw_grid grid = start_grid(headings, GPW_COUNT(headings), 3);

	for (size_t i = 0, rows = 0; i < s->configurations.n && rows < most_rows; i++) {
		if (s->configurations.v[i].arms.n == s->arms.n)
			continue;
		gpw_grid_text(&grid, s->configurations.v[i].name);
		add_arms_without(&grid, s, i);
		rows++;
	}
	return grid;
}

static void put_unmatched(const struct gpw_page *page, const struct gpw_sweep *s)
{
	size_t count = gpw_sweep_count_unmatched(s);

	if (!count)
		return;
	gpw_buffer_printf(page->out, "\nNot in every arm: %zu of %zu configuration%s", count,
			  s->configurations.n, gpw_plural(s->configurations.n));
	if (count > MOST_UNMATCHED_ROWS)
		gpw_buffer_printf(page->out, ". Here are %d, and --format json lists all",
				  MOST_UNMATCHED_ROWS);
	gpw_buffer_puts(page->out, ".\n");

	struct gpw_grid grid = gpw_sweep_unmatched_grid(s, MOST_UNMATCHED_ROWS);

	gpw_page_grid(page, &grid);
}

static void put_omissions(const struct gpw_page *page, const struct gpw_sweep *s)
{
	static const char *const reasons[GPW_OMISSION_REASONS] = { "invalid", "copied", "in doubt",
								   "without the label",
								   "without the metric" };
	size_t counts[GPW_OMISSION_REASONS] = { 0 };
	const char *separator = " (";

	if (!s->omissions.n)
		return;
	gpw_each (omission, &s->omissions)
		counts[omission->reason]++;
	gpw_buffer_printf(page->out, "\nLeft out: %zu run%s", s->omissions.n,
			  gpw_plural(s->omissions.n));
	for (size_t i = 0; i < GPW_OMISSION_REASONS; i++) {
		if (!counts[i])
			continue;
		gpw_buffer_printf(page->out, "%s%zu %s", separator, counts[i], reasons[i]);
		separator = ", ";
	}
	gpw_buffer_puts(page->out, "), which --format json lists.\n");
}

void gpw_page_sweep_caveats(const struct gpw_page *page, const struct gpw_sweep *s)
{
	put_omissions(page, s);
	gpw_each (note, &s->notes) {
		gpw_buffer_puts(page->out, "\nNote: ");
		gpw_page_text(page, *note);
		gpw_buffer_puts(page->out, ".\n");
	}
}

void gpw_page_sweep(const struct gpw_page *page, const struct gpw_sweep *s)
{
	if (s->by) {
		struct gpw_grid arms = gpw_sweep_arms_grid(s);

		gpw_page_sweep_best(page, s);
		gpw_page_grid(page, &arms);
	} else {
		put_verdict(page, s);
		put_pairs(page, s);
	}
	put_unmatched(page, s);
	gpw_page_sweep_caveats(page, s);
}

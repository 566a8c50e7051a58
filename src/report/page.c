/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/page.h"

#include <inttypes.h>
#include <math.h>

#define MOST_COLUMNS 32
/* A cluster may have one finding for each of a thousand GPUs; the JSON has them all. */
#define MOST_FINDINGS_OF_A_CODE 16

/* An underscore between letters starts no emphasis, and codes are easier to search for unescaped.
 */
static bool needs_escape(const char *text, size_t i)
{
	if (text[i] == '_')
		return !i || !(gpw_is_letter(text[i - 1]) || gpw_is_digit(text[i - 1])) ||
		       !(gpw_is_letter(text[i + 1]) || gpw_is_digit(text[i + 1]));
	return strchr("\\`*[]|~#!$@", text[i]) != NULL;
}

void gpw_page_text(const struct gpw_page *page, const char *text)
{
	struct gpw_buffer safe = { 0 };

	gpw_buffer_add_printable(page->markup == GPW_MARKDOWN ? &safe : page->out,
				 gpw_span_of(text));
	for (size_t i = 0; i < safe.n; i++) {
		char c = safe.p[i];

		if (c == '<' || c == '>' || c == '&') {
			gpw_buffer_puts(page->out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
			continue;
		}
		if (needs_escape(safe.p, i))
			gpw_buffer_putc(page->out, '\\');
		gpw_buffer_putc(page->out, c);
	}
	page->out->failed |= safe.failed;
	gpw_buffer_free(&safe);
}

void gpw_page_printf(const struct gpw_page *page, const char *format, ...)
{
	struct gpw_buffer text = { 0 };
	va_list args;

	va_start(args, format);
	gpw_buffer_vprintf(&text, format, args);
	va_end(args);
	gpw_page_text(page, gpw_buffer_text(&text));
	page->out->failed |= text.failed;
	gpw_buffer_free(&text);
}

void gpw_page_stress(const struct gpw_page *page, enum gpw_tone tone, const char *text)
{
	static const char *const colours[] = { "\033[1;32m", "\033[1;33m", "\033[1;31m",
					       "\033[1m" };
	const char *const opening[] = { "", colours[tone], "**" };
	const char *const closing[] = { "", "\033[0m", "**" };

	gpw_buffer_puts(page->out, opening[page->markup]);
	gpw_page_text(page, text);
	gpw_buffer_puts(page->out, closing[page->markup]);
}

static void put_finding(const struct gpw_page *page, const struct gpw_finding *f)
{
	gpw_buffer_puts(page->out, page->markup == GPW_MARKDOWN ? "- " : "  ");
	if (f->source && f->line)
		gpw_page_printf(page, "%s:%" PRIu64 ": ", f->source, f->line);
	else if (f->source)
		gpw_page_printf(page, "%s: ", f->source);
	gpw_page_text(page, f->message);
	if (!isnan(f->joules_at_stake))
		gpw_page_printf(page, " (%.*f J at stake)", f->joules_at_stake < 10,
				f->joules_at_stake);
	gpw_buffer_putc(page->out, '\n');
}

static void put_hint(const struct gpw_page *page, const char *hint)
{
	gpw_buffer_puts(page->out,
			page->markup == GPW_MARKDOWN ? "- *What to do:* " : "  What to do: ");
	gpw_page_text(page, hint);
	gpw_buffer_putc(page->out, '\n');
}

static bool is_alike(const struct gpw_finding *a, const struct gpw_finding *b)
{
	return a->code == b->code && a->severity == b->severity;
}

/* The findings like `first`, from it on. A hint is given once for all that share it. */
static void put_group(const struct gpw_page *page, const struct gpw_finding *first,
		      const struct gpw_finding *end)
{
	static const enum gpw_tone tones[] = { GPW_TONE_STRONG, GPW_TONE_DOUBT, GPW_TONE_BAD };
	const char *hint = first->hint;
	size_t count = 0;

	gpw_buffer_putc(page->out, '\n');
	gpw_page_stress(page, tones[first->severity], gpw_severity_name(first->severity));
	gpw_page_printf(page, " %s", first->code);
	gpw_buffer_puts(page->out, page->markup == GPW_MARKDOWN ? "\n\n" : "\n");
	for (const struct gpw_finding *f = first; f < end; f++) {
		if (!is_alike(f, first) || count++ >= MOST_FINDINGS_OF_A_CODE)
			continue;
		if (strcmp(f->hint, hint) != 0)
			put_hint(page, hint);
		hint = f->hint;
		put_finding(page, f);
	}
	if (count > MOST_FINDINGS_OF_A_CODE)
		gpw_buffer_printf(page->out, "%s and %zu more, which --format json lists\n",
				  page->markup == GPW_MARKDOWN ? "-" : " ",
				  count - MOST_FINDINGS_OF_A_CODE);
	put_hint(page, hint);
}

void gpw_page_findings(const struct gpw_page *page, const struct gpw_findings *findings)
{
	for (int severity = GPW_ERROR; severity >= GPW_NOTE; severity--) {
		const struct gpw_finding *shown[GPW_CODE_COUNT];
		size_t count = 0;

		gpw_each (f, &findings->list) {
			size_t i = 0;

			while (i < count && !is_alike(shown[i], f))
				i++;
			if (i < count || (int)f->severity != severity)
				continue;
			shown[count++] = f;
			put_group(page, f, findings->list.v + findings->list.n);
		}
	}
}

static void add_cell(struct gpw_grid *grid, const char *text)
{
	grid->pool.failed |= !gpw_append(&grid->cells, text);
}

void gpw_grid_text(struct gpw_grid *grid, const char *text)
{
	add_cell(grid, gpw_pool_copy(&grid->pool, text));
}

void gpw_grid_number(struct gpw_grid *grid, double value, int places)
{
	add_cell(grid, isfinite(value) ? gpw_pool_printf(&grid->pool, "%.*f", places, value) : "");
}

static size_t characters(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += (*text & 0xc0) != 0x80;
	return count;
}

/* An empty column gets the width 0. */
static void measure(const struct gpw_grid *grid, size_t *widths)
{
	for (size_t i = grid->columns; i < grid->cells.n; i++)
		widths[i % grid->columns] =
			GPW_MAX(widths[i % grid->columns], characters(grid->cells.v[i]));
	for (size_t i = 0; i < grid->columns; i++)
		if (widths[i])
			widths[i] = GPW_MAX(widths[i], characters(grid->cells.v[i]));
}

static void put_row(const struct gpw_page *page, const struct gpw_grid *grid,
		    const char *const *cells, const size_t *widths)
{
	struct gpw_buffer *out = page->out;
	bool markdown = page->markup == GPW_MARKDOWN;

	for (size_t i = 0; i < grid->columns; i++) {
		size_t padding = markdown || !widths[i] ? 0 : widths[i] - characters(cells[i]);
		bool left = grid->text_columns >> i & 1;

		if (!widths[i])
			continue;
		gpw_buffer_puts(out, markdown ? "| " : "  ");
		gpw_buffer_repeat(out, ' ', left ? 0 : padding);
		gpw_page_text(page, cells[i]);
		gpw_buffer_repeat(out, ' ', markdown ? 1 : left ? padding : 0);
	}
	while (!markdown && out->n && out->p[out->n - 1] == ' ')
		gpw_buffer_cut(out, out->n - 1);
	gpw_buffer_puts(out, markdown ? "|\n" : "\n");
}

static void put_rule(const struct gpw_page *page, const struct gpw_grid *grid, const size_t *widths)
{
	for (size_t i = 0; i < grid->columns; i++)
		if (widths[i])
			gpw_buffer_puts(page->out,
					grid->text_columns >> i & 1 ? "| --- " : "| ---: ");
	gpw_buffer_puts(page->out, "|\n");
}

void gpw_page_grid(const struct gpw_page *page, struct gpw_grid *grid)
{
	size_t widths[MOST_COLUMNS] = { 0 };

	page->out->failed |= grid->pool.failed || grid->columns > MOST_COLUMNS;
	if (!page->out->failed && grid->cells.n > grid->columns) {
		measure(grid, widths);
		gpw_buffer_putc(page->out, '\n');
		for (size_t at = 0; at + grid->columns <= grid->cells.n; at += grid->columns) {
			put_row(page, grid, grid->cells.v + at, widths);
			if (at == 0 && page->markup == GPW_MARKDOWN)
				put_rule(page, grid, widths);
		}
	}
	free(grid->cells.v);
	gpw_pool_free(&grid->pool);
	*grid = (struct gpw_grid){ 0 };
}

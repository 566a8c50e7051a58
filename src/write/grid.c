/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Collects a table's cells, and aligns them for a terminal or Markdown. */
#include "write/grid.h"

#include <math.h>

#define MOST_COLUMNS 32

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
	gpw_grid_free(grid);
}

void gpw_grid_free(struct gpw_grid *grid)
{
	free(grid->cells.v);
	gpw_pool_free(&grid->pool);
	*grid = (struct gpw_grid){ 0 };
}

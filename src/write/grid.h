/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A table for people, aligned for a terminal or as Markdown. */
#ifndef GPW_WRITE_GRID_H
#define GPW_WRITE_GRID_H

#include "write/page.h"

/* Cells row by row, the headings first. Start with { .columns = N }. */
struct gpw_grid {
	size_t columns;
	unsigned text_columns; /* a bit for each that is aligned left */
	GPW_ARRAY(const char *) cells;
	struct gpw_pool pool;
};

void gpw_grid_text(struct gpw_grid *grid, const char *text);
/* NAN gives an empty cell. */
void gpw_grid_number(struct gpw_grid *grid, double value, int places);

/* Writes the grid without its empty columns, and frees it. */
void gpw_page_grid(const struct gpw_page *page, struct gpw_grid *grid);
void gpw_grid_free(struct gpw_grid *grid);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The CSV fast path: a bit for each delimiter outside quotes, 64 bytes at a time. */
#ifndef GPW_IO_CSV_SCAN_H
#define GPW_IO_CSV_SCAN_H

#include "base/span.h"

#define GPW_CSV_BLOCK_BYTES 64

struct gpw_csv_block {
	uint64_t cell_ends; /* delimiters, and the end of the line */
	size_t cells_before;
};

/*
 * Fills line.n / 64 + 1 blocks and returns the number of cells. Returns 0 to decline a line in
 * which a quote is not at the edge of a cell, or a list stands outside quotes.
 */
size_t gpw_csv_scan(struct gpw_span line, char delimiter, struct gpw_csv_block *blocks);

/* The same without vector instructions, which gpw_csv_scan() uses where the processor has them. */
size_t gpw_csv_scan_portably(struct gpw_span line, char delimiter, struct gpw_csv_block *blocks);

/* A cell as it stands in the line, with its blanks and quotes. The column must exist. */
struct gpw_span gpw_csv_scanned_cell(struct gpw_span line, const struct gpw_csv_block *blocks,
				     size_t block_count, size_t column);

#endif

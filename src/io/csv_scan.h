/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The CSV fast path: finds where lines end and cells start, 64 bytes at a time. */
#ifndef GPW_IO_CSV_SCAN_H
#define GPW_IO_CSV_SCAN_H

#include "io/recurring.h"

/* Small enough to stay in the second-level cache between the read and the scan. */
#define GPW_BLOCK_BYTES ((size_t)256 << 10)

/* A line that ends this near the end of a block may be left out of its index. */
#define GPW_UNINDEXED_BYTES 80

#define GPW_WIDEST_PICKED_ROW 1024
#define GPW_MOST_PICKS 120

/*
 * The few cells that a reader takes from each row. Start with a delimiter and the width of a row,
 * add the columns, and finish. Past the limits above nothing is picked, which is only slower.
 */
struct gpw_picks {
	char delimiter; /* 0: the input is no CSV */
	size_t width, count;
	size_t recurring; /* 1 + a column whose cells are long and come again and again; or 0 */
	uint64_t serial;  /* tells them from the input's earlier picks */
	uint8_t place[GPW_WIDEST_PICKED_ROW]; /* of a column among them, from 1; or 0 */
};

void gpw_picks_add(struct gpw_picks *picks, size_t column);
void gpw_picks_finish(struct gpw_picks *picks);

/* A cell of a line that a scan took, from where it starts and where the next one does. */
static inline struct gpw_span gpw_scanned_cell(const char *line, uint32_t start, uint32_t next)
{
	struct gpw_span cell = { line + start, next - start - 1 };

	/* Blanks and the quote all come before any other byte that a cell is likely to have. */
	if (__builtin_expect(!cell.n || (cell.p[0] > '"' && cell.p[cell.n - 1] > '"'), 1))
		return cell;
	if (cell.p[0] == '"')
		return (struct gpw_span){ cell.p + 1, cell.n - 2 };
	return gpw_span_trim(cell);
}

struct gpw_scanned_line {
	const char *text;
	const struct gpw_span *cells; /* the picked ones; NULL if the line has to be split */
	uint32_t length;	      /* without its end */
	uint32_t size;		      /* with its end */
	uint32_t tag; /* of its recurring cell: the same tag means the same text; 0 for none */
};

/*
 * The whole lines of a block of input. Their picked cells are copied side by side, so that a reader
 * on another core fetches little else; and 16 bytes can be loaded from the start of any. A zeroed
 * index is empty, and may be used again.
 */
struct gpw_line_index {
	struct gpw_scanned_line *lines;
	size_t count;
	uint64_t serial; /* of the picks */
	struct gpw_span *cells;
	char *copies;
	struct gpw_recurring *recurring; /* lent by the caller for the next build; may be NULL */
};

/* The same scan for each instruction set. */
struct gpw_csv_scanner {
	const char *name;
	bool (*is_usable)(void);

	/*
	 * Takes the text as one line, whatever line ends it holds. Writes where each cell starts,
	 * and last where one more would, and returns their number. That is 0 if there are over
	 * `most`, if a quote is not at a cell's edge, or if a list is outside quotes.
	 */
	size_t (*line)(struct gpw_span text, char delimiter, uint32_t *starts, size_t most);
	void (*lines)(struct gpw_line_index *index, struct gpw_span block,
		      const struct gpw_picks *picks);
};

/* The fastest first. The last is plain C, and usable everywhere. */
extern const struct gpw_csv_scanner gpw_csv_scanners[];
extern const size_t gpw_csv_scanner_count;

/* The fastest that this processor can run. */
const struct gpw_csv_scanner *gpw_csv_scanner(void);

/*
 * Indexes the lines that the block starts with and that end in LF or CRLF. It stops early at
 * another line end or a NUL, when the index is full, or for lack of memory: the rest is just read
 * more slowly.
 */
void gpw_line_index_build(struct gpw_line_index *index, const struct gpw_csv_scanner *scanner,
			  struct gpw_span block, const struct gpw_picks *picks);
void gpw_line_index_free(struct gpw_line_index *index);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The CSV fast path: finds where lines end and cells start, 64 bytes at a time. */
#ifndef GPW_IO_CSV_SCAN_H
#define GPW_IO_CSV_SCAN_H

#include "base/span.h"

/* Entries that a scan may write beyond those of its cells. */
#define GPW_CSV_SLACK 72

struct gpw_scanned_line {
	const char *text;
	const uint32_t *starts; /* of each cell, and last where one more would start */
	uint32_t length;	/* without its end */
	uint32_t size;		/* with its end */
	uint32_t width; /* 0 if a quote is not at a cell's edge, or a list is outside quotes */
	char delimiter;
};

/* The whole lines of a block of input. A zeroed index is empty, and may be used again. */
struct gpw_line_index {
	struct gpw_scanned_line *lines;
	size_t count;
	uint32_t *starts;
};

/* The same scan for each instruction set. */
struct gpw_csv_scanner {
	const char *name;
	bool (*is_usable)(void);

	/*
	 * Takes the text as one line, whatever line ends it holds, and returns its width as above.
	 * `starts` has room for `most` cells and the slack; a wider line has width 0.
	 */
	size_t (*line)(struct gpw_span text, char delimiter, uint32_t *starts, size_t most);
	void (*lines)(struct gpw_line_index *index, struct gpw_span block, char delimiter);
};

/* The fastest first. The last is plain C, and usable everywhere. */
extern const struct gpw_csv_scanner gpw_csv_scanners[];
extern const size_t gpw_csv_scanner_count;

/* The fastest that this processor can run. */
const struct gpw_csv_scanner *gpw_csv_scanner(void);

/*
 * Indexes the lines that the block starts with and that end in LF or CRLF. It stops early at
 * another line end, when the index is full, or for lack of memory: the rest is just read more
 * slowly.
 */
void gpw_line_index_build(struct gpw_line_index *index, const struct gpw_csv_scanner *scanner,
			  struct gpw_span block, char delimiter);
void gpw_line_index_free(struct gpw_line_index *index);

#endif

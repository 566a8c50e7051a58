/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The one reader of the small CSV files that people write or edit: roles, windows, classes, an
 * identity, a profiler's agents. It takes them as a spreadsheet in any locale saves them.
 */
#ifndef GPW_IO_SHEET_H
#define GPW_IO_SHEET_H

#include "io/csv.h"
#include "io/file.h"

/* Starts zeroed, but for the first two members, which the caller may set. */
struct gpw_sheet {
	bool keeps_comments; /* a line that starts with '#' may be a row, and is the caller's to
				judge */
	size_t comma_width;  /* commas that give this many cells win over more bars or semicolons */

	struct gpw_input *in;
	struct gpw_line line;
	struct gpw_row row; /* borrows from the line */
	char delimiter;	    /* the current row's */
	bool is_settled;
};

/* Close the sheet even after a failure. */
GPW_MUST_USE int gpw_sheet_open(struct gpw_sheet *sheet, struct gpw_file file,
				struct gpw_error *err);
/* 1: sheet->row is the next row that has any text. 0: the end. */
GPW_MUST_USE int gpw_sheet_next(struct gpw_sheet *sheet, struct gpw_error *err);
void gpw_sheet_close(struct gpw_sheet *sheet);

/*
 * Keeps the current row's delimiter for all that follow. Until then each line's is guessed anew,
 * since a title above the table tells nothing about it.
 */
static inline void gpw_sheet_settle(struct gpw_sheet *sheet)
{
	sheet->is_settled = true;
}

#endif

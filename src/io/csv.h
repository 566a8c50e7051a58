/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The one CSV path. A line is split on its own, so that a stray quote spoils only that line. Plain
 * lines take a vector scan that copies nothing; libcsv takes the rest.
 */
#ifndef GPW_IO_CSV_H
#define GPW_IO_CSV_H

#include "base/array.h"
#include "base/buffer.h"
#include "io/csv_scan.h"
#include "io/input.h"

#define GPW_NO_COLUMN SIZE_MAX

/* A zeroed row is ready for use, and may be used again. */
struct gpw_row {
	size_t width;
	bool open_quote; /* the last cell's quote never closed */
	bool failed;

	bool scanned;
	const char *line;
	GPW_ARRAY(uint32_t) starts;

	/* For a row of which only some cells were found; else NULL. */
	const struct gpw_span *picked;
	const uint8_t *place;

	/* For a line that was not scanned: its cells, back to back, and where each ends. */
	struct gpw_buffer text;
	GPW_ARRAY(size_t) ends;
};

/*
 * Blanks around a cell are dropped, and an unquoted [a, b] is one cell. The cells borrow from
 * `line`. `source` is for the message when the line has too many cells.
 */
GPW_MUST_USE int gpw_csv_split(struct gpw_row *row, const struct gpw_line *line, char delimiter,
			       const char *source, struct gpw_error *err);

/* In place of gpw_csv_split(), for a line that is `picked`. Other cells then read as absent. */
static inline void gpw_row_pick(struct gpw_row *row, const struct gpw_input *in,
				const struct gpw_line *line)
{
	row->width = in->picks.width;
	row->open_quote = false;
	row->scanned = true;
	row->picked = line->picked;
	row->place = in->picks.place;
}

/* gpw_csv_split() by libcsv alone: the reference that the scan is tested against. */
void gpw_csv_split_slowly(struct gpw_row *row, struct gpw_span line, char delimiter);

/* gpw_row_cell() for a row that was not picked. */
struct gpw_span gpw_row_split_cell(const struct gpw_row *row, size_t column);

/* Past the row's width, the span's p is NULL. */
static inline struct gpw_span gpw_row_cell(const struct gpw_row *row, size_t column)
{
	if (column >= row->width)
		return (struct gpw_span){ 0 };
	if (row->picked)
		return row->place[column] ? row->picked[row->place[column] - 1]
					  : (struct gpw_span){ 0 };
	return gpw_row_split_cell(row, column);
}

/* For tables that are not CSV: start a row, then add its cells, which are copied. */
void gpw_row_clear(struct gpw_row *row);
void gpw_row_add(struct gpw_row *row, struct gpw_span cell);

/* Fails if building the row ran out of memory or past the limit on columns. */
GPW_MUST_USE int gpw_row_check(const struct gpw_row *row, const char *source, uint64_t line,
			       struct gpw_error *err);

/* True if no cell from `column` on holds anything. */
static inline bool gpw_row_is_empty_from(const struct gpw_row *row, size_t column)
{
	for (; column < row->width; column++)
		if (gpw_row_cell(row, column).n)
			return false;
	return true;
}
void gpw_row_free(struct gpw_row *row);

/* The likeliest delimiter of a header: comma, semicolon, tab or bar. */
char gpw_csv_delimiter(struct gpw_span header);

/* Writes text as one cell. What a spreadsheet would run as a formula gets an apostrophe first. */
void gpw_csv_put_text(struct gpw_buffer *out, struct gpw_span text);

/* The text behind a cell that gpw_csv_put_text() wrote. */
struct gpw_span gpw_csv_unguard(struct gpw_span cell);

#endif

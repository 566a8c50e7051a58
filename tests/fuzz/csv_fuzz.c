/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From bytes to lines, from lines to cells against libcsv, and from text to a cell and back. */
#include "support.h"

#include "io/csv.h"

static void check_scans_agree(struct gpw_span line, char delimiter)
{
	size_t count = line.n / GPW_CSV_BLOCK_BYTES + 1;
	struct gpw_csv_block *fast = calloc(count, sizeof *fast);
	struct gpw_csv_block *portable = calloc(count, sizeof *portable);

	require(fast && portable);

	size_t width = gpw_csv_scan(line, delimiter, fast);

	require(width == gpw_csv_scan_portably(line, delimiter, portable));
	require(!width || memcmp(fast, portable, count * sizeof *fast) == 0);
	free(fast);
	free(portable);
}

/* False if the line has too many cells. */
static bool split(struct gpw_row *row, struct gpw_span text, char delimiter)
{
	struct gpw_error err = { 0 };

	if (gpw_csv_split(row, &(struct gpw_line){ .text = text }, delimiter, "input", &err) == 0)
		return true;
	check_error(&err);
	return false;
}

static void check_against_libcsv(struct gpw_row *row, struct gpw_span line, char delimiter)
{
	struct gpw_row reference = { 0 };

	if (!split(row, line, delimiter))
		return;
	gpw_csv_split_slowly(&reference, line, delimiter);
	require(row->width == reference.width && row->open_quote == reference.open_quote);
	/* Readers ask for cells in any order. */
	for (size_t i = 0; i < 2 * row->width; i++) {
		size_t column = i < row->width ? i : 2 * row->width - 1 - i;

		require_same(gpw_row_cell(row, column), gpw_row_cell(&reference, column));
	}
	require(!gpw_row_cell(row, row->width).p);
	gpw_row_free(&reference);
}

static void check_round_trip(struct gpw_row *row, struct gpw_span text)
{
	struct gpw_buffer line = { 0 };

	for (int i = 0; i < 2; i++) {
		gpw_csv_put_text(&line, text);
		gpw_buffer_putc(&line, ',');
	}
	require(split(row, gpw_buffer_span(&line), ',') && row->width == 3);
	for (size_t i = 0; i < 2; i++) {
		struct gpw_span cell = gpw_row_cell(row, i);

		require(cell.n < 2 || !cell.p[0] || !strchr("=+-@", cell.p[0]));
		require_same(gpw_csv_unguard(cell), text);
	}
	gpw_buffer_free(&line);
}

static void check_line(struct gpw_span line)
{
	struct gpw_row row = { 0 };
	const char delimiters[] = { gpw_csv_delimiter(line), ",;\t|"[pick(line, 4)] };

	for (size_t i = 0; i < sizeof delimiters; i++) {
		check_scans_agree(line, delimiters[i]);
		check_against_libcsv(&row, line, delimiters[i]);
	}
	check_round_trip(&row, line);
	gpw_row_free(&row);
}

static size_t line_end_bytes(struct gpw_span s)
{
	if (gpw_span_starts(s, "\r\r\n"))
		return 3;
	if (gpw_span_starts(s, "\r\n"))
		return 2;
	return s.n && (s.p[0] == '\r' || s.p[0] == '\n');
}

/* Closes the input. */
static void check_lines(struct gpw_input *in, struct gpw_span rest)
{
	struct gpw_error err;
	struct gpw_line line;

	for (uint64_t number = 1; rest.n; number++) {
		struct gpw_span text = { rest.p, 0 };

		while (text.n < rest.n && rest.p[text.n] != '\r' && rest.p[text.n] != '\n')
			text.n++;

		size_t size = text.n + line_end_bytes(gpw_span_from(rest, text.n));

		require(gpw_input_line(in, &line, &err) == 1);
		require_same(line.text, text);
		require(line.number == number && line.size == size &&
			line.ended == (size > text.n));
		rest = gpw_span_from(rest, size);
	}
	require(gpw_input_line(in, &line, &err) == 0);
	gpw_input_close(in);
}

void fuzz(struct gpw_span bytes)
{
	struct gpw_input *in;
	struct gpw_error err;

	each_line(bytes, check_line);
	if (!is_plain(bytes))
		return;
	require(gpw_input_open_memory(&in, bytes, "input", &err) == 0);
	check_lines(in, bytes);
	require(open_trickle(&in, bytes, &err) == 0);
	check_lines(in, bytes);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From bytes to lines, from lines to cells against libcsv, and from text to a cell and back. */
#include "support.h"

#include "io/csv.h"

/* Past the size from which a file is read ahead by another thread. */
#define STRETCHED_BYTES ((size_t)1700 << 10)
#define FIRST_LINES 4096

static char some_delimiter(struct gpw_span bytes)
{
	return ",,,;\t|"[pick(bytes, 6)];
}

/* False if the line has too many cells. */
static bool split(struct gpw_row *row, const struct gpw_line *line, char delimiter)
{
	struct gpw_error err = { 0 };

	if (gpw_csv_split(row, line, delimiter, "input", &err) == 0)
		return true;
	check_error(&err);
	return false;
}

static void check_against_libcsv(const struct gpw_row *row, struct gpw_span line, char delimiter)
{
	struct gpw_row reference = { 0 };

	gpw_csv_split_slowly(&reference, line, delimiter);
	require(row->width == reference.width && row->open_quote == reference.open_quote);
	for (size_t i = 0; i < row->width; i++)
		require_same(gpw_row_cell(row, i), gpw_row_cell(&reference, i));
	require(!gpw_row_cell(row, row->width).p);
	gpw_row_free(&reference);
}

static void require_same_starts(const struct gpw_row *row, const uint32_t *starts, size_t width)
{
	require(width == (row->scanned ? row->width : 0));
	require(!width || memcmp(starts, row->starts.v, (width + 1) * sizeof *starts) == 0);
}

/* Each is given no more room than it asks for. */
static void check_scanners(const struct gpw_row *row, struct gpw_span line, char delimiter)
{
	size_t most = 1 + pick(line, 2 * row->width);
	uint32_t *starts = malloc((most + 1) * sizeof *starts);

	require(starts);
	for (size_t i = 0; i < gpw_csv_scanner_count; i++) {
		if (!gpw_csv_scanners[i].is_usable())
			continue;

		size_t width = gpw_csv_scanners[i].line(line, delimiter, starts, most);

		if (most < row->width)
			require(width == 0);
		else
			require_same_starts(row, starts, width);
	}
	free(starts);
}

static void check_round_trip(struct gpw_row *row, struct gpw_span text)
{
	struct gpw_buffer line = { 0 };

	for (int i = 0; i < 2; i++) {
		gpw_csv_put_text(&line, text);
		gpw_buffer_putc(&line, ',');
	}
	require(split(row, &(struct gpw_line){ .text = gpw_buffer_span(&line) }, ',') &&
		row->width == 3);
	for (size_t i = 0; i < 2; i++) {
		struct gpw_span cell = gpw_row_cell(row, i);

		require(cell.n < 2 || !cell.p[0] || !strchr("=+-@", cell.p[0]));
		require_same(gpw_csv_unguard(cell), text);
	}
	gpw_buffer_free(&line);
}

static void check_line(struct gpw_span text)
{
	const char delimiters[] = { gpw_csv_delimiter(text), some_delimiter(text) };
	struct gpw_row row = { 0 };

	for (size_t i = 0; i < sizeof delimiters; i++) {
		if (!split(&row, &(struct gpw_line){ .text = text }, delimiters[i]))
			continue;
		check_against_libcsv(&row, text, delimiters[i]);
		check_scanners(&row, text, delimiters[i]);
	}
	check_round_trip(&row, text);
	gpw_row_free(&row);
}

/* LF, CR LF, CR CR LF, or CR. */
static size_t line_end_bytes(struct gpw_span s)
{
	for (size_t i = 0; i < s.n && i < 3 && (s.p[i] == '\r' || s.p[i] == '\n'); i++)
		if (s.p[i] == '\n')
			return i + 1;
	return s.n > 0;
}

/* The first line, found a byte at a time. */
static struct gpw_line take_line(struct gpw_span *rest)
{
	struct gpw_line line = { .text.p = rest->p };

	while (line.text.n < rest->n && rest->p[line.text.n] != '\r' &&
	       rest->p[line.text.n] != '\n')
		line.text.n++;
	line.size = line.text.n + line_end_bytes(gpw_span_from(*rest, line.text.n));
	line.ended = line.size > line.text.n;
	*rest = gpw_span_from(*rest, line.size);
	return line;
}

/* Some columns of a row as wide as the first line. */
static struct gpw_picks some_picks(struct gpw_span bytes, char delimiter)
{
	struct gpw_picks picks = { .delimiter = delimiter, .recurring = 1 + pick(bytes, 3) };
	size_t chosen = pick(bytes, 1 << 16);
	struct gpw_line first = take_line(&bytes);
	struct gpw_row row = { 0 };

	picks.width = split(&row, &first, delimiter) ? row.width : 0;
	for (size_t i = 0; i < picks.width; i++)
		if (chosen >> i % 16 & 1)
			gpw_picks_add(&picks, i);
	gpw_picks_finish(&picks);
	gpw_row_free(&row);
	return picks;
}

static void require_picked(const struct gpw_row *row, const struct gpw_picks *picks,
			   const struct gpw_span *cells)
{
	require(cells && row->scanned && row->width == picks->width);
	for (size_t i = 0; i < row->width; i++)
		if (picks->place[i])
			require_same(cells[picks->place[i] - 1], gpw_row_cell(row, i));
}

static void check_index(const struct gpw_csv_scanner *scanner, struct gpw_span rest, char delimiter)
{
	/* Used again, as an input's is: under ASan, making one takes longer than all the rest. */
	static struct gpw_line_index index;
	struct gpw_picks picks = some_picks(rest, delimiter);
	struct gpw_row row = { 0 };
	struct gpw_recurring recurring = { 0 };

	index.recurring = &recurring;
	gpw_line_index_build(&index, scanner, rest, &picks);
	for (size_t i = 0; i < index.count; i++) {
		const struct gpw_scanned_line *got = &index.lines[i];
		struct gpw_line want = take_line(&rest);

		require(want.ended && got->text == want.text.p);
		require(got->length == want.text.n && got->size == want.size);
		require(!memchr(want.text.p, '\0', want.text.n));
		if (split(&row, &want, delimiter) &&
		    (got->cells || (row.scanned && row.width == picks.width && picks.count)))
			require_picked(&row, &picks, got->cells);
	}
	gpw_recurring_free(&recurring);
	gpw_row_free(&row);
}

/* Reads as the readers of tables do, with the lines scanned in bulk. Closes the input. */
static void check_input(struct gpw_input *in, struct gpw_span rest, char delimiter)
{
	struct gpw_row row = { 0 };
	struct gpw_error err;
	struct gpw_line got;
	struct gpw_picks picks = some_picks(rest, delimiter);

	gpw_input_pick(in, &picks);
	for (uint64_t number = 1; rest.n; number++) {
		struct gpw_line want = take_line(&rest);

		require(gpw_input_line(in, &got, &err) == 1);
		require_same(got.text, want.text);
		require(got.number == number && got.size == want.size && got.ended == want.ended);
		if ((number > FIRST_LINES && number % 61) || !split(&row, &got, delimiter))
			continue;
		check_against_libcsv(&row, want.text, delimiter);
		if (got.picked)
			require_picked(&row, &picks, got.picked);
	}
	require(gpw_input_line(in, &got, &err) == 0);
	gpw_input_close(in);
	gpw_row_free(&row);
}

void fuzz(struct gpw_span bytes)
{
	char delimiter = some_delimiter(bytes);
	struct gpw_buffer stretched = { 0 };
	struct gpw_input *in;
	struct gpw_error err;

	each_line(bytes, check_line);
	for (size_t i = 0; i < gpw_csv_scanner_count; i++)
		if (gpw_csv_scanners[i].is_usable())
			check_index(&gpw_csv_scanners[i], bytes, delimiter);
	if (!is_plain(bytes))
		return;
	require(gpw_input_open_memory(&in, bytes, "input", &err) == 0);
	check_input(in, bytes, delimiter);
	require(open_trickle(&in, bytes, &err) == 0);
	check_input(in, bytes, delimiter);
	if (stretch(&stretched, bytes, STRETCHED_BYTES)) {
		require(gpw_input_open(&in, as_file(gpw_buffer_span(&stretched)), &err) == 0);
		check_input(in, gpw_buffer_span(&stretched), delimiter);
	}
	gpw_buffer_free(&stretched);
}

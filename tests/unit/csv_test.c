/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "support.h"

#include "io/csv.h"

#define MOST_CELLS 256

static void split(struct gpw_row *row, struct gpw_span text, char delimiter)
{
	struct gpw_error err;

	assert_done(gpw_csv_split(row, &(struct gpw_line){ .text = text }, delimiter, "test", &err),
		    err);
}

/* want has the cells, separated by bars. */
static void assert_cells(const char *line, const char *want)
{
	struct gpw_buffer got = { 0 };
	struct gpw_row row = { 0 };

	split(&row, gpw_span_of(line), ',');
	for (size_t i = 0; i < row.width; i++) {
		gpw_buffer_puts(&got, i ? "|" : "");
		gpw_buffer_add(&got, gpw_row_cell(&row, i));
	}
	assert_string_equal(gpw_buffer_text(&got), want);
	assert_null(gpw_row_cell(&row, row.width).p);
	gpw_buffer_free(&got);
	gpw_row_free(&row);
}

static void splits_what_samplers_write(void **state)
{
	(void)state;
	assert_cells("1, 76.10 W ,,", "1|76.10 W||");
	assert_cells("1,\"[0, 0]\",2", "1|[0, 0]|2");
	assert_cells("1,[0, 0],2", "1|[00]|2");
	assert_cells("1, [N/A], [N/A]", "1|[N/A]|[N/A]");
	assert_cells("1,[0,2", "1|[0|2");
	assert_cells("\"a \"\"b\"\"\", \"c,d\"", "a \"b\"|c,d");
}

/* Mostly sound cells, so that the scan takes many lines, with now and then a stray byte. */
static void random_line(gsl_rng *rng, char delimiter, int64_t cells, struct gpw_buffer *line)
{
	static const char strays[] = "\"\"[], ;\t\0\xff";

	gpw_buffer_set(line, gpw_span_of(""));
	for (; cells; cells--) {
		bool quoted = random_between(rng, 0, 3) == 0;
		int64_t length = random_between(rng, 0, random_between(rng, 0, 20) ? 8 : 100);

		gpw_buffer_puts(line, quoted ? "\"" : "");
		for (; length; length--) {
			if (random_between(rng, 0, 200) == 0)
				gpw_buffer_putc(line,
						strays[random_between(rng, 0, sizeof strays - 2)]);
			else
				gpw_buffer_putc(
					line, "01a. ,;[]"[random_between(rng, 0, quoted ? 8 : 4)]);
		}
		gpw_buffer_puts(line, quoted ? "\"" : "");
		if (cells > 1)
			gpw_buffer_putc(line, delimiter);
	}
}

static void assert_scans_agree(struct gpw_span line, char delimiter, const struct gpw_row *row)
{
	uint32_t starts[MOST_CELLS + 1];
	size_t width = row->scanned ? row->width : 0;

	for (size_t i = 0; i < gpw_csv_scanner_count; i++) {
		const struct gpw_csv_scanner *scanner = &gpw_csv_scanners[i];

		if (!scanner->is_usable())
			continue;
		assert_int_equal(scanner->line(line, delimiter, starts, MOST_CELLS), width);
		if (!width)
			continue;
		assert_memory_equal(starts, row->starts.v, (width + 1) * sizeof *starts);
		assert_int_equal(scanner->line(line, delimiter, starts, width), width);
		assert_int_equal(scanner->line(line, delimiter, starts, width - 1), 0);
	}
}

static void vector_scan_equals_portable_scan_equals_libcsv(void **state)
{
	struct gpw_buffer line = { 0 };
	struct gpw_row row = { 0 };
	struct gpw_row reference = { 0 };
	gsl_rng *rng = seeded_rng();
	int scanned = 0;

	(void)state;
	for (int i = 0; i < 20000; i++) {
		char delimiter = ",;\t"[i % 3];

		random_line(rng, delimiter, random_between(rng, 1, 30), &line);
		split(&row, gpw_buffer_span(&line), delimiter);
		assert_scans_agree(gpw_buffer_span(&line), delimiter, &row);
		gpw_csv_split_slowly(&reference, gpw_buffer_span(&line), delimiter);
		scanned += row.scanned;
		assert_int_equal(row.width, reference.width);
		assert_int_equal(row.open_quote, reference.open_quote);
		for (size_t k = 0; k < row.width; k++)
			if (!gpw_span_equal(gpw_row_cell(&row, k), gpw_row_cell(&reference, k)))
				fail_msg("cell %zu of '%s' differs", k, line.p);
	}
	assert_in_range(scanned, 10000, 19000);
	gpw_buffer_free(&line);
	gpw_row_free(&row);
	gpw_row_free(&reference);
	gsl_rng_free(rng);
}

/* Returns how many of the lines were picked. */
static size_t assert_index_holds(const struct gpw_line_index *index, const struct gpw_picks *picks,
				 struct gpw_span rest)
{
	struct gpw_row row = { 0 };
	size_t picked = 0;

	for (const struct gpw_scanned_line *s = index->lines; s < index->lines + index->count;
	     s++) {
		size_t size = (size_t)((const char *)memchr(rest.p, '\n', rest.n) - rest.p) + 1;
		size_t length = size - 1 - (size > 1 && rest.p[size - 2] == '\r');

		assert_ptr_equal(s->text, rest.p);
		assert_int_equal(s->size, size);
		assert_int_equal(s->length, length);
		assert_null(memchr(rest.p, '\0', length));
		split(&row, (struct gpw_span){ rest.p, length }, ',');
		assert_int_equal(s->cells != NULL,
				 row.scanned && row.width == picks->width && picks->count);
		for (size_t i = 0; s->cells && i < row.width; i++)
			assert_true(!picks->place[i] ||
				    gpw_span_equal(s->cells[picks->place[i] - 1],
						   gpw_row_cell(&row, i)));
		picked += s->cells != NULL;
		rest = gpw_span_from(rest, size);
	}
	gpw_row_free(&row);
	return picked;
}

/* Returns how many of the lines come before the first with a NUL. */
static size_t random_block(gsl_rng *rng, size_t lines, size_t width, struct gpw_buffer *block)
{
	static const char *const unindexed[] = { "", "1,2", "1,2\r", "1\r2\n", "\r\r\n3\n" };
	struct gpw_buffer line = { 0 };
	size_t sound = 0;

	gpw_buffer_set(block, gpw_span_of(""));
	for (size_t i = 0; i < lines; i++) {
		random_line(rng, ',', (int64_t)width + (i % 7 == 6), &line);
		gpw_buffer_add(block, gpw_buffer_span(&line));
		gpw_buffer_puts(block, random_between(rng, 0, 1) ? "\n" : "\r\n");
		sound += !memchr(block->p, '\0', block->n);
	}
	gpw_buffer_puts(block, unindexed[random_between(rng, 0, GPW_COUNT(unindexed) - 1)]);
	gpw_buffer_repeat(block, 'x', GPW_UNINDEXED_BYTES);
	gpw_buffer_free(&line);
	return sound;
}

static void an_index_has_each_whole_line_as_if_scanned_alone(void **state)
{
	struct gpw_recurring recurring = { 0 };
	struct gpw_line_index index = { 0 };
	struct gpw_buffer block = { 0 };
	gsl_rng *rng = seeded_rng();
	size_t picked = 0;

	(void)state;
	for (size_t round = 0; round < 1000; round++) {
		struct gpw_picks picks = { ',', (size_t)random_between(rng, 1, 40),
					   .recurring = 1 };
		size_t lines = random_block(rng, round % 20, picks.width, &block);

		for (size_t i = round % 9; i; i--)
			gpw_picks_add(&picks, (size_t)random_between(rng, 0, 40));
		gpw_picks_finish(&picks);
		index.recurring = round % 2 ? &recurring : NULL;
		for (size_t i = 0; i < gpw_csv_scanner_count; i++) {
			if (!gpw_csv_scanners[i].is_usable())
				continue;
			gpw_line_index_build(&index, &gpw_csv_scanners[i], gpw_buffer_span(&block),
					     &picks);
			assert_int_equal(index.count, lines);
			picked += assert_index_holds(&index, &picks, gpw_buffer_span(&block));
		}
	}
	assert_true(picked > 3000 && recurring.names.list.n > 0);
	gpw_recurring_free(&recurring);
	gpw_line_index_free(&index);
	gpw_buffer_free(&block);
	gsl_rng_free(rng);
}

/* A line whose cell before the long one tells which that is; but one in four has a byte changed. */
static void add_recurring_line(gsl_rng *rng, size_t column, struct gpw_buffer *block)
{
	static const char strays[] = "y\",[ \n";
	size_t start = block->n;
	int id = (int)random_between(rng, 0, 30);

	for (size_t i = 0; i < column; i++) {
		gpw_buffer_repeat(block, ' ',
				  i + 1 < column ? (size_t)random_between(rng, 0, 70) : 0);
		gpw_buffer_printf(block, "%d,", id);
	}
	gpw_buffer_puts(block, id % 8 ? "\"[a, b] " : "bare");
	gpw_buffer_repeat(block, 'x', (size_t)(id * id / 3));
	gpw_buffer_puts(block, id % 8 ? "\",\"7\"" : ",7");
	if (random_between(rng, 0, 3) == 0)
		block->p[random_between(rng, (int64_t)start, (int64_t)block->n - 1)] =
			strays[random_between(rng, 0, sizeof strays - 2)];
	gpw_buffer_putc(block, '\n');
}

static void a_guessed_cell_is_the_one_that_the_line_has(void **state)
{
	struct gpw_line_index index = { 0 };
	struct gpw_buffer block = { 0 };
	gsl_rng *rng = seeded_rng();

	(void)state;
	for (size_t round = 0; round < 12 * gpw_csv_scanner_count; round++) {
		const struct gpw_csv_scanner *scanner = &gpw_csv_scanners[round / 12];
		size_t column = round % 3;
		struct gpw_picks picks = { ',', column + 2, .recurring = column + 1 };
		struct gpw_recurring recurring = { 0 };

		if (!scanner->is_usable())
			continue;
		gpw_picks_add(&picks, column);
		gpw_picks_add(&picks, round % 4);
		gpw_picks_finish(&picks);
		gpw_buffer_cut(&block, 0);
		for (int i = 0; i < 1000; i++)
			add_recurring_line(rng, column, &block);
		index.recurring = &recurring;
		gpw_line_index_build(&index, scanner, gpw_buffer_span(&block), &picks);
		assert_in_range(assert_index_holds(&index, &picks, gpw_buffer_span(&block)), 700,
				1000);
		gpw_recurring_free(&recurring);
	}
	gpw_line_index_free(&index);
	gpw_buffer_free(&block);
	gsl_rng_free(rng);
}

/* Rows as wide as the limits allow, and wider; with every column picked, or the last. */
static void a_full_index_stops_at_a_line(void **state)
{
	static const size_t widths[] = { 1,
					 63,
					 64,
					 GPW_MOST_PICKS,
					 GPW_MOST_PICKS + 1,
					 GPW_WIDEST_PICKED_ROW,
					 GPW_WIDEST_PICKED_ROW + 1,
					 65536 };
	struct gpw_line_index index = { 0 };
	struct gpw_buffer block = { 0 };

	(void)state;
	for (size_t round = 0; round < 2 * GPW_COUNT(widths); round++) {
		size_t width = widths[round / 2];
		size_t count = round % 2 ? width : 1;
		struct gpw_picks picks = { .delimiter = ',', .width = width };

		for (size_t i = width - count; i < width; i++)
			gpw_picks_add(&picks, i);
		gpw_picks_finish(&picks);
		for (gpw_buffer_cut(&block, 0); block.n < GPW_BLOCK_BYTES + 9;
		     gpw_buffer_putc(&block, '\n'))
			gpw_buffer_repeat(&block, ',', width - 1);
		gpw_line_index_build(&index, gpw_csv_scanner(), gpw_buffer_span(&block), &picks);
		assert_in_range(index.count, 1, block.n / width - 1);
		assert_int_equal(assert_index_holds(&index, &picks, gpw_buffer_span(&block)),
				 width <= GPW_WIDEST_PICKED_ROW && count <= GPW_MOST_PICKS
					 ? index.count
					 : 0);
	}
	gpw_line_index_free(&index);
	gpw_buffer_free(&block);
}

static void written_text_reads_back_as_itself(void **state)
{
	static const char bytes[] = "a1 \",'=+-@";
	struct gpw_buffer line = { 0 };
	struct gpw_row row = { 0 };
	gsl_rng *rng = seeded_rng();

	(void)state;
	for (int i = 0; i < 20000; i++) {
		char text[8] = { 0 };

		for (int64_t n = random_between(rng, 0, sizeof text - 1); n--;)
			text[n] = bytes[random_between(rng, 0, sizeof bytes - 2)];
		gpw_buffer_set(&line, gpw_span_of("1,"));
		gpw_csv_put_text(&line, gpw_span_of(text));
		split(&row, gpw_buffer_span(&line), ',');

		struct gpw_span cell = gpw_row_cell(&row, 1);

		assert_int_equal(row.width, 2);
		assert_false(cell.n > 1 && strchr("=+-@", cell.p[0]));
		assert_span(gpw_csv_unguard(cell), text);
	}
	gpw_buffer_free(&line);
	gpw_row_free(&row);
	gsl_rng_free(rng);
}

static void delimiter_ignores_what_is_quoted(void **state)
{
	(void)state;
	assert_int_equal(gpw_csv_delimiter(gpw_span_of("\"a,b,c\";d")), ';');
	assert_int_equal(gpw_csv_delimiter(gpw_span_of("a\tb, c\td")), '\t');
	assert_int_equal(gpw_csv_delimiter(gpw_span_of("a")), ',');
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(splits_what_samplers_write),
		cmocka_unit_test(vector_scan_equals_portable_scan_equals_libcsv),
		cmocka_unit_test(an_index_has_each_whole_line_as_if_scanned_alone),
		cmocka_unit_test(a_guessed_cell_is_the_one_that_the_line_has),
		cmocka_unit_test(a_full_index_stops_at_a_line),
		cmocka_unit_test(written_text_reads_back_as_itself),
		cmocka_unit_test(delimiter_ignores_what_is_quoted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "support.h"

#include "io/csv.h"

#define MOST_BLOCKS 64

static void split(struct gpw_row *row, struct gpw_span text, char delimiter)
{
	struct gpw_error err;

	assert_done(gpw_csv_split(row, &(struct gpw_line){ .text = text }, delimiter, "test", &err),
		    err);
}

/* want has the cells, parted by bars. */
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
static void random_line(gsl_rng *rng, char delimiter, struct gpw_buffer *line)
{
	static const char strays[] = "\"\"[], ;\t\0\xff";

	gpw_buffer_set(line, gpw_span_of(""));
	for (int64_t cells = random_between(rng, 1, 30); cells; cells--) {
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

static void assert_scans_agree(struct gpw_span line, char delimiter)
{
	struct gpw_csv_block fast[MOST_BLOCKS] = { 0 };
	struct gpw_csv_block portable[MOST_BLOCKS] = { 0 };

	assert_true(line.n / GPW_CSV_BLOCK_BYTES < MOST_BLOCKS);
	assert_int_equal(gpw_csv_scan(line, delimiter, fast),
			 gpw_csv_scan_portably(line, delimiter, portable));
	assert_memory_equal(fast, portable, sizeof fast);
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

		random_line(rng, delimiter, &line);
		assert_scans_agree(gpw_buffer_span(&line), delimiter);
		split(&row, gpw_buffer_span(&line), delimiter);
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
		cmocka_unit_test(written_text_reads_back_as_itself),
		cmocka_unit_test(delimiter_ignores_what_is_quoted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A large file is read by two threads, and must give what the same bytes give from memory. */
#include "support.h"

#include <sched.h>
#include <unistd.h>
#include <zlib.h>

#include "io/ahead.h"
#include "io/csv.h"

#define FILE_BYTES ((size_t)3 << 20)
#define MOST_TAGS 1000

/* Rows, with now and then a line that outgrows the headroom or a block, or has an odd end. */
static void make_text(gsl_rng *rng, struct gpw_buffer *text)
{
	static const char *const ends[] = { "\r\n", "\r", "\r\r\n", "\n\n", "\"\n", "[1, 2]\n" };

	for (int64_t row = 0; text->n < FILE_BYTES; row++) {
		bool is_long = random_between(rng, 0, 3000) == 0;
		bool is_odd = random_between(rng, 0, 500) == 0;

		gpw_buffer_printf(text, "%lld,\"a, b\",", (long long)row);
		gpw_buffer_repeat(
			text, 'x',
			(size_t)random_between(rng, 0, is_long ? 2 * GPW_BLOCK_BYTES : 150));
		gpw_buffer_puts(text, is_odd ? ends[random_between(rng, 0, GPW_COUNT(ends) - 1)]
					     : ",9\n");
	}
}

static void pick(struct gpw_input *in, size_t column)
{
	struct gpw_picks picks = { .delimiter = ',', .width = 4, .recurring = 3 };

	gpw_picks_add(&picks, column);
	gpw_picks_add(&picks, 2);
	gpw_input_pick(in, &picks);
}

/* The file has no name left when the input is open. `lost_bytes` are cut from its end. */
static struct gpw_input *open_as_file(struct gpw_span text, const char *gzip_mode, off_t lost_bytes)
{
	char path[] = "/tmp/gpw-ahead-XXXXXX";
	int fd = mkstemp(path);
	gzFile file = gzdopen(dup(fd), gzip_mode);
	struct gpw_input *in;
	struct gpw_error err;

	assert_int_equal(gzwrite(file, text.p, (unsigned)text.n), text.n);
	assert_int_equal(gzclose(file), Z_OK);
	assert_int_equal(ftruncate(fd, lseek(fd, 0, SEEK_END) - lost_bytes), 0);
	assert_done(gpw_input_open(&in, path, &err), err);
	unlink(path);
	close(fd);
	pick(in, 0);
	return in;
}

/* `tagged` has the length of the cell that each tag stands for, which here is all of one letter. */
static void assert_same_line(const struct gpw_input *in, const struct gpw_line *got,
			     const struct gpw_line *want, size_t *tagged)
{
	struct gpw_row a = { 0 };
	struct gpw_row b = { 0 };
	struct gpw_error err;

	assert_int_equal(got->number, want->number);
	assert_int_equal(got->size, want->size);
	assert_int_equal(got->ended, want->ended);
	assert_true(gpw_span_equal(got->text, want->text));
	if (!got->picked)
		return;
	gpw_row_pick(&a, in, got);
	assert_done(gpw_csv_split(&b, want, ',', "test", &err), err);
	assert_int_equal(a.width, b.width);
	for (size_t i = 0; i < a.width; i++)
		assert_true(in->picks.place[i]
				    ? gpw_span_equal(gpw_row_cell(&a, i), gpw_row_cell(&b, i))
				    : !gpw_row_cell(&a, i).p);
	assert_in_range(got->tag, 0, MOST_TAGS - 1);
	if (got->tag && tagged[got->tag])
		assert_int_equal(tagged[got->tag], gpw_row_cell(&b, 2).n);
	tagged[got->tag] = gpw_row_cell(&b, 2).n;
	gpw_row_free(&b);
}

/* Reads to the end as the table readers do, looking ahead at times. Returns the last outcome. */
static int compare(gsl_rng *rng, struct gpw_input *in, struct gpw_span text, struct gpw_error *err)
{
	struct gpw_input *plain;
	struct gpw_line got;
	struct gpw_line want;
	struct gpw_error plain_err;
	size_t tagged[MOST_TAGS] = { 0 };
	uint64_t picked = 0;
	cpu_set_t cores;
	int rc;

	assert_done(gpw_input_open_memory(&plain, text, "test", err), *err);
	while ((rc = gpw_input_line(in, &got, err)) > 0) {
		if (random_between(rng, 0, 2000) == 0) {
			gpw_input_unread(in, &got);
			rc = gpw_input_want(in, (size_t)random_between(rng, 0, 300000), err);
			if (rc < 0)
				break;
			assert_int_equal(gpw_input_line(in, &got, err), 1);
		}
		assert_int_equal(gpw_input_line(plain, &want, &plain_err), 1);
		assert_same_line(in, &got, &want, tagged);
		assert_int_equal(gpw_input_offset(in), gpw_input_offset(plain));
		picked += got.picked != NULL;
		if (got.number == 12000)
			pick(in, 3);
	}
	if (rc == 0)
		assert_int_equal(gpw_input_line(plain, &want, &plain_err), 0);
	assert_true(picked > in->line / 2);
	if (sched_getaffinity(0, sizeof cores, &cores) == 0)
		assert_int_equal(in->ahead != NULL, CPU_COUNT(&cores) > 1);
	assert_true(tagged[1 + GPW_OWNED_BY_INPUT]);
	assert_true(!in->ahead || in->compression || tagged[1 + GPW_OWNED_BY_READER] ||
		    tagged[1 + GPW_OWNED_BY_HELPER]);
	gpw_input_close(plain);
	gpw_input_close(in);
	return rc;
}

static void a_file_gives_the_lines_that_memory_gives(void **state)
{
	/* A file may end right at the edge of a block. */
	static const size_t sizes[] = { FILE_BYTES, FILE_BYTES - 1,
					FILE_BYTES - GPW_BLOCK_BYTES + 1 };
	struct gpw_buffer text = { 0 };
	gsl_rng *rng = seeded_rng();
	struct gpw_error err;

	(void)state;
	for (size_t i = 0; i < GPW_COUNT(sizes); i++) {
		gpw_buffer_cut(&text, 0);
		make_text(rng, &text);

		struct gpw_span bytes = { text.p, sizes[i] };

		assert_done(compare(rng, open_as_file(bytes, "wT", 0), bytes, &err), err);
		assert_done(compare(rng, open_as_file(bytes, "w1", 0), bytes, &err), err);
	}
	gpw_buffer_free(&text);
	gsl_rng_free(rng);
}

static void an_error_comes_after_the_lines_before_it(void **state)
{
	struct gpw_buffer text = { 0 };
	gsl_rng *rng = seeded_rng();
	struct gpw_error err;

	(void)state;
	make_text(rng, &text);
	assert_int_equal(compare(rng, open_as_file(gpw_buffer_span(&text), "w1", 4),
				 gpw_buffer_span(&text), &err),
			 -1);
	assert_int_equal(err.status, GPW_E_DAMAGED);
	assert_non_null(strstr(err.text, "truncated"));
	assert_true(err.line > 1000);
	gpw_buffer_free(&text);
	gsl_rng_free(rng);
}

/* The sanitizers would tell of a helper that outlived its input. */
static void an_input_can_be_closed_midway(void **state)
{
	struct gpw_buffer text = { 0 };
	gsl_rng *rng = seeded_rng();
	struct gpw_error err;
	struct gpw_line line;

	(void)state;
	make_text(rng, &text);
	for (size_t stop = FILE_BYTES / 3; stop < FILE_BYTES; stop += 2 * GPW_BLOCK_BYTES) {
		struct gpw_input *in = open_as_file(gpw_buffer_span(&text), "wT", 0);

		while (gpw_input_offset(in) < stop)
			assert_int_equal(gpw_input_line(in, &line, &err), 1);
		gpw_input_close(in);
	}
	gpw_buffer_free(&text);
	gsl_rng_free(rng);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_gives_the_lines_that_memory_gives),
		cmocka_unit_test(an_error_comes_after_the_lines_before_it),
		cmocka_unit_test(an_input_can_be_closed_midway),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

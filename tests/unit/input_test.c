/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "support.h"

#include <archive.h>
#include <archive_entry.h>
#include <bzlib.h>
#include <lzma.h>
#include <unistd.h>
#include <zstd.h>

#include "base/array.h"
#include "io/archive.h"
#include "telemetry/log.h"

/* Gives its bytes a few at a time, as a pipe may. */
struct trickle {
	struct gpw_stream stream;
	struct gpw_span rest;
	size_t step;
};

static ssize_t trickle_read(struct gpw_stream *stream, char *into, size_t room,
			    struct gpw_error *err)
{
	struct trickle *t = (struct trickle *)stream;
	size_t n = GPW_MIN(GPW_MIN(room, t->step), t->rest.n);

	(void)err;
	memcpy(into, t->rest.p, n);
	t->rest = gpw_span_from(t->rest, n);
	return (ssize_t)n;
}

static void trickle_close(struct gpw_stream *stream)
{
	(void)stream;
}

static struct trickle trickle_of(struct gpw_span bytes, size_t step)
{
	return (struct trickle){ { trickle_read, trickle_close }, bytes, step };
}

/* Writes each line and then a bar, or a tilde if it had no end. */
static int read_lines(struct gpw_span bytes, size_t step, struct gpw_buffer *out,
		      struct gpw_error *err)
{
	struct trickle t = trickle_of(bytes, step);
	struct gpw_input *in;
	struct gpw_line line;
	int rc = gpw_input_open_stream(&in, &t.stream, "test", err);

	gpw_buffer_cut(out, 0);
	for (uint64_t number = 1; rc >= 0 && (rc = gpw_input_line(in, &line, err)) > 0; number++) {
		assert_int_equal(line.number, number);
		gpw_buffer_add(out, line.text);
		gpw_buffer_putc(out, line.ended ? '|' : '~');
	}
	gpw_input_close(in);
	return rc;
}

static void assert_lines(struct gpw_span bytes, const char *want)
{
	static const size_t steps[] = { 1, 2, 3, 7, SIZE_MAX };
	struct gpw_buffer got = { 0 };
	struct gpw_error err;

	for (size_t i = 0; i < GPW_COUNT(steps); i++) {
		assert_done(read_lines(bytes, steps[i], &got, &err), err);
		assert_string_equal(gpw_buffer_text(&got), want);
	}
	gpw_buffer_free(&got);
}

#define BYTES(literal) ((struct gpw_span){ literal, sizeof(literal) - 1 })

/* printf 'a\nb\n' | gzip -n */
#define GZIPPED "\x1f\x8b\x08\0\0\0\0\0\0\x03\x4b\xe4\x4a\xe2\x02\0\x97\x2a\x57\x18\x04\0\0\0"

static void line_ends_do_not_depend_on_the_reads(void **state)
{
	(void)state;
	assert_lines(BYTES(""), "");
	assert_lines(BYTES("a\nb\r\n\nc\rd\r\r\ne"), "a|b||c|d|e~");
	assert_lines(BYTES("a\r\rb\r"), "a||b|");
}

static void encodings_become_plain_utf8(void **state)
{
	(void)state;
	assert_lines(BYTES("\xef\xbb\xbfx\n"), "x|");
	assert_lines(BYTES("\xff\xfex\0\xb0\0\x3d\xd8\0\xde\n\0"), "x\u00b0\U0001F600|");
	assert_lines(BYTES("\xfe\xff\0x\xd8\x3d\0y\0\n"), "x\ufffdy|");
	assert_lines(BYTES("x\0y\0\n\0z\0z"), "xy|z~");
}

static void assert_every_cut_fails(struct gpw_span packed)
{
	struct gpw_buffer got = { 0 };
	struct gpw_error err;

	assert_lines(packed, "a|b|");
	for (size_t n = 4; n < packed.n; n++) {
		assert_int_equal(read_lines((struct gpw_span){ packed.p, n }, 3, &got, &err), -1);
		assert_int_equal(err.status, GPW_E_DAMAGED);
	}
	gpw_buffer_free(&got);
}

static void a_cut_compressed_stream_never_ends_cleanly(void **state)
{
	char packed[128];
	size_t n = ZSTD_compress(packed, sizeof packed, "a\nb\n", 4, 1);

	(void)state;
	assert_every_cut_fails(BYTES(GZIPPED));
	assert_every_cut_fails((struct gpw_span){ packed, n });
	assert_lines(BYTES(GZIPPED GZIPPED "\0\0"), "a|b|a|b|");
}

/* The buffer has room for two. */
static void assert_read_whole_or_refused(char *packed, size_t n)
{
	struct gpw_buffer got = { 0 };
	struct gpw_error err;

	assert_every_cut_fails((struct gpw_span){ packed, n });
	memcpy(packed + n, packed, n);
	assert_lines((struct gpw_span){ packed, 2 * n }, "a|b|a|b|");
	for (size_t size = n + 1; size < 2 * n; size++)
		assert_int_equal(read_lines((struct gpw_span){ packed, size }, 3, &got, &err), -1);
	for (size_t i = 4; i < 2 * n; i++) {
		packed[i] ^= 0x10;
		if (read_lines((struct gpw_span){ packed, 2 * n }, 5, &got, &err) == 0)
			assert_string_equal(gpw_buffer_text(&got), "a|b|a|b|");
		packed[i] ^= 0x10;
	}
	gpw_buffer_free(&got);
}

static void xz_and_bzip2_are_read_whole_or_refused(void **state)
{
	char text[] = "a\nb\n";
	char packed[256];
	size_t xz_bytes = 0;
	unsigned bzip2_bytes = sizeof packed / 2;

	(void)state;
	assert_int_equal(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC64, NULL, (uint8_t *)text, 4,
						 (uint8_t *)packed, &xz_bytes, sizeof packed / 2),
			 LZMA_OK);
	assert_read_whole_or_refused(packed, xz_bytes);
	assert_int_equal(BZ2_bzBuffToBuffCompress(packed, &bzip2_bytes, text, 4, 1, 0, 0), BZ_OK);
	assert_read_whole_or_refused(packed, bzip2_bytes);
}

static void other_packings_are_refused_by_name(void **state)
{
	const struct {
		struct gpw_span head;
		const char *message;
	} cases[] = {
		{ BYTES("\x04\x22\x4d\x18\x64\x40"), "this is lz4 data; unpack it first" },
		{ BYTES("\x1f\x9d\x90\x61"), "this is compress (.Z) data; unpack it first" },
		{ BYTES("7z\xbc\xaf\x27\x1c"), "this is 7z data; unpack it first" },
		{ BYTES("Rar!\x1a\x07\x01\0"), "this is rar data; unpack it first" },
		{ BYTES("LZIP\x01\x0c"), "this is lzip data; unpack it first" },
		{ BYTES("\x89LZO\0\r\n"), "this is lzop data; unpack it first" },
		{ BYTES("\x5d\0\0\x80\0\xff"), "this is lzma data; unpack it first" },
	};
	struct gpw_buffer got = { 0 };
	struct gpw_error err;

	(void)state;
	for (size_t i = 0; i < GPW_COUNT(cases); i++) {
		assert_int_equal(read_lines(cases[i].head, 1, &got, &err), -1);
		assert_string_equal(err.text, cases[i].message);
	}
	assert_lines(BYTES("LZIP,Rar!\n"), "LZIP,Rar!|");
	gpw_buffer_free(&got);
}

static void long_lines_cross_the_buffer_whole(void **state)
{
	struct gpw_buffer bytes = { 0 };
	struct gpw_buffer want = { 0 };
	gsl_rng *rng = seeded_rng();

	(void)state;
	for (int i = 0; i < 40; i++) {
		size_t length = (size_t)random_between(rng, 1, i % 20 ? 5000 : 400000);

		gpw_buffer_repeat(&bytes, (char)('a' + i % 26), length);
		gpw_buffer_repeat(&want, (char)('a' + i % 26), length);
		gpw_buffer_puts(&bytes, "\r\n");
		gpw_buffer_putc(&want, '|');
	}
	assert_lines(gpw_buffer_span(&bytes), want.p);
	gpw_buffer_free(&bytes);
	gpw_buffer_free(&want);
	gsl_rng_free(rng);
}

/* Returns the number of readings. In these logs GPU g draws 750 + g watts at 1790000000. */
static int count_true_readings(struct gpw_span bytes, size_t step)
{
	struct trickle t = trickle_of(bytes, step);
	struct gpw_log_request request = { .file.path = "-", .stream = &t.stream };
	struct gpw_log_info info = { 0 };
	const struct gpw_sample *s;
	struct gpw_error err;
	struct gpw_log *log;
	int count = 0;

	assert_done(gpw_log_open(&log, &request, &gpw_default_options, &info, &err), err);
	while (gpw_log_next(log, &s, &err) > 0) {
		if (s->status != GPW_SAMPLE_OK)
			continue;
		assert_near(s->power_w, 750 + strtod(s->gpu, NULL), 0);
		assert_int_equal(s->time_ns, 1790000000000000000);
		count++;
	}
	gpw_log_close(log);
	gpw_log_info_free(&info);
	return count;
}

static void a_log_cut_anywhere_gives_no_wrong_reading(void **state)
{
	static const char *const logs[] = {
		"timestamp,gpu,socket_power\r\n1790000000,0,750\r\n1790000000,12,762\r\n",
		"power.draw,index,timestamp\n750.00 W,0,1790000000\n762.00 W,12,1790000000\n",
		"timestamp,power,gpu\n1790000000,750000 mW,0\n1790000000,762000 mW,12\n",
		"timestamp,gpu,power,gpu,power\n1790000000,0,750,12,762\n",
		" TIMESTAMP GPU POWER\n1790000000 0 750 W\n1790000000 12 762 W\n",
		"1790000000\nGPU: 0\n  SOCKET_POWER: 750 W\nGPU: 12\n  SOCKET_POWER: 762 W\n",
		"1790000000\n[{\"gpu\":0,\"power_usage\":750},{\"power_usage\":762,\"gpu\":12}]",
	};

	(void)state;
	for (size_t i = 0; i < GPW_COUNT(logs); i++) {
		struct gpw_span log = gpw_span_of(logs[i]);

		assert_int_equal(count_true_readings(log, SIZE_MAX), 2);
		for (; log.n; log.n--)
			assert_int_equal(count_true_readings(log, 1),
					 count_true_readings(log, SIZE_MAX));
	}
}

/* Makes the file `path`, a template for mkstemp(), from names and contents that end in NULL. */
static void write_archive(char *path, const char *format, const char *filter,
			  const char *const *members)
{
	struct archive *archive = archive_write_new();
	int fd = mkstemp(path);

	assert_int_equal(archive_write_set_format_by_name(archive, format), ARCHIVE_OK);
	if (filter)
		assert_int_equal(archive_write_add_filter_by_name(archive, filter), ARCHIVE_OK);
	assert_int_equal(archive_write_open_fd(archive, fd), ARCHIVE_OK);
	for (; *members; members += 2) {
		struct archive_entry *entry = archive_entry_new();
		size_t n = strlen(members[1]);

		archive_entry_set_pathname(entry, members[0]);
		archive_entry_set_mode(entry, AE_IFREG | 0644);
		archive_entry_set_size(entry, (la_int64_t)n);
		assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
		assert_int_equal(archive_write_data(archive, members[1], n), n);
		archive_entry_free(entry);
	}
	assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
	close(fd);
}

/* The members are called a or ./a. */
static void assert_replaced(bool want, const char *const *members)
{
	static const char *const formats[] = { "ustar", "zip" };

	for (size_t i = 0; i < GPW_COUNT(formats); i++) {
		char path[] = "/tmp/gpw-input-XXXXXX";
		struct gpw_pool pool = { 0 };
		struct gpw_archive *archive;
		struct gpw_error err;

		write_archive(path, formats[i], NULL, members);
		assert_done(gpw_archive_open(&archive, gpw_on_disk(path), &err), err);
		assert_false(gpw_file_was_replaced(gpw_on_disk(path)));
		unlink(path);

		struct gpw_file a = { gpw_archive_tree(archive), gpw_path_join(&pool, path, "a") };

		assert_int_equal(gpw_file_was_replaced(a), want);
		gpw_archive_release(archive);
		gpw_pool_free(&pool);
	}
}

#define MEMBERS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static void a_member_is_replaced_only_if_bytes_are_lost(void **state)
{
	struct gpw_buffer logs[3] = { 0 };

	(void)state;
	assert_replaced(false, MEMBERS("a", "1\n"));
	assert_replaced(false, MEMBERS("a", "1\n", "a", "1\n"));
	assert_replaced(false, MEMBERS("a", "", "a", "1\n", "a", "1\n2\n"));
	assert_replaced(true, MEMBERS("a", "1\n", "./a", "2\n"));
	assert_replaced(true, MEMBERS("a", "1\n2\n", "a", "1\n"));
	assert_replaced(true, MEMBERS("a", "1\n", "a", "2\n", "a", "2\n"));
	for (size_t i = 0; i < GPW_COUNT(logs); i++) {
		gpw_buffer_repeat(&logs[i], '7', 200000);
		gpw_buffer_repeat(&logs[i], i < 2 ? 'x' : 'y', i + 1);
	}
	assert_replaced(false, MEMBERS("a", logs[0].p, "a", logs[1].p));
	assert_replaced(true, MEMBERS("a", logs[0].p, "a", logs[2].p));
	for (size_t i = 0; i < GPW_COUNT(logs); i++)
		gpw_buffer_free(&logs[i]);
}

static void an_archive_is_told_by_its_bytes(void **state)
{
	static const char *const kinds[][2] = {
		{ "zip", NULL },   { "ustar", NULL }, { "gnutar", "gzip" },
		{ "v7tar", NULL }, { "raw", NULL },   { "raw", "gzip" },
	};

	(void)state;
	for (size_t i = 0; i < GPW_COUNT(kinds); i++) {
		char path[] = "/tmp/gpw-input-XXXXXX";

		write_archive(path, kinds[i][0], kinds[i][1], MEMBERS("a", "timestamp,power\n"));
		assert_int_equal(gpw_file_is_archive(gpw_on_disk(path)),
				 strcmp(kinds[i][0], "raw") != 0);
		unlink(path);
	}
	assert_false(gpw_file_is_archive(gpw_on_disk("-")));
	assert_false(gpw_file_is_archive(gpw_on_disk("/tmp")));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(line_ends_do_not_depend_on_the_reads),
		cmocka_unit_test(encodings_become_plain_utf8),
		cmocka_unit_test(a_cut_compressed_stream_never_ends_cleanly),
		cmocka_unit_test(xz_and_bzip2_are_read_whole_or_refused),
		cmocka_unit_test(other_packings_are_refused_by_name),
		cmocka_unit_test(long_lines_cross_the_buffer_whole),
		cmocka_unit_test(a_log_cut_anywhere_gives_no_wrong_reading),
		cmocka_unit_test(a_member_is_replaced_only_if_bytes_are_lost),
		cmocka_unit_test(an_archive_is_told_by_its_bytes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/filters.h"

#include <endian.h>
#include <unistr.h>
#include <zlib.h>
#include <zstd.h>

#include "base/array.h"

/* zstd --long=28. A frame may ask for gigabytes, which no bad input should get. */
#define ZSTD_WINDOW_LOG 28
#define ZSTD_BLOCK_HEADER_BYTES 3

struct filter_stream {
	struct gpw_stream stream;
	struct gpw_input *in;
	z_stream gzip;
	ZSTD_DStream *zstd;
	size_t zstd_wants_bytes;
	bool zstd_holds_output; /* or may */
	bool in_frame;
	bool big_endian;
};

static void filter_close(struct gpw_stream *stream)
{
	struct filter_stream *f = (struct filter_stream *)stream;

	if (f->gzip.state)
		inflateEnd(&f->gzip);
	ZSTD_freeDStream(f->zstd);
	gpw_input_close(f->in);
	free(f);
}

static struct filter_stream *filter_new(struct gpw_input *in,
					ssize_t (*read)(struct gpw_stream *, char *, size_t,
							struct gpw_error *))
{
	struct filter_stream *f = calloc(1, sizeof *f);

	if (!f) {
		gpw_input_close(in);
		return NULL;
	}
	f->stream = (struct gpw_stream){ read, filter_close };
	f->in = in;
	return f;
}

static int fail_damaged(struct gpw_error *err, const char *kind, const char *cause)
{
	return gpw_fail(err, GPW_E_DAMAGED, NULL, 0, "the %s stream is %s%s; copy the file again",
			kind, cause ? "corrupt: " : "truncated before its end", cause ? cause : "");
}

static ssize_t gzip_read(struct gpw_stream *stream, char *into, size_t room, struct gpw_error *err)
{
	struct filter_stream *f = (struct filter_stream *)stream;
	struct gpw_input *in = f->in;
	z_stream *z = &f->gzip;

	z->next_out = (Bytef *)into;
	z->avail_out = (uInt)room;
	while (z->avail_out == room) {
		int more = gpw_input_want(in, 1, err);

		if (more < 0 || (!more && !f->in_frame))
			return more;
		/* Tapes and block devices pad with zeros after the last member. */
		if (!f->in_frame && !in->bytes[in->at]) {
			in->at++;
			continue;
		}
		z->next_in = (Bytef *)in->bytes + in->at;
		z->avail_in = (uInt)(in->end - in->at);

		int rc = inflate(z, Z_NO_FLUSH);

		in->at = in->end - z->avail_in;
		f->in_frame = rc != Z_STREAM_END;
		/* What came before the damage goes out first; the next call meets it again. */
		if (rc == Z_STREAM_END)
			inflateReset(z);
		else if (rc == Z_MEM_ERROR)
			return gpw_fail_memory(err);
		else if (rc != Z_OK && z->avail_out == room)
			return fail_damaged(err, "gzip", rc == Z_BUF_ERROR ? NULL : z->msg);
	}
	return (ssize_t)(room - z->avail_out);
}

static struct gpw_stream *gzip_open(struct gpw_input *in)
{
	struct filter_stream *f = filter_new(in, gzip_read);

	if (!f)
		return NULL;
	if (inflateInit2(&f->gzip, MAX_WBITS + 16) == Z_OK)
		return &f->stream;
	filter_close(&f->stream);
	return NULL;
}

/*
 * A call that fails does not tell what it wrote first. So none goes on from one block to the next,
 * and the bytes before the damage do not depend on the size of the reads.
 */
static size_t zstd_portion(const struct filter_stream *f)
{
	size_t wanted = f->zstd_wants_bytes;

	if (f->zstd_holds_output)
		return 0;
	return wanted > ZSTD_BLOCK_HEADER_BYTES ? wanted - ZSTD_BLOCK_HEADER_BYTES : 1;
}

static ssize_t zstd_read(struct gpw_stream *stream, char *into, size_t room, struct gpw_error *err)
{
	struct filter_stream *f = (struct filter_stream *)stream;
	struct gpw_input *in = f->in;
	ZSTD_outBuffer to = { into, room, 0 };

	while (!to.pos) {
		int more = gpw_input_want(in, 1, err);

		if (more < 0 || (!more && !f->in_frame))
			return more;

		ZSTD_inBuffer from = { in->bytes, GPW_MIN(in->end, in->at + zstd_portion(f)),
				       in->at };
		size_t rc = ZSTD_decompressStream(f->zstd, &to, &from);

		if (ZSTD_isError(rc))
			return fail_damaged(err, "zstd", ZSTD_getErrorName(rc));
		in->at = from.pos;
		f->in_frame = rc != 0;
		f->zstd_wants_bytes = rc;
		f->zstd_holds_output = f->in_frame && to.pos == room;
		if (!more && !to.pos && f->in_frame)
			return fail_damaged(err, "zstd", NULL);
	}
	return (ssize_t)to.pos;
}

static struct gpw_stream *zstd_open(struct gpw_input *in)
{
	struct filter_stream *f = filter_new(in, zstd_read);

	if (!f)
		return NULL;
	f->zstd = ZSTD_createDStream();
	if (f->zstd &&
	    !ZSTD_isError(ZSTD_DCtx_setParameter(f->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOW_LOG)))
		return &f->stream;
	filter_close(&f->stream);
	return NULL;
}

/* Takes one character of at least two held bytes. A lone surrogate becomes U+FFFD. */
static uint32_t utf16_take(struct filter_stream *f)
{
	uint16_t units[2] = { 0 };
	ucs4_t code;

	memcpy(units, gpw_input_held(f->in).p, gpw_input_held(f->in).n >= 4 ? 4 : 2);
	for (size_t i = 0; i < GPW_COUNT(units); i++)
		units[i] = f->big_endian ? be16toh(units[i]) : le16toh(units[i]);
	/* Not iconv(), whose UTF-16 is a module that a static build cannot load. */
	f->in->at += sizeof *units * (size_t)u16_mbtouc(&code, units, GPW_COUNT(units));
	return code;
}

static ssize_t utf16_read(struct gpw_stream *stream, char *into, size_t room, struct gpw_error *err)
{
	struct filter_stream *f = (struct filter_stream *)stream;
	size_t n = 0;

	if (gpw_input_want(f->in, 4, err) < 0)
		return -1;
	while (room - n >= 4 && gpw_input_held(f->in).n >= (f->in->ended ? 2 : 4))
		n += gpw_utf8_encode(utf16_take(f), into + n);
	/* Half a character at the end is a cut line, which the readers know how to treat. */
	return (ssize_t)n;
}

static struct gpw_stream *utf16_open(struct gpw_input *in)
{
	struct filter_stream *f = filter_new(in, utf16_read);

	if (!f)
		return NULL;
	f->big_endian = in->bytes[in->at] == '\xfe' || !in->bytes[in->at];
	return &f->stream;
}

static bool is_gzip(const unsigned char m[GPW_MAGIC_BYTES])
{
	return m[0] == 0x1f && m[1] == 0x8b;
}

/* pzstd starts with a skippable frame. */
static bool is_zstd(const unsigned char m[GPW_MAGIC_BYTES])
{
	return memcmp(m, "\x28\xb5\x2f\xfd", 4) == 0 ||
	       (m[0] >> 4 == 5 && memcmp(m + 1, "\x2a\x4d\x18", 3) == 0);
}

static bool is_printable(unsigned char c)
{
	return (c >= ' ' && c < 0x7f) || c == '\r' || c == '\n';
}

static bool is_utf16(const unsigned char m[GPW_MAGIC_BYTES])
{
	return (m[0] == 0xff && m[1] == 0xfe) || (m[0] == 0xfe && m[1] == 0xff) ||
	       (is_printable(m[0]) && !m[1] && is_printable(m[2]) && !m[3]) ||
	       (!m[0] && is_printable(m[1]) && !m[2] && is_printable(m[3]));
}

static bool is_xz(const unsigned char m[GPW_MAGIC_BYTES])
{
	return memcmp(m, "\3757zX", 4) == 0;
}

static bool is_bzip2(const unsigned char m[GPW_MAGIC_BYTES])
{
	return memcmp(m, "BZh", 3) == 0 && gpw_is_digit((char)m[3]);
}

const struct gpw_filter *gpw_filter_for(struct gpw_span head)
{
	static const struct gpw_filter filters[] = {
		{ "gzip", true, is_gzip, gzip_open },	   { "zstd", true, is_zstd, zstd_open },
		{ "utf-16", false, is_utf16, utf16_open }, { "xz", true, is_xz, NULL },
		{ "bzip2", true, is_bzip2, NULL },
	};
	unsigned char magic[GPW_MAGIC_BYTES] = { 1, 1, 1, 1 };

	memcpy(magic, head.p, GPW_MIN(head.n, sizeof magic));
	for (size_t i = 0; i < GPW_COUNT(filters); i++)
		if (filters[i].matches(magic))
			return &filters[i];
	return NULL;
}

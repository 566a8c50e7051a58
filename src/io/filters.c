/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/filters.h"

#include <bzlib.h>
#include <endian.h>
#include <lzma.h>
#include <unistr.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/array.h"

/* zstd --long=28. A frame may ask for gigabytes, which no bad input should get. */
#define ZSTD_WINDOW_LOG 28
#define ZSTD_BLOCK_HEADER_BYTES 3
/* A dictionary as large as zstd's window, and the decoder's own state. bzip2 never needs 4 MiB. */
#define XZ_MEMORY_BYTES ((UINT64_C(1) << ZSTD_WINDOW_LOG) + (UINT64_C(1) << 20))

struct filter_stream {
	struct gpw_stream stream;
	struct gpw_input *in;
	z_stream gzip;
	ZSTD_DStream *zstd;
	size_t zstd_wants_bytes;
	bool zstd_holds_output; /* or may */
	lzma_stream xz;
	bz_stream bzip2;
	/* Their last results. Neither library may be called again after a failure. */
	lzma_ret xz_rc;
	int bzip2_rc;
	bool in_frame;
	bool big_endian;
};

static void filter_close(struct gpw_stream *stream)
{
	struct filter_stream *f = (struct filter_stream *)stream;

	if (f->gzip.state)
		inflateEnd(&f->gzip);
	ZSTD_freeDStream(f->zstd);
	lzma_end(&f->xz);
	if (f->bzip2.state)
		BZ2_bzDecompressEnd(&f->bzip2);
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

		if (ZSTD_getErrorCode(rc) == ZSTD_error_memory_allocation)
			return gpw_fail_memory(err);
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

static int fail_xz(lzma_ret rc, struct gpw_error *err)
{
	switch (rc) {
	case LZMA_MEM_ERROR:
		return gpw_fail_memory(err);
	case LZMA_MEMLIMIT_ERROR:
		return gpw_fail(err, GPW_E_FORMAT, NULL, 0,
				"the xz stream has a dictionary over the limit of 256 MiB; unpack "
				"it first");
	case LZMA_OPTIONS_ERROR:
	case LZMA_UNSUPPORTED_CHECK:
		return gpw_fail(
			err, GPW_E_FORMAT, NULL, 0,
			"the xz stream has a filter or check that liblzma lacks; unpack it first");
	case LZMA_BUF_ERROR:
		return fail_damaged(err, "xz", NULL);
	default:
		return fail_damaged(err, "xz", "bad data or checksum");
	}
}

static ssize_t xz_read(struct gpw_stream *stream, char *into, size_t room, struct gpw_error *err)
{
	struct filter_stream *f = (struct filter_stream *)stream;
	struct gpw_input *in = f->in;
	lzma_stream *z = &f->xz;

	z->next_out = (uint8_t *)into;
	z->avail_out = room;
	while (z->avail_out == room && f->xz_rc != LZMA_STREAM_END) {
		if (f->xz_rc != LZMA_OK)
			return fail_xz(f->xz_rc, err);

		int more = gpw_input_want(in, 1, err);

		if (more < 0)
			return -1;
		z->next_in = (const uint8_t *)in->bytes + in->at;
		z->avail_in = in->end - in->at;
		f->xz_rc = lzma_code(z, more ? LZMA_RUN : LZMA_FINISH);
		in->at = in->end - z->avail_in;
	}
	return (ssize_t)(room - z->avail_out);
}

static struct gpw_stream *xz_open(struct gpw_input *in)
{
	struct filter_stream *f = filter_new(in, xz_read);

	if (!f)
		return NULL;
	if (lzma_stream_decoder(&f->xz, XZ_MEMORY_BYTES,
				LZMA_CONCATENATED | LZMA_TELL_UNSUPPORTED_CHECK) == LZMA_OK)
		return &f->stream;
	filter_close(&f->stream);
	return NULL;
}

/* A decoder serves one stream, and pbzip2 writes many in a row. */
static int bzip2_step(struct filter_stream *f)
{
	bz_stream *z = &f->bzip2;
	int rc = f->in_frame ? BZ_OK : BZ2_bzDecompressInit(z, 0, 0);

	if (rc != BZ_OK)
		return rc;
	z->next_in = f->in->bytes + f->in->at;
	z->avail_in = (unsigned)(f->in->end - f->in->at);
	rc = BZ2_bzDecompress(z);
	f->in->at = f->in->end - z->avail_in;
	f->in_frame = rc != BZ_STREAM_END;
	return f->in_frame ? rc : BZ2_bzDecompressEnd(z);
}

static ssize_t bzip2_read(struct gpw_stream *stream, char *into, size_t room, struct gpw_error *err)
{
	struct filter_stream *f = (struct filter_stream *)stream;
	struct gpw_input *in = f->in;
	bz_stream *z = &f->bzip2;

	z->next_out = into;
	z->avail_out = (unsigned)room;
	while (z->avail_out == room) {
		if (f->bzip2_rc == BZ_MEM_ERROR)
			return gpw_fail_memory(err);
		if (f->bzip2_rc != BZ_OK)
			return fail_damaged(err, "bzip2", "bad data or checksum");

		int more = gpw_input_want(in, 1, err);

		if (more < 0 || (!more && !f->in_frame))
			return more;
		/* Padding, as after gzip. */
		if (!f->in_frame && !in->bytes[in->at]) {
			in->at++;
			continue;
		}
		f->bzip2_rc = bzip2_step(f);
		if (f->bzip2_rc == BZ_OK && !more && f->in_frame && z->avail_out == room)
			return fail_damaged(err, "bzip2", NULL);
	}
	return (ssize_t)(room - z->avail_out);
}

static struct gpw_stream *bzip2_open(struct gpw_input *in)
{
	struct filter_stream *f = filter_new(in, bzip2_read);

	return f ? &f->stream : NULL;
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

/* The second is the form of lz4 -l. */
static bool is_lz4(const unsigned char m[GPW_MAGIC_BYTES])
{
	return memcmp(m, "\x04\x22\x4d\x18", 4) == 0 || memcmp(m, "\x02\x21\x4c\x18", 4) == 0;
}

static bool is_compress(const unsigned char m[GPW_MAGIC_BYTES])
{
	return m[0] == 0x1f && m[1] == 0x9d;
}

static bool is_7z(const unsigned char m[GPW_MAGIC_BYTES])
{
	return memcmp(m, "7z\xbc\xaf", 4) == 0;
}

static bool is_rar(const unsigned char m[GPW_MAGIC_BYTES])
{
	return memcmp(m, "Rar!\x1a\x07", 6) == 0;
}

static bool is_lzip(const unsigned char m[GPW_MAGIC_BYTES])
{
	return memcmp(m, "LZIP", 4) == 0 && m[4] <= 1;
}

static bool is_lzop(const unsigned char m[GPW_MAGIC_BYTES])
{
	return memcmp(m, "\x89LZO", 4) == 0;
}

/* It has no magic number: these are the settings of every preset, and a dictionary's size. */
static bool is_lzma(const unsigned char m[GPW_MAGIC_BYTES])
{
	return m[0] == 0x5d && !m[1] && !m[2] && (m[3] || m[4]);
}

const struct gpw_filter *gpw_filter_for(struct gpw_span head)
{
	static const struct gpw_filter filters[] = {
		{ "gzip", true, is_gzip, gzip_open },
		{ "zstd", true, is_zstd, zstd_open },
		{ "utf-16", false, is_utf16, utf16_open },
		{ "xz", true, is_xz, xz_open },
		{ "bzip2", true, is_bzip2, bzip2_open },
		{ "lz4", true, is_lz4, NULL },
		{ "compress (.Z)", true, is_compress, NULL },
		{ "7z", true, is_7z, NULL },
		{ "rar", true, is_rar, NULL },
		{ "lzip", true, is_lzip, NULL },
		{ "lzop", true, is_lzop, NULL },
		{ "lzma", true, is_lzma, NULL },
	};
	unsigned char magic[GPW_MAGIC_BYTES] = { 1, 1, 1, 1, 1, 1 };

	memcpy(magic, head.p, GPW_MIN(head.n, sizeof magic));
	for (size_t i = 0; i < GPW_COUNT(filters); i++)
		if (filters[i].matches(magic))
			return &filters[i];
	return NULL;
}

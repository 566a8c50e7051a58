/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The one way in for bytes. A file, a pipe or any other stream is told from its first bytes to be
 * compressed or UTF-16, and comes out as plain bytes without a byte order mark.
 */
#ifndef GPW_IO_INPUT_H
#define GPW_IO_INPUT_H

#include <sys/types.h>

#include "base/error.h"
#include "base/span.h"

struct gpw_stream {
	/* Returns the bytes read, 0 at a clean end, or -1. */
	ssize_t (*read)(struct gpw_stream *stream, char *into, size_t room, struct gpw_error *err);
	void (*close)(struct gpw_stream *stream);
};

struct gpw_hook {
	void (*call)(void *context); /* may be NULL */
	void *context;
};

struct gpw_input {
	char *name; /* as messages cite it */
	char *bytes;
	size_t at, end, cap; /* bytes[at, end) are read but not taken */
	uint64_t base;	     /* the stream offset of bytes[0] */
	uint64_t line;	     /* line ends taken so far */
	bool ended;
	const char *compression; /* "gzip", "zstd" or NULL */
	const char *encoding;	 /* "utf-16" or NULL */
	struct gpw_stream *stream;
	struct gpw_hook before_read;
};

struct gpw_line {
	struct gpw_span text; /* without its end; valid until the input next reads */
	size_t size;	      /* with its end */
	uint64_t number;
	bool ended; /* false for a last line that may be cut */
};

/* "-" is standard input. */
GPW_MUST_USE int gpw_input_open(struct gpw_input **out, const char *path, struct gpw_error *err);

/* A file's bytes as they are, and bytes that outlive the stream. */
GPW_MUST_USE int gpw_stream_open(struct gpw_stream **out, const char *path, struct gpw_error *err);
GPW_MUST_USE int gpw_stream_open_memory(struct gpw_stream **out, struct gpw_span bytes,
					struct gpw_error *err);

/* Takes over the stream, even on failure. */
GPW_MUST_USE int gpw_input_open_stream(struct gpw_input **out, struct gpw_stream *stream,
				       const char *name, struct gpw_error *err);

/* Reads bytes that outlive the input. */
GPW_MUST_USE int gpw_input_open_memory(struct gpw_input **out, struct gpw_span bytes,
				       const char *name, struct gpw_error *err);
void gpw_input_close(struct gpw_input *in);

/* Reads until `count` bytes are held. 1: they are. 0: the input ended first. */
GPW_MUST_USE int gpw_input_want(struct gpw_input *in, size_t count, struct gpw_error *err);

static inline struct gpw_span gpw_input_held(const struct gpw_input *in)
{
	return (struct gpw_span){ in->bytes + in->at, in->end - in->at };
}

static inline uint64_t gpw_input_offset(const struct gpw_input *in)
{
	return in->base + in->at;
}

/* Takes a line that ends in LF, CRLF or CR. 1: a line. 0: no more. */
GPW_MUST_USE int gpw_input_line(struct gpw_input *in, struct gpw_line *line, struct gpw_error *err);

/* Puts back the line just taken. */
void gpw_input_unread(struct gpw_input *in, const struct gpw_line *line);

/* Shows the line that starts `ahead` bytes on, cut to `most` bytes, and takes nothing. */
GPW_MUST_USE int gpw_input_peek_line(struct gpw_input *in, size_t ahead, size_t most,
				     struct gpw_line *line, struct gpw_error *err);

#endif

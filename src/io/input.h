/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The one way in for bytes. A file, a pipe or any other stream is told from its first bytes to be
 * compressed or UTF-16, and comes out as plain bytes without a byte order mark.
 */
#ifndef GPW_IO_INPUT_H
#define GPW_IO_INPUT_H

#include "io/csv_scan.h"
#include "io/stream.h"

#define GPW_PREFETCH_LINES ((ptrdiff_t)12)

struct gpw_hook {
	void (*call)(void *context); /* may be NULL */
	void *context;
};

struct gpw_input {
	char *name; /* as messages cite it */
	char *bytes;
	size_t at, end; /* bytes[at, end) are read but not taken */
	uint64_t base;	/* the stream offset of bytes[0] */
	uint64_t line;	/* line ends taken so far */
	bool ended;
	const char *compression; /* "gzip", "zstd", "xz", "bzip2" or NULL */
	const char *encoding;	 /* "utf-16" or NULL */
	struct gpw_hook before_read;

	struct gpw_stream *stream;
	char *own; /* `bytes`, unless those are a block that was read ahead */
	size_t own_cap;
	bool may_read_ahead;
	struct gpw_ahead *ahead;
	struct gpw_picks picks;
	struct gpw_line_index own_index;
	struct gpw_recurring recurring; /* of that index */
	const struct gpw_line_index *index;
	/* Its lines from `at` on, or soon after. */
	const struct gpw_scanned_line *scanned, *scanned_end;
};

struct gpw_line {
	struct gpw_span text; /* without its end; valid until the input next reads */
	size_t size;	      /* with its end */
	uint64_t number;
	bool ended; /* false for a last line that may be cut */
	/* The cells of the input's picks, valid until the next line is taken; may be NULL. */
	const struct gpw_span *picked;
	uint32_t tag; /* of the recurring one among those, as in struct gpw_scanned_line */
};

/* "-" is standard input. */
GPW_MUST_USE int gpw_input_open(struct gpw_input **out, const char *path, struct gpw_error *err);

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

/* For a reader of CSV: has the lines to come scanned in bulk. Finishes the picks. */
void gpw_input_pick(struct gpw_input *in, const struct gpw_picks *picks);

/* gpw_input_line() for a line that has not been scanned. */
GPW_MUST_USE int gpw_input_find_line(struct gpw_input *in, struct gpw_line *line,
				     struct gpw_error *err);

/* Another core may have made the index, and the processor's own guesses fetch it too late. */
static inline void gpw_prefetch_picks(const struct gpw_scanned_line *s)
{
	__builtin_prefetch(s + 2 * GPW_PREFETCH_LINES);
	__builtin_prefetch(s[GPW_PREFETCH_LINES].cells);
	if (s[GPW_PREFETCH_LINES / 2].cells) {
		__builtin_prefetch(s[GPW_PREFETCH_LINES / 2].cells + 4);
		__builtin_prefetch(s[GPW_PREFETCH_LINES / 2].cells->p);
	}
}

/* Takes a line that ends in LF, CRLF or CR. 1: a line. 0: no more. */
static inline GPW_MUST_USE int gpw_input_line(struct gpw_input *in, struct gpw_line *line,
					      struct gpw_error *err)
{
	const struct gpw_scanned_line *s = in->scanned;

	if (s == in->scanned_end || s->text != in->bytes + in->at)
		return gpw_input_find_line(in, line, err);
	*line = (struct gpw_line){ { s->text, s->length },
				   s->size,
				   ++in->line,
				   true,
				   in->index->serial == in->picks.serial ? s->cells : NULL,
				   s->tag };
	if (in->scanned_end - s > 2 * GPW_PREFETCH_LINES)
		gpw_prefetch_picks(s);
	in->at += s->size;
	in->scanned++;
	return 1;
}

/* Lends the next lines, as far as they are scanned with the present picks. Returns their number. */
static inline size_t gpw_input_scanned(const struct gpw_input *in,
				       const struct gpw_scanned_line **lines)
{
	*lines = in->scanned;
	if (in->scanned == in->scanned_end || in->scanned->text != in->bytes + in->at ||
	    in->index->serial != in->picks.serial)
		return 0;
	return (size_t)(in->scanned_end - in->scanned);
}

/* Takes the first of those. */
static inline void gpw_input_take_scanned(struct gpw_input *in, size_t count)
{
	if (!count)
		return;
	in->scanned += count;
	in->line += count;
	in->at = (size_t)(in->scanned[-1].text - in->bytes) + in->scanned[-1].size;
}

/* Puts back the line just taken. */
void gpw_input_unread(struct gpw_input *in, const struct gpw_line *line);

/* Shows the line that starts `ahead` bytes on, cut to `most` bytes, and takes nothing. */
GPW_MUST_USE int gpw_input_peek_line(struct gpw_input *in, size_t ahead, size_t most,
				     struct gpw_line *line, struct gpw_error *err);

#endif

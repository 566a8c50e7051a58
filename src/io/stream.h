/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A source of bytes as they are: a file, a pipe, memory, or what a filter makes of another. */
#ifndef GPW_IO_STREAM_H
#define GPW_IO_STREAM_H

#include <sys/types.h>

#include "base/error.h"
#include "base/span.h"

struct gpw_stream {
	/* Returns the bytes read, 0 at a clean end, or -1. */
	ssize_t (*read)(struct gpw_stream *stream, char *into, size_t room, struct gpw_error *err);
	void (*close)(struct gpw_stream *stream);
};

/* "-" is standard input. */
GPW_MUST_USE int gpw_stream_open(struct gpw_stream **out, const char *path, struct gpw_error *err);

/* The bytes must outlive the stream. */
GPW_MUST_USE int gpw_stream_open_memory(struct gpw_stream **out, struct gpw_span bytes,
					struct gpw_error *err);

/* Where the stream stands if it is a regular file; else -1. */
off_t gpw_stream_position(const struct gpw_stream *stream);

/* As read(), for a stream that has a position, which stays. Threads may call it at once. */
ssize_t gpw_stream_read_at(const struct gpw_stream *stream, char *into, size_t room, off_t offset,
			   struct gpw_error *err);

/* Moves a stream that has a position, for whoever shares its descriptor. */
void gpw_stream_move(const struct gpw_stream *stream, off_t position);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Reading ahead on a second core. A helper thread reads, unpacks and indexes the blocks to come,
 * and the reader takes them in order. A reader that is ahead of its helper fills a block itself.
 */
#ifndef GPW_IO_AHEAD_H
#define GPW_IO_AHEAD_H

#include "io/csv_scan.h"
#include "io/stream.h"

/* Free bytes before a block's own, for the start of the line that the block before ended in. */
#define GPW_BLOCK_HEADROOM ((size_t)32 << 10)

struct gpw_block {
	char *bytes;
	size_t n;
	struct gpw_line_index index; /* from the first line that starts in it */
};

struct gpw_ahead;

/*
 * Takes over the reading of a stream that never waits for a writer. NULL if there is no second
 * core, thread or memory, and the caller goes on by itself.
 */
struct gpw_ahead *gpw_ahead_start(struct gpw_stream *stream, const struct gpw_picks *picks);

/*
 * 1: *block holds at least a byte. It stays valid during the next call, but not after. 0: the end.
 * The picks are for blocks that have yet to be read.
 */
GPW_MUST_USE int gpw_ahead_next(struct gpw_ahead *ahead, const struct gpw_picks *picks,
				const struct gpw_block **block, struct gpw_error *err);
void gpw_ahead_stop(struct gpw_ahead *ahead);

#endif

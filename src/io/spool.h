/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Bytes set aside to be read back: in memory while they are few, then in a file without a name. */
#ifndef GPW_IO_SPOOL_H
#define GPW_IO_SPOOL_H

#include "base/buffer.h"
#include "io/input.h"

/* A zeroed spool is empty. */
struct gpw_spool {
	struct gpw_buffer held; /* what follows the bytes in the file */
	uint64_t filed_bytes;
	bool has_file;
	int fd;
};

static inline uint64_t gpw_spool_size(const struct gpw_spool *spool)
{
	return spool->filed_bytes + spool->held.n;
}

GPW_MUST_USE int gpw_spool_add(struct gpw_spool *spool, const void *bytes, size_t n,
			       struct gpw_error *err);

/* Reads n bytes that were added, from `offset` on. */
GPW_MUST_USE int gpw_spool_read(const struct gpw_spool *spool, uint64_t offset, void *into,
				size_t n, struct gpw_error *err);
void gpw_spool_free(struct gpw_spool *spool);

/* Copies the rest of an input to a new file, whose name it leaves in `path` to be unlinked. */
GPW_MUST_USE int gpw_spool_to_file(struct gpw_input *in, struct gpw_buffer *path,
				   struct gpw_error *err);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The one way out for bytes. A file appears whole, or the old one stays. */
#ifndef GPW_IO_OUTPUT_H
#define GPW_IO_OUTPUT_H

#include "base/buffer.h"

struct gpw_output {
	struct gpw_buffer text; /* add to this, then flush */
	const char *name;
	int fd;
	char *target;	 /* the file to replace on commit; NULL when writing straight through */
	char *temporary; /* the name that the new file has meanwhile, if it needs one */
};

/* NULL or "-" is standard output. A pipe or a device is written straight through. */
GPW_MUST_USE int gpw_output_open(struct gpw_output *out, const char *path, struct gpw_error *err);

/* Writes the text that has gathered. */
GPW_MUST_USE int gpw_output_flush(struct gpw_output *out, struct gpw_error *err);

/* Flushes once a block has gathered. */
static inline GPW_MUST_USE int gpw_output_drain(struct gpw_output *out, struct gpw_error *err)
{
	return out->text.n >= (64 << 10) || out->text.failed ? gpw_output_flush(out, err) : 0;
}

/* Flushes, and puts the file in place. */
GPW_MUST_USE int gpw_output_commit(struct gpw_output *out, struct gpw_error *err);

/* Discards a file that was not committed. Safe after a failed open. */
void gpw_output_close(struct gpw_output *out);

/* Writes a whole file. Takes over the text. */
GPW_MUST_USE int gpw_write_file(const char *path, struct gpw_buffer *text, struct gpw_error *err);

/* Makes the folders that lead to path. */
GPW_MUST_USE int gpw_make_parents(const char *path, struct gpw_error *err);

/* Writes all the bytes. False: see errno. */
bool gpw_write_all(int fd, struct gpw_span bytes);

#endif

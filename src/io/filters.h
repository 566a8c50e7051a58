/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Compressions and encodings: each turns an input into a stream of plainer bytes. */
#ifndef GPW_IO_FILTERS_H
#define GPW_IO_FILTERS_H

#include "io/input.h"

#define GPW_MAGIC_BYTES 6

struct gpw_filter {
	const char *name;
	bool compresses;
	bool (*matches)(const unsigned char magic[GPW_MAGIC_BYTES]);
	/* Takes over the input, even on failure (NULL). Unset for a kind that is only recognised.
	 */
	struct gpw_stream *(*open)(struct gpw_input *in);
};

/* NULL for plain bytes. */
const struct gpw_filter *gpw_filter_for(struct gpw_span head);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the rest of gpw needs of the kernel reader, beyond its public face. */
#ifndef GPW_TRACE_KERNELS_H
#define GPW_TRACE_KERNELS_H

#include <gpw/kernels.h>

#include "trace/form.h"

/* gpw_kernels_open(), for files that may lie in archives. `identity` stands for --identity, and may
 * be no file. */
GPW_MUST_USE int gpw_kernels_open_files(struct gpw_kernels **out, const struct gpw_files *traces,
					const struct gpw_options *options, struct gpw_file identity,
					struct gpw_error *err);

#define GPW_MOST_BARE_KERNELS 128

/* Kernels of one file, from consecutive lines. They last until the next call. */
struct gpw_bare_kernels {
	/* The source and line of the first, and its host, gpu and agent if its place is new. */
	const struct gpw_kernel *first;
	size_t n;
	struct gpw_bare_kernel v[GPW_MOST_BARE_KERNELS];
};

/* In place of gpw_kernels_next(), for a reader that needs less and no ranges. 1: one or more. */
GPW_MUST_USE int gpw_kernels_next_bare(struct gpw_kernels *kernels, struct gpw_bare_kernels *bare,
				       struct gpw_error *err);

#endif

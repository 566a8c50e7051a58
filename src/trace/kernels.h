/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the rest of gpw needs of the kernel reader, beyond its public face. */
#ifndef GPW_TRACE_KERNELS_H
#define GPW_TRACE_KERNELS_H

#include <gpw/kernels.h>

#include "io/file.h"

/* gpw_kernels_open(), for files that may lie in archives. `identity` stands for --identity, and may
 * be no file. */
GPW_MUST_USE int gpw_kernels_open_files(struct gpw_kernels **out, const struct gpw_files *traces,
					const struct gpw_options *options, struct gpw_file identity,
					struct gpw_error *err);

struct gpw_bare_kernel {
	const struct gpw_kernel *kernel; /* without its name, queue and pid */
	struct gpw_span name;
	/* Under one source, the same small number means the same name; 0 for none. */
	uint32_t name_tag;
	/* Counts from 0 as they come. Kernels that share it share their host, gpu and agent. */
	size_t place;
};

/* gpw_kernels_next(), without the copies that make C strings. */
GPW_MUST_USE int gpw_kernels_next_bare(struct gpw_kernels *kernels, struct gpw_bare_kernel *bare,
				       struct gpw_error *err);

#endif

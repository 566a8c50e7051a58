/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Changing a file that others may be changing too. */
#ifndef GPW_IO_EDIT_H
#define GPW_IO_EDIT_H

#include "base/buffer.h"

/* Replaces a file by what `edit` makes of it, under a lock, so that two at once lose nothing. */
GPW_MUST_USE int gpw_edit_file(const char *path,
			       int (*edit)(struct gpw_buffer *out, struct gpw_span old,
					   const char *path, const void *context,
					   struct gpw_error *err),
			       const void *context, struct gpw_error *err);

#endif

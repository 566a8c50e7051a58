/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Strings that live and die together. A zeroed pool is empty. When memory runs out it sets `failed`
 * and gives "", so its owner checks once.
 */
#ifndef GPW_BASE_POOL_H
#define GPW_BASE_POOL_H

#include "base/array.h"
#include "base/buffer.h"

struct gpw_pool {
	GPW_ARRAY(char *) strings;
	bool failed;
};

/* Takes over the buffer's text, and leaves the buffer empty. */
const char *gpw_pool_take(struct gpw_pool *pool, struct gpw_buffer *text);
/* NULL stays NULL. */
const char *gpw_pool_copy(struct gpw_pool *pool, const char *text);
const char *gpw_pool_span(struct gpw_pool *pool, struct gpw_span text);
const char *gpw_pool_printf(struct gpw_pool *pool, const char *format, ...) GPW_PRINTF(2, 3);
void gpw_pool_free(struct gpw_pool *pool);

#endif

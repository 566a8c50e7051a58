/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "base/array.h"

bool gpw_array_grow(void *items, size_t *cap, size_t need, size_t item_bytes)
{
	size_t count = GPW_MAX(need, GPW_MAX(*cap + *cap / 2, (size_t)4));
	void *block;

	memcpy(&block, items, sizeof block);

	void *grown = reallocarray(block, count, item_bytes);

	if (!grown)
		return false;
	memcpy(items, &grown, sizeof grown);
	*cap = count;
	/* cppcheck-suppress memleak ; the caller has it, through items */
	return true;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "base/array.h"

#include <sys/mman.h>

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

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

bool gpw_array_grow_huge(void *items, size_t *cap, size_t need, size_t item_bytes)
{
	size_t pages = GPW_MAX(need, *cap + *cap / 2) * item_bytes / HUGE_PAGE_BYTES + 1;
	void *grown = aligned_alloc(HUGE_PAGE_BYTES, pages * HUGE_PAGE_BYTES);
	void *block;

	if (!grown)
		return false;
	madvise(grown, pages * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
	memcpy(&block, items, sizeof block);
	if (block)
		memcpy(grown, block, *cap * item_bytes);
	free(block);
	memcpy(items, &grown, sizeof grown);
	*cap = pages * HUGE_PAGE_BYTES / item_bytes;
	/* cppcheck-suppress memleak ; the caller has it, through items */
	return true;
}

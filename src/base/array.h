/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Growable arrays. A zeroed one is empty; free(a.v) ends it. */
#ifndef GPW_BASE_ARRAY_H
#define GPW_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define GPW_COUNT(table) (sizeof(table) / sizeof((table)[0]))
#define GPW_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GPW_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for qsort. */
#define GPW_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define GPW_ARRAY(type)        \
	struct {               \
		type *v;       \
		size_t n, cap; \
	}

/* items is the address of the array's pointer. On failure the array is as it was. */
bool gpw_array_grow(void *items, size_t *cap, size_t need, size_t item_bytes);

/*
 * The same, in huge pages where the system has them. They spare 511 page faults in 512, and may
 * waste 2 MiB.
 */
bool gpw_array_grow_huge(void *items, size_t *cap, size_t need, size_t item_bytes);

/* False when memory runs out. */
#define gpw_reserve(a, need) \
	((need) <= (a)->cap || gpw_array_grow(&(a)->v, &(a)->cap, need, sizeof(*(a)->v)))

/* Appends a zeroed item and returns it, or NULL when memory runs out. */
#define gpw_push(a) \
	(gpw_reserve(a, (a)->n + 1) ? memset(&(a)->v[(a)->n++], 0, sizeof(*(a)->v)) : NULL)

/* Appends a copy of item. False when memory runs out. */
#define gpw_append(a, item) (gpw_reserve(a, (a)->n + 1) && ((a)->v[(a)->n++] = (item), true))

#define gpw_sort(a, compare) \
	((a)->n > 1 ? qsort((a)->v, (a)->n, sizeof(*(a)->v), compare) : (void)0)

/* Declares item, a pointer to each element of anything that has v and n. */
/* NOLINTBEGIN(bugprone-macro-parentheses): item is a declarator. */
#define gpw_each(item, a) \
	for (__typeof__((a)->v[0]) *item = (a)->v; (item) && (item) < (a)->v + (a)->n; (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif

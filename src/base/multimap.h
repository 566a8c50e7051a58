/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From keys to lists of numbers. A zeroed map is empty. It remembers a lack of memory. */
#ifndef GPW_BASE_MULTIMAP_H
#define GPW_BASE_MULTIMAP_H

#include "base/buffer.h"
#include "base/names.h"

struct gpw_numbers {
	size_t *v;
	size_t n, cap;
};

struct gpw_multimap {
	struct gpw_names keys;
	GPW_ARRAY(struct gpw_numbers) lists;
	bool failed;
};

/* A number that is already the key's last is not added again. */
void gpw_multimap_add(struct gpw_multimap *m, const struct gpw_buffer *key, size_t number);
/* In the order of their arrival; lent until the next addition under that key. */
struct gpw_numbers gpw_multimap_find(struct gpw_multimap *m, const struct gpw_buffer *key);
void gpw_multimap_free(struct gpw_multimap *m);

#endif

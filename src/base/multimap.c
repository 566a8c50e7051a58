/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "base/multimap.h"

void gpw_multimap_add(struct gpw_multimap *m, const struct gpw_buffer *key, size_t number)
{
	size_t place = GPW_NO_NAME;

	if (!key->failed && gpw_reserve(&m->lists, m->lists.n + 1))
		place = gpw_names_add(&m->keys, gpw_buffer_span(key));
	if (place == GPW_NO_NAME) {
		m->failed = true;
		return;
	}
	if (place == m->lists.n)
		m->lists.v[m->lists.n++] = (struct gpw_numbers){ 0 };

	struct gpw_numbers *list = &m->lists.v[place];

	if (!list->n || list->v[list->n - 1] != number)
		m->failed |= !gpw_append(list, number);
}

struct gpw_numbers gpw_multimap_find(struct gpw_multimap *m, const struct gpw_buffer *key)
{
	size_t place = gpw_names_find(&m->keys, gpw_buffer_span(key));

	m->failed |= key->failed;
	if (place == GPW_NO_NAME)
		return (struct gpw_numbers){ 0 };
	return m->lists.v[place];
}

void gpw_multimap_free(struct gpw_multimap *m)
{
	gpw_each (list, &m->lists)
		free(list->v);
	free(m->lists.v);
	gpw_names_free(&m->keys);
	*m = (struct gpw_multimap){ 0 };
}

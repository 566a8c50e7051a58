/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A set of strings, numbered from 0 in order of arrival. A zeroed set is empty. */
#ifndef GPW_BASE_NAMES_H
#define GPW_BASE_NAMES_H

#include "base/array.h"
#include "base/span.h"

#define GPW_NO_NAME SIZE_MAX

struct gpw_name {
	char *text; /* NUL-terminated; stays in place until the set is freed */
	uint32_t length, hash;
};

struct gpw_names {
	GPW_ARRAY(struct gpw_name) list;
	uint32_t *slots; /* number + 1, or 0 */
	size_t slot_count;
};

/* The name's number, which equals the earlier count if it is new. GPW_NO_NAME: out of memory. */
size_t gpw_names_add(struct gpw_names *names, struct gpw_span name);
/* GPW_NO_NAME when absent. */
size_t gpw_names_find(const struct gpw_names *names, struct gpw_span name);
/* Adds the name and lends the set's copy. NULL: out of memory. */
const char *gpw_names_intern(struct gpw_names *names, struct gpw_span name);
void gpw_names_free(struct gpw_names *names);

/* The hash that a set uses. It may change from release to release. */
uint32_t gpw_span_hash(struct gpw_span s);

/* A word's place in a small table of 2^bits entries. */
static inline size_t gpw_word_hash(uint64_t word, unsigned bits)
{
	return word * 0x9e3779b97f4a7c15U >> (64 - bits);
}

static inline const char *gpw_names_text(const struct gpw_names *names, size_t number)
{
	return names->list.v[number].text;
}

#endif

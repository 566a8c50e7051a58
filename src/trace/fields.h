/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A few scalars picked out of a JSON object. A tree for each of ten million records is too slow. */
#ifndef GPW_TRACE_FIELDS_H
#define GPW_TRACE_FIELDS_H

#include "io/json_scan.h"

#define GPW_MOST_FIELDS 9

/* A zeroed set is ready for use, and may be used again. */
struct gpw_fields {
	const char *const *paths;
	size_t count;
	struct gpw_span names[GPW_MOST_FIELDS]; /* the paths, with their lengths */
	struct gpw_buffer values[GPW_MOST_FIELDS];
	const char *source;
	uint64_t line, offset; /* where the object starts */
};

/*
 * Reads the object that the scanner's token opens. `paths` is a constant list, ended by NULL, of
 * keys joined by dots. None may be the parent of another.
 */
GPW_MUST_USE int gpw_fields_read(struct gpw_fields *f, struct gpw_json_scanner *s,
				 const char *const *paths, struct gpw_error *err);
void gpw_fields_free(struct gpw_fields *f);

/* Empty when the object lacks it. */
static inline struct gpw_span gpw_fields_text(const struct gpw_fields *f, size_t which)
{
	return gpw_buffer_span(&f->values[which]);
}

/* Fails unless the field is written as a whole number. */
GPW_MUST_USE int gpw_field_integer(const struct gpw_fields *f, size_t which, int64_t *out,
				   struct gpw_error *err);

/* Words the failure of a record whose field is absent or makes no sense. */
GPW_MUST_USE int gpw_fail_field(const struct gpw_fields *f, size_t which, struct gpw_error *err);

/* True if the text, after white space, opens a JSON object. */
bool gpw_opens_json_object(struct gpw_span text);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The clock or identity that lies near a trace. */
#ifndef GPW_TRACE_NEARBY_H
#define GPW_TRACE_NEARBY_H

#include "trace/sources.h"

/* The files of one folder whose names have one ending. */
struct gpw_nearby_answer {
	size_t count;
	const char *path; /* of one of them */
};

/* A folder may hold thousands of traces, so it is not listed again for each. Zeroed, it is empty.
 */
struct gpw_nearby {
	struct gpw_names questions;
	GPW_ARRAY(struct gpw_nearby_answer) answers;
	struct gpw_pool pool;
};

/*
 * The file whose name ends so, in the source's folder or the nearest one above it that was named.
 * NULL if there is none, or if that folder has several. The path lasts as long as *nearby.
 */
GPW_MUST_USE int gpw_nearby_find(const char **found, struct gpw_nearby *nearby,
				 const struct gpw_trace_source *source, const char *ending,
				 struct gpw_error *err);
void gpw_nearby_free(struct gpw_nearby *nearby);

#endif

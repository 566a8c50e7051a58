/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Changes some members of a JSON object and leaves every other byte as it was. */
#ifndef GPW_IO_JSON_SPLICE_H
#define GPW_IO_JSON_SPLICE_H

#include "io/json.h"

struct gpw_splice {
	/* Each replaces its namesakes where they stand, or goes last if none of them stays. */
	const cJSON *members;
	/* Given a top-level key and its value's text. */
	bool (*drops)(const char *key, struct gpw_span value);
};

/* New members follow the document's own spacing. `name` is for messages. */
GPW_MUST_USE int gpw_json_splice(struct gpw_buffer *out, struct gpw_span document, const char *name,
				 const struct gpw_splice *splice, struct gpw_error *err);

#endif

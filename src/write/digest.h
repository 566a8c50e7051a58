/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Findings for people: what many GPUs or runs share is said once. A zeroed digest is empty. */
#ifndef GPW_WRITE_DIGEST_H
#define GPW_WRITE_DIGEST_H

#include "base/findings.h"

#define GPW_DIGEST_MOST_AMOUNTS 8

/* The least and the greatest of one amount in a message, as the messages spell them. */
struct gpw_amount_range {
	struct gpw_span low, high;
};

/* Findings that differ only in their GPU, their place and their amounts. */
struct gpw_digest_item {
	const char *code, *hint;
	enum gpw_severity severity;
	const char *source; /* of the first, as is the line */
	uint64_t line;
	bool has_other_sources; /* within one run */

	const char *pattern; /* the message, with a mark for the GPU and for each amount */
	const char *noun;    /* what the message calls the GPU */
	struct gpw_amount_range amounts[GPW_DIGEST_MOST_AMOUNTS];
	struct gpw_strings gpus, runs;
	double least_j, most_j; /* at stake in one run, over all its GPUs; or NAN */
};

struct gpw_digest {
	GPW_ARRAY(struct gpw_digest_item) items; /* in the order first seen */
	size_t run_count;			 /* with or without findings */
	struct gpw_names keys;
	struct gpw_pool pool; /* a lack of memory shows here */
};

/* Borrows the findings' strings, and the run's name, which may be NULL. */
void gpw_digest_add_run(struct gpw_digest *d, const char *run, const struct gpw_finding *findings,
			size_t count);
void gpw_digest_free(struct gpw_digest *d);

/* Such as "GPUs 2-7: each idles at 75 to 77 W". */
void gpw_digest_put_message(struct gpw_buffer *out, const struct gpw_digest_item *item);

#endif

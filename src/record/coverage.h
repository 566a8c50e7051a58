/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Follows a growing log until every GPU in it has a usable sample at or after some time. */
#ifndef GPW_RECORD_COVERAGE_H
#define GPW_RECORD_COVERAGE_H

#include "base/buffer.h"
#include "base/names.h"
#include "base/options.h"

struct gpw_coverage {
	/* Set by the caller; the rest starts zeroed. */
	int64_t target_ns;
	int64_t deadline_ns; /* monotonic */
	/* Wait for a GPU's second row, since only that shows that the first round is whole. */
	bool first_rounds;
	int64_t patience_ns; /* monotonic: with first_rounds, wait until then for the slower GPUs */
	bool excuse_mute;    /* do not wait for a GPU that has never had a usable sample */
	/* Called before each read, to pass the time until until_ns. False gives up. NULL sleeps. */
	bool (*idle)(void *context, int64_t until_ns);
	void *context;

	struct gpw_names names;
	GPW_ARRAY(struct gpw_covered_gpu {
		int64_t newest_ns;
		uint64_t rows;
		bool expected;
	}) gpus;
	uint64_t rounds; /* the most rows of any GPU */
	bool has_reading;
	bool timed_out;
};

/* True once some GPU has a reading, and the first round of rows is whole. */
static inline bool gpw_coverage_has_begun(const struct gpw_coverage *c)
{
	return c->has_reading && c->rounds > 1;
}

/* Waits for this GPU too, even if the log never names it. False: out of memory. */
bool gpw_coverage_expect(struct gpw_coverage *c, const char *id);

/*
 * 1: covered. 0: not by the deadline, or given up. The file need not exist yet, and one that is
 * replaced or cut short is read anew.
 */
GPW_MUST_USE int gpw_coverage_await(struct gpw_coverage *c, const char *path,
				    const struct gpw_options *options, struct gpw_error *err);

/* Writes "GPUs 1, 3 have no usable sample", or that the log has none. */
void gpw_coverage_explain(struct gpw_buffer *out, const struct gpw_coverage *c);
void gpw_coverage_free(struct gpw_coverage *c);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Holds --interleave against the times: the rows of a tick lie close, and ticks lie apart. */
#ifndef GPW_TELEMETRY_TURNS_H
#define GPW_TELEMETRY_TURNS_H

#include <gpw/samples.h>

#include "base/error.h"

/* A round is one row for each GPU. Zeroed, this is the state before the first row. */
struct gpw_turns {
	bool has_previous, has_fine_stamps;
	int64_t previous_ns;
	int64_t lead_ns;	   /* the step into this round */
	int64_t least_ns, most_ns; /* of the steps within it */
	uint64_t rounds;
	uint64_t straddles; /* rounds in a row that span two ticks */
	uint64_t splits;    /* rounds that began within a tick */
	uint64_t first_straddle_line;
};

/* Takes the sample of that row, counted from 0. Fails once the rounds are shown not to be ticks. */
GPW_MUST_USE int gpw_turns_check(struct gpw_turns *turns, uint64_t row, int64_t gpus,
				 const struct gpw_sample *s, struct gpw_error *err);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/turns.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/timetext.h"

/* A step between ticks is this many times one within a tick, where ticks can be told at all. */
#define APART 20
/* One slow query, or a tick across a whole second, proves nothing; a slip lasts. */
#define LEAST_ROUNDS 5
#define MOST_ROUNDS_A_TICK 16

static bool dwarfs(int64_t long_ns, int64_t short_ns)
{
	return long_ns > 0 && long_ns / APART >= short_ns;
}

/* Under whole-second stamps, a fast sampler's ticks look like the rows of one tick. */
static void begin_round(struct gpw_turns *t, int64_t step_ns)
{
	t->splits += t->has_fine_stamps && dwarfs(t->lead_ns, step_ns);
	t->rounds++;
	t->lead_ns = step_ns;
	t->least_ns = INT64_MAX;
	t->most_ns = 0;
}

static void end_round(struct gpw_turns *t, uint64_t line)
{
	bool slipped = dwarfs(t->most_ns, t->lead_ns);
	bool holds_two_ticks = t->has_fine_stamps && dwarfs(t->most_ns, t->least_ns) &&
			       t->most_ns > t->lead_ns - t->lead_ns / 4;

	if (!slipped && !holds_two_ticks)
		t->straddles = 0;
	else if (!t->straddles++)
		t->first_straddle_line = line;
}

int gpw_turns_check(struct gpw_turns *t, uint64_t row, int64_t gpus, const struct gpw_sample *s,
		    struct gpw_error *err)
{
	int64_t turn = (int64_t)row % gpus;
	int64_t step_ns = s->has_time && t->has_previous ? llabs(s->time_ns - t->previous_ns) : 0;

	if (s->has_time) {
		t->has_previous = true;
		t->previous_ns = s->time_ns;
		t->has_fine_stamps |= s->time_ns % GPW_NS_PER_S != 0;
	}
	if (turn == 0) {
		begin_round(t, step_ns);
	} else {
		t->least_ns = GPW_MIN(t->least_ns, step_ns);
		t->most_ns = GPW_MAX(t->most_ns, step_ns);
	}
	if (turn == gpus - 1)
		end_round(t, s->line);
	if (t->straddles >= LEAST_ROUNDS)
		return gpw_fail(err, GPW_E_AMBIGUOUS, s->source, t->first_straddle_line,
				"from about here, each %" PRId64
				" rows span two ticks, so a row is lost or "
				"--interleave is wrong; fix either, or record an index column",
				gpus);
	if (t->splits >= LEAST_ROUNDS && t->splits * MOST_ROUNDS_A_TICK >= t->rounds)
		return gpw_fail(err, GPW_E_AMBIGUOUS, s->source, s->line,
				"the times show more rows in a tick than %" PRId64
				"; give --interleave the "
				"number of GPUs, or record an index column",
				gpus);
	return 0;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/pace.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"

/* Another program's lines may fill a sampler's pause. */
#define MOST_HURRIED_NS (GPW_NS_PER_S / 4)
#define MOST_BUNCHED_SHARE 0.25
#define LEAST_BUNCHED_STEPS 3
/* A finished log is printed with a few pauses at most. */
#define MOST_PAUSES_OF_A_REPLAY 2
#define MOST_DRIFT 0.01
#define MOST_JITTER_S 0.1

void gpw_pace_add(struct gpw_pace *pace, struct gpw_printing at, bool follows)
{
	struct gpw_printing last = pace->last;

	pace->last = at;
	if (!at.ns || !last.ns || !follows)
		return;

	int64_t step_ns = llabs(at.ns - last.ns);

	pace->has_fine_stamps |= at.ns % GPW_NS_PER_S != 0;
	pace->steps++;
	pace->total_ns =
		step_ns > INT64_MAX - pace->total_ns ? INT64_MAX : pace->total_ns + step_ns;
	pace->longest_ns = GPW_MAX(pace->longest_ns, step_ns);
	if (at.pauses == last.pauses && step_ns < MOST_HURRIED_NS) {
		pace->hurried++;
		pace->bunch++;
		return;
	}
	/* A fast sampler's rows share a second, and leave none out. */
	if (step_ns > GPW_NS_PER_S || pace->bunch > GPW_NS_PER_S / GPW_LEAST_PAUSE_NS)
		pace->bunched += pace->bunch;
	pace->bunch = 0;
}

static bool is_replay(const struct gpw_pace *pace)
{
	return pace->steps - pace->hurried <= MOST_PAUSES_OF_A_REPLAY;
}

bool gpw_pace_is_bunched(const struct gpw_pace *pace)
{
	uint64_t bunched = pace->has_fine_stamps || is_replay(pace) ? pace->hurried : pace->bunched;

	return bunched >= LEAST_BUNCHED_STEPS &&
	       (double)bunched > MOST_BUNCHED_SHARE * (double)pace->steps;
}

bool gpw_pace_fits_period(const struct gpw_pace *pace, double period_s)
{
	double counted_s = (double)pace->steps * period_s;
	double taken_s = (double)pace->total_ns / 1e9;
	double slack_s = MOST_DRIFT * counted_s + (pace->has_fine_stamps ? MOST_JITTER_S : 1);

	if (pace->hurried && is_replay(pace))
		return taken_s <= counted_s + slack_s;
	/* The first bunch and the last may each be a whole step off. */
	if (gpw_pace_is_bunched(pace))
		slack_s += 2 * (double)pace->longest_ns / 1e9;
	return fabs(taken_s - counted_s) <= slack_s;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/period.h"

#include <inttypes.h>
#include <math.h>

#include "base/number.h"

/* Some thirty years, which keeps the sum with any time of a log within 64 bits. */
#define MOST_ELAPSED_S 1e9

static bool is_later_partition(const struct gpw_record *r)
{
	int64_t xcp;

	return gpw_parse_int64(r->cell[GPW_FIELD_XCP], &xcp) && xcp > 0;
}

/* In a log that has had times, a row without one is damaged or is a repeat. */
static bool lacks_time(const struct gpw_log *log, const struct gpw_record *r)
{
	return (log->previous_ns < 0 || log->counts_from_zero) &&
	       (r->stamp.when == GPW_WHEN_ABSENT ||
		gpw_span_is(r->cell[GPW_FIELD_STATUS], gpw_sample_status_name(GPW_SAMPLE_NO_TIME)));
}

int gpw_period_stamp(struct gpw_log *log, struct gpw_record *r, struct gpw_error *err)
{
	bool from_zero = lacks_time(log, r);
	uint64_t time_line = from_zero ? 0 : r->stamp.time_line;

	if (!from_zero && (r->stamp.when != GPW_WHEN_KNOWN || !time_line))
		return 0;
	if (!log->gpu.n && !log->info->rows && !r->damage)
		return gpw_fail(
			err, GPW_E_AMBIGUOUS, log->info->source, r->line,
			"--period cannot tell how many rows make a tick, since they name no "
			"GPU; give --interleave the number of GPUs");

	struct gpw_member *member = gpw_roster_find(&log->roster, &log->sample, err);

	if (!member)
		return -1;
	/* The id of a damaged row may be debris, whose count would put it at the start. */
	if (!log->gpu.n || (r->damage && !member->ticks)) {
		r->stamp.when = GPW_WHEN_BAD;
		return 0;
	}
	if (member->time_line != time_line)
		member->ticks = 0;
	member->time_line = time_line;
	member->ticks += !member->ticks || !is_later_partition(r);

	double elapsed_s = (double)(member->ticks - 1) * log->options->period_s;

	if (from_zero || member->ticks > 1)
		gpw_options_meet(log->options, GPW_MET_ROW_WITHOUT_TIME);
	if (from_zero) {
		r->stamp = (struct gpw_stamp){ .when = GPW_WHEN_KNOWN, .time.zoned = true };
		if (r->cell[GPW_FIELD_STATUS].n)
			r->cell[GPW_FIELD_STATUS] = gpw_span_of("ok");
		log->info->columns[GPW_FIELD_TIME] = "(--period)";
		log->counts_from_zero = true;
	}
	r->stamp.time_line = 0;
	if (elapsed_s > MOST_ELAPSED_S ||
	    __builtin_add_overflow(r->stamp.time.ns, llround(elapsed_s * 1e9), &r->stamp.time.ns))
		r->stamp.when = GPW_WHEN_BAD;
	return 0;
}

void gpw_period_check(struct gpw_log *log)
{
	uint64_t least = UINT64_MAX;
	uint64_t most = 0;

	gpw_each (member, &log->roster.members) {
		if (!member->ticks)
			continue;
		least = GPW_MIN(least, member->ticks);
		most = GPW_MAX(most, member->ticks);
	}
	/* A sampler may be stopped within a tick. */
	if (most && most - least > 1)
		gpw_findings_add(&log->info->findings, GPW_CODE_times_in_doubt,
				 (struct gpw_site){ .source = log->info->source },
				 "one GPU has %" PRIu64 " rows and another %" PRIu64
				 ", so counting rows does not give their times",
				 most, least);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/period.h"

#include <inttypes.h>
#include <math.h>

#include "base/number.h"

/* Some thirty years, which keeps the sum with any time of a log within 64 bits. */
#define MOST_ELAPSED_S 1e9
/* Between two dates lie the sampler's start and end too, and a date is cut to the second. */
#define MOST_IDLE_S 3.0
#define MOST_DRIFT 0.02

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

/* The seconds from the member's last counted row to a later line of time; NAN if there is none. */
static double time_left_s(const struct gpw_member *member, const struct gpw_stamp *line)
{
	return member->time_line && line->when == GPW_WHEN_KNOWN &&
			       line->time_line > member->time_line &&
			       line->time.zoned == member->counted.zoned
		       ? (double)(line->time.ns - member->counted.ns) / 1e9
		       : NAN;
}

/* Rows that end early leave a gap, which is seen as one unless they are the log's last. */
static void check_time_line(struct gpw_log *log, const struct gpw_member *member,
			    const struct gpw_stamp *line, bool is_last)
{
	double period_s = log->options->period_s;
	double counted_s = (double)(member->ticks - 1) * period_s;
	double left_s = time_left_s(member, line);

	if (member->ticks > 1 &&
	    (left_s < -1 - MOST_DRIFT * counted_s ||
	     (is_last && left_s > period_s + MOST_IDLE_S + MOST_DRIFT * counted_s)))
		gpw_findings_add(
			&log->info->findings, GPW_CODE_times_in_doubt,
			(struct gpw_site){
				.source = log->info->source,
				.line = line->time_line,
				.hint = "give the true period; if the sampler stopped well before "
					"this line, give --accept times_in_doubt" },
			"by --period the rows take %.6g s, but the times around them are %.6g s "
			"apart",
			counted_s, counted_s + left_s);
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
		gpw_options_meet(log->options, GPW_MET_ROW_WITHOUT_TIME);
		r->stamp.when = GPW_WHEN_BAD;
		return 0;
	}
	if (member->time_line != time_line) {
		check_time_line(log, member, &r->stamp, false);
		member->ticks = 0;
	}
	member->time_line = time_line;
	if (!member->ticks || !is_later_partition(r))
		gpw_pace_add(&member->pace, r->stamp.printed, member->ticks++ > 0);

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
	else
		member->counted = r->stamp.time;
	return 0;
}

void gpw_period_check(struct gpw_log *log)
{
	uint64_t least = UINT64_MAX;
	uint64_t most = 0;

	gpw_each (member, &log->roster.members) {
		if (!member->ticks)
			continue;
		check_time_line(log, member, &log->time_line, true);
		if (!gpw_pace_fits_period(&member->pace, log->options->period_s))
			gpw_findings_add(
				&log->info->findings, GPW_CODE_times_in_doubt,
				(struct gpw_site){
					.source = log->info->source,
					.hint = "give the true period, or leave --period out" },
				"the times before the lines show a period of %.4g s, which is not "
				"that of --period",
				(double)member->pace.total_ns / 1e9 / (double)member->pace.steps);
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

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From the text of a time in a log to an instant. */
#include "telemetry/stamp.h"

#define DAY_NS (GPW_S_PER_DAY * GPW_NS_PER_S)

/* An epoch's size tells its unit. A time since the start has only its column's name to go by. */
static void count_stamp(struct gpw_bare_times *bare, const struct gpw_time *time,
			const struct gpw_unit *unit, uint64_t line)
{
	if (unit || !time->epoch_digits || gpw_time_is_modern(time)) {
		bare->others++;
		return;
	}
	if (!bare->count++) {
		bare->first_line = line;
		bare->first_ns = time->ns;
	}
	bare->last_ns = time->ns;
	bare->has_fraction |= time->ns % GPW_NS_PER_S != 0;
}

/* Minutes and hours were parsed as seconds. An epoch under time_min is the least of some times. */
static bool scale(struct gpw_time *time, const struct gpw_unit *unit)
{
	return !unit || !time->epoch_digits || gpw_time_is_modern(time) ||
	       (!__builtin_mul_overflow(time->ns, (int64_t)unit->factor, &time->ns) &&
		time->ns <= GPW_LAST_NS);
}

int gpw_log_read_time(struct gpw_log *log, struct gpw_span text, const struct gpw_unit *unit,
		      uint64_t line, struct gpw_stamp *out, struct gpw_error *err)
{
	if (text.n && gpw_span_equal(text, gpw_buffer_span(&log->time_text))) {
		*out = log->time_parsed;
		return 0;
	}

	bool is_open = !unit && log->options->time_unit &&
		       !gpw_span_is(gpw_span_of(log->info->format), "samples");

	if (is_open)
		unit = gpw_unit_option(log->options, GPW_FIELD_TIME);

	struct gpw_time_style style = { .order = log->date_order, .unit_ns = unit != NULL };

	for (int i = 0; unit && i < unit->exp10; i++)
		style.unit_ns *= 10;

	enum gpw_time_outcome outcome = gpw_time_parse(text, &style, &out->time);

	if (outcome == GPW_TIME_AMBIGUOUS)
		return gpw_fail(err, GPW_E_AMBIGUOUS, log->info->source, line,
				"day and month cannot be told apart in '%.*s'; give --date-order "
				"dmy or --date-order mdy",
				GPW_QUOTE(text));
	if (outcome == GPW_TIME_OK && !scale(&out->time, unit))
		outcome = GPW_TIME_NONE;
	out->when = outcome == GPW_TIME_OK ? GPW_WHEN_KNOWN : GPW_WHEN_BAD;
	out->time_line = 0;
	out->is_of_prefix = false;
	if (outcome == GPW_TIME_OK) {
		gpw_options_meet(log->options,
				 is_open && out->time.epoch_digits ? GPW_MET_BARE_TIME : 0U);
		count_stamp(&log->bare_times, &out->time, unit, line);
		if (!log->date_order)
			log->date_order = out->time.order;
		gpw_buffer_set(&log->time_text, text);
		log->time_parsed = *out;
	}
	return 0;
}

static bool is_decoration(char c)
{
	return c && strchr(" \t=-#*[]\",;|:", c);
}

static struct gpw_span undecorate(struct gpw_span s)
{
	while (s.n && is_decoration(s.p[0]))
		s = gpw_span_from(s, 1);
	while (s.n && is_decoration(s.p[s.n - 1]))
		s.n--;
	return s;
}

static bool is_modern_time(struct gpw_span text)
{
	struct gpw_time time;

	return gpw_time_parse(text, NULL, &time) != GPW_TIME_NONE && gpw_time_is_modern(&time);
}

struct gpw_span gpw_time_in_line(struct gpw_span line)
{
	/* Whole labels: a build date or a start time in a log is not the time of its samples. */
	static const char *const labels[] = {
		"timestamp_utc", "timestamp", "time_utc", "time", "datetime",
		"date",		 "sample",    "epoch",	  "ts",
	};

	if (!gpw_span_holds_digit(line))
		return (struct gpw_span){ 0 };

	struct gpw_span text = undecorate(line);

	for (size_t i = 0; i < GPW_COUNT(labels); i++)
		if (gpw_span_starts_nocase(text, labels[i])) {
			text = undecorate(gpw_span_from(text, strlen(labels[i])));
			break;
		}
	return is_modern_time(text) ? text : (struct gpw_span){ 0 };
}

static int assume_zone(struct gpw_log *log, uint64_t line, struct gpw_error *err)
{
	struct gpw_log_info *info = log->info;

	if (gpw_zone_open(&log->zone, NULL, err) < 0)
		return -1;
	log->request.zone_source = "process";
	gpw_findings_add(&info->findings, GPW_CODE_timezone_assumed,
			 (struct gpw_site){ .source = info->source, .line = line },
			 "the times name no zone, and were read in this process's (%s)",
			 gpw_zone_name(log->zone));
	return 0;
}

static int resolve(struct gpw_log *log, const struct gpw_record *record, int64_t *ns,
		   struct gpw_error *err)
{
	struct gpw_log_info *info = log->info;
	int64_t wall_ns = record->stamp.time.ns;

	if (!log->zone && assume_zone(log, record->line, err) < 0)
		return -1;
	*ns = gpw_zone_resolve(log->zone, wall_ns, log->previous_ns);
	if (!info->zone) {
		info->zone = gpw_pool_copy(&info->pool, gpw_zone_name(log->zone));
		info->zone_source = gpw_pool_copy(&info->pool, log->request.zone_source);
		info->zone_east_s = (wall_ns - *ns) / GPW_NS_PER_S;
	}
	return 0;
}

/*
 * A row that was cut inside its time, or glued to the next one there, still holds a number. It has
 * another length than its neighbours and lies far from them. Two such in a row are believed.
 */
static bool is_stray(const struct gpw_log *log, const struct gpw_record *record, int64_t ns)
{
	if (log->previous_ns < 0 || record->cell[GPW_FIELD_STATUS].p ||
	    llabs(ns - log->previous_ns) < DAY_NS)
		return false;
	if (record->damage != GPW_SAMPLE_OK)
		return true;
	return record->stamp.time.epoch_digits != log->previous_digits &&
	       (log->stray_ns < 0 || llabs(ns - log->stray_ns) >= DAY_NS);
}

int gpw_log_place(struct gpw_log *log, const struct gpw_record *record, struct gpw_error *err)
{
	int64_t ns = record->stamp.time.ns;

	log->sample.has_time = false;
	log->sample.time_ns = 0;
	if (record->stamp.when != GPW_WHEN_KNOWN)
		return 0;
	if (!log->info->columns[GPW_FIELD_TIME])
		log->info->columns[GPW_FIELD_TIME] = record->stamp.is_of_prefix
							     ? "(before each line)"
							     : "(lines that hold a time)";
	if (!record->stamp.time.zoned && resolve(log, record, &ns, err) < 0)
		return -1;
	if (is_stray(log, record, ns)) {
		log->stray_ns = ns;
		return 0;
	}
	log->sample.has_time = true;
	log->sample.time_ns = ns;
	if (record->damage == GPW_SAMPLE_OK) {
		log->previous_ns = ns;
		log->previous_digits = record->stamp.time.epoch_digits;
		log->stray_ns = -1;
	}
	return 0;
}

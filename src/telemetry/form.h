/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * What a form of log is given, and what it gives. A form finds the text of each field; record.c
 * turns that into a sample, by the same rules for all. A new form is a file and a row in log.c.
 */
#ifndef GPW_TELEMETRY_FORM_H
#define GPW_TELEMETRY_FORM_H

#include "base/timetext.h"
#include "device/identity.h"
#include "io/zone.h"
#include "telemetry/boards.h"
#include "telemetry/headings.h"
#include "telemetry/log.h"
#include "telemetry/roster.h"
#include "telemetry/turns.h"
#include "telemetry/watch.h"

enum gpw_when {
	GPW_WHEN_ABSENT,
	GPW_WHEN_BAD,
	GPW_WHEN_KNOWN,
};

struct gpw_stamp {
	enum gpw_when when;
	struct gpw_time time;
	uint64_t time_line; /* the line that held only this time; 0 for a record's own */
	bool is_of_prefix;
	struct gpw_printing printed; /* of a record without a time of its own */
};

struct gpw_record {
	struct gpw_span cell[GPW_FIELD_COUNT];
	const struct gpw_unit *unit[GPW_FIELD_COUNT];
	struct gpw_stamp stamp;
	uint64_t line;
	enum gpw_sample_status damage; /* OK, MALFORMED or TRUNCATED */
	enum gpw_kind kind;
};

struct gpw_form {
	const char *name;
	/* Is this line, of which only the head may be shown, the first of this form? */
	bool (*probe)(const struct gpw_log *log, struct gpw_span line);
	/* 1: gpw_log_emit() made a sample. 0: the end. */
	int (*next)(struct gpw_log *log, struct gpw_error *err);
	size_t state_bytes;	    /* log->state starts as this many zeros */
	void (*close)(void *state); /* may be NULL */
	/* The name of a column that was given to the watch. NULL in a form that gives it none. */
	struct gpw_span (*column_name)(const void *state, size_t column);
};

extern const struct gpw_form gpw_table_form;
extern const struct gpw_form gpw_json_form;
extern const struct gpw_form gpw_amd_text_form;
extern const struct gpw_form gpw_mlperf_form;
extern const struct gpw_form gpw_perfetto_form;
extern const struct gpw_form gpw_prometheus_form;
extern const struct gpw_form gpw_prometheus_query_form;
extern const struct gpw_form gpw_omnistat_form;
extern const struct gpw_form gpw_pairs_form;
extern const struct gpw_form gpw_rocm_text_form;
extern const struct gpw_form gpw_nvidia_text_form;
extern const struct gpw_form gpw_dcgmi_form;
extern const struct gpw_form gpw_mlperf_training_form;

struct gpw_log {
	struct gpw_input *in;
	const struct gpw_options *options;
	struct gpw_log_request request;
	struct gpw_log_info *info;
	const struct gpw_form *form;
	void *state;
	struct gpw_prefix *prefix; /* NULL unless the lines have one; `in` owns it */
	uint64_t unprefixed_until; /* the offset up to which none was found */

	struct gpw_identity identity;
	struct gpw_zone *zone;
	enum gpw_date_order date_order;
	char decimal_mark; /* given or proven; 0 until then */
	char usual_mark;   /* what the form implies; 0 where either is usual */

	struct gpw_stamp time_line;  /* the last line that held only a time */
	struct gpw_buffer time_text; /* the GPUs of one tick share a time, which is parsed once */
	struct gpw_stamp time_parsed;
	int64_t previous_ns; /* -1 before the first time */
	int previous_digits;
	unsigned named_fields; /* a bit for each that was found under the name that an option gives
				*/
	bool counts_from_zero; /* the times are those of --period alone */
	int64_t stray_ns;      /* the time just refused as a stray, or -1 */
	/* What the reader passed over or assumed, for gpw_log_account(). */
	struct gpw_tally unread; /* lines that look like samples */
	struct gpw_tally binary;
	struct gpw_bare_times {
		uint64_t count, others,
			first_line; /* stamps that are small numbers of no unit, and the rest */
		int64_t first_ns, last_ns;
		bool has_fraction;
	} bare_times;
	struct gpw_names suggested; /* to --power-column */
	struct gpw_names siblings;  /* that it leaves out */
	struct gpw_watch watch;
	struct gpw_headings headings;
	struct gpw_boards boards;

	struct gpw_turns turns;
	struct gpw_roster roster;

	struct gpw_sample sample;
	bool knows_lag;
	double lag_s; /* of its GPUs, by the power column and the identity */
	struct gpw_buffer host, gpu, uuid, source;
	char pci[GPW_PCI_TEXT_BYTES];
};

/* Fails only if day and month cannot be told apart. unit may be NULL. */
GPW_MUST_USE int gpw_log_read_time(struct gpw_log *log, struct gpw_span text,
				   const struct gpw_unit *unit, uint64_t line,
				   struct gpw_stamp *out, struct gpw_error *err);

/* Puts the date, if there is one, before a time of day, in `room`. False: out of memory. */
static inline bool gpw_join_date(struct gpw_buffer *room, struct gpw_span date,
				 struct gpw_span *time)
{
	if (!date.n || time->n <= 2 || (time->p[1] != ':' && time->p[2] != ':'))
		return true;
	gpw_buffer_set(room, date);
	gpw_buffer_putc(room, ' ');
	gpw_buffer_add(room, *time);
	*time = gpw_buffer_span(room);
	return !room->failed;
}

/* The time in a line such as "=== 2026-09-21T14:13:20Z ===" or "sample=1790000000"; else empty. */
struct gpw_span gpw_time_in_line(struct gpw_span line);

/* Counts a line that is no sample. One that holds a time stamps the samples that follow. */
GPW_MUST_USE int gpw_log_skip_text(struct gpw_log *log, const struct gpw_line *line,
				   struct gpw_error *err);

/* After a zeroed stretch, which may have held a later one. */
static inline void gpw_log_lose_time_line(struct gpw_log *log)
{
	if (log->time_line.when == GPW_WHEN_KNOWN)
		log->time_line = (struct gpw_stamp){ .when = GPW_WHEN_BAD };
}

static inline void gpw_log_skip(struct gpw_log *log, enum gpw_skip why, uint64_t line)
{
	gpw_tally_add(&log->info->skipped[why], line);
}

/* Takes note of a line that gives no sample, if it looks as if it should. */
void gpw_log_weigh_line(struct gpw_log *log, const struct gpw_line *line);

/* True while the forms should give log->watch their unread cells. */
static inline bool gpw_log_is_watched(const struct gpw_log *log)
{
	return log->info->rows >= log->watch.from_row;
}

/* Gives the watch the sample just made, and reports the column that it may find. */
void gpw_log_watch_sample(struct gpw_log *log);

/* At the log's end, raises a doubt for each thing passed over that is not known to be harmless. */
void gpw_log_account(struct gpw_log *log);

/* Notes that a field is read from this name, unless it already is from another. */
void gpw_log_use_column(struct gpw_log *log, struct gpw_span name,
			const struct gpw_meaning *meaning);

/* Offers this name to --power-column, should the log turn out to have no known one. */
void gpw_log_suggest_power(struct gpw_log *log, struct gpw_span name);

/* Sets `out` to the pattern that fits this name and its like for other GPUs. */
void gpw_put_power_glob(struct gpw_buffer *out, struct gpw_span name);

/* Takes note of a name, if --power-column leaves it out and it may be a GPU's power. */
void gpw_log_note_sibling(struct gpw_log *log, struct gpw_span name,
			  const struct gpw_meaning *meaning);
/* At the log's end, doubts the total if one of those seems to be another GPU's. */
void gpw_log_check_siblings(struct gpw_log *log);

/* Makes log->sample. Returns 1 or -1. */
GPW_MUST_USE int gpw_log_emit(struct gpw_log *log, const struct gpw_record *record,
			      struct gpw_error *err);

/* True if the text is a power reading that ends in its unit, and so cannot have been cut. */
bool gpw_reading_is_whole(struct gpw_span text);

#endif

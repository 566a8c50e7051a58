/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From a table's row to samples: its time, its cells, and whether they are whole. */
#include "telemetry/prefix.h"
#include "telemetry/table.h"

#define FIRST_ROWS 3
#define LOST_GPU "Unable to determine the device handle for GPU"

/* Spreadsheets count days from 1900; no log's clock stays between these for a working day. */
static bool is_day_number(const struct gpw_stamp *stamp, struct gpw_span text)
{
	return stamp->when == GPW_WHEN_KNOWN && stamp->time.epoch_digits == 5 && text.n >= 10 &&
	       stamp->time.ns >= 42005 * GPW_NS_PER_S && stamp->time.ns < 51136 * GPW_NS_PER_S;
}

int gpw_table_read_stamp(struct gpw_log *log, struct table *t, const struct gpw_group *group,
			 struct gpw_error *err)
{
	struct gpw_span text = cell_of(t, group, GPW_FIELD_TIME);
	struct gpw_span date = cell_of(t, group, GPW_FIELD_DATE);
	const struct gpw_unit *unit = unit_of(t, group, GPW_FIELD_TIME);
	struct gpw_stamp *stamp = &t->record.stamp;

	if (group->column[GPW_FIELD_TIME] == GPW_NO_COLUMN) {
		*stamp = gpw_log_time_at(log, t->line.number);
		return 0;
	}
	if (!gpw_join_date(&t->date_and_time, date, &text))
		return gpw_fail_memory(err);
	if (gpw_log_read_time(log, text, unit, t->line.number, stamp, err) < 0)
		return -1;
	if (!log->info->rows && !unit && !t->layout.is_samples && is_day_number(stamp, text))
		return gpw_fail(err, GPW_E_AMBIGUOUS, log->info->source, t->line.number,
				"'%.*s' may be seconds or a spreadsheet's day number; save the "
				"column as dates with seconds, or name it time_s with --header",
				GPW_QUOTE(text));
	return 0;
}

/*
 * A sampler killed in mid-write can leave 75 where it meant 750. So the last cell of a line without
 * an end counts only if it is a reading that ends in its unit.
 */
static size_t whole_cells(const struct table *t, const struct gpw_group *group)
{
	size_t last = t->row.width - 1;

	if (t->line.ended || (last == group->column[GPW_FIELD_POWER] && !t->row.open_quote &&
			      gpw_reading_is_whole(gpw_row_cell(&t->row, last))))
		return t->row.width;
	return last;
}

static enum gpw_sample_status damage_of(const struct table *t, const struct gpw_group *group,
					size_t whole)
{
	static const enum gpw_field in_use[] = {
		GPW_FIELD_TIME, GPW_FIELD_DATE, GPW_FIELD_HOST,	 GPW_FIELD_GPU,
		GPW_FIELD_UUID, GPW_FIELD_XCP,	GPW_FIELD_POWER, GPW_FIELD_STATUS,
	};
	bool surplus = !gpw_row_is_empty_from(&t->row, t->layout.names.width);

	/* The cells after the zeros may be another row's. */
	if (gpw_span_holds_nul(t->line.text))
		return t->line.ended ? GPW_SAMPLE_MALFORMED : GPW_SAMPLE_TRUNCATED;
	if (t->line.ended)
		return surplus || t->row.width != t->width || t->row.open_quote
			       ? GPW_SAMPLE_MALFORMED
			       : GPW_SAMPLE_OK;
	for (size_t i = 0; i < GPW_COUNT(in_use); i++)
		if (group->column[in_use[i]] != GPW_NO_COLUMN && group->column[in_use[i]] >= whole)
			return GPW_SAMPLE_TRUNCATED;
	return surplus || t->row.width > t->width ? GPW_SAMPLE_TRUNCATED : GPW_SAMPLE_OK;
}

/* One bad time is damage; when the first rows all have one, the spelling is at fault. */
static void note_bad_times(struct gpw_log *log, struct table *t, const struct gpw_group *group)
{
	if (t->record.stamp.when != GPW_WHEN_BAD || t->layout.is_samples ||
	    t->bad_times != log->info->rows || ++t->bad_times != FIRST_ROWS)
		return;
	gpw_findings_add(
		&log->info->findings, GPW_CODE_times_unreadable,
		(struct gpw_site){ .source = log->info->source, .line = t->line.number },
		"the first rows have no date and time that can be read, but text such as '%.*s'",
		GPW_QUOTE(cell_of(t, group, GPW_FIELD_TIME)));
}

/* Few of the fields have a column, and the others stay absent from one row to the next. */
static inline uint32_t start_record(struct table *t, const struct gpw_group *group)
{
	struct gpw_record *r = &t->record;

	if (t->fields != group->fields) {
		t->fields = group->fields;
		memset(r->cell, 0, sizeof r->cell);
		memset((void *)r->unit, 0, sizeof r->unit);
	}
	r->cell[GPW_FIELD_GPU] = (struct gpw_span){ 0 };
	return group->fields & ~0U << GPW_FIELD_HOST;
}

/* A picked row is whole, and has every column. */
static void take_picked_cells(struct table *t, const struct gpw_group *group)
{
	const struct gpw_meaning *meanings = t->layout.meanings.v;
	const struct gpw_span *picked = t->row.picked;
	const uint8_t *place = t->row.place;
	struct gpw_record *r = &t->record;

	for (uint32_t fields = start_record(t, group); fields; fields &= fields - 1) {
		size_t field = (size_t)__builtin_ctz(fields);
		size_t column = group->column[field];

		r->cell[field] = picked[place[column] - 1];
		r->unit[field] = meanings[column].unit;
	}
	r->damage = GPW_SAMPLE_OK;
}

/* Returns how many of the row's cells are whole. */
GPW_NOINLINE static size_t take_cells(struct table *t, const struct gpw_group *group)
{
	struct gpw_record *r = &t->record;
	size_t whole = whole_cells(t, group);

	if (group->column[GPW_FIELD_TIME] != GPW_NO_COLUMN &&
	    group->column[GPW_FIELD_TIME] >= whole)
		r->stamp.when = GPW_WHEN_BAD;
	for (uint32_t fields = start_record(t, group); fields; fields &= fields - 1) {
		int field = __builtin_ctz(fields);
		size_t column = group->column[field];

		r->cell[field] =
			column < whole ? gpw_row_cell(&t->row, column) : (struct gpw_span){ 0 };
		r->unit[field] = t->layout.meanings.v[column].unit;
	}
	r->damage = damage_of(t, group, whole);
	return whole;
}

int gpw_table_emit_group(struct gpw_log *log, struct table *t, struct gpw_error *err)
{
	const struct gpw_group *group = &t->layout.groups.v[t->next_group];
	struct gpw_record *r = &t->record;
	size_t whole = t->width;

	if (t->next_group++ && gpw_table_read_stamp(log, t, group, err) < 0)
		return -1;
	if (t->row.picked)
		take_picked_cells(t, group);
	else
		whole = take_cells(t, group);
	if (r->damage && t->next_group == t->groups && gpw_span_holds_nul(t->line.text))
		gpw_log_lose_time_line(log);
	if (t->layout.spare_power < whole && !gpw_is_known_id(r->cell[GPW_FIELD_POWER]))
		r->cell[GPW_FIELD_POWER] = gpw_row_cell(&t->row, t->layout.spare_power);
	if (group->id[0])
		r->cell[GPW_FIELD_GPU] = gpw_span_of(group->id);
	r->line = t->line.number;
	t->last_stamp = r->stamp;
	note_bad_times(log, t, group);
	return gpw_log_emit(log, r, err);
}

bool gpw_table_tells_of_lost_gpu(const struct table *t)
{
	return t->line.text.p[0] == 'U' && t->layout.groups.n == 1 &&
	       gpw_span_starts_nocase(t->line.text, LOST_GPU);
}

/* The 1 of "GPU1: 0000:3B:00.0: Unknown Error". Older drivers give only the address. */
static struct gpw_span lost_index(struct gpw_span line)
{
	struct gpw_span rest = gpw_span_from(line, strlen(LOST_GPU));
	struct gpw_span word = { 0 };

	if (!gpw_span_next_word(&rest, &word))
		return word;
	word.n -= gpw_span_ends_nocase(word, ":");
	word.n = gpw_span_is_digits(word) ? word.n : 0;
	return word;
}

int gpw_table_emit_lost_gpu(struct gpw_log *log, struct table *t, struct gpw_error *err)
{
	bool has_time_column = t->layout.groups.v->column[GPW_FIELD_TIME] != GPW_NO_COLUMN;
	struct gpw_record r = { .stamp = has_time_column ? t->last_stamp
							 : gpw_log_time_at(log, t->line.number),
				.line = t->line.number };

	if (!log->prefix)
		r.cell[GPW_FIELD_HOST] = gpw_buffer_span(&log->host);
	r.cell[GPW_FIELD_GPU] = lost_index(t->line.text);
	return gpw_log_emit(log, &r, err);
}

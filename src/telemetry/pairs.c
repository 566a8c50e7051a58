/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A table with a row for each reading: a time, a GPU, the reading's name and its value. */
#include "telemetry/gather.h"
#include "telemetry/layout.h"
#include "telemetry/prefix.h"

struct columns {
	char delimiter;
	struct gpw_row names;
	size_t date, time, metric, value, unit;
	struct gpw_meaning time_meaning;
};

struct pairs {
	struct gpw_gather gather; /* first, so that take_line() can find the rest */
	struct columns columns;
	struct gpw_buffer header, date_and_time;
	struct gpw_row row;
};

static size_t find_column(const struct gpw_log *log, const struct gpw_row *names,
			  enum gpw_field field, struct gpw_meaning *best)
{
	size_t found = GPW_NO_COLUMN;

	for (size_t i = 0; i < names->width; i++) {
		struct gpw_meaning m = gpw_column_meaning(gpw_row_cell(names, i), log->options);

		if (m.field == field && (found == GPW_NO_COLUMN || m.rank < best->rank)) {
			found = i;
			*best = m;
		}
	}
	return found;
}

static bool read_header(const struct gpw_log *log, struct columns *c, struct gpw_span line)
{
	struct gpw_meaning m = { 0 };

	if (!gpw_span_holds_any(line, "val reading") || log->options->header)
		return false;
	c->delimiter = gpw_table_delimiter(line);
	if (c->delimiter == GPW_BLANKS)
		return false;
	gpw_csv_split_slowly(&c->names, line, c->delimiter);
	log->info->findings.failed |= c->names.failed;
	c->time = find_column(log, &c->names, GPW_FIELD_TIME, &c->time_meaning);
	c->date = find_column(log, &c->names, GPW_FIELD_DATE, &m);
	c->metric = find_column(log, &c->names, GPW_FIELD_METRIC, &m);
	c->value = find_column(log, &c->names, GPW_FIELD_VALUE, &m);
	c->unit = find_column(log, &c->names, GPW_FIELD_UNIT, &m);
	return c->metric != GPW_NO_COLUMN && c->value != GPW_NO_COLUMN &&
	       find_column(log, &c->names, GPW_FIELD_POWER, &m) == GPW_NO_COLUMN &&
	       (c->time != GPW_NO_COLUMN ||
		find_column(log, &c->names, GPW_FIELD_GPU, &m) != GPW_NO_COLUMN);
}

static bool pairs_probe(const struct gpw_log *log, struct gpw_span line)
{
	struct columns c = { 0 };
	bool is_header = read_header(log, &c, line);

	gpw_row_free(&c.names);
	return is_header;
}

static void take_header(struct gpw_log *log, struct pairs *p, const struct gpw_line *line)
{
	gpw_log_skip(log, GPW_SKIP_HEADER, line->number);
	gpw_buffer_set(&p->header, line->text);
	log->info->findings.failed |= p->header.failed;
	read_header(log, &p->columns, line->text);
	log->usual_mark = p->columns.delimiter == ',' ? '.' : '\0';
	if (p->columns.time != GPW_NO_COLUMN)
		gpw_log_use_column(log, gpw_row_cell(&p->columns.names, p->columns.time),
				   &p->columns.time_meaning);
}

static bool is_label(const struct columns *c, size_t i)
{
	return i != c->date && i != c->time && i != c->metric && i != c->value && i != c->unit;
}

/* The sample that a row ends is of that row's device. */
static void watch_row(struct gpw_log *log, const struct pairs *p)
{
	for (size_t i = 0; gpw_watch_wants(&log->watch, &log->sample) && i < p->row.width; i++)
		if (is_label(&p->columns, i))
			gpw_watch_cell(&log->watch, i, gpw_row_cell(&p->row, i));
	gpw_log_watch_sample(log);
}

static int take_row(struct gpw_log *log, struct pairs *p, const struct gpw_line *line,
		    struct gpw_error *err)
{
	const struct columns *c = &p->columns;
	struct gpw_span unit = gpw_row_cell(&p->row, c->unit);
	struct gpw_gathered_reading reading = {
		.value = gpw_row_cell(&p->row, c->value),
		.unit = gpw_unit_find(unit, p->gather.meaning.field),
		.stamp = gpw_log_time_at(log, line->number),
		.line = line->number,
		.damage = !line->ended			   ? GPW_SAMPLE_TRUNCATED
			  : gpw_span_holds_nul(line->text) ? GPW_SAMPLE_MALFORMED
							   : GPW_SAMPLE_OK,
	};

	/* A unit that is not one of power leaves no reading. */
	if (unit.n && !reading.unit && p->gather.meaning.field == GPW_FIELD_POWER)
		reading.value = gpw_span_of("");
	for (size_t i = 0; i < p->row.width; i++) {
		struct gpw_span name = gpw_row_cell(&c->names, i);

		if (is_label(c, i))
			gpw_gather_label(&p->gather, log, name, gpw_row_cell(&p->row, i));
	}

	struct gpw_span time = gpw_row_cell(&p->row, c->time);

	if (!gpw_join_date(&p->date_and_time, gpw_row_cell(&p->row, c->date), &time))
		return gpw_fail_memory(err);
	if (c->time != GPW_NO_COLUMN && gpw_log_read_time(log, time, c->time_meaning.unit,
							  line->number, &reading.stamp, err) < 0)
		return -1;

	int rc = gpw_gather_add(&p->gather, log, &reading, err);

	if (rc > 0 && gpw_log_is_watched(log))
		watch_row(log, p);
	return rc;
}

static int take_line(struct gpw_log *log, struct gpw_gather *g, const struct gpw_line *line,
		     struct gpw_error *err)
{
	struct pairs *p = (struct pairs *)g;

	if (!p->header.n || gpw_span_equal(line->text, gpw_buffer_span(&p->header))) {
		take_header(log, p, line);
		return 0;
	}
	if (gpw_csv_split(&p->row, line, p->columns.delimiter, log->info->source, err) < 0)
		return -1;
	gpw_gather_start(g);
	if (p->row.width == p->columns.names.width &&
	    gpw_gather_name(g, log, gpw_row_cell(&p->row, p->columns.metric)))
		return take_row(log, p, line, err);
	if (!gpw_starts_with_digit(gpw_row_cell(&p->row, p->columns.value)) &&
	    pairs_probe(log, line->text))
		take_header(log, p, line);
	else if (p->row.width != p->columns.names.width ||
		 gpw_starts_with_digit(gpw_row_cell(&p->row, p->columns.metric)))
		return gpw_log_skip_text(log, line, err);
	return 0;
}

static int pairs_next(struct gpw_log *log, struct gpw_error *err)
{
	return gpw_gather_lines(log->state, log, take_line, err);
}

static struct gpw_span pairs_column_name(const void *state, size_t column)
{
	return gpw_row_cell(&((const struct pairs *)state)->columns.names, column);
}

static void pairs_close(void *state)
{
	struct pairs *p = state;

	gpw_gather_close(&p->gather);
	gpw_row_free(&p->columns.names);
	gpw_row_free(&p->row);
	gpw_buffer_free(&p->header);
	gpw_buffer_free(&p->date_and_time);
}

const struct gpw_form gpw_pairs_form = {
	"name-value", pairs_probe, pairs_next, sizeof(struct pairs), pairs_close, pairs_column_name,
};

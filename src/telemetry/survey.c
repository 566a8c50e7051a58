/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/survey.h"

#include "base/limits.h"
#include "base/number.h"

#define WIDTH_ROWS 5
#define ID_ROWS 64
#define MOST_RIVALS 4
#define MOST_AHEAD_BYTES ((size_t)1 << 20)

struct survey {
	struct gpw_log *log;
	const struct gpw_layout *layout;
	size_t ahead;
	struct gpw_row row;
};

static int next_row(struct survey *s, struct gpw_error *err)
{
	struct gpw_line line;
	int rc = s->ahead < MOST_AHEAD_BYTES
			 ? gpw_input_peek_line(s->log->in, s->ahead, GPW_MAX_LINE_BYTES, &line, err)
			 : 0;

	if (rc <= 0 || !line.ended)
		return GPW_MIN(rc, 0);
	s->ahead += line.size;
	return gpw_table_split(&s->row, &line, s->layout, s->log->info->source, err) < 0 ? -1 : 1;
}

/* Headers, text and rows that hold only a time have fewer than two numbers. */
static bool seems_row(const struct gpw_row *row)
{
	size_t numbers = 0;

	for (size_t i = 0; i < row->width && numbers < 2; i++) {
		struct gpw_span cell = gpw_row_cell(row, i);

		numbers += cell.n && (gpw_is_digit(cell.p[0]) || gpw_is_digit(cell.p[cell.n - 1]));
	}
	return numbers == 2;
}

int gpw_survey_width(struct gpw_log *log, const struct gpw_layout *layout, size_t *width,
		     struct gpw_error *err)
{
	struct survey s = { .log = log, .layout = layout };
	size_t widths[WIDTH_ROWS];
	size_t rows = 0;
	size_t best = 0;
	int rc = 0;

	while (rows < WIDTH_ROWS && (rc = next_row(&s, err)) > 0)
		if (seems_row(&s.row))
			widths[rows++] = s.row.width;
	gpw_row_free(&s.row);
	*width = layout->named_width;
	for (size_t i = 0; i < rows; i++) {
		size_t votes = widths[i] == layout->named_width;

		for (size_t k = 0; k < rows; k++)
			votes += widths[k] == widths[i] ? 2 : 0;
		if (votes > best) {
			best = votes;
			*width = widths[i];
		}
	}
	return GPW_MIN(rc, 0);
}

static void learn_from(struct gpw_log *log, struct gpw_span cell)
{
	struct gpw_decimal d;
	struct gpw_time time;
	size_t n = gpw_decimal_scan(cell, 0, &d);

	if (n && !log->decimal_mark &&
	    (n == cell.n || gpw_unit_find(gpw_span_from(cell, n), GPW_FIELD_NONE)))
		log->decimal_mark = d.mark;
	if (!log->date_order && gpw_time_parse(cell, NULL, &time) == GPW_TIME_OK)
		log->date_order = time.order;
}

int gpw_survey_spelling(struct gpw_log *log, const struct gpw_layout *layout, struct gpw_error *err)
{
	struct survey s = { .log = log, .layout = layout };
	int rc;

	while ((rc = next_row(&s, err)) > 0)
		for (size_t i = 0; i < s.row.width; i++)
			learn_from(log, gpw_row_cell(&s.row, i));
	gpw_row_free(&s.row);
	return rc;
}

/* One column that might be the id: its first cells with their hosts, as numbers. */
struct rival {
	size_t column;
	size_t value[ID_ROWS];
};

/* After how many rows the values come round, as ids do and row counters do not; 0 if never. */
static size_t period_of(const struct rival *rival, size_t rows)
{
	for (size_t period = 1; period * 2 <= rows; period++) {
		size_t matches = 0;

		for (size_t i = period; i < rows; i++)
			matches += rival->value[i] == rival->value[i - period];
		/* A lost row spoils one round. */
		if (matches * 4 >= (rows - period) * 3)
			return period;
	}
	return 0;
}

static size_t count_values(const struct rival *rival, size_t rows)
{
	size_t count = 0;

	for (size_t i = 0; i < rows; i++) {
		size_t first = 0;

		while (rival->value[first] != rival->value[i])
			first++;
		count += first == i;
	}
	return count;
}

/* The number of GPUs that the column would give if it cycles through them; else 0. */
static size_t gpus_by(const struct rival *rival, size_t rows)
{
	size_t period = period_of(rival, rows);

	return period && count_values(rival, rows) <= period + 1
		       ? GPW_MIN(period, count_values(rival, rows))
		       : 0;
}

/* The id in use comes first. A UUID rivals only a name: two under one number may be partitions. */
static size_t find_rivals(const struct gpw_layout *layout, const struct gpw_row *row,
			  struct rival *rivals)
{
	size_t id = layout->groups.v[0].column[GPW_FIELD_GPU];
	struct gpw_span name = gpw_row_cell(&layout->names, id);
	bool is_number = gpw_span_is_digits(gpw_plain_gpu_id(gpw_row_cell(row, id)));
	size_t count = 0;

	if (layout->is_samples || layout->groups.v[0].id[0] ||
	    (id != GPW_NO_COLUMN && layout->meanings.v[id].is_named) || layout->groups.n != 1 ||
	    !(gpw_span_is_nocase(name, "gpu") || gpw_span_is_nocase(name, "card") ||
	      gpw_span_is_nocase(name, "device") || gpw_span_holds_nocase(name, "%")))
		return 0;
	rivals[count++].column = id;
	for (size_t i = 0; i < layout->meanings.n && count < MOST_RIVALS; i++) {
		enum gpw_field field = layout->meanings.v[i].field;

		if (i != id && (field == GPW_FIELD_GPU || (field == GPW_FIELD_UUID && !is_number)))
			rivals[count++].column = i;
	}
	return count;
}

bool gpw_id_has_rival(const struct gpw_layout *layout, const struct gpw_row *row)
{
	struct rival rivals[MOST_RIVALS];

	return find_rivals(layout, row, rivals) > 1;
}

static int read_rivals(struct survey *s, struct rival *rivals, size_t count, size_t *rows,
		       struct gpw_error *err)
{
	size_t host = s->layout->groups.v[0].column[GPW_FIELD_HOST];
	struct gpw_names values = { 0 };
	struct gpw_buffer value = { 0 };
	int rc = 1;

	for (*rows = 0; rc > 0 && *rows < ID_ROWS && (rc = next_row(s, err)) > 0;) {
		if (!seems_row(&s->row) ||
		    gpw_is_summary_label(gpw_row_cell(&s->row, rivals[0].column)))
			continue;
		for (size_t i = 0; i < count; i++) {
			gpw_buffer_set(&value, gpw_row_cell(&s->row, host));
			gpw_buffer_putc(&value, '\n');
			gpw_buffer_add(&value, gpw_row_cell(&s->row, rivals[i].column));
			rivals[i].value[*rows] = gpw_names_add(&values, gpw_buffer_span(&value));
			if (value.failed || rivals[i].value[*rows] == GPW_NO_NAME)
				rc = gpw_fail_memory(err);
		}
		++*rows;
	}
	gpw_names_free(&values);
	gpw_buffer_free(&value);
	return GPW_MIN(rc, 0);
}

int gpw_survey_id(struct gpw_log *log, struct gpw_layout *layout, const struct gpw_row *row,
		  struct gpw_error *err)
{
	struct survey s = { .log = log, .layout = layout };
	struct rival rivals[MOST_RIVALS] = { 0 };
	size_t count = find_rivals(layout, row, rivals);
	size_t rows;
	size_t best = 0;
	int rc = read_rivals(&s, rivals, count, &rows, err);

	gpw_row_free(&s.row);
	for (size_t i = 1; i < count; i++)
		if (gpus_by(&rivals[i], rows) > GPW_MAX(gpus_by(&rivals[best], rows), 1))
			best = i;
	if (rc < 0 || !best)
		return rc;
	layout->groups.v[0].column[GPW_FIELD_GPU] = rivals[best].column;
	log->info->columns[GPW_FIELD_GPU] =
		gpw_pool_span(&log->info->pool, gpw_row_cell(&layout->names, rivals[best].column));
	return 0;
}

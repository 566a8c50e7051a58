/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/survey.h"

#include "base/limits.h"
#include "base/number.h"

#define WIDTH_ROWS 5
#define MOST_AHEAD_BYTES ((size_t)1 << 20)

struct survey {
	struct gpw_log *log;
	char delimiter;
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
	return gpw_table_split(&s->row, &line, s->delimiter, s->log->info->source, err) < 0 ? -1
											    : 1;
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
	struct survey s = { .log = log, .delimiter = layout->delimiter };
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
	    (n == cell.n || gpw_unit_find(gpw_span_from(cell, n), GPW_ROLE_NONE)))
		log->decimal_mark = d.mark;
	if (!log->date_order && gpw_time_parse(cell, NULL, &time) == GPW_TIME_OK)
		log->date_order = time.order;
}

int gpw_survey_spelling(struct gpw_log *log, const struct gpw_layout *layout, struct gpw_error *err)
{
	struct survey s = { .log = log, .delimiter = layout->delimiter };
	int rc;

	while ((rc = next_row(&s, err)) > 0)
		for (size_t i = 0; i < s.row.width; i++)
			learn_from(log, gpw_row_cell(&s.row, i));
	gpw_row_free(&s.row);
	return rc;
}

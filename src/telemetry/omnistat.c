/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Omnistat's CSV export, a data frame with a column for each series. Its header has a row for the
 * metric and one for each label, and then the row "timestamp,,,".
 */
#include "io/csv.h"
#include "telemetry/gather.h"

#define MOST_HEADER_ROWS 8

struct export
{
	struct gpw_gather gather;
	struct gpw_row header[MOST_HEADER_ROWS], row;
	size_t header_rows;
	bool in_header;
	char delimiter;

	struct gpw_line line;
	struct gpw_stamp stamp;
	size_t column; /* the next of the row; 0 if there is no row */
};

static bool opens_header(struct gpw_span line)
{
	const size_t n = strlen("metric");

	return gpw_span_starts_nocase(line, "metric") && line.n > n && line.p[n] &&
	       strchr(",;\t", line.p[n]) &&
	       gpw_span_starts_nocase(gpw_span_from(line, n + 1), "rocm_");
}

static bool omnistat_probe(const struct gpw_log *log, struct gpw_span line)
{
	(void)log;
	return opens_header(line);
}

static int take_header(struct gpw_log *log, struct export *e, struct gpw_error *err)
{
	struct gpw_row *row = &e->header[e->header_rows++];

	gpw_log_skip(log, GPW_SKIP_HEADER, e->line.number);
	gpw_csv_split_slowly(row, e->line.text, e->delimiter);
	if (gpw_row_check(row, log->info->source, e->line.number, err) < 0)
		return -1;
	e->in_header = e->header_rows < MOST_HEADER_ROWS;
	return 0;
}

static int take_line(struct gpw_log *log, struct export *e, struct gpw_error *err)
{
	struct gpw_span text = e->line.text;

	if (opens_header(text)) {
		e->header_rows = 0;
		e->in_header = true;
		e->delimiter = text.p[strlen("metric")];
	}
	if (e->in_header && text.n && !gpw_starts_with_digit(text))
		return take_header(log, e, err);
	if (!gpw_starts_with_digit(text) || !memchr(text.p, e->delimiter, text.n))
		return gpw_log_skip_text(log, &e->line, err);
	e->in_header = false;
	e->column = 1;
	log->info->columns[GPW_FIELD_TIME] = "timestamp";
	log->usual_mark = e->delimiter == ',' ? '.' : '\0';
	if (gpw_csv_split(&e->row, &e->line, e->delimiter, log->info->source, err) < 0)
		return -1;
	return gpw_log_read_time(log, gpw_row_cell(&e->row, 0), NULL, e->line.number, &e->stamp,
				 err);
}

static int take_cell(struct gpw_log *log, struct export *e, size_t column, struct gpw_error *err)
{
	struct gpw_gathered_reading reading = { .value = gpw_row_cell(&e->row, column),
						.stamp = e->stamp,
						.line = e->line.number };

	gpw_gather_start(&e->gather);
	if (!gpw_gather_name(&e->gather, log, gpw_row_cell(&e->header[0], column)))
		return 0;
	for (size_t i = 1; i < e->header_rows; i++)
		gpw_gather_label(&e->gather, log, gpw_row_cell(&e->header[i], 0),
				 gpw_row_cell(&e->header[i], column));
	if (!e->line.ended && column + 1 >= e->row.width)
		reading.damage = GPW_SAMPLE_TRUNCATED;
	else if ((e->line.ended && e->row.width != e->header[0].width) ||
		 gpw_span_holds_nul(e->line.text))
		reading.damage = GPW_SAMPLE_MALFORMED;
	/* The frame has a row for every instant of any node, and is empty where a node has none. */
	else if (!reading.value.n)
		reading.is_absent = true;
	if (!reading.value.p)
		reading.value = gpw_span_of("");
	return gpw_gather_add(&e->gather, log, &reading, err);
}

static int omnistat_next(struct gpw_log *log, struct gpw_error *err)
{
	struct export *e = log->state;
	int rc = 0;

	e->gather.needs_id = true;
	while (rc == 0) {
		if (e->column && e->column < e->header[0].width) {
			rc = take_cell(log, e, e->column++, err);
			continue;
		}
		e->column = 0;
		rc = gpw_input_line(log->in, &e->line, err);
		if (rc == 0)
			return gpw_gather_flush(&e->gather, log, err);
		rc = rc < 0 ? -1 : take_line(log, e, err);
	}
	return rc;
}

static void omnistat_close(void *state)
{
	struct export *e = state;

	gpw_gather_close(&e->gather);
	for (size_t i = 0; i < MOST_HEADER_ROWS; i++)
		gpw_row_free(&e->header[i]);
	gpw_row_free(&e->row);
}

const struct gpw_form gpw_omnistat_form = {
	"omnistat", omnistat_probe, omnistat_next, sizeof(struct export), omnistat_close, NULL,
};

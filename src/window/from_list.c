/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The file of --windows: name,start,end. */
#include "io/csv.h"
#include "window/plan.h"

#define MOST_WINDOWS 1000000
#define MOST_NAME_BYTES 256

enum column {
	NAME,
	START,
	END,
	COLUMNS
};

struct reading {
	struct gpw_plan *plan;
	struct gpw_window *shared;
	struct gpw_input *in;
	struct gpw_row row;
	char delimiter; /* 0 until the header or the first row */
	size_t column[COLUMNS];
	size_t width;
};

static bool take_header(struct reading *r)
{
	static const char *const names[COLUMNS] = { "name", "start", "end" };
	size_t found = 0;
	size_t column[COLUMNS];

	for (size_t role = 0; role < COLUMNS; role++) {
		column[role] = 0;
		while (column[role] < r->row.width &&
		       !gpw_span_is_nocase(gpw_span_trim(gpw_row_cell(&r->row, column[role])),
					   names[role]))
			column[role]++;
		found += column[role] < r->row.width;
	}
	if (found == COLUMNS) {
		memcpy(r->column, column, sizeof column);
		r->width = r->row.width;
	}
	return found == COLUMNS;
}

static int take_edge(struct reading *r, enum column which, int64_t *ns, struct gpw_error *err)
{
	int rc = gpw_window_parse_edge(r->shared, which == START ? "start" : "end",
				       gpw_row_cell(&r->row, r->column[which]), &r->plan->options,
				       ns, err);

	return rc < 0 ? gpw_fail(err, err->status, r->in->name, r->in->line, "%s", err->text) : 0;
}

static int take_row(struct reading *r, struct gpw_error *err)
{
	struct gpw_span name =
		gpw_span_trim(gpw_csv_unguard(gpw_row_cell(&r->row, r->column[NAME])));
	struct gpw_named_span named;

	if (r->row.open_quote || !gpw_row_is_empty_from(&r->row, r->width) ||
	    name.n > MOST_NAME_BYTES)
		return gpw_fail(err, GPW_E_USAGE, r->in->name, r->in->line,
				"this is not a row of name,start,end with a name of up to 256 "
				"bytes; quote a cell that holds the delimiter");
	if (r->plan->spans.n == MOST_WINDOWS)
		return gpw_fail(
			err, GPW_E_LIMIT, r->in->name, r->in->line,
			"there are more windows than the limit of a million; split the file");
	if (take_edge(r, START, &named.span.start_ns, err) < 0 ||
	    take_edge(r, END, &named.span.end_ns, err) < 0)
		return -1;
	if (named.span.end_ns <= named.span.start_ns)
		return gpw_fail(
			err, GPW_E_USAGE, r->in->name, r->in->line,
			"the end is not after the start; check their order and their zones");
	named.name = gpw_pool_span(&r->shared->findings.pool, name);
	return gpw_append(&r->plan->spans, named) ? 0 : gpw_fail_memory(err);
}

static bool has_digit(struct gpw_span text)
{
	for (size_t i = 0; i < text.n; i++)
		if (gpw_is_digit(text.p[i]))
			return true;
	return false;
}

/* "#1" is a name. */
static bool is_comment(struct gpw_span line)
{
	return gpw_span_starts_nocase(line, "#") && !(line.n > 1 && gpw_is_digit(line.p[1]));
}

/* A first row whose times are misspelt is no title, and must be refused like any other. */
static bool is_title(const struct reading *r)
{
	struct gpw_time time;

	return !r->delimiter &&
	       !(has_digit(gpw_row_cell(&r->row, START)) &&
		 has_digit(gpw_row_cell(&r->row, END))) &&
	       gpw_time_parse(gpw_row_cell(&r->row, START), NULL, &time) == GPW_TIME_NONE &&
	       gpw_time_parse(gpw_row_cell(&r->row, END), NULL, &time) == GPW_TIME_NONE;
}

static int read_rows(struct reading *r, struct gpw_error *err)
{
	struct gpw_line line;
	int rc;

	while ((rc = gpw_input_line(r->in, &line, err)) > 0) {
		char delimiter = (char)(r->delimiter ? r->delimiter : gpw_csv_delimiter(line.text));

		if (gpw_csv_split(&r->row, &line, delimiter, r->in->name, err) < 0)
			return -1;
		if (gpw_row_is_empty_from(&r->row, 0) || is_comment(line.text))
			continue;

		bool is_header = take_header(r);

		if (!is_header && is_title(r))
			continue;
		r->delimiter = delimiter;
		if (!is_header && take_row(r, err) < 0)
			return -1;
	}
	if (rc == 0 && !r->plan->spans.n)
		return gpw_fail(err, GPW_E_USAGE, r->in->name, 0,
				"it lists no window; give rows of name,start,end");
	return rc;
}

int gpw_plan_read_spans(struct gpw_plan *plan, struct gpw_window *shared, struct gpw_error *err)
{
	struct reading r = { plan, shared, .column = { NAME, START, END }, .width = COLUMNS };
	int rc = gpw_input_open(&r.in, plan->options.windows, err);

	if (rc == 0)
		rc = read_rows(&r, err);
	gpw_input_close(r.in);
	gpw_row_free(&r.row);
	return rc;
}

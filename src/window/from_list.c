/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The file of --windows: name,start,end. */
#include "io/sheet.h"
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
	struct gpw_sheet sheet; /* settled by the header or the first row */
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
		while (column[role] < r->sheet.row.width &&
		       !gpw_span_is_nocase(gpw_span_trim(gpw_row_cell(&r->sheet.row, column[role])),
					   names[role]))
			column[role]++;
		found += column[role] < r->sheet.row.width;
	}
	if (found == COLUMNS) {
		memcpy(r->column, column, sizeof column);
		r->width = r->sheet.row.width;
	}
	return found == COLUMNS;
}

static int take_edge(struct reading *r, enum column which, int64_t *ns, struct gpw_error *err)
{
	int rc = gpw_window_parse_edge(r->shared, which == START ? "start" : "end",
				       gpw_row_cell(&r->sheet.row, r->column[which]),
				       r->plan->options, ns, err);

	return rc < 0 ? gpw_fail(err, err->status, r->sheet.in->name, r->sheet.in->line, "%s",
				 err->text)
		      : 0;
}

static int take_row(struct reading *r, struct gpw_error *err)
{
	struct gpw_span name =
		gpw_span_trim(gpw_csv_unguard(gpw_row_cell(&r->sheet.row, r->column[NAME])));
	struct gpw_named_span named;

	if (r->sheet.row.open_quote || !gpw_row_is_empty_from(&r->sheet.row, r->width) ||
	    name.n > MOST_NAME_BYTES)
		return gpw_fail(err, GPW_E_USAGE, r->sheet.in->name, r->sheet.in->line,
				"this is not a row of name,start,end with a name of up to 256 "
				"bytes; quote a cell that holds the delimiter");
	if (r->plan->spans.n == MOST_WINDOWS)
		return gpw_fail(
			err, GPW_E_LIMIT, r->sheet.in->name, r->sheet.in->line,
			"there are more windows than the limit of a million; split the file");
	if (take_edge(r, START, &named.span.start_ns, err) < 0 ||
	    take_edge(r, END, &named.span.end_ns, err) < 0)
		return -1;
	if (named.span.end_ns <= named.span.start_ns)
		return gpw_fail(
			err, GPW_E_USAGE, r->sheet.in->name, r->sheet.in->line,
			"the end is not after the start; check their order and their zones");
	named.name = gpw_pool_span(&r->shared->pool, name);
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

	return !r->sheet.is_settled &&
	       !(has_digit(gpw_row_cell(&r->sheet.row, START)) &&
		 has_digit(gpw_row_cell(&r->sheet.row, END))) &&
	       gpw_time_parse(gpw_row_cell(&r->sheet.row, START), NULL, &time) == GPW_TIME_NONE &&
	       gpw_time_parse(gpw_row_cell(&r->sheet.row, END), NULL, &time) == GPW_TIME_NONE;
}

static int read_rows(struct reading *r, struct gpw_error *err)
{
	int rc;

	while ((rc = gpw_sheet_next(&r->sheet, err)) > 0) {
		if (is_comment(r->sheet.line.text))
			continue;

		bool is_header = take_header(r);

		if (!is_header && is_title(r))
			continue;
		gpw_sheet_settle(&r->sheet);
		if (!is_header && take_row(r, err) < 0)
			return -1;
	}
	if (rc == 0 && !r->plan->spans.n)
		return gpw_fail(err, GPW_E_USAGE, r->sheet.in->name, 0,
				"it lists no window; give rows of name,start,end");
	return rc;
}

int gpw_plan_read_spans(struct gpw_plan *plan, struct gpw_file list, struct gpw_window *shared,
			struct gpw_error *err)
{
	struct reading r = { plan, shared, .sheet.keeps_comments = true,
			     .column = { NAME, START, END }, .width = COLUMNS };
	int rc = gpw_sheet_open(&r.sheet, list, err);

	if (rc == 0)
		rc = read_rows(&r, err);
	gpw_sheet_close(&r.sheet);
	return rc;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The file of --windows: name,start,end; or, under a header, those, work and labels. */
#include <math.h>

#include "base/number.h"
#include "io/sheet.h"
#include "window/plan.h"

#define MOST_WINDOWS 1000000
#define MOST_NAME_BYTES 256

enum column {
	NAME,
	START,
	END,
	WORK,
	COLUMNS
};

struct reading {
	struct gpw_plan *plan;
	struct gpw_window *shared;
	struct gpw_sheet sheet; /* settled by the header or the first row */
	size_t column[COLUMNS]; /* SIZE_MAX for one that is absent */
	size_t width;
	size_t least_work_bytes;       /* in the rows so far */
	struct gpw_strings label_keys; /* by column; NULL for one that is no label */
};

static struct gpw_span text_at(const struct reading *r, size_t column)
{
	return gpw_span_trim(gpw_csv_unguard(gpw_row_cell(&r->sheet.row, column)));
}

static size_t find_column(const struct reading *r, const char *name)
{
	for (size_t i = 0; i < r->sheet.row.width; i++)
		if (gpw_span_is_nocase(text_at(r, i), name))
			return i;
	return SIZE_MAX;
}

static bool is_header(const struct reading *r)
{
	return find_column(r, "start") != SIZE_MAX && find_column(r, "end") != SIZE_MAX;
}

static int take_header(struct reading *r, struct gpw_error *err)
{
	static const char *const names[COLUMNS] = { "name", "start", "end", "work" };

	r->width = r->sheet.row.width;
	r->label_keys.n = 0;
	for (size_t i = 0; i < r->width; i++) {
		const char *key = gpw_pool_span(&r->shared->pool, text_at(r, i));

		/* pandas and R write their row numbers under an empty heading. */
		if (!gpw_append(&r->label_keys, *key ? key : NULL))
			return gpw_fail_memory(err);
		if (*key && find_column(r, key) < i)
			return gpw_fail(err, GPW_E_USAGE, r->sheet.in->name, r->sheet.in->line,
					"two columns are named '%.60s'; rename or remove one", key);
	}
	for (enum column which = 0; which < COLUMNS; which++) {
		r->column[which] = find_column(r, names[which]);
		if (r->column[which] != SIZE_MAX)
			r->label_keys.v[r->column[which]] = NULL;
	}
	/* Under another heading, such as "phase", the name has the usual first place. */
	if (r->column[NAME] == SIZE_MAX && r->column[START] == 1 && r->label_keys.v[0])
		r->column[NAME] = 0;
	return 0;
}

static int take_work(struct reading *r, double *work, struct gpw_error *err)
{
	struct gpw_span text = text_at(r, r->column[WORK]);
	char mark = "\0.,"[r->plan->options->decimal_mark];
	struct gpw_decimal number;

	if (!text.n)
		return 0;

	/* Many an editor leaves out the last line end, so that alone shows no cut. */
	if (!r->sheet.line.ended && r->column[WORK] + 1 == r->sheet.row.width &&
	    text.n < r->least_work_bytes)
		return gpw_fail(err, GPW_E_USAGE, r->sheet.in->name, r->sheet.in->line,
				"the file ends in the work, '%.*s', which may be cut; if it is "
				"whole, end the line with a newline",
				GPW_QUOTE(text));
	r->least_work_bytes = r->least_work_bytes ? GPW_MIN(r->least_work_bytes, text.n) : text.n;

	bool is_number = gpw_decimal_scan(text, mark, &number) == text.n;

	*work = is_number ? gpw_decimal_double(&number, 0) : 0;
	if (!(*work > 0) || !isfinite(*work))
		return gpw_fail(err, GPW_E_USAGE, r->sheet.in->name, r->sheet.in->line,
				"the work, '%.*s', is not a positive number; give a bare one, and "
				"its unit with --work-unit",
				GPW_QUOTE(text));
	if (number.doubtful && !mark)
		return gpw_fail(err, GPW_E_USAGE, r->sheet.in->name, r->sheet.in->line,
				"the work, '%.*s', may have decimals or thousands; give "
				"--decimal-mark point or comma",
				GPW_QUOTE(text));
	return 0;
}

static bool is_given(const struct gpw_options *options, const char *key)
{
	gpw_each (label, &options->labels)
		if (strncmp(*label, key, strlen(key)) == 0 && (*label)[strlen(key)] == '=')
			return true;
	return false;
}

/* True if the run has the label already. One from its path must agree with the row. */
static bool is_settled(struct reading *r, const char *key, struct gpw_span value)
{
	gpw_each (label, &r->shared->labels) {
		if (strcmp(label->key, key) != 0)
			continue;
		if (!gpw_span_is_nocase(value, label->value) && !is_given(r->plan->options, key))
			gpw_findings_add(&r->shared->findings, GPW_CODE_label_contradicted,
					 (struct gpw_site){ .source = r->sheet.in->name,
							    .line = r->sheet.in->line },
					 "the path says that %s is %s, and this row says %.*s", key,
					 label->value, GPW_QUOTE(value));
		return true;
	}
	return false;
}

/* The run's own labels, then the row's; so --label outranks a column. */
static bool take_labels(struct reading *r, struct gpw_named_span *named)
{
	struct gpw_plan *plan = r->plan;
	bool ok = true;

	named->first_label = plan->labels.n;
	for (size_t i = 0; ok && i < r->label_keys.n; i++) {
		struct gpw_label label = { r->label_keys.v[i], NULL };

		if (!label.key || !text_at(r, i).n || is_settled(r, label.key, text_at(r, i)))
			continue;
		if (plan->labels.n == named->first_label)
			gpw_each (shared, &r->shared->labels)
				ok = ok && gpw_append(&plan->labels, *shared);
		label.value = gpw_pool_span(&r->shared->pool, text_at(r, i));
		ok = ok && gpw_append(&plan->labels, label);
	}
	named->labels = plan->labels.n - named->first_label;
	return ok;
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
	struct gpw_span name = text_at(r, r->column[NAME]);
	struct gpw_named_span named = { 0 };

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
	    take_edge(r, END, &named.span.end_ns, err) < 0 || take_work(r, &named.work, err) < 0)
		return -1;
	if (named.span.end_ns <= named.span.start_ns)
		return gpw_fail(
			err, GPW_E_USAGE, r->sheet.in->name, r->sheet.in->line,
			"the end is not after the start; check their order and their zones");
	named.name = r->column[NAME] == SIZE_MAX
			     ? gpw_pool_printf(&r->shared->pool, "%zu", r->plan->spans.n + 1)
			     : gpw_pool_span(&r->shared->pool, name);
	return take_labels(r, &named) && gpw_append(&r->plan->spans, named) &&
			       !r->shared->pool.failed
		       ? 0
		       : gpw_fail_memory(err);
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

		if (!is_header(r) && is_title(r))
			continue;
		gpw_sheet_settle(&r->sheet);
		if ((is_header(r) ? take_header(r, err) : take_row(r, err)) < 0)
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
			     .column = { NAME, START, END, SIZE_MAX }, .width = WORK };
	int rc = gpw_sheet_open(&r.sheet, list, err);

	if (rc == 0)
		rc = read_rows(&r, err);
	gpw_sheet_close(&r.sheet);
	free((void *)r.label_keys.v);
	return rc;
}

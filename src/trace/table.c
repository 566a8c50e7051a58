/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "trace/table.h"

#include "base/number.h"

/* Above this, a number that has been through a double has lost its last digits. */
#define EXACT_IN_DOUBLE (INT64_C(1) << 53)
#define MOST_LINES_IN_NAME 1000
/* Each line that may end a name is another try at the whole row, which must not take for ever. */
#define MOST_TRIES 32

static char fold(char c)
{
	return (char)(c == ' ' ? '_' : gpw_lower(c));
}

static bool is_named(struct gpw_span cell, struct gpw_span name)
{
	size_t i = 0;

	while (cell.n == name.n && i < name.n && fold(cell.p[i]) == fold(name.p[i]))
		i++;
	return cell.n == name.n && i == name.n;
}

size_t gpw_header_find(const struct gpw_row *header, struct gpw_span name)
{
	for (size_t i = 0; name.n && i < header->width; i++)
		if (is_named(gpw_span_trim(gpw_row_cell(header, i)), name))
			return i;
	return GPW_NO_COLUMN;
}

bool gpw_header_has_all(const struct gpw_row *header, const char *names)
{
	struct gpw_span rest = gpw_span_of(names);
	struct gpw_span name;

	while (gpw_span_next_item(&rest, ',', &name))
		if (gpw_header_find(header, name) == GPW_NO_COLUMN)
			return false;
	return true;
}

static void pick_columns(struct gpw_trace_file *file)
{
	const struct gpw_trace_table *t = file->state;
	struct gpw_picks picks = { .delimiter = t->delimiter,
				   .width = t->width,
				   .recurring = t->columns[GPW_TRACE_NAME] + 1 };
	bool is_bare = file->is_summarised && file->form->steady;

	for (size_t i = 0; i < (is_bare ? GPW_TRACE_BARE_COLUMNS : GPW_TRACE_COLUMNS); i++)
		gpw_picks_add(&picks, t->columns[i]);
	gpw_input_pick(file->in, &picks);
}

int gpw_trace_table_open(struct gpw_trace_file *file, const struct gpw_trace_layout *layout,
			 struct gpw_error *err)
{
	struct gpw_trace_table *t = file->state;
	struct gpw_line line = { 0 };

	if (gpw_input_line(file->in, &line, err) < 0)
		return -1;
	if (gpw_span_holds_nul(line.text))
		return gpw_trace_fail_nul(file->in->name, line.number, err);
	if (!line.ended)
		return gpw_fail(err, GPW_E_DAMAGED, file->in->name, line.number,
				"the file is cut short in its header, and has no kernels; copy it "
				"again, or record again if the profiler died");
	t->layout = layout;
	t->delimiter = gpw_csv_delimiter(line.text);
	gpw_buffer_set(&t->header, line.text);
	if (t->header.failed)
		return gpw_fail_memory(err);
	if (gpw_csv_split(&t->row, &line, t->delimiter, file->in->name, err) < 0)
		return -1;
	t->width = t->row.width;
	for (size_t i = 0; i < GPW_TRACE_COLUMNS; i++) {
		t->columns[i] = gpw_header_find(&t->row, gpw_span_of(layout->names[i]));
		if (t->columns[i] == GPW_NO_COLUMN && (i == GPW_TRACE_START || i == GPW_TRACE_END))
			return gpw_fail(err, GPW_E_FORMAT, file->in->name, line.number,
					"this %s file has no times (no column %s), as from a "
					"counter-only run; record with rocprofv3 --kernel-trace or "
					"rocprof --timestamp on",
					file->form->name, layout->names[i]);
	}
	return 0;
}

void gpw_trace_table_close(struct gpw_trace_file *file)
{
	struct gpw_trace_table *t = file->state;

	gpw_row_free(&t->row);
	gpw_buffer_free(&t->header);
	gpw_buffer_free(&t->joined);
	gpw_buffer_free(&t->rest);
	gpw_buffer_free(&t->undoubled);
}

/* What lies between the cells before the name and those after it, which hold no delimiter. */
static struct gpw_span name_by_position(const struct gpw_trace_table *t, struct gpw_span text)
{
	size_t column = t->columns[GPW_TRACE_NAME];

	for (size_t i = 0; i < t->width; i++) {
		if (i == column)
			continue;

		const char *found = i < column ? memchr(text.p, t->delimiter, text.n)
					       : memrchr(text.p, t->delimiter, text.n);

		if (!found)
			return (struct gpw_span){ 0 };
		if (i < column)
			text = gpw_span_from(text, (size_t)(found - text.p) + 1);
		else
			text.n = (size_t)(found - text.p);
	}
	return gpw_span_trim(text);
}

/* A file that was converted or saved again has every quote doubled; rocprofv3's own has not. */
static struct gpw_span undouble(struct gpw_buffer *out, struct gpw_span name)
{
	gpw_buffer_cut(out, 0);
	for (size_t i = 0; i < name.n; i++) {
		if (name.p[i] == '"' && (++i == name.n || name.p[i] != '"'))
			return name;
		gpw_buffer_putc(out, name.p[i]);
	}
	return gpw_buffer_span(out);
}

/* A row that was cut or lost its newline, with the next one after it, looks like one long name. */
static bool holds_row_start(const struct gpw_trace_table *t, struct gpw_span row,
			    struct gpw_span name)
{
	const char *end = memchr(row.p, t->delimiter, (size_t)(name.p - row.p));

	return end && end > row.p && !gpw_is_digit(row.p[0]) &&
	       memmem(name.p, name.n, row.p, (size_t)(end - row.p) + 1);
}

/* The splits give 1 if the text is a whole row, and 0 if it is not. */
static int split_around_name(struct gpw_trace_file *file, struct gpw_line line,
			     struct gpw_error *err)
{
	struct gpw_trace_table *t = file->state;
	struct gpw_span name = name_by_position(t, line.text);

	if (name.n < 2 || name.p[0] != '"' || name.p[name.n - 1] != '"' ||
	    holds_row_start(t, line.text, name))
		return 0;

	size_t before = (size_t)(name.p - line.text.p);

	gpw_buffer_set(&t->rest, (struct gpw_span){ line.text.p, before });
	gpw_buffer_add(&t->rest, gpw_span_from(line.text, before + name.n));
	t->name = undouble(&t->undoubled, (struct gpw_span){ name.p + 1, name.n - 2 });
	if (t->rest.failed || t->undoubled.failed)
		return gpw_fail_memory(err);
	line.text = gpw_buffer_span(&t->rest);
	if (gpw_csv_split(&t->row, &line, t->delimiter, file->in->name, err) < 0)
		return -1;
	return t->row.width == t->width;
}

static int split_plainly(struct gpw_trace_file *file, const struct gpw_line *line,
			 struct gpw_error *err)
{
	struct gpw_trace_table *t = file->state;

	if (gpw_csv_split(&t->row, line, t->delimiter, file->in->name, err) < 0)
		return -1;
	t->name = gpw_row_cell(&t->row, t->columns[GPW_TRACE_NAME]);
	return t->row.width >= t->width && !t->row.open_quote &&
	       gpw_row_is_empty_from(&t->row, t->width);
}

static int split(struct gpw_trace_file *file, const struct gpw_line *line, struct gpw_error *err)
{
	struct gpw_trace_table *t = file->state;

	if (gpw_span_holds_nul(line->text))
		return gpw_trace_fail_nul(file->in->name, line->number, err);

	int rc = split_plainly(file, line, err);

	if (rc < 0 || !t->layout->bare_quotes || (rc && t->row.scanned))
		return rc;
	rc = split_around_name(file, *line, err);
	return rc ? rc : split_plainly(file, line, err);
}

static int fail_row(const struct gpw_trace_file *file, uint64_t line, bool is_last,
		    struct gpw_error *err)
{
	const struct gpw_trace_table *t = file->state;

	if (is_last)
		return gpw_fail(err, GPW_E_DAMAGED, file->in->name, line,
				"the file is cut short in this row; copy it again, or record again "
				"if the profiler died");
	return gpw_fail(err, GPW_E_DAMAGED, file->in->name, line,
			"the row does not have the header's %zu cells, so it is cut or damaged; "
			"give each process its own output name, such as -o %%pid%%",
			t->width);
}

/* With bare quotes, only a row that ends in a cell after the name tells that the name has ended. */
static bool may_go_on(const struct gpw_trace_table *t, struct gpw_span text)
{
	return t->layout->bare_quotes ? memchr(text.p, '"', text.n) != NULL : t->row.open_quote;
}

/* The line that ends a name has its closing quote, and the cells that follow it. */
static bool may_end_name(const struct gpw_trace_table *t, struct gpw_span text)
{
	const char *quote = memchr(text.p, '"', text.n);
	size_t cells = GPW_MIN(t->columns[GPW_TRACE_NAME], t->width) + 1;

	for (const char *p = quote; p && p < text.p + text.n; p++)
		cells += *p == t->delimiter;
	return quote && cells >= t->width;
}

/* Adds lines to a row whose name holds newlines, until it is whole. */
static int join_lines(struct gpw_trace_file *file, struct gpw_line line, struct gpw_error *err)
{
	struct gpw_trace_table *t = file->state;
	struct gpw_line all = { .number = line.number };

	gpw_buffer_set(&t->joined, (struct gpw_span){ line.text.p, line.size });
	for (int lines = 1, tries = 0; t->joined.n <= GPW_MAX_KERNEL_NAME_BYTES; lines++) {
		int rc = gpw_input_line(file->in, &line, err);

		if (rc <= 0)
			return rc < 0 ? -1 : fail_row(file, all.number, true, err);
		/* A whole row is no part of a name: the one before it was cut. */
		rc = split_plainly(file, &line, err);
		if (rc < 0)
			return -1;
		if ((rc && t->row.scanned) || lines == MOST_LINES_IN_NAME || tries == MOST_TRIES)
			return fail_row(file, all.number, false, err);
		gpw_buffer_add(&t->joined, (struct gpw_span){ line.text.p, line.size });
		if (t->joined.failed)
			return gpw_fail_memory(err);
		t->ended = line.ended;
		all.text = (struct gpw_span){ t->joined.p, t->joined.n - line.size + line.text.n };
		if (!may_end_name(t, line.text))
			continue;
		tries++;
		rc = split(file, &all, err);
		if (rc != 0)
			return rc;
	}
	return gpw_trace_fail_long_name(file->in->name, all.number, err);
}

/* Files that were joined end to end repeat their header. */
static bool is_filler(const struct gpw_trace_table *t, struct gpw_span text)
{
	size_t i = 0;

	while (i < text.n && (gpw_is_blank(text.p[i]) || text.p[i] == t->delimiter))
		i++;
	return i == text.n || gpw_span_equal(text, gpw_buffer_span(&t->header));
}

/* Nearly every line. Neither a header nor a filler has a number for its start. */
static bool take_picked(struct gpw_trace_file *file, const struct gpw_line *line)
{
	struct gpw_trace_table *t = file->state;

	if (!line->picked)
		return false;
	gpw_row_pick(&t->row, file->in, line);
	t->name_tag = line->tag;
	t->name = gpw_row_cell(&t->row, t->columns[GPW_TRACE_NAME]);
	return gpw_starts_with_digit(gpw_row_cell(&t->row, t->columns[GPW_TRACE_START]));
}

static int next_row(struct gpw_trace_file *file, uint64_t *number, struct gpw_error *err)
{
	struct gpw_trace_table *t = file->state;
	struct gpw_line line;
	int rc;

	if (!file->in->picks.delimiter)
		pick_columns(file);
	do {
		rc = gpw_input_line(file->in, &line, err);
		if (rc <= 0)
			return rc;
		*number = line.number;
		t->ended = line.ended;
		if (take_picked(file, &line))
			return 1;
	} while (is_filler(t, line.text));
	rc = split(file, &line, err);
	if (rc != 0)
		return rc;
	if (line.ended && may_go_on(t, line.text))
		return join_lines(file, line, err);
	return fail_row(file, line.number, !line.ended, err);
}

/* For a cell that is no plain integer. */
static int read_odd_time(const struct gpw_trace_file *file, enum gpw_trace_column column,
			 uint64_t line, int64_t *ns, struct gpw_error *err)
{
	const struct gpw_trace_table *t = file->state;
	struct gpw_span cell = gpw_trace_table_cell(file, column);
	struct gpw_decimal d;

	if (!cell.n || gpw_decimal_scan(cell, 0, &d) != cell.n || !gpw_decimal_int64(&d, 0, ns) ||
	    d.doubtful)
		return gpw_fail(err, GPW_E_DAMAGED, file->in->name, line,
				"%s is '%.*s', which is no time in nanoseconds; give the file as "
				"the profiler wrote it",
				t->layout->names[column], GPW_QUOTE(cell));
	if (d.has_exponent || *ns >= EXACT_IN_DOUBLE || (double)*ns != gpw_decimal_double(&d, 0))
		return gpw_fail(err, GPW_E_DAMAGED, file->in->name, line,
				"%s is '%.*s': it has been rounded, as by a spreadsheet; give the "
				"file as the profiler wrote it",
				t->layout->names[column], GPW_QUOTE(cell));
	return 0;
}

static inline int read_time(const struct gpw_trace_file *file, enum gpw_trace_column column,
			    uint64_t line, int64_t *ns, struct gpw_error *err)
{
	const struct gpw_trace_table *t = file->state;

	if (gpw_parse_int64(gpw_row_cell(&t->row, t->columns[column]), ns) ||
	    gpw_parse_int64(gpw_trace_table_cell(file, column), ns))
		return 0;
	return read_odd_time(file, column, line, ns, err);
}

/* A time that lost its last digits is before its start. */
static int check_last_row(const struct gpw_trace_file *file, const struct gpw_trace_event *event,
			  struct gpw_error *err)
{
	const struct gpw_trace_table *t = file->state;
	struct gpw_site site = { .source = file->in->name, .line = event->line };

	if (gpw_trace_event_is_lost(event) || !gpw_row_cell(&t->row, t->width - 1).n)
		return fail_row(file, event->line, true, err);
	gpw_findings_add(file->findings, GPW_CODE_trace_may_be_cut, site,
			 "the last row has no newline, so more rows may have followed");
	return 1;
}

int gpw_trace_table_next(struct gpw_trace_file *file, struct gpw_trace_event *event,
			 struct gpw_error *err)
{
	const struct gpw_trace_table *t = file->state;
	int rc = next_row(file, &event->line, err);

	if (rc <= 0)
		return rc;
	if (read_time(file, GPW_TRACE_START, event->line, &event->start_ns, err) < 0 ||
	    read_time(file, GPW_TRACE_END, event->line, &event->end_ns, err) < 0)
		return t->ended ? -1 : fail_row(file, event->line, true, err);
	event->name = t->name;
	event->checked_for_nul = true;
	event->name_tag = t->row.picked ? t->name_tag : 0;
	event->agent = gpw_trace_table_cell(file, GPW_TRACE_AGENT);
	event->queue = gpw_trace_table_cell(file, GPW_TRACE_QUEUE);
	event->pid = gpw_trace_table_cell(file, GPW_TRACE_PID);
	event->dispatch = gpw_row_cell(&t->row, t->columns[GPW_TRACE_DISPATCH]);
	if (!event->name.n && !event->agent.n && !t->layout->names[GPW_TRACE_KIND])
		return gpw_fail(err, GPW_E_DAMAGED, file->in->name, event->line,
				"the row has neither a kernel's name nor its device; remove it if "
				"it is a total");
	return t->ended ? 1 : check_last_row(file, event, err);
}

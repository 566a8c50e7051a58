/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Logs with a header and a row a line: the CSV of amd-smi, nvidia-smi, rocm-smi and scripts, the
 * plain tables of amd-smi monitor and nvidia-smi dmon, and gpw's own samples.
 */
#include "base/number.h"
#include "telemetry/quantity.h"
#include "telemetry/survey.h"

struct table {
	struct gpw_layout layout, candidate;
	struct gpw_buffer header; /* as written: amd-smi repeats it every tick */
	uint64_t header_line;
	bool bound;
	bool in_process_table;
	bool spelling_surveyed;
	size_t width; /* of a sound row; 0 until the first rows have shown it */

	/* The current line, which gives one sample for each group of the layout. */
	struct gpw_line line;
	struct gpw_row row;
	struct gpw_record record;
	size_t next_group, groups;
	struct gpw_buffer date_and_time;
};

/* What became of a line; -1 is failure. */
enum outcome {
	SKIPPED,
	IS_ROW
};

static struct gpw_span cell_of(const struct table *t, const struct gpw_group *group,
			       enum gpw_role role)
{
	return gpw_row_cell(&t->row, group->column[role]);
}

static const struct gpw_unit *unit_of(const struct table *t, const struct gpw_group *group,
				      enum gpw_role role)
{
	return group->column[role] == GPW_NO_COLUMN
		       ? NULL
		       : t->layout.meanings.v[group->column[role]].unit;
}

static bool starts_with_digit(struct gpw_span cell)
{
	return cell.n && gpw_is_digit(cell.p[0]);
}

static void adopt_header(struct gpw_log *log, struct table *t)
{
	struct gpw_layout old = t->layout;

	t->layout = t->candidate;
	t->candidate = old;
	t->header_line = t->line.number;
	t->bound = false;
	t->width = 0;
	gpw_buffer_cut(&log->time_text, 0);
}

static void use_delimiter(struct gpw_log *log, struct table *t, char delimiter)
{
	t->layout.delimiter = delimiter;
	/* Semicolons and tabs are what spreadsheets write where the comma is the decimal mark. */
	log->usual_mark = delimiter == ';' || delimiter == '\t' ? '\0' : '.';
	log->info->format = t->layout.is_samples      ? "samples"
			    : delimiter == GPW_BLANKS ? "table"
						      : "csv";
}

static bool has_same_names(const struct gpw_layout *a, const struct gpw_layout *b)
{
	if (a->names.width != b->names.width || a->delimiter != b->delimiter)
		return false;
	for (size_t i = 0; i < a->names.width; i++)
		if (!(i == 0 && a->meanings.v[0].role == GPW_ROLE_TIME &&
		      b->meanings.v[0].role == GPW_ROLE_TIME) &&
		    !gpw_span_equal(gpw_row_cell(&a->names, i), gpw_row_cell(&b->names, i)))
			return false;
	return true;
}

/* 1 if the line is a header, which is then in force. */
static int take_header(struct gpw_log *log, struct table *t, struct gpw_error *err)
{
	int rc = gpw_layout_read(&t->candidate, log, &t->line, err);

	/* Among rows of CSV, words parted by blanks are somebody's message. */
	if (rc <= 0 || (log->info->rows && t->candidate.delimiter == GPW_BLANKS &&
			t->layout.delimiter != GPW_BLANKS))
		return GPW_MIN(rc, 0);
	gpw_log_skip(log, GPW_SKIP_HEADER, t->line.number);
	t->in_process_table = t->candidate.is_process_table;
	if (t->in_process_table || log->options->header)
		return 1;
	gpw_buffer_set(&t->header, t->line.text);
	if (!has_same_names(&t->layout, &t->candidate)) {
		adopt_header(log, t);
		use_delimiter(log, t, t->layout.delimiter);
	}
	return 1;
}

static int take_given_header(struct gpw_log *log, struct table *t, struct gpw_error *err)
{
	struct gpw_line given = { .text = gpw_span_of(log->options->header) };

	if (gpw_layout_read(&t->candidate, log, &given, err) < 0)
		return -1;
	adopt_header(log, t);
	return 0;
}

/* Spreadsheets count days from 1900; no log's clock stays between these for a working day. */
static bool is_day_number(const struct gpw_stamp *stamp, struct gpw_span text)
{
	return stamp->when == GPW_WHEN_KNOWN && stamp->time.epoch_digits == 5 && text.n >= 10 &&
	       stamp->time.ns >= 42005 * GPW_NS_PER_S && stamp->time.ns < 51136 * GPW_NS_PER_S;
}

static int read_stamp(struct gpw_log *log, struct table *t, const struct gpw_group *group,
		      struct gpw_error *err)
{
	struct gpw_span text = cell_of(t, group, GPW_ROLE_TIME);
	struct gpw_span date = cell_of(t, group, GPW_ROLE_DATE);
	const struct gpw_unit *unit = unit_of(t, group, GPW_ROLE_TIME);
	struct gpw_stamp *stamp = &t->record.stamp;

	if (group->column[GPW_ROLE_TIME] == GPW_NO_COLUMN) {
		*stamp = log->time_line;
		return 0;
	}
	if (date.n && text.n > 2 && (text.p[1] == ':' || text.p[2] == ':')) {
		gpw_buffer_set(&t->date_and_time, date);
		gpw_buffer_putc(&t->date_and_time, ' ');
		gpw_buffer_add(&t->date_and_time, text);
		if (t->date_and_time.failed)
			return gpw_fail_memory(err);
		text = gpw_buffer_span(&t->date_and_time);
	}
	if (gpw_log_read_time(log, text, unit, t->line.number, stamp, err) < 0)
		return -1;
	if (!log->info->rows && !unit && !t->layout.is_samples && is_day_number(stamp, text))
		return gpw_fail(err, GPW_E_AMBIGUOUS, log->info->source, t->line.number,
				"'%.*s' may be seconds or a spreadsheet's day number; save the "
				"column as dates with seconds, or name it time_s with --header",
				GPW_QUOTE(text));
	return 0;
}

/* A filter that drops later headers leaves amd-smi monitor's process rows: a name, then a pid. */
static bool is_process_row(const struct table *t, const struct gpw_group *group)
{
	if (t->row.width == t->width && group->column[GPW_ROLE_XCP] != 2)
		return false;

	struct gpw_span name = gpw_row_cell(&t->row, 2);

	if (gpw_span_starts(name, "No running processes"))
		return true;
	return group->column[GPW_ROLE_POWER] <= 3 && t->row.width >= 6 && t->width >= 5 &&
	       gpw_is_known_id(name) && (gpw_is_letter(name.p[0]) || name.p[0] == '/') &&
	       !gpw_span_starts(name, "N/") && gpw_span_is_digits(gpw_row_cell(&t->row, 3));
}

static bool holds_only_time(const struct table *t, const struct gpw_group *group)
{
	size_t time = group->column[GPW_ROLE_TIME];

	/* With no id column, a full row with an empty reading is a missing sample. */
	return time <= 1 && gpw_row_is_empty_from(&t->row, time + 1) &&
	       (time == 0 || group->column[GPW_ROLE_DATE] == 0) &&
	       (group->column[GPW_ROLE_GPU] != GPW_NO_COLUMN || t->row.width <= time + 1);
}

/* A second header line that gives the units. */
static bool take_units(struct table *t, const struct gpw_group *group)
{
	if (!gpw_unit_find(cell_of(t, group, GPW_ROLE_POWER), GPW_ROLE_POWER))
		return false;
	for (size_t i = 0; i < t->layout.meanings.n; i++) {
		struct gpw_meaning *m = &t->layout.meanings.v[i];

		if (m->role != GPW_ROLE_TIME && !m->unit)
			m->unit = gpw_unit_find(gpw_row_cell(&t->row, i), m->role);
	}
	return true;
}

/* Looking ahead may move the line, so it is put back and taken again. */
static int retake_line(struct gpw_log *log, struct table *t, struct gpw_error *err)
{
	if (gpw_input_line(log->in, &t->line, err) < 0)
		return -1;
	return gpw_table_split(&t->row, &t->line, t->layout.delimiter, log->info->source, err);
}

static int settle_width(struct gpw_log *log, struct table *t, struct gpw_error *err)
{
	size_t named = t->layout.named_width;

	t->width = t->row.width == named ? named : t->layout.names.width;
	if (t->row.width == t->width || !t->line.ended)
		return 0;
	gpw_input_unread(log->in, &t->line);
	if (gpw_survey_width(log, &t->layout, &t->width, err) < 0)
		return -1;
	if (t->width < named)
		gpw_findings_add(
			&log->info->findings, GPW_CODE_header_wider_than_rows,
			(struct gpw_site){ .source = log->info->source, .line = t->header_line },
			"the header has %zu names and the rows have %zu cells", named, t->width);
	return retake_line(log, t, err);
}

static bool is_doubtful(struct gpw_log *log, const struct table *t, const struct gpw_group *group)
{
	struct gpw_time time;
	struct gpw_decimal d;

	if (!log->info->rows && !log->date_order &&
	    gpw_time_parse(cell_of(t, group, GPW_ROLE_TIME), NULL, &time) == GPW_TIME_AMBIGUOUS)
		return true;
	if (log->decimal_mark || log->usual_mark)
		return false;
	gpw_each (each, &t->layout.groups)
		if (gpw_decimal_scan(cell_of(t, each, GPW_ROLE_POWER), 0, &d) && d.doubtful)
			return true;
	return false;
}

static int settle_spelling(struct gpw_log *log, struct table *t, struct gpw_error *err)
{
	if (t->spelling_surveyed || !is_doubtful(log, t, t->layout.groups.v))
		return 0;
	t->spelling_surveyed = true;
	gpw_input_unread(log->in, &t->line);
	return gpw_survey_spelling(log, &t->layout, err) < 0 ? -1 : retake_line(log, t, err);
}

static bool has_digit_first(const struct gpw_row *row)
{
	for (size_t i = 0; i < row->width; i++)
		if (starts_with_digit(gpw_row_cell(row, i)))
			return true;
	return false;
}

/* No header has a number for a name, which spares nearly every row the test for one. */
static bool is_plainly_row(const struct table *t)
{
	const struct gpw_group *group = t->layout.groups.v;

	return t->bound && (starts_with_digit(cell_of(t, group, GPW_ROLE_GPU)) ||
			    starts_with_digit(cell_of(t, group, GPW_ROLE_POWER)));
}

static int skip_as(struct gpw_log *log, const struct table *t, enum gpw_skip why)
{
	gpw_log_skip(log, why, t->line.number);
	return SKIPPED;
}

static bool is_comment(const struct table *t)
{
	struct gpw_span text = gpw_span_trim(t->line.text);

	return text.n && text.p[0] == '#';
}

static bool has_digit(struct gpw_span text)
{
	for (size_t i = 0; i < text.n; i++)
		if (gpw_is_digit(text.p[i]))
			return true;
	return false;
}

/* What a spreadsheet's user adds: a line of remarks above the rows, or of totals below them. */
static bool is_annotation(const struct gpw_log *log, const struct table *t)
{
	static const char *const labels[] = {
		"total", "totals", "sum", "average", "avg", "mean", "min", "max", "count",
	};

	for (size_t i = 0; i < GPW_COUNT(labels); i++)
		if (gpw_span_like(gpw_row_cell(&t->row, 0), labels[i]))
			return true;
	return !log->info->rows && !has_digit(t->line.text);
}

/* For a line that is neither blank nor a header, under a layout that is bound. */
static int classify_row(struct gpw_log *log, struct table *t, bool plainly_row,
			struct gpw_error *err)
{
	const struct gpw_group *group = t->layout.groups.v;
	bool has_time_column = group->column[GPW_ROLE_TIME] != GPW_NO_COLUMN;

	if (settle_spelling(log, t, err) < 0 || read_stamp(log, t, group, err) < 0)
		return -1;

	bool timed = has_time_column && t->record.stamp.when == GPW_WHEN_KNOWN;
	size_t width = t->width ? t->width : t->layout.named_width;
	bool maybe_cut = !t->line.ended && starts_with_digit(gpw_span_trim(t->line.text));

	if (!plainly_row && timed && t->line.ended && holds_only_time(t, group))
		return skip_as(log, t, GPW_SKIP_TIME_ONLY);
	if (!plainly_row && !timed && take_units(t, group))
		return skip_as(log, t, GPW_SKIP_HEADER);
	if (!has_time_column && t->row.width != width && gpw_time_in_line(t->line.text).n)
		return gpw_log_skip_text(log, &t->line, err);
	if (is_comment(t) ||
	    (has_time_column && !timed && !t->layout.is_samples && is_annotation(log, t)) ||
	    (!timed && !maybe_cut && t->row.width != width && (has_time_column || !plainly_row) &&
	     !(plainly_row && t->row.width > width)))
		return gpw_log_skip_text(log, &t->line, err);
	if (!t->width && settle_width(log, t, err) < 0)
		return -1;
	return is_process_row(t, group) ? skip_as(log, t, GPW_SKIP_PROCESS) : IS_ROW;
}

static int classify(struct gpw_log *log, struct table *t, struct gpw_error *err)
{
	if (!t->line.text.n)
		return skip_as(log, t, GPW_SKIP_BLANK);
	if (gpw_span_equal(t->line.text, gpw_buffer_span(&t->header))) {
		t->in_process_table = false;
		return skip_as(log, t, GPW_SKIP_HEADER);
	}
	if (!t->layout.delimiter || (log->options->header && !log->info->rows))
		use_delimiter(log, t, gpw_table_delimiter(t->line.text));
	if (gpw_table_split(&t->row, &t->line, t->layout.delimiter, log->info->source, err) < 0)
		return -1;

	bool plainly_row = is_plainly_row(t);

	if (!plainly_row) {
		if (gpw_row_is_empty_from(&t->row, 0))
			return skip_as(log, t, GPW_SKIP_BLANK);

		int rc = take_header(log, t, err);

		if (rc != 0)
			return GPW_MIN(rc, SKIPPED);
	}
	if (t->in_process_table && t->row.width > 1)
		return skip_as(log, t, GPW_SKIP_PROCESS);
	if (!t->layout.meanings.n || t->in_process_table)
		return gpw_log_skip_text(log, &t->line, err);
	if (!t->bound) {
		/* Only a row can settle a guess; until one comes, each line binds anew. */
		t->bound = t->row.width > 1 && has_digit_first(&t->row);
		if (gpw_layout_bind(&t->layout, log, t->bound ? &t->row : NULL, t->header_line,
				    err) < 0)
			return -1;
		plainly_row = is_plainly_row(t);
	}
	return classify_row(log, t, plainly_row, err);
}

/*
 * A sampler killed in mid-write can leave 75 where it meant 750. So the last cell of a line without
 * an end counts only if it is a reading that ends in its unit.
 */
static size_t whole_cells(const struct table *t, const struct gpw_group *group)
{
	size_t last = t->row.width - 1;

	if (t->line.ended || (last == group->column[GPW_ROLE_POWER] && !t->row.open_quote &&
			      gpw_reading_is_whole(gpw_row_cell(&t->row, last))))
		return t->row.width;
	return last;
}

static enum gpw_sample_status damage_of(const struct table *t, const struct gpw_group *group,
					size_t whole)
{
	static const enum gpw_role in_use[] = {
		GPW_ROLE_TIME, GPW_ROLE_DATE, GPW_ROLE_HOST,  GPW_ROLE_GPU,
		GPW_ROLE_UUID, GPW_ROLE_XCP,  GPW_ROLE_POWER, GPW_ROLE_STATUS,
	};
	bool surplus = !gpw_row_is_empty_from(&t->row, t->layout.names.width);

	if (t->line.ended)
		return surplus || t->row.width != t->width || t->row.open_quote
			       ? GPW_SAMPLE_MALFORMED
			       : GPW_SAMPLE_OK;
	for (size_t i = 0; i < GPW_COUNT(in_use); i++)
		if (group->column[in_use[i]] != GPW_NO_COLUMN && group->column[in_use[i]] >= whole)
			return GPW_SAMPLE_TRUNCATED;
	return surplus || t->row.width > t->width ? GPW_SAMPLE_TRUNCATED : GPW_SAMPLE_OK;
}

static int emit_group(struct gpw_log *log, struct table *t, struct gpw_error *err)
{
	const struct gpw_group *group = &t->layout.groups.v[t->next_group];
	struct gpw_record *r = &t->record;
	size_t whole = whole_cells(t, group);

	if (t->next_group++ && read_stamp(log, t, group, err) < 0)
		return -1;
	if (group->column[GPW_ROLE_TIME] != GPW_NO_COLUMN && group->column[GPW_ROLE_TIME] >= whole)
		r->stamp.when = GPW_WHEN_BAD;
	for (enum gpw_role role = GPW_ROLE_HOST; role < GPW_ROLE_COUNT; role++) {
		size_t column = group->column[role];

		r->cell[role] =
			column < whole ? gpw_row_cell(&t->row, column) : (struct gpw_span){ 0 };
		r->unit[role] = unit_of(t, group, role);
	}
	if (t->layout.spare_power < whole && !gpw_is_known_id(r->cell[GPW_ROLE_POWER]))
		r->cell[GPW_ROLE_POWER] = gpw_row_cell(&t->row, t->layout.spare_power);
	if (group->id[0])
		r->cell[GPW_ROLE_GPU] = gpw_span_of(group->id);
	r->line = t->line.number;
	r->damage = damage_of(t, group, whole);
	return gpw_log_emit(log, r, err);
}

/* A header may name more GPUs than the rows hold. */
static size_t groups_in_rows(const struct table *t)
{
	size_t count = t->layout.groups.n;

	while (count > 1 && t->layout.groups.v[count - 1].column[GPW_ROLE_POWER] >= t->width &&
	       t->layout.groups.v[count - 1].column[GPW_ROLE_GPU] >= t->width)
		count--;
	return count;
}

static int table_next(struct gpw_log *log, struct gpw_error *err)
{
	struct table *t = log->state;

	if (log->options->header && !t->layout.meanings.n && take_given_header(log, t, err) < 0)
		return -1;
	while (t->next_group == t->groups) {
		int rc = gpw_input_line(log->in, &t->line, err);

		if (rc == 0 && !log->info->rows)
			return gpw_layout_bind(&t->layout, log, NULL, t->header_line, err);
		if (rc <= 0)
			return rc;
		rc = classify(log, t, err);
		if (rc < 0)
			return -1;
		t->next_group = 0;
		t->groups = rc == IS_ROW ? groups_in_rows(t) : 0;
	}
	return emit_group(log, t, err);
}

static bool table_probe(const struct gpw_log *log, struct gpw_span line)
{
	struct gpw_layout layout = { 0 };
	struct gpw_error ignored;

	if (log->options->header)
		return true;

	/* What fails here will fail again when the line is read, with its number. */
	int rc = gpw_layout_read(&layout, log, &(struct gpw_line){ .text = line }, &ignored);

	gpw_layout_free(&layout);
	return rc != 0;
}

static void table_close(void *state)
{
	struct table *t = state;

	gpw_layout_free(&t->layout);
	gpw_layout_free(&t->candidate);
	gpw_buffer_free(&t->header);
	gpw_buffer_free(&t->date_and_time);
	gpw_row_free(&t->row);
}

const struct gpw_form gpw_table_form = {
	"csv", table_probe, table_next, sizeof(struct table), table_close,
};

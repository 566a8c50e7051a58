/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Logs with a header and a row a line: the CSV of amd-smi, nvidia-smi, rocm-smi and scripts, the
 * plain tables of amd-smi monitor and nvidia-smi dmon, and gpw's own samples. This file tells
 * rows from other lines; table_row.c makes samples of them.
 */
#include "telemetry/table.h"
#include "base/number.h"
#include "telemetry/prefix.h"
#include "telemetry/quantity.h"
#include "telemetry/survey.h"
#include "telemetry/unread.h"

/* What became of a line; -1 is failure. */
enum outcome {
	SKIPPED,
	IS_ROW,
	IS_LOST_GPU,
};

static void adopt_header(struct gpw_log *log, struct table *t)
{
	struct gpw_layout old = t->layout;

	t->layout = t->candidate;
	t->candidate = old;
	t->header_line = t->line.number;
	t->bound = false;
	t->has_picks = false;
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
		if (!(i == 0 && a->meanings.v[0].field == GPW_FIELD_TIME &&
		      b->meanings.v[0].field == GPW_FIELD_TIME) &&
		    !gpw_span_equal(gpw_row_cell(&a->names, i), gpw_row_cell(&b->names, i)))
			return false;
	return true;
}

/* By the header, since a layout may not be bound yet. */
static struct gpw_span named_cell(const struct table *t, enum gpw_field field)
{
	for (size_t i = 0; i < t->layout.meanings.n; i++)
		if (t->layout.meanings.v[i].field == field)
			return gpw_row_cell(&t->row, i);
	return (struct gpw_span){ 0 };
}

/* A sample without a number has a time and the word "gpu", as some scripts' headers have. */
static bool states_status(const struct table *t)
{
	struct gpw_span status = named_cell(t, GPW_FIELD_STATUS);

	for (enum gpw_sample_status s = GPW_SAMPLE_OK; s <= GPW_SAMPLE_READ_ERROR; s++)
		if (gpw_span_is(status, gpw_sample_status_name(s)))
			return true;
	return false;
}

/* True for a row of the samples CSV that carries a doubt about its raw log, which is raised again.
 */
static bool take_doubt(struct gpw_log *log, const struct table *t)
{
	struct gpw_span status = named_cell(t, GPW_FIELD_STATUS);
	struct gpw_span source = gpw_csv_unguard(named_cell(t, GPW_FIELD_SOURCE));
	struct gpw_site site = { .source = log->info->source, .line = t->line.number };
	int64_t line = 0;

	if (!gpw_span_starts_nocase(status, GPW_DOUBT_STATUS))
		return false;

	struct gpw_span name = gpw_span_from(status, strlen(GPW_DOUBT_STATUS));
	enum gpw_code code = gpw_code_named(name);

	if (code == GPW_CODE_COUNT || !gpw_code_doubts_total(gpw_code_name(code)))
		code = GPW_CODE_raw_log_in_doubt;
	if (source.n) {
		gpw_buffer_set(&log->source, source);
		site.source = gpw_buffer_text(&log->source);
		site.line = gpw_parse_int64(named_cell(t, GPW_FIELD_LINE), &line) && line > 0
				    ? (uint64_t)line
				    : 0;
	}
	gpw_findings_add(
		&log->info->findings, code, site,
		"smi-parse raised the doubt %.*s here, and says why when it reads that log",
		GPW_QUOTE(name));
	return true;
}

/* Zeros before the first line are what emptying a file under its writer leaves, and harmless. */
static bool is_spliced(const struct gpw_log *log, struct gpw_span text)
{
	return gpw_span_holds_nul(text) && (log->info->rows || text.p[0]);
}

/* 1 if the line is a header, which is then in force. */
static int take_header(struct gpw_log *log, struct table *t, struct gpw_error *err)
{
	int rc = states_status(t) || is_spliced(log, t->line.text)
			 ? 0
			 : gpw_layout_read(&t->candidate, log, &t->line, err);

	/* Among rows of CSV, words separated by blanks are somebody's message. */
	if (rc <= 0 || (log->info->rows && t->candidate.delimiter == GPW_BLANKS &&
			t->layout.delimiter != GPW_BLANKS))
		return GPW_MIN(rc, 0);
	gpw_log_skip(log, GPW_SKIP_HEADER, t->line.number);
	t->in_process_table = t->candidate.is_process_table;
	t->process_width = t->candidate.named_width;
	if (t->in_process_table || log->options->header)
		return 1;
	gpw_buffer_set(&t->header, t->line.text);
	if (!has_same_names(&t->layout, &t->candidate)) {
		if (t->layout.meanings.n && gpw_prefix_has_hosts(log))
			gpw_findings_add(
				&log->info->findings, GPW_CODE_power_column_in_doubt,
				(struct gpw_site){ .source = log->info->source,
						   .line = t->line.number,
						   .hint = "give each host a file of its own" },
				"the hosts' headers differ, and the last one was applied to the "
				"rows of all");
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

/* A filter that drops later headers leaves amd-smi monitor's process rows: a name, then a pid. */
static bool is_process_row(const struct table *t, const struct gpw_group *group)
{
	if (t->row.width == t->width && group->column[GPW_FIELD_XCP] != 2)
		return false;

	struct gpw_span name = gpw_row_cell(&t->row, 2);

	if (gpw_span_starts_nocase(name, "No running processes"))
		return true;
	return group->column[GPW_FIELD_POWER] <= 3 && t->row.width >= 6 && t->width >= 5 &&
	       name.n && gpw_is_known_id(name) && (gpw_is_letter(name.p[0]) || name.p[0] == '/') &&
	       !gpw_span_starts_nocase(name, "N/") && gpw_span_is_digits(gpw_row_cell(&t->row, 3));
}

static bool holds_only_time(const struct table *t, const struct gpw_group *group)
{
	size_t time = group->column[GPW_FIELD_TIME];

	/* With no id column, a full row with an empty reading is a missing sample. */
	return time <= 1 && gpw_row_is_empty_from(&t->row, time + 1) &&
	       (time == 0 || group->column[GPW_FIELD_DATE] == 0) &&
	       (group->column[GPW_FIELD_GPU] != GPW_NO_COLUMN || t->row.width <= time + 1);
}

static struct gpw_span unbracket(struct gpw_span cell)
{
	if (cell.n > 2 && cell.p[0] && strchr("[(<", cell.p[0]) &&
	    strchr("])>", cell.p[cell.n - 1]))
		return gpw_span_trim((struct gpw_span){ cell.p + 1, cell.n - 2 });
	return cell;
}

/* A second header line that gives the units. */
static bool take_units(struct table *t, const struct gpw_group *group)
{
	if (!gpw_unit_find(unbracket(cell_of(t, group, GPW_FIELD_POWER)), GPW_FIELD_POWER))
		return false;
	for (size_t i = 0; i < t->layout.meanings.n; i++) {
		struct gpw_meaning *m = &t->layout.meanings.v[i];

		const struct gpw_unit *unit =
			gpw_unit_find(unbracket(gpw_row_cell(&t->row, i)), m->field);

		/* An epoch's size tells seconds from their parts, and not from minutes. */
		if (!m->unit && unit && (m->field != GPW_FIELD_TIME || unit->factor > 1))
			m->unit = unit;
	}
	t->has_picks = false;
	return true;
}

/* Looking ahead may move the line, so it is put back and taken again. */
static int retake_line(struct gpw_log *log, struct table *t, struct gpw_error *err)
{
	if (gpw_input_line(log->in, &t->line, err) < 0)
		return -1;
	return gpw_table_split(&t->row, &t->line, &t->layout, log->info->source, err);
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
	if (retake_line(log, t, err) < 0)
		return -1;
	if (t->width > named && !gpw_row_is_empty_from(&t->row, t->layout.names.width))
		gpw_findings_add(
			&log->info->findings, GPW_CODE_rows_wider_than_header,
			(struct gpw_site){ .source = log->info->source, .line = t->line.number },
			"the header has %zu names and the rows have %zu cells", named, t->width);
	return 0;
}

static int settle_id(struct gpw_log *log, struct table *t, struct gpw_error *err)
{
	if (!t->line.ended || !gpw_id_has_rival(&t->layout, &t->row))
		return 0;
	gpw_input_unread(log->in, &t->line);
	return gpw_survey_id(log, &t->layout, &t->row, err) < 0 ? -1 : retake_line(log, t, err);
}

static bool is_doubtful(struct gpw_log *log, const struct table *t, const struct gpw_group *group)
{
	struct gpw_time time;
	struct gpw_decimal d;

	if (!log->info->rows && !log->date_order &&
	    gpw_time_parse(cell_of(t, group, GPW_FIELD_TIME), NULL, &time) == GPW_TIME_AMBIGUOUS)
		return true;
	if (log->decimal_mark || log->usual_mark)
		return false;
	gpw_each (each, &t->layout.groups)
		if (gpw_decimal_scan(cell_of(t, each, GPW_FIELD_POWER), 0, &d) && d.doubtful)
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
		if (gpw_starts_with_digit(gpw_row_cell(row, i)))
			return true;
	return false;
}

/* No header has a number for a name, which spares nearly every row the test for one. */
static inline bool is_plainly_row(const struct table *t)
{
	const struct gpw_group *group = t->layout.groups.v;

	return t->bound && (gpw_starts_with_digit(cell_of(t, group, GPW_FIELD_GPU)) ||
			    gpw_starts_with_digit(cell_of(t, group, GPW_FIELD_POWER)));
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

/* What a spreadsheet's user adds: a line of remarks above the rows, or of totals below them. */
static bool is_annotation(const struct gpw_log *log, const struct table *t)
{
	return !t->layout.is_samples && (gpw_is_summary_label(gpw_row_cell(&t->row, 0)) ||
					 (!log->info->rows && !gpw_span_holds_digit(t->line.text)));
}

/* A script's sum over the GPUs of one tick, which would count them twice. */
static bool is_summary(const struct table *t, const struct gpw_group *group)
{
	return !t->layout.is_samples && (gpw_is_summary_label(cell_of(t, group, GPW_FIELD_GPU)) ||
					 gpw_is_summary_label(cell_of(t, group, GPW_FIELD_HOST)));
}

/* A GPU's own id under a host such as "max" or "all" may be a host of that name. */
static int skip_summary(struct gpw_log *log, const struct table *t, const struct gpw_group *group)
{
	if (gpw_starts_with_digit(cell_of(t, group, GPW_FIELD_GPU)))
		gpw_tally_add(&log->unread, t->line.number);
	return skip_as(log, t, GPW_SKIP_TEXT);
}

/* A stray quote hides the delimiters of a row, and with them its time. */
static bool hides_row(const struct table *t, size_t width)
{
	size_t quotes = 0;
	size_t cells = 1;

	for (size_t i = 0; i < t->line.text.n; i++) {
		quotes += t->line.text.p[i] == '"';
		cells += t->line.text.p[i] == t->layout.delimiter;
	}
	return quotes % 2 && cells >= width && gpw_span_holds_digit(t->line.text);
}

/* For a line without a time in its time column, or in a table that has none. */
static bool is_text(const struct gpw_log *log, const struct table *t, bool plainly_row)
{
	bool has_time_column = t->layout.groups.v->column[GPW_FIELD_TIME] != GPW_NO_COLUMN;
	size_t width = t->width ? t->width : t->layout.named_width;

	if (has_time_column && is_annotation(log, t))
		return true;
	/* A message may happen to have as many commas as a row. */
	if (has_time_column && !plainly_row && gpw_span_holds_nocase(t->line.text, ": "))
		return true;
	if ((t->row.width == width && (width > 1 || !gpw_time_in_line(t->line.text).n)) ||
	    (log->info->rows && hides_row(t, width)))
		return false;
	if (!has_time_column && gpw_time_in_line(t->line.text).n)
		return true;
	/* The start of a row that the file ends in. */
	if (!t->line.ended && gpw_starts_with_digit(gpw_span_trim(t->line.text)))
		return false;
	/* An id or a reading in its place marks a damaged row, unless a short line lacks its time
	 * too. */
	return !plainly_row || (has_time_column && t->row.width < width);
}

/* For a line that is neither blank nor a header, under a layout that is bound. */
static int classify_row(struct gpw_log *log, struct table *t, bool plainly_row,
			struct gpw_error *err)
{
	const struct gpw_group *group = t->layout.groups.v;

	if (settle_spelling(log, t, err) < 0 || gpw_table_read_stamp(log, t, group, err) < 0)
		return -1;

	bool timed = group->column[GPW_FIELD_TIME] != GPW_NO_COLUMN &&
		     t->record.stamp.when == GPW_WHEN_KNOWN;

	if (!plainly_row && timed && t->line.ended && holds_only_time(t, group))
		return skip_as(log, t, GPW_SKIP_TIME_ONLY);
	if (!plainly_row && !timed && take_units(t, group))
		return skip_as(log, t, GPW_SKIP_HEADER);
	if (is_summary(t, group))
		return skip_summary(log, t, group);
	if ((!t->row.picked && is_comment(t)) || (!timed && is_text(log, t, plainly_row)))
		return gpw_log_skip_text(log, &t->line, err);
	if (!t->width && (settle_id(log, t, err) < 0 || settle_width(log, t, err) < 0))
		return -1;
	/* Bytes of a packed log may happen to have as many delimiters as a row. */
	if (!timed && !t->row.picked && gpw_line_look(t->line.text) == GPW_LOOKS_BINARY)
		gpw_tally_add(&log->binary, t->line.number);
	return is_process_row(t, group) ? skip_as(log, t, GPW_SKIP_PROCESS) : IS_ROW;
}

/* All that classify_row() and the samples read of a row that is as wide as the others. */
static void pick_columns(struct gpw_log *log, struct table *t)
{
	struct gpw_picks picks = { .delimiter = t->layout.delimiter, .width = t->width };

	t->has_picks = true;
	/* Where the header and the rows disagree, each row has to be looked at more closely. */
	if (picks.delimiter == GPW_BLANKS || t->width != t->layout.named_width)
		picks = (struct gpw_picks){ 0 };
	gpw_picks_add(&picks, 0);
	gpw_picks_add(&picks, t->layout.spare_power);
	if (t->layout.groups.v->column[GPW_FIELD_XCP] == 2)
		gpw_picks_add(&picks, 3);
	gpw_each (group, &t->layout.groups)
		for (enum gpw_field field = 0; field < GPW_FIELD_COUNT; field++)
			gpw_picks_add(&picks, group->column[field]);
	gpw_input_pick(log->in, &picks);
	gpw_table_plan_steady(log, t);
}

/* True for nearly every line of a long log, whose text is then not even looked at. */
static bool take_picked(const struct gpw_log *log, struct table *t)
{
	if (!t->line.picked || !t->has_picks || t->in_process_table)
		return false;
	gpw_row_pick(&t->row, log->in, &t->line);

	struct gpw_span first = t->line.picked[0];

	/* The first cell has to show that the line is neither a comment nor of a lost GPU. */
	return first.n && first.p[0] != '#' && first.p[0] != 'U' && is_plainly_row(t);
}

/* For a line that was not picked. IS_ROW means that it may be one. */
static int classify_line(struct gpw_log *log, struct table *t, struct gpw_error *err)
{
	if (!t->line.text.n)
		return skip_as(log, t, GPW_SKIP_BLANK);
	if (log->info->rows && gpw_table_tells_of_lost_gpu(t))
		return IS_LOST_GPU;
	if (!t->layout.delimiter || (log->options->header && !log->info->rows))
		use_delimiter(log, t, gpw_table_delimiter(t->line.text));
	if (gpw_table_split(&t->row, &t->line, &t->layout, log->info->source, err) < 0)
		return -1;

	if (!is_plainly_row(t)) {
		if (gpw_row_is_empty_from(&t->row, 0))
			return skip_as(log, t, GPW_SKIP_BLANK);

		if (take_doubt(log, t))
			return SKIPPED;

		int rc = take_header(log, t, err);

		if (rc != 0)
			return GPW_MIN(rc, SKIPPED);
	}
	if (t->in_process_table && t->row.width > 1) {
		/* No header has ended the table, but a row of another width may be a log's that
		 * follows it. */
		if (t->row.width != t->process_width)
			gpw_log_weigh_line(log, &t->line);
		return skip_as(log, t, GPW_SKIP_PROCESS);
	}
	if (!t->layout.meanings.n || t->in_process_table)
		return gpw_log_skip_text(log, &t->line, err);
	if (!t->bound) {
		/* Only a row can settle a guess; until one comes, each line binds anew. */
		t->bound = (t->row.width > 1 || t->layout.named_width == 1) &&
			   has_digit_first(&t->row);
		if (gpw_layout_bind(&t->layout, log, t->bound ? &t->row : NULL, t->header_line,
				    err) < 0)
			return -1;
	}
	return IS_ROW;
}

static int classify(struct gpw_log *log, struct table *t, struct gpw_error *err)
{
	if (t->line.text.n && gpw_span_equal(t->line.text, gpw_buffer_span(&t->header))) {
		t->in_process_table = false;
		return skip_as(log, t, GPW_SKIP_HEADER);
	}

	bool is_picked = take_picked(log, t);
	int rc = is_picked ? IS_ROW : classify_line(log, t, err);

	if (rc == IS_ROW)
		rc = classify_row(log, t, is_picked || is_plainly_row(t), err);
	if (rc == IS_ROW && !t->has_picks && t->bound)
		pick_columns(log, t);
	return rc;
}

/* A header may name more GPUs than the rows hold. */
static size_t groups_in_rows(const struct table *t)
{
	size_t count = t->layout.groups.n;

	while (count > 1 && t->layout.groups.v[count - 1].column[GPW_FIELD_POWER] >= t->width &&
	       t->layout.groups.v[count - 1].column[GPW_FIELD_GPU] >= t->width)
		count--;
	return count;
}

static int emit(struct gpw_log *log, struct table *t, struct gpw_error *err)
{
	int rc = gpw_table_emit_group(log, t, err);

	t->steady.is_open = t->has_picks && t->steady.is_possible &&
			    log->sample.status == GPW_SAMPLE_OK && log->time_text.n;
	return rc;
}

/* Goes on from a line that has been taken, with `rc` as its outcome, to the next sample. */
GPW_NOINLINE static int find_row(struct gpw_log *log, struct table *t, int rc,
				 struct gpw_error *err)
{
	t->steady.is_open = false;
	if (log->options->header && !t->layout.meanings.n && take_given_header(log, t, err) < 0)
		return -1;
	while (rc > 0 && (rc = classify(log, t, err)) == SKIPPED)
		rc = gpw_input_line(log->in, &t->line, err);
	if (rc == 0 && !log->info->rows)
		return gpw_layout_bind(&t->layout, log, NULL, t->header_line, err);
	if (rc <= 0)
		return rc;
	if (rc == IS_LOST_GPU)
		return gpw_table_emit_lost_gpu(log, t, err);
	t->next_group = 0;
	t->groups = groups_in_rows(t);
	return emit(log, t, err);
}

static inline int next_sample(struct gpw_log *log, struct gpw_error *err)
{
	struct table *t = log->state;

	if (t->next_group < t->groups)
		return emit(log, t, err);

	int rc = gpw_input_line(log->in, &t->line, err);

	if (rc > 0 && t->steady.is_open && t->line.picked && gpw_table_emit_steady(log, t))
		return 1;
	return find_row(log, t, rc, err);
}

/* The short cuts have not split the line, so it is split again. */
GPW_NOINLINE static int watch_row(struct gpw_log *log, struct table *t, struct gpw_error *err)
{
	const struct gpw_group *group = t->layout.groups.v;

	if (t->layout.groups.n == 1 && gpw_watch_wants(&log->watch, &log->sample)) {
		if (gpw_table_split(&t->row, &t->line, &t->layout, log->info->source, err) < 0)
			return -1;
		for (size_t i = 0; i < GPW_MIN(t->row.width, t->layout.meanings.n); i++) {
			enum gpw_field field = t->layout.meanings.v[i].field;

			/* A second id or host, of a name that ranks lower, is unread too. */
			if (field == GPW_FIELD_NONE ||
			    ((field == GPW_FIELD_HOST || field == GPW_FIELD_GPU) &&
			     group->column[field] != i))
				gpw_watch_cell(&log->watch, i, gpw_row_cell(&t->row, i));
		}
	}
	gpw_log_watch_sample(log);
	return 1;
}

static int table_next(struct gpw_log *log, struct gpw_error *err)
{
	int rc = next_sample(log, err);

	return rc > 0 && gpw_log_is_watched(log) ? watch_row(log, log->state, err) : rc;
}

static struct gpw_span table_column_name(const void *state, size_t column)
{
	return gpw_row_cell(&((const struct table *)state)->layout.names, column);
}

static bool table_probe(const struct gpw_log *log, struct gpw_span line)
{
	struct gpw_layout layout = { 0 };
	struct gpw_error err;

	if (log->options->header)
		return true;

	/* What fails here will fail again when the line is read, with its number. */
	int rc = gpw_layout_read(&layout, log, &(struct gpw_line){ .text = line }, &err);

	gpw_layout_free(&layout);
	log->info->findings.failed |= rc < 0 && err.status == GPW_E_MEMORY;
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
	"csv", table_probe, table_next, sizeof(struct table), table_close, table_column_name,
};

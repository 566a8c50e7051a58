/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/layout.h"

#include <stdio.h>

#include "base/number.h"
#include "telemetry/quantity.h"

static bool continues(struct gpw_span cell, struct gpw_span word)
{
	if (!cell.n)
		return false;
	if (cell.p[cell.n - 1] == '/')
		return true;
	return (gpw_is_digit(cell.p[cell.n - 1]) || gpw_span_is(cell, "N/A")) &&
	       gpw_unit_find(word, GPW_FIELD_NONE);
}

/* The cell in the column `twice` also fills the next one. */
static void split_words(struct gpw_row *row, struct gpw_span rest, size_t twice)
{
	struct gpw_span cell = { 0 };
	struct gpw_span word;

	gpw_row_clear(row);
	/* nvidia-smi dmon's header starts "# gpu" or "#Date". */
	rest = gpw_span_trim(rest);
	rest = gpw_span_from(rest, gpw_span_starts_nocase(rest, "#"));
	while (gpw_span_next_word(&rest, &word)) {
		if (continues(cell, word)) {
			cell.n = (size_t)(word.p + word.n - cell.p);
			continue;
		}
		if (cell.n && row->width == twice)
			gpw_row_add(row, cell);
		if (cell.n)
			gpw_row_add(row, cell);
		cell = word;
	}
	if (cell.n)
		gpw_row_add(row, cell);
}

/* Up to 6.4, amd-smi monitor prints one N/A for its two ECC counts when their query fails. */
static void split_row_of_words(struct gpw_row *row, struct gpw_span text,
			       const struct gpw_layout *layout)
{
	split_words(row, text, SIZE_MAX);
	for (size_t i = 0; row->width + 1 == layout->named_width && i < row->width; i++)
		if (gpw_span_is(gpw_row_cell(&layout->names, i), "SINGLE_ECC") &&
		    gpw_span_is(gpw_row_cell(row, i), "N/A"))
			split_words(row, text, i);
}

/* date -Ins puts a comma before its nine decimals and its offset. */
static bool is_split_time(struct gpw_span before, struct gpw_span after)
{
	return before.n > 8 && before.p[before.n - 3] == ':' && after.n > 9 &&
	       gpw_span_is_digits((struct gpw_span){ after.p, 9 }) &&
	       (after.p[9] == '+' || after.p[9] == '-' || after.p[9] == 'Z');
}

static void join_cells(struct gpw_row *row, size_t first)
{
	struct gpw_row joined = { .open_quote = row->open_quote };

	for (size_t i = 0; i < row->width; i++) {
		if (i == first) {
			gpw_buffer_add(&joined.text, gpw_row_cell(row, i++));
			gpw_buffer_putc(&joined.text, ',');
		}
		gpw_row_add(&joined, gpw_row_cell(row, i));
	}
	gpw_row_free(row);
	*row = joined;
}

int gpw_table_split(struct gpw_row *row, const struct gpw_line *line,
		    const struct gpw_layout *layout, const char *source, struct gpw_error *err)
{
	if (layout->delimiter == GPW_BLANKS)
		split_row_of_words(row, line->text, layout);
	else if (gpw_csv_split(row, line, layout->delimiter, source, err) < 0)
		return -1;
	else if (layout->delimiter != ',' || row->width <= layout->named_width)
		return 0;
	for (size_t i = 0; layout->delimiter == ',' && i + 1 < row->width; i++)
		if (is_split_time(gpw_row_cell(row, i), gpw_row_cell(row, i + 1))) {
			join_cells(row, i);
			break;
		}
	return gpw_row_check(row, source, line->number, err);
}

char gpw_table_delimiter(struct gpw_span line)
{
	char delimiter = gpw_csv_delimiter(line);

	return (char)(line.n && memchr(line.p, delimiter, line.n) ? delimiter : GPW_BLANKS);
}

static size_t count_field(const struct gpw_layout *layout, enum gpw_field field)
{
	size_t count = 0;

	gpw_each (m, &layout->meanings)
		count += m->field == field;
	return count;
}

static bool has_name(const struct gpw_layout *layout, const char *name)
{
	for (size_t i = 0; i < layout->named_width; i++)
		if (gpw_span_is_nocase(gpw_row_cell(&layout->names, i), name))
			return true;
	return false;
}

/* Some names mean one thing in one command's output, and another in another's. */
static void settle_clashes(struct gpw_layout *layout)
{
	bool is_static = count_field(layout, GPW_FIELD_STATIC) > 0;
	bool is_picture = has_name(layout, "h") || has_name(layout, "height");
	bool mem_is_temperature = has_name(layout, "hotspot");

	layout->is_samples = has_name(layout, "power_w") && count_field(layout, GPW_FIELD_STATUS);
	layout->is_process_table =
		count_field(layout, GPW_FIELD_PROCESS) && !count_field(layout, GPW_FIELD_POWER);
	for (size_t i = 0; i < layout->meanings.n; i++) {
		struct gpw_meaning *m = &layout->meanings.v[i];

		if (m->is_named)
			continue;
		if (m->field == GPW_FIELD_POWER && is_static)
			m->field = GPW_FIELD_CAP;
		else if (m->field >= GPW_FIELD_COUNT ||
			 (m->field >= GPW_FIELD_STATUS && m->field != GPW_FIELD_KIND &&
			  !layout->is_samples) ||
			 (is_picture && gpw_span_is_nocase(gpw_row_cell(&layout->names, i), "w")) ||
			 (m->field == GPW_FIELD_MEM && mem_is_temperature &&
			  gpw_span_is_nocase(gpw_row_cell(&layout->names, i), "mem")))
			m->field = GPW_FIELD_NONE;
	}
}

static bool has_name_for_time(const struct gpw_layout *layout)
{
	gpw_each (m, &layout->meanings)
		if (m->field == GPW_FIELD_TIME && m->rank)
			return true;
	return false;
}

static size_t count_named(const struct gpw_layout *layout)
{
	size_t count = 0;

	gpw_each (m, &layout->meanings)
		count += m->is_named;
	return count;
}

static bool seems_header(const struct gpw_layout *layout)
{
	unsigned fields = 0;
	size_t known = 0;

	gpw_each (m, &layout->meanings) {
		enum gpw_field field = m->field == GPW_FIELD_NONE ? m->guess : m->field;

		/* card0 is what a row holds, unless it stands under a time's name. */
		if (field == GPW_FIELD_GPU && m->number >= 0 && !has_name_for_time(layout))
			continue;
		/* In prose, too many words might be a name. */
		if (field < GPW_FIELD_COUNT && (field != GPW_FIELD_KIND || layout->is_samples) &&
		    (m->field == field || layout->delimiter != GPW_BLANKS)) {
			fields |= 1U << field;
			known++;
		}
	}

	int distinct = __builtin_popcount(fields);
	unsigned main_fields = 1U << GPW_FIELD_TIME | 1U << GPW_FIELD_GPU | 1U << GPW_FIELD_POWER;

	if (count_named(layout) >= 2)
		return true;
	/* Few of a process table's names are known, and a pid must never be read as watts. */
	if (layout->is_process_table && (fields & 1U << GPW_FIELD_GPU) && has_name(layout, "name"))
		return true;
	if (layout->delimiter == GPW_BLANKS && known < layout->named_width &&
	    (distinct < 3 || known * 4 < layout->named_width))
		return false;
	/* Ids alone head a list of devices, such as a profiler's agents. */
	if (fields == (1U << GPW_FIELD_HOST | 1U << GPW_FIELD_GPU))
		return false;
	return distinct >= 2 && (fields & main_fields);
}

static bool is_value(struct gpw_span cell)
{
	double number;

	return gpw_parse_double(cell, &number) || gpw_reading_is_whole(cell) ||
	       gpw_span_holds_nocase(cell, "N/A");
}

/* A header of one name. Only a tool's own name for power is told from prose without --period. */
static bool is_lone_name(const struct gpw_log *log, struct gpw_span line)
{
	if (log->info->rows || gpw_span_holds_any(line, ": = #"))
		return false;

	struct gpw_meaning m = gpw_column_meaning(gpw_span_trim(line), log->options);

	return m.field == GPW_FIELD_POWER && m.number < 0 &&
	       (m.producer || log->options->period_s > 0);
}

int gpw_layout_read(struct gpw_layout *layout, const struct gpw_log *log,
		    const struct gpw_line *line, struct gpw_error *err)
{
	bool has_value = false;

	layout->delimiter = gpw_table_delimiter(line->text);

	bool is_lone = layout->delimiter == GPW_BLANKS && is_lone_name(log, line->text);

	if (is_lone)
		layout->delimiter = ',';
	/* The names must outlive the line, so they are copied. */
	if (layout->delimiter == GPW_BLANKS)
		split_words(&layout->names, line->text, SIZE_MAX);
	else
		gpw_csv_split_slowly(&layout->names, line->text, layout->delimiter);
	if (gpw_row_check(&layout->names, log->info->source, line->number, err) < 0)
		return -1;
	layout->meanings.n = layout->named_width = layout->groups.n = 0;
	for (size_t i = 0; i < layout->names.width; i++) {
		struct gpw_span name = gpw_span_trim(gpw_row_cell(&layout->names, i));
		struct gpw_meaning m = gpw_column_meaning(name, log->options);

		/* A script that puts the time before every line does so before the header too. */
		if (i == 0 && m.field == GPW_FIELD_NONE && !log->options->time_column &&
		    gpw_time_in_line(name).n)
			m.field = GPW_FIELD_TIME;
		else
			has_value |= is_value(name);
		if (!gpw_append(&layout->meanings, m))
			return gpw_fail_memory(err);
		if (name.n)
			layout->named_width = i + 1;
	}
	settle_clashes(layout);
	return !has_value && (is_lone || seems_header(layout));
}

static bool fits_guess(struct gpw_log *log, const struct gpw_meaning *m, enum gpw_field field,
		       struct gpw_span cell)
{
	struct gpw_time time;
	double watts;

	if (m->field != GPW_FIELD_NONE)
		return false;
	if (field == GPW_FIELD_POWER)
		return m->guess == field &&
		       gpw_quantity_read(log, cell, field, m->unit, &watts) != GPW_QUANTITY_MISSING;
	/* A date is a time under any name; a large number only under a likely one. */
	return gpw_time_parse(cell, NULL, &time) != GPW_TIME_NONE && gpw_time_is_modern(&time) &&
	       (m->guess == field || !time.epoch_digits);
}

static void guess_column(struct gpw_layout *layout, struct gpw_log *log, const struct gpw_row *row,
			 enum gpw_field field, uint64_t line)
{
	size_t found = 0;
	size_t candidates = 0;

	for (size_t i = 0; i < layout->meanings.n; i++)
		if (fits_guess(log, &layout->meanings.v[i], field, gpw_row_cell(row, i))) {
			found = i;
			candidates++;
		}
	if (candidates != 1 || gpw_column_option(log->options, field))
		return;
	layout->meanings.v[found].field = field;
	gpw_findings_add(
		&log->info->findings,
		field == GPW_FIELD_POWER ? GPW_CODE_power_column_guessed
					 : GPW_CODE_time_column_guessed,
		(struct gpw_site){ .source = log->info->source, .line = line },
		"no column has a known name for %s, so '%.*s', the one candidate, was read",
		field == GPW_FIELD_POWER ? "power" : "the time",
		GPW_QUOTE(gpw_row_cell(&layout->names, found)));
}

struct best {
	int rank;
	size_t count, numbered; /* columns of that rank; those of them with a number in the name */
};

static struct best best_of(const struct gpw_layout *layout, enum gpw_field field)
{
	struct best best = { 0 };

	gpw_each (m, &layout->meanings) {
		if (m->field != field || (best.count && m->rank > best.rank))
			continue;
		if (m->rank != best.rank)
			best = (struct best){ .rank = m->rank };
		best.count++;
		best.numbered += m->number >= 0;
	}
	return best;
}

/* The nth column of the best name goes to the nth GPU; a lone one of the row's own goes to all. */
static void deal(struct gpw_layout *layout, struct gpw_log *log, enum gpw_field field)
{
	struct best best = best_of(layout, field);
	bool shared = field <= GPW_FIELD_HOST;
	size_t nth = 0;

	gpw_each (group, &layout->groups)
		group->column[field] = GPW_NO_COLUMN;
	for (size_t i = 0; i < layout->meanings.n; i++) {
		const struct gpw_meaning *m = &layout->meanings.v[i];

		if (m->field != field || m->rank != best.rank)
			continue;
		if (best.count == layout->groups.n) {
			layout->groups.v[nth++].column[field] = i;
		} else if ((shared || layout->groups.n == 1) &&
			   (m->number < 0 || best.numbered == best.count)) {
			/* As in PowerX, the rightmost of a repeated name is read. */
			gpw_each (group, &layout->groups)
				group->column[field] = i;
		} else {
			continue;
		}
		gpw_log_use_column(log, gpw_row_cell(&layout->names, i), m);
	}
}

static void forget(struct gpw_layout *layout, enum gpw_field field)
{
	gpw_each (m, &layout->meanings)
		if (m->field == field)
			m->field = GPW_FIELD_NONE;
}

static void number_groups(struct gpw_layout *layout, struct gpw_log *log, bool by_name)
{
	const struct gpw_meaning id = { .field = GPW_FIELD_GPU };

	for (size_t i = 0; i < layout->groups.n; i++) {
		struct gpw_group *group = &layout->groups.v[i];
		long number = by_name ? layout->meanings.v[group->column[GPW_FIELD_POWER]].number
				      : (long)i;

		snprintf(group->id, sizeof group->id, "%u", (unsigned)number % 1000000U);
	}
	gpw_log_use_column(log, gpw_span_of("(header)"), &id);
}

/* On a machine with two kinds of card, rocm-smi gives each kind's power in a column of its own. */
static size_t find_spare_power(const struct gpw_layout *layout)
{
	size_t chosen = layout->groups.v[0].column[GPW_FIELD_POWER];

	for (size_t i = 0; layout->groups.n == 1 && i < layout->meanings.n; i++) {
		const struct gpw_meaning *m = &layout->meanings.v[i];

		if (i != chosen && chosen != GPW_NO_COLUMN && m->field == GPW_FIELD_POWER &&
		    gpw_span_is(gpw_span_of(m->producer), "rocm-smi") &&
		    m->producer == layout->meanings.v[chosen].producer &&
		    m->unit == layout->meanings.v[chosen].unit)
			return i;
	}
	return GPW_NO_COLUMN;
}

static size_t find_address(const struct gpw_layout *layout)
{
	for (size_t i = 0; i < layout->meanings.n; i++)
		if (layout->meanings.v[i].field == GPW_FIELD_GPU &&
		    i != layout->groups.v->column[GPW_FIELD_GPU] &&
		    gpw_span_holds_any(gpw_row_cell(&layout->names, i), "pci bdf bus"))
			return i;
	return GPW_NO_COLUMN;
}

/* Several of these can share a machine, and would each count its GPUs if each logged them all. */
static void note_doubtful_host(const struct gpw_layout *layout, struct gpw_log *log, uint64_t line)
{
	struct gpw_span name =
		gpw_row_cell(&layout->names, layout->groups.v[0].column[GPW_FIELD_HOST]);

	if (!log->options->host_column &&
	    (gpw_span_starts_nocase(name, "pod") || gpw_span_starts_nocase(name, "worker") ||
	     gpw_span_is_nocase(name, "rank")))
		gpw_findings_add(&log->info->findings, GPW_CODE_host_column_guessed,
				 (struct gpw_site){ .source = log->info->source, .line = line },
				 "each '%.*s' was read as a host with GPUs of its own",
				 GPW_QUOTE(name));
}

/* A glob may fit several columns of one GPU, or the GPUs of several hosts. */
static bool repeats_number(const struct gpw_layout *layout, struct gpw_log *log,
			   const struct gpw_row *first_row, uint64_t line)
{
	uint8_t seen[GPW_NUMBERS_IN_NAMES / 8] = { 0 };

	gpw_each (m, &layout->meanings) {
		if (m->field != GPW_FIELD_POWER || !m->is_named || m->number < 0)
			continue;
		if (seen[m->number / 8] >> m->number % 8 & 1) {
			if (first_row)
				gpw_findings_add(&log->info->findings,
						 GPW_CODE_power_column_in_doubt,
						 (struct gpw_site){
							 .source = log->info->source,
							 .line = line,
							 .hint = "narrow the pattern; if each is a "
								 "GPU of its own, give --accept "
								 "power_column_in_doubt" },
						 "--power-column fits several columns with the "
						 "number %ld, and each was counted as a GPU",
						 m->number);
			return true;
		}
		seen[m->number / 8] |= (uint8_t)(1U << m->number % 8);
	}
	return false;
}

int gpw_layout_bind(struct gpw_layout *layout, struct gpw_log *log, const struct gpw_row *first_row,
		    uint64_t header_line, struct gpw_error *err)
{
	if (first_row && !count_field(layout, GPW_FIELD_POWER))
		guess_column(layout, log, first_row, GPW_FIELD_POWER, header_line);
	if (!count_field(layout, GPW_FIELD_TIME) && !log->options->time_column) {
		gpw_each (m, &layout->meanings)
			if (m->field == GPW_FIELD_DATE)
				m->field = GPW_FIELD_TIME;
	}
	if (first_row && !count_field(layout, GPW_FIELD_TIME))
		guess_column(layout, log, first_row, GPW_FIELD_TIME, header_line);

	struct best power = best_of(layout, GPW_FIELD_POWER);
	struct best id = best_of(layout, count_field(layout, GPW_FIELD_GPU) ? GPW_FIELD_GPU
									    : GPW_FIELD_UUID);
	bool by_name = power.count && power.numbered == power.count &&
		       !repeats_number(layout, log, first_row, header_line);
	/* GPUs side by side that only the header tells apart; a lone index there counts rows. */
	bool by_header =
		id.count != power.count &&
		(id.count ? (by_name || gpw_is_glob(log->options->power_column)) && power.count > 1
			  : by_name || power.count > 1);
	size_t count = by_header ? power.count : id.count > 1 && power.count != 1 ? id.count : 1;

	layout->groups.n = 0;
	for (size_t i = 0; i < count; i++)
		if (!gpw_push(&layout->groups))
			return gpw_fail_memory(err);
	if (by_header)
		forget(layout, GPW_FIELD_GPU);
	for (enum gpw_field field = 0; field < GPW_FIELD_COUNT; field++)
		deal(layout, log, field);
	if (count == 1)
		layout->groups.v->column[GPW_FIELD_PCI] = find_address(layout);
	gpw_each (group, &layout->groups)
		for (enum gpw_field field = 0; field < GPW_FIELD_COUNT; field++)
			group->fields |= (uint32_t)(group->column[field] != GPW_NO_COLUMN) << field;
	if (by_header)
		number_groups(layout, log, by_name);
	layout->spare_power = find_spare_power(layout);
	if (first_row) {
		gpw_layout_suggest(layout, log, first_row);
		note_doubtful_host(layout, log, header_line);
		gpw_layout_check_power(layout, log, first_row, header_line);
	}
	if (count == 1 && power.count - power.numbered > 1)
		gpw_findings_add(&log->info->findings, GPW_CODE_power_column_guessed,
				 (struct gpw_site){
					 .source = log->info->source,
					 .line = header_line,
					 .hint = "if another is meant, rename them with --header" },
				 "%zu columns share the power's name, and the last was read",
				 power.count);
	return 0;
}

void gpw_layout_free(struct gpw_layout *layout)
{
	gpw_row_free(&layout->names);
	free(layout->meanings.v);
	free(layout->groups.v);
	*layout = (struct gpw_layout){ 0 };
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Is the column that was chosen surely a GPU's power, and is no other column a GPU's too? */
#include <math.h>

#include "telemetry/layout.h"
#include "telemetry/quantity.h"

/* One sensor's instant and average readings are this close, where a node's and its GPU's are not.
 */
#define MOST_SHARE_APART 0.25

#define MOST_SIBLINGS 4096

#define GPU_WORDS "gpu accel card"
#define NODE_WORDS "total node system host server wall chassis sum"

struct column {
	const struct gpw_meaning *meaning;
	struct gpw_span name, cell;
};

static struct column column_at(const struct gpw_layout *layout, const struct gpw_row *row, size_t i)
{
	return (struct column){ &layout->meanings.v[i], gpw_row_cell(&layout->names, i),
				gpw_span_trim(gpw_row_cell(row, i)) };
}

/* On a copy of the log, which must not learn its decimal mark from a cell that is not in use. */
static double watts_of(const struct gpw_log *log, const struct column *c)
{
	struct gpw_log scratch = { .decimal_mark = log->decimal_mark,
				   .usual_mark = log->usual_mark };
	double watts;

	gpw_quantity_read(&scratch, c->cell, GPW_FIELD_POWER, c->meaning->unit, &watts);
	return watts;
}

static bool is_harmless(const struct gpw_log *log, const struct column *chosen,
			const struct column *rival, bool rows_are_of_one_gpu)
{
	const char *producer = chosen->meaning->producer;

	if (rival->meaning->field == GPW_FIELD_POWER &&
	    rival->meaning->rank == chosen->meaning->rank)
		return false;
	/* A tool's own name for a GPU's power leaves no doubt, unless another tool's stands beside
	 * it. */
	if (producer)
		return !rival->meaning->producer || strcmp(producer, rival->meaning->producer) == 0;
	if (gpw_span_holds_any(chosen->name, GPU_WORDS) &&
	    !gpw_span_holds_any(rival->name, GPU_WORDS))
		return true;
	if (!rows_are_of_one_gpu)
		return false;
	if (gpw_span_holds_any(rival->name, NODE_WORDS) &&
	    !gpw_span_holds_any(chosen->name, NODE_WORDS))
		return true;
	return gpw_names_only_gpu_power(rival->name) &&
	       fabs(watts_of(log, rival) / watts_of(log, chosen) - 1) <= MOST_SHARE_APART;
}

/* The columns that have the name of the one from which the field is read. */
static size_t count_namesakes(const struct gpw_layout *layout, enum gpw_field field)
{
	size_t used = layout->groups.v[0].column[field];
	size_t count = 0;

	gpw_each (m, &layout->meanings)
		count += used != GPW_NO_COLUMN && m->field == field &&
			 m->rank == layout->meanings.v[used].rank;
	return count;
}

static bool have_same_cell(const struct gpw_row *row, const struct gpw_group *a,
			   const struct gpw_group *b, enum gpw_field field)
{
	return gpw_span_equal(gpw_row_cell(row, a->column[field]),
			      gpw_row_cell(row, b->column[field]));
}

/* GPUs side by side have different ids. Logs that were pasted side by side do not. */
static bool repeats_id(const struct gpw_layout *layout, const struct gpw_row *row)
{
	const struct gpw_group *first = layout->groups.v;

	gpw_each (group, &layout->groups)
		if (group != first && !group->id[0] &&
		    have_same_cell(row, first, group, GPW_FIELD_GPU) &&
		    have_same_cell(row, first, group, GPW_FIELD_HOST) &&
		    have_same_cell(row, first, group, GPW_FIELD_UUID) &&
		    have_same_cell(row, first, group, GPW_FIELD_XCP))
			return true;
	return false;
}

void gpw_layout_check_power(const struct gpw_layout *layout, struct gpw_log *log,
			    const struct gpw_row *first_row, uint64_t header_line)
{
	struct gpw_site site = { .source = log->info->source, .line = header_line };
	size_t at = layout->groups.v[0].column[GPW_FIELD_POWER];

	if (at != GPW_NO_COLUMN && repeats_id(layout, first_row))
		gpw_findings_add(&log->info->findings, GPW_CODE_shared_device_id,
				 (struct gpw_site){ .source = site.source,
						    .line = site.line,
						    .hint = "give each log a file of its own" },
				 "a row has one id twice, as if two logs were pasted side by side; "
				 "they were averaged where they should add");
	for (size_t i = 0; i < layout->meanings.n; i++)
		gpw_log_note_sibling(log, gpw_span_trim(gpw_row_cell(&layout->names, i)),
				     &layout->meanings.v[i]);
	if (at == GPW_NO_COLUMN || layout->groups.n > 1 || log->options->power_column)
		return;

	struct column chosen = column_at(layout, first_row, at);
	size_t ids = count_namesakes(layout, GPW_FIELD_GPU);

	if (ids > 1)
		gpw_findings_add(&log->info->findings, GPW_CODE_power_column_in_doubt,
				 (struct gpw_site){ .source = site.source,
						    .line = site.line,
						    .hint = "give each log a file of its own" },
				 "the header has the id twice, as if two logs were pasted side by "
				 "side, and one power column was read");
	if (chosen.meaning->guess == GPW_FIELD_POWER && !gpw_names_only_gpu_power(chosen.name))
		gpw_findings_add(
			&log->info->findings, GPW_CODE_power_column_in_doubt, site,
			"'%.*s' was read as a GPU's power, which its name does not say that it is",
			GPW_QUOTE(chosen.name));
	for (size_t i = 0; i < layout->meanings.n; i++) {
		struct column rival = column_at(layout, first_row, i);

		if (i == at || !gpw_starts_with_digit(rival.cell) ||
		    (rival.meaning->field != GPW_FIELD_POWER &&
		     rival.meaning->guess != GPW_FIELD_POWER))
			continue;

		if (!is_harmless(log, &chosen, &rival, ids == 1))
			gpw_findings_add(&log->info->findings, GPW_CODE_power_column_in_doubt, site,
					 "'%.*s' was read as the power, and '%.*s' beside it, "
					 "which was not, may be a GPU's too",
					 GPW_QUOTE(chosen.name), GPW_QUOTE(rival.name));
	}
}

void gpw_log_note_sibling(struct gpw_log *log, struct gpw_span name,
			  const struct gpw_meaning *meaning)
{
	if (meaning->may_be_sibling && log->siblings.list.n < MOST_SIBLINGS)
		log->info->findings.failed |= gpw_names_add(&log->siblings, name) == GPW_NO_NAME;
}

/* Where nothing names a GPU, left_power beside right_power is likely to be another one's. */
static bool may_be_other_gpus(struct gpw_span read, struct gpw_span name)
{
	if (!gpw_span_holds_any(name, "power pwr watt") || gpw_span_holds_any(name, NODE_WORDS) ||
	    (gpw_names_only_gpu_power(read) && gpw_names_only_gpu_power(name)))
		return false;
	return gpw_span_holds_any(name, GPU_WORDS) || !gpw_span_holds_any(read, GPU_WORDS);
}

void gpw_log_check_siblings(struct gpw_log *log)
{
	const char *const *columns = log->info->columns;
	struct gpw_span read = gpw_span_of(columns[GPW_FIELD_POWER]);
	const char *id = columns[GPW_FIELD_GPU] ? columns[GPW_FIELD_GPU] : columns[GPW_FIELD_UUID];
	/* In rows that name their GPU, power1 and power2 are two sensors of it. */
	bool names_are_of_gpus = !id || *id == '(' || gpw_device_in_name(read).n;
	struct gpw_buffer own = { 0 };
	struct gpw_buffer other = { 0 };

	for (size_t i = 0; read.n && names_are_of_gpus && i < log->siblings.list.n; i++) {
		struct gpw_span name = gpw_span_of(gpw_names_text(&log->siblings, i));

		gpw_put_power_glob(&own, read);
		gpw_put_power_glob(&other, name);
		if (gpw_span_equal(gpw_buffer_span(&own), gpw_buffer_span(&other)) ||
		    (!id && may_be_other_gpus(read, name)))
			gpw_findings_add(
				&log->info->findings, GPW_CODE_power_column_in_doubt,
				(struct gpw_site){
					.source = log->info->source,
					.hint = "give a pattern that fits each GPU's power, and "
						"choose GPUs with --gpus; if it is no GPU's, give "
						"--accept power_column_in_doubt" },
				"--power-column fits '%.*s' and leaves out '%.*s', which may be "
				"another GPU's",
				GPW_QUOTE(read), GPW_QUOTE(name));
	}
	log->info->findings.failed |= own.failed || other.failed;
	gpw_buffer_free(&own);
	gpw_buffer_free(&other);
}

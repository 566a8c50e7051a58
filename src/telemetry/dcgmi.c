/* SPDX-License-Identifier: GPL-3.0-or-later */
/* dcgmi dmon: under "#Entity POWER ..." and a line of units, rows of "GPU 0 639.000 ...". */
#include "telemetry/form.h"
#include "telemetry/prefix.h"

struct dmon {
	GPW_ARRAY(struct gpw_meaning) meanings; /* of the columns after the entity */
	size_t model; /* the place of the one whose cells hold blanks, from 1; or 0 */
};

/* Leaves the names after the entity's in *line. */
static bool take_entity(struct gpw_span *line)
{
	struct gpw_span word;

	if (!gpw_span_starts_nocase(*line, "#"))
		return false;
	*line = gpw_span_from(*line, 1);
	return gpw_span_next_word(line, &word) && gpw_span_is(word, "Entity");
}

static bool dmon_probe(const struct gpw_log *log, struct gpw_span line)
{
	(void)log;
	return take_entity(&line);
}

static int take_header(struct gpw_log *log, struct dmon *d, struct gpw_span names,
		       struct gpw_error *err)
{
	d->meanings.n = d->model = 0;
	log->info->producer = "dcgm";
	log->info->columns[GPW_FIELD_GPU] = "Entity";
	for (struct gpw_span name; gpw_span_next_word(&names, &name);) {
		struct gpw_meaning m = gpw_column_meaning(name, log->options);

		if (m.field < GPW_FIELD_POWER || m.field >= GPW_FIELD_STATUS)
			m.field = GPW_FIELD_NONE;
		gpw_each (earlier, &d->meanings)
			if (earlier->field == m.field)
				m.field = GPW_FIELD_NONE;
		if (m.field != GPW_FIELD_NONE)
			gpw_log_use_column(log, name, &m);
		if (!gpw_append(&d->meanings, m))
			return gpw_fail_memory(err);
		if (gpw_span_is(name, "DVNAM"))
			d->model = d->meanings.n;
	}
	return 0;
}

/* Takes the further words of a name such as "Tesla T4", which are those that the later columns
 * leave. */
static void skip_model(struct gpw_span *rest, size_t later_columns)
{
	struct gpw_span all = *rest;
	struct gpw_span word;
	size_t words = 0;

	while (gpw_span_next_word(&all, &word))
		words++;
	for (; words > later_columns; words--) {
		all = *rest;
		/* A reading is no part of a name, but of another row that has run into this one. */
		if (!gpw_span_next_word(&all, &word) ||
		    (gpw_starts_with_digit(word) && memchr(word.p, '.', word.n)))
			return;
		*rest = all;
	}
}

static int emit(struct gpw_log *log, const struct dmon *d, const struct gpw_line *line,
		struct gpw_span gpu, struct gpw_span rest, struct gpw_error *err)
{
	struct gpw_record r = { .stamp = gpw_log_time_at(log, line->number), .line = line->number };
	size_t count = 0;

	r.cell[GPW_FIELD_GPU] = gpu;
	for (struct gpw_span cell; gpw_span_next_word(&rest, &cell); count++) {
		if (count + 1 == d->model)
			skip_model(&rest, d->meanings.n - d->model);
		if (count < d->meanings.n && d->meanings.v[count].field != GPW_FIELD_NONE) {
			r.cell[d->meanings.v[count].field] = cell;
			r.unit[d->meanings.v[count].field] = d->meanings.v[count].unit;
		}
	}
	if (!line->ended)
		r.damage = GPW_SAMPLE_TRUNCATED;
	else if (count != d->meanings.n || gpw_span_holds_nul(line->text))
		r.damage = GPW_SAMPLE_MALFORMED;
	return gpw_log_emit(log, &r, err);
}

static int take_line(struct gpw_log *log, struct dmon *d, const struct gpw_line *line,
		     struct gpw_error *err)
{
	struct gpw_span names = line->text;
	struct gpw_span rest = line->text;
	struct gpw_span entity = { 0 };
	struct gpw_span id = { 0 };

	if (take_entity(&names)) {
		gpw_log_skip(log, GPW_SKIP_HEADER, line->number);
		return take_header(log, d, names, err);
	}
	if (gpw_span_next_word(&rest, &entity) && gpw_span_next_word(&rest, &id) &&
	    gpw_span_is(entity, "GPU") && gpw_span_is_digits(id))
		return emit(log, d, line, id, rest, err);
	/* MIG instances repeat their GPU's power, and a switch is no GPU. */
	if (gpw_span_is_nocase(entity, "ID"))
		gpw_log_skip(log, GPW_SKIP_HEADER, line->number);
	else if (gpw_span_is(entity, "GPU-I") || gpw_span_is(entity, "GPU-CI") ||
		 gpw_span_is(entity, "Switch"))
		gpw_log_skip(log, GPW_SKIP_TEXT, line->number);
	else
		return gpw_log_skip_text(log, line, err);
	return 0;
}

static int dmon_next(struct gpw_log *log, struct gpw_error *err)
{
	struct gpw_line line;
	int rc;

	while ((rc = gpw_input_line(log->in, &line, err)) > 0)
		if ((rc = take_line(log, log->state, &line, err)) != 0)
			break;
	return rc;
}

static void dmon_close(void *state)
{
	free(((struct dmon *)state)->meanings.v);
}

const struct gpw_form gpw_dcgmi_form = {
	"dcgmi", dmon_probe, dmon_next, sizeof(struct dmon), dmon_close, NULL,
};

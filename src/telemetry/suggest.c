/* SPDX-License-Identifier: GPL-3.0-or-later */
/* For a log that leaves its time or its power open, words the option that would settle it. */
#include "base/number.h"
#include "telemetry/layout.h"

#define MOST_SUGGESTED 6
#define POWER_HINT "if that is each GPU's power, give %s, with --power-unit unless it is in watts"

static bool may_be_time(struct gpw_span cell, const struct gpw_meaning *m)
{
	struct gpw_time time;

	return gpw_time_parse(cell, NULL, &time) != GPW_TIME_NONE &&
	       (gpw_time_is_modern(&time) || m->guess == GPW_FIELD_TIME);
}

static bool may_be_power(struct gpw_span name, struct gpw_span cell, const struct gpw_meaning *m)
{
	return gpw_starts_with_digit(cell) && !may_be_time(cell, m) &&
	       !gpw_names_other_than_draw(name);
}

/* A hint is pasted into a shell. */
static void put_option(struct gpw_buffer *out, const char *option, struct gpw_span value)
{
	gpw_buffer_printf(out, "%s--%s '", out->n ? " or " : "", option);
	for (size_t i = 0; i < value.n; i++)
		gpw_buffer_add(out, value.p[i] == '\'' ? gpw_span_of("'\\''")
						       : (struct gpw_span){ value.p + i, 1 });
	gpw_buffer_putc(out, '\'');
}

/* GPU* for GPU0. False for a name without a number. */
static bool put_glob(struct gpw_buffer *out, struct gpw_span name)
{
	size_t from = 0;

	while (from < name.n && !gpw_is_digit(name.p[from]))
		from++;

	size_t to = from;

	while (to < name.n && gpw_is_digit(name.p[to]))
		to++;
	gpw_buffer_set(out, (struct gpw_span){ name.p, from });
	gpw_buffer_puts(out, to > from ? "*" : "");
	gpw_buffer_add(out, gpw_span_from(name, to));
	return to > from;
}

/* One of several GPUs' columns must never be offered alone, or its energy would be the total. */
static void put_candidates(struct gpw_buffer *out, const struct gpw_layout *layout,
			   const struct gpw_row *row, enum gpw_field field)
{
	struct gpw_names offered = { 0 };
	struct gpw_buffer glob = { 0 };

	for (size_t i = 0; i < layout->meanings.n && offered.list.n < MOST_SUGGESTED; i++) {
		const struct gpw_meaning *m = &layout->meanings.v[i];
		struct gpw_span name = gpw_span_trim(gpw_row_cell(&layout->names, i));
		struct gpw_span cell = gpw_row_cell(row, i);
		size_t known = offered.list.n;

		if (!name.n ||
		    (m->field != GPW_FIELD_NONE && (m->field != GPW_FIELD_GPU || m->number < 0)) ||
		    !(field == GPW_FIELD_TIME ? may_be_time(cell, m) : may_be_power(name, cell, m)))
			continue;
		if (field == GPW_FIELD_POWER && put_glob(&glob, name))
			name = gpw_buffer_span(&glob);

		size_t number = gpw_names_add(&offered, name);

		out->failed |= glob.failed || number == GPW_NO_NAME;
		if (number == known)
			put_option(out, field == GPW_FIELD_TIME ? "time-column" : "power-column",
				   name);
	}
	gpw_names_free(&offered);
	gpw_buffer_free(&glob);
}

void gpw_layout_suggest(const struct gpw_layout *layout, struct gpw_log *log,
			const struct gpw_row *first_row)
{
	static const enum gpw_field fields[] = { GPW_FIELD_TIME, GPW_FIELD_POWER };
	struct gpw_log_info *info = log->info;

	for (size_t i = 0; i < GPW_COUNT(fields); i++) {
		struct gpw_buffer options = { 0 };

		if (layout->groups.v[0].column[fields[i]] != GPW_NO_COLUMN ||
		    info->hints[fields[i]])
			continue;
		put_candidates(&options, layout, first_row, fields[i]);
		info->pool.failed |= options.failed;
		if (options.n)
			info->hints[fields[i]] = gpw_pool_printf(
				&info->pool,
				fields[i] == GPW_FIELD_TIME ? "name the time of the reading with %s"
							    : POWER_HINT,
				options.p);
		gpw_buffer_free(&options);
	}
}

void gpw_log_suggest_power(struct gpw_log *log, struct gpw_span name)
{
	struct gpw_log_info *info = log->info;
	struct gpw_buffer glob = { 0 };
	struct gpw_buffer option = { 0 };

	if (info->hints[GPW_FIELD_POWER])
		return;
	put_option(&option, "power-column", put_glob(&glob, name) ? gpw_buffer_span(&glob) : name);
	info->pool.failed |= glob.failed || option.failed;
	info->hints[GPW_FIELD_POWER] =
		gpw_pool_printf(&info->pool, POWER_HINT, gpw_buffer_text(&option));
	gpw_buffer_free(&glob);
	gpw_buffer_free(&option);
}

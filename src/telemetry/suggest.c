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

/* GPU* for GPU0, and gpu?_power for gpuA_power. Any of a name's numbers may be the one that varies.
 */
void gpw_put_power_glob(struct gpw_buffer *out, struct gpw_span name)
{
	const char *device = gpw_device_in_name(name).p;

	gpw_buffer_cut(out, 0);
	for (size_t i = 0; i < name.n; i++)
		if (!gpw_is_digit(name.p[i]))
			gpw_buffer_putc(out, (char)(name.p + i == device ? '?' : name.p[i]));
		else if (!i || !gpw_is_digit(name.p[i - 1]))
			gpw_buffer_putc(out, '*');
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
		if (field == GPW_FIELD_POWER) {
			gpw_put_power_glob(&glob, name);
			name = gpw_buffer_span(&glob);
		}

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
	struct gpw_buffer options = { 0 };
	size_t known = log->suggested.list.n;

	if (info->columns[GPW_FIELD_POWER] || known == MOST_SUGGESTED)
		return;
	gpw_put_power_glob(&glob, name);

	size_t number = gpw_names_add(&log->suggested, gpw_buffer_span(&glob));

	for (size_t i = 0; number == known && i <= known; i++)
		put_option(&options, "power-column",
			   gpw_span_of(gpw_names_text(&log->suggested, i)));
	if (options.n)
		info->hints[GPW_FIELD_POWER] = gpw_pool_printf(&info->pool, POWER_HINT, options.p);
	info->pool.failed |= glob.failed || options.failed || number == GPW_NO_NAME;
	gpw_buffer_free(&glob);
	gpw_buffer_free(&options);
}

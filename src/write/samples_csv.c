/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes the samples CSV of gpw-samples(5). */
#include "write/samples_csv.h"

#include <math.h>

#include "base/number.h"
#include "io/csv.h"
#include "telemetry/log.h"

enum type {
	TIME,
	TEXT,
	NUMBER,
	STATUS,
	KIND,
	LINE,
};

#define AT(member) offsetof(struct gpw_sample, member)

/* Scripts depend on this order: a new column goes last. */
static const struct column {
	const char *name;
	enum type type;
	size_t offset;
} columns[GPW_SAMPLE_COLUMNS] = {
	{ "timestamp", TIME, 0 },
	{ "host", TEXT, AT(host) },
	{ "gpu", TEXT, AT(gpu) },
	{ "power_w", NUMBER, AT(power_w) },
	{ "status", STATUS, 0 },
	{ "energy_j", NUMBER, AT(energy_j) },
	{ "power_cap_w", NUMBER, AT(power_cap_w) },
	{ "gfx_pct", NUMBER, AT(gfx_pct) },
	{ "mem_pct", NUMBER, AT(mem_pct) },
	{ "vram_used_mb", NUMBER, AT(vram_used_mb) },
	{ "gfx_clock_mhz", NUMBER, AT(gfx_clock_mhz) },
	{ "temp_c", NUMBER, AT(temp_c) },
	{ "uuid", TEXT, AT(uuid) },
	{ "kind", KIND, 0 },
	{ "source", TEXT, AT(source) },
	{ "line", LINE, 0 },
	{ "sensor_lag_s", NUMBER, AT(sensor_lag_s) },
	{ "pci", TEXT, AT(pci) },
};

static void choose_all(struct gpw_samples_csv *csv)
{
	for (csv->count = 0; csv->count < GPW_SAMPLE_COLUMNS; csv->count++)
		csv->column[csv->count] = (unsigned char)csv->count;
}

static int fail_unknown(struct gpw_span name, struct gpw_error *err)
{
	struct gpw_samples_csv all;
	struct gpw_buffer names = { 0 };

	choose_all(&all);
	gpw_samples_csv_header(&names, &all);
	gpw_buffer_cut(&names, names.n - 1);
	gpw_error_set(err, GPW_E_USAGE, NULL, 0,
		      "there is no column '%.*s'; give --columns some of %s", GPW_QUOTE(name),
		      gpw_buffer_text(&names));
	gpw_buffer_free(&names);
	return -1;
}

int gpw_samples_csv_choose(struct gpw_samples_csv *csv, const char *list, struct gpw_error *err)
{
	struct gpw_span rest = gpw_span_of(list);

	csv->count = 0;
	if (!list)
		choose_all(csv);
	for (struct gpw_span name; gpw_span_next_item(&rest, ',', &name);) {
		unsigned char i = 0;

		while (i < GPW_SAMPLE_COLUMNS && !gpw_span_is_nocase(name, columns[i].name))
			i++;
		if (i == GPW_SAMPLE_COLUMNS)
			return fail_unknown(name, err);
		if (memchr(csv->column, i, csv->count))
			return gpw_fail_usage(err, "--columns names %s twice; name it once",
					      columns[i].name);
		csv->column[csv->count++] = i;
	}
	return 0;
}

static void end_cell(struct gpw_buffer *out, const struct gpw_samples_csv *csv, size_t i)
{
	gpw_buffer_putc(out, i + 1 < csv->count ? ',' : '\n');
}

void gpw_samples_csv_header(struct gpw_buffer *out, const struct gpw_samples_csv *csv)
{
	for (size_t i = 0; i < csv->count; i++) {
		gpw_buffer_puts(out, columns[csv->column[i]].name);
		end_cell(out, csv, i);
	}
}

static inline void put_cell(struct gpw_buffer *out, const struct column *column,
			    const struct gpw_sample *s)
{
	const void *member = (const char *)s + column->offset;

	switch (column->type) {
	case TIME:
		if (s->has_time)
			gpw_put_scaled(out, s->time_ns, 9);
		break;
	case TEXT:
		gpw_csv_put_text(out, gpw_span_of(*(const char *const *)member));
		break;
	case NUMBER:
		if (isfinite(*(const double *)member))
			gpw_put_double(out, *(const double *)member);
		break;
	case STATUS:
		gpw_buffer_puts(out, gpw_sample_status_name(s->status));
		break;
	case KIND:
		gpw_buffer_puts(out, gpw_kinds[s->kind].name);
		break;
	case LINE:
		if (s->line)
			gpw_put_int(out, (int64_t)s->line);
		break;
	}
}

void gpw_samples_csv_row(struct gpw_buffer *out, const struct gpw_samples_csv *csv,
			 const struct gpw_sample *sample)
{
	for (size_t i = 0; i < csv->count; i++) {
		put_cell(out, &columns[csv->column[i]], sample);
		end_cell(out, csv, i);
	}
}

static bool has_column(const struct gpw_samples_csv *csv, enum type type)
{
	for (size_t i = 0; i < csv->count; i++)
		if (columns[csv->column[i]].type == type)
			return true;
	return false;
}

bool gpw_samples_csv_has_kind(const struct gpw_samples_csv *csv)
{
	return has_column(csv, KIND);
}

/* A row that is no sample, and says something about the raw log in its status. */
static void put_remark(struct gpw_buffer *out, struct gpw_samples_csv *csv, const char *status,
		       const char *code, const char *source, uint64_t line)
{
	struct gpw_sample remark = { .line = line };
	struct gpw_buffer safe = { 0 };

	gpw_buffer_add_printable(&safe, gpw_span_of(source));
	remark.source = gpw_buffer_text(&safe);
	/* A choice of columns without the status cannot say it, so a second table does. */
	if (!has_column(csv, STATUS)) {
		choose_all(csv);
		gpw_samples_csv_header(out, csv);
	}
	for (size_t i = 0; i < csv->count; i++) {
		const struct column *column = &columns[csv->column[i]];

		if (column->type == STATUS)
			gpw_buffer_printf(out, "%s%s", status, code);
		else if (column->type != NUMBER && column->type != KIND)
			put_cell(out, column, &remark);
		end_cell(out, csv, i);
	}
	out->failed |= safe.failed;
	gpw_buffer_free(&safe);
}

void gpw_samples_csv_doubt(struct gpw_buffer *out, struct gpw_samples_csv *csv,
			   const struct gpw_finding *doubt)
{
	put_remark(out, csv, GPW_DOUBT_STATUS, doubt->code, doubt->source, doubt->line);
}

void gpw_samples_csv_failure(struct gpw_buffer *out, struct gpw_samples_csv *csv,
			     const struct gpw_error *cause)
{
	put_remark(out, csv, gpw_sample_status_name(GPW_SAMPLE_READ_ERROR), "", cause->source,
		   cause->line);
}

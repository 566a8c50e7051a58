/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes what smi-parse --describe found, for a person. */
#include <inttypes.h>
#include <math.h>

#include "base/instant.h"
#include "base/number.h"
#include "write/description.h"

static void put_label(struct gpw_buffer *out, const char *label)
{
	gpw_buffer_printf(out, "\n  %-10s", label);
}

static void put_text(struct gpw_buffer *out, const char *before, const char *text)
{
	if (!text)
		return;
	gpw_buffer_puts(out, before);
	gpw_buffer_add_printable(out, gpw_span_of(text));
}

static void put_number(struct gpw_buffer *out, const char *before, double value, const char *after)
{
	gpw_buffer_puts(out, before);
	gpw_put_double(out, gpw_round(value, 3));
	gpw_buffer_puts(out, after);
}

static void put_form(struct gpw_buffer *out, const struct gpw_log_info *info)
{
	put_label(out, "format");
	put_text(out, "", info->format);
	put_text(out, ", ", info->compression);
	put_text(out, ", ", info->encoding);
	put_label(out, "producer");
	put_text(out, "", info->producer ? info->producer : "unknown");
	if (info->identity)
		put_label(out, "identity");
	put_text(out, "", info->identity);
}

static void put_columns(struct gpw_buffer *out, const struct gpw_log_info *info)
{
	const char *label = "columns";

	for (enum gpw_field field = 0; field < GPW_FIELD_COUNT; field++) {
		bool needed = field == GPW_FIELD_TIME || field == GPW_FIELD_GPU ||
			      field == GPW_FIELD_POWER;

		if (!info->columns[field] && !needed)
			continue;
		put_label(out, label);
		gpw_buffer_printf(out, "%-15s", gpw_field_name(field));
		put_text(out, "", info->columns[field] ? info->columns[field] : "(none)");
		label = "";
	}
}

static void put_times(struct gpw_buffer *out, const struct gpw_description *d)
{
	put_label(out, "span");
	if (!d->extent.stamps) {
		gpw_buffer_puts(out, "no row has a time");
		return;
	}
	gpw_put_instant(out, d->extent.first_ns);
	gpw_buffer_puts(out, " to ");
	gpw_put_instant(out, d->extent.last_ns);
	put_number(out, " (", gpw_seconds(d->extent.last_ns - d->extent.first_ns), " s)");
	put_label(out, "zone");
	if (!d->info.zone) {
		gpw_buffer_puts(out, "none needed: the times are absolute");
		return;
	}
	put_text(out, "", d->info.zone);
	gpw_buffer_puts(out, " (");
	gpw_put_offset(out, d->info.zone_east_s);
	put_text(out, "), from ", d->info.zone_source);
}

static void put_tally(struct gpw_buffer *out, const char **label, const char *name,
		      const struct gpw_tally *tally)
{
	if (!tally->count)
		return;
	put_label(out, *label);
	gpw_buffer_printf(out, "%-15s%" PRIu64 ", first at line %" PRIu64, name, tally->count,
			  tally->first_line);
	*label = "";
}

static void put_tallies(struct gpw_buffer *out, const struct gpw_description *d)
{
	const char *label = "";

	put_label(out, "rows");
	gpw_buffer_printf(out, "%" PRIu64, d->info.rows);
	for (enum gpw_sample_status status = 0; status < GPW_SAMPLE_STATUSES; status++)
		put_tally(out, &label, gpw_sample_status_name(status), &d->statuses[status]);
	label = "skipped";
	for (enum gpw_skip skip = 0; skip < GPW_SKIP_COUNT; skip++)
		put_tally(out, &label, gpw_skip_name(skip), &d->info.skipped[skip]);
}

static void put_device(struct gpw_buffer *out, const struct gpw_described_device *device)
{
	put_label(out, "");
	gpw_buffer_printf(out, "%s ", gpw_kinds[device->kind].name);
	put_text(out, "", *device->name ? device->name : "(no id)");
	gpw_buffer_printf(out, ": %" PRIu64 " row%s", device->rows, gpw_plural(device->rows));
	if (device->extent.stamps > 1) {
		put_number(out, ", period ", gpw_extent_period_s(&device->extent), " s");
		put_number(out, ", longest step ", gpw_seconds(device->longest_step_ns), " s");
	}
	if (!device->readings) {
		gpw_buffer_puts(out, ", no power");
		return;
	}
	if (device->least_w < device->most_w)
		put_number(out, ", ", device->least_w, " to");
	put_number(out, device->least_w < device->most_w ? " " : ", ", device->most_w, " W");
}

void gpw_description_text(struct gpw_buffer *out, const struct gpw_description *d)
{
	put_text(out, "", d->info.source);
	put_form(out, &d->info);
	put_columns(out, &d->info);
	put_times(out, d);
	put_tallies(out, d);
	put_label(out, "devices");
	gpw_buffer_printf(out, "%zu", d->devices.n);
	gpw_each (device, &d->devices)
		put_device(out, device);
	gpw_buffer_putc(out, '\n');
}

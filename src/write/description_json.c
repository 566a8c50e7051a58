/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes what smi-parse --describe found, as JSON. */
#include <math.h>

#include "base/instant.h"
#include "base/number.h"
#include "write/description.h"

static void put_columns(struct gpw_json_writer *w, const struct gpw_log_info *info)
{
	gpw_json_open_object(w, "columns");
	for (enum gpw_field field = 0; field < GPW_FIELD_COUNT; field++)
		if (info->columns[field])
			gpw_json_put_string(w, gpw_field_name(field), info->columns[field]);
	gpw_json_close(w);
}

static void put_seconds_if(struct gpw_json_writer *w, const char *key, bool known, int64_t ns)
{
	if (known)
		gpw_json_put_seconds(w, key, ns);
	else
		gpw_json_put_null(w, key);
}

static void put_extent(struct gpw_json_writer *w, const struct gpw_extent *extent)
{
	put_seconds_if(w, "first_timestamp", extent->stamps > 0, extent->first_ns);
	put_seconds_if(w, "last_timestamp", extent->stamps > 0, extent->last_ns);
	put_seconds_if(w, "span_s", extent->stamps > 0, extent->last_ns - extent->first_ns);
}

static void put_tally(struct gpw_json_writer *w, const char *key, const struct gpw_tally *tally)
{
	if (!tally->count)
		return;
	gpw_json_open_object(w, key);
	gpw_json_put_count(w, "count", tally->count);
	gpw_json_put_count(w, "first_line", tally->first_line);
	gpw_json_close(w);
}

static void put_tallies(struct gpw_json_writer *w, const struct gpw_description *d)
{
	gpw_json_put_count(w, "rows", d->info.rows);
	gpw_json_open_object(w, "statuses");
	for (enum gpw_sample_status status = 0; status < GPW_SAMPLE_STATUSES; status++)
		put_tally(w, gpw_sample_status_name(status), &d->statuses[status]);
	gpw_json_close(w);
	gpw_json_open_object(w, "skipped");
	for (enum gpw_skip skip = 0; skip < GPW_SKIP_COUNT; skip++)
		put_tally(w, gpw_skip_name(skip), &d->info.skipped[skip]);
	gpw_json_close(w);
}

static void put_device(struct gpw_json_writer *w, const struct gpw_described_device *device)
{
	gpw_json_open_object(w, NULL);
	gpw_json_put_string(w, "gpu", device->name);
	gpw_json_put_string(w, "kind", gpw_kinds[device->kind].name);
	gpw_json_put_count(w, "rows", device->rows);
	gpw_json_put_count(w, "readings", device->readings);
	put_extent(w, &device->extent);
	gpw_json_put_double(w, "period_s", gpw_round(gpw_extent_period_s(&device->extent), 9));
	put_seconds_if(w, "longest_step_s", device->extent.stamps > 1, device->longest_step_ns);
	gpw_json_put_double(w, "min_power_w", device->least_w);
	gpw_json_put_double(w, "max_power_w", device->most_w);
	gpw_json_close(w);
}

void gpw_description_json(struct gpw_buffer *out, const struct gpw_description *d,
			  enum gpw_json_style style)
{
	const struct gpw_log_info *info = &d->info;
	struct gpw_json_writer w = { 0 };

	gpw_json_open_object(&w, NULL);
	gpw_json_put_string(&w, "source", info->source);
	gpw_json_put_string(&w, "format", info->format);
	gpw_json_put_string(&w, "producer", info->producer);
	gpw_json_put_string(&w, "compression", info->compression);
	gpw_json_put_string(&w, "encoding", info->encoding);
	gpw_json_put_string(&w, "identity", info->identity);
	put_columns(&w, info);
	gpw_json_put_string(&w, "timezone", info->zone);
	gpw_json_put_string(&w, "timezone_source", info->zone_source);
	put_extent(&w, &d->extent);
	put_tallies(&w, d);
	gpw_json_open_array(&w, "devices");
	gpw_each (device, &d->devices)
		put_device(&w, device);
	gpw_json_finish_to(out, &w, style);
	gpw_buffer_putc(out, '\n');
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/describe.h"

#include <math.h>

#include "base/instant.h"
#include "base/limits.h"

static void extend(struct gpw_extent *extent, int64_t ns)
{
	extent->first_ns = extent->stamps ? GPW_MIN(extent->first_ns, ns) : ns;
	extent->last_ns = extent->stamps ? GPW_MAX(extent->last_ns, ns) : ns;
	extent->stamps++;
}

double gpw_extent_period_s(const struct gpw_extent *extent)
{
	if (extent->stamps < 2)
		return NAN;
	return gpw_seconds(extent->last_ns - extent->first_ns) / (double)(extent->stamps - 1);
}

static void count_row(struct gpw_described_device *device, const struct gpw_sample *s)
{
	device->rows++;
	device->kind = GPW_MAX(device->kind, s->kind);
	device->readings += isnan(s->power_w) ? 0U : 1U;
	device->least_w = fmin(device->least_w, s->power_w);
	device->most_w = fmax(device->most_w, s->power_w);
	/* A partition's row repeats its board's id and time, and would shorten the period. */
	if (!s->has_time || (s->status == GPW_SAMPLE_SECONDARY && device->readings))
		return;
	if (device->extent.stamps)
		device->longest_step_ns =
			GPW_MAX(device->longest_step_ns, s->time_ns - device->previous_ns);
	device->previous_ns = s->time_ns;
	extend(&device->extent, s->time_ns);
}

static int add_device(struct gpw_description *d, const struct gpw_sample *s, struct gpw_error *err)
{
	struct gpw_described_device device = {
		.name = gpw_names_text(&d->names, d->devices.n),
		.least_w = NAN,
		.most_w = NAN,
	};

	if (d->devices.n == GPW_MAX_DEVICES)
		return gpw_fail_many_devices(s, err);
	return gpw_append(&d->devices, device) ? 0 : gpw_fail_memory(err);
}

static int count(struct gpw_description *d, const struct gpw_sample *s, struct gpw_buffer *name,
		 struct gpw_error *err)
{
	gpw_tally_add(&d->statuses[s->status], s->line);
	/* Neither the id nor the time of a damaged row can be trusted. */
	if (s->status >= GPW_SAMPLE_MALFORMED)
		return 0;
	if (s->has_time)
		extend(&d->extent, s->time_ns);
	gpw_buffer_set(name, gpw_span_of(s->host));
	if (name->n)
		gpw_buffer_putc(name, '/');
	gpw_buffer_puts(name, s->gpu);

	size_t number = gpw_names_add(&d->names, gpw_buffer_span(name));

	if (name->failed || number == GPW_NO_NAME)
		return gpw_fail_memory(err);
	if (number == d->devices.n && add_device(d, s, err) < 0)
		return -1;
	count_row(&d->devices.v[number], s);
	return 0;
}

static int by_name(const void *a, const void *b)
{
	return gpw_natural_order(((const struct gpw_described_device *)a)->name,
				 ((const struct gpw_described_device *)b)->name);
}

int gpw_describe(struct gpw_description *d, const struct gpw_log_request *request,
		 const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_buffer name = { 0 };
	const struct gpw_sample *sample;
	struct gpw_log *log;
	int rc = gpw_log_open(&log, request, options, &d->info, err);

	while (rc == 0 && (rc = gpw_log_next(log, &sample, err)) > 0)
		rc = count(d, sample, &name, err);
	gpw_log_close(log);
	gpw_buffer_free(&name);
	gpw_sort(&d->devices, by_name);
	return rc;
}

void gpw_description_free(struct gpw_description *d)
{
	gpw_log_info_free(&d->info);
	free(d->devices.v);
	gpw_names_free(&d->names);
	*d = (struct gpw_description){ 0 };
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Gathers the sensors of all sources, and numbers and chooses the GPUs. */
#include "sensor/sensor.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "device/identity.h"
#include "store/selection.h"

void gpw_sensors_add(struct gpw_sensors *all, struct gpw_sensor sensor, const void *state,
		     size_t state_bytes)
{
	sensor.state = malloc(state_bytes);
	gpw_pci_format(sensor.pci, sensor.address);
	if (sensor.state && gpw_append(&all->list, sensor)) {
		memcpy(sensor.state, state, state_bytes);
		return;
	}
	free(sensor.state);
	all->pool.failed = true;
}

void gpw_sensors_warn(const struct gpw_sensors *all, const char *source, const char *format, ...)
{
	struct gpw_error trouble;
	va_list args;

	va_start(args, format);
	gpw_error_vset(&trouble, GPW_E_IO, source, 0, format, args);
	va_end(args);
	all->warn(all->context, &trouble);
}

static int by_address(const void *left, const void *right)
{
	const struct gpw_sensor *a = left;
	const struct gpw_sensor *b = right;

	/* An unknown address goes last. */
	return GPW_COMPARE((uint64_t)a->pci, (uint64_t)b->pci);
}

/* Boards without a serial number can share an id, and would then be counted as one. */
static void drop_shared_uuid(struct gpw_sensors *all, const char *uuid)
{
	size_t count = 0;

	gpw_each (s, &all->list)
		count += s->uuid && strcmp(s->uuid, uuid) == 0;
	gpw_each (s, &all->list)
		if (s->uuid && strcmp(s->uuid, uuid) == 0 &&
		    (count > 1 || !gpw_is_real_uuid(gpw_span_of(uuid))))
			s->uuid = NULL;
}

static int choose_gpus(struct gpw_sensors *all, struct gpw_selection *chosen, struct gpw_error *err)
{
	size_t found = all->list.n;

	if (chosen->active)
		return gpw_fail_usage(
			err, "--gpus active is for the analysis; give indices or PCI addresses");
	gpw_sort(&all->list, by_address);
	gpw_each (s, &all->list)
		if (s->uuid)
			drop_shared_uuid(all, s->uuid);
	all->list.n = 0;
	for (size_t i = 0; i < found; i++) {
		struct gpw_sensor s = all->list.v[i];

		s.id = gpw_pool_printf(&all->pool, "%zu", i);

		bool by_index = gpw_selection_match(chosen, s.id);

		if (gpw_selection_match(chosen, s.address) || by_index || !chosen->named.list.n)
			all->list.v[all->list.n++] = s;
		else
			free(s.state);
	}
	for (size_t i = 0; i < chosen->named.list.n; i++)
		if (!chosen->matched[i])
			return gpw_fail(err, GPW_E_MISSING, NULL, 0,
					"there is no GPU %s among the %zu that were found; list "
					"them with --count 1",
					gpw_names_text(&chosen->named, i), found);
	return 0;
}

int gpw_sensors_open(struct gpw_sensors *all, const char *gpus, struct gpw_error *err)
{
	struct gpw_selection chosen = { 0 };
	int rc = gpw_selection_parse(&chosen, gpus, err);

	if (rc == 0) {
		gpw_sensors_find_amd(all);
		gpw_sensors_find_nvidia(all);
		rc = choose_gpus(all, &chosen, err);
	}
	gpw_selection_free(&chosen);

	size_t gpu_count = all->list.n;

	if (rc == 0 && all->wants_cpus)
		gpw_sensors_find_cpus(all);
	if (all->pool.failed)
		return gpw_fail_memory(err);
	if (rc == 0 && !all->list.n)
		return gpw_fail(
			err, GPW_E_MISSING, all->sysfs, 0,
			"no GPU was found, here or through NVML; check that the driver is loaded, "
			"and that a container is given its devices");
	if (rc == 0 && !gpu_count)
		gpw_sensors_warn(all, all->sysfs, "no GPU was found, so only the CPUs are sampled");
	return rc;
}

void gpw_sensors_close(struct gpw_sensors *all)
{
	gpw_each (s, &all->list)
		free(s->state);
	free(all->list.v);
	gpw_nvml_close(all->nvml);
	gpw_pool_free(&all->pool);
}

struct gpw_sample gpw_sensor_read(struct gpw_sensors *all, struct gpw_sensor *sensor,
				  int64_t now_ns)
{
	struct gpw_sample sample = {
		.status = GPW_SAMPLE_MISSING,
		.kind = sensor->kind,
		.host = "",
		.gpu = sensor->id,
		.uuid = sensor->uuid ? sensor->uuid : "",
		.pci = sensor->address,
		.source = "",
		.power_w = NAN,
		.energy_j = NAN,
		.power_cap_w = NAN,
		.gfx_pct = NAN,
		.mem_pct = NAN,
		.vram_used_mb = NAN,
		.gfx_clock_mhz = NAN,
		.temp_c = NAN,
		.sensor_lag_s = NAN,
	};

	sensor->read(all, sensor, now_ns, &sample);
	if (sample.status == GPW_SAMPLE_MISSING && !isnan(sample.power_w))
		sample.status = GPW_SAMPLE_OK;
	return sample;
}

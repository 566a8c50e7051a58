/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * AMD's GPUs, through amdgpu's files. The table has the counter, and hwmon has only the power. But
 * the table's layout is known from source alone, so it counts only while hwmon bears it out.
 */
#include <math.h>

#include "base/instant.h"
#include "device/lag.h"
#include "io/file.h"
#include "sensor/gpu_metrics.h"
#include "sensor/sensor.h"
#include "sensor/sysfs.h"

/* The table has whole watts, and the power moves between two reads. */
#define SLACK_W 2
#define SLACK_SHARE 0.05
#define TRIES 3

struct card {
	const char *folder, *table;
	const char *power, *cap; /* paths; NULL for what it lacks */
	bool power_is_average, has_two_dies;
	double cap_w;
	int64_t cap_due_ns;
	bool has_warned_of_table, has_warned_of_power;
};

/* The table lies between two reads of hwmon, if it does not agree with the first. */
static const char *read_table(const struct card *c, double *hwmon_w, struct gpw_gpu_metrics *m)
{
	char bytes[GPW_SYSFS_BYTES];

	for (int i = 0; i < TRIES; i++) {
		struct gpw_span table = gpw_sysfs_read(c->table, bytes);
		const char *fault = gpw_gpu_metrics_parse(table, m);
		double table_w = m->values[GPW_METRIC_POWER_W];
		double before_w = *hwmon_w;
		double slack_w = SLACK_W + SLACK_SHARE * before_w;

		if (fault)
			return table.p ? fault : "cannot be read";
		if (fabs(table_w - before_w) <= slack_w)
			return NULL;
		*hwmon_w = gpw_sysfs_millionths(c->power);
		if (table_w >= fmin(before_w, *hwmon_w) - slack_w &&
		    table_w <= fmax(before_w, *hwmon_w) + slack_w)
			return NULL;
	}
	return "contradicts hwmon";
}

/* An MI250's first die reports for the module, and its second reads 0 W in the table. */
static bool is_second_die(const struct card *c)
{
	char bytes[GPW_SYSFS_BYTES];
	struct gpw_gpu_metrics m;

	return c->has_two_dies && !gpw_gpu_metrics_parse(gpw_sysfs_read(c->table, bytes), &m) &&
	       m.values[GPW_METRIC_POWER_W] == 0 && isnan(m.values[GPW_METRIC_ENERGY_J]);
}

static void take_table(const struct gpw_gpu_metrics *m, struct gpw_sample *s)
{
	s->power_w = m->values[GPW_METRIC_POWER_W];
	s->energy_j = m->values[GPW_METRIC_ENERGY_J];
	s->gfx_pct = m->values[GPW_METRIC_GFX_PCT];
	s->mem_pct = m->values[GPW_METRIC_MEM_PCT];
	s->gfx_clock_mhz = m->values[GPW_METRIC_CLOCK_MHZ];
	s->temp_c = m->values[GPW_METRIC_TEMP_C];
	s->sensor_lag_s = m->is_average ? GPW_AMD_AVERAGE_LAG_S : NAN;
}

static void read_card(struct gpw_sensors *all, struct gpw_sensor *sensor, int64_t now_ns,
		      struct gpw_sample *s)
{
	struct card *c = sensor->state;
	struct gpw_gpu_metrics m;

	/* Each read is a message to the firmware, and the cap seldom changes. */
	if (now_ns >= c->cap_due_ns) {
		c->cap_w = gpw_sysfs_millionths(c->cap);
		c->cap_due_ns = now_ns + GPW_NS_PER_S;
	}
	s->power_cap_w = c->cap_w > 0 ? c->cap_w : NAN;
	s->sensor_lag_s = c->power_is_average ? GPW_AMD_AVERAGE_LAG_S : NAN;
	s->power_w = gpw_sysfs_millionths(c->power);
	if (!(s->power_w > 0) && is_second_die(c)) {
		s->status = GPW_SAMPLE_SECONDARY;
		s->power_w = NAN;
		return;
	}
	if (isnan(s->power_w)) {
		if (!c->has_warned_of_power)
			gpw_sensors_warn(all, c->power ? c->power : c->folder,
					 "GPU %s gives no power through hwmon, so its rows are "
					 "missing while that lasts",
					 sensor->id);
		c->has_warned_of_power = true;
		return;
	}

	const char *fault = read_table(c, &s->power_w, &m);

	if (!fault)
		take_table(&m, s);
	else if (!c->has_warned_of_table)
		gpw_sensors_warn(all, c->folder,
				 "GPU %s's table gpu_metrics (%u.%u) %s; while that lasts, its "
				 "power is hwmon's and it has no energy counter",
				 sensor->id, m.format, m.revision, fault);
	c->has_warned_of_table |= fault != NULL;
}

static void find_hwmon(struct gpw_pool *pool, struct card *c)
{
	struct gpw_strings monitors = gpw_sysfs_list(pool, c->folder, "hwmon");

	gpw_each (monitor, &monitors) {
		struct gpw_file folder = gpw_on_disk(*monitor);
		const char *input = gpw_file_find(pool, folder, "power1_input");

		c->power = input ? input : gpw_file_find(pool, folder, "power1_average");
		c->power_is_average = !input;
		c->cap = gpw_file_find(pool, folder, "power1_cap");
		if (c->power)
			break;
	}
	free(monitors.v);
}

/* The driver's folder has a link for each board, however that is partitioned. */
void gpw_sensors_find_amd(struct gpw_sensors *all)
{
	struct gpw_pool *pool = &all->pool;
	struct gpw_strings entries = gpw_sysfs_list(pool, all->sysfs, "bus/pci/drivers/amdgpu");

	gpw_each (entry, &entries) {
		struct gpw_sensor sensor = {
			.pci = gpw_pci_parse(gpw_span_of(gpw_path_name(*entry))), .read = read_card
		};
		struct card c = { .folder = *entry };

		if (sensor.pci == GPW_PCI_UNKNOWN)
			continue;

		const char *unique_id = gpw_sysfs_text(pool, *entry, "unique_id");

		/* Spelt as rocminfo does. */
		sensor.uuid = unique_id[strspn(unique_id, "0")]
				      ? gpw_pool_printf(pool, "GPU-%s", unique_id)
				      : NULL;
		c.table = gpw_path_join(pool, *entry, "gpu_metrics");
		c.has_two_dies = gpw_span_holds_any(
			gpw_span_of(gpw_sysfs_text(pool, *entry, "device")), "0x7408 0x740c");
		find_hwmon(pool, &c);
		gpw_sensors_add(all, sensor, &c, sizeof c);
	}
	free(entries.v);
}

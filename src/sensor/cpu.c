/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The CPUs' packages, through RAPL's counters or Grace's ACPI power meters. */
#include <errno.h>
#include <math.h>

#include "base/instant.h"
#include "base/number.h"
#include "io/file.h"
#include "sensor/sensor.h"
#include "sensor/sysfs.h"

/* No package draws more. That tells a wrap from a reset, and bounds the time for one wrap. */
#define MOST_PACKAGE_W 1000
/* The counter rises in steps, of a millisecond or so. */
#define SLACK_J 10

struct zone {
	const char *path;
	double range_j;
	double last_j; /* as it was read; NAN before the first */
	int64_t last_ns;
	double total_j; /* since the first, through the wraps */
	bool has_warned;
};

struct meter {
	const char *path;
};

/* Its power is the mean since the reading before, so the first read gives none. */
static void read_zone(struct gpw_sensors *all, struct gpw_sensor *sensor, int64_t now_ns,
		      struct gpw_sample *s)
{
	struct zone *z = sensor->state;

	errno = 0;

	double now_j = gpw_sysfs_millionths(z->path);
	double step_s = gpw_seconds(now_ns - z->last_ns);
	double step_j = now_j - z->last_j + (now_j < z->last_j ? z->range_j : 0);

	if (isnan(now_j)) {
		if (!z->has_warned)
			gpw_sensors_warn(all, z->path, "%s, so the rows of %s are missing",
					 errno == EACCES ? "only root may read this counter"
							 : "this counter cannot be read",
					 sensor->id);
		z->has_warned = true;
		return;
	}
	z->last_j = now_j;
	z->last_ns = now_ns;
	/* Where the step is unknown the total starts again, which no analysis takes for a small
	 * rise. */
	if (!(step_j >= 0) || step_s * MOST_PACKAGE_W >= z->range_j ||
	    step_j > step_s * MOST_PACKAGE_W + SLACK_J)
		z->total_j = step_j = 0;
	z->total_j += step_j;
	s->energy_j = gpw_round(z->total_j, 6);
	s->power_w = step_j > 0 ? gpw_round(step_j / step_s, 3) : NAN;
}

/* The cores lie within their package, and psys and the MMIO zones overlap it. */
static void find_zones(struct gpw_sensors *all)
{
	struct gpw_pool *pool = &all->pool;
	struct gpw_strings zones = gpw_sysfs_list(pool, all->sysfs, "class/powercap");

	gpw_each (folder, &zones) {
		const char *name = gpw_sysfs_text(pool, *folder, "name");
		struct zone z = {
			.path = gpw_path_join(pool, *folder, "energy_uj"),
			.range_j = gpw_sysfs_millionths(
				gpw_path_join(pool, *folder, "max_energy_range_uj")),
			.last_j = NAN,
		};

		if (gpw_span_starts_nocase(gpw_span_of(gpw_path_name(*folder)), "intel-rapl:") &&
		    gpw_span_starts_nocase(gpw_span_of(name), "package-"))
			gpw_sensors_add(all,
					(struct gpw_sensor){ .kind = GPW_KIND_CPU,
							     .id = name,
							     .pci = GPW_PCI_UNKNOWN,
							     .read = read_zone },
					&z, sizeof z);
	}
	free(zones.v);
}

static void read_meter(struct gpw_sensors *all, struct gpw_sensor *sensor, int64_t now_ns,
		       struct gpw_sample *s)
{
	const struct meter *m = sensor->state;
	double power_w = gpw_sysfs_millionths(m->path);

	(void)all, (void)now_ns;
	s->power_w = power_w > 0 ? power_w : NAN;
}

/* The meters named CPU and SysIO are parts of the one named Grace. */
static void find_meters(struct gpw_sensors *all)
{
	static const struct {
		const char *label, *id;
		enum gpw_kind kind;
	} labels[] = {
		{ "Grace Power Socket ", "socket", GPW_KIND_CPU },
		{ "Module Power Socket ", "module", GPW_KIND_MODULE },
	};
	struct gpw_pool *pool = &all->pool;
	struct gpw_strings monitors = gpw_sysfs_list(pool, all->sysfs, "class/hwmon");

	gpw_each (folder, &monitors) {
		const char *label = gpw_sysfs_text(pool, *folder, "device/power1_oem_info");
		struct meter m = { gpw_path_join(pool, *folder, "device/power1_average") };

		for (size_t i = 0; i < GPW_COUNT(labels); i++) {
			struct gpw_sensor sensor = { .kind = labels[i].kind,
						     .pci = GPW_PCI_UNKNOWN,
						     .read = read_meter };

			if (!gpw_span_starts_nocase(gpw_span_of(label), labels[i].label))
				continue;
			sensor.id = gpw_pool_printf(pool, "%s-%s", labels[i].id,
						    label + strlen(labels[i].label));
			gpw_sensors_add(all, sensor, &m, sizeof m);
		}
	}
	free(monitors.v);
}

void gpw_sensors_find_cpus(struct gpw_sensors *all)
{
	size_t known = all->list.n;

	find_zones(all);
	find_meters(all);
	if (all->list.n == known)
		gpw_sensors_warn(all, all->sysfs,
				 "no CPU has a RAPL zone or a Grace meter here; load "
				 "intel_rapl_msr or acpi_power_meter, or leave out --cpu");
}

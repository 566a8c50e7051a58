/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The devices whose power can be read without a vendor's tool. See power-sample(1). */
#ifndef GPW_SENSOR_SENSOR_H
#define GPW_SENSOR_SENSOR_H

#include <gpw/samples.h>

#include "base/array.h"
#include "base/error.h"
#include "base/pool.h"
#include "device/pci.h"

struct gpw_sensors;

struct gpw_sensor {
	enum gpw_kind kind;
	const char *id;	  /* a GPU gets its number once all are found */
	const char *uuid; /* may be NULL */
	int64_t pci;
	char address[GPW_PCI_TEXT_BYTES];
	void *state; /* its source's own; freed with it */
	/* Fills in what it can of a sample that starts as missing. The time is monotonic. */
	void (*read)(struct gpw_sensors *all, struct gpw_sensor *sensor, int64_t now_ns,
		     struct gpw_sample *sample);
};

struct gpw_sensors {
	/* Set by the caller; the rest starts zeroed. */
	const char *sysfs;
	bool wants_cpus;
	void (*warn)(void *context, const struct gpw_error *trouble);
	void *context;

	GPW_ARRAY(struct gpw_sensor) list; /* the GPUs in PCI order, then the others */
	struct gpw_nvml *nvml;
	struct gpw_pool pool;
};

/* Finds the devices, and keeps those GPUs that `gpus` names, or all for NULL. Close it even after a
 * failure. */
GPW_MUST_USE int gpw_sensors_open(struct gpw_sensors *all, const char *gpus, struct gpw_error *err);
void gpw_sensors_close(struct gpw_sensors *all);

/* A sample without a time. A read that fails gives a missing one. */
struct gpw_sample gpw_sensor_read(struct gpw_sensors *all, struct gpw_sensor *sensor,
				  int64_t now_ns);

/* For the sources. Lack of memory is remembered in the pool. */

void gpw_sensors_find_amd(struct gpw_sensors *all);
void gpw_sensors_find_nvidia(struct gpw_sensors *all);
void gpw_sensors_find_cpus(struct gpw_sensors *all);
void gpw_nvml_close(struct gpw_nvml *nvml);

/* Adds the sensor, with a copy of its state. */
void gpw_sensors_add(struct gpw_sensors *all, struct gpw_sensor sensor, const void *state,
		     size_t state_bytes);
void gpw_sensors_warn(const struct gpw_sensors *all, const char *source, const char *format, ...)
	GPW_PRINTF(3, 4);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* NVIDIA's GPUs, through the driver's NVML. It is loaded at run time, so its types are declared
 * here. */
#include <dlfcn.h>
#include <math.h>
#include <sys/auxv.h>

#include "device/lag.h"
#include "io/file.h"
#include "sensor/sensor.h"
#include "sensor/sysfs.h"

#define LIBRARY "libnvidia-ml.so.1"
#define SUCCESS 0
#define DRIVER_NOT_LOADED 9
#define FIELD_POWER_INSTANT 186
#define TYPE_UNSIGNED_INT 1
#define UUID_BYTES 96

struct pci_info {
	char legacy_id[16];
	unsigned domain, bus, device, device_id, subsystem_id;
	char id[32];
};

struct field_value {
	unsigned field, scope;
	long long timestamp_us, latency_us;
	int type, status;
	union {
		unsigned number;
		unsigned long long widest;
	} value;
};

struct utilization {
	unsigned gpu_pct, memory_pct;
};

struct gpw_nvml {
	void *library;
	bool has_begun;
	int (*init)(void);
	int (*shutdown)(void);
	int (*count)(unsigned *count);
	int (*handle)(unsigned index, void **device);
	int (*pci)(void *device, struct pci_info *info);
	int (*power)(void *device, unsigned *mw);
	/* An old driver may lack these. */
	int (*uuid)(void *device, char *text, unsigned bytes);
	int (*fields)(void *device, int count, struct field_value *values);
	int (*energy)(void *device, unsigned long long *mj);
	int (*cap)(void *device, unsigned *mw);
	int (*utilization)(void *device, struct utilization *rates);
};

struct card {
	void *device;
	bool has_instant_power, has_warned;
};

/* ISO C has no cast from dlsym()'s result to a pointer to a function. */
static bool look_up(struct gpw_nvml *n, void *function, const char *name)
{
	void *symbol = dlsym(n->library, name);

	memcpy(function, (const void *)&symbol, sizeof symbol);
	return symbol;
}

static bool look_up_all(struct gpw_nvml *n)
{
	look_up(n, (void *)&n->uuid, "nvmlDeviceGetUUID");
	look_up(n, (void *)&n->fields, "nvmlDeviceGetFieldValues");
	look_up(n, (void *)&n->energy, "nvmlDeviceGetTotalEnergyConsumption");
	look_up(n, (void *)&n->cap, "nvmlDeviceGetEnforcedPowerLimit");
	look_up(n, (void *)&n->utilization, "nvmlDeviceGetUtilizationRates");
	return look_up(n, (void *)&n->init, "nvmlInit_v2") &&
	       look_up(n, (void *)&n->shutdown, "nvmlShutdown") &&
	       look_up(n, (void *)&n->count, "nvmlDeviceGetCount_v2") &&
	       look_up(n, (void *)&n->handle, "nvmlDeviceGetHandleByIndex_v2") &&
	       look_up(n, (void *)&n->pci, "nvmlDeviceGetPciInfo_v3") &&
	       look_up(n, (void *)&n->power, "nvmlDeviceGetPowerUsage");
}

static double instant_power_w(const struct gpw_nvml *n, void *device)
{
	struct field_value f = { .field = FIELD_POWER_INSTANT };

	return n->fields && n->fields(device, 1, &f) == SUCCESS && f.status == SUCCESS &&
			       f.type == TYPE_UNSIGNED_INT
		       ? f.value.number / 1e3
		       : NAN;
}

static void read_card(struct gpw_sensors *all, struct gpw_sensor *sensor, int64_t now_ns,
		      struct gpw_sample *s)
{
	const struct gpw_nvml *n = all->nvml;
	struct card *c = sensor->state;
	struct utilization rates;
	unsigned long long mj;
	unsigned mw;

	(void)now_ns;
	/* The counter first, since the row's stamp matters most to it. */
	if (n->energy && n->energy(c->device, &mj) == SUCCESS)
		s->energy_j = (double)mj / 1e3;
	if (c->has_instant_power)
		s->power_w = instant_power_w(n, c->device);
	else if (n->power(c->device, &mw) == SUCCESS)
		s->power_w = mw / 1e3;
	s->sensor_lag_s = c->has_instant_power ? NAN : GPW_NVIDIA_AVERAGE_LAG_S;
	if (n->cap && n->cap(c->device, &mw) == SUCCESS)
		s->power_cap_w = mw / 1e3;
	if (n->utilization && n->utilization(c->device, &rates) == SUCCESS) {
		s->gfx_pct = rates.gpu_pct;
		s->mem_pct = rates.memory_pct;
	}
	if (isnan(s->power_w) && !c->has_warned)
		gpw_sensors_warn(all, NULL,
				 "GPU %s gives no power through NVML, so its rows are missing "
				 "while that lasts",
				 sensor->id);
	c->has_warned |= isnan(s->power_w);
}

static void read_nothing(struct gpw_sensors *all, struct gpw_sensor *sensor, int64_t now_ns,
			 struct gpw_sample *s)
{
	(void)all, (void)sensor, (void)now_ns, (void)s;
}

static void add_card(struct gpw_sensors *all, unsigned index)
{
	const struct gpw_nvml *n = all->nvml;
	/* One that has fallen off the bus keeps its rows, as missing, and its place after the
	 * others. */
	struct gpw_sensor sensor = { .pci = GPW_PCI_UNKNOWN, .read = read_nothing };
	struct card c = { 0 };
	struct pci_info info = { 0 };
	char uuid[UUID_BYTES + 1] = "";

	if (n->handle(index, &c.device) == SUCCESS && n->pci(c.device, &info) == SUCCESS) {
		sensor.pci =
			gpw_pci_make(info.domain, (uint16_t)(info.bus << 8 | info.device << 3));
		sensor.read = read_card;
		c.has_instant_power = !isnan(instant_power_w(n, c.device));
		if (n->uuid && n->uuid(c.device, uuid, UUID_BYTES) == SUCCESS)
			sensor.uuid = gpw_pool_copy(&all->pool, uuid);
	} else {
		gpw_sensors_warn(all, NULL,
				 "NVML cannot open its GPU %u, so that one's rows are missing; see "
				 "nvidia-smi",
				 index);
	}
	gpw_sensors_add(all, sensor, &c, sizeof c);
}

static void find_through_nvml(struct gpw_sensors *all, bool has_cards)
{
	/* Only a program with a dynamic loader has its address. */
	bool is_static = !getauxval(AT_BASE);
	void *library = is_static ? NULL : dlopen(LIBRARY, RTLD_NOW);
	unsigned count = 0;

	if (!library) {
		if ((is_static && !all->list.n) || has_cards)
			gpw_sensors_warn(all, NULL, "NVIDIA's GPUs are not sampled, since %s",
					 is_static ? "a static build cannot load NVML; use a "
						     "dynamic one, or nvidia-smi"
						   : LIBRARY " cannot be loaded; install it, or "
							     "give it to the container");
		return;
	}

	struct gpw_nvml *n = all->nvml = calloc(1, sizeof *n);

	if (!n) {
		all->pool.failed = true;
		dlclose(library);
		return;
	}
	n->library = library;

	int status = look_up_all(n) ? n->init() : -1;

	n->has_begun = status == SUCCESS;
	if (n->has_begun)
		status = n->count(&count);
	if (status != SUCCESS && status != DRIVER_NOT_LOADED)
		gpw_sensors_warn(all, LIBRARY,
				 "NVIDIA's GPUs are not sampled, since NVML fails with error %d; "
				 "see nvidia-smi",
				 status);
	for (unsigned i = 0; status == SUCCESS && i < count; i++)
		add_card(all, i);
}

void gpw_sensors_find_nvidia(struct gpw_sensors *all)
{
	struct gpw_strings entries =
		gpw_sysfs_list(&all->pool, all->sysfs, "bus/pci/drivers/nvidia");
	size_t others = all->list.n;

	find_through_nvml(all, entries.n);
	/* Cards that cannot be read get missing rows, or an integrated GPU would pass for the
	 * host's total. */
	if (others && all->list.n == others)
		gpw_each (entry, &entries) {
			struct gpw_sensor sensor = { .pci = gpw_pci_parse(
							     gpw_span_of(gpw_path_name(*entry))),
						     .read = read_nothing };

			if (sensor.pci != GPW_PCI_UNKNOWN)
				gpw_sensors_add(all, sensor, &(struct card){ 0 },
						sizeof(struct card));
		}
	free(entries.v);
}

void gpw_nvml_close(struct gpw_nvml *nvml)
{
	if (!nvml)
		return;
	if (nvml->has_begun)
		nvml->shutdown();
	dlclose(nvml->library);
	free(nvml);
}

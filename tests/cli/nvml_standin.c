/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Stands in for NVML, after nvml.h. Its GPU 0 is at bus 0x9b with instant power, and its GPU 1 at
 * bus 0x1b with the average alone. It writes by offset, so as to share no declaration with gpw.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOT_SUPPORTED 3
#define GPU_IS_LOST 15

static unsigned buses[] = { 0x9b, 0x1b };

static int put(void *record, size_t offset, unsigned value)
{
	memcpy((char *)record + offset, &value, sizeof value);
	return 0;
}

int nvmlInit_v2(void)
{
	return 0;
}

int nvmlShutdown(void)
{
	return 0;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
	return put(count, 0, 2);
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, unsigned **device)
{
	*device = &buses[index];
	return index && getenv("LOST") ? GPU_IS_LOST : 0;
}

int nvmlDeviceGetPciInfo_v3(const unsigned *device, void *info)
{
	memset(info, 0, 68);
	return put(info, 20, *device);
}

int nvmlDeviceGetUUID(const unsigned *device, char *text, unsigned bytes)
{
	snprintf(text, bytes, "GPU-5e0c41d2-77aa-4c11-8f00-0000000000%x", *device);
	return 0;
}

int nvmlDeviceGetPowerUsage(const unsigned *device, unsigned *mw)
{
	return put(mw, 0, device == buses ? 111000 : 300500);
}

int nvmlDeviceGetFieldValues(const unsigned *device, int count, unsigned *values)
{
	put(values, 24, 1);
	put(values, 28, device == buses && count == 1 && values[0] == 186 ? 0 : NOT_SUPPORTED);
	return put(values, 32, 650250);
}

int nvmlDeviceGetTotalEnergyConsumption(const unsigned *device, unsigned long long *mj)
{
	*mj = 5000000000123ULL;
	return device == buses ? 0 : NOT_SUPPORTED;
}

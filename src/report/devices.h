/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Which devices an arm's runs were measured on. Sensors differ by more than a gate's margin. */
#ifndef GPW_REPORT_DEVICES_H
#define GPW_REPORT_DEVICES_H

#include "report/entries.h"

/* Zeroed, it is empty. */
struct gpw_device_set {
	struct gpw_names uuids, hosts;
	bool lacks_uuid, lacks_host;
};

/* False: out of memory. */
bool gpw_device_set_add(struct gpw_device_set *set, const struct gpw_entry *e);
void gpw_device_set_free(struct gpw_device_set *set);

/* True only if UUIDs, or else hosts, show that the two have no device in common. */
bool gpw_device_sets_differ(const struct gpw_device_set *a, const struct gpw_device_set *b);

/* What follows the names of two such arms. */
#define GPW_DIFFERENT_DEVICES_TEXT                                                              \
	"share no device, and two boards' sensors can differ by 3%; run both on the same GPUs " \
	"[different_devices]"

#endif

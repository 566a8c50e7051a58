/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Gathers the UUIDs and hosts in results. */
#include "report/devices.h"

#include <strings.h>

#include "trace/clock.h"

static bool add_name(struct gpw_names *names, bool *lacks, const char *name)
{
	*lacks |= !name;
	return !name || gpw_names_add(names, gpw_span_of(name)) != GPW_NO_NAME;
}

bool gpw_device_set_add(struct gpw_device_set *set, const struct gpw_entry *e)
{
	const cJSON *gpus = gpw_json_get(e->json, "per_gpu_health");

	if (!gpus)
		set->lacks_uuid = set->lacks_host = true;
	gpw_json_each (gpu, gpus)
		if (!add_name(&set->uuids, &set->lacks_uuid, gpw_json_string_at(gpu, "uuid")) ||
		    !add_name(&set->hosts, &set->lacks_host, gpw_json_string_at(gpu, "host")))
			return false;
	return true;
}

void gpw_device_set_free(struct gpw_device_set *set)
{
	gpw_names_free(&set->uuids);
	gpw_names_free(&set->hosts);
}

/* One board has a UUID in groups from amd-smi, and another in one piece from power-sample. */
static bool has_groups(const char *uuid)
{
	return strchr(uuid, '-') != strrchr(uuid, '-');
}

static bool uuids_differ(const char *a, const char *b)
{
	return strcasecmp(a, b) != 0;
}

static bool are_apart(const struct gpw_names *a, const struct gpw_names *b,
		      bool (*differ)(const char *, const char *))
{
	gpw_each (left, &a->list)
		gpw_each (right, &b->list)
			if (!differ(left->text, right->text))
				return false;
	return a->list.n && b->list.n;
}

bool gpw_device_sets_differ(const struct gpw_device_set *a, const struct gpw_device_set *b)
{
	if (!a->lacks_uuid && !b->lacks_uuid && a->uuids.list.n && b->uuids.list.n &&
	    has_groups(gpw_names_text(&a->uuids, 0)) == has_groups(gpw_names_text(&b->uuids, 0)))
		return are_apart(&a->uuids, &b->uuids, uuids_differ);
	return !a->lacks_host && !b->lacks_host &&
	       are_apart(&a->hosts, &b->hosts, gpw_hosts_differ);
}

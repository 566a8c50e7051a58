/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/zone.h"

#include <stdio.h>

#include "base/array.h"
#include "io/input.h"
#include "io/path.h"
#include "io/zone_rule.h"

#define TZIF_HEADER_BYTES 44
#define TZIF_MOST_BYTES ((size_t)1 << 20)

struct change {
	int64_t at_s;
	int32_t east_s;
};

struct gpw_zone {
	char name[128];
	int32_t first_east_s;
	GPW_ARRAY(struct change) changes;
	struct gpw_zone_rule rule; /* in force after the last change */
};

static int64_t big_endian(const char *p, size_t bytes)
{
	uint64_t value = p[0] & 0x80 ? UINT64_MAX : 0;

	for (size_t i = 0; i < bytes; i++)
		value = value << 8 | (unsigned char)p[i];
	return (int64_t)value;
}

/* One header and its data, as RFC 8536 lays them out. */
struct tzif_block {
	size_t changes, types;
	const char *times, *type_of, *type_table;
	struct gpw_span after;
};

static bool find_block(struct gpw_span s, size_t time_bytes, struct tzif_block *b)
{
	size_t count[6];

	if (s.n < TZIF_HEADER_BYTES || memcmp(s.p, "TZif", 4) != 0)
		return false;
	for (size_t i = 0; i < 6; i++)
		count[i] = (uint32_t)big_endian(s.p + 20 + 4 * i, 4);

	size_t size = TZIF_HEADER_BYTES + count[0] + count[1] + count[2] * (time_bytes + 4) +
		      count[3] * (time_bytes + 1) + count[4] * 6 + count[5];

	if (size > s.n || !count[4])
		return false;
	b->changes = count[3];
	b->types = count[4];
	b->times = s.p + TZIF_HEADER_BYTES;
	b->type_of = b->times + b->changes * time_bytes;
	b->type_table = b->type_of + b->changes;
	b->after = gpw_span_from(s, size);
	return true;
}

static int32_t east_of_type(const struct tzif_block *b, size_t type)
{
	return (int32_t)big_endian(b->type_table + 6 * type, 4);
}

static bool has_sound_offsets(const struct tzif_block *b)
{
	for (size_t type = 0; type < b->types; type++)
		if (!gpw_zone_offset_is_sound(east_of_type(b, type)))
			return false;
	return true;
}

/* 1: read. 0: not a zone file. */
static int parse_tzif(struct gpw_zone *zone, struct gpw_span file, struct gpw_error *err)
{
	struct tzif_block b;

	/* The first block, with 32-bit times, is for readers older than 2005. */
	if (!find_block(file, 4, &b) || !find_block(b.after, 8, &b) || !has_sound_offsets(&b))
		return 0;
	zone->first_east_s = east_of_type(&b, 0);
	zone->rule.standard_east_s = zone->first_east_s;
	for (size_t i = 0; i < b.changes; i++) {
		size_t type = (unsigned char)b.type_of[i];

		if (type >= b.types)
			return 0;

		struct change change = { big_endian(b.times + 8 * i, 8), east_of_type(&b, type) };

		if (!gpw_append(&zone->changes, change))
			return gpw_fail_memory(err);
		zone->rule.standard_east_s = change.east_s;
	}
	/* The rule stands between two newlines, and may be empty. Without them, the file is cut. */
	if (b.after.n < 2 || b.after.p[b.after.n - 1] != '\n')
		return 0;
	return b.after.n == 2 ||
	       gpw_zone_rule_parse((struct gpw_span){ b.after.p + 1, b.after.n - 2 }, &zone->rule);
}

static const char *database(void)
{
	const char *folder = getenv("TZDIR");

	return folder ? folder : "/usr/share/zoneinfo";
}

/* 1: read. 0: there is no such zone. */
static int load(struct gpw_zone *zone, const char *name, struct gpw_error *err)
{
	struct gpw_input *in;
	char path[1024];

	if (name[0] == '/')
		snprintf(path, sizeof path, "%s", name);
	else
		snprintf(path, sizeof path, "%s/%s", database(), name);
	if (gpw_input_open(&in, path, err) < 0)
		return err->status == GPW_E_MEMORY ? -1 : 0;

	int rc = gpw_input_want(in, TZIF_MOST_BYTES, err);

	if (rc >= 0)
		rc = parse_tzif(zone, gpw_input_held(in), err);
	gpw_input_close(in);
	return rc;
}

static int load_named(struct gpw_zone *zone, const char *name, struct gpw_error *err)
{
	if (gpw_offset_parse(gpw_span_of(name), &zone->rule.standard_east_s) ||
	    strcmp(name, "Etc/UTC") == 0)
		return 0;

	/* The name may come from a stranger's archive, so it stays within the database. */
	int rc = name[0] == '/' || strstr(name, "..") ? 0 : load(zone, name, err);

	if (rc == 0 && gpw_path_kind(database()) == GPW_PATH_ABSENT)
		return gpw_fail_usage(err,
				      "the time zone '%s' cannot be looked up, since there is no "
				      "%s; give an offset such as +09:00, or install tzdata",
				      name, database());
	if (rc == 0)
		return gpw_fail_usage(err,
				      "'%s' is not a known time zone; give a name such as "
				      "Asia/Seoul (from tzdata), or an offset such as +09:00",
				      name);
	return GPW_MIN(rc, 0);
}

/* As libc does, this takes a zone that it cannot read for UTC; the name then says so. */
static int load_own(struct gpw_zone *zone, struct gpw_error *err)
{
	const char *variable = getenv("TZ");
	const char *name = variable ? variable + (variable[0] == ':') : "/etc/localtime";
	int rc = *name ? load(zone, name, err) : 0;

	if (rc == 0) {
		zone->changes.n = 0;
		zone->rule = (struct gpw_zone_rule){ 0 };
		if (!gpw_zone_rule_parse(gpw_span_of(name), &zone->rule))
			name = "UTC";
	}
	snprintf(zone->name, sizeof zone->name, "%s", name);
	return GPW_MIN(rc, 0);
}

int gpw_zone_open(struct gpw_zone **out, const char *name, struct gpw_error *err)
{
	struct gpw_zone *zone = calloc(1, sizeof *zone);

	*out = NULL;
	if (!zone)
		return gpw_fail_memory(err);
	if (name)
		snprintf(zone->name, sizeof zone->name, "%s", name);
	if ((name ? load_named(zone, name, err) : load_own(zone, err)) < 0) {
		gpw_zone_close(zone);
		return -1;
	}
	*out = zone;
	return 0;
}

void gpw_zone_close(struct gpw_zone *zone)
{
	if (zone)
		free(zone->changes.v);
	free(zone);
}

const char *gpw_zone_name(const struct gpw_zone *zone)
{
	return zone->name;
}

static int32_t east_at(const struct gpw_zone *zone, int64_t unix_s)
{
	size_t low = 0;
	size_t high = zone->changes.n;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (zone->changes.v[middle].at_s <= unix_s)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == zone->changes.n)
		return gpw_zone_rule_east(&zone->rule, unix_s);
	return low ? zone->changes.v[low - 1].east_s : zone->first_east_s;
}

int64_t gpw_zone_resolve(const struct gpw_zone *zone, int64_t wall_ns, int64_t near_ns)
{
	int64_t wall_s = wall_ns / GPW_NS_PER_S;
	int32_t before = east_at(zone, wall_s - GPW_S_PER_DAY);
	int32_t after = east_at(zone, wall_s + GPW_S_PER_DAY);
	int64_t first_ns = wall_ns - before * GPW_NS_PER_S;
	int64_t second_ns = wall_ns - after * GPW_NS_PER_S;
	bool second = before != after && east_at(zone, wall_s - after) == after;

	if (second && east_at(zone, wall_s - before) == before)
		second = near_ns >= 0 && llabs(second_ns - near_ns) < llabs(first_ns - near_ns);
	return GPW_MIN(GPW_MAX(second ? second_ns : first_ns, 0), GPW_LAST_NS);
}

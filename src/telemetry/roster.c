/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/roster.h"

#include <math.h>
#include <stdlib.h>

#include "base/limits.h"

/* A loop may run two commands that give power after each date. */
#define MOST_FIRST_SAMPLES 2

/* One sensor that is read twice in a tick seldom moves by this share. */
#define PLAIN_DIFFERENCE 0.02
#define LEAST_DIFFERENCES 8

int gpw_fail_many_devices(const struct gpw_sample *s, struct gpw_error *err)
{
	return gpw_fail(
		err, GPW_E_LIMIT, s->source, s->line,
		"the log has more devices than the limit of 65,536; check its id and uuid columns");
}

static int add_member(struct gpw_roster *roster, size_t number, const struct gpw_sample *s,
		      struct gpw_error *err)
{
	if (number == GPW_MAX_DEVICES)
		return gpw_fail_many_devices(s, err);
	if (number == GPW_NO_NAME || !gpw_append(&roster->members, (struct gpw_member){ 0 }))
		return gpw_fail_memory(err);
	return 0;
}

struct gpw_member *gpw_roster_find(struct gpw_roster *roster, const struct gpw_sample *s,
				   struct gpw_error *err)
{
	gpw_buffer_set(&roster->name, gpw_span_of(s->host));
	gpw_buffer_putc(&roster->name, '\n');
	gpw_buffer_add(&roster->name, gpw_span_of(s->gpu));

	size_t number = roster->name.failed
				? GPW_NO_NAME
				: gpw_names_add(&roster->names, gpw_buffer_span(&roster->name));

	if (number >= roster->members.n && add_member(roster, number, s, err) < 0)
		return NULL;
	return &roster->members.v[number];
}

void gpw_roster_free(struct gpw_roster *roster)
{
	gpw_each (member, &roster->members)
		free(member->uuid);
	free(roster->members.v);
	gpw_names_free(&roster->names);
	gpw_buffer_free(&roster->name);
}

int gpw_member_check_uuid(struct gpw_member *member, const struct gpw_sample *s,
			  struct gpw_error *err)
{
	if (!s->uuid[0])
		return 0;
	if (!member->uuid)
		member->uuid = strdup(s->uuid);
	if (!member->uuid)
		return gpw_fail_memory(err);
	if (strcmp(member->uuid, s->uuid) == 0)
		return 0;
	return gpw_fail(
		err, GPW_E_AMBIGUOUS, s->source, s->line,
		"GPU '%.40s' has two UUIDs, %.44s and %.44s; give each host a log of its own, or "
		"with --header name the host's column host, or the UUID's gpu",
		s->gpu, member->uuid, s->uuid);
}

bool gpw_member_fits_tick(struct gpw_member *member, uint64_t time_line)
{
	if (member->time_line != time_line) {
		if (!member->usual || member->samples < member->usual)
			member->usual = member->samples;
		member->time_line = time_line;
		member->samples = 0;
	}
	return ++member->samples <= (member->usual ? member->usual : MOST_FIRST_SAMPLES);
}

static int add_owner(struct gpw_aliases *aliases, size_t number, const struct gpw_sample *s,
		     struct gpw_error *err)
{
	if (number == GPW_MAX_DEVICES)
		return gpw_fail_many_devices(s, err);

	struct gpw_owner owner = { .host = strdup(s->host), .gpu = strdup(s->gpu) };

	if (number != GPW_NO_NAME && owner.host && owner.gpu && gpw_append(&aliases->owners, owner))
		return 0;
	free(owner.host);
	free(owner.gpu);
	return gpw_fail_memory(err);
}

static bool keeps_differing(struct gpw_owner *owner, const struct gpw_sample *s)
{
	if (!s->has_time || s->time_ns != owner->time_ns || !(s->power_w > 0 && owner->power_w > 0))
		return false;
	owner->compared++;
	owner->differed += fabs(s->power_w - owner->power_w) > PLAIN_DIFFERENCE * owner->power_w;
	return owner->differed >= LEAST_DIFFERENCES && owner->differed * 2 > owner->compared;
}

int gpw_aliases_add(struct gpw_aliases *aliases, const struct gpw_sample *s, struct gpw_error *err)
{
	size_t number = gpw_names_add(&aliases->uuids, gpw_span_of(s->uuid));

	if (number >= aliases->owners.n && add_owner(aliases, number, s, err) < 0)
		return -1;

	struct gpw_owner *owner = &aliases->owners.v[number];

	if (strcmp(owner->host, s->host) != 0)
		return 1;
	if (strcmp(owner->gpu, s->gpu) == 0) {
		owner->time_ns = s->time_ns;
		owner->power_w = s->power_w;
		return 0;
	}
	if (!keeps_differing(owner, s))
		return 1;
	return gpw_fail(
		err, GPW_E_AMBIGUOUS, s->source, s->line,
		"GPUs '%.40s' and '%.40s' share a UUID but not their readings; if they are one "
		"board give --identity, else rename the uuid column with --header",
		owner->gpu, s->gpu);
}

void gpw_aliases_free(struct gpw_aliases *aliases)
{
	gpw_each (owner, &aliases->owners) {
		free(owner->host);
		free(owner->gpu);
	}
	free(aliases->owners.v);
	gpw_names_free(&aliases->uuids);
	*aliases = (struct gpw_aliases){ 0 };
}

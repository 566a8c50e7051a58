/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/roster.h"

#include <math.h>
#include <stdlib.h>

#include "base/limits.h"
#include "device/identity.h"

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

int gpw_check_uuid(char **first, const struct gpw_sample *s, struct gpw_error *err)
{
	if (!s->uuid[0])
		return 0;
	if (!*first)
		*first = strdup(s->uuid);
	if (!*first)
		return gpw_fail_memory(err);
	if (strcmp(*first, s->uuid) == 0)
		return 0;
	return gpw_fail(
		err, GPW_E_AMBIGUOUS, s->source, s->line,
		"GPU '%.40s' has two UUIDs, %.44s and %.44s; give each host a log of its own, or "
		"name what tells them apart with --host-column, --gpu-column or --header",
		s->gpu, *first, s->uuid);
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

static void remember(struct gpw_owner *owner, const struct gpw_sample *s)
{
	owner->last = (struct gpw_owned_reading){ s->time_ns, s->power_w };
	if (owner->readings < GPW_OWNER_READINGS)
		owner->first[owner->readings++] = owner->last;
}

/* Another host's log is read later, so only the owner's first readings are left to go by. */
static const struct gpw_owned_reading *reading_at(const struct gpw_owner *owner, int64_t time_ns)
{
	if (owner->last.time_ns == time_ns)
		return &owner->last;
	for (size_t i = 0; i < owner->readings; i++)
		if (owner->first[i].time_ns == time_ns)
			return &owner->first[i];
	return NULL;
}

static void compare(struct gpw_owner *owner, const struct gpw_sample *s)
{
	const struct gpw_owned_reading *own = s->has_time ? reading_at(owner, s->time_ns) : NULL;

	if (!(s->power_w > 0))
		return;
	owner->alias_line = owner->alias_line ? owner->alias_line : s->line;
	if (!own || !(own->power_w > 0))
		return;
	owner->compared++;
	owner->unequal += s->power_w != own->power_w;
	owner->differed += fabs(s->power_w - own->power_w) > PLAIN_DIFFERENCE * own->power_w;
}

static bool keeps_differing(const struct gpw_owner *owner)
{
	return owner->differed >= LEAST_DIFFERENCES && owner->differed * 2 > owner->compared;
}

int gpw_aliases_add(struct gpw_aliases *aliases, const struct gpw_sample *s, struct gpw_error *err)
{
	size_t number = gpw_names_add(&aliases->uuids, gpw_span_of(s->uuid));

	if (number >= aliases->owners.n && add_owner(aliases, number, s, err) < 0)
		return -1;

	struct gpw_owner *owner = &aliases->owners.v[number];

	bool same_host = strcmp(owner->host, s->host) == 0;

	if (same_host && strcmp(owner->gpu, s->gpu) == 0) {
		remember(owner, s);
		return 0;
	}
	compare(owner, s);
	if (!same_host || !keeps_differing(owner))
		return 1;
	return gpw_fail(
		err, GPW_E_AMBIGUOUS, s->source, s->line,
		"GPUs '%.40s' and '%.40s' share a UUID but not their readings; if they are one "
		"board give --identity, else rename the uuid column with --header",
		owner->gpu, s->gpu);
}

void gpw_aliases_check(struct gpw_aliases *aliases, const char *source,
		       struct gpw_findings *findings)
{
	for (size_t i = 0; i < aliases->owners.n; i++) {
		struct gpw_owner *owner = &aliases->owners.v[i];
		const char *uuid = gpw_names_text(&aliases->uuids, i);
		/* One that is redacted or made up proves nothing by itself. */
		bool is_borne_out = gpw_is_unique_uuid(gpw_span_of(uuid))
					    ? !keeps_differing(owner)
					    : owner->unequal * 2 < owner->compared;

		if (owner->alias_line && !is_borne_out)
			gpw_findings_add(
				findings, GPW_CODE_identity_contradicted,
				(struct gpw_site){ .source = source,
						   .line = owner->alias_line,
						   .hint = "if they are two GPUs, remove the uuid "
							   "column, or rename it with --header" },
				"this row is left out for having the UUID '%.44s' of GPU "
				"%.40s%s%.40s, but their readings do not show them to be one",
				uuid, owner->gpu, *owner->host ? " of " : "", owner->host);
		owner->alias_line = owner->compared = owner->unequal = owner->differed = 0;
	}
}

/* The last group of a bare IPv6 address is no port. */
static struct gpw_span without_port(struct gpw_span host)
{
	const char *colon = memrchr(host.p, ':', host.n);
	struct gpw_span name = { host.p, colon ? (size_t)(colon - host.p) : 0 };

	return name.n && gpw_span_is_digits(gpw_span_from(host, name.n + 1)) &&
			       (colon[-1] == ']' || !memchr(name.p, ':', name.n))
		       ? name
		       : host;
}

void gpw_aliases_check_host(struct gpw_aliases *aliases, const struct gpw_sample *s,
			    const char *machine, struct gpw_findings *findings)
{
	struct gpw_span host = gpw_span_of(s->host);
	struct gpw_span name = machine ? gpw_span_of(machine) : without_port(host);

	if ((!machine && name.n == host.n && !aliases->seated.n) ||
	    aliases->seated.n == GPW_MAX_DEVICES)
		return;
	gpw_buffer_set(&aliases->seat, name);
	gpw_buffer_putc(&aliases->seat, '\n');
	gpw_buffer_puts(&aliases->seat, s->gpu);

	struct gpw_seat seat = { gpw_span_hash(host), s->uuid[0] != '\0' };
	size_t number =
		aliases->seat.failed || !gpw_reserve(&aliases->seated, aliases->seated.n + 1)
			? GPW_NO_NAME
			: gpw_names_add(&aliases->seats, gpw_buffer_span(&aliases->seat));

	if (number == GPW_NO_NAME)
		findings->failed = true;
	else if (number == aliases->seated.n)
		aliases->seated.v[aliases->seated.n++] = seat;
	/* Two UUIDs settle it either way. */
	else if (aliases->seated.v[number].host != seat.host &&
		 !(aliases->seated.v[number].has_uuid && seat.has_uuid))
		gpw_findings_add(findings, GPW_CODE_logs_may_share_gpus,
				 (struct gpw_site){
					 .source = s->source,
					 .line = s->line,
					 .hint = "keep one view of each GPU; if they are different "
						 "GPUs, give --accept logs_may_share_gpus" },
				 "'%.60s' is counted as a host of its own, but only a %s tells it "
				 "from another that has a GPU '%.40s' too",
				 s->host, machine ? "process" : "port or line number", s->gpu);
}

void gpw_aliases_free(struct gpw_aliases *aliases)
{
	gpw_each (owner, &aliases->owners) {
		free(owner->host);
		free(owner->gpu);
	}
	free(aliases->owners.v);
	gpw_names_free(&aliases->uuids);
	gpw_names_free(&aliases->seats);
	free(aliases->seated.v);
	gpw_buffer_free(&aliases->seat);
	*aliases = (struct gpw_aliases){ 0 };
}

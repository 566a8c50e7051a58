/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What is remembered of each device, to tell when one name is two GPUs, or two names are one. */
#ifndef GPW_TELEMETRY_ROSTER_H
#define GPW_TELEMETRY_ROSTER_H

#include <gpw/samples.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/findings.h"
#include "base/names.h"
#include "base/timetext.h"
#include "telemetry/pace.h"

struct gpw_member {
	char *uuid; /* the first that it had; or NULL */
	uint64_t time_line;
	uint64_t samples;	 /* under that line */
	uint64_t usual;		 /* the fewest under any earlier one; 0 if there was none */
	uint64_t ticks;		 /* under that line, as --period counts them */
	struct gpw_time counted; /* the time that it gave the last of those */
	struct gpw_pace pace;
};

/* The devices of one log. Zeroed, it is empty. */
struct gpw_roster {
	struct gpw_names names;
	GPW_ARRAY(struct gpw_member) members;
	struct gpw_buffer name;
};

/* The sample's device, which is added if it is new. NULL: see err. */
struct gpw_member *gpw_roster_find(struct gpw_roster *roster, const struct gpw_sample *s,
				   struct gpw_error *err);
void gpw_roster_free(struct gpw_roster *roster);

/* Fails if the device had another UUID before. *first starts as NULL, and is the caller's to free.
 */
GPW_MUST_USE int gpw_check_uuid(char **first, const struct gpw_sample *s, struct gpw_error *err);

/* Counts a sample. False if it is one too many for its time line, so that its own was lost. */
bool gpw_member_fits_tick(struct gpw_member *member, uint64_t time_line);

#define GPW_OWNER_READINGS 32

/* The first name under which a UUID was seen, with its first readings and its last. */
struct gpw_owner {
	char *host, *gpu;
	struct gpw_owned_reading {
		int64_t time_ns;
		double power_w;
	} first[GPW_OWNER_READINGS], last;
	size_t readings; /* in `first` */
	/* Under other names, since gpw_aliases_check(): */
	uint64_t alias_line;	    /* the first with a reading, or 0 */
	uint64_t compared;	    /* readings at an instant that the owner has */
	uint64_t unequal, differed; /* of those; the second by more than a sensor moves in a tick */
};

struct gpw_seat {
	uint32_t host; /* a hash */
	bool has_uuid;
};

/* The UUIDs of all the logs of one run. Zeroed, it is empty. */
struct gpw_aliases {
	struct gpw_names uuids;
	GPW_ARRAY(struct gpw_owner) owners;
	/* Each GPU of a machine that goes by several names, and the first of those. */
	struct gpw_names seats;
	GPW_ARRAY(struct gpw_seat) seated;
	struct gpw_buffer seat;
};

/*
 * 1 if the sample's UUID came first under another name, as when two exporters serve one GPU. Fails
 * if the readings show that they are two GPUs after all.
 */
GPW_MUST_USE int gpw_aliases_add(struct gpw_aliases *aliases, const struct gpw_sample *s,
				 struct gpw_error *err);
/*
 * Doubts the sample if its GPU came first under another host name of the same machine. That is
 * `machine` where the host is a process, else NULL for the host without its port.
 */
void gpw_aliases_check_host(struct gpw_aliases *aliases, const struct gpw_sample *s,
			    const char *machine, struct gpw_findings *findings);
/* At a log's end, reports the UUIDs whose second name the readings do not bear out. */
void gpw_aliases_check(struct gpw_aliases *aliases, const char *source,
		       struct gpw_findings *findings);
void gpw_aliases_free(struct gpw_aliases *aliases);

/* The refusal of a sample whose device is one past the limit. Returns -1. */
int gpw_fail_many_devices(const struct gpw_sample *s, struct gpw_error *err);

#endif

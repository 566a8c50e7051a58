/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Gathers one GPU's record from nested keys and values, for JSON and for amd-smi's indented text.
 */
#ifndef GPW_TELEMETRY_KEYED_H
#define GPW_TELEMETRY_KEYED_H

#include "telemetry/held.h"

struct gpw_keyed_slot {
	bool set;
	struct gpw_meaning meaning;
	struct gpw_buffer name, text;
	size_t depth;
	size_t number; /* of its key */
	uint64_t line;
};

/* Zeroed, it is empty. */
struct gpw_keyed {
	struct gpw_keyed_slot slot[GPW_FIELD_COUNT];
	bool log_has_power;
	bool is_vacant; /* the record is a GPU's name with nothing under it */

	/* Samples that wait: for a time that may follow them, or for their turn. */
	GPW_ARRAY(struct gpw_held) queue; /* all of it is allocated; `queued` are in use */
	size_t queued, released, sent;
	bool may_wait; /* an object around the record is still open */
	/* A host may follow its records too. */
	uint64_t hostless;	     /* records that have none, in the containers that are open */
	bool host_is_late;	     /* it has been seen to, so records wait for theirs */
	bool missed_host;	     /* some were gone when it came */
	struct gpw_buffer late_host; /* the last */
	GPW_ARRAY(struct gpw_keyed_slot)
	powers; /* under keys such as gpu3_power; `numbered` are in use */
	size_t numbered;

	/* A dump has hundreds of keys, the same in every record. */
	struct gpw_names keys;
	GPW_ARRAY(struct gpw_meaning) meanings;
	struct gpw_buffer joined;
	size_t number;		    /* of that among the keys, or GPW_NO_NAME */
	uint64_t unread_power_line; /* of an unknown key that may be power, since the last sample;
				       or 0 */
};

/* True for a group whose keys look like readings and are not: limits, processes. */
bool gpw_keyed_skips_group(struct gpw_span name);

/* Takes a value if its key, under its parent, means something. Returns its slot, or NULL. */
struct gpw_keyed_slot *gpw_keyed_offer(struct gpw_keyed *k, struct gpw_log *log,
				       struct gpw_span parent, struct gpw_span key,
				       struct gpw_span value, size_t depth, uint64_t line);

/* The key of this number, under its parent. */
struct gpw_span gpw_keyed_name(const struct gpw_keyed *k, size_t number);

/* Forgets the fields that were offered at this depth or deeper. */
void gpw_keyed_forget(struct gpw_keyed *k, size_t depth);

/* 1: the fields made a sample. 0: they hold no reading, or their samples are queued. */
GPW_MUST_USE int gpw_keyed_emit(struct gpw_keyed *k, struct gpw_log *log,
				enum gpw_sample_status damage, struct gpw_error *err);

/* Gives the host that is set to the last `count` records that have none. */
void gpw_keyed_give_host(struct gpw_keyed *k, struct gpw_log *log, uint64_t count);
/* Lets the queued samples go. Those from `first` on that lack a time get the one that is set. */
GPW_MUST_USE int gpw_keyed_release(struct gpw_keyed *k, struct gpw_log *log, size_t first,
				   struct gpw_error *err);
/* 1: a sample that was let go is made. 0: there is none. */
GPW_MUST_USE int gpw_keyed_send(struct gpw_keyed *k, struct gpw_log *log, struct gpw_error *err);

void gpw_keyed_free(struct gpw_keyed *k);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Clock snapshots, and every packet's stamp as BOOTTIME. */
#include "base/instant.h"
#include "perfetto/state.h"

#define MOST_PAIRS 65536

enum {
	REALTIME = 1,
	MONOTONIC = 3,
	BOOTTIME = 6,
	LAST_OWN_CLOCK = 127,
};

struct reading {
	uint64_t id;
	int64_t ns;
	struct gpw_trace_clock clock;
};

static bool to_ns(uint64_t ticks, uint64_t unit_ns, int64_t *ns)
{
	return !__builtin_mul_overflow(ticks, unit_ns, ns) && *ns <= GPW_LAST_NS;
}

/* 1: a reading. 0: no more. -1: the snapshot is malformed. */
static int next_reading(struct gpw_span *snapshot, struct reading *r)
{
	enum {
		ID,
		STAMP,
		INCREMENTAL,
		UNIT
	};
	static const struct gpw_wire_key keys[] = {
		[ID] = { 1, GPW_WIRE_VARINT },
		[STAMP] = { 2, GPW_WIRE_VARINT },
		[INCREMENTAL] = { 3, GPW_WIRE_VARINT },
		[UNIT] = { 4, GPW_WIRE_VARINT },
	};
	struct gpw_wire_field f[GPW_COUNT(keys)];
	struct gpw_span clock;
	int rc = gpw_wire_next_of(snapshot, 1, &clock);

	if (rc <= 0)
		return rc;
	if (!gpw_wire_pick(clock, keys, GPW_COUNT(keys), f))
		return -1;
	r->id = f[ID].value;
	r->clock = (struct gpw_trace_clock){
		.incremental = f[INCREMENTAL].value != 0,
		.unit_ns = GPW_MAX(f[UNIT].value, 1),
		.last = f[STAMP].value,
	};
	/* A cycle counter may be out of range, which matters only if a stamp is on it. */
	r->clock.known = to_ns(r->clock.last, r->clock.unit_ns, &r->ns);
	return 1;
}

/* Sets the clocks that the snapshot lacks to -1. */
static bool read_pair(struct gpw_span snapshot, struct gpw_perfetto_pair *pair)
{
	struct reading r;
	int rc;

	*pair = (struct gpw_perfetto_pair){ -1, -1, -1 };
	while ((rc = next_reading(&snapshot, &r)) > 0) {
		int64_t *ns = r.id == REALTIME	  ? &pair->realtime_ns
			      : r.id == BOOTTIME  ? &pair->boottime_ns
			      : r.id == MONOTONIC ? &pair->monotonic_ns
						  : NULL;

		if (ns && !r.clock.known)
			return false;
		if (ns)
			*ns = r.ns;
	}
	return rc == 0;
}

static void set_clocks(struct gpw_perfetto *p, struct gpw_span snapshot, int64_t boottime_ns)
{
	struct reading r;

	while (next_reading(&snapshot, &r) > 0) {
		r.clock.to_boot_ns = r.clock.known ? boottime_ns - r.ns : 0;
		if (r.id < GPW_SYSTEM_CLOCKS) {
			p->clocks[r.id] = r.clock;
		} else if (r.id <= LAST_OWN_CLOCK && !p->sequence->own_clock.incremental) {
			p->sequence->own_clock_id = r.id;
			p->sequence->own_clock = r.clock;
		} else if (r.id == p->sequence->own_clock_id) {
			p->sequence->own_clock = r.clock;
		}
	}
}

int gpw_perfetto_snapshot(struct gpw_perfetto *p, struct gpw_span snapshot, struct gpw_error *err)
{
	struct gpw_perfetto_pair pair;

	if (!read_pair(snapshot, &pair))
		return gpw_perfetto_corrupt(p, err);
	if (pair.boottime_ns < 0)
		return 0;
	set_clocks(p, snapshot, pair.boottime_ns);
	if (pair.realtime_ns < 0)
		return 0;
	if (pair.monotonic_ns < 0)
		pair.monotonic_ns = pair.boottime_ns;
	if (p->pairs.n == MOST_PAIRS)
		p->pairs.n--;
	return gpw_append(&p->pairs, pair) ? 0 : gpw_fail_memory(err);
}

int gpw_perfetto_boottime(struct gpw_perfetto *p, uint64_t clock_id, uint64_t stamp,
			  int64_t *boottime_ns, struct gpw_error *err)
{
	struct gpw_trace_clock boot = { .known = true, .unit_ns = 1 };
	struct gpw_sequence *s = p->sequence;
	uint64_t id = clock_id ? clock_id : s->default_clock;
	struct gpw_trace_clock *clock = !id || id == BOOTTIME	 ? &boot
					: id < GPW_SYSTEM_CLOCKS ? &p->clocks[id]
					: id == s->own_clock_id	 ? &s->own_clock
								 : NULL;
	int64_t ns;

	if (!clock || !clock->known)
		return gpw_packets_fail(&p->packets, err,
					"is on a clock that no snapshot ties to the boot clock");
	clock->last = clock->incremental ? clock->last + stamp : stamp;
	if (!to_ns(clock->last, clock->unit_ns, &ns) ||
	    __builtin_add_overflow(ns, clock->to_boot_ns, boottime_ns) || *boottime_ns < 0 ||
	    *boottime_ns > GPW_LAST_NS)
		return gpw_packets_fail(&p->packets, err, "has an impossible time");
	return 0;
}

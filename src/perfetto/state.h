/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What earlier packets of a Perfetto trace have defined, for later ones to refer to. */
#ifndef GPW_PERFETTO_STATE_H
#define GPW_PERFETTO_STATE_H

#include "base/names.h"
#include "perfetto/packets.h"
#include "perfetto/reader.h"
#include "perfetto/wire.h"

/* The numbers of InternedData's fields. */
enum gpw_interned_kind {
	GPW_INTERNED_CATEGORY = 1,
	GPW_INTERNED_EVENT_NAME = 2,
	GPW_INTERNED_ANNOTATION_NAME = 3,
	GPW_INTERNED_ANNOTATION_TEXT = 29,
};

/* Clock ids from here to 127 are a sequence's own; those below are the system's. */
#define GPW_SYSTEM_CLOCKS 64

struct gpw_trace_clock {
	bool known, incremental;
	uint64_t unit_ns;
	uint64_t last;	    /* the reading that an incremental stamp adds to */
	int64_t to_boot_ns; /* BOOTTIME minus this clock */
};

/* The packets of one writer. */
struct gpw_sequence {
	uint64_t id;
	uint64_t generation; /* rises when the writer forgets what it has interned */
	bool begun;	     /* it has had a packet */
	bool broken;	     /* packets were lost, and with them maybe names */
	uint64_t default_clock, default_track;
	uint64_t own_clock_id;
	struct gpw_trace_clock own_clock;
};

struct gpw_interned {
	uint64_t generation;
	struct gpw_span text;
};

struct gpw_described_track {
	struct gpw_perfetto_track track;
	uint64_t parent;
};

/* Each array has a set beside it, which numbers its keys. */
struct gpw_perfetto {
	struct gpw_packets packets;
	struct gpw_sequence *sequence; /* of the last packet */

	struct gpw_names sequence_keys, interned_keys, track_keys;
	GPW_ARRAY(struct gpw_sequence) sequences;
	GPW_ARRAY(struct gpw_interned) interned;
	GPW_ARRAY(struct gpw_described_track) tracks;
	struct gpw_names texts;
	size_t text_bytes;

	struct gpw_trace_clock clocks[GPW_SYSTEM_CLOCKS];
	struct gpw_perfetto_pairs pairs;

	bool from_service; /* the tracing service wrote it, and so ends it with statistics */
	bool closed;	   /* they have come, and no event since */
	uint64_t loss;
};

#define gpw_perfetto_corrupt(p, err) gpw_packets_fail(&(p)->packets, err, "is corrupt")

/* Sets p->sequence. */
GPW_MUST_USE int gpw_perfetto_enter_sequence(struct gpw_perfetto *p, uint64_t id,
					     struct gpw_error *err);

GPW_MUST_USE int gpw_perfetto_intern(struct gpw_perfetto *p, struct gpw_span interned_data,
				     struct gpw_error *err);

/* The text that a message gives either by an interned id or in full. */
GPW_MUST_USE int gpw_perfetto_text(struct gpw_perfetto *p, enum gpw_interned_kind kind,
				   const struct gpw_wire_field *id,
				   const struct gpw_wire_field *plain, struct gpw_span *text,
				   struct gpw_error *err);

GPW_MUST_USE int gpw_perfetto_describe_track(struct gpw_perfetto *p, struct gpw_span descriptor,
					     struct gpw_error *err);

/* A track that was never described has no name. */
GPW_MUST_USE int gpw_perfetto_find_track(struct gpw_perfetto *p, uint64_t uuid,
					 struct gpw_perfetto_track *out, struct gpw_error *err);

GPW_MUST_USE int gpw_perfetto_snapshot(struct gpw_perfetto *p, struct gpw_span snapshot,
				       struct gpw_error *err);

/* Clock 0 is the sequence's default. Call it once for each stamp, since some are increments. */
GPW_MUST_USE int gpw_perfetto_boottime(struct gpw_perfetto *p, uint64_t clock_id, uint64_t stamp,
				       int64_t *boottime_ns, struct gpw_error *err);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Perfetto traces, read as a stream of track events. Interned names, default tracks and each
 * sequence's own clock are resolved here. A cut or damaged file fails with its byte offset.
 */
#ifndef GPW_PERFETTO_READER_H
#define GPW_PERFETTO_READER_H

#include "base/array.h"
#include "io/input.h"

/* The clocks of one snapshot. */
struct gpw_perfetto_pair {
	int64_t realtime_ns, boottime_ns;
	int64_t monotonic_ns; /* boottime_ns, if the snapshot lacks it */
};

/* In the file's order. Of very many, the first ones and the last are kept. free(v) ends it. */
struct gpw_perfetto_pairs {
	struct gpw_perfetto_pair *v;
	size_t n, cap;
};

enum gpw_perfetto_type {
	GPW_PERFETTO_BEGIN = 1,
	GPW_PERFETTO_END,
	GPW_PERFETTO_INSTANT,
	GPW_PERFETTO_COUNTER,
};

struct gpw_perfetto_track {
	size_t number;		    /* from 0, in order of first mention */
	struct gpw_span name, unit; /* empty unless the file has told them */
	int64_t pid, tid;	    /* its own or an ancestor's; 0 if unknown */
};

/* Its text lasts until the next event is read. */
struct gpw_perfetto_event {
	enum gpw_perfetto_type type;
	int64_t boottime_ns;
	struct gpw_perfetto_track track;
	struct gpw_span category, name;
	double value;		/* of a counter; NAN if it has none */
	struct gpw_span fields; /* for gpw_perfetto_annotations() */
	uint64_t packet;	/* from 1 */
	uint64_t offset;	/* of its packet, or of the compressed one that holds it */
};

struct gpw_perfetto_annotation {
	const char *name;     /* set by the caller */
	struct gpw_span text; /* p is NULL unless the event has it as text */
	int64_t number;	      /* -1 unless the event has it as an integer */
};

struct gpw_perfetto;

/* 1 if the bytes next in the input start a Perfetto trace, else 0. Takes nothing. */
GPW_MUST_USE int gpw_perfetto_probe(struct gpw_input *in, struct gpw_error *err);

/* The same test on the head of a file, of which 64 bytes are enough. No text passes it. */
bool gpw_perfetto_matches(struct gpw_span head);

/* Borrows the input. */
GPW_MUST_USE int gpw_perfetto_open(struct gpw_perfetto **out, struct gpw_input *in,
				   struct gpw_error *err);
void gpw_perfetto_close(struct gpw_perfetto *p);

/* 1: an event. 0: the end of a whole file. */
GPW_MUST_USE int gpw_perfetto_next(struct gpw_perfetto *p, struct gpw_perfetto_event *event,
				   struct gpw_error *err);

/* Looks up the wanted annotations of the event just read. */
GPW_MUST_USE int gpw_perfetto_annotations(struct gpw_perfetto *p,
					  const struct gpw_perfetto_event *event,
					  struct gpw_perfetto_annotation *wanted, size_t count,
					  struct gpw_error *err);

/* The snapshots so far that hold the wall clock. Profilers write them before the first event. */
const struct gpw_perfetto_pairs *gpw_perfetto_pairs(const struct gpw_perfetto *p);

/* The first packet so far that tells of events lost while recording; 0 if none does. */
uint64_t gpw_perfetto_loss(const struct gpw_perfetto *p);

/* Reads the whole input for its snapshots alone; there may be none. On failure *out is empty. */
GPW_MUST_USE int gpw_perfetto_read_pairs(struct gpw_input *in, struct gpw_perfetto_pairs *out,
					 struct gpw_error *err);

#endif

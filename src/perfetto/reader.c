/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From packets to track events. The field numbers are those of Perfetto's trace_packet.proto. */
#include <inttypes.h>
#include <math.h>

#include "perfetto/state.h"

enum packet_field {
	SEQUENCE,
	STAMP,
	EVENT,
	FLAGS,
	CLOCK,
	INTERNED,
	TRACK,
	SNAPSHOT,
	DEFAULTS,
	CLEARED,
	DROPPED,
	CONFIG,
	STATISTICS,
	DEFLATED,
	ZSTD,
	PACKET_FIELDS
};

static const struct gpw_wire_key packet_keys[PACKET_FIELDS] = {
	[SEQUENCE] = { 10, GPW_WIRE_VARINT },  [STAMP] = { 8, GPW_WIRE_VARINT },
	[EVENT] = { 11, GPW_WIRE_BYTES },      [FLAGS] = { 13, GPW_WIRE_VARINT },
	[CLOCK] = { 58, GPW_WIRE_VARINT },     [INTERNED] = { 12, GPW_WIRE_BYTES },
	[TRACK] = { 60, GPW_WIRE_BYTES },      [SNAPSHOT] = { 6, GPW_WIRE_BYTES },
	[DEFAULTS] = { 59, GPW_WIRE_BYTES },   [CLEARED] = { 41, GPW_WIRE_VARINT },
	[DROPPED] = { 42, GPW_WIRE_VARINT },   [CONFIG] = { 33, GPW_WIRE_BYTES },
	[STATISTICS] = { 35, GPW_WIRE_BYTES }, [DEFLATED] = { 50, GPW_WIRE_BYTES },
	[ZSTD] = { 133, GPW_WIRE_BYTES },
};

enum {
	STATE_CLEARED = 1 << 0,
	NEEDS_STATE = 1 << 1,
};

int gpw_perfetto_open(struct gpw_perfetto **out, struct gpw_input *in, struct gpw_error *err)
{
	*out = calloc(1, sizeof **out);
	if (!*out)
		return gpw_fail_memory(err);
	(*out)->packets.file = in;
	return 0;
}

void gpw_perfetto_close(struct gpw_perfetto *p)
{
	if (!p)
		return;
	gpw_packets_close(&p->packets);
	gpw_names_free(&p->sequence_keys);
	gpw_names_free(&p->interned_keys);
	gpw_names_free(&p->track_keys);
	gpw_names_free(&p->texts);
	free(p->sequences.v);
	free(p->interned.v);
	free(p->tracks.v);
	free(p->pairs.v);
	free(p);
}

const struct gpw_perfetto_pairs *gpw_perfetto_pairs(const struct gpw_perfetto *p)
{
	return &p->pairs;
}

uint64_t gpw_perfetto_loss(const struct gpw_perfetto *p)
{
	return p->loss;
}

static void note_loss(struct gpw_perfetto *p)
{
	if (!p->loss)
		p->loss = p->packets.number;
}

static int read_statistics(struct gpw_perfetto *p, struct gpw_span statistics,
			   struct gpw_error *err)
{
	/* Of each buffer: chunks overwritten, chunks discarded, and packets that writers lost. */
	static const struct gpw_wire_key losses[] = {
		{ 3, GPW_WIRE_VARINT },
		{ 18, GPW_WIRE_VARINT },
		{ 19, GPW_WIRE_VARINT },
	};
	struct gpw_wire_field f[GPW_COUNT(losses)];
	struct gpw_span buffer;
	int rc;

	while ((rc = gpw_wire_next_of(&statistics, 1, &buffer)) > 0) {
		if (!gpw_wire_pick(buffer, losses, GPW_COUNT(losses), f))
			return gpw_perfetto_corrupt(p, err);
		if (f[0].value || f[1].value || f[2].value)
			note_loss(p);
	}
	p->closed = true;
	return rc < 0 ? gpw_perfetto_corrupt(p, err) : 0;
}

static bool read_defaults(struct gpw_sequence *s, struct gpw_span defaults)
{
	static const struct gpw_wire_key clock_event[] = { { 58, GPW_WIRE_VARINT },
							   { 11, GPW_WIRE_BYTES } };
	static const struct gpw_wire_key track_uuid = { 11, GPW_WIRE_VARINT };
	struct gpw_wire_field f[GPW_COUNT(clock_event)];
	struct gpw_wire_field track;

	if (!gpw_wire_pick(defaults, clock_event, GPW_COUNT(clock_event), f) ||
	    !gpw_wire_pick(f[1].bytes, &track_uuid, 1, &track))
		return false;
	s->default_clock = f[0].value;
	s->default_track = track.value;
	return true;
}

/* False if the packet leans on others that were lost. */
static bool follow_sequence(struct gpw_perfetto *p, const struct gpw_wire_field *f)
{
	struct gpw_sequence *s = p->sequence;

	if (f[FLAGS].value & STATE_CLEARED || f[CLEARED].value) {
		/* A healthy writer claims a drop on its first packet, as in files that are joined.
		 */
		*s = (struct gpw_sequence){ .id = s->id, .generation = s->generation + 1 };
	} else if (f[DROPPED].value && (s->begun || f[FLAGS].value & NEEDS_STATE)) {
		note_loss(p);
		s->broken = true;
	}
	s->begun = true;
	return !s->broken || !(f[FLAGS].value & NEEDS_STATE);
}

static int read_definitions(struct gpw_perfetto *p, const struct gpw_wire_field *f,
			    struct gpw_error *err)
{
	if (gpw_wire_has(&f[DEFAULTS]) && !read_defaults(p->sequence, f[DEFAULTS].bytes))
		return gpw_perfetto_corrupt(p, err);
	if (gpw_wire_has(&f[SNAPSHOT]) && gpw_perfetto_snapshot(p, f[SNAPSHOT].bytes, err) < 0)
		return -1;
	if (gpw_wire_has(&f[TRACK]) && gpw_perfetto_describe_track(p, f[TRACK].bytes, err) < 0)
		return -1;
	if (gpw_wire_has(&f[STATISTICS]) && read_statistics(p, f[STATISTICS].bytes, err) < 0)
		return -1;
	p->from_service |= gpw_wire_has(&f[CONFIG]);
	return gpw_perfetto_intern(p, f[INTERNED].bytes, err);
}

static double counter_value(const struct gpw_wire_field *integer, const struct gpw_wire_field *real)
{
	double value;

	if (!gpw_wire_has(real))
		return gpw_wire_has(integer) ? (double)(int64_t)integer->value : NAN;
	memcpy(&value, &real->value, sizeof value);
	return value;
}

/* 0 for an event of a type that is not read. */
static int read_event(struct gpw_perfetto *p, struct gpw_perfetto_event *e, struct gpw_error *err)
{
	enum {
		TYPE,
		UUID,
		NAME_ID,
		CATEGORY_ID,
		NAME,
		CATEGORY,
		INTEGER,
		REAL
	};
	static const struct gpw_wire_key keys[] = {
		[TYPE] = { 9, GPW_WIRE_VARINT },     [UUID] = { 11, GPW_WIRE_VARINT },
		[NAME_ID] = { 10, GPW_WIRE_VARINT }, [CATEGORY_ID] = { 3, GPW_WIRE_VARINT },
		[NAME] = { 23, GPW_WIRE_BYTES },     [CATEGORY] = { 22, GPW_WIRE_BYTES },
		[INTEGER] = { 30, GPW_WIRE_VARINT }, [REAL] = { 44, GPW_WIRE_FIXED64 },
	};
	struct gpw_wire_field f[GPW_COUNT(keys)];

	if (!gpw_wire_pick(e->fields, keys, GPW_COUNT(keys), f))
		return gpw_perfetto_corrupt(p, err);
	if (f[TYPE].value < GPW_PERFETTO_BEGIN || f[TYPE].value > GPW_PERFETTO_COUNTER)
		return 0;

	uint64_t uuid = gpw_wire_has(&f[UUID]) ? f[UUID].value : p->sequence->default_track;

	e->type = (enum gpw_perfetto_type)f[TYPE].value;
	e->value = counter_value(&f[INTEGER], &f[REAL]);
	e->packet = p->packets.number;
	e->offset = p->packets.offset;
	if (gpw_perfetto_find_track(p, uuid, &e->track, err) < 0 ||
	    gpw_perfetto_text(p, GPW_INTERNED_EVENT_NAME, &f[NAME_ID], &f[NAME], &e->name, err) <
		    0 ||
	    gpw_perfetto_text(p, GPW_INTERNED_CATEGORY, &f[CATEGORY_ID], &f[CATEGORY], &e->category,
			      err) < 0)
		return -1;
	return 1;
}

/* 1 if it gave an event. */
static int read_packet(struct gpw_perfetto *p, struct gpw_span packet, struct gpw_perfetto_event *e,
		       struct gpw_error *err)
{
	struct gpw_wire_field f[PACKET_FIELDS];

	if (!gpw_wire_pick(packet, packet_keys, PACKET_FIELDS, f))
		return gpw_perfetto_corrupt(p, err);
	if (gpw_wire_has(&f[ZSTD]))
		return gpw_packets_unpack(&p->packets, f[ZSTD].bytes, true, err);
	if (gpw_wire_has(&f[DEFLATED]))
		return gpw_packets_unpack(&p->packets, f[DEFLATED].bytes, false, err);
	if (gpw_perfetto_enter_sequence(p, f[SEQUENCE].value, err) < 0)
		return -1;
	if (!follow_sequence(p, f))
		return 0;
	if (read_definitions(p, f, err) < 0)
		return -1;
	/* The stamp of a packet that sets a clock up is not an increment of that clock. */
	if (gpw_wire_has(&f[STAMP]) && !gpw_wire_has(&f[SNAPSHOT]) && !gpw_wire_has(&f[DEFAULTS]))
		if (gpw_perfetto_boottime(p, f[CLOCK].value, f[STAMP].value, &e->boottime_ns, err) <
		    0)
			return -1;
	if (!gpw_wire_has(&f[EVENT]))
		return 0;
	p->closed = false;
	e->fields = f[EVENT].bytes;
	return read_event(p, e, err);
}

/* A cut between two packets shows only in the lack of the closing ones. */
static int check_end(const struct gpw_perfetto *p, struct gpw_error *err)
{
	if (!p->from_service || p->closed)
		return 0;
	return gpw_fail(err, GPW_E_DAMAGED, p->packets.file->name, 0,
			"the trace is truncated at byte %" PRIu64
			", before its closing statistics; "
			"copy the file again, or record again and let the profiler finish",
			gpw_input_offset(p->packets.file));
}

int gpw_perfetto_next(struct gpw_perfetto *p, struct gpw_perfetto_event *event,
		      struct gpw_error *err)
{
	struct gpw_span packet;
	int rc;

	while ((rc = gpw_packets_next(&p->packets, &packet, err)) > 0) {
		event->boottime_ns = -1;
		rc = read_packet(p, packet, event, err);
		if (rc > 0 && event->boottime_ns < 0)
			return gpw_packets_fail(&p->packets, err, "holds an event without a time");
		if (rc != 0)
			return rc;
	}
	return rc < 0 ? -1 : check_end(p, err);
}

static int read_annotation(struct gpw_perfetto *p, struct gpw_span annotation,
			   struct gpw_perfetto_annotation *wanted, size_t count,
			   struct gpw_error *err)
{
	enum {
		NAME_ID,
		UNSIGNED,
		SIGNED,
		TEXT,
		NAME,
		TEXT_ID
	};
	static const struct gpw_wire_key keys[] = {
		[NAME_ID] = { 1, GPW_WIRE_VARINT }, [UNSIGNED] = { 3, GPW_WIRE_VARINT },
		[SIGNED] = { 4, GPW_WIRE_VARINT },  [TEXT] = { 6, GPW_WIRE_BYTES },
		[NAME] = { 10, GPW_WIRE_BYTES },    [TEXT_ID] = { 17, GPW_WIRE_VARINT },
	};
	struct gpw_wire_field f[GPW_COUNT(keys)];
	struct gpw_span name;

	if (!gpw_wire_pick(annotation, keys, GPW_COUNT(keys), f))
		return gpw_perfetto_corrupt(p, err);
	if (gpw_perfetto_text(p, GPW_INTERNED_ANNOTATION_NAME, &f[NAME_ID], &f[NAME], &name, err) <
	    0)
		return -1;
	for (struct gpw_perfetto_annotation *a = wanted; a < wanted + count; a++) {
		if (!gpw_span_is(name, a->name))
			continue;
		if (gpw_wire_has(&f[UNSIGNED]) || gpw_wire_has(&f[SIGNED]))
			a->number = (int64_t)(f[UNSIGNED].value | f[SIGNED].value);
		return gpw_perfetto_text(p, GPW_INTERNED_ANNOTATION_TEXT, &f[TEXT_ID], &f[TEXT],
					 &a->text, err);
	}
	return 0;
}

int gpw_perfetto_annotations(struct gpw_perfetto *p, const struct gpw_perfetto_event *event,
			     struct gpw_perfetto_annotation *wanted, size_t count,
			     struct gpw_error *err)
{
	struct gpw_span rest = event->fields;
	struct gpw_span annotation;
	int rc;

	for (size_t i = 0; i < count; i++)
		wanted[i] =
			(struct gpw_perfetto_annotation){ .name = wanted[i].name, .number = -1 };
	while ((rc = gpw_wire_next_of(&rest, 4, &annotation)) > 0)
		if (read_annotation(p, annotation, wanted, count, err) < 0)
			return -1;
	return rc < 0 ? gpw_perfetto_corrupt(p, err) : 0;
}

int gpw_perfetto_read_pairs(struct gpw_input *in, struct gpw_perfetto_pairs *out,
			    struct gpw_error *err)
{
	struct gpw_perfetto_event event;
	struct gpw_perfetto *p;
	int rc;

	*out = (struct gpw_perfetto_pairs){ 0 };
	if (gpw_perfetto_open(&p, in, err) < 0)
		return -1;
	do
		rc = gpw_perfetto_next(p, &event, err);
	while (rc > 0);
	if (rc == 0) {
		*out = p->pairs;
		p->pairs.v = NULL;
	}
	gpw_perfetto_close(p);
	return rc;
}

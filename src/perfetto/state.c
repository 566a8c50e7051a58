/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The tables of sequences, interned text and tracks. */
#include "perfetto/state.h"

#include <inttypes.h>

/* Each sequence interns its own copy of a name, so this is some times the limit on kernel names. */
#define MOST_ENTRIES 4000000
#define MOST_TEXT_BYTES ((size_t)1 << 30)
/* Real tracks hang under a thread or a process; a damaged file's may form a loop. */
#define MOST_ANCESTORS 8

#define KEY(words) ((struct gpw_span){ (const char *)&(words), sizeof(words) })

static int fail_limit(const struct gpw_perfetto *p, const char *limit, struct gpw_error *err)
{
	return gpw_fail(err, GPW_E_LIMIT, p->packets.file->name, 0,
			"at byte %" PRIu64 " the trace passes the limit of %s; record less at once",
			p->packets.offset, limit);
}

static int number_key(struct gpw_perfetto *p, struct gpw_names *keys, struct gpw_span key,
		      size_t *number, struct gpw_error *err)
{
	*number = gpw_names_add(keys, key);
	if (*number == GPW_NO_NAME)
		return gpw_fail_memory(err);
	return *number < MOST_ENTRIES ? 0
				      : fail_limit(p, "four million names, tracks or writers", err);
}

/* Points *text at a copy that lasts. */
static int keep_text(struct gpw_perfetto *p, struct gpw_span *text, struct gpw_error *err)
{
	size_t known = p->texts.list.n;
	size_t number;

	if (number_key(p, &p->texts, text->n ? *text : gpw_span_of(""), &number, err) < 0)
		return -1;
	text->p = gpw_names_text(&p->texts, number);
	if (number == known)
		p->text_bytes += text->n;
	return p->text_bytes <= MOST_TEXT_BYTES ? 0 : fail_limit(p, "1 GiB of names", err);
}

int gpw_perfetto_enter_sequence(struct gpw_perfetto *p, uint64_t id, struct gpw_error *err)
{
	size_t number;

	if (p->sequence && p->sequence->id == id)
		return 0;
	if (number_key(p, &p->sequence_keys, KEY(id), &number, err) < 0)
		return -1;
	if (number == p->sequences.n && !gpw_push(&p->sequences))
		return gpw_fail_memory(err);
	p->sequence = &p->sequences.v[number];
	p->sequence->id = id;
	return 0;
}

static int intern_entry(struct gpw_perfetto *p, const struct gpw_wire_field *entry,
			struct gpw_error *err)
{
	enum {
		ID,
		TEXT
	};
	static const struct gpw_wire_key keys[] = {
		[ID] = { 1, GPW_WIRE_VARINT },
		[TEXT] = { 2, GPW_WIRE_BYTES },
	};
	struct gpw_wire_field f[GPW_COUNT(keys)];
	size_t number;

	if (!gpw_wire_pick(entry->bytes, keys, GPW_COUNT(keys), f))
		return gpw_perfetto_corrupt(p, err);

	const uint64_t key[] = { p->sequence->id, entry->key.number, f[ID].value };

	if (keep_text(p, &f[TEXT].bytes, err) < 0 ||
	    number_key(p, &p->interned_keys, KEY(key), &number, err) < 0)
		return -1;
	if (number == p->interned.n && !gpw_push(&p->interned))
		return gpw_fail_memory(err);
	p->interned.v[number] = (struct gpw_interned){ p->sequence->generation, f[TEXT].bytes };
	return 0;
}

int gpw_perfetto_intern(struct gpw_perfetto *p, struct gpw_span interned_data,
			struct gpw_error *err)
{
	struct gpw_wire_field entry;
	int rc;

	while ((rc = gpw_wire_next(&interned_data, &entry)) > 0) {
		bool is_used = entry.key.number <= GPW_INTERNED_ANNOTATION_NAME ||
			       entry.key.number == GPW_INTERNED_ANNOTATION_TEXT;

		if (is_used && intern_entry(p, &entry, err) < 0)
			return -1;
	}
	return rc < 0 ? gpw_perfetto_corrupt(p, err) : 0;
}

int gpw_perfetto_text(struct gpw_perfetto *p, enum gpw_interned_kind kind,
		      const struct gpw_wire_field *id, const struct gpw_wire_field *plain,
		      struct gpw_span *text, struct gpw_error *err)
{
	*text = plain->bytes;
	if (!id->value)
		return 0;

	const uint64_t key[] = { p->sequence->id, kind, id->value };
	size_t number = gpw_names_find(&p->interned_keys, KEY(key));

	if (number == GPW_NO_NAME || p->interned.v[number].generation != p->sequence->generation)
		return gpw_packets_fail(&p->packets, err, "uses a name that no packet has defined");
	*text = p->interned.v[number].text;
	return 0;
}

static int track_of(struct gpw_perfetto *p, uint64_t uuid, struct gpw_described_track **out,
		    struct gpw_error *err)
{
	size_t number;

	if (number_key(p, &p->track_keys, KEY(uuid), &number, err) < 0)
		return -1;
	if (number == p->tracks.n && !gpw_push(&p->tracks))
		return gpw_fail_memory(err);
	*out = &p->tracks.v[number];
	(*out)->track.number = number;
	return 0;
}

static bool read_owner(struct gpw_perfetto_track *track, struct gpw_span process,
		       struct gpw_span thread)
{
	static const struct gpw_wire_key pid_tid[] = { { 1, GPW_WIRE_VARINT },
						       { 2, GPW_WIRE_VARINT } };
	struct gpw_wire_field f[GPW_COUNT(pid_tid)] = { 0 };

	if (!process.n && !thread.n)
		return true;
	/* A process has its command line where a thread has its id. */
	if (!gpw_wire_pick(thread.n ? thread : process, pid_tid, thread.n ? 2 : 1, f))
		return false;
	track->pid = (int64_t)f[0].value;
	track->tid = (int64_t)f[1].value;
	return true;
}

/* A track may be described again, with less said than the first time. */
static int update_text(struct gpw_perfetto *p, struct gpw_span *kept, struct gpw_span text,
		       struct gpw_error *err)
{
	if (!text.n)
		return 0;
	*kept = text;
	return keep_text(p, kept, err);
}

int gpw_perfetto_describe_track(struct gpw_perfetto *p, struct gpw_span descriptor,
				struct gpw_error *err)
{
	enum {
		UUID,
		NAME,
		PROCESS,
		THREAD,
		PARENT,
		COUNTER,
		STATIC_NAME
	};
	static const struct gpw_wire_key keys[] = {
		[UUID] = { 1, GPW_WIRE_VARINT },	[NAME] = { 2, GPW_WIRE_BYTES },
		[PROCESS] = { 3, GPW_WIRE_BYTES },	[THREAD] = { 4, GPW_WIRE_BYTES },
		[PARENT] = { 5, GPW_WIRE_VARINT },	[COUNTER] = { 8, GPW_WIRE_BYTES },
		[STATIC_NAME] = { 10, GPW_WIRE_BYTES },
	};
	static const struct gpw_wire_key unit_name = { 6, GPW_WIRE_BYTES };
	struct gpw_wire_field f[GPW_COUNT(keys)];
	struct gpw_wire_field unit;
	struct gpw_described_track *t;

	if (!gpw_wire_pick(descriptor, keys, GPW_COUNT(keys), f) ||
	    !gpw_wire_pick(f[COUNTER].bytes, &unit_name, 1, &unit))
		return gpw_perfetto_corrupt(p, err);
	if (track_of(p, f[UUID].value, &t, err) < 0)
		return -1;
	if (!read_owner(&t->track, f[PROCESS].bytes, f[THREAD].bytes))
		return gpw_perfetto_corrupt(p, err);
	if (gpw_wire_has(&f[PARENT]))
		t->parent = f[PARENT].value;
	if (update_text(p, &t->track.name, f[f[NAME].bytes.n ? NAME : STATIC_NAME].bytes, err) < 0)
		return -1;
	return update_text(p, &t->track.unit, unit.bytes, err);
}

int gpw_perfetto_find_track(struct gpw_perfetto *p, uint64_t uuid, struct gpw_perfetto_track *out,
			    struct gpw_error *err)
{
	struct gpw_described_track *t;

	if (track_of(p, uuid, &t, err) < 0)
		return -1;
	*out = t->track;
	for (int i = 0; i < MOST_ANCESTORS && !out->pid && t->parent; i++) {
		size_t parent = gpw_names_find(&p->track_keys, KEY(t->parent));

		if (parent == GPW_NO_NAME)
			break;
		t = &p->tracks.v[parent];
		out->pid = t->track.pid;
		out->tid = t->track.tid;
	}
	return 0;
}

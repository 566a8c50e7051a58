/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/archive_store.h"

#include <limits.h>

#define PACKED_BYTES ZSTD_COMPRESSBOUND(GPW_STORE_BLOCK_BYTES)
#define MOST_LINK_HOPS 8

struct member_stream {
	struct gpw_stream stream;
	const struct gpw_spool *spool;
	uint64_t at, end;
	ZSTD_DCtx *unpacker;
	struct gpw_span rest;
	char block[GPW_STORE_BLOCK_BYTES];
	char packed[PACKED_BYTES];
};

/* A look-up allocates nothing, so that a lack of memory cannot pass for an absent member. */
struct key {
	size_t parent;
	char name[PATH_MAX];
};

/* The name is shorter than PATH_MAX. */
static struct gpw_span key_of(struct key *key, size_t parent, struct gpw_span name)
{
	key->parent = parent;
	memcpy(key->name, name.p, name.n);
	return (struct gpw_span){ (const char *)key, offsetof(struct key, name) + name.n };
}

const char *gpw_members_name(const struct gpw_member_store *s, size_t number)
{
	return gpw_names_text(&s->names, number) + offsetof(struct key, name);
}

/* Takes the next component that is neither empty nor ".". False when none is left. */
static bool next_component(const char **path, struct gpw_span *name)
{
	do {
		*path += strspn(*path, "/");
		*name = (struct gpw_span){ *path, strcspn(*path, "/") };
		*path += name->n;
	} while (gpw_span_is(*name, "."));
	return name->n > 0;
}

static size_t add_child(struct gpw_member_store *s, size_t parent, struct gpw_span name)
{
	struct key key;

	if (!gpw_reserve(&s->members, s->members.n + 1))
		return GPW_NO_NAME;

	size_t number = gpw_names_add(&s->names, key_of(&key, parent, name));

	if (number == s->members.n) {
		s->members.v[s->members.n++] =
			(struct gpw_member){ .kind = GPW_PATH_FOLDER, .parent = parent };
		s->members.v[number].sibling = s->members.v[parent].child;
		s->members.v[parent].child = number;
	}
	return number;
}

/* A ".." at the top stays there. */
struct gpw_member *gpw_members_add(struct gpw_member_store *s, const char *path)
{
	size_t at = add_child(s, 0, gpw_span_of(""));

	for (struct gpw_span name; at != GPW_NO_NAME && next_component(&path, &name);)
		at = gpw_span_is(name, "..") ? s->members.v[at].parent : add_child(s, at, name);
	return at == GPW_NO_NAME ? NULL : &s->members.v[at];
}

/* A ".." at the top leaves the archive. */
static const struct gpw_member *find_from(const struct gpw_member_store *s, size_t at,
					  const char *path)
{
	struct key key;

	for (struct gpw_span name; at != GPW_NO_NAME && next_component(&path, &name);) {
		if (gpw_span_is(name, ".."))
			at = at ? s->members.v[at].parent : GPW_NO_NAME;
		else if (name.n < sizeof key.name)
			at = gpw_names_find(&s->names, key_of(&key, at, name));
		else
			at = GPW_NO_NAME;
	}
	return at == GPW_NO_NAME ? NULL : &s->members.v[at];
}

const struct gpw_member *gpw_members_find(const struct gpw_member_store *s, const char *path)
{
	return find_from(s, 0, path);
}

int gpw_members_write(struct gpw_member_store *s, struct gpw_member *m, struct gpw_span block,
		      struct gpw_error *err)
{
	char packed[PACKED_BYTES];

	if (!s->packer && !(s->packer = ZSTD_createCCtx()))
		return gpw_fail_memory(err);

	size_t n = ZSTD_compressCCtx(s->packer, packed, sizeof packed, block.p, block.n, 1);

	if (ZSTD_isError(n))
		return gpw_fail_memory(err);
	if (gpw_spool_add(&s->spool, &n, sizeof n, err) < 0 ||
	    gpw_spool_add(&s->spool, packed, n, err) < 0)
		return -1;
	m->end = gpw_spool_size(&s->spool);
	return 0;
}

static bool is_hidden(const struct gpw_member_store *s, const struct gpw_member *m)
{
	for (size_t at = (size_t)(m - s->members.v); at; at = s->members.v[at].parent)
		if (gpw_members_name(s, at)[0] == '.')
			return true;
	return false;
}

int gpw_members_finish(struct gpw_member_store *s, struct gpw_error *err)
{
	ZSTD_freeCCtx(s->packer);
	s->packer = NULL;
	if (!gpw_members_add(s, ""))
		return gpw_fail_memory(err);
	/* Members under a name make it a folder, whatever else had that name. */
	gpw_each (m, &s->members)
		if (m->child)
			m->kind = GPW_PATH_FOLDER;
	gpw_each (m, &s->members) {
		const struct gpw_member *to = m;

		for (int hops = 0; to && to->link && hops < MOST_LINK_HOPS; hops++)
			to = to->link[0] == '/' ? NULL : find_from(s, to->parent, to->link);
		if (m->kind == GPW_PATH_ABSENT && to && to->kind == GPW_PATH_FILE) {
			m->kind = GPW_PATH_FILE;
			m->start = to->start;
			m->end = to->end;
			m->was_replaced |= to->was_replaced;
		}
		m->is_dead_link = m->link && m->kind == GPW_PATH_ABSENT &&
				  (!to || (to->kind == GPW_PATH_FOLDER && is_hidden(s, to)));
	}
	return 0;
}

static int next_block(struct member_stream *m, struct gpw_error *err)
{
	size_t n;

	if (gpw_spool_read(m->spool, m->at, &n, sizeof n, err) < 0 ||
	    gpw_spool_read(m->spool, m->at + sizeof n, m->packed, GPW_MIN(n, sizeof m->packed),
			   err) < 0)
		return -1;
	m->at += sizeof n + n;
	n = ZSTD_decompressDCtx(m->unpacker, m->block, sizeof m->block, m->packed,
				GPW_MIN(n, sizeof m->packed));
	if (ZSTD_isError(n))
		return gpw_fail(err, GPW_E_IO, NULL, 0,
				"its temporary copy is damaged; check the device of TMPDIR");
	m->rest = (struct gpw_span){ m->block, n };
	return 0;
}

/* 1: bytes are at hand. 0: the end. */
static int refill(struct member_stream *m, struct gpw_error *err)
{
	if (!m->rest.n && m->at < m->end && next_block(m, err) < 0)
		return -1;
	return m->rest.n > 0;
}

static ssize_t member_read(struct gpw_stream *stream, char *into, size_t room,
			   struct gpw_error *err)
{
	struct member_stream *m = (struct member_stream *)stream;

	if (refill(m, err) < 0)
		return -1;

	size_t n = GPW_MIN(room, m->rest.n);

	memcpy(into, m->rest.p, n);
	m->rest = gpw_span_from(m->rest, n);
	return (ssize_t)n;
}

static void member_close(struct gpw_stream *stream)
{
	ZSTD_freeDCtx(((struct member_stream *)stream)->unpacker);
	free(stream);
}

int gpw_members_open(struct gpw_stream **out, const struct gpw_member_store *s,
		     const struct gpw_member *m, struct gpw_error *err)
{
	struct member_stream *reader = malloc(sizeof *reader);

	if (!reader || !(reader->unpacker = ZSTD_createDCtx())) {
		free(reader);
		return gpw_fail_memory(err);
	}
	reader->stream = (struct gpw_stream){ member_read, member_close };
	reader->spool = &s->spool;
	reader->at = m->start;
	reader->end = m->end;
	reader->rest = gpw_span_of("");
	*out = &reader->stream;
	return 0;
}

static int starts_with(struct member_stream *whole, struct member_stream *part,
		       struct gpw_error *err)
{
	int rc;

	while ((rc = refill(part, err)) > 0) {
		if ((rc = refill(whole, err)) <= 0)
			return rc;

		size_t n = GPW_MIN(whole->rest.n, part->rest.n);

		if (memcmp(whole->rest.p, part->rest.p, n) != 0)
			return 0;
		whole->rest = gpw_span_from(whole->rest, n);
		part->rest = gpw_span_from(part->rest, n);
	}
	return rc < 0 ? -1 : 1;
}

int gpw_members_continues(const struct gpw_member_store *s, const struct gpw_member *later,
			  const struct gpw_member *earlier, struct gpw_error *err)
{
	struct gpw_stream *whole;
	struct gpw_stream *part;

	if (gpw_members_open(&whole, s, later, err) < 0)
		return -1;

	int rc = gpw_members_open(&part, s, earlier, err);

	if (rc == 0) {
		rc = starts_with((struct member_stream *)whole, (struct member_stream *)part, err);
		member_close(part);
	}
	member_close(whole);
	return rc;
}

void gpw_members_free(struct gpw_member_store *s)
{
	gpw_each (m, &s->members)
		free(m->link);
	free(s->members.v);
	gpw_names_free(&s->names);
	gpw_spool_free(&s->spool);
	ZSTD_freeCCtx(s->packer);
	*s = (struct gpw_member_store){ 0 };
}

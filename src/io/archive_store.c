/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/archive_store.h"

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

/* Adds a path to a key. False if ".." leaves the archive; the key then stays at its top. */
static bool extend_key(struct gpw_buffer *key, const char *path)
{
	bool stays_inside = true;

	for (const char *p = path; *p; p += *p == '/') {
		struct gpw_span part = { p, strcspn(p, "/") };

		p += part.n;
		if (gpw_span_is(part, "..")) {
			stays_inside &= key->n > 0;
			if (key->n && !key->failed)
				gpw_buffer_cut(key, gpw_path_folder(key->p).n - 1);
		} else if (part.n && !gpw_span_is(part, ".")) {
			gpw_buffer_putc(key, '/');
			gpw_buffer_add(key, part);
		}
	}
	return stays_inside;
}

static size_t add_key(struct gpw_member_store *s, struct gpw_span key, size_t parent)
{
	if (!gpw_reserve(&s->members, s->members.n + 1))
		return GPW_NO_NAME;

	size_t number = gpw_names_add(&s->names, key);

	if (number == s->members.n) {
		s->members.v[s->members.n++] = (struct gpw_member){ .kind = GPW_PATH_FOLDER };
		s->members.v[number].sibling = s->members.v[parent].child;
		s->members.v[parent].child = number;
	}
	return number;
}

struct gpw_member *gpw_members_add(struct gpw_member_store *s, const char *name)
{
	struct gpw_buffer key = { 0 };
	size_t number = add_key(s, gpw_span_of(""), 0);

	extend_key(&key, name);
	for (size_t n = 1; number != GPW_NO_NAME && n <= key.n; n++)
		if (n == key.n || key.p[n] == '/')
			number = add_key(s, (struct gpw_span){ key.p, n }, number);
	if (key.failed)
		number = GPW_NO_NAME;
	gpw_buffer_free(&key);
	return number == GPW_NO_NAME ? NULL : &s->members.v[number];
}

static const struct gpw_member *find_key(const struct gpw_member_store *s,
					 const struct gpw_buffer *key)
{
	size_t number = gpw_names_find(&s->names, gpw_buffer_span(key));

	return key->failed || number == GPW_NO_NAME ? NULL : &s->members.v[number];
}

const struct gpw_member *gpw_members_find(const struct gpw_member_store *s, const char *name)
{
	struct gpw_buffer key = { 0 };
	const struct gpw_member *m = extend_key(&key, name) ? find_key(s, &key) : NULL;

	gpw_buffer_free(&key);
	return m;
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

/* NULL for a target outside the archive. */
static const struct gpw_member *target_of(const struct gpw_member_store *s,
					  const struct gpw_member *link)
{
	const char *name = gpw_names_text(&s->names, (size_t)(link - s->members.v));
	struct gpw_buffer key = { 0 };

	gpw_buffer_add(&key, (struct gpw_span){ name, gpw_path_folder(name).n - 1 });

	bool is_inside = link->link[0] != '/' && extend_key(&key, link->link);
	const struct gpw_member *target = is_inside ? find_key(s, &key) : NULL;

	gpw_buffer_free(&key);
	return target;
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
			to = target_of(s, to);
		if (m->kind == GPW_PATH_ABSENT && to && to->kind == GPW_PATH_FILE) {
			m->kind = GPW_PATH_FILE;
			m->start = to->start;
			m->end = to->end;
		}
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

static ssize_t member_read(struct gpw_stream *stream, char *into, size_t room,
			   struct gpw_error *err)
{
	struct member_stream *m = (struct member_stream *)stream;

	if (!m->rest.n && m->at < m->end && next_block(m, err) < 0)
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

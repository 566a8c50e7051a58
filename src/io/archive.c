/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/archive.h"

#include <errno.h>

#include "io/archive_store.h"

struct gpw_archive {
	struct gpw_tree tree;
	char *path;
	struct gpw_member_store store;
	size_t holds;
};

/* Some of these cannot be read, but their runs must not go unmentioned. */
bool gpw_archive_is_named(const char *path)
{
	static const char *const endings[] = { ".zip", ".tgz", ".tzst", ".txz", ".tbz2",
					       ".tbz", ".tlz", ".taz",	".7z",	".rar" };

	for (size_t i = 0; i < GPW_COUNT(endings); i++)
		if (gpw_span_ends_nocase(gpw_path_unpacked_name(path), endings[i]))
			return true;
	return gpw_span_ends_nocase(gpw_path_bare_name(path), ".tar");
}

bool gpw_starts_as_archive(struct gpw_span head)
{
	return gpw_starts_as_zip(head) || gpw_starts_as_tar(head);
}

bool gpw_file_is_archive(struct gpw_file file)
{
	struct gpw_error ignored;
	struct gpw_input *in;

	if (gpw_file_type(file) != GPW_PATH_FILE || gpw_file_open(&in, file, &ignored) < 0)
		return false;

	/* What came before a cut may be enough to tell. */
	bool has_head = gpw_input_want(in, GPW_TAR_BLOCK_BYTES, &ignored) >= 0 || in->end;
	bool is_archive = has_head && gpw_starts_as_archive(gpw_input_held(in));

	gpw_input_close(in);
	return is_archive;
}

static const struct gpw_archive *archive_of(const struct gpw_tree *tree)
{
	return (const struct gpw_archive *)tree;
}

/* The part of a path that lies within the archive, or NULL. */
static const char *inner_part(const struct gpw_archive *a, const char *path)
{
	size_t n = strlen(a->path);

	return strncmp(path, a->path, n) == 0 && (!path[n] || path[n] == '/') ? path + n : NULL;
}

static enum gpw_path_kind kind_of(const struct gpw_tree *tree, const char *path)
{
	const struct gpw_archive *a = archive_of(tree);
	const char *name = inner_part(a, path);
	const struct gpw_member *m = name ? gpw_members_find(&a->store, name) : NULL;

	if (!name)
		return gpw_path_kind(path);
	return m ? m->kind : GPW_PATH_ABSENT;
}

static int open_member(const struct gpw_tree *tree, const char *path, struct gpw_stream **out,
		       struct gpw_error *err)
{
	const struct gpw_archive *a = archive_of(tree);
	const char *name = inner_part(a, path);
	const struct gpw_member *m = name ? gpw_members_find(&a->store, name) : NULL;

	*out = NULL;
	if (!name)
		return gpw_stream_open(out, path, err);
	if (m && m->kind == GPW_PATH_FILE)
		return gpw_members_open(out, &a->store, m, err);
	errno = m && m->kind == GPW_PATH_FOLDER ? EISDIR : ENOENT;
	return gpw_fail_errno(err, path, "open it");
}

static int list_members(const struct gpw_tree *tree, const char *folder, struct gpw_strings *names,
			struct gpw_pool *pool, struct gpw_error *err)
{
	const struct gpw_member_store *s = &archive_of(tree)->store;
	const char *name = inner_part(archive_of(tree), folder);
	const struct gpw_member *m = name ? gpw_members_find(s, name) : NULL;

	(void)pool;
	if (!m || m->kind != GPW_PATH_FOLDER) {
		errno = m ? ENOTDIR : ENOENT;
		return gpw_fail_errno(err, folder, "list it");
	}
	for (size_t i = m->child; i; i = s->members.v[i].sibling)
		if (!gpw_append(names, gpw_members_name(s, i)))
			return gpw_fail_memory(err);
	return 0;
}

static bool was_replaced(const struct gpw_tree *tree, const char *path)
{
	const struct gpw_archive *a = archive_of(tree);
	const char *name = inner_part(a, path);
	const struct gpw_member *m = name ? gpw_members_find(&a->store, name) : NULL;

	return m && m->was_replaced;
}

static const char *dead_link(const struct gpw_tree *tree, const char *path)
{
	const struct gpw_archive *a = archive_of(tree);
	const char *name = inner_part(a, path);
	const struct gpw_member *m = name ? gpw_members_find(&a->store, name) : NULL;

	return m && m->is_dead_link ? m->link : NULL;
}

int gpw_archive_open(struct gpw_archive **out, struct gpw_file file, struct gpw_error *err)
{
	struct gpw_archive *a = calloc(1, sizeof *a);
	struct gpw_input *in = NULL;

	*out = NULL;
	if (!a)
		return gpw_fail_memory(err);
	a->tree = (struct gpw_tree){ kind_of, open_member, list_members, was_replaced, dead_link };
	a->path = strdup(file.path);
	a->holds = 1;

	int rc = a->path ? gpw_file_open(&in, file, err) : gpw_fail_memory(err);

	if (rc == 0)
		rc = gpw_members_read(&a->store, in, err);
	gpw_input_close(in);
	if (rc == 0)
		*out = a;
	else
		gpw_archive_release(a);
	return rc;
}

const struct gpw_tree *gpw_archive_tree(const struct gpw_archive *archive)
{
	return archive ? &archive->tree : NULL;
}

struct gpw_archive *gpw_archive_hold(struct gpw_archive *archive)
{
	if (archive)
		archive->holds++;
	return archive;
}

void gpw_archive_release(struct gpw_archive *archive)
{
	if (!archive || --archive->holds)
		return;
	gpw_members_free(&archive->store);
	free(archive->path);
	free(archive);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "discover/mounts.h"

static struct gpw_mount *find(struct gpw_mounts *m, const char *path)
{
	for (size_t i = 0; i < GPW_COUNT(m->slots); i++)
		if (m->slots[i].path && strcmp(m->slots[i].path, path) == 0)
			return &m->slots[i];
	return NULL;
}

static void clear(struct gpw_mount *slot)
{
	gpw_archive_release(slot->archive);
	free(slot->path);
	memset(slot, 0, sizeof *slot);
}

/* In place of the one that was used longest ago. Standard input cannot be read again, and stays. */
static struct gpw_mount *take_slot(struct gpw_mounts *m, const char *path)
{
	const struct gpw_mount *pinned = find(m, "-");
	struct gpw_mount *oldest = &m->slots[pinned == m->slots];

	for (size_t i = 0; i < GPW_COUNT(m->slots); i++)
		if (&m->slots[i] != pinned && m->slots[i].last_use < oldest->last_use)
			oldest = &m->slots[i];
	clear(oldest);
	oldest->path = strdup(path);
	oldest->last_use = ++m->uses;
	return oldest->path ? oldest : NULL;
}

int gpw_mounts_add(struct gpw_mounts *m, const char *path, struct gpw_archive *archive,
		   struct gpw_error *err)
{
	if (find(m, path))
		return 0;

	struct gpw_mount *slot = take_slot(m, path);

	if (!slot)
		return gpw_fail_memory(err);
	slot->archive = gpw_archive_hold(archive);
	return 0;
}

/* Steps into `path` if it is a file, which can then only be an archive. */
static int step(struct gpw_mounts *m, const char *path, struct gpw_archive **archive,
		struct gpw_error *err)
{
	struct gpw_file file = { gpw_archive_tree(*archive), path };
	struct gpw_mount *slot = find(m, path);

	if (!slot && gpw_file_type(file) != GPW_PATH_FILE)
		return 0;
	if (!slot) {
		slot = take_slot(m, path);
		if (!slot)
			return gpw_fail_memory(err);
		if (gpw_archive_open(&slot->archive, file, &slot->failure) < 0)
			slot->archive = NULL;
	}
	slot->last_use = ++m->uses;
	*archive = slot->archive;
	if (slot->archive)
		return 0;
	*err = slot->failure;
	return -1;
}

int gpw_mounts_reach(struct gpw_mounts *m, const char *path, struct gpw_archive **archive,
		     struct gpw_error *err)
{
	char *above = strdup(path);
	int rc = above ? 0 : gpw_fail_memory(err);

	*archive = NULL;
	for (char *end = above; rc == 0 && *end && (end = strchr(end + 1, '/'));) {
		*end = '\0';
		rc = step(m, above, archive, err);
		*end = '/';
	}
	free(above);
	return rc;
}

void gpw_mounts_free(struct gpw_mounts *m)
{
	for (size_t i = 0; i < GPW_COUNT(m->slots); i++)
		clear(&m->slots[i]);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What lies in one folder, by kind. */
#include <limits.h>
#include <unistd.h>

#include "discover/folder_scan.h"

void gpw_contents_free(struct gpw_contents *c)
{
	free(c->files.v);
	free(c->subfolders.v);
	free(c->adopted.v);
	free(c->unreadable.v);
	free(c->others.v);
	free(c->explained.v);
	free(c->deeper.v);
	free(c->apart.v);
}

bool gpw_contents_have(const struct gpw_contents *c, enum gpw_file_kind kind)
{
	gpw_each (file, &c->files)
		if (file->kind == kind)
			return true;
	return false;
}

bool gpw_contents_have_telemetry(const struct gpw_contents *c)
{
	return gpw_contents_have(c, GPW_FILE_LOG) || gpw_contents_have(c, GPW_FILE_SKIPPED);
}

bool gpw_contents_explain(struct gpw_contents *c, const char *path, const char *reason)
{
	return gpw_append(&c->explained, ((struct gpw_passed_over){ path, reason }));
}

bool gpw_contents_add(struct gpw_contents *to, const struct gpw_contents *from)
{
	gpw_each (file, &from->files)
		if (!gpw_append(&to->files, *file))
			return false;
	gpw_each (path, &from->adopted)
		if (!gpw_append(&to->adopted, *path))
			return false;
	gpw_each (file, &from->unreadable)
		if (!gpw_append(&to->unreadable, *file))
			return false;
	gpw_each (path, &from->others)
		if (!gpw_append(&to->others, *path))
			return false;
	gpw_each (file, &from->explained)
		if (!gpw_append(&to->explained, *file))
			return false;
	gpw_each (path, &from->deeper)
		if (!gpw_append(&to->deeper, *path))
			return false;
	return true;
}

/* The folder's entry that a link in it leads to. NULL if there is none, or it is hidden. */
static const char *target_beside(struct gpw_pool *pool, const char *folder, const char *link)
{
	char target[PATH_MAX];
	char here[PATH_MAX];

	if (readlink(link, target, 1) < 0 || !realpath(link, target) ||
	    !realpath(*folder ? folder : ".", here))
		return NULL;

	const char *name = gpw_path_name(target);
	struct gpw_span above = gpw_path_folder(target);

	above.n -= above.n > 1;
	return *name && *name != '.' && gpw_span_is(above, here) ? gpw_path_join(pool, folder, name)
								 : NULL;
}

/*
 * A link such as latest -> n0, whose target is read anyway. One that is named like a host, or like
 * a host's log, claims to be more than a second name.
 */
static bool is_alias(const struct gpw_scan *s, const char *folder, const struct gpw_sniffed *link)
{
	struct gpw_span name = gpw_span_of(gpw_path_name(link->path));
	struct gpw_sniffed target;
	struct gpw_error err;

	if (s->place.tree || gpw_span_starts_nocase(name, GPW_LOG_STEM))
		return false;

	const char *beside = target_beside(s->pool, folder, link->path);

	return beside &&
	       !gpw_span_alike_but_for_numbers(name, gpw_span_of(gpw_path_name(beside))) &&
	       (link->kind == GPW_FILE_OTHER ||
		(gpw_scan_look(s, gpw_sniff(&target, gpw_scan_file(s, beside), s->options, &err),
			       &err) == 0 &&
		 target.kind == link->kind));
}

/* err is that of the file's sniffing. */
static bool add_entry(const struct gpw_scan *s, struct gpw_contents *c, enum gpw_path_kind kind,
		      struct gpw_sniffed file, const struct gpw_error *err)
{
	if (kind == GPW_PATH_FOLDER)
		return gpw_append(&c->subfolders, file.path);
	if (kind == GPW_PATH_OTHER)
		return gpw_contents_explain(c, file.path, "a pipe or a device");
	if (file.kind == GPW_FILE_OTHER)
		return gpw_append(&c->others, file.path);
	if (file.kind != GPW_FILE_UNREADABLE)
		return gpw_append(&c->files, file);

	struct gpw_span cause = { err->text, strcspn(err->text, ";") };
	struct gpw_unreadable unreadable = { file.path, gpw_pool_span(s->pool, cause) };

	return gpw_append(&c->unreadable, unreadable);
}

int gpw_contents_read(struct gpw_contents *c, const struct gpw_scan *s, const char *path,
		      struct gpw_error *err)
{
	struct gpw_strings entries = { 0 };
	int rc = gpw_file_list(&entries, s->pool, gpw_scan_file(s, path), err);

	for (size_t i = 0; rc == 0 && i < entries.n; i++) {
		enum gpw_path_kind kind = gpw_file_type(gpw_scan_file(s, entries.v[i]));
		struct gpw_sniffed file = { .path = entries.v[i] };

		/* A link to nothing may be a log whose file is gone. */
		if (kind != GPW_PATH_FOLDER && kind != GPW_PATH_OTHER)
			rc = gpw_sniff(&file, gpw_scan_file(s, entries.v[i]), s->options, err);
		if (rc == 0 &&
		    !(is_alias(s, path, &file)
			      ? gpw_contents_explain(c, file.path, "a link to something beside it")
			      : add_entry(s, c, kind, file, err)))
			rc = gpw_fail_memory(err);
	}
	free(entries.v);
	return rc;
}

bool gpw_scan_is_named(const char *path, const char *name)
{
	return strcmp(gpw_path_name(path), name) == 0;
}

int gpw_scan_look(const struct gpw_scan *s, int rc, const struct gpw_error *err)
{
	if (rc < 0 && gpw_failure_is_system(err))
		*s->failure = *err;
	return rc;
}

bool gpw_scan_file_says(const struct gpw_scan *s, const char *folder, const char *name,
			const char *key, const char *text)
{
	const char *path = gpw_path_join(s->pool, folder, name);
	struct gpw_error err;
	cJSON *root = NULL;

	if (gpw_file_exists(gpw_scan_file(s, path)))
		gpw_scan_look(s, gpw_file_load_json(&root, gpw_scan_file(s, path), 0, &err), &err);

	const char *value = gpw_json_string(gpw_json_get(root, key));
	bool says = value && strcmp(value, text) == 0;

	cJSON_Delete(root);
	return says;
}

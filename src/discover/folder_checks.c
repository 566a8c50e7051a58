/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Signs that a folder has a host or a result that was not read. */
#include "discover/folder_scan.h"

/* The name of the folder that holds `log` and lies beside `path`, or is it. Else empty. */
static struct gpw_span host_beside(const char *log, const char *path)
{
	struct gpw_span above = gpw_path_folder(path);
	const char *end = strncmp(log, above.p, above.n) == 0 ? strchr(log + above.n, '/') : NULL;

	return end ? (struct gpw_span){ log + above.n, (size_t)(end - log) - above.n }
		   : (struct gpw_span){ "", 0 };
}

static bool has_lesser_log(const struct gpw_contents *c, const char *folder)
{
	size_t n = strlen(folder);

	gpw_each (file, &c->files)
		if (file->kind == GPW_FILE_LOG && strncmp(file->path, folder, n) == 0 &&
		    file->path + n + 1 == gpw_path_name(file->path) &&
		    !gpw_span_ends_nocase(gpw_span_of(folder), GPW_AIPERF_FOLDER))
			return true;
	return false;
}

/* A sampler that never started leaves a folder like the other hosts', with no log that is read. */
static void check_host_folder(const struct gpw_scan *s, const struct gpw_contents *c,
			      const char *path)
{
	struct gpw_span name = gpw_span_of(gpw_path_name(path));
	const char *peer = NULL;

	gpw_each (log, &s->folder->logs)
		if (gpw_span_equal(host_beside(log->path, path), name))
			return;
	gpw_each (log, &s->folder->logs) {
		struct gpw_span host = host_beside(log->path, path);

		if (!peer && host.n &&
		    (gpw_span_alike_but_for_numbers(host, name) || has_lesser_log(c, path) ||
		     gpw_file_find(s->pool, gpw_scan_file(s, path), host.p + host.n + 1)))
			peer = log->path;
	}
	if (peer)
		gpw_findings_add(&s->folder->findings, GPW_CODE_host_without_log,
				 (struct gpw_site){ .source = path },
				 "this looks like a host's folder, and has no usable log like %s",
				 peer);
}

static struct gpw_span unpacked(const char *path)
{
	return (struct gpw_span){ path, gpw_path_folder(path).n + gpw_path_unpacked_name(path).n };
}

static const char *named_like(const struct gpw_files *files, const char *path)
{
	gpw_each (other, files)
		if (gpw_span_alike_but_for_numbers(unpacked(other->path), unpacked(path)) &&
		    !gpw_span_equal(unpacked(other->path), unpacked(path)))
			return other->path;
	return NULL;
}

/* A benchmark or a sampler that died leaves an empty file, named like the rest of its kind. */
static void check_other_file(const struct gpw_scan *s, const char *path)
{
	struct gpw_site site = { .source = path };
	const char *result = named_like(&s->folder->results, path);
	const char *log = named_like(&s->folder->logs, path);

	if (result && gpw_span_ends_nocase(unpacked(path), ".json"))
		gpw_findings_add(&s->folder->findings, GPW_CODE_result_not_used, site,
				 "this is named like %s, but does not start as a result does, so "
				 "it gives no line",
				 gpw_path_name(result));
	/* check_host_folder() speaks for a file in a folder of its own. */
	else if (log && gpw_span_equal(gpw_path_folder(log), gpw_path_folder(path)))
		gpw_findings_add(&s->folder->findings, GPW_CODE_host_without_log, site,
				 "this is named like the log %s, but has no samples",
				 gpw_path_name(log));
}

void gpw_scan_check(const struct gpw_scan *s, const struct gpw_contents *c)
{
	gpw_each (file, &c->unreadable)
		if (!s->folder->power_dir.path)
			gpw_findings_add(&s->folder->findings, GPW_CODE_host_without_log,
					 (struct gpw_site){ .source = file->path },
					 "this may be a host's log, and is left out: %s",
					 file->cause);
	gpw_each (path, &c->adopted)
		check_host_folder(s, c, *path);
	gpw_each (path, &c->others)
		check_other_file(s, *path);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Signs that a folder has a host or a result that was not read. */
#include "run/folder_scan.h"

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
		    !gpw_span_ends(gpw_span_of(folder), "aiperf_artifacts"))
			return true;
	return false;
}

/* A sampler that never started leaves a folder like the other hosts', with no log that is read. */
void gpw_scan_check_host_folder(const struct gpw_scan *s, const struct gpw_contents *c,
				const char *path)
{
	struct gpw_span name = gpw_span_of(gpw_path_name(path));
	const char *peer = NULL;

	gpw_each (log, &s->folder->logs)
		if (gpw_span_equal(host_beside(*log, path), name))
			return;
	gpw_each (log, &s->folder->logs) {
		struct gpw_span host = host_beside(*log, path);

		if (!peer && host.n &&
		    (gpw_scan_differ_in_numbers_only(host, name) || has_lesser_log(c, path) ||
		     gpw_tree_find(s->pool, s->options->tree, path, host.p + host.n + 1)))
			peer = *log;
	}
	if (peer)
		gpw_findings_add(&s->folder->findings, GPW_CODE_host_without_log,
				 (struct gpw_site){ .source = path },
				 "this looks like a host's folder, and has no usable log like %s",
				 peer);
}

/* A benchmark that died leaves an empty file, named like the rest of its sweep. */
void gpw_scan_check_other_json(const struct gpw_scan *s, const char *path)
{
	gpw_each (result, &s->folder->results)
		if (gpw_scan_differ_in_numbers_only(gpw_span_of(*result), gpw_span_of(path))) {
			gpw_findings_add(&s->folder->findings, GPW_CODE_result_not_used,
					 (struct gpw_site){ .source = path },
					 "this is named like %s, but does not start as a result "
					 "does, so it gives no line",
					 gpw_path_name(*result));
			return;
		}
}

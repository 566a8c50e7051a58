/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Which of a folder's logs are hosts, and which are copies or lesser views of GPUs that are
 * counted. */
#include <limits.h>

#include "discover/folder_scan.h"

static bool is_named_for_another_host(const struct gpw_scan *s, const char *path)
{
	const char *log;
	enum gpw_kinship kinship = gpw_scan_kinship(s, path, &log);

	if (kinship == GPW_LIKE_A_TWIN)
		return true;
	if ((kinship & GPW_WITH_A_LOG) || !gpw_is_named_for_host(gpw_bare_name(path)))
		return false;
	gpw_each (chosen, &s->folder->logs) {
		struct gpw_span name = gpw_bare_name(chosen->path);

		if (memmem(path, strlen(path), name.p, name.n))
			return false;
	}
	return true;
}

/* Why a log of a lesser kind may be more than another view of the chosen ones' GPUs, or NULL. */
static const char *doubt_about_view(const struct gpw_scan *s, const struct gpw_sniffed *file)
{
	if (file->rank != GPW_SAMPLES_LOG && is_named_for_another_host(s, file->path))
		return file->rank == GPW_POWERLESS_LOG
			       ? "this is named like a host's log, and has no power"
			       : "this log is of a lesser kind and was not read, but it is named "
				 "for "
				 "a host that no other log has";

	const char *why =
		file->rank == GPW_EXPORTER_LOG ? gpw_scan_tell_apart(s, file->path) : NULL;

	return why ? gpw_pool_printf(s->pool,
				     "this log is of a lesser kind and is not counted, but %s", why)
		   : NULL;
}

static void account_for_view(const struct gpw_scan *s, const struct gpw_sniffed *file)
{
	const char *doubt = doubt_about_view(s, file);

	if (doubt) {
		gpw_scan_doubt(s, file->path, doubt, NULL);
		return;
	}
	gpw_scan_pass_over(s, file->path, "taken for another view of the GPUs that are counted");
	gpw_findings_add(&s->folder->findings, GPW_CODE_file_not_used,
			 (struct gpw_site){ .source = file->path },
			 "this log is taken for another view of the same GPUs, and "
			 "was not read");
}

static bool is_packed_name(const char *path, const char *plain)
{
	return strlen(path) > strlen(plain) &&
	       gpw_span_equal(gpw_path_folder(path), gpw_path_folder(plain)) &&
	       gpw_span_equal(gpw_path_unpacked_name(path), gpw_path_unpacked_name(plain));
}

/* True if the log is accounted for as a copy, or as what should have been one. */
static bool account_for_copy(const struct gpw_scan *s, const struct gpw_contents *c,
			     const struct gpw_sniffed *log)
{
	struct gpw_error err;

	gpw_each (other, &c->files) {
		if (other == log || other->kind != GPW_FILE_LOG || other->rank != log->rank ||
		    !gpw_is_named_as_copy(log->path, other->path))
			continue;
		if (gpw_scan_look(s,
				  gpw_file_is_copy(gpw_scan_file(s, log->path),
						   gpw_scan_file(s, other->path), &err),
				  &err) > 0) {
			gpw_scan_pass_over(s, log->path,
					   gpw_pool_printf(s->pool, "a copy of %s", other->path));
			return true;
		}
		if (is_packed_name(log->path, other->path)) {
			gpw_scan_doubt(s, log->path,
				       gpw_pool_printf(s->pool,
						       "this is named as a packed copy of %s, but "
						       "holds other bytes, and was not read",
						       gpw_path_name(other->path)),
				       "if it is another host's log, give it a name of its own; "
				       "else move it away");
			return true;
		}
	}
	return false;
}

static void choose(const struct gpw_scan *s, const char *path)
{
	s->pool->failed |= !gpw_append(&s->folder->logs, gpw_scan_file(s, path));
}

void gpw_scan_choose_logs(const struct gpw_scan *s, const struct gpw_contents *c)
{
	int best = INT_MAX;

	gpw_each (file, &c->files)
		if (file->kind == GPW_FILE_LOG)
			best = GPW_MIN(best, file->rank);
	gpw_each (file, &c->files) {
		if (file->kind == GPW_FILE_LOG && s->folder->power_dir.path)
			gpw_scan_pass_over(s, file->path, "the package stands in for the logs");
		else if (file->kind == GPW_FILE_LOG && file->rank == best &&
			 (s->in_walk || !account_for_copy(s, c, file)))
			choose(s, file->path);
	}
	/* A walk needs only to know that there are logs. */
	if (s->in_walk || s->folder->power_dir.path)
		return;
	gpw_each (file, &c->files) {
		if (file->kind != GPW_FILE_LOG || file->rank == best ||
		    account_for_copy(s, c, file))
			continue;
		if (file->rank == GPW_METER_LOG ||
		    (file->rank == GPW_SAMPLES_LOG && !gpw_scan_is_made_from_chosen(s, file->path)))
			choose(s, file->path);
		else
			account_for_view(s, file);
	}
}

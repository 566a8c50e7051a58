/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The ledger of a run's folder. Each file that gives no samples is listed with a reason that makes
 * it harmless, or else it puts the total in doubt.
 */
#include "discover/folder_scan.h"
#include "discover/glance.h"

/* Harmless files past this many are counted, and not listed. */
#define MOST_LISTED 1000

static void list(const struct gpw_scan *s, const char *path, const char *reason)
{
	s->pool->failed |=
		!gpw_append(&s->folder->passed_over, ((struct gpw_passed_over){ path, reason }));
}

void gpw_scan_pass_over(const struct gpw_scan *s, const char *path, const char *reason)
{
	if (s->folder->passed_over.n < MOST_LISTED)
		list(s, path, reason);
	else
		s->folder->unlisted++;
}

void gpw_scan_doubt(const struct gpw_scan *s, const char *path, const char *reason,
		    const char *hint)
{
	list(s, path, gpw_pool_printf(s->pool, "in doubt: %s", reason));
	gpw_findings_add(&s->folder->findings, GPW_CODE_host_without_log,
			 (struct gpw_site){ .source = path, .hint = hint }, "%s", reason);
}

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
		     (gpw_is_named_for_host(host) && gpw_is_named_for_host(name) &&
		      !gpw_span_holds_any(name, "log trace prof result")) ||
		     gpw_file_find(s->pool, gpw_scan_file(s, path), host.p + host.n + 1)))
			peer = log->path;
	}
	if (peer)
		gpw_scan_doubt(
			s, path,
			gpw_pool_printf(
				s->pool,
				"this looks like a host's folder, and has no usable log like %s",
				peer),
			NULL);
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

/* A benchmark that died leaves an empty file, named like the other results. */
static void check_for_result(const struct gpw_scan *s, const char *path)
{
	const char *result = named_like(&s->folder->results, path);

	if (result && gpw_span_ends_nocase(unpacked(path), ".json"))
		gpw_findings_add(&s->folder->findings, GPW_CODE_result_not_used,
				 (struct gpw_site){ .source = path },
				 "this is named like %s, but does not start as a result does, so "
				 "it gives no line",
				 gpw_path_name(result));
}

/* For each kind of content: how like a log's its name must be for a doubt, and how to say what it
 * is. */
static const struct verdict {
	enum gpw_kinship doubted_from;
	const char *text, *hint;
} verdicts[] = {
	[GPW_HOLDS_NO_FILE] = { GPW_LIKE_A_PEER, "is a link to nothing",
				"mount or fetch what it leads to; if it is no log, remove it" },
	[GPW_HOLDS_NOTHING] = { GPW_LIKE_A_PEER, "is empty", NULL },
	[GPW_HOLDS_PROSE] = { GPW_LIKE_A_PEER, "holds text, and no samples", NULL },
	[GPW_HOLDS_OTHER_DATA] = { GPW_LIKE_A_TWIN, "holds other things than power", NULL },
	[GPW_HOLDS_UNKNOWN_BYTES] = { GPW_LIKE_A_PEER,
				      "is binary, or packed in a way that is not read",
				      "unpack it, or save it as CSV; if it is no log, move it "
				      "away" },
	[GPW_HOLDS_GPU_ROWS] = { GPW_LIKE_A_PEER, "has rows of GPUs, and no power", NULL },
	[GPW_HOLDS_HEADLESS_ROWS] = { GPW_UNRELATED, "has rows of numbers, and no header",
				      "if it is a host's log, put its header back; if not, move it "
				      "away" },
	[GPW_HOLDS_POWER_SUMMARY] = { GPW_LIKE_A_TWIN, "has a few readings, and no times", NULL },
	[GPW_HOLDS_POWER_HEADER] = { GPW_UNRELATED, "has a log's header, and no rows", NULL },
	[GPW_HOLDS_UNREAD_POWER] = { GPW_UNRELATED,
				     "has readings of power that cannot be read as samples",
				     "see what is wrong with smi-parse --describe; if it repeats "
				     "the run's logs, move it away" },
	[GPW_HOLDS_SAMPLES] = { GPW_UNRELATED, "has samples, and is not taken for a log",
				"if it is a host's log, name it as the others are; if not, move it "
				"away" },
};

/* The name decides where the bytes cannot: a script may print watts, and a table of latencies lack
 * a header. */
static bool is_doubted(const char *path, enum gpw_naming naming, enum gpw_holding holding,
		       enum gpw_kinship kinship)
{
	struct gpw_span name = gpw_bare_name(path);
	bool is_for_host = gpw_is_named_for_host(name);

	if (kinship == GPW_OF_A_LOG)
		return false;
	if (naming == GPW_NAMED_DOCUMENT)
		return holding == GPW_HOLDS_SAMPLES && (kinship == GPW_LIKE_A_TWIN || is_for_host);
	if (gpw_span_holds_any(name, "latenc ttft request token loss throughput") &&
	    holding <= GPW_HOLDS_HEADLESS_ROWS)
		return kinship == GPW_LIKE_A_TWIN;
	if (holding == GPW_HOLDS_GPU_ROWS && kinship == GPW_LIKE_A_PEER)
		return !gpw_span_holds_any(name, "temp util mem clock usage");
	if ((holding == GPW_HOLDS_UNKNOWN_BYTES || holding == GPW_HOLDS_NO_FILE) &&
	    gpw_may_be_log_by_name(path))
		return true;
	return kinship >= verdicts[holding].doubted_from;
}

static void account_by_content(const struct gpw_scan *s, const char *path, enum gpw_naming naming)
{
	enum gpw_holding holding;
	struct gpw_error err;
	const char *log;
	enum gpw_kinship kinship = gpw_scan_kinship(s, path, &log);

	if (gpw_scan_look(s, gpw_glance(&holding, gpw_scan_file(s, path), &err), &err) < 0)
		return;

	const struct verdict *v = &verdicts[holding];

	if (!is_doubted(path, naming, holding, kinship))
		gpw_scan_pass_over(s, path,
				   kinship == GPW_OF_A_LOG
					   ? gpw_pool_printf(s->pool, "it goes with %s", log)
					   : gpw_pool_printf(s->pool, "it %s", v->text));
	else if (kinship >= GPW_LIKE_A_PEER)
		gpw_scan_doubt(s, path,
			       gpw_pool_printf(s->pool, "this is named like the log %s, but %s",
					       gpw_path_name(log), v->text),
			       v->hint);
	else
		gpw_scan_doubt(
			s, path,
			gpw_pool_printf(s->pool, "this may be a host's log, and %s", v->text),
			v->hint);
}

/* node2_identity.json without node2.csv is all that is left of a host. */
static void account_for_companion(const struct gpw_scan *s, const char *path)
{
	struct gpw_span name = gpw_bare_name(path);
	const char *like = NULL;

	gpw_each (log, &s->folder->logs) {
		struct gpw_span stem = gpw_path_stem(gpw_path_name(log->path));
		const char *cut = memchr(name.p + GPW_MIN(stem.n, name.n), '_',
					 name.n - GPW_MIN(stem.n, name.n));

		if (!gpw_span_equal(gpw_path_folder(path), gpw_path_folder(log->path)))
			continue;
		if (strncmp(name.p, stem.p, stem.n) == 0 && name.p[stem.n] == '_') {
			like = NULL;
			break;
		}
		if (cut && gpw_span_alike_but_for_numbers(
				   stem, (struct gpw_span){ name.p, (size_t)(cut - name.p) }))
			like = log->path;
	}
	if (like)
		gpw_scan_doubt(s, path,
			       gpw_pool_printf(s->pool,
					       "this goes with a log like %s, which is not there",
					       gpw_path_name(like)),
			       NULL);
	else
		gpw_scan_pass_over(s, path, "an identity, a zone or a counter that was not needed");
}

static void account_by_search(struct gpw_search *search, const char *path, const char *place,
			      const char *hint)
{
	const struct gpw_scan *s = search->scan;
	const char *log = gpw_search_for_log(search, path);

	if (log)
		gpw_scan_doubt(
			s, log,
			gpw_pool_printf(
				s->pool,
				"this may be a host's log, and is not read, since it is in %s",
				place),
			hint);
	else
		gpw_scan_pass_over(s, path,
				   gpw_pool_printf(s->pool,
						   "%s, in which no log of this run was found",
						   place));
}

static void account_for_other(const struct gpw_scan *s, const struct gpw_contents *c,
			      const char *path)
{
	enum gpw_naming naming = gpw_naming_of(path);

	check_for_result(s, path);
	if (s->folder->power_dir.path || !s->folder->logs.n)
		gpw_scan_pass_over(s, path,
				   s->folder->power_dir.path ? "the package stands in for the logs"
							     : "it is not taken for a log");
	else if (naming == GPW_NAMED_COMPANION)
		account_for_companion(s, path);
	else if (naming == GPW_NAMED_ARCHIVE)
		account_by_search(&(struct gpw_search){ .scan = s }, path, "an archive",
				  "unpack it beside the other logs, or move it away");
	else if (naming == GPW_NAMED_RESULT_PART || naming == GPW_NAMED_DUMP)
		gpw_scan_pass_over(s, path,
				   naming == GPW_NAMED_DUMP
					   ? "a dump of the GPUs' state"
					   : "a part of a result, or of an earlier analysis");
	else
		account_by_content(s, path, naming);
	/* A link to nothing may have led to a host's folder. */
	if (gpw_file_type(gpw_scan_file(s, path)) == GPW_PATH_ABSENT)
		check_host_folder(s, c, path);
}

static void check_members(const struct gpw_scan *s, const struct gpw_files *files)
{
	gpw_each (file, files)
		if (gpw_file_was_replaced(*file))
			gpw_findings_add(&s->folder->findings, GPW_CODE_member_replaced,
					 (struct gpw_site){ .source = file->path },
					 "the archive has two different files of this name, and "
					 "only the last was read");
}

void gpw_scan_account(const struct gpw_scan *s, const struct gpw_contents *c)
{
	struct gpw_folder *folder = s->folder;
	struct gpw_search search = { .scan = s };

	gpw_each (file, &c->unreadable)
		if (folder->power_dir.path)
			gpw_scan_pass_over(s, file->path, file->cause);
		else
			gpw_scan_doubt(
				s, file->path,
				gpw_pool_printf(s->pool,
						"this may be a host's log, and is left out: %s",
						file->cause),
				NULL);
	gpw_each (path, &c->adopted)
		check_host_folder(s, c, *path);
	gpw_each (path, &c->others)
		account_for_other(s, c, *path);
	gpw_each (path, &c->deeper)
		if (!folder->power_dir.path)
			account_by_search(&search, *path, "a folder more than two deep",
					  "move it up beside the other hosts, or name every log on "
					  "the command line");
	gpw_each (file, &c->explained)
		gpw_scan_pass_over(s, file->path, file->reason);
	gpw_each (file, &c->files)
		if (file->kind == GPW_FILE_COMMAND || file->kind == GPW_FILE_ROLES)
			gpw_scan_pass_over(s, file->path,
					   "the window or the roles come from elsewhere");
	check_members(s, &folder->logs);
	check_members(s, &folder->results);
	if (folder->unlisted)
		list(s, s->place.path,
		     gpw_pool_printf(s->pool, "%zu more harmless files are not listed",
				     folder->unlisted));
	folder->unlisted = 0;
}

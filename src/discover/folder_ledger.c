/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The ledger of a run's folder. Each file that gives no samples is listed with a reason that makes
 * it harmless, or else it puts the total in doubt.
 */
#include "discover/folder_scan.h"
#include "discover/glance.h"
#include "io/archive.h"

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

static bool is_another_hosts_name(struct gpw_span name, struct gpw_span host)
{
	return gpw_is_named_for_host(host) && gpw_is_named_for_host(name) &&
	       !gpw_name_says(name, GPW_SAYS_LOGS, host) &&
	       !gpw_name_says(name, GPW_SAYS_OTHER_OUTPUT, host) &&
	       !gpw_name_says(name, GPW_SAYS_OTHER_TOOL, host);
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
		     is_another_hosts_name(name, host) ||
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

/* Bytes that cannot be seen leave it all to the name. */
#define IF_ANY_SIGN (GPW_LIKE_A_HOSTS | GPW_LIKE_ANY_LOG)
/* Bytes that speak for themselves need no help from it. */
#define UNLESS_EXCUSED (IF_ANY_SIGN | GPW_UNRELATED | GPW_AFTER_A_LOG)
#define UNLESS_OF_A_LOG (UNLESS_EXCUSED | GPW_OF_OTHER_THINGS)

/* For each kind of content: under which kinds of name it is a doubt, and how to say what it is. */
static const struct verdict {
	unsigned doubted;
	const char *text, *hint;
} verdicts[] = {
	[GPW_HOLDS_NO_FILE] = { IF_ANY_SIGN, "is a link to nothing",
				"mount or fetch what it leads to; if it is no log, remove it" },
	[GPW_HOLDS_NOTHING] = { GPW_LIKE_A_HOSTS, "is empty", NULL },
	[GPW_HOLDS_PROSE] = { GPW_LIKE_A_LOG, "holds text, and no samples", NULL },
	[GPW_HOLDS_COMPLAINT] = { GPW_LIKE_A_HOSTS, "holds text, and no samples", NULL },
	[GPW_HOLDS_OTHER_DATA] = { GPW_LIKE_A_TWIN, "holds other things than power", NULL },
	[GPW_HOLDS_UNKNOWN_BYTES] = { IF_ANY_SIGN, "is binary, or packed in a way that is not read",
				      "unpack it, or save it as CSV; if it is no log, move it "
				      "away" },
	[GPW_HOLDS_GPU_ROWS] = { GPW_LIKE_A_HOSTS, "has rows of GPUs, and no power", NULL },
	[GPW_HOLDS_BARE_NUMBERS] = { GPW_LIKE_A_HOSTS,
				     "has rows of numbers, with no header and no times", NULL },
	[GPW_HOLDS_HEADLESS_ROWS] = { UNLESS_EXCUSED, "has rows of numbers, and no header",
				      "if it is a host's log, put its header back; if not, move it "
				      "away" },
	[GPW_HOLDS_POWER_SUMMARY] = { GPW_LIKE_A_TWIN, "has a few readings, and no times", NULL },
	[GPW_HOLDS_POWER_HEADER] = { UNLESS_OF_A_LOG, "has a log's header, and no rows", NULL },
	[GPW_HOLDS_UNREAD_POWER] = { UNLESS_OF_A_LOG,
				     "has readings of power that cannot be read as samples",
				     "see what is wrong with smi-parse --describe; if it repeats "
				     "the run's logs, move it away" },
	[GPW_HOLDS_SNAPSHOT] = { UNLESS_OF_A_LOG, "has a few samples, and is not taken for a log",
				 NULL },
	[GPW_HOLDS_SAMPLES] = { UNLESS_OF_A_LOG | GPW_OF_A_LOG,
				"has samples, and is not taken for a log",
				"if it is a host's log, name it as the others are; if not, move it "
				"away" },
};

/* A README may quote a log, and a script print watts. */
static bool is_only_a_document(const char *path, enum gpw_holding holding, enum gpw_kinship kinship)
{
	bool has_samples = holding == GPW_HOLDS_SAMPLES || holding == GPW_HOLDS_SNAPSHOT;
	bool claims_host =
		kinship == GPW_LIKE_A_TWIN ||
		(!(kinship & GPW_WITH_A_LOG) && gpw_is_named_for_host(gpw_bare_name(path)));

	return gpw_naming_of(path) == GPW_NAMED_DOCUMENT && !(has_samples && claims_host);
}

/* An error message in place of a table is a program's that failed, which may be a sampler. */
static bool is_failed_table(const char *path, enum gpw_holding holding, enum gpw_kinship kinship)
{
	return holding == GPW_HOLDS_COMPLAINT && kinship == GPW_LIKE_ANY_LOG &&
	       gpw_span_ends_nocase(gpw_path_unpacked_name(path), ".csv") &&
	       !gpw_name_says(gpw_bare_name(path), GPW_SAYS_OTHER_OUTPUT, GPW_NO_LOG);
}

/* Why the samples of a file that claims no host of its own are harmless, or NULL. */
static const char *excuse_for_samples(const struct gpw_scan *s, const char *path,
				      enum gpw_kinship kinship)
{
	struct gpw_error err;

	if (kinship == GPW_LIKE_A_TWIN)
		return NULL;
	gpw_each (log, &s->folder->logs)
		if (gpw_scan_look(s, gpw_file_is_copy(gpw_scan_file(s, path), *log, &err), &err) >
		    0)
			return gpw_pool_printf(s->pool, "a copy of %s", log->path);

	enum gpw_readings readings = gpw_scan_compare(s, path, &s->folder->logs);

	if (readings == GPW_READINGS_REPEATED)
		return "it repeats readings that are counted";
	/* Another host's clock or zone may be off, so this excuses only an earlier run's backup. */
	return readings == GPW_READINGS_OF_ANOTHER_TIME && (kinship & GPW_WITH_A_LOG)
		       ? "its samples are of another time than the logs'"
		       : NULL;
}

static void account_by_content(const struct gpw_scan *s, const char *path, struct gpw_glimpse seen)
{
	const struct verdict *v = &verdicts[seen.holding];
	const char *log;
	enum gpw_kinship kinship = gpw_scan_kinship(s, path, &log);
	const char *excuse = NULL;

	if (!((kinship & v->doubted) || is_failed_table(path, seen.holding, kinship)) ||
	    is_only_a_document(path, seen.holding, kinship))
		excuse =
			kinship == GPW_OF_A_LOG
				? gpw_pool_printf(s->pool, "it goes with %s", log)
				: gpw_pool_printf(s->pool, "it %s%s", v->text,
						  seen.is_partial ? ", as far as it was read" : "");
	else if (seen.holding == GPW_HOLDS_SAMPLES)
		excuse = excuse_for_samples(s, path, kinship);
	if (excuse)
		gpw_scan_pass_over(s, path, excuse);
	else if (kinship & GPW_LIKE_A_HOSTS)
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

/* True if the search of `place` found a reason for doubt. */
static bool doubt_by_search(struct gpw_search *search, const char *path, const char *place,
			    const char *hint)
{
	const struct gpw_scan *s = search->scan;

	gpw_search_for_log(search, path);
	if (search->log)
		gpw_scan_doubt(
			s, search->log,
			gpw_pool_printf(
				s->pool,
				"this may be a host's log, and is not read, since it is in %s",
				place),
			hint);
	else if (search->unseen)
		gpw_scan_doubt(
			s, search->unseen,
			gpw_pool_printf(s->pool,
					"this may hold a host's log, and was not searched: %s",
					search->limit),
			hint);
	return search->log || search->unseen;
}

static void pass_over_searched(const struct gpw_search *search, const char *path, const char *place)
{
	const struct gpw_scan *s = search->scan;

	gpw_scan_pass_over(
		s, path,
		search->limit
			? gpw_pool_printf(s->pool, "%s, which was not searched in full: %s", place,
					  search->limit)
			: gpw_pool_printf(s->pool, "%s, in which no log of this run was found",
					  place));
}

static void account_for_archive(const struct gpw_scan *s, const char *path)
{
	static const char hint[] = "unpack it beside the other logs, or move it away";
	struct gpw_search search = { .scan = s };
	const char *log;
	enum gpw_kinship kinship = gpw_scan_kinship(s, path, &log);

	if (doubt_by_search(&search, path, "an archive", hint))
		return;
	/* A spreadsheet is a zip file too. */
	if (!gpw_archive_is_named(path) && !search.met_copy && !search.met_result)
		account_by_content(s, path, (struct gpw_glimpse){ GPW_HOLDS_UNKNOWN_BYTES, false });
	/* What a failed sampler left is no log, but still stands for a host. */
	else if ((kinship & GPW_LIKE_A_LOG) && !search.met_copy &&
		 (!search.met_result || search.met_own_result))
		gpw_scan_doubt(
			s, path,
			gpw_pool_printf(s->pool,
					"this is named like the log %s, but is an archive in "
					"which no log was found",
					gpw_path_name(log)),
			hint);
	else
		pass_over_searched(&search, path, "an archive");
}

/* The same bytes are the same benchmark, so such a subfolder is likelier a host than a run. */
static void check_other_run(const struct gpw_scan *s, const char *path)
{
	struct gpw_search search = { .scan = s };

	gpw_search_for_log(&search, path);
	if (search.met_own_result && (search.log || !search.met_copy ||
				      gpw_is_named_for_host(gpw_span_of(gpw_path_name(path)))))
		gpw_findings_add(&s->folder->findings, GPW_CODE_subfolder_not_used,
				 (struct gpw_site){ .source = path },
				 "this has a log and a copy of the run's result, and is taken for "
				 "another run");
}

/* What the bytes show outranks the name. */
static void account_by_glance(const struct gpw_scan *s, const char *path, enum gpw_naming naming)
{
	struct gpw_file file = gpw_scan_file(s, path);
	struct gpw_glimpse seen;
	struct gpw_error err;

	if (gpw_scan_look(s, gpw_glance(&seen, file, s->options, &err), &err) < 0)
		return;
	if (naming == GPW_NAMED_COMPANION && seen.holding != GPW_HOLDS_SAMPLES)
		account_for_companion(s, path);
	/* A checkpoint is a zip file, and a large one. */
	else if (!gpw_is_named_for_other_bytes(path) && gpw_file_is_archive(file))
		account_for_archive(s, path);
	else
		account_by_content(s, path, seen);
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
	else if (naming == GPW_NAMED_ARCHIVE)
		account_for_archive(s, path);
	else if (naming == GPW_NAMED_RESULT_PART || naming == GPW_NAMED_DUMP)
		gpw_scan_pass_over(
			s, path,
			naming == GPW_NAMED_DUMP
				? "named as a dump of the GPUs' state"
				: "named as a part of a result, or of an earlier analysis");
	else
		account_by_glance(s, path, naming);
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
	static const char too_deep[] = "a folder more than two deep";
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
		if (!folder->power_dir.path &&
		    !doubt_by_search(&search, *path, too_deep,
				     "move it up beside the other hosts, or name every log on the "
				     "command line"))
			pass_over_searched(&search, *path, too_deep);
	gpw_each (path, &c->apart)
		check_other_run(s, *path);
	gpw_scan_check_neighbours(s);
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

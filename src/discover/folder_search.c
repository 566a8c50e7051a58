/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Searches the places from which a run takes no logs, deep folders and archives, for one that it
 * may need. */
#include <sys/stat.h>

#include "discover/folder_scan.h"
#include "discover/glance.h"
#include "io/archive.h"

/* A run's folder may hold a source tree, or a model's weights in a tar. */
#define MOST_DEPTH 8
#define MOST_NESTING 2
#define MOST_ENTRIES 20000
#define MOST_SNIFFED 500
#define MOST_ARCHIVE_BYTES ((off_t)256 << 20)

static bool is_copy_of_any(const struct gpw_scan *s, struct gpw_file file,
			   const struct gpw_files *chosen)
{
	struct gpw_error err;

	gpw_each (original, chosen)
		if (gpw_scan_look(s, gpw_file_is_copy(file, *original, &err), &err) > 0)
			return true;
	return false;
}

/* One to a folder may lead to the top of the machine. */
static bool is_link(struct gpw_file file)
{
	struct stat st;

	return !file.tree && lstat(file.path, &st) == 0 && S_ISLNK(st.st_mode);
}

static void stop_at(struct gpw_search *search, const char *path, bool is_likely, const char *limit)
{
	if (search->unseen)
		return;
	search->limit = limit;
	if (is_likely)
		search->unseen = gpw_pool_copy(search->scan->pool, path);
}

static bool is_named_like_chosen(const struct gpw_scan *s, const char *path)
{
	gpw_each (log, &s->folder->logs)
		if (gpw_span_alike_but_for_numbers(gpw_path_bare_name(path),
						   gpw_path_bare_name(log->path)))
			return true;
	return false;
}

static bool has_unread_power(const struct gpw_scan *s, struct gpw_file file)
{
	struct gpw_glimpse seen;
	struct gpw_error err;

	return !gpw_naming_of(file.path) &&
	       gpw_scan_look(s, gpw_glance(&seen, file, s->options, &err), &err) == 0 &&
	       (seen.holding == GPW_HOLDS_UNREAD_POWER || seen.holding == GPW_HOLDS_SAMPLES);
}

static enum gpw_file_kind kind_of(struct gpw_search *search, struct gpw_file file)
{
	struct gpw_sniffed sniffed = { 0 };
	struct gpw_error err;
	bool is_likely = is_named_like_chosen(search->scan, file.path);

	if (!is_likely && !gpw_may_be_log_by_name(file.path) &&
	    !gpw_span_holds_any(gpw_span_of(gpw_path_name(file.path)),
				".csv .tsv .json .log .txt .out"))
		return GPW_FILE_OTHER;
	if (!is_likely && search->sniffed++ >= MOST_SNIFFED) {
		stop_at(search, file.path, false, "it has too many files to look into each");
		return GPW_FILE_OTHER;
	}
	gpw_scan_look(search->scan, gpw_sniff(&sniffed, file, search->scan->options, &err), &err);
	if (sniffed.kind == GPW_FILE_UNREADABLE)
		stop_at(search, file.path, is_likely, "a file cannot be read");
	if (sniffed.kind == GPW_FILE_LOG && sniffed.rank != GPW_SMI_LOG &&
	    sniffed.rank != GPW_SAMPLES_LOG)
		return GPW_FILE_OTHER;
	return sniffed.kind == GPW_FILE_OTHER && has_unread_power(search->scan, file)
		       ? GPW_FILE_LOG
		       : sniffed.kind;
}

static const char *search_folder(struct gpw_search *search, struct gpw_file folder, int depth);

static const char *search_archive(struct gpw_search *search, struct gpw_file file, int depth)
{
	const struct gpw_scan *s = search->scan;
	struct gpw_archive *archive = NULL;
	struct gpw_error err;
	struct stat st;
	const char *log;
	bool is_like_log = (gpw_scan_kinship(s, file.path, &log) & GPW_LIKE_A_LOG) ||
			   gpw_may_be_log_by_name(file.path);

	if (search->nesting == MOST_NESTING ||
	    (!file.tree && stat(file.path, &st) == 0 && st.st_size > MOST_ARCHIVE_BYTES)) {
		stop_at(search, file.path, is_like_log,
			"an archive is too large or too deeply nested to be opened");
		return NULL;
	}
	if (gpw_scan_look(s, gpw_archive_open(&archive, file, &err), &err) < 0) {
		/* A source tree has broken archives for its tests. */
		stop_at(search, file.path,
			is_like_log || (!depth && !gpw_is_named_for_other_bytes(file.path)),
			gpw_pool_span(s->pool,
				      (struct gpw_span){ err.text, strcspn(err.text, ";") }));
		return NULL;
	}
	search->nesting++;
	log = search_folder(search, (struct gpw_file){ gpw_archive_tree(archive), file.path },
			    depth);
	search->nesting--;
	gpw_archive_release(archive);
	return log;
}

/* Sets *is_other_run for a result that is not this run's. */
static const char *search_entry(struct gpw_search *search, struct gpw_file file, int depth,
				bool *is_other_run)
{
	const struct gpw_scan *s = search->scan;
	enum gpw_path_kind type = gpw_file_type(file);

	if (type == GPW_PATH_FOLDER && depth < MOST_DEPTH && !is_link(file))
		return search_folder(search, file, depth + 1);
	if (type == GPW_PATH_FOLDER)
		stop_at(search, file.path, gpw_may_hold_logs_by_name(file.path),
			"a folder is a link, or lies too deep");
	if (type != GPW_PATH_FILE)
		return NULL;
	if (gpw_archive_is_named(file.path))
		return search_archive(search, file, depth + 1);

	enum gpw_file_kind kind = kind_of(search, file);

	if (kind == GPW_FILE_RESULT) {
		bool is_own = is_copy_of_any(s, file, &s->folder->results);

		search->met_result = true;
		search->met_own_result |= is_own;
		*is_other_run |= !is_own;
	}
	if (kind != GPW_FILE_LOG)
		return NULL;
	if (!is_copy_of_any(s, file, &s->folder->logs))
		return gpw_pool_copy(s->pool, file.path);
	search->met_copy = true;
	return NULL;
}

static const char *search_folder(struct gpw_search *search, struct gpw_file folder, int depth)
{
	struct gpw_strings paths = { 0 };
	struct gpw_pool pool = { 0 };
	struct gpw_error err;
	const char *found = NULL;
	bool is_other_run = false;
	bool had_own_result = search->met_own_result;

	search->met_own_result = false;
	/* One that cannot be listed is as likely a cache of another user's. */
	if (gpw_file_list(&paths, &pool, folder, &err) < 0) {
		search->scan->pool->failed |= err.status == GPW_E_MEMORY;
		stop_at(search, folder.path, gpw_may_hold_logs_by_name(folder.path),
			"a folder cannot be listed");
	}
	gpw_each (path, &paths) {
		if (search->entries++ >= MOST_ENTRIES) {
			stop_at(search, folder.path, gpw_may_hold_logs_by_name(folder.path),
				"there are too many entries");
			break;
		}

		const char *log =
			search_entry(search, gpw_file_at(folder, *path), depth, &is_other_run);

		found = found ? found : log;
	}
	free((void *)paths.v);
	gpw_pool_free(&pool);
	/* A copy of this run's result makes it a host of this run, whatever else it has. */
	is_other_run &= !search->met_own_result;
	search->met_own_result |= had_own_result;
	return is_other_run ? NULL : found;
}

void gpw_search_for_log(struct gpw_search *search, const char *path)
{
	struct gpw_file file = gpw_scan_file(search->scan, path);

	*search = (struct gpw_search){ .scan = search->scan,
				       .entries = search->entries,
				       .sniffed = search->sniffed };
	search->log = gpw_file_type(file) == GPW_PATH_FOLDER ? search_folder(search, file, 0)
							     : search_archive(search, file, 0);
}

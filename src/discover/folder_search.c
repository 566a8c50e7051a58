/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Searches the places from which a run takes no logs, deep folders and archives, for one that it
 * may need. */
#include <sys/stat.h>

#include "discover/folder_scan.h"
#include "io/archive.h"

/* A run's folder may hold a source tree, or a model's weights in a tar. */
#define MOST_DEPTH 8
#define MOST_ENTRIES 20000
#define MOST_SNIFFED 500
#define MOST_ARCHIVE_BYTES ((off_t)256 << 20)

static bool is_copy_of_chosen(const struct gpw_scan *s, struct gpw_file file)
{
	struct gpw_error err;

	gpw_each (log, &s->folder->logs)
		if (gpw_scan_look(s, gpw_file_is_copy(file, *log, &err), &err) > 0)
			return true;
	return false;
}

/* One to a folder may lead to the top of the machine. */
static bool is_link(struct gpw_file file)
{
	struct stat st;

	return !file.tree && lstat(file.path, &st) == 0 && S_ISLNK(st.st_mode);
}

static enum gpw_file_kind kind_of(struct gpw_search *search, struct gpw_file file)
{
	struct gpw_sniffed sniffed = { 0 };
	struct gpw_error err;

	if (search->sniffed >= MOST_SNIFFED ||
	    !gpw_span_holds_any(gpw_span_of(gpw_path_name(file.path)),
				".csv .tsv .json .log .txt .out"))
		return GPW_FILE_OTHER;
	search->sniffed++;
	gpw_scan_look(search->scan, gpw_sniff(&sniffed, file, search->scan->options, &err), &err);
	return sniffed.kind == GPW_FILE_LOG && sniffed.rank > GPW_SAMPLES_LOG ? GPW_FILE_OTHER
									      : sniffed.kind;
}

static const char *search_folder(struct gpw_search *search, struct gpw_file folder, int depth)
{
	const struct gpw_scan *s = search->scan;
	struct gpw_strings paths = { 0 };
	struct gpw_pool pool = { 0 };
	struct gpw_error err;
	const char *found = NULL;
	bool has_result = false;

	/* One that cannot be listed is as likely a cache of another user's. */
	if (gpw_file_list(&paths, &pool, folder, &err) < 0)
		s->pool->failed |= err.status == GPW_E_MEMORY;
	for (size_t i = 0; i < paths.n && search->entries++ < MOST_ENTRIES; i++) {
		struct gpw_file file = gpw_file_at(folder, paths.v[i]);
		enum gpw_path_kind type = gpw_file_type(file);
		enum gpw_file_kind kind =
			type == GPW_PATH_FILE ? kind_of(search, file) : GPW_FILE_OTHER;

		has_result |= kind == GPW_FILE_RESULT;
		search->met_known |= has_result;
		if (!found && kind == GPW_FILE_LOG) {
			bool is_copy = is_copy_of_chosen(s, file);

			search->met_known |= is_copy;
			found = is_copy ? NULL : gpw_pool_copy(s->pool, file.path);
		}
		if (!found && type == GPW_PATH_FOLDER && depth < MOST_DEPTH && !is_link(file))
			found = search_folder(search, file, depth + 1);
	}
	free((void *)paths.v);
	gpw_pool_free(&pool);
	/* A log with a result of its own is another run's. */
	return has_result ? NULL : found;
}

static const char *search_archive(struct gpw_search *search, struct gpw_file file)
{
	const struct gpw_scan *s = search->scan;
	struct gpw_archive *archive = NULL;
	struct gpw_error err;
	struct stat st;
	const char *log;
	bool is_like_log = gpw_scan_kinship(s, file.path, &log) >= GPW_LIKE_A_PEER;
	bool is_large = !file.tree && stat(file.path, &st) == 0 && st.st_size > MOST_ARCHIVE_BYTES;

	/* Where it cannot be looked into, its name has to tell. */
	if (is_large || gpw_scan_look(s, gpw_archive_open(&archive, file, &err), &err) < 0)
		return is_like_log || gpw_may_be_log_by_name(file.path) ? file.path : NULL;
	log = search_folder(search, (struct gpw_file){ gpw_archive_tree(archive), file.path }, 0);
	gpw_archive_release(archive);
	/* What a failed sampler left is no log, but still stands for a host. */
	return !log && is_like_log && !search->met_known ? file.path : log;
}

const char *gpw_search_for_log(struct gpw_search *search, const char *path)
{
	struct gpw_file file = gpw_scan_file(search->scan, path);

	return gpw_file_type(file) == GPW_PATH_FOLDER ? search_folder(search, file, 0)
						      : search_archive(search, file);
}

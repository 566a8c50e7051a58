/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds a PowerX package in a run's folder, and the results that go with it. */
#include "discover/folder_scan.h"

/* NULL if nothing is there. Where the file system cannot tell, a guess would make a package. */
static const char *find(const struct gpw_scan *s, const char *folder, const char *name)
{
	const char *path = gpw_path_join(s->pool, folder, name);
	enum gpw_path_kind kind = gpw_file_type(gpw_scan_file(s, path));

	if (kind == GPW_PATH_UNKNOWN)
		gpw_error_set_errno(s->failure, path, "look at it");
	return kind == GPW_PATH_ABSENT || kind == GPW_PATH_UNKNOWN ? NULL : path;
}

/* Read as plain logs, a package would lose its checks, and count GPUs that it does not select. */
static bool is_package(const struct gpw_scan *s, const char *path)
{
	struct gpw_strings entries = { 0 };
	struct gpw_error err;
	bool found = find(s, path, GPW_MANIFEST_FILE) && find(s, path, GPW_DCGM_SAMPLES_FILE) &&
		     find(s, path, "windows");

	gpw_scan_look(s, gpw_file_list(&entries, s->pool, gpw_scan_file(s, path), &err), &err);
	gpw_each (entry, &entries)
		found = found || (gpw_native_is_node(*entry) &&
				  gpw_scan_file_says(s, *entry, GPW_MANIFEST_FILE, "collector",
						     GPW_NATIVE_COLLECTOR));
	free(entries.v);
	return found;
}

static const char *folder_above(const struct gpw_scan *s, const char *path)
{
	if (gpw_scan_is_named(path, ".") || gpw_scan_is_named(path, ".."))
		return gpw_path_join(s->pool, path, "..");
	return gpw_path_tidy(s->pool, gpw_pool_span(s->pool, gpw_path_folder(path)));
}

/* The folder itself, or the only package beside a result that has no log. */
static const char *package_by_content(const struct gpw_scan *s, const char *path,
				      const struct gpw_contents *c)
{
	const char *found = NULL;
	size_t count = 0;

	if (is_package(s, path))
		return path;
	if (gpw_contents_have_telemetry(c) || !gpw_contents_have(c, GPW_FILE_RESULT))
		return NULL;
	gpw_each (subfolder, &c->subfolders)
		if (is_package(s, *subfolder)) {
			found = *subfolder;
			count++;
		}
	return count == 1 ? found : NULL;
}

/* PowerX keeps either package under LOGS. Its windows and copies of results are no runs. */
bool gpw_scan_find_package(const struct gpw_scan *s, const char *path, struct gpw_contents *c)
{
	static const char *const places[] = { "LOGS/" GPW_NATIVE_FOLDER, GPW_NATIVE_FOLDER,
					      "LOGS/power", "power" };
	struct gpw_folder *folder = s->folder;

	for (size_t i = 0; !folder->power_dir.path && i < GPW_COUNT(places); i++) {
		const char *place = find(s, path, places[i]);

		if (!place || !(gpw_scan_is_named(place, GPW_NATIVE_FOLDER) ||
				find(s, place, GPW_MANIFEST_FILE)))
			continue;
		folder->power_dir = gpw_scan_file(s, place);
		folder->logs_root =
			gpw_path_join(s->pool, path, strchr(places[i], '/') ? "LOGS" : ".");
	}
	if (!folder->power_dir.path) {
		folder->power_dir = gpw_scan_file(s, package_by_content(s, path, c));
		if (folder->power_dir.path)
			folder->logs_root = folder_above(s, folder->power_dir.path);
	}
	gpw_each (subfolder, &c->subfolders)
		if (folder->power_dir.path && !gpw_append(&folder->parts, *subfolder))
			return false;
	return true;
}

/* srt-slurm keeps each benchmark's results in a folder beside the package. */
int gpw_scan_find_package_results(const struct gpw_scan *s, struct gpw_contents *c,
				  struct gpw_error *err)
{
	struct gpw_contents root = { 0 };
	int rc = gpw_contents_read(&root, s, s->folder->logs_root, err);
	size_t count = gpw_contents_have(&root, GPW_FILE_RESULT) ? 0 : root.subfolders.n;

	for (size_t i = 0; rc == 0 && i < count; i++) {
		struct gpw_contents part = { 0 };

		rc = gpw_contents_read(&part, s, root.subfolders.v[i], err);
		if (rc == 0 && gpw_contents_have(&part, GPW_FILE_RESULT) &&
		    !gpw_contents_have_telemetry(&part) && !gpw_contents_add(&root, &part))
			rc = gpw_fail_memory(err);
		gpw_contents_free(&part);
	}
	if (rc == 0 && !gpw_contents_add(c, &root))
		rc = gpw_fail_memory(err);
	gpw_contents_free(&root);
	return rc;
}

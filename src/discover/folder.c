/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Scans a run's folder, and chooses its logs and results from what is there. */
#include "discover/folder.h"

#include <limits.h>

#include "discover/folder_scan.h"
#include "telemetry/columns.h"

/* The names are sorted, so x.json.gz follows x.json. */
static bool is_packed_copy(const struct gpw_files *chosen, const char *path)
{
	const char *last = chosen->n ? chosen->v[chosen->n - 1].path : NULL;

	if (!last || strncmp(last, path, strlen(last)) != 0)
		return false;
	for (size_t i = 1; i < GPW_PACKINGS; i++)
		if (strcmp(path + strlen(last), gpw_packings[i]) == 0)
			return true;
	return false;
}

static void choose_results(const struct gpw_scan *s, const struct gpw_contents *c)
{
	struct gpw_files *chosen = &s->folder->results;
	int best = INT_MAX;

	gpw_each (file, &c->files)
		if (file->kind == GPW_FILE_RESULT)
			best = GPW_MIN(best, file->rank);
	gpw_each (file, &c->files) {
		if (file->kind != GPW_FILE_RESULT)
			continue;
		if (file->rank == best && !is_packed_copy(chosen, file->path)) {
			s->pool->failed |= !gpw_append(chosen, gpw_scan_file(s, file->path));
			continue;
		}
		gpw_scan_pass_over(s, file->path, "a result that another outranks");
		if (best == GPW_RESULT_WINDOWED && file->rank == GPW_RESULT_COUNTS_ONLY)
			gpw_findings_add(&s->folder->findings, GPW_CODE_result_not_used,
					 (struct gpw_site){ .source = file->path },
					 "this result has no window, so it gives no line");
	}
}

static bool has_log_beside(const struct gpw_folder *folder, const char *path)
{
	gpw_each (log, &folder->logs)
		if (gpw_span_equal(gpw_path_folder(log->path), gpw_path_folder(path)))
			return true;
	return false;
}

/* Beside a log, a marker may be of another tool on that host, or of another host. */
static void account_for_marker(const struct gpw_scan *s, const char *path)
{
	struct gpw_span name = gpw_path_stem(gpw_path_name(path));
	const char *log;
	enum gpw_kinship kinship = gpw_scan_kinship(s, path, &log);
	bool names_tool =
		gpw_names_only_gpu_power(name) ||
		gpw_name_says(name, GPW_SAYS_OTHER_TOOL, log ? gpw_bare_name(log) : GPW_NO_LOG);

	if (kinship == GPW_OF_A_LOG ||
	    (gpw_is_named_for_host(name) ? kinship == GPW_AFTER_A_LOG
					 : kinship != GPW_LIKE_A_TWIN && names_tool))
		gpw_scan_pass_over(s, path, "a marker of another tool, beside the log");
	else
		gpw_scan_doubt(s, path,
			       "this marks a sampler as skipped, and may stand for a host's log",
			       NULL);
}

/* The log that the marker stands for is asked for all the same, so that its host is missed. */
static bool explain_marker(const struct gpw_scan *s, const char *path)
{
	struct gpw_folder *folder = s->folder;
	struct gpw_span beside = gpw_path_folder(path);
	struct gpw_line why = { 0 };
	struct gpw_error err = { 0 };
	struct gpw_input *in;

	if (has_log_beside(folder, path)) {
		account_for_marker(s, path);
		return true;
	}
	if (gpw_file_open(&in, gpw_scan_file(s, path), &err) == 0 &&
	    gpw_input_peek_line(in, 0, 300, &why, &err) < 0)
		why.text.n = 0;
	gpw_findings_add(&folder->findings, GPW_CODE_telemetry_skipped,
			 (struct gpw_site){ .source = path },
			 "%s says that no telemetry was recorded%s%.*s", gpw_path_name(path),
			 why.text.n ? ": " : "", (int)why.text.n, why.text.n ? why.text.p : "");
	gpw_input_close(in);
	return err.status != GPW_E_MEMORY &&
	       gpw_append(&folder->logs,
			  gpw_scan_file(s, gpw_pool_printf(s->pool, "%.*s" GPW_LOG_FILE,
							   (int)beside.n, beside.p)));
}

static bool settle(const struct gpw_scan *s, const struct gpw_contents *c)
{
	struct gpw_folder *folder = s->folder;
	bool done = true;

	choose_results(s, c);
	gpw_scan_choose_logs(s, c);

	gpw_each (file, &c->files) {
		if (file->kind == GPW_FILE_SKIPPED)
			done &= explain_marker(s, file->path);
		else if (file->kind == GPW_FILE_COMMAND)
			done &= gpw_append(&folder->commands, gpw_scan_file(s, file->path));
		else if (file->kind == GPW_FILE_ROLES && !folder->roles.path)
			folder->roles = gpw_scan_file(s, file->path);
	}
	if (c->unreadable.n && !folder->unreadable.path)
		folder->unreadable = c->unreadable.v[0];
	folder->is_of_nodes = folder->commands.n && gpw_scan_is_node(s, folder->commands.v[0].path);
	if (done && !s->pool->failed && !s->in_walk)
		gpw_scan_account(s, c);
	return done;
}

static int scan_folder(struct gpw_scan *s, const char *path, struct gpw_contents *c,
		       struct gpw_error *err)
{
	struct gpw_folder *folder = s->folder;

	if (gpw_contents_read(c, s, path, err) < 0)
		return -1;
	if (!gpw_scan_find_package(s, path, c))
		return gpw_fail_memory(err);

	s->ran_together = gpw_scan_ran_together(s, c);

	bool has_own = gpw_contents_have_telemetry(c) || gpw_contents_have(c, GPW_FILE_RESULT) ||
		       folder->power_dir.path || gpw_scan_is_job(s, c);

	s->head = has_own ? NULL : gpw_scan_find_head(s, c);
	has_own |= s->head != NULL;
	/* A walk must not read an archive's whole top to learn that it is no run. */
	if (!has_own && s->in_walk && c->subfolders.n > 3 && !gpw_scan_may_be_hosts(s, c))
		return 0;
	if (!folder->power_dir.path && gpw_scan_adopt_subfolders(s, c, err) < 0)
		return -1;
	if (folder->power_dir.path && !gpw_contents_have(c, GPW_FILE_RESULT) &&
	    gpw_scan_find_package_results(s, c, err) < 0)
		return -1;
	if (!settle(s, c))
		return gpw_fail_memory(err);
	/* Without a file of its own, it takes a log in one subfolder and a result in another. */
	folder->is_run = has_own ? folder->logs.n || folder->power_dir.path || !folder->holds_runs
				 : folder->logs.n && folder->results.n && !folder->holds_runs;
	if (!folder->is_run)
		folder->parts.n = 0;
	return 0;
}

int gpw_folder_scan(struct gpw_folder *folder, struct gpw_file place, bool in_walk,
		    const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_error failure = { 0 };
	struct gpw_scan s = { .folder = folder,
			      .options = options,
			      .pool = &folder->pool,
			      .place = place,
			      .in_walk = in_walk,
			      .failure = &failure };
	struct gpw_contents c = { 0 };
	int rc = scan_folder(&s, place.path, &c, err);

	gpw_contents_free(&c);
	if (folder->pool.failed || gpw_findings_failed(&folder->findings))
		return gpw_fail_memory(err);
	if (rc == 0 && failure.status) {
		*err = failure;
		return -1;
	}
	return rc;
}

void gpw_folder_free(struct gpw_folder *folder)
{
	free(folder->logs.v);
	free(folder->results.v);
	free(folder->commands.v);
	free(folder->parts.v);
	free(folder->passed_over.v);
	gpw_findings_free(&folder->findings);
	gpw_pool_free(&folder->pool);
	*folder = (struct gpw_folder){ 0 };
}

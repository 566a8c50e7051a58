/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "run/folder.h"

#include <limits.h>
#include <unistd.h>

#include "run/folder_scan.h"

/* run/logs/node-0 and run/aiperf_artifacts/model are as deep as a run goes. */
#define MOST_DEPTH 2
#define USUAL_LOG "gpu_metrics.csv"

void gpw_contents_free(struct gpw_contents *c)
{
	free(c->files.v);
	free(c->subfolders.v);
	free(c->adopted.v);
	free(c->other_json.v);
}

bool gpw_scan_has_kind(const struct gpw_contents *c, enum gpw_file_kind kind)
{
	gpw_each (file, &c->files)
		if (file->kind == kind)
			return true;
	return false;
}

bool gpw_scan_has_telemetry(const struct gpw_contents *c)
{
	return gpw_scan_has_kind(c, GPW_FILE_LOG) || gpw_scan_has_kind(c, GPW_FILE_SKIPPED);
}

bool gpw_scan_move_files(struct gpw_contents *to, const struct gpw_contents *from)
{
	gpw_each (file, &from->files)
		if (!gpw_append(&to->files, *file))
			return false;
	gpw_each (path, &from->adopted)
		if (!gpw_append(&to->adopted, *path))
			return false;
	gpw_each (path, &from->other_json)
		if (!gpw_append(&to->other_json, *path))
			return false;
	return true;
}

/* node3 and node12, or gpu-a01 and gpu-a02. */
bool gpw_scan_differ_in_numbers_only(struct gpw_span a, struct gpw_span b)
{
	for (;; a = gpw_span_from(a, 1), b = gpw_span_from(b, 1)) {
		if ((a.n && gpw_is_digit(a.p[0])) != (b.n && gpw_is_digit(b.p[0])))
			return false;
		while (a.n && gpw_is_digit(a.p[0]))
			a = gpw_span_from(a, 1);
		while (b.n && gpw_is_digit(b.p[0]))
			b = gpw_span_from(b, 1);
		if (!a.n || !b.n || a.p[0] != b.p[0])
			return !a.n && !b.n;
	}
}

/*
 * A link such as latest -> n0, whose target is read anyway. One that is named like a host, or like
 * a host's log, claims to be more than a second name.
 */
static bool is_alias(const struct gpw_scan *s, const struct gpw_sniffed *link,
		     const struct gpw_strings *entries)
{
	struct gpw_span name = gpw_span_of(gpw_path_name(link->path));
	char real[2][PATH_MAX];
	struct gpw_sniffed target;
	struct gpw_error ignored;

	if (s->options->tree || readlink(link->path, real[0], 1) < 0 ||
	    gpw_span_starts(name, "gpu_metrics") || !realpath(link->path, real[0]))
		return false;
	gpw_each (entry, entries)
		if (readlink(*entry, real[1], 1) < 0 && realpath(*entry, real[1]) &&
		    strcmp(real[0], real[1]) == 0)
			return !gpw_scan_differ_in_numbers_only(
				       name, gpw_span_of(gpw_path_name(*entry))) &&
			       (link->kind == GPW_FILE_OTHER ||
				(gpw_sniff(&target, *entry, s->options, &ignored) == 0 &&
				 target.kind == link->kind));
	return false;
}

static bool add_entry(struct gpw_contents *c, enum gpw_path_kind kind, struct gpw_sniffed file)
{
	if (kind == GPW_PATH_FOLDER)
		return gpw_append(&c->subfolders, file.path);
	if (file.kind != GPW_FILE_OTHER)
		return gpw_append(&c->files, file);
	return !gpw_span_ends(gpw_span_of(file.path), ".json") ||
	       gpw_append(&c->other_json, file.path);
}

int gpw_scan_read_contents(const struct gpw_scan *s, const char *path, struct gpw_contents *c,
			   struct gpw_error *err)
{
	struct gpw_strings entries = { 0 };
	int rc = gpw_tree_list(&entries, s->pool, s->options->tree, path, err);

	for (size_t i = 0; rc == 0 && i < entries.n; i++) {
		enum gpw_path_kind kind = gpw_tree_kind(s->options->tree, entries.v[i]);
		struct gpw_sniffed file = { .path = entries.v[i] };

		/* A link to nothing may be a log whose file is gone. */
		if (kind == GPW_PATH_FILE || kind == GPW_PATH_ABSENT)
			rc = gpw_sniff(&file, entries.v[i], s->options, err);
		if (rc == 0 && !is_alias(s, &file, &entries) && !add_entry(c, kind, file))
			rc = gpw_fail_memory(err);
	}
	free(entries.v);
	return rc;
}

bool gpw_scan_is_named(const char *path, const char *name)
{
	return strcmp(gpw_path_name(path), name) == 0;
}

/* Only within the run: a search that starts at AIPerf's artifacts finds a run in each profile. */
static bool is_aiperf_folder(const struct gpw_scan *s, const char *path)
{
	if (strncmp(path, s->path, strlen(s->path)) == 0)
		path += strlen(s->path);
	return gpw_scan_is_named(path, "aiperf_artifacts") || strstr(path, "aiperf_artifacts/");
}

static bool is_own_recording(const struct gpw_scan *s, const struct gpw_contents *c)
{
	gpw_each (file, &c->files)
		if (file->kind == GPW_FILE_COMMAND &&
		    !gpw_command_is_of_node(file->path, s->options))
			return true;
	return false;
}

/* Gathers what lies in and under a subfolder. 1: some folder there is a run of its own. */
static int gather(const struct gpw_scan *s, const char *path, int depth, struct gpw_contents *all,
		  struct gpw_error *err)
{
	struct gpw_contents own = { 0 };
	int rc = gpw_scan_read_contents(s, path, &own, err);
	bool is_recording = gpw_scan_has_kind(&own, GPW_FILE_COMMAND);
	bool is_run = is_recording ? is_own_recording(s, &own)
				   : gpw_scan_has_telemetry(&own) &&
					     gpw_scan_has_kind(&own, GPW_FILE_RESULT) &&
					     !is_aiperf_folder(s, path);

	for (size_t i = 0; rc == 0 && !is_run && depth < MOST_DEPTH && i < own.subfolders.n; i++)
		rc = gather(s, own.subfolders.v[i], depth + 1, &own, err);
	/* A result over its nodes' folders, or a log over its results' folder. */
	is_run |= !is_recording && gpw_scan_has_telemetry(&own) &&
		  gpw_scan_has_kind(&own, GPW_FILE_RESULT) && !is_aiperf_folder(s, path);
	if (rc == 0 && !is_run &&
	    (!gpw_append(&own.adopted, path) || !gpw_scan_move_files(all, &own)))
		rc = gpw_fail_memory(err);
	gpw_contents_free(&own);
	return rc == 0 ? is_run : rc;
}

/* The same bytes are the same benchmark, so such a subfolder is likelier a host than a run. */
static bool repeats_a_result(const struct gpw_scan *s, const struct gpw_contents *c,
			     const char *subfolder)
{
	const struct gpw_tree *tree = s->options->tree;
	struct gpw_error ignored;
	char digests[2][65];

	gpw_each (file, &c->files) {
		const char *copy =
			file->kind == GPW_FILE_RESULT
				? gpw_tree_find(s->pool, tree, subfolder, gpw_path_name(file->path))
				: NULL;

		if (copy && gpw_tree_sha256(digests[0], tree, file->path, &ignored) == 0 &&
		    gpw_tree_sha256(digests[1], tree, copy, &ignored) == 0 &&
		    strcmp(digests[0], digests[1]) == 0)
			return true;
	}
	return false;
}

/* A subfolder belongs to the run if it has only what the run's own folder lacks, or more hosts. */
static int adopt_subfolders(const struct gpw_scan *s, struct gpw_contents *c, struct gpw_error *err)
{
	bool has_results = gpw_scan_has_kind(c, GPW_FILE_RESULT);
	bool has_logs = gpw_scan_has_telemetry(c);
	const char *passed_over = NULL;

	gpw_each (path, &c->subfolders) {
		struct gpw_contents part = { 0 };
		int rc = gather(s, *path, 1, &part, err);
		bool fits =
			!gpw_scan_has_kind(&part, GPW_FILE_RESULT) || is_aiperf_folder(s, *path) ||
			gpw_scan_has_kind(&part, GPW_FILE_COMMAND) ||
			(has_logs && !gpw_scan_has_telemetry(&part)) || (!has_logs && !has_results);
		bool is_apart = rc > 0 || (!fits && gpw_scan_has_telemetry(&part));

		s->folder->holds_runs |= rc > 0;
		if (is_apart)
			passed_over = *path;
		if (is_apart && has_logs && repeats_a_result(s, c, *path))
			gpw_findings_add(&s->folder->findings, GPW_CODE_subfolder_not_used,
					 (struct gpw_site){ .source = *path },
					 "this has a log and a copy of the run's result, and is "
					 "taken for another run");
		if (rc == 0 && fits &&
		    (!gpw_scan_move_files(c, &part) ||
		     (part.files.n && !gpw_append(&s->folder->parts, *path))))
			rc = gpw_fail_memory(err);
		gpw_contents_free(&part);
		if (rc < 0)
			return -1;
	}
	if (passed_over && !has_logs && gpw_scan_has_telemetry(c))
		gpw_findings_add(&s->folder->findings, GPW_CODE_subfolder_not_used,
				 (struct gpw_site){ .source = passed_over },
				 "this has a result of its own and is taken for another run, while "
				 "the folders beside it are taken for hosts");
	return 0;
}

static int best_rank(const struct gpw_contents *c, enum gpw_file_kind kind)
{
	int best = INT_MAX;

	gpw_each (file, &c->files)
		if (file->kind == kind)
			best = GPW_MIN(best, file->rank);
	return best;
}

/* The names are sorted, so x.csv.gz follows x.csv. */
static bool is_packed_copy(const struct gpw_strings *chosen, const char *path)
{
	const char *last = chosen->n ? chosen->v[chosen->n - 1] : NULL;
	size_t n = last ? strlen(last) : 0;

	return last && strncmp(last, path, n) == 0 &&
	       (strcmp(path + n, ".gz") == 0 || strcmp(path + n, ".zst") == 0);
}

static bool choose(const struct gpw_scan *s, const struct gpw_contents *c, enum gpw_file_kind kind,
		   struct gpw_strings *chosen)
{
	int best = best_rank(c, kind);

	gpw_each (file, &c->files) {
		if (file->kind != kind)
			continue;
		if (file->rank == best && !is_packed_copy(chosen, file->path)) {
			if (!gpw_append(chosen, file->path))
				return false;
		} else if (kind == GPW_FILE_LOG) {
			gpw_findings_add(&s->folder->findings, GPW_CODE_file_not_used,
					 (struct gpw_site){ .source = file->path },
					 "this log is taken for another view of the same GPUs, and "
					 "was not read");
		} else if (best == GPW_RESULT_WINDOWED && file->rank == GPW_RESULT_COUNTS_ONLY) {
			gpw_findings_add(&s->folder->findings, GPW_CODE_result_not_used,
					 (struct gpw_site){ .source = file->path },
					 "this result has no window, so it "
					 "gives no line");
		}
	}
	return true;
}

static bool has_log_beside(const struct gpw_folder *folder, const char *path)
{
	gpw_each (log, &folder->logs)
		if (gpw_span_equal(gpw_path_folder(*log), gpw_path_folder(path)))
			return true;
	return false;
}

/* The log that the marker stands for is asked for all the same, so that its host is missed. */
static bool explain_marker(const struct gpw_scan *s, const char *path)
{
	struct gpw_folder *folder = s->folder;
	struct gpw_span beside = gpw_path_folder(path);
	struct gpw_line why = { 0 };
	struct gpw_error ignored;
	struct gpw_input *in;

	if (has_log_beside(folder, path))
		return true;
	if (gpw_tree_open(&in, s->options->tree, path, &ignored) == 0 &&
	    gpw_input_peek_line(in, 0, 300, &why, &ignored) < 0)
		why.text.n = 0;
	gpw_findings_add(&folder->findings, GPW_CODE_telemetry_skipped,
			 (struct gpw_site){ .source = path },
			 "%s says that no telemetry was recorded%s%.*s", gpw_path_name(path),
			 why.text.n ? ": " : "", (int)why.text.n, why.text.n ? why.text.p : "");
	gpw_input_close(in);
	return gpw_append(&folder->logs,
			  gpw_pool_printf(s->pool, "%.*s" USUAL_LOG, (int)beside.n, beside.p));
}

static bool settle(const struct gpw_scan *s, const struct gpw_contents *c)
{
	struct gpw_folder *folder = s->folder;
	bool done = choose(s, c, GPW_FILE_RESULT, &folder->results) &&
		    (folder->power_dir || choose(s, c, GPW_FILE_LOG, &folder->logs));

	gpw_each (file, &c->files) {
		if (file->kind == GPW_FILE_SKIPPED)
			done &= explain_marker(s, file->path);
		else if (file->kind == GPW_FILE_COMMAND)
			done &= gpw_append(&folder->commands, file->path);
		else if (file->kind == GPW_FILE_ROLES && !folder->roles)
			folder->roles = file->path;
	}
	for (size_t i = 0; done && !s->pool->failed && i < c->adopted.n; i++)
		gpw_scan_check_host_folder(s, c, c->adopted.v[i]);
	gpw_each (path, &c->other_json)
		gpw_scan_check_other_json(s, *path);
	return done;
}

/* power-record under srun leaves only the nodes' folders, so the first of them is looked at. */
static bool is_job(const struct gpw_scan *s, const struct gpw_contents *c)
{
	const char *path = c->subfolders.n ? gpw_tree_find(s->pool, s->options->tree,
							   c->subfolders.v[0], "command.json")
					   : NULL;

	return path && gpw_command_is_of_node(path, s->options);
}

/* Numbered hosts, and one or two other folders for the results. One host is looked at. */
static bool may_be_hosts(const struct gpw_scan *s, const struct gpw_contents *c)
{
	const char *middle = c->subfolders.v[c->subfolders.n / 2];
	struct gpw_contents host = { 0 };
	struct gpw_error ignored;
	size_t others = 0;

	gpw_each (path, &c->subfolders)
		others += !gpw_scan_differ_in_numbers_only(gpw_span_of(*path), gpw_span_of(middle));

	bool is_host = (others == 1 || others == 2) &&
		       gpw_scan_read_contents(s, middle, &host, &ignored) == 0 &&
		       gpw_scan_has_telemetry(&host) && !gpw_scan_has_kind(&host, GPW_FILE_RESULT);

	gpw_contents_free(&host);
	return is_host;
}

static int scan_folder(const struct gpw_scan *s, const char *path, struct gpw_contents *c,
		       struct gpw_error *err)
{
	struct gpw_folder *folder = s->folder;

	if (gpw_scan_read_contents(s, path, c, err) < 0)
		return -1;
	if (!gpw_scan_find_package(s, path, c))
		return gpw_fail_memory(err);

	bool has_own = gpw_scan_has_telemetry(c) || gpw_scan_has_kind(c, GPW_FILE_RESULT) ||
		       folder->power_dir || is_job(s, c);

	/* A walk must not read an archive's whole top to learn that it is no run. */
	if (!has_own && s->options->recursive && c->subfolders.n > 3 && !may_be_hosts(s, c))
		return 0;
	if (!folder->power_dir && adopt_subfolders(s, c, err) < 0)
		return -1;
	if (folder->power_dir && !gpw_scan_has_kind(c, GPW_FILE_RESULT) &&
	    gpw_scan_find_package_results(s, c, err) < 0)
		return -1;
	if (!settle(s, c))
		return gpw_fail_memory(err);
	/* Without a file of its own, it takes a log in one subfolder and a result in another. */
	folder->is_run = has_own ? folder->logs.n || folder->power_dir || !folder->holds_runs
				 : folder->logs.n && folder->results.n && !folder->holds_runs;
	if (!folder->is_run)
		folder->parts.n = 0;
	return 0;
}

int gpw_folder_scan(struct gpw_folder *folder, const char *path, const struct gpw_options *options,
		    struct gpw_error *err)
{
	struct gpw_scan s = { folder, options, &folder->findings.pool, path };
	struct gpw_contents c = { 0 };
	int rc = scan_folder(&s, path, &c, err);

	gpw_contents_free(&c);
	return rc == 0 && gpw_findings_failed(&folder->findings) ? gpw_fail_memory(err) : rc;
}

void gpw_folder_free(struct gpw_folder *folder)
{
	free(folder->logs.v);
	free(folder->results.v);
	free(folder->commands.v);
	free(folder->parts.v);
	gpw_findings_free(&folder->findings);
	*folder = (struct gpw_folder){ 0 };
}

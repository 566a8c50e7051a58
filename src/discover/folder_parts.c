/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Which subfolders are parts of a run, such as its hosts, and which are runs of their own. */
#include "base/number.h"
#include "discover/folder_scan.h"
#include "energy/series.h"

/* run/logs/node-0 and run/aiperf_artifacts/model are as deep as a run goes. */
#define MOST_DEPTH 2
/* Beside a job's nodes. More are the runs of an archive, which must not all be looked into. */
#define MOST_OTHER_FOLDERS 16
/* Folders without a log, beside hosts that power-record did not write. */
#define MOST_BESIDE_HOSTS 3

bool gpw_scan_is_node(const struct gpw_scan *s, const char *command)
{
	const char *folder =
		gpw_path_tidy(s->pool, gpw_pool_span(s->pool, gpw_path_folder(command)));

	if (s->ran_together && !gpw_file_find(s->pool, gpw_scan_file(s, folder), GPW_CLOCK_FILE))
		return true;
	return gpw_scan_file_says(s, folder, GPW_CLOCK_FILE, "host", gpw_path_name(folder));
}

/* Only within the run: a search that starts at AIPerf's artifacts finds a run in each profile. */
static bool is_aiperf_folder(const struct gpw_scan *s, const char *path)
{
	if (strncmp(path, s->place.path, strlen(s->place.path)) == 0)
		path += strlen(s->place.path);
	return gpw_scan_is_named(path, GPW_AIPERF_FOLDER) || strstr(path, GPW_AIPERF_FOLDER "/");
}

static bool is_own_recording(const struct gpw_scan *s, const struct gpw_contents *c)
{
	gpw_each (file, &c->files)
		if (file->kind == GPW_FILE_COMMAND && !gpw_scan_is_node(s, file->path))
			return true;
	return false;
}

/* A log and a result make a run, unless they are one of AIPerf's profiles. */
static bool is_whole_run(const struct gpw_scan *s, const char *path, const struct gpw_contents *c)
{
	return gpw_contents_have_telemetry(c) && gpw_contents_have(c, GPW_FILE_RESULT) &&
	       !is_aiperf_folder(s, path) && path != s->head;
}

/* Gathers what lies in and under a subfolder. 1: some folder there is a run of its own. */
static int gather(const struct gpw_scan *s, const char *path, int depth, struct gpw_contents *all,
		  struct gpw_error *err)
{
	struct gpw_contents own = { 0 };
	int rc = gpw_contents_read(&own, s, path, err);
	bool is_recording = gpw_contents_have(&own, GPW_FILE_COMMAND);
	bool is_run = is_recording ? is_own_recording(s, &own) : is_whole_run(s, path, &own);

	for (size_t i = 0; rc == 0 && !is_run && depth < MOST_DEPTH && i < own.subfolders.n; i++)
		rc = gather(s, own.subfolders.v[i], depth + 1, &own, err);
	gpw_each (subfolder, &own.subfolders)
		if (rc == 0 && depth == MOST_DEPTH && !gpw_append(&own.deeper, *subfolder))
			rc = gpw_fail_memory(err);
	/* A result over its nodes' folders, or a log over its results' folder. */
	is_run |= !is_recording && is_whole_run(s, path, &own);
	if (rc == 0 && !is_run && (!gpw_append(&own.adopted, path) || !gpw_contents_add(all, &own)))
		rc = gpw_fail_memory(err);
	gpw_contents_free(&own);
	return rc == 0 ? is_run : rc;
}

static struct gpw_files logs_among(const struct gpw_scan *s, const struct gpw_contents *c)
{
	struct gpw_files logs = { 0 };

	gpw_each (file, &c->files)
		if (file->kind == GPW_FILE_LOG && file->rank != GPW_POWERLESS_LOG)
			s->pool->failed |= !gpw_append(&logs, gpw_scan_file(s, file->path));
	return logs;
}

/* True if the folder has a log of other readings than the head's, taken at the same time. */
static bool ran_with(const struct gpw_scan *s, const char *head, const char *folder)
{
	struct gpw_contents c[2] = { 0 };
	struct gpw_error err;
	bool together = false;

	if (gpw_scan_look(s, gpw_contents_read(&c[0], s, head, &err), &err) == 0)
		gpw_scan_look(s, gpw_contents_read(&c[1], s, folder, &err), &err);

	struct gpw_files heads = logs_among(s, &c[0]);
	struct gpw_files others = logs_among(s, &c[1]);

	gpw_each (log, &others)
		together =
			together || gpw_scan_compare(s, log->path, &heads) == GPW_READINGS_DIFFER;
	free(heads.v);
	free(others.v);
	gpw_contents_free(&c[0]);
	gpw_contents_free(&c[1]);
	return together;
}

static bool shares_result(const struct gpw_scan *s, const char *folder)
{
	struct gpw_error err;

	gpw_each (result, &s->folder->results) {
		const char *twin = gpw_file_find(s->pool, gpw_scan_file(s, folder),
						 gpw_path_name(result->path));

		if (twin &&
		    gpw_scan_look(s, gpw_file_is_copy(gpw_scan_file(s, twin), *result, &err),
				  &err) > 0)
			return true;
	}
	return false;
}

/* node2 for node1, or decode for prefill. Names are made up, since to list an archive's folder once
 * for each run in it would take quadratic time. */
static const char *neighbour(const struct gpw_scan *s, int step)
{
	const char *path = s->place.path;
	const char *name = gpw_path_name(path);
	const char *digits = name + strlen(name);
	int64_t number;

	if (gpw_scan_is_named(path, step < 0 ? "decode" : "prefill"))
		return gpw_pool_printf(s->pool, "%.*s%s", (int)(name - path), path,
				       step < 0 ? "prefill" : "decode");
	while (digits > name && gpw_is_digit(digits[-1]))
		digits--;
	if (!gpw_is_named_for_host(gpw_span_of(name)) ||
	    !gpw_parse_int64(gpw_span_of(digits), &number) || number > INT32_MAX ||
	    number + step < 0)
		return NULL;

	int stem = (int)(digits - path);
	const char *padded = gpw_pool_printf(s->pool, "%.*s%0*d", stem, path, (int)strlen(digits),
					     (int)number + step);

	return gpw_file_type(gpw_scan_file(s, padded)) == GPW_PATH_FOLDER
		       ? padded
		       : gpw_pool_printf(s->pool, "%.*s%d", stem, path, (int)number + step);
}

void gpw_scan_check_neighbours(const struct gpw_scan *s)
{
	struct gpw_span above = gpw_path_folder(s->place.path);
	const char *folders[] = { neighbour(s, -1), neighbour(s, 1),
				  above.n ? gpw_path_tidy(s->pool, gpw_pool_span(s->pool, above))
					  : NULL };

	for (size_t i = 0; i < GPW_COUNT(folders); i++)
		if (folders[i] && shares_result(s, folders[i]) &&
		    ran_with(s, s->place.path, folders[i])) {
			gpw_findings_add(
				&s->folder->findings, GPW_CODE_subfolder_not_used,
				(struct gpw_site){
					.source = folders[i],
					.hint = "if these are hosts of one job, keep one copy of "
						"the result, above their folders" },
				"this has a copy of the run's result and another log of the same "
				"time, so it may be a host of this run");
			return;
		}
}

/* It gives up at a second result, so that a sweep costs two looks. */
const char *gpw_scan_find_head(const struct gpw_scan *s, const struct gpw_contents *c)
{
	const char *head = NULL;
	size_t results = 0;
	size_t others = 0;

	for (size_t i = 0; c->subfolders.n > 1 && i < c->subfolders.n; i++) {
		struct gpw_contents own = { 0 };
		struct gpw_error err;

		/* One that cannot be listed shows when it is walked. */
		if (gpw_contents_read(&own, s, c->subfolders.v[i], &err) < 0)
			s->pool->failed |= err.status == GPW_E_MEMORY;

		bool is_recording = gpw_contents_have(&own, GPW_FILE_COMMAND);

		if (is_whole_run(s, c->subfolders.v[i], &own))
			head = c->subfolders.v[i];
		results += gpw_contents_have(&own, GPW_FILE_RESULT);
		others += !gpw_contents_have_telemetry(&own);
		gpw_contents_free(&own);
		if (is_recording || results > 1 || others > MOST_BESIDE_HOSTS)
			return NULL;
	}
	gpw_each (path, &c->subfolders)
		if (head && *path != head && ran_with(s, head, *path))
			return head;
	return NULL;
}

/* Nothing shows whether it is a host or a failed run on another machine, so it is not added. */
static bool leave_beside_head(const struct gpw_scan *s, struct gpw_contents *c, const char *path)
{
	if (s->in_walk || !ran_with(s, s->head, path))
		return gpw_contents_explain(c, path, "it has no log of this run's time at its top");
	gpw_findings_add(
		&s->folder->findings, GPW_CODE_subfolder_not_used,
		(struct gpw_site){ .source = path,
				   .hint = "if it is a host, move the result up beside the "
					   "hosts' folders; if not, move it away" },
		"this has no result, and a log of the same time as %s, so it may be a host "
		"of that run",
		gpw_path_name(s->head));
	return gpw_contents_explain(c, path, "in doubt: it may be a host of this run");
}

/* A subfolder belongs to the run if it has only what the run's own folder lacks, or more hosts. */
int gpw_scan_adopt_subfolders(const struct gpw_scan *s, struct gpw_contents *c,
			      struct gpw_error *err)
{
	bool has_results = gpw_contents_have(c, GPW_FILE_RESULT);
	bool has_logs = gpw_contents_have_telemetry(c);
	const char *passed_over = NULL;

	gpw_each (path, &c->subfolders) {
		if (s->head && *path != s->head) {
			s->pool->failed |= !leave_beside_head(s, c, *path);
			continue;
		}

		struct gpw_contents part = { 0 };
		int rc = gather(s, *path, 1, &part, err);
		/* A result in it makes it another run, unless AIPerf or power-record put it there,
		 * or it is the half that this run lacks. */
		bool fits = !gpw_contents_have(&part, GPW_FILE_RESULT) ||
			    is_aiperf_folder(s, *path) ||
			    gpw_contents_have(&part, GPW_FILE_COMMAND) ||
			    (has_logs && !gpw_contents_have_telemetry(&part)) ||
			    (!has_logs && !has_results);
		bool is_apart = rc > 0 || (!fits && gpw_contents_have_telemetry(&part));

		s->folder->holds_runs |= rc > 0;
		if (is_apart)
			passed_over = *path;
		if (is_apart && has_logs)
			s->pool->failed |= !gpw_append(&c->apart, *path);
		if (rc >= 0 && (rc || !fits) &&
		    !gpw_contents_explain(c, *path, "another run, or its results"))
			rc = gpw_fail_memory(err);
		if (rc == 0 && fits &&
		    (!gpw_contents_add(c, &part) ||
		     (part.files.n && !gpw_append(&s->folder->parts, *path))))
			rc = gpw_fail_memory(err);
		gpw_contents_free(&part);
		if (rc < 0)
			return -1;
	}
	if (passed_over && !has_logs && gpw_contents_have_telemetry(c))
		gpw_findings_add(&s->folder->findings, GPW_CODE_subfolder_not_used,
				 (struct gpw_site){ .source = passed_over },
				 "this has a result of its own and is taken for another run, while "
				 "the folders beside it are taken for hosts");
	return 0;
}

/* The command.json of the first subfolder from *next on that has one, or NULL. Others may hold
 * Slurm's logs. */
static const char *next_command(const struct gpw_scan *s, const struct gpw_contents *c,
				size_t *next)
{
	const char *path = NULL;

	for (size_t tried = 0; !path && *next < c->subfolders.n && tried < MOST_OTHER_FOLDERS;
	     tried++)
		path = gpw_file_find(s->pool, gpw_scan_file(s, c->subfolders.v[(*next)++]),
				     GPW_COMMAND_FILE);
	return path;
}

static bool read_span(const struct gpw_scan *s, const char *command, struct gpw_interval *span)
{
	struct gpw_error err;
	cJSON *root = NULL;

	if (command)
		gpw_scan_look(s, gpw_file_load_json(&root, gpw_scan_file(s, command), 0, &err),
			      &err);

	bool found =
		gpw_json_instant(gpw_json_get(root, "command_start_time_unix"), &span->start_ns) &&
		gpw_json_instant(gpw_json_get(root, "command_end_time_unix"), &span->end_ns);

	cJSON_Delete(root);
	return found;
}

/* For nodes whose clock.json is lost. Runs on one machine follow each other. */
bool gpw_scan_ran_together(const struct gpw_scan *s, const struct gpw_contents *c)
{
	struct gpw_interval a, b;
	size_t next = 0;

	return read_span(s, next_command(s, c, &next), &a) &&
	       read_span(s, next_command(s, c, &next), &b) && a.start_ns < b.end_ns &&
	       b.start_ns < a.end_ns;
}

/* power-record under srun leaves only the nodes' folders, so the first of them is looked at. */
bool gpw_scan_is_job(const struct gpw_scan *s, const struct gpw_contents *c)
{
	size_t next = 0;
	const char *path = next_command(s, c, &next);

	return path && gpw_scan_is_node(s, path);
}

/* Numbered hosts, and one or two other folders for the results. One host is looked at. */
bool gpw_scan_may_be_hosts(const struct gpw_scan *s, const struct gpw_contents *c)
{
	const char *middle = c->subfolders.v[c->subfolders.n / 2];
	struct gpw_contents host = { 0 };
	struct gpw_error err;
	size_t others = 0;

	gpw_each (path, &c->subfolders)
		others += !gpw_span_alike_but_for_numbers(gpw_span_of(*path), gpw_span_of(middle));

	bool is_host = (others == 1 || others == 2) &&
		       gpw_scan_look(s, gpw_contents_read(&host, s, middle, &err), &err) == 0 &&
		       gpw_contents_have_telemetry(&host) &&
		       !gpw_contents_have(&host, GPW_FILE_RESULT);

	gpw_contents_free(&host);
	return is_host;
}

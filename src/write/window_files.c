/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes an AgentX run's window as a benchmark result, and any result's window for srt-slurm. */
#include "write/window_files.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <time.h>

#include "discover/conventions.h"
#include "io/file.h"
#include "io/output.h"

#define FOLDER_VARIABLE "SRT_MEASUREMENT_WINDOW_DIR"

struct measurement {
	int64_t concurrency;
	const char *result, *result_from_root, *path;
	struct gpw_pool pool;
};

static int save(const char *path, struct gpw_json_writer *w, struct gpw_error *err)
{
	struct gpw_buffer text = { 0 };

	gpw_json_finish_to(&text, w, GPW_JSON_INDENTED);
	gpw_buffer_putc(&text, '\n');
	return gpw_write_file(path, &text, err);
}

/* A concurrency of 0 is left out. */
static int save_as_result(const char *path, const struct gpw_window *window, int64_t concurrency,
			  struct gpw_error *err)
{
	struct gpw_json_writer w = { 0 };

	gpw_json_open_object(&w, NULL);
	if (concurrency)
		gpw_json_put_int(&w, "max_concurrency", concurrency);
	gpw_json_put_seconds(&w, GPW_START_KEY, window->span.start_ns);
	gpw_json_put_seconds(&w, GPW_END_KEY, window->span.end_ns);
	gpw_json_put_seconds(&w, "duration", window->span.end_ns - window->span.start_ns);
	for (size_t i = 0; i < GPW_WORK_COUNT; i++)
		gpw_json_put_int(&w, gpw_work_keys[i], window->counts[i]);
	return save(path, &w, err);
}

int gpw_save_profile_window(const struct gpw_window *window, const char *result_dir,
			    struct gpw_error *err)
{
	struct gpw_pool pool = { 0 };

	if (!window->placed || !window->has_counts)
		return 0;

	const char *path = gpw_path_join(&pool, result_dir, GPW_PROFILE_WINDOW_FILE);
	int rc = pool.failed ? gpw_fail_memory(err) : save_as_result(path, window, 0, err);

	gpw_pool_free(&pool);
	return rc;
}

static int resolve_folder(const char *path, char real[PATH_MAX], struct gpw_error *err)
{
	if (gpw_path_kind(path) == GPW_PATH_FOLDER && realpath(path, real))
		return 0;
	return errno == ENOMEM ? gpw_fail_memory(err)
			       : gpw_fail(err, GPW_E_MISSING, path, 0,
					  "there is no such folder; check the path");
}

/* srt-slurm's folder is ROOT/PACKAGE/windows, and it looks for each window's result under ROOT. */
static int find_places(struct measurement *m, const struct gpw_options *o, struct gpw_error *err)
{
	struct gpw_pool *pool = &m->pool;
	const char *named = getenv(FOLDER_VARIABLE);
	const char *windows = gpw_path_tidy(pool, named ? named : "");
	char root[PATH_MAX];
	char home[PATH_MAX];

	m->result = o->bench_result
			    ? o->bench_result
			    : gpw_pool_printf(pool, "%s/agentic_power_concurrency_%" PRId64 ".json",
					      o->result_dir, m->concurrency);
	m->path = gpw_pool_printf(pool, "%s/%s.json", windows,
				  gpw_pool_span(pool, gpw_path_stem(gpw_path_name(m->result))));

	const char *above = gpw_pool_printf(pool, "%s/../..", windows);
	const char *beside =
		gpw_pool_printf(pool, "%s.", gpw_pool_span(pool, gpw_path_folder(m->result)));

	if (pool->failed)
		return gpw_fail_memory(err);
	if (windows[0] != '/' || strcmp(gpw_path_name(windows), "windows") != 0)
		return gpw_fail(err, GPW_E_MISSING, NULL, 0,
				FOLDER_VARIABLE
				" is not the absolute path of a folder named windows; run this as "
				"srt-slurm's custom benchmark");
	if (resolve_folder(windows, root, err) < 0 || resolve_folder(above, root, err) < 0 ||
	    resolve_folder(beside, home, err) < 0)
		return -1;

	size_t length = strlen(root);

	if (length == 1 || strncmp(home, root, length) != 0 ||
	    (home[length] && home[length] != '/'))
		return gpw_fail(err, GPW_E_FORMAT, m->result, 0,
				"srt-slurm looks for results only in its log folder, %s; save this "
				"one there",
				root);
	m->result_from_root =
		gpw_pool_printf(pool, "%s/%s", home + length, gpw_path_name(m->result));
	return pool->failed ? gpw_fail_memory(err) : 0;
}

static int fail_for_window(const struct gpw_window *window, struct gpw_error *err)
{
	gpw_each (f, &window->findings.list)
		if (f->severity == GPW_ERROR)
			return gpw_fail(err, GPW_E_FORMAT, f->source, f->line, "%s: %s; %s",
					f->code, f->message, f->hint);
	return 0;
}

static int save_formal_result(const struct measurement *m, const struct gpw_options *o,
			      struct gpw_error *err)
{
	struct gpw_run_inputs none = { 0 };
	struct gpw_window window = { .inputs = &none, .result_dir = o->result_dir };
	int rc = gpw_window_resolve(&window, o, err) < 0 || fail_for_window(&window, err) < 0
			 ? -1
			 : save_as_result(m->result, &window, m->concurrency, err);

	gpw_window_free(&window);
	return rc;
}

/* The collector demands the result's very numbers, so they are copied digit for digit. */
static int put_times_of_result(struct gpw_json_writer *w, const char *path, struct gpw_error *err)
{
	static const char *const keys[] = { GPW_START_KEY, GPW_END_KEY, "duration" };
	cJSON *result;
	int rc = gpw_file_load_json(&result, gpw_on_disk(path), 0, err);

	for (size_t i = 0; rc == 0 && i < GPW_COUNT(keys); i++)
		if (gpw_json_number_at(result, keys[i]) > 0)
			gpw_json_put_copy(w, keys[i], gpw_json_get(result, keys[i]));
		else
			rc = gpw_fail(
				err, GPW_E_FORMAT, path, 0,
				"it has no %s above 0; use a client that records its start and end",
				keys[i]);
	cJSON_Delete(result);
	return rc;
}

static void put_times_of_running(struct gpw_json_writer *w)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	gpw_json_put_seconds(w, GPW_START_KEY, now.tv_sec * GPW_NS_PER_S + now.tv_nsec);
	gpw_json_put_null(w, GPW_END_KEY);
	gpw_json_put_null(w, "duration");
}

static int save_measurement(const struct measurement *m, bool is_completed, struct gpw_error *err)
{
	struct gpw_json_writer w = { 0 };

	gpw_json_open_object(&w, NULL);
	gpw_json_put_int(&w, "schema_version", 1);
	gpw_json_put_string(&w, "benchmark_type", "custom");
	gpw_json_put_string(&w, "result_path", m->result_from_root + 1);
	gpw_json_put_int(&w, "concurrency", m->concurrency);
	if (!is_completed) {
		put_times_of_running(&w);
	} else if (put_times_of_result(&w, m->result, err) < 0) {
		cJSON_Delete(gpw_json_finish(&w));
		return -1;
	}
	gpw_json_put_string(&w, "clock_source", "head_node_unix_clock");
	gpw_json_put_string(&w, "status", is_completed ? "completed" : "running");
	gpw_json_put_null(&w, "reason");
	return save(m->path, &w, err);
}

int gpw_save_measurement_window(const struct gpw_options *options, int64_t concurrency,
				bool is_completed, struct gpw_error *err)
{
	struct measurement m = { .concurrency = concurrency };
	int rc = find_places(&m, options, err);

	if (rc == 0 && is_completed && !options->bench_result)
		rc = save_formal_result(&m, options, err);
	if (rc == 0)
		rc = save_measurement(&m, is_completed, err);
	gpw_pool_free(&m.pool);
	return rc;
}

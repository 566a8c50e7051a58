/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From an operand to entries. Runs become results first, so that there is one way in. */
#include <limits.h>

#include "io/file.h"
#include "report/entries.h"
#include "run/batch.h"
#include "write/result_json.h"

struct loading {
	struct gpw_entries *entries;
	const char *source;
	size_t found; /* runs and results, with those that an earlier operand gave */
};

/* 1: the file or run at this real path is new. 0: an earlier operand gave it. */
static int admit_place(struct loading *l, const char *place, struct gpw_error *err)
{
	struct gpw_names *places = &l->entries->places;
	size_t known = places->list.n;
	size_t number = gpw_names_add(places, gpw_span_of(place));

	if (number == GPW_NO_NAME)
		return gpw_fail_memory(err);
	l->found += number < known;
	return number == known;
}

static const char *real_path(struct gpw_pool *pool, const char *path)
{
	char real[PATH_MAX];

	return realpath(path, real) ? gpw_pool_copy(pool, real) : path;
}

/* `within` leads from the source to a run, perhaps through an archive; NULL for a file. */
static int admit(struct loading *l, const char *within, struct gpw_error *err)
{
	struct gpw_pool pool = { 0 };
	const char *place = real_path(&pool, l->source);

	if (within)
		place = real_path(&pool, gpw_path_join(&pool, place, within));

	int rc = pool.failed ? gpw_fail_memory(err) : admit_place(l, place, err);

	gpw_pool_free(&pool);
	return rc;
}

/* Any number of results, one after another or in an array. */
static int read_results(struct loading *l, struct gpw_input *in, struct gpw_error *err)
{
	struct gpw_json_scanner s = { .in = in };
	int rc;

	while ((rc = gpw_json_next(&s, err)) > 0) {
		cJSON *json;

		if (s.token == GPW_JSON_CLOSE || (s.token == GPW_JSON_ARRAY && s.depth == 1))
			continue;
		rc = gpw_json_read(&json, &s, GPW_JSON_WHOLE, err);
		if (rc < 0 || (rc = gpw_entries_add(l->entries, json, l->source, err)) < 0)
			break;
		l->found++;
	}
	gpw_json_scanner_free(&s);
	return rc;
}

static void put_result(const void *context, struct gpw_buffer *out, const struct gpw_analysis *a)
{
	(void)context;
	gpw_put_result_json(out, &a->result, GPW_JSON_ONE_LINE);
}

static int take_run(void *context, const struct gpw_batch_run *run, struct gpw_error *err)
{
	struct gpw_input *in;
	int rc = admit(context, run->name, err);

	if (rc <= 0)
		return rc;
	rc = gpw_input_open_memory(&in, run->text, run->name, err);
	if (rc == 0)
		rc = read_results(context, in, err);
	gpw_input_close(in);
	return rc;
}

static int load_runs(struct loading *l, const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_batch batch = {
		.paths = &(struct gpw_strings){ &l->source, 1, 0 },
		.options = options,
		.put = put_result,
		.take = take_run,
		.context = l,
	};

	return gpw_batch_run(&batch, err);
}

/* 1: it is JSON, and is read by now. 0: it is something else. */
static int load_file(struct loading *l, bool only_results, struct gpw_error *err)
{
	struct gpw_input *in;
	int rc = gpw_input_open(&in, l->source, err);

	if (rc == 0)
		rc = gpw_input_want(in, 4096, err);
	if (rc >= 0) {
		struct gpw_span head = gpw_span_skip_space(gpw_input_held(in));
		rc = (!head.n || head.p[0] == '{' || head.p[0] == '[') &&
		     (!only_results || (gpw_span_holds_nocase(head, "\"power_valid\"") &&
					gpw_span_holds_nocase(head, "\"reasons\"")));
	}
	if (rc > 0) {
		int is_new = gpw_path_kind(l->source) == GPW_PATH_FILE ? admit(l, NULL, err) : 1;

		if (is_new < 0 || (is_new && read_results(l, in, err) < 0))
			rc = -1;
	}
	gpw_input_close(in);
	return rc;
}

static int load_result_files(struct loading *l, struct gpw_error *err)
{
	struct gpw_strings paths = { 0 };
	struct gpw_pool pool = { 0 };
	int rc = gpw_file_list(&paths, &pool, gpw_on_disk(l->source), err);

	for (size_t i = 0; rc >= 0 && i < paths.n; i++) {
		struct loading file = { l->entries, paths.v[i], 0 };

		if (gpw_path_kind(file.source) == GPW_PATH_FILE &&
		    strstr(gpw_path_name(file.source), ".json"))
			rc = load_file(&file, true, err);
		l->found += file.found;
	}
	free(paths.v);
	gpw_pool_free(&pool);
	return rc;
}

static int load_folder(struct loading *l, const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_error why_no_runs;

	if (load_runs(l, options, &why_no_runs) == 0)
		return 0;
	if (!l->found && why_no_runs.status != GPW_E_MEMORY) {
		if (load_result_files(l, err) < 0)
			return -1;
		if (l->found)
			return 0;
	}
	*err = why_no_runs;
	return -1;
}

int gpw_entries_load(struct gpw_entries *entries, const char *path,
		     const struct gpw_options *options, struct gpw_error *err)
{
	struct loading l = { entries, path, 0 };
	enum gpw_path_kind kind = gpw_path_kind(path);

	if (kind == GPW_PATH_FOLDER)
		return load_folder(&l, options, err);

	int rc = load_file(&l, false, err);

	if (rc == 0 && kind == GPW_PATH_FILE) {
		rc = load_runs(&l, options, err);
		if (rc < 0 && err->status == GPW_E_FORMAT && !l.found)
			return gpw_fail(
				err, GPW_E_FORMAT, path, 1,
				"this starts as neither JSON, zip nor tar; give what power-window "
				"wrote to standard output, with no text before it, or a run's "
				"folder");
		return rc;
	}
	if (rc >= 0 && !l.found)
		return gpw_fail(
			err, GPW_E_FORMAT, path, 0,
			"there is no result here; give what power-window wrote, or a run's folder");
	return GPW_MIN(rc, 0);
}

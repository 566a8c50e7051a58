/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From an operand to entries. Runs become results first, so that there is one way in. */
#include <limits.h>
#include <math.h>

#include "discover/sniff.h"
#include "discover/walk.h"
#include "io/file.h"
#include "report/entries.h"
#include "run/batch.h"
#include "write/result_json.h"

/* With its keys sorted, a result has its curves and findings before its verdict. */
#define HEAD_BYTES ((size_t)4 << 20)

enum {
	STORED_OTHER,
	STORED_RESULTS,
	STORED_LOST /* named as JSON, and is empty, cut or no JSON */
};

struct loading {
	struct gpw_entries *entries;
	const struct gpw_entries_request *request;
	const char *source;
	size_t found; /* runs and results, with those that an earlier operand gave */
	size_t runs;  /* the same, without what stands in for something unreadable */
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

static int read_text(struct loading *l, struct gpw_span text, const char *name,
		     struct gpw_error *err)
{
	struct gpw_input *in;
	int rc = gpw_input_open_memory(&in, text, name, err);

	if (rc == 0)
		rc = read_results(l, in, err);
	gpw_input_close(in);
	return rc;
}

static int take_run(void *context, const struct gpw_batch_run *run, struct gpw_error *err)
{
	struct loading *l = context;
	int rc = admit(l, run->name, err);

	l->runs += !run->is_unread;
	return rc <= 0 ? rc : read_text(l, run->text, run->name, err);
}

/* The operand is a log, or the one run whose files the options name. */
static int load_one_run(struct loading *l, struct gpw_error *err)
{
	const struct gpw_options *options = l->request->options;
	const struct gpw_result *result;
	struct gpw_buffer text = { 0 };
	struct gpw_analysis *a;

	if (l->request->follows_run && (options->bench_result || options->traces.n))
		return gpw_fail(
			err, GPW_E_USAGE, l->source, 0,
			"--bench-result and --trace are of one run, and each operand here is "
			"a run; give --match and patterns, or give one run's logs to power-window");

	int rc = admit(l, NULL, err);

	if (rc <= 0)
		return rc;
	rc = gpw_analysis_open(&a, &l->source, 1, options, err);
	while (rc >= 0 && (rc = gpw_analysis_next(a, &result, err)) > 0)
		put_result(NULL, &text, a);
	if (rc == 0)
		rc = text.failed ? gpw_fail_memory(err)
				 : read_text(l, gpw_buffer_span(&text), l->source, err);
	l->runs += rc == 0;
	gpw_analysis_close(a);
	gpw_buffer_free(&text);
	return rc;
}

static int stop_at_run(void *context, const struct gpw_found_run *run, struct gpw_error *err)
{
	*(bool *)context = !run->failure;
	return run->failure ? 0 : gpw_fail_usage(err, "a run was found");
}

/* 1: it has no run, and so may be a folder of stored results. */
static int has_no_run(const struct loading *l, struct gpw_error *err)
{
	const char *source = l->source;
	bool found = false;

	if (gpw_path_kind(source) != GPW_PATH_FOLDER)
		return 0;
	if (gpw_walk(&(struct gpw_strings){ &source, 1, 0 }, l->request->options, stop_at_run,
		     &found, err) < 0 &&
	    !found)
		return -1;
	return !found;
}

static int load_runs(struct loading *l, struct gpw_error *err)
{
	const struct gpw_options *options = l->request->options;

	/* In a batch, one run's files would lend their window or counts to every other. */
	if (!l->request->match && (options->bench_result || options->traces.n)) {
		int rc = has_no_run(l, err);

		if (rc <= 0)
			return rc < 0 ? -1 : load_one_run(l, err);
	}

	struct gpw_batch batch = {
		.paths = &(struct gpw_strings){ &l->source, 1, 0 },
		.match = l->request->match,
		.options = options,
		.workers = l->request->workers,
		.put = put_result,
		.take = take_run,
		.context = l,
	};

	return gpw_batch_run(&batch, err);
}

static bool starts_as_json(struct gpw_span head)
{
	head = gpw_span_skip_space(head);
	return !head.n || head.p[0] == '{' || head.p[0] == '[';
}

/* 1: it is JSON, and is read by now. 0: it is something else. */
static int load_file(struct loading *l, struct gpw_error *err)
{
	struct gpw_input *in;
	int rc = gpw_input_open(&in, l->source, err);

	if (rc == 0)
		rc = gpw_input_want(in, 4096, err);
	if (rc >= 0)
		rc = starts_as_json(gpw_input_held(in));
	if (rc > 0) {
		int is_new = gpw_path_kind(l->source) == GPW_PATH_FILE ? admit(l, NULL, err) : 1;

		if (is_new < 0 || (is_new && read_results(l, in, err) < 0))
			rc = -1;
	}
	gpw_input_close(in);
	return rc;
}

static bool is_named_as_json(const char *path)
{
	struct gpw_span name = gpw_path_bare_name(path);

	return gpw_span_ends_nocase(name, ".json") || gpw_span_ends_nocase(name, ".jsonl") ||
	       gpw_span_ends_nocase(name, ".ndjson");
}

static int check_json(struct gpw_input *in, struct gpw_error *err)
{
	struct gpw_json_scanner s = { .in = in };
	int rc;

	while ((rc = gpw_json_next(&s, err)) > 0)
		continue;
	gpw_json_scanner_free(&s);
	return rc;
}

/* For a file that is named as JSON and shows no result's keys. Fails unless it is other JSON. */
static int check_other_json(struct gpw_input *in, struct gpw_error *err)
{
	struct gpw_span head = gpw_span_skip_space(gpw_input_held(in));

	if (!head.n)
		return gpw_fail(err, GPW_E_DAMAGED, in->name, 0, "the file is empty");
	return in->ended || !starts_as_json(head) ? check_json(in, err) : 0;
}

/* What a file in a folder holds. After STORED_LOST or -1, err has the cause. */
static int look_at(const char *path, struct gpw_error *err)
{
	bool is_named = is_named_as_json(path);
	struct gpw_input *in = NULL;

	/* The shell makes the file of "> folder/feed.json" before the folder is read. */
	if (gpw_path_is_same(path, "/dev/stdout"))
		return STORED_OTHER;
	if (gpw_input_open(&in, path, err) < 0 ||
	    gpw_input_want(in, is_named ? HEAD_BYTES : 4096, err) < 0) {
		gpw_input_close(in);
		return is_named || err->status == GPW_E_MEMORY ? -1 : STORED_OTHER;
	}

	struct gpw_span head = gpw_input_held(in);
	int kind = STORED_OTHER;

	if (starts_as_json(head) && memmem(head.p, head.n, "\"power_valid\"", 13) &&
	    memmem(head.p, head.n, "\"reasons\"", 9))
		kind = STORED_RESULTS;
	else if (is_named && check_other_json(in, err) < 0)
		kind = err->status == GPW_E_MEMORY ? -1 : STORED_LOST;
	gpw_input_close(in);
	return kind;
}

/* As an invalid result, so that it has a row in every report and keeps its place in a pairing. */
static int add_lost_file(struct loading *l, const struct gpw_options *options,
			 struct gpw_error *err)
{
	struct gpw_error cause = *err;
	struct gpw_buffer text = { 0 };
	struct gpw_analysis *a = NULL;
	int rc = admit(l, NULL, err);

	if (rc <= 0)
		return rc;
	cause.text[strcspn(cause.text, ";")] = '\0';
	rc = gpw_analysis_from_finding(&a, GPW_CODE_result_unreadable, &cause, options, err);
	if (rc == 0) {
		a->window.run = gpw_path_name(l->source);
		put_result(NULL, &text, a);
		rc = text.failed ? gpw_fail_memory(err)
				 : read_text(l, gpw_buffer_span(&text), l->source, err);
	}
	gpw_analysis_close(a);
	gpw_buffer_free(&text);
	return rc;
}

/* Counts the results in l->runs. If there is a lost file, *why_none tells of the first. */
static int load_result_files(struct loading *l, const struct gpw_options *options,
			     struct gpw_error *why_none, struct gpw_error *err)
{
	struct gpw_strings paths = { 0 };
	struct gpw_pool pool = { 0 };
	bool has_lost = false;
	int rc = gpw_file_list(&paths, &pool, gpw_on_disk(l->source), err);

	for (size_t i = 0; rc >= 0 && i < paths.n; i++) {
		struct loading file = { .entries = l->entries, .source = paths.v[i] };

		if (!gpw_file_exists(gpw_on_disk(file.source)) ||
		    !(is_named_as_json(file.source) || strstr(gpw_path_name(file.source), ".json")))
			continue;
		rc = look_at(file.source, err);
		if (rc == STORED_RESULTS) {
			rc = load_file(&file, err);
			l->runs += file.found;
		} else if (rc == STORED_LOST) {
			if (!has_lost && !l->request->match)
				gpw_error_set(why_none, err->status, err->source, err->line,
					      "its folder has no result, and %.*s; run "
					      "power-window for it again",
					      (int)strcspn(err->text, ";"), err->text);
			has_lost = true;
			rc = add_lost_file(&file, options, err);
		}
	}
	free(paths.v);
	gpw_pool_free(&pool);
	return rc;
}

static int load_folder(struct loading *l, const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_error why_none = { 0 };
	int rc = load_runs(l, &why_none);

	/* A dead link or a bad archive does not make it a folder of runs. */
	if (!l->runs &&
	    (rc == 0 || (why_none.status != GPW_E_MEMORY && why_none.status != GPW_E_USAGE))) {
		if (load_result_files(l, options, &why_none, err) < 0)
			return -1;
		if (l->runs)
			return 0;
	}
	if (rc < 0)
		*err = why_none;
	return rc;
}

static bool may_take_log(const struct loading *l)
{
	const struct gpw_options *o = l->request->options;

	return !l->request->match &&
	       (o->bench_result || o->start || o->end || o->window || o->windows) &&
	       gpw_path_kind(l->source) == GPW_PATH_FILE &&
	       !gpw_file_is_archive(gpw_on_disk(l->source));
}

/* 1: it is a log, though it may start as JSON does. */
static int is_log(const struct loading *l, struct gpw_error *err)
{
	struct gpw_sniffed sniffed;
	int kind = look_at(l->source, err);

	if (kind < 0 || kind == STORED_RESULTS)
		return GPW_MIN(kind, 0);
	if (gpw_sniff(&sniffed, gpw_on_disk(l->source), l->request->options, err) < 0)
		return -1;
	return sniffed.kind == GPW_FILE_LOG;
}

int gpw_entries_load(struct gpw_entries *entries, const char *path,
		     const struct gpw_entries_request *request, struct gpw_error *err)
{
	struct loading l = { .entries = entries, .request = request, .source = path };
	enum gpw_path_kind kind = gpw_path_kind(path);

	entries->is_filtered |= request->match != NULL;
	if (kind == GPW_PATH_FOLDER)
		return load_folder(&l, request->options, err);

	bool takes_log = may_take_log(&l);
	int rc = takes_log ? is_log(&l, err) : 0;

	if (rc != 0)
		return rc < 0 ? -1 : load_one_run(&l, err);
	rc = load_file(&l, err);
	/* A log that is too damaged to be told by its bytes gets its verdict too. */
	if (rc == 0 && takes_log)
		return load_one_run(&l, err);
	if (rc == 0 && kind == GPW_PATH_FILE) {
		rc = load_runs(&l, err);
		if (rc < 0 && err->status == GPW_E_FORMAT && !l.found)
			return gpw_fail(
				err, GPW_E_FORMAT, path, 1,
				"this starts as neither JSON, zip nor tar; give what power-window "
				"wrote to standard output, with no text before it, or a run's "
				"folder, or a log and its window");
		return rc;
	}
	if (rc >= 0 && !l.found)
		return gpw_fail(
			err, GPW_E_FORMAT, path, 0,
			"there is no result here; give what power-window wrote, or a run's folder");
	return GPW_MIN(rc, 0);
}

size_t gpw_entry_add_fingerprint(struct gpw_names *set, const struct gpw_entry *e)
{
	double figures[] = {
		gpw_json_number_at(e->json, "benchmark_window.start_time_unix"),
		gpw_json_number_at(e->json, "benchmark_window.integration_duration_s"),
		gpw_entry_metric(e, "total_gpu_energy_j"),
	};

	/* Two NANs need not have the same bytes. */
	for (size_t i = 0; i < GPW_COUNT(figures); i++)
		figures[i] = isnan(figures[i]) ? -1 : figures[i];
	return gpw_names_add(set, (struct gpw_span){ (const char *)figures, sizeof figures });
}

struct search {
	struct gpw_entries *entries;
	const char *root;
	struct gpw_strings *unread;
	struct gpw_names fingerprints; /* the first `loaded` are the entries' */
	size_t loaded;
	struct gpw_names folders_seen;
	struct gpw_strings pending; /* a stack */
	struct gpw_pool pool;
};

/* 1: the file has a result that is not loaded, or is too damaged to tell. */
static int holds_more(struct search *s, const char *path, struct gpw_error *err)
{
	struct gpw_entries stored = { 0 };
	int kind = look_at(path, err);
	int rc = kind == STORED_RESULTS
			 ? load_file(&(struct loading){ .entries = &stored, .source = path }, err)
			 : GPW_MIN(kind, 0);
	bool more = rc < 0 || kind == STORED_LOST;

	gpw_each (e, &stored) {
		size_t number = gpw_entry_add_fingerprint(&s->fingerprints, e);

		s->pool.failed |= number == GPW_NO_NAME;
		more |= number >= s->loaded;
	}
	gpw_entries_free(&stored);
	return rc < 0 && err->status == GPW_E_MEMORY ? -1 : more;
}

/* A folder that cannot be listed is an invalid result already. */
static int search_folder(struct search *s, const char *path, struct gpw_error *err)
{
	struct gpw_strings paths = { 0 };
	int rc = gpw_file_set_add(&s->folders_seen, path, err);

	if (rc == 0 && gpw_file_list(&paths, &s->pool, gpw_on_disk(path), err) < 0)
		rc = err->status == GPW_E_MEMORY ? -1 : 0;
	for (size_t i = paths.n; i > 0; i--)
		s->pool.failed |= !gpw_append(&s->pending, paths.v[i - 1]);
	free(paths.v);
	return GPW_MIN(rc, 0);
}

static int search_entry(struct search *s, const char *path, struct gpw_error *err)
{
	enum gpw_path_kind kind = gpw_path_kind(path);
	char real[PATH_MAX];

	/* A run's folder is not searched: what is stored there is of that run. */
	if (!realpath(path, real) ||
	    gpw_names_find(&s->entries->places, gpw_span_of(real)) != GPW_NO_NAME)
		return 0;
	if (kind == GPW_PATH_FOLDER)
		return path != s->root && gpw_walk_may_reach(real, path)
			       ? 0
			       : search_folder(s, path, err);

	int rc = kind == GPW_PATH_FILE ? holds_more(s, path, err) : 0;

	if (rc > 0 && !gpw_append(s->unread, gpw_pool_copy(&s->entries->pool, path)))
		return gpw_fail_memory(err);
	return GPW_MIN(rc, 0);
}

int gpw_entries_find_unread(struct gpw_entries *entries, const char *path,
			    struct gpw_strings *unread, struct gpw_error *err)
{
	struct search s = { .entries = entries, .root = path, .unread = unread };

	if (entries->is_filtered || gpw_path_kind(path) != GPW_PATH_FOLDER)
		return 0;
	gpw_each (e, entries)
		s.pool.failed |= gpw_entry_add_fingerprint(&s.fingerprints, e) == GPW_NO_NAME;
	s.loaded = s.fingerprints.list.n;

	int rc = search_entry(&s, path, err);

	while (rc == 0 && s.pending.n)
		rc = search_entry(&s, s.pending.v[--s.pending.n], err);
	if (rc == 0 && (s.pool.failed || entries->pool.failed))
		rc = gpw_fail_memory(err);
	gpw_names_free(&s.fingerprints);
	gpw_names_free(&s.folders_seen);
	free(s.pending.v);
	gpw_pool_free(&s.pool);
	return rc;
}

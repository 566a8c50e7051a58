/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "trace/sources.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "io/archive.h"
#include "trace/unread.h"

#define MOST_NESTING 2
#define MOST_UNNAMED_ARCHIVE_BYTES ((off_t)256 << 20)

/* How rocprofv3 ends the stem of a file that holds events. */
static const char *const kinds[] = { "kernel_trace", "marker_api_trace", "regions_trace",
				     "results" };

struct walk {
	struct gpw_trace_sources *sources;
	struct gpw_findings *findings;
	const struct gpw_tree *tree; /* of the paths that are pending */
	size_t root_bytes;
	struct gpw_strings pending; /* a stack */
	int nesting;		    /* archives that the walk has entered */
	struct gpw_error refusal;   /* of the first look-alike */
	struct gpw_strings traces;
	struct gpw_unread_files unread;
};

struct gpw_span gpw_trace_prefix(const char *path)
{
	struct gpw_span stem = gpw_path_stem(path);

	for (size_t i = 0; i < GPW_COUNT(kinds); i++)
		if (gpw_span_ends_nocase(stem, kinds[i]))
			return (struct gpw_span){ stem.p, stem.n - strlen(kinds[i]) };
	return stem;
}

/* GPU Goblin copies trace_kernel_trace.csv to trace.csv, whose prefix lacks the underscore. */
const char *gpw_trace_sibling(struct gpw_pool *pool, const struct gpw_trace_source *source,
			      const char *name)
{
	const char *path = source->path;
	struct gpw_span prefix = gpw_trace_prefix(path);
	bool is_whole_stem = prefix.n == gpw_path_stem(path).n;
	const char *sibling = gpw_pool_printf(pool, "%.*s%s%s", (int)prefix.n, prefix.p,
					      is_whole_stem ? "_" : "", name);

	if (source->is_pipe || !strchr(name, '.'))
		return NULL;
	return gpw_file_sibling(pool, gpw_trace_source_file(source, sibling), strchr(name, '.'));
}

static int backwards(const void *a, const void *b)
{
	return gpw_natural_order(*(const char *const *)b, *(const char *const *)a);
}

/* Appends the paths in a folder, last first. The folder is empty or ends in a slash. */
static int list_folder(struct gpw_strings *paths, const struct gpw_tree *tree,
		       struct gpw_span folder, struct gpw_pool *pool, struct gpw_error *err)
{
	struct gpw_strings names = { 0 };
	int rc = gpw_file_list_names(
		&names, pool,
		(struct gpw_file){ tree, folder.n ? gpw_path_tidy(pool, gpw_pool_span(pool, folder))
						  : "." },
		err);

	gpw_sort(&names, backwards);
	gpw_each (name, &names)
		pool->failed |= !gpw_append(
			paths, gpw_pool_printf(pool, "%.*s%s", (int)folder.n, folder.p, *name));
	free((void *)names.v);
	return rc == 0 && pool->failed ? gpw_fail_memory(err) : rc;
}

/* rocprofv3 names its files PID_KIND unless told otherwise, and power-record has it write
 * trace_PID_KIND. */
static const char *pid_in_name(struct gpw_pool *pool, const char *path)
{
	struct gpw_span prefix = gpw_span_from(gpw_trace_prefix(path), gpw_path_folder(path).n);

	if (!gpw_span_ends_nocase(prefix, "_"))
		return "";
	prefix.n--;
	prefix = gpw_span_from(prefix,
			       gpw_span_starts_nocase(prefix, "trace_") ? strlen("trace_") : 0);
	return gpw_span_is_digits(prefix) ? gpw_pool_span(pool, prefix) : "";
}

static int add_source(struct gpw_trace_sources *sources, struct gpw_trace_source source,
		      struct gpw_error *err)
{
	int seen = gpw_file_set_add(&sources->seen, source.path, err);

	if (seen != 0)
		return GPW_MIN(seen, 0);
	source.is_pipe = gpw_path_kind(source.path) == GPW_PATH_OTHER;
	source.host = "";
	source.pid = pid_in_name(&sources->pool, source.path);
	return gpw_append(sources, source) && !sources->pool.failed ? 0 : gpw_fail_memory(err);
}

/* To pass over such a file would give a shorter trace. Its checksum or journal is not one. */
static bool is_named_as_trace(struct gpw_pool *pool, const char *path, struct gpw_span name)
{
	static const char *const endings[] = { "kernel_trace.csv",  "marker_api_trace.csv",
					       "regions_trace.csv", "_results.db",
					       ".pftrace",	    ".pt.trace.json" };

	for (size_t i = 0; i < GPW_COUNT(endings); i++)
		if (gpw_span_ends_nocase(name, endings[i]))
			return true;
	/* Benchmarks call their files results.json too, but not after a process. */
	return (gpw_span_ends_nocase(name, "_results.json") && *pid_in_name(pool, path)) ||
	       (gpw_span_holds_nocase(name, "perfetto-trace") &&
		gpw_span_ends_nocase(name, ".proto"));
}

static int note_unread(struct walk *w, struct gpw_unread_file file, struct gpw_error *err)
{
	struct gpw_pool *pool = &w->sources->pool;

	/* The remedy is for one who named the file. */
	file.cause = gpw_pool_span(pool, (struct gpw_span){ file.cause, strcspn(file.cause, ";") });
	file.is_named_as_trace = is_named_as_trace(pool, file.path, gpw_path_bare_name(file.path));
	return gpw_append(&w->unread, file) && !pool->failed ? 0 : gpw_fail_memory(err);
}

/* Logs, statistics and the like are what a folder is expected to hold, and pass without a word. */
static int pass_over(struct walk *w, const struct gpw_trace_file *file, const char *path,
		     struct gpw_error *err)
{
	bool is_unknown = !file->form && err->status != GPW_E_MEMORY && err->status != GPW_E_IO;
	bool is_look_alike = file->form && file->form->refusal;
	struct gpw_unread_file unread = { .path = path, .cause = err->text };

	if (is_named_as_trace(&w->sources->pool, path, gpw_path_unpacked_name(path)) ||
	    !(is_unknown || is_look_alike || err->status == GPW_E_FORMAT))
		return -1;
	/* Without an input, it is packed in a way that is not read. */
	if ((file->form || !file->in) && err->status == GPW_E_FORMAT && !w->refusal.status)
		w->refusal = *err;
	if (is_look_alike)
		return 0;
	if (file->form) {
		err->text[strcspn(err->text, ";")] = '\0';
		gpw_findings_add_error(w->findings, GPW_CODE_trace_file_skipped, err);
		return 0;
	}
	if (file->in && err->status == GPW_E_FORMAT && gpw_input_held(file->in).n &&
	    (gpw_archive_is_named(path) ||
	     gpw_path_bare_name(path).n < gpw_path_unpacked_name(path).n)) {
		unread.cause = "it is an archive, or is packed in a way that is not read";
		unread.is_opaque = true;
	} else {
		unread.is_opaque = !file->in || err->status == GPW_E_DAMAGED;
		unread.is_empty = file->in && !gpw_input_held(file->in).n;
	}
	return note_unread(w, unread, err);
}

static int visit_all(struct walk *w, const char *folder, struct gpw_error *err);

static int open_archive(struct gpw_trace_sources *sources, struct gpw_file *place,
			struct gpw_error *err)
{
	struct gpw_archive **archive = gpw_push(&sources->archives);

	place->path = gpw_path_tidy(&sources->pool, place->path);
	if (!archive || sources->pool.failed)
		return gpw_fail_memory(err);
	if (gpw_archive_open(archive, *place, err) < 0)
		return -1;
	place->tree = gpw_archive_tree(*archive);
	return 0;
}

/* A run's folder may hold a model's weights in a tar, which would all be unpacked. */
static bool is_worth_opening(const struct walk *w, const char *path)
{
	struct stat st;

	return w->nesting < MOST_NESTING && gpw_archive_is_named(path) &&
	       (w->tree || (stat(path, &st) == 0 && st.st_size <= MOST_UNNAMED_ARCHIVE_BYTES) ||
		gpw_span_holds_any(gpw_span_of(gpw_path_name(path)), "trace prof"));
}

static int visit_archive(struct walk *w, const char *path, struct gpw_error *err)
{
	struct gpw_file place = { w->tree, path };
	struct walk outer = *w;

	if (open_archive(w->sources, &place, err) < 0)
		return gpw_failure_is_system(err)
			       ? -1
			       : note_unread(w,
					     (struct gpw_unread_file){ .path = path,
								       .cause = err->text,
								       .is_opaque = true },
					     err);
	w->tree = place.tree;
	w->pending = (struct gpw_strings){ 0 };
	w->nesting++;

	int rc = visit_all(w, gpw_pool_printf(&w->sources->pool, "%s/", place.path), err);

	w->tree = outer.tree;
	w->pending = outer.pending;
	w->nesting--;
	return rc;
}

static int visit_file(struct walk *w, const char *path, struct gpw_error *err)
{
	if (is_worth_opening(w, path))
		return visit_archive(w, path, err);

	struct gpw_trace_source source = { w->tree, path, .root_bytes = w->root_bytes,
					   .in_folder = true };
	struct gpw_findings ignored = { 0 };
	struct gpw_trace_file file;
	int rc = gpw_trace_file_open(&file, (struct gpw_file){ w->tree, path }, &ignored, err);

	source.form = file.form;
	w->sources->pool.failed |= rc == 0 && !gpw_append(&w->traces, path);
	rc = rc == 0 ? add_source(w->sources, source, err) : pass_over(w, &file, path, err);
	gpw_trace_file_close(&file);
	gpw_findings_free(&ignored);
	return rc;
}

/* True if the walk gets to the link's target under its own name, or it holds the walk's root. */
static bool leads_back(const struct walk *w, const char *link)
{
	char root[PATH_MAX];
	char target[PATH_MAX];

	snprintf(target, sizeof target, "%.*s", (int)w->root_bytes, link);
	if (!realpath(target, root) || !realpath(link, target))
		return false;

	size_t n = GPW_MIN(strlen(root), strlen(target));
	const char *rest = root[n] ? root + n : target + n;

	return strncmp(root, target, n) == 0 && (n == 1 || !*rest || *rest == '/') &&
	       !strstr(target + n, "/.");
}

/* A link to a folder is not followed: it may loop, and Ray's session_latest repeats a session. */
static int visit(struct walk *w, const char *path, struct gpw_error *err)
{
	struct gpw_pool *pool = &w->sources->pool;
	struct gpw_file place = { w->tree, path };
	enum gpw_path_kind kind = gpw_file_type(place);
	struct stat st;

	if (kind == GPW_PATH_FOLDER && (w->tree || (lstat(path, &st) == 0 && S_ISDIR(st.st_mode))))
		return list_folder(&w->pending, w->tree,
				   gpw_span_of(gpw_pool_printf(pool, "%s/", path)), pool, err);

	struct gpw_unread_file link = { path, "a link to a folder is not followed",
					.is_opaque = true };

	if (kind == GPW_PATH_FOLDER)
		return leads_back(w, path) ? 0 : note_unread(w, link, err);
	if (kind == GPW_PATH_OTHER)
		return 0;
	if (kind != GPW_PATH_ABSENT || is_named_as_trace(pool, path, gpw_path_unpacked_name(path)))
		return visit_file(w, path, err);
	link.cause = err->text;
	return gpw_file_check_absent(place, err) == 0 ? 0 : note_unread(w, link, err);
}

/* The folder ends in a slash. */
static int visit_all(struct walk *w, const char *folder, struct gpw_error *err)
{
	int rc = list_folder(&w->pending, w->tree, gpw_span_of(folder), &w->sources->pool, err);

	while (rc == 0 && w->pending.n)
		rc = visit(w, w->pending.v[--w->pending.n], err);
	free((void *)w->pending.v);
	return rc;
}

static int add_folder(struct gpw_trace_sources *sources, struct gpw_file place,
		      struct gpw_findings *findings, struct gpw_error *err)
{
	const char *path = place.path;
	const char *root = gpw_pool_printf(&sources->pool, "%s%s", path,
					   gpw_span_ends_nocase(gpw_span_of(path), "/") ? "" : "/");
	struct walk w = { sources, findings, place.tree, .root_bytes = strlen(root) };
	int rc = visit_all(&w, root, err);

	if (rc == 0)
		gpw_unread_files_report(&w.unread, &w.traces, findings);
	free((void *)w.traces.v);
	free(w.unread.v);
	if (rc == 0 && gpw_findings_failed(findings))
		return gpw_fail_memory(err);
	if (rc < 0 || w.traces.n)
		return rc;
	if (w.refusal.status)
		return gpw_fail(err, GPW_E_FORMAT, w.refusal.source, w.refusal.line,
				"its folder has no kernel trace, and %s", w.refusal.text);
	return gpw_fail(err, GPW_E_FORMAT, path, 0,
			"this folder has no kernel trace; check that the program used a GPU, and "
			"that the profiler ran to its end");
}

int gpw_trace_sources_add(struct gpw_trace_sources *sources, struct gpw_file place,
			  struct gpw_findings *findings, struct gpw_error *err)
{
	struct gpw_trace_source source = { place.tree, place.path,
					   .root_bytes = gpw_path_folder(place.path).n };

	if (gpw_file_type(place) != GPW_PATH_FOLDER && gpw_file_is_archive(place) &&
	    open_archive(sources, &place, err) < 0)
		return -1;
	if (gpw_file_type(place) == GPW_PATH_FOLDER)
		return add_folder(sources, place, findings, err);
	return add_source(sources, source, err);
}

bool gpw_is_profilers_file(const char *path)
{
	struct gpw_findings ignored = { 0 };
	struct gpw_trace_file file = { 0 };
	struct gpw_error err;
	bool is_trace = gpw_path_kind(path) == GPW_PATH_FILE &&
			gpw_trace_file_open(&file, gpw_on_disk(path), &ignored, &err) == 0 &&
			file.form != &gpw_trace_kernels_csv;

	gpw_trace_file_close(&file);
	gpw_findings_free(&ignored);
	return is_trace;
}

static struct gpw_span folder_name(const char *path)
{
	struct gpw_span folder = gpw_path_folder(path);
	size_t start;

	while (gpw_span_ends_nocase(folder, "/"))
		folder.n--;
	for (start = folder.n; start && folder.p[start - 1] != '/';)
		start--;
	return gpw_span_from(folder, start);
}

/* pmc_N is a pass of a counter run, and launchers give each process a folder. */
static bool may_be_host(struct gpw_span folder)
{
	static const char *const numbered[] = { "pmc_", "rank", "rank_", "rank-",
						"worker_process_" };

	for (size_t i = 0; i < GPW_COUNT(numbered); i++)
		if (gpw_span_starts_nocase(folder, numbered[i]) &&
		    gpw_span_is_digits(gpw_span_from(folder, strlen(numbered[i]))))
			return false;
	return !gpw_span_starts_nocase(folder, ".") &&
	       !gpw_span_holds_any(folder, ".tar .tgz .zip");
}

/* rocprofv3 writes HOST/PID_KIND. One folder alone may be called anything. */
void gpw_trace_sources_name_hosts(struct gpw_trace_sources *sources)
{
	struct gpw_span previous = { 0 };
	bool several = false;

	gpw_each (source, sources) {
		if (!*source->pid || gpw_trace_source_is_copy(source))
			continue;
		several |= previous.p && !gpw_span_equal(previous, folder_name(source->path));
		previous = folder_name(source->path);
	}
	gpw_each (source, sources) {
		struct gpw_span name = folder_name(source->path);

		source->host = several && *source->pid && may_be_host(name)
				       ? gpw_pool_span(&sources->pool, name)
				       : "";
	}
}

void gpw_trace_sources_free(struct gpw_trace_sources *sources)
{
	gpw_each (archive, &sources->archives)
		gpw_archive_release(*archive);
	free((void *)sources->archives.v);
	free(sources->v);
	gpw_names_free(&sources->seen);
	gpw_pool_free(&sources->pool);
}

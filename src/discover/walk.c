/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Walks folders and archives, and reports each run once. */
#include "discover/walk.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/limits.h"
#include "discover/folder.h"
#include "discover/sniff.h"

/* The walk recurses, and an archive may hold folders thousands deep. */
#define MOST_DEPTH 256

struct walk {
	const struct gpw_options *options;
	int (*visit)(void *context, const struct gpw_found_run *run, struct gpw_error *err);
	void *context;
	const struct gpw_pattern *pattern; /* or NULL */
	struct gpw_mounts *mounts;	   /* with a pattern */
	const char *root;
	bool is_only_root;
	/* The real paths of the roots, and of the links followed out of them. */
	struct gpw_names entrances;
	struct gpw_error failure; /* here, to keep the frames of a deep walk small */
};

struct place {
	struct gpw_archive *archive;
	const char *path;
	int depth;	    /* folders around it, from its root */
	int nesting;	    /* archives around it */
	double from, share; /* its stretch of the progress */
	bool in_run;	    /* its folder is a run, which accounts for its own entries */
};

static int walk_entry(struct walk *w, struct place at, struct gpw_error *err);
static int match_folder(struct walk *w, struct place at, struct gpw_error *err);

static struct gpw_file file_at(struct place at)
{
	return (struct gpw_file){ gpw_archive_tree(at.archive), at.path };
}

static const char *from_root(const struct walk *w, const char *path)
{
	if (strcmp(w->root, ".") == 0)
		return path;
	path += strlen(w->root);
	return *path ? path + (*path == '/') : ".";
}

static struct gpw_found_run run_at(const struct walk *w, struct place at)
{
	return (struct gpw_found_run){ .archive = at.archive,
				       .root = w->root,
				       .path = at.path,
				       .name = w->is_only_root ? from_root(w, at.path) : at.path,
				       .progress = at.from + at.share };
}

static int visit_failure(struct walk *w, struct place at, bool is_archive, struct gpw_error *err)
{
	struct gpw_found_run run = run_at(w, at);

	if (w->failure.status == GPW_E_MEMORY)
		return gpw_fail_memory(err);
	run.failure = &w->failure;
	run.is_bad_archive = is_archive;
	return w->visit(w->context, &run, err);
}

static bool is_among(const struct gpw_strings *paths, const char *path)
{
	gpw_each (other, paths)
		if (strcmp(*other, path) == 0)
			return true;
	return false;
}

static int walk_entries(struct walk *w, struct place at, const struct gpw_strings *entries,
			const struct gpw_strings *parts, struct gpw_error *err)
{
	at.depth++;
	at.share /= (double)GPW_MAX(entries->n, 1);
	gpw_each (path, entries) {
		at.path = *path;
		if (!is_among(parts, *path) && walk_entry(w, at, err) < 0)
			return -1;
		at.from += at.share;
	}
	return 0;
}

static int walk_folder(struct walk *w, struct place at, struct gpw_error *err)
{
	struct gpw_found_run run = run_at(w, at);
	struct gpw_folder folder = { 0 };
	struct gpw_strings entries = { 0 };
	struct gpw_pool pool = { 0 };
	int rc = 0;

	if (gpw_file_list(&entries, &pool, file_at(at), &w->failure) < 0 ||
	    gpw_folder_scan(&folder, file_at(at), true, w->options, &w->failure) < 0)
		rc = visit_failure(w, at, false, err);
	else if (folder.is_run)
		rc = w->visit(w->context, &run, err);
	at.in_run = folder.is_run;
	if (rc == 0)
		rc = walk_entries(w, at, &entries, &folder.parts, err);
	gpw_folder_free(&folder);
	gpw_pool_free(&pool);
	free(entries.v);
	return rc;
}

static int walk_archive(struct walk *w, struct place at, struct gpw_error *err)
{
	struct place inside = at;

	if (++inside.nesting > GPW_MAX_NESTING) {
		gpw_error_set(&w->failure, GPW_E_LIMIT, at.path, 0,
			      "archives are nested more than %d deep, which is the limit; unpack "
			      "the outer one first",
			      GPW_MAX_NESTING);
		return visit_failure(w, at, true, err);
	}
	if (gpw_archive_open(&inside.archive, file_at(at), &w->failure) < 0) {
		/* A root that is not even named as an archive is the command's fault. */
		if (w->failure.status != GPW_E_FORMAT || at.depth || gpw_archive_is_named(at.path))
			return visit_failure(w, at, true, err);
		*err = w->failure;
		return -1;
	}

	int rc = w->mounts ? gpw_mounts_add(w->mounts, at.path, inside.archive, err) : 0;

	if (rc == 0)
		rc = w->pattern ? match_folder(w, inside, err) : walk_folder(w, inside, err);
	gpw_archive_release(inside.archive);
	return rc;
}

static bool is_entrance(const struct walk *w, struct gpw_span real)
{
	return gpw_names_find(&w->entrances, real) != GPW_NO_NAME;
}

/* True if the walk gets to this real path from some entrance, which it never does if hidden. */
static bool is_reached(const struct walk *w, struct gpw_span real)
{
	while (!is_entrance(w, real)) {
		const char *slash = memrchr(real.p, '/', real.n);

		if (!slash || slash[1] == '.')
			return false;
		real.n = (size_t)(slash - real.p);
	}
	return true;
}

/* 1: it is new to the walk. A path without a real one is left to fail where it is opened. */
static int enter(struct walk *w, const char *path, struct gpw_error *err)
{
	char real[PATH_MAX];

	if (!realpath(path, real))
		return 1;
	/* A pattern finds other things under a root than under the one that holds it. */
	if (w->pattern ? is_entrance(w, gpw_span_of(real)) : is_reached(w, gpw_span_of(real)))
		return 0;
	return gpw_names_intern(&w->entrances, gpw_span_of(real)) ? 1 : gpw_fail_memory(err);
}

/* 1: walk it. Each folder and archive is walked once, however many links lead to it. */
static int admit(struct walk *w, const char *path, struct gpw_error *err)
{
	char real[PATH_MAX];
	struct stat st;

	if (lstat(path, &st) < 0 || !realpath(path, real))
		return 1;
	if (!S_ISLNK(st.st_mode))
		return !is_entrance(w, gpw_span_of(real));
	/* A link to a folder above itself would bring in all that lies beside the root. */
	return gpw_walk_may_reach(real, path) ? 0 : enter(w, path, err);
}

/* A dead link may be a folder of runs on a disk that is not mounted. */
static GPW_NOINLINE int visit_absent(struct walk *w, struct place at, struct gpw_error *err)
{
	struct gpw_found_run run = run_at(w, at);

	if (at.in_run || gpw_path_is_bystander(at.path) ||
	    gpw_file_check_absent(file_at(at), &w->failure) == 0)
		return 0;
	run.failure = &w->failure;
	run.is_absent = true;
	return w->visit(w->context, &run, err);
}

/* Such as runs.tar.gz.part from a download, or runs.zip.001 from split. A backup is not one. */
static bool is_piece_of_archive(struct gpw_file file)
{
	const char *name = gpw_path_name(file.path);
	const char *dot = strrchr(name, '.');
	char stem[NAME_MAX + 1];

	if (!dot || !(gpw_span_starts_nocase(gpw_span_of(dot), ".part") || dot[1] == '0' ||
		      strcmp(dot, ".aa") == 0 || strcmp(dot, ".crdownload") == 0))
		return false;
	snprintf(stem, sizeof stem, "%.*s", (int)(dot - name), name);
	return gpw_archive_is_named(stem) && gpw_file_is_archive(file);
}

static int walk_entry(struct walk *w, struct place at, struct gpw_error *err)
{
	enum gpw_path_kind kind = gpw_file_type(file_at(at));
	bool is_archive = gpw_archive_is_named(at.path) || is_piece_of_archive(file_at(at));

	if (kind == GPW_PATH_ABSENT && !is_archive)
		return visit_absent(w, at, err);
	/* It may be a folder of runs, which must not go unmentioned. */
	if (kind == GPW_PATH_UNKNOWN && !is_archive)
		kind = GPW_PATH_FOLDER;
	/* A pipe might never end. */
	if (kind == GPW_PATH_OTHER || (kind != GPW_PATH_FOLDER && !is_archive))
		return 0;

	int rc = at.archive ? 1 : admit(w, at.path, err);

	if (rc <= 0)
		return rc;
	if (at.depth > MOST_DEPTH) {
		gpw_error_set(&w->failure, GPW_E_LIMIT, at.path, 0,
			      "folders are nested more than %d deep, which is the limit; name one "
			      "further down",
			      MOST_DEPTH);
		return visit_failure(w, at, false, err);
	}
	return kind == GPW_PATH_FOLDER ? walk_folder(w, at, err) : walk_archive(w, at, err);
}

/* 1: it is a link upward, or to what the pattern finds anyway, as "latest" is. */
static GPW_NOINLINE int is_needless_link(struct walk *w, struct place at)
{
	char real[PATH_MAX];
	struct stat st;

	if (at.archive || lstat(at.path, &st) < 0 || !S_ISLNK(st.st_mode) ||
	    !realpath(at.path, real))
		return 0;
	if (gpw_walk_may_reach(real, at.path))
		return 1;

	struct gpw_span root = gpw_span_of(real);

	for (int i = 0; i < at.depth; i++) {
		const char *slash = memrchr(root.p, '/', root.n);

		if (!slash || slash[1] == '.')
			return 0;
		root.n = (size_t)(slash - root.p);
	}
	if (!is_entrance(w, root))
		return 0;
	return gpw_pattern_match_file(w->pattern, gpw_on_disk(real), real + root.n + 1,
				      &(struct gpw_bindings){ 0 }, &w->failure);
}

static int visit_match(struct walk *w, struct place at, const struct gpw_bindings *bound,
		       struct gpw_error *err)
{
	struct gpw_found_run run = run_at(w, at);
	struct gpw_matched matched = { 0 };
	enum gpw_path_kind kind = gpw_file_type(file_at(at));

	/* The shell makes the file of "> data/all.csv" before the folder is read. */
	if ((kind == GPW_PATH_FILE && w->pattern->wants_folder && !gpw_archive_is_named(at.path)) ||
	    (!at.archive && gpw_path_is_same(at.path, "/dev/stdout")))
		return 0;
	if (kind == GPW_PATH_ABSENT) {
		if (gpw_file_check_absent(file_at(at), &w->failure) == 0)
			return 0;
		run.failure = &w->failure;
		run.is_absent = true;
	}
	for (size_t i = 0; i < w->pattern->names.n; i++)
		gpw_matched_label(&matched, w->pattern->names.v[i], bound->values[i]);
	run.matched = &matched;

	int rc = matched.pool.failed ? gpw_fail_memory(err) : w->visit(w->context, &run, err);

	gpw_matched_free(&matched);
	return rc;
}

/* 1: a run, or on the way to one. */
static int match_place(struct walk *w, struct place at, struct gpw_bindings *bound)
{
	const char *relative = from_root(w, at.path);

	return (size_t)at.depth == w->pattern->depth
		       ? gpw_pattern_match_file(w->pattern, file_at(at), relative, bound,
						&w->failure)
		       : gpw_pattern_match(w->pattern, gpw_span_of(relative), bound, &w->failure);
}

static int match_entry(struct walk *w, struct place at, struct gpw_error *err)
{
	struct gpw_bindings bound = { 0 };
	int matches = match_place(w, at, &bound);
	int is_needless = matches > 0 ? is_needless_link(w, at) : 0;

	if (matches < 0 || is_needless < 0)
		return visit_failure(w, at, false, err);
	if (!matches || is_needless)
		return 0;

	enum gpw_path_kind kind = gpw_file_type(file_at(at));

	/* A pipe might never end. */
	if (kind == GPW_PATH_OTHER)
		return 0;
	if ((size_t)at.depth == w->pattern->depth)
		return visit_match(w, at, &bound, err);
	if (gpw_archive_is_named(at.path) ? kind != GPW_PATH_FOLDER
					  : is_piece_of_archive(file_at(at)))
		return walk_archive(w, at, err);
	if (kind == GPW_PATH_ABSENT)
		return visit_absent(w, at, err);
	return kind == GPW_PATH_FILE ? 0 : match_folder(w, at, err);
}

/* If it matches. False: out of memory. */
static GPW_NOINLINE bool add_stem(struct walk *w, struct place at, const char *path,
				  struct gpw_names *stems)
{
	at.path = path;

	int matches = match_place(w, at, &(struct gpw_bindings){ 0 });

	if (matches < 0)
		return w->failure.status != GPW_E_MEMORY;
	return !matches || gpw_names_intern(stems, gpw_path_stem(path));
}

/* *.csv also finds x_energy_start.csv, which is read with x.csv and is no run. */
static bool goes_with_log(const struct gpw_names *stems, const char *path)
{
	struct gpw_span stem = { path, strlen(path) };

	if (gpw_naming_of(path) != GPW_NAMED_COMPANION)
		return false;
	/* Such an ending has one underscore or two. */
	for (int i = 0; i < 2; i++) {
		const char *cut = memrchr(stem.p, '_', stem.n);

		stem.n = cut ? (size_t)(cut - stem.p) : 0;
		if (gpw_names_find(stems, stem) != GPW_NO_NAME)
			return true;
	}
	return false;
}

static int match_folder(struct walk *w, struct place at, struct gpw_error *err)
{
	struct gpw_strings entries = { 0 };
	struct gpw_names stems = { 0 };
	struct gpw_pool pool = { 0 };
	int rc = 0;

	if (gpw_file_list(&entries, &pool, file_at(at), &w->failure) < 0) {
		entries.n = 0;
		rc = visit_failure(w, at, false, err);
	}
	at.depth++;
	at.share /= (double)GPW_MAX(entries.n, 1);
	for (size_t i = 0; rc == 0 && (size_t)at.depth == w->pattern->depth && i < entries.n; i++)
		if (!add_stem(w, at, entries.v[i], &stems))
			rc = gpw_fail_memory(err);
	for (size_t i = 0; rc == 0 && i < entries.n; i++) {
		at.path = entries.v[i];
		if (!goes_with_log(&stems, at.path))
			rc = match_entry(w, at, err);
		at.from += at.share;
	}
	gpw_names_free(&stems);
	gpw_pool_free(&pool);
	free((void *)entries.v);
	return rc;
}

/* Name by name, as the walk goes: "a/z" precedes "a-b". */
static int by_path(const void *left, const void *right)
{
	const unsigned char *a = *(const unsigned char *const *)left;
	const unsigned char *b = *(const unsigned char *const *)right;

	for (; *a && *a == *b; a++)
		b++;
	return GPW_COMPARE(*a == '/' ? 1 : 2 * *a, *b == '/' ? 1 : 2 * *b);
}

/* Leaves out a root that another one holds. */
static int choose_roots(struct walk *w, struct gpw_strings *roots, struct gpw_error *err)
{
	size_t kept = 0;
	struct stat st;

	gpw_sort(roots, by_path);
	gpw_each (root, roots) {
		if (strcmp(*root, "-") != 0 && stat(*root, &st) < 0)
			return gpw_fail_errno(err, *root, "open it");

		int rc = enter(w, *root, err);

		if (rc < 0)
			return -1;
		if (rc > 0)
			roots->v[kept++] = *root;
	}
	roots->n = kept;
	return 0;
}

static int walk_roots(struct walk *w, const struct gpw_strings *roots, struct gpw_error *err)
{
	struct gpw_strings tidy = { 0 };
	struct gpw_pool pool = { 0 };

	gpw_each (root, roots)
		pool.failed |= !gpw_append(&tidy, gpw_path_tidy(&pool, *root));

	int rc = pool.failed ? gpw_fail_memory(err) : choose_roots(w, &tidy, err);

	w->is_only_root = roots->n == 1;
	for (size_t i = 0; rc == 0 && i < tidy.n; i++) {
		struct place at = { .path = tidy.v[i],
				    .from = (double)i / (double)tidy.n,
				    .share = 1 / (double)tidy.n };

		w->root = at.path;
		if (gpw_path_kind(at.path) != GPW_PATH_FOLDER)
			rc = walk_archive(w, at, err);
		else
			rc = w->pattern ? match_folder(w, at, err) : walk_folder(w, at, err);
	}
	gpw_names_free(&w->entrances);
	gpw_pool_free(&pool);
	free(tidy.v);
	return rc;
}

int gpw_walk(const struct gpw_strings *roots, const struct gpw_options *options,
	     int (*visit)(void *context, const struct gpw_found_run *run, struct gpw_error *err),
	     void *context, struct gpw_error *err)
{
	struct walk w = { .options = options, .visit = visit, .context = context };

	return walk_roots(&w, roots, err);
}

int gpw_walk_matches(const struct gpw_strings *roots, const struct gpw_pattern *pattern,
		     struct gpw_mounts *mounts,
		     int (*visit)(void *context, const struct gpw_found_run *run,
				  struct gpw_error *err),
		     void *context, struct gpw_error *err)
{
	struct walk w = {
		.pattern = pattern, .mounts = mounts, .visit = visit, .context = context
	};

	return walk_roots(&w, roots, err);
}

bool gpw_walk_may_reach(const char *root, const char *path)
{
	struct gpw_span above = gpw_path_folder(path);
	char folder[PATH_MAX + 1];
	char outer[PATH_MAX];
	char inner[PATH_MAX];

	snprintf(folder, sizeof folder, "%.*s.", (int)above.n, above.p);

	bool holds = realpath(root, outer) && realpath(folder, inner);
	size_t n = holds ? strlen(outer) : 0;

	return holds && strncmp(outer, inner, n) == 0 && (n == 1 || !inner[n] || inner[n] == '/');
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "window/plan.h"

#include "discover/conventions.h"
#include "io/tree.h"

static struct gpw_pool *pool_of(struct gpw_plan *plan)
{
	return &plan->folder.findings.pool;
}

static bool append_all(struct gpw_strings *to, const struct gpw_strings *from)
{
	gpw_each (path, from)
		if (!gpw_append(to, *path))
			return false;
	return true;
}

static int add_folder(struct gpw_plan *plan, const char *path, struct gpw_error *err)
{
	struct gpw_folder *folder = &plan->folder;
	struct gpw_options *o = &plan->options;
	size_t had_logs = folder->logs.n;

	path = gpw_path_tidy(pool_of(plan), path);
	if (gpw_folder_scan(folder, path, o, err) < 0)
		return -1;
	if (folder->holds_runs && !folder->is_run)
		return gpw_fail(err, GPW_E_USAGE, path, 0,
				"this folder holds runs, and is not one; give --recursive, or name "
				"one of them");
	if (folder->logs.n == had_logs && !folder->power_dir &&
	    !gpw_append(&folder->logs, gpw_path_join(pool_of(plan), path, GPW_LOG_FILE)))
		return gpw_fail_memory(err);
	if (!plan->run)
		plan->run = path;
	return 0;
}

/* What the command line gives outranks what the folder has. */
static void take_from_folder(struct gpw_plan *plan)
{
	const struct gpw_folder *folder = &plan->folder;
	struct gpw_options *o = &plan->options;

	if (!o->traces.n)
		o->traces = (struct gpw_strings){ &plan->run, 1, 0 };
	/* A job of one node has no other path to be told from, and its role goes by its name. */
	if (!o->hosts.n && folder->logs.n == 1 && folder->commands.n == 1 && folder->is_of_nodes &&
	    !plan->logs.n) {
		const char *node =
			gpw_pool_span(pool_of(plan), gpw_path_folder(folder->commands.v[0]));

		plan->host = gpw_path_name(gpw_path_tidy(pool_of(plan), node));
		o->hosts = (struct gpw_strings){ &plan->host, 1, 0 };
	}
	if (!o->roles)
		o->roles = folder->roles;
	if (!o->power_dir && folder->power_dir) {
		o->power_dir = folder->power_dir;
		o->logs_root = o->logs_root ? o->logs_root : folder->logs_root;
	}
}

static int find_logs(struct gpw_plan *plan, const char *const *paths, size_t count,
		     struct gpw_error *err)
{
	const struct gpw_options *o = &plan->options;

	for (size_t i = 0; i < count; i++) {
		if (gpw_tree_kind(o->tree, paths[i]) == GPW_PATH_FOLDER) {
			if (add_folder(plan, paths[i], err) < 0)
				return -1;
		} else if (!gpw_append(&plan->logs, paths[i])) {
			return gpw_fail_memory(err);
		}
	}
	if (plan->run)
		take_from_folder(plan);
	if (!count && o->result_dir && !o->power_dir &&
	    !gpw_append(&plan->logs, gpw_path_join(pool_of(plan), o->result_dir, GPW_LOG_FILE)))
		return gpw_fail_memory(err);
	if (!append_all(&plan->logs, &plan->folder.logs))
		return gpw_fail_memory(err);
	return plan->logs.n || o->power_dir ? 0 : gpw_fail_usage(err, "no log is given; name one");
}

static bool gives_window(const struct gpw_options *o)
{
	return o->start || o->end || o->window;
}

/* result is a benchmark result, or NULL. */
static int add_window(struct gpw_plan *plan, const char *result, struct gpw_error *err)
{
	struct gpw_window *w = gpw_push(&plan->windows);
	struct gpw_options options = plan->options;

	if (!w)
		return gpw_fail_memory(err);
	options.bench_result = result;
	w->log = plan->logs.n == 1 ? plan->logs.v[0] : NULL;
	w->run = plan->run;
	if (plan->folder.commands.n && !result && !options.result_dir && !options.windows &&
	    !gives_window(&options))
		w->commands = &plan->folder.commands;
	gpw_findings_merge(&w->findings, &plan->folder.findings);
	if (options.windows && gpw_plan_read_spans(plan, w, err) < 0)
		return -1;
	return gpw_window_resolve(w, &options, err);
}

static int by_start(const void *left, const void *right)
{
	const struct gpw_window *a = left;
	const struct gpw_window *b = right;

	if (a->placed != b->placed)
		return b->placed - a->placed;
	if (a->placed && a->span.start_ns != b->span.start_ns)
		return GPW_COMPARE(a->span.start_ns, b->span.start_ns);
	return strcmp(a->name, b->name);
}

/* Two benchmarks at once share the GPUs' energy, which no log can split. */
static int check_sweep(struct gpw_plan *plan, struct gpw_error *err)
{
	struct gpw_window *w = plan->windows.v;

	for (size_t i = 0; i < plan->windows.n; i++) {
		const char *path = plan->folder.results.v[i];
		bool under_run = strncmp(path, plan->run, strlen(plan->run)) == 0 &&
				 path[strlen(plan->run)] == '/';

		w[i].name = gpw_pool_span(
			&w[i].findings.pool,
			gpw_path_stem(under_run ? path + strlen(plan->run) + 1 : path));
	}
	gpw_sort(&plan->windows, by_start);
	for (size_t i = 1; i < plan->windows.n && w[i].placed; i++)
		if (w[i].span.start_ns < w[i - 1].span.end_ns)
			return gpw_fail(
				err, GPW_E_USAGE, plan->run, 0,
				"the windows of %s and %s overlap; choose one with --bench-result",
				w[i - 1].file, w[i].file);
	return 0;
}

static int find_windows(struct gpw_plan *plan, struct gpw_error *err)
{
	const struct gpw_options *o = &plan->options;
	const struct gpw_strings *found = &plan->folder.results;
	const struct gpw_unreadable *unreadable = &plan->folder.unreadable;
	bool is_given = o->bench_result || o->result_dir || o->windows;

	if (!is_given && !gives_window(o) && !found->n && !plan->folder.commands.n &&
	    unreadable->path)
		return gpw_fail(
			err, GPW_E_USAGE, unreadable->path, 0,
			"this may be the benchmark result, and the folder has no other: %s; "
			"mend that, or give the window",
			unreadable->cause);
	if (is_given || !found->n)
		return add_window(plan, o->bench_result, err);
	/* Beside a window that is given, only a lone result without one of its own can be meant. */
	if (gives_window(o)) {
		int has_own = found->n == 1 ? gpw_result_has_window(found->v[0], o, err) : 1;

		return has_own < 0 ? -1 : add_window(plan, has_own ? NULL : found->v[0], err);
	}
	gpw_each (result, found)
		if (add_window(plan, *result, err) < 0)
			return -1;
	return found->n > 1 ? check_sweep(plan, err) : 0;
}

int gpw_plan_make(struct gpw_plan *plan, const char *const *paths, size_t count,
		  const struct gpw_options *options, struct gpw_error *err)
{
	plan->options = *options;
	if (find_logs(plan, paths, count, err) < 0 || find_windows(plan, err) < 0)
		return -1;
	return pool_of(plan)->failed ? gpw_fail_memory(err) : 0;
}

void gpw_plan_free(struct gpw_plan *plan)
{
	gpw_each (window, &plan->windows)
		gpw_window_free(window);
	free(plan->windows.v);
	free(plan->spans.v);
	free(plan->logs.v);
	gpw_folder_free(&plan->folder);
	*plan = (struct gpw_plan){ 0 };
}

size_t gpw_plan_window_count(const struct gpw_plan *plan)
{
	return plan->spans.n ? plan->spans.n : plan->windows.n;
}

struct gpw_window gpw_plan_window(const struct gpw_plan *plan, size_t index)
{
	struct gpw_window w = plan->windows.v[plan->spans.n ? 0 : index];

	if (plan->spans.n) {
		w.name = plan->spans.v[index].name;
		gpw_window_place(&w, plan->spans.v[index].span);
	}
	return w;
}

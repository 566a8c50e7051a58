/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Decides how many windows a run has, and which benchmark result gives each. */
#include "window/plan.h"

static bool gives_window(const struct gpw_options *o)
{
	return o->start || o->end || o->window;
}

/* result is a benchmark result, or no file. */
static int add_window(struct gpw_plan *plan, struct gpw_file result, struct gpw_error *err)
{
	const struct gpw_options *o = plan->options;
	struct gpw_window *w = gpw_push(&plan->windows);

	if (!w)
		return gpw_fail_memory(err);
	w->inputs = plan->inputs;
	w->result = result;
	w->result_dir = o->result_dir;
	w->run = plan->inputs->run;
	/* One command's span cannot tell which of several results was made when. */
	w->by_command = plan->inputs->folder.commands.n && !o->result_dir && !o->windows &&
			!gives_window(o) &&
			(plan->inputs->result.path || plan->inputs->folder.results.n <= 1);
	gpw_findings_merge(&w->findings, &plan->inputs->folder.findings);
	if (gpw_window_resolve(w, o, err) < 0)
		return -1;
	return o->windows ? gpw_plan_read_spans(plan, plan->inputs->windows, w, err) : 0;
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
		const char *path = plan->inputs->folder.results.v[i].path;
		bool under_run = strncmp(path, plan->inputs->run, strlen(plan->inputs->run)) == 0 &&
				 path[strlen(plan->inputs->run)] == '/';

		w[i].name = gpw_pool_span(
			&w[i].pool,
			gpw_path_stem(under_run ? path + strlen(plan->inputs->run) + 1 : path));
	}
	gpw_sort(&plan->windows, by_start);
	for (size_t i = 1; i < plan->windows.n && w[i].placed; i++)
		if (w[i].span.start_ns < w[i - 1].span.end_ns)
			return gpw_fail(
				err, GPW_E_USAGE, plan->inputs->run, 0,
				"the windows of %s and %s overlap; choose one with --bench-result",
				w[i - 1].result.path, w[i].result.path);
	return 0;
}

static int find_windows(struct gpw_plan *plan, struct gpw_error *err)
{
	const struct gpw_options *o = plan->options;
	const struct gpw_files *found = &plan->inputs->folder.results;
	const struct gpw_unreadable *unreadable = &plan->inputs->folder.unreadable;
	bool is_given = plan->inputs->result.path || o->result_dir || o->windows;

	if (!is_given && !gives_window(o) && !found->n && !plan->inputs->folder.commands.n &&
	    unreadable->path)
		return gpw_fail(
			err, GPW_E_USAGE, unreadable->path, 0,
			"this may be the benchmark result, and the folder has no other: %s; "
			"fix that, or give the window",
			unreadable->cause);
	/* With no result, the window comes from the options or from power-record's span. */
	if (is_given || !found->n)
		return add_window(plan, plan->inputs->result, err);
	/* Beside a window that is given, only a lone result without one of its own can be meant. */
	if (gives_window(o)) {
		int has_own = found->n == 1 && !gpw_window_is(o, "stretches")
				      ? gpw_result_has_window(found->v[0], o, err)
				      : 1;

		if (has_own < 0 ||
		    add_window(plan, has_own ? gpw_on_disk(NULL) : found->v[0], err) < 0)
			return -1;
		if (has_own)
			gpw_findings_add(
				&plan->windows.v->findings, GPW_CODE_result_not_used,
				(struct gpw_site){
					.source = found->v[0].path,
					.count = found->n,
					.as_note = true,
					.hint = "for its counts, name it with --bench-result, or "
						"leave out the window" },
				"the window is given, so the folder's result was not read");
		return 0;
	}
	gpw_each (result, found)
		if (add_window(plan, *result, err) < 0)
			return -1;
	return found->n > 1 ? check_sweep(plan, err) : 0;
}

int gpw_plan_make(struct gpw_plan *plan, const struct gpw_run_inputs *inputs,
		  const struct gpw_options *options, struct gpw_error *err)
{
	plan->options = options;
	plan->inputs = inputs;
	return find_windows(plan, err);
}

void gpw_plan_free(struct gpw_plan *plan)
{
	gpw_each (window, &plan->windows)
		gpw_window_free(window);
	free(plan->windows.v);
	free(plan->spans.v);
	free(plan->labels.v);

	*plan = (struct gpw_plan){ 0 };
}

size_t gpw_plan_window_count(const struct gpw_plan *plan)
{
	return plan->spans.n ? plan->spans.n : plan->windows.n;
}

struct gpw_window gpw_plan_window(const struct gpw_plan *plan, size_t index)
{
	if (!plan->spans.n)
		return plan->windows.v[index];

	const struct gpw_named_span *named = &plan->spans.v[index];
	struct gpw_window w = plan->windows.v[0];

	w.name = named->name;
	w.doubt = named->doubt;
	w.work = named->work > 0 ? named->work : w.work;
	if (named->labels) {
		w.labels.v = plan->labels.v + named->first_label;
		w.labels.n = named->labels;
	}
	gpw_window_place(&w, named->span);
	return w;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "run/analysis.h"

#include "io/tree.h"
#include "window/from_logs.h"

static bool find_bands(const struct gpw_plan *plan, struct gpw_intervals *bands)
{
	for (size_t i = 0; i < gpw_plan_window_count(plan); i++) {
		struct gpw_window w = gpw_plan_window(plan, i);
		struct gpw_interval band = w.from_telemetry
						   ? (struct gpw_interval){ 0, GPW_LAST_NS }
						   : gpw_band_of(w.span, &plan->options);

		if ((w.placed || w.from_telemetry) && !gpw_append(bands, band))
			return false;
	}
	gpw_intervals_merge(bands);
	return true;
}

/* The logs come first, in their order. */
static void list_inputs(const struct gpw_analysis *a, struct gpw_window *w)
{
	struct gpw_window own = *w;

	memset(&w->used, 0, sizeof w->used);
	gpw_each (log, &a->store.logs)
		gpw_window_use(w, log->info.source, "telemetry");
	gpw_each (log, &a->store.logs) {
		if (log->info.identity)
			gpw_window_use(w, log->info.identity, "identity");
		if (log->info.context)
			gpw_window_use(w, log->info.context, "timezone");
	}
	gpw_each (file, &a->snapshots.files)
		gpw_window_use(w, *file, "counter");
	gpw_each (file, &own.used)
		gpw_window_use(w, file->source, file->role);
	gpw_each (file, &a->package.metadata_files)
		gpw_window_use(w, *file, "package");
	if (a->plan.options.roles)
		gpw_window_use(w, a->plan.options.roles, "roles");
	if (strcmp(w->source, "trace") == 0)
		gpw_each (trace, &a->plan.options.traces)
			gpw_window_use(w, *trace, "trace");
	free(own.used.v);
}

/* The native sidecar has the benchmark result's digest, asked for or not. */
static bool is_digested(const struct gpw_analysis *a, const struct gpw_used_file *file)
{
	return a->plan.options.sha256 ||
	       (a->package.kind == GPW_NATIVE && strcmp(file->role, "benchmark_result") == 0);
}

/* A file that the command line names is never in an archive. A sweep shares its logs' digests. */
static int digest_inputs(const struct gpw_analysis *a, struct gpw_window *w, struct gpw_error *err)
{
	const struct gpw_window *first = a->plan.windows.v;

	for (size_t i = 0; i < w->used.n; i++) {
		struct gpw_used_file *file = &w->used.v[i];
		const struct gpw_tree *tree = a->plan.options.tree;
		char hex[65];

		if (!is_digested(a, file))
			continue;
		if (w != first && i < first->used.n &&
		    strcmp(first->used.v[i].source, file->source) == 0) {
			file->sha256 = first->used.v[i].sha256;
			continue;
		}
		if (!gpw_tree_has_file(tree, file->source))
			tree = NULL;
		if (!gpw_tree_has_file(tree, file->source))
			continue;
		if (gpw_tree_sha256(hex, tree, file->source, err) < 0)
			return -1;
		file->sha256 = gpw_pool_copy(&w->findings.pool, hex);
	}
	return 0;
}

static int load(struct gpw_analysis *a, struct gpw_error *err)
{
	if (a->plan.options.power_dir && gpw_package_open(&a->package, &a->plan, err) < 0)
		return -1;
	if (!find_bands(&a->plan, &a->store.keep))
		return gpw_fail_memory(err);
	if ((a->package.kind ? gpw_package_load(&a->package, &a->plan, &a->store, err)
			     : gpw_store_load(&a->store, &a->plan.logs, &a->plan.options, err)) < 0)
		return -1;
	if (gpw_snapshots_check(&a->snapshots, &a->store, err) < 0)
		return -1;
	gpw_each (window, &a->plan.windows) {
		if (window->from_telemetry && a->store.logs.n)
			gpw_window_place_by_logs(window, &a->store);
		list_inputs(a, window);
		if (digest_inputs(a, window, err) < 0)
			return -1;
	}
	return 0;
}

static void start_result(struct gpw_analysis *a)
{
	gpw_result_free(&a->result);
	a->result = (struct gpw_result){
		.options = &a->plan.options,
		.store = &a->store,
		.snapshots = &a->snapshots,
		.window = &a->window,
		.package = a->package.kind ? &a->package : NULL,
	};
}

int gpw_analysis_open(struct gpw_analysis **out, const char *const *paths, size_t count,
		      const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_analysis *a = calloc(1, sizeof *a);

	*out = NULL;
	if (!a)
		return gpw_fail_memory(err);
	if (gpw_plan_make(&a->plan, paths, count, options ? options : &gpw_default_options, err) <
		    0 ||
	    load(a, err) < 0) {
		gpw_analysis_close(a);
		return -1;
	}
	*out = a;
	return 0;
}

int gpw_analysis_from_finding(struct gpw_analysis **out, enum gpw_code code,
			      const struct gpw_error *failure, const struct gpw_options *options,
			      struct gpw_error *err)
{
	struct gpw_analysis *a = *out = calloc(1, sizeof *a);

	if (!a)
		return gpw_fail_memory(err);
	a->plan.options = *options;
	start_result(a);
	if (options->bench_result)
		a->window.file = gpw_path_tidy(&a->result.findings.pool, options->bench_result);
	gpw_findings_add_error(&a->result.findings, code, failure);
	return gpw_findings_failed(&a->result.findings) ? gpw_fail_memory(err) : 0;
}

int gpw_analysis_from_failure(struct gpw_analysis **out, const struct gpw_error *failure,
			      const struct gpw_options *options, struct gpw_error *err)
{
	if (gpw_analysis_from_finding(out, GPW_CODE_aggregation_internal_error, failure, options,
				      err) < 0)
		return -1;
	(*out)->result.internal_error = failure;
	return 0;
}

int gpw_analysis_next(struct gpw_analysis *analysis, const struct gpw_result **result,
		      struct gpw_error *err)
{
	if (analysis->judged == gpw_plan_window_count(&analysis->plan))
		return 0;
	analysis->window = gpw_plan_window(&analysis->plan, analysis->judged++);
	start_result(analysis);
	*result = &analysis->result;
	return gpw_result_judge(&analysis->result, err) < 0 ? -1 : 1;
}

void gpw_analysis_close(struct gpw_analysis *analysis)
{
	if (!analysis)
		return;
	gpw_result_free(&analysis->result);
	gpw_snapshots_free(&analysis->snapshots);
	gpw_store_free(&analysis->store);
	gpw_package_free(&analysis->package);
	gpw_plan_free(&analysis->plan);
	free(analysis);
}

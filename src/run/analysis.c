/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Calls the stages of one run in order: discover, window, store, judge. Start reading here. */
#include "run/analysis.h"

#include "io/file.h"
#include "judge/hidden.h"
#include "powerx/cpu_side.h"
#include "powerx/dcgm.h"
#include "powerx/native.h"
#include "run/labels.h"
#include "run/option_checks.h"
#include "window/from_logs.h"

/* The store keeps only rows near some window, which bounds its memory. A window that the logs
 * themselves give needs them all. */
static bool find_bands(const struct gpw_plan *plan, struct gpw_intervals *bands)
{
	for (size_t i = 0; i < gpw_plan_window_count(plan); i++) {
		struct gpw_window w = gpw_plan_window(plan, i);
		struct gpw_interval band = w.from_telemetry
						   ? (struct gpw_interval){ 0, GPW_LAST_NS }
						   : gpw_band_of(w.span, plan->options);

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
		gpw_window_use(w, gpw_file_at(log->request.file, log->info.source),
			       GPW_AS_TELEMETRY);
	gpw_each (log, &a->store.logs) {
		if (log->info.identity)
			gpw_window_use(w, gpw_file_at(log->request.file, log->info.identity),
				       GPW_AS_IDENTITY);
		if (log->info.context)
			gpw_window_use(w, gpw_file_at(log->request.file, log->info.context),
				       GPW_AS_TIMEZONE);
	}
	gpw_each (file, &a->snapshots.files)
		gpw_window_use(w, *file, GPW_AS_COUNTER);
	gpw_each (used, &own.used)
		gpw_window_use(w, used->file, used->use);
	gpw_each (path, &a->package.metadata_files)
		gpw_window_use(w, gpw_package_file(&a->package, *path), GPW_AS_PACKAGE);
	if (a->inputs.roles.path)
		gpw_window_use(w, a->inputs.roles, GPW_AS_ROLES);
	if (w->source == GPW_FROM_TRACE)
		gpw_each (trace, &a->inputs.traces)
			gpw_window_use(w, *trace, GPW_AS_TRACE);
	free(own.used.v);
}

/* The native sidecar has the benchmark result's digest, asked for or not. */
static bool is_digested(const struct gpw_analysis *a, const struct gpw_used_file *file)
{
	return a->options->sha256 ||
	       (a->package.kind == GPW_NATIVE && file->use == GPW_AS_BENCHMARK_RESULT);
}

/* A sweep shares its logs' digests. A pipe, or a file that is gone, has none. */
static int digest_inputs(const struct gpw_analysis *a, struct gpw_window *w, struct gpw_error *err)
{
	const struct gpw_window *first = a->plan.windows.v;

	for (size_t i = 0; i < w->used.n; i++) {
		struct gpw_used_file *used = &w->used.v[i];
		char hex[65];

		if (!is_digested(a, used))
			continue;
		if (w != first && i < first->used.n &&
		    strcmp(first->used.v[i].file.path, used->file.path) == 0) {
			used->sha256 = first->used.v[i].sha256;
		} else if (gpw_file_exists(used->file)) {
			if (gpw_file_sha256(hex, used->file, err) < 0)
				return -1;
			used->sha256 = gpw_pool_copy(&w->pool, hex);
		}
	}
	return gpw_window_failed(w) ? gpw_fail_memory(err) : 0;
}

/* The stages that do not depend on which window is judged, in order. */
static int load(struct gpw_analysis *a, const struct gpw_files *operands, struct gpw_error *err)
{
	if (gpw_inputs_resolve(&a->inputs, operands, a->options, err) < 0 ||
	    gpw_plan_make(&a->plan, &a->inputs, a->options, err) < 0)
		return -1;
	for (size_t i = 0; a->inputs.matched && i < a->plan.windows.n; i++)
		if (gpw_labels_check(&a->plan.windows.v[i], a->inputs.matched->agreed_labels,
				     a->options, err) < 0)
			return -1;
	if (a->inputs.power_dir.path && gpw_package_open(&a->package, &a->plan, err) < 0)
		return -1;
	if (!find_bands(&a->plan, &a->store.keep))
		return gpw_fail_memory(err);
	if ((a->package.kind ? gpw_package_load(&a->package, &a->store, err)
			     : gpw_store_load(&a->store, &a->inputs, a->options, err)) < 0)
		return -1;
	if (gpw_snapshots_check(&a->snapshots, &a->store, err) < 0 ||
	    gpw_hidden_gpus_check(&a->store, &a->inputs.logs, err) < 0)
		return -1;
	gpw_each (window, &a->plan.windows) {
		if (window->from_telemetry && a->store.logs.n)
			gpw_window_place_by_logs(&a->plan, window, &a->store);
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
		.options = a->options,
		.inputs = &a->inputs,
		.store = &a->store,
		.kind = a->store.main_kind,
		.snapshots = &a->snapshots,
		.window = &a->window,
		.expected_gpus =
			a->package.kind ? a->package.expected_gpus : a->options->expected_gpus,
		.package = a->package.kind ? &a->package : NULL,
	};
	gpw_options_meet_run(a);
}

static int open_run(struct gpw_analysis **out, const struct gpw_files *operands,
		    const struct gpw_matched *matched, const struct gpw_options *options,
		    struct gpw_error *err)
{
	struct gpw_analysis *a = calloc(1, sizeof *a);

	*out = NULL;
	if (!a)
		return gpw_fail_memory(err);
	a->options = options ? options : &gpw_default_options;
	a->inputs.matched = matched;
	if (load(a, operands, err) < 0) {
		gpw_analysis_close(a);
		return -1;
	}
	*out = a;
	return 0;
}

int gpw_analysis_open_files(struct gpw_analysis **out, const struct gpw_files *operands,
			    const struct gpw_options *options, struct gpw_error *err)
{
	return open_run(out, operands, NULL, options, err);
}

int gpw_analysis_open_found(struct gpw_analysis **out, struct gpw_file run,
			    const struct gpw_matched *matched, const struct gpw_options *options,
			    struct gpw_error *err)
{
	return open_run(out, &(struct gpw_files){ &run, 1, 0 }, matched, options, err);
}

int gpw_analysis_open(struct gpw_analysis **out, const char *const *paths, size_t count,
		      const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_files operands = { 0 };

	*out = NULL;

	int rc = gpw_files_add_paths(&operands, paths, count)
			 ? gpw_analysis_open_files(out, &operands, options, err)
			 : gpw_fail_memory(err);

	free(operands.v);
	return rc;
}

int gpw_analysis_add_failure(struct gpw_analysis *a, enum gpw_code code, struct gpw_error *failure)
{
	if (failure->status == GPW_E_MEMORY)
		return -1;
	if (a->package.cpu_side)
		gpw_cpu_verdict_void(&a->package.cpu_side->verdict, gpw_code_name(code));
	gpw_findings_add_error(&a->result.findings, code, failure);
	return gpw_findings_failed(&a->result.findings) ? gpw_fail_memory(failure) : 0;
}

int gpw_analysis_from_finding(struct gpw_analysis **out, enum gpw_code code,
			      const struct gpw_error *failure, const struct gpw_options *options,
			      struct gpw_error *err)
{
	struct gpw_analysis *a = *out = calloc(1, sizeof *a);

	if (!a)
		return gpw_fail_memory(err);
	a->options = options;
	a->inputs.roles = gpw_on_disk(options->roles);
	start_result(a);
	if (options->bench_result)
		a->window.result.path =
			gpw_path_tidy(&a->inputs.folder.pool, options->bench_result);
	gpw_findings_add_error(&a->result.findings, code, failure);
	return a->inputs.folder.pool.failed || gpw_findings_failed(&a->result.findings)
		       ? gpw_fail_memory(err)
		       : 0;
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

int gpw_analysis_without_contract(struct gpw_analysis **out, const struct gpw_options *options,
				  struct gpw_error *err)
{
	struct gpw_error failure;

	gpw_error_set(&failure, GPW_E_MISSING, options->result_dir, 0,
		      "srt-slurm gave the benchmark no folder for its window");
	if (gpw_analysis_from_finding(out, GPW_CODE_multinode_power_contract_missing, &failure,
				      options, err) < 0)
		return -1;
	(*out)->window.source = GPW_FROM_AGENTX_PACKAGE;
	return 0;
}

/* PowerX gives a native package's reasons before those of the logs, and weighs a DCGM package's
 * last. */
static int judge(struct gpw_analysis *a, struct gpw_error *err)
{
	struct gpw_result *r = &a->result;

	gpw_judge_window(r);
	if (a->package.kind == GPW_NATIVE)
		gpw_native_judge(r);
	gpw_judge_logs(r);
	if (!a->package.kind)
		gpw_roles_judge_counts(r);
	if (a->package.kind == GPW_DCGM && gpw_dcgm_judge(r, err) < 0)
		return -1;
	gpw_findings_accept(&r->findings, &a->options->accepted);
	return gpw_findings_failed(&r->findings) ? gpw_fail_memory(err) : 0;
}

int gpw_analysis_next(struct gpw_analysis *analysis, const struct gpw_result **result,
		      struct gpw_error *err)
{
	if (analysis->judged == gpw_plan_window_count(&analysis->plan))
		return 0;
	analysis->window = gpw_plan_window(&analysis->plan, analysis->judged++);
	start_result(analysis);
	*result = &analysis->result;
	return judge(analysis, err) < 0 ? -1 : 1;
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
	gpw_inputs_free(&analysis->inputs);
	free(analysis);
}

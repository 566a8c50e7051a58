/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "run/analysis.h"

#include <math.h>

#include "io/path.h"

static struct gpw_interval rows_to_keep(const struct gpw_window *w,
					const struct gpw_options *options)
{
	if (w->from_telemetry)
		return (struct gpw_interval){ 0, GPW_LAST_NS };
	return w->placed ? gpw_band_of(w->span, options) : (struct gpw_interval){ 0, -1 };
}

static void report_narrowing(struct gpw_analysis *a, const struct gpw_device *d,
			     const struct gpw_reading *row, int64_t lost_ns, const char *edge)
{
	/* GPUs are read one after another, so a tick's difference is usual. */
	if (gpw_seconds(lost_ns) > a->store.options->max_gap_s)
		gpw_findings_add(
			&a->window.findings, GPW_CODE_window_narrowed,
			gpw_site_of(&a->store.sources, d->id, row),
			"the window leaves out the log's %s %g s, in which GPU %s has no reading",
			edge, gpw_seconds(lost_ns), d->id);
}

/* The span that all GPUs cover. */
static void place_whole(struct gpw_analysis *a)
{
	struct gpw_window *w = &a->window;
	const struct gpw_device *late = NULL;
	const struct gpw_device *early = NULL;
	struct gpw_interval any = { INT64_MAX, 0 };
	double reported_s = w->reported_duration_s;

	gpw_each (d, &a->store.devices) {
		if (!d->selected || d->first_live.t_ns < 0)
			continue;
		late = !late || d->first_live.t_ns > late->first_live.t_ns ? d : late;
		early = !early || d->last_live.t_ns < early->last_live.t_ns ? d : early;
		any.start_ns = GPW_MIN(any.start_ns, d->first_live.t_ns);
		any.end_ns = GPW_MAX(any.end_ns, d->last_live.t_ns);
	}
	if (!late || !early)
		return;

	struct gpw_interval all = { late->first_live.t_ns, early->last_live.t_ns };

	if (all.end_ns <= all.start_ns) {
		gpw_findings_add(&w->findings, GPW_CODE_insufficient_power_samples,
				 gpw_site_of(&a->store.sources, early->id, &early->last_live),
				 "no span is covered by all GPUs: GPU %s's readings end here, no "
				 "later than GPU %s's begin",
				 early->id, late->id);
		return;
	}
	gpw_window_place(w, all);
	if (w->has_counts && isfinite(reported_s))
		w->reported_duration_s = reported_s;
	report_narrowing(a, late, &late->first_live, all.start_ns - any.start_ns, "first");
	report_narrowing(a, early, &early->last_live, any.end_ns - all.end_ns, "last");
}

static int load(struct gpw_analysis *a, const struct gpw_strings *paths,
		const struct gpw_options *options, struct gpw_error *err)
{
	if (!paths->n)
		return gpw_fail_usage(err, "no log is given; name one");
	a->window.log = paths->n == 1 ? paths->v[0] : NULL;
	if (gpw_window_resolve(&a->window, options, err) < 0 ||
	    gpw_store_load(&a->store, paths, rows_to_keep(&a->window, options), options, err) < 0)
		return -1;
	if (a->window.from_telemetry)
		place_whole(a);
	return gpw_snapshots_check(&a->snapshots, &a->store, err);
}

static struct gpw_analysis *analysis_new(const struct gpw_options *options)
{
	struct gpw_analysis *a = calloc(1, sizeof *a);

	if (a)
		a->result = (struct gpw_result){
			.options = options ? options : &gpw_default_options,
			.store = &a->store,
			.snapshots = &a->snapshots,
			.window = &a->window,
		};
	return a;
}

int gpw_analysis_open(struct gpw_analysis **out, const char *const *paths, size_t count,
		      const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_analysis *a = analysis_new(options);
	struct gpw_strings list = { 0 };
	int rc = a && gpw_reserve(&list, count) ? 0 : gpw_fail_memory(err);

	for (; rc == 0 && list.n < count; list.n++)
		list.v[list.n] = paths[list.n];
	if (rc == 0)
		rc = load(a, &list, a->result.options, err);
	free(list.v);
	if (rc < 0)
		gpw_analysis_close(a);
	*out = rc < 0 ? NULL : a;
	return rc;
}

int gpw_analysis_from_failure(struct gpw_analysis **out, const struct gpw_error *failure,
			      const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_analysis *a = *out = analysis_new(options);

	if (!a)
		return gpw_fail_memory(err);
	a->judged = true;
	a->result.internal_error = failure;
	if (options->bench_result)
		a->window.file = gpw_path_tidy(&a->result.findings.pool, options->bench_result);
	gpw_findings_add_error(&a->result.findings, GPW_CODE_aggregation_internal_error, failure);
	return gpw_findings_failed(&a->result.findings) ? gpw_fail_memory(err) : 0;
}

int gpw_analysis_next(struct gpw_analysis *analysis, const struct gpw_result **result,
		      struct gpw_error *err)
{
	if (analysis->judged)
		return 0;
	analysis->judged = true;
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
	gpw_window_free(&analysis->window);
	free(analysis);
}

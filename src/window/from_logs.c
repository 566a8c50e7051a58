/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Places a window by the logs alone: all of them, or their stretch of work. */
#include "window/from_logs.h"

#include <math.h>

#include "energy/placement.h"

/* A sweep sleeps between its points, so for stretches a pause must be shorter to be a stall. */
#define STALL_IN_RUN_NS (30 * GPW_NS_PER_S)
#define STALL_IN_SWEEP_NS (8 * GPW_NS_PER_S)
/* With fewer samples, a rise is a blip that no window could measure. */
#define LEAST_STRETCH_POINTS 2

static void report_narrowing(struct gpw_window *w, const struct gpw_store *store,
			     const struct gpw_device *d, const struct gpw_reading *row,
			     int64_t lost_ns)
{
	/* GPUs are read one after another, so a tick's difference is usual. */
	if (gpw_seconds(lost_ns) > store->options->max_gap_s)
		gpw_findings_add(
			&w->findings, GPW_CODE_window_narrowed,
			gpw_site_of(&store->sources, d->id, row),
			"the window leaves out the log's %s %g s, in which GPU %s has no reading",
			row == &d->first_live ? "first" : "last", gpw_seconds(lost_ns), d->id);
}

static bool is_live(const struct gpw_store *store, const struct gpw_device *d)
{
	return gpw_device_is_main(store, d) && d->selected && d->first_live.t_ns >= 0;
}

/* The span that all GPUs cover. */
static bool find_whole(struct gpw_window *w, const struct gpw_store *store,
		       struct gpw_interval *all)
{
	const struct gpw_device *late = NULL;
	const struct gpw_device *early = NULL;
	struct gpw_interval any = { INT64_MAX, 0 };

	gpw_each (d, &store->devices) {
		if (!is_live(store, d))
			continue;
		late = !late || d->first_live.t_ns > late->first_live.t_ns ? d : late;
		early = !early || d->last_live.t_ns < early->last_live.t_ns ? d : early;
		any.start_ns = GPW_MIN(any.start_ns, d->first_live.t_ns);
		any.end_ns = GPW_MAX(any.end_ns, d->last_live.t_ns);
	}
	if (!late || !early)
		return false;
	*all = (struct gpw_interval){ late->first_live.t_ns, early->last_live.t_ns };
	if (all->end_ns > all->start_ns) {
		report_narrowing(w, store, late, &late->first_live, all->start_ns - any.start_ns);
		report_narrowing(w, store, early, &early->last_live, any.end_ns - all->end_ns);
		return true;
	}

	struct gpw_site site = gpw_site_of(&store->sources, early->id, &early->last_live);

	if (early->log != late->log)
		site.hint = gpw_store_separate_runs_hint(store, early->log);
	if (early == late)
		gpw_findings_add(&w->findings, GPW_CODE_insufficient_power_samples, site,
				 "GPU %s has readings of one moment only", early->id);
	else
		gpw_findings_add(&w->findings, GPW_CODE_insufficient_power_samples, site,
				 "no span is covered by all GPUs: GPU %s's readings end here, no "
				 "later than GPU %s's begin",
				 early->id, late->id);
	return false;
}

static double swing_w(const struct gpw_series *curve)
{
	double least_w = INFINITY;
	double most_w = 0;

	gpw_each (p, curve) {
		least_w = fmin(least_w, p->w);
		most_w = fmax(most_w, p->w);
	}
	return most_w - least_w;
}

/* Of the GPUs whose power moves. Seven that idle would hide the rise of the eighth. */
static bool sum_power(const struct gpw_store *store, struct gpw_interval span,
		      struct gpw_series *total)
{
	/* No row lies in this window, so rows of 0 W stay out of the curves. */
	const struct gpw_interval nowhere = { 0, -1 };
	struct gpw_series *curves = calloc(store->devices.n, sizeof *curves);
	GPW_ARRAY(const struct gpw_series *) moving = { 0 };
	bool done = curves != NULL;
	double widest_w = 0;

	for (size_t i = 0; done && i < store->devices.n; i++)
		if (is_live(store, &store->devices.v[i])) {
			done = gpw_readings_to_series(&store->devices.v[i].rows, nowhere,
						      &curves[i]);
			widest_w = fmax(widest_w, swing_w(&curves[i]));
		}
	for (size_t i = 0; done && i < store->devices.n; i++)
		if (curves[i].n && swing_w(&curves[i]) >= widest_w / 10)
			done = gpw_append(&moving, &curves[i]);
	done = done && gpw_series_sum(moving.v, moving.n, span, total);
	for (size_t i = 0; curves && i < store->devices.n; i++)
		free(curves[i].v);
	free(curves);
	free((void *)moving.v);
	return done;
}

/* The power, and the work that it shows. */
struct activity {
	struct gpw_series total;
	struct gpw_stretches stretches;
	struct gpw_site site;
};

/* What lies outside a recorded command is not its work. */
static void keep_within(struct gpw_stretches *stretches, struct gpw_interval bounds)
{
	size_t kept = 0;

	gpw_each (stretch, stretches) {
		struct gpw_stretch part = *stretch;

		part.span = gpw_interval_common(part.span, bounds);
		part.excess_j *= gpw_interval_s(part.span) / gpw_interval_s(stretch->span);
		if (part.span.end_ns > part.span.start_ns)
			stretches->v[kept++] = part;
	}
	stretches->n = kept;
}

static bool misses_own_span(const struct gpw_window *w, struct gpw_interval window)
{
	struct gpw_interval both = gpw_interval_common(window, w->own_span);

	return w->own_span.end_ns > w->own_span.start_ns &&
	       gpw_interval_s(both) < 0.9 * gpw_interval_s(window);
}

#define CUT_TEXT "the work runs to an end of the log, and may go on beyond it"

static const char *doubt_text(struct gpw_window *w, const struct gpw_placement *p,
			      double duration_s)
{
	switch (p->doubt) {
	case GPW_WORK_OUTSIDE:
		return gpw_pool_printf(&w->pool,
				       "other work, of %.0f J above idle, lies %s the window; "
				       "--window stretches shows it",
				       p->outside_j, duration_s > 0 ? "after" : "outside");
	case GPW_WORK_IS_CUT:
		return CUT_TEXT;
	case GPW_NO_STRETCH_FITS:
		return gpw_pool_printf(&w->pool,
				       "no stretch of work is as long as the duration of %g s, to "
				       "within 5%%",
				       duration_s);
	case GPW_ANOTHER_FITS:
		return "an earlier stretch of work has the duration too, and another energy";
	case GPW_MORE_WORK_BEFORE:
		return "the stretch of work ends at a lower power than it has earlier, so its end "
		       "may not be the benchmark's";
	case GPW_STRETCH_TOO_LONG:
		return gpw_pool_printf(
			&w->pool,
			"the stretch of work is over ten times as long as the duration of %g s",
			duration_s);
	case GPW_PLACED_SURELY:
		break;
	}
	if (misses_own_span(w, p->window))
		return "the result's own times lie elsewhere; leave out --window to use them";
	if (!(duration_s > 0) && (w->has_counts || w->work > 0))
		return "there are counts and no duration, so the window may hold a warm-up that "
		       "they leave out";
	return NULL;
}

static void place_active(struct gpw_window *w, struct activity *a, double duration_s)
{
	gpw_stretches_join(&a->stretches, STALL_IN_RUN_NS);

	struct gpw_placement p = gpw_place_window(&a->total, &a->stretches, duration_s);

	gpw_window_place(w, p.window);
	w->placement_range_j = p.range_j;
	w->doubt = doubt_text(w, &p, duration_s);
	gpw_findings_add(&w->findings, GPW_CODE_window_inferred, a->site,
			 "the window is inferred from %.1f s in which the GPUs at work draw more "
			 "than their idle %.0f W%s",
			 gpw_interval_s(p.stretch.span), p.stretch.idle_w,
			 duration_s > 0 ? ", and has the benchmark's duration" : "");
}

static void list_stretches(struct gpw_plan *plan, struct gpw_window *w, struct activity *a)
{
	gpw_stretches_join(&a->stretches, STALL_IN_SWEEP_NS);
	gpw_each (stretch, &a->stretches) {
		struct gpw_named_span named = {
			.name = gpw_pool_printf(&w->pool, "%zu", plan->spans.n + 1),
			.span = stretch->span,
			.doubt = gpw_stretch_is_cut(stretch, &a->total) ? CUT_TEXT : NULL,
		};

		if (stretch->has_pause && w->work > 0)
			named.doubt = "this stretch has a pause, so it may hold a warm-up, or the "
				      "work more than once";
		if (a->stretches.n == 1 ||
		    gpw_series_within(&a->total, stretch->span).n >= LEAST_STRETCH_POINTS)
			w->pool.failed |= !gpw_append(&plan->spans, named);
	}

	size_t blips = a->stretches.n - plan->spans.n;

	gpw_findings_add(&w->findings,
			 plan->spans.n ? GPW_CODE_window_inferred : GPW_CODE_active_window_unclear,
			 a->site, "the power shows %zu stretch%s of work%s", plan->spans.n,
			 plan->spans.n == 1 ? "" : "es",
			 blips ? gpw_pool_printf(&w->pool, ", and %zu rise%s of one sample", blips,
						 gpw_plural(blips))
			       : "");
}

static void infer(struct gpw_plan *plan, struct gpw_window *w, const struct gpw_store *store,
		  struct gpw_interval whole)
{
	struct activity a = { .site.source = gpw_names_text(&store->sources, 0) };
	double given_s = plan->options->duration_s;

	w->findings.failed |=
		!sum_power(store, whole, &a.total) || !gpw_find_stretches(&a.total, &a.stretches);
	if (w->by_command)
		keep_within(&a.stretches, w->span);
	if (!a.stretches.n)
		gpw_findings_add(
			&w->findings, GPW_CODE_active_window_unclear, a.site,
			"the power has no clear rise from idle, so no window can be inferred");
	else if (w->source == GPW_FROM_STRETCHES)
		list_stretches(plan, w, &a);
	else
		place_active(w, &a, given_s > 0 ? given_s : w->reported_duration_s);
	free(a.stretches.v);
	free(a.total.v);
}

void gpw_window_place_by_logs(struct gpw_plan *plan, struct gpw_window *w,
			      const struct gpw_store *store)
{
	double reported_s = w->reported_duration_s;
	struct gpw_interval whole;

	if (!find_whole(w, store, &whole))
		return;
	if (w->source == GPW_FROM_WHOLE_LOG)
		gpw_window_place(w, whole);
	else
		infer(plan, w, store, whole);
	if (isfinite(reported_s))
		w->reported_duration_s = reported_s;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Places a window by the logs alone: all of them, or their stretch of work. */
#include "window/from_logs.h"

#include <math.h>

#include "energy/activity.h"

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

static bool sum_power(const struct gpw_store *store, struct gpw_interval span,
		      struct gpw_series *total)
{
	/* No row lies in this window, so rows of 0 W stay out of the curves. */
	const struct gpw_interval nowhere = { 0, -1 };
	struct gpw_series *curves = calloc(store->devices.n, sizeof *curves);
	GPW_ARRAY(const struct gpw_series *) live = { 0 };
	bool done = curves != NULL;

	for (size_t i = 0; done && i < store->devices.n; i++)
		if (is_live(store, &store->devices.v[i]))
			done = gpw_readings_to_series(&store->devices.v[i].rows, nowhere,
						      &curves[i]) &&
			       (!curves[i].n || gpw_append(&live, &curves[i]));
	done = done && gpw_series_sum(live.v, live.n, span, total);
	for (size_t i = 0; curves && i < store->devices.n; i++)
		free(curves[i].v);
	free(curves);
	free((void *)live.v);
	return done;
}

static bool find_active(struct gpw_window *w, const struct gpw_store *store, double duration_s,
			struct gpw_interval *span)
{
	struct gpw_site site = { .source = gpw_names_text(&store->sources, 0) };
	struct gpw_activity_guess guess = { 0 };
	struct gpw_series total = { 0 };

	w->findings.failed |=
		!sum_power(store, *span, &total) || !gpw_guess_activity(&total, duration_s, &guess);
	free(total.v);
	if (!guess.stretches) {
		gpw_findings_add(
			&w->findings, GPW_CODE_active_window_unclear, site,
			"the power has no clear rise from idle, so no window can be inferred");
		return false;
	}
	*span = guess.window;
	gpw_findings_add(
		&w->findings, GPW_CODE_window_inferred, site,
		"the window is inferred from %.1f s in which the total power is over %.0f W%s",
		gpw_interval_s(guess.stretch), guess.threshold_w,
		duration_s > 0 ? ", and has the result's duration" : "");
	if (guess.doubt)
		gpw_findings_add(&w->findings, GPW_CODE_inferred_window_in_doubt, site, "%s",
				 guess.doubt);
	return true;
}

void gpw_window_place_by_logs(struct gpw_window *w, const struct gpw_store *store)
{
	double reported_s = w->has_counts ? w->reported_duration_s : NAN;
	struct gpw_interval span;

	if (!find_whole(w, store, &span) ||
	    (w->source == GPW_FROM_ACTIVITY && !find_active(w, store, reported_s, &span)))
		return;
	gpw_window_place(w, span);
	if (isfinite(reported_s))
		w->reported_duration_s = reported_s;
}

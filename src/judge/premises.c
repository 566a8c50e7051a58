/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "judge/premises.h"

#include <inttypes.h>
#include <math.h>

/* At the cap the clock moves in place of the watts, so a kernel has no one wattage. */
#define MOST_CAPPED_SHARE 0.05
/* Beyond the trace by more than stamps and lag explain, this share of its power is still work. */
#define BLURRED_EDGE_S 2
#define BUSY_SHARE 0.7

static void withhold(struct gpw_premises *p, struct gpw_site site, const char *hint,
		     const char *why)
{
	p->site = site;
	p->site.hint = hint;
	p->why_broken = why;
}

/* Without a column of activity, any GPU that does not plainly idle may have been at work. */
static bool works_unseen(const struct gpw_gpu *gpu, double traced_share)
{
	double busy_share =
		isnan(gpu->health.mean_gfx_pct) ? !gpu->idle : gpu->health.mean_gfx_pct / 100;

	return busy_share - traced_share > GPW_MOST_UNTRACED_SHARE;
}

static bool works_outside_trace(const struct gpw_gpu *gpu, struct gpw_interval window,
				struct gpw_interval kernels_span)
{
	struct gpw_interval traced = gpw_interval_common(window, kernels_span);
	const struct gpw_interval margins[] = { { window.start_ns, traced.start_ns },
						{ traced.end_ns, window.end_ns } };
	double traced_w = gpw_series_energy_j(&gpu->curve, traced) / gpw_interval_s(traced);

	for (size_t i = 0; i < GPW_COUNT(margins); i++)
		if (gpw_interval_s(margins[i]) > BLURRED_EDGE_S &&
		    gpw_series_energy_j(&gpu->curve, margins[i]) >
			    BUSY_SHARE * traced_w * gpw_interval_s(margins[i]))
			return true;
	return false;
}

void gpw_premises_check_gpus(struct gpw_premises *p, struct gpw_gpus gpus, double busy_s)
{
	struct gpw_interval window = p->r->window->span;

	p->has_unseen_work |= works_unseen(gpus.v, busy_s / gpw_interval_s(window));
	gpw_each (gpu, &gpus) {
		struct gpw_site site = gpw_site_of(&p->r->store->sources, gpu->id, gpu->inside.v);

		if (p->kernels_span && works_outside_trace(gpu, window, *p->kernels_span))
			withhold(p, site, "give --window kernels",
				 "a GPU works before the first kernel or after the last");
		if (gpu->health.at_cap_s > MOST_CAPPED_SHARE * gpw_interval_s(window))
			withhold(p, site,
				 "raise the cap, or mark phases of several seconds and use --by "
				 "range",
				 "a GPU is at its power cap, where its clock moves in place of its "
				 "watts");
	}
}

void gpw_premises_check_dispatches(struct gpw_premises *p, const struct gpw_dispatches *dispatches)
{
	struct gpw_result *r = p->r;
	struct gpw_site site = { 0 };

	site.count = gpw_dispatches_lost(dispatches, &site.source);
	if (site.count && p->has_unseen_work)
		gpw_findings_add(&r->findings, GPW_CODE_trace_incomplete, site,
				 "%" PRIu64 " dispatch ids are missing, and the log shows work in "
				 "time that counts as (idle)",
				 site.count);
	if (site.count)
		withhold(p, (struct gpw_site){ .source = site.source },
			 "trace again, with every kernel",
			 "over 1% of the dispatch ids are missing");
	if (gpw_dispatches_check_times(dispatches, &r->findings))
		withhold(p, (struct gpw_site){ .source = r->inputs->traces.v[0].path },
			 "fix the trace first", "a kernel's time is false");
}

void gpw_premises_explain(const struct gpw_premises *p, const struct gpw_attribution_result *parts,
			  struct gpw_site trace)
{
	struct gpw_findings *findings = &p->r->findings;

	if (parts->separable)
		return;
	if (p->why_broken) {
		gpw_findings_add(findings, GPW_CODE_parts_not_separable, p->site,
				 "no estimates are given, since %s", p->why_broken);
	} else if (parts->overlap_share > 0) {
		trace.hint = "mark phases of several seconds on one thread, and use --by range";
		gpw_findings_add(findings, GPW_CODE_parts_not_separable, trace,
				 "no estimates are given, since parts overlap for %.0f%% of the "
				 "busy time, and their power then adds up",
				 100 * parts->overlap_share);
	} else {
		gpw_findings_add(
			findings, GPW_CODE_parts_not_separable, trace,
			"the data cannot tell the parts' power apart, as when their mix is "
			"steady, some overlap, or the window is short; the allocation by "
			"time is no measurement");
	}
}

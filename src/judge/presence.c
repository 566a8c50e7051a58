/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Are the GPUs that should be in the window there? If a log misses it, by how much, and why? */
#include <inttypes.h>
#include <math.h>

#include "judge/judge.h"

#define HOUR_S 3600
#define MOST_WEST_S (12 * HOUR_S)
#define MOST_EAST_S (14 * HOUR_S)

/* For what --gpus names and no log has. */
static const char *hint_for_name(const char *name)
{
	return strchr(name, ':') ? "see the addresses with smi-parse --columns gpu,pci; a log "
				   "without them needs --identity"
				 : "see the ids with smi-parse --describe";
}

/*
 * The offset in which the log would cover the window, where one of the two names no zone; or false.
 * Whole hours are tried first, since a long log fits the neighbouring quarter hours too.
 */
static bool fitting_offset(const struct gpw_stored_log *log, const struct gpw_window *w,
			   int32_t *east_s)
{
	struct gpw_interval window = w->span;
	const int64_t slack_ns = 60 * GPW_NS_PER_S;

	for (int32_t step_s = HOUR_S; (log->info.zone || w->zone) && step_s >= HOUR_S / 4;
	     step_s /= 2) {
		int64_t best_ns = INT64_MAX;

		for (int32_t tried_s = -MOST_WEST_S; tried_s <= MOST_EAST_S; tried_s += step_s) {
			int64_t shift_ns =
				GPW_NS_PER_S * (log->info.zone ? log->info.zone_east_s - tried_s
							       : tried_s - w->zone_east_s);
			int64_t lead_ns = window.start_ns - (log->span.start_ns + shift_ns);
			int64_t trail_ns = log->span.end_ns + shift_ns - window.end_ns;

			if (shift_ns && lead_ns >= -slack_ns && trail_ns >= -slack_ns &&
			    trail_ns < best_ns) {
				best_ns = trail_ns;
				*east_s = tried_s;
			}
		}
		if (best_ns < INT64_MAX)
			return true;
	}
	return false;
}

static bool misses(const struct gpw_stored_log *log, struct gpw_interval window)
{
	return log->span.end_ns < window.start_ns || log->span.start_ns > window.end_ns;
}

const char *gpw_miss_hint(struct gpw_result *r, const struct gpw_stored_log *log)
{
	struct gpw_interval window = r->window->span;
	struct gpw_buffer hint = { 0 };
	int32_t east_s;

	if (!log->timed_rows ||
	    (log->span.start_ns <= window.start_ns && log->span.end_ns >= window.end_ns) ||
	    !fitting_offset(log, r->window, &east_s))
		return gpw_store_separate_runs_hint(r->store, (size_t)(log - r->store->logs.v));
	gpw_buffer_puts(
		&hint,
		log->info.zone
			? "the log's times name no zone, and would cover the window with --tz "
			: "the window's times name no zone, and the log would cover it with --tz ");
	gpw_put_offset(&hint, east_s);
	if (r->store->logs.n > 1 && log->info.zone)
		gpw_buffer_puts(&hint, "; for this log alone, put that as timestamp_timezone in a "
				       "_context.json beside it");
	return gpw_pool_take(&r->findings.pool, &hint);
}

static void put_span(struct gpw_buffer *out, const char *what, struct gpw_interval span)
{
	gpw_buffer_printf(out, "%s from ", what);
	gpw_put_instant(out, span.start_ns);
	gpw_buffer_puts(out, " to ");
	gpw_put_instant(out, span.end_ns);
}

static const char *compare_spans(struct gpw_result *r, const char *what, struct gpw_interval span)
{
	struct gpw_buffer text = { 0 };

	put_span(&text, what, span);
	put_span(&text, ", and the window runs", r->window->span);
	return gpw_pool_take(&r->findings.pool, &text);
}

void gpw_judge_no_samples(struct gpw_result *r)
{
	const struct gpw_stored_log *log =
		&r->store->logs
			 .v[r->gpus.n && !gpw_judges_main_kind(r) ? r->gpus.v->device->log : 0];
	struct gpw_site site = { .source = log->info.source,
				 .hint = "see what is read with smi-parse --describe" };
	const char *why = "no row there has a reading and a GPU's id";

	if (r->store->sources.list.n && gpw_judges_main_kind(r))
		site.source = gpw_names_text(&r->store->sources, 0);
	if (!log->timed_rows) {
		why = log->info.rows ? "no whole row of the log has a readable time"
				     : "the log has no rows";
	} else if (r->window->placed && misses(log, r->window->span)) {
		why = compare_spans(r, "the log runs", log->span);
		site.hint = gpw_miss_hint(r, log);
	} else if (!r->store->has_kind[r->kind] && r->store->devices.n) {
		why = "the logs have other kinds of device, and no GPU";
	} else if (!r->gpus.n && r->options->gpus) {
		why = "--gpus names none of the log's GPUs";
		site.hint = hint_for_name(r->options->gpus);
	}
	gpw_findings_add(&r->findings, GPW_CODE_no_usable_power_samples, site,
			 "no sample can be used for the window: %s", why);
}

static void check_count(struct gpw_result *r)
{
	int64_t expected = r->expected_gpus.value;
	struct gpw_site site = { .source = gpw_names_text(&r->store->sources, 0) };
	struct gpw_buffer hint = { 0 };
	size_t observed = gpw_result_observed_gpus(r);

	if (expected <= 0 || gpw_result_has_expected_gpus(r))
		return;
	gpw_buffer_puts(&hint, "as many are busy: choose them with ");
	if (gpw_put_active_gpus(&hint, &r->gpus) == (size_t)expected)
		site.hint = hint.p;
	else if (observed < (size_t)expected)
		site.hint = "give the logs of all hosts, and check that the sampler saw every GPU; "
			    "or correct --expected-num-gpus";
	gpw_findings_add(&r->findings, GPW_CODE_expected_gpu_count_mismatch, site,
			 "the window has samples of %zu GPU%s, not of %" PRId64, observed,
			 gpw_plural(observed), expected);
	r->findings.failed |= hint.failed;
	gpw_buffer_free(&hint);
}

static void report_absent(struct gpw_result *r, const struct gpw_device *d, bool accounted)
{
	bool was_live = d->first_live.t_ns >= 0;
	const struct gpw_reading *nearest = !was_live ? &d->first_row
					    : d->first_live.t_ns > r->window->span.end_ns
						    ? &d->first_live
						    : &d->last_live;
	struct gpw_site site = gpw_site_of(&r->store->sources, d->id, nearest);
	struct gpw_interval live = { d->first_live.t_ns, d->last_live.t_ns };

	site.as_note = accounted;
	site.hint = accounted ? "nothing, if it took no part in the run: the others make up "
				"--expected-num-gpus"
			      : gpw_miss_hint(r, &r->store->logs.v[d->log]);
	gpw_findings_add(
		&r->findings, GPW_CODE_device_absent_from_window, site,
		"GPU %s has no usable sample in or near the window, so the total lacks it: %s",
		d->id,
		was_live ? compare_spans(r, "its readings run", live) : "it has none at all");
}

void gpw_judge_presence(struct gpw_result *r)
{
	const struct gpw_selection *selection = &r->store->selection;

	check_count(r);
	for (size_t i = 0; gpw_judges_main_kind(r) && i < selection->named.list.n; i++)
		if (!selection->matched[i])
			gpw_findings_add(
				&r->findings, GPW_CODE_device_absent_from_window,
				(struct gpw_site){ .gpu = gpw_names_text(&selection->named, i),
						   .hint = hint_for_name(
							   gpw_names_text(&selection->named, i)) },
				"--gpus names GPU %s, which no log has",
				gpw_names_text(&selection->named, i));
	bool counted = gpw_result_has_expected_gpus(r);
	bool accounted = counted;

	/* An idle GPU may be making up the number for one that died. */
	gpw_each (gpu, &r->gpus)
		accounted &= !gpu->idle || gpu->left_out;
	/* A GPU with rows in the window, all of them missing, has been reported for those. */
	gpw_each (gpu, &r->gpus)
		if (!gpu->curve.n && !(gpu->left_out && gpw_reads_only_zeros(gpu->device)) &&
		    (!gpu->inside.n || r->options->max_missing_pct >= 100) &&
		    (!counted || gpu->device->has_power))
			report_absent(r, gpu->device, accounted);
	gpw_each (log, &r->store->logs)
		if (!log->timed_rows && !counted &&
		    gpw_log_is_meters(&log->info) == (r->kind == GPW_KIND_METER) &&
		    r->kind <= GPW_KIND_METER)
			gpw_findings_add(
				&r->findings, GPW_CODE_device_absent_from_window,
				(struct gpw_site){
					.source = log->info.source,
					.hint = "check its sampler, or leave the log out" },
				"this log has no samples, so the total would lack its host");
}

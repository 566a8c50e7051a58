/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Do a GPU's samples cover the window, and what energy do they give? */
#include <inttypes.h>
#include <math.h>

#include "energy/uncertainty.h"
#include "judge/counter.h"
#include "judge/judge.h"

/* A counter this many times off its own power readings is in another unit. */
#define COUNTER_MOST_RATIO 2
/* Whole watts, and amd-smi's unit, explain this much of a difference between the two. */
#define COUNTER_SOUND_SHARE 0.015

/* Describes one edge that the samples fall short of. Returns the row to look at. */
static const struct gpw_reading *put_shortfall(struct gpw_buffer *text, const struct gpw_result *r,
					       const struct gpw_gpu *gpu, bool at_end,
					       double *joules)
{
	struct gpw_interval window = r->window->span;
	struct gpw_point nearest = gpu->curve.v[at_end ? gpu->curve.n - 1 : 0];
	double short_s =
		gpw_seconds(at_end ? window.end_ns - nearest.t_ns : nearest.t_ns - window.start_ns);
	struct gpw_readings beyond = gpw_readings_within(
		&gpu->band, at_end ? (struct gpw_interval){ nearest.t_ns + 1, INT64_MAX - 1 }
				   : (struct gpw_interval){ INT64_MIN, nearest.t_ns - 1 });
	const struct gpw_device *d = gpu->device;
	const struct gpw_reading *row = gpw_row_at(gpu, nearest.t_ns);

	*joules += short_s * nearest.w;
	gpw_buffer_printf(text, "%s%g s short at the %s: its %s usable reading is on line %" PRIu64,
			  text->n ? "; and " : "", round(short_s * 1e6) / 1e6,
			  at_end ? "end" : "start", at_end ? "last" : "first", (uint64_t)row->line);
	if (beyond.n) {
		row = beyond.v + (at_end ? 0 : beyond.n - 1);
		gpw_buffer_printf(text, ", and the row %s it has %s", at_end ? "after" : "before",
				  gpw_flaw_text(row->flaw));
	} else if (at_end ? d->last_live.t_ns > nearest.t_ns
			  : d->first_live.t_ns >= 0 && d->first_live.t_ns < nearest.t_ns) {
		gpw_buffer_puts(text, ", and its neighbour is more than --max-gap beyond the edge");
	}
	return row;
}

static void report_not_bracketed(struct gpw_result *r, const struct gpw_gpu *gpu)
{
	struct gpw_buffer text = { 0 };
	const struct gpw_reading *row = NULL;
	double joules = 0;

	if (gpu->curve.v[0].t_ns > r->window->span.start_ns)
		row = put_shortfall(&text, r, gpu, false, &joules);
	if (gpu->curve.v[gpu->curve.n - 1].t_ns < r->window->span.end_ns)
		row = gpw_earlier_row(row, put_shortfall(&text, r, gpu, true, &joules));

	struct gpw_site site = gpw_site_of(&r->store->sources, gpu->id, row);

	site.joules = joules;
	/* A few seconds short is a sampler that stopped early; many minutes may be a zone. */
	if (joules > 600 * gpu->health.max_w)
		site.hint = gpw_miss_hint(r, &r->store->logs.v[gpu->device->log]);
	r->findings.failed |= text.failed;
	gpw_findings_add(&r->findings, GPW_CODE_benchmark_window_not_bracketed, site,
			 "GPU %s falls %s", gpu->id, gpw_buffer_text(&text));
	gpw_buffer_free(&text);
}

static void check_gaps(struct gpw_result *r, struct gpw_gpu *gpu)
{
	struct gpw_interval window = r->window->span;
	struct gpw_series around = gpw_series_around(&gpu->curve, window);
	/* The band's margin is --max-gap, rounded as the band rounds it. */
	int64_t limit_ns = window.start_ns - gpw_band_of(window, r->options).start_ns;
	int64_t longest_ns = 0;
	struct gpw_site site = { 0 };

	for (size_t i = 1; i < around.n; i++) {
		struct gpw_interval step = { around.v[i - 1].t_ns, around.v[i].t_ns };

		longest_ns = GPW_MAX(longest_ns, step.end_ns - step.start_ns);
		if (step.end_ns - step.start_ns <= limit_ns)
			continue;
		if (!site.count)
			site = gpw_site_of(&r->store->sources, gpu->id,
					   gpw_row_at(gpu, step.end_ns));
		site.count++;
		site.joules += gpw_series_energy_j(&gpu->curve, gpw_interval_common(step, window));
	}
	gpu->max_gap_s = gpw_seconds(longest_ns);
	if (!site.count)
		return;
	gpu->issue = GPW_CODE_sampling_gap_exceeded;
	gpw_findings_add(&r->findings, gpu->issue, site,
			 "GPU %s has %" PRIu64
			 " gap%s of more than %g s, the first ending here and the longest of %g s",
			 gpu->id, site.count, gpw_plural(site.count), r->options->max_gap_s,
			 gpu->max_gap_s);
}

static void report_too_few(struct gpw_result *r, struct gpw_gpu *gpu, const char *what)
{
	gpu->issue = GPW_CODE_insufficient_power_samples;
	gpw_findings_add(
		&r->findings, gpu->issue,
		gpw_site_of(&r->store->sources, gpu->id, gpw_row_at(gpu, gpu->curve.v[0].t_ns)),
		"GPU %s has %s", gpu->id, what);
}

void gpw_judge_coverage(struct gpw_result *r, struct gpw_gpu *gpu)
{
	struct gpw_interval window = r->window->span;

	if (gpu->curve.n < 2) {
		report_too_few(r, gpu, "only one usable sample in or near the window");
		return;
	}
	gpu->bracketed = gpw_series_brackets(&gpu->curve, window);
	if (!gpu->bracketed) {
		gpu->issue = GPW_CODE_benchmark_window_not_bracketed;
		report_not_bracketed(r, gpu);
		return;
	}
	check_gaps(r, gpu);
	gpu->energy_j = r->options->method == GPW_MEAN
				? gpw_readings_mean_w(&gpu->inside, window) * gpw_interval_s(window)
				: gpw_series_energy_j(&gpu->curve, window);
	if (isnan(gpu->energy_j))
		report_too_few(
			r, gpu,
			"no positive reading strictly inside the window to take the mean of");

	double lag_j = r->options->method == GPW_COUNTER
			       ? 0
			       : gpw_lag_j(gpu, window, r->options->sensor_lag_s);

	if (lag_j < 0 && gpu->energy_j + lag_j <= 0)
		report_too_few(r, gpu, "too short a window for a correction by --sensor-lag");
	gpu->energy_j += lag_j;
}

/* The change of the log's own counter over the window; or its first fall, with that row. */
static struct gpw_counter_pair read_counter(const struct gpw_result *r, struct gpw_gpu *gpu)
{
	const struct gpw_device *d = gpu->device;
	struct gpw_interval window = r->window->span;
	struct gpw_series around = gpw_series_around(&d->counter, window);

	bool is_corrected = r->options->method != GPW_COUNTER && !isnan(r->options->sensor_lag_s);
	double unstated_lag_j = is_corrected ? 0 : gpw_lag_j(gpu, window, d->sensor_lag_s);
	const struct gpw_series *curve = &gpu->curve;

	gpu->counter = gpw_counter_change(&d->counter, &gpu->curve, window, !d->has_fine_stamps);

	struct gpw_counter_pair pair = {
		.counter_j = gpu->counter.energy_j,
		.integral_j = gpu->energy_j + unstated_lag_j,
		/* A whole-second stamp is up to a second early, at either edge. */
		.slack_j = d->has_fine_stamps ? 0 : gpu->health.max_w,
		.idle_w = NAN,
	};
	size_t i = 1;

	while (i + 1 < around.n && around.v[i].w >= around.v[i - 1].w)
		i++;
	if (around.v[i].w < around.v[i - 1].w)
		pair.counter_j = around.v[i].w - around.v[i - 1].w;
	pair.site = gpw_site_of(&r->store->sources, gpu->id, gpw_row_at(gpu, around.v[i].t_ns));
	/* A sensor may lag without showing it, and a known lag is known only roughly. */
	gpu->counter_is_sound =
		pair.counter_j > 0 &&
		fabs(pair.counter_j - pair.integral_j) <=
			COUNTER_SOUND_SHARE * pair.counter_j + pair.slack_j +
				fabs(gpw_lag_j(gpu, window, 1)) +
				2 * fmax(gpw_sampling_error_j(&curve, 1, window), 0);
	return pair;
}

static void use_counter(struct gpw_result *r, struct gpw_gpu *gpu,
			const struct gpw_counter_pair *pair)
{
	const char *fault = NULL;

	if (!pair)
		fault = "does not bracket the window";
	else if (!(pair->counter_j > 0))
		fault = "is stuck, or went backward";
	else if (pair->counter_j > COUNTER_MOST_RATIO * gpu->energy_j ||
		 pair->counter_j * COUNTER_MOST_RATIO < gpu->energy_j)
		fault = "is off from its power by more than a factor of two";
	if (!fault) {
		if (!gpu->counter_is_sound)
			gpw_findings_add(&r->findings, GPW_CODE_energy_counter_in_doubt, pair->site,
					 "GPU %s's energy is its counter's %.0f J, and its power "
					 "adds up to %.0f J; the sampling does not explain that",
					 gpu->id, pair->counter_j, pair->integral_j);
		gpu->energy_j = pair->counter_j;
		return;
	}
	gpu->energy_j = NAN;
	gpw_findings_add(&r->findings, GPW_CODE_energy_counter_unusable,
			 pair ? pair->site : gpw_site_of(&r->store->sources, gpu->id, gpu->band.v),
			 "GPU %s's energy counter %s", gpu->id, fault);
}

void gpw_judge_counters(struct gpw_result *r)
{
	struct gpw_counter_pairs pairs = { 0 };

	if (!gpw_reserve(&pairs, r->gpus.n)) {
		r->findings.failed = true;
		return;
	}
	gpw_each (gpu, &r->gpus) {
		struct gpw_counter_pair *pair = NULL;
		struct gpw_series near = gpw_series_within(
			&gpu->device->counter, gpw_band_of(r->window->span, r->options));

		if (!gpu->bracketed)
			continue;
		if (gpw_series_brackets(&near, r->window->span)) {
			pair = &pairs.v[pairs.n++];
			*pair = read_counter(r, gpu);
		}
		if (r->options->method == GPW_COUNTER)
			use_counter(r, gpu, pair);
	}
	gpw_check_counters(&pairs, &r->findings);
	free(pairs.v);
}

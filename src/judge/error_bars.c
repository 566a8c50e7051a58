/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Works out a valid result's errors of sampling, timing and sensor gain. */
#include "judge/error_bars.h"

#include <math.h>

#include "energy/uncertainty.h"

/* The tools that stamp finer than seconds stamp in milliseconds. */
#define FINE_STAMP_NS 1000000
/* When the counter is worth a word: the bar is this wide, and the counter's so many times narrower.
 */
#define WIDE_BAR_SHARE 0.01
#define MUCH_BETTER 3

const char *const gpw_error_keys[GPW_ERROR_TERMS] = { "sampling_j", "timing_j", "sensor_gain_j" };

/* The GPUs of a host share their stamps and their load, so their errors add up. */
static void bound_counters(const struct gpw_result *r, double terms_j[GPW_ERROR_TERMS])
{
	terms_j[GPW_SAMPLING_J] = terms_j[GPW_TIMING_J] = 0;
	gpw_each (gpu, &r->gpus) {
		terms_j[GPW_SAMPLING_J] += gpu->counter.sampling_j;
		terms_j[GPW_TIMING_J] +=
			gpu->counter.timing_j + gpu->health.max_w * gpw_seconds(FINE_STAMP_NS);
	}
}

static bool bound_power(const struct gpw_result *r, double terms_j[GPW_ERROR_TERMS])
{
	const struct gpw_series **curves = calloc(r->gpus.n + 1, sizeof(void *));
	struct gpw_timing_error timing = { 0 };
	double lag_j = 0;

	if (!curves)
		return false;
	for (size_t i = 0; i < r->gpus.n; i++) {
		const struct gpw_gpu *gpu = &r->gpus.v[i];

		curves[i] = &gpu->curve;
		gpw_timing_add(&timing, &gpu->curve, r->window->span,
			       gpu->device->has_fine_stamps ? FINE_STAMP_NS : GPW_NS_PER_S);
		/* A lag that the user states is corrected for, and is no error. */
		if (isnan(r->options->sensor_lag_s))
			lag_j += gpw_lag_j(gpu, r->window->span, gpu->device->sensor_lag_s);
	}
	terms_j[GPW_SAMPLING_J] = gpw_sampling_error_j(curves, r->gpus.n, r->window->span);
	terms_j[GPW_TIMING_J] = gpw_timing_range_j(&timing) + fabs(lag_j);
	free(curves);
	return true;
}

bool gpw_error_bars(const struct gpw_result *r, double terms_j[GPW_ERROR_TERMS])
{
	for (size_t i = 0; i < GPW_ERROR_TERMS; i++)
		terms_j[i] = NAN;
	if (!gpw_result_valid(r))
		return true;
	if (r->options->method == GPW_COUNTER)
		bound_counters(r, terms_j);
	else if (!bound_power(r, terms_j))
		return false;
	terms_j[GPW_TIMING_J] += r->window->placement_range_j;
	terms_j[GPW_SENSOR_GAIN_J] =
		gpw_result_get(r, GPW_OF_ALL, GPW_ENERGY_J) * r->options->sensor_gain_pct / 100;
	return true;
}

bool gpw_advise_counter(struct gpw_result *r)
{
	double of_power_j[GPW_ERROR_TERMS];
	double of_counter_j[GPW_ERROR_TERMS];
	double total_j = gpw_result_get(r, GPW_OF_ALL, GPW_ENERGY_J);
	double counted_j = 0;

	if (r->options->method == GPW_COUNTER || !r->gpus.n)
		return true;
	gpw_each (gpu, &r->gpus) {
		if (!gpu->counter_is_sound)
			return true;
		counted_j += gpu->counter.energy_j;
	}
	if (!bound_power(r, of_power_j))
		return false;
	bound_counters(r, of_counter_j);

	double bar_j = of_power_j[GPW_SAMPLING_J] + of_power_j[GPW_TIMING_J];
	double counter_bar_j = of_counter_j[GPW_SAMPLING_J] + of_counter_j[GPW_TIMING_J];
	struct gpw_site site = gpw_site_of(&r->store->sources, NULL, r->gpus.v->inside.v);

	site.joules = counted_j - total_j;

	if (bar_j > WIDE_BAR_SHARE * total_j && bar_j > MUCH_BETTER * counter_bar_j)
		gpw_findings_add(&r->findings, GPW_CODE_energy_counter_preferable, site,
				 "the log's energy counter gives %.0f J to within %.2f%%, and its "
				 "power %.0f J only to within %.2f%%",
				 counted_j, 100 * counter_bar_j / counted_j, total_j,
				 100 * bar_j / total_j);
	return true;
}

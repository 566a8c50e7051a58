/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Works out a valid result's errors of sampling, timing and sensor gain. */
#include "judge/error_bars.h"

#include <math.h>

#include "energy/uncertainty.h"

/* The tools that stamp finer than seconds stamp in milliseconds. */
#define FINE_STAMP_NS 1000000

const char *const gpw_error_keys[GPW_ERROR_TERMS] = { "sampling_j", "timing_j", "sensor_gain_j" };

bool gpw_error_bars(const struct gpw_result *r, double terms_j[GPW_ERROR_TERMS])
{
	struct gpw_timing_error timing = { 0 };

	for (size_t i = 0; i < GPW_ERROR_TERMS; i++)
		terms_j[i] = NAN;
	if (!gpw_result_valid(r))
		return true;

	const struct gpw_series **curves = calloc(r->gpus.n + 1, sizeof(void *));

	if (!curves)
		return false;
	for (size_t i = 0; i < r->gpus.n; i++) {
		const struct gpw_gpu *gpu = &r->gpus.v[i];

		curves[i] = &gpu->curve;
		gpw_timing_add(&timing, &gpu->curve, r->window->span,
			       gpu->device->has_fine_stamps ? FINE_STAMP_NS : GPW_NS_PER_S);
	}
	/* A counter has integrated between the samples itself. */
	terms_j[GPW_SAMPLING_J] =
		r->options->method == GPW_COUNTER
			? 0
			: gpw_sampling_error_j(curves, r->gpus.n, r->window->span);
	terms_j[GPW_TIMING_J] = gpw_timing_range_j(&timing) + r->window->placement_range_j;
	terms_j[GPW_SENSOR_GAIN_J] =
		gpw_result_get(r, GPW_OF_ALL, GPW_ENERGY_J) * r->options->sensor_gain_pct / 100;
	free(curves);
	return true;
}

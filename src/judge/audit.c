/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Runs the checks of the readings in order, and holds what they share. */
#include "judge/audit.h"

struct gpw_site gpw_site_of_gpu(const struct gpw_audit *a, const struct gpw_gpu *gpu)
{
	return gpw_site_of(a->sources, gpu->id, gpu->inside.n ? gpu->inside.v : NULL);
}

const struct gpw_reading *gpw_row_at(const struct gpw_gpu *gpu, int64_t t_ns)
{
	return gpw_readings_within(&gpu->band, (struct gpw_interval){ t_ns, t_ns }).v;
}

const struct gpw_reading *gpw_earlier_row(const struct gpw_reading *a, const struct gpw_reading *b)
{
	if (!a || !b)
		return a ? a : b;
	return (a->source != b->source ? b->source < a->source : b->line < a->line) ? b : a;
}

bool gpw_gpus_total(const struct gpw_gpus *gpus, struct gpw_interval window, struct gpw_series *out)
{

	const struct gpw_series **curves = calloc(gpus->n + 1, sizeof(void *));

	if (!curves)
		return false;
	for (size_t i = 0; i < gpus->n; i++)
		curves[i] = &gpus->v[i].curve;

	bool done = gpw_series_sum(curves, gpus->n, window, out);

	free(curves);
	return done;
}

double gpw_lag_j(const struct gpw_gpu *gpu, struct gpw_interval window, double lag_s)
{
	return lag_s > 0 && gpu->kind == GPW_KIND_GPU
		       ? lag_s * (gpw_series_at(&gpu->curve, window.end_ns) -
				  gpw_series_at(&gpu->curve, window.start_ns))
		       : 0;
}

void gpw_audit_run(const struct gpw_audit *a)
{
	static void (*const of_each[])(const struct gpw_audit *, const struct gpw_gpu *) = {
		gpw_check_zero_power,	gpw_check_too_low, gpw_check_repeated_stamps,
		gpw_check_interleaving, gpw_check_frozen,  gpw_check_cap,
		gpw_check_far_over_cap,
	};

	for (size_t i = 0; i < GPW_COUNT(of_each); i++)
		gpw_each (gpu, a->gpus)
			of_each[i](a, gpu);
	gpw_check_identical(a);
	gpw_check_ids(a);
	gpw_check_sums(a);
	gpw_check_idle(a);
	gpw_check_outliers(a);
	gpw_check_skew(a);
	gpw_check_sample_count(a);
}

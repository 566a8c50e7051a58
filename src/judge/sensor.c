/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Checks of one GPU's readings: is this what a working sensor gives? */
#include <math.h>

#include "judge/audit.h"

#define LEAST_MEAN_W 2
#define LEAST_SHARE_OF_PEAK 0.005

#define ABOVE_CAP_SHARE 1.1
#define ABOVE_CAP_ROWS 0.25
/* Real single readings reach about 1.4 times the cap, and a real mean only just passes it. */
#define MOST_READING_BY_CAP 2
#define MOST_MEAN_BY_CAP 1.25
#define LEAST_MEAN_ROWS 10
#define MOST_SPIKE_SHARE 0.005

void gpw_check_zero_power(const struct gpw_audit *a, const struct gpw_gpu *gpu)
{
	const struct gpw_health *h = &gpu->health;
	const struct gpw_reading *first = NULL;
	size_t count = 0;

	if (h->min_w != 0)
		return;
	gpw_each (r, &gpu->inside)
		if (!r->flaw && r->w == 0) {
			first = gpw_earlier_row(first, r);
			count++;
		}

	struct gpw_site site = gpw_site_of(a->sources, gpu->id, first);

	site.count = count;
	if (count == h->rows)
		site.hint = gpw_second_dies_hint(&a->findings->pool, a->gpus);
	if (count < h->rows)
		site.joules = (double)count * h->period_s * h->mean_w * (double)h->rows /
			      (double)(h->rows - count);
	gpw_findings_add(a->findings, GPW_CODE_zero_power_in_window, site,
			 "GPU %s reads 0 W in %zu row%s inside the window, which lowers its energy",
			 gpu->id, count, gpw_plural(count));
}

/* Kilowatts read as watts, or 1.005 for 1,005. */
void gpw_check_too_low(const struct gpw_audit *a, const struct gpw_gpu *gpu)
{
	const struct gpw_health *h = &gpu->health;
	double least_w = h->mean_w < LEAST_MEAN_W ? INFINITY : LEAST_SHARE_OF_PEAK * h->max_w;
	const struct gpw_reading *first = NULL;
	size_t count = 0;

	if (h->min_w >= least_w)
		return;
	gpw_each (r, &gpu->inside)
		if (!r->flaw && r->w > 0 && r->w < least_w) {
			first = gpw_earlier_row(first, r);
			count++;
		}

	struct gpw_site site = gpw_site_of(a->sources, gpu->id, first);

	site.count = count;
	if (first)
		gpw_findings_add(
			a->findings, GPW_CODE_implausible_power, site,
			"GPU %s reads as little as %g W, in %zu row%s, which no working GPU draws",
			gpu->id, first->w, count, gpw_plural(count));
}

/* Single readings do pass the cap, by far: it limits an average. */
void gpw_check_cap(const struct gpw_audit *a, const struct gpw_gpu *gpu)
{
	const struct gpw_reading *first = NULL;
	size_t count = 0;
	double excess_w = 0;

	if (!(gpu->health.cap_w > 0))
		return;
	gpw_each (r, &gpu->inside)
		if (!r->flaw && r->cap_w > 0 && r->w > ABOVE_CAP_SHARE * r->cap_w) {
			first = gpw_earlier_row(first, r);
			excess_w += r->w - r->cap_w;
			count++;
		}
	if (count < 3 || (double)count < ABOVE_CAP_ROWS * (double)gpu->health.rows)
		return;

	struct gpw_site site = gpw_site_of(a->sources, gpu->id, first);

	site.count = count;
	site.joules = excess_w * gpu->health.period_s;
	gpw_findings_add(a->findings, GPW_CODE_power_above_cap, site,
			 "GPU %s is more than 10%% over its cap of %g W in %zu of %zu rows, and "
			 "reaches %g W",
			 gpu->id, (double)first->cap_w, count, gpu->health.rows, gpu->health.max_w);
}

void gpw_check_far_over_cap(const struct gpw_audit *a, const struct gpw_gpu *gpu)
{
	const struct gpw_health *h = &gpu->health;
	bool by_mean = h->rows >= LEAST_MEAN_ROWS && h->mean_w > MOST_MEAN_BY_CAP * h->cap_w;
	double most_w = (by_mean ? MOST_MEAN_BY_CAP : MOST_READING_BY_CAP) * h->cap_w;
	const struct gpw_reading *first = NULL;
	size_t count = 0;
	double excess_w = 0;

	if (!(h->max_w > most_w))
		return;
	gpw_each (r, &gpu->inside)
		if (!r->flaw && r->w > most_w) {
			first = gpw_earlier_row(first, r);
			excess_w += r->w - h->cap_w;
			count++;
		}

	struct gpw_site site = gpw_site_of(a->sources, gpu->id, first);

	site.count = count;
	site.joules = excess_w * h->period_s;
	if (excess_w > MOST_SPIKE_SHARE * h->mean_w * (double)h->rows)
		gpw_findings_add(a->findings, GPW_CODE_readings_exceed_cap, site,
				 "GPU %s reads over %g W in %zu row%s, and up to %g W, which its "
				 "cap of %g W rules out",
				 gpu->id, most_w, count, gpw_plural(count), h->max_w, h->cap_w);
}

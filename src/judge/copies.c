/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Is one sensor counted twice: as partitions of a board, in a copy of its log, or by a second
 * sampler? */
#include <math.h>

#include "energy/percentile.h"
#include "judge/audit.h"

#define LEAST_CHANGES 8
/* A smaller step may be a quiet sensor's flicker, in which two GPUs agree by chance. */
#define WIDE_STEP_W 2
/* What rounding a copy's watts can do. */
#define ROUNDING_W 0.5
/* Two sensors come this close, as a share of their own noise, at a fifth of their readings. */
#define NEAR_SHARE_OF_NOISE 0.35
#define LEAST_NEAR_CHANGES 20
/* Among more, some reading is bound to be the same. */
#define MOST_ROWS_A_STAMP 6
/* These bound the work for a long window and a large cluster. */
#define MOST_CHANGES 128
#define MOST_POINTS 4096
#define MOST_EARLIER_GPUS 64

/*
 * Partitions are read one after another, so now and then one is a reading ahead. Only the steps
 * where the reading moved count: GPUs that idle, or sit at one cap, agree by nature.
 */
static bool is_copy(const struct gpw_series *a, const struct gpw_series *b)
{
	size_t moves = 0;
	size_t shared = 0;
	size_t wide = 0;
	bool exact = a->n == b->n;

	for (size_t i = 1, k = 0; i < a->n && k < b->n; i++) {
		const struct gpw_point *p = &a->v[i];

		exact = exact && p->w == b->v[i].w;
		while (k + 1 < b->n &&
		       llabs(b->v[k + 1].t_ns - p->t_ns) <= llabs(b->v[k].t_ns - p->t_ns))
			k++;
		if (p->w == p[-1].w)
			continue;
		moves++;
		if (fabs(p->w - p[-1].w) > WIDE_STEP_W) {
			wide++;
			shared += p->w == b->v[k].w;
		}
		if (!exact && wide >= 50 && shared * 2 < wide)
			return false;
	}
	return exact ? moves >= LEAST_CHANGES || wide >= 3
		     : wide >= LEAST_CHANGES && shared * 10 >= wide * 8;
}

static bool is_wide_step(const struct gpw_point *p)
{
	return fabs(p[0].w - p[-1].w) > WIDE_STEP_W;
}

static const struct gpw_gpu *busy_neighbour(const struct gpw_gpus *gpus, const struct gpw_gpu *gpu)
{
	if (gpu > gpus->v && !gpu[-1].idle && strcmp(gpu[-1].host, gpu->host) == 0)
		return gpu - 1;
	return gpu + 1 < gpus->v + gpus->n && !gpu[1].idle && strcmp(gpu[1].host, gpu->host) == 0
		       ? gpu + 1
		       : NULL;
}

/*
 * A GPU's usual step, without what it shares with its neighbour. Hosts of one job move together,
 * but only one sensor has one noise. 0 without a neighbour.
 */
static double own_noise_w(const struct gpw_gpus *gpus, const struct gpw_gpu *gpu)
{
	const struct gpw_gpu *neighbour = busy_neighbour(gpus, gpu);
	double steps_w[MOST_CHANGES];
	double own_steps_w[MOST_CHANGES];
	size_t count = 0;

	for (size_t i = 1;
	     neighbour && i < GPW_MIN(gpu->curve.n, MOST_POINTS) && count < MOST_CHANGES; i++) {
		const struct gpw_point *p = &gpu->curve.v[i];

		if (!is_wide_step(p))
			continue;

		double shared_w = gpw_series_at(&neighbour->curve, p[0].t_ns) -
				  gpw_series_at(&neighbour->curve, p[-1].t_ns);

		steps_w[count] = fabs(p[0].w - p[-1].w);
		own_steps_w[count++] = fabs(p[0].w - p[-1].w - shared_w) / sqrt(2);
	}
	return count ? fmin(gpw_quantile(steps_w, count, 0.5),
			    gpw_quantile(own_steps_w, count, 0.5))
		     : 0;
}

/* The sparser curve is held against the other, since a thinned copy lacks the other's stamps. */
static bool is_seen_twice(const struct gpw_series *a, const struct gpw_series *b, double near_w)
{
	const struct gpw_series *sparse = a->n < b->n ? a : b;
	const struct gpw_series *dense = a->n < b->n ? b : a;
	size_t changes = 0;
	size_t same = 0;
	size_t near = 0;

	for (size_t i = 1; i < GPW_MIN(sparse->n, MOST_POINTS) && changes < MOST_CHANGES; i++) {
		const struct gpw_point *p = &sparse->v[i];

		if (!is_wide_step(p))
			continue;

		double apart_w = fabs(p->w - gpw_series_at(dense, p->t_ns));

		changes++;
		same += apart_w <= ROUNDING_W;
		near += apart_w <= fmax(near_w, ROUNDING_W);
		if (changes >= 16 && near * 3 < changes)
			return false;
	}
	return (changes >= LEAST_CHANGES && same * 10 >= changes * 8) ||
	       (changes >= LEAST_NEAR_CHANGES && near * 10 >= changes * 7);
}

/* A fast sampler's readings of one stamp are averaged, which hides a thinned copy from the curves.
 */
static bool has_rows_of(const struct gpw_gpu *dense, const struct gpw_gpu *sparse)
{
	size_t changes = 0;
	size_t found = 0;

	if (dense->band.n <= dense->curve.n || dense->band.n > MOST_ROWS_A_STAMP * dense->curve.n ||
	    sparse->band.n > dense->band.n)
		return false;
	for (size_t i = 1; i < GPW_MIN(sparse->band.n, MOST_POINTS) && changes < MOST_CHANGES &&
			   changes - found <= MOST_CHANGES / 20;
	     i++) {
		const struct gpw_reading *row = &sparse->band.v[i];
		bool is_there = false;

		if (row->flaw || fabs(row->w - row[-1].w) <= WIDE_STEP_W)
			continue;

		struct gpw_readings same = gpw_readings_within(
			&dense->band, (struct gpw_interval){ row->t_ns, row->t_ns });

		gpw_each (other, &same)
			is_there |= other->w == row->w;
		changes++;
		found += is_there;
	}
	return changes >= LEAST_NEAR_CHANGES && found * 20 >= changes * 19;
}

static const struct gpw_gpu *twin_on_other_host(const struct gpw_gpus *gpus,
						const struct gpw_gpu *gpu)
{
	const struct gpw_gpu *other = gpu - GPW_MIN(gpu - gpus->v, MOST_EARLIER_GPUS);
	double near_w = strcmp(other->host, gpu->host) == 0
				? 0
				: NEAR_SHARE_OF_NOISE * own_noise_w(gpus, gpu);

	for (; strcmp(other->host, gpu->host) != 0; other++)
		if (is_seen_twice(&other->curve, &gpu->curve, near_w) || has_rows_of(other, gpu) ||
		    has_rows_of(gpu, other))
			return other;
	return NULL;
}

static void report_copy(const struct gpw_audit *a, const struct gpw_gpu *gpu,
			const struct gpw_gpu *of)
{
	struct gpw_site site = gpw_site_of_gpu(a, gpu);

	site.joules = gpu->energy_j;
	if (strcmp(gpu->host, of->host) != 0)
		site.hint = "if the two logs are of one host, name one of them alone, or move the "
			    "other away";
	gpw_findings_add(a->findings, GPW_CODE_identical_device_series, site,
			 "GPU %s repeats the readings of GPU %s: they may be one board, counted "
			 "more than once",
			 gpu->id, of->id);
}

/*
 * Near copies are sought among neighbours, as partitions are; exact ones anywhere, among the GPUs
 * with the same mean, least and most. A thinned copy or a second sampler's view is sought on other
 * hosts.
 */
void gpw_check_identical(const struct gpw_audit *a)
{
	struct gpw_names summaries = { 0 };
	GPW_ARRAY(const struct gpw_gpu *) first_with = { 0 };
	const struct gpw_gpu *board = NULL;

	gpw_each (gpu, a->gpus) {
		const double key[] = { gpu->health.mean_w, gpu->health.min_w, gpu->health.max_w };
		size_t number = gpw_names_add(&summaries,
					      (struct gpw_span){ (const char *)key, sizeof key });
		const struct gpw_gpu *twin = number < first_with.n ? first_with.v[number] : NULL;

		if (number == GPW_NO_NAME || (!twin && !gpw_append(&first_with, gpu))) {
			a->findings->failed = true;
			break;
		}
		if (board && is_copy(&board->curve, &gpu->curve))
			report_copy(a, gpu, board);
		else if ((twin && is_copy(&twin->curve, &gpu->curve)) ||
			 (twin = twin_on_other_host(a->gpus, gpu)))
			report_copy(a, gpu, twin);
		else
			board = gpu;
	}
	free(first_with.v);
	gpw_names_free(&summaries);
}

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
/* In samples. */
#define NEAR_SHIFT 2
#define MOST_SHIFT 8
/* The logarithm of the odds against luck: about a million to one. */
#define LEAST_SURPRISE 14
/* These bound the work for a long window and a large cluster. */
#define MOST_CHANGES 128
#define MOST_POINTS 4096
#define MOST_EARLIER_GPUS 64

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

/* How often one curve's changes are the other's readings, at each shift by whole samples. */
struct matches {
	size_t changes;
	size_t at[2 * MOST_SHIFT + 1];
};

static size_t most_matches(const struct matches *m, int least_shift, int most_shift)
{
	size_t most = 0;

	for (int shift = least_shift; shift <= most_shift; shift++)
		most = GPW_MAX(most, GPW_MAX(m->at[MOST_SHIFT - shift], m->at[MOST_SHIFT + shift]));
	return most;
}

/*
 * Readings that lie far apart in time show how often two curves agree by chance, which is often at
 * a cap. Agreement must beat that by more than luck allows among the many pairs of a cluster.
 */
static bool beats_chance(size_t matched, size_t by_chance, size_t tried)
{
	double share = (double)matched / (double)tried;
	double chance = ((double)by_chance + 1) / ((double)tried + 2);
	double surprise = share * log(share / chance);

	if (matched < tried)
		surprise += (1 - share) * log((1 - share) / (1 - chance));
	return share > chance && surprise * (double)tried >= LEAST_SURPRISE;
}

/* A copy's stamps may have been cut to seconds, or moved to suit another clock. */
static bool repeats_readings(const struct gpw_series *sparse, const struct gpw_series *dense,
			     double least_step_w, double slack_w)
{
	struct matches m = { 0 };

	for (size_t i = 1; i < GPW_MIN(sparse->n, MOST_POINTS) && m.changes < MOST_CHANGES; i++) {
		const struct gpw_point *p = &sparse->v[i];

		if (fabs(p->w - p[-1].w) <= least_step_w)
			continue;

		size_t at = gpw_series_find(dense, p->t_ns);

		for (size_t k = 0; k < GPW_COUNT(m.at); k++)
			m.at[k] += at + k >= MOST_SHIFT && at + k - MOST_SHIFT < dense->n &&
				   fabs(dense->v[at + k - MOST_SHIFT].w - p->w) <= slack_w;
		if (++m.changes >= 8 && most_matches(&m, 0, NEAR_SHIFT) * 2 < m.changes)
			return false;
	}

	size_t same = most_matches(&m, 0, NEAR_SHIFT);

	return m.changes >= LEAST_CHANGES && same * 10 >= m.changes * 8 &&
	       beats_chance(same, most_matches(&m, NEAR_SHIFT + 1, MOST_SHIFT), m.changes);
}

/* Only readings that moved count: GPUs that idle, or sit at one cap, agree by nature. */
static bool is_exact_copy(const struct gpw_series *a, const struct gpw_series *b)
{
	size_t moves = 0;
	size_t wide = 0;

	for (size_t i = 1; a->n == b->n && i < a->n; i++) {
		if (a->v[i].w != b->v[i].w)
			return false;
		moves += a->v[i].w != a->v[i - 1].w;
		wide += is_wide_step(&a->v[i]);
	}
	return moves >= LEAST_CHANGES || wide >= 3;
}

/* Partitions are read one after another, so now and then one is a reading ahead. */
static bool is_copy(const struct gpw_series *a, const struct gpw_series *b)
{
	return is_exact_copy(a, b) || repeats_readings(a, b, WIDE_STEP_W, 0);
}

/* The sparser curve is held against the other, since a thinned copy lacks the other's stamps. */
static bool is_seen_twice(const struct gpw_series *a, const struct gpw_series *b, double near_w)
{
	const struct gpw_series *sparse = a->n < b->n ? a : b;
	const struct gpw_series *dense = a->n < b->n ? b : a;
	size_t changes = 0;
	size_t near = 0;
	size_t by_chance = 0;

	/* Rounded, or exact down to a steady load's flicker. */
	if (repeats_readings(sparse, dense, WIDE_STEP_W, ROUNDING_W) ||
	    repeats_readings(sparse, dense, 0, 0))
		return true;

	for (size_t i = 1; i < GPW_MIN(sparse->n, MOST_POINTS) && changes < MOST_CHANGES; i++) {
		const struct gpw_point *p = &sparse->v[i];

		if (!is_wide_step(p))
			continue;

		int64_t far_ns = sparse->v[(i + MOST_SHIFT - 1) % sparse->n].t_ns;

		changes++;
		near += fabs(p->w - gpw_series_at(dense, p->t_ns)) <= fmax(near_w, ROUNDING_W);
		by_chance += fabs(p->w - gpw_series_at(dense, far_ns)) <= fmax(near_w, ROUNDING_W);
		if (changes >= 16 && near * 3 < changes)
			return false;
	}
	return changes >= LEAST_NEAR_CHANGES && near * 10 >= changes * 7 &&
	       beats_chance(near, by_chance, changes);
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

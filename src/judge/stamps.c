/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Checks of the number of rows: are they too few, or more than one sampler would write? */
#include <math.h>

#include "judge/audit.h"

#define LEAST_STAMPS 8
#define ENOUGH_SAMPLES 30
#define LEAST_SAMPLES 3
/* Fewer stamps than LEAST_STAMPS show no bands, but a number of rows that never varies. */
#define LEAST_FIXED_STAMPS 3
#define MOST_TURNS 16
#define TURN_POINTS 256

struct tally {
	size_t stamps, repeated, extra_rows;
	/* Of the repeated stamps, those whose: */
	size_t rising, falling; /* last reading is clearly over, or under, the first */
	size_t zigzags;		/* own step runs against the step from the stamp before */
	size_t banded;		/* spread dwarfs the change since the stamp before */
	size_t unequal;		/* readings are not all the same */

	size_t same_count;	   /* number of rows is that of the stamp before */
	size_t skips;		   /* whole seconds without a row, between the stamps */
	size_t streak, longest[2]; /* of stamps with one row, and with more */
	double across_w,
		along_w; /* steps from a stamp's last reading to the next one's first and last */
	const struct gpw_reading *first;
};

struct stamp {
	int64_t t_ns;
	size_t rows;
	const struct gpw_reading *second;
	double first_w, last_w, low_w, high_w;
};

static struct stamp take_stamp(const struct gpw_readings *rows, size_t *at)
{
	struct stamp s = { .t_ns = rows->v[*at].t_ns };

	for (; *at < rows->n && rows->v[*at].t_ns == s.t_ns; ++*at) {
		const struct gpw_reading *r = &rows->v[*at];

		if (r->flaw)
			continue;
		if (!s.rows++)
			s.first_w = s.low_w = s.high_w = r->w;
		else if (!s.second)
			s.second = r;
		s.last_w = r->w;
		s.low_w = GPW_MIN(s.low_w, r->w);
		s.high_w = GPW_MAX(s.high_w, r->w);
	}
	return s;
}

static void count_stamp(struct tally *t, const struct stamp *s, const struct stamp *before)
{
	double step_w = s->last_w - s->first_w;
	double spread_w = s->high_w - s->low_w;

	t->stamps++;
	t->skips += before->rows && s->t_ns - before->t_ns > GPW_NS_PER_S;
	t->streak = (s->rows > 1) == (before->rows > 1) ? t->streak + 1 : 1;
	t->longest[s->rows > 1] = GPW_MAX(t->longest[s->rows > 1], t->streak);
	if (s->rows < 2)
		return;
	t->unequal += spread_w > 0;

	t->same_count += s->rows == before->rows || !before->rows;
	if (before->rows) {
		t->across_w += fabs(s->first_w - before->last_w);
		t->along_w += fabs(s->last_w - before->last_w);
	}
	t->repeated++;
	t->extra_rows += s->rows - 1;
	t->first = gpw_earlier_row(t->first, s->second);
	t->rising += step_w > 0.01 * s->high_w;
	t->falling += -step_w > 0.01 * s->high_w;
	t->zigzags += step_w * (s->first_w - before->last_w) < 0;
	t->banded += spread_w > 0.05 * s->high_w &&
		     spread_w > 3 * fmax(fabs(s->low_w - before->low_w),
					 fabs(s->high_w - before->high_w));
}

/* One sampler's readings wander. Two hosts' keep their order in a stamp, or keep to two bands. */
static bool keep_apart(const struct tally *t)
{
	size_t most = t->repeated * 4 / 5;

	return t->repeated >= LEAST_STAMPS && t->repeated * 2 > t->stamps &&
	       ((GPW_MAX(t->rising, t->falling) >= most && t->zigzags >= t->repeated * 2 / 3) ||
		t->banded >= t->repeated * 2 / 3);
}

/*
 * Rows that share a stamp are harmless if they are equal, or one fast sampler's. That gives each
 * second a varying number, skips none, and keeps its pace. NULL for these; else why they are
 * neither.
 */
static const char *unlike_one_sampler(const struct tally *t)
{
	/* One sensor's next reading is nearer than its reading a whole stamp later. */
	bool is_smooth = t->across_w < 0.75 * t->along_w;

	if (t->unequal < LEAST_FIXED_STAMPS)
		return NULL;
	if (keep_apart(t))
		return "with readings that keep apart";
	if (t->same_count == t->stamps || (t->same_count * 10 >= t->stamps * 9 && !is_smooth))
		return "with the same number of rows";
	if (t->repeated < LEAST_STAMPS || is_smooth)
		return NULL;
	if (t->skips * 10 > t->stamps && t->repeated * 4 > t->stamps)
		return "though whole seconds go by without a row";
	if (GPW_MIN(t->longest[0], t->longest[1]) >= LEAST_STAMPS &&
	    t->longest[1] * 2 > t->repeated)
		return "in one stretch, as if a second sampler came and went";
	return NULL;
}

void gpw_check_repeated_stamps(const struct gpw_audit *a, const struct gpw_gpu *gpu)
{
	struct tally t = { 0 };
	struct stamp before = { 0 };

	if (gpu->health.rows == gpw_series_within(&gpu->curve, a->window).n)
		return;
	for (size_t at = 0; at < gpu->inside.n;) {
		struct stamp s = take_stamp(&gpu->inside, &at);

		if (s.rows) {
			count_stamp(&t, &s, &before);
			before = s;
		}
	}

	struct gpw_site site = gpw_site_of(a->sources, gpu->id, t.first);
	const char *why = unlike_one_sampler(&t);

	site.count = t.extra_rows;
	if (!why) {
		gpw_findings_add(
			a->findings, GPW_CODE_duplicate_samples_averaged, site,
			"GPU %s has %zu stamp%s with more than one reading, which were averaged",
			gpu->id, t.repeated, gpw_plural(t.repeated));
		return;
	}
	site.joules = gpu->energy_j * (double)t.extra_rows / (double)t.stamps;
	gpw_findings_add(a->findings, GPW_CODE_repeated_timestamps, site,
			 "%zu of GPU %s's %zu stamps repeat, %s: two hosts may have written to one "
			 "file, and were averaged where they should add",
			 t.repeated, gpu->id, t.stamps, why);
}

static int64_t common_divisor(int64_t a, int64_t b)
{
	return b ? common_divisor(b, a % b) : a;
}

/* The mean difference between a step and the one `lag` steps before it. */
static double step_change_ns(const struct gpw_series *s, size_t lag)
{
	double sum_ns = 0;

	for (const struct gpw_point *p = s->v + lag + 1; p < s->v + s->n; p++)
		sum_ns += (double)llabs(p[0].t_ns - p[-1].t_ns -
					((p - lag)[0].t_ns - (p - lag)[-1].t_ns));
	return sum_ns / (double)(s->n - lag - 1);
}

/*
 * One sampler's steps are alike, but for its stamps' resolution. A loop over several devices under
 * one id makes short and long steps in a pattern that comes round.
 */
static bool comes_in_rounds(struct gpw_series s)
{
	int64_t resolution_ns = 0;
	int64_t least_ns = INT64_MAX;
	int64_t most_ns = 0;
	size_t changes = 0;

	for (const struct gpw_point *p = s.v + 1; p < s.v + s.n; p++) {
		int64_t step_ns = p[0].t_ns - p[-1].t_ns;

		resolution_ns = common_divisor(step_ns, resolution_ns);
		least_ns = GPW_MIN(least_ns, step_ns);
		most_ns = GPW_MAX(most_ns, step_ns);
		changes += p[0].w != p[-1].w;
	}

	double change_ns = step_change_ns(&s, 1);

	if (most_ns - least_ns < 2 * resolution_ns || changes * 3 < s.n)
		return false;
	/* The changes must be large beside the mean step, or they are a sampler's own slight limp.
	 */
	for (size_t turns = 2; turns <= MOST_TURNS && turns * LEAST_STAMPS <= s.n; turns++)
		if (step_change_ns(&s, turns) * 4 < change_ns &&
		    change_ns * 2 > (double)(s.v[s.n - 1].t_ns - s.v[0].t_ns) / (double)s.n)
			return true;
	return false;
}

/* At the window's start and at its end, which is enough for a long one. */
static bool takes_turns(struct gpw_series s)
{
	size_t n = GPW_MIN(s.n, TURN_POINTS);

	return comes_in_rounds((struct gpw_series){ s.v, n, 0 }) ||
	       (n < s.n && comes_in_rounds((struct gpw_series){ s.v + s.n - n, n, 0 }));
}

/*
 * With fine stamps two samplers share none, but take turns: their steps are short and long by
 * turns, or their readings go up and down by turns, each close to the one before last.
 */
void gpw_check_interleaving(const struct gpw_audit *a, const struct gpw_gpu *gpu)
{
	struct gpw_series s = gpw_series_within(&gpu->curve, a->window);
	size_t limps = 0;
	size_t zigzags = 0;

	if (s.n < 2 * (size_t)LEAST_STAMPS)
		return;
	for (const struct gpw_point *p = s.v + 3; p < s.v + s.n; p++) {
		int64_t step_ns = p[0].t_ns - p[-1].t_ns;
		int64_t before_ns = p[-1].t_ns - p[-2].t_ns;
		int64_t earlier_ns = p[-2].t_ns - p[-3].t_ns;
		double step_w = fabs(p[0].w - p[-1].w);
		bool fine = step_ns % GPW_NS_PER_S != 0;

		limps += fine && step_w > 0 &&
			 llabs(step_ns - earlier_ns) * 4 < llabs(step_ns - before_ns) &&
			 GPW_MAX(step_ns, before_ns) > 3 * GPW_MIN(step_ns, before_ns);
		zigzags += fine && step_w > 0.05 * p->w && step_w > 2 * fabs(p[0].w - p[-2].w);
	}

	struct gpw_site site = gpw_site_of(a->sources, gpu->id, gpu->inside.v + 1);

	site.joules = gpu->energy_j;
	if (GPW_MAX(limps, zigzags) * 5 >= (s.n - 3) * 4 ||
	    (gpu->device->has_fine_stamps && takes_turns(s)))
		gpw_findings_add(a->findings, GPW_CODE_interleaved_series, site,
				 "GPU %s's rows take turns between series: several hosts or GPUs "
				 "may share this id, and were averaged where they should add",
				 gpu->id);
}

void gpw_check_sample_count(const struct gpw_audit *a)
{
	const struct gpw_gpu *fewest = NULL;

	gpw_each (gpu, a->gpus)
		if (gpu->bracketed && (!fewest || gpu->health.rows < fewest->health.rows))
			fewest = gpu;
	if (!fewest || fewest->health.rows >= ENOUGH_SAMPLES)
		return;

	struct gpw_site site = gpw_site_of_gpu(a, fewest);

	site.gpu = NULL; /* it is the window that is short */
	if (fewest->health.rows < LEAST_SAMPLES)
		gpw_findings_add(a->findings, GPW_CODE_window_barely_sampled, site,
				 "the window holds %zu sample%s of %s %s, so its energy is mostly "
				 "a straight line between readings outside it",
				 fewest->health.rows, gpw_plural(fewest->health.rows),
				 gpw_kinds[fewest->kind].noun, fewest->id);
	gpw_findings_add(a->findings, GPW_CODE_few_samples_in_window, site,
			 "the window holds only %zu sample%s of %s %s; under %d, the energy may be "
			 "off by a few percent",
			 fewest->health.rows, gpw_plural(fewest->health.rows),
			 gpw_kinds[fewest->kind].noun, fewest->id, ENOUGH_SAMPLES);
}

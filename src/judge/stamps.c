/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Checks of the number of rows: are they too few, or more than one sampler would write? */
#include <math.h>

#include "judge/audit.h"

#define LEAST_STAMPS 8
#define ENOUGH_SAMPLES 30

struct tally {
	size_t stamps, repeated, extra_rows;
	/* Of the repeated stamps, those whose: */
	size_t rising, falling; /* last reading is clearly over, or under, the first */
	size_t zigzags;		/* own step runs against the step from the stamp before */
	size_t banded;		/* spread dwarfs the change since the stamp before */
	const struct gpw_reading *first;
};

struct stamp {
	size_t rows;
	const struct gpw_reading *second;
	double first_w, last_w, low_w, high_w;
};

static struct stamp take_stamp(const struct gpw_readings *rows, size_t *at)
{
	struct stamp s = { 0 };

	for (int64_t t_ns = rows->v[*at].t_ns; *at < rows->n && rows->v[*at].t_ns == t_ns; ++*at) {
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
	if (s->rows < 2)
		return;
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

	site.count = t.extra_rows;
	if (!keep_apart(&t)) {
		gpw_findings_add(
			a->findings, GPW_CODE_duplicate_samples_averaged, site,
			"GPU %s has %zu stamp%s with more than one reading, which were averaged",
			gpu->id, t.repeated, gpw_plural(t.repeated));
		return;
	}
	site.joules = gpu->energy_j * (double)t.extra_rows / (double)t.stamps;
	gpw_findings_add(
		a->findings, GPW_CODE_repeated_timestamps, site,
		"%zu of GPU %s's %zu stamps repeat, with readings that keep apart: two hosts may "
		"have written to one file, and were averaged where they should add",
		t.repeated, gpu->id, t.stamps);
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
	if (GPW_MAX(limps, zigzags) * 5 >= (s.n - 3) * 4)
		gpw_findings_add(a->findings, GPW_CODE_interleaved_series, site,
				 "GPU %s's rows take turns between two series: two hosts or GPUs "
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
	gpw_findings_add(
		a->findings, GPW_CODE_few_samples_in_window, site,
		"the window holds only %zu sample%s of GPU %s; under %d, the energy may be "
		"off by a few percent",
		fewest->health.rows, gpw_plural(fewest->health.rows), fewest->id, ENOUGH_SAMPLES);
}

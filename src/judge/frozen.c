/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A reading that stays the same: a steady GPU, or a sensor that has stopped? */
#include <math.h>

#include "judge/audit.h"

#define FROZEN_LEAST_ROWS 20
#define FROZEN_LEAST_S 15
#define FROZEN_LOAD_SWING_PCT 30
#define FROZEN_CHANCE 1e-9
/* Judging a plateau may read the whole window, and an idle day has thousands. */
#define MOST_JUDGED 64

/* Rows in a row with one reading. */
struct plateau {
	const struct gpw_reading *first, *last;
	size_t rows;
	float least_pct, most_pct;
	size_t load_swings;
};

static void extend(struct plateau *p, const struct gpw_reading *r)
{
	if (!p->rows || r->w != p->first->w) {
		*p = (struct plateau){ r, r, 1, r->gfx_pct, r->gfx_pct, 0 };
		return;
	}
	p->load_swings += fabsf(r->gfx_pct - p->last->gfx_pct) >= FROZEN_LOAD_SWING_PCT;
	p->least_pct = fminf(p->least_pct, r->gfx_pct);
	p->most_pct = fmaxf(p->most_pct, r->gfx_pct);
	p->last = r;
	p->rows++;
}

/* How often a reading repeats outside the plateau, above floor_w; and in how many steps. */
static double repeat_rate(const struct gpw_gpu *gpu, const struct plateau *p, double floor_w,
			  size_t *steps)
{
	size_t repeats = 0;

	*steps = 0;
	for (size_t i = 1; i < gpu->inside.n; i++) {
		const struct gpw_reading *r = &gpu->inside.v[i];

		if (r->flaw || r[-1].flaw || (p && r >= p->first && r <= p->last + 1) ||
		    r->w < floor_w)
			continue;
		/* A sensor of whole watts that flickers between two of them is at rest. */
		repeats += fabs(r->w - r[-1].w) <= (r->w == floor(r->w) ? 1 : 0);
		++*steps;
	}
	return (double)(repeats + 1) / (double)(*steps + 2);
}

static bool never_rests(const struct gpw_gpu *gpu, const struct plateau *except,
			const struct plateau *p)
{
	size_t steps;
	double rate = repeat_rate(gpu, except, 0.7 * p->first->w, &steps);

	return steps >= 5 && pow(rate, (double)(p->rows - 1)) < FROZEN_CHANCE;
}

/* A sensor that is frozen throughout can only be held against a neighbour's. */
static bool peer_never_rests(const struct gpw_audit *a, const struct gpw_gpu *gpu,
			     const struct plateau *p)
{
	const struct gpw_gpu *peer = gpu > a->gpus->v ? gpu - 1 : gpu + 1;

	return a->gpus->n > 1 && p->rows == gpu->health.rows && fmod(p->first->w, 5) != 0 &&
	       never_rests(peer, NULL, p);
}

/*
 * A constant reading is healthy in a GPU that idles or is pinned at its cap. So it takes more: a
 * load that kept swinging, or a level between those two, where such a sensor otherwise never rests.
 */
static const char *frozen_evidence(const struct gpw_audit *a, const struct gpw_gpu *gpu,
				   const struct plateau *p)
{
	const struct gpw_health *h = &gpu->health;
	double w = p->first->w;
	bool maybe_capped = p->first->cap_w > 0 ? gpw_is_at_cap(p->first)
						: fmod(w, 25) == 0 && w >= 0.9 * h->max_w;

	if (w == 0 || maybe_capped)
		return NULL;
	if (p->load_swings >= 3 || (p->least_pct < 5 && p->most_pct > 90 && p->rows == h->rows))
		return "while its load changed";
	if (p->most_pct < 5 ||
	    (w <= GPW_MOST_IDLE_W && w <= 1.1 * h->min_w && !(p->least_pct > 50)))
		return NULL;
	if ((p->first->cap_w > 0 || w < 0.97 * h->max_w) && never_rests(gpu, p, p))
		return "though elsewhere its readings keep moving";
	return peer_never_rests(a, gpu, p) ? "while its neighbour's readings keep moving" : NULL;
}

static bool is_long(const struct plateau *p)
{
	return p->rows >= FROZEN_LEAST_ROWS &&
	       p->last->t_ns - p->first->t_ns >= FROZEN_LEAST_S * GPW_NS_PER_S;
}

static void judge_plateau(const struct gpw_audit *a, const struct gpw_gpu *gpu,
			  const struct plateau *p)
{
	const char *evidence = frozen_evidence(a, gpu, p);
	double span_s = gpw_seconds(p->last->t_ns - p->first->t_ns);
	struct gpw_site site = gpw_site_of(a->sources, gpu->id, p->first);

	site.count = p->rows;
	site.joules = span_s * p->first->w;
	if (evidence)
		gpw_findings_add(a->findings, GPW_CODE_frozen_readings, site,
				 "GPU %s read exactly %g W for %.0f s (%zu rows) %s", gpu->id,
				 p->first->w, span_s, p->rows, evidence);
}

/* False for one at the GPU's floor or cap under a steady load, which is not worth the judging. */
static bool is_suspect(const struct gpw_gpu *gpu, const struct plateau *p)
{
	return p->load_swings || p->least_pct > 50 ||
	       (p->first->w > 1.1 * gpu->health.min_w && !gpw_is_at_cap(p->first));
}

void gpw_check_frozen(const struct gpw_audit *a, const struct gpw_gpu *gpu)
{
	struct plateau p = { 0 };
	size_t judged = 0;

	gpw_each (r, &gpu->inside) {
		if (r->flaw)
			continue;
		if (is_long(&p) && r->w != p.first->w && is_suspect(gpu, &p) &&
		    judged++ < MOST_JUDGED)
			judge_plateau(a, gpu, &p);
		extend(&p, r);
	}
	if (is_long(&p))
		judge_plateau(a, gpu, &p);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Thins each GPU's power curve, and embeds it in the result for the page to draw. */
#include "write/result_curve.h"

#include <math.h>

#include "base/number.h"

/* A bucket is about a pixel wide, and gives two points. Many GPUs share what eight would have. */
#define MOST_BUCKETS 600
#define SHARED_BUCKETS 4800
#define MOST_TYPICAL_GPUS 24
#define MOST_FAULTY_GPUS 8

/* A close-up reaches this many samples to either side, and has room for uneven ones. */
#define EDGE_SAMPLES 30
#define EDGE_BUCKETS 100

#define MOST_MARKS 200

struct curve {
	struct gpw_json_writer *w;
	const struct gpw_result *r;
	struct gpw_interval window;
	const struct gpw_gpu *shown[MOST_TYPICAL_GPUS + MOST_FAULTY_GPUS];
	size_t shown_count;
	size_t marks, marks_left_out;
};

static bool keep_extremes(struct gpw_series *out, const struct gpw_point *low,
			  const struct gpw_point *high)
{
	return gpw_append(out, *GPW_MIN(low, high)) &&
	       (low == high || gpw_append(out, *GPW_MAX(low, high)));
}

/* Keeps both ends, and the lowest and highest point of each equal stretch of time between them. */
static bool thin(const struct gpw_series *s, size_t buckets, struct gpw_series *out)
{
	if (s->n == 0)
		return true;

	const struct gpw_point *p = s->v + 1;
	const struct gpw_point *last = s->v + s->n - 1;
	int64_t width_ns =
		s->n <= 2 * buckets ? 1 : (last->t_ns - s->v->t_ns) / (int64_t)buckets + 1;
	bool done = gpw_append(out, s->v[0]);

	while (done && p < last) {
		const struct gpw_point *low = p;
		const struct gpw_point *high = p;
		int64_t end_ns = p->t_ns - (p->t_ns - s->v->t_ns) % width_ns + width_ns;

		for (; p < last && p->t_ns < end_ns; p++) {
			low = p->w < low->w ? p : low;
			high = p->w > high->w ? p : high;
		}
		done = keep_extremes(out, low, high);
	}
	return done && (s->n == 1 || gpw_append(out, *last));
}

/* To the microsecond, from the window's start. */
static void put_time(const struct curve *c, const char *key, int64_t t_ns)
{
	gpw_json_put_seconds(c->w, key, (t_ns - c->window.start_ns) / 1000 * 1000);
}

static void put_points(const struct curve *c, const struct gpw_series *s, size_t buckets)
{
	struct gpw_series kept = { 0 };

	c->w->failed |= !thin(s, buckets, &kept);
	gpw_json_put_count(c->w, "samples", s->n);
	gpw_json_open_array(c->w, "time_s");
	gpw_each (p, &kept)
		put_time(c, NULL, p->t_ns);
	gpw_json_close(c->w);
	gpw_json_open_array(c->w, "power_w");
	gpw_each (p, &kept)
		gpw_json_put_double(c->w, NULL, gpw_round(p->w, 3));
	gpw_json_close(c->w);
	free(kept.v);
}

static void put_view(const struct curve *c, const char *key, struct gpw_interval view,
		     size_t buckets)
{
	gpw_json_open_object(c->w, key);
	put_time(c, "from_s", view.start_ns);
	put_time(c, "to_s", view.end_ns);
	gpw_json_open_array(c->w, "gpus");
	for (size_t i = 0; i < c->shown_count; i++) {
		struct gpw_series part = gpw_series_around(&c->shown[i]->curve, view);

		gpw_json_open_object(c->w, NULL);
		gpw_json_put_string(c->w, "gpu", c->shown[i]->id);
		put_points(c, &part, buckets);
		gpw_json_close(c->w);
	}
	gpw_json_close(c->w);
	gpw_json_close(c->w);
}

/* Only where every GPU has samples: beyond that a sum would be a guess. */
static void put_total(const struct curve *c)
{
	struct gpw_interval common = { 0, GPW_LAST_NS };
	struct gpw_series total = { 0 };

	gpw_each (gpu, &c->r->gpus) {
		common.start_ns = GPW_MAX(common.start_ns, gpu->curve.v[0].t_ns);
		common.end_ns = GPW_MIN(common.end_ns, gpu->curve.v[gpu->curve.n - 1].t_ns);
	}
	if (!c->r->gpus.n || common.start_ns >= common.end_ns) {
		gpw_json_put_null(c->w, "total");
		return;
	}
	c->w->failed |= !gpw_gpus_total(&c->r->gpus, common, &total);
	gpw_json_open_object(c->w, "total");
	put_points(c, &total, MOST_BUCKETS);
	gpw_json_close(c->w);
	free(total.v);
}

/* The window, and the rows around it. */
static struct gpw_interval whole_view(const struct curve *c)
{
	struct gpw_interval view = c->window;

	gpw_each (gpu, &c->r->gpus) {
		view.start_ns = GPW_MIN(view.start_ns, gpu->band.v[0].t_ns);
		view.end_ns = GPW_MAX(view.end_ns, gpu->band.v[gpu->band.n - 1].t_ns);
	}
	return view;
}

static struct gpw_interval edge_view(const struct curve *c, int64_t edge_ns)
{
	double reach_s = c->r->options->max_gap_s;

	gpw_each (gpu, &c->r->gpus)
		if (gpu->health.period_s > 0)
			reach_s = fmin(reach_s, EDGE_SAMPLES * gpu->health.period_s);

	int64_t reach_ns = llround(reach_s * 1e9);

	return (struct gpw_interval){ edge_ns - reach_ns, edge_ns + reach_ns };
}

struct ranked {
	double mean_w;
	size_t index;
	bool chosen;
};

static int by_index(const void *left, const void *right)
{
	const struct ranked *a = left;
	const struct ranked *b = right;

	return GPW_COMPARE(a->index, b->index);
}

static int by_power(const void *left, const void *right)
{
	const struct ranked *a = left;
	const struct ranked *b = right;

	return a->mean_w != b->mean_w ? GPW_COMPARE(a->mean_w, b->mean_w) : by_index(a, b);
}

/* All; or of too many, an even spread from the weakest to the strongest, and some with a fault. */
static bool choose_gpus(struct curve *c)
{
	const struct gpw_gpus *gpus = &c->r->gpus;
	struct ranked *ranks = calloc(gpus->n + 1, sizeof(*ranks));
	bool all = gpus->n <= GPW_COUNT(c->shown);
	size_t faulty = 0;

	if (!ranks)
		return false;
	for (size_t i = 0; i < gpus->n; i++) {
		bool has_fault = gpus->v[i].issue != GPW_CODE_COUNT;

		ranks[i] = (struct ranked){ fmax(gpus->v[i].health.mean_w, 0), i,
					    all || (has_fault && faulty++ < MOST_FAULTY_GPUS) };
	}
	qsort(ranks, gpus->n, sizeof(*ranks), by_power);
	for (size_t i = 0; !all && i < MOST_TYPICAL_GPUS; i++)
		ranks[i * (gpus->n - 1) / (MOST_TYPICAL_GPUS - 1)].chosen = true;
	qsort(ranks, gpus->n, sizeof(*ranks), by_index);
	for (size_t i = 0; i < gpus->n; i++)
		if (ranks[i].chosen)
			c->shown[c->shown_count++] = &gpus->v[i];
	free(ranks);
	return true;
}

struct mark {
	const char *kind, *gpu;
	struct gpw_interval span;
	size_t rows;
	const struct gpw_reading *row; /* its first; for a gap, the one that ends it */
};

/* `earlier` counts the GPU's marks of this kind, so that one bad GPU does not hide the others. */
static void put_mark(struct curve *c, const struct mark *m, size_t earlier)
{
	if (c->marks == MOST_MARKS || (earlier > 1 && earlier * c->r->gpus.n >= MOST_MARKS)) {
		c->marks_left_out++;
		return;
	}

	struct gpw_site site = gpw_site_of(&c->r->store->sources, m->gpu, m->row);

	c->marks++;
	gpw_json_open_object(c->w, NULL);
	gpw_json_put_string(c->w, "kind", m->kind);
	gpw_json_put_string(c->w, "gpu", m->gpu);
	put_time(c, "from_s", m->span.start_ns);
	put_time(c, "to_s", m->span.end_ns);
	gpw_json_put_count(c->w, "rows", m->rows);
	gpw_json_put_string(c->w, "cause", m->rows ? gpw_flaw_text(m->row->flaw) : NULL);
	gpw_json_put_string(c->w, "source", site.source);
	if (site.line)
		gpw_json_put_count(c->w, "line", site.line);
	else
		gpw_json_put_null(c->w, "line");
	gpw_json_close(c->w);
}

static void put_gaps(struct curve *c, const struct gpw_gpu *gpu)
{
	struct gpw_series s = gpw_series_around(&gpu->curve, c->window);
	size_t count = 0;

	for (size_t i = 1; i < s.n; i++) {
		struct mark m = { "gap", gpu->id, { s.v[i - 1].t_ns, s.v[i].t_ns }, 0, NULL };

		if (gpw_interval_s(m.span) <= c->r->options->max_gap_s)
			continue;
		m.row = gpw_readings_within(&gpu->band,
					    (struct gpw_interval){ m.span.end_ns, m.span.end_ns })
				.v;
		put_mark(c, &m, count++);
	}
}

static bool is_bad(const struct curve *c, const struct gpw_reading *row, bool inside)
{
	return !gpw_reading_is_usable(row, c->window) &&
	       gpw_interval_holds(c->window, row->t_ns) == inside;
}

/* Bad rows that follow each other make one mark. */
static void put_bad_rows(struct curve *c, const struct gpw_gpu *gpu, bool inside)
{
	const struct gpw_readings *band = &gpu->band;
	size_t count = 0;

	for (size_t i = 0; i < band->n; i++) {
		struct mark m = { inside ? "missing" : "degenerate", gpu->id, .row = &band->v[i] };

		for (; i < band->n && is_bad(c, &band->v[i], inside); i++)
			m.rows++;
		if (!m.rows)
			continue;
		m.span = (struct gpw_interval){ m.row->t_ns, band->v[i - 1].t_ns };
		put_mark(c, &m, count++);
	}
}

static bool is_observed(const struct gpw_gpus *gpus, const char *id)
{
	gpw_each (gpu, gpus)
		if (gpu->id == id)
			return true;
	return false;
}

/* The rarest and gravest first, as there may not be room for all. */
static void put_marks(struct curve *c)
{
	const struct gpw_gpus *gpus = &c->r->gpus;

	gpw_json_open_array(c->w, "marks");
	gpw_each (d, &c->r->degenerate)
		if (!is_observed(gpus, d->id))
			put_mark(c,
				 &(struct mark){ "degenerate",
						 d->id,
						 { d->first->t_ns, d->first->t_ns },
						 d->rows,
						 d->first },
				 0);
	gpw_each (gpu, gpus)
		put_bad_rows(c, gpu, false);
	gpw_each (gpu, gpus)
		put_gaps(c, gpu);
	gpw_each (gpu, gpus)
		put_bad_rows(c, gpu, true);
	gpw_json_close(c->w);
	gpw_json_put_count(c->w, "marks_left_out", c->marks_left_out);
}

void gpw_json_put_curve(struct gpw_json_writer *w, const struct gpw_result *r)
{
	struct curve c = { .w = w, .r = r, .window = r->window->span };

	if (!r->window->placed) {
		gpw_json_put_null(w, "curve");
		return;
	}
	w->failed |= !choose_gpus(&c);

	size_t share = SHARED_BUCKETS / GPW_MAX(c.shown_count, 1);

	gpw_json_open_object(w, "curve");
	put_total(&c);
	put_view(&c, "whole", whole_view(&c), GPW_MIN(share, MOST_BUCKETS));
	put_view(&c, "start_edge", edge_view(&c, c.window.start_ns), EDGE_BUCKETS);
	put_view(&c, "end_edge", edge_view(&c, c.window.end_ns), EDGE_BUCKETS);
	gpw_json_put_count(w, "gpus_left_out", r->gpus.n - c.shown_count);
	put_marks(&c);
	gpw_json_close(w);
}

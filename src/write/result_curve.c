/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Thins each GPU's power curve, and embeds it in the result for the page to draw. */
#include "write/result_curve.h"

#include <math.h>

#include "base/number.h"

/* A stretch is a few pixels wide, and gives two points. Many GPUs share what eight would have. */
#define MOST_STRETCHES 400
#define SHARED_STRETCHES 3200
#define MOST_TYPICAL_GPUS 24
#define MOST_FAULTY_GPUS 8

/* A close-up reaches this many samples to either side, and on to the degenerate rows. */
#define EDGE_SAMPLES 30
#define EDGE_STRETCHES 100

#define MOST_MARKS 200

struct curve {
	struct gpw_json_writer *w;
	const struct gpw_result *r;
	struct gpw_interval window;
	const struct gpw_gpu *shown[MOST_TYPICAL_GPUS + MOST_FAULTY_GPUS];
	size_t shown_count;
	size_t marks, marks_left_out;
};

/* From the window's start. A result's times have no finer digits. */
static int64_t offset_us(const struct curve *c, int64_t t_ns)
{
	return (t_ns - c->window.start_ns) / 1000;
}

static void put_time(const struct curve *c, const char *key, int64_t t_ns)
{
	gpw_json_put_seconds(c->w, key, offset_us(c, t_ns) * 1000);
}

/* A round length, of which `most` cover the view; or 0 if the samples are too few to thin. */
static int64_t stretch_us_for(struct gpw_interval view, size_t samples, size_t most)
{
	int64_t least_us = (view.end_ns - view.start_ns) / 1000 / (int64_t)most + 1;
	int64_t unit_us = 1;

	while (unit_us <= least_us / 10)
		unit_us *= 10;
	return samples > 2 * most ? (least_us + unit_us - 1) / unit_us * unit_us : 0;
}

/* Stretches count from the window's start, so that all GPUs have the same ones. */
static int64_t stretch_of(const struct curve *c, const struct gpw_point *p, int64_t stretch_us)
{
	int64_t t_us = offset_us(c, p->t_ns);

	return t_us / stretch_us - (t_us % stretch_us < 0);
}

/* Keeps both ends, and each stretch's lowest and highest point. Writes each stretch's mean. */
static void thin(const struct curve *c, const struct gpw_series *s, int64_t stretch_us,
		 struct gpw_series *kept)
{
	gpw_json_open_array(c->w, "mean_w");
	for (size_t first = 0, end = 0; first < s->n; first = end) {
		int64_t stretch = stretch_of(c, &s->v[first], stretch_us);
		size_t low = first;
		size_t high = first;
		double sum_w = 0;

		for (; end < s->n && stretch_of(c, &s->v[end], stretch_us) == stretch; end++) {
			low = s->v[end].w < s->v[low].w ? end : low;
			high = s->v[end].w > s->v[high].w ? end : high;
			sum_w += s->v[end].w;
		}
		for (size_t i = first; i < end; i++)
			if (i == low || i == high || i == 0 || i == s->n - 1)
				c->w->failed |= !gpw_append(kept, s->v[i]);
		gpw_json_put_double(c->w, NULL, gpw_round(sum_w / (double)(end - first), 3));
	}
	gpw_json_close(c->w);
}

static void put_points(const struct curve *c, const struct gpw_series *s, int64_t stretch_us)
{
	struct gpw_series thinned = { 0 };
	const struct gpw_series *kept = stretch_us ? &thinned : s;

	gpw_json_put_count(c->w, "samples", s->n);
	if (stretch_us) {
		gpw_json_put_seconds(c->w, "stretch_s", stretch_us * 1000);
		thin(c, s, stretch_us, &thinned);
	}
	gpw_json_open_array(c->w, "time_s");
	gpw_each (p, kept)
		put_time(c, NULL, p->t_ns);
	gpw_json_close(c->w);
	gpw_json_open_array(c->w, "power_w");
	gpw_each (p, kept)
		gpw_json_put_double(c->w, NULL, gpw_round(p->w, 3));
	gpw_json_close(c->w);
	free(thinned.v);
}

static void put_view(const struct curve *c, const char *key, struct gpw_interval view,
		     size_t most_stretches)
{
	size_t samples = 0;

	for (size_t i = 0; i < c->shown_count; i++)
		samples = GPW_MAX(samples, gpw_series_within(&c->shown[i]->curve, view).n);

	int64_t stretch_us = stretch_us_for(view, samples, most_stretches);

	gpw_json_open_object(c->w, key);
	put_time(c, "from_s", view.start_ns);
	put_time(c, "to_s", view.end_ns);
	gpw_json_open_array(c->w, "gpus");
	for (size_t i = 0; i < c->shown_count; i++) {
		/* A line runs on to a sample beyond the view, which must not enter a stretch. */
		struct gpw_series part = stretch_us ? gpw_series_within(&c->shown[i]->curve, view)
						    : gpw_series_around(&c->shown[i]->curve, view);

		gpw_json_open_object(c->w, NULL);
		gpw_json_put_string(c->w, "gpu", c->shown[i]->id);
		put_points(c, &part, stretch_us);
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
	put_points(c, &total, stretch_us_for(common, total.n, MOST_STRETCHES));
	gpw_json_close(c->w);
	free(total.v);
}

static void widen(struct gpw_interval *span, int64_t t_ns)
{
	span->start_ns = GPW_MIN(span->start_ns, t_ns);
	span->end_ns = GPW_MAX(span->end_ns, t_ns);
}

/* The window, and the rows around it. */
static struct gpw_interval whole_view(const struct curve *c)
{
	struct gpw_interval view = c->window;

	gpw_each (gpu, &c->r->gpus) {
		widen(&view, gpu->band.v[0].t_ns);
		widen(&view, gpu->band.v[gpu->band.n - 1].t_ns);
	}
	return view;
}

static bool is_bad(const struct curve *c, const struct gpw_reading *row, bool inside)
{
	return !gpw_reading_is_usable(row, c->window) &&
	       gpw_interval_holds(c->window, row->t_ns) == inside;
}

/* The window, and the degenerate rows around it. */
static struct gpw_interval degenerate_span(const struct curve *c)
{
	struct gpw_interval span = c->window;

	gpw_each (d, &c->r->degenerate)
		widen(&span, d->first->t_ns);
	gpw_each (gpu, &c->r->gpus)
		gpw_each (row, &gpu->band)
			if (is_bad(c, row, false))
				widen(&span, row->t_ns);
	return span;
}

static void put_edges(const struct curve *c)
{
	struct gpw_interval band = gpw_band_of(c->window, c->r->options);
	struct gpw_interval outer = degenerate_span(c);
	double reach_s = c->r->options->max_gap_s;

	gpw_each (gpu, &c->r->gpus)
		if (gpu->health.period_s > 0)
			reach_s = fmin(reach_s, EDGE_SAMPLES * gpu->health.period_s);

	int64_t reach_ns = llround(reach_s * 1e9);
	struct gpw_interval start = { GPW_MAX(outer.start_ns - reach_ns, band.start_ns),
				      c->window.start_ns + reach_ns };
	struct gpw_interval end = { c->window.end_ns - reach_ns,
				    GPW_MIN(outer.end_ns + reach_ns, band.end_ns) };

	put_view(c, "start_edge", start, EDGE_STRETCHES);
	put_view(c, "end_edge", end, EDGE_STRETCHES);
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

static bool is_doubted(const struct gpw_result *r, const struct gpw_gpu *gpu)
{
	gpw_each (f, &r->findings.list)
		if (f->gpu && gpw_finding_is_doubt(f) && strcmp(f->gpu, gpu->id) == 0)
			return true;
	return false;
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
		bool has_fault =
			gpus->v[i].issue != GPW_CODE_COUNT ||
			(!all && faulty < MOST_FAULTY_GPUS && is_doubted(c->r, &gpus->v[i]));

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
	const struct gpw_reading *row; /* its first; or the usable row beside the span */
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

/* The parts of the window that lie before a GPU's first reading, or after its last. */
static void put_shortfalls(struct curve *c, const struct gpw_gpu *gpu)
{
	int64_t first_ns = gpu->curve.v[0].t_ns;
	int64_t last_ns = gpu->curve.v[gpu->curve.n - 1].t_ns;
	struct mark head = { "late_start",
			     gpu->id,
			     { c->window.start_ns, first_ns },
			     0,
			     gpw_row_at(gpu, first_ns) };
	struct mark tail = {
		"early_end", gpu->id, { last_ns, c->window.end_ns }, 0, gpw_row_at(gpu, last_ns)
	};

	if (first_ns > c->window.start_ns)
		put_mark(c, &head, 0);
	if (last_ns < c->window.end_ns)
		put_mark(c, &tail, 0);
}

static void put_gaps(struct curve *c, const struct gpw_gpu *gpu)
{
	struct gpw_series s = gpw_series_around(&gpu->curve, c->window);
	size_t count = 0;

	for (size_t i = 1; i < s.n; i++) {
		struct mark m = { "gap", gpu->id, { s.v[i - 1].t_ns, s.v[i].t_ns }, 0, NULL };

		if (gpw_interval_s(m.span) <= c->r->options->max_gap_s)
			continue;
		m.row = gpw_row_at(gpu, m.span.end_ns);
		put_mark(c, &m, count++);
	}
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
	gpw_each (gpu, gpus)
		put_shortfalls(c, gpu);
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

	size_t share = SHARED_STRETCHES / GPW_MAX(c.shown_count, 1);

	gpw_json_open_object(w, "curve");
	put_total(&c);
	put_view(&c, "whole", whole_view(&c), GPW_MIN(share, MOST_STRETCHES));
	put_edges(&c);
	gpw_json_put_count(w, "gpus_left_out", r->gpus.n - c.shown_count);
	put_marks(&c);
	gpw_json_close(w);
}

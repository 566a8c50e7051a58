/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A chart's lines and bands. They keep seconds and watts, which the script reads back. */
#include <math.h>

#include "base/array.h"
#include "html/chart.h"
#include "html/text.h"

struct sample {
	double t_s, w;
};

struct samples {
	struct sample *v;
	size_t n, cap;
};

struct stretch {
	double number; /* it starts this many lengths after the window does */
	double low_w, high_w, mean_w;
};

struct stretches {
	struct stretch *v;
	size_t n, cap;
	double length_s;
};

static const cJSON *next_series(const struct gpw_chart *c, const cJSON *series)
{
	return c->is_total ? NULL : series->next;
}

static size_t length_of(const cJSON *series, const char *key)
{
	return (size_t)cJSON_GetArraySize(gpw_json_list_at(series, key));
}

size_t gpw_chart_count_points(const cJSON *series)
{
	return GPW_MAX(length_of(series, "power_w"), 3 * length_of(series, "mean_w"));
}

double gpw_chart_highest_w(const struct gpw_chart *c)
{
	double most_w = 0;

	for (const cJSON *s = c->first; s; s = next_series(c, s))
		gpw_json_each (w, gpw_json_list_at(s, "power_w"))
			most_w = fmax(most_w, gpw_json_number(w));
	return most_w;
}

bool gpw_chart_is_thinned(const struct gpw_chart *c)
{
	for (const cJSON *s = c->first; s; s = next_series(c, s))
		if (gpw_json_number_at(s, "samples") > (double)length_of(s, "power_w"))
			return true;
	return false;
}

double gpw_chart_stretch_s(const struct gpw_chart *c)
{
	return fmax(gpw_json_number_at(c->first, "stretch_s"), 0);
}

static bool read_samples(struct samples *samples, const cJSON *series)
{
	const cJSON *t = gpw_json_first(gpw_json_list_at(series, "time_s"));
	const cJSON *w = gpw_json_first(gpw_json_list_at(series, "power_w"));

	for (; t && w; t = t->next, w = w->next) {
		struct sample sample = { gpw_json_number(t), gpw_json_number(w) };

		if (isfinite(sample.t_s + sample.w) && !gpw_append(samples, sample))
			return false;
	}
	return true;
}

/* Leaves none unless each has its mean. A result of release 1.0.0 does not tell its stretches. */
static bool find_stretches(struct stretches *found, const struct samples *samples,
			   const cJSON *series)
{
	const cJSON *mean = gpw_json_first(gpw_json_list_at(series, "mean_w"));
	/* In whole microseconds, the division is exact where a sample starts a stretch. */
	double length_us = round(1e6 * gpw_json_number_at(series, "stretch_s"));

	found->length_s = length_us / 1e6;
	gpw_each (p, samples) {
		struct stretch fresh = { floor(round(1e6 * p->t_s) / length_us), p->w, p->w,
					 gpw_json_number(mean) };
		struct stretch *last = found->n ? &found->v[found->n - 1] : NULL;

		if (last && last->number == fresh.number) {
			last->low_w = fmin(last->low_w, p->w);
			last->high_w = fmax(last->high_w, p->w);
		} else if (!mean || !(length_us > 0) || isnan(fresh.mean_w)) {
			found->n = 0;
			break;
		} else if (gpw_append(found, fresh)) {
			mean = mean->next;
		} else {
			return false;
		}
	}
	return true;
}

static void put_samples(struct gpw_buffer *out, const struct gpw_chart *c,
			const struct samples *samples)
{
	gpw_html(out, "<polyline points=\"");
	gpw_each (p, samples)
		gpw_html(out, "%f,%f ", p->t_s - c->zero_s, p->w);
	gpw_html(out, "\"/>");
	if (!c->has_dots)
		return;
	gpw_html(out, "<path class=dots d=\"");
	gpw_each (p, samples)
		gpw_html(out, "M%f,%fh0", p->t_s - c->zero_s, p->w);
	gpw_html(out, "\"/>");
}

static double middle_s(const struct gpw_chart *c, const struct stretches *s, size_t i)
{
	return (s->v[i].number + 0.5) * s->length_s - c->zero_s;
}

/* The band's outline runs along the highs and back along the lows. */
static void put_stretches(struct gpw_buffer *out, const struct gpw_chart *c,
			  const struct stretches *s)
{
	gpw_html(out, "<polygon data-stretch=\"%f\" points=\"", s->length_s);
	for (size_t i = 0; i < s->n; i++)
		gpw_html(out, "%f,%f ", middle_s(c, s, i), s->v[i].high_w);
	for (size_t i = s->n; i-- > 0;)
		gpw_html(out, "%f,%f ", middle_s(c, s, i), s->v[i].low_w);
	gpw_html(out, "\"/><polyline points=\"");
	for (size_t i = 0; i < s->n; i++)
		gpw_html(out, "%f,%f ", middle_s(c, s, i), s->v[i].mean_w);
	gpw_html(out, "\"/>");
}

static void put_one(struct gpw_buffer *out, const struct gpw_chart *c, const cJSON *series)
{
	struct samples samples = { 0 };
	struct stretches stretches = { 0 };

	if (!read_samples(&samples, series) || !find_stretches(&stretches, &samples, series))
		out->failed = true;
	else if (stretches.n)
		put_stretches(out, c, &stretches);
	else
		put_samples(out, c, &samples);
	free(samples.v);
	free(stretches.v);
}

void gpw_chart_put_series(struct gpw_buffer *out, const struct gpw_chart *c)
{
	size_t i = 0;

	for (const cJSON *s = c->first; s; s = next_series(c, s), i++) {
		if (c->is_total)
			gpw_html(out, "<g class=\"series total\" data-name=Total>");
		else
			gpw_html(out, "<g class=\"series %s\" data-name=\"%s %s\">",
				 gpw_plot_pen(i), c->noun, gpw_json_text_at(s, "gpu"));
		put_one(out, c, s);
		gpw_html(out, "</g>\n");
	}
}

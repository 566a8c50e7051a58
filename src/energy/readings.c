/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "energy/readings.h"

#include <math.h>

const char *gpw_flaw_text(enum gpw_flaw flaw)
{
	static const char *const texts[] = {
		"0 W",
		"no number",
		"a sentinel value",
		"a negative number",
		"a number over --max-power",
		"a malformed row",
		"a cut row",
	};

	return texts[flaw];
}

static int by_time(const void *left, const void *right)
{
	const struct gpw_reading *a = left;
	const struct gpw_reading *b = right;

	if (a->t_ns != b->t_ns)
		return GPW_COMPARE(a->t_ns, b->t_ns);
	return a->source != b->source ? GPW_COMPARE(a->source, b->source)
				      : GPW_COMPARE(a->line, b->line);
}

void gpw_readings_sort(struct gpw_readings *rows)
{
	size_t i = 1;

	while (i < rows->n && rows->v[i - 1].t_ns <= rows->v[i].t_ns)
		i++;
	if (i < rows->n)
		gpw_sort(rows, by_time);
}

static size_t first_from(const struct gpw_readings *rows, int64_t t_ns)
{
	size_t low = 0;

	for (size_t n = rows->n; n;) {
		bool earlier = rows->v[low + n / 2].t_ns < t_ns;

		low += earlier ? n / 2 + 1 : 0;
		n = earlier ? n - n / 2 - 1 : n / 2;
	}
	return low;
}

struct gpw_readings gpw_readings_within(const struct gpw_readings *rows, struct gpw_interval in)
{
	size_t from = first_from(rows, in.start_ns);
	size_t to = first_from(rows, in.end_ns + 1);

	return from < to ? (struct gpw_readings){ rows->v + from, to - from, 0 }
			 : (struct gpw_readings){ 0 };
}

bool gpw_readings_to_series(const struct gpw_readings *rows, struct gpw_interval window,
			    struct gpw_series *out)
{
	out->n = 0;
	if (!gpw_reserve(out, rows->n))
		return false;
	for (size_t i = 0; i < rows->n;) {
		int64_t t_ns = rows->v[i].t_ns;
		double sum_w = 0;
		size_t count = 0;

		for (; i < rows->n && rows->v[i].t_ns == t_ns; i++)
			if (gpw_reading_is_usable(&rows->v[i], window)) {
				sum_w += rows->v[i].w;
				count++;
			}
		if (count)
			out->v[out->n++] = (struct gpw_point){ t_ns, sum_w / (double)count };
	}
	return true;
}

double gpw_readings_mean_w(const struct gpw_readings *rows, struct gpw_interval window)
{
	double sum_w = 0;
	size_t count = 0;

	gpw_each (r, rows)
		if (!r->flaw && r->w > 0 && r->t_ns > window.start_ns && r->t_ns < window.end_ns) {
			sum_w += r->w;
			count++;
		}
	return count ? sum_w / (double)count : NAN;
}

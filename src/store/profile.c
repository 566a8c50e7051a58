/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Sums a log's readings into bins of ten seconds. */
#include "store/profile.h"

#include <math.h>

/* A week in order. Shuffled rows would each open a bin, and the rest of such a log is left out. */
#define MOST_BINS 65536

bool gpw_profile_move(struct gpw_profile *p, int64_t t_ns)
{
	bool done = !p->open.readings || p->bins.n == MOST_BINS || gpw_append(&p->bins, p->open);

	p->open = (struct gpw_profile_bin){ .start_ns = t_ns - t_ns % GPW_PROFILE_BIN_NS };
	return done;
}

static int by_start(const void *a, const void *b)
{
	return GPW_COMPARE(((const struct gpw_profile_bin *)a)->start_ns,
			   ((const struct gpw_profile_bin *)b)->start_ns);
}

bool gpw_profile_finish(struct gpw_profile *p)
{
	bool done = gpw_profile_move(p, 0);

	gpw_sort(&p->bins, by_start);
	p->least_w = INFINITY;
	gpw_each (bin, &p->bins) {
		p->least_w = fmin(p->least_w, bin->sum_w / bin->readings);
		if (bin > p->bins.v) {
			bin->sum_w += bin[-1].sum_w;
			bin->readings += bin[-1].readings;
		}
	}
	return done;
}

/* The sums over the bins that start no later than t_ns. */
static struct gpw_profile_bin up_to(const struct gpw_profile *p, int64_t t_ns)
{
	size_t count = 0;

	for (size_t end = p->bins.n; count < end;) {
		size_t middle = count + (end - count) / 2;

		if (p->bins.v[middle].start_ns <= t_ns)
			count = middle + 1;
		else
			end = middle;
	}
	return count ? p->bins.v[count - 1] : (struct gpw_profile_bin){ 0 };
}

double gpw_profile_mean_w(const struct gpw_profile *p, struct gpw_interval in)
{
	struct gpw_profile_bin before = up_to(p, in.start_ns - GPW_PROFILE_BIN_NS);
	struct gpw_profile_bin last = up_to(p, in.end_ns);

	return last.readings > before.readings
		       ? (last.sum_w - before.sum_w) / (last.readings - before.readings)
		       : NAN;
}

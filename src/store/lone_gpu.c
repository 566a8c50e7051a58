/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Rows without an id are of one GPU if neither their times nor their readings show several. */
#include <math.h>

#include "store/store.h"

#define LEAST_ROWS 5
/* Several GPUs are read in a burst, so one step in 16 or fewer is a long one. */
#define MOST_UNEVEN_SHARE 0.04
#define MOST_JITTER 0.25
/* With more long steps, a period of 1.5 s looks just like two GPUs that are read every 3 s. */
#define MOST_ROUNDED_SHARE 0.18
#define MOST_GPUS_IN_TURN 16
#define LEAST_ROUNDS 4

static int64_t step_ns(const struct gpw_readings *rows, size_t i)
{
	return rows->v[i].t_ns - rows->v[i - 1].t_ns;
}

static int by_size(const void *left, const void *right)
{
	return GPW_COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static bool is_evenly_spaced(struct gpw_store *store, const struct gpw_device *d)
{
	GPW_ARRAY(int64_t) steps = { 0 };
	size_t uneven = 0;
	size_t rounded = 0;

	for (size_t i = 1; i < d->rows.n; i++)
		store->pool.failed |= !gpw_append(&steps, step_ns(&d->rows, i));
	gpw_sort(&steps, by_size);

	bool is_ordered = steps.n && steps.v[0] > 0;
	size_t middle = steps.n / 2;
	double usual_ns = is_ordered ? (double)steps.v[middle] : 0;
	/* Whole-second stamps make steps of 1 s and 2 s from a period between them. */
	double slack_ns = fmax(MOST_JITTER * usual_ns, d->has_fine_stamps ? 0 : GPW_NS_PER_S);

	gpw_each (step, &steps) {
		uneven += fabs((double)*step - usual_ns) > slack_ns;
		rounded += fabs((double)*step - usual_ns) > MOST_JITTER * usual_ns;
	}
	free(steps.v);
	return is_ordered && (double)uneven <= MOST_UNEVEN_SHARE * (double)d->rows.n &&
	       (double)rounded <= MOST_ROUNDED_SHARE * (double)d->rows.n;
}

static double mean_change_w(const struct gpw_readings *rows, size_t lag)
{
	double sum_w = 0;

	for (size_t i = lag; i < rows->n; i++)
		if (!rows->v[i].flaw && !rows->v[i - lag].flaw)
			sum_w += fabs(rows->v[i].w - rows->v[i - lag].w);
	return sum_w / (double)(rows->n - lag);
}

/* Of GPUs that are read in turn, a reading is more like the one a round before than the last. */
static bool takes_turns(const struct gpw_readings *rows)
{
	double from_last_w = mean_change_w(rows, 1);

	for (size_t gpus = 2; gpus <= MOST_GPUS_IN_TURN && gpus * LEAST_ROUNDS <= rows->n; gpus++)
		if (mean_change_w(rows, gpus) < from_last_w / 2)
			return true;
	return false;
}

static bool is_alone_on_host(const struct gpw_store *store, const struct gpw_device *d)
{
	gpw_each (other, &store->devices)
		if (other != d && other->kind == d->kind && strcmp(other->host, d->host) == 0)
			return false;
	return true;
}

void gpw_store_name_lone_gpus(struct gpw_store *store, size_t log)
{
	gpw_each (d, &store->devices) {
		if (store->options->aggregate || d->log != log || d->gpu[0] ||
		    d->kind != GPW_KIND_GPU || d->rows.n < LEAST_ROWS ||
		    !is_alone_on_host(store, d) || !is_evenly_spaced(store, d) ||
		    takes_turns(&d->rows))
			continue;
		d->gpu = "0";
		d->id = gpw_pool_printf(&store->pool, "%s/0", d->host);
		d->selected = gpw_store_selects(store, d, "");
		store->logs.v[log].is_of_one_gpu = true;
		gpw_findings_add(&store->findings, GPW_CODE_single_gpu_assumed,
				 gpw_site_of(&store->sources, NULL, &d->first_row),
				 "the rows name no GPU, and were read as one GPU's, since they are "
				 "evenly spaced");
	}
}

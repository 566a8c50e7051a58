/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "energy/attribution.h"

#include <math.h>

#include "base/limits.h"
#include "energy/estimation.h"
#include "energy/nesting.h"

#define SEPARABLE_SHARE 0.9
/* Kernels that overlap add their power, while the fit has them share the time. */
#define MOST_OVERLAP_SHARE 0.05
/* Over so many sampling intervals, the blur at a range's two edges is within a tenth of it. */
#define LONG_RANGE_INTERVALS 10

struct gpw_attribution {
	enum gpw_attribution_mode mode;
	bool withholds;
	struct gpw_timelines timelines;
	GPW_ARRAY(struct gpw_ranges) ranges; /* of each timeline, until they are flattened */
	GPW_ARRAY(uint64_t) calls;	     /* of each part */
};

struct gpw_attribution *gpw_attribution_new(enum gpw_attribution_mode mode)
{
	struct gpw_attribution *a = calloc(1, sizeof *a);

	if (a)
		a->mode = mode;
	return a;
}

void gpw_attribution_free(struct gpw_attribution *a)
{
	if (!a)
		return;
	gpw_each (timeline, &a->timelines)
		gpw_timeline_free(timeline);
	gpw_each (ranges, &a->ranges)
		free(ranges->v);
	free(a->timelines.v);
	free(a->ranges.v);
	free(a->calls.v);
	free(a);
}

int gpw_attribution_add_timeline(struct gpw_attribution *a, const struct gpw_series *curve,
				 struct gpw_error *err)
{
	struct gpw_timeline timeline;

	if (curve->n < 2)
		return gpw_fail_usage(err, "the window has no length; give a longer one");
	if (gpw_timeline_init(&timeline, curve) && gpw_push(&a->ranges) &&
	    gpw_append(&a->timelines, timeline))
		return 0;
	gpw_timeline_free(&timeline);
	return gpw_fail_memory(err);
}

static bool count_call(struct gpw_attribution *a, size_t part)
{
	while (a->calls.n <= part)
		if (!gpw_append(&a->calls, 0))
			return false;
	a->calls.v[part]++;
	return true;
}

int gpw_attribution_add(struct gpw_attribution *a, size_t timeline,
			const struct gpw_activity *activity, struct gpw_error *err)
{
	struct gpw_timeline *t = &a->timelines.v[timeline];
	struct gpw_interval span = gpw_timeline_span(t);
	struct gpw_interval when = { activity->start_ns, activity->end_ns };

	if (activity->part >= GPW_MAX_KERNEL_NAMES)
		return gpw_fail(err, GPW_E_LIMIT, NULL, 0,
				"the trace has more distinct names than the limit of a million; "
				"attribute by class, or record less at once");
	if (when.end_ns < when.start_ns || when.start_ns >= span.end_ns ||
	    (when.start_ns < span.start_ns && when.end_ns <= span.start_ns))
		return 0;

	bool ok = count_call(a, activity->part) &&
		  (a->mode == GPW_ATTRIBUTE_RANGES
			   ? gpw_append(&a->ranges.v[timeline], *activity)
			   : gpw_timeline_add(t, (uint32_t)activity->part, when));

	return ok ? 0 : gpw_fail_memory(err);
}

void gpw_attribution_withhold(struct gpw_attribution *a)
{
	a->withholds = true;
}

static bool flatten_ranges(struct gpw_attribution *a)
{
	for (size_t i = 0; i < a->timelines.n; i++) {
		if (!gpw_ranges_flatten(&a->ranges.v[i], &a->timelines.v[i]))
			return false;
		free(a->ranges.v[i].v);
		a->ranges.v[i] = (struct gpw_ranges){ 0 };
	}
	return true;
}

/* Idle time's usage, and then each part's. NULL: out of memory. */
static struct gpw_usage *allocate(struct gpw_attribution *a)
{
	struct gpw_usage *accounts = calloc(a->calls.n + 1, sizeof *accounts);
	uint32_t *account_of_part = calloc(a->calls.n + 1, sizeof *account_of_part);
	bool ok = accounts && account_of_part;

	for (uint32_t part = 0; ok && part < a->calls.n; part++)
		account_of_part[part] = part + 1;
	for (size_t i = 0; ok && i < a->timelines.n; i++) {
		struct gpw_sweep sweep = {
			.timeline = &a->timelines.v[i],
			.follow_slope = a->mode == GPW_ATTRIBUTE_RANGES,
			.account_of_part = account_of_part,
			.accounts = accounts,
		};

		ok = gpw_sweep_to(&sweep, sweep.timeline->curve.n - 1);
		free(sweep.running.v);
	}
	free(account_of_part);
	if (ok)
		return accounts;
	free(accounts);
	return NULL;
}

static struct gpw_share share_of(size_t part, uint64_t calls, struct gpw_usage usage)
{
	return (struct gpw_share){ part, calls, usage.seconds, usage.joules,
				   NAN,	 NAN,	NAN,	       usage.overlapped_s };
}

static int largest_first(const void *left, const void *right)
{
	const struct gpw_share *a = left;
	const struct gpw_share *b = right;
	int order = GPW_COMPARE(b->allocated_j, a->allocated_j);

	return order ? order : GPW_COMPARE(a->part, b->part);
}

/* r->parts has room for every part. */
static bool rank(struct gpw_attribution *a, size_t top, struct gpw_ranking *r)
{
	struct gpw_usage *accounts = allocate(a);

	if (!accounts)
		return false;
	r->idle = share_of(GPW_PART_IDLE, 0, accounts[0]);
	for (size_t part = 0; part < a->calls.n; part++)
		if (a->calls.v[part])
			r->parts[r->count++] = share_of(part, a->calls.v[part], accounts[part + 1]);
	free(accounts);
	qsort(r->parts, r->count, sizeof *r->parts, largest_first);

	r->listed = top ? GPW_MIN(top, r->count) : r->count;
	r->other = share_of(GPW_PART_OTHER, 0, (struct gpw_usage){ 0 });
	for (size_t i = r->listed; i < r->count; i++) {
		r->other.calls += r->parts[i].calls;
		r->other.busy_s += r->parts[i].busy_s;
		r->other.overlapped_s += r->parts[i].overlapped_s;
		r->other.allocated_j += r->parts[i].allocated_j;
	}
	return true;
}

/* Of the timeline that is sampled most slowly. */
static double mean_period_s(const struct gpw_attribution *a)
{
	double period_s = 0;

	gpw_each (t, &a->timelines)
		period_s = fmax(period_s,
				gpw_interval_s(gpw_timeline_span(t)) / (double)(t->curve.n - 1));
	return period_s;
}

static bool is_separable(const struct gpw_attribution *a, const struct gpw_ranking *r)
{
	double long_s = a->mode == GPW_ATTRIBUTE_RANGES ? LONG_RANGE_INTERVALS * mean_period_s(a)
							: INFINITY;
	double busy_s = 0;
	double told_s = 0;

	for (const struct gpw_share *s = r->parts; s < r->parts + r->count; s++) {
		busy_s += s->busy_s;
		if (!isnan(s->estimated_j) || s->busy_s / (double)s->calls >= long_s)
			told_s += s->busy_s;
	}
	return busy_s > 0 && told_s >= SEPARABLE_SHARE * busy_s;
}

static void withhold_if_overlapped(struct gpw_share *s)
{
	if (s->overlapped_s > MOST_OVERLAP_SHARE * s->busy_s)
		s->estimated_j = s->low_j = s->high_j = NAN;
}

static bool estimate(struct gpw_attribution *a, struct gpw_ranking *r, double *overlap_share)
{
	double busy_s = 0;
	double overlapped_s = 0;

	for (size_t i = 0; i < r->count; i++) {
		busy_s += r->parts[i].busy_s;
		overlapped_s += r->parts[i].overlapped_s;
	}
	if (overlapped_s > MOST_OVERLAP_SHARE * busy_s)
		*overlap_share = overlapped_s / busy_s;
	else if (!a->withholds && !gpw_estimate_shares(&a->timelines, r))
		return false;
	/* A small collective may overlap all its time, though that is little of the whole. */
	for (size_t i = 0; i < r->count; i++)
		withhold_if_overlapped(&r->parts[i]);
	withhold_if_overlapped(&r->other);
	return true;
}

int gpw_attribution_solve(struct gpw_attribution *a, size_t top, struct gpw_attribution_result *out,
			  struct gpw_error *err)
{
	size_t room = a->calls.n + 2;
	struct gpw_ranking r = { .parts = calloc(room, sizeof *r.parts), .part_limit = a->calls.n };

	*out = (struct gpw_attribution_result){ 0 };
	if (!r.parts || !flatten_ranges(a) || !rank(a, top, &r) ||
	    !estimate(a, &r, &out->overlap_share)) {
		free(r.parts);
		return gpw_fail_memory(err);
	}
	out->separable = is_separable(a, &r);
	gpw_each (t, &a->timelines)
		out->total_j += gpw_series_energy_j(&t->curve, gpw_timeline_span(t));

	out->shares.v = r.parts;
	out->shares.n = r.listed;
	out->shares.cap = room;
	if (r.listed < r.count)
		out->shares.v[out->shares.n++] = r.other;
	out->shares.v[out->shares.n++] = r.idle;
	return 0;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The rows that give no reading: degenerate outside the window, and missing inside it. */
#include <inttypes.h>
#include <math.h>

#include "judge/judge.h"
#include "telemetry/unread.h"

#define BLANK_W 255
#define NEAR_BLANK_W 15

/* Rows of one kind. */
struct rows {
	size_t count;
	const struct gpw_reading *first;
	double joules;
	bool near_255_w; /* a blank among them lies between such readings */
	size_t repeats;	 /* of them, those without a time that only repeat others */
};

static void count_row(struct rows *rows, const struct gpw_reading *row, size_t count)
{
	rows->count += count;
	rows->first = gpw_earlier_row(rows->first, row);
}

static struct gpw_site site_of(const struct gpw_result *r, const char *gpu, const struct rows *rows)
{
	struct gpw_site site = gpw_site_of(&r->store->sources, gpu, rows->first);

	site.count = rows->count;
	site.joules = rows->joules;
	return site;
}

/* The rows of a band, sorted by what is to be said about them. */
struct census {
	struct rows degenerate, missing, overlapping, usable;
};

static void take_census(struct census *c, const struct gpw_readings *band,
			struct gpw_interval window)
{
	gpw_each (row, band) {
		bool inside = gpw_interval_holds(window, row->t_ns);

		if (!gpw_reading_is_usable(row, window))
			count_row(inside ? &c->missing : &c->degenerate, row, 1);
		else
			count_row(inside && row->overlaps ? &c->overlapping : &c->usable, row, 1);
	}
}

/* The energy under the straight lines that stand in for the missing rows. */
static double bridged_j(const struct gpw_gpu *gpu, struct gpw_interval window)
{
	const struct gpw_series *curve = &gpu->curve;
	int64_t done_ns = INT64_MIN;
	double sum_j = 0;

	gpw_each (row, &gpu->inside) {
		size_t i = row->flaw && row->t_ns > done_ns ? gpw_series_find(curve, row->t_ns) : 0;

		if (i == 0 || i == curve->n || curve->v[i].t_ns == row->t_ns)
			continue;
		done_ns = curve->v[i].t_ns;
		sum_j += gpw_series_energy_j(
			curve,
			(struct gpw_interval){ GPW_MAX(curve->v[i - 1].t_ns, window.start_ns),
					       GPW_MIN(done_ns, window.end_ns) });
	}
	return sum_j;
}

static void report_missing(struct gpw_result *r, const char *gpu, const struct rows *missing,
			   size_t rows_in_window, const char *hint)
{
	double share_pct =
		100.0 * (double)missing->count / (double)GPW_MAX(rows_in_window, missing->count);
	bool bridged = !hint && share_pct <= r->options->max_missing_pct;
	struct gpw_site site = site_of(r, gpu, missing);

	site.hint = hint;
	if (!bridged && !hint && missing->near_255_w)
		site.hint = gpw_pool_printf(&r->findings.pool,
					    "record with amd-smi monitor -p, or accept straight "
					    "lines across them with --max-missing %g",
					    ceil(share_pct * 10) / 10);
	else if (!bridged && !hint && share_pct <= 10)
		site.hint = gpw_pool_printf(
			&r->findings.pool,
			"run it again, or accept straight lines across them with --max-missing %g",
			ceil(share_pct * 10) / 10);
	gpw_findings_add(
		&r->findings,
		bridged ? GPW_CODE_missing_samples_bridged : GPW_CODE_invalid_power_sample, site,
		"%s%s has no reading in %zu row%s of the window (%.3g%%), the first with %s%s%s",
		gpu ? "GPU " : "an unknown GPU", gpu ? gpu : "", missing->count,
		gpw_plural(missing->count), share_pct, gpw_flaw_text(missing->first->flaw),
		missing->near_255_w ? ", likely since amd-smi metric prints exactly 255 W as N/A"
				    : "",
		bridged ? "; a straight line stands in" : "");
}

static void report_degenerate(struct gpw_result *r, const char *gpu, const struct rows *rows)
{
	struct gpw_degenerate entry = { gpu ? gpu : "unknown", rows->count, rows->first };

	r->findings.failed |= !gpw_append(&r->degenerate, entry);
	gpw_findings_add(&r->findings, GPW_CODE_boundary_degenerate_rows, site_of(r, gpu, rows),
			 "%s%s has %zu row%s just outside the window that cannot bracket it, the "
			 "first with %s",
			 gpu ? "GPU " : "an unknown GPU", gpu ? gpu : "", rows->count,
			 gpw_plural(rows->count), gpw_flaw_text(rows->first->flaw));
}

static void report_powerless(struct gpw_result *r, const struct gpw_device *d, const char *account)
{
	gpw_findings_add(&r->findings, GPW_CODE_device_without_power,
			 gpw_site_of(&r->store->sources, d->id, &d->first_row),
			 "device %s has no power of its own, and is not counted: %s", d->id,
			 account);
}

static const char *powerless_hint(struct gpw_result *r)
{
	const char *of_dies = gpw_second_dies_hint(&r->findings.pool, &r->gpus);

	if (of_dies)
		return of_dies;
	gpw_each (d, &r->store->devices)
		if (d->has_power)
			return "it has none in the whole log: if it is a partition or a second "
			       "die, show that with --identity or --expected-num-gpus, or leave it "
			       "out with --gpus";
	return "no row of the log has one: record with amd-smi metric --power, and see what is "
	       "read with smi-parse --describe";
}

/* Since December 2025, amd-smi metric takes 255 for the blank value of a byte. */
static bool has_blank_near_255_w(const struct gpw_gpu *gpu)
{
	const struct gpw_series *curve = &gpu->curve;

	gpw_each (row, &gpu->inside) {
		size_t i = row->flaw == GPW_FLAW_MISSING ? gpw_series_find(curve, row->t_ns) : 0;

		if (i && i < curve->n &&
		    fmin(curve->v[i - 1].w, curve->v[i].w) <= BLANK_W + NEAR_BLANK_W &&
		    fmax(curve->v[i - 1].w, curve->v[i].w) >= BLANK_W - NEAR_BLANK_W &&
		    fabs(curve->v[i - 1].w - curve->v[i].w) <= BLANK_W / 2.0 &&
		    curve->v[i].w == floor(curve->v[i].w))
			return true;
	}
	return false;
}

static void judge_gpu(struct gpw_result *r, struct gpw_gpu *gpu, bool accounted)
{
	const struct gpw_device *d = gpu->device;
	struct census c = { 0 };

	if (!d->has_power && accounted) {
		report_powerless(r, d, "the others make up --expected-num-gpus");
		return;
	}
	if (d->has_dead_rows || d->runs.went_back)
		take_census(&c, &gpu->band, r->window->span);
	if (c.missing.count) {
		c.missing.joules = bridged_j(gpu, r->window->span);
		c.missing.near_255_w = has_blank_near_255_w(gpu);
		report_missing(r, gpu->id, &c.missing, gpu->inside.n,
			       d->has_power ? NULL : powerless_hint(r));
	}
	if (c.overlapping.count) {
		c.overlapping.joules = gpw_series_energy_j(&gpu->curve, r->window->span);
		gpw_findings_add(&r->findings, GPW_CODE_overlapping_samples,
				 site_of(r, gpu->id, &c.overlapping),
				 "GPU %s's rows go back in time and cover the window again with "
				 "%zu other readings: two logs were joined, or the clock stepped",
				 gpu->id, c.overlapping.count);
	}
	if (c.degenerate.count)
		report_degenerate(r, gpu->id, &c.degenerate);
}

/* Rows whose id is empty, or stands in no whole row. */
static void census_of_nameless(const struct gpw_result *r, struct census *c)
{
	gpw_each (d, &r->store->devices)
		if ((!d->has_valid_row || !d->gpu[0]) && d->kind == r->kind) {
			struct gpw_readings band = gpw_readings_within(
				&d->rows, gpw_band_of(r->window->span, r->options));

			take_census(c, &band, r->window->span);
		}
}

/* A row without a time may lie anywhere between its neighbours. */
static void census_of_unplaced(const struct gpw_result *r, struct rows *bad_time,
			       struct rows *malformed, struct rows *outside)
{
	struct gpw_interval window = r->window->span;

	gpw_each (u, &r->store->unplaced) {
		if (u->first.flaw == GPW_FLAW_TRUNCATED || u->kind != r->kind)
			continue;
		if (u->between.end_ns <= window.start_ns || u->between.start_ns >= window.end_ns) {
			count_row(outside, &u->first, u->count);
			outside->repeats += u->repeats_log ? u->count : 0;
		} else {
			count_row(u->first.flaw ? malformed : bad_time, &u->first, u->count);
		}
	}
}

static const struct gpw_reading *first_missing(const struct gpw_result *r)
{
	const struct gpw_reading *first = NULL;

	gpw_each (gpu, &r->gpus)
		gpw_each (row, &gpu->inside)
			if (row->flaw)
				first = gpw_earlier_row(first, row);
	return first;
}

static void report_bad_times(struct gpw_result *r, const struct rows *rows)
{
	gpw_findings_add(&r->findings, GPW_CODE_invalid_timestamp_sample, site_of(r, NULL, rows),
			 "%zu row%s without a readable time may lie in the window", rows->count,
			 gpw_plural(rows->count));
}

/* Many such rows are no stray ones, but a log in another layout that was joined to this one. */
static void report_outside(struct gpw_result *r, const struct rows *rows)
{
	gpw_findings_add(&r->findings, GPW_CODE_unplaced_rows_outside_window,
			 site_of(r, NULL, rows),
			 "skipped %zu row%s without a readable time, between rows outside "
			 "the window",
			 rows->count, gpw_plural(rows->count));
	if (rows->count - rows->repeats > gpw_harmless_lines(r->store->devices.n))
		gpw_findings_add(&r->findings, GPW_CODE_unread_lines, site_of(r, NULL, rows),
				 "%zu rows from here on have no readable time and were not used: "
				 "they may be another host's",
				 rows->count);
}

static int by_first_row(const void *left, const void *right)
{
	const struct gpw_degenerate *a = left;
	const struct gpw_degenerate *b = right;
	bool a_first = gpw_earlier_row(b->first, a->first) == a->first;
	bool b_first = gpw_earlier_row(a->first, b->first) == b->first;

	return a_first || b_first ? b_first - a_first : gpw_natural_order(a->id, b->id);
}

void gpw_judge_rows(struct gpw_result *r)
{
	bool accounted = gpw_result_has_expected_gpus(r);
	struct census nameless = { 0 };
	struct rows bad_time = { 0 };
	struct rows outside = { 0 };
	size_t most_rows = 0;

	census_of_nameless(r, &nameless);
	census_of_unplaced(r, &bad_time, &nameless.missing, &outside);

	/* PowerX gives these two reasons in the order of their first rows. */
	bool times_first = bad_time.count &&
			   gpw_earlier_row(bad_time.first, first_missing(r)) == bad_time.first;

	if (times_first)
		report_bad_times(r, &bad_time);
	gpw_each (gpu, &r->gpus) {
		most_rows = GPW_MAX(most_rows, gpu->inside.n);
		if (!gpu->left_out)
			judge_gpu(r, gpu, accounted);
	}
	if (nameless.missing.count)
		report_missing(r, NULL, &nameless.missing, most_rows, NULL);
	if (bad_time.count && !times_first)
		report_bad_times(r, &bad_time);
	if (nameless.overlapping.count)
		count_row(&nameless.usable, nameless.overlapping.first, nameless.overlapping.count);
	if (nameless.usable.count)
		gpw_findings_add(&r->findings, GPW_CODE_gpu_identity_missing,
				 site_of(r, NULL, &nameless.usable),
				 "no GPU is named for %zu reading%s in or near the window",
				 nameless.usable.count, gpw_plural(nameless.usable.count));
	if (nameless.degenerate.count)
		report_degenerate(r, NULL, &nameless.degenerate);
	if (outside.count)
		report_outside(r, &outside);
	gpw_each (d, &r->store->devices)
		if (d->secondary && !d->has_valid_row && d->selected && d->kind == r->kind)
			report_powerless(r, d, "another device speaks for its board");
	gpw_sort(&r->degenerate, by_first_row);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include <gsl/gsl_errno.h>
#include <gsl/gsl_randist.h>
#include <stdio.h>

#include "energy/attribution.h"
#include "support.h"

#define S GPW_NS_PER_S
#define MS (S / 1000)
#define EPOCH (1790000000 * S)

static struct gpw_error err;

/* Power that rises in a line from first_w, with a point each second. */
static struct gpw_attribution *ramp(enum gpw_attribution_mode mode, int seconds, double first_w,
				    double w_per_s)
{
	struct gpw_attribution *a = gpw_attribution_new(mode);
	struct gpw_series curve = { 0 };

	for (int i = 0; i <= seconds; i++)
		assert_true(gpw_append(
			&curve, ((struct gpw_point){ EPOCH + i * S, first_w + i * w_per_s })));
	assert_int_equal(gpw_attribution_add_timeline(a, &curve, &err), 0);
	free(curve.v);
	return a;
}

static void add(struct gpw_attribution *a, size_t part, int64_t start_ms, int64_t end_ms,
		uint64_t thread)
{
	struct gpw_activity call = { part, EPOCH + start_ms * MS, EPOCH + end_ms * MS, thread };

	assert_int_equal(gpw_attribution_add(a, 0, &call, &err), 0);
}

/* Whatever the input, the allocation sums to the total. */
static struct gpw_attribution_result solve(struct gpw_attribution *a, size_t top)
{
	struct gpw_attribution_result r;
	double sum_j = 0;

	assert_int_equal(gpw_attribution_solve(a, top, &r, &err), 0);
	gpw_attribution_free(a);
	gpw_each (share, &r.shares)
		sum_j += share->allocated_j;
	assert_near(sum_j, r.total_j, 1e-11 * r.total_j);
	return r;
}

static struct gpw_share share(const struct gpw_attribution_result *r, size_t part)
{
	gpw_each (s, &r->shares)
		if (s->part == part)
			return *s;
	fail_msg("part %zu is not listed", part);
	return (struct gpw_share){ 0 };
}

static void overlap_counts_once(void **state)
{
	struct gpw_attribution *a = ramp(GPW_ATTRIBUTE_KERNELS, 10, 100, 0);

	(void)state;
	add(a, 2, 4000, 5000, 0);
	add(a, 1, 3000, 12000, 0);
	add(a, 0, -2000, 6000, 0);
	add(a, 3, -2000, 0, 0);
	add(a, 3, 10000, 11000, 0);

	struct gpw_attribution_result r = solve(a, 0);

	assert_int_equal(r.shares.n, 4);
	assert_int_equal(r.shares.v[0].part, 1);
	assert_near(share(&r, 0).busy_s, 3 + 2.0 / 2 + 1.0 / 3, 1e-12);
	assert_near(share(&r, 1).allocated_j, 400 + 200.0 / 2 + 100.0 / 3, 1e-9);
	assert_near(share(&r, 2).allocated_j, 100.0 / 3, 1e-9);
	assert_near(share(&r, GPW_PART_IDLE).allocated_j, 0, 0);
	assert_true(isnan(share(&r, 0).estimated_j));
	assert_false(r.separable);
	free(r.shares.v);
}

static void kernels_split_an_interval_and_ranges_follow_its_slope(void **state)
{
	const double want_j[] = { [GPW_ATTRIBUTE_KERNELS] = 75, [GPW_ATTRIBUTE_RANGES] = 62.5 };

	(void)state;
	for (int mode = 0; mode < 2; mode++) {
		struct gpw_attribution *a = ramp((enum gpw_attribution_mode)mode, 1, 100, 100);

		add(a, 0, 0, 500, 0);

		struct gpw_attribution_result r = solve(a, 0);

		assert_near(share(&r, 0).allocated_j, want_j[mode], 1e-9);
		free(r.shares.v);
	}
}

static void innermost_range_wins_and_threads_share(void **state)
{
	struct gpw_attribution *a = ramp(GPW_ATTRIBUTE_RANGES, 100, 10, 0);

	(void)state;
	add(a, 0, -5000, 20000, 7); /* within 1, though the window makes them start together */
	add(a, 2, 50000, 70000, 7); /* starts within 1 and outlasts it */
	add(a, 1, -9000, 60000, 7);
	add(a, 3, 40000, 90000, 8);

	struct gpw_attribution_result r = solve(a, 0);

	assert_near(share(&r, 0).busy_s, 20, 1e-9);
	assert_near(share(&r, 1).busy_s, 20 + 10.0 / 2, 1e-9);
	assert_near(share(&r, 2).busy_s, 20.0 / 2, 1e-9);
	assert_near(share(&r, 3).busy_s, 30.0 / 2 + 20, 1e-9);
	assert_near(share(&r, GPW_PART_IDLE).allocated_j, 100, 1e-9);
	assert_true(r.separable);
	free(r.shares.v);
}

static void the_rest_is_other(void **state)
{
	struct gpw_attribution *a = ramp(GPW_ATTRIBUTE_KERNELS, 100, 10, 0);

	(void)state;
	for (int64_t i = 0; i < 100; i++)
		add(a, (size_t)i, i * 1000, i * 1000 + i + 1, 0);

	struct gpw_attribution_result r = solve(a, 2);

	assert_int_equal(r.shares.n, 4);
	assert_int_equal(r.shares.v[0].part, 99);
	assert_int_equal(r.shares.v[2].part, GPW_PART_OTHER);
	assert_int_equal(r.shares.v[2].calls, 98);
	assert_near(r.shares.v[2].busy_s, 98 * 99 / 2.0 / 1000, 1e-9);
	/* Each ran once, and one block of time cannot bound its own error. */
	assert_true(isnan(r.shares.v[0].estimated_j));
	free(r.shares.v);
}

enum {
	KERNELS = 3,
	RUN_MS = 600000
};

/* Idle is last. */
static const double true_w[KERNELS + 1] = { 720, 510, 310, 140 };

struct scene {
	bool steady;
	int period_ms;
	int mean_of_ms; /* a reading is the mean of so long before it */
	bool whole_seconds;
};

struct run {
	GPW_ARRAY(struct gpw_activity) calls;
	struct gpw_series curve;
	double true_j[KERNELS + 1];
	unsigned char running[RUN_MS];
};

/* Steps of three kernels and a pause. Unless steady, their lengths change every 8 to 25 s. */
static void play(struct run *run, bool steady, const gsl_rng *rng)
{
	int length_ms[KERNELS + 1] = { 9, 6, 4, 2 };

	for (int now = 0, change = 0, k = 0; now < RUN_MS; k = (k + 1) % (KERNELS + 1)) {
		if (!steady && now >= change) {
			change = now + 8000 + (int)gsl_rng_uniform_int(rng, 17000);
			for (int i = 0; i <= KERNELS; i++)
				length_ms[i] =
					1 + (int)gsl_rng_uniform_int(rng, i < KERNELS ? 16 : 6);
		}

		int length = length_ms[k] + (int)gsl_rng_uniform_int(rng, 2);
		int end = GPW_MIN(now + length, RUN_MS);
		struct gpw_activity call = { (size_t)k, EPOCH + now * MS, EPOCH + end * MS, 0 };

		assert_true(k == KERNELS || gpw_append(&run->calls, call));
		run->true_j[k] += true_w[k] * (end - now) / 1000;
		memset(run->running + now, k, (size_t)(end - now));
		now = end;
	}
}

static void sample(struct run *run, struct scene scene, const gsl_rng *rng)
{
	struct gpw_series log = { 0 };

	for (int now = scene.mean_of_ms; now <= RUN_MS; now += scene.period_ms) {
		struct gpw_point p = { EPOCH + now * MS, gsl_ran_gaussian(rng, 3) };

		for (int i = now - scene.mean_of_ms; i < now; i++)
			p.w += true_w[run->running[i]] / scene.mean_of_ms;
		p.t_ns -= scene.whole_seconds ? p.t_ns % S : 0;
		assert_true(gpw_append(&log, p));
	}
	assert_true(gpw_series_clip(&log, (struct gpw_interval){ EPOCH, EPOCH + RUN_MS * MS },
				    &run->curve));
	free(log.v);
}

static struct run *simulate(struct scene scene, unsigned long seed)
{
	struct run *run = calloc(1, sizeof *run);
	gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);

	assert_non_null(run);
	gsl_rng_set(rng, seed);
	play(run, scene.steady, rng);
	sample(run, scene, rng);
	gsl_rng_free(rng);
	return run;
}

static void run_free(struct run *run)
{
	free(run->calls.v);
	free(run->curve.v);
	free(run);
}

static struct gpw_attribution_result attribute(const struct run *run, size_t gpus, size_t top,
					       bool backward)
{
	struct gpw_attribution *a = gpw_attribution_new(GPW_ATTRIBUTE_KERNELS);
	size_t n = run->calls.n;

	for (size_t gpu = 0; gpu < gpus; gpu++) {
		assert_int_equal(gpw_attribution_add_timeline(a, &run->curve, &err), 0);
		for (size_t i = 0; i < n; i++) {
			const struct gpw_activity *call = &run->calls.v[backward ? n - 1 - i : i];

			assert_int_equal(gpw_attribution_add(a, gpu, call, &err), 0);
		}
	}
	return solve(a, top);
}

static const struct scene sensors[] = {
	{ .period_ms = 1000, .mean_of_ms = 1000 },
	{ .period_ms = 1000, .mean_of_ms = 100 },
	{ .period_ms = 1300, .mean_of_ms = 100, .whole_seconds = true },
	{ .period_ms = 1300, .mean_of_ms = 1300, .whole_seconds = true },
	{ .period_ms = 100, .mean_of_ms = 1000 },
};

static void a_changing_mix_is_separated(void **state)
{
	(void)state;
	for (size_t i = 0; i < GPW_COUNT(sensors); i++) {
		struct run *run = simulate(sensors[i], i + 1);
		struct gpw_attribution_result r = attribute(run, 1, 0, false);

		assert_true(r.separable);
		for (size_t k = 0; k < KERNELS; k++) {
			struct gpw_share s = share(&r, k);

			assert_near(s.estimated_j, run->true_j[k], 0.04 * run->true_j[k]);
			assert_true(s.low_j < s.estimated_j && s.estimated_j < s.high_j);
		}
		free(r.shares.v);
		run_free(run);
	}
}

/* The figures in power-attribute(1) come from here. */
static void intervals_cover_the_truth(void **state)
{
	size_t given = 0;
	size_t covered = 0;
	double worst = 0;

	(void)state;
	for (unsigned long seed = 1; seed <= 12 * GPW_COUNT(sensors); seed++) {
		struct run *run = simulate(sensors[seed % GPW_COUNT(sensors)], seed);
		struct gpw_attribution_result r = attribute(run, 1, 0, false);

		for (size_t k = 0; k < KERNELS; k++) {
			struct gpw_share s = share(&r, k);

			given += s.estimated_j > 0;
			covered += s.low_j <= run->true_j[k] && run->true_j[k] <= s.high_j;
			worst = fmax(worst, fabs(s.estimated_j / run->true_j[k] - 1));
		}
		free(r.shares.v);
		run_free(run);
	}
	printf("# %zu estimates, %zu covered, the worst %.1f%% off\n", given, covered, 100 * worst);
	assert_true(given >= 150 && (double)covered >= 0.9 * (double)given && worst < 0.1);
}

static void overlap_withholds_estimates(void **state)
{
	(void)state;
	for (size_t every = 2; every <= 200; every *= 100) {
		struct run *run = simulate(sensors[0], 1);

		for (size_t i = 0, n = run->calls.n; i < n; i += every) {
			struct gpw_activity collective = run->calls.v[i];

			collective.part = KERNELS;
			assert_true(gpw_append(&run->calls, collective));
		}

		struct gpw_attribution_result r = attribute(run, 1, 0, false);

		assert_true(isnan(share(&r, KERNELS).estimated_j));
		assert_int_equal(r.separable, every > 2);
		assert_int_equal(r.overlap_share > 0, every == 2);
		assert_int_equal(isnan(share(&r, 0).estimated_j) != 0, every == 2);
		free(r.shares.v);
		run_free(run);
	}
}

static void a_steady_mix_gets_no_estimates(void **state)
{
	(void)state;
	for (size_t i = 0; i < GPW_COUNT(sensors); i++) {
		struct scene scene = sensors[i];

		scene.steady = true;

		struct run *run = simulate(scene, i + 1);
		struct gpw_attribution_result r = attribute(run, 1, 0, false);

		assert_false(r.separable);
		assert_true(isnan(share(&r, 2).estimated_j) && isnan(share(&r, 2).low_j));
		free(r.shares.v);
		run_free(run);
	}
}

static void order_and_top_change_no_figure(void **state)
{
	struct run *run = simulate(sensors[0], 1);
	struct gpw_attribution_result all = attribute(run, 1, 0, false);
	struct gpw_attribution_result one = attribute(run, 1, 1, true);
	double rest_j = all.shares.v[1].estimated_j + all.shares.v[2].estimated_j;

	(void)state;
	assert_memory_equal(&all.shares.v[0], &one.shares.v[0], sizeof(struct gpw_share));
	assert_near(share(&one, GPW_PART_OTHER).estimated_j, rest_j, 1e-6);
	assert_true(one.separable);
	free(all.shares.v);
	free(one.shares.v);
	run_free(run);
}

static void gpus_that_move_together_add_no_certainty(void **state)
{
	struct run *run = simulate(sensors[0], 1);
	struct gpw_attribution_result one = attribute(run, 1, 0, false);
	struct gpw_attribution_result two = attribute(run, 2, 0, false);

	(void)state;
	assert_near(share(&two, 0).low_j, 2 * share(&one, 0).low_j, 1e-3);
	free(one.shares.v);
	free(two.shares.v);
	run_free(run);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(overlap_counts_once),
		cmocka_unit_test(kernels_split_an_interval_and_ranges_follow_its_slope),
		cmocka_unit_test(innermost_range_wins_and_threads_share),
		cmocka_unit_test(the_rest_is_other),
		cmocka_unit_test(a_changing_mix_is_separated),
		cmocka_unit_test(intervals_cover_the_truth),
		cmocka_unit_test(overlap_withholds_estimates),
		cmocka_unit_test(a_steady_mix_gets_no_estimates),
		cmocka_unit_test(order_and_top_change_no_figure),
		cmocka_unit_test(gpus_that_move_together_add_no_certainty),
	};

	gsl_set_error_handler_off();
	return cmocka_run_group_tests(tests, NULL, NULL);
}

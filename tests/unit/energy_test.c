/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The arithmetic, against answers worked by hand and against its own laws. */
#include "support.h"

#include "energy/percentile.h"
#include "energy/readings.h"
#include "energy/stream.h"

#define S(seconds) ((int64_t)((seconds)*1e9))
#define SERIES(points) ((struct gpw_series){ points, GPW_COUNT(points), 0 })

static double percentile(const struct gpw_series *curve, double share)
{
	double watts = NAN;

	assert_true(gpw_series_percentile(curve, share, &watts));
	return watts;
}

/* The worked example of gpw(7). */
static void two_gpus_by_hand(void **state)
{
	struct gpw_point a[] = {
		{ S(100), 100 }, { S(101), 300 }, { S(102), 300 }, { S(103), 100 }
	};
	struct gpw_point b[] = {
		{ S(100), 200 }, { S(101), 200 }, { S(102), 400 }, { S(103), 400 }
	};
	const struct gpw_series *both[] = { &SERIES(a), &SERIES(b) };
	struct gpw_interval window = { S(100.5), S(102.5) };
	struct gpw_series total = { 0 };

	(void)state;
	assert_near(gpw_series_energy_j(both[0], window), 550, 1e-9);
	assert_near(gpw_series_energy_j(both[1], window), 600, 1e-9);
	assert_true(gpw_series_sum(both, 2, window, &total));
	assert_near(percentile(&total, 0.75), 650, 1e-9);
	assert_near(percentile(&total, 0.9), 680, 1e-9);
	free(total.v);
}

static void window_between_two_samples(void **state)
{
	struct gpw_point ramp[] = { { S(0), 0 }, { S(10), 1000 } };

	(void)state;
	/* The integral of 100 t from 2 to 4. */
	assert_near(gpw_series_energy_j(&SERIES(ramp), (struct gpw_interval){ S(2), S(4) }), 600,
		    1e-9);
	assert_int_equal(gpw_series_around(&SERIES(ramp), (struct gpw_interval){ S(2), S(4) }).n,
			 2);
}

static void a_sample_on_the_edge_brackets(void **state)
{
	struct gpw_point points[] = { { S(1), 5 }, { S(2), 5 } };

	(void)state;
	assert_true(gpw_series_brackets(&SERIES(points), (struct gpw_interval){ S(1), S(2) }));
	assert_false(gpw_series_brackets(&SERIES(points), (struct gpw_interval){ S(1) - 1, S(2) }));
	assert_false(gpw_series_brackets(&SERIES(points), (struct gpw_interval){ S(1), S(2) + 1 }));
}

static void percentile_weighs_time(void **state)
{
	struct gpw_point step[] = { { S(0), 100 }, { S(8), 100 }, { S(9), 500 }, { S(10), 500 } };
	struct gpw_point flat[] = { { S(0), 42 }, { S(1), 42 } };

	(void)state;
	assert_near(percentile(&SERIES(step), 0.75), 100, 1e-9);
	assert_near(percentile(&SERIES(step), 0.85), 300, 1e-9);
	assert_near(percentile(&SERIES(step), 0.95), 500, 1e-9);
	assert_near(percentile(&SERIES(flat), 0.9), 42, 0);
}

static void zero_counts_only_inside(void **state)
{
	struct gpw_reading rows[] = {
		{ .t_ns = S(0), .w = 0 },   { .t_ns = S(1), .w = 100 },
		{ .t_ns = S(1), .w = 300 }, { .t_ns = S(2), .w = 0 },
		{ .t_ns = S(3), .w = 50 },  { .t_ns = S(3), .w = 9999, .flaw = GPW_FLAW_TOO_HIGH },
		{ .t_ns = S(4), .w = 0 },
	};
	struct gpw_readings all = { rows, GPW_COUNT(rows), 0 };
	struct gpw_series curve = { 0 };

	(void)state;
	assert_true(gpw_readings_to_series(&all, (struct gpw_interval){ S(1), S(3) }, &curve));
	assert_int_equal(curve.n, 3);
	assert_near(curve.v[0].w, 200, 0);
	assert_near(curve.v[1].w, 0, 0);
	assert_near(curve.v[2].w, 50, 0);
	assert_near(gpw_readings_mean_w(&all, (struct gpw_interval){ S(0), S(3) }), 200, 0);
	free(curve.v);
}

static void stream_takes_a_stamps_readings_in_rising_order(void **state)
{
	const struct gpw_point readings[] = {
		{ S(0), 10 }, { S(1), 40 }, { S(1), 20 }, { S(3), 60 }
	};
	struct gpw_stream_integral s = { 0 };

	(void)state;
	for (size_t i = 0; i < GPW_COUNT(readings); i++)
		gpw_stream_add(&s, readings[i]);
	assert_near(gpw_stream_energy_j(&s), (10 + 20) / 2.0 + 2 * (40 + 60) / 2.0, 1e-12);
	assert_false(s.disordered);
	gpw_stream_add(&s, readings[0]);
	assert_true(s.disordered);
}

/* Covers [0, 100 s], with steps from a microsecond to two seconds. */
static struct gpw_series random_curve(gsl_rng *rng)
{
	struct gpw_series curve = { 0 };

	for (int64_t t = 0; !curve.n || curve.v[curve.n - 1].t_ns < S(100);) {
		assert_true(
			gpw_append(&curve, ((struct gpw_point){ t, 1400 * gsl_rng_uniform(rng) })));
		t += gsl_rng_uniform(rng) < 0.1 ? 1000 : 1 + S(2 * gsl_rng_uniform(rng));
	}
	return curve;
}

static void energy_adds_over_adjacent_windows(void **state)
{
	gsl_rng *rng = seeded_rng();

	(void)state;
	for (int round = 0; round < 200; round++) {
		struct gpw_series curve = random_curve(rng);
		int64_t start = S(30 * gsl_rng_uniform(rng));
		int64_t cut = round % 2 ? S(31 + 30 * gsl_rng_uniform(rng))
					: curve.v[gpw_series_find(&curve, S(50))].t_ns;
		int64_t end = S(62 + 38 * gsl_rng_uniform(rng));

		assert_near(gpw_series_energy_j(&curve, (struct gpw_interval){ start, cut }) +
				    gpw_series_energy_j(&curve, (struct gpw_interval){ cut, end }),
			    gpw_series_energy_j(&curve, (struct gpw_interval){ start, end }), 1e-7);
		free(curve.v);
	}
	gsl_rng_free(rng);
}

static void the_sum_is_the_sum_everywhere(void **state)
{
	const struct gpw_interval window = { S(3.3), S(97.1) };
	gsl_rng *rng = seeded_rng();
	struct gpw_series curves[9];
	const struct gpw_series *list[9];
	struct gpw_series total = { 0 };

	(void)state;
	for (size_t count = 1; count <= 9; count++) {
		curves[count - 1] = random_curve(rng);
		list[count - 1] = &curves[count - 1];
		assert_true(gpw_series_sum(list, count, window, &total));
		gpw_each (p, &total) {
			double want_w = 0;

			for (size_t i = 0; i < count; i++)
				want_w += gpw_series_at(list[i], p->t_ns);
			assert_near(p->w, want_w, 1e-4);
		}
	}
	for (size_t i = 0; i < 9; i++)
		free(curves[i].v);
	free(total.v);
	gsl_rng_free(rng);
}

/* As in amd-smi's logs, where now and then a GPU misses a tick. */
static void curves_that_mostly_share_their_stamps_add_up(void **state)
{
	const struct gpw_interval window = { S(0.5), S(198.5) };
	struct gpw_series curves[5] = { 0 };
	const struct gpw_series *list[5];
	struct gpw_series total = { 0 };
	gsl_rng *rng = seeded_rng();
	double want_j = 0;

	(void)state;
	for (size_t i = 0; i < 5; i++) {
		for (int t = 0; t < 200; t++)
			if (t % 199 == 0 || !i || random_between(rng, 0, 20))
				assert_true(gpw_append(
					&curves[i],
					((struct gpw_point){
						S(t), (double)random_between(rng, 0, 999) })));
		list[i] = &curves[i];
		want_j += gpw_series_energy_j(list[i], window);
	}
	assert_true(gpw_series_sum(list, 5, window, &total));
	assert_int_equal(total.n, 200);
	assert_near(gpw_series_energy_j(&total, window), want_j, 1e-6);
	for (size_t i = 0; i < 5; i++)
		free(curves[i].v);
	free(total.v);
	gsl_rng_free(rng);
}

static void percentile_agrees_with_dense_sampling(void **state)
{
	const int steps = 20000;
	gsl_rng *rng = seeded_rng();

	(void)state;
	for (int round = 0; round < 10; round++) {
		struct gpw_series curve = random_curve(rng);
		double share = 0.05 + 0.1 * round;
		double watts = percentile(&curve, share);
		int64_t step_ns = curve.v[curve.n - 1].t_ns / steps;
		int under = 0;

		for (int i = 0; i < steps; i++)
			under += gpw_series_at(&curve, i * step_ns) <= watts;
		assert_near((double)under / steps, share, 0.003);
		free(curve.v);
	}
	gsl_rng_free(rng);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_gpus_by_hand),
		cmocka_unit_test(window_between_two_samples),
		cmocka_unit_test(a_sample_on_the_edge_brackets),
		cmocka_unit_test(percentile_weighs_time),
		cmocka_unit_test(zero_counts_only_inside),
		cmocka_unit_test(stream_takes_a_stamps_readings_in_rising_order),
		cmocka_unit_test(energy_adds_over_adjacent_windows),
		cmocka_unit_test(the_sum_is_the_sum_everywhere),
		cmocka_unit_test(curves_that_mostly_share_their_stamps_add_up),
		cmocka_unit_test(percentile_agrees_with_dense_sampling),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A counter's change under whole-second stamps, against simulations whose energy is known. */
#include "support.h"

#include <gsl/gsl_randist.h>
#include <stdio.h>

#include "energy/counter.h"

#define S GPW_NS_PER_S
#define EPOCH (1790000000 * S)
#define RUNS 1500
#define SAMPLES 100

/* 800 W, with a swing and a ripple of a fifth of that. */
struct load {
	double swing_w, phase;
};

static double power_w(double t_s, struct load l)
{
	return 800 + l.swing_w * (cos(t_s / 4 + l.phase) + cos(t_s * 2 + l.phase) / 5);
}

static double energy_j(double t_s, struct load l)
{
	return 800 * t_s + l.swing_w * (4 * sin(t_s / 4 + l.phase) + sin(t_s * 2 + l.phase) / 10);
}

struct outcome {
	double covered_share, recovered_rms_j, plain_rms_j;
};

static struct outcome simulate(double period_s, double slowing_s, double jitter_s, double swing_w)
{
	gsl_rng *rng = seeded_rng();
	struct outcome o = { 0 };

	for (int run = 0; run < RUNS; run++) {
		struct gpw_point counted[SAMPLES];
		struct gpw_point read[SAMPLES];
		struct gpw_series counter = { counted, SAMPLES, 0 };
		struct gpw_series power = { read, SAMPLES, 0 };
		struct load load = { swing_w, gsl_ran_flat(rng, 0, 100) };
		double t_s = gsl_rng_uniform(rng);
		double start_s = gsl_ran_flat(rng, 20, 50);
		struct gpw_interval window = { EPOCH + llround(start_s * 1e9),
					       EPOCH + llround(start_s * 1e9) + 30 * S };
		double true_j = energy_j(start_s + 30, load) - energy_j(start_s, load);

		for (int i = 0; i < SAMPLES; i++) {
			counted[i] =
				(struct gpw_point){ EPOCH + (int64_t)t_s * S, energy_j(t_s, load) };
			read[i] = (struct gpw_point){ counted[i].t_ns, power_w(t_s, load) };
			t_s += period_s + (i > 40 ? slowing_s : 0) +
			       gsl_ran_flat(rng, -jitter_s, jitter_s);
		}

		struct gpw_counter_change c = gpw_counter_change(&counter, &power, window, true);

		o.covered_share +=
			(fabs(c.energy_j - true_j) <= c.sampling_j + c.timing_j) / (double)RUNS;
		o.recovered_rms_j = hypot(o.recovered_rms_j, (c.energy_j - true_j) / sqrt(RUNS));
		o.plain_rms_j = hypot(
			o.plain_rms_j,
			(gpw_counter_change(&counter, &power, window, false).energy_j - true_j) /
				sqrt(RUNS));
	}
	printf("# period %g s: %.1f%% covered; off by %.0f J, and by %.0f J as stamped\n", period_s,
	       100 * o.covered_share, o.recovered_rms_j, o.plain_rms_j);
	gsl_rng_free(rng);
	return o;
}

static void the_bar_covers_the_truth_and_is_no_wider(void **state)
{
	static const double periods_s[] = { 1.03, 1.26 };

	(void)state;
	for (size_t i = 0; i < 2 * GPW_COUNT(periods_s); i++) {
		struct outcome o = simulate(periods_s[i / 2], 0, 0.02, i % 2 ? 150 : 0);

		assert_true(o.covered_share >= 0.9 && o.covered_share <= 0.99);
		assert_true(o.recovered_rms_j < 0.6 * o.plain_rms_j);
	}
}

static void ticks_on_no_line_are_covered_too(void **state)
{
	(void)state;
	assert_true(simulate(1.5, 0, 0.45, 150).covered_share >= 0.9);
	assert_true(simulate(1.24, 0.07, 0.02, 150).covered_share >= 0.9);
	assert_true(simulate(1.01, 0.05, 0.02, 0).covered_share >= 0.9);
}

static void true_times_are_interpolated(void **state)
{
	struct gpw_point counted[] = { { 0, 0 }, { S, 100 }, { 2 * S, 400 }, { 3 * S, 700 } };
	struct gpw_point read[] = { { 0, 100 }, { S, 300 }, { 2 * S, 300 }, { 3 * S, 300 } };
	struct gpw_counter_change c = gpw_counter_change(
		&(struct gpw_series){ counted, 4, 0 }, &(struct gpw_series){ read, 4, 0 },
		(struct gpw_interval){ S / 2, 5 * S / 2 }, false);

	(void)state;
	assert_near(c.energy_j, 550 - 50, 1e-9);
	/* A jump of 200 W in the middle of the first step. */
	assert_near(c.sampling_j, 200 * 0.5 * 0.5, 1e-9);
	/* That step is 100 J short of its power, of which 0.1 s at 200 W may be staleness. */
	assert_near(c.sampling_j + c.timing_j, hypot(50, 20), 1e-9);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_bar_covers_the_truth_and_is_no_wider),
		cmocka_unit_test(ticks_on_no_line_are_covered_too),
		cmocka_unit_test(true_times_are_interpolated),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

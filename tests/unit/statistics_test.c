/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The error bars and the gate, against arithmetic and against seeded simulations. */
#include "support.h"

#include <gsl/gsl_randist.h>

#include "energy/gate.h"
#include "energy/uncertainty.h"

#define S(seconds) ((int64_t)((seconds)*1e9))
#define ARM(values) ((struct gpw_arm){ values, GPW_COUNT(values), 0 })

static void sampling_error_by_hand(void **state)
{
	struct gpw_point points[] = { { S(0), 100 }, { S(1), 110 }, { S(2), 100 }, { S(3), 110 } };
	const struct gpw_series curve = { points, 4, 0 };
	const struct gpw_series *twice[] = { &curve, &curve };

	(void)state;
	/* s2 = 300 / 6; the weights 1/2, 1, 1, 1/2 square to 2.5; t(0.975, 2) = 4.302653. */
	assert_near(gpw_sampling_error_j(twice, 1, (struct gpw_interval){ 0, S(3) }),
		    4.302653 * sqrt(125), 1e-4);
	assert_near(gpw_sampling_error_j(twice, 2, (struct gpw_interval){ 0, S(3) }),
		    2 * 4.302653 * sqrt(125), 1e-4);
	assert_true(isnan(gpw_sampling_error_j(twice, 1, (struct gpw_interval){ 0, S(1) })));
}

static void a_calm_windows_deviation_is_doubled(void **state)
{
	struct gpw_point points[] = {
		{ S(0), 995 }, { S(1), 1005 }, { S(2), 995 }, { S(3), 1005 }
	};
	const struct gpw_series *curve = &(struct gpw_series){ points, 4, 0 };

	(void)state;
	/* The steps of the case above, which are now under 2% of the mean, count double. */
	assert_near(gpw_sampling_error_j(&curve, 1, (struct gpw_interval){ 0, S(3) }),
		    2 * 4.302653 * sqrt(125), 1e-4);
}

static void timing_error_of_a_ramp(void **state)
{
	struct gpw_point ramp[] = { { S(0), 0 }, { S(100), 1000 } };
	struct gpw_timing_error t = { 0 };

	(void)state;
	/* A second earlier, each of the window's 30 s has 10 W less. */
	gpw_timing_add(&t, &(struct gpw_series){ ramp, 2, 0 },
		       (struct gpw_interval){ S(20), S(50) }, S(1));
	assert_near(gpw_timing_range_j(&t), 300, 1e-9);
}

/* Loads at 10 Hz, of which a sampler sees every tenth value: noise of several memories, on a ramp.
 */
static void sampling_interval_covers_the_truth(void **state)
{
	const struct gpw_interval window = { S(1.3), S(31.3) };
	const double memories[] = { 0, 0.3, 0.6 };
	const int rounds = 1000;
	gsl_rng *rng = seeded_rng();
	struct gpw_point fine[331];
	struct gpw_point coarse[34];
	const struct gpw_series *seen = &(struct gpw_series){ coarse, 34, 0 };

	(void)state;
	for (size_t kind = 0; kind < GPW_COUNT(memories); kind++) {
		int covered = 0;

		for (int round = 0; round < rounds; round++) {
			double noise_w = 0;

			for (int i = 0; i < 331; i++) {
				noise_w = memories[kind] * noise_w + gsl_ran_gaussian(rng, 40);
				fine[i] = (struct gpw_point){ i * S(0.1), 600 + 0.3 * i + noise_w };
				if (i % 10 == 0)
					coarse[i / 10] = fine[i];
			}
			covered += fabs(gpw_series_energy_j(seen, window) -
					gpw_series_energy_j(&(struct gpw_series){ fine, 331, 0 },
							    window)) <=
				   gpw_sampling_error_j(&seen, 1, window);
		}
		assert_in_range(covered, 930, 997);
	}
	gsl_rng_free(rng);
}

static void welch_and_paired_by_hand(void **state)
{
	double base[] = { 1, 2, 3 };
	double head[] = { 2, 3.5, 5 };
	double same[] = { 2, 3, 4 };

	(void)state;
	/* Equal variances of 1 give 4 degrees of freedom, and t = 2.776445. */
	struct gpw_gate g = gpw_gate_judge(&ARM(base), &ARM(same), false, 0);

	assert_near(g.high, 1 + 2.776445 * sqrt(2.0 / 3), 1e-5);
	assert_int_equal(g.verdict, GPW_INCONCLUSIVE);
	/* 2 (1.959964 + 0.841621)^2 = 15.7. */
	assert_near(g.runs_needed, 16, 0);
	/* The differences 1, 1.5 and 2 have a deviation of 0.5. */
	g = gpw_gate_judge(&ARM(base), &ARM(head), true, 0.2);
	assert_near(g.low, 1.5 - 4.302653 * 0.5 / sqrt(3), 1e-5);
	assert_int_equal(g.verdict, GPW_REGRESSION);
	g = gpw_gate_judge(&(struct gpw_arm){ base, 2, 0 }, &ARM(head), false, 100);
	assert_int_equal(g.verdict, GPW_INCONCLUSIVE);
}

static struct gpw_gate simulate(gsl_rng *rng, double change, bool paired)
{
	double base[5];
	double head[5];

	for (size_t i = 0; i < 5; i++) {
		double drift = paired ? gsl_ran_gaussian(rng, 0.05) : 0;

		base[i] = drift + gsl_ran_gaussian(rng, 0.005);
		head[i] = drift + change + gsl_ran_gaussian(rng, 0.01);
	}
	return gpw_gate_judge(&ARM(base), &ARM(head), paired, log(1.02));
}

/* The claim is 2.5%: 100 of 4,000, with a standard deviation of 10. */
static void false_regressions_are_as_rare_as_claimed(void **state)
{
	gsl_rng *rng = seeded_rng();

	(void)state;
	for (int paired = 0; paired <= 1; paired++) {
		int false_alarms = 0;
		int caught = 0;

		for (int round = 0; round < 4000; round++) {
			false_alarms += simulate(rng, log(1.02), paired).verdict == GPW_REGRESSION;
			caught += simulate(rng, log(1.06), paired).verdict == GPW_REGRESSION;
		}
		assert_in_range(false_alarms, 55, 135);
		assert_in_range(caught, 3800, 4000);
	}
	gsl_rng_free(rng);
}

static void holm_holds_the_claim_over_ten_configurations(void **state)
{
	gsl_rng *rng = seeded_rng();
	struct gpw_gate gates[10];
	struct gpw_gate *list[10];
	int false_alarms = 0;

	(void)state;
	for (int round = 0; round < 2000; round++) {
		bool any = false;

		for (size_t i = 0; i < 10; i++) {
			gates[i] = simulate(rng, i ? log(1.02) : 1, false);
			list[i] = &gates[i];
		}
		gpw_gate_correct(list, 10);
		assert_int_equal(gates[0].verdict, GPW_REGRESSION);
		for (size_t i = 1; i < 10; i++)
			any |= gates[i].verdict == GPW_REGRESSION;
		false_alarms += any;
	}
	assert_in_range(false_alarms, 15, 80);
	gsl_rng_free(rng);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sampling_error_by_hand),
		cmocka_unit_test(a_calm_windows_deviation_is_doubled),
		cmocka_unit_test(timing_error_of_a_ramp),
		cmocka_unit_test(sampling_interval_covers_the_truth),
		cmocka_unit_test(welch_and_paired_by_hand),
		cmocka_unit_test(false_regressions_are_as_rare_as_claimed),
		cmocka_unit_test(holm_holds_the_claim_over_ten_configurations),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

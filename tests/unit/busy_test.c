/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "support.h"

#include "trace/busy.h"

#define DEVICES 3
#define SPANS 100000
#define LAST_NS 4000000

/* The answer by another way: each nanosecond that a kernel covers is marked, and then counted. */
static void assert_union(gsl_rng *rng, int64_t disorder_ns)
{
	char *covered = calloc(DEVICES, LAST_NS);
	int64_t want_ns[DEVICES] = { 0 };
	int64_t got_ns[DEVICES] = { 0 };
	struct gpw_busy busy = { 0 };
	struct gpw_error err;

	assert_non_null(covered);
	for (int64_t i = 0; i < SPANS; i++) {
		struct gpw_busy_span span = { .device =
						      (size_t)random_between(rng, 0, DEVICES - 1) };

		span.start_ns = (i * 39 + random_between(rng, 0, disorder_ns)) % (LAST_NS - 200);
		span.end_ns = span.start_ns + random_between(rng, 0, 200);
		memset(covered + span.device * LAST_NS + span.start_ns, 1,
		       (size_t)(span.end_ns - span.start_ns));
		assert_done(gpw_busy_add(&busy, span, &err), err);
	}
	for (size_t device = 0; device < DEVICES; device++)
		for (size_t t = 0; t < LAST_NS; t++)
			want_ns[device] += covered[device * LAST_NS + t];
	assert_done(gpw_busy_total(&busy, got_ns, &err), err);
	assert_memory_equal(got_ns, want_ns, sizeof want_ns);
	gpw_busy_free(&busy);
	free(covered);
}

static void the_union_is_exact_in_any_order(void **state)
{
	gsl_rng *rng = seeded_rng();

	(void)state;
	assert_union(rng, 0);
	assert_union(rng, 1000);
	assert_union(rng, LAST_NS);
	gsl_rng_free(rng);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_union_is_exact_in_any_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "support.h"

#include <stdlib.h>

void check_near(double got, double want, double tolerance, const char *text, const char *file,
		int line)
{
	if (!(fabs(got - want) <= tolerance))
		fail_msg("%s:%d: %s is %.17g, not %.17g", file, line, text, got, want);
}

void check_span(struct gpw_span got, const char *want, const char *file, int line)
{
	if (!gpw_span_is(got, want))
		fail_msg("%s:%d: got '%.*s', not '%s'", file, line, (int)got.n, got.p ? got.p : "",
			 want);
}

void check_done(int rc, const struct gpw_error *err, const char *file, int line)
{
	if (rc < 0)
		fail_msg("%s:%d: %s: %s", file, line, err->source, err->text);
}

gsl_rng *seeded_rng(void)
{
	const char *seed = getenv("GPW_SEED");
	gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);

	assert_non_null(rng);
	gsl_rng_set(rng, seed ? strtoul(seed, NULL, 10) : 1);
	return rng;
}

uint64_t random_bits(gsl_rng *rng)
{
	uint64_t high = gsl_rng_get(rng);

	return high << 32 | gsl_rng_get(rng);
}

int64_t random_between(gsl_rng *rng, int64_t least, int64_t most)
{
	return least + (int64_t)(random_bits(rng) % ((uint64_t)(most - least) + 1));
}

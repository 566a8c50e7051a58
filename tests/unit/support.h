/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What every unit test includes: cmocka, a sound comparison of doubles, and seeded randomness. */
#ifndef GPW_TESTS_UNIT_SUPPORT_H
#define GPW_TESTS_UNIT_SUPPORT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <gsl/gsl_rng.h>

#include "base/error.h"
#include "base/span.h"

/* cmocka's own narrows to float, and passes on NaN. */
#define assert_near(got, want, tolerance) check_near(got, want, tolerance, #got, __FILE__, __LINE__)

#define assert_span(got, want) check_span(got, want, __FILE__, __LINE__)

/* For a call that returns -1 and fills err on failure; shows its message. */
#define assert_done(call, err) check_done(call, &(err), __FILE__, __LINE__)

void check_near(double got, double want, double tolerance, const char *text, const char *file,
		int line);
void check_span(struct gpw_span got, const char *want, const char *file, int line);
void check_done(int rc, const struct gpw_error *err, const char *file, int line);

/* The same stream on every run, unless GPW_SEED names another. End it with gsl_rng_free(). */
gsl_rng *seeded_rng(void);

/* From least to most, both included. */
int64_t random_between(gsl_rng *rng, int64_t least, int64_t most);
uint64_t random_bits(gsl_rng *rng);

#endif

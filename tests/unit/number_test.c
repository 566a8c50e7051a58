/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "support.h"

#include <errno.h>
#include <stdio.h>

#include "base/array.h"
#include "base/number.h"

static void reads_ordinary_spellings(void **state)
{
	static const struct {
		const char *text;
		char mark;
		double value;
	} cases[] = {
		{ "750", 0, 750 },
		{ "+7.5e2", 0, 750 },
		{ "-.5", 0, -0.5 },
		{ "750.", 0, 750 },
		{ "76,10", 0, 76.1 },
		{ "1,234.5", 0, 1234.5 },
		{ "1.234,5", 0, 1234.5 },
		{ "1 234,5", 0, 1234.5 },
		{ "1'234'567", 0, 1234567 },
		{ "1\u202f234", 0, 1234 },
		{ "1,234", '.', 1234 },
		{ "1,234", ',', 1.234 },
		{ "0,234", '.', 0.234 },
		{ "1234,567", '.', 1234.567 },
		{ "0.10000000000000000000000001", 0, 0.1 },
	};

	(void)state;
	for (size_t i = 0; i < GPW_COUNT(cases); i++) {
		struct gpw_span text = gpw_span_of(cases[i].text);
		struct gpw_decimal d;

		assert_int_equal(gpw_decimal_scan(text, cases[i].mark, &d), text.n);
		assert_near(gpw_decimal_double(&d, 0), cases[i].value, 0);
	}
}

static void tells_proof_of_a_mark_from_doubt(void **state)
{
	struct gpw_decimal d;

	(void)state;
	gpw_decimal_scan(gpw_span_of("1,234"), 0, &d);
	assert_true(d.doubtful == ',' && !d.mark);
	gpw_decimal_scan(gpw_span_of("1,23"), 0, &d);
	assert_true(!d.doubtful && d.mark == ',');
	gpw_decimal_scan(gpw_span_of("1,234,567"), 0, &d);
	assert_true(!d.doubtful && d.mark == '.');
}

static void refuses_what_is_not_a_number(void **state)
{
	static const char *const texts[] = {
		"",	"-",	 ".",	"e5",	 "1e",	"nan",	 "inf",
		"0x10", "1e999", "1,5", "1 000", "5 W", "1.2.3",
	};
	double value;
	int64_t whole;

	(void)state;
	for (size_t i = 0; i < GPW_COUNT(texts); i++) {
		assert_false(gpw_parse_double(gpw_span_of(texts[i]), &value));
		assert_false(gpw_parse_int64(gpw_span_of(texts[i]), &whole));
	}
	assert_false(gpw_parse_int64(gpw_span_of("9223372036854775808"), &whole));
	assert_true(gpw_parse_int64(gpw_span_of("9223372036854775807"), &whole));
	assert_int_equal(whole, INT64_MAX);
}

static void prints_as_python_does(void **state)
{
	static const struct {
		double value;
		const char *text;
	} cases[] = {
		{ 0, "0" },
		{ -2.5, "-2.5" },
		{ 0.1 + 0.2, "0.30000000000000004" },
		{ 1e-4, "0.0001" },
		{ 1.5e-5, "1.5e-05" },
		{ 1e15, "1000000000000000" },
		{ 1e16, "1e+16" },
		{ 400000000.125, "400000000.125" },
	};
	struct gpw_buffer out = { 0 };

	(void)state;
	for (size_t i = 0; i < GPW_COUNT(cases); i++) {
		gpw_buffer_cut(&out, 0);
		gpw_put_double(&out, cases[i].value);
		assert_string_equal(out.p, cases[i].text);
	}
	gpw_buffer_free(&out);
	assert_near(gpw_round(2.675, 2), 2.67, 0);
	assert_near(gpw_round(0.5, 0), 0, 0);
}

/* Any bit pattern, or a number with few decimals, as readings are. */
static double random_double(gsl_rng *rng)
{
	uint64_t bits = random_bits(rng);
	double value;

	memcpy(&value, &bits, sizeof value);
	if (bits & 1 && isfinite(value))
		return value;
	return (double)random_between(rng, -9999999, 9999999) /
	       pow(10, (double)random_between(rng, 0, 7));
}

static void every_double_reads_back_as_itself(void **state)
{
	struct gpw_buffer out = { 0 };
	gsl_rng *rng = seeded_rng();

	(void)state;
	for (int i = 0; i < 50000; i++) {
		double value = random_double(rng);
		double back = NAN;

		gpw_buffer_cut(&out, 0);
		gpw_put_double(&out, value);
		assert_near(strtod(out.p, NULL), value, 0);
		assert_true(gpw_parse_double(gpw_buffer_span(&out), &back));
		assert_near(back, value, 0);
	}
	gpw_buffer_free(&out);
	gsl_rng_free(rng);
}

static void every_scaled_integer_reads_back_as_itself(void **state)
{
	struct gpw_buffer out = { 0 };
	gsl_rng *rng = seeded_rng();

	(void)state;
	for (int i = 0; i < 50000; i++) {
		int64_t size = (int64_t)(random_bits(rng) >> random_between(rng, 1, 63));
		int64_t value = i % 2 ? size : -size;
		int places = (int)random_between(rng, 0, 9);
		struct gpw_decimal d;
		int64_t back = 0;

		gpw_buffer_cut(&out, 0);
		gpw_put_scaled(&out, value, places);
		assert_int_equal(gpw_decimal_scan(gpw_buffer_span(&out), '.', &d), out.n);
		assert_true(gpw_decimal_int64(&d, places, &back));
		assert_int_equal(back, value);
		assert_false(strchr(out.p, '.') && out.p[out.n - 1] == '0');
	}
	gpw_buffer_free(&out);
	gsl_rng_free(rng);
}

static void integers_agree_with_strtoll(void **state)
{
	/* The neighbours of the digits, and what would carry into the next byte of a word. */
	static const char strays[] = "/:-. \xb9\xba\xff";
	gsl_rng *rng = seeded_rng();
	int taken = 0;

	(void)state;
	for (int i = 0; i < 50000; i++) {
		char text[32] = { 0 };
		int64_t zeros = random_between(rng, -8, 8);
		int64_t n = random_between(rng, 1, 28);
		int64_t got;
		char *end;

		for (int64_t k = 0; k < n; k++)
			text[k] = (char)(k < zeros ? '0' : '0' + random_between(rng, 0, 9));
		if (i % 3 == 0)
			text[random_between(rng, 0, n - 1)] =
				strays[random_between(rng, 0, sizeof strays - 2)];
		errno = 0;

		long long want = strtoll(text, &end, 10);
		bool is_integer = !errno && end == text + n && text[0] != ' ';

		assert_int_equal(gpw_parse_int64(gpw_span_of(text), &got), is_integer);
		if (is_integer)
			assert_int_equal(got, want);
		taken += is_integer;
	}
	assert_in_range(taken, 20000, 40000);
	gsl_rng_free(rng);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_ordinary_spellings),
		cmocka_unit_test(tells_proof_of_a_mark_from_doubt),
		cmocka_unit_test(refuses_what_is_not_a_number),
		cmocka_unit_test(integers_agree_with_strtoll),
		cmocka_unit_test(prints_as_python_does),
		cmocka_unit_test(every_double_reads_back_as_itself),
		cmocka_unit_test(every_scaled_integer_reads_back_as_itself),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

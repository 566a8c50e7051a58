/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "support.h"

#include <fnmatch.h>

#include "discover/pattern.h"

/* `want` has the names' values, each after a bar; NULL for no match. */
static void check(const char *text, const char *path, const char *want)
{
	struct gpw_bindings bound = { 0 };
	struct gpw_buffer got = { 0 };
	struct gpw_pattern p;
	struct gpw_error err;

	assert_int_equal(gpw_pattern_parse(&p, "match", text, &err), 0);
	assert_int_equal(gpw_pattern_match(&p, gpw_span_of(path), &bound, &err), want != NULL);
	for (size_t i = 0; want && i < p.names.n; i++) {
		gpw_buffer_putc(&got, '|');
		gpw_buffer_add(&got, bound.values[i]);
	}
	assert_string_equal(gpw_buffer_text(&got), want ? want : "");
	gpw_buffer_free(&got);
	gpw_pattern_free(&p);
}

static void wildcards_are_greedy_within_a_component(void **state)
{
	(void)state;
	check("{setup}_{tp}", "MI325X_1000W_8", "|MI325X_1000W|8");
	check("*_{isl}-{osl}.csv.csv", "a_b_128-256.csv.csv", "|128|256");
	check("*{a}", "xyz", "|z");
	check("a{b}", "a", NULL);
	check("a*", "a", "");
	check("{a}", "x/y", NULL);
	check("./{a}//{b}/", "x/y", "|x|y");
	check("{{{a}}}?[", "{x}?[", "|x");
}

static void a_repeated_name_has_one_text(void **state)
{
	(void)state;
	check("{a}_{b}/{a}.csv", "x_y_z/x.csv", "|x|y_z");
	check("{a}/{a}", "x/y", NULL);
	check("*{a}*/{a}", "abcd/bc", "|bc");
}

static void many_wildcards_do_not_take_long(void **state)
{
	char name[256] = { 0 };

	(void)state;
	memset(name, 'a', sizeof name - 1);
	check("*a*a*a*a*a*a*a*a*a*a*a*a{b}a{c}a{d}a{e}a{f}a{g}a{h}b", name, NULL);
}

static void a_search_that_cannot_be_cut_short_ends_at_a_limit(void **state)
{
	char name[256] = { 0 };
	struct gpw_pattern p;
	struct gpw_error err;

	(void)state;
	memset(name, 'a', sizeof name - 1);
	assert_int_equal(
		gpw_pattern_parse(&p, "match", "{a}{b}{c}{d}{e}{f}{a}{b}{c}{d}{e}{f}x", &err), 0);
	assert_int_equal(
		gpw_pattern_match(&p, gpw_span_of(name), &(struct gpw_bindings){ 0 }, &err), -1);
	assert_int_equal(err.status, GPW_E_LIMIT);
	gpw_pattern_free(&p);
}

static void spell(char *out, unsigned number, const char *alphabet, unsigned base)
{
	for (; number; number = (number - 1) / base)
		*out++ = alphabet[(number - 1) % base];
	*out = '\0';
}

/* Every pattern of up to 5 characters, on every name of up to 5. */
static void stars_match_as_in_the_shell(void **state)
{
	char text[8];
	char name[8];

	(void)state;
	for (unsigned i = 1; i <= 3 + 9 + 27 + 81 + 243; i++) {
		spell(text, i, "ab*", 3);
		for (unsigned j = 1; !strstr(text, "**") && j <= 2 + 4 + 8 + 16 + 32; j++) {
			spell(name, j, "ab", 2);
			check(text, name, fnmatch(text, name, 0) == 0 ? "" : NULL);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(wildcards_are_greedy_within_a_component),
		cmocka_unit_test(a_repeated_name_has_one_text),
		cmocka_unit_test(many_wildcards_do_not_take_long),
		cmocka_unit_test(a_search_that_cannot_be_cut_short_ends_at_a_limit),
		cmocka_unit_test(stars_match_as_in_the_shell),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

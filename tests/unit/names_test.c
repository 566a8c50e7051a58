/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "support.h"

#include "base/names.h"

/* Template instances differ in one byte, anywhere. A hash that missed it would make look-ups slow.
 */
static void every_byte_of_a_name_counts(void **state)
{
	struct gpw_names names = { 0 };
	struct gpw_names hashes = { 0 };
	char text[100];
	size_t count = 0;

	(void)state;
	memset(text, 'a', sizeof text);
	for (size_t n = 1; n <= sizeof text; n++)
		for (size_t at = 0; at < n; at++, count++) {
			text[at] = 'b';
			assert_int_equal(gpw_names_find(&names, (struct gpw_span){ text, n }),
					 GPW_NO_NAME);
			assert_int_equal(gpw_names_add(&names, (struct gpw_span){ text, n }),
					 count);
			assert_int_equal(gpw_names_add(&names, (struct gpw_span){ text, n }),
					 count);
			text[at] = 'a';
		}
	gpw_each (name, &names.list)
		assert_non_null(
			gpw_names_intern(&hashes, (struct gpw_span){ (const char *)&name->hash,
								     sizeof name->hash }));
	/* Of 5,050 random numbers of 32 bits, two are equal once in 300 tries. */
	assert_in_range(hashes.list.n, count - 1, count);
	gpw_names_free(&names);
	gpw_names_free(&hashes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_byte_of_a_name_counts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

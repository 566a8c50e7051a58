/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Long runs of digits, such as a trace's times, read eight at once. */
#ifndef GPW_BASE_DIGITS_H
#define GPW_BASE_DIGITS_H

#include "base/span.h"

#define GPW_EIGHT_ZEROS 0x3030303030303030U

/* Each byte holds a digit's value. Neighbours are joined in pairs, three times over. */
static inline uint64_t gpw_join_digits(uint64_t v)
{
	v = v * (10 << 8 | 1) >> 8 & 0x00ff00ff00ff00ffU;
	v = v * (100 << 16 | 1) >> 16 & 0x0000ffff0000ffffU;
	return v * (UINT64_C(10000) << 32 | 1) >> 32;
}

/* False unless the text is 9 to 19 digits and fits. gpw_parse_int64() takes any integer. */
static inline bool gpw_parse_long_digits(struct gpw_span s, int64_t *out)
{
	if (s.n < 9 || s.n > 19)
		return false;

	/* The first word holds what the later ones leave over. */
	uint64_t first = (gpw_load_word(s.p) ^ GPW_EIGHT_ZEROS) << (8 * (0 - s.n) & 63);
	uint64_t last = gpw_load_word(s.p + s.n - 8) ^ GPW_EIGHT_ZEROS;
	uint64_t value = gpw_join_digits(first);
	/* A byte over 9 has its top bit set, or gets it from this sum. */
	const uint64_t lift = 0x7676767676767676U;
	uint64_t flaws = first | (first + lift) | last | (last + lift);

	if (s.n > 16) {
		uint64_t middle = gpw_load_word(s.p + s.n - 16) ^ GPW_EIGHT_ZEROS;

		flaws |= middle | (middle + lift);
		value = value * 100000000 + gpw_join_digits(middle);
	}
	value = value * 100000000 + gpw_join_digits(last);
	if ((flaws & 0x8080808080808080U) || value > INT64_MAX)
		return false;
	*out = (int64_t)value;
	return true;
}

#endif

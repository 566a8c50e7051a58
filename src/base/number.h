/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Numbers to and from text, in no locale. */
#ifndef GPW_BASE_NUMBER_H
#define GPW_BASE_NUMBER_H

#include "base/buffer.h"

/* digits x 10^exp10, exact to 19 digits, so that a change of unit costs no rounding. */
struct gpw_decimal {
	uint64_t digits;
	int exp10;
	bool negative;
	bool has_exponent;
	bool grouped;  /* written with thousands separators */
	char mark;     /* the decimal mark that this spelling proves, or 0 */
	char doubtful; /* the separator of a spelling such as 1,234, which proves nothing; or 0 */
};

/*
 * Reads the number that s starts with, in any ordinary spelling, and returns its length or 0.
 * mark, '.' or ',', settles a doubtful spelling; with 0 its separator is read as a decimal mark.
 */
size_t gpw_decimal_scan(struct gpw_span s, char mark, struct gpw_decimal *out);

/* The double nearest to d x 10^shift. */
double gpw_decimal_double(const struct gpw_decimal *d, int shift);

/* d x 10^shift, cut toward zero. False if that does not fit. */
bool gpw_decimal_int64(const struct gpw_decimal *d, int shift, int64_t *out);

/* The whole of s as a finite number in C's spelling. */
bool gpw_parse_double(struct gpw_span s, double *out);

/* The whole of s as an optional minus and digits. */
bool gpw_parse_int64(struct gpw_span s, int64_t *out);

void gpw_put_int(struct gpw_buffer *out, int64_t value);

/* value / 10^places, exactly, without trailing zeros. */
void gpw_put_scaled(struct gpw_buffer *out, int64_t value, int places);

/* The shortest text that reads back as value, which is finite; exponents where Python has them. */
void gpw_put_double(struct gpw_buffer *out, double value);

/* As Python's round(value, places). */
double gpw_round(double value, int places);

/* To six decimals or seven digits, whichever keeps more, since joules per FLOP are tiny. */
double gpw_round_figure(double value);

#endif

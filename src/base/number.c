/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "base/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/digits.h"

#define EXACT_INTEGER ((uint64_t)1 << 53)
#define EXACT_POWER 22
#define FULL_DIGITS 1000000000000000000U

static const double powers_of_ten[EXACT_POWER + 1] = {
	1e0,  1e1,  1e2,  1e3,	1e4,  1e5,  1e6,  1e7,	1e8,  1e9,  1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
};

static size_t count_digits(struct gpw_span s, size_t at)
{
	size_t end = at;

	while (end < s.n && gpw_is_digit(s.p[end]))
		end++;
	return end - at;
}

static size_t take_digits(struct gpw_span s, size_t at, bool fraction, struct gpw_decimal *d)
{
	uint64_t digits = d->digits;
	int exp10 = d->exp10;

	for (; at < s.n && gpw_is_digit(s.p[at]); at++) {
		if (digits < FULL_DIGITS) {
			digits = digits * 10 + (uint64_t)(s.p[at] - '0');
			exp10 -= fraction;
		} else {
			exp10 += !fraction;
		}
	}
	d->digits = digits;
	d->exp10 = exp10;
	return at;
}

/* The length of the thousands separator at s[at], if exactly three digits follow it. */
static size_t group_separator(struct gpw_span s, size_t at)
{
	static const char *const separators[] = {
		",", ".", " ", "'", "\u00a0", "\u202f", "\u2009", "\u2019", "\xa0",
	};

	if (s.n - at < 4 || !gpw_is_digit(s.p[at + 3]))
		return 0;
	for (size_t i = 0; i < sizeof separators / sizeof *separators; i++)
		if (gpw_span_starts_nocase(gpw_span_from(s, at), separators[i])) {
			size_t n = strlen(separators[i]);

			return count_digits(s, at + n) == 3 ? n : 0;
		}
	return 0;
}

static bool is_mark(char c)
{
	return c == '.' || c == ',';
}

static size_t take_groups(struct gpw_span s, size_t at, char mark, struct gpw_decimal *d)
{
	size_t n = group_separator(s, at);

	if (!n)
		return at;

	char separator = s.p[at];
	size_t after = at + n + 3;

	if (is_mark(separator) && !(after < s.n && is_mark(s.p[after]))) {
		if (after < s.n && gpw_lower(s.p[after]) == 'e')
			return at;
		d->doubtful = separator;
		if (!mark || mark == separator)
			return at;
	} else if (is_mark(separator)) {
		d->mark = separator == '.' ? ',' : '.';
	}
	d->grouped = true;
	while (n && s.p[at] == separator) {
		at = take_digits(s, at + n, false, d);
		n = group_separator(s, at);
	}
	return at;
}

static size_t take_exponent(struct gpw_span s, size_t at, struct gpw_decimal *d)
{
	if (at + 1 >= s.n || gpw_lower(s.p[at]) != 'e')
		return at;

	bool negative = s.p[at + 1] == '-';
	size_t i = at + 1 + (negative || s.p[at + 1] == '+');
	int value = 0;

	if (!count_digits(s, i))
		return at;
	for (; i < s.n && gpw_is_digit(s.p[i]); i++)
		if (value < 10000)
			value = value * 10 + (s.p[i] - '0');
	d->exp10 += negative ? -value : value;
	d->has_exponent = true;
	return i;
}

size_t gpw_decimal_scan(struct gpw_span s, char mark, struct gpw_decimal *out)
{
	*out = (struct gpw_decimal){ .negative = s.n && s.p[0] == '-' };

	size_t first = s.n && (out->negative || s.p[0] == '+');
	size_t at = take_digits(s, first, false, out);
	size_t lead = at - first;

	if (at == s.n)
		return lead ? at : 0;
	if (lead >= 1 && lead <= 3 && s.p[first] != '0')
		at = take_groups(s, at, mark, out);
	if (at < s.n && is_mark(s.p[at]) && (!out->mark || out->mark == s.p[at])) {
		if (count_digits(s, at + 1)) {
			if (!out->doubtful)
				out->mark = s.p[at];
			return take_exponent(s, take_digits(s, at + 1, true, out), out);
		}
		at += s.p[at] == '.';
	}
	return lead ? take_exponent(s, at, out) : 0;
}

double gpw_decimal_double(const struct gpw_decimal *d, int shift)
{
	int exp10 = d->exp10 + shift;
	double value = (double)d->digits;

	if (d->digits > EXACT_INTEGER || abs(exp10) > EXACT_POWER) {
		char text[48];

		/* With no decimal mark in it, the text reads the same in every locale. */
		snprintf(text, sizeof text, "%" PRIu64 "e%d", d->digits, exp10);
		value = strtod(text, NULL);
	} else if (exp10 < 0) {
		value /= powers_of_ten[-exp10];
	} else {
		value *= powers_of_ten[exp10];
	}
	return d->negative && d->digits ? -value : value;
}

bool gpw_decimal_int64(const struct gpw_decimal *d, int shift, int64_t *out)
{
	uint64_t value = d->digits;

	for (int e = d->exp10 + shift; e && value; e += e < 0 ? 1 : -1) {
		if (e < 0)
			value /= 10;
		else if (__builtin_mul_overflow(value, 10U, &value))
			return false;
	}
	if (value > INT64_MAX)
		return false;
	*out = d->negative ? -(int64_t)value : (int64_t)value;
	return true;
}

bool gpw_parse_double(struct gpw_span s, double *out)
{
	struct gpw_decimal d;

	if (!s.n || gpw_decimal_scan(s, '.', &d) != s.n || d.grouped || d.mark == ',')
		return false;
	*out = gpw_decimal_double(&d, 0);
	return isfinite(*out);
}

bool gpw_parse_int64(struct gpw_span s, int64_t *out)
{
	bool negative = s.n && s.p[0] == '-';
	size_t at = negative;
	uint64_t value = 0;

	if (at == s.n)
		return false;
	if (gpw_parse_long_digits(s, out))
		return true;
	for (; at < s.n; at++) {
		if (!gpw_is_digit(s.p[at]) || value >= FULL_DIGITS)
			return false;
		value = value * 10 + (uint64_t)(s.p[at] - '0');
	}
	if (value > INT64_MAX)
		return false;
	*out = negative ? -(int64_t)value : (int64_t)value;
	return true;
}

/* Writes the digits so that they end at `end`, and returns where they start. */
static char *digits_before(char *end, uint64_t value)
{
	static const char pairs[] = "00010203040506070809101112131415161718192021222324"
				    "25262728293031323334353637383940414243444546474849"
				    "50515253545556575859606162636465666768697071727374"
				    "75767778798081828384858687888990919293949596979899";

	for (; value >= 100; value /= 100)
		memcpy(end -= 2, pairs + value % 100 * 2, 2);
	memcpy(end - 2, pairs + value * 2, 2);
	return end - 1 - (value >= 10);
}

void gpw_put_scaled(struct gpw_buffer *out, int64_t value, int places)
{
	uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
	char text[48];
	char *p = text + sizeof text;

	for (; places >= 3 && rest % 1000 == 0; places -= 3)
		rest /= 1000;
	for (; places && rest % 10 == 0; places--)
		rest /= 10;
	for (int i = 0; i < places; i++, rest /= 10)
		*--p = (char)('0' + rest % 10);
	if (places)
		*--p = '.';
	p = digits_before(p, rest);
	if (value < 0)
		*--p = '-';
	gpw_buffer_add(out, (struct gpw_span){ p, (size_t)(text + sizeof text - p) });
}

void gpw_put_int(struct gpw_buffer *out, int64_t value)
{
	char text[24];
	char *p = digits_before(text + sizeof text, value < 0 ? -(uint64_t)value : (uint64_t)value);

	if (value < 0)
		*--p = '-';
	gpw_buffer_add(out, (struct gpw_span){ p, (size_t)(text + sizeof text - p) });
}

/* The fewest digits that read back as value. */
static struct gpw_decimal shortest(double value)
{
	struct gpw_decimal d = { 0 };

	for (int places = 14; places <= 16; places++) {
		char text[48];

		snprintf(text, sizeof text, "%.*e", places, value);
		gpw_decimal_scan(gpw_span_of(text), 0, &d);
		if (gpw_decimal_double(&d, 0) == value)
			break;
	}
	for (; d.digits && d.digits % 10 == 0; d.exp10++)
		d.digits /= 10;
	return d;
}

/* Readings have few decimals, and need no printf. */
static bool put_plain(struct gpw_buffer *out, double value)
{
	if (!(fabs(value) < 1e11))
		return false;
	if ((double)(int64_t)value == value) {
		gpw_put_int(out, (int64_t)value);
		return true;
	}
	for (int places = 1; places <= 4; places++) {
		int64_t scaled = (int64_t)(value * powers_of_ten[places] + copysign(0.5, value));

		if ((double)scaled / powers_of_ten[places] == value) {
			gpw_put_scaled(out, scaled, places);
			return true;
		}
	}
	return false;
}

void gpw_put_double(struct gpw_buffer *out, double value)
{
	if (put_plain(out, value))
		return;

	struct gpw_decimal d = shortest(value);
	int64_t digits = d.negative ? -(int64_t)d.digits : (int64_t)d.digits;
	int places = 0;

	for (uint64_t rest = d.digits; rest >= 10; rest /= 10)
		places++;

	int magnitude = d.exp10 + places;

	if (magnitude < -4 || magnitude >= 16) {
		gpw_put_scaled(out, digits, places);
		gpw_buffer_printf(out, "e%+03d", magnitude);
	} else if (d.exp10 < 0) {
		gpw_put_scaled(out, digits, -d.exp10);
	} else {
		gpw_put_int(out, digits);
		gpw_buffer_repeat(out, '0', (size_t)d.exp10);
	}
}

double gpw_round(double value, int places)
{
	struct gpw_decimal d;
	char text[64];

	if (!(fabs(value) < 1e15))
		return value;
	snprintf(text, sizeof text, "%.*f", places, value);
	gpw_decimal_scan(gpw_span_of(text), 0, &d);
	return gpw_decimal_double(&d, 0);
}

double gpw_round_figure(double value)
{
	struct gpw_decimal d;
	char text[32];

	if (!(fabs(value) < 1))
		return gpw_round(value, 6);
	snprintf(text, sizeof text, "%.6e", value);
	gpw_decimal_scan(gpw_span_of(text), 0, &d);
	return gpw_decimal_double(&d, 0);
}

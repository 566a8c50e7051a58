/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Each line as a number, a time and a zone's rule, against libc; or the whole as a zone file. */
#include "support.h"

#include <errno.h>
#include <float.h>
#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "base/number.h"
#include "io/zone.h"
#include "io/zone_rule.h"

#define MOST_LINE_BYTES 400

static size_t significant_digits(const char *text)
{
	size_t first = strcspn(text, "123456789eE");
	size_t count = 0;
	size_t zeros = 0;

	for (const char *p = text + first; *p && gpw_lower(*p) != 'e'; p++) {
		if (*p == '0') {
			zeros++;
		} else if (gpw_is_digit(*p)) {
			count += zeros + 1;
			zeros = 0;
		}
	}
	return count;
}

static void check_printing(double value)
{
	struct gpw_buffer ours = { 0 };
	char text[400];
	char *end;

	gpw_put_double(&ours, value);
	require(strtod(gpw_buffer_text(&ours), &end) == value && !*end);

	int digits = (int)significant_digits(gpw_buffer_text(&ours));

	/* One digit fewer must not do. Subnormal numbers are spared that. */
	if (digits > 1 && fabs(value) >= DBL_MIN) {
		snprintf(text, sizeof text, "%.*e", digits - 2, value);
		require(strtod(text, NULL) != value);
	}
	snprintf(text, sizeof text, "%.*f", digits % 7, value);
	require(gpw_round(value, digits % 7) == strtod(text, NULL));
	gpw_buffer_free(&ours);
}

static void check_double(struct gpw_span line, const char *text)
{
	char *end;
	double want = strtod(text, &end);
	double got;
	bool is_number = line.n && end == text + line.n && isfinite(want) &&
			 strspn(text, "0123456789+-.eE") == line.n;

	/* Digits past the nineteenth are dropped, which may move the last bit. */
	if (significant_digits(text) > 19) {
		require(!gpw_parse_double(line, &got) || got == want ||
			nextafter(got, want) == want);
		return;
	}
	require(gpw_parse_double(line, &got) == is_number);
	if (is_number) {
		require(got == want);
		check_printing(got);
	}
}

static void check_integer(struct gpw_span line, const char *text)
{
	struct gpw_buffer printed = { 0 };
	int64_t got;

	errno = 0;

	long long want = strtoll(text, NULL, 10);
	bool fits = !errno && want != INT64_MIN;

	require(gpw_parse_int64(line, &got) ==
		(fits && gpw_span_is_digits(gpw_span_from(line, *text == '-'))));
	if (!gpw_parse_int64(line, &got))
		return;
	require(got == want);
	gpw_put_int(&printed, got);
	require(strtoll(gpw_buffer_text(&printed), NULL, 10) == want);
	gpw_buffer_free(&printed);
}

/* However its separators are read, a number has the digits that stand in it. */
static void check_spelling(struct gpw_span line, char mark)
{
	struct gpw_decimal d;
	size_t n = gpw_decimal_scan(line, mark, &d);
	uint64_t digits = 0;

	require(n <= line.n);
	for (size_t i = 0; i < n && gpw_lower(line.p[i]) != 'e'; i++)
		if (gpw_is_digit(line.p[i]) && digits < UINT64_C(1000000000000000000))
			digits = digits * 10 + (uint64_t)(line.p[i] - '0');
	require(!n || d.digits == digits);
}

/* The formats come from a table, which the compiler cannot check. */
static size_t (*const format_time)(char *, size_t, const char *, const struct tm *) = strftime;

/* True if libc reads the text as a date that exists, and would write that date just so. */
static bool libc_reads(const char *text, const char *format, int64_t *unix_s)
{
	struct tm tm = { 0 };
	char again[80];

	if (!strptime(text, format, &tm))
		return false;

	long east_s = tm.tm_gmtoff;

	*unix_s = timegm(&tm) - east_s;
	tm.tm_gmtoff = east_s;
	return tm.tm_year >= 70 && tm.tm_year < 300 && labs(east_s) < GPW_S_PER_DAY &&
	       *unix_s >= 0 && *unix_s <= GPW_LAST_NS / GPW_NS_PER_S &&
	       format_time(again, sizeof again, format, &tm) && strcmp(again, text) == 0;
}

static void check_date_against_libc(struct gpw_span line, const char *text)
{
	static const char *const formats[] = {
		"%Y-%m-%dT%H:%M:%S%z",	    "%Y-%m-%d %H:%M:%S",
		"%Y/%m/%d %H:%M",	    "%Y%m%dT%H%M%S",
		"%d.%m.%Y %H:%M:%S",	    "%a %b %e %H:%M:%S %Y",
		"%a, %d %b %Y %H:%M:%S %z", "%B %d, %Y %I:%M:%S %p",
	};
	struct gpw_time got;
	int64_t want_s;

	for (size_t i = 0; i < GPW_COUNT(formats); i++) {
		if (!libc_reads(text, formats[i], &want_s))
			continue;
		require(gpw_time_parse(line, NULL, &got) == GPW_TIME_OK);
		require(got.ns == want_s * GPW_NS_PER_S);
		require(got.zoned == (strstr(formats[i], "%z") != NULL));
	}
}

/* A digit that can change and leave the date the same was passed over. */
static void check_digits_count(char *text, const struct gpw_time_style *style, int64_t ns)
{
	struct gpw_time other;
	size_t run = 0;

	for (char *p = text; *p; p++) {
		char digit = *p;

		run = gpw_is_digit(digit) ? run + 1 : 0;
		if (run < 1 || run > 9)
			continue;
		*p ^= 1;
		require(gpw_time_parse(gpw_span_of(text), style, &other) != GPW_TIME_OK ||
			other.ns != ns);
		*p = digit;
	}
}

static void check_time(struct gpw_span line, char *text, enum gpw_date_order order)
{
	struct gpw_time_style style = { .order = order };
	struct gpw_buffer printed = { 0 };
	struct gpw_time time;
	struct gpw_time again;

	if (gpw_time_parse(line, &style, &time) != GPW_TIME_OK)
		return;
	require(time.ns >= 0 && time.ns <= GPW_LAST_NS);
	if (!time.epoch_digits)
		check_digits_count(text, &style, time.ns);
	gpw_put_instant(&printed, time.ns);
	require(gpw_time_parse(gpw_buffer_span(&printed), NULL, &again) == GPW_TIME_OK);
	require(again.zoned && again.ns == time.ns);
	gpw_buffer_cut(&printed, 0);
	gpw_put_scaled(&printed, time.ns, 9);
	require(gpw_time_parse(gpw_buffer_span(&printed), NULL, &again) == GPW_TIME_OK);
	require(again.zoned && again.ns == time.ns);
	gpw_buffer_free(&printed);
}

static int64_t some_instant_s(struct gpw_span bytes, int64_t i)
{
	return ((int64_t)pick(bytes, UINT32_MAX) + i * 190000007) % (GPW_LAST_NS / GPW_NS_PER_S);
}

/* glibc keeps each abbreviation for good, tries TZ as a file's name, and has its own defaults. */
static bool libc_takes_rule(const char *text, const struct gpw_zone_rule *rule)
{
	size_t offset = strspn(text + 3, "0123456789+-:");

	return strncmp(text, "STD", 3) == 0 && offset &&
	       strncmp(text + 3 + offset, "DST", 3) == 0 && !gpw_is_letter(text[6 + offset]) &&
	       strchr(text, ',') && !strstr(text, "/-") &&
	       abs(rule->standard_east_s) < GPW_S_PER_DAY &&
	       abs(rule->summer_east_s) < GPW_S_PER_DAY;
}

static void check_rule(struct gpw_span line, const char *text)
{
	struct gpw_zone_rule rule;
	struct tm tm;

	if (!gpw_zone_rule_parse(line, &rule))
		return;

	bool compared = libc_takes_rule(text, &rule);

	if (compared) {
		require(setenv("TZ", text, 1) == 0);
		tzset();
	}

	int64_t start_s = some_instant_s(line, 0);

	for (time_t unix_s = start_s; unix_s < start_s + 366 * GPW_S_PER_DAY; unix_s += 80000) {
		int32_t east_s = gpw_zone_rule_east(&rule, unix_s);

		require(east_s == rule.standard_east_s || east_s == rule.summer_east_s);
		/* Around New Year, glibc goes by the year in UTC. */
		if (compared && localtime_r(&unix_s, &tm) && tm.tm_yday > 1 && tm.tm_yday < 363)
			require(east_s == tm.tm_gmtoff);
	}
}

static void check_line(struct gpw_span line)
{
	char text[MOST_LINE_BYTES + 1];
	double bits = 0;

	if (line.n > MOST_LINE_BYTES || memchr(line.p, '\0', line.n))
		return;
	snprintf(text, sizeof text, "%.*s", (int)line.n, line.p);
	check_double(line, text);
	check_integer(line, text);
	for (int i = 0; i < 3; i++) {
		check_spelling(line, "\0.,"[i]);
		check_time(line, text, (enum gpw_date_order)i);
	}
	check_date_against_libc(line, text);
	check_rule(line, text);
	if (line.n == sizeof bits && isfinite(*(double *)memcpy(&bits, line.p, sizeof bits)))
		check_printing(bits);
}

static void check_zone_file(struct gpw_span bytes)
{
	char *folder = strdup(as_file(bytes));
	struct gpw_error err = { 0 };
	struct gpw_zone *zone;

	require(folder && setenv("TZDIR", dirname(folder), 1) == 0);
	free(folder);

	int rc = gpw_zone_open(&zone, "input", &err);

	unsetenv("TZDIR");
	if (rc < 0) {
		check_error(&err);
		return;
	}
	for (int64_t i = 0; i < 40; i++) {
		int64_t wall_ns = some_instant_s(bytes, i) * GPW_NS_PER_S;
		int64_t ns = gpw_zone_resolve(zone, wall_ns, i % 2 ? wall_ns : -1);

		/* RFC 8536 keeps an offset under 26 hours. */
		require(ns >= 0 && ns <= GPW_LAST_NS && llabs(ns - wall_ns) < 93600 * GPW_NS_PER_S);
	}
	gpw_zone_close(zone);
}

void fuzz(struct gpw_span bytes)
{
	if (gpw_span_starts_nocase(bytes, "TZif"))
		check_zone_file(bytes);
	else
		each_line(bytes, check_line);
}

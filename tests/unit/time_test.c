/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "support.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"
#include "base/number.h"
#include "io/zone.h"

#define YEAR_2002_S INT64_C(1009843200)
#define YEAR_2099_S INT64_C(4070908800)

static void assert_instant(const char *text, enum gpw_date_order order, int64_t want_ns)
{
	struct gpw_time_style style = { .order = order };
	struct gpw_time got = { 0 };

	if (gpw_time_parse(gpw_span_of(text), &style, &got) != GPW_TIME_OK || got.ns != want_ns)
		fail_msg("'%s' is %" PRId64 ", not %" PRId64, text, got.ns, want_ns);
}

/* The formats come from a table, which the compiler cannot check. */
static size_t (*const format_time)(char *, size_t, const char *, const struct tm *) = strftime;

static void assert_spellings_of_dates(int64_t unix_s, int64_t east_s)
{
	static const struct {
		const char *format;
		enum gpw_date_order order;
	} spellings[] = {
		{ "%Y-%m-%dT%H:%M:%S", 0 },
		{ "%Y-%m-%d %H:%M:%S.000", 0 },
		{ "%Y/%m/%d %H:%M:%S", 0 },
		{ "%Y%m%d %H:%M:%S", 0 },
		{ "%Y%m%dT%H%M%S", 0 },
		{ "%Y-%m-%d_%H-%M-%S", 0 },
		{ "%d.%m.%Y %H:%M:%S", 0 },
		{ "%a, %d %b %Y %H:%M:%S", 0 },
		{ "%d-%b-%y %H:%M:%S", 0 },
		{ "%a %b %e %H:%M:%S %Y", 0 },
		{ "%B %d, %Y %I:%M:%S %p", 0 },
		{ "%a %b %e %I:%M:%S %p UTC %Y", 0 },
		{ "%a %d %b %Y %I:%M:%S %p UTC", 0 },
		{ "%m/%d/%Y %l:%M:%S %p", GPW_MONTH_FIRST },
		{ "%d/%m/%y %H:%M:%S", GPW_DAY_FIRST },
	};
	time_t wall_s = unix_s + east_s;
	struct tm tm;
	char text[80];

	gmtime_r(&wall_s, &tm);
	for (size_t i = 0; i < GPW_COUNT(spellings); i++) {
		format_time(text, sizeof text, spellings[i].format, &tm);
		assert_instant(text, spellings[i].order, wall_s * GPW_NS_PER_S);
	}
	tm.tm_gmtoff = east_s;
	strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S%z", &tm);
	assert_instant(text, 0, unix_s * GPW_NS_PER_S);
	strftime(text, sizeof text, "%a, %d %b %Y %H:%M:%S %z", &tm);
	assert_instant(text, 0, unix_s * GPW_NS_PER_S);
}

static void every_spelling_gives_the_same_instant(void **state)
{
	struct gpw_buffer text = { 0 };
	gsl_rng *rng = seeded_rng();

	(void)state;
	for (int i = 0; i < 3000; i++) {
		int64_t unix_s = random_between(rng, YEAR_2002_S, YEAR_2099_S);
		int64_t ns = unix_s * GPW_NS_PER_S + random_between(rng, 0, GPW_NS_PER_S - 1);

		assert_spellings_of_dates(unix_s, random_between(rng, -48, 56) * 900);
		for (int places = 0; places <= 9; places += 3) {
			gpw_buffer_cut(&text, 0);
			gpw_put_scaled(&text, ns, places);
			assert_instant(text.p, 0, ns);
		}
		gpw_buffer_cut(&text, 0);
		gpw_put_instant(&text, ns);
		assert_instant(text.p, 0, ns);
	}
	gpw_buffer_free(&text);
	gsl_rng_free(rng);
}

static void refuses_what_is_no_time(void **state)
{
	static const char *const texts[] = {
		"",
		"N/A",
		"-1790000000",
		"17900000001",
		"1.79E+09",
		"2026-02-29 00:00:00",
		"2026-13-01 00:00:00",
		"2026-09-21 24:00:00",
		"2026-09-21 14:13:20+25:00",
		"2026-09-21 13:00:00 PM",
		"2026-09-21 14:13:20.",
		"14:13:20",
		"1969-12-31 23:59:59",
	};
	struct gpw_time time;

	(void)state;
	for (size_t i = 0; i < GPW_COUNT(texts); i++)
		if (gpw_time_parse(gpw_span_of(texts[i]), NULL, &time) != GPW_TIME_NONE)
			fail_msg("'%s' was read", texts[i]);
}

static void does_not_guess_day_and_month(void **state)
{
	struct gpw_time time;

	(void)state;
	assert_int_equal(gpw_time_parse(gpw_span_of("03/04/2026 10:00"), NULL, &time),
			 GPW_TIME_AMBIGUOUS);
	assert_int_equal(gpw_time_parse(gpw_span_of("04/04/2026 10:00"), NULL, &time), GPW_TIME_OK);
	assert_int_equal(time.order, GPW_ORDER_UNKNOWN);
	assert_int_equal(gpw_time_parse(gpw_span_of("13/04/2026 10:00"), NULL, &time), GPW_TIME_OK);
	assert_int_equal(time.order, GPW_DAY_FIRST);
}

static void assert_resolves_as_libc(const struct gpw_zone *zone, time_t unix_s)
{
	struct tm tm;

	localtime_r(&unix_s, &tm);

	int64_t ns = unix_s * GPW_NS_PER_S;
	int64_t got = gpw_zone_resolve(zone, ns + tm.tm_gmtoff * GPW_NS_PER_S, ns - GPW_NS_PER_S);

	if (got != ns)
		fail_msg("%s: %" PRId64 ", not %" PRId64, gpw_zone_name(zone), got, ns);
}

/* Every half hour of one year meets both changes; the random instants meet the far future. */
static void zones_agree_with_libc(void **state)
{
	static const char *const names[] = {
		"UTC",
		"America/Los_Angeles",
		"Europe/Dublin",
		"Australia/Lord_Howe",
		"Asia/Kolkata",
		"America/Santiago",
		"Africa/Casablanca",
		"PST8PDT,M3.2.0,M11.1.0",
		"<+0545>-5:45",
		"AAA3BBB,J60/1:30,300",
	};
	gsl_rng *rng = seeded_rng();
	struct gpw_error err;

	(void)state;
	for (size_t i = 0; i < GPW_COUNT(names); i++) {
		int64_t start_s = random_between(rng, YEAR_2002_S, YEAR_2099_S);
		struct gpw_zone *zone;

		setenv("TZ", names[i], 1);
		tzset();
		assert_done(gpw_zone_open(&zone, NULL, &err), err);
		assert_string_equal(gpw_zone_name(zone), names[i]);
		for (int64_t step = 0; step < INT64_C(366) * 48; step++)
			assert_resolves_as_libc(zone, start_s + step * 1800);
		for (int k = 0; k < 2000; k++)
			assert_resolves_as_libc(zone,
						random_between(rng, YEAR_2002_S, YEAR_2099_S));
		gpw_zone_close(zone);
	}
	gsl_rng_free(rng);
}

static void a_named_zone_is_an_offset_or_in_the_database(void **state)
{
	struct gpw_zone *zone;
	struct gpw_error err;

	(void)state;
	assert_done(gpw_zone_open(&zone, "UTC+09:30", &err), err);
	assert_int_equal(gpw_zone_resolve(zone, 34200 * GPW_NS_PER_S + 1, -1), 1);
	gpw_zone_close(zone);
	assert_int_equal(gpw_zone_open(&zone, "Mars/Olympus", &err), -1);
	assert_int_equal(err.status, GPW_E_USAGE);
	assert_int_equal(gpw_zone_open(&zone, "Asia/../Asia/Seoul", &err), -1);
}

static int open_zone_file(struct gpw_span bytes, struct gpw_zone **zone)
{
	int fd = memfd_create("zone", 0);
	struct gpw_error err;
	char name[16];

	assert_int_equal(write(fd, bytes.p, bytes.n), bytes.n);
	snprintf(name, sizeof name, "%d", fd);
	setenv("TZDIR", "/dev/fd", 1);

	int rc = gpw_zone_open(zone, name, &err);

	unsetenv("TZDIR");
	close(fd);
	return rc;
}

/* Two blocks with one type and no changes, and then the rule. */
static void put_zone_file(struct gpw_buffer *out, uint32_t east_s, const char *rule)
{
	gpw_buffer_cut(out, 0);
	for (int block = 0; block < 2; block++) {
		gpw_buffer_puts(out, "TZif2");
		gpw_buffer_repeat(out, '\0', 34);
		gpw_buffer_add(out, (struct gpw_span){ "\1\0\0\0\1", 5 });
		for (int shift = 24; shift >= 0; shift -= 8)
			gpw_buffer_putc(out, (char)(east_s >> shift));
		gpw_buffer_repeat(out, '\0', 3);
	}
	gpw_buffer_printf(out, "\n%s\n", rule);
}

static void a_damaged_zone_file_is_no_zone(void **state)
{
	struct gpw_buffer file = { 0 };
	struct gpw_zone *zone;

	(void)state;
	put_zone_file(&file, 3600, "AAA-10");
	assert_int_equal(open_zone_file(gpw_buffer_span(&file), &zone), 0);
	assert_int_equal(gpw_zone_resolve(zone, 36000 * GPW_NS_PER_S + 1, -1), 1);
	gpw_zone_close(zone);
	for (size_t n = 0; n < file.n; n++)
		assert_int_equal(open_zone_file((struct gpw_span){ file.p, n }, &zone), -1);
	put_zone_file(&file, 26 * 3600, "");
	assert_int_equal(open_zone_file(gpw_buffer_span(&file), &zone), -1);
	put_zone_file(&file, 3600, "AAA-26");
	assert_int_equal(open_zone_file(gpw_buffer_span(&file), &zone), -1);
	gpw_buffer_free(&file);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_spelling_gives_the_same_instant),
		cmocka_unit_test(refuses_what_is_no_time),
		cmocka_unit_test(does_not_guess_day_and_month),
		cmocka_unit_test(zones_agree_with_libc),
		cmocka_unit_test(a_named_zone_is_an_offset_or_in_the_database),
		cmocka_unit_test(a_damaged_zone_file_is_no_zone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

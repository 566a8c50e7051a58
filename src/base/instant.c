/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "base/instant.h"

#include <stdlib.h>
#include <time.h>

#include "base/number.h"

int64_t gpw_days_from_civil(int64_t year, int month, int day)
{
	/* Years start in March here, which puts the leap day last. */
	int64_t y = year - (month <= 2);
	int64_t day_of_year = (153 * ((month + 9) % 12) + 2) / 5 + day - 1;

	return y * 365 + y / 4 - y / 100 + y / 400 + day_of_year - 719468;
}

int gpw_days_in_month(int64_t year, int month)
{
	return (int)(gpw_days_from_civil(year + month / 12, month % 12 + 1, 1) -
		     gpw_days_from_civil(year, month, 1));
}

void gpw_put_instant(struct gpw_buffer *out, int64_t ns)
{
	time_t whole_s = ns / GPW_NS_PER_S;
	struct tm tm = { 0 };

	gmtime_r(&whole_s, &tm);
	gpw_buffer_printf(out, "%04d-%02d-%02dT%02d:%02d:%s", tm.tm_year + 1900, tm.tm_mon + 1,
			  tm.tm_mday, tm.tm_hour, tm.tm_min, tm.tm_sec < 10 ? "0" : "");
	gpw_put_scaled(out, ns % (60 * GPW_NS_PER_S), 9);
	gpw_buffer_putc(out, 'Z');
}

void gpw_put_offset(struct gpw_buffer *out, int64_t east_s)
{
	long long minutes = llabs(east_s) / 60;

	gpw_buffer_printf(out, "%c%02lld:%02lld", east_s < 0 ? '-' : '+', minutes / 60,
			  minutes % 60);
}

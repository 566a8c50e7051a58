/* SPDX-License-Identifier: GPL-3.0-or-later */
/* POSIX zone rules such as PST8PDT,M3.2.0,M11.1.0, as in TZ and in a zone file's last line. */
#ifndef GPW_IO_ZONE_RULE_H
#define GPW_IO_ZONE_RULE_H

#include "base/span.h"

struct gpw_yearly_change {
	char form; /* 'M': month, week and weekday; 'J': day without leap days; 0: day from zero */
	int month, week, day;
	int32_t clock_s;
};

struct gpw_zone_rule {
	int32_t standard_east_s, summer_east_s;
	bool has_summer;
	struct gpw_yearly_change to_summer, to_standard;
};

/* RFC 8536 keeps an offset within 26 hours of UTC. */
static inline bool gpw_zone_offset_is_sound(int32_t east_s)
{
	return east_s > -26 * 3600 && east_s < 26 * 3600;
}

/* Leaves *out alone when it returns false. */
bool gpw_zone_rule_parse(struct gpw_span text, struct gpw_zone_rule *out);
int32_t gpw_zone_rule_east(const struct gpw_zone_rule *rule, int64_t unix_s);

#endif

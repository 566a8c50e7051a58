/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The one parser of times: epochs, ISO 8601, and dates as tools and spreadsheets write them. */
#ifndef GPW_BASE_TIMETEXT_H
#define GPW_BASE_TIMETEXT_H

#include "base/instant.h"

enum gpw_date_order {
	GPW_ORDER_UNKNOWN,
	GPW_DAY_FIRST,
	GPW_MONTH_FIRST,
};

/* What is known beforehand. Zeroed, nothing is. */
struct gpw_time_style {
	enum gpw_date_order order;
	int64_t unit_ns; /* of a bare number; 0 tells it by size */
};

struct gpw_time {
	int64_t ns; /* an instant if zoned; else the wall clock's reading, as if it were UTC */
	bool zoned;
	int epoch_digits;	   /* of the whole part of a bare number; 0 for a date */
	enum gpw_date_order order; /* the order that this date proves */
};

enum gpw_time_outcome {
	GPW_TIME_OK,
	GPW_TIME_NONE,	    /* not a time */
	GPW_TIME_AMBIGUOUS, /* day and month cannot be told apart */
};

/* Reads the whole of text. style may be NULL. */
enum gpw_time_outcome gpw_time_parse(struct gpw_span text, const struct gpw_time_style *style,
				     struct gpw_time *out);

/* Reads the whole of text as +9, -0700, +05:30, Z, UTC or UTC+09:00. */
bool gpw_offset_parse(struct gpw_span text, int32_t *east_s);

/* True from 2001 on: a number that large is a time, where a smaller one may be anything. */
static inline bool gpw_time_is_modern(const struct gpw_time *t)
{
	return t->ns >= GPW_NS_PER_S * GPW_NS_PER_S;
}

#endif

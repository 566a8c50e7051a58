/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "base/timetext.h"

#include "base/array.h"
#include "base/number.h"

struct civil {
	int year, month, day;
	int hour, minute, second;
	int64_t fraction_ns;
	int32_t east_s;
	bool zoned;
	bool ambiguous;
	enum gpw_date_order order;
};

static char peek(const struct gpw_span *s)
{
	return (char)(s->n ? s->p[0] : '\0');
}

static bool take_any(struct gpw_span *s, const char *set)
{
	if (!peek(s) || !strchr(set, s->p[0]))
		return false;
	*s = gpw_span_from(*s, 1);
	return true;
}

/* Spreadsheets put a no-break space before AM and PM. */
static void skip(struct gpw_span *s, const char *set)
{
	for (;;) {
		if (gpw_span_starts_nocase(*s, "\u202f"))
			*s = gpw_span_from(*s, 3);
		else if (gpw_span_starts_nocase(*s, "\u00a0"))
			*s = gpw_span_from(*s, 2);
		else if (!take_any(s, set))
			return;
	}
}

static size_t digits_ahead(struct gpw_span s)
{
	size_t n = 0;

	while (n < s.n && gpw_is_digit(s.p[n]))
		n++;
	return n;
}

static bool take_int(struct gpw_span *s, size_t least, size_t most, int *out)
{
	size_t n = digits_ahead(*s);

	if (n < least)
		return false;
	n = GPW_MIN(n, most);
	*out = 0;
	for (size_t i = 0; i < n; i++)
		*out = *out * 10 + (s->p[i] - '0');
	*s = gpw_span_from(*s, n);
	return true;
}

static struct gpw_span word_ahead(struct gpw_span s)
{
	size_t n = 0;

	while (n < s.n && gpw_is_letter(s.p[n]))
		n++;
	return (struct gpw_span){ s.p, n };
}

/* Takes one of the names, whole or cut to three letters or more. Returns its number from 1. */
static int take_name(struct gpw_span *s, const char *const *names, int count)
{
	struct gpw_span word = word_ahead(*s);

	for (int i = 0; word.n >= 3 && i < count; i++) {
		size_t n = 0;

		while (n < word.n && gpw_lower(word.p[n]) == names[i][n])
			n++;
		if (n == word.n) {
			*s = gpw_span_from(*s, n);
			return i + 1;
		}
	}
	return 0;
}

static bool take_month_name(struct gpw_span *s, struct civil *c)
{
	static const char *const months[] = {
		"january", "february", "march",	    "april",   "may",	   "june",
		"july",	   "august",   "september", "october", "november", "december",
	};

	c->month = take_name(s, months, 12);
	return c->month != 0;
}

static void skip_weekday(struct gpw_span *s)
{
	static const char *const days[] = {
		"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday",
	};

	if (take_name(s, days, 7))
		skip(s, " ,.");
}

static bool take_year(struct gpw_span *s, struct civil *c)
{
	size_t n = digits_ahead(*s);

	if ((n != 2 && n != 4) || !take_int(s, n, n, &c->year))
		return false;
	c->year += n == 2 ? 2000 : 0;
	return true;
}

static void order_day_and_month(struct civil *c, int first, int second, enum gpw_date_order order)
{
	if (first > 12 || second > 12)
		c->order = first > 12 ? GPW_DAY_FIRST : GPW_MONTH_FIRST;
	if (!order)
		order = c->order;
	c->ambiguous = !order && first != second;
	c->day = order == GPW_DAY_FIRST ? first : second;
	c->month = order == GPW_DAY_FIRST ? second : first;
}

/* The year may come after the time, as date(1) has it. */
static void take_year_if_next(struct gpw_span *s, struct civil *c)
{
	struct gpw_span rest = *s;

	skip(&rest, " ,.-/");
	if (take_year(&rest, c) && peek(&rest) != ':')
		*s = rest;
	else
		c->year = 0;
}

static bool take_date_year_last(struct gpw_span *s, enum gpw_date_order order, struct civil *c)
{
	int first;
	int second;

	if (!take_int(s, 1, 2, &first))
		return false;

	char separator = peek(s);

	skip(s, " .-/");
	if (take_month_name(s, c)) {
		c->day = first;
		take_year_if_next(s, c);
		return true;
	}
	if (separator == ' ' || gpw_is_digit(separator) || !take_int(s, 1, 2, &second) ||
	    peek(s) != separator)
		return false;
	*s = gpw_span_from(*s, 1);
	/* Where dates have dots, the day comes first. */
	if (!order && separator == '.' && second <= 12)
		order = GPW_DAY_FIRST;
	order_day_and_month(c, first, second, order);
	return take_year(s, c);
}

static bool take_date(struct gpw_span *s, enum gpw_date_order order, struct civil *c)
{
	size_t n = digits_ahead(*s);

	if (n == 8 || n == 14)
		return take_int(s, 4, 4, &c->year) && take_int(s, 2, 2, &c->month) &&
		       take_int(s, 2, 2, &c->day);
	if (n == 4)
		return take_year(s, c) && take_any(s, "-/.") &&
		       (take_int(s, 1, 2, &c->month) || take_month_name(s, c)) &&
		       take_any(s, "-/.") && take_int(s, 1, 2, &c->day);
	if (n)
		return take_date_year_last(s, order, c);
	if (!take_month_name(s, c))
		return false;
	skip(s, " .-");
	if (!take_int(s, 1, 2, &c->day))
		return false;
	take_year_if_next(s, c);
	return true;
}

static bool take_fraction(struct gpw_span *s, struct civil *c)
{
	size_t n = digits_ahead(*s);

	for (size_t i = 0; i < 9; i++)
		c->fraction_ns = c->fraction_ns * 10 + (i < n ? s->p[i] - '0' : 0);
	*s = gpw_span_from(*s, n);
	return n > 0;
}

static bool take_half_day(struct gpw_span *s, struct civil *c)
{
	static const char *const halves[] = { "am", "pm", "a.m.", "p.m." };

	skip(s, " ");
	for (size_t i = 0; i < GPW_COUNT(halves); i++) {
		if (!gpw_span_starts_nocase(*s, halves[i]) || word_ahead(*s).n > 2)
			continue;
		if (c->hour < 1 || c->hour > 12)
			return false;
		c->hour = c->hour % 12 + (i % 2 ? 12 : 0);
		*s = gpw_span_from(*s, strlen(halves[i]));
		skip(s, " ");
		break;
	}
	return true;
}

static bool take_clock(struct gpw_span *s, struct civil *c)
{
	size_t n = digits_ahead(*s);
	bool has_seconds = n == 6;

	if (!take_int(s, 1, 2, &c->hour))
		return false;

	const char separator[] = { peek(s), '\0' };

	if (n != 4 && n != 6 && !take_any(s, ":-."))
		return false;
	if (!take_int(s, 1, 2, &c->minute))
		return false;
	if (n <= 2)
		has_seconds = take_any(s, separator);
	if (has_seconds && !take_int(s, 1, 2, &c->second))
		return false;
	if (has_seconds && take_any(s, ".,") && !take_fraction(s, c))
		return false;
	return take_half_day(s, c);
}

static bool take_offset(struct gpw_span *s, int32_t *east_s)
{
	int sign = peek(s) == '-' ? -1 : 1;
	int hours;
	int minutes = 0;

	if (!take_any(s, "+-") || !take_int(s, 1, digits_ahead(*s) == 3 ? 1 : 2, &hours))
		return false;
	if ((take_any(s, ":") || digits_ahead(*s)) && !take_int(s, 2, 2, &minutes))
		return false;
	*east_s = sign * (hours * 3600 + minutes * 60);
	return hours <= 23 && minutes <= 59;
}

static bool take_zone(struct gpw_span *s, struct civil *c)
{
	/* CST, IST and BST each name several zones, so a time that bears one counts as zoneless. */
	static const struct {
		char name[5];
		int east_h;
	} zones[] = {
		{ "Z", 0 },    { "UTC", 0 },  { "GMT", 0 },  { "PST", -8 },  { "PDT", -7 },
		{ "MST", -7 }, { "MDT", -6 }, { "CDT", -5 }, { "EST", -5 },  { "EDT", -4 },
		{ "CET", 1 },  { "CEST", 2 }, { "EET", 2 },  { "EEST", 3 },  { "MSK", 3 },
		{ "HKT", 8 },  { "JST", 9 },  { "KST", 9 },  { "AEST", 10 }, { "AEDT", 11 },
	};
	struct gpw_span word = word_ahead(*s);

	if (word.n > 5)
		return false;
	for (size_t i = 0; word.n && i < GPW_COUNT(zones); i++)
		if (gpw_span_is_nocase(word, zones[i].name)) {
			c->east_s = zones[i].east_h * 3600;
			c->zoned = true;
		}
	if (word.n && word.n < 3 && !c->zoned)
		return false;
	*s = gpw_span_from(*s, word.n);
	if (peek(s) != '+' && peek(s) != '-')
		return true;
	c->zoned = true;
	return take_offset(s, &c->east_s);
}

bool gpw_offset_parse(struct gpw_span text, int32_t *east_s)
{
	struct gpw_span word = word_ahead(text);
	struct civil c = { 0 };

	if (word.n && !gpw_span_is_nocase(word, "UTC") && !gpw_span_is_nocase(word, "GMT") &&
	    !gpw_span_is_nocase(word, "Z"))
		return false;
	if (!take_zone(&text, &c) || !c.zoned || text.n)
		return false;
	*east_s = c.east_s;
	return true;
}

static bool take_civil(struct gpw_span s, enum gpw_date_order order, struct civil *c)
{
	skip_weekday(&s);
	if (!take_date(&s, order, c))
		return false;
	if (!s.n)
		return true;
	skip(&s, " \t,_-Tt");
	if (!take_clock(&s, c) || !take_zone(&s, c))
		return false;
	skip(&s, " ");
	if (!c->year && !take_year(&s, c))
		return false;
	return !s.n;
}

static enum gpw_time_outcome parse_date(struct gpw_span text, enum gpw_date_order order,
					struct gpw_time *out)
{
	struct civil c = { 0 };

	if (!take_civil(text, order, &c) || c.year < 1970 || c.year > 2200 || c.month < 1 ||
	    c.month > 12 || c.day < 1 || c.day > gpw_days_in_month(c.year, c.month) ||
	    c.hour > 23 || c.minute > 59 || c.second > 60)
		return GPW_TIME_NONE;

	int64_t whole_s = gpw_days_from_civil(c.year, c.month, c.day) * GPW_S_PER_DAY +
			  (c.hour * 3600 + c.minute * 60 + c.second - c.east_s);

	*out = (struct gpw_time){ whole_s * GPW_NS_PER_S + c.fraction_ns, c.zoned, 0, c.order };
	if (out->ns < 0 || out->ns > GPW_LAST_NS)
		return GPW_TIME_NONE;
	return c.ambiguous ? GPW_TIME_AMBIGUOUS : GPW_TIME_OK;
}

static int decimal_length(uint64_t value)
{
	int n = 1;

	for (; value >= 10; value /= 10)
		n++;
	return n;
}

static bool parse_epoch(struct gpw_span text, int64_t unit_ns, struct gpw_time *out)
{
	struct gpw_decimal d;
	int64_t seconds;

	/* As amd-smi writes them. */
	if (!unit_ns && text.n == 10 && text.p[0] == '1' && gpw_parse_int64(text, &seconds)) {
		*out = (struct gpw_time){ seconds * GPW_NS_PER_S, .zoned = true,
					  .epoch_digits = 10 };
		return true;
	}
	if (gpw_decimal_scan(text, '.', &d) != text.n || d.negative)
		return false;

	int digits = GPW_MAX(decimal_length(d.digits) + d.exp10, 1);
	/* Dates of this century have 10 digits in seconds, and 13, 16 or 19 in the finer units. */
	int shift = unit_ns	   ? decimal_length((uint64_t)unit_ns) - 1
		    : digits <= 10 ? 9
				   : 19 - digits;

	/* 1.79E+09 is what a spreadsheet leaves of a time: the seconds are gone. */
	if (shift % 3 || shift < 0 || (d.has_exponent && d.exp10 + shift > 9))
		return false;
	*out = (struct gpw_time){ .zoned = true, .epoch_digits = digits };
	return gpw_decimal_int64(&d, shift, &out->ns) && out->ns <= GPW_LAST_NS;
}

enum gpw_time_outcome gpw_time_parse(struct gpw_span text, const struct gpw_time_style *style,
				     struct gpw_time *out)
{
	static const struct gpw_time_style unknown = { 0 };

	if (!style)
		style = &unknown;
	text = gpw_span_trim(text);
	if (!text.n || text.n > 80)
		return GPW_TIME_NONE;
	if (parse_epoch(text, style->unit_ns, out))
		return GPW_TIME_OK;
	return parse_date(text, style->order, out);
}

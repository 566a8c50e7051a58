/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/zone_rule.h"

#include "base/instant.h"

static bool take(struct gpw_span *s, char c)
{
	if (!s->n || s->p[0] != c)
		return false;
	*s = gpw_span_from(*s, 1);
	return true;
}

static bool take_number(struct gpw_span *s, int least, int most, int *out)
{
	size_t n = 0;

	for (*out = 0; n < s->n && n < 3 && gpw_is_digit(s->p[n]); n++)
		*out = *out * 10 + (s->p[n] - '0');
	*s = gpw_span_from(*s, n);
	return n && *out >= least && *out <= most;
}

static bool take_abbreviation(struct gpw_span *s)
{
	bool bracketed = take(s, '<');
	size_t n = 0;

	while (n < s->n && (bracketed ? s->p[n] != '>' : gpw_is_letter(s->p[n])))
		n++;
	*s = gpw_span_from(*s, n);
	return n >= 3 && (!bracketed || take(s, '>'));
}

static bool take_duration(struct gpw_span *s, int32_t *seconds)
{
	bool negative = !take(s, '+') && take(s, '-');
	int part[3] = { 0 };

	if (!take_number(s, 0, 167, &part[0]))
		return false;
	for (int i = 1; i < 3 && take(s, ':'); i++)
		if (!take_number(s, 0, 59, &part[i]))
			return false;
	*seconds = (negative ? -1 : 1) * (part[0] * 3600 + part[1] * 60 + part[2]);
	return true;
}

static bool take_change(struct gpw_span *s, struct gpw_yearly_change *c)
{
	*c = (struct gpw_yearly_change){ .clock_s = 2 * 3600 };
	if (!take(s, ','))
		return false;
	if (take(s, 'M')) {
		c->form = 'M';
		if (!take_number(s, 1, 12, &c->month) || !take(s, '.') ||
		    !take_number(s, 1, 5, &c->week) || !take(s, '.') ||
		    !take_number(s, 0, 6, &c->day))
			return false;
	} else {
		c->form = take(s, 'J') ? 'J' : 0;
		if (!take_number(s, c->form ? 1 : 0, 365, &c->day))
			return false;
	}
	return !take(s, '/') || take_duration(s, &c->clock_s);
}

bool gpw_zone_rule_parse(struct gpw_span text, struct gpw_zone_rule *out)
{
	struct gpw_zone_rule rule = { 0 };
	int32_t west_s;

	if (!take_abbreviation(&text) || !take_duration(&text, &west_s))
		return false;
	rule.standard_east_s = -west_s;
	rule.has_summer = text.n > 0;
	if (rule.has_summer) {
		west_s -= 3600;
		if (!take_abbreviation(&text) ||
		    (text.n && text.p[0] != ',' && !take_duration(&text, &west_s)))
			return false;
		rule.summer_east_s = -west_s;
		if (!text.n)
			text = gpw_span_of(",M3.2.0,M11.1.0");
		if (!take_change(&text, &rule.to_summer) ||
		    !take_change(&text, &rule.to_standard) || text.n)
			return false;
	}
	if (!gpw_zone_offset_is_sound(rule.standard_east_s) ||
	    !gpw_zone_offset_is_sound(rule.summer_east_s))
		return false;
	*out = rule;
	return true;
}

/* The change's time on the wall clock, in seconds since 1970. */
static int64_t change_wall_s(const struct gpw_yearly_change *c, int64_t year)
{
	int64_t days = gpw_days_from_civil(year, c->form == 'M' ? c->month : 1, 1);

	if (c->form == 'M') {
		int64_t weekday = (days % 7 + 11) % 7;
		int64_t into = (c->day - weekday + 7) % 7 + INT64_C(7) * (c->week - 1);

		days += into < gpw_days_in_month(year, c->month) ? into : into - 7;
	} else if (c->form == 'J') {
		days += c->day - 1 + (c->day >= 60 && gpw_days_in_month(year, 2) == 29);
	} else {
		days += c->day;
	}
	return days * GPW_S_PER_DAY + c->clock_s;
}

int32_t gpw_zone_rule_east(const struct gpw_zone_rule *rule, int64_t unix_s)
{
	if (!rule->has_summer)
		return rule->standard_east_s;

	int64_t year = 1970 + unix_s / (365 * GPW_S_PER_DAY);

	while (gpw_days_from_civil(year, 1, 1) * GPW_S_PER_DAY > unix_s + rule->standard_east_s)
		year--;

	int64_t from_s = change_wall_s(&rule->to_summer, year) - rule->standard_east_s;
	int64_t to_s = change_wall_s(&rule->to_standard, year) - rule->summer_east_s;
	bool summer = from_s < to_s ? unix_s >= from_s && unix_s < to_s
				    : unix_s >= from_s || unix_s < to_s;

	return summer ? rule->summer_east_s : rule->standard_east_s;
}

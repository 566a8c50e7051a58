/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tells a message from a lost sample by the words and numbers of its line. */
#include "telemetry/unread.h"

#include "base/array.h"
#include "telemetry/columns.h"

/* What lies further along a line adds nothing, and a line may be megabytes long. */
#define MOST_BYTES 4096
/* How many words may lie between a name of power and its number: "Power Draw (W): 70". */
#define MOST_WORDS_TO_VALUE 2
#define LEAST_EPOCH_DIGITS 9

struct census {
	size_t words, numbers, times;
	bool after_time;
	const char *phrase; /* where the words since the last number or comma start */
	size_t since_power; /* words since one of power in that phrase, plus one; or 0 */
	bool has_power;
};

static bool is_token_byte(char c)
{
	return gpw_is_letter(c) || gpw_is_digit(c) || c == '_';
}

/* A number keeps its point, and a date or a time its dashes, slashes and colons. */
static struct gpw_span token_at(struct gpw_span s, size_t *joints)
{
	bool is_number = gpw_is_digit(s.p[0]);
	size_t n = 0;

	for (*joints = 0; n < s.n; n++) {
		char c = s.p[n];

		if (!is_number ? is_token_byte(c) : gpw_is_digit(c))
			continue;
		if (!is_number || !c || !strchr(".-/:T+", c) || n + 1 == s.n ||
		    !gpw_is_digit(s.p[n + 1]))
			break;
		*joints += c != '.';
	}
	return (struct gpw_span){ s.p, n };
}

static bool is_power_word(struct gpw_span word)
{
	return gpw_span_holds_any(word, "power pwr watt");
}

/* A limit or a sum is no GPU's reading, and neither is the 3 of "power of GPU 3". */
static bool names_reading(const struct census *c, const char *number)
{
	struct gpw_span phrase =
		gpw_span_trim((struct gpw_span){ c->phrase, (size_t)(number - c->phrase) });

	return !gpw_span_ends_nocase(phrase, "gpu") && !gpw_span_holds_any(phrase, "total") &&
	       !gpw_names_other_than_draw(phrase);
}

static bool starts_with_watts(struct gpw_span rest)
{
	size_t joints;

	rest = gpw_span_trim(rest);
	return rest.n && gpw_is_letter(rest.p[0]) &&
	       gpw_unit_find(token_at(rest, &joints), GPW_FIELD_POWER);
}

static void count_number(struct census *c, struct gpw_span token, size_t joints,
			 struct gpw_span rest)
{
	bool is_time = joints >= 2 ||
		       (token.n >= LEAST_EPOCH_DIGITS &&
			gpw_span_is_digits((struct gpw_span){ token.p, LEAST_EPOCH_DIGITS }));

	/* A date and the time of day after it are one time. */
	c->times += is_time && !c->after_time;
	c->numbers += !is_time;
	c->after_time = is_time;
	if (!is_time &&
	    ((c->since_power && c->since_power <= MOST_WORDS_TO_VALUE + 1) ||
	     starts_with_watts(rest)) &&
	    names_reading(c, token.p))
		c->has_power = true;
	c->phrase = rest.p;
	c->since_power = 0;
}

static void count_word(struct census *c, struct gpw_span word)
{
	/* An id such as card0 says nothing either way. */
	c->words += !gpw_is_digit(word.p[word.n - 1]);
	c->after_time = false;
	c->since_power = is_power_word(word) ? 1 : c->since_power + (c->since_power > 0);
}

/* The number is not next to its name in Prometheus text, nor in JSON that is spread over lines. */
static bool starts_with_power(struct gpw_span line)
{
	size_t joints;

	line = gpw_span_trim(line);
	line = gpw_span_from(line, line.n && line.p[0] == '"');
	if (!line.n || !gpw_is_letter(line.p[0]) || !memchr(line.p, '{', line.n))
		return false;

	struct gpw_span name = token_at(line, &joints);

	return is_power_word(name) && !gpw_names_other_than_draw(name);
}

/* A run of zeros counts once: it is a lost block, which the limit on gaps answers for. */
static bool is_binary(struct gpw_span line)
{
	size_t odd = 0;

	for (size_t i = 0; i < line.n; i++) {
		unsigned char c = (unsigned char)line.p[i];

		odd += c ? c < ' ' && !strchr("\a\b\t\f\033", c) : i && line.p[i - 1];
	}
	return odd >= 4;
}

enum gpw_look gpw_line_look(struct gpw_span line)
{
	struct census c = { .phrase = line.p };

	line.n = GPW_MIN(line.n, MOST_BYTES);
	if (is_binary(line))
		return GPW_LOOKS_BINARY;
	/* Most messages end here: only a number or a series' brace can make a line look like more.
	 */
	if (!gpw_span_holds_digit(line) && !(line.n && memchr(line.p, '{', line.n)))
		return GPW_LOOKS_LIKE_PROSE;
	/* A progress bar is all numbers, and no sample. */
	if (gpw_span_holds_any(line, "%| it/s] s/it]"))
		return GPW_LOOKS_LIKE_PROSE;
	for (struct gpw_span rest = line; rest.n;) {
		size_t joints;
		struct gpw_span token = token_at(rest, &joints);

		if (rest.p[0] == ',' && !c.since_power)
			c.phrase = rest.p;
		rest = gpw_span_from(rest, GPW_MAX(token.n, 1));
		if (gpw_starts_with_digit(token))
			count_number(&c, token, joints, rest);
		else if (token.n)
			count_word(&c, token);
	}
	if (c.has_power || starts_with_power(line))
		return GPW_LOOKS_LIKE_POWER;
	/* So is curl's, unless a series has run into it. */
	if (gpw_span_holds_nocase(line, "--:--:--") && !memchr(line.p, '{', line.n))
		return GPW_LOOKS_LIKE_PROSE;
	return (c.numbers >= 2 && c.words <= c.numbers + c.times) ||
			       (c.numbers && c.times && !c.words)
		       ? GPW_LOOKS_LIKE_A_ROW
		       : GPW_LOOKS_LIKE_PROSE;
}

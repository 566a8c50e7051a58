/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/prefix_shape.h"

#include "base/array.h"

#define MOST_PIECE_BYTES 120
/* As date(1) writes it. */
#define MOST_WORDS_OF_A_TIME 6

static bool is_time(struct gpw_span text, struct gpw_time *time)
{
	text.n -= gpw_span_ends_nocase(text, ":");
	return text.n >= 10 && gpw_time_parse(text, NULL, time) == GPW_TIME_OK &&
	       gpw_time_is_modern(time);
}

static bool is_level(struct gpw_span word)
{
	static const char *const levels[] = { "info",  "debug",	 "warn",   "warning",
					      "error", "stdout", "stderr", "-" };

	for (size_t i = 0; i < GPW_COUNT(levels); i++)
		if (gpw_span_is_nocase(word, levels[i]))
			return true;
	return false;
}

static size_t bracket_bytes(struct gpw_span s, struct gpw_piece *piece)
{
	const char *end = memchr(s.p, s.p[0] == '[' ? ']' : ')', GPW_MIN(s.n, MOST_PIECE_BYTES));

	/* A line of JSON may start with a bracket too. */
	if (!end || end == s.p + 1 || strchr("{[\"", s.p[1]))
		return 0;

	size_t n = (size_t)(end + 1 - s.p);
	struct gpw_span after = gpw_span_from(s, n);

	piece->text = gpw_span_trim((struct gpw_span){ s.p + 1, n - 2 });
	piece->kind = is_time(piece->text, &piece->time) ? GPW_PIECE_TIME
		      : is_level(piece->text)		 ? GPW_PIECE_NOISE
							 : GPW_PIECE_BRACKET;
	if (gpw_span_starts_nocase(after, "<stdout>:") ||
	    gpw_span_starts_nocase(after, "<stderr>:"))
		return n + strlen("<stdout>:");
	return n + gpw_span_starts_nocase(after, ":");
}

static size_t word_bytes(struct gpw_span s)
{
	size_t n = 0;

	while (n < s.n && !gpw_is_blank(s.p[n]) && n <= MOST_PIECE_BYTES)
		n++;
	return n;
}

/* A date and a time of day are two words. */
static size_t time_bytes(struct gpw_span s, size_t first, struct gpw_time *time)
{
	struct gpw_span rest = s;
	struct gpw_span word = { s.p, first };
	bool is_date = first == 10 && !gpw_is_digit(s.p[4]);
	size_t words = is_date ? 2 : first == 3 && gpw_is_letter(s.p[0]) ? MOST_WORDS_OF_A_TIME : 1;

	rest.n = GPW_MIN(rest.n, MOST_PIECE_BYTES);
	while (words && gpw_span_next_word(&rest, &word))
		words--;

	size_t n = (size_t)(word.p + word.n - s.p);

	return !words && is_time((struct gpw_span){ s.p, n }, time) ? n : 0;
}

static size_t piece_bytes(struct gpw_span s, struct gpw_piece *piece)
{
	size_t n = word_bytes(s);

	if (s.p[0] == '[' || s.p[0] == '(')
		return bracket_bytes(s, piece);

	size_t of_time = time_bytes(s, n, &piece->time);
	bool is_label = n > 1 && s.p[n - 1] == ':';

	piece->kind = GPW_PIECE_TIME;
	if (of_time)
		return of_time;
	for (size_t i = 0; i < n; i++)
		if (s.p[i] == ',' || s.p[i] == ';' || s.p[i] == '{' || s.p[i] == '"' ||
		    (unsigned char)s.p[i] < ' ')
			return 0;
	piece->text = (struct gpw_span){ s.p, n - is_label };
	/* A second bar makes the line a row of a table. */
	if (is_level(piece->text) ||
	    (gpw_span_is(piece->text, "|") && !memchr(s.p + 1, '|', s.n - 1)))
		piece->kind = GPW_PIECE_NOISE;
	else
		piece->kind = is_label ? GPW_PIECE_LABEL : GPW_PIECE_WORD;
	return n > MOST_PIECE_BYTES ? 0 : n;
}

bool gpw_piece_take(struct gpw_span *rest, struct gpw_piece *piece)
{
	struct gpw_span s = *rest;

	while (s.n && gpw_is_blank(s.p[0]))
		s = gpw_span_from(s, 1);

	size_t n = s.n ? piece_bytes(s, piece) : 0;

	if (n)
		*rest = gpw_span_from(s, n + (n < s.n && gpw_is_blank(s.p[n])));
	return n > 0;
}

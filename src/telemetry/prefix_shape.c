/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/prefix_shape.h"

#include "base/array.h"
#include "base/number.h"

#define MOST_PIECE_BYTES 120
#define ESCAPE '\033'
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
	static const char *const levels[] = { "info",	  "debug",  "warn",   "warning", "error",
					      "critical", "stdout", "stderr", "-" };

	for (size_t i = 0; i < GPW_COUNT(levels); i++)
		if (gpw_span_is_nocase(word, levels[i]))
			return true;
	return false;
}

/* 14:13:07 or 13:07, with any fraction; or seconds with a fraction, as dmesg has. */
static bool is_clock(struct gpw_span word, size_t least_colons, struct gpw_time *time)
{
	struct gpw_decimal d;
	int64_t minutes = 0;
	size_t colons = 0;

	for (const char *colon; (colon = memchr(word.p, ':', word.n)); colons++) {
		struct gpw_span part = { word.p, (size_t)(colon - word.p) };
		int64_t number;

		if (colons == 2 || part.n > 2 || !gpw_span_is_digits(part) ||
		    !gpw_parse_int64(part, &number))
			return false;
		minutes = minutes * 60 + number;
		word = gpw_span_from(word, part.n + 1);
	}

	char mark = colons && memchr(word.p, ',', word.n) ? ',' : '.';

	*time = (struct gpw_time){ 0 };
	if (colons < least_colons || !gpw_starts_with_digit(word) ||
	    (colons ? word.n < 2 || (word.n > 2 && word.p[2] != mark)
		    : !memchr(word.p, '.', word.n)) ||
	    gpw_decimal_scan(word, mark, &d) != word.n || !gpw_decimal_int64(&d, 9, &time->ns) ||
	    gpw_time_is_modern(time))
		return false;
	time->ns += minutes * 60 * GPW_NS_PER_S;
	return true;
}

/* "Sep 21" and "09-21" are dates without a year. */
static bool is_part_of_date(struct gpw_span word)
{
	for (size_t i = 0; i < word.n; i++)
		if (!gpw_is_digit(word.p[i]) && word.p[i] != '-' && word.p[i] != '/')
			return word.n == 3 &&
			       gpw_span_holds_any(
				       word, "jan feb mar apr may jun jul aug sep oct nov dec");
	return word.n > 2 && gpw_is_digit(word.p[0]) && !gpw_span_is_digits(word);
}

/* A time of day, with or without such a date before it. */
static size_t clock_bytes(struct gpw_span s, struct gpw_time *time)
{
	struct gpw_span rest = { s.p, GPW_MIN(s.n, MOST_PIECE_BYTES) };
	struct gpw_span word;

	if (!gpw_span_next_word(&rest, &word))
		return 0;
	if (is_part_of_date(word) &&
	    ((gpw_is_letter(word.p[0]) &&
	      !(gpw_span_next_word(&rest, &word) && gpw_span_is_digits(word))) ||
	     !gpw_span_next_word(&rest, &word)))
		return 0;

	size_t n = (size_t)(word.p + word.n - s.p);

	word.n -= gpw_span_ends_nocase(word, ":");
	return is_clock(word, 2, time) ? n : 0;
}

static bool is_all_clock(struct gpw_span text, struct gpw_time *time)
{
	return text.n && (is_clock(text, 0, time) || clock_bytes(text, time) == text.n);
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
	piece->kind = is_time(piece->text, &piece->time)	? GPW_PIECE_TIME
		      : is_all_clock(piece->text, &piece->time) ? GPW_PIECE_CLOCK
		      : is_level(piece->text)			? GPW_PIECE_NOISE
								: GPW_PIECE_BRACKET;
	if (gpw_span_starts_nocase(after, "<stdout>:") ||
	    gpw_span_starts_nocase(after, "<stderr>:"))
		return n + strlen("<stdout>:");
	return n + gpw_span_starts_nocase(after, ":");
}

static size_t word_bytes(struct gpw_span s)
{
	size_t n = 0;

	while (n < s.n && !gpw_is_blank(s.p[n]) && s.p[n] != ESCAPE && n <= MOST_PIECE_BYTES)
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

/* The bytes of a name, or of a path, that a colon ends; else 0. */
static size_t name_bytes(struct gpw_span s)
{
	size_t n = 0;

	while (n < s.n && n < MOST_PIECE_BYTES &&
	       (gpw_is_letter(s.p[n]) || gpw_is_digit(s.p[n]) ||
		(s.p[n] && strchr("._-/", s.p[n]))))
		n++;
	return n < s.n && s.p[n] == ':' ? n : 0;
}

/* Python's logging and grep put no blank after their colon. */
static size_t tight_label_bytes(struct gpw_span s, bool is_label, struct gpw_piece *piece)
{
	struct gpw_span head = { s.p, name_bytes(s) };
	struct gpw_span rest = gpw_span_from(s, head.n ? head.n + 1 : 0);

	if (is_level(head) && name_bytes(rest)) {
		*piece = (struct gpw_piece){ .kind = GPW_PIECE_BRACKET,
					     .text = { rest.p, name_bytes(rest) } };
		return head.n + piece->text.n + 2;
	}
	if (is_label || gpw_starts_with_digit(head) || !gpw_span_holds_any(head, ". /"))
		return 0;
	*piece = (struct gpw_piece){ .kind = GPW_PIECE_LABEL, .text = head };
	return head.n + 1;
}

/* A journal's "smi[100]" gets a new number when it is started again. */
static struct gpw_span without_pid(struct gpw_span label)
{
	const char *open = gpw_span_ends_nocase(label, "]") ? memrchr(label.p, '[', label.n) : NULL;
	size_t n = open ? (size_t)(open - label.p) : 0;

	return n && gpw_span_is_digits((struct gpw_span){ open + 1, label.n - n - 2 })
		       ? (struct gpw_span){ label.p, n }
		       : label;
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

	size_t of_clock = clock_bytes(s, &piece->time);

	piece->kind = GPW_PIECE_CLOCK;
	if (of_clock)
		return of_clock;

	size_t of_label = tight_label_bytes(s, is_label, piece);

	if (of_label)
		return of_label;
	for (size_t i = 0; i < n; i++)
		if (s.p[i] == ',' || s.p[i] == ';' || s.p[i] == '{' || s.p[i] == '"' ||
		    (unsigned char)s.p[i] < ' ')
			return 0;
	piece->text = (struct gpw_span){ s.p, n - is_label };
	/* The number of "rank[1]" is no process id. */
	if (is_label && !gpw_span_holds_any(piece->text, "rank gpu node host"))
		piece->text = without_pid(piece->text);
	/* A second bar makes the line a row of a table. */
	if (is_level(piece->text) ||
	    (gpw_span_is(piece->text, "|") && !memchr(s.p + 1, '|', s.n - 1)))
		piece->kind = GPW_PIECE_NOISE;
	else
		piece->kind = is_label ? GPW_PIECE_LABEL : GPW_PIECE_WORD;
	return n > MOST_PIECE_BYTES ? 0 : n;
}

/* Past the codes that set a terminal's colours. */
static struct gpw_span skip_colours(struct gpw_span s)
{
	while (s.n > 2 && s.p[0] == ESCAPE && s.p[1] == '[') {
		size_t n = 2;

		while (n < s.n && (gpw_is_digit(s.p[n]) || s.p[n] == ';'))
			n++;
		if (n == s.n || !gpw_is_letter(s.p[n]))
			break;
		s = gpw_span_from(s, n + 1);
	}
	return s;
}

bool gpw_piece_take(struct gpw_span *rest, struct gpw_piece *piece)
{
	struct gpw_span s = skip_colours(*rest);

	while (s.n && gpw_is_blank(s.p[0]))
		s = skip_colours(gpw_span_from(s, 1));

	size_t n = s.n ? piece_bytes(s, piece) : 0;

	if (!n)
		return false;
	s = skip_colours(gpw_span_from(s, n));
	*rest = skip_colours(gpw_span_from(s, s.n && gpw_is_blank(s.p[0])));
	return true;
}

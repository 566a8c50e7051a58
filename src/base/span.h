/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Borrowed runs of bytes, and ASCII tests that ignore the locale. */
#ifndef GPW_BASE_SPAN_H
#define GPW_BASE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct gpw_span {
	const char *p; /* not NUL-terminated; NULL for "absent" */
	size_t n;
};

/* The arguments of "%.*s" that quote a span in a message, cut to a readable length. */
#define GPW_QUOTE(s) (int)((s).n < 60 ? (s).n : 60), ((s).p ? (s).p : "")

static inline bool gpw_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool gpw_starts_with_digit(struct gpw_span s)
{
	return s.n && gpw_is_digit(s.p[0]);
}

static inline bool gpw_is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline char gpw_lower(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static inline bool gpw_is_letter(char c)
{
	return gpw_lower(c) >= 'a' && gpw_lower(c) <= 'z';
}

static inline struct gpw_span gpw_span_of(const char *text)
{
	return (struct gpw_span){ text, text ? strlen(text) : 0 };
}

/* What follows the first n bytes. */
static inline struct gpw_span gpw_span_from(struct gpw_span s, size_t n)
{
	return n ? (struct gpw_span){ s.p + n, s.n - n } : s;
}

static inline struct gpw_span gpw_span_trim(struct gpw_span s)
{
	while (s.n && gpw_is_blank(s.p[0]))
		s = gpw_span_from(s, 1);
	while (s.n && gpw_is_blank(s.p[s.n - 1]))
		s.n--;
	return s;
}

static inline bool gpw_span_holds_digit(struct gpw_span s)
{
	for (size_t i = 0; i < s.n; i++)
		if (gpw_is_digit(s.p[i]))
			return true;
	return false;
}

/* Eight bytes as a number, the first of them lowest. */
static inline uint64_t gpw_load_word(const char *p)
{
	uint64_t word;

	memcpy(&word, p, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	word = __builtin_bswap64(word);
#endif
	return word;
}

/* Past any blanks, line ends and other control characters. */
static inline struct gpw_span gpw_span_skip_space(struct gpw_span s)
{
	while (s.n && (unsigned char)s.p[0] <= ' ')
		s = gpw_span_from(s, 1);
	return s;
}

/* Most cells are a few bytes long, and calling memcpy() or memcmp() would cost more than the work.
 */
static inline void gpw_copy_bytes(char *to, const char *from, size_t n)
{
	if (n > 8) {
		memcpy(to, from, n);
	} else if (n >= 4) {
		memcpy(to, from, 4);
		memcpy(to + n - 4, from + n - 4, 4);
	} else if (n) {
		to[0] = from[0];
		to[n / 2] = from[n / 2];
		to[n - 1] = from[n - 1];
	}
}

static inline bool gpw_span_equal(struct gpw_span a, struct gpw_span b)
{
	if (a.n != b.n || !a.n)
		return a.n == b.n;
	if (a.n >= 8 && a.n <= 16)
		return gpw_load_word(a.p) == gpw_load_word(b.p) &&
		       gpw_load_word(a.p + a.n - 8) == gpw_load_word(b.p + a.n - 8);
	if (a.n >= 4 && a.n < 8)
		return memcmp(a.p, b.p, 4) == 0 && memcmp(a.p + a.n - 4, b.p + a.n - 4, 4) == 0;
	return a.p[0] == b.p[0] && (a.n == 1 || memcmp(a.p, b.p, a.n) == 0);
}

static inline bool gpw_span_is(struct gpw_span s, const char *text)
{
	return gpw_span_equal(s, gpw_span_of(text));
}

/* These four ignore letter case. */
bool gpw_span_is_nocase(struct gpw_span s, const char *text);
bool gpw_span_starts_nocase(struct gpw_span s, const char *prefix);
bool gpw_span_ends_nocase(struct gpw_span s, const char *suffix);
bool gpw_span_holds_nocase(struct gpw_span s, const char *part);

/* No log or trace has one, unless a crash has zeroed a stretch of it, line ends and all. */
static inline bool gpw_span_holds_nul(struct gpw_span s)
{
	return s.n && memchr(s.p, '\0', s.n);
}

/* True for one or more digits and nothing else. */
bool gpw_span_is_digits(struct gpw_span s);

/* True if any of the blank-separated, lower-case words is a part of s, in any letter case. */
bool gpw_span_holds_any(struct gpw_span s, const char *words);

/*
 * True if one of those words is a whole run of letters in s, with or without a plural's "s", and
 * is not one in `unless_in`, which may be empty.
 */
bool gpw_span_has_word(struct gpw_span s, const char *words, struct gpw_span unless_in);

/* Takes the next trimmed item off a list. False when none is left. */
bool gpw_span_next_item(struct gpw_span *rest, char separator, struct gpw_span *item);

/* Takes the next run of non-blanks. False when none is left. */
bool gpw_span_next_word(struct gpw_span *rest, struct gpw_span *word);

/* Decodes the character that s starts with. Returns its length, or 0 if it is not valid UTF-8. */
size_t gpw_utf8_decode(struct gpw_span s, uint32_t *code);
size_t gpw_utf8_encode(uint32_t code, char out[4]);

/* Where to cut text of more than `most` bytes, so that no character is split. */
size_t gpw_utf8_cut(const char *text, size_t most);

/* True for node3 and node12, for gpu-a01 and gpu-a02, and for two that are the same. */
bool gpw_span_alike_but_for_numbers(struct gpw_span a, struct gpw_span b);

/* Orders text as people do: runs of digits by value, so "node-2" precedes "node-10". */
int gpw_natural_order(const char *a, const char *b);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "base/span.h"

bool gpw_span_starts_nocase(struct gpw_span s, const char *prefix)
{
	for (size_t i = 0; prefix[i]; i++)
		if (i == s.n || gpw_lower(s.p[i]) != gpw_lower(prefix[i]))
			return false;
	return true;
}

bool gpw_span_is_nocase(struct gpw_span s, const char *text)
{
	return gpw_span_starts_nocase(s, text) && s.n == strlen(text);
}

bool gpw_span_ends_nocase(struct gpw_span s, const char *suffix)
{
	size_t n = strlen(suffix);

	return s.n >= n && gpw_span_starts_nocase(gpw_span_from(s, s.n - n), suffix);
}

bool gpw_span_holds_nocase(struct gpw_span s, const char *part)
{
	char first = gpw_lower(part[0]);

	for (size_t i = 0; i < s.n; i++)
		if (gpw_lower(s.p[i]) == first && gpw_span_starts_nocase(gpw_span_from(s, i), part))
			return true;
	return false;
}

bool gpw_span_is_digits(struct gpw_span s)
{
	for (size_t i = 0; i < s.n; i++)
		if (!gpw_is_digit(s.p[i]))
			return false;
	return s.n > 0;
}

bool gpw_span_next_item(struct gpw_span *rest, char separator, struct gpw_span *item)
{
	if (!rest->p)
		return false;

	const char *end = memchr(rest->p, separator, rest->n);
	size_t n = end ? (size_t)(end - rest->p) : rest->n;

	*item = gpw_span_trim((struct gpw_span){ rest->p, n });
	*rest = end ? gpw_span_from(*rest, n + 1) : (struct gpw_span){ 0 };
	return true;
}

bool gpw_span_next_word(struct gpw_span *rest, struct gpw_span *word)
{
	size_t n = 0;

	*rest = gpw_span_trim(*rest);
	while (n < rest->n && !gpw_is_blank(rest->p[n]))
		n++;
	*word = (struct gpw_span){ rest->p, n };
	*rest = gpw_span_from(*rest, n);
	return n > 0;
}

size_t gpw_utf8_decode(struct gpw_span s, uint32_t *code)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	unsigned lead = s.n ? (unsigned char)s.p[0] : 0xff;

	*code = lead;
	if (lead < 0x80)
		return 1;

	size_t n = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;

	if (lead < 0xc0 || lead > 0xf4 || s.n < n)
		return 0;
	*code = lead & (0xffU >> (n + 1));
	for (size_t i = 1; i < n; i++) {
		if ((s.p[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (uint32_t)(s.p[i] & 0x3f);
	}
	if (*code < smallest[n] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000))
		return 0;
	return n;
}

size_t gpw_utf8_encode(uint32_t code, char out[4])
{
	static const uint32_t lead[] = { 0, 0, 0xc0, 0xe0, 0xf0 };
	size_t n = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;

	for (size_t i = n - 1; i > 0; i--, code >>= 6)
		out[i] = (char)(0x80 | (code & 0x3f));
	out[0] = (char)(lead[n] | code);
	return n;
}

size_t gpw_utf8_cut(const char *text, size_t most)
{
	while (most && (text[most] & 0xc0) == 0x80)
		most--;
	return most;
}

static struct gpw_span take_number(const char **text)
{
	const char *p = *text + strspn(*text, "0");
	size_t n = strspn(p, "0123456789");

	*text = p + n;
	return (struct gpw_span){ p, n };
}

int gpw_natural_order(const char *a, const char *b)
{
	const char *p = a;
	const char *q = b;

	while (*p || *q) {
		if (!gpw_is_digit(*p) || !gpw_is_digit(*q)) {
			if (*p != *q)
				return (unsigned char)*p - (unsigned char)*q;
			p++;
			q++;
			continue;
		}

		struct gpw_span x = take_number(&p);
		struct gpw_span y = take_number(&q);
		int order = x.n == y.n ? memcmp(x.p, y.p, x.n) : x.n < y.n ? -1 : 1;

		if (order)
			return order;
	}
	return strcmp(a, b);
}

bool gpw_span_alike_but_for_numbers(struct gpw_span a, struct gpw_span b)
{
	for (;; a = gpw_span_from(a, 1), b = gpw_span_from(b, 1)) {
		if ((a.n && gpw_is_digit(a.p[0])) != (b.n && gpw_is_digit(b.p[0])))
			return false;
		while (a.n && gpw_is_digit(a.p[0]))
			a = gpw_span_from(a, 1);
		while (b.n && gpw_is_digit(b.p[0]))
			b = gpw_span_from(b, 1);
		if (!a.n || !b.n || a.p[0] != b.p[0])
			return !a.n && !b.n;
	}
}

static bool holds_word(struct gpw_span s, struct gpw_span word)
{
	for (size_t at = 0; at + word.n <= s.n; at++) {
		size_t i = 0;

		while (i < word.n && gpw_lower(s.p[at + i]) == word.p[i])
			i++;
		if (i == word.n)
			return true;
	}
	return false;
}

/* With a short text and a long list, most of the time goes into finding the list's words. */
bool gpw_span_holds_any(struct gpw_span s, const char *words)
{
	for (const char *end; words && *words; words = end + (*end != '\0')) {
		end = strchrnul(words, ' ');
		if (end > words && holds_word(s, (struct gpw_span){ words, (size_t)(end - words) }))
			return true;
	}
	return false;
}

static bool has_whole(struct gpw_span s, struct gpw_span word)
{
	for (size_t at = 0, n; at < s.n; at += n + 1) {
		size_t same = 0;

		for (n = 0; at + n < s.n && gpw_is_letter(s.p[at + n]); n++)
			same += n < word.n && gpw_lower(s.p[at + n]) == word.p[n];
		if (same == word.n &&
		    (n == word.n || (n == word.n + 1 && gpw_lower(s.p[at + word.n]) == 's')))
			return true;
	}
	return false;
}

bool gpw_span_has_word(struct gpw_span s, const char *words, struct gpw_span unless_in)
{
	struct gpw_span rest = gpw_span_of(words);

	for (struct gpw_span word; gpw_span_next_word(&rest, &word);)
		if (has_whole(s, word) && !has_whole(unless_in, word))
			return true;
	return false;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/json_scan.h"

#include <inttypes.h>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "base/array.h"

enum expecting {
	VALUE, /* a document */
	FIRST_OR_CLOSE,
	COLON,
	COMMA_OR_CLOSE,
};

#define COLD __attribute__((cold, noinline))
#define INLINE static inline __attribute__((always_inline))

COLD static int fail_syntax(const struct gpw_json_scanner *s, const char *what,
			    struct gpw_error *err)
{
	return gpw_fail(err, GPW_E_DAMAGED, s->in->name, s->in->line + 1,
			"not valid JSON at byte %" PRIu64 ": %s; fix the file, or write it again",
			gpw_input_offset(s->in), what);
}

COLD static int fail_cut(struct gpw_json_scanner *s, struct gpw_error *err)
{
	s->cut = true;
	return gpw_fail(err, GPW_E_DAMAGED, s->in->name, s->in->line + 1,
			"the JSON is cut short at byte %" PRIu64 "; copy or write the file again",
			s->in->base + s->in->end);
}

COLD static int fail_long(const struct gpw_json_scanner *s, struct gpw_error *err)
{
	return gpw_fail(err, GPW_E_LIMIT, s->in->name, s->in->line + 1,
			"a JSON string or number is longer than the limit of 16 MiB; check that "
			"this is the right file");
}

/* Every byte comes through here, those of white space and of skipped values too. */
static int read_on(const struct gpw_json_scanner *s, size_t count, struct gpw_error *err)
{
	if (s->last_offset && gpw_input_offset(s->in) > s->last_offset)
		return gpw_fail(err, GPW_E_LIMIT, s->in->name, s->in->line + 1,
				"the JSON document is longer than the limit of 1 GiB; check that "
				"this is the right file");
	return gpw_input_want(s->in, count, err);
}

/* True if the input then stands at something else; false if it has to be read on. */
INLINE bool skip_held_space(struct gpw_input *in)
{
	size_t at = in->at;

	for (; at < in->end; at++) {
		char c = in->bytes[at];

		if (c == ' ')
			continue;
		if (c > ' ' || (c != '\n' && c != '\r' && c != '\t'))
			break;
		in->line += c == '\n';
	}
	in->at = at;
	return at < in->end;
}

COLD static int skip_more_space(const struct gpw_json_scanner *s, struct gpw_error *err)
{
	int rc;

	while ((rc = read_on(s, 1, err)) > 0 && !skip_held_space(s->in))
		;
	return rc;
}

/* 1: the input stands at something else. 0: it ended. */
INLINE int skip_space(const struct gpw_json_scanner *s, struct gpw_error *err)
{
	return skip_held_space(s->in) ? 1 : skip_more_space(s, err);
}

static bool hex4(struct gpw_span s, size_t at, uint32_t *code)
{
	*code = 0;
	for (size_t i = at; i < at + 4; i++) {
		char c = gpw_lower((char)(i < s.n ? s.p[i] : ' '));

		if (!gpw_is_digit(c) && (c < 'a' || c > 'f'))
			return false;
		*code = *code << 4 | (uint32_t)(gpw_is_digit(c) ? c - '0' : c - 'a' + 10);
	}
	return true;
}

/* Decodes the escape that s starts with. Returns its length, or 0 if it is not one. */
static size_t decode_escape(struct gpw_span s, uint32_t *code)
{
	static const char letters[] = "\"\\/bfnrt";
	const char *letter = memchr(letters, s.p[1], sizeof letters - 1);
	uint32_t low;

	if (letter) {
		*code = (unsigned char)"\"\\/\b\f\n\r\t"[letter - letters];
		return 2;
	}
	if (s.p[1] != 'u' || !hex4(s, 2, code))
		return 0;
	if (*code >> 10 == 0xd800 >> 10 && gpw_span_starts_nocase(gpw_span_from(s, 6), "\\u") &&
	    hex4(s, 8, &low) && low >> 10 == 0xdc00 >> 10) {
		*code = 0x10000 + ((*code & 0x3ff) << 10 | (low & 0x3ff));
		return 12;
	}
	/* Neither a lone surrogate nor a NUL can live in a C string of UTF-8. */
	if (!*code || *code >> 11 == 0xd800 >> 11)
		*code = 0xfffd;
	return 6;
}

static int unescape(struct gpw_json_scanner *s, struct gpw_error *err)
{
	struct gpw_span rest = s->text;

	gpw_buffer_cut(&s->unescaped, 0);
	for (const char *slash; (slash = memchr(rest.p, '\\', rest.n));) {
		size_t plain = (size_t)(slash - rest.p);
		uint32_t code;
		size_t n = decode_escape(gpw_span_from(rest, plain), &code);
		char bytes[4];

		if (!n)
			return fail_syntax(s, "a string has a bad escape", err);
		gpw_buffer_add(&s->unescaped, (struct gpw_span){ rest.p, plain });
		for (size_t i = 0, count = gpw_utf8_encode(code, bytes); i < count; i++)
			gpw_buffer_putc(&s->unescaped, bytes[i]);
		rest = gpw_span_from(rest, plain + n);
	}
	gpw_buffer_add(&s->unescaped, rest);
	s->text = gpw_buffer_span(&s->unescaped);
	return s->unescaped.failed ? gpw_fail_memory(err) : 0;
}

/* The first quote, backslash or control character from `at` on, or s.n. */
INLINE size_t find_special(struct gpw_span s, size_t at)
{
#if defined(__SSE2__)
	for (; at + 16 <= s.n; at += 16) {
		__m128i bytes = _mm_loadu_si128((const void *)(s.p + at));
		int found = _mm_movemask_epi8(
			_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')) |
			_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')) |
			_mm_cmpeq_epi8(bytes, _mm_min_epu8(bytes, _mm_set1_epi8(' ' - 1))));

		if (found)
			return at + (size_t)__builtin_ctz((unsigned)found);
	}
#endif
	/* A borrow can flag a plain byte, but only after a special one. */
	for (const uint64_t ones = 0x0101010101010101U; at + 8 <= s.n; at += 8) {
		uint64_t word = gpw_load_word(s.p + at);
		uint64_t found = (((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones) |
				  (word - ones * ' ')) &
				 ~word & ones * 0x80;

		if (found)
			return at + (size_t)__builtin_ctzll(found) / 8;
	}
	while (at < s.n && s.p[at] != '"' && s.p[at] != '\\' && (unsigned char)s.p[at] >= ' ')
		at++;
	return at;
}

/* For a string that has escapes, or is not all held. */
COLD static int scan_hard_string(struct gpw_json_scanner *s, struct gpw_error *err)
{
	struct gpw_input *in = s->in;
	bool escaped = false;

	for (size_t n = 1;;) {
		struct gpw_span held = gpw_input_held(in);

		n = find_special(held, n);
		if (n < held.n && held.p[n] == '"') {
			s->text = (struct gpw_span){ held.p + 1, n - 1 };
			if (escaped && !s->skipping && unescape(s, err) < 0)
				return -1;
			in->at += n + 1;
			return 1;
		}
		if (n < held.n && (held.p[n] == '\n' || !held.p[n]))
			return fail_syntax(s, "a string is not closed", err);
		if (n + 1 < held.n) {
			escaped |= held.p[n] == '\\';
			n += held.p[n] == '\\' ? 2 : 1;
			continue;
		}
		if (n > GPW_MAX_LINE_BYTES)
			return fail_long(s, err);

		int rc = read_on(s, held.n + 1, err);

		if (rc <= 0)
			return rc < 0 ? -1 : fail_cut(s, err);
	}
}

INLINE int scan_string(struct gpw_json_scanner *s, struct gpw_error *err)
{
	struct gpw_span held = gpw_input_held(s->in);
	size_t n = find_special(held, 1);

	if (n >= held.n || held.p[n] != '"')
		return scan_hard_string(s, err);
	s->text = (struct gpw_span){ held.p + 1, n - 1 };
	s->in->at += n + 1;
	return 1;
}

static size_t skip_digits(struct gpw_span s, size_t at)
{
	while (at < s.n && gpw_is_digit(s.p[at]))
		at++;
	return at;
}

static bool is_number(struct gpw_span s)
{
	size_t from = s.n && s.p[0] == '-';
	size_t at = skip_digits(s, from);

	if (at == from)
		return gpw_span_is(s, "NaN") || gpw_span_is(gpw_span_from(s, from), "Infinity");
	if (at < s.n && s.p[at] == '.') {
		from = at + 1;
		at = skip_digits(s, from);
	}
	if (at > from && at + 1 < s.n && gpw_lower(s.p[at]) == 'e') {
		from = at + 1 + (s.p[at + 1] == '+' || s.p[at + 1] == '-');
		at = skip_digits(s, from);
	}
	return at > from && at == s.n;
}

static bool is_word_byte(char c)
{
	return gpw_is_digit(c) || c == '.' || gpw_is_letter(c) || c == '-' || c == '+';
}

GPW_NOINLINE static int scan_any_word(struct gpw_json_scanner *s, struct gpw_error *err)
{
	struct gpw_input *in = s->in;
	size_t n = 0;

	for (;;) {
		struct gpw_span held = gpw_input_held(in);

		while (n < held.n && is_word_byte(held.p[n]))
			n++;
		if (n < held.n)
			break;
		if (n > GPW_MAX_LINE_BYTES)
			return fail_long(s, err);

		int rc = read_on(s, n + 1, err);

		/* 75 at the very end may have been 750. */
		if (rc < 0 || (!rc && s->depth))
			return rc < 0 ? -1 : fail_cut(s, err);
		if (!rc)
			break;
	}
	s->text = (struct gpw_span){ in->bytes + in->at, n };
	if (is_number(s->text))
		s->token = GPW_JSON_NUMBER;
	else if (gpw_span_is(s->text, "true"))
		s->token = GPW_JSON_TRUE;
	else if (gpw_span_is(s->text, "false"))
		s->token = GPW_JSON_FALSE;
	else if (gpw_span_is(s->text, "null"))
		s->token = GPW_JSON_NULL;
	else
		return fail_syntax(s, "a value was expected", err);
	in->at += n;
	return 1;
}

/* Most words are whole numbers. */
INLINE int scan_word(struct gpw_json_scanner *s, struct gpw_error *err)
{
	struct gpw_span held = gpw_input_held(s->in);
	size_t n = skip_digits(held, 0);

	if (!n || n == held.n || is_word_byte(held.p[n]))
		return scan_any_word(s, err);
	s->token = GPW_JSON_NUMBER;
	s->text = (struct gpw_span){ held.p, n };
	s->in->at += n;
	return 1;
}

INLINE int scan_value(struct gpw_json_scanner *s, char c, struct gpw_error *err)
{
	if (c != '{' && c != '[') {
		s->expecting = s->depth ? COMMA_OR_CLOSE : VALUE;
		s->token = GPW_JSON_STRING;
		return c == '"' ? scan_string(s, err) : scan_word(s, err);
	}
	if (s->depth == GPW_MAX_JSON_DEPTH)
		return gpw_fail(err, GPW_E_LIMIT, s->in->name, s->line,
				"the JSON is nested deeper than the limit of %d; check that this "
				"is the right file",
				GPW_MAX_JSON_DEPTH);
	s->in_object[++s->depth] = c == '{';
	s->token = c == '{' ? GPW_JSON_OBJECT : GPW_JSON_ARRAY;
	s->expecting = FIRST_OR_CLOSE;
	s->in->at++;
	return 1;
}

INLINE int scan_key(struct gpw_json_scanner *s, char c, struct gpw_error *err)
{
	if (c != '"')
		return fail_syntax(s, "a key in double quotes was expected", err);
	s->token = GPW_JSON_KEY;
	s->expecting = COLON;
	return scan_string(s, err);
}

/* Moves to where a token must start, and notes the place. Returns as gpw_json_next(). */
INLINE int reach_token(struct gpw_json_scanner *s, char *c, struct gpw_error *err)
{
	struct gpw_input *in = s->in;
	int rc = skip_space(s, err);

	if (rc <= 0) {
		s->token = GPW_JSON_END;
		return !rc && s->depth ? fail_cut(s, err) : rc;
	}
	*c = in->bytes[in->at];
	s->offset = gpw_input_offset(in);
	s->line = in->line + 1;
	return 1;
}

int gpw_json_next(struct gpw_json_scanner *s, struct gpw_error *err)
{
	bool in_object = s->in_object[s->depth];
	bool is_key = false;
	char c = 0;
	int rc = reach_token(s, &c, err);

	if (rc <= 0)
		return rc;
	if (s->expecting == COLON) {
		if (c != ':')
			return fail_syntax(s, "a colon was expected", err);
	} else if (s->expecting != VALUE && c == (in_object ? '}' : ']')) {
		s->in->at++;
		s->token = GPW_JSON_CLOSE;
		s->expecting = --s->depth ? COMMA_OR_CLOSE : VALUE;
		return 1;
	} else if (s->expecting == COMMA_OR_CLOSE && c != ',') {
		return fail_syntax(s, "a comma or a closing bracket was expected", err);
	} else {
		is_key = in_object;
	}
	if (s->expecting == COLON || s->expecting == COMMA_OR_CLOSE) {
		s->in->at++;
		if (reach_token(s, &c, err) <= 0)
			return -1;
	}
	return is_key ? scan_key(s, c, err) : scan_value(s, c, err);
}

int gpw_json_skip(struct gpw_json_scanner *s, struct gpw_error *err)
{
	int rc = 0;

	if (s->token != GPW_JSON_OBJECT && s->token != GPW_JSON_ARRAY)
		return 0;
	s->skipping = true;
	for (size_t depth = s->depth; rc >= 0 && s->depth >= depth;)
		rc = gpw_json_next(s, err);
	s->skipping = false;
	return GPW_MIN(rc, 0);
}

int gpw_json_expect_end(struct gpw_json_scanner *s, struct gpw_error *err)
{
	int rc = skip_space(s, err);

	if (rc > 0 && s->in->bytes[s->in->at] == '{')
		return gpw_fail(err, GPW_E_DAMAGED, s->in->name, s->in->line + 1,
				"a second JSON object starts here, as when each run appends its "
				"own; keep only this run's, or give each a file");
	return rc > 0 ? fail_syntax(s, "more text follows the document", err) : rc;
}

void gpw_json_scanner_free(struct gpw_json_scanner *s)
{
	gpw_buffer_free(&s->unescaped);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/json_splice.h"

#include "base/names.h"

/* Offsets into the document. */
struct member {
	size_t key, key_end, value, value_end;
};

struct splicer {
	struct gpw_buffer *out;
	struct gpw_span document;
	const struct gpw_splice *splice;
	struct gpw_json_scanner scanner;
	struct gpw_buffer key;
	struct gpw_names placed; /* keys of splice->members that were replaced where they stood */

	/* The document's own spacing: before the first key, between members, after a key. */
	struct gpw_span lead, comma, colon;
	size_t seen, written;
	size_t done; /* where the last member, or the opening brace, ends */
};

static struct gpw_span slice(const struct splicer *s, size_t from, size_t to)
{
	return (struct gpw_span){ s->document.p + from, to - from };
}

static bool is_line_end(char c)
{
	return c == '\r' || c == '\n';
}

/*
 * The last line end before a member and the blanks after it, without the comma that some styles put
 * first on the line. Empty in a one-line document.
 */
static struct gpw_span indentation(const struct splicer *s)
{
	struct gpw_span space = s->comma.p ? s->comma : s->lead;
	size_t end = space.n;

	while (end && !is_line_end(space.p[end - 1]))
		end--;
	if (!end)
		return (struct gpw_span){ 0 };

	size_t start =
		end - (gpw_span_ends_nocase((struct gpw_span){ space.p, end }, "\r\n") ? 2 : 1);

	while (end < space.n && gpw_is_blank(space.p[end]))
		end++;
	return (struct gpw_span){ space.p + start, end - start };
}

static void put_value(struct splicer *s, const cJSON *value)
{
	struct gpw_span indent = indentation(s);
	struct gpw_buffer text = { 0 };

	gpw_json_print(&text, value, indent.n ? GPW_JSON_INDENTED : GPW_JSON_ONE_LINE);
	for (size_t i = 0; i < text.n; i++)
		gpw_buffer_add(s->out,
			       text.p[i] == '\n' ? indent : (struct gpw_span){ text.p + i, 1 });
	s->out->failed |= text.failed;
	gpw_buffer_free(&text);
}

static void copy_member(struct splicer *s, const struct member *m)
{
	struct gpw_span before = slice(s, s->done, m->key);
	const char *key = gpw_buffer_text(&s->key);

	*(s->seen++ ? &s->comma : &s->lead) = before;
	s->colon = slice(s, m->key_end, m->value);
	s->done = m->value_end;
	if (s->splice->drops(key, slice(s, m->value, m->value_end)))
		return;

	const cJSON *value = gpw_json_get(s->splice->members, key);

	gpw_buffer_add(s->out, s->written++ ? before : s->lead);
	gpw_buffer_add(s->out, slice(s, m->key, value ? m->value : m->value_end));
	if (value) {
		put_value(s, value);
		s->out->failed |= !gpw_names_intern(&s->placed, gpw_span_of(key));
	}
}

static void append_member(struct splicer *s, const cJSON *value)
{
	if (!s->written++) {
		gpw_buffer_add(s->out, s->lead);
	} else if (s->comma.p) {
		gpw_buffer_add(s->out, s->comma);
	} else {
		gpw_buffer_putc(s->out, ',');
		gpw_buffer_add(s->out,
			       s->lead.n ? s->lead : gpw_span_of(s->colon.n > 1 ? " " : ""));
	}
	gpw_json_quote(s->out, value->string);
	gpw_buffer_add(s->out, s->colon);
	put_value(s, value);
}

/* 1: a member. 0: the object closed. */
static int next_member(struct splicer *s, struct member *m, struct gpw_error *err)
{
	struct gpw_json_scanner *scanner = &s->scanner;

	if (gpw_json_next(scanner, err) < 0)
		return -1;
	if (scanner->token == GPW_JSON_CLOSE)
		return 0;
	gpw_buffer_set(&s->key, scanner->text);
	m->key = scanner->offset;
	m->key_end = gpw_input_offset(scanner->in);
	if (gpw_json_next(scanner, err) < 0)
		return -1;
	m->value = scanner->offset;
	if (gpw_json_skip(scanner, err) < 0)
		return -1;
	m->value_end = gpw_input_offset(scanner->in);
	return 1;
}

static int run(struct splicer *s, struct gpw_error *err)
{
	const struct gpw_input *in = s->scanner.in;
	struct member m;
	int rc;

	if (in->compression || in->encoding)
		return gpw_fail(err, GPW_E_FORMAT, in->name, 0,
				"a %s file cannot be patched in place; save it as plain UTF-8",
				in->compression ? in->compression : in->encoding);
	if (gpw_json_next(&s->scanner, err) < 0)
		return -1;
	if (s->scanner.token != GPW_JSON_OBJECT)
		return gpw_fail(err, GPW_E_FORMAT, in->name, s->scanner.line,
				"this is not a JSON object; give a file that holds one");
	s->done = gpw_input_offset(in);
	gpw_buffer_add(s->out, slice(s, 0, s->done));
	while ((rc = next_member(s, &m, err)) > 0)
		copy_member(s, &m);
	if (rc < 0 || gpw_json_expect_end(&s->scanner, err) < 0)
		return -1;
	gpw_json_each (value, s->splice->members)
		if (gpw_names_find(&s->placed, gpw_span_of(value->string)) == GPW_NO_NAME)
			append_member(s, value);
	gpw_buffer_add(s->out, slice(s, s->done, s->document.n));
	return s->out->failed || s->key.failed ? gpw_fail_memory(err) : 0;
}

int gpw_json_splice(struct gpw_buffer *out, struct gpw_span document, const char *name,
		    const struct gpw_splice *splice, struct gpw_error *err)
{
	struct splicer s = {
		.out = out,
		.document = document,
		.splice = splice,
		.colon = gpw_span_of(": "),
	};

	if (gpw_input_open_memory(&s.scanner.in, document, name, err) < 0)
		return -1;

	int rc = run(&s, err);

	gpw_input_close(s.scanner.in);
	gpw_json_scanner_free(&s.scanner);
	gpw_buffer_free(&s.key);
	gpw_names_free(&s.placed);
	return rc;
}

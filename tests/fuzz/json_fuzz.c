/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The scanner against itself and against cJSON, the printer, and the splicer. */
#include "support.h"

#include <inttypes.h>

#include "io/json_splice.h"

/* Tells every token and how the input ended, and closes it. */
static struct gpw_buffer scan(struct gpw_input *in, struct gpw_span bytes)
{
	struct gpw_json_scanner s = { .in = in };
	struct gpw_buffer told = { 0 };
	struct gpw_error err = { 0 };
	uint64_t line = 1;
	size_t counted = 0;
	int rc;

	while ((rc = gpw_json_next(&s, &err)) > 0) {
		require(s.offset < gpw_input_offset(in) && gpw_input_offset(in) <= bytes.n);
		for (; counted < s.offset; counted++)
			line += bytes.p[counted] == '\n';
		require(s.line == line);
		gpw_buffer_printf(&told, "\n%d %zu %" PRIu64 " ", s.token, s.depth, s.offset);
		if (s.token == GPW_JSON_KEY || s.token == GPW_JSON_STRING ||
		    s.token == GPW_JSON_NUMBER)
			gpw_buffer_add(&told, s.text);
	}
	if (rc < 0) {
		check_error(&err);
		gpw_buffer_printf(&told, "\n%" PRIu64 ": %s", err.line, err.text);
	}
	gpw_json_scanner_free(&s);
	gpw_input_close(in);
	return told;
}

static void check_scanner(struct gpw_span bytes)
{
	struct gpw_input *in;
	struct gpw_error err;

	require(gpw_input_open_memory(&in, bytes, "input", &err) == 0);

	struct gpw_buffer at_once = scan(in, bytes);

	require(open_trickle(&in, bytes, &err) == 0);

	struct gpw_buffer in_pieces = scan(in, bytes);

	require_same_text(&at_once, &in_pieces);
	gpw_buffer_free(&at_once);
	gpw_buffer_free(&in_pieces);
}

/* NULL if the text is not one document. */
static cJSON *parse(struct gpw_span text, size_t max_items, struct gpw_error *err)
{
	struct gpw_input *in;
	cJSON *root = NULL;

	if (gpw_input_open_memory(&in, text, "input", err) < 0 ||
	    gpw_json_read_all(&root, in, max_items, err) < 0)
		check_error(err);
	gpw_input_close(in);
	return root;
}

static struct gpw_buffer print(const cJSON *node, enum gpw_json_style style)
{
	struct gpw_buffer text = { 0 };

	gpw_json_print(&text, node, style);
	require(!text.failed);
	return text;
}

static void require_same_value(const cJSON *a, const cJSON *b)
{
	struct gpw_buffer first = print(a, GPW_JSON_ONE_LINE);
	struct gpw_buffer second = print(b, GPW_JSON_ONE_LINE);

	require_same_text(&first, &second);
	gpw_buffer_free(&first);
	gpw_buffer_free(&second);
}

static void check_against_cjson(const cJSON *ours, const cJSON *theirs)
{
	for (; ours && theirs; ours = ours->next, theirs = theirs->next) {
		require_same(gpw_span_of(ours->string), gpw_span_of(theirs->string));
		if (cJSON_IsNumber(theirs)) {
			require(cJSON_IsRaw(ours) &&
				strtod(gpw_json_scalar(ours), NULL) == theirs->valuedouble);
			continue;
		}
		require(ours->type == theirs->type);
		require_same(gpw_span_of(ours->valuestring), gpw_span_of(theirs->valuestring));
		check_against_cjson(ours->child, theirs->child);
	}
	require(!ours && !theirs);
}

/* cJSON has no NaN or Infinity, no lone surrogate or NUL, and no number of 64 characters. */
static bool is_beyond_cjson(struct gpw_span text)
{
	size_t run = 0;

	for (size_t i = 0; i < text.n && run < 64; i++)
		run = strchr("0123456789+-.eE", text.p[i]) ? run + 1 : 0;
	return run == 64 || gpw_span_holds_nocase(text, "NaN") ||
	       gpw_span_holds_nocase(text, "Infinity") || gpw_span_holds_nocase(text, "\\ud") ||
	       gpw_span_holds_nocase(text, "\\u0000");
}

/* cJSON takes some text that is no JSON, but what it prints must be read. */
static void check_with_cjson(struct gpw_span bytes, const cJSON *ours)
{
	struct gpw_buffer text = { 0 };
	struct gpw_error err = { 0 };

	gpw_buffer_add(&text, bytes);

	cJSON *theirs = cJSON_ParseWithOpts(gpw_buffer_text(&text), NULL, true);

	if (ours && (theirs ? !gpw_span_holds_nocase(bytes, "\\u0000") : !is_beyond_cjson(bytes)))
		check_against_cjson(ours, theirs);
	if (theirs) {
		char *printed = cJSON_Print(theirs);
		cJSON *again = parse(gpw_span_of(printed), GPW_JSON_WHOLE, &err);

		require(again || err.status == GPW_E_LIMIT);
		cJSON_Delete(again);
		cJSON_free(printed);
	}
	cJSON_Delete(theirs);
	gpw_buffer_free(&text);
}

static bool is_utf8(struct gpw_span text)
{
	uint32_t code;

	for (size_t n; text.n && (n = gpw_utf8_decode(text, &code));)
		text = gpw_span_from(text, n);
	return !text.n;
}

static void check_printer(const cJSON *root)
{
	struct gpw_buffer text = print(root, GPW_JSON_INDENTED);
	struct gpw_error err = { 0 };
	cJSON *again = parse(gpw_buffer_span(&text), GPW_JSON_WHOLE, &err);

	for (size_t i = 0; i < text.n; i++)
		require(text.p[i] == '\n' || (text.p[i] >= ' ' && (unsigned char)text.p[i] < 0x80));
	require(again);

	char *before = cJSON_PrintUnformatted(root);
	char *after = cJSON_PrintUnformatted(again);

	/* Other bytes are replaced. */
	if (is_utf8(gpw_span_of(before)))
		require_same(gpw_span_of(before), gpw_span_of(after));
	cJSON_free(before);
	cJSON_free(after);
	cJSON_Delete(again);
	gpw_buffer_free(&text);
}

static bool drops_old(const char *key, struct gpw_span value)
{
	(void)value;
	return strncmp(key, "old", 3) == 0;
}

/* The very bytes of each member that is not the splice's to change. */
static struct gpw_buffer other_members(struct gpw_span document, const cJSON *members)
{
	struct gpw_json_scanner s = { 0 };
	struct gpw_buffer others = { 0 };
	struct gpw_buffer key = { 0 };
	struct gpw_error err;

	require(gpw_input_open_memory(&s.in, document, "input", &err) == 0);
	require(gpw_json_next(&s, &err) > 0);
	gpw_buffer_add(&others, (struct gpw_span){ document.p, s.offset });
	while (gpw_json_next(&s, &err) > 0 && s.token == GPW_JSON_KEY) {
		struct gpw_span member = gpw_span_from(document, s.offset);

		gpw_buffer_set(&key, s.text);
		require(gpw_json_next(&s, &err) > 0 && gpw_json_skip(&s, &err) == 0);
		member.n -= document.n - gpw_input_offset(s.in);
		if (!drops_old(key.p, member) && !gpw_json_get(members, key.p))
			gpw_buffer_add(&others, member);
	}
	gpw_buffer_add(&others, gpw_span_from(document, s.offset));
	gpw_buffer_free(&key);
	gpw_json_scanner_free(&s);
	gpw_input_close(s.in);
	return others;
}

static void check_spliced(struct gpw_span before, struct gpw_span after, const cJSON *members)
{
	struct gpw_error err = { 0 };
	cJSON *root = parse(after, GPW_JSON_WHOLE, &err);

	require(root);
	gpw_json_each (member, members)
		require(gpw_json_get(root, member->string));
	gpw_json_each (member, root) {
		const cJSON *wanted = gpw_json_get(members, member->string);

		if (wanted)
			require_same_value(member, wanted);
		else
			require(!drops_old(member->string, after));
	}

	struct gpw_buffer others_before = other_members(before, members);
	struct gpw_buffer others_after = other_members(after, members);

	require_same_text(&others_before, &others_after);
	gpw_buffer_free(&others_before);
	gpw_buffer_free(&others_after);
	cJSON_Delete(root);
}

static void check_splicer(struct gpw_span bytes, const cJSON *root)
{
	struct gpw_error err = { 0 };
	cJSON *members = parse(gpw_span_of("{\"w\": [1, {\"x\": 2}], \"old_w\": 3, \"\\\"\": {}}"),
			       GPW_JSON_WHOLE, &err);
	struct gpw_splice splice = { members, drops_old };
	struct gpw_buffer out = { 0 };
	int rc = gpw_json_splice(&out, bytes, "input", &splice, &err);

	if (rc < 0)
		check_error(&err);
	if (root)
		require((rc == 0) == cJSON_IsObject(root));
	if (root && rc == 0)
		check_spliced(bytes, gpw_buffer_span(&out), members);
	gpw_buffer_free(&out);
	cJSON_Delete(members);
}

void fuzz(struct gpw_span bytes)
{
	struct gpw_error err = { 0 };

	if (!is_plain(bytes))
		return;
	check_scanner(bytes);

	cJSON *root = parse(bytes, GPW_JSON_WHOLE, &err);
	cJSON *skimmed = parse(bytes, 1, &err);

	require(skimmed || !root);
	check_with_cjson(bytes, root);
	if (root)
		check_printer(root);
	check_splicer(bytes, root);
	cJSON_Delete(root);
	cJSON_Delete(skimmed);
}

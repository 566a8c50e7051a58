/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "support.h"

#include "base/array.h"
#include "io/json_splice.h"

/* NULL and an error if the text is not one document. */
static cJSON *parse(struct gpw_span text, struct gpw_error *err)
{
	struct gpw_input *in;
	cJSON *root = NULL;

	assert_done(gpw_input_open_memory(&in, text, "test", err), *err);

	int rc = gpw_json_read_all(&root, in, GPW_JSON_WHOLE, err);

	gpw_input_close(in);
	return rc < 0 ? NULL : root;
}

static cJSON *parsed(const char *text)
{
	struct gpw_error err;
	cJSON *root = parse(gpw_span_of(text), &err);

	assert_done(root ? 0 : -1, err);
	return root;
}

static void assert_prints(cJSON *root, enum gpw_json_style style, const char *want)
{
	struct gpw_buffer out = { 0 };

	gpw_json_print(&out, root, style);
	assert_string_equal(gpw_buffer_text(&out), want);
	gpw_buffer_free(&out);
	cJSON_Delete(root);
}

static void scanner_gives_tokens_with_their_places(void **state)
{
	static const struct {
		enum gpw_token token;
		const char *text;
		uint64_t offset, line;
	} want[] = {
		{ GPW_JSON_OBJECT, NULL, 0, 1 }, { GPW_JSON_KEY, "a\n", 1, 1 },
		{ GPW_JSON_ARRAY, NULL, 8, 2 },	 { GPW_JSON_NUMBER, "-1.5e3", 9, 2 },
		{ GPW_JSON_NULL, NULL, 16, 2 },	 { GPW_JSON_CLOSE, NULL, 20, 2 },
		{ GPW_JSON_CLOSE, NULL, 21, 2 }, { GPW_JSON_STRING, "\U0001F600", 23, 3 },
	};
	const char *text = "{\"a\\n\":\n[-1.5e3,null]}\n\"\\ud83d\\ude00\"";
	struct gpw_json_scanner s = { 0 };
	struct gpw_error err;

	(void)state;
	assert_done(gpw_input_open_memory(&s.in, gpw_span_of(text), "test", &err), err);
	for (size_t i = 0; i < GPW_COUNT(want); i++) {
		assert_int_equal(gpw_json_next(&s, &err), 1);
		assert_int_equal(s.token, want[i].token);
		assert_int_equal(s.offset, want[i].offset);
		assert_int_equal(s.line, want[i].line);
		if (want[i].text)
			assert_span(s.text, want[i].text);
	}
	assert_int_equal(gpw_json_next(&s, &err), 0);
	gpw_input_close(s.in);
	gpw_json_scanner_free(&s);
}

static void refuses_bad_syntax(void **state)
{
	static const char *const texts[] = {
		"[1,]", "[1 2]", "{\"a\" 1}", "{a: 1}",	     "[1}",	  "[1.]", "[1e]",
		"[+1]", "[tru]", "[\"\\x\"]", "[\"\\u12\"]", "[\"a\n\"]", "{} x", "{\"a\":}",
	};
	struct gpw_error err;

	(void)state;
	for (size_t i = 0; i < GPW_COUNT(texts); i++) {
		assert_null(parse(gpw_span_of(texts[i]), &err));
		assert_int_equal(err.status, GPW_E_DAMAGED);
	}
}

static void no_part_of_a_document_passes_for_the_whole(void **state)
{
	const char *text = "{\"a\": [750, true, \"x\\\"y\"], \"b\": {\"c\": 1e5}}";
	struct gpw_error err;

	(void)state;
	for (size_t n = 0; n < strlen(text); n++)
		assert_null(parse((struct gpw_span){ text, n }, &err));
	assert_prints(parsed(text), GPW_JSON_ONE_LINE, text);
}

static void reads_values_as_python_does(void **state)
{
	cJSON *root = parsed("{\"ns\": 1790000000123456789, \"t\": 1790000000.123456789,\n"
			     "\"n\": 1, \"N\": 2, \"n\": 100.0, \"x\": {\"y\": 0.5, \"z\": NaN}}");
	int64_t whole = 0;

	(void)state;
	assert_true(gpw_json_integer(gpw_json_get(root, "ns"), &whole));
	assert_int_equal(whole, 1790000000123456789);
	assert_true(gpw_json_instant(gpw_json_get(root, "t"), &whole));
	assert_int_equal(whole, 1790000000123456789);
	assert_true(gpw_json_integer(gpw_json_get(root, "n"), &whole));
	assert_int_equal(whole, 100);
	assert_false(gpw_json_integer(gpw_json_path(root, "x.y"), &whole));
	assert_near(gpw_json_number(gpw_json_path(root, "x.y")), 0.5, 0);
	assert_true(isnan(gpw_json_number(gpw_json_path(root, "x.z"))));
	assert_null(gpw_json_path(root, "ns.absent"));
	assert_int_equal(gpw_json_line(gpw_json_get(root, "x")), 2);
	cJSON_Delete(root);
}

static void prints_as_python_does(void **state)
{
	struct gpw_json_writer w = { 0 };

	(void)state;
	gpw_json_open_object(&w, NULL);
	gpw_json_put_string(&w, "text", "\u00e9\"\\\n\xff\U0001F600{,:");
	gpw_json_open_array(&w, "numbers");
	gpw_json_put_double(&w, NULL, 3);
	gpw_json_put_double(&w, NULL, NAN);
	gpw_json_put_int(&w, NULL, INT64_MIN);
	gpw_json_put_seconds(&w, NULL, 1500000000);
	gpw_json_close(&w);
	gpw_json_open_object(&w, "empty");
	assert_prints(
		gpw_json_finish(&w), GPW_JSON_INDENTED,
		"{\n  \"text\": \"\\u00e9\\\"\\\\\\n\\ufffd\\ud83d\\ude00{,:\",\n"
		"  \"numbers\": [\n    3.0,\n    null,\n    -9223372036854775808,\n    1.5\n  ],\n"
		"  \"empty\": {}\n}");
}

static bool drops_old(const char *key, struct gpw_span value)
{
	(void)value;
	return strcmp(key, "old") == 0;
}

/* want is NULL for a document that must be refused. */
static void assert_splices(const char *document, const char *want)
{
	cJSON *members = parsed("{\"w\": [1]}");
	struct gpw_splice splice = { members, drops_old };
	struct gpw_buffer out = { 0 };
	struct gpw_error err;
	int rc = gpw_json_splice(&out, gpw_span_of(document), "test", &splice, &err);

	assert_int_equal(rc, want ? 0 : -1);
	if (want)
		assert_string_equal(gpw_buffer_text(&out), want);
	gpw_buffer_free(&out);
	cJSON_Delete(members);
}

static void splice_changes_only_its_own_keys(void **state)
{
	(void)state;
	assert_splices("{}", "{\"w\": [1]}");
	assert_splices("{\"old\": 1}", "{\"w\": [1]}");
	assert_splices("{\"a\":1.10,\"old\":{}} ", "{\"a\":1.10,\"w\":[1]} ");
	assert_splices("{\"old\": 1, \"w\": 0, \"a\": {\"old\": NaN}}",
		       "{\"w\": [1], \"a\": {\"old\": NaN}}");
	assert_splices(
		"\xef\xbb\xbf{\r\n\t\"a\": \"\\u00e9\"\r\n}\r\n",
		"\xef\xbb\xbf{\r\n\t\"a\": \"\\u00e9\",\r\n\t\"w\": [\r\n\t  1\r\n\t]\r\n}\r\n");
	assert_splices("{ \"a\": 1\n, \"w\": 0\n}", "{ \"a\": 1\n, \"w\": [\n  1\n]\n}");
	assert_splices("{\"a\": 1,\n\n \"w\": 0}", "{\"a\": 1,\n\n \"w\": [\n   1\n ]}");
	assert_splices("[]", NULL);
	assert_splices("{\"a\": 1", NULL);
	assert_splices("{} {}", NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(scanner_gives_tokens_with_their_places),
		cmocka_unit_test(refuses_bad_syntax),
		cmocka_unit_test(no_part_of_a_document_passes_for_the_whole),
		cmocka_unit_test(reads_values_as_python_does),
		cmocka_unit_test(prints_as_python_does),
		cmocka_unit_test(splice_changes_only_its_own_keys),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

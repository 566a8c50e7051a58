/* SPDX-License-Identifier: GPL-3.0-or-later */
#include <math.h>

#include "base/array.h"
#include "base/number.h"
#include "io/json.h"

/* Takes over the node, which is NULL if memory ran out. */
static bool put(struct gpw_json_writer *w, const char *key, cJSON *node)
{
	if (w->failed || !node)
		w->failed = true;
	else if (!w->depth)
		w->root = node;
	else if (key)
		w->failed = !cJSON_AddItemToObject(w->open[w->depth - 1], key, node);
	else
		w->failed = !cJSON_AddItemToArray(w->open[w->depth - 1], node);
	if (w->failed)
		cJSON_Delete(node);
	return !w->failed;
}

static void open_container(struct gpw_json_writer *w, const char *key, cJSON *node)
{
	w->failed |= w->depth == GPW_COUNT(w->open);
	if (put(w, key, node))
		w->open[w->depth++] = node;
}

void gpw_json_open_object(struct gpw_json_writer *w, const char *key)
{
	open_container(w, key, cJSON_CreateObject());
}

void gpw_json_open_array(struct gpw_json_writer *w, const char *key)
{
	open_container(w, key, cJSON_CreateArray());
}

void gpw_json_close(struct gpw_json_writer *w)
{
	if (!w->failed)
		w->depth--;
}

void gpw_json_put_null(struct gpw_json_writer *w, const char *key)
{
	put(w, key, cJSON_CreateNull());
}

void gpw_json_put_bool(struct gpw_json_writer *w, const char *key, bool value)
{
	put(w, key, cJSON_CreateBool(value));
}

void gpw_json_put_string(struct gpw_json_writer *w, const char *key, const char *text)
{
	put(w, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void gpw_json_put_copy(struct gpw_json_writer *w, const char *key, const cJSON *node)
{
	put(w, key, node ? cJSON_Duplicate(node, true) : cJSON_CreateNull());
}

/* A float keeps its ".0", so that Python reads it back as one. */
static void put_digits(struct gpw_json_writer *w, const char *key, struct gpw_buffer *digits,
		       bool is_float)
{
	if (is_float && !strpbrk(gpw_buffer_text(digits), ".e"))
		gpw_buffer_puts(digits, ".0");
	put(w, key, digits->failed ? NULL : cJSON_CreateRaw(digits->p));
	gpw_buffer_free(digits);
}

void gpw_json_put_double(struct gpw_json_writer *w, const char *key, double value)
{
	struct gpw_buffer digits = { 0 };

	if (!isfinite(value)) {
		gpw_json_put_null(w, key);
		return;
	}
	gpw_put_double(&digits, value);
	put_digits(w, key, &digits, true);
}

void gpw_json_put_int(struct gpw_json_writer *w, const char *key, int64_t value)
{
	struct gpw_buffer digits = { 0 };

	gpw_put_int(&digits, value);
	put_digits(w, key, &digits, false);
}

void gpw_json_put_count(struct gpw_json_writer *w, const char *key, uint64_t value)
{
	gpw_json_put_int(w, key, (int64_t)value);
}

void gpw_json_put_seconds(struct gpw_json_writer *w, const char *key, int64_t ns)
{
	struct gpw_buffer digits = { 0 };

	gpw_put_scaled(&digits, ns, 9);
	put_digits(w, key, &digits, true);
}

cJSON *gpw_json_finish(struct gpw_json_writer *w)
{
	cJSON *root = w->root;

	if (w->failed) {
		cJSON_Delete(root);
		root = NULL;
	}
	*w = (struct gpw_json_writer){ 0 };
	return root;
}

/* Copies the string that `rest` starts with, in ASCII. Returns what follows it. */
static struct gpw_span copy_string(struct gpw_buffer *out, struct gpw_span rest)
{
	gpw_buffer_putc(out, '"');
	for (rest = gpw_span_from(rest, 1); rest.p[0] != '"';) {
		uint32_t code;
		size_t n = gpw_utf8_decode(rest, &code);

		if (n == 1) {
			n += code == '\\';
			gpw_buffer_add(out, (struct gpw_span){ rest.p, n });
		} else if (n == 4) {
			code -= 0x10000;
			gpw_buffer_printf(out, "\\u%04x\\u%04x", 0xd800 + (code >> 10),
					  0xdc00 + (code & 0x3ff));
		} else {
			gpw_buffer_printf(out, "\\u%04x", n ? code : 0xfffd);
		}
		rest = gpw_span_from(rest, n ? n : 1);
	}
	gpw_buffer_putc(out, '"');
	return gpw_span_from(rest, 1);
}

static void break_line(struct gpw_buffer *out, size_t depth, enum gpw_json_style style)
{
	if (style != GPW_JSON_INDENTED)
		return;
	gpw_buffer_putc(out, '\n');
	gpw_buffer_repeat(out, ' ', 2 * depth);
}

/* cJSON can indent only with tabs, so its bare text is spaced here. */
static void restyle(struct gpw_buffer *out, struct gpw_span rest, enum gpw_json_style style)
{
	size_t depth = 0;
	bool just_opened = false;

	while (rest.n) {
		char c = rest.p[0];
		bool closes = c == '}' || c == ']';

		depth -= closes;
		if (closes != just_opened)
			break_line(out, depth, style);
		just_opened = c == '{' || c == '[';
		depth += just_opened;
		if (c == '"') {
			rest = copy_string(out, rest);
			continue;
		}
		gpw_buffer_putc(out, c);
		if (c == ':' || (c == ',' && style == GPW_JSON_ONE_LINE))
			gpw_buffer_putc(out, ' ');
		else if (c == ',')
			break_line(out, depth, style);
		rest = gpw_span_from(rest, 1);
	}
}

void gpw_json_print(struct gpw_buffer *out, const cJSON *node, enum gpw_json_style style)
{
	char *bare = node ? cJSON_PrintUnformatted(node) : NULL;

	if (bare)
		restyle(out, gpw_span_of(bare), style);
	else
		out->failed = true;
	cJSON_free(bare);
}

void gpw_json_finish_to(struct gpw_buffer *out, struct gpw_json_writer *w,
			enum gpw_json_style style)
{
	cJSON *root = gpw_json_finish(w);

	gpw_json_print(out, root, style);
	cJSON_Delete(root);
}

void gpw_json_quote(struct gpw_buffer *out, const char *text)
{
	struct gpw_json_writer w = { 0 };

	gpw_json_put_string(&w, NULL, text);
	gpw_json_finish_to(out, &w, GPW_JSON_ONE_LINE);
}

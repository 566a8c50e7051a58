/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A tree as text, spaced and escaped as Python's json module does it. */
#include "io/json.h"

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

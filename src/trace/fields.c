/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "trace/fields.h"

#include <inttypes.h>

#include "base/number.h"

#define MOST_KEYS_IN_PATH 3

static bool keep(struct gpw_fields *f, struct gpw_span value)
{
	for (size_t i = 0; f->paths[i]; i++) {
		if (strcmp(f->paths[i], gpw_buffer_text(&f->path)) == 0) {
			gpw_buffer_set(&f->values[i], value);
			return !f->values[i].failed;
		}
	}
	return true;
}

static void begin(struct gpw_fields *f, const struct gpw_json_scanner *s, const char *const *paths)
{
	f->paths = paths;
	f->source = s->in->name;
	f->line = s->line;
	f->offset = s->offset;
	for (size_t i = 0; paths[i]; i++)
		gpw_buffer_cut(&f->values[i], 0);
}

int gpw_fields_read(struct gpw_fields *f, struct gpw_json_scanner *s, const char *const *paths,
		    struct gpw_error *err)
{
	size_t prefix_bytes[MOST_KEYS_IN_PATH] = { 0 };
	size_t top = s->depth;

	begin(f, s, paths);
	while (s->depth >= top) {
		size_t level = s->depth - top;

		if (gpw_json_next(s, err) < 0)
			return -1;
		if (s->token == GPW_JSON_KEY) {
			gpw_buffer_cut(&f->path, prefix_bytes[level]);
			gpw_buffer_add(&f->path, s->text);
		} else if (s->token == GPW_JSON_OBJECT && level + 1 < MOST_KEYS_IN_PATH) {
			gpw_buffer_putc(&f->path, '.');
			prefix_bytes[level + 1] = f->path.n;
		} else if (s->token == GPW_JSON_STRING || s->token == GPW_JSON_NUMBER) {
			if (!keep(f, s->text))
				return gpw_fail_memory(err);
		} else if (gpw_json_skip(s, err) < 0) {
			return -1;
		}
	}
	return f->path.failed ? gpw_fail_memory(err) : 0;
}

void gpw_fields_free(struct gpw_fields *f)
{
	for (size_t i = 0; i < GPW_MOST_FIELDS; i++)
		gpw_buffer_free(&f->values[i]);
	gpw_buffer_free(&f->path);
}

int gpw_fail_field(const struct gpw_fields *f, size_t which, struct gpw_error *err)
{
	return gpw_fail(err, GPW_E_DAMAGED, f->source, f->line,
			"the record at byte %" PRIu64
			" has no usable %s ('%.*s'); give the file as "
			"the profiler wrote it",
			f->offset, f->paths[which], GPW_QUOTE(gpw_field(f, which)));
}

int gpw_field_integer(const struct gpw_fields *f, size_t which, int64_t *out, struct gpw_error *err)
{
	return gpw_parse_int64(gpw_field(f, which), out) ? 0 : gpw_fail_field(f, which, err);
}

bool gpw_opens_json_object(struct gpw_span text)
{
	while (text.n && (gpw_is_blank(text.p[0]) || text.p[0] == '\n' || text.p[0] == '\r'))
		text = gpw_span_from(text, 1);
	return text.n && text.p[0] == '{' && !memchr(text.p, '\0', text.n);
}

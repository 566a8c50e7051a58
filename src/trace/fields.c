/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "trace/fields.h"

#include <inttypes.h>

#include "base/number.h"

static void begin(struct gpw_fields *f, const struct gpw_json_scanner *s, const char *const *paths)
{
	if (f->paths != paths)
		for (f->count = 0; paths[f->count]; f->count++)
			f->names[f->count] = gpw_span_of(paths[f->count]);
	f->paths = paths;
	f->source = s->in->name;
	f->line = s->line;
	f->offset = s->offset;
	for (size_t i = 0; i < f->count; i++)
		gpw_buffer_cut(&f->values[i], 0);
}

/* The fields still in question, a bit for each, and how much of their paths has been matched. */
struct match {
	unsigned fields;
	size_t bytes;
};

static struct match follow(const struct gpw_fields *f, struct match parent, struct gpw_span key)
{
	struct match child = { 0, parent.bytes + key.n + 1 };

	for (unsigned rest = parent.fields; rest; rest &= rest - 1) {
		struct gpw_span name = gpw_span_from(f->names[__builtin_ctz(rest)], parent.bytes);

		if ((name.n == key.n || (name.n > key.n && name.p[key.n] == '.')) &&
		    gpw_span_equal((struct gpw_span){ name.p, key.n }, key))
			child.fields |= rest & -rest;
	}
	return child;
}

/* Recurses no deeper than the longest path. */
static int read_members(struct gpw_fields *f, struct gpw_json_scanner *s, struct match parent,
			struct gpw_error *err)
{
	for (;;) {
		if (gpw_json_next(s, err) < 0)
			return -1;
		if (s->token != GPW_JSON_KEY)
			return 0;

		struct match child = follow(f, parent, s->text);
		size_t first = child.fields ? (size_t)__builtin_ctz(child.fields) : 0;
		bool is_field = child.fields && f->names[first].n < child.bytes;

		if (gpw_json_next(s, err) < 0)
			return -1;
		if (is_field && (s->token == GPW_JSON_STRING || s->token == GPW_JSON_NUMBER)) {
			gpw_buffer_set(&f->values[first], s->text);
			if (f->values[first].failed)
				return gpw_fail_memory(err);
		} else if (child.fields && !is_field && s->token == GPW_JSON_OBJECT) {
			if (read_members(f, s, child, err) < 0)
				return -1;
		} else if (gpw_json_skip(s, err) < 0) {
			return -1;
		}
	}
}

int gpw_fields_read(struct gpw_fields *f, struct gpw_json_scanner *s, const char *const *paths,
		    struct gpw_error *err)
{
	begin(f, s, paths);
	return read_members(f, s, (struct match){ (1U << f->count) - 1, 0 }, err);
}

void gpw_fields_free(struct gpw_fields *f)
{
	for (size_t i = 0; i < GPW_MOST_FIELDS; i++)
		gpw_buffer_free(&f->values[i]);
}

int gpw_fail_field(const struct gpw_fields *f, size_t which, struct gpw_error *err)
{
	return gpw_fail(err, GPW_E_DAMAGED, f->source, f->line,
			"the record at byte %" PRIu64
			" has no usable %s ('%.*s'); give the file as "
			"the profiler wrote it",
			f->offset, f->paths[which], GPW_QUOTE(gpw_fields_text(f, which)));
}

int gpw_field_integer(const struct gpw_fields *f, size_t which, int64_t *out, struct gpw_error *err)
{
	return gpw_parse_int64(gpw_fields_text(f, which), out) ? 0 : gpw_fail_field(f, which, err);
}

bool gpw_opens_json_object(struct gpw_span text)
{
	return gpw_span_starts_nocase(gpw_span_skip_space(text), "{") && !gpw_span_holds_nul(text);
}

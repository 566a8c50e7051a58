/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From the scanner's tokens to a tree. */
#include <limits.h>

#include "base/array.h"
#include "io/json.h"

/* A tree takes many times the bytes of its text, so what it keeps has limits of its own. */
#define MAX_NODES 3000000
#define MAX_TEXT_BYTES ((size_t)96 << 20)

struct reading {
	struct gpw_json_scanner *scanner;
	size_t max_items;
	size_t nodes, text_bytes;
	struct gpw_buffer key, text;
	struct {
		cJSON *node;
		size_t items;
	} open[GPW_MAX_JSON_DEPTH + 1];
};

static cJSON *node_for_token(struct reading *r)
{
	const struct gpw_json_scanner *s = r->scanner;

	switch (s->token) {
	case GPW_JSON_OBJECT:
		return cJSON_CreateObject();
	case GPW_JSON_ARRAY:
		return cJSON_CreateArray();
	case GPW_JSON_STRING:
	case GPW_JSON_NUMBER:
		gpw_buffer_set(&r->text, s->text);
		if (r->text.failed)
			return NULL;
		return s->token == GPW_JSON_STRING ? cJSON_CreateString(r->text.p)
						   : cJSON_CreateRaw(r->text.p);
	case GPW_JSON_NULL:
		return cJSON_CreateNull();
	default:
		return cJSON_CreateBool(s->token == GPW_JSON_TRUE);
	}
}

static bool attach(struct reading *r, cJSON *parent, cJSON *node)
{
	if (cJSON_IsArray(parent))
		return cJSON_AddItemToArray(parent, node);
	return !r->key.failed && cJSON_AddItemToObject(parent, gpw_buffer_text(&r->key), node);
}

/* Adds the value at the token under open[*depth], and opens it if it is a container. */
static int add_value(struct reading *r, size_t *depth, cJSON **root, struct gpw_error *err)
{
	cJSON *parent = r->open[*depth].node;

	if (cJSON_IsArray(parent) && r->open[*depth].items++ >= r->max_items)
		return gpw_json_skip(r->scanner, err);

	cJSON *node = node_for_token(r);

	if (!node || (parent && !attach(r, parent, node))) {
		cJSON_Delete(node);
		return gpw_fail_memory(err);
	}
	/* No node here is a cJSON number, which leaves valueint free. */
	node->valueint = (int)GPW_MIN(r->scanner->line, (uint64_t)INT_MAX);
	r->nodes++;
	r->text_bytes += gpw_span_of(node->string).n + gpw_span_of(node->valuestring).n;
	if (!parent)
		*root = node;
	if (cJSON_IsObject(node) || cJSON_IsArray(node)) {
		r->open[++*depth].node = node;
		r->open[*depth].items = 0;
	}
	return 0;
}

static int read_tree(struct reading *r, cJSON **root, struct gpw_error *err)
{
	struct gpw_json_scanner *s = r->scanner;

	for (size_t depth = 0;;) {
		if (s->token == GPW_JSON_KEY)
			gpw_buffer_set(&r->key, s->text);
		else if (s->token == GPW_JSON_CLOSE)
			depth--;
		else if (add_value(r, &depth, root, err) < 0)
			return -1;
		if (r->nodes > MAX_NODES || r->text_bytes > MAX_TEXT_BYTES)
			return gpw_fail(err, GPW_E_LIMIT, s->in->name, s->line,
					"the JSON document is past the limit of three million "
					"values, or of 96 MiB in them; check that this is the "
					"right file");
		if (!depth)
			return 0;
		if (gpw_json_next(s, err) < 0)
			return -1;
	}
}

int gpw_json_read(cJSON **out, struct gpw_json_scanner *s, size_t max_items, struct gpw_error *err)
{
	struct reading r = { .scanner = s, .max_items = max_items };
	uint64_t last_offset = s->last_offset;

	*out = NULL;
	if (!last_offset)
		s->last_offset = s->offset + GPW_MAX_DOCUMENT_BYTES;

	int rc = read_tree(&r, out, err);

	s->last_offset = last_offset;
	gpw_buffer_free(&r.key);
	gpw_buffer_free(&r.text);
	if (rc < 0) {
		cJSON_Delete(*out);
		*out = NULL;
	}
	return rc;
}

static int start_document(struct gpw_json_scanner *s, struct gpw_error *err)
{
	int rc = gpw_json_next(s, err);

	return rc ? rc
		  : gpw_fail(err, GPW_E_FORMAT, s->in->name, 0,
			     "the file is empty, where JSON was expected; write it again");
}

int gpw_json_read_each(struct gpw_input *in, size_t max_items,
		       int (*take)(void *context, const cJSON *root, struct gpw_error *),
		       void *context, struct gpw_error *err)
{
	struct gpw_json_scanner s = { .in = in, .last_offset = GPW_MAX_DOCUMENT_BYTES };
	int rc = start_document(&s, err);

	while (rc > 0) {
		cJSON *root;

		rc = gpw_json_read(&root, &s, max_items, err);
		if (rc >= 0)
			rc = take(context, root, err);
		cJSON_Delete(root);
		if (rc >= 0)
			rc = gpw_json_next(&s, err);
	}
	gpw_json_scanner_free(&s);
	return rc;
}

int gpw_json_read_all(cJSON **out, struct gpw_input *in, size_t max_items, struct gpw_error *err)
{
	struct gpw_json_scanner s = { .in = in, .last_offset = GPW_MAX_DOCUMENT_BYTES };
	int rc = start_document(&s, err);

	*out = NULL;
	if (rc >= 0)
		rc = gpw_json_read(out, &s, max_items, err);
	if (rc >= 0 && gpw_json_expect_end(&s, err) < 0) {
		cJSON_Delete(*out);
		*out = NULL;
		rc = -1;
	}
	gpw_json_scanner_free(&s);
	return rc;
}

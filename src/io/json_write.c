/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Building a tree. */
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

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The values in a JSON tree. */
#include <math.h>

#include "base/instant.h"
#include "base/number.h"
#include "io/json.h"

static const cJSON *member(const cJSON *object, struct gpw_span key)
{
	const cJSON *found = NULL;

	if (!cJSON_IsObject(object))
		return NULL;
	gpw_json_each (item, object)
		if (gpw_span_is(key, item->string))
			found = item;
	return found;
}

const cJSON *gpw_json_get(const cJSON *object, const char *key)
{
	return member(object, gpw_span_of(key));
}

const cJSON *gpw_json_path(const cJSON *object, const char *path)
{
	struct gpw_span rest = gpw_span_of(path);
	struct gpw_span key;

	while (gpw_span_next_item(&rest, '.', &key))
		object = member(object, key);
	return object;
}

const char *gpw_json_string(const cJSON *node)
{
	return node && cJSON_IsString(node) ? node->valuestring : NULL;
}

static struct gpw_span digits_of(const cJSON *node)
{
	return gpw_span_of(node && cJSON_IsRaw(node) ? node->valuestring : NULL);
}

const char *gpw_json_scalar(const cJSON *node)
{
	return cJSON_IsRaw(node) ? digits_of(node).p : gpw_json_string(node);
}

double gpw_json_number(const cJSON *node)
{
	double value;

	return gpw_parse_double(digits_of(node), &value) ? value : NAN;
}

bool gpw_json_integer(const cJSON *node, int64_t *out)
{
	struct gpw_decimal d;

	return gpw_decimal_scan(digits_of(node), '.', &d) && gpw_decimal_int64(&d, 0, out) &&
	       (double)*out == gpw_decimal_double(&d, 0);
}

bool gpw_json_instant(const cJSON *node, int64_t *ns)
{
	struct gpw_decimal d;

	return gpw_decimal_scan(digits_of(node), '.', &d) && gpw_decimal_int64(&d, 9, ns) &&
	       *ns >= 0 && *ns <= GPW_LAST_NS;
}

uint64_t gpw_json_line(const cJSON *node)
{
	return node ? (uint64_t)node->valueint : 0;
}

bool gpw_json_equal(const cJSON *a, const cJSON *b, double slack)
{
	if (!a || !b || (a->type & 0xff) != (b->type & 0xff) ||
	    cJSON_GetArraySize(a) != cJSON_GetArraySize(b))
		return false;
	if (gpw_json_scalar(a))
		return strcmp(gpw_json_scalar(a), gpw_json_scalar(b)) == 0 ||
		       fabs(gpw_json_number(a) - gpw_json_number(b)) <= slack;

	const cJSON *other = b->child;

	gpw_json_each (item, a) {
		/* The keys are mostly in one order, and a search for each would be quadratic. */
		bool is_elsewhere = cJSON_IsObject(a) && strcmp(item->string, other->string) != 0;

		if (!gpw_json_equal(item, is_elsewhere ? gpw_json_get(b, item->string) : other,
				    slack))
			return false;
		other = other->next;
	}
	return true;
}

const char *gpw_json_text_at(const cJSON *object, const char *path)
{
	return gpw_json_scalar(gpw_json_path(object, path));
}

const char *gpw_json_string_at(const cJSON *object, const char *path)
{
	const char *text = gpw_json_string(gpw_json_path(object, path));

	return text && *text ? text : NULL;
}

double gpw_json_number_at(const cJSON *object, const char *path)
{
	return gpw_json_number(gpw_json_path(object, path));
}

int64_t gpw_json_count_at(const cJSON *object, const char *path)
{
	int64_t count;

	return gpw_json_integer(gpw_json_path(object, path), &count) && count >= 0 ? count : -1;
}

const cJSON *gpw_json_list_at(const cJSON *object, const char *path)
{
	const cJSON *list = gpw_json_path(object, path);

	return cJSON_IsArray(list) && list->child ? list : NULL;
}

bool gpw_json_is_at(const cJSON *object, const char *path, const char *text)
{
	return gpw_span_is(gpw_span_of(gpw_json_string_at(object, path)), text);
}

bool gpw_json_is_null_at(const cJSON *object, const char *path)
{
	const cJSON *node = gpw_json_path(object, path);

	return !node || cJSON_IsNull(node);
}

struct gpw_site gpw_json_site(const char *source, const cJSON *object, const char *path)
{
	return (struct gpw_site){ .source = source,
				  .line = gpw_json_line(gpw_json_path(object, path)) };
}

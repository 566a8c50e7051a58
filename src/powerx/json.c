/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "powerx/json.h"

#include <math.h>

bool gpw_key_is(const cJSON *object, const char *key, const char *text)
{
	return gpw_span_is(gpw_span_of(gpw_key_text(object, key)), text);
}

const char *gpw_key_text(const cJSON *object, const char *key)
{
	const char *text = gpw_json_string(gpw_json_get(object, key));

	return text && *text ? text : NULL;
}

int64_t gpw_key_count(const cJSON *object, const char *key)
{
	int64_t count;

	return gpw_json_integer(gpw_json_get(object, key), &count) && count >= 0 ? count : -1;
}

double gpw_key_number(const cJSON *object, const char *key)
{
	return gpw_json_number(gpw_json_get(object, key));
}

bool gpw_key_is_null(const cJSON *object, const char *key)
{
	const cJSON *node = gpw_json_get(object, key);

	return !node || cJSON_IsNull(node);
}

struct gpw_site gpw_key_site(const char *path, const cJSON *object, const char *key)
{
	return (struct gpw_site){ .source = path,
				  .line = gpw_json_line(gpw_json_get(object, key)) };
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

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a path of keys, joined by dots, leads to in a stored result. */
#ifndef GPW_REPORT_JSON_AT_H
#define GPW_REPORT_JSON_AT_H

#include "io/json.h"

/* A string or a number, or NULL. */
static inline const char *gpw_text_at(const cJSON *object, const char *path)
{
	return gpw_json_scalar(gpw_json_path(object, path));
}

static inline double gpw_number_at(const cJSON *object, const char *path)
{
	return gpw_json_number(gpw_json_path(object, path));
}

/* NULL unless it is an array with items. */
static inline const cJSON *gpw_list_at(const cJSON *object, const char *path)
{
	const cJSON *list = gpw_json_path(object, path);

	return cJSON_IsArray(list) && list->child ? list : NULL;
}

#endif

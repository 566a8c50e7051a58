/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Questions to a package's JSON. An object may be NULL, and then has no members. */
#ifndef GPW_POWERX_JSON_H
#define GPW_POWERX_JSON_H

#include "base/findings.h"
#include "io/json.h"

bool gpw_key_is(const cJSON *object, const char *key, const char *text);
/* NULL unless it is text, and not empty. */
const char *gpw_key_text(const cJSON *object, const char *key);
/* -1 unless it is a whole number, and not negative. */
int64_t gpw_key_count(const cJSON *object, const char *key);
/* NAN unless it is a finite number. */
double gpw_key_number(const cJSON *object, const char *key);
/* True also if it is absent. */
bool gpw_key_is_null(const cJSON *object, const char *key);
/* The member's line in the file at `path`. */
struct gpw_site gpw_key_site(const char *path, const cJSON *object, const char *key);

/* Whatever the order of keys, and the spelling of numbers, which may differ by `slack`. */
bool gpw_json_equal(const cJSON *a, const cJSON *b, double slack);

#endif

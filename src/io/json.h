/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Small JSON documents, as cJSON trees, with cJSON's traps dealt with. A number is kept as a raw
 * node with its own digits, since a double loses nanoseconds and cJSON's printing does not round
 * trip. Keys are matched exactly and, as in Python, the last of a repeated key wins.
 */
#ifndef GPW_IO_JSON_H
#define GPW_IO_JSON_H

#include <cjson/cJSON.h>

#include "base/findings.h"
#include "io/json_scan.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): item is a declarator. */
static inline const cJSON *gpw_json_first(const cJSON *parent)
{
	return parent ? parent->child : NULL;
}

#define gpw_json_each(item, parent) \
	for (const cJSON *item = gpw_json_first(parent); (item); (item) = (item)->next)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Arrays keep all their items. */
#define GPW_JSON_WHOLE SIZE_MAX

/* Reads the value at the scanner's token. Arrays keep their first max_items items. */
GPW_MUST_USE int gpw_json_read(cJSON **out, struct gpw_json_scanner *s, size_t max_items,
			       struct gpw_error *err);

/* Reads an input that holds one document and nothing else. */
GPW_MUST_USE int gpw_json_read_all(cJSON **out, struct gpw_input *in, size_t max_items,
				   struct gpw_error *err);

/* Hands each of an input's documents to `take`. There must be one at least. */
GPW_MUST_USE int gpw_json_read_each(struct gpw_input *in, size_t max_items,
				    int (*take)(void *context, const cJSON *root,
						struct gpw_error *),
				    void *context, struct gpw_error *err);

/* The getters take NULL, and a node of another type, for an absent value. */
const cJSON *gpw_json_get(const cJSON *object, const char *key);
/* Follows keys joined by dots. */
const cJSON *gpw_json_path(const cJSON *object, const char *path);
const char *gpw_json_string(const cJSON *node);
/* The text of a string or of a number. */
const char *gpw_json_scalar(const cJSON *node);
/* NAN unless finite. */
double gpw_json_number(const cJSON *node);
/* False unless the number is whole; 100.0 is. */
bool gpw_json_integer(const cJSON *node, int64_t *out);
/* A number of seconds since 1970. */
bool gpw_json_instant(const cJSON *node, int64_t *ns);
/* The line on which a node that was read begins. */
uint64_t gpw_json_line(const cJSON *node);
/* Whatever the order of keys, and the spelling of numbers, which may differ by `slack`. */
bool gpw_json_equal(const cJSON *a, const cJSON *b, double slack);

/* The value that a path of keys, joined by dots, leads to. */

/* The text of a string or of a number; else NULL. */
const char *gpw_json_text_at(const cJSON *object, const char *path);
/* NULL unless it is a string, and not empty. */
const char *gpw_json_string_at(const cJSON *object, const char *path);
/* NAN unless it is a finite number. */
double gpw_json_number_at(const cJSON *object, const char *path);
/* -1 unless it is a whole number, and not negative. */
int64_t gpw_json_count_at(const cJSON *object, const char *path);
/* NULL unless it is an array with items. */
const cJSON *gpw_json_list_at(const cJSON *object, const char *path);
/* True if it is this string. */
bool gpw_json_is_at(const cJSON *object, const char *path, const char *text);
/* True also if it is absent. */
bool gpw_json_is_null_at(const cJSON *object, const char *path);
/* Its line in the file `source`, for a finding. */
struct gpw_site gpw_json_site(const char *source, const cJSON *object, const char *path);

/* Builds a tree from the top down. A zeroed writer is ready. Lack of memory shows at the end. */
struct gpw_json_writer {
	cJSON *root;
	cJSON *open[16];
	size_t depth;
	bool failed;
};

/* key is NULL in an array and for the root. */
void gpw_json_open_object(struct gpw_json_writer *w, const char *key);
void gpw_json_open_array(struct gpw_json_writer *w, const char *key);
void gpw_json_close(struct gpw_json_writer *w);
/* NULL text, and a number that is not finite, become null. */
void gpw_json_put_string(struct gpw_json_writer *w, const char *key, const char *text);
void gpw_json_put_double(struct gpw_json_writer *w, const char *key, double value);
void gpw_json_put_int(struct gpw_json_writer *w, const char *key, int64_t value);
void gpw_json_put_count(struct gpw_json_writer *w, const char *key, uint64_t value);
/* Exact seconds. */
void gpw_json_put_seconds(struct gpw_json_writer *w, const char *key, int64_t ns);
void gpw_json_put_bool(struct gpw_json_writer *w, const char *key, bool value);
void gpw_json_put_null(struct gpw_json_writer *w, const char *key);
void gpw_json_put_copy(struct gpw_json_writer *w, const char *key, const cJSON *node);

/* Hands over the tree, for cJSON_Delete(). NULL if memory ran out. */
cJSON *gpw_json_finish(struct gpw_json_writer *w);

enum gpw_json_style {
	GPW_JSON_INDENTED, /* by two spaces, as Python's indent=2 */
	GPW_JSON_ONE_LINE,
};

/* Writes ASCII, without a final newline. A NULL node fails the buffer. */
void gpw_json_print(struct gpw_buffer *out, const cJSON *node, enum gpw_json_style style);

/* Prints the writer's tree, and ends it. */
void gpw_json_finish_to(struct gpw_buffer *out, struct gpw_json_writer *w,
			enum gpw_json_style style);

/* Writes one string, for a document that is too large to be a tree. */
void gpw_json_quote(struct gpw_buffer *out, const char *text);

#endif

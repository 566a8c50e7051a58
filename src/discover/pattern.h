/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Patterns of paths, in which * and {name} match within one component. */
#ifndef GPW_DISCOVER_PATTERN_H
#define GPW_DISCOVER_PATTERN_H

#include "io/file.h"

#define GPW_MAX_PATTERN_NAMES 32

struct gpw_pattern_token {
	enum {
		GPW_TOKEN_TEXT,
		GPW_TOKEN_STAR,
		GPW_TOKEN_NAME,
		GPW_TOKEN_SLASH
	} kind;
	struct gpw_span text;
	size_t name; /* its place among the names */
};

/* A zeroed pattern is empty. It borrows its text. */
struct gpw_pattern {
	const char *text;
	GPW_ARRAY(struct gpw_pattern_token) tokens; /* each component ends with a slash */
	size_t depth;				    /* its components */
	struct gpw_strings names;		    /* each once */
	uint32_t repeated;			    /* a bit for each name that is used twice */
	bool is_absolute, leads_up;
	bool wants_folder; /* it ends with a slash */
	struct gpw_pool pool;
};

/* The text of each name, in the pattern's order. Zeroed, none is bound. */
struct gpw_bindings {
	struct gpw_span values[GPW_MAX_PATTERN_NAMES];
};

/* False for a plain path. It may be NULL. */
bool gpw_is_pattern(const char *text);

/* `option` is for the message. Free the pattern even after a failure. */
GPW_MUST_USE int gpw_pattern_parse(struct gpw_pattern *p, const char *option, const char *text,
				   struct gpw_error *err);
void gpw_pattern_free(struct gpw_pattern *p);

/*
 * 1: the path matches as many of the pattern's first components as it has, and the names in those
 * are bound to parts of it. A name that was bound before matches only that text. Each wildcard,
 * from the left, takes as much as it can. Fails for lack of memory, or with GPW_E_LIMIT.
 */
GPW_MUST_USE int gpw_pattern_match(const struct gpw_pattern *p, struct gpw_span path,
				   struct gpw_bindings *bound, struct gpw_error *err);

/* The same for a file whose path ends with `relative`. x.gz stands for an x that is not there. */
GPW_MUST_USE int gpw_pattern_match_file(const struct gpw_pattern *p, struct gpw_file file,
					const char *relative, struct gpw_bindings *bound,
					struct gpw_error *err);

/* Calls `visit` for each way in which one component binds the names whose bits are in `wanted`. */
GPW_MUST_USE int gpw_pattern_each_match(const struct gpw_pattern *p, size_t component,
					struct gpw_span name, uint32_t wanted,
					void (*visit)(void *context, const struct gpw_bindings *),
					void *context, struct gpw_error *err);

/* Adds a component with its bound names filled in. True if no wildcard is left in it. */
bool gpw_pattern_fill(struct gpw_buffer *out, const struct gpw_pattern *p, size_t component,
		      const struct gpw_bindings *bound);

/* A bit for each name in the component. */
uint32_t gpw_pattern_names_in(const struct gpw_pattern *p, size_t component);

#endif

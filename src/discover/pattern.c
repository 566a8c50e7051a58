/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Parses patterns, and matches them without trying any place twice. */
#include "discover/pattern.h"

#include <limits.h>
#include <stdio.h>

/* The match recurses once for each. */
#define MOST_TOKENS 256
/* Only names that are used twice can make a match this long. */
#define MOST_STEPS 20000000

bool gpw_is_pattern(const char *text)
{
	return text && strpbrk(text, "*{");
}

static void add_token(struct gpw_pattern *p, struct gpw_pattern_token token)
{
	p->pool.failed |= !gpw_append(&p->tokens, token);
}

/* These three return what is wrong, or NULL. */
static const char *parse_name(struct gpw_pattern *p, struct gpw_span rest, size_t *taken)
{
	struct gpw_span name = { rest.p + 1, 0 };
	size_t i = 0;

	while (gpw_is_letter(name.p[name.n]) || gpw_is_digit(name.p[name.n]) ||
	       name.p[name.n] == '_' || name.p[name.n] == '-')
		name.n++;
	if (!name.n || name.p[name.n] != '}')
		return "has a { that opens no {name}; write a name of letters, digits, _ and -, "
		       "or {{ for a brace";
	while (i < p->names.n && !gpw_span_is(name, p->names.v[i]))
		i++;
	if (i == GPW_MAX_PATTERN_NAMES)
		return "has more than 32 names; write * for some";
	if (i < p->names.n)
		p->repeated |= UINT32_C(1) << i;
	else
		p->pool.failed |= !gpw_append(&p->names, gpw_pool_span(&p->pool, name));
	*taken = name.n + 2;
	add_token(p, (struct gpw_pattern_token){ GPW_TOKEN_NAME, { rest.p, *taken }, i });
	return NULL;
}

static const char *parse_token(struct gpw_pattern *p, struct gpw_span rest, size_t *taken)
{
	struct gpw_pattern_token token = { GPW_TOKEN_TEXT, { rest.p, strcspn(rest.p, "*{}/") }, 0 };
	bool is_doubled = rest.p[1] == rest.p[0];

	*taken = token.text.n;
	if (*rest.p == '*') {
		if (is_doubled)
			return "has **, and a wildcard stays within one folder; write */ for each";
		token.kind = GPW_TOKEN_STAR;
		*taken = token.text.n = 1;
	} else if (!token.text.n && is_doubled) {
		token.text.n = 1;
		*taken = 2;
	} else if (*rest.p == '{') {
		return parse_name(p, rest, taken);
	} else if (*rest.p == '}') {
		return "has a } that closes no {name}; write }} for a brace";
	}
	add_token(p, token);
	return NULL;
}

static const char *parse_components(struct gpw_pattern *p)
{
	for (const char *at = p->text; *at; at += *at == '/') {
		struct gpw_span rest = { at, strcspn(at, "/") };

		at += rest.n;
		p->wants_folder = *at == '/';
		if (at == rest.p || gpw_span_is(rest, "."))
			continue;
		p->leads_up |= gpw_span_is(rest, "..");
		for (size_t taken = 0; rest.n; rest = gpw_span_from(rest, taken)) {
			const char *fault = parse_token(p, rest, &taken);

			if (fault)
				return fault;
		}
		add_token(p, (struct gpw_pattern_token){ GPW_TOKEN_SLASH, { "/", 1 }, 0 });
		p->depth++;
	}
	if (p->tokens.n > MOST_TOKENS)
		return "has too many parts; write a shorter one";
	return p->depth ? NULL : "names no file or folder; give a path such as '{setup}/*.csv'";
}

int gpw_pattern_parse(struct gpw_pattern *p, const char *option, const char *text,
		      struct gpw_error *err)
{
	*p = (struct gpw_pattern){ .text = text, .is_absolute = *text == '/' };

	const char *fault = parse_components(p);

	if (p->pool.failed)
		return gpw_fail_memory(err);
	return fault ? gpw_fail_usage(err, "--%s '%.500s' %s", option, text, fault) : 0;
}

void gpw_pattern_free(struct gpw_pattern *p)
{
	free(p->tokens.v);
	free((void *)p->names.v);
	gpw_pool_free(&p->pool);
	*p = (struct gpw_pattern){ 0 };
}

/* The place of its first token. */
static size_t start_of(const struct gpw_pattern *p, size_t component)
{
	size_t i = 0;

	for (; component; i++)
		component -= p->tokens.v[i].kind == GPW_TOKEN_SLASH;
	return i;
}

struct attempt {
	const struct gpw_pattern_token *tokens;
	size_t count;
	struct gpw_span text;
	struct gpw_bindings *bound;
	void (*visit)(void *context, const struct gpw_bindings *); /* NULL: end at the first */
	void *context;

	/*
	 * What follows a token and a place depends only on the text of the `decisive` names. Each
	 * choice of those is an era, and `tried` has the last era of each token and place.
	 */
	uint32_t decisive;
	uint32_t *tried;
	uint32_t steps;
};

static bool match_from(struct attempt *a, size_t token, size_t at, uint32_t era);

static bool match_wildcard(struct attempt *a, size_t token, size_t at, uint32_t era)
{
	const struct gpw_pattern_token *t = &a->tokens[token];
	bool is_name = t->kind == GPW_TOKEN_NAME;
	bool is_decisive = is_name && a->decisive >> t->name & 1;
	const char *slash = memchr(a->text.p + at, '/', a->text.n - at);
	size_t most = (slash ? (size_t)(slash - a->text.p) : a->text.n) - at;

	for (size_t n = most + 1; n-- > is_name && ++a->steps < MOST_STEPS;) {
		if (is_name)
			a->bound->values[t->name] = (struct gpw_span){ a->text.p + at, n };
		if (match_from(a, token + 1, at + n, is_decisive ? a->steps + 1 : era))
			return true;
	}
	if (is_name)
		a->bound->values[t->name] = (struct gpw_span){ 0 };
	return false;
}

static bool match_from(struct attempt *a, size_t token, size_t at, uint32_t era)
{
	uint32_t *tried = &a->tried[token * (a->text.n + 1) + at];

	if (*tried == era)
		return false;
	*tried = era;
	if (token == a->count) {
		if (at == a->text.n && a->visit)
			a->visit(a->context, a->bound);
		return at == a->text.n && !a->visit;
	}

	const struct gpw_pattern_token *t = &a->tokens[token];
	struct gpw_span want = t->kind == GPW_TOKEN_NAME ? a->bound->values[t->name] : t->text;

	if (t->kind == GPW_TOKEN_STAR || !want.p)
		return match_wildcard(a, token, at, era);
	return want.n <= a->text.n - at && memcmp(a->text.p + at, want.p, want.n) == 0 &&
	       match_from(a, token + 1, at + want.n, era);
}

static int match_components(struct attempt *a, const struct gpw_pattern *p, size_t first,
			    size_t count, struct gpw_error *err)
{
	size_t start = start_of(p, first);

	a->tokens = p->tokens.v + start;
	a->count = start_of(p, first + count) - 1 - start;
	a->decisive |= p->repeated;
	a->tried = calloc((a->count + 1) * (a->text.n + 1), sizeof *a->tried);
	if (!a->tried)
		return gpw_fail_memory(err);

	bool matches = match_from(a, 0, 0, 1);

	free(a->tried);
	if (a->steps < MOST_STEPS)
		return matches;
	return gpw_fail(err, GPW_E_LIMIT, NULL, 0,
			"'%.300s' can divide %.*s in too many ways; put text between its wildcards",
			p->text, GPW_QUOTE(a->text));
}

int gpw_pattern_match(const struct gpw_pattern *p, struct gpw_span path, struct gpw_bindings *bound,
		      struct gpw_error *err)
{
	size_t depth = 1;

	for (size_t i = 0; i < path.n; i++)
		depth += path.p[i] == '/';
	if (depth > p->depth)
		return 0;
	return match_components(&(struct attempt){ .text = path, .bound = bound }, p, 0, depth,
				err);
}

/* Of x, x.gz and x.xz, the first that exists stands for x. */
static bool stands_for_unpacked(struct gpw_file file, size_t packing_bytes)
{
	size_t n = strlen(file.path) - packing_bytes;
	char other[PATH_MAX];

	for (size_t i = 0; i < GPW_PACKINGS; i++) {
		if (gpw_span_is_nocase(gpw_span_of(file.path + n), gpw_packings[i]))
			break;
		snprintf(other, sizeof other, "%.*s%s", (int)n, file.path, gpw_packings[i]);
		if (gpw_file_exists(gpw_file_at(file, other)))
			return false;
	}
	return true;
}

int gpw_pattern_match_file(const struct gpw_pattern *p, struct gpw_file file, const char *relative,
			   struct gpw_bindings *bound, struct gpw_error *err)
{
	struct gpw_span path = gpw_span_of(relative);
	size_t packing_bytes = strlen(gpw_path_name(relative)) - gpw_path_unpacked_name(relative).n;
	int rc = gpw_pattern_match(p, path, bound, err);

	if (rc != 0 || !packing_bytes)
		return rc;
	path.n -= packing_bytes;
	rc = gpw_pattern_match(p, path, bound, err);
	return rc > 0 ? stands_for_unpacked(file, packing_bytes) : rc;
}

int gpw_pattern_each_match(const struct gpw_pattern *p, size_t component, struct gpw_span name,
			   uint32_t wanted,
			   void (*visit)(void *context, const struct gpw_bindings *), void *context,
			   struct gpw_error *err)
{
	struct gpw_bindings bound = { 0 };
	struct attempt a = { .text = name,
			     .bound = &bound,
			     .visit = visit,
			     .context = context,
			     .decisive = wanted };

	return match_components(&a, p, component, 1, err);
}

bool gpw_pattern_fill(struct gpw_buffer *out, const struct gpw_pattern *p, size_t component,
		      const struct gpw_bindings *bound)
{
	bool is_plain = true;

	for (const struct gpw_pattern_token *t = p->tokens.v + start_of(p, component);
	     t->kind != GPW_TOKEN_SLASH; t++) {
		bool is_bound = t->kind == GPW_TOKEN_NAME && bound->values[t->name].p;

		gpw_buffer_add(out, is_bound ? bound->values[t->name] : t->text);
		is_plain &= is_bound || t->kind == GPW_TOKEN_TEXT;
	}
	return is_plain;
}

uint32_t gpw_pattern_names_in(const struct gpw_pattern *p, size_t component)
{
	uint32_t names = 0;

	for (const struct gpw_pattern_token *t = p->tokens.v + start_of(p, component);
	     t->kind != GPW_TOKEN_SLASH; t++)
		if (t->kind == GPW_TOKEN_NAME)
			names |= UINT32_C(1) << t->name;
	return names;
}

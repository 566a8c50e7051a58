/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Runs whose paths fill a pattern in alike share one group of candidates, which is read once. */
#include "run/pairing.h"

#include <limits.h>

#include "discover/candidates.h"
#include "discover/sniff.h"
#include "run/labels.h"

/* What a message spends on the names of candidates. */
#define MOST_NAMED 8
#define MOST_NAMED_BYTES 500

enum role {
	RESULT,
	WINDOWS,
	ROLES,
	POWER_DIR,
	LOGS_ROOT,
	TRACE
};

static const struct {
	const char *option;
	enum gpw_path_kind unwanted;
} roles[] = {
	[RESULT] = { "bench-result", GPW_PATH_FOLDER },
	[WINDOWS] = { "windows", GPW_PATH_FOLDER },
	[ROLES] = { "roles", GPW_PATH_FOLDER },
	[POWER_DIR] = { "power-dir", GPW_PATH_FILE },
	[LOGS_ROOT] = { "logs-root", GPW_PATH_FILE },
	[TRACE] = { "trace", GPW_PATH_OTHER },
};

struct group {
	const char *pattern; /* filled in, for messages */
	struct gpw_candidates candidates;

	/* Of results. A shape has a bit for each label of the path that a result has too. */
	GPW_ARRAY(uint32_t) shapes;
	struct gpw_multimap by_labels;
	struct gpw_numbers unreadable;
};

struct source {
	enum role role;
	const char *base; /* NULL for the run's operand */
	struct gpw_finder finder;
	struct gpw_names group_keys;
	GPW_ARRAY(struct group) groups;
};

struct gpw_pairing {
	const struct gpw_options *options;
	struct gpw_mounts *mounts;
	GPW_ARRAY(struct source) sources; /* the result's comes first */
	struct gpw_multimap claims;	  /* from a result's path to places in `claimants` */
	struct gpw_strings claimants;
	struct gpw_buffer key;
	struct gpw_pool pool;
};

static int add_source(struct gpw_pairing *p, enum role role, const char *text,
		      struct gpw_error *err)
{
	bool is_plain = text && !gpw_is_pattern(text);

	/* One list of windows or roles may serve every run, as it does with --recursive. */
	if (!text || (is_plain && (role == WINDOWS || role == ROLES)))
		return 0;

	struct source *s = gpw_push(&p->sources);

	if (!s)
		return gpw_fail_memory(err);
	s->role = role;
	s->finder.unwanted = roles[role].unwanted;
	s->finder.mounts = p->mounts;
	if (*text == '/')
		s->base = "/";
	else if (is_plain && gpw_path_kind(text) != GPW_PATH_ABSENT)
		s->base = ".";
	return gpw_pattern_parse(&s->finder.pattern, roles[role].option, text, err);
}

int gpw_pairing_open(struct gpw_pairing **out, const struct gpw_options *options,
		     struct gpw_mounts *mounts, struct gpw_error *err)
{
	const char *const texts[] = { options->bench_result, options->windows, options->roles,
				      options->power_dir, options->logs_root };
	struct gpw_pairing *p = calloc(1, sizeof *p);
	int rc = 0;

	*out = NULL;
	if (!p)
		return gpw_fail_memory(err);
	p->options = options;
	p->mounts = mounts;
	for (enum role role = 0; rc == 0 && role < GPW_COUNT(texts); role++)
		rc = add_source(p, role, texts[role], err);
	for (size_t i = 0; rc == 0 && i < options->traces.n; i++)
		rc = add_source(p, TRACE, options->traces.v[i], err);
	if (rc == 0 && p->sources.n)
		*out = p;
	else
		gpw_pairing_close(p);
	return rc;
}

void gpw_pairing_close(struct gpw_pairing *p)
{
	if (!p)
		return;
	gpw_each (s, &p->sources) {
		gpw_each (g, &s->groups) {
			gpw_candidates_free(&g->candidates);
			gpw_multimap_free(&g->by_labels);
			free(g->shapes.v);
			free(g->unreadable.v);
		}
		free(s->groups.v);
		gpw_names_free(&s->group_keys);
		gpw_finder_free(&s->finder);
	}
	free(p->sources.v);
	free((void *)p->claimants.v);
	gpw_multimap_free(&p->claims);
	gpw_buffer_free(&p->key);
	gpw_pool_free(&p->pool);
	free(p);
}

/* `values` has one for each label of the path. */
static const struct gpw_buffer *key_of(struct gpw_pairing *p, uint32_t shape,
				       const char *const *values, size_t count)
{
	gpw_buffer_cut(&p->key, 0);
	for (size_t i = 0; i < count; i++) {
		gpw_buffer_putc(&p->key, '/');
		if (shape >> i & 1) {
			gpw_buffer_putc(&p->key, '=');
			gpw_label_put_normal(&p->key, values[i]);
		}
	}
	return &p->key;
}

static void file_result(struct gpw_pairing *p, struct group *g, size_t number,
			const struct gpw_window *own, const struct gpw_labels *wanted)
{
	const struct gpw_labels *named = &g->candidates.v[number].labels;
	const char *values[GPW_MAX_PATTERN_NAMES];
	uint32_t shape = 0;

	for (size_t i = 0; i < wanted->n; i++) {
		values[i] = gpw_labels_find(own->labels.v, own->labels.n, wanted->v[i].key);
		if (!values[i])
			values[i] = gpw_labels_find(named->v, named->n, wanted->v[i].key);
		shape |= (uint32_t)(values[i] != NULL) << i;
	}
	gpw_multimap_add(&g->by_labels, key_of(p, shape, values, wanted->n), number);
	gpw_each (known, &g->shapes)
		if (*known == shape)
			return;
	p->pool.failed |= !gpw_append(&g->shapes, shape);
}

static int read_result(struct gpw_pairing *p, struct group *g, size_t number,
		       const struct gpw_labels *wanted, struct gpw_error *err)
{
	const struct gpw_candidate *c = &g->candidates.v[number];
	const struct gpw_run_inputs none = { 0 };
	struct gpw_window own = { .inputs = &none };
	struct gpw_archive *archive;
	int rc = 0;

	/* *.json also finds the identity and the context that lie beside a log. */
	if (g->candidates.n > 1 && gpw_naming_of(c->path) == GPW_NAMED_COMPANION)
		return 0;
	if (gpw_mounts_reach(p->mounts, c->path, &archive, err) < 0)
		rc = err->status == GPW_E_MEMORY ? -1 : 0;
	else if (!c->is_unsearched)
		rc = gpw_labels_read(&own, (struct gpw_file){ gpw_archive_tree(archive), c->path },
				     p->options, err);
	if (rc > 0)
		file_result(p, g, number, &own, wanted);
	else
		p->pool.failed |= !gpw_append(&g->unreadable, number);
	gpw_window_free(&own);
	return GPW_MIN(rc, 0);
}

static const char *filled_in(struct gpw_pool *pool, const struct source *s, const char *base,
			     const struct gpw_bindings *bound)
{
	struct gpw_buffer text = { 0 };

	gpw_buffer_puts(&text, base);
	for (size_t i = 0; i < s->finder.pattern.depth; i++) {
		gpw_buffer_putc(&text, '/');
		gpw_pattern_fill(&text, &s->finder.pattern, i, bound);
	}
	return gpw_path_tidy(pool, gpw_pool_take(pool, &text));
}

static int find_group(struct gpw_pairing *p, struct source *s, const char *root,
		      const struct gpw_labels *labels, struct group **out, struct gpw_error *err)
{
	const struct gpw_strings *names = &s->finder.pattern.names;
	const char *base = s->base ? s->base : root;
	struct gpw_bindings bound = { 0 };

	gpw_buffer_set(&p->key, gpw_span_of(base));
	for (size_t i = 0; i < names->n; i++)
		gpw_each (label, labels)
			if (strcmp(label->key, names->v[i]) == 0) {
				bound.values[i] = gpw_span_of(label->value);
				gpw_buffer_printf(&p->key, "/%s", label->value);
			}

	size_t number = gpw_names_add(&s->group_keys, gpw_buffer_span(&p->key));
	bool is_new = number == s->groups.n;

	if (p->key.failed || number == GPW_NO_NAME || (is_new && !gpw_push(&s->groups)))
		return gpw_fail_memory(err);

	struct group *g = *out = &s->groups.v[number];

	if (!is_new)
		return 0;
	g->pattern = filled_in(&p->pool, s, base, &bound);
	return gpw_finder_search(&s->finder, base, &bound, &g->candidates, err) < 0 ? -1 : 1;
}

/* Some of a group's candidates: how many, and the first few. */
struct choice {
	size_t count;
	size_t first[MOST_NAMED];
};

static void choice_add(struct choice *c, struct gpw_numbers numbers)
{
	for (size_t i = 0; i < numbers.n && c->count + i < MOST_NAMED; i++)
		c->first[c->count + i] = numbers.v[i];
	c->count += numbers.n;
}

static struct choice all_of(const struct group *g)
{
	struct choice c = { .count = g->candidates.n };

	for (size_t i = 0; i < MOST_NAMED; i++)
		c.first[i] = i;
	return c;
}

static const char *name_choice(struct gpw_pool *pool, const struct group *g, const struct choice *c)
{
	struct gpw_buffer text = { 0 };
	size_t i = 0;

	for (; i < GPW_MIN(c->count, MOST_NAMED) && text.n < MOST_NAMED_BYTES; i++)
		gpw_buffer_printf(&text, "%s%s", i ? ", " : "",
				  g->candidates.v[c->first[i]].relative);
	if (i < c->count)
		gpw_buffer_printf(&text, " and %zu more", c->count - i);
	return gpw_pool_take(pool, &text);
}

static struct choice agreeing(struct gpw_pairing *p, struct group *g,
			      const struct gpw_labels *labels)
{
	const char *values[GPW_MAX_PATTERN_NAMES];
	struct choice c = { 0 };

	for (size_t i = 0; i < labels->n; i++)
		values[i] = labels->v[i].value;
	gpw_each (shape, &g->shapes)
		choice_add(&c,
			   gpw_multimap_find(&g->by_labels, key_of(p, *shape, values, labels->n)));
	p->pool.failed |= g->by_labels.failed;
	return c;
}

static const char *name_labels(struct gpw_pool *pool, const struct gpw_labels *labels)
{
	struct gpw_buffer text = { 0 };

	gpw_each (label, labels)
		gpw_buffer_printf(&text, "%s%s=%s", text.n ? " " : "", label->key, label->value);
	return gpw_pool_take(pool, &text);
}

/* These two return the run's file; or NULL, and err tells why there is none. */
static const struct gpw_candidate *choose_result(struct gpw_pairing *p, struct group *g,
						 const struct gpw_found_run *run,
						 struct gpw_matched *m, struct gpw_error *err)
{
	struct choice fitting = agreeing(p, g, &m->labels);
	struct choice unreadable = { 0 };
	struct choice all = all_of(g);

	choice_add(&unreadable, g->unreadable);
	m->agreed_labels = m->labels.n;
	if (fitting.count == 1 && unreadable.count)
		gpw_findings_add(
			&m->findings, GPW_CODE_candidate_unreadable,
			(struct gpw_site){ .source = g->candidates.v[unreadable.first[0]].path,
					   .count = unreadable.count },
			"%s was taken as the result, but what cannot be read may fit as well: %s",
			g->candidates.v[fitting.first[0]].relative,
			name_choice(&m->pool, g, &unreadable));
	if (fitting.count == 1)
		return &g->candidates.v[fitting.first[0]];
	/* Its reader will tell what is wrong with it, and on which line. */
	if (all.count == 1 && unreadable.count && !g->candidates.v[0].is_unsearched)
		return g->candidates.v;
	if (fitting.count)
		gpw_error_set(err, GPW_E_AMBIGUOUS, run->path, 0,
			      "%zu results fit this run: %s; tell them apart with a {name} in both "
			      "--match and --bench-result, or move the others away",
			      fitting.count, name_choice(&m->pool, g, &fitting));
	else if (unreadable.count)
		gpw_error_set(err, GPW_E_MISSING, run->path, 0,
			      "no result fits this run, unless one that cannot be read does: %s; "
			      "fix that, or copy it again",
			      name_choice(&m->pool, g, &unreadable));
	else
		gpw_error_set(err, GPW_E_MISSING, run->path, 0,
			      "no result agrees with %.200s, of %s; fetch this run's, or rename a "
			      "{name} that means something else in the results",
			      name_labels(&m->pool, &m->labels), name_choice(&m->pool, g, &all));
	return NULL;
}

static const struct gpw_candidate *choose_only(const struct source *s, const struct group *g,
					       const struct gpw_found_run *run,
					       struct gpw_matched *m, struct gpw_error *err)
{
	struct choice all = all_of(g);

	if (all.count == 1)
		return g->candidates.v;
	gpw_error_set(err, GPW_E_AMBIGUOUS, run->path, 0,
		      "--%s takes one path, and %zu fit this run: %s; tell them apart with a "
		      "{name} that --match has too",
		      roles[s->role].option, all.count, name_choice(&m->pool, g, &all));
	return NULL;
}

static void take(struct gpw_matched *m, enum role role, const struct gpw_candidate *c)
{
	struct gpw_file *const files[] = { &m->result, &m->windows, &m->roles, &m->power_dir,
					   &m->logs_root };

	*files[role] = gpw_on_disk(gpw_pool_copy(&m->pool, c->path));
	gpw_each (label, &c->labels)
		gpw_matched_label(m, label->key, gpw_span_of(label->value));
}

static bool is_in_both_places(const struct source *s, const struct gpw_found_run *run,
			      struct gpw_pool *pool)
{
	const char *text = s->finder.pattern.text;
	char real[2][PATH_MAX];

	return s->base && *s->base == '.' && realpath(text, real[0]) &&
	       realpath(gpw_path_join(pool, run->root, text), real[1]) &&
	       strcmp(real[0], real[1]) != 0;
}

static int choose_from(struct gpw_pairing *p, struct source *s, const struct gpw_found_run *run,
		       struct gpw_matched *m, struct gpw_error *err)
{
	if (is_in_both_places(s, run, &m->pool)) {
		gpw_error_set(err, GPW_E_AMBIGUOUS, run->path, 0,
			      "--%s names a file in the current folder, and another under the "
			      "operand; give the whole path of the first, or move it away",
			      roles[s->role].option);
		return 0;
	}

	struct group *g = NULL;
	int is_new = find_group(p, s, run->root, &m->labels, &g, err);

	if (is_new < 0)
		return -1;
	for (size_t i = 0; is_new && s->role == RESULT && i < g->candidates.n; i++)
		if (read_result(p, g, i, &m->labels, err) < 0)
			return -1;
	if (!g->candidates.n) {
		gpw_error_set(err, GPW_E_MISSING, run->path, 0,
			      "--%s finds nothing for this run at %.700s; fetch that, or write the "
			      "pattern from the operand on, as that of --match is",
			      roles[s->role].option, g->pattern);
		return 0;
	}
	/* Each process writes a trace of its own, so a run has all that fit. */
	if (s->role == TRACE) {
		gpw_each (c, &g->candidates)
			m->pool.failed |= !gpw_append(
				&m->traces, gpw_on_disk(gpw_pool_copy(&m->pool, c->path)));
		return 1;
	}

	const struct gpw_candidate *c = s->role == RESULT ? choose_result(p, g, run, m, err)
							  : choose_only(s, g, run, m, err);

	if (c)
		take(m, s->role, c);
	return c != NULL;
}

static const struct gpw_buffer *claim_of(struct gpw_pairing *p, const struct gpw_matched *m)
{
	char real[PATH_MAX];

	/* A link is one more name for the same counts. */
	gpw_buffer_set(&p->key,
		       gpw_span_of(realpath(m->result.path, real) ? real : m->result.path));
	return &p->key;
}

static bool has_failed(const struct gpw_pairing *p, const struct gpw_matched *m)
{
	return p->pool.failed || p->claims.failed || m->pool.failed ||
	       gpw_findings_failed(&m->findings);
}

int gpw_pairing_choose(struct gpw_pairing *p, const struct gpw_found_run *run,
		       struct gpw_matched *matched, struct gpw_error *err)
{
	int rc = 1;

	for (size_t i = 0; rc > 0 && i < p->sources.n; i++)
		rc = choose_from(p, &p->sources.v[i], run, matched, err);
	if (rc >= 0 && matched->result.path) {
		gpw_multimap_add(&p->claims, claim_of(p, matched), p->claimants.n);
		p->pool.failed |= !gpw_append(&p->claimants, gpw_pool_copy(&p->pool, run->name));
	}
	return has_failed(p, matched) ? gpw_fail_memory(err) : rc;
}

int gpw_pairing_check_shared(struct gpw_pairing *p, const char *name, struct gpw_matched *matched,
			     struct gpw_error *err)
{
	if (!matched->result.path)
		return 0;

	struct gpw_numbers runs = gpw_multimap_find(&p->claims, claim_of(p, matched));

	if (runs.n > 1) {
		const char *first = p->claimants.v[runs.v[0]];

		gpw_findings_add(&matched->findings, GPW_CODE_result_shared,
				 (struct gpw_site){ .source = matched->result.path },
				 "this result fits %zu runs, among them %s too, and its counts can "
				 "be of only one",
				 runs.n,
				 strcmp(first, name) != 0 ? first : p->claimants.v[runs.v[1]]);
	}
	return has_failed(p, matched) ? gpw_fail_memory(err) : 0;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * A folder's entries are filed under every text that they could give the run's names. A run then
 * finds its own with one look-up, however many others lie beside them.
 */
#include "discover/candidates.h"

struct search {
	struct gpw_finder *finder;
	const char *base;
	const struct gpw_bindings *bound;
	uint32_t bound_names;
	struct gpw_candidates *found;
	struct gpw_pool scratch;
	struct gpw_error failure;
};

/* One component of the pattern, in one folder. */
struct listing {
	struct gpw_finder *finder;
	size_t number;
	uint32_t names; /* those of the run that the component has */
	struct gpw_buffer key;
};

/* With no bindings, it is the key of the folder's failure. */
static const struct gpw_buffer *key_of(struct listing *l, const struct gpw_bindings *bound)
{
	gpw_buffer_cut(&l->key, 0);
	gpw_buffer_printf(&l->key, bound ? "%zu" : "%zu!", l->number);
	for (size_t i = 0; bound && i < GPW_MAX_PATTERN_NAMES; i++)
		if (l->names >> i & 1) {
			gpw_buffer_putc(&l->key, '/');
			gpw_buffer_add(&l->key, bound->values[i]);
		}
	return &l->key;
}

static void file_last_entry(void *context, const struct gpw_bindings *bound)
{
	struct listing *l = context;

	gpw_multimap_add(&l->finder->index, key_of(l, bound), l->finder->entries.n - 1);
}

static int add_entry(struct listing *l, size_t component, const char *name, struct gpw_error *err)
{
	struct gpw_finder *f = l->finder;
	struct gpw_span unpacked = gpw_path_unpacked_name(name);

	if (!gpw_append(&f->entries, name))
		return gpw_fail_memory(err);
	if (gpw_pattern_each_match(&f->pattern, component, gpw_span_of(name), l->names,
				   file_last_entry, l, err) < 0)
		return -1;
	if (!name[unpacked.n] || component + 1 < f->pattern.depth)
		return 0;
	return gpw_pattern_each_match(&f->pattern, component, unpacked, l->names, file_last_entry,
				      l, err);
}

/* True for a failure that tells of the files. A lack of memory is remembered instead. */
static bool is_unreadable(struct search *s, int rc)
{
	s->scratch.failed |= rc < 0 && s->failure.status == GPW_E_MEMORY;
	return rc < 0 && !s->scratch.failed;
}

static void list_folder(struct search *s, struct listing *l, size_t component,
			struct gpw_file folder)
{
	struct gpw_finder *f = s->finder;
	struct gpw_strings names = { 0 };
	int rc = gpw_file_list_names(&names, &f->pool, folder, &s->failure);

	for (size_t i = 0; rc == 0 && i < names.n; i++)
		rc = add_entry(l, component, names.v[i], &s->failure);
	if (is_unreadable(s, rc))
		gpw_multimap_add(&f->index, key_of(l, NULL), 0);
	free((void *)names.v);
}

static struct gpw_candidate *add_candidate(struct search *s, const char *relative,
					   bool is_unsearched)
{
	struct gpw_pool *pool = &s->finder->pool;
	struct gpw_candidate *c = gpw_push(s->found);

	pool->failed |= !c;
	if (c)
		*c = (struct gpw_candidate){
			.path = gpw_pool_copy(pool, gpw_path_join(&s->scratch, s->base, relative)),
			.relative = gpw_pool_copy(pool, *relative ? relative : "."),
			.is_unsearched = is_unsearched,
		};
	return c;
}

static void consider(struct search *s, struct gpw_file file, const char *relative)
{
	struct gpw_finder *f = s->finder;
	struct gpw_bindings bound = *s->bound;
	int rc = gpw_pattern_match_file(&f->pattern, file, relative, &bound, &s->failure);

	/* The shell makes the file of "> data/all.jsonl" before the folder is read. */
	if (rc == 0 || (!file.tree && gpw_path_is_same(file.path, "/dev/stdout")))
		return;

	struct gpw_candidate *c = add_candidate(s, relative, is_unreadable(s, rc));

	for (size_t i = 0; c && rc > 0 && i < f->pattern.names.n; i++)
		if (!(s->bound_names >> i & 1))
			f->pool.failed |= !gpw_append(
				&c->labels,
				((struct gpw_label){ f->pattern.names.v[i],
						     gpw_pool_span(&f->pool, bound.values[i]) }));
}

static void search_folder(struct search *s, const char *relative, size_t component);

/* An entry that was listed and is absent is a dead link, which may have led to the run's file. */
static void search_entry(struct search *s, struct gpw_file folder, const char *above,
			 const char *name, size_t component, bool was_listed)
{
	const struct gpw_finder *f = s->finder;
	const char *relative =
		gpw_pool_printf(&s->scratch, "%s%s%s", above, *above ? "/" : "", name);
	struct gpw_file file = gpw_file_at(folder, gpw_path_join(&s->scratch, folder.path, name));
	enum gpw_path_kind kind = gpw_file_type(file);

	if (kind == GPW_PATH_OTHER ||
	    (kind == GPW_PATH_ABSENT &&
	     (!was_listed || !is_unreadable(s, gpw_file_check_absent(file, &s->failure)))))
		return;
	if (component + 1 == f->pattern.depth) {
		if (kind != f->unwanted)
			consider(s, file, relative);
	} else if (kind == GPW_PATH_ABSENT) {
		if (!gpw_path_is_bystander(name))
			add_candidate(s, relative, true);
	} else if (kind != GPW_PATH_FILE || gpw_archive_is_named(name)) {
		search_folder(s, relative, component + 1);
	}
}

static void search_listing(struct search *s, struct gpw_file folder, const char *relative,
			   size_t component)
{
	struct gpw_finder *f = s->finder;
	const char *place = gpw_pool_printf(&s->scratch, "%zu/%s", component, folder.path);
	size_t known = f->listed.list.n;
	struct listing l = { f,
			     gpw_names_add(&f->listed, gpw_span_of(place)),
			     s->bound_names & gpw_pattern_names_in(&f->pattern, component),
			     { 0 } };

	s->scratch.failed |= l.number == GPW_NO_NAME;
	if (l.number == known)
		list_folder(s, &l, component, folder);
	if (gpw_multimap_find(&f->index, key_of(&l, NULL)).n)
		add_candidate(s, relative, true);

	struct gpw_numbers entries = gpw_multimap_find(&f->index, key_of(&l, s->bound));

	gpw_each (entry, &entries)
		search_entry(s, folder, relative, f->entries.v[*entry], component, true);
	gpw_buffer_free(&l.key);
}

static void search_folder(struct search *s, const char *relative, size_t component)
{
	const struct gpw_pattern *pattern = &s->finder->pattern;
	const char *path = gpw_path_join(&s->scratch, s->base, relative);
	struct gpw_buffer text = { 0 };
	bool is_plain = gpw_pattern_fill(&text, pattern, component, s->bound);
	const char *name = gpw_pool_take(&s->scratch, &text);
	struct gpw_archive *archive;

	if (is_unreadable(s, gpw_mounts_reach(s->finder->mounts,
					      gpw_pool_printf(&s->scratch, "%s/", path), &archive,
					      &s->failure))) {
		add_candidate(s, relative, true);
		return;
	}
	if (s->scratch.failed)
		return;

	/* The search below may push this archive out of the mounts. */
	struct gpw_file folder = { gpw_archive_tree(gpw_archive_hold(archive)), path };
	size_t packings = component + 1 == pattern->depth ? GPW_PACKINGS : 1;

	if (!is_plain)
		search_listing(s, folder, relative, component);
	for (size_t i = 0; is_plain && i < packings; i++)
		search_entry(s, folder, relative,
			     gpw_pool_printf(&s->scratch, "%s%s", name, gpw_packings[i]), component,
			     false);
	gpw_archive_release(archive);
}

int gpw_finder_search(struct gpw_finder *f, const char *base, const struct gpw_bindings *bound,
		      struct gpw_candidates *found, struct gpw_error *err)
{
	struct search s = { .finder = f, .base = base, .bound = bound, .found = found };

	for (size_t i = 0; i < GPW_MAX_PATTERN_NAMES; i++)
		s.bound_names |= (uint32_t)(bound->values[i].p != NULL) << i;
	search_folder(&s, "", 0);

	bool failed = s.scratch.failed || f->pool.failed || f->index.failed;

	gpw_pool_free(&s.scratch);
	return failed ? gpw_fail_memory(err) : 0;
}

void gpw_finder_free(struct gpw_finder *f)
{
	gpw_pattern_free(&f->pattern);
	gpw_names_free(&f->listed);
	gpw_multimap_free(&f->index);
	free((void *)f->entries.v);
	gpw_pool_free(&f->pool);
}

void gpw_candidates_free(struct gpw_candidates *found)
{
	gpw_each (c, found)
		free(c->labels.v);
	free(found->v);
	*found = (struct gpw_candidates){ 0 };
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Whether a result fits a second run shows only at the end of the walk. So runs that are paired
 * wait until then, as paths alone, and their archives are reached again.
 */
#include "run/matching.h"

#include "run/pairing.h"

struct waiting_run {
	struct gpw_found_run run; /* without its archive */
	struct gpw_matched matched;
	struct gpw_error *failure;
};

struct matching {
	const struct gpw_match_request *request;
	struct gpw_mounts mounts;
	struct gpw_pairing *pairing;
	GPW_ARRAY(struct waiting_run) waiting;
	struct gpw_error failure;
};

int gpw_match_parse(struct gpw_pattern *pattern, const char *text, struct gpw_error *err)
{
	if (gpw_pattern_parse(pattern, "match", text, err) < 0)
		return -1;
	if (!pattern->is_absolute && !pattern->leads_up)
		return 0;
	return gpw_fail_usage(err,
			      "--match '%.500s' leads out of the operands; name the folder as an "
			      "operand, and write the pattern from inside it",
			      text);
}

static int pair(void *context, const struct gpw_found_run *run, struct gpw_error *err)
{
	struct matching *m = context;
	struct waiting_run *w = gpw_push(&m->waiting);
	const struct gpw_error *failure = run->failure;

	if (!w)
		return gpw_fail_memory(err);
	if (run->matched) {
		w->matched = *run->matched;
		*run->matched = (struct gpw_matched){ 0 };
	}

	int paired = failure ? 1 : gpw_pairing_choose(m->pairing, run, &w->matched, err);

	if (paired < 0)
		return -1;
	if (!paired)
		failure = err;
	w->run = (struct gpw_found_run){ .path = gpw_pool_copy(&w->matched.pool, run->path),
					 .name = gpw_pool_copy(&w->matched.pool, run->name),
					 .is_bad_archive = run->is_bad_archive,
					 .is_absent = run->is_absent,
					 .is_unpaired = !paired };
	if (failure && (w->failure = malloc(sizeof *failure)))
		*w->failure = *failure;
	return w->matched.pool.failed || (failure && !w->failure) ? gpw_fail_memory(err) : 0;
}

static int reach(struct matching *m, struct gpw_matched *matched, struct gpw_file *file)
{
	struct gpw_archive *archive;

	if (!file->path)
		return 0;
	if (gpw_mounts_reach(&m->mounts, file->path, &archive, &m->failure) < 0)
		return -1;
	if (archive && !gpw_append(&matched->archives, archive))
		return gpw_fail_memory(&m->failure);
	file->tree = gpw_archive_tree(gpw_archive_hold(archive));
	return 0;
}

static int reach_files(struct matching *m, struct waiting_run *w)
{
	struct gpw_matched *matched = &w->matched;
	struct gpw_file *const files[] = { &matched->result, &matched->windows, &matched->roles,
					   &matched->power_dir };

	for (size_t i = 0; i < GPW_COUNT(files); i++)
		if (reach(m, matched, files[i]) < 0)
			return -1;
	gpw_each (trace, &matched->traces)
		if (reach(m, matched, trace) < 0)
			return -1;
	return gpw_mounts_reach(&m->mounts, w->run.path, &w->run.archive, &m->failure);
}

static int hand_over(struct matching *m, struct waiting_run *w, struct gpw_error *err)
{
	const struct gpw_match_request *request = m->request;

	w->run.matched = &w->matched;
	w->run.failure = w->failure;
	w->run.progress = (double)(w - m->waiting.v + 1) / (double)m->waiting.n;
	if (!w->failure && request->wants(request->context, w->run.name)) {
		if (gpw_pairing_check_shared(m->pairing, w->run.name, &w->matched, err) < 0)
			return -1;
		if (reach_files(m, w) < 0) {
			w->run.failure = &m->failure;
			w->run.is_bad_archive = true;
		}
	}
	return request->visit(request->context, &w->run, err);
}

static int walk(struct matching *m, const struct gpw_pattern *pattern, struct gpw_error *err)
{
	const struct gpw_match_request *request = m->request;

	if (gpw_pairing_open(&m->pairing, request->options, &m->mounts, err) < 0)
		return -1;
	if (!m->pairing)
		return gpw_walk_matches(request->roots, pattern, NULL, request->visit,
					request->context, err);
	if (gpw_walk_matches(request->roots, pattern, &m->mounts, pair, m, err) < 0)
		return -1;
	gpw_each (w, &m->waiting)
		if (hand_over(m, w, err) < 0)
			return -1;
	return 0;
}

int gpw_match_runs(const struct gpw_match_request *request, struct gpw_error *err)
{
	struct matching m = { .request = request };
	struct gpw_pattern pattern;
	int rc =
		gpw_match_parse(&pattern, request->pattern, err) < 0 ? -1 : walk(&m, &pattern, err);

	gpw_each (w, &m.waiting) {
		gpw_matched_free(&w->matched);
		free(w->failure);
	}
	free(m.waiting.v);
	gpw_pairing_close(m.pairing);
	gpw_mounts_free(&m.mounts);
	gpw_pattern_free(&pattern);
	return rc;
}

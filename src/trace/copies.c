/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Which files hold the same run. Names cannot tell, since a second run may reuse them and a copy
 * may be called anything. Times can: no two runs begin and end on the same nanosecond.
 */
#include <inttypes.h>

#include "io/path.h"
#include "trace/sources.h"

static const char *const nouns[] = { "kernels", "ranges" };

static void extend(struct gpw_extent *e, const struct gpw_trace_event *event)
{
	e->first_ns = e->count++ ? GPW_MIN(e->first_ns, event->start_ns) : event->start_ns;
	e->last_ns = GPW_MAX(e->last_ns, event->end_ns);
	e->total_ns += (uint64_t)(event->end_ns - event->start_ns);
	e->is_unix = event->is_unix;
}

static const char *place_of(struct gpw_pool *pool, const struct gpw_trace_event *e)
{
	return gpw_pool_printf(pool, "%.*s/%.*s/%.*s/%.*s", GPW_QUOTE(e->host), GPW_QUOTE(e->pid),
			       GPW_QUOTE(e->agent), GPW_QUOTE(e->gpu));
}

/* Reads the file's first event, or all. Not all forms have instant marks, so none counts. */
static int measure(struct gpw_trace_source *source, bool whole, struct gpw_pool *pool,
		   struct gpw_error *err)
{
	struct gpw_extent *extents = whole ? source->whole : source->first;
	bool *known = whole ? &source->knows_whole : &source->knows_first;
	struct gpw_findings ignored = { 0 };
	struct gpw_trace_event event;
	struct gpw_trace_file file;

	if (*known)
		return 0;
	*known = true;

	int rc = gpw_trace_file_open(&file, gpw_trace_source_file(source, source->path), &ignored,
				     err);

	source->form = file.form;
	while (rc >= 0 && (rc = gpw_trace_file_next(&file, &event, err)) > 0) {
		if (gpw_trace_event_is_lost(&event) ||
		    (event.is_range && event.start_ns == event.end_ns))
			continue;
		extend(&extents[event.is_range], &event);
		if (!whole) {
			source->first_place = place_of(pool, &event);
			break;
		}
	}
	gpw_trace_file_close(&file);
	gpw_findings_free(&ignored);
	return GPW_MIN(rc, 0);
}

/* Across clocks, only the length of the whole can be compared. */
static bool is_same(const struct gpw_extent *a, const struct gpw_extent *b)
{
	return a->count == b->count && a->total_ns == b->total_ns &&
	       a->last_ns - a->first_ns == b->last_ns - b->first_ns &&
	       (a->first_ns == b->first_ns || a->is_unix != b->is_unix);
}

static bool differ(const char *a, const char *b)
{
	return *a && *b && strcmp(a, b) != 0;
}

/* GPU Goblin's trace.csv is of the process of trace_kernel_trace.csv. */
static struct gpw_span process_of(const struct gpw_trace_source *source)
{
	struct gpw_span prefix = gpw_trace_prefix(source->path);

	prefix.n -= gpw_span_ends_nocase(prefix, "_");
	return prefix;
}

/* Files of one form that hold one run start with the same event. */
static bool start_alike(const struct gpw_trace_source *a, const struct gpw_trace_source *b)
{
	return a->first_place && b->first_place && strcmp(a->first_place, b->first_place) == 0 &&
	       is_same(&a->first[0], &b->first[0]) && is_same(&a->first[1], &b->first[1]);
}

/* 1 if it is worth reading both to their ends. */
static int may_be_copies(struct gpw_trace_source *a, struct gpw_trace_source *b,
			 struct gpw_pool *pool, struct gpw_error *err)
{
	if (differ(a->pid, b->pid) || a->is_pipe || b->is_pipe)
		return 0;
	if ((!a->form || !b->form || a->form == b->form) &&
	    (measure(a, false, pool, err) < 0 || measure(b, false, pool, err) < 0))
		return -1;
	/* Folders that hold two forms may be named for the forms, and so tell of no hosts. */
	if (a->form == b->form)
		return (!differ(a->host, b->host) || a->tree != b->tree) && start_alike(a, b);

	/* The usual pair, of which one has no ranges and the other no kernels. */
	const struct gpw_trace_form *markers = &gpw_trace_rocprofv3_markers;
	const struct gpw_trace_form *kernels = &gpw_trace_rocprofv3_csv;

	return !(a->form == markers && b->form == kernels) &&
	       !(a->form == kernels && b->form == markers);
}

/* A form that drops events when its buffer is full has fewer. */
static bool is_better(const struct gpw_trace_source *a, const struct gpw_trace_source *b, int kind)
{
	if (a->whole[kind].count != b->whole[kind].count)
		return a->whole[kind].count > b->whole[kind].count;
	return gpw_trace_form_order(a->form) <= gpw_trace_form_order(b->form);
}

static void keep_first(const struct gpw_trace_source *kept, struct gpw_trace_source *copy, int kind,
		       struct gpw_findings *findings)
{
	struct gpw_site site = { .source = copy->path };

	copy->skip[kind] = true;
	if (kept->whole[kind].count == copy->whole[kind].count)
		gpw_findings_add(findings, GPW_CODE_trace_counted_once, site,
				 "its %s are those of %s, and count once", nouns[kind], kept->path);
	else
		gpw_findings_add(findings, GPW_CODE_trace_copies_differ, site,
				 "this has %" PRIu64 " %s of the run that %s has %" PRIu64
				 " of, so only that file's are read",
				 copy->whole[kind].count, nouns[kind], kept->path,
				 kept->whole[kind].count);
}

static bool are_of_two_profilers(const struct gpw_trace_source *a, const struct gpw_trace_source *b)
{
	return a->form != &gpw_trace_kernels_csv && b->form != &gpw_trace_kernels_csv &&
	       !gpw_span_equal(gpw_span_of(a->form->profiler), gpw_span_of(b->form->profiler));
}

static bool is_only_one_of_its_form(const struct gpw_trace_sources *sources,
				    const struct gpw_trace_source *source)
{
	gpw_each (other, sources)
		if (other != source && other->form == source->form)
			return false;
	return true;
}

/*
 * Each profiler has times of its own. Ranks run the same kernels at the same time too, so among
 * several nothing shows which file repeats which.
 */
static void compare_profilers(const struct gpw_trace_sources *sources, struct gpw_trace_source *a,
			      struct gpw_trace_source *b, struct gpw_findings *findings)
{
	const struct gpw_extent *x = &a->whole[0];
	const struct gpw_extent *y = &b->whole[0];
	int64_t span_ns = x->last_ns - x->first_ns;

	if (a->skip[0] || b->skip[0] || !x->count || !y->count || differ(a->host, b->host) ||
	    (x->is_unix == y->is_unix && (x->first_ns > y->last_ns || y->first_ns > x->last_ns)))
		return;
	if (x->count == y->count && llabs(y->last_ns - y->first_ns - span_ns) <= span_ns / 100 &&
	    is_only_one_of_its_form(sources, a) && is_only_one_of_its_form(sources, b))
		keep_first(is_better(a, b, 0) ? a : b, is_better(a, b, 0) ? b : a, 0, findings);
	else
		gpw_findings_add(findings, GPW_CODE_traces_may_repeat,
				 (struct gpw_site){ .source = b->path },
				 "this and %s are of two profilers and may be of one run, whose "
				 "kernels then count twice",
				 a->path);
}

static int compare(struct gpw_trace_source *a, struct gpw_trace_source *b, int kind,
		   struct gpw_findings *findings, struct gpw_error *err)
{
	const struct gpw_extent *x = &a->whole[kind];
	const struct gpw_extent *y = &b->whole[kind];
	bool overlap = x->first_ns <= y->last_ns && y->first_ns <= x->last_ns;
	bool begin_together = x->first_ns == y->first_ns || a->form == b->form;

	if (a->skip[kind] || b->skip[kind] || !x->count || !y->count)
		return 0;
	if (is_same(x, y) || (overlap && gpw_span_equal(process_of(a), process_of(b))) ||
	    (begin_together && x->count == y->count)) {
		bool a_wins = is_better(a, b, kind);

		keep_first(a_wins ? a : b, a_wins ? b : a, kind, findings);
	} else if (begin_together) {
		return gpw_fail(err, GPW_E_AMBIGUOUS, b->path, 0,
				"this and %s share some %s but not all, as when processes are "
				"merged or a copy is cut; name only the files to read",
				a->path, nouns[kind]);
	}
	return 0;
}

/* What trace-normalize wrote into a folder may merge any of the traces there. */
static void skip_own_output(struct gpw_trace_sources *sources, struct gpw_findings *findings)
{
	bool has_raw = false;

	gpw_each (source, sources)
		has_raw |= source->in_folder && source->form != &gpw_trace_kernels_csv &&
			   source->form != &gpw_trace_rocprofv3_markers;
	gpw_each (source, sources) {
		if (!has_raw || !source->in_folder || source->form != &gpw_trace_kernels_csv)
			continue;
		source->skip[0] = source->skip[1] = true;
		gpw_findings_add(
			findings, GPW_CODE_trace_file_skipped,
			(struct gpw_site){ .source = source->path },
			"this kernels CSV is taken for a copy of the traces in its folder");
	}
}

int gpw_trace_sources_skip_copies(struct gpw_trace_sources *sources, struct gpw_findings *findings,
				  struct gpw_error *err)
{
	struct gpw_pool *pool = &sources->pool;

	skip_own_output(sources, findings);
	gpw_each (a, sources) {
		for (struct gpw_trace_source *b = a + 1; b < sources->v + sources->n; b++) {
			int rc = gpw_trace_source_is_copy(a) || gpw_trace_source_is_copy(b)
					 ? 0
					 : may_be_copies(a, b, pool, err);

			if (rc < 0)
				return -1;
			if (rc &&
			    (measure(a, true, pool, err) < 0 || measure(b, true, pool, err) < 0 ||
			     compare(a, b, 0, findings, err) < 0 ||
			     compare(a, b, 1, findings, err) < 0))
				return -1;
			if (rc && are_of_two_profilers(a, b))
				compare_profilers(sources, a, b, findings);
		}
	}
	gpw_trace_sources_name_hosts(sources);
	return pool->failed ? gpw_fail_memory(err) : 0;
}

bool gpw_trace_source_is_copy(const struct gpw_trace_source *source)
{
	const bool *skip = source->skip;

	return (skip[0] || skip[1]) && (skip[0] || !source->whole[0].count) &&
	       (skip[1] || !source->whole[1].count);
}

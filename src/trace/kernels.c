/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The public reader: one file after another, each event put on the wall clock and on its GPU. */
#include "trace/kernels.h"

#include <inttypes.h>

#include "base/instant.h"
#include "trace/gpu_map.h"

/* What is known of the file being read. */
struct progress {
	const struct gpw_trace_source *source; /* NULL between files */
	struct gpw_trace_file file;
	struct gpw_clock found; /* beside it */
	const struct gpw_clock *clock;
	bool has_chosen_clock;
	struct gpw_clock_use use;
	uint64_t events;
};

/* A file that gave the clock, and the first host that it was used for. */
struct loan {
	const char *source, *host;
};

struct gpw_kernels {
	const struct gpw_options *options;
	struct gpw_trace_sources sources;
	size_t next_source;
	struct progress now;
	bool ended;
	bool is_summarised;

	struct gpw_clock given; /* by an option */
	const char *given_host; /* the first that it was used for; NULL until then */
	GPW_ARRAY(struct loan) loans;
	bool has_shared_clock;
	struct gpw_nearby nearby;
	struct gpw_gpu_map gpus;
	struct gpw_findings findings;

	struct gpw_trace_event event;
	struct gpw_kernel kernel;
	struct gpw_buffer name, host, queue, pid, dispatch;
	uint64_t events, dropped;
	struct gpw_site first_dropped;
};

static int prepare(struct gpw_kernels *k, const struct gpw_files *traces, struct gpw_file identity,
		   struct gpw_error *err)
{
	if (!traces->n)
		return gpw_fail_usage(err, "no trace is named; give a file or a folder");
	if (gpw_clock_from_options(&k->given, k->options, &k->sources.pool, err) < 0 ||
	    gpw_gpu_map_open(&k->gpus, k->options, identity, &k->findings, err) < 0)
		return -1;
	gpw_each (trace, traces)
		if (gpw_trace_sources_add(&k->sources, *trace, &k->findings, err) < 0)
			return -1;
	gpw_trace_sources_name_hosts(&k->sources);
	if (k->sources.pool.failed)
		return gpw_fail_memory(err);
	return gpw_trace_sources_skip_copies(&k->sources, &k->findings, err);
}

int gpw_kernels_open(struct gpw_kernels **out, const char *const *paths, size_t count,
		     const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_files traces = { 0 };

	*out = NULL;

	int rc = gpw_files_add_paths(&traces, paths, count)
			 ? gpw_kernels_open_files(out, &traces, options,
						  gpw_on_disk(options ? options->identity : NULL),
						  err)
			 : gpw_fail_memory(err);

	free(traces.v);
	return rc;
}

int gpw_kernels_open_files(struct gpw_kernels **out, const struct gpw_files *traces,
			   const struct gpw_options *options, struct gpw_file identity,
			   struct gpw_error *err)
{
	struct gpw_kernels *k = calloc(1, sizeof *k);

	*out = NULL;
	if (!k)
		return gpw_fail_memory(err);
	k->options = options ? options : &gpw_default_options;
	if (prepare(k, traces, identity, err) < 0) {
		gpw_kernels_close(k);
		return -1;
	}
	*out = k;
	return 0;
}

/* The nearer to the process, the surer that it is from the same boot. */
static int find_clock(struct gpw_kernels *k, struct gpw_error *err)
{
	struct progress *now = &k->now;
	struct gpw_pool *pool = &k->sources.pool;
	struct gpw_trace_source in_own_folder = *now->source;

	in_own_folder.root_bytes = SIZE_MAX;

	const char *paths[3] = { gpw_trace_sibling(pool, now->source, "results.pftrace") };

	if (gpw_nearby_find(&paths[1], &k->nearby, now->source, "clock.json", err) < 0 ||
	    gpw_nearby_find(&paths[2], &k->nearby, &in_own_folder, ".pftrace", err) < 0)
		return -1;
	for (size_t i = 0; !now->found.pairs && i < GPW_COUNT(paths); i++)
		if (paths[i] &&
		    gpw_clock_load(&now->found, gpw_trace_source_file(now->source, paths[i]), pool,
				   err) < 0)
			return -1;
	return pool->failed ? gpw_fail_memory(err) : 0;
}

/* Each host has a boot clock of its own, so one offset cannot fit two. */
static void check_host(struct gpw_kernels *k, const char *first_host)
{
	const char *host = k->kernel.host;

	if (k->has_shared_clock || !gpw_hosts_differ(first_host, host))
		return;
	k->has_shared_clock = true;
	gpw_findings_add(&k->findings, GPW_CODE_clock_from_elsewhere,
			 (struct gpw_site){ .source = k->kernel.source, .line = k->kernel.line },
			 "hosts %s and %s are given one clock, which can fit only one", first_host,
			 host);
}

static void use_given_clock(struct gpw_kernels *k)
{
	k->now.clock = &k->given;
	if (!k->given_host || !*k->given_host)
		k->given_host = k->now.use.host;
	check_host(k, k->given_host);
}

/* A clock that names its host is checked against that name instead. */
static int use_found_clock(struct gpw_kernels *k, struct gpw_error *err)
{
	const struct gpw_clock *found = &k->now.found;
	struct loan loan = { found->source, k->now.use.host };

	k->now.clock = found;
	if (!*loan.host || (found->host && *found->host))
		return 0;
	gpw_each (earlier, &k->loans) {
		if (strcmp(earlier->source, loan.source) == 0) {
			check_host(k, earlier->host);
			return 0;
		}
	}
	return gpw_append(&k->loans, loan) ? 0 : gpw_fail_memory(err);
}

static int choose_clock(struct gpw_kernels *k, struct gpw_error *err)
{
	struct progress *now = &k->now;

	now->has_chosen_clock = true;
	now->use = (struct gpw_clock_use){
		.source = now->source->path,
		.host = gpw_pool_copy(&k->sources.pool, k->kernel.host),
		.first_boot_ns = INT64_MAX,
	};
	if (k->given.pairs)
		use_given_clock(k);
	else if (now->file.clock.pairs)
		now->clock = &now->file.clock;
	else if (find_clock(k, err) < 0)
		return -1;
	else if (now->found.pairs)
		return use_found_clock(k, err);
	else
		gpw_findings_add(&k->findings, GPW_CODE_clock_unknown,
				 (struct gpw_site){ .source = now->source->path },
				 "the times count from the host's boot, and nothing here ties them "
				 "to the wall clock");
	return 0;
}

static int set_times(struct gpw_kernels *k, const struct gpw_trace_event *event,
		     struct gpw_error *err)
{
	struct gpw_kernel *kernel = &k->kernel;
	struct gpw_clock_use *use = &k->now.use;

	if (!event->is_unix && !k->now.has_chosen_clock && choose_clock(k, err) < 0)
		return -1;

	const struct gpw_clock *clock = event->is_unix ? NULL : k->now.clock;
	int64_t offset_ns = clock ? clock->offset_ns : 0;

	if (clock) {
		check_host(k, use->host);
		use->first_boot_ns = GPW_MIN(use->first_boot_ns, event->start_ns);
		use->last_boot_ns = GPW_MAX(use->last_boot_ns, event->end_ns);
	}
	if (event->end_ns > GPW_LAST_NS - GPW_MAX(offset_ns, 0) || event->start_ns + offset_ns <= 0)
		return gpw_fail(err, GPW_E_DAMAGED, kernel->source, event->line,
				"with a clock offset of %" PRId64 " ns, the times %" PRId64
				" to %" PRId64 " are not between 1970 and 2200; check the file and "
				"the clock",
				offset_ns, event->start_ns, event->end_ns);
	kernel->start_ns = event->start_ns + offset_ns;
	kernel->end_ns = event->end_ns + offset_ns;
	kernel->is_unix = event->is_unix || clock;
	return 0;
}

static const char *copy_or(struct gpw_buffer *copy, struct gpw_span text, const char *otherwise)
{
	if (!text.n)
		return otherwise;
	gpw_buffer_set(copy, text);
	return gpw_buffer_text(copy);
}

static int make_kernel(struct gpw_kernels *k, const struct gpw_trace_event *event,
		       struct gpw_error *err)
{
	const struct gpw_trace_source *source = k->now.source;
	struct gpw_kernel *kernel = &k->kernel;

	kernel->is_range = event->is_range;
	kernel->host = copy_or(&k->host, event->host, source->host);
	kernel->gpu = kernel->agent = kernel->pci = "";
	kernel->source = source->path;
	kernel->line = event->line;
	if (k->host.failed)
		return gpw_fail_memory(err);
	if (set_times(k, event, err) < 0)
		return -1;
	k->events++;
	return event->is_range ? 0
			       : gpw_gpu_map_place(&k->gpus, &k->now.file, event, &k->kernel, err);
}

static int next_in_file(struct gpw_kernels *k, struct gpw_error *err)
{
	struct gpw_trace_event *event = &k->event;
	int rc;

	while ((rc = gpw_trace_file_next(&k->now.file, event, err)) > 0) {
		k->now.events++;
		if (k->now.source->skip[event->is_range])
			continue;
		if (!gpw_trace_event_is_lost(event))
			return make_kernel(k, event, err) < 0 ? -1 : 1;
		if (!k->dropped++)
			k->first_dropped = (struct gpw_site){ .source = k->now.source->path,
							      .line = event->line };
	}
	return rc;
}

static int open_file(struct gpw_kernels *k, struct gpw_error *err)
{
	const struct gpw_trace_source *source = &k->sources.v[k->next_source++];

	if (gpw_trace_source_is_copy(source))
		return 0;
	k->now.source = source;
	if (gpw_trace_file_open(&k->now.file, gpw_trace_source_file(source, source->path),
				&k->findings, err) < 0)
		return -1;
	k->now.file.is_summarised = k->is_summarised;
	return gpw_gpu_map_enter(&k->gpus, source, &k->now.file, err);
}

static void close_file(struct gpw_kernels *k)
{
	struct progress *now = &k->now;

	if (now->clock)
		gpw_clock_check(now->clock, now->use, &k->findings);
	if (!now->events && k->sources.n > 1 && now->file.form != &gpw_trace_rocprofv3_markers)
		gpw_findings_add(&k->findings, GPW_CODE_trace_without_kernels,
				 (struct gpw_site){ .source = now->source->path },
				 "this %s file has no kernels", now->file.form->name);
	gpw_trace_file_close(&now->file);
	*now = (struct progress){ 0 };
}

static int finish(struct gpw_kernels *k, struct gpw_error *err)
{
	const char *source = k->sources.n == 1 ? k->sources.v[0].path : NULL;

	k->ended = true;
	if (!k->events && k->dropped)
		return gpw_fail(err, GPW_E_FORMAT, k->first_dropped.source, k->first_dropped.line,
				"the trace has no kernels but %" PRIu64 " with zero or reversed "
				"times; record it again",
				k->dropped);
	if (!k->events)
		return gpw_fail(err, GPW_E_FORMAT, source, 0,
				"the trace has no kernels; check that the program used a GPU, that "
				"kernel tracing was on, and that the profiler ran to its end");
	k->first_dropped.count = k->dropped;
	if (k->dropped)
		gpw_findings_add(&k->findings, GPW_CODE_kernels_dropped, k->first_dropped,
				 "dropped %" PRIu64 " event%s with a zero or reversed time",
				 k->dropped, gpw_plural(k->dropped));
	if (k->given.pairs && !k->given_host)
		gpw_findings_add(&k->findings, GPW_CODE_clock_option_unused,
				 (struct gpw_site){ .source = source },
				 "the trace is on the wall clock already, so no offset is added");
	gpw_gpu_map_report_unused(&k->gpus);
	return gpw_findings_failed(&k->findings) || k->sources.pool.failed ? gpw_fail_memory(err)
									   : 0;
}

static int next_kernel(struct gpw_kernels *kernels, struct gpw_error *err)
{
	while (kernels->now.source || kernels->next_source < kernels->sources.n) {
		int rc = kernels->now.source ? next_in_file(kernels, err) : 0;

		if (rc != 0)
			return rc;
		if (kernels->now.source)
			close_file(kernels);
		else if (open_file(kernels, err) < 0)
			return -1;
	}
	return kernels->ended ? 0 : finish(kernels, err);
}

/* What make_kernel() does, for many at once. The file's first kernel has gone the long way. */
static size_t take_steady(struct gpw_kernels *k, struct gpw_bare_kernel *v)
{
	struct progress *now = &k->now;

	if (!now->has_chosen_clock || !now->file.form->steady)
		return 0;

	int64_t offset_ns = now->clock ? now->clock->offset_ns : 0;
	struct gpw_steady_rules rules = { 1 - GPW_MIN(offset_ns, 0),
					  GPW_LAST_NS - GPW_MAX(offset_ns, 0), &k->gpus.keys,
					  k->gpus.known_before };

	k->kernel.line = now->file.in->line + 1;

	size_t count = now->file.form->steady(&now->file, &rules, v, GPW_MOST_BARE_KERNELS);

	for (size_t i = 0; now->clock && i < count; i++) {
		now->use.first_boot_ns = GPW_MIN(now->use.first_boot_ns, v[i].start_ns);
		now->use.last_boot_ns = GPW_MAX(now->use.last_boot_ns, v[i].end_ns);
		v[i].start_ns += offset_ns;
		v[i].end_ns += offset_ns;
	}
	now->events += count;
	k->events += count;
	return count;
}

int gpw_kernels_next_bare(struct gpw_kernels *kernels, struct gpw_bare_kernels *bare,
			  struct gpw_error *err)
{
	const struct gpw_kernel *k = &kernels->kernel;
	int rc;

	kernels->is_summarised = true;
	bare->first = k;
	bare->n = take_steady(kernels, bare->v);
	if (bare->n)
		return 1;
	do
		rc = next_kernel(kernels, err);
	while (rc > 0 && k->is_range);
	bare->v[bare->n++] =
		(struct gpw_bare_kernel){ kernels->event.name, k->start_ns, k->end_ns,
					  kernels->gpus.place, kernels->event.name_tag };
	return rc;
}

int gpw_kernels_next(struct gpw_kernels *kernels, const struct gpw_kernel **kernel,
		     struct gpw_error *err)
{
	const struct gpw_trace_event *event = &kernels->event;
	struct gpw_kernel *k = &kernels->kernel;
	int rc = next_kernel(kernels, err);

	*kernel = k;
	if (rc <= 0)
		return rc;
	k->name = copy_or(&kernels->name, event->name, "");
	k->queue = copy_or(&kernels->queue, event->queue, "");
	k->pid = copy_or(&kernels->pid, event->pid, kernels->now.source->pid);
	k->dispatch = copy_or(&kernels->dispatch, gpw_span_trim(event->dispatch), "");
	return kernels->name.failed || kernels->dispatch.failed || kernels->queue.failed ||
			       kernels->pid.failed
		       ? gpw_fail_memory(err)
		       : 1;
}

const struct gpw_finding *gpw_kernels_finding(const struct gpw_kernels *kernels, size_t index)
{
	return index < kernels->findings.list.n ? &kernels->findings.list.v[index] : NULL;
}

void gpw_kernels_close(struct gpw_kernels *kernels)
{
	if (!kernels)
		return;
	gpw_trace_file_close(&kernels->now.file);
	gpw_trace_sources_free(&kernels->sources);
	gpw_nearby_free(&kernels->nearby);
	gpw_gpu_map_free(&kernels->gpus);
	gpw_findings_free(&kernels->findings);
	gpw_buffer_free(&kernels->name);
	gpw_buffer_free(&kernels->host);
	gpw_buffer_free(&kernels->queue);
	gpw_buffer_free(&kernels->pid);
	gpw_buffer_free(&kernels->dispatch);
	free(kernels->loans.v);
	free(kernels);
}

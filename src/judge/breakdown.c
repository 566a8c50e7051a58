/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Joins a trace to the judged GPUs, and reports where the two do not fit. */
#include "judge/breakdown.h"

#include <math.h>

#include "judge/premises.h"
#include "trace/form.h"
#include "window/traced.h"

#define NO_TIMELINE SIZE_MAX

/* What shares a power curve: one GPU for kernels, and one host's GPUs for ranges. */
struct lane {
	size_t first_gpu, gpu_count;
	size_t timeline;
	double busy_s; /* its kernels' time in the window, overlaps counted twice */
};

struct walk {
	struct gpw_breakdown *b;
	struct gpw_result *r;
	struct gpw_attribution *attribution;
	size_t timelines;

	struct gpw_names lane_keys;
	GPW_ARRAY(struct lane) lanes;
	struct gpw_names kernel_names; /* with --by class, each one's part is looked up once */
	GPW_ARRAY(size_t) part_of_kernel;
	struct gpw_names threads, hosts;
	struct gpw_strings logged_hosts; /* what the logs call each of the hosts */
	struct gpw_buffer key;

	uint64_t met;
	struct gpw_interval traced;
	struct gpw_dispatches dispatches;
	struct gpw_names agents; /* while the log has one GPU */
	bool log_has_one_gpu, has_unmapped_agent;
	struct gpw_premises premises;
};

static bool by_range(const struct walk *w)
{
	return w->b->by == GPW_BY_RANGE;
}

/* With one host in the logs, the trace need not name it. */
static struct gpw_span lane_key(struct walk *w, const char *host, const char *gpu)
{
	gpw_buffer_set(&w->key, gpw_span_of(w->r->store->several_hosts ? host : ""));
	gpw_buffer_putc(&w->key, '/');
	gpw_buffer_puts(&w->key, by_range(w) ? "" : gpu);
	return gpw_buffer_span(&w->key);
}

/* The GPUs are in order of host, so each lane's are neighbours. */
static int make_lanes(struct walk *w, struct gpw_error *err)
{
	size_t logged = 0;

	gpw_each (d, &w->r->store->devices)
		logged += gpw_device_is_main(w->r->store, d) && d->has_valid_row;
	w->log_has_one_gpu = logged == 1;
	for (size_t i = 0; i < w->r->gpus.n; i++) {
		const struct gpw_device *d = w->r->gpus.v[i].device;
		size_t number = gpw_names_add(&w->lane_keys, lane_key(w, d->host, d->gpu));

		if (number == GPW_NO_NAME ||
		    (number == w->lanes.n &&
		     !gpw_append(&w->lanes, ((struct lane){ i, 0, NO_TIMELINE, 0 }))))
			return gpw_fail_memory(err);
		w->lanes.v[number].gpu_count++;
	}
	return 0;
}

static struct gpw_gpus gpus_of(const struct walk *w, const struct lane *lane)
{
	return (struct gpw_gpus){ w->r->gpus.v + lane->first_gpu, lane->gpu_count, 0 };
}

static int start_timeline(struct walk *w, struct lane *lane, struct gpw_error *err)
{
	struct gpw_gpus gpus = gpus_of(w, lane);
	struct gpw_series curve = { 0 };
	int rc = gpw_gpus_total(&gpus, w->r->window->span, &curve)
			 ? gpw_attribution_add_timeline(w->attribution, &curve, err)
			 : gpw_fail_memory(err);

	free(curve.v);
	lane->timeline = w->timelines++;
	return rc;
}

static int find_part(struct walk *w, const struct gpw_kernel *k, size_t *part,
		     struct gpw_error *err)
{
	struct gpw_breakdown *b = w->b;
	bool by_class = b->by == GPW_BY_CLASS;
	size_t number =
		gpw_names_add(by_class ? &w->kernel_names : &b->names, gpw_span_of(k->name));

	if (number == GPW_NO_NAME)
		return gpw_fail_memory(err);
	if (number == GPW_MAX_KERNEL_NAMES)
		return gpw_trace_fail_many_names(k->source, k->line, err);
	if (by_class && number == w->part_of_kernel.n) {
		size_t class = gpw_names_add(&b->names,
					     gpw_span_of(gpw_classes_find(&b->classes, k->name)));

		if (class == GPW_NO_NAME || !gpw_append(&w->part_of_kernel, class))
			return gpw_fail_memory(err);
	}
	*part = by_class ? w->part_of_kernel.v[number] : number;
	return 0;
}

/* The host's own name, unless just one host of the logs has its short or its full name. */
static const char *find_logged_host(const struct gpw_gpus *gpus, const char *host)
{
	const char *found = NULL;

	gpw_each (gpu, gpus) {
		const char *logged = gpu->device->host;

		if (!*logged || gpw_hosts_differ(logged, host))
			continue;
		if (found && strcmp(found, logged) != 0)
			return host;
		found = logged;
	}
	return found ? found : host;
}

/* NULL: out of memory. */
static const char *note_host(struct walk *w, const char *host)
{
	size_t number = gpw_names_add(&w->hosts, gpw_span_of(host));

	if (number == GPW_NO_NAME ||
	    (number == w->logged_hosts.n &&
	     !gpw_append(&w->logged_hosts,
			 find_logged_host(&w->r->gpus, gpw_names_text(&w->hosts, number)))))
		return NULL;
	return w->logged_hosts.v[number];
}

/* The kernel's GPU; or the log's only one, for as long as the trace has shown one agent. */
static const char *gpu_of(struct walk *w, const struct gpw_kernel *k)
{
	if (k->is_range || !w->log_has_one_gpu)
		return k->gpu;
	w->has_unmapped_agent |= !k->gpu[0];
	w->key.failed |= gpw_names_add(&w->agents, gpw_span_of(k->agent)) == GPW_NO_NAME;
	if (!w->has_unmapped_agent)
		return k->gpu;
	return w->agents.list.n == 1 ? w->r->gpus.v->device->gpu : "";
}

static int check_device(const struct walk *w, const char *gpu, const struct gpw_kernel *k,
			struct gpw_error *err)
{
	if (w->hosts.list.n > 1 && !w->r->store->several_hosts)
		return gpw_fail(err, GPW_E_USAGE, k->source, k->line,
				"the trace is of several hosts (%s, %s), and the power of one; "
				"give each host's log, or one host's trace",
				gpw_names_text(&w->hosts, 0), k->host);
	if (!k->is_range && !gpu[0])
		return gpw_fail(err, GPW_E_USAGE, k->source, k->line,
				"the trace does not tell which GPU is its agent '%s'; give "
				"--gpu-map '%s=GPU', and next time keep rocprofv3's agent_info.csv",
				k->agent, k->agent);
	return 0;
}

static void note_stray(struct walk *w, const struct gpw_kernel *k)
{
	struct gpw_site site = {
		.gpu = k->gpu[0] ? k->gpu : NULL,
		.source = k->source,
		.line = k->line,
		.as_note = w->r->options->gpus != NULL,
	};

	gpw_findings_add(&w->r->findings, GPW_CODE_traced_without_power, site,
			 "the trace has work on %s%s%s%s, whose power is not in the total",
			 k->gpu[0] ? "GPU " : "a host", k->gpu, k->host[0] ? " of " : "", k->host);
}

static int visit(void *context, const struct gpw_kernel *k, struct gpw_error *err)
{
	struct walk *w = context;
	struct gpw_interval window = w->r->window->span;
	struct gpw_activity activity = { .start_ns = k->start_ns, .end_ns = k->end_ns };

	if (k->is_range != by_range(w))
		return 0;
	w->met++;
	w->traced.start_ns = GPW_MIN(w->traced.start_ns, k->start_ns);
	w->traced.end_ns = GPW_MAX(w->traced.end_ns, k->end_ns);
	if (k->end_ns <= window.start_ns || k->start_ns >= window.end_ns ||
	    (k->is_range && k->start_ns == k->end_ns))
		return 0;

	const char *host = k->host[0] ? note_host(w, k->host) : "";

	const char *gpu = gpu_of(w, k);

	if (!host || (!k->is_range && !gpw_dispatches_add(&w->dispatches, k)))
		return gpw_fail_memory(err);
	if (check_device(w, gpu, k, err) < 0)
		return -1;

	size_t number = gpw_names_find(&w->lane_keys, lane_key(w, host, gpu));

	if (number == GPW_NO_NAME) {
		note_stray(w, k);
		return 0;
	}

	struct lane *lane = &w->lanes.v[number];

	lane->busy_s += gpw_seconds(GPW_MIN(k->end_ns, window.end_ns) -
				    GPW_MAX(k->start_ns, window.start_ns));
	if (k->is_range) {
		gpw_buffer_printf(&w->key, "%s/%s", k->pid, k->queue);
		activity.thread = gpw_names_add(&w->threads, gpw_buffer_span(&w->key));
	}
	if (w->key.failed || activity.thread == GPW_NO_NAME)
		return gpw_fail_memory(err);
	if ((lane->timeline == NO_TIMELINE && start_timeline(w, lane, err) < 0) ||
	    find_part(w, k, &activity.part, err) < 0)
		return -1;
	return gpw_attribution_add(w->attribution, lane->timeline, &activity, err);
}

static int fail_nothing_to_attribute(const struct walk *w, struct gpw_error *err)
{
	const char *source = w->r->inputs->traces.v[0].path;
	const char *what = by_range(w) ? "range" : "kernel";
	struct gpw_interval window = w->r->window->span;

	if (!w->met)
		return gpw_fail(err, GPW_E_FORMAT, source, 0, "the trace has no %ss; %s", what,
				by_range(w) ? "record with --marker-trace, and name the folder "
					      "that has both files"
					    : "record with --kernel-trace");
	if (w->traced.end_ns > window.start_ns && w->traced.start_ns < window.end_ns)
		return gpw_fail(err, GPW_E_USAGE, source, 0,
				"no %s in the window is on a GPU of the power log; check "
				"--gpu-map, --gpus and --host",
				what);
	return gpw_fail(err, GPW_E_USAGE, source, 0,
			"no %s lies in the window: the first starts %.3f s from its start; check "
			"that the trace, its clock and the log are of one run",
			what, gpw_seconds(w->traced.start_ns) - gpw_seconds(window.start_ns));
}

static struct gpw_share *share_named(struct gpw_attribution_result *parts, size_t part)
{
	struct gpw_share *last = &parts->shares.v[parts->shares.n - 1];

	if (part == GPW_PART_IDLE)
		return last;
	if (parts->shares.n > 1 && last[-1].part == GPW_PART_OTHER)
		return last - 1;
	last[1] = last[0];
	last[0] = (struct gpw_share){ .part = GPW_PART_OTHER };
	parts->shares.n++;
	return last;
}

/* A busy GPU that the trace missed would teach the fit that idling is costly. It is set aside. */
static void add_untraced(struct walk *w, const struct gpw_gpu *gpu)
{
	struct gpw_attribution_result *parts = &w->b->parts;
	struct gpw_share *share = share_named(parts, gpu->idle ? GPW_PART_IDLE : GPW_PART_OTHER);
	struct gpw_site site = gpw_site_of(&w->r->store->sources, gpu->id, gpu->inside.v);
	double known_j = gpu->idle ? gpu->energy_j : NAN;

	parts->total_j += gpu->energy_j;
	share->allocated_j += gpu->energy_j;
	share->busy_s += by_range(w) ? 0 : gpw_interval_s(w->r->window->span);
	share->estimated_j += known_j;
	share->low_j += known_j;
	share->high_j += known_j;
	site.joules = gpu->energy_j;
	site.as_note = gpu->idle;
	gpw_findings_add(&w->r->findings, GPW_CODE_gpu_not_traced, site,
			 "the trace has no %s for GPU %s in the window, so its energy is in %s",
			 by_range(w) ? "ranges" : "kernels", gpu->id,
			 gpu->idle ? "(idle)" : "(other)");
}

static void judge_lanes(struct walk *w)
{
	gpw_each (lane, &w->lanes)
		for (size_t i = 0; i < lane->gpu_count; i++) {
			const struct gpw_gpu *gpu = &w->r->gpus.v[lane->first_gpu + i];

			if (lane->timeline == NO_TIMELINE)
				add_untraced(w, gpu);
			else if (gpu->idle && !by_range(w))
				gpw_findings_add(
					&w->r->findings, GPW_CODE_kernels_on_idle_gpu,
					gpw_site_of(&w->r->store->sources, gpu->id, gpu->inside.v),
					"the trace puts kernels on GPU %s, which idles by its "
					"power",
					gpu->id);
		}
}

/* A container has a name of its own, so this alone is no reason to refuse. */
static void judge_host(struct walk *w, struct gpw_site site)
{
	const char *logged = w->r->gpus.v->device->host;
	const char *traced = w->hosts.list.n ? gpw_names_text(&w->hosts, 0) : "";

	if (!w->r->store->several_hosts && gpw_hosts_differ(logged, traced))
		gpw_findings_add(&w->r->findings, GPW_CODE_traced_without_power, site,
				 "the trace is of host %s, and is given the power of host %s",
				 traced, logged);
}

static void check_premises(struct walk *w)
{
	w->premises =
		(struct gpw_premises){ .r = w->r, .kernels_span = by_range(w) ? NULL : &w->traced };
	gpw_each (lane, &w->lanes)
		if (lane->timeline != NO_TIMELINE)
			gpw_premises_check_gpus(&w->premises, gpus_of(w, lane), lane->busy_s);
	gpw_premises_check_dispatches(&w->premises, &w->dispatches);
	if (w->premises.why_broken)
		gpw_attribution_withhold(w->attribution);
}

static void judge_breakdown(struct walk *w)
{
	struct gpw_result *r = w->r;
	struct gpw_interval window = r->window->span;
	struct gpw_interval shared = gpw_interval_common(window, w->traced);
	double missed_s = gpw_interval_s(window) - gpw_interval_s(shared);
	struct gpw_site site = { .source = r->inputs->traces.v[0].path };

	judge_lanes(w);
	judge_host(w, site);
	gpw_premises_explain(&w->premises, &w->b->parts, site);
	site.joules = missed_s * gpw_result_get(r, GPW_OF_ALL, GPW_MEAN_W);
	if (!by_range(w) && missed_s > GPW_MOST_UNTRACED_SHARE * gpw_interval_s(window))
		gpw_findings_add(&r->findings, GPW_CODE_trace_shorter_than_window, site,
				 "%g s of the window lie before the first kernel or after the "
				 "last, and count as (idle)",
				 round(missed_s * 1000) / 1000);
}

static int attribute(struct walk *w, struct gpw_error *err)
{
	struct gpw_result *r = w->r;
	struct gpw_attribution_result *parts = &w->b->parts;
	/* A window from the trace has brought the readers' findings already. */
	struct gpw_findings *findings = r->window->source == GPW_FROM_TRACE ? NULL : &r->findings;

	if (make_lanes(w, err) < 0 ||
	    gpw_trace_walk(&(struct gpw_trace_walk){ r->options, r->inputs, visit, w, findings },
			   err) < 0)
		return -1;
	if (!w->timelines)
		return fail_nothing_to_attribute(w, err);
	check_premises(w);
	if (gpw_attribution_solve(w->attribution, w->b->top, parts, err) < 0)
		return -1;
	if (!gpw_reserve(&parts->shares, parts->shares.n + 1))
		return gpw_fail_memory(err);
	judge_breakdown(w);
	return gpw_findings_failed(&r->findings) ? gpw_fail_memory(err) : 0;
}

int gpw_breakdown_make(struct gpw_breakdown *b, struct gpw_result *r, struct gpw_error *err)
{
	struct walk w = { .b = b, .r = r, .traced = { INT64_MAX, INT64_MIN } };

	if (r->options->sensor_lag_s > 0)
		return gpw_fail_usage(err, "--sensor-lag corrects a total and not its parts, whose "
					   "fit allows for a lag; leave it out");
	if (!gpw_result_valid(r))
		return 0;
	w.attribution =
		gpw_attribution_new(by_range(&w) ? GPW_ATTRIBUTE_RANGES : GPW_ATTRIBUTE_KERNELS);

	int rc = w.attribution ? attribute(&w, err) : gpw_fail_memory(err);

	gpw_attribution_free(w.attribution);
	gpw_names_free(&w.lane_keys);
	gpw_names_free(&w.kernel_names);
	gpw_names_free(&w.threads);
	gpw_names_free(&w.hosts);
	gpw_names_free(&w.agents);
	gpw_dispatches_free(&w.dispatches);
	gpw_buffer_free(&w.key);
	free(w.logged_hosts.v);
	free(w.lanes.v);
	free(w.part_of_kernel.v);
	return rc;
}

void gpw_breakdown_free(struct gpw_breakdown *b)
{
	gpw_classes_free(&b->classes);
	gpw_names_free(&b->names);
	free(b->parts.shares.v);
	*b = (struct gpw_breakdown){ 0 };
}

const char *gpw_breakdown_name(const struct gpw_breakdown *b, const struct gpw_share *share)
{
	if (share->part == GPW_PART_IDLE || share->part == GPW_PART_OTHER)
		return share->part == GPW_PART_IDLE ? "(idle)" : "(other)";
	return gpw_names_text(&b->names, share->part);
}

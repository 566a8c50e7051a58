/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Chooses a window's source from the options, and holds what the sources share. */
#include "window/window.h"

#include <math.h>

#include "discover/conventions.h"
#include "io/path.h"

const char *const gpw_work_keys[GPW_WORK_COUNT] = {
	"completed",
	"total_input_tokens",
	"total_output_tokens",
};

const char *gpw_window_source_name(enum gpw_window_source source)
{
	static const char *const names[] = {
		[GPW_FROM_BENCHMARK] = "benchmark_result",
		[GPW_FROM_FLAGS] = "flags",
		[GPW_FROM_LIST] = "windows_file",
		[GPW_FROM_COMMAND] = "command",
		[GPW_FROM_AIPERF] = "aiperf_profile_lifecycle",
		[GPW_FROM_AGENTX_PACKAGE] = "aiperf_multinode_custom_benchmark",
		[GPW_FROM_MLPERF] = "mlperf",
		[GPW_FROM_TRACE] = "trace",
		[GPW_FROM_WHOLE_LOG] = "whole",
		[GPW_FROM_ACTIVITY] = "inferred",
		[GPW_FROM_STRETCHES] = "inferred",
	};

	return names[source];
}

const char *gpw_use_name(enum gpw_use use)
{
	static const char *const names[] = {
		[GPW_AS_TELEMETRY] = "telemetry",
		[GPW_AS_IDENTITY] = "identity",
		[GPW_AS_TIMEZONE] = "timezone",
		[GPW_AS_COUNTER] = "counter",
		[GPW_AS_BENCHMARK_RESULT] = "benchmark_result",
		[GPW_AS_REQUESTS] = "requests",
		[GPW_AS_COMMAND] = "command",
		[GPW_AS_WINDOWS] = "windows",
		[GPW_AS_PACKAGE] = "package",
		[GPW_AS_ROLES] = "roles",
		[GPW_AS_TRACE] = "trace",
	};

	return names[use];
}

double gpw_window_count(const struct gpw_window *w, enum gpw_work work)
{
	return w->has_counts && w->counts[work] >= 0 ? (double)w->counts[work] : NAN;
}

const char *gpw_window_work_unit(const struct gpw_window *w, const struct gpw_options *o)
{
	if (!(w->work > 0))
		return NULL;
	return o->work_unit ? o->work_unit : "unit";
}

bool gpw_durations_differ(double seconds, double reference_s)
{
	return fabs(seconds - reference_s) > fmax(0.5, 0.01 * reference_s);
}

void gpw_window_place(struct gpw_window *w, struct gpw_interval span)
{
	w->placed = true;
	w->span = span;
	w->reported_duration_s = gpw_interval_s(span);
}

void gpw_window_use(struct gpw_window *w, struct gpw_file file, enum gpw_use use)
{
	gpw_each (used, &w->used)
		if (strcmp(used->file.path, file.path) == 0)
			return;
	w->pool.failed |= !gpw_append(&w->used, ((struct gpw_used_file){ file, use, NULL }));
}

void gpw_window_label(struct gpw_window *w, struct gpw_span key, const char *value)
{
	if (!value)
		return;
	struct gpw_pool *pool = &w->pool;
	struct gpw_label fresh = { gpw_pool_span(pool, key), gpw_pool_copy(pool, value) };

	gpw_each (label, &w->labels)
		if (gpw_span_is(key, label->key)) {
			*label = fresh;
			return;
		}
	pool->failed |= !gpw_append(&w->labels, fresh);
}

int gpw_window_instant(struct gpw_window *w, const struct gpw_time *time,
		       const struct gpw_options *options, int64_t *ns, struct gpw_error *err)
{
	*ns = time->ns;
	if (time->zoned)
		return 0;
	if (!w->zone && gpw_zone_open(&w->zone, options->tz, err) < 0)
		return -1;
	*ns = gpw_zone_resolve(w->zone, time->ns, -1);
	w->zone_east_s = (time->ns - *ns) / GPW_NS_PER_S;
	if (!options->tz)
		gpw_findings_add(
			&w->findings, GPW_CODE_timezone_assumed,
			(struct gpw_site){ .source = w->result.path },
			"the window's times name no zone, and were read in this process's (%s)",
			gpw_zone_name(w->zone));
	return 0;
}

int gpw_window_parse_edge(struct gpw_window *w, const char *name, struct gpw_span text,
			  const struct gpw_options *options, int64_t *ns, struct gpw_error *err)
{
	struct gpw_time_style style = { .order = (enum gpw_date_order)options->date_order };
	struct gpw_time time;

	enum gpw_time_outcome outcome = gpw_time_parse(text, &style, &time);

	if (outcome == GPW_TIME_AMBIGUOUS)
		return gpw_fail_usage(err,
				      "day and month cannot be told apart in the %s, '%.*s'; give "
				      "--date-order dmy or mdy",
				      name, GPW_QUOTE(text));
	if (outcome != GPW_TIME_OK)
		return gpw_fail_usage(err,
				      "the %s, '%.*s', is not a time; give seconds since 1970, or "
				      "a date such as 2026-09-21T14:13:20Z",
				      name, GPW_QUOTE(text));
	return gpw_window_instant(w, &time, options, ns, err);
}

static int from_flags(struct gpw_window *w, const struct gpw_options *options,
		      struct gpw_error *err)
{
	bool has_duration = options->duration_s > 0;
	int64_t duration_ns = has_duration ? llround(options->duration_s * 1e9) : 0;
	struct gpw_interval span = { 0 };

	if ((!options->start || !options->end) && !has_duration)
		return gpw_fail_usage(err, "the window has only one edge; give both --start and "
					   "--end, or one and --duration");
	if ((options->start && gpw_window_parse_edge(w, "start", gpw_span_of(options->start),
						     options, &span.start_ns, err) < 0) ||
	    (options->end && gpw_window_parse_edge(w, "end", gpw_span_of(options->end), options,
						   &span.end_ns, err) < 0))
		return -1;
	if (!options->start)
		span.start_ns = GPW_MAX(span.end_ns - duration_ns, 0);
	if (!options->end)
		span.end_ns = span.start_ns + duration_ns;
	if (span.end_ns <= span.start_ns)
		return gpw_fail_usage(
			err, "--end is not after --start; check their order and their zones");
	w->source = GPW_FROM_FLAGS;
	gpw_window_place(w, span);
	return 0;
}

bool gpw_window_is(const struct gpw_options *o, const char *kind)
{
	return o->window && strcmp(o->window, kind) == 0;
}

bool gpw_window_needs_trace(const struct gpw_options *o)
{
	return o->window && (strcmp(o->window, "kernels") == 0 ||
			     (strncmp(o->window, "range:", 6) == 0 && o->window[6]));
}

static int from_kind(struct gpw_window *w, const struct gpw_options *options, struct gpw_error *err)
{
	const char *colon = strchr(options->window, ':');

	if (gpw_window_needs_trace(options))
		return gpw_window_from_trace(w, colon ? colon + 1 : NULL, options, err);
	if (gpw_window_is(options, "command"))
		return gpw_window_from_commands(w, options, err);
	if (gpw_window_is(options, "whole"))
		w->source = GPW_FROM_WHOLE_LOG;
	else if (gpw_window_is(options, "active"))
		w->source = GPW_FROM_ACTIVITY;
	else if (gpw_window_is(options, "stretches"))
		w->source = GPW_FROM_STRETCHES;
	else
		return gpw_fail_usage(err,
				      "--window cannot be '%s'; give whole, active, stretches, "
				      "command, kernels or range:NAME",
				      options->window);
	w->from_telemetry = true;
	w->reported_duration_s = NAN;
	return 0;
}

static int check_sources(const struct gpw_window *w, const struct gpw_options *o,
			 struct gpw_error *err)
{
	int given = (o->start || o->end) + (o->window != NULL);
	int results = (w->result.path != NULL) + (w->result_dir != NULL);

	if (given > 1 || results > 1 || (o->windows && given + results))
		return gpw_fail_usage(err, "several options each give a window; keep one");
	if (results && gpw_window_is(o, "stretches"))
		return gpw_fail_usage(err, "a result's counts are of one window, and --window "
					   "stretches gives several; give --window active");
	if (o->duration_s > 0 && !gpw_window_is(o, "active") && !o->start == !o->end)
		return gpw_fail_usage(err, "--duration has no place to start from; give it with "
					   "--window active, or with one of --start and --end");
	if (!given && !results && !o->windows && !w->by_command)
		return gpw_fail(err, GPW_E_USAGE, w->run, 0,
				"no window is given%s; give --bench-result FILE, --start and "
				"--end, or --window active, whole or kernels",
				w->run ? ", and the folder has no benchmark result" : "");
	return 0;
}

int gpw_window_check_options(const struct gpw_options *o, struct gpw_error *err)
{
	/* by_command, since a run may yet give the window that the options do not. */
	struct gpw_window w = { .result = gpw_on_disk(o->bench_result),
				.result_dir = o->result_dir,
				.by_command = true };
	bool failed = check_sources(&w, o, err) < 0 ||
		      ((o->start || o->end) && from_flags(&w, o, err) < 0) ||
		      (o->window && !gpw_window_needs_trace(o) && !gpw_window_is(o, "command") &&
		       from_kind(&w, o, err) < 0);

	gpw_window_free(&w);
	return failed ? -1 : 0;
}

int gpw_window_resolve(struct gpw_window *w, const struct gpw_options *options,
		       struct gpw_error *err)
{
	struct gpw_pool *pool = &w->pool;

	if (check_sources(w, options, err) < 0)
		return -1;
	if (options->windows) {
		w->source = GPW_FROM_LIST;
		gpw_window_use(w, w->inputs->windows, GPW_AS_WINDOWS);
	}
	if (w->by_command && !w->result.path && gpw_window_from_commands(w, options, err) < 0)
		return -1;
	if (w->result.path)
		w->result.path = gpw_path_tidy(pool, w->result.path);
	/* The result comes after a window that is given, to which it only adds counts and labels.
	 */
	if (((options->start || options->end) && from_flags(w, options, err) < 0) ||
	    (options->window && from_kind(w, options, err) < 0) ||
	    (w->result.path && gpw_window_from_result(w, options, err) < 0) ||
	    (w->result_dir &&
	     gpw_window_from_artifacts(
		     w, gpw_on_disk(gpw_path_join(pool, w->result_dir, GPW_AIPERF_FOLDER)), options,
		     err) < 0))
		return -1;
	if (options->work > 0)
		w->work = options->work;
	gpw_each (label, &w->inputs->labels)
		gpw_window_label(w, gpw_span_of(label->key), label->value);
	gpw_each (label, &options->labels) {
		const char *equals = strchr(*label, '=');

		gpw_window_label(w, (struct gpw_span){ *label, (size_t)(equals - *label) },
				 equals + 1);
	}
	return gpw_window_failed(w) ? gpw_fail_memory(err) : 0;
}

void gpw_window_free(struct gpw_window *w)
{
	free(w->labels.v);
	free(w->used.v);
	gpw_zone_close(w->zone);
	gpw_findings_free(&w->findings);
	gpw_pool_free(&w->pool);
	*w = (struct gpw_window){ 0 };
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The formal window of a run, with its counts and labels, and where they come from. */
#ifndef GPW_WINDOW_WINDOW_H
#define GPW_WINDOW_WINDOW_H

#include "base/findings.h"
#include "base/options.h"
#include "base/timetext.h"
#include "discover/inputs.h"
#include "energy/series.h"
#include "io/json.h"
#include "io/zone.h"

/* What a file was used as. */
enum gpw_use {
	GPW_AS_TELEMETRY,
	GPW_AS_IDENTITY,
	GPW_AS_TIMEZONE,
	GPW_AS_COUNTER,
	GPW_AS_BENCHMARK_RESULT,
	GPW_AS_REQUESTS,
	GPW_AS_COMMAND,
	GPW_AS_WINDOWS,
	GPW_AS_PACKAGE,
	GPW_AS_ROLES,
	GPW_AS_TRACE,
};

/* A file that went into a result. */
struct gpw_used_file {
	struct gpw_file file;
	enum gpw_use use;
	const char *sha256; /* with --sha256, unless it is a pipe or is gone */
};

enum gpw_work {
	GPW_QUERIES,
	GPW_INPUT_TOKENS,
	GPW_OUTPUT_TOKENS,
	GPW_WORK_COUNT,
};

enum gpw_window_source {
	GPW_FROM_NOWHERE, /* not settled yet */
	GPW_FROM_BENCHMARK,
	GPW_FROM_FLAGS,
	GPW_FROM_LIST,
	GPW_FROM_COMMAND,
	GPW_FROM_AIPERF,
	GPW_FROM_AGENTX_PACKAGE,
	GPW_FROM_MLPERF,
	GPW_FROM_TRACE,
	GPW_FROM_WHOLE_LOG,
	GPW_FROM_ACTIVITY,
	GPW_FROM_STRETCHES,
};

/* A zeroed window is empty. */
struct gpw_window {
	/* Set by the caller of gpw_window_resolve(). */
	const struct gpw_run_inputs *inputs;
	struct gpw_file result; /* the benchmark's; its path may be NULL */
	const char *result_dir; /* an AgentX run's folder, or NULL */
	bool by_command;	/* power-record's span may be taken, for lack of any other */
	const char *run, *name; /* its run's folder, and its name among several; or NULL */

	enum gpw_window_source source;
	bool from_telemetry; /* it can be placed only once the logs are read */
	bool placed;	     /* span holds; else the findings or the logs say why not */
	struct gpw_interval span;
	struct gpw_interval own_span; /* the result's, beside a window from elsewhere; or zeros */
	double reported_duration_s;
	const char *doubt;	  /* why an inferred window may be wrong, or NULL */
	double placement_range_j; /* of its energy, over the other places that it could have */
	bool has_counts;
	int64_t counts[GPW_WORK_COUNT]; /* 0 for a bad one, and -1 where the source has none */
	double work;			/* in units of --work-unit; 0 for none */
	GPW_ARRAY(struct gpw_label) labels;
	GPW_ARRAY(struct gpw_used_file) used;
	struct gpw_zone *zone; /* of times that name none; NULL until there is such a time */
	int64_t zone_east_s;   /* its offset at the last such time */
	struct gpw_findings findings;
	struct gpw_pool pool;
};

static inline bool gpw_window_failed(const struct gpw_window *w)
{
	return w->pool.failed || gpw_findings_failed(&w->findings);
}

/* NAN where the window has no such count. */
double gpw_window_count(const struct gpw_window *w, enum gpw_work work);
/* NULL for a window without work. */
const char *gpw_window_work_unit(const struct gpw_window *w, const struct gpw_options *o);

/* The result's window_source, which is NULL for GPW_FROM_NOWHERE; and an input's role. */
const char *gpw_window_source_name(enum gpw_window_source source);
const char *gpw_use_name(enum gpw_use use);

/* The keys of the counts, in a benchmark JSON and in the result. */
extern const char *const gpw_work_keys[GPW_WORK_COUNT];

/* A client times itself by another clock than it stamps with, so a little is allowed. */
bool gpw_durations_differ(double seconds, double reference_s);

/* True if --window is this word. */
bool gpw_window_is(const struct gpw_options *o, const char *kind);

/* True if --window names the span of a trace's kernels or of its range. */
bool gpw_window_needs_trace(const struct gpw_options *o);

/* Fails for window options that would fail with any run. It reads none of their files. */
GPW_MUST_USE int gpw_window_check_options(const struct gpw_options *o, struct gpw_error *err);

/* Works out the window that the options ask for. Free it even after a failure. */
GPW_MUST_USE int gpw_window_resolve(struct gpw_window *w, const struct gpw_options *options,
				    struct gpw_error *err);
void gpw_window_free(struct gpw_window *w);

/* For the readers of each source of windows. */
void gpw_window_place(struct gpw_window *w, struct gpw_interval span);
/* A NULL value changes nothing. */
void gpw_window_label(struct gpw_window *w, struct gpw_span key, const char *value);
void gpw_window_use(struct gpw_window *w, struct gpw_file file, enum gpw_use use);

/* `name`, "start" or "end", is for the message. */
GPW_MUST_USE int gpw_window_parse_edge(struct gpw_window *w, const char *name, struct gpw_span text,
				       const struct gpw_options *options, int64_t *ns,
				       struct gpw_error *err);

/* The label that a result's key gives, as concurrency for conc; or else the key itself. */
const char *gpw_label_of_key(const char *key);

/* 0 for a benchmark result that has counts alone; 1 for any other, damaged ones too. */
GPW_MUST_USE int gpw_result_has_window(struct gpw_file result, const struct gpw_options *options,
				       struct gpw_error *err);

/* A time without a zone is in --tz, or else in the process's. */
GPW_MUST_USE int gpw_window_instant(struct gpw_window *w, const struct gpw_time *time,
				    const struct gpw_options *options, int64_t *ns,
				    struct gpw_error *err);

GPW_MUST_USE int gpw_window_from_commands(struct gpw_window *w, const struct gpw_options *options,
					  struct gpw_error *err);

/* For a result that has counts and no times, once its duration is read. */
GPW_MUST_USE int gpw_window_within_commands(struct gpw_window *w, const struct gpw_options *options,
					    struct gpw_error *err);
/* How many items of an array the paths of --result-key reach. */
size_t gpw_result_keys_items(const struct gpw_options *options);
/* A client's own JSON, by those paths. */
GPW_MUST_USE int gpw_window_from_keys(struct gpw_window *w, const cJSON *root,
				      const struct gpw_options *options, struct gpw_error *err);
/* range is a name, or NULL for all kernels. */
GPW_MUST_USE int gpw_window_from_trace(struct gpw_window *w, const char *range,
				       const struct gpw_options *options, struct gpw_error *err);

/* A bad result is a finding; these fail only for lack of memory, a limit or an unknown --tz. */
GPW_MUST_USE int gpw_window_from_result(struct gpw_window *w, const struct gpw_options *options,
					struct gpw_error *err);
GPW_MUST_USE int gpw_window_from_aiperf(struct gpw_window *w, struct gpw_file summary,
					const struct gpw_options *options, struct gpw_error *err);
/* The profile in that folder, or in its first subfolder that has one. */
GPW_MUST_USE int gpw_window_from_artifacts(struct gpw_window *w, struct gpw_file folder,
					   const struct gpw_options *options,
					   struct gpw_error *err);
GPW_MUST_USE int gpw_window_from_mlperf(struct gpw_window *w, struct gpw_input *in,
					const struct gpw_options *options, struct gpw_error *err);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The formal window of a run, with its counts and labels, and where they come from. */
#ifndef GPW_RUN_WINDOW_H
#define GPW_RUN_WINDOW_H

#include "base/findings.h"
#include "base/options.h"
#include "base/timetext.h"
#include "energy/series.h"
#include "io/input.h"

struct gpw_label {
	const char *key, *value;
};

enum gpw_work {
	GPW_QUERIES,
	GPW_INPUT_TOKENS,
	GPW_OUTPUT_TOKENS,
	GPW_WORK_COUNT,
};

/* A zeroed window is empty. */
struct gpw_window {
	const char *source;  /* the result's window_source */
	const char *file;    /* the benchmark result, or NULL */
	const char *log;     /* the run's only log, or NULL; set by the caller */
	bool from_telemetry; /* it can be placed only once the logs are read */
	bool placed;	     /* span holds; else the findings or the logs say why not */
	struct gpw_interval span;
	double reported_duration_s;
	bool has_counts;
	int64_t counts[GPW_WORK_COUNT]; /* 0 for a bad one */
	GPW_ARRAY(struct gpw_label) labels;
	struct gpw_findings findings; /* its pool holds the strings above */
};

/* The keys of the counts, in a benchmark JSON and in the result. */
extern const char *const gpw_work_keys[GPW_WORK_COUNT];

/* Works out the window that the options ask for. Free it even after a failure. */
GPW_MUST_USE int gpw_window_resolve(struct gpw_window *w, const struct gpw_options *options,
				    struct gpw_error *err);
void gpw_window_free(struct gpw_window *w);

/* For the readers of each source of windows. */
void gpw_window_place(struct gpw_window *w, struct gpw_interval span);
void gpw_window_label(struct gpw_window *w, struct gpw_span key, const char *value);

/* A time without a zone is in --tz, or else in the process's. */
GPW_MUST_USE int gpw_window_instant(struct gpw_window *w, const struct gpw_time *time,
				    const struct gpw_options *options, int64_t *ns,
				    struct gpw_error *err);

/* range is a name, or NULL for all kernels. */
GPW_MUST_USE int gpw_window_from_trace(struct gpw_window *w, const char *range,
				       const struct gpw_options *options, struct gpw_error *err);

/* A bad result is a finding; these fail only for lack of memory, a limit or an unknown --tz. */
GPW_MUST_USE int gpw_window_from_result(struct gpw_window *w, const struct gpw_options *options,
					struct gpw_error *err);
GPW_MUST_USE int gpw_window_from_mlperf(struct gpw_window *w, struct gpw_input *in,
					const struct gpw_options *options, struct gpw_error *err);

#endif

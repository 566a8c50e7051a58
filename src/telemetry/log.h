/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One telemetry file, read as samples, and what was learnt about it on the way. */
#ifndef GPW_TELEMETRY_LOG_H
#define GPW_TELEMETRY_LOG_H

#include <gpw/samples.h>

#include "base/findings.h"
#include "base/options.h"
#include "device/kind.h"
#include "io/file.h"
#include "telemetry/columns.h"
#include "telemetry/roster.h"

/* Why a line is not a sample. */
enum gpw_skip {
	GPW_SKIP_BLANK,
	GPW_SKIP_HEADER,
	GPW_SKIP_BANNER,
	GPW_SKIP_TIME_ONLY,
	GPW_SKIP_PROCESS,
	GPW_SKIP_TEXT,
	GPW_SKIP_COUNT,
};

struct gpw_tally {
	uint64_t count, first_line;
};

static inline void gpw_tally_add(struct gpw_tally *tally, uint64_t line)
{
	if (!tally->count++)
		tally->first_line = line;
}

/* Filled while the log is read, and outlives it. Text is NULL where it does not apply. */
struct gpw_log_info {
	const char *source;
	const char *format; /* NULL until the form is recognised */
	const char *producer;
	const char *compression, *encoding;
	const char *columns[GPW_FIELD_COUNT]; /* the first name read for each field */
	const char
		*hints[GPW_FIELD_COUNT]; /* for a field that has none, if the file suggests one */
	const char *identity, *context;	 /* the files that were read with it */

	const char *zone;	 /* set once a time without a zone is met */
	const char *zone_source; /* "--tz", a file, or "process" */
	int64_t zone_east_s;

	bool empty; /* it has no bytes */
	uint64_t rows;
	struct gpw_tally skipped[GPW_SKIP_COUNT];
	struct gpw_findings findings;
	struct gpw_pool pool;
};

static inline bool gpw_log_info_failed(const struct gpw_log_info *info)
{
	return info->pool.failed || gpw_findings_failed(&info->findings);
}

struct gpw_log_request {
	struct gpw_file file;
	const char *host;	       /* for samples that name none; may be NULL */
	const char *identity;	       /* unless --identity or a sibling names one; may be NULL */
	const char *zone;	       /* unless --tz or a context file names one; may be NULL */
	const char *zone_source;       /* where that came from */
	struct gpw_aliases *aliases;   /* may be NULL */
	struct gpw_stream *stream;     /* read in place of the file, and taken over; may be NULL */
	const char *format, *producer; /* set by gpw_log_requests_compare() */
};

struct gpw_log;

/* *info starts zeroed. It and the request's strings must outlive the log. */
GPW_MUST_USE int gpw_log_open(struct gpw_log **out, const struct gpw_log_request *request,
			      const struct gpw_options *options, struct gpw_log_info *info,
			      struct gpw_error *err);

/*
 * As gpw_samples_next(). A file in which nothing is recognised, an empty one too, fails at its
 * end with GPW_E_FORMAT.
 */
GPW_MUST_USE int gpw_log_next(struct gpw_log *log, const struct gpw_sample **sample,
			      struct gpw_error *err);
/* What its identity gives as a GPU's UUID, or NULL. */
const char *gpw_log_listed_uuid(const struct gpw_log *log, const char *gpu);
void gpw_log_close(struct gpw_log *log);

void gpw_log_info_free(struct gpw_log_info *info);

/* A zeroed list is empty. */
struct gpw_log_requests {
	struct gpw_log_request *v;
	size_t n, cap;
	struct gpw_pool pool;
};

/*
 * Gives each of a run's logs its host, by --host or by its path; a lone log has none without
 * --host. Fails if a log is named twice, or --host is given neither once nor once for each.
 */
GPW_MUST_USE int gpw_log_requests_make(struct gpw_log_requests *requests,
				       const struct gpw_files *logs,
				       const struct gpw_options *options, struct gpw_error *err);
/* Once a log is read, doubts it if it may be a second sampler's view of an earlier one's GPUs. */
void gpw_log_requests_compare(struct gpw_log_requests *requests, size_t which,
			      const struct gpw_log_info *info, const struct gpw_options *options,
			      struct gpw_findings *findings);
void gpw_log_requests_free(struct gpw_log_requests *requests);

/* True for a wall meter's log, by its form or, if it has none, by its name. */
bool gpw_log_is_meters(const struct gpw_log_info *info);
bool gpw_is_meters_name(const char *path);
/* True for what a monitoring service saw, maybe of the GPUs of another log. */
bool gpw_log_is_exporters(const struct gpw_log_info *info);

/* In the samples CSV, this and a code are the status of a row that carries a doubt about the raw
 * log. */
#define GPW_DOUBT_STATUS "doubt:"

const char *gpw_skip_name(enum gpw_skip skip);
const char *gpw_sample_status_name(enum gpw_sample_status status);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include <inttypes.h>

#include "io/file.h"
#include "telemetry/form.h"

#define PROBE_BYTES ((size_t)64 << 10)

/* The first to claim a line reads the rest of the file. */
static const struct gpw_form *const forms[] = {
	&gpw_perfetto_form, &gpw_mlperf_form, &gpw_json_form, &gpw_amd_text_form, &gpw_table_form,
};

const char *gpw_skip_name(enum gpw_skip skip)
{
	static const char *const names[GPW_SKIP_COUNT] = {
		"blank", "header", "banner", "time_only", "process_table", "text",
	};

	return names[skip];
}

static int read_context(struct gpw_log *log, const char *path, struct gpw_error *err)
{
	cJSON *context;

	if (gpw_file_load_json(&context, gpw_file_at(log->request.file, path), 0, err) < 0)
		return -1;

	const char *name = gpw_json_string(gpw_json_get(context, "timestamp_timezone"));
	int rc = name ? gpw_zone_open(&log->zone, name, err)
		      : gpw_fail_usage(err, "it has no timestamp_timezone; mend it, or give --tz");

	cJSON_Delete(context);
	log->request.zone_source = log->info->context = path;
	if (rc < 0 && err->status == GPW_E_USAGE)
		return gpw_fail(err, GPW_E_DAMAGED, path, 0, "%s", err->text);
	return rc;
}

/* Leaves the zone unset where nothing names one. */
static int open_zone(struct gpw_log *log, struct gpw_error *err)
{
	if (log->options->tz) {
		log->request.zone_source = "--tz";
		return gpw_zone_open(&log->zone, log->options->tz, err);
	}

	const char *context =
		gpw_file_sibling(&log->info->pool, log->request.file, "_context.json");

	if (context)
		return read_context(log, context, err);
	return log->request.zone ? gpw_zone_open(&log->zone, log->request.zone, err) : 0;
}

static int open_identity(struct gpw_log *log, struct gpw_error *err)
{
	struct gpw_log_info *info = log->info;
	const char *path = log->options->identity;

	if (!path)
		path = gpw_identity_beside(&info->pool, log->request.file);
	if (!path)
		path = log->request.identity;
	if (!path)
		return 0;
	if (gpw_identity_load(&log->identity, gpw_file_at(log->request.file, path), err) == 0) {
		info->identity = gpw_pool_copy(&info->pool, path);
		return 0;
	}
	if (err->status == GPW_E_MEMORY || err->status == GPW_E_LIMIT)
		return -1;
	/* The log is not at fault, so this must not read as a verdict on it. */
	if (log->options->identity)
		return gpw_fail(err, GPW_E_USAGE, err->source, err->line, "%s", err->text);
	/* A sampler's script leaves an error message there when its tool is too old. */
	gpw_findings_add_error(&info->findings, GPW_CODE_identity_unusable, err);
	gpw_identity_free(&log->identity);
	return 0;
}

static int start(struct gpw_log *log, struct gpw_error *err)
{
	const struct gpw_log_request *request = &log->request;
	struct gpw_log_info *info = log->info;

	if ((request->stream ? gpw_input_open_stream(&log->in, request->stream, info->source, err)
			     : gpw_file_open(&log->in, gpw_file_at(log->request.file, info->source),
					     err)) < 0)
		return -1;
	info->compression = log->in->compression;
	info->encoding = log->in->encoding;
	info->empty = log->in->ended && !gpw_input_held(log->in).n;
	return open_zone(log, err) < 0 ? -1 : open_identity(log, err);
}

int gpw_log_open(struct gpw_log **out, const struct gpw_log_request *request,
		 const struct gpw_options *options, struct gpw_log_info *info,
		 struct gpw_error *err)
{
	struct gpw_log *log = malloc(sizeof *log);

	*out = NULL;
	info->source = gpw_path_tidy(&info->pool, request->file.path);
	if (!log || gpw_log_info_failed(info)) {
		if (request->stream)
			request->stream->close(request->stream);
		free(log);
		return gpw_fail_memory(err);
	}
	*log = (struct gpw_log){
		.options = options,
		.request = *request,
		.info = info,
		.date_order = (enum gpw_date_order)options->date_order,
		.decimal_mark = "\0.,"[options->decimal_mark],
		.usual_mark = '.',
		.previous_ns = -1,
		.stray_ns = -1,
	};
	if (start(log, err) < 0) {
		gpw_log_close(log);
		return -1;
	}
	*out = log;
	return 0;
}

void gpw_log_close(struct gpw_log *log)
{
	if (!log)
		return;
	if (log->state && log->form->close)
		log->form->close(log->state);
	free(log->state);
	gpw_input_close(log->in);
	gpw_identity_free(&log->identity);
	gpw_zone_close(log->zone);
	gpw_roster_free(&log->roster);
	gpw_buffer_free(&log->time_text);
	gpw_buffer_free(&log->host);
	gpw_buffer_free(&log->gpu);
	gpw_buffer_free(&log->uuid);
	gpw_buffer_free(&log->source);
	free(log);
}

void gpw_log_info_free(struct gpw_log_info *info)
{
	gpw_findings_free(&info->findings);
	gpw_pool_free(&info->pool);
	*info = (struct gpw_log_info){ 0 };
}

void gpw_log_use_column(struct gpw_log *log, struct gpw_span name,
			const struct gpw_meaning *meaning)
{
	struct gpw_log_info *info = log->info;

	if (info->columns[meaning->field])
		return;
	info->columns[meaning->field] = gpw_pool_span(&info->pool, name);
	if (meaning->producer)
		info->producer = meaning->producer;
}

int gpw_log_skip_text(struct gpw_log *log, const struct gpw_line *line, struct gpw_error *err)
{
	struct gpw_span text = gpw_span_trim(line->text);
	struct gpw_span time = gpw_time_in_line(text);

	if (gpw_span_holds_nul(text)) {
		gpw_log_skip(log, GPW_SKIP_TEXT, line->number);
		gpw_log_lose_time_line(log);
	} else if (time.n) {
		gpw_log_skip(log, GPW_SKIP_TIME_ONLY, line->number);
		if (gpw_log_read_time(log, time, NULL, line->number, &log->time_line, err) < 0)
			return -1;
		log->time_line.time_line = line->number;
		log->time_line.time.zoned |= gpw_span_holds_nocase(text, "_utc");
	} else if (gpw_span_holds_nocase(text, "to stop watching output")) {
		gpw_log_skip(log, GPW_SKIP_BANNER, line->number);
	} else {
		gpw_log_skip(log, text.n ? GPW_SKIP_TEXT : GPW_SKIP_BLANK, line->number);
	}
	return 0;
}

/* Goes a line at a time, so that a live pipe is read as soon as it has a header. */
GPW_NOINLINE static int recognise(struct gpw_log *log, struct gpw_error *err)
{
	struct gpw_line line;
	int rc;

	while ((rc = gpw_input_peek_line(log->in, 0, PROBE_BYTES, &line, err)) > 0) {
		for (size_t i = 0; i < GPW_COUNT(forms); i++) {
			if (!forms[i]->probe(log, line.text))
				continue;
			log->form = forms[i];
			log->info->format = log->form->name;
			log->state = calloc(1, GPW_MAX(log->form->state_bytes, 1));
			return log->state && !gpw_log_info_failed(log->info) ? 1
									     : gpw_fail_memory(err);
		}
		if (gpw_input_line(log->in, &line, err) < 0 ||
		    gpw_log_skip_text(log, &line, err) < 0)
			return -1;
	}
	return rc;
}

GPW_NOINLINE static int finish(struct gpw_log *log, struct gpw_error *err)
{
	struct gpw_log_info *info = log->info;
	const struct gpw_tally *text = &info->skipped[GPW_SKIP_TEXT];

	if (gpw_log_info_failed(info))
		return gpw_fail_memory(err);
	if (info->empty)
		return gpw_fail(err, GPW_E_FORMAT, info->source, 0,
				"the file is empty; check that the sampler ran, unbuffered and in "
				"the render and video groups");
	if (!info->rows && !info->skipped[GPW_SKIP_HEADER].count)
		return gpw_fail(
			err, GPW_E_FORMAT, info->source, text->first_line,
			"no header or record of any known kind of telemetry is in this file; for a "
			"log without a header give --header NAMES, or see smi-parse(1)");
	if (text->count)
		gpw_findings_add(&info->findings, GPW_CODE_lines_skipped,
				 (struct gpw_site){ .source = info->source,
						    .line = text->first_line,
						    .count = text->count },
				 "skipped %" PRIu64 " line%s of other text", text->count,
				 gpw_plural(text->count));
	return gpw_log_info_failed(info) ? gpw_fail_memory(err) : 0;
}

int gpw_log_next(struct gpw_log *log, const struct gpw_sample **sample, struct gpw_error *err)
{
	int rc = log->form ? 1 : recognise(log, err);

	if (rc > 0)
		rc = log->form->next(log, err);
	*sample = &log->sample;
	return rc == 0 ? finish(log, err) : rc;
}

static int refuse_repeats(const struct gpw_files *logs, struct gpw_error *err)
{
	struct gpw_names seen = { 0 };
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < logs->n; i++) {
		rc = logs->v[i].tree ? 0 : gpw_file_set_add(&seen, logs->v[i].path, err);
		if (rc > 0)
			rc = gpw_fail(
				err, GPW_E_USAGE, logs->v[i].path, 0,
				"this log is named twice, and would count twice; name it once");
	}
	gpw_names_free(&seen);
	return rc;
}

int gpw_log_requests_make(struct gpw_log_requests *requests, const struct gpw_files *logs,
			  const struct gpw_options *options, struct gpw_error *err)
{
	const struct gpw_strings *hosts = &options->hosts;
	struct gpw_strings paths = { 0 };

	if (hosts->n > 1 && hosts->n != logs->n)
		return gpw_fail_usage(
			err,
			"--host is given %zu times for %zu log%s; give it once, or once for each",
			hosts->n, logs->n, gpw_plural(logs->n));
	if (refuse_repeats(logs, err) < 0)
		return -1;
	if (!gpw_reserve(requests, logs->n) || !gpw_reserve(&paths, logs->n))
		return gpw_fail_memory(err);
	gpw_each (log, logs)
		paths.v[paths.n++] = log->path;
	for (size_t i = 0; i < logs->n; i++) {
		struct gpw_log_request request = { .file = logs->v[i] };

		if (hosts->n)
			request.host = hosts->v[hosts->n > 1 ? i : 0];
		else if (logs->n > 1)
			request.host =
				gpw_pool_span(&requests->pool, gpw_path_difference(&paths, i));
		requests->v[requests->n++] = request;
	}
	free((void *)paths.v);
	return requests->pool.failed ? gpw_fail_memory(err) : 0;
}

void gpw_log_requests_free(struct gpw_log_requests *requests)
{
	free(requests->v);
	gpw_pool_free(&requests->pool);
	*requests = (struct gpw_log_requests){ 0 };
}

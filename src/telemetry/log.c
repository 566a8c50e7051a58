/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Opens one log with the files beside it, tells its form, and passes on its samples. */
#include <inttypes.h>

#include "io/file.h"
#include "telemetry/form.h"
#include "telemetry/prefix.h"

#define PROBE_BYTES ((size_t)64 << 10)
#define SHAPES_KEPT 256
#define MOST_SHAPE_BYTES 200
#define FREELY_PROBED_LINES 2000

/* The first to claim a line reads the rest of the file. */
static const struct gpw_form *const forms[] = {
	&gpw_perfetto_form,
	&gpw_mlperf_form,
	&gpw_mlperf_training_form,
	&gpw_prometheus_query_form,
	&gpw_json_form,
	&gpw_prometheus_form,
	&gpw_omnistat_form,
	&gpw_amd_text_form,
	&gpw_rocm_text_form,
	&gpw_nvidia_text_form,
	&gpw_dcgmi_form,
	&gpw_pairs_form,
	&gpw_table_form,
};

const char *gpw_skip_name(enum gpw_skip skip)
{
	static const char *const names[GPW_SKIP_COUNT] = {
		"blank", "header", "banner", "time_only", "process_table", "text",
	};

	return names[skip];
}

bool gpw_log_is_meters(const struct gpw_log_info *info)
{
	if (info->format)
		return strcmp(info->format, gpw_mlperf_form.name) == 0 ||
		       strcmp(info->format, gpw_mlperf_training_form.name) == 0;
	return gpw_is_meters_name(info->source);
}

bool gpw_log_is_exporters(const struct gpw_log_info *info)
{
	struct gpw_span format = gpw_span_of(info->format);

	return gpw_span_is(gpw_span_of(info->producer), "aiperf") ||
	       gpw_span_is(format, gpw_prometheus_form.name) ||
	       gpw_span_is(format, gpw_prometheus_query_form.name) ||
	       gpw_span_is(format, gpw_omnistat_form.name);
}

bool gpw_is_meters_name(const char *path)
{
	return gpw_span_is_nocase(gpw_path_unpacked_name(path), "spl.txt");
}

static int read_context(struct gpw_log *log, const char *path, struct gpw_error *err)
{
	cJSON *context;

	if (gpw_file_load_json(&context, gpw_file_at(log->request.file, path), 0, err) < 0)
		return -1;

	const char *name = gpw_json_string(gpw_json_get(context, "timestamp_timezone"));
	int rc = name ? gpw_zone_open(&log->zone, name, err)
		      : gpw_fail_usage(err, "it has no timestamp_timezone; fix it, or give --tz");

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
	gpw_watch_free(&log->watch);
	gpw_names_free(&log->suggested);
	gpw_names_free(&log->siblings);
	free(log->boards.v);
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

const char *gpw_log_listed_uuid(const struct gpw_log *log, const char *gpu)
{
	const struct gpw_identity_device *device =
		gpw_identity_find(&log->identity, gpw_span_of(gpu));

	return device ? device->uuid : NULL;
}

void gpw_log_use_column(struct gpw_log *log, struct gpw_span name,
			const struct gpw_meaning *meaning)
{
	struct gpw_log_info *info = log->info;

	log->named_fields |= (unsigned)meaning->is_named << meaning->field;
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
		gpw_log_weigh_line(log, line);
		gpw_log_lose_time_line(log);
	} else if (time.n) {
		gpw_log_skip(log, GPW_SKIP_TIME_ONLY, line->number);
		if (gpw_log_read_time(log, time, NULL, line->number, &log->time_line, err) < 0)
			return -1;
		log->time_line.time_line = line->number;
		log->time_line.time.zoned |= gpw_span_holds_nocase(text, "_utc");
		gpw_prefix_keep_time_line(log, line->number);
	} else if (gpw_span_holds_nocase(text, "to stop watching output")) {
		gpw_log_skip(log, GPW_SKIP_BANNER, line->number);
	} else {
		gpw_log_skip(log, text.n ? GPW_SKIP_TEXT : GPW_SKIP_BLANK, line->number);
		gpw_log_weigh_line(log, line);
		gpw_headings_add(log, line);
	}
	return 0;
}

/* A tar's members lie in it as plain text, and would be read as one log. */
static bool opens_archive(struct gpw_span line)
{
	const size_t tar_magic_at = 257;

	return (line.n >= 4 && memcmp(line.p, "PK\3\4", 4) == 0) ||
	       (line.n > tar_magic_at + 5 && !line.p[tar_magic_at - 1] &&
		memcmp(line.p + tar_magic_at, "ustar", 5) == 0);
}

/* Each name of power has a W. */
static bool names_power_at(struct gpw_span line, size_t w)
{
	return gpw_span_starts_nocase(gpw_span_from(line, w), "watt") ||
	       (w >= 1 && (strchr("_[(", line.p[w - 1]) ||
			   gpw_span_starts_nocase(gpw_span_from(line, w - 1), "pwr"))) ||
	       (w >= 2 && gpw_span_starts_nocase(gpw_span_from(line, w - 2), "power"));
}

/*
 * To try each line as a header is slow. So far into a file that has shown none, one must name
 * power, or start as a record does.
 */
static bool is_worth_probing(const struct gpw_log *log, struct gpw_span line)
{
	if (log->in->line < FREELY_PROBED_LINES || log->options->power_column)
		return true;
	for (size_t i = 0; i < line.n; i++)
		if (line.p[i] == '{' || ((line.p[i] | ' ') == 'w' && names_power_at(line, i)))
			return true;
	if (line.n && line.p[line.n - 1] == '[')
		return true;
	return line.n >= 4 &&
	       (gpw_span_starts_nocase(line, "GPU: ") || gpw_span_starts_nocase(line, "GPU 0000") ||
		gpw_span_starts_nocase(line, "===="));
}

static const struct gpw_form *form_for(const struct gpw_log *log, struct gpw_span line)
{
	if (!is_worth_probing(log, line))
		return NULL;
	for (size_t i = 0; i < GPW_COUNT(forms); i++)
		if (forms[i]->probe(log, line))
			return forms[i];
	return NULL;
}

static bool is_claimed(const struct gpw_log *log, struct gpw_span line)
{
	return form_for(log, line) != NULL;
}

/* A digest of the line, the same whatever numbers stand in it as words of their own. */
static uint64_t shape_of(struct gpw_span line)
{
	uint64_t shape = 1;
	bool in_name = false;

	for (size_t i = 0; i < line.n; i++) {
		bool is_digit = gpw_is_digit(line.p[i]);

		in_name = is_digit ? in_name : gpw_is_letter(line.p[i]) || line.p[i] == '_';
		if (in_name || !is_digit)
			shape = (shape ^ (unsigned char)line.p[i]) * UINT64_C(0x100000001b3);
	}
	return shape;
}

/* Far into a file, a line is not tried again if one of its shape was no header. */
static bool was_tried(const struct gpw_log *log, struct gpw_span line, uint64_t tried[SHAPES_KEPT])
{
	if (log->in->line < FREELY_PROBED_LINES || log->options->header ||
	    line.n > MOST_SHAPE_BYTES || memchr(line.p, '{', line.n))
		return false;

	uint64_t shape = shape_of(line);
	uint64_t *slot = &tried[(shape >> 32) % SHAPES_KEPT];
	bool is_known = *slot == shape;

	*slot = shape;
	return is_known;
}

/* Goes a line at a time, so that a live pipe is read as soon as it has a header. */
GPW_NOINLINE static int recognise(struct gpw_log *log, struct gpw_error *err)
{
	uint64_t tried[SHAPES_KEPT] = { 0 };
	bool has_sought_prefix = false;
	struct gpw_line line;
	int rc;

	while ((rc = gpw_input_peek_line(log->in, 0, PROBE_BYTES, &line, err)) > 0) {
		if (!log->in->line && opens_archive(line.text))
			return gpw_fail(err, GPW_E_FORMAT, log->info->source, 0,
					"this is an archive, whose logs would run together; unpack "
					"it, or name the file to power-window or power-audit");

		bool may_be_header = has_sought_prefix || (is_worth_probing(log, line.text) &&
							   !was_tried(log, line.text, tried));

		has_sought_prefix = may_be_header && !log->prefix &&
				    gpw_input_offset(log->in) >= log->unprefixed_until &&
				    !gpw_perfetto_form.probe(log, line.text);
		if (has_sought_prefix) {
			if (gpw_prefix_find(log, is_claimed, err) < 0)
				return -1;
			continue;
		}
		log->form = may_be_header ? form_for(log, line.text) : NULL;
		if (log->form) {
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

/* To go on without the column would merge hosts or GPUs. Missing power has a verdict of its own. */
static int check_named(const struct gpw_log *log, struct gpw_error *err)
{
	for (enum gpw_field field = 0; log->info->rows && field < GPW_FIELD_POWER; field++) {
		const char *name = gpw_column_option(log->options, field);

		if (name && !(log->named_fields >> field & 1) && !gpw_log_is_meters(log->info))
			return gpw_fail(err, GPW_E_USAGE, log->info->source, 0,
					"the log has no column '%.100s'; give --%s-column a name "
					"from its header",
					name,
					field == GPW_FIELD_TIME ? "time" : gpw_field_name(field));
	}
	return 0;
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
	if (!info->rows && info->hints[GPW_FIELD_POWER])
		return gpw_fail(err, GPW_E_FORMAT, info->source, 0,
				"no name in this file is known as a GPU's power; %s",
				info->hints[GPW_FIELD_POWER]);
	if (!info->rows && !info->skipped[GPW_SKIP_HEADER].count)
		return gpw_fail(err, GPW_E_FORMAT, info->source, text->first_line,
				"no header or record of any known kind of telemetry is in this "
				"file; for a log without a header give --header NAMES, for unknown "
				"names give --time-column and --power-column, or see smi-parse(1)");
	if (check_named(log, err) < 0)
		return -1;
	gpw_log_account(log);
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

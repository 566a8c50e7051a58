/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The window and tokens of an AIPerf profile: its summary, and its record of each request. */
#include <inttypes.h>
#include <math.h>

#include "base/number.h"
#include "discover/conventions.h"
#include "io/file.h"
#include "window/window.h"

#define MOST_PHASES 16

#define RECORDS "profile_export.jsonl"
#define OFFSET "agentic_power_timezone_offset.txt"

/* As in PowerX, the first failure is the only reason. Steps return 1 to go on and 0 after one. */
struct profile {
	struct gpw_window *w;
	const struct gpw_options *options;
	struct gpw_pool *pool;
	struct gpw_file summary;
	const char *folder; /* the summary's */
	uint64_t failed, first_failed_line;
};

static int refuse(struct profile *p, enum gpw_code code, const char *source, uint64_t line,
		  const char *text)
{
	gpw_findings_add(&p->w->findings, code, (struct gpw_site){ .source = source, .line = line },
			 "%s", text);
	p->w->placed = p->w->from_telemetry = false;
	return 0;
}

static int refuse_unreadable(struct profile *p, const struct gpw_error *err)
{
	if (!gpw_failure_is_verdict(err))
		return -1;
	gpw_findings_add_error(&p->w->findings,
			       err->status == GPW_E_MISSING ? GPW_CODE_profile_artifacts_missing
							    : GPW_CODE_profile_artifacts_invalid,
			       err);
	p->w->placed = p->w->from_telemetry = false;
	return 0;
}

static const char *find_offset_file(struct profile *p)
{
	const char *artifacts = strstr(p->folder, GPW_AIPERF_FOLDER);
	const char *above =
		artifacts ? gpw_pool_span(
				    p->pool,
				    (struct gpw_span){ p->folder, (size_t)(artifacts - p->folder) })
			  : p->folder;

	return gpw_file_find(p->pool,
			     gpw_file_at(p->summary, p->w->result_dir ? p->w->result_dir : above),
			     OFFSET);
}

static int apply_offset_file(struct profile *p, const char *path, struct gpw_time *time,
			     struct gpw_error *err)
{
	struct gpw_line line = { 0 };
	struct gpw_input *in;
	int32_t east_s = 0;
	int rc = gpw_file_open(&in, gpw_file_at(p->summary, path), err);

	if (rc == 0)
		rc = gpw_input_line(in, &line, err);

	bool valid = rc > 0 && gpw_offset_parse(gpw_span_trim(line.text), &east_s);

	gpw_input_close(in);
	if (rc < 0 && !gpw_failure_is_verdict(err))
		return -1;
	gpw_window_use(p->w, gpw_file_at(p->summary, path), GPW_AS_TIMEZONE);
	time->ns = GPW_MAX(time->ns - east_s * GPW_NS_PER_S, 0);
	time->zoned = true;
	return valid ? 1
		     : refuse(p, GPW_CODE_profile_timezone_offset_invalid, path, 1,
			      "this is not an offset from UTC");
}

static int read_edge(struct profile *p, const cJSON *node, int64_t *ns, struct gpw_error *err)
{
	struct gpw_time time;

	if (gpw_time_parse(gpw_span_of(gpw_json_scalar(node)), NULL, &time) != GPW_TIME_OK)
		return refuse(p, GPW_CODE_profile_window_invalid, p->summary.path,
			      gpw_json_line(node), "start_time or end_time is not a time");
	if (!time.zoned && !p->options->tz) {
		const char *offset_file = find_offset_file(p);

		if (!offset_file && p->w->result_dir)
			return refuse(p, GPW_CODE_profile_timezone_offset_missing, p->summary.path,
				      gpw_json_line(node),
				      "the profile's times name no zone, and there is no " OFFSET);

		int rc = offset_file ? apply_offset_file(p, offset_file, &time, err) : 1;

		if (rc <= 0)
			return rc;
	}
	return gpw_window_instant(p->w, &time, p->options, ns, err) < 0 ? -1 : 1;
}

static int read_span(struct profile *p, const cJSON *root, struct gpw_error *err)
{
	const cJSON *start = gpw_json_get(root, "start_time");
	const cJSON *end = gpw_json_get(root, "end_time");
	struct gpw_interval span = { 0 };

	if (!start || !end || cJSON_IsNull(start) || cJSON_IsNull(end))
		return refuse(p, GPW_CODE_profile_window_missing, p->summary.path, 0,
			      "start_time or end_time is absent");

	int rc = read_edge(p, start, &span.start_ns, err);

	if (rc > 0)
		rc = read_edge(p, end, &span.end_ns, err);
	if (rc > 0 && span.end_ns <= span.start_ns)
		return refuse(p, GPW_CODE_profile_window_invalid, p->summary.path,
			      gpw_json_line(end), "end_time is not after start_time");
	if (rc > 0)
		gpw_window_place(p->w, span);
	return rc;
}

/* A count is bare or wrapped, and may be a float or a string. -1 if there is none. */
static int64_t count_of(const cJSON *node, const char *wrapper)
{
	const cJSON *inner = gpw_json_get(node, wrapper);
	double value;

	if (!gpw_parse_double(gpw_span_of(gpw_json_scalar(inner ? inner : node)), &value))
		return -1;
	return value >= 0 && value < 1e12 ? (int64_t)value : -1;
}

/* As Python has it. */
static bool is_truthy(const cJSON *node)
{
	const char *text = gpw_json_string(node);

	return node && (cJSON_IsTrue(node) || node->child || (text && *text) ||
			fabs(gpw_json_number(node)) > 0);
}

static int count_record(struct profile *p, const cJSON *record, const char *path)
{
	const cJSON *phase = gpw_json_path(record, "metadata.benchmark_phase");
	int64_t input = count_of(gpw_json_path(record, "metrics.input_sequence_length"), "value");
	int64_t output = count_of(gpw_json_path(record, "metrics.output_sequence_length"), "value");
	int64_t *counts = p->w->counts;

	if (!cJSON_IsObject(record))
		return refuse(p, GPW_CODE_profile_artifacts_invalid, path, gpw_json_line(record),
			      "this record is not a JSON object");
	if (phase && !cJSON_IsNull(phase) &&
	    !gpw_span_is(gpw_span_of(gpw_json_string(phase)), "profiling"))
		return 1;
	if (is_truthy(gpw_json_get(record, "error"))) {
		if (!p->failed++)
			p->first_failed_line = gpw_json_line(record);
		return 1;
	}
	if (input < 0 || output < 0 ||
	    __builtin_add_overflow(counts[GPW_INPUT_TOKENS], input, &counts[GPW_INPUT_TOKENS]) ||
	    __builtin_add_overflow(counts[GPW_OUTPUT_TOKENS], output, &counts[GPW_OUTPUT_TOKENS]))
		return refuse(
			p, GPW_CODE_incomplete_token_accounting, path, gpw_json_line(record),
			"this request succeeded, and lacks a count of its input or output tokens");
	counts[GPW_QUERIES]++;
	return 1;
}

static int count_records(struct profile *p, const char *path, struct gpw_error *err)
{
	struct gpw_json_scanner s = { 0 };
	int rc = gpw_file_open(&s.in, gpw_file_at(p->summary, path), err);
	int going = 1;

	while (rc >= 0 && going && (rc = gpw_json_next(&s, err)) > 0) {
		uint64_t line = s.line;
		cJSON *record;

		rc = gpw_json_read(&record, &s, 1, err);
		/* A cut record shows only where the next one starts. */
		if (rc < 0)
			err->line = line;
		else
			going = count_record(p, record, path);
		cJSON_Delete(record);
	}
	gpw_input_close(s.in);
	gpw_json_scanner_free(&s);
	gpw_window_use(p->w, gpw_file_at(p->summary, path), GPW_AS_REQUESTS);
	return rc < 0 ? refuse_unreadable(p, err) : going;
}

static int read_counts(struct profile *p, const cJSON *root, struct gpw_error *err)
{
	const char *records = gpw_file_sibling(
		p->pool, gpw_file_at(p->summary, gpw_path_join(p->pool, p->folder, RECORDS)),
		".jsonl");
	const char *source = records ? records : p->summary.path;
	int64_t *counts = p->w->counts;
	int rc = records ? count_records(p, records, err) : 1;

	if (rc <= 0)
		return rc;
	if (!records) {
		counts[GPW_QUERIES] = count_of(gpw_json_get(root, "request_count"), "avg");
		counts[GPW_INPUT_TOKENS] = count_of(gpw_json_get(root, "total_isl"), "avg");
		counts[GPW_OUTPUT_TOKENS] = count_of(gpw_json_get(root, "total_osl"), "avg");
		p->failed = (uint64_t)GPW_MAX(
			count_of(gpw_json_get(root, "error_request_count"), "avg"), 0);
	}
	if (p->failed)
		gpw_findings_add(&p->w->findings, GPW_CODE_failed_requests,
				 (struct gpw_site){ .source = source,
						    .line = p->first_failed_line,
						    .count = p->failed },
				 "%" PRIu64 " request%s failed", p->failed, gpw_plural(p->failed));
	if (counts[GPW_QUERIES] <= 0)
		return refuse(p, GPW_CODE_successful_request_count_invalid, source, 0,
			      "no request of the profiling phase succeeded");
	if (counts[GPW_INPUT_TOKENS] <= 0 || counts[GPW_OUTPUT_TOKENS] <= 0)
		return refuse(p, GPW_CODE_incomplete_token_accounting, source, 0,
			      "the input or output tokens add up to none");
	p->w->has_counts = true;
	return 1;
}

static void read_labels(struct gpw_window *w, const cJSON *root)
{
	const cJSON *models = gpw_json_path(root, "input_config.endpoint.model_names");

	gpw_window_label(w, gpw_span_of("model"), gpw_json_string(models ? models->child : NULL));
	gpw_window_label(w, gpw_span_of("concurrency"),
			 gpw_json_scalar(gpw_json_path(root, "input_config.loadgen.concurrency")));
	/* Later versions have these instead. */
	gpw_window_label(w, gpw_span_of("model"),
			 gpw_json_string_at(gpw_json_first(gpw_json_list_at(
						    root, "input_config.models.items")),
					    "name"));
	gpw_json_each (phase, gpw_json_list_at(root, "input_config.phases"))
		if (!gpw_json_is_at(phase, "name", "warmup") &&
		    !gpw_json_is_at(phase, "kind", "warmup"))
			gpw_window_label(w, gpw_span_of("concurrency"),
					 gpw_json_text_at(phase, "concurrency"));
}

int gpw_window_from_aiperf(struct gpw_window *w, struct gpw_file summary,
			   const struct gpw_options *options, struct gpw_error *err)
{
	struct profile p = { w, options, &w->pool, summary, .failed = 0 };
	struct gpw_window given = *w;
	cJSON *root;

	p.folder = gpw_pool_span(p.pool, gpw_path_folder(summary.path));
	if (!w->source)
		w->source = GPW_FROM_AIPERF;
	gpw_window_use(w, summary, GPW_AS_BENCHMARK_RESULT);
	if (gpw_file_load_json(&root, summary, MOST_PHASES, err) < 0)
		return refuse_unreadable(&p, err);

	int rc = read_span(&p, root, err);

	/* Beside another window, the profile's own only says how long the counts took. */
	if (rc > 0 && given.source) {
		w->span = given.span;
		w->placed = given.placed;
	}
	if (rc > 0)
		rc = read_counts(&p, root, err);
	read_labels(w, root);
	cJSON_Delete(root);
	return GPW_MIN(rc, 0);
}

int gpw_window_from_artifacts(struct gpw_window *w, struct gpw_file folder,
			      const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_pool *pool = &w->pool;
	struct gpw_strings entries = { 0 };
	const char *found = gpw_file_find(pool, folder, RECORDS) ? folder.path : NULL;
	int rc = found ? 0 : gpw_file_list(&entries, pool, folder, err);

	gpw_each (entry, &entries)
		if (!found && gpw_file_find(pool, gpw_file_at(folder, *entry), RECORDS))
			found = *entry;
	free(entries.v);
	if (rc < 0 && gpw_failure_is_system(err))
		return -1;
	if (found || !w->result_dir)
		return gpw_window_from_aiperf(
			w,
			gpw_file_at(folder, gpw_path_join(pool, found ? found : folder.path,
							  GPW_AIPERF_SUMMARY_FILE)),
			options, err);
	w->source = GPW_FROM_AIPERF;
	return refuse(&(struct profile){ .w = w }, GPW_CODE_profile_artifacts_missing, folder.path,
		      0, "neither this folder nor one in it has " RECORDS);
}

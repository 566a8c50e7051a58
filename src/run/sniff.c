/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "run/sniff.h"

#include <fnmatch.h>
#include <math.h>

#include "io/tree.h"
#include "telemetry/log.h"

#define HEAD_BYTES ((size_t)64 << 10)
#define MOST_SAMPLES 64

/* Two samplers on one host see the same GPUs, so the better one's log is read. */
enum {
	SMI_LOG,
	SAMPLES_LOG,
	EXPORTER_LOG,
	TRACE_LOG,
	METER_LOG,
	POWERLESS_LOG
};

/* The first pattern that matches the name, in any case and without .gz or .zst, decides. */
static const struct convention {
	const char *pattern;
	enum gpw_file_kind kind;
	int rank;
} conventions[] = {
	{ "gpu_metrics.csv", GPW_FILE_LOG, SMI_LOG },
	{ "amd_smi.csv", GPW_FILE_LOG, SMI_LOG },
	{ "gpu_telemetry_export.jsonl", GPW_FILE_LOG, EXPORTER_LOG },
	{ "spl.txt", GPW_FILE_LOG, METER_LOG },
	{ "profile_export_aiperf.json", GPW_FILE_RESULT, GPW_RESULT_PROFILED },
	{ "mlperf_log_detail.txt", GPW_FILE_RESULT, GPW_RESULT_WINDOWED },
	{ "*.skipped", GPW_FILE_SKIPPED, 0 },
	{ "roles.csv", GPW_FILE_ROLES, 0 },
	{ "command.json", GPW_FILE_COMMAND, 0 },
	/* Read with a log, or written by an earlier analysis. */
	{ "*_energy_@(start|end).csv", GPW_FILE_OTHER, 0 },
	{ "*_@(identity|devices)?(_end).@(csv|json)", GPW_FILE_OTHER, 0 },
	{ "*_context.json", GPW_FILE_OTHER, 0 },
	{ "power_validation*", GPW_FILE_OTHER, 0 },
	{ "agentic_power_*", GPW_FILE_OTHER, 0 },
	{ "profile_export*", GPW_FILE_OTHER, 0 },
	/* An editor's copy would pass for a second host. */
	{ "*@(~|.bak|.orig)", GPW_FILE_OTHER, 0 },
	/* A dump for people, whose one reading would pass for a host's log. */
	{ "diagnostics.log", GPW_FILE_OTHER, 0 },
	{ "*.@(md|html|png|svg|pdf|py|sh|awk|yaml|yml|toml|db|zip|tar|tgz)", GPW_FILE_OTHER, 0 },
};

static const struct convention *convention_for(const char *path)
{
	struct gpw_span name = gpw_path_unpacked_name(path);
	char bare[256];
	name.n = GPW_MIN(name.n, sizeof bare - 1);
	memcpy(bare, name.p, name.n);
	bare[name.n] = '\0';
	for (size_t i = 0; i < GPW_COUNT(conventions); i++)
		if (fnmatch(conventions[i].pattern, bare, FNM_CASEFOLD | FNM_EXTMATCH) == 0)
			return &conventions[i];
	return NULL;
}

bool gpw_command_is_of_node(const char *path, const struct gpw_options *options)
{
	struct gpw_pool pool = { 0 };
	struct gpw_error ignored;
	cJSON *clock = NULL;
	const char *folder = gpw_path_tidy(&pool, gpw_pool_span(&pool, gpw_path_folder(path)));
	int rc = gpw_tree_load_json(&clock, options->tree,
				    gpw_path_join(&pool, folder, "clock.json"), 0, &ignored);
	const char *host = rc < 0 ? NULL : gpw_json_string(gpw_json_get(clock, "host"));
	bool is_node = host && strcmp(host, gpw_path_name(folder)) == 0;

	cJSON_Delete(clock);
	gpw_pool_free(&pool);
	return is_node;
}

static bool has_text(struct gpw_span head, const char *text)
{
	return memmem(head.p, head.n, text, strlen(text)) != NULL;
}

/* By its keys' text, so that a result that is cut short is still found, and then refused by line.
 */
static int result_rank(struct gpw_span head, const char *path)
{
	if (gpw_span_starts(head, ":::MLLOG"))
		return has_text(head, "\"loadgen_version\"") || has_text(head, "\"power_begin\"")
			       ? GPW_RESULT_WINDOWED
			       : -1;
	head = gpw_span_skip_space(head);
	/* gpw's and PowerX's own results have the counts too. */
	if (!gpw_span_starts(head, "{") || has_text(head, "\"integration_method\""))
		return -1;

	bool windowed = has_text(head, "\"benchmark_start_time_unix\"");
	bool counted = has_text(head, "\"completed\"") && has_text(head, "\"total_output_tokens\"");

	if (has_text(head, "\"aiperf_artifact_dir\""))
		return GPW_RESULT_WINDOWED;
	if (!windowed && !counted)
		return -1;
	if (gpw_span_starts(gpw_span_of(gpw_path_name(path)), "agg_"))
		return GPW_RESULT_AGGREGATE;
	return windowed ? GPW_RESULT_WINDOWED : GPW_RESULT_COUNTS_ONLY;
}

static int log_rank(const struct gpw_log_info *info, const struct gpw_sample *sample)
{
	if (!info->columns[GPW_ROLE_POWER])
		return POWERLESS_LOG;
	if (sample->is_meter)
		return METER_LOG;
	if (strcmp(info->format, "samples") == 0)
		return SAMPLES_LOG;
	if (strcmp(info->format, "perfetto") == 0)
		return TRACE_LOG;
	return info->producer && strcmp(info->producer, "aiperf") == 0 ? EXPORTER_LOG : SMI_LOG;
}

/* A log has samples with a time, and tells its GPUs apart or has a column of power. */
static int sniff_log(struct gpw_sniffed *out, struct gpw_stream *head,
		     const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_log_request request = { .path = out->path, .stream = head };
	struct gpw_log_info info = { 0 };
	const struct gpw_sample *sample;
	struct gpw_log *log;
	int rc = gpw_log_open(&log, &request, options, &info, err);

	while (rc >= 0 && info.rows < MOST_SAMPLES && (rc = gpw_log_next(log, &sample, err)) > 0)
		if (sample->has_time && (info.columns[GPW_ROLE_POWER] || !isnan(sample->gfx_pct))) {
			*out = (struct gpw_sniffed){ out->path, GPW_FILE_LOG,
						     log_rank(&info, sample) };
			break;
		}
	/* It is a log all the same, and its reader will say what settles it. */
	if (rc < 0 && err->status == GPW_E_AMBIGUOUS && info.columns[GPW_ROLE_POWER])
		out->kind = GPW_FILE_LOG;
	gpw_log_close(log);
	gpw_log_info_free(&info);
	return rc;
}

static bool may_be_log(struct gpw_span head)
{
	static const char *const words[] = { "power", "pwr", "watt", "gfx", "_w", "[w]", "(w)" };

	for (size_t i = 0; i < GPW_COUNT(words); i++)
		if (gpw_span_holds(head, words[i]))
			return true;
	return false;
}

/* A client may put every request's latencies before its window. Traces are too long to search. */
static bool has_late_window(struct gpw_span head, const char *path,
			    const struct gpw_options *options)
{
	struct gpw_error ignored;
	cJSON *root = NULL;

	if (head.n < HEAD_BYTES || head.p[0] != '{' || has_text(head, "\"traceEvents\"") ||
	    has_text(head, "\"rocprofiler-sdk-tool\"") ||
	    gpw_span_starts(gpw_span_of(gpw_path_name(path)), "agg_"))
		return false;

	bool found = gpw_tree_load_json(&root, options->tree, path, 0, &ignored) == 0 &&
		     gpw_json_get(root, "benchmark_start_time_unix");

	cJSON_Delete(root);
	return found;
}

static int sniff_content(struct gpw_sniffed *out, struct gpw_input *in,
			 const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_stream *stream;
	int rc = gpw_input_want(in, HEAD_BYTES, err);
	struct gpw_span head = { gpw_input_held(in).p, GPW_MIN(gpw_input_held(in).n, HEAD_BYTES) };
	int rank = result_rank(head, out->path);

	if (rank != GPW_RESULT_WINDOWED && has_late_window(head, out->path, options))
		rank = GPW_RESULT_WINDOWED;
	if (rank >= 0) {
		*out = (struct gpw_sniffed){ out->path, GPW_FILE_RESULT, rank };
		return 0;
	}
	/* A Perfetto file's power track may start anywhere in it. */
	if (gpw_span_ends(gpw_span_of(out->path), ".proto"))
		return sniff_log(out, NULL, options, err);
	if (!may_be_log(head))
		return rc;
	return gpw_stream_open_memory(&stream, head, err) < 0
		       ? -1
		       : sniff_log(out, stream, options, err);
}

int gpw_sniff(struct gpw_sniffed *out, const char *path, const struct gpw_options *options,
	      struct gpw_error *err)
{
	const struct convention *convention = convention_for(path);
	struct gpw_input *in;

	*out = (struct gpw_sniffed){ path, GPW_FILE_OTHER, 0 };
	if (convention) {
		*out = (struct gpw_sniffed){ path, convention->kind, convention->rank };
		return 0;
	}

	int rc = gpw_tree_open(&in, options->tree, path, err);

	if (rc == 0)
		rc = sniff_content(out, in, options, err);
	gpw_input_close(in);
	/* A host's log that is empty or damaged must not pass for a file of no interest. */
	if (out->kind == GPW_FILE_OTHER &&
	    fnmatch("@(gpu_metrics|amd_smi)*.csv*", gpw_path_name(path), FNM_EXTMATCH) == 0)
		*out = (struct gpw_sniffed){ path, GPW_FILE_LOG, SMI_LOG };
	return rc < 0 && err->status == GPW_E_MEMORY ? -1 : 0;
}

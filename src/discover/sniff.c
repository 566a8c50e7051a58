/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tells a file's kind by its name or, failing that, by its first bytes. */
#include "discover/sniff.h"

#include <fnmatch.h>
#include <math.h>
#include <strings.h>

#include "discover/conventions.h"
#include "io/archive.h"
#include "io/file.h"
#include "perfetto/reader.h"
#include "telemetry/log.h"

#define HEAD_BYTES ((size_t)64 << 10)
#define MOST_SAMPLES 64

/*
 * The first pattern that matches the name, in any case and without its packing, decides. They have
 * no FNM_EXTMATCH, with which fnmatch() allocates, and so may fail.
 */
static const struct convention {
	const char *pattern;
	enum gpw_file_kind kind;
	int rank;
} conventions[] = {
	{ GPW_LOG_FILE, GPW_FILE_LOG, GPW_SMI_LOG },
	{ "amd_smi.csv", GPW_FILE_LOG, GPW_SMI_LOG },
	{ "gpu_telemetry_export.jsonl", GPW_FILE_LOG, GPW_EXPORTER_LOG },
	{ "spl.txt", GPW_FILE_LOG, GPW_METER_LOG },
	{ GPW_AIPERF_SUMMARY_FILE, GPW_FILE_RESULT, GPW_RESULT_PROFILED },
	{ "mlperf_log_detail.txt", GPW_FILE_RESULT, GPW_RESULT_WINDOWED },
	{ "*.skipped", GPW_FILE_SKIPPED, 0 },
	{ GPW_ROLES_FILE, GPW_FILE_ROLES, 0 },
	{ GPW_COMMAND_FILE, GPW_FILE_COMMAND, 0 },
};

/* clang-format off */
static const char *const endings[] = {
	[GPW_NAMED_COMPANION] =
		("_energy_start.csv _energy_end.csv _context.json "
		 "_identity.csv _identity.json _identity_end.csv _identity_end.json "
		 "_devices.csv _devices.json _devices_end.csv _devices_end.json " GPW_NODE_FILE),
	/* An editor's copy would pass for a second host. */
	[GPW_NAMED_BACKUP] = "~ .bak .orig",
	[GPW_NAMED_DOCUMENT] = ".md .html .png .svg .pdf .py .sh .awk .yaml .yml .toml .db",
};
/* clang-format on */

enum gpw_naming gpw_naming_of(const char *path)
{
	struct gpw_span name = gpw_path_unpacked_name(path);

	for (enum gpw_naming naming = 0; naming < GPW_COUNT(endings); naming++) {
		struct gpw_span rest = gpw_span_of(endings[naming]);

		for (struct gpw_span ending; gpw_span_next_word(&rest, &ending);)
			if (name.n >= ending.n &&
			    strncasecmp(name.p + name.n - ending.n, ending.p, ending.n) == 0)
				return naming;
	}
	/* Read with a result, or written by an earlier analysis. */
	if (gpw_span_starts_nocase(name, "profile_export") ||
	    gpw_span_starts_nocase(name, "power_validation") ||
	    gpw_span_starts_nocase(name, "agentic_power_"))
		return GPW_NAMED_RESULT_PART;
	/* Its one reading of each GPU would pass for a second host. */
	if (gpw_span_is_nocase(name, "diagnostics.log"))
		return GPW_NAMED_DUMP;
	return gpw_archive_is_named(path) ? GPW_NAMED_ARCHIVE : GPW_NAMED_NOTHING;
}

static const struct convention *convention_for(const char *path)
{
	static const struct convention other = { .kind = GPW_FILE_OTHER };
	struct gpw_span name = gpw_path_unpacked_name(path);
	char bare[256];

	name.n = GPW_MIN(name.n, sizeof bare - 1);
	memcpy(bare, name.p, name.n);
	bare[name.n] = '\0';
	for (size_t i = 0; i < GPW_COUNT(conventions); i++)
		if (fnmatch(conventions[i].pattern, bare, FNM_CASEFOLD) == 0)
			return &conventions[i];
	return gpw_naming_of(path) ? &other : NULL;
}

static bool has_text(struct gpw_span head, const char *text)
{
	return memmem(head.p, head.n, text, strlen(text)) != NULL;
}

static bool is_aggregate(const char *path)
{
	return gpw_span_starts_nocase(gpw_span_of(gpw_path_name(path)), "agg_");
}

/* A client's own JSON has the last key of each path that --result-key gives. */
static bool has_named_keys(struct gpw_span head, const struct gpw_options *options)
{
	for (enum gpw_result_key key = 0; key < GPW_KEY_COUNT; key++) {
		const char *path = gpw_options_result_key(options, key);
		const char *dot = path ? strrchr(path, '.') : NULL;
		const char *last = dot ? dot + 1 : path;

		if (last && !gpw_is_digit(*last) &&
		    !memmem(head.p, head.n, last, strcspn(last, "[")))
			return false;
	}
	return options->result_keys.n > 0;
}

/* By its keys' text, so that a result that is cut is still found, and then refused by line. */
static int result_rank(struct gpw_span head, const char *path, const struct gpw_options *options)
{
	if (gpw_span_starts_nocase(head, GPW_MLPERF_PREFIX))
		return has_text(head, "\"loadgen_version\"") || has_text(head, "\"power_begin\"")
			       ? GPW_RESULT_WINDOWED
			       : -1;
	head = gpw_span_skip_space(head);
	/* gpw's and PowerX's own results have the counts too. */
	if (!gpw_span_starts_nocase(head, "{") || has_text(head, "\"integration_method\""))
		return -1;

	bool windowed = has_text(head, "\"" GPW_START_KEY "\"");
	bool counted = has_text(head, "\"completed\"") && has_text(head, "\"total_output_tokens\"");

	if (has_named_keys(head, options)) {
		counted = true;
		windowed |= gpw_options_result_key(options, GPW_KEY_START) ||
			    gpw_options_result_key(options, GPW_KEY_END);
	}
	if (has_text(head, "\"" GPW_ARTIFACTS_KEY "\""))
		return GPW_RESULT_WINDOWED;
	if (!windowed && !counted)
		return -1;
	if (is_aggregate(path))
		return GPW_RESULT_AGGREGATE;
	return windowed ? GPW_RESULT_WINDOWED : GPW_RESULT_COUNTS_ONLY;
}

static int log_rank(const struct gpw_log_info *info)
{
	if (!info->columns[GPW_FIELD_POWER])
		return GPW_POWERLESS_LOG;
	if (gpw_log_is_meters(info))
		return GPW_METER_LOG;
	if (strcmp(info->format, "samples") == 0)
		return GPW_SAMPLES_LOG;
	if (strcmp(info->format, "perfetto") == 0)
		return GPW_TRACE_LOG;
	return gpw_log_is_exporters(info) ? GPW_EXPORTER_LOG : GPW_SMI_LOG;
}

/* A log has samples with a time, and tells its GPUs apart or has a column of power. */
static int sniff_log(struct gpw_sniffed *out, struct gpw_file file, struct gpw_stream *head,
		     const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_log_request request = { .file = file, .stream = head };
	struct gpw_log_info info = { 0 };
	const struct gpw_sample *sample;
	struct gpw_log *log;
	int rc = gpw_log_open(&log, &request, options, &info, err);

	while (rc >= 0 && info.rows < MOST_SAMPLES && (rc = gpw_log_next(log, &sample, err)) > 0)
		if (sample->has_time &&
		    (info.columns[GPW_FIELD_POWER] || !isnan(sample->gfx_pct))) {
			*out = (struct gpw_sniffed){ out->path, GPW_FILE_LOG, log_rank(&info) };
			break;
		}
	/* It is a log all the same, and its reader will say what settles it. */
	if (rc < 0 && err->status == GPW_E_AMBIGUOUS && info.columns[GPW_FIELD_POWER])
		out->kind = GPW_FILE_LOG;
	gpw_log_close(log);
	gpw_log_info_free(&info);
	return rc;
}

static bool may_be_log(struct gpw_span head)
{
	static const char *const words[] = { "power", "pwr", "watt", "gfx", "_w", "[w]", "(w)" };

	for (size_t i = 0; i < GPW_COUNT(words); i++)
		if (gpw_span_holds_nocase(head, words[i]))
			return true;
	return false;
}

/* A client may put every request's latencies before its window. Traces are too long to search. */
static int has_late_window(struct gpw_span head, struct gpw_file file, struct gpw_error *err)
{
	cJSON *root;

	if (head.n < HEAD_BYTES || head.p[0] != '{' || has_text(head, "\"traceEvents\"") ||
	    has_text(head, "\"rocprofiler-sdk-tool\"") || is_aggregate(file.path))
		return 0;
	if (gpw_file_load_json(&root, file, 0, err) < 0)
		return gpw_failure_is_system(err) ? -1 : 0;

	bool found = gpw_json_get(root, GPW_START_KEY);

	cJSON_Delete(root);
	return found;
}

/* A head that is no log, or is cut in a row, is no failure. */
static int sniff_head(struct gpw_sniffed *out, struct gpw_file file, struct gpw_span head,
		      bool is_perfetto, const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_stream *stream = NULL;
	int rank = result_rank(head, out->path, options);
	int late = rank == GPW_RESULT_WINDOWED ? 0 : has_late_window(head, file, err);

	if (late < 0)
		return -1;
	if (late || rank >= 0) {
		*out = (struct gpw_sniffed){ out->path, GPW_FILE_RESULT,
					     late ? GPW_RESULT_WINDOWED : rank };
		return 0;
	}
	/* A Perfetto file's power track may start anywhere in it. */
	if (!is_perfetto) {
		if (!options->power_column && !may_be_log(head))
			return 0;
		if (gpw_stream_open_memory(&stream, head, err) < 0)
			return -1;
	}
	return sniff_log(out, file, stream, options, err) < 0 && gpw_failure_is_system(err) ? -1
											    : 0;
}

static int sniff_file(struct gpw_sniffed *out, struct gpw_file file,
		      const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_input *in;

	if (gpw_file_open(&in, file, err) < 0)
		return -1;

	struct gpw_error cause;
	int whole = gpw_input_want(in, HEAD_BYTES, &cause);
	/* Protobuf's schemas, which are text, have that extension too. */
	int is_perfetto = gpw_span_ends_nocase(gpw_span_of(out->path), ".proto")
				  ? gpw_perfetto_probe(in, err)
				  : 0;
	struct gpw_span head = { gpw_input_held(in).p, GPW_MIN(gpw_input_held(in).n, HEAD_BYTES) };
	int rc = is_perfetto < 0 && gpw_failure_is_system(err)
			 ? -1
			 : sniff_head(out, file, head, is_perfetto > 0, options, err);

	gpw_input_close(in);
	/* What came before the damage may have been enough. */
	if (rc == 0 && whole < 0 && (out->kind == GPW_FILE_OTHER || cause.status == GPW_E_MEMORY)) {
		*err = cause;
		return -1;
	}
	return rc;
}

static bool is_named_as_log(const char *path)
{
	return fnmatch(GPW_LOG_STEM "*.csv*", gpw_path_name(path), 0) == 0 ||
	       fnmatch("amd_smi*.csv*", gpw_path_name(path), 0) == 0;
}

int gpw_sniff(struct gpw_sniffed *out, struct gpw_file file, const struct gpw_options *options,
	      struct gpw_error *err)
{
	const char *path = file.path;
	const struct convention *convention = convention_for(path);

	*out = (struct gpw_sniffed){ path, GPW_FILE_OTHER, 0 };
	if (convention) {
		*out = (struct gpw_sniffed){ path, convention->kind, convention->rank };
		return 0;
	}

	int rc = sniff_file(out, file, options, err);

	if (rc < 0 && err->status == GPW_E_MEMORY)
		return -1;
	if (out->kind != GPW_FILE_OTHER)
		return 0;
	/* A host's log that is empty or damaged must not pass for a file of no interest. */
	if (is_named_as_log(path))
		*out = (struct gpw_sniffed){ path, GPW_FILE_LOG, GPW_SMI_LOG };
	else if (rc < 0 && (err->status == GPW_E_IO || err->status == GPW_E_DAMAGED))
		out->kind = GPW_FILE_UNREADABLE;
	return 0;
}

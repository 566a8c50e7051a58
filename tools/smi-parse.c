/* SPDX-License-Identifier: GPL-3.0-or-later */
/* smi-parse: any raw telemetry to the samples CSV, or to a description of the log. */
#include "common/cli.h"
#include "io/path.h"
#include "io/zone.h"
#include "record/clock.h"
#include "record/coverage.h"
#include "telemetry/samples.h"
#include "write/description.h"
#include "write/samples_csv.h"

/* In the order of the tool's formats. */
enum format {
	CSV,
	TEXT,
	JSON,
};

static struct flags {
	const char *columns, *until, *timeout;
	bool describe;
} flags;

struct sink {
	struct gpw_output out;
	bool failed;
	struct gpw_error cause;
};

/* Rows go out whenever the reader is about to wait, so a live log is passed on as it grows. */
static void flush_sink(void *context)
{
	struct sink *sink = context;

	sink->failed = sink->failed || gpw_output_flush(&sink->out, &sink->cause) < 0;
}

/* Without their column, the next tool would add a meter or a CPU to the GPUs. */
static void doubt_mixed_kinds(const struct cli *cli, struct gpw_samples_csv *csv,
			      struct gpw_buffer *out)
{
	const struct gpw_finding doubt = {
		.code = gpw_code_name(GPW_CODE_unlike_device),
		.severity = GPW_WARNING,
		.source = cli->paths.v[0],
		.message = "the samples are of several kinds of device, and --columns hides which",
		.hint = "add kind to --columns",
	};

	cli_say_finding(cli, &doubt);
	gpw_samples_csv_doubt(out, csv, &doubt);
}

static int copy_samples(struct cli *cli, struct gpw_samples_csv *csv, struct sink *sink,
			struct gpw_error *err)
{
	const struct gpw_finding *finding;
	const struct gpw_sample *sample;
	struct gpw_samples *samples;
	unsigned kinds = 0;
	int rc = 0;

	if (gpw_samples_open(&samples, cli->paths.v, cli->paths.n, cli->options, err) < 0)
		return -1;
	gpw_samples_before_read(samples, (struct gpw_hook){ flush_sink, sink });
	while (!sink->failed && (rc = gpw_samples_next(samples, &sample, err)) > 0) {
		gpw_samples_csv_row(&sink->out.text, csv, sample);
		kinds |= 1U << sample->kind;
		sink->failed = sink->failed || gpw_output_drain(&sink->out, &sink->cause) < 0;
	}
	if (kinds & (kinds - 1) && !gpw_samples_csv_has_kind(csv))
		doubt_mixed_kinds(cli, csv, &sink->out.text);
	for (size_t i = 0; (finding = gpw_samples_finding(samples, i)); i++) {
		cli_say_finding(cli, finding);
		if (gpw_finding_is_doubt(finding))
			gpw_samples_csv_doubt(&sink->out.text, csv, finding);
	}
	gpw_samples_close(samples);
	if (sink->failed)
		*err = sink->cause;
	return sink->failed ? -1 : rc;
}

static int write_samples(struct cli *cli, struct sink *sink, struct gpw_error *err)
{
	struct gpw_samples_csv csv;

	if (gpw_samples_csv_choose(&csv, flags.columns, err) < 0)
		return -1;
	gpw_samples_csv_header(&sink->out.text, &csv);
	if (copy_samples(cli, &csv, sink, err) == 0)
		return 0;
	/* A pipe hides the exit status, and what it has taken cannot be taken back. */
	if (!sink->out.target) {
		gpw_samples_csv_failure(&sink->out.text, &csv, err);
		flush_sink(sink);
	}
	return -1;
}

static int describe_log(struct cli *cli, const struct gpw_log_request *request,
			struct gpw_buffer *out, struct gpw_error *err)
{
	struct gpw_description d = { 0 };
	int rc = gpw_describe(&d, request, cli->options, err);

	if (rc == 0 && cli->format == JSON) {
		gpw_description_json(out, &d,
				     cli->paths.n > 1 ? GPW_JSON_ONE_LINE : GPW_JSON_INDENTED);
	} else if (rc == 0) {
		gpw_buffer_puts(out, out->n ? "\n" : "");
		gpw_description_text(out, &d);
	}
	gpw_each (finding, &d.info.findings.list)
		cli_say_finding(cli, finding);
	gpw_description_free(&d);
	return rc;
}

static int describe(struct cli *cli, struct gpw_buffer *out, struct gpw_error *err)
{
	if (flags.columns)
		return gpw_fail_usage(err, "--columns is for samples; leave it out of --describe");

	struct gpw_log_requests requests = { 0 };
	struct gpw_files logs = { 0 };
	int rc = gpw_files_add_paths(&logs, cli->paths.v, cli->paths.n)
			 ? gpw_log_requests_make(&requests, &logs, cli->options, err)
			 : gpw_fail_memory(err);

	for (size_t i = 0; rc == 0 && i < requests.n; i++) {
		struct gpw_aliases aliases = { 0 };
		struct gpw_log_request *request = &requests.v[i];

		/* Each log is described by itself, so none needs a name made up from its path. */
		request->host = cli->options->hosts.n ? request->host : NULL;
		request->aliases = &aliases;
		rc = describe_log(cli, request, out, err);
		gpw_aliases_free(&aliases);
	}
	gpw_log_requests_free(&requests);
	free(logs.v);
	return rc;
}

static int take_target(const struct cli *cli, int64_t *target_ns, struct gpw_error *err)
{
	struct gpw_time_style style = { .order = (enum gpw_date_order)cli->options->date_order };
	struct gpw_zone *zone;
	struct gpw_time time;

	if (gpw_time_parse(gpw_span_of(flags.until), &style, &time) != GPW_TIME_OK)
		return gpw_fail_usage(
			err,
			"--until-covered cannot be '%s'; give Unix seconds or an ISO 8601 time",
			flags.until);
	*target_ns = time.ns;
	if (time.zoned)
		return 0;
	if (gpw_zone_open(&zone, cli->options->tz, err) < 0)
		return -1;
	*target_ns = gpw_zone_resolve(zone, time.ns, -1);
	gpw_zone_close(zone);
	return 0;
}

static int await_coverage(struct cli *cli, struct gpw_error *err)
{
	struct gpw_coverage coverage = { 0 };
	struct gpw_buffer text = { 0 };
	int64_t timeout_ns;

	if (flags.columns || flags.describe || cli->output)
		return gpw_fail_usage(
			err,
			"--until-covered writes nothing; leave out --columns, --describe and -o");
	if (cli->paths.n != 1 || gpw_path_kind(cli->paths.v[0]) == GPW_PATH_OTHER)
		return gpw_fail_usage(err, "--until-covered follows one regular file; name it");
	if (take_target(cli, &coverage.target_ns, err) < 0 ||
	    cli_seconds("--timeout", flags.timeout ? flags.timeout : "30", 0, &timeout_ns, err) < 0)
		return -1;
	coverage.deadline_ns = gpw_deadline_in(timeout_ns);

	int rc = gpw_coverage_await(&coverage, cli->paths.v[0], cli->options, err);

	if (rc == 0) {
		gpw_coverage_explain(&text, &coverage);
		cli_say(cli, "%s: %s at or after %s; check the sampler, or raise --timeout",
			cli->paths.v[0], gpw_buffer_text(&text), flags.until);
	}
	gpw_buffer_free(&text);
	gpw_coverage_free(&coverage);
	return rc < 0 ? -1 : rc ? CLI_OK : CLI_INVALID;
}

static int work(struct cli *cli, struct gpw_error *err)
{
	struct sink sink = { 0 };

	if (cli->format != CSV && !flags.describe)
		return gpw_fail_usage(err, "samples are written as CSV only; add --describe, or "
					   "leave --format out");
	if (flags.until)
		return await_coverage(cli, err);
	if (flags.timeout)
		return gpw_fail_usage(err,
				      "--timeout is for --until-covered; give both, or neither");
	if (cli_default_to_stdin(cli, err) < 0)
		return -1;

	int rc = gpw_output_open(&sink.out, cli->output, err);

	if (rc == 0)
		rc = flags.describe ? describe(cli, &sink.out.text, err)
				    : write_samples(cli, &sink, err);
	if (rc == 0)
		rc = gpw_output_commit(&sink.out, err);
	gpw_output_close(&sink.out);
	return rc;
}

int main(int argc, char **argv)
{
	static const struct gpw_option own[] = {
		CLI_VALUE("columns", "LIST", columns, "write only these: timestamp,gpu,power_w"),
		CLI_FLAG("describe", describe, "say what each log is, as text or JSON"),
		CLI_VALUE("until-covered", "TIME", until,
			  "wait until every GPU has a sample from TIME on"),
		CLI_VALUE("timeout", "SECONDS", timeout, "wait no longer than this (30)"),
		{ 0 },
	};
	struct cli cli = {
		.name = "smi-parse",
		.operands = "[FILE...]",
		.purpose = "Turn GPU telemetry of any form into one CSV of samples.",
		.formats = "csv|text|json",
		.groups = GPW_OPTIONS_READING,
		.own = own,
		.flags = &flags,
		.common =
			"describe tz power-column time-column gpu-column power-unit columns output",
		.examples =
			"  smi-parse gpu_metrics.csv | power-window --bench-result result.json\n"
			"  amd-smi metric -p -w 1 --csv | smi-parse --columns "
			"timestamp,gpu,power_w\n"
			"  smi-parse --tz Asia/Seoul node1.csv.gz node2.csv.gz -o samples.csv\n"
			"  smi-parse --describe unknown.log\n"
			"  smi-parse --until-covered \"$(date +%s.%N)\" gpu_metrics.csv\n",
		.statuses = "0 done; 1 not covered in time; 2 could not run.",
	};

	return cli_run(&cli, argc, argv, work);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* trace-normalize(1): any kernel trace to the kernels CSV, or to its summary. */
#include <inttypes.h>

#include "base/findings.h"
#include "common/cli.h"
#include "write/kernels_csv.h"
#include "write/timeline.h"

enum {
	CSV,
	PERFETTO
};

static struct flags {
	bool summary, ranges;
} flags;

static const struct gpw_option own[] = {
	CLI_FLAG("summary", summary, "statistics by kernel, and each GPU's busy time"),
	CLI_FLAG("ranges", ranges, "also write ROCTx ranges and user annotations"),
	{ 0 },
};

static int fail_no_kernels(const struct cli *cli, struct gpw_error *err)
{
	return gpw_fail(err, GPW_E_FORMAT, cli->paths.n == 1 ? cli->paths.v[0] : NULL, 0,
			"the trace has ranges but no kernels; give --ranges to write those, or "
			"record with kernel tracing on");
}

/* Rows that have gone down a pipe cannot be taken back. */
static void mark_failure(struct gpw_output *out)
{
	struct gpw_error ignored;

	gpw_kernels_csv_failure(&out->text);
	if (gpw_output_flush(out, &ignored) < 0)
		return;
}

static int write_kernels(const struct cli *cli, struct gpw_kernels *kernels, struct gpw_output *out,
			 struct gpw_error *err)
{
	const struct gpw_kernel *kernel;
	bool has_rows = false;
	bool has_flushed = false;
	int rc;

	gpw_kernels_csv_header(&out->text);
	while ((rc = gpw_kernels_next(kernels, &kernel, err)) > 0) {
		if (kernel->is_range && !flags.ranges)
			continue;
		gpw_kernels_csv_row(&out->text, kernel);
		if (gpw_output_drain(out, err) < 0)
			return -1;
		has_rows = true;
		has_flushed |= !out->text.n;
	}
	if (rc < 0 && has_flushed)
		mark_failure(out);
	return rc == 0 && !has_rows ? fail_no_kernels(cli, err) : rc;
}

static int summarise(const struct cli *cli, struct gpw_kernels *kernels,
		     struct gpw_summary *summary, struct gpw_error *err)
{
	if (gpw_summary_read(summary, kernels, err) < 0)
		return -1;
	return summary->kernels.n ? 0 : fail_no_kernels(cli, err);
}

static int write_summary(const struct cli *cli, struct gpw_kernels *kernels, struct gpw_output *out,
			 struct gpw_error *err)
{
	struct gpw_summary summary = { 0 };
	int rc = summarise(cli, kernels, &summary, err);

	gpw_summary_csv_header(&out->text);
	for (size_t i = 0; rc == 0 && i < summary.kernels.n; i++) {
		gpw_summary_csv_row(&out->text, &summary.kernels.v[i], summary.total_ns);
		rc = gpw_output_drain(out, err);
	}
	if (rc == 0)
		rc = gpw_output_flush(out, err);
	for (size_t i = 0; rc == 0 && !cli->quiet && i < summary.devices.n; i++) {
		const struct gpw_device_stats *d = &summary.devices.v[i];

		cli_say(cli,
			"%s: %" PRId64 " kernel%s, busy %" PRId64 " ns as a sum, %" PRId64
			" ns as a union",
			d->name, d->calls, gpw_plural((uint64_t)d->calls), d->sum_ns, d->union_ns);
	}
	gpw_summary_free(&summary);
	return rc;
}

static int write_timeline(const struct cli *cli, struct gpw_kernels *kernels,
			  struct gpw_output *out, struct gpw_error *err)
{
	struct gpw_findings findings = { 0 };
	int rc = gpw_write_timeline(out, kernels, cli->options, &findings, err);

	gpw_each (finding, &findings.list)
		cli_say_finding(cli, finding);
	gpw_findings_free(&findings);
	return rc;
}

static void say_findings(const struct cli *cli, const struct gpw_kernels *kernels)
{
	const struct gpw_finding *finding;

	for (size_t i = 0; (finding = gpw_kernels_finding(kernels, i)); i++)
		cli_say_finding(cli, finding);
}

static int work(struct cli *cli, struct gpw_error *err)
{
	struct gpw_kernels *kernels;
	struct gpw_output out;

	if (flags.summary && flags.ranges)
		return gpw_fail_usage(err, "--summary is of kernels alone; leave out --ranges");
	if (flags.summary && cli->format == PERFETTO)
		return gpw_fail_usage(err, "--summary is written as CSV; leave out --format");
	if (cli->options->power_logs.n && cli->format != PERFETTO)
		return gpw_fail_usage(err,
				      "--power is drawn on a timeline; give --format perfetto too");
	if (cli_default_to_stdin(cli, err) < 0 ||
	    gpw_kernels_open(&kernels, cli->paths.v, cli->paths.n, cli->options, err) < 0)
		return -1;

	int rc = gpw_output_open(&out, cli->output, err);

	if (rc == 0 && cli->format == PERFETTO)
		rc = write_timeline(cli, kernels, &out, err);
	else if (rc == 0)
		rc = (flags.summary ? write_summary : write_kernels)(cli, kernels, &out, err);
	if (rc == 0)
		rc = gpw_output_commit(&out, err);
	if (rc == 0)
		say_findings(cli, kernels);
	gpw_output_close(&out);
	gpw_kernels_close(kernels);
	return rc;
}

int main(int argc, char **argv)
{
	struct cli cli = {
		.name = "trace-normalize",
		.operands = "[FILE|DIR...]",
		.purpose = "Turn GPU kernel traces into one CSV, on the wall clock where it can be "
			   "had.",
		.formats = "csv|perfetto",
		.groups = GPW_OPTIONS_TRACE | GPW_OPTIONS_TIMELINE | GPW_OPTIONS_READING,
		.own = own,
		.flags = &flags,
		.common = "summary ranges clock gpu-map format output",
		.examples = "  trace-normalize --summary 4242_kernel_trace.csv\n"
			    "  trace-normalize --ranges --clock clock.json rocprof_out/ -o "
			    "kernels.csv\n"
			    "  trace-normalize --gpu-map 2=3 rank0.pt.trace.json.gz\n"
			    "  trace-normalize --format perfetto --power log.csv "
			    "rocprof_out -o timeline.json\n",
		.statuses = "0 done; 2 could not run, or the trace has no kernels.",
	};

	return cli_run(&cli, argc, argv, work);
}

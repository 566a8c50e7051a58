/* SPDX-License-Identifier: GPL-3.0-or-later */
/* power-audit: the analysis, told to a person. */
#include <stdio.h>

#include "common/many.h"
#include "common/verdict.h"
#include "write/annotations.h"
#include "write/result_json.h"
#include "write/result_text.h"
#include "write/tally.h"

enum {
	TEXT,
	JSON,
	MARKDOWN,
	GITHUB
};

static struct flags {
	const char *fail_on;
} flags;

static void put(const struct cli *cli, struct gpw_buffer *out, const struct gpw_analysis *a)
{
	struct gpw_page page = { out, cli_markup(cli, cli->format == MARKDOWN) };

	if (cli->format == JSON) {
		gpw_put_result_json(out, &a->result, cli_json_style(cli, a));
	} else if (cli->format == GITHUB) {
		gpw_put_annotations(out, &a->result.findings);
	} else if (cli->recursive) {
		gpw_page_run_line(&page, &a->result);
	} else {
		if (a->judged > 1)
			gpw_buffer_putc(out, '\n');
		gpw_page_result(&page, &a->result);
	}
}

/* JSON Lines and annotations are for programs, so beside them the table goes to standard error. */
static void conclude(const struct cli *cli, struct gpw_buffer *out,
		     const struct gpw_run_tally *tally)
{
	struct gpw_buffer aside = { 0 };
	struct gpw_page page = { cli->format == JSON || cli->format == GITHUB ? &aside : out,
				 cli->format == MARKDOWN ? GPW_MARKDOWN : GPW_PLAIN };

	gpw_page_commonest(&page, tally);
	if (!cli->quiet)
		fputs(gpw_buffer_text(&aside), stderr);
	gpw_buffer_free(&aside);
}

static int work_on_many(const struct cli *cli, struct gpw_error *err)
{
	if (cli->numbered && cli->format != JSON)
		return gpw_fail_usage(
			err, "only JSON Lines can be merged from shards; give --format json");
	return cli_write_runs(cli, &(struct cli_many){ flags.fail_on, put, conclude }, err);
}

static int work(struct cli *cli, struct gpw_error *err)
{
	struct gpw_analysis *analysis = NULL;
	int status = -1;

	if (cli->recursive)
		return work_on_many(cli, err);
	if (cli_default_logs(cli, NULL, err) == 0 && cli_analyse(cli, &analysis, err) == 0)
		status = cli_write_results(cli, analysis, flags.fail_on, put, err);
	gpw_analysis_close(analysis);
	return status;
}

int main(int argc, char **argv)
{
	static const struct gpw_option own[] = { CLI_FAIL_ON, { 0 } };
	struct cli cli = {
		.name = "power-audit",
		.operands = "[LOG|DIR...]",
		.purpose = "Judge a run's power log, and trace every doubt to its line.",
		.formats = "text|json|markdown|github",
		.groups = CLI_ANALYSIS_GROUPS | GPW_OPTIONS_MANY,
		.own = own,
		.flags = &flags,
		.common = "bench-result start end window gpus expected-num-gpus accept tz fail-on",
		.examples = "  power-audit gpu_metrics.csv --bench-result result.json\n"
			    "  power-audit gpu_metrics.csv --window whole --gpus active\n"
			    "  power-audit --recursive -j 8 sweeps.tar.zst\n"
			    "  power-audit gpu_metrics.csv --bench-result result.json --fail-on "
			    "warning \\\n"
			    "      --format markdown >> \"$GITHUB_STEP_SUMMARY\"\n",
		.statuses = "0 valid, 1 invalid, 2 could not run.",
	};

	return cli_run(&cli, argc, argv, work);
}

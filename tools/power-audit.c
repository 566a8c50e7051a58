/* SPDX-License-Identifier: GPL-3.0-or-later */
/* power-audit: the analysis, told to a person. */
#include "common/verdict.h"
#include "report/result_json.h"
#include "report/result_text.h"

enum {
	TEXT,
	JSON,
	MARKDOWN
};

static const char *fail_on;

static int report(const struct cli *cli, const struct gpw_result *r, struct gpw_error *err)
{
	struct gpw_buffer text = { 0 };
	struct gpw_page page = { &text, cli_markup(cli, cli->format == MARKDOWN) };

	if (cli->format == JSON)
		gpw_put_result_json(&text, r);
	else
		gpw_page_result(&page, r);
	return gpw_write_file(cli->output, &text, err) < 0 ? -1 : (int)cli_verdict(r, fail_on);
}

static int work(struct cli *cli, struct gpw_error *err)
{
	struct gpw_analysis *analysis = NULL;
	int status = -1;

	if (cli_default_to_stdin(cli, err) == 0 && cli_analyse(cli, &analysis, err) == 0)
		status = report(cli, &analysis->result, err);
	gpw_analysis_close(analysis);
	return status;
}

int main(int argc, char **argv)
{
	static const struct cli_option own[] = { CLI_FAIL_ON(&fail_on), { 0 } };
	struct cli cli = {
		.name = "power-audit",
		.operands = "[LOG...]",
		.purpose = "Judge a run's power log, and trace every doubt to its line.",
		.formats = "text|json|markdown",
		.groups = CLI_ANALYSIS_GROUPS,
		.own = own,
		.examples = "  power-audit gpu_metrics.csv --bench-result result.json\n"
			    "  power-audit gpu_metrics.csv --window whole --gpus active\n"
			    "  power-audit gpu_metrics.csv --bench-result result.json --fail-on "
			    "warning \\\n"
			    "      --format markdown >> \"$GITHUB_STEP_SUMMARY\"\n",
		.statuses = "0 valid, 1 invalid, 2 could not run.",
	};

	return cli_run(&cli, argc, argv, work);
}

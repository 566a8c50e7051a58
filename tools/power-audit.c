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

static void put(const struct cli *cli, struct gpw_buffer *out, const struct gpw_analysis *a)
{
	if (cli->format == JSON) {
		gpw_put_result_json(out, &a->result, cli_json_style(a));
		return;
	}
	if (a->judged > 1)
		gpw_buffer_putc(out, '\n');
	gpw_page_result(&(struct gpw_page){ out, cli_markup(cli, cli->format == MARKDOWN) },
			&a->result);
}

static int work(struct cli *cli, struct gpw_error *err)
{
	struct gpw_analysis *analysis = NULL;
	int status = -1;

	if (cli_default_logs(cli, err) == 0 && cli_analyse(cli, &analysis, err) == 0)
		status = cli_write_results(cli, analysis, fail_on, put, err);
	gpw_analysis_close(analysis);
	return status;
}

int main(int argc, char **argv)
{
	static const struct cli_option own[] = { CLI_FAIL_ON(&fail_on), { 0 } };
	struct cli cli = {
		.name = "power-audit",
		.operands = "[LOG|DIR...]",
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

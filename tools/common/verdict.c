/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/verdict.h"

#include "io/path.h"

int cli_analyse(const struct cli *cli, struct gpw_analysis **out, struct gpw_error *err)
{
	const char *bench = cli->options->bench_result;
	const struct gpw_result *result;

	*out = NULL;
	if (bench && cli->output && gpw_path_is_same(bench, cli->output))
		return gpw_fail(
			err, GPW_E_USAGE, bench, 0,
			"the output would replace the benchmark result; give -o another name");
	if (gpw_analysis_open(out, cli->paths.v, cli->paths.n, cli->options, err) < 0)
		return -1;
	return gpw_analysis_next(*out, &result, err) < 0 ? -1 : 0;
}

enum gpw_markup cli_markup(const struct cli *cli, bool markdown)
{
	if (markdown)
		return GPW_MARKDOWN;
	return cli_wants_colour(cli) ? GPW_COLOURED : GPW_PLAIN;
}

enum cli_status cli_verdict(const struct gpw_result *r, const char *fail_on)
{
	bool strict = fail_on && strcmp(fail_on, "warning") == 0;

	if (!gpw_result_valid(r) || (strict && gpw_findings_count(&r->findings, GPW_WARNING)))
		return CLI_INVALID;
	return CLI_OK;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/verdict.h"

int cli_default_logs(struct cli *cli, struct gpw_error *err)
{
	return cli->options->result_dir || cli->options->power_dir ? 0
								   : cli_default_to_stdin(cli, err);
}

int cli_refuse_overwrite_used(const struct gpw_analysis *a, const char *output,
			      struct gpw_error *err)
{
	gpw_each (window, &a->plan.windows)
		gpw_each (file, &window->used)
			if (cli_refuse_overwrite(file->file.path, output, err) < 0)
				return -1;
	return 0;
}

int cli_analyse(const struct cli *cli, struct gpw_analysis **out, struct gpw_error *err)
{
	const struct gpw_result *result;

	if (gpw_analysis_open(out, cli->paths.v, cli->paths.n, cli->options, err) < 0 ||
	    cli_refuse_overwrite_used(*out, cli->output, err) < 0)
		return -1;
	return gpw_analysis_next(*out, &result, err) < 0 ? -1 : 0;
}

enum gpw_json_style cli_json_style(const struct cli *cli, const struct gpw_analysis *a)
{
	bool several =
		cli->options->windows || cli->recursive || gpw_plan_window_count(&a->plan) > 1;

	return several ? GPW_JSON_ONE_LINE : GPW_JSON_INDENTED;
}

int cli_write_results(const struct cli *cli, struct gpw_analysis *a, const char *fail_on,
		      void (*put)(const struct cli *, struct gpw_buffer *,
				  const struct gpw_analysis *),
		      struct gpw_error *err)
{
	const struct gpw_result *result = &a->result;
	enum cli_status worst = CLI_OK;
	struct gpw_output out;
	int rc = gpw_output_open(&out, cli->output, err) < 0 ? -1 : 1;

	while (rc > 0) {
		put(cli, &out.text, a);
		worst = GPW_MAX(worst, cli_verdict(result, fail_on));
		rc = gpw_output_drain(&out, err) < 0 ? -1 : gpw_analysis_next(a, &result, err);
	}
	if (rc == 0)
		rc = gpw_output_commit(&out, err);
	gpw_output_close(&out);
	return rc < 0 ? -1 : (int)worst;
}

enum gpw_markup cli_markup(const struct cli *cli, bool markdown)
{
	if (markdown)
		return GPW_MARKDOWN;
	return cli_wants_colour(cli) ? GPW_COLOURED : GPW_PLAIN;
}

enum cli_status cli_verdict_of(bool invalid, bool warned, const char *fail_on)
{
	bool strict = fail_on && strcmp(fail_on, "warning") == 0;

	return invalid || (strict && warned) ? CLI_INVALID : CLI_OK;
}

enum cli_status cli_verdict(const struct gpw_result *r, const char *fail_on)
{
	return cli_verdict_of(!gpw_result_valid(r),
			      gpw_findings_count(&r->findings, GPW_WARNING) > 0, fail_on);
}

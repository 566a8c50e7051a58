/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/verdict.h"

#include "powerx/cpu_side.h"

/* 1: the operands are folders without a package, and so leave the choice open. */
static int lack_a_package(const struct cli *cli, struct gpw_error *err)
{
	struct gpw_run_inputs inputs = { 0 };
	struct gpw_files folders = { 0 };

	gpw_each (path, &cli->paths)
		if (gpw_path_kind(*path) != GPW_PATH_FOLDER)
			return 0;

	int rc = gpw_files_add_paths(&folders, cli->paths.v, cli->paths.n)
			 ? gpw_inputs_resolve(&inputs, &folders, cli->options, err)
			 : gpw_fail_memory(err);

	if (rc == 0)
		rc = !inputs.power_dir.path;
	gpw_inputs_free(&inputs);
	free(folders.v);
	return rc;
}

/* Role counts or a pin describe a package, so a log that merely lies about must not stand in. */
static int default_package(struct cli *cli, struct gpw_error *err)
{
	struct gpw_options *o = cli->options;
	const char *place = gpw_package_usual_place();

	if (o->power_dir || !(gpw_options_count_roles(o) || o->expected_producer_sha))
		return 0;
	/* A folder's logs can be held to the counts, though not to a pin. */
	if (cli->paths.n && !o->expected_producer_sha && gpw_path_kind(place) == GPW_PATH_ABSENT)
		return 0;

	int rc = cli->paths.n ? lack_a_package(cli, err) : 1;

	if (rc > 0) {
		o->power_dir = place;
		o->power_dir_is_default = true;
	}
	return GPW_MIN(rc, 0);
}

int cli_default_logs(struct cli *cli, const char *usual_log, struct gpw_error *err)
{
	if (default_package(cli, err) < 0)
		return -1;
	if (cli->paths.n || cli->options->result_dir || cli->options->power_dir)
		return 0;
	if (usual_log)
		return gpw_append(&cli->paths, usual_log) ? 0 : gpw_fail_memory(err);
	return cli_default_to_stdin(cli, err);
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
	bool several = cli->options->windows || gpw_window_is(cli->options, "stretches") ||
		       cli->recursive || gpw_plan_window_count(&a->plan) > 1;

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
	return cli_verdict_of(!gpw_result_valid(r) || gpw_cpu_side_fails(r),
			      gpw_findings_count(&r->findings, GPW_WARNING) > 0, fail_on);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the tools that judge a run share. */
#ifndef GPW_TOOLS_COMMON_VERDICT_H
#define GPW_TOOLS_COMMON_VERDICT_H

#include "common/cli.h"
#include "io/json.h"
#include "run/analysis.h"
#include "write/page.h"

#define CLI_ANALYSIS_GROUPS                                                                 \
	(GPW_OPTIONS_WINDOW | GPW_OPTIONS_RULES | GPW_OPTIONS_READING | GPW_OPTIONS_TRACE | \
	 GPW_OPTIONS_CLUSTER | GPW_OPTIONS_POWERX | GPW_OPTIONS_RESULTS)

#define CLI_FAIL_ON                                    \
	CLI_VALUE("fail-on", "error|warning", fail_on, \
		  "the least finding that makes the status 1 (error)")

/*
 * Where nothing names the power's source, takes the package that the options ask for, or else
 * usual_log, or, if that is NULL, standard input.
 */
GPW_MUST_USE int cli_default_logs(struct cli *cli, const char *usual_log, struct gpw_error *err);

/* As cli_refuse_overwrite(), for every file that the analysis used. */
GPW_MUST_USE int cli_refuse_overwrite_used(const struct gpw_analysis *a, const char *output,
					   struct gpw_error *err);

/* Reads the tool's logs and judges the first window. Close *out even after a failure. */
GPW_MUST_USE int cli_analyse(const struct cli *cli, struct gpw_analysis **out,
			     struct gpw_error *err);

/* One document for one window; JSON Lines for several, and whenever there may be several. */
enum gpw_json_style cli_json_style(const struct cli *cli, const struct gpw_analysis *a);

/* Writes what `put` makes of each window's result, from the first on. Returns the worst verdict. */
GPW_MUST_USE int
cli_write_results(const struct cli *cli, struct gpw_analysis *a, const char *fail_on,
		  void (*put)(const struct cli *, struct gpw_buffer *, const struct gpw_analysis *),
		  struct gpw_error *err);

enum gpw_markup cli_markup(const struct cli *cli, bool markdown);

/* fail_on is --fail-on's value, or NULL. */
enum cli_status cli_verdict_of(bool invalid, bool warned, const char *fail_on);
enum cli_status cli_verdict(const struct gpw_result *r, const char *fail_on);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the tools that judge a run share. */
#ifndef GPW_TOOLS_COMMON_VERDICT_H
#define GPW_TOOLS_COMMON_VERDICT_H

#include "common/cli.h"
#include "report/page.h"
#include "run/analysis.h"

#define CLI_ANALYSIS_GROUPS                                                                 \
	(GPW_OPTIONS_WINDOW | GPW_OPTIONS_RULES | GPW_OPTIONS_READING | GPW_OPTIONS_TRACE | \
	 GPW_OPTIONS_RESULTS)

#define CLI_FAIL_ON(value)                                                  \
	{                                                                   \
		"fail-on", "error|warning", value,                          \
			"the least finding that makes the status 1 (error)" \
	}

/* Reads the tool's logs and judges the window. Close *out even after a failure. */
GPW_MUST_USE int cli_analyse(const struct cli *cli, struct gpw_analysis **out,
			     struct gpw_error *err);

enum gpw_markup cli_markup(const struct cli *cli, bool markdown);

/* fail_on is --fail-on's value, or NULL. */
enum cli_status cli_verdict(const struct gpw_result *r, const char *fail_on);

#endif

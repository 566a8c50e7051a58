/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the tools that take results share. */
#ifndef GPW_TOOLS_COMMON_PUBLISH_H
#define GPW_TOOLS_COMMON_PUBLISH_H

#include "common/verdict.h"
#include "report/entries.h"

#define CLI_ALLOW_WARNINGS \
	CLI_FLAG("allow-warnings", allow_warnings, "also take runs whose total is in doubt")

/* As gpw_entries_load(), and fails if -o names a file that a result came from. */
GPW_MUST_USE int cli_load_entries(const struct cli *cli, struct gpw_entries *entries,
				  const char *path, struct gpw_error *err);

/* Sets left_out in copies, invalid runs and, unless allowed, those in doubt; and names each. */
void cli_leave_out(const struct cli *cli, struct gpw_entries *entries, bool allow_warnings);

#endif

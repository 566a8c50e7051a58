/* SPDX-License-Identifier: GPL-3.0-or-later */
/* --recursive: the runs under a tool's operands, with a progress bar and a closing tally. */
#ifndef GPW_TOOLS_COMMON_MANY_H
#define GPW_TOOLS_COMMON_MANY_H

#include "common/cli.h"
#include "run/batch.h"

struct cli_many {
	const char *fail_on; /* --fail-on's value, or NULL */
	/* Adds the text of one result. It is called on several threads at once. */
	void (*put)(const struct cli *, struct gpw_buffer *, const struct gpw_analysis *);
	/* Adds what follows the last run. May be NULL. */
	void (*conclude)(const struct cli *, struct gpw_buffer *, const struct gpw_run_tally *);
};

/* Writes the text of every run, and returns the worst verdict. */
GPW_MUST_USE int cli_write_runs(const struct cli *cli, const struct cli_many *many,
				struct gpw_error *err);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The command line that all tools share: options, help, messages and exit statuses. */
#ifndef GPW_TOOLS_COMMON_CLI_H
#define GPW_TOOLS_COMMON_CLI_H

#include <gpw/finding.h>

#include "base/options.h"
#include "io/output.h"

enum cli_status {
	CLI_OK = 0,
	CLI_INVALID = 1,
	CLI_TROUBLE = 2,
};

/* Rows for a tool's own options, which set the members of its `struct flags`. */
#define CLI_VALUE(name, argument, member, help)                                                    \
	{                                                                                          \
		name, argument, GPW_OPTIONS_TOOL, gpw_option_text, offsetof(struct flags, member), \
			0, 0, help                                                                 \
	}
#define CLI_FLAG(name, member, help)                                                              \
	{                                                                                         \
		name, NULL, GPW_OPTIONS_TOOL, gpw_option_flag, offsetof(struct flags, member), 0, \
			0, help                                                                   \
	}

/* A tool's own --gpus, which a repeat adds to. The tool sets the pool. */
struct cli_gpus {
	const char *list;
	struct gpw_pool *pool;
};

int cli_add_gpus(const struct gpw_option *o, const char *value, void *member,
		 struct gpw_error *err);
#define CLI_GPUS(member, help)                                                                     \
	{                                                                                          \
		"gpus", "LIST", GPW_OPTIONS_TOOL, cli_add_gpus, offsetof(struct flags, member), 0, \
			0, help                                                                    \
	}

struct cli_given {
	struct gpw_option row;
	const char *value; /* NULL for a flag */
};

struct cli_shard {
	uint64_t index, count; /* count is 0 without --shard */
};

struct cli {
	/* Set by the tool. */
	const char *name;
	const char *operands;
	const char *purpose;
	const char *formats;	      /* "default|other" */
	unsigned groups;	      /* of enum gpw_option_group */
	const struct gpw_option *own; /* ends with a NULL name */
	void *flags;		      /* what those set */
	const char *common;   /* the names of the options that -h shows, with spaces between */
	const char *examples; /* -h shows the first line */
	const char *statuses;

	bool runs_command; /* the operands are a command, and the output is the command's */
	bool streams;	   /* it writes as it goes, to standard output alone */
	bool reads_traces; /* whatever the window */

	/* Set by cli_run(). */
	struct gpw_options *options;
	struct gpw_strings paths;
	char **command;	    /* in place of the paths; ends with NULL */
	const char *output; /* NULL for standard output */
	int format;	    /* its place among `formats` */
	bool quiet, wants_help, wants_version;
	size_t jobs; /* 0 without -j */
	struct cli_shard shard;
	const char *match; /* or NULL; it sets `recursive` too */
	bool recursive, numbered;
	GPW_ARRAY(struct cli_given) given; /* every option, in order */
	atomic_uint met;		   /* of enum gpw_met */
	struct gpw_pool pool;		   /* for the tool's own strings */
};

/*
 * Parses the arguments, calls `work` and gives main's exit status. `work` returns a status, or -1
 * with an error, which is printed.
 */
int cli_run(struct cli *cli, int argc, char **argv, int (*work)(struct cli *, struct gpw_error *));

/* The groups of the tools that take results. They are for the operands that are runs. */
#define CLI_RESULT_GROUPS                                                                     \
	(GPW_OPTIONS_WINDOW | GPW_OPTIONS_RULES | GPW_OPTIONS_READING | GPW_OPTIONS_RESULTS | \
	 GPW_OPTIONS_CLUSTER | GPW_OPTIONS_POWERX | GPW_OPTIONS_MANY)

/* Such a tool always searches its folders, and has no shards. */
static inline bool cli_takes_results(const struct cli *cli)
{
	return (cli->groups & CLI_RESULT_GROUPS) == CLI_RESULT_GROUPS &&
	       !(cli->groups & GPW_OPTIONS_TRACE);
}

bool cli_was_given(const struct cli *cli, const char *name);

/* With no file named, standard input stands in, unless it is a terminal. */
GPW_MUST_USE int cli_default_to_stdin(struct cli *cli, struct gpw_error *err);

/* Fails if writing `output` would replace `input`. Either may be NULL. */
GPW_MUST_USE int cli_refuse_overwrite(const char *input, const char *output, struct gpw_error *err);

/* The same, for the operands and the files that the shared options name. */
GPW_MUST_USE int cli_refuse_overwrite_named(const struct cli *cli, const char *output,
					    struct gpw_error *err);

/* Reads the value of the option or variable `name` as a duration. */
GPW_MUST_USE int cli_seconds(const char *name, const char *text, double least_s, int64_t *ns,
			     struct gpw_error *err);

/* Prints "tool: text" on standard error. */
void cli_say(const struct cli *cli, const char *format, ...) GPW_PRINTF(2, 3);
void cli_say_error(const struct cli *cli, const struct gpw_error *err);

/* The same unless -q, as a callback whose context is the cli. */
void cli_say_trouble(void *cli, const struct gpw_error *trouble);

/* Prints a finding on standard error, unless -q. */
void cli_say_finding(const struct cli *cli, const struct gpw_finding *finding);

/* True for a terminal that can move its cursor. */
bool cli_is_terminal(int fd);

/* True if the output is a terminal, and NO_COLOR does not forbid it. */
bool cli_wants_colour(const struct cli *cli);

#endif

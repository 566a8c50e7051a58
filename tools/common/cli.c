/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/cli.h"

#include <getopt.h>
#include <gsl/gsl_errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/number.h"
#include "io/path.h"
#include "trace/sources.h"

#define MOST_OPTIONS 96
#define HELP_COLUMN 28
#define MOST_SECONDS 1e8

/* getopt's codes for the options that have no letter. */
enum {
	FORMAT = 256,
	RECURSIVE,
	SHARD,
	NUMBERED,
	FIRST_OWN = 1000,
	FIRST_SHARED = 2000
};

static const struct walk_option {
	int code;
	const char *name, *argument, *help;
} walk_options[] = {
	{ RECURSIVE, "recursive", NULL, "find every run in folders, zip and tar archives" },
	{ 'j', "jobs", "N", "analyse N runs at once (1)" },
	{ SHARD, "shard", "I/N", "only share I of N, counted from 0" },
	{ NUMBERED, "numbered", NULL, "start lines with the run's number, to merge shards" },
};

int cli_default_to_stdin(struct cli *cli, struct gpw_error *err)
{
	if (cli->paths.n)
		return 0;
	if (isatty(STDIN_FILENO))
		return gpw_fail_usage(err, "no input; name a file, or see '%s --help'", cli->name);
	return gpw_append(&cli->paths, "-") ? 0 : gpw_fail_memory(err);
}

int cli_refuse_overwrite(const char *input, const char *output, struct gpw_error *err)
{
	if (!input || !output || strcmp(output, "-") == 0 || !gpw_path_is_same(output, input))
		return 0;
	return gpw_fail(err, GPW_E_USAGE, output, 0,
			"the output would replace an input; give it another name");
}

int cli_refuse_overwrite_named(const struct cli *cli, const char *output, struct gpw_error *err)
{
	const struct gpw_options *o = cli->options;
	const struct gpw_strings *const lists[] = { &cli->paths, &o->traces, &o->power_logs };
	const char *const files[] = { o->bench_result, o->windows, o->identity,
				      o->clock,	       o->roles,   "-" };

	for (size_t i = 0; i < GPW_COUNT(lists); i++)
		gpw_each (file, lists[i])
			if (cli_refuse_overwrite(*file, output, err) < 0)
				return -1;
	for (size_t i = 0; i < GPW_COUNT(files); i++)
		if (cli_refuse_overwrite(files[i], output, err) < 0)
			return -1;
	/* It may be one of those that a folder stands for. */
	if (output && cli->groups & GPW_OPTIONS_TRACE && gpw_is_profilers_file(output))
		return gpw_fail(err, GPW_E_USAGE, output, 0,
				"the output would replace a trace; give it another name");
	return 0;
}

int cli_seconds(const char *name, const char *text, double least_s, int64_t *ns,
		struct gpw_error *err)
{
	double seconds;

	if (!gpw_parse_double(gpw_span_of(text), &seconds) || seconds < least_s ||
	    seconds > MOST_SECONDS)
		return gpw_fail_usage(err, "%s cannot be '%s'; give seconds, from %g to %.0f", name,
				      text, least_s, MOST_SECONDS);
	*ns = llround(seconds * 1e9);
	return 0;
}

static void put_option(struct gpw_buffer *out, char letter, const char *name, const char *argument,
		       const char *help)
{
	size_t start = out->n;

	if (letter)
		gpw_buffer_printf(out, "  -%c, --%s", letter, name);
	else
		gpw_buffer_printf(out, "      --%s", name);
	if (argument)
		gpw_buffer_printf(out, " %s", argument);
	if (out->n - start > HELP_COLUMN - 2) {
		gpw_buffer_putc(out, '\n');
		start = out->n;
	}
	gpw_buffer_repeat(out, ' ', HELP_COLUMN - (out->n - start));
	gpw_buffer_printf(out, "%s\n", help);
}

static void put_walk_options(struct gpw_buffer *out)
{
	gpw_buffer_puts(out, "\nMany runs, as gpw-archives(7) explains:\n");
	for (size_t i = 0; i < GPW_COUNT(walk_options); i++) {
		const struct walk_option *o = &walk_options[i];

		put_option(out, (char)(o->code < FORMAT ? o->code : 0), o->name, o->argument,
			   o->help);
	}
}

static void put_help(struct gpw_buffer *out, const struct cli *cli)
{
	unsigned group = 0;

	gpw_buffer_printf(out, "Usage: %s [OPTION...] %s\n%s\n", cli->name, cli->operands,
			  cli->purpose);
	for (const struct gpw_option *o = gpw_option_table; o->name; o++) {
		if (!(cli->groups & o->group))
			continue;
		if (o->group != group)
			gpw_buffer_printf(out, "\n%s:\n", gpw_option_group_title(o->group));
		group = o->group;
		put_option(out, 0, o->name, o->argument, o->help);
	}
	if (cli->walks)
		put_walk_options(out);
	gpw_buffer_puts(out, "\nThis tool:\n");
	for (const struct cli_option *o = cli->own; o->name; o++)
		put_option(out, (char)(o == cli->own ? cli->own_letter : 0), o->name, o->argument,
			   o->help);
	if (!cli->runs_command) {
		put_option(out, 0, "format", cli->formats,
			   "what to write; the first is the default");
		put_option(out, 'o', "output", "FILE", "write to FILE, whole or not at all");
	}
	put_option(out, 'q', "quiet", NULL, "print only errors on standard error");
	put_option(out, 'h', "help", NULL, "show this help");
	put_option(out, 'V', "version", NULL, "show the version");
	gpw_buffer_printf(out, "\nExamples:\n%s\nExit status: %s\nSee %s(1) and gpw(7).\n",
			  cli->examples, cli->statuses, cli->name);
}

static void add_long(struct option *table, size_t *count, const char *name, bool takes_value,
		     int code)
{
	if (*count < MOST_OPTIONS)
		table[(*count)++] =
			(struct option){ name, takes_value ? required_argument : no_argument, NULL,
					 code };
}

static void list_options(const struct cli *cli, struct option *table)
{
	size_t count = 0;

	if (!cli->runs_command) {
		add_long(table, &count, "format", true, FORMAT);
		add_long(table, &count, "output", true, 'o');
	}
	add_long(table, &count, "quiet", false, 'q');
	add_long(table, &count, "help", false, 'h');
	add_long(table, &count, "version", false, 'V');
	for (size_t i = 0; cli->walks && i < GPW_COUNT(walk_options); i++)
		add_long(table, &count, walk_options[i].name, walk_options[i].argument,
			 walk_options[i].code);
	for (int i = 0; cli->own[i].name; i++)
		add_long(table, &count, cli->own[i].name, cli->own[i].argument, FIRST_OWN + i);
	for (int i = 0; gpw_option_table[i].name; i++)
		if (cli->groups & gpw_option_table[i].group)
			add_long(table, &count, gpw_option_table[i].name,
				 gpw_option_table[i].argument, FIRST_SHARED + i);
}

static int take_own(const struct cli_option *o, const char *value, struct gpw_error *err)
{
	*o->value = value ? value : "";
	if (value && strchr(o->argument, '|'))
		return GPW_MIN(gpw_choose(o->name, o->argument, value, err), 0);
	if (value && !*value)
		return gpw_fail_usage(err, "--%s is empty; give it %s", o->name, o->argument);
	return 0;
}

static int fail_option(const struct cli *cli, int code, char **argv, struct gpw_error *err)
{
	const char letter[] = { '-', (char)optopt, '\0' };
	const char *word = optopt && optopt < FORMAT && code == '?' ? letter : argv[optind - 1];

	return gpw_fail_usage(err, "'%s' %s; see '%s --help'", word,
			      code == ':'	 ? "needs a value"
			      : optopt >= FORMAT ? "takes no value"
						 : "is not an option, or is short for several",
			      cli->name);
}

/* 1: help or the version was shown, and there is no more to do. */
static int take_option(struct cli *cli, int code, char **argv, struct gpw_error *err)
{
	struct gpw_buffer text = { 0 };

	switch (code) {
	case 'h':
		put_help(&text, cli);
		return gpw_write_file(NULL, &text, err) < 0 ? -1 : 1;
	case 'V':
		gpw_buffer_printf(&text, "%s (gpw) %s\n", cli->name, gpw_version());
		return gpw_write_file(NULL, &text, err) < 0 ? -1 : 1;
	case 'o':
		cli->output = optarg;
		return *optarg ? 0 : gpw_fail_usage(err, "-o is empty; give it a file's name");
	case 'q':
		cli->quiet = true;
		return 0;
	case RECURSIVE:
		cli->recursive = true;
		return 0;
	case 'j':
		cli->jobs = optarg;
		return 0;
	case SHARD:
		cli->shard = optarg;
		return 0;
	case NUMBERED:
		cli->numbered = true;
		return 0;
	case FORMAT:
		cli->format = gpw_choose("format", cli->formats, optarg, err);
		return GPW_MIN(cli->format, 0);
	case '?':
	case ':':
		return fail_option(cli, code, argv, err);
	default:
		if (code == cli->own_letter)
			return take_own(cli->own, optarg, err);
		if (code < FIRST_SHARED)
			return take_own(&cli->own[code - FIRST_OWN], optarg, err);
		return gpw_options_set(cli->options, gpw_option_table[code - FIRST_SHARED].name,
				       optarg, err);
	}
}

static int parse(struct cli *cli, int argc, char **argv, struct gpw_error *err)
{
	struct option table[MOST_OPTIONS + 1] = { 0 };
	char letters[16];

	/* With "+", options end at the first operand. An own_letter of 0 ends the string. */
	snprintf(letters, sizeof letters,
		 "%s%sqhV%c:", cli->runs_command ? "+:" : ":o:", cli->walks ? "j:" : "",
		 cli->own_letter);
	cli->options = gpw_options_new();
	if (!cli->options)
		return gpw_fail_memory(err);
	list_options(cli, table);
	for (int code; (code = getopt_long(argc, argv, letters, table, NULL)) != -1;) {
		int rc = take_option(cli, code, argv, err);

		if (rc != 0)
			return rc;
	}
	if ((cli->shard || cli->numbered) && !cli->recursive)
		return gpw_fail_usage(
			err, "--shard and --numbered are for many runs; give --recursive too");
	cli->command = argv + optind;
	for (; !cli->runs_command && optind < argc; optind++) {
		if (!*argv[optind])
			return gpw_fail_usage(
				err, "a file's name is empty; check the variables in the command");
		if (!gpw_append(&cli->paths, argv[optind]))
			return gpw_fail_memory(err);
	}
	return cli_refuse_overwrite_named(cli, cli->output, err);
}

int cli_run(struct cli *cli, int argc, char **argv, int (*work)(struct cli *, struct gpw_error *))
{
	struct gpw_error err = { 0 };

	/* GSL's own handler aborts; and a file size limit is to be a failed write. */
	gsl_set_error_handler_off();
	if (!cli->runs_command) /* which would inherit this */
		signal(SIGXFSZ, SIG_IGN);

	int status = parse(cli, argc, argv, &err);

	if (status >= 0)
		status = status ? CLI_OK : work(cli, &err);
	if (status < 0)
		cli_say_error(cli, &err);
	free(cli->paths.v);
	gpw_pool_free(&cli->pool);
	gpw_options_free(cli->options);
	return status < 0 ? CLI_TROUBLE : status;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/cli.h"

#include <getopt.h>
#include <gsl/gsl_errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/number.h"
#include "common/unused.h"
#include "io/path.h"
#include "run/batch.h"
#include "run/matching.h"
#include "run/option_checks.h"
#include "trace/sources.h"

#define MOST_OPTIONS 96
#define HELP_COLUMN 28
#define MOST_SECONDS 1e8

/* getopt's code for an option without a letter is its place in the table, plus this. */
#define FIRST_LONG_CODE 256

static int parse_jobs(const struct gpw_option *o, const char *text, void *member,
		      struct gpw_error *err)
{
	int64_t jobs;

	(void)o;
	if (!gpw_parse_int64(gpw_span_of(text), &jobs) || jobs < 1 || jobs > GPW_MAX_WORKERS)
		return gpw_fail_usage(err, "-j is '%s'; give a whole number from 1 to %d", text,
				      GPW_MAX_WORKERS);
	*(size_t *)member = (size_t)jobs;
	return 0;
}

static int parse_shard(const struct gpw_option *o, const char *text, void *member,
		       struct gpw_error *err)
{
	const char *slash = strchr(text, '/');
	int64_t shard;
	int64_t shards;

	(void)o;
	if (!slash || !gpw_parse_int64((struct gpw_span){ text, (size_t)(slash - text) }, &shard) ||
	    !gpw_parse_int64(gpw_span_of(slash + 1), &shards) || shard < 0 || shard >= shards)
		return gpw_fail_usage(err, "--shard is '%s'; give I/N, with I from 0 to N-1", text);
	*(struct cli_shard *)member = (struct cli_shard){ (uint64_t)shard, (uint64_t)shards };
	return 0;
}

static int parse_match(const struct gpw_option *o, const char *text, void *member,
		       struct gpw_error *err)
{
	struct gpw_pattern pattern;
	int rc = gpw_match_parse(&pattern, text, err);

	gpw_pattern_free(&pattern);
	return rc < 0 ? -1 : gpw_option_text(o, text, member, err);
}

#define AT(member) offsetof(struct cli, member)

/* clang-format off */
static const struct gpw_option many_runs_options[] = {
	{ "match", "PATTERN", GPW_OPTIONS_MANY, parse_match, AT(match), 0, 0,
	  "a run for each path like '{setup}/*_{tp}.csv'" },
	{ "jobs", "N", GPW_OPTIONS_MANY, parse_jobs, AT(jobs), 0, 0,
	  "analyse N runs at once (1)" },
	{ 0 },
};

static const struct gpw_option search_options[] = {
	{ "recursive", NULL, GPW_OPTIONS_MANY, gpw_option_flag, AT(recursive), 0, 0,
	  "find every run in folders, zip and tar archives" },
	{ "shard", "I/N", GPW_OPTIONS_MANY, parse_shard, AT(shard), 0, 0,
	  "only share I of N, counted from 0" },
	{ "numbered", NULL, GPW_OPTIONS_MANY, gpw_option_flag, AT(numbered), 0, 0,
	  "start lines with the run's number, to merge shards" },
	{ 0 },
};

static const struct gpw_option common_options[] = {
	{ "format", "", GPW_OPTIONS_OUTPUT, gpw_option_choice, AT(format), 0, 0,
	  "what to write; the first is the default" },
	{ "output", "FILE", GPW_OPTIONS_OUTPUT, gpw_option_text, AT(output), 0, 0,
	  "write to FILE, whole or not at all" },
	{ "quiet", NULL, GPW_OPTIONS_TOOL, gpw_option_flag, AT(quiet), 0, 0,
	  "print only errors on standard error" },
	{ "help", NULL, GPW_OPTIONS_TOOL, gpw_option_flag, AT(wants_help), 0, 0,
	  "-h shows the common options, and --help all" },
	{ "version", NULL, GPW_OPTIONS_TOOL, gpw_option_flag, AT(wants_version), 0, 0,
	  "show the version" },
	{ 0 },
};
/* clang-format on */

/* A letter means the same in every tool that has its option. */
static const struct {
	const char *name;
	char letter;
} letters[] = {
	{ "dir", 'd' },	  { "jobs", 'j' }, { "output", 'o' },
	{ "quiet", 'q' }, { "help", 'h' }, { "version", 'V' },
};

/* All the options of one tool, in the order of its help. Parsing and help read nothing else. */
struct table {
	struct entry {
		struct gpw_option row;
		void *settings; /* the struct that the row's offset is in */
		int code;	/* getopt's */
	} v[MOST_OPTIONS];
	size_t n;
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

void cli_say_trouble(void *cli, const struct gpw_error *trouble)
{
	if (!((const struct cli *)cli)->quiet)
		cli_say_error(cli, trouble);
}

int cli_add_gpus(const struct gpw_option *o, const char *value, void *member, struct gpw_error *err)
{
	struct cli_gpus *gpus = member;

	return gpw_gpus_add(&gpus->list, gpus->pool, o, value, err);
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

static void put_option(struct gpw_buffer *out, const struct entry *e)
{
	size_t start = out->n;

	if (e->code < FIRST_LONG_CODE)
		gpw_buffer_printf(out, "  -%c, --%s", e->code, e->row.name);
	else
		gpw_buffer_printf(out, "      --%s", e->row.name);
	if (e->row.argument)
		gpw_buffer_printf(out, " %s", e->row.argument);
	if (out->n - start > HELP_COLUMN - 2) {
		gpw_buffer_putc(out, '\n');
		start = out->n;
	}
	gpw_buffer_repeat(out, ' ', HELP_COLUMN - (out->n - start));
	for (const char *p = e->row.help; *p; p++) {
		gpw_buffer_putc(out, *p);
		gpw_buffer_repeat(out, ' ', *p == '\n' ? HELP_COLUMN : 0);
	}
	gpw_buffer_putc(out, '\n');
}

static void put_usage(struct gpw_buffer *out, const struct cli *cli)
{
	gpw_buffer_printf(out, "Usage: %s [OPTION...]%s%s\n%s\n", cli->name,
			  *cli->operands ? " " : "", cli->operands, cli->purpose);
}

static void put_help(struct gpw_buffer *out, const struct cli *cli, const struct table *table)
{
	const char *title = "";

	put_usage(out, cli);
	for (const struct entry *e = table->v; e < table->v + table->n; e++) {
		if (strcmp(title, gpw_option_group_title(e->row.group)) != 0) {
			title = gpw_option_group_title(e->row.group);
			gpw_buffer_printf(out, "\n%s:\n", title);
		}
		put_option(out, e);
	}
	gpw_buffer_printf(out, "\nExamples:\n%s\nExit status: %s\nSee %s(1) and gpw(7).\n",
			  cli->examples, cli->statuses, cli->name);
}

static bool is_common(const struct cli *cli, const char *name)
{
	struct gpw_span rest = gpw_span_of(cli->common);

	for (struct gpw_span word; gpw_span_next_word(&rest, &word);)
		if (gpw_span_is(word, name))
			return true;
	return false;
}

/* One screen: the common options, and the first example. */
static void put_short_help(struct gpw_buffer *out, const struct cli *cli, const struct table *table)
{
	put_usage(out, cli);
	gpw_buffer_putc(out, '\n');
	for (const struct entry *e = table->v; e < table->v + table->n; e++)
		if (is_common(cli, e->row.name))
			put_option(out, e);
	gpw_buffer_printf(out,
			  "\nExample:\n%.*s\n\nSee '%s --help' for every option, and gpw-guide(7) "
			  "to start.\n",
			  (int)strcspn(cli->examples, "\n"), cli->examples, cli->name);
}

static void add_rows(struct table *table, const struct cli *cli, const struct gpw_option *rows,
		     void *settings)
{
	unsigned groups = cli->groups | GPW_OPTIONS_TOOL |
			  (cli->runs_command || cli->streams ? 0 : GPW_OPTIONS_OUTPUT);

	for (const struct gpw_option *o = rows; o->name && table->n < MOST_OPTIONS; o++) {
		struct entry e = { *o, settings, FIRST_LONG_CODE + (int)table->n };

		for (size_t i = 0; i < GPW_COUNT(letters); i++)
			if (strcmp(letters[i].name, o->name) == 0)
				e.code = (unsigned char)letters[i].letter;
		if (strcmp(o->name, "format") == 0)
			e.row.argument = cli->formats;
		if (groups & o->group)
			table->v[table->n++] = e;
	}
}

/* The table as getopt_long() wants it. Both arrays start zeroed. */
static void tell_getopt(const struct table *table, bool stops_at_operand, struct option *longs,
			char *shorts)
{
	shorts = stpcpy(shorts, stops_at_operand ? "+:" : ":");
	for (const struct entry *e = table->v; e < table->v + table->n; e++) {
		*longs++ = (struct option){ e->row.name,
					    e->row.argument ? required_argument : no_argument, NULL,
					    e->code };
		if (e->code >= FIRST_LONG_CODE)
			continue;
		*shorts++ = (char)e->code;
		if (e->row.argument)
			*shorts++ = ':';
	}
}

static int fail_option(const struct cli *cli, int code, char **argv, struct gpw_error *err)
{
	const char letter[] = { '-', (char)optopt, '\0' };
	const char *word =
		optopt && optopt < FIRST_LONG_CODE && code == '?' ? letter : argv[optind - 1];

	return gpw_fail_usage(err, "'%s' %s; see '%s --help'", word,
			      code == ':' ? "needs a value"
			      : optopt >= FIRST_LONG_CODE
				      ? "takes no value"
				      : "is not an option, or is short for several",
			      cli->name);
}

/* 1: help or the version was shown, and there is no more to do. */
static int take_option(struct cli *cli, const struct table *table, int code, bool is_long,
		       char **argv, struct gpw_error *err)
{
	struct gpw_buffer text = { 0 };
	const struct entry *e = table->v;

	while (e < table->v + table->n && e->code != code)
		e++;
	if (e == table->v + table->n)
		return fail_option(cli, code, argv, err);
	if (e->row.parse(&e->row, optarg, (char *)e->settings + e->row.offset, err) < 0)
		return -1;
	if (!gpw_append(&cli->given,
			((struct cli_given){ e->row, e->row.argument ? optarg : NULL })))
		return gpw_fail_memory(err);
	if (cli->wants_help)
		(is_long ? put_help : put_short_help)(&text, cli, table);
	else if (cli->wants_version)
		gpw_buffer_printf(&text, "%s (gpw) %s\n", cli->name, gpw_version());
	else
		return 0;
	return gpw_write_file(NULL, &text, err) < 0 ? -1 : 1;
}

static int parse(struct cli *cli, int argc, char **argv, struct gpw_error *err)
{
	struct option longs[MOST_OPTIONS + 1] = { 0 };
	char shorts[2 * GPW_COUNT(letters) + 3] = { 0 };
	struct table table = { .n = 0 };

	cli->options = gpw_options_new();
	if (!cli->options)
		return gpw_fail_memory(err);
	cli->options->met = &cli->met;
	add_rows(&table, cli, gpw_option_table, cli->options);
	add_rows(&table, cli, many_runs_options, cli);
	if (!cli_takes_results(cli))
		add_rows(&table, cli, search_options, cli);
	add_rows(&table, cli, cli->own, cli->flags);
	add_rows(&table, cli, common_options, cli);
	tell_getopt(&table, cli->runs_command, longs, shorts);
	for (int code, place = -1; (code = getopt_long(argc, argv, shorts, longs, &place)) != -1;
	     place = -1) {
		int rc = take_option(cli, &table, code, place >= 0, argv, err);

		if (rc != 0)
			return rc;
	}
	cli->recursive |= cli->match != NULL;
	if ((cli->shard.count || cli->numbered) && !cli->recursive)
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

bool cli_was_given(const struct cli *cli, const char *name)
{
	gpw_each (given, &cli->given)
		if (strcmp(given->row.name, name) == 0)
			return true;
	return false;
}

static int check_and_work(struct cli *cli, int (*work)(struct cli *, struct gpw_error *),
			  struct gpw_error *err)
{
	gpw_each (given, &cli->given)
		if (strcmp(given->row.name, "agg-result") == 0)
			cli->options->aggregate = given->value;
	/* Where it stands in for PowerX, a bad count or commit is a verdict, as it is there. */
	if (gpw_options_check(cli->options, cli->match != NULL, err) < 0 ||
	    (!cli->options->aggregate && gpw_options_check_expected(cli->options, err) < 0))
		return -1;
	cli_warn_of_replaced(cli);

	int status = work(cli, err);

	if (status >= 0)
		cli_warn_of_unused(cli);
	return status;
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
		status = status ? CLI_OK : check_and_work(cli, work, &err);
	if (status < 0)
		cli_say_error(cli, &err);
	free(cli->paths.v);
	free(cli->given.v);
	gpw_pool_free(&cli->pool);
	gpw_options_free(cli->options);
	return status < 0 ? CLI_TROUBLE : status;
}

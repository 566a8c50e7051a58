/* SPDX-License-Identifier: GPL-3.0-or-later */
/* power-compare: did energy regress? */
#include "base/number.h"
#include "common/publish.h"
#include "report/comparison.h"

#define CANNOT_TELL 3

enum {
	TEXT,
	MARKDOWN,
	JSON
};

static struct flags {
	const char *metric, *margin, *ignored;
	bool paired, allow_warnings;
} flags = { .metric = "joules_per_output_token", .margin = "2" };

static int take_flags(const struct cli *cli, struct gpw_comparison *c, struct gpw_error *err)
{
	if (cli->paths.n != GPW_ARMS)
		return gpw_fail_usage(err, "two operands are needed; give BASE and HEAD, each a "
					   "file of results or a folder");
	if (!gpw_parse_double(gpw_span_of(flags.margin), &c->margin_pct) || c->margin_pct < 0)
		return gpw_fail_usage(err, "--margin cannot be '%s'; give a percentage, such as 2",
				      flags.margin);
	if (gpw_figure_named(flags.metric) && gpw_figure_named(flags.metric)->more_is_better)
		return gpw_fail_usage(err, "the gate is for costs, where more is worse; give "
					   "--metric duration_s, or a key of the metrics");
	c->metric = flags.metric;
	c->paired = flags.paired;
	c->ignored_labels = flags.ignored;
	return 0;
}

static int load_arm(const struct cli *cli, struct gpw_entries *arm, const char *path,
		    struct gpw_error *err)
{
	if (cli_load_entries(cli, arm, path, err) < 0 || gpw_entries_find_copies(arm, err) < 0)
		return -1;
	cli_leave_out(cli, arm, flags.allow_warnings);

	struct gpw_strings unread = { 0 };
	int rc = cli->quiet ? 0 : gpw_entries_find_unread(arm, path, &unread, err);

	gpw_each (file, &unread)
		cli_say(cli, "%s: " GPW_UNREAD_RESULT_TEXT, *file);
	free(unread.v);
	return rc;
}

static int report(const struct cli *cli, const struct gpw_comparison *c, struct gpw_error *err)
{
	static const int statuses[] = { CLI_OK, CANNOT_TELL, CLI_INVALID };
	struct gpw_buffer text = { 0 };

	if (cli->format == JSON)
		gpw_put_comparison_json(&text, c);
	else
		gpw_page_comparison(
			&(struct gpw_page){ &text, cli_markup(cli, cli->format == MARKDOWN) }, c);
	return gpw_write_file(cli->output, &text, err) < 0 ? -1 : statuses[c->worst->gate.verdict];
}

static int work(struct cli *cli, struct gpw_error *err)
{
	struct gpw_entries arms[GPW_ARMS] = { 0 };
	struct gpw_comparison comparison = { 0 };
	int status = take_flags(cli, &comparison, err);

	for (size_t i = 0; status == 0 && i < GPW_ARMS; i++)
		status = load_arm(cli, &arms[i], cli->paths.v[i], err);
	if (status == 0)
		status = gpw_compare(&comparison, arms, err) < 0 ? -1
								 : report(cli, &comparison, err);
	gpw_comparison_free(&comparison);
	for (size_t i = 0; i < GPW_ARMS; i++)
		gpw_entries_free(&arms[i]);
	return status;
}

int main(int argc, char **argv)
{
	static const struct gpw_option own[] = {
		CLI_VALUE("metric", "KEY", metric, "the cost to compare (joules_per_output_token)"),
		CLI_VALUE("margin", "PERCENT", margin, "the growth that is no regression (2)"),
		CLI_FLAG("paired", paired,
			 "the arms' runs were made in turns, and pair off in order"),
		CLI_VALUE("ignore-labels", "KEY,...", ignored,
			  "labels that may differ between the arms"),
		CLI_ALLOW_WARNINGS,
		{ 0 },
	};
	struct cli cli = {
		.name = "power-compare",
		.operands = "BASE HEAD",
		.purpose = "Say whether energy regressed between two sets of runs, or that they "
			   "cannot tell.",
		.formats = "text|markdown|json",
		.groups = CLI_RESULT_GROUPS,
		.own = own,
		.flags = &flags,
		.examples = "  power-compare base.jsonl head.jsonl\n"
			    "  power-compare runs/main runs/branch --paired --margin 1 --format "
			    "markdown\n",
		.statuses = "0 pass, 1 regression, 2 could not run, 3 inconclusive.",
	};

	return cli_run(&cli, argc, argv, work);
}

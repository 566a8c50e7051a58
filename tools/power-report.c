/* SPDX-License-Identifier: GPL-3.0-or-later */
/* power-report: results to a step summary, a page, a table or a dashboard's feed. */
#include "common/publish.h"
#include "html/html.h"
#include "report/feeds.h"
#include "report/summary.h"

enum {
	MARKDOWN,
	HTML,
	CSV,
	BENCHMARK,
	PROMETHEUS
};

static struct flags {
	bool allow_warnings, bigger_is_better;
} flags;

static int report(const struct cli *cli, struct gpw_entries *entries, struct gpw_error *err)
{
	struct gpw_buffer text = { 0 };
	struct gpw_clashes clashes = { 0 };

	if (gpw_entries_sort(entries, err) < 0)
		return -1;
	if (cli->format == BENCHMARK || cli->format == PROMETHEUS)
		cli_leave_out(cli, entries, flags.allow_warnings);
	if (cli->format == MARKDOWN)
		gpw_put_summary(&text, entries);
	else if (cli->format == HTML)
		gpw_put_html(&text, entries);
	else if (cli->format == CSV)
		gpw_put_results_csv(&text, entries);
	else if (cli->format == BENCHMARK)
		gpw_put_benchmark_feed(&text, entries, flags.bigger_is_better, &clashes);
	else
		gpw_put_prometheus_feed(&text, entries, &clashes);
	if (clashes.count && !cli->quiet)
		cli_say(cli,
			"warning: %zu run%s the name of an earlier one, such as %s, and so a "
			"number that may shift between feeds; tell them apart with labels from "
			"their paths, with --match",
			clashes.count, clashes.count == 1 ? " has" : "s have", clashes.first->name);
	return gpw_write_file(cli->output, &text, err);
}

static int name_unread(const struct cli *cli, struct gpw_entries *entries, struct gpw_error *err)
{
	struct gpw_strings unread = { 0 };
	int rc = 0;

	for (size_t i = 0; rc == 0 && !cli->quiet && i < cli->paths.n; i++)
		rc = gpw_entries_find_unread(entries, cli->paths.v[i], &unread, err);
	gpw_each (path, &unread)
		cli_say(cli, "%s: " GPW_UNREAD_RESULT_TEXT, *path);
	free(unread.v);
	return rc;
}

static int work(struct cli *cli, struct gpw_error *err)
{
	struct gpw_entries entries = { 0 };

	if (flags.bigger_is_better && cli->format != BENCHMARK)
		return gpw_fail_usage(err, "--bigger-is-better is for a dashboard's feed; give "
					   "--format benchmark too");

	int rc = cli_default_to_stdin(cli, err);

	cli->options->curve = cli->format == HTML;
	for (size_t i = 0; rc == 0 && i < cli->paths.n; i++)
		rc = cli_load_entries(cli, &entries, cli->paths.v[i], err);
	if (rc == 0)
		rc = name_unread(cli, &entries, err);
	if (rc == 0)
		rc = report(cli, &entries, err);
	gpw_entries_free(&entries);
	return rc;
}

int main(int argc, char **argv)
{
	static const struct gpw_option own[] = {
		CLI_FLAG("bigger-is-better", bigger_is_better,
			 "feed tokens per joule, not joules per token"),
		CLI_ALLOW_WARNINGS,
		{ 0 },
	};
	struct cli cli = {
		.name = "power-report",
		.operands = "[RESULT|DIR...]",
		.purpose = "Turn results or runs into a step summary, a page, a table or a "
			   "dashboard's feed.",
		.formats = "markdown|html|csv|benchmark|prometheus",
		.groups = CLI_RESULT_GROUPS,
		.own = own,
		.flags = &flags,
		.common = "format output allow-warnings match",
		.examples =
			"  power-report results/ >> \"$GITHUB_STEP_SUMMARY\"\n"
			"  power-report --format html run/ -o report.html\n"
			"  power-window --recursive runs.zip | power-report --format benchmark\n",
		.statuses = "0 the report is written, whatever the verdicts; 2 could not run.",
	};

	return cli_run(&cli, argc, argv, work);
}

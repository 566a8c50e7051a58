/* SPDX-License-Identifier: GPL-3.0-or-later */
/* power-compare: did energy regress, and which arm is best? */
#include <math.h>

#include "base/number.h"
#include "common/publish.h"
#include "html/html.h"
#include "report/comparison_runs.h"
#include "report/sweep.h"

#define CANNOT_TELL 3

enum {
	TEXT,
	MARKDOWN,
	JSON,
	HTML
};

static struct flags {
	const char *metric, *margin, *ignored, *by, *baseline;
	bool paired, overall, allow_warnings;
} flags = { .metric = "joules_per_output_token", .margin = "2" };

static const int statuses[] = { CLI_OK, CANNOT_TELL, CLI_INVALID };

static int check_ranking_flags(const struct cli *cli, struct gpw_error *err)
{
	static const char *const of_the_gate[] = { "margin", "paired", "overall" };

	for (size_t i = 0; i < GPW_COUNT(of_the_gate); i++)
		if (cli_was_given(cli, of_the_gate[i]))
			return gpw_fail_usage(
				err,
				"--%s is for a verdict on BASE and HEAD, and --by makes a "
				"ranking; leave one out",
				of_the_gate[i]);
	if (!*flags.by || strchr(flags.by, ','))
		return gpw_fail_usage(err, "--by cannot be '%s'; give the key of one label",
				      flags.by);
	if (gpw_label_is_listed(flags.by, flags.ignored))
		return gpw_fail_usage(
			err,
			"--by %s makes the arms, so that label cannot be ignored; take "
			"it out of --ignore-labels",
			flags.by);
	return 0;
}

static int check_gate_flags(const struct cli *cli, double *margin_pct, struct gpw_error *err)
{
	if (flags.baseline)
		return gpw_fail_usage(err, "--baseline is a value of a label; name that with --by");
	if (cli->format == HTML)
		return gpw_fail_usage(
			err, "--format html draws a ranking; give --by too, or another format");
	if (flags.overall && flags.paired)
		return gpw_fail_usage(err,
				      "--overall pairs runs by their labels, and --paired by their "
				      "order; leave one out");
	if (cli->paths.n != GPW_ARMS)
		return gpw_fail_usage(err, "two operands are needed; give BASE and HEAD, each a "
					   "file of results or a folder");
	if (!gpw_parse_double(gpw_span_of(flags.margin), margin_pct) || *margin_pct < 0)
		return gpw_fail_usage(err, "--margin cannot be '%s'; give a percentage, such as 2",
				      flags.margin);
	if (gpw_figure_named(flags.metric) && gpw_figure_named(flags.metric)->more_is_better)
		return gpw_fail_usage(err, "the gate is for costs, where more is worse; give "
					   "--metric duration_s, or a key of the metrics");
	return 0;
}

/* Runs that count work and no tokens need no --metric. */
static void choose_metric(const struct cli *cli, const struct gpw_entries *entries)
{
	bool has_work = false;

	gpw_each (e, entries) {
		if (!isnan(gpw_entry_metric(e, flags.metric)))
			return;
		has_work |= gpw_entry_work_unit(e) != NULL;
	}
	if (has_work && !cli_was_given(cli, "metric"))
		flags.metric = "joules_per_work";
}

static int load(const struct cli *cli, struct gpw_entries *entries, const char *const *paths,
		size_t count, struct gpw_error *err)
{
	struct gpw_strings unread = { 0 };
	int rc = 0;

	for (size_t i = 0; i < count; i++)
		if (cli_load_entries(cli, entries, paths[i], err) < 0)
			return -1;
	if (gpw_entries_find_copies(entries, err) < 0)
		return -1;
	cli_leave_out(cli, entries, flags.allow_warnings);
	choose_metric(cli, entries);
	for (size_t i = 0; rc == 0 && !cli->quiet && i < count; i++)
		rc = gpw_entries_find_unread(entries, paths[i], &unread, err);
	gpw_each (file, &unread)
		cli_say(cli, "%s: " GPW_UNREAD_RESULT_TEXT, *file);
	free(unread.v);
	return rc;
}

static struct gpw_page page_of(const struct cli *cli, struct gpw_buffer *text)
{
	return (struct gpw_page){ text, cli_markup(cli, cli->format == MARKDOWN) };
}

static int judge_each(const struct cli *cli, const struct gpw_entries arms[GPW_ARMS],
		      double margin_pct, struct gpw_error *err)
{
	struct gpw_comparison c = { .metric = flags.metric,
				    .margin_pct = margin_pct,
				    .paired = flags.paired,
				    .ignored_labels = flags.ignored };
	struct gpw_buffer text = { 0 };
	struct gpw_page page = page_of(cli, &text);
	int status = gpw_compare(&c, arms, err);

	if (status == 0) {
		if (cli->format == JSON)
			gpw_put_comparison_json(&text, &c);
		else
			gpw_page_comparison(&page, &c);
		status = gpw_write_file(cli->output, &text, err) < 0
				 ? -1
				 : statuses[c.worst->gate.verdict];
	}
	gpw_comparison_free(&c);
	return status;
}

/* cli_leave_out() has named the others. */
static void name_omissions(const struct cli *cli, const struct gpw_sweep *s)
{
	gpw_each (omission, &s->omissions) {
		const struct gpw_entry *e = omission->entry;

		if (!e->left_out && !cli->quiet)
			cli_say(cli, "%s: run %s is left out, since it has no %s%s", e->source,
				e->name, omission->arm ? "" : "label ",
				omission->arm ? s->metric : s->by);
	}
}

static int report_sweep(const struct cli *cli, const struct gpw_sweep *s, struct gpw_error *err)
{
	struct gpw_buffer text = { 0 };
	struct gpw_page page = page_of(cli, &text);

	name_omissions(cli, s);
	if (cli->format == JSON)
		gpw_put_sweep_json(&text, s);
	else if (cli->format == HTML)
		gpw_put_ranking_html(&text, s);
	else
		gpw_page_sweep(&page, s);
	return gpw_write_file(cli->output, &text, err);
}

static int judge_overall(const struct cli *cli, const struct gpw_entries arms[GPW_ARMS],
			 double margin_pct, struct gpw_error *err)
{
	struct gpw_sweep s = { .metric = flags.metric,
			       .ignored_labels = flags.ignored,
			       .margin_pct = margin_pct };
	int status = gpw_sweep_judge(&s, arms, err) < 0 || report_sweep(cli, &s, err) < 0
			     ? -1
			     : statuses[s.arms.v[GPW_HEAD].change.gate.verdict];

	gpw_sweep_free(&s);
	return status;
}

static int gate(const struct cli *cli, struct gpw_error *err)
{
	struct gpw_entries arms[GPW_ARMS] = { 0 };
	double margin_pct = 0;
	int status = check_gate_flags(cli, &margin_pct, err);

	for (size_t i = 0; status == 0 && i < GPW_ARMS; i++)
		status = load(cli, &arms[i], &cli->paths.v[i], 1, err);
	if (status == 0)
		status = flags.overall ? judge_overall(cli, arms, margin_pct, err)
				       : judge_each(cli, arms, margin_pct, err);
	for (size_t i = 0; i < GPW_ARMS; i++)
		gpw_entries_free(&arms[i]);
	return status;
}

static int rank(struct cli *cli, struct gpw_error *err)
{
	struct gpw_entries entries = { 0 };
	struct gpw_sweep s = { .ignored_labels = flags.ignored,
			       .by = flags.by,
			       .baseline = flags.baseline };
	int status = CLI_OK;

	if (check_ranking_flags(cli, err) < 0 || cli_default_to_stdin(cli, err) < 0 ||
	    load(cli, &entries, cli->paths.v, cli->paths.n, err) < 0)
		status = -1;
	s.metric = flags.metric;
	if (status == CLI_OK &&
	    (gpw_sweep_rank(&s, &entries, err) < 0 || report_sweep(cli, &s, err) < 0))
		status = -1;
	gpw_sweep_free(&s);
	gpw_entries_free(&entries);
	return status;
}

static int work(struct cli *cli, struct gpw_error *err)
{
	return flags.by ? rank(cli, err) : gate(cli, err);
}

int main(int argc, char **argv)
{
	static const struct gpw_option own[] = {
		CLI_VALUE("metric", "KEY", metric, "the cost to compare (joules_per_output_token)"),
		CLI_VALUE("margin", "PERCENT", margin, "the growth that is no regression (2)"),
		CLI_FLAG("paired", paired, "the runs were made in turns; pair them in order"),
		CLI_FLAG("overall", overall, "one verdict over all configurations of a sweep"),
		CLI_VALUE("by", "LABEL", by, "rank the values of this label in one set of results"),
		CLI_VALUE("baseline", "VALUE", baseline,
			  "with --by, the value to compare the others with"),
		CLI_VALUE("ignore-labels", "KEY,...", ignored,
			  "labels that may differ between the arms"),
		CLI_ALLOW_WARNINGS,
		{ 0 },
	};
	struct cli cli = {
		.name = "power-compare",
		.operands = "BASE HEAD\n   or: power-compare --by LABEL --baseline VALUE "
			    "[OPTION...] [RESULTS...]",
		.purpose = "Say whether energy regressed between two sets of runs, or that they "
			   "cannot tell.\nWith --by, rank the arms of a sweep.",
		.formats = "text|markdown|json|html",
		.groups = CLI_RESULT_GROUPS,
		.own = own,
		.flags = &flags,
		.common = "metric margin by baseline ignore-labels paired format",
		.examples = "  power-compare base.jsonl head.jsonl\n"
			    "  power-compare runs/main runs/branch --paired --margin 1 --format "
			    "markdown\n"
			    "  power-compare --overall sweep/main sweep/branch\n"
			    "  power-compare --by cap --baseline 1000W results.jsonl\n",
		.statuses = "0 pass or ranked, 1 regression, 2 could not run, 3 inconclusive.",
	};

	return cli_run(&cli, argc, argv, work);
}

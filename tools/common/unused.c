/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The one table of the cases in which an option can have no effect. An option that could matter,
 * and whose case merely did not arise, such as --tz with zoned times, has no row here.
 */
#include "common/unused.h"

#include <math.h>

#include "base/findings.h"
#include "base/number.h"
#include "window/window.h"

/* Past this, two whole numbers can be one double. */
#define MOST_EXACT 0x1p53

static bool is_among(struct gpw_span word, const char *words)
{
	struct gpw_span rest = gpw_span_of(words);

	for (struct gpw_span item; gpw_span_next_item(&rest, '|', &item);)
		if (word.n && item.n == word.n && memcmp(item.p, word.p, word.n) == 0)
			return true;
	return false;
}

static bool writes(const struct cli *cli, const char *formats)
{
	struct gpw_span rest = gpw_span_of(cli->formats);
	struct gpw_span format = { 0 };

	for (int i = 0; i <= cli->format; i++)
		if (!gpw_span_next_item(&rest, '|', &format))
			return false;
	return is_among(format, formats);
}

/* Which tool it is shows in the groups that it takes. */
static bool judges_runs(const struct cli *cli)
{
	return cli->groups & GPW_OPTIONS_RULES;
}

static bool compares(const struct cli *cli)
{
	return cli_takes_results(cli) && !is_among(gpw_span_of("html"), cli->formats);
}

static bool draws_timelines(const struct cli *cli)
{
	return cli->groups & GPW_OPTIONS_TIMELINE;
}

/* A shard may have no run of some kind, or none at all, while the others have. */
static bool never_met(const struct cli *cli, enum gpw_met what)
{
	return !cli->shard.count && !(cli->met & what);
}

static bool is_one_run(const struct cli *cli)
{
	return !cli->recursive && !cli_takes_results(cli);
}

static bool has_only_results(const struct cli *cli)
{
	return cli_takes_results(cli) && never_met(cli, GPW_MET_RUN);
}

static bool draws_no_power(const struct cli *cli)
{
	return draws_timelines(cli) && !cli->options->power_logs.n;
}

static bool reads_no_trace(const struct cli *cli)
{
	return !cli->reads_traces && !draws_timelines(cli) && !gpw_window_needs_trace(cli->options);
}

static bool reads_no_log(const struct cli *cli)
{
	return judges_runs(cli) && never_met(cli, GPW_MET_LOG);
}

static bool reads_no_log_or_trace(const struct cli *cli)
{
	return reads_no_log(cli) && reads_no_trace(cli);
}

static bool has_only_packages(const struct cli *cli)
{
	return judges_runs(cli) && never_met(cli, GPW_MET_LOOSE_LOG);
}

static bool has_no_dcgm_package(const struct cli *cli)
{
	return never_met(cli, GPW_MET_DCGM_PACKAGE);
}

static bool counts_nothing(const struct cli *cli)
{
	return gpw_options_role_counts_are_zero(cli->options) && never_met(cli, GPW_MET_PACKAGE);
}

static bool rows_name_gpus(const struct cli *cli)
{
	return never_met(cli, GPW_MET_ROW_WITHOUT_GPU);
}

static bool rows_have_times(const struct cli *cli)
{
	return never_met(cli, GPW_MET_ROW_WITHOUT_TIME);
}

static bool logs_state_power_unit(const struct cli *cli)
{
	return never_met(cli, GPW_MET_BARE_POWER);
}

static bool logs_state_time_unit(const struct cli *cli)
{
	return never_met(cli, GPW_MET_BARE_TIME);
}

static bool rows_name_hosts(const struct cli *cli)
{
	return never_met(cli, GPW_MET_ROW_WITHOUT_HOST);
}

static bool reads_no_result(const struct cli *cli)
{
	return never_met(cli, GPW_MET_RESULT);
}

static bool knows_no_work(const struct cli *cli)
{
	return never_met(cli, GPW_MET_WORK);
}

static bool writes_no_whole_result(const struct cli *cli)
{
	return !writes(cli, cli_takes_results(cli) ? "html" : "json");
}

static bool shows_no_error_bars(const struct cli *cli)
{
	return compares(cli) || writes(cli, "github");
}

static bool shows_no_labels(const struct cli *cli)
{
	return !cli_takes_results(cli) && !writes(cli, "json");
}

static bool leaves_out_no_run(const struct cli *cli)
{
	return !compares(cli) && !writes(cli, "benchmark|prometheus");
}

static bool is_strict_anyway(const struct cli *cli)
{
	return !cli_was_given(cli, "agg-result") && !cli_was_given(cli, "write-multinode-window");
}

static bool takes_counter(const struct cli *cli)
{
	return cli->options->method == GPW_COUNTER;
}

static bool never_fails(const struct cli *cli)
{
	return cli_was_given(cli, "best-effort");
}

/* The first row that fits an option gives its warning. */
static const struct {
	unsigned groups;   /* it is for the options that are in these alone, */
	const char *names; /* or else for these */
	bool (*holds)(const struct cli *cli);
	const char *why; /* follows "--NAME has no effect" */
} cases[] = {
	{ 0, "jobs", is_one_run, "without --recursive; give both, or neither" },
	{ CLI_RESULT_GROUPS, NULL, has_only_results,
	  "on stored results; give it to the power-window that makes them, or name the runs" },
	{ 0, "identity", has_only_results,
	  "on stored results; give it to the power-window that makes them, or name the runs" },
	{ GPW_OPTIONS_READING, NULL, draws_no_power,
	  "without --power, since it is for power logs; give both, or neither" },
	{ 0, "trace|clock|clock-offset-ns|gpu-map", reads_no_trace,
	  "where no trace is read; give --window kernels or range:NAME, or leave it out" },
	{ 0, "interleave|header|decimal-mark|power-column|time-column|gpu-column|host-column",
	  reads_no_log, "on a DCGM package, whose columns are fixed; leave it out" },
	{ 0, "identity", reads_no_log_or_trace,
	  "on a DCGM package, which names its GPUs; leave it out" },
	{ 0, "host", has_only_packages, "on a package, which names its hosts; leave it out" },
	{ 0, "logs-root|expected-producer-sha", has_no_dcgm_package,
	  "without a DCGM package; name one with --power-dir, or leave it out" },
	{ 0, "expected-cpu-source", has_no_dcgm_package,
	  "but to fail the run, without a DCGM package; name one with --power-dir, or leave it "
	  "out" },
	{ 0, "prefill-gpus|decode-gpus|aggregate-gpus", counts_nothing,
	  "on logs while every role's count is 0; give the counts, or leave it out" },
	{ 0, "interleave", rows_name_gpus, "where every row names its GPU; leave it out" },
	{ 0, "period", rows_have_times, "where every row has a time; leave it out" },
	{ 0, "power-unit", logs_state_power_unit,
	  "where the log states the unit; leave it out, or rename the column with --header" },
	{ 0, "time-unit", logs_state_time_unit,
	  "where the times are dates, or the log states their unit; leave it out" },
	{ 0, "host", rows_name_hosts, "where every row names its host; leave it out" },
	{ 0, "result-key", reads_no_result,
	  "where no benchmark result is read; name one with --bench-result, or leave it out" },
	{ 0, "work-unit", knows_no_work, "where no work is given; give --work, or leave it out" },
	{ 0, "curve|sha256", writes_no_whole_result,
	  "on this format; it is for a result in JSON, or power-report's page" },
	{ 0, "label", shows_no_labels, "on this format; give --format json, or leave it out" },
	{ 0, "sensor-gain", shows_no_error_bars,
	  "on this output, which has no error bars; leave it out" },
	{ 0, "sensor-lag", takes_counter,
	  "with --method counter, since a counter does not lag; leave it out" },
	{ 0, "allow-warnings", leaves_out_no_run,
	  "on this format, which lists every run; it is for --format benchmark or prometheus" },
	{ 0, "require-power", is_strict_anyway,
	  "without --agg-result, since an invalid run exits 1 anyway; leave it out" },
	{ 0, "fail-on", never_fails, "with --best-effort, which always exits 0; keep one" },
};

static const char *why_unused(const struct cli *cli, const struct gpw_option *o)
{
	for (size_t i = 0; i < GPW_COUNT(cases); i++) {
		bool fits = cases[i].names ? is_among(gpw_span_of(o->name), cases[i].names)
					   : !(o->group & ~cases[i].groups);

		if (fits && cases[i].holds(cli))
			return cases[i].why;
	}
	return NULL;
}

static const struct cli_given *next_of_name(const struct cli *cli, const struct cli_given *given)
{
	for (const struct cli_given *g = given + 1; g < cli->given.v + cli->given.n; g++)
		if (strcmp(g->row.name, given->row.name) == 0)
			return g;
	return NULL;
}

static void warn_of_accepted_notes(const struct cli *cli)
{
	gpw_each (code, &cli->options->accepted)
		if (gpw_code_severity(gpw_code_named(gpw_span_of(*code))) == GPW_NOTE)
			cli_say(cli,
				"warning: --accept %s has no effect, since that is only a note; "
				"leave it out",
				*code);
}

void cli_warn_of_unused(const struct cli *cli)
{
	/* The recorder's options share only their names with those of the table. */
	if (cli->quiet || cli->runs_command)
		return;
	gpw_each (given, &cli->given) {
		const char *why = next_of_name(cli, given) ? NULL : why_unused(cli, &given->row);

		if (why)
			cli_say(cli, "warning: --%s has no effect %s", given->row.name, why);
	}
	warn_of_accepted_notes(cli);
}

static bool is_same_value(const char *a, const char *b)
{
	double x;
	double y;

	return strcmp(a, b) == 0 ||
	       (gpw_parse_double(gpw_span_of(a), &x) && gpw_parse_double(gpw_span_of(b), &y) &&
		x == y && fabs(x) < MOST_EXACT);
}

/* The value that counts in place of this one, which may be itself. */
static const char *final_value(const struct cli *cli, const struct cli_given *given)
{
	bool keyed = gpw_option_is_keyed(&given->row);
	size_t key_bytes = keyed ? strcspn(given->value, "=") + 1 : 0;
	const char *value = given->value;

	if (gpw_option_adds(&given->row) && !keyed)
		return value;
	for (const struct cli_given *g = given; (g = next_of_name(cli, g));)
		if (strncmp(g->value, value, key_bytes) == 0)
			value = g->value;
	return value;
}

void cli_warn_of_replaced(const struct cli *cli)
{
	gpw_each (given, &cli->given) {
		if (cli->quiet || !given->value)
			continue;

		const char *value = final_value(cli, given);

		if (!is_same_value(given->value, value))
			cli_say(cli,
				"warning: --%s '%s' has no effect, since the later '%s' replaces "
				"it; keep one",
				given->row.name, given->value, value);
	}
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* power-attribute: where the joules went. */
#include "base/number.h"
#include "common/verdict.h"
#include "io/path.h"
#include "write/breakdown.h"

#define BY_CHOICES "kernel|class|range"
#define TOP_FOR_PEOPLE 20

enum {
	TEXT,
	CSV,
	JSON,
	MARKDOWN
};

static struct flags {
	const char *by, *top, *classes, *fail_on;
} flags;

static int check_trace(const struct gpw_plan *plan, struct gpw_error *err)
{
	const struct gpw_options *options = plan->options;
	bool read_twice = plan->windows.v[0].source == GPW_FROM_TRACE;

	if (gpw_plan_window_count(plan) > 1)
		return gpw_fail_usage(err, "one window is shared out at a time; choose it with "
					   "--bench-result, or --start and --end");
	if (!plan->inputs->traces.n)
		return gpw_fail_usage(err, "there is no trace to attribute to; give --trace");
	if (options->method != GPW_TRAPEZOID)
		return gpw_fail_usage(err,
				      "only the power curve can be shared out; leave out --method");
	gpw_each (trace, &plan->inputs->traces)
		if (read_twice && gpw_file_type(*trace) == GPW_PATH_OTHER)
			return gpw_fail(err, GPW_E_USAGE, trace->path, 0,
					"a trace that also gives the window is read twice, which a "
					"pipe cannot be; save it to a file");
	return 0;
}

static int take_flags(const struct cli *cli, struct gpw_breakdown *b, struct gpw_error *err)
{
	int64_t top = cli->format == TEXT || cli->format == MARKDOWN ? TOP_FOR_PEOPLE : 0;

	if (flags.top && (!gpw_parse_int64(gpw_span_of(flags.top), &top) || top < 0))
		return gpw_fail_usage(err,
				      "--top cannot be '%s'; give a number of parts, or 0 for all",
				      flags.top);
	b->top = (size_t)top;
	b->by = flags.classes ? GPW_BY_CLASS : GPW_BY_KERNEL;
	if (flags.by)
		b->by = (enum gpw_breakdown_by)gpw_choose("by", BY_CHOICES, flags.by, err);
	if (flags.classes && b->by != GPW_BY_CLASS)
		return gpw_fail_usage(
			err, "--classes has no use with --by %s; leave out one of them", flags.by);
	if (cli_refuse_overwrite(flags.classes, cli->output, err) < 0)
		return -1;
	return flags.classes ? gpw_classes_load(&b->classes, flags.classes, err) : 0;
}

static int report(const struct cli *cli, const struct gpw_breakdown *b, const struct gpw_result *r,
		  struct gpw_error *err)
{
	struct gpw_buffer text = { 0 };

	if (cli->format == CSV) {
		gpw_put_breakdown_csv(&text, b);
		gpw_each (f, &r->findings.list)
			cli_say_finding(cli, f);
	} else if (cli->format == JSON) {
		gpw_put_breakdown_json(&text, b, r);
	} else {
		gpw_page_breakdown(
			&(struct gpw_page){ &text, cli_markup(cli, cli->format == MARKDOWN) }, b,
			r);
	}
	return gpw_write_file(cli->output, &text, err) < 0 ? -1
							   : (int)cli_verdict(r, flags.fail_on);
}

static int work(struct cli *cli, struct gpw_error *err)
{
	struct gpw_analysis *analysis = NULL;
	struct gpw_breakdown breakdown = { 0 };
	int status = -1;

	if (take_flags(cli, &breakdown, err) == 0 && cli_default_logs(cli, NULL, err) == 0 &&
	    cli_analyse(cli, &analysis, err) == 0 && check_trace(&analysis->plan, err) == 0 &&
	    gpw_breakdown_make(&breakdown, &analysis->result, err) == 0)
		status = report(cli, &breakdown, &analysis->result, err);
	gpw_breakdown_free(&breakdown);
	gpw_analysis_close(analysis);
	return status;
}

int main(int argc, char **argv)
{
	static const struct gpw_option own[] = {
		CLI_VALUE("by", BY_CHOICES, by, "what to share the energy among (kernel)"),
		CLI_VALUE("top", "N", top, "list N parts and pool the rest; 0 lists all"),
		CLI_VALUE("classes", "FILE", classes,
			  "CSV of pattern,class, before the built-in rules"),
		CLI_FAIL_ON,
		{ 0 },
	};
	struct cli cli = {
		.name = "power-attribute",
		.operands = "--trace TRACE [LOG...]",
		.purpose = "Say where a run's joules went: by kernel, class of kernel, or marked "
			   "range.",
		.formats = "text|csv|json|markdown",
		.groups = CLI_ANALYSIS_GROUPS & ~(unsigned)GPW_OPTIONS_RESULTS,
		.own = own,
		.flags = &flags,
		.reads_traces = true,
		.common = "trace window bench-result by top gpu-map format",
		.examples = "  power-attribute log.csv --trace rocprof_out --window "
			    "kernels --by class\n"
			    "  power-attribute log.csv --trace rocprof_out --clock "
			    "clock.json \\\n"
			    "      --bench-result result.json --by range --format json\n",
		.statuses = "0 done, 1 the run is invalid, 2 could not run.",
	};

	return cli_run(&cli, argc, argv, work);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* power-window: bracket the window, integrate, judge; and stand in for PowerX's command. */
#include "base/number.h"
#include "common/many.h"
#include "common/verdict.h"
#include "discover/conventions.h"
#include "io/file.h"
#include "powerx/cpu_side.h"
#include "write/aggregate.h"

#include "write/result_json.h"
#include "write/result_text.h"
#include "write/window_files.h"

#define WRAPPER_LOG "/workspace/gpu_metrics.csv"

static struct flags {
	const char *csv, *aggregate, *sidecar, *fail_on, *window_status, *concurrency;
	bool require_power, audit_summary, best_effort, workers, contract_missing;
} flags;

/* Where PowerX's wrapper looks: the first that exists, or else the first that it tried. */
static const char *default_log(void)
{
	const char *named = getenv("GPU_METRICS_CSV");
	const char *const places[] = { named && *named ? named : GPW_LOG_FILE, GPW_LOG_FILE,
				       WRAPPER_LOG };

	for (size_t i = 0; i < GPW_COUNT(places); i++)
		if (gpw_path_kind(places[i]) == GPW_PATH_FILE)
			return places[i];
	return places[0];
}

static int choose_logs(struct cli *cli, struct gpw_error *err)
{
	if (flags.csv && !gpw_append(&cli->paths, flags.csv))
		return gpw_fail_memory(err);
	return cli_default_logs(cli, flags.aggregate ? default_log() : NULL, err);
}

static int check_modes(struct gpw_error *err)
{
	const char *unplaced = flags.audit_summary	? "audit-summary"
			       : flags.workers		? "workers"
			       : flags.contract_missing ? "multinode-contract-missing"
							: NULL;

	if (unplaced && !flags.aggregate)
		return gpw_fail_usage(err, "--%s has nowhere to go; give --agg-result too",
				      unplaced);
	if (!flags.window_status != !flags.concurrency)
		return gpw_fail_usage(
			err, "--write-multinode-window and --concurrency go together; give both");
	if (flags.best_effort && flags.require_power)
		return gpw_fail_usage(
			err, "--best-effort and --require-power contradict each other; keep one");
	return 0;
}

/* As PowerX names it, where --agg-result comes without --validation-result. */
static int name_sidecar(struct cli *cli, struct gpw_error *err)
{
	const struct gpw_options *options = cli->options;
	const char *bench = options->bench_result;

	if (!flags.aggregate || flags.sidecar)
		return 0;
	if (options->result_dir) {
		flags.sidecar =
			gpw_path_join(&cli->pool, options->result_dir, "power_validation.json");
	} else if (bench) {
		struct gpw_span folder = gpw_path_folder(bench);
		struct gpw_span stem = gpw_span_from(gpw_path_stem(bench), folder.n);

		flags.sidecar = gpw_pool_printf(&cli->pool, "%.*spower_validation_%.*s.json",
						(int)folder.n, folder.p, (int)stem.n, stem.p);
	} else {
		return gpw_fail_usage(err, "the sidecar is named after the benchmark result; give "
					   "--bench-result, or --validation-result");
	}
	return cli->pool.failed ? gpw_fail_memory(err) : 0;
}

static int check_outputs(const struct cli *cli, struct gpw_error *err)
{
	const char *const outputs[] = { flags.sidecar, cli->output };

	for (size_t i = 0; i < GPW_COUNT(outputs); i++)
		if (cli_refuse_overwrite_named(cli, outputs[i], err) < 0 ||
		    cli_refuse_overwrite(flags.aggregate, outputs[i], err) < 0)
			return -1;
	return 0;
}

static bool is_best_effort(void)
{
	struct gpw_span required = gpw_span_of(getenv("REQUIRE_POWER"));

	return flags.best_effort ||
	       ((flags.aggregate || flags.window_status) && !flags.require_power &&
		!flags.fail_on && !gpw_span_is(required, "1") &&
		!gpw_span_is_nocase(required, "true") && !gpw_span_is_nocase(required, "yes"));
}

static int write_result(const char *path, const struct gpw_result *r, struct gpw_error *err)
{
	struct gpw_buffer text = { 0 };

	gpw_put_result_json(&text, r, GPW_JSON_INDENTED);
	return gpw_write_file(path, &text, err);
}

static int write_sidecar(const struct gpw_result *r, struct gpw_error *err)
{
	return gpw_make_parents(flags.sidecar, err) < 0 ? -1 : write_result(flags.sidecar, r, err);
}

/* PowerX's one line: the figures on standard output, or the reasons on standard error. */
static int say_headline(const struct cli *cli, const struct gpw_result *r, struct gpw_error *err)
{
	struct gpw_buffer line = { 0 };

	gpw_page_headline(&(struct gpw_page){ &line, GPW_PLAIN }, r);
	if (gpw_result_valid(r) && !cli->quiet) {
		gpw_buffer_putc(&line, '\n');
		return gpw_write_file(NULL, &line, err);
	}
	if (!gpw_result_valid(r))
		cli_say(cli, "%s; see %s", gpw_buffer_text(&line), flags.sidecar);
	gpw_buffer_free(&line);
	return 0;
}

static int patch(const struct gpw_result *r, const char *sidecar, struct gpw_error *err)
{
	return gpw_aggregate_patch(
		r, &(struct gpw_patch){ flags.audit_summary, flags.workers, sidecar }, err);
}

/* As in PowerX, a file that cannot be written is one more reason against the run. */
static int write_powerx_files(const struct cli *cli, struct gpw_analysis *a, struct gpw_error *err)
{
	const char *result_dir = cli->options->result_dir;

	if (result_dir && gpw_save_profile_window(a->result.window, result_dir, err) < 0 &&
	    gpw_analysis_add_failure(a, GPW_CODE_power_window_unwritable, err) < 0)
		return -1;
	if (patch(&a->result, flags.sidecar, err) == 0)
		return 0;
	if (err->status == GPW_E_MEMORY)
		return -1;

	bool is_missing = gpw_path_kind(flags.aggregate) != GPW_PATH_FILE;

	if (is_missing)
		gpw_error_set(err, GPW_E_MISSING, flags.aggregate, 0,
			      "there is no such file to patch");
	/* An AgentX run that failed before its package was read gets no further reason. */
	if (a->window.source == GPW_FROM_AGENTX_PACKAGE) {
		cli_say_error(cli, err);
		return 0;
	}
	return gpw_analysis_add_failure(a,
					is_missing ? GPW_CODE_aggregate_result_missing
						   : GPW_CODE_aggregate_result_unwritable,
					err);
}

/* As in PowerX, a sidecar that cannot be written fails only a strict run. */
static int deliver_as_powerx(const struct cli *cli, struct gpw_analysis *a, struct gpw_error *err)
{
	const struct gpw_result *r = &a->result;

	if (write_powerx_files(cli, a, err) < 0)
		return -1;
	if (write_sidecar(r, err) < 0) {
		cli_say_error(cli, err);
		if (flags.audit_summary && patch(r, NULL, err) < 0)
			cli_say_error(cli, err);
		return CLI_INVALID;
	}
	if ((cli->output && write_result(cli->output, r, err) < 0) || say_headline(cli, r, err) < 0)
		return -1;
	if (gpw_cpu_side_fails(r) && gpw_result_valid(r))
		cli_say(cli, "the CPU side is invalid; see cpu in %s", flags.sidecar);
	return (int)cli_verdict(r, flags.fail_on);
}

static void put(const struct cli *cli, struct gpw_buffer *out, const struct gpw_analysis *a)
{
	gpw_put_result_json(out, &a->result, cli_json_style(cli, a));
	if (cli_json_style(cli, a) == GPW_JSON_INDENTED)
		gpw_each (f, &a->result.findings.list)
			if (f->severity != GPW_NOTE)
				cli_say_finding(cli, f);
}

static int deliver(const struct cli *cli, struct gpw_analysis *a, struct gpw_error *err)
{
	if (flags.sidecar && gpw_plan_window_count(&a->plan) > 1)
		return gpw_fail_usage(err, "a sidecar is of one window, and there are several; "
					   "choose one with --bench-result");
	if (cli_refuse_overwrite_used(a, flags.sidecar, err) < 0)
		return -1;
	if (flags.aggregate)
		return deliver_as_powerx(cli, a, err);
	if (flags.sidecar && write_sidecar(&a->result, err) < 0)
		return -1;
	return cli_write_results(cli, a, flags.fail_on, put, err);
}

static int work_on_one(struct cli *cli, struct gpw_error *err)
{
	struct gpw_analysis *analysis = NULL;
	struct gpw_error failure;

	if (choose_logs(cli, err) < 0 || name_sidecar(cli, err) < 0 || check_outputs(cli, err) < 0)
		return -1;

	int status = flags.contract_missing
			     ? gpw_analysis_without_contract(&analysis, cli->options, err)
			     : cli_analyse(cli, &analysis, err);

	/* An earlier patch's figures must not outlive an analysis that could not run. */
	if (status < 0 && flags.aggregate && err->status != GPW_E_USAGE) {
		failure = *err;
		cli_say_error(cli, &failure);
		gpw_analysis_close(analysis);
		status = gpw_analysis_from_failure(&analysis, &failure, cli->options, err);
	}
	if (status == 0)
		status = deliver(cli, analysis, err);
	gpw_analysis_close(analysis);
	return status;
}

static int work_on_many(const struct cli *cli, struct gpw_error *err)
{
	if (flags.aggregate || flags.sidecar || flags.csv)
		return gpw_fail_usage(err,
				      "--agg-result, --validation-result and --csv are of one "
				      "run; leave them out with --%s",
				      cli->match ? "match" : "recursive");
	return cli_write_runs(cli, &(struct cli_many){ flags.fail_on, put, NULL }, err);
}

/* As in PowerX, a window that cannot be written fails only a strict run. */
static int write_window(const struct cli *cli, struct gpw_error *err)
{
	const struct gpw_options *o = cli->options;
	int64_t concurrency;

	if (!o->bench_result == !o->result_dir || cli->paths.n || cli->recursive || flags.csv)
		return gpw_fail_usage(err, "--write-multinode-window is of one result, and reads "
					   "no log; give either --bench-result or --result-dir");
	if (!gpw_parse_int64(gpw_span_of(flags.concurrency), &concurrency))
		return gpw_fail_usage(err, "--concurrency cannot be '%s'; give a whole number",
				      flags.concurrency);
	if (concurrency < 1)
		gpw_error_set(err, GPW_E_FORMAT, NULL, 0,
			      "--concurrency cannot be %s; give a number from 1 up",
			      flags.concurrency);
	else if (gpw_save_measurement_window(
			 o, concurrency, strcmp(flags.window_status, "completed") == 0, err) == 0)
		return CLI_OK;
	cli_say_error(cli, err);
	return CLI_INVALID;
}

static int work(struct cli *cli, struct gpw_error *err)
{
	if (check_modes(err) < 0)
		return -1;

	int status = flags.window_status ? write_window(cli, err)
		     : cli->recursive	 ? work_on_many(cli, err)
					 : work_on_one(cli, err);

	return status == CLI_INVALID && is_best_effort() ? CLI_OK : status;
}

int main(int argc, char **argv)
{
	static const struct gpw_option own[] = {
		CLI_FAIL_ON,
		CLI_FLAG("best-effort", best_effort, "exit 0 for an invalid run too"),
		CLI_VALUE("csv", "FILE", csv, "a log, as PowerX names it"),
		CLI_VALUE("agg-result", "FILE", aggregate,
			  "as PowerX: patch FILE and write a sidecar"),
		CLI_VALUE("validation-result", "FILE", sidecar, "write the sidecar here"),
		CLI_FLAG("require-power", require_power,
			 "with --agg-result, exit 1 for an invalid run"),
		CLI_FLAG("audit-summary", audit_summary,
			 "put the reasons and coverage in the aggregate too"),
		CLI_FLAG("workers", workers, "put each role's and host's watts in the aggregate"),
		CLI_VALUE("write-multinode-window", "running|completed", window_status,
			  "only write the result's window, for srt-slurm"),
		CLI_VALUE("concurrency", "N", concurrency, "that window's concurrency"),
		CLI_FLAG("multinode-contract-missing", contract_missing,
			 "record that srt-slurm offered no window folder"),
		{ 0 },
	};
	struct cli cli = {
		.name = "power-window",
		.operands = "[LOG|DIR...]",
		.purpose = "Integrate GPU power over a benchmark's window, and say whether the "
			   "figure holds.",
		.formats = "json",
		.groups = CLI_ANALYSIS_GROUPS | GPW_OPTIONS_MANY,
		.own = own,
		.flags = &flags,
		.common = "bench-result start end window gpus expected-num-gpus accept tz "
			  "recursive output",
		.examples =
			"  power-window gpu_metrics.csv --bench-result result.json\n"
			"  power-window gpu_metrics.csv --start 1790000010 --end "
			"2026-09-21T14:14:30Z\n"
			"  power-window --csv gpu_metrics.csv --bench-result result.json \\\n"
			"      --agg-result agg_result.json --expected-num-gpus 8\n"
			"  power-window --recursive -j 8 sweeps/ artifacts.zip > results.jsonl\n"
			"  power-window --match '{setup}/smi/*_{concurrency}.csv' \\\n"
			"      --bench-result '{setup}/client/*.json' data > results.jsonl\n",
		.statuses = "0 valid, 1 invalid, 2 could not run.",
	};

	return cli_run(&cli, argc, argv, work);
}

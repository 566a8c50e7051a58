/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "base/options.h"

#include <math.h>

#include "base/findings.h"
#include "base/limits.h"
#include "base/number.h"

const char *gpw_version(void)
{
	return GPW_VERSION;
}

const struct gpw_options gpw_default_options = {
	.period_s = NAN,
	.duration_s = NAN,
	.work = NAN,
	.max_gap_s = 3,
	.max_power_w = NAN,
	.sensor_gain_pct = NAN,
	.sensor_lag_s = NAN,
};

const char *gpw_option_group_title(enum gpw_option_group group)
{
	static const char *const titles[] = {
		"The window", "GPUs and rules",	 "Reading logs",
		"Results",    "Reading traces",	 "The timeline",
		"Clusters",   "PowerX's inputs", "Many runs, as gpw-archives(7) explains",
		"This tool",  "This tool",
	};

	return group == GPW_OPTIONS_DEVICES ? "Devices" : titles[__builtin_ctz(group)];
}

int gpw_choose(const char *name, const char *choices, const char *value, struct gpw_error *err)
{
	struct gpw_span rest = gpw_span_of(choices);
	struct gpw_span choice;

	for (int i = 0; gpw_span_next_item(&rest, '|', &choice); i++)
		if (gpw_span_is(choice, value))
			return i;
	return gpw_fail_usage(err, "--%s cannot be '%s'; give %s", name, value, choices);
}

int gpw_option_text(const struct gpw_option *o, const char *value, void *member,
		    struct gpw_error *err)
{
	if (strchr(o->argument, '|') && gpw_choose(o->name, o->argument, value, err) < 0)
		return -1;
	if (!*value)
		return gpw_fail_usage(err, "--%s is empty; give it %s", o->name, o->argument);
	*(const char **)member = value;
	return 0;
}

int gpw_option_flag(const struct gpw_option *o, const char *value, void *member,
		    struct gpw_error *err)
{
	(void)o;
	(void)value;
	(void)err;
	*(bool *)member = true;
	return 0;
}

static int list(const struct gpw_option *o, const char *value, void *member, struct gpw_error *err)
{
	const char **item = gpw_push((struct gpw_strings *)member);

	return item ? gpw_option_text(o, value, item, err) : gpw_fail_memory(err);
}

static int pairs(const struct gpw_option *o, const char *value, void *member, struct gpw_error *err)
{
	if (value[0] == '=' || !strchr(value, '='))
		return gpw_fail_usage(err, "--%s cannot be '%s'; give it %s", o->name, value,
				      o->argument);
	return list(o, value, member, err);
}

/* An enum gpw_result_key, or GPW_KEY_COUNT. */
static enum gpw_result_key key_of(const char *pair)
{
	struct gpw_span rest = gpw_span_of(GPW_RESULT_KEYS);
	enum gpw_result_key key = 0;

	for (struct gpw_span name; gpw_span_next_item(&rest, '|', &name); key++)
		if (strncmp(pair, name.p, name.n) == 0 && pair[name.n] == '=' && pair[name.n + 1])
			break;
	return key;
}

static int result_key(const struct gpw_option *o, const char *value, void *member,
		      struct gpw_error *err)
{
	if (key_of(value) == GPW_KEY_COUNT)
		return gpw_fail_usage(err, "--%s cannot be '%s'; give it %s, where NAME is %s",
				      o->name, value, o->argument, GPW_RESULT_KEYS);
	return list(o, value, member, err);
}

const char *gpw_options_result_key(const struct gpw_options *o, enum gpw_result_key key)
{
	const char *path = NULL;

	gpw_each (pair, &o->result_keys)
		if (key_of(*pair) == key)
			path = *pair + strcspn(*pair, "=") + 1;
	return path;
}

static int real(const struct gpw_option *o, const char *value, void *member, struct gpw_error *err)
{
	double number;

	if (!gpw_parse_double(gpw_span_of(value), &number) || number < o->least || number > o->most)
		return gpw_fail_usage(err, "--%s cannot be '%s'; give a number from %g to %g",
				      o->name, value, o->least, o->most);
	*(double *)member = number;
	return 0;
}

static int count(const struct gpw_option *o, const char *value, void *member, struct gpw_error *err)
{
	int64_t number;

	if (!gpw_parse_int64(gpw_span_trim(gpw_span_of(value)), &number))
		return gpw_fail_usage(err, "--%s cannot be '%s'; give a whole number", o->name,
				      value);
	if ((double)number < o->least || (double)number > o->most)
		return gpw_fail_usage(err, "--%s cannot be %s; give a number from %.0f to %.0f",
				      o->name, value, o->least, o->most);
	*(struct gpw_count *)member = (struct gpw_count){ number, true };
	return 0;
}

int gpw_option_choice(const struct gpw_option *o, const char *value, void *member,
		      struct gpw_error *err)
{
	int index = gpw_choose(o->name, o->argument, value, err);

	if (index < 0)
		return -1;
	*(int *)member = index + (int)o->least;
	return 0;
}

static int add_code(const struct gpw_option *o, struct gpw_span name, struct gpw_strings *codes,
		    struct gpw_error *err)
{
	enum gpw_code code = gpw_code_named(name);

	if (code == GPW_CODE_COUNT)
		return gpw_fail_usage(err,
				      "--%s cannot be '%.*s', which is no finding's code; give the "
				      "code of a warning, as power-audit shows it",
				      o->name, GPW_QUOTE(name));
	if (gpw_code_severity(code) == GPW_ERROR)
		return gpw_fail_usage(err,
				      "%s is an error, and only a warning can be accepted; follow "
				      "its hint instead",
				      gpw_code_name(code));
	gpw_each (held, codes)
		if (*held == gpw_code_name(code))
			return 0;
	return gpw_append(codes, gpw_code_name(code)) ? 0 : gpw_fail_memory(err);
}

static int codes(const struct gpw_option *o, const char *value, void *member, struct gpw_error *err)
{
	struct gpw_span rest = gpw_span_of(value);

	for (struct gpw_span name; gpw_span_next_item(&rest, ',', &name);)
		if (add_code(o, name, member, err) < 0)
			return -1;
	return 0;
}

int gpw_gpus_add(const char **list, struct gpw_pool *pool, const struct gpw_option *o,
		 const char *value, struct gpw_error *err)
{
	const char *earlier = *list;

	if (gpw_option_text(o, value, list, err) < 0)
		return -1;
	if (!earlier || strcmp(earlier, value) == 0)
		return 0;
	*list = gpw_pool_printf(pool, "%s,%s", earlier, value);
	return pool->failed ? gpw_fail_memory(err) : 0;
}

static int gpus(const struct gpw_option *o, const char *value, void *member, struct gpw_error *err)
{
	struct gpw_options *options = (void *)((char *)member - o->offset);

	return gpw_gpus_add(member, &options->pool, o, value, err);
}

bool gpw_option_adds(const struct gpw_option *o)
{
	return o->parse == list || gpw_option_is_keyed(o) || o->parse == codes ||
	       strcmp(o->name, "gpus") == 0;
}

bool gpw_option_is_keyed(const struct gpw_option *o)
{
	return o->parse == pairs || o->parse == result_key;
}

#define AT(member) offsetof(struct gpw_options, member)

/* clang-format off */
const struct gpw_option gpw_option_table[] = {
	{ "bench-result", "FILE", GPW_OPTIONS_WINDOW, gpw_option_text, AT(bench_result), 0, 0,
	  "take the window and token counts from this result" },
	{ "start", "TIME", GPW_OPTIONS_WINDOW, gpw_option_text, AT(start), 0, 0,
	  "the window's start, in any form that a log may hold" },
	{ "end", "TIME", GPW_OPTIONS_WINDOW, gpw_option_text, AT(end), 0, 0,
	  "the window's end" },
	{ "window", "KIND", GPW_OPTIONS_WINDOW, gpw_option_text, AT(window), 0, 0,
	  "whole, active, stretches, command, kernels or\nrange:NAME" },
	{ "duration", "SECONDS", GPW_OPTIONS_WINDOW, real, AT(duration_s), 1e-6, 1e8,
	  "the length, for --window active or a single edge" },
	{ "windows", "FILE", GPW_OPTIONS_WINDOW, gpw_option_text, AT(windows), 0, 0,
	  "CSV of name,start,end: many windows in one pass" },
	{ "result-key", "NAME=PATH", GPW_OPTIONS_WINDOW, result_key, AT(result_keys), 0, 0,
	  "where the result's JSON has start, end, work, ..." },
	{ "work", "N", GPW_OPTIONS_WINDOW, real, AT(work), 1e-30, 1e60,
	  "the work done in the window, for joules_per_work" },
	{ "work-unit", "NAME", GPW_OPTIONS_WINDOW, gpw_option_text, AT(work_unit), 0, 0,
	  "what it counts: FLOP, image, step" },
	{ "trace", "TRACE", GPW_OPTIONS_WINDOW, list, AT(traces), 0, 0,
	  "a kernel trace or its folder; may be repeated" },

	{ "gpus", "LIST", GPW_OPTIONS_RULES, gpus, AT(gpus), 0, 0,
	  "count only these: 0,1, 0-3, PCI addresses; or active" },
	{ "expected-num-gpus", "N", GPW_OPTIONS_RULES, count, AT(expected_gpus), -1e9, 1e9,
	  "the run is invalid with any other number of GPUs" },
	{ "max-gap", "SECONDS", GPW_OPTIONS_RULES, real, AT(max_gap_s), 1e-6, 1e8,
	  "longest step between a GPU's samples (3)" },
	{ "max-missing", "PERCENT", GPW_OPTIONS_RULES, real, AT(max_missing_pct), 0, 100,
	  "share of a GPU's rows that may be bridged (0)" },
	{ "max-power", "WATTS", GPW_OPTIONS_RULES, real, AT(max_power_w), 1e-3, 1e12,
	  "higher readings count as missing (5000 a GPU)" },
	{ "method", "trapezoid|mean|counter", GPW_OPTIONS_RULES, gpw_option_choice,
	  AT(method), 0, 0,
	  "how power becomes energy (trapezoid)" },
	{ "sensor-lag", "SECONDS", GPW_OPTIONS_RULES, real, AT(sensor_lag_s), 0, 60,
	  "correct the energy of GPUs whose power is this late" },
	{ "accept", "CODE,...", GPW_OPTIONS_RULES, codes, AT(accepted), 0, 0,
	  "clear these doubts, once you have checked them" },

	{ "tz", "ZONE", GPW_OPTIONS_READING, gpw_option_text, AT(tz), 0, 0,
	  "zone of times that name none: Asia/Seoul, +09:00" },
	{ "power-column", "NAME", GPW_OPTIONS_READING, gpw_option_text, AT(power_column), 0, 0,
	  "read power from this column or key; GPU* for many" },
	{ "time-column", "NAME", GPW_OPTIONS_READING, gpw_option_text, AT(time_column), 0, 0,
	  "read the time from this column or key" },
	{ "gpu-column", "NAME", GPW_OPTIONS_READING, gpw_option_text, AT(gpu_column), 0, 0,
	  "the column, key or label that names the GPU" },
	{ "host-column", "NAME", GPW_OPTIONS_READING, gpw_option_text, AT(host_column), 0, 0,
	  "the column, key or label that names the host" },
	{ "power-unit", GPW_POWER_UNITS, GPW_OPTIONS_READING, gpw_option_choice, AT(power_unit), 1, 0,
	  "the unit of power, where the log states none" },
	{ "time-unit", GPW_TIME_UNITS, GPW_OPTIONS_READING, gpw_option_choice, AT(time_unit), 1, 0,
	  "the unit of times that are bare numbers" },
	{ "header", "NAMES", GPW_OPTIONS_READING, gpw_option_text, AT(header), 0, 0,
	  "the columns of a log without a header" },
	{ "interleave", "N", GPW_OPTIONS_READING, count, AT(interleave), 1, GPW_MAX_DEVICES,
	  "no id column: the rows cycle through N GPUs" },
	{ "period", "SECONDS", GPW_OPTIONS_READING, real, AT(period_s), 1e-6, 86400,
	  "no times: each GPU's rows are this far apart" },
	{ "host", "NAME", GPW_OPTIONS_READING, list, AT(hosts), 0, 0,
	  "the host of all logs; or give one for each log" },
	{ "date-order", "dmy|mdy", GPW_OPTIONS_READING, gpw_option_choice, AT(date_order), 1, 0,
	  "how to read a date such as 03/04/2026" },
	{ "decimal-mark", "point|comma", GPW_OPTIONS_READING, gpw_option_choice,
	  AT(decimal_mark), 1, 0,
	  "how to read a number such as 1,234" },

	{ "clock", "FILE", GPW_OPTIONS_TRACE, gpw_option_text, AT(clock), 0, 0,
	  "clock.json, or a Perfetto file of the same boot" },
	{ "clock-offset-ns", "N", GPW_OPTIONS_TRACE, count, AT(clock_offset_ns), -7e18, 7e18,
	  "Unix time minus the trace's clock" },
	{ "gpu-map", "AGENT=GPU,...", GPW_OPTIONS_TRACE, gpw_option_text, AT(gpu_map), 0, 0,
	  "amd-smi's index for each of the trace's agents" },

	{ "identity", "FILE", GPW_OPTIONS_DEVICES, gpw_option_text, AT(identity), 0, 0,
	  "amd-smi list or static JSON, or nvidia-smi CSV" },

	{ "roles", "FILE", GPW_OPTIONS_CLUSTER, gpw_option_text, AT(roles), 0, 0,
	  "CSV of host,gpus,role: prefill and decode apart" },
	{ "host-offset", "HOST=SECONDS", GPW_OPTIONS_CLUSTER, pairs, AT(host_offsets), 0, 0,
	  "add this to that host's times; may be repeated" },

	{ "result-dir", "DIR", GPW_OPTIONS_POWERX, gpw_option_text, AT(result_dir), 0, 0,
	  "an AgentX run: its log and AIPerf's artifacts" },
	{ "power-dir", "DIR", GPW_OPTIONS_POWERX, gpw_option_text, AT(power_dir), 0, 0,
	  "a native or DCGM package, in place of logs" },
	{ "logs-root", "DIR", GPW_OPTIONS_POWERX, gpw_option_text, AT(logs_root), 0, 0,
	  "what a DCGM package's result paths start from" },
	{ "prefill-gpus", "N", GPW_OPTIONS_POWERX, count, AT(prefill_gpus), -1e9, 1e9,
	  "the package's expected GPUs for prefill" },
	{ "decode-gpus", "N", GPW_OPTIONS_POWERX, count, AT(decode_gpus), -1e9, 1e9,
	  "the package's expected GPUs for decode" },
	{ "aggregate-gpus", "N", GPW_OPTIONS_POWERX, count, AT(aggregate_gpus), -1e9, 1e9,
	  "the package's expected GPUs that do both" },
	{ "expected-producer-sha", "SHA", GPW_OPTIONS_POWERX, gpw_option_text,
	  AT(expected_producer_sha), 0, 0,
	  "the commit that must have made a DCGM package" },
	{ "expected-cpu-source", "acpi|dcgm", GPW_OPTIONS_POWERX, gpw_option_text,
	  AT(expected_cpu_source), 0, 0,
	  "require valid CPU power from this source" },

	{ "power", "LOG", GPW_OPTIONS_TIMELINE, list, AT(power_logs), 0, 0,
	  "with --format perfetto, draw this log's power too" },

	{ "label", "KEY=VALUE", GPW_OPTIONS_RESULTS, pairs, AT(labels), 0, 0,
	  "add a label to the result; may be repeated" },
	{ "sensor-gain", "PERCENT", GPW_OPTIONS_RESULTS, real, AT(sensor_gain_pct), 0, 100,
	  "the sensors' error of gain, for the error bars" },
	{ "curve", NULL, GPW_OPTIONS_RESULTS, gpw_option_flag, AT(curve), 0, 0,
	  "embed the power curves, for power-report's page" },
	{ "sha256", NULL, GPW_OPTIONS_RESULTS, gpw_option_flag, AT(sha256), 0, 0,
	  "record each input's digest in the result" },
	{ 0 },
};
/* clang-format on */

struct gpw_options *gpw_options_new(void)
{
	struct gpw_options *options = malloc(sizeof *options);

	if (options)
		*options = gpw_default_options;
	return options;
}

void gpw_options_free(struct gpw_options *options)
{
	if (!options)
		return;
	free(options->hosts.v);
	free(options->accepted.v);
	free(options->result_keys.v);
	free(options->traces.v);
	free(options->host_offsets.v);
	free(options->power_logs.v);
	free(options->labels.v);
	gpw_pool_free(&options->pool);
	free(options);
}

int gpw_options_set(struct gpw_options *options, const char *name, const char *value,
		    struct gpw_error *err)
{
	const struct gpw_option *o = gpw_option_table;

	while (o->name && strcmp(o->name, name) != 0)
		o++;
	if (!o->name)
		return gpw_fail_usage(err, "there is no option --%s; see libgpw(3)", name);
	if (!value != !o->argument)
		return gpw_fail_usage(err, "--%s takes %s; see libgpw(3)", name,
				      value ? "no value" : "a value");
	value = gpw_pool_copy(&options->pool, value);
	if (options->pool.failed)
		return gpw_fail_memory(err);
	return o->parse(o, value, (char *)options + o->offset, err);
}

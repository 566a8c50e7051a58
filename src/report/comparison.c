/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Groups two arms' runs by configuration, and puts each group through the gate. */
#include "report/comparison.h"

#include <math.h>

#include "report/comparison_runs.h"

static struct gpw_configuration *configuration_named(struct gpw_comparison *c, struct gpw_span name)
{
	size_t number = gpw_names_add(&c->names, name);

	if (number == GPW_NO_NAME ||
	    (number == c->configurations.n && !gpw_push(&c->configurations)))
		return NULL;
	c->configurations.v[number].name = gpw_names_text(&c->names, number);
	return &c->configurations.v[number];
}

/* Its number among the sets of labels that were met. GPW_NO_NAME: out of memory. */
static size_t note_labels(struct gpw_comparison *c, const struct gpw_entry *e)
{
	struct gpw_buffer labels = { 0 };

	gpw_entry_put_config(&labels, e, c->ignored_labels);

	size_t number = labels.failed ? GPW_NO_NAME
				      : gpw_names_add(&c->label_sets, gpw_buffer_span(&labels));

	gpw_buffer_free(&labels);
	return number;
}

static struct gpw_configuration *configuration_of(struct gpw_comparison *c,
						  const struct gpw_entry *e)
{
	size_t number = note_labels(c, e);
	struct gpw_buffer name = { 0 };

	if (number == GPW_NO_NAME)
		return NULL;
	gpw_put_configuration(&name, e, c->ignored_labels);

	struct gpw_configuration *found =
		name.failed ? NULL : configuration_named(c, gpw_buffer_span(&name));

	gpw_buffer_free(&name);
	return found;
}

static int add_run(struct gpw_comparison *c, const struct gpw_entry *e, size_t arm,
		   struct gpw_error *err)
{
	struct gpw_configuration *config = configuration_of(c, e);
	double value = gpw_entry_metric(e, c->metric);

	if (!config)
		return gpw_fail_memory(err);
	if (!(value > 0))
		return gpw_fail_no_metric(err, e, c->metric);
	if (!config->first)
		config->first = e;
	if (gpw_check_alike(config->first, e, err) < 0)
		return -1;
	config->log_power_sum[arm] += log(gpw_power_behind_w(e, c->metric));
	return gpw_append(&config->values[arm], log(value)) &&
			       gpw_device_set_add(&config->devices[arm], e)
		       ? 0
		       : gpw_fail_memory(err);
}

static int add_runs(struct gpw_comparison *c, const struct gpw_entries arms[GPW_ARMS],
		    struct gpw_error *err)
{
	if (c->paired && arms[GPW_BASE].n != arms[GPW_HEAD].n)
		return gpw_fail_usage(err,
				      "--paired needs as many runs in each arm, and there are %zu "
				      "and %zu; leave it out",
				      arms[GPW_BASE].n, arms[GPW_HEAD].n);
	for (size_t arm = 0; arm < GPW_ARMS; arm++)
		for (size_t i = 0; i < arms[arm].n; i++)
			if (!arms[arm].v[i].left_out && !(c->paired && arms[!arm].v[i].left_out) &&
			    add_run(c, &arms[arm].v[i], arm, err) < 0)
				return -1;
	return 0;
}

/*
 * A configuration whose runs were all left out must not drop from the verdict. Only labels tell it,
 * since a bad run may have lost GPUs; and one without a window may have lost its labels.
 */
static int add_lost_configurations(struct gpw_comparison *c, const struct gpw_entries *arm,
				   struct gpw_error *err)
{
	gpw_each (e, arm) {
		size_t known = c->label_sets.list.n;

		if (!cJSON_IsObject(gpw_json_get(e->json, "benchmark_window")))
			continue;

		size_t number = note_labels(c, e);

		if (number == GPW_NO_NAME || (number == known && !configuration_of(c, e)))
			return gpw_fail_memory(err);
	}
	return 0;
}

static int check_pairing(const struct gpw_comparison *c, struct gpw_error *err)
{
	const char *only_in[GPW_ARMS] = { 0 };

	gpw_each (config, &c->configurations) {
		const struct gpw_arm *values = config->values;

		if (c->paired && values[GPW_BASE].n && values[GPW_HEAD].n &&
		    values[GPW_BASE].n != values[GPW_HEAD].n)
			return gpw_fail_usage(
				err, "the runs of '%s' do not pair off; leave out --paired",
				config->name);
	}
	gpw_each (config, &c->configurations) {
		if (config->values[GPW_BASE].n && config->values[GPW_HEAD].n)
			return 0;
		only_in[config->values[GPW_HEAD].n > 0] = config->name;
	}
	if (only_in[GPW_BASE] && only_in[GPW_HEAD])
		return gpw_fail_usage(
			err,
			"no configuration is in both arms: the base has '%.300s' and the head "
			"'%.300s'; compare like with like, or give --ignore-labels",
			only_in[GPW_BASE], only_in[GPW_HEAD]);
	return 0;
}

static int judge(struct gpw_comparison *c, struct gpw_error *err)
{
	struct gpw_gate **gates = calloc(c->configurations.n + 1, sizeof(void *));
	size_t count = 0;

	if (!gates)
		return gpw_fail_memory(err);
	gpw_each (config, &c->configurations) {
		const struct gpw_arm *v = config->values;

		config->gate = gpw_gate_judge(&v[GPW_BASE], &v[GPW_HEAD], c->paired,
					      log1p(c->margin_pct / 100));
		config->power_change =
			isnan(config->gate.change)
				? NAN
				: config->log_power_sum[GPW_HEAD] / (double)v[GPW_HEAD].n -
					  config->log_power_sum[GPW_BASE] / (double)v[GPW_BASE].n;
		gates[count++] = &config->gate;
	}
	gpw_gate_correct(gates, count);
	free(gates);
	gpw_each (config, &c->configurations) {
		struct gpw_gate *gate = &config->gate;

		if (gate->verdict == GPW_INCONCLUSIVE && isnan(gate->runs_needed))
			gate->runs_needed = 2 * (double)GPW_MIN(config->values[GPW_BASE].n,
								config->values[GPW_HEAD].n);
		if (!c->worst || gate->verdict > c->worst->gate.verdict ||
		    (gate->verdict == c->worst->gate.verdict &&
		     gate->change > c->worst->gate.change))
			c->worst = config;
	}
	return 0;
}

int gpw_compare(struct gpw_comparison *c, const struct gpw_entries arms[GPW_ARMS],
		struct gpw_error *err)
{
	if (gpw_check_shared_files(arms, err) < 0 || add_runs(c, arms, err) < 0 ||
	    check_pairing(c, err) < 0 || gpw_check_shared_runs(arms, err) < 0 ||
	    add_lost_configurations(c, &arms[GPW_BASE], err) < 0 ||
	    add_lost_configurations(c, &arms[GPW_HEAD], err) < 0)
		return -1;
	if (!c->configurations.n && !configuration_named(c, gpw_span_of("(no usable run)")))
		return gpw_fail_memory(err);
	return judge(c, err);
}

void gpw_comparison_free(struct gpw_comparison *c)
{
	gpw_each (config, &c->configurations)
		for (size_t arm = 0; arm < GPW_ARMS; arm++) {
			free(config->values[arm].v);
			gpw_device_set_free(&config->devices[arm]);
		}
	free(c->configurations.v);
	gpw_names_free(&c->names);
	gpw_names_free(&c->label_sets);
	*c = (struct gpw_comparison){ 0 };
}

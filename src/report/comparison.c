/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Groups two arms' runs by configuration, and puts each group through the gate. */
#include "report/comparison.h"

#include <math.h>

/* Prompts of random length move the mean by less; another ISL or OSL moves it by far more. */
#define MOST_WORK_RATIO 1.25

static bool differ(double a, double b)
{
	return a > MOST_WORK_RATIO * b || b > MOST_WORK_RATIO * a;
}

/* What labels do not show. NULL if the two are alike. */
static const char *difference(const struct gpw_entry *a, const struct gpw_entry *b)
{
	static const char *const counts[] = { "benchmark_window.total_input_tokens",
					      "benchmark_window.total_output_tokens" };
	const char *method_a = gpw_json_string(gpw_json_get(a->json, "integration_method"));
	const char *method_b = gpw_json_string(gpw_json_get(b->json, "integration_method"));

	if (method_a && method_b && strcmp(method_a, method_b) != 0)
		return "method";
	for (size_t i = 0; i < GPW_COUNT(counts); i++)
		if (differ(gpw_json_number_at(a->json, counts[i]) /
				   gpw_json_number_at(a->json, "benchmark_window.completed"),
			   gpw_json_number_at(b->json, counts[i]) /
				   gpw_json_number_at(b->json, "benchmark_window.completed")))
			return "tokens per request";
	return NULL;
}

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
	gpw_buffer_puts(&name, gpw_names_text(&c->label_sets, number));
	gpw_buffer_printf(&name, "%sgpus=%.0f", name.n ? " " : "",
			  gpw_json_number_at(e->json, "observed_gpu_count"));

	struct gpw_configuration *found =
		name.failed ? NULL : configuration_named(c, gpw_buffer_span(&name));

	gpw_buffer_free(&name);
	return found;
}

/* The mean power of the GPUs that the metric is about. NAN unless it is power times time. */
static double power_behind(const struct gpw_entry *e, const char *metric)
{
	const struct gpw_figure *cost = gpw_figure_named(metric);

	if (!cost || !gpw_measure_is_energy(cost->measure))
		return NAN;
	if (cost->of == GPW_OF_ALL)
		return gpw_entry_metric(e, "avg_total_gpu_power_w");
	gpw_each_figure (f, GPW_VIEW_METRICS)
		if (f->of == cost->of && f->measure == GPW_ENERGY_J)
			return gpw_entry_figure(e, f) / gpw_entry_metric(e, "duration_s");
	return NAN;
}

static int add_run(struct gpw_comparison *c, const struct gpw_entry *e, size_t arm,
		   struct gpw_error *err)
{
	struct gpw_configuration *config = configuration_of(c, e);
	double value = gpw_entry_metric(e, c->metric);

	if (!config)
		return gpw_fail_memory(err);
	if (!(value > 0))
		return gpw_fail(err, GPW_E_USAGE, e->source, 0,
				"run %s has no %s; choose a key of its metrics with --metric, such "
				"as total_gpu_energy_j",
				e->name, c->metric);
	if (!config->first)
		config->first = e;
	if (difference(config->first, e))
		return gpw_fail(err, GPW_E_USAGE, e->source, 0,
				"runs %s and %s have the same labels and differ in their %s; tell "
				"them apart with power-window --label, or compare like with like",
				config->first->name, e->name, difference(config->first, e));
	config->log_power_sum[arm] += log(power_behind(e, c->metric));
	return gpw_append(&config->values[arm], log(value)) ? 0 : gpw_fail_memory(err);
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

/* Shared runs pull the change toward none, which is the truth only if the arms are the same. */
static int check_overlap(const struct gpw_names *base, const struct gpw_names *head,
			 struct gpw_error *err)
{
	const char *first = NULL;
	size_t shared = 0;

	gpw_each (place, &base->list)
		if (gpw_names_find(head, gpw_span_of(place->text)) != GPW_NO_NAME && !shared++)
			first = place->text;
	if (shared && shared < GPW_MAX(base->list.n, head->list.n))
		return gpw_fail(
			err, GPW_E_USAGE, first, 0,
			"this is in both arms, which hides a change; give a base and a head "
			"that lie apart");
	return 0;
}

/* One run, as each arm has it; NULL where one does not. */
struct holders {
	const struct gpw_entry *in[GPW_ARMS];
};

/* Without a start, equal figures do not show that two results are of one run. */
static bool can_be_told(const struct gpw_entry *e)
{
	return !e->left_out &&
	       !isnan(gpw_json_number_at(e->json, "benchmark_window.start_time_unix") +
		      gpw_entry_metric(e, "total_gpu_energy_j"));
}

/* The same for runs that were copied, packed or appended to another file. */
static int check_shared_runs(const struct gpw_entries arms[GPW_ARMS], struct gpw_error *err)
{
	GPW_ARRAY(struct holders) runs = { 0 };
	struct gpw_names fingerprints = { 0 };
	struct holders first = { 0 };
	size_t shared = 0;
	bool ok = true;

	for (size_t arm = 0; arm < GPW_ARMS; arm++)
		gpw_each (e, &arms[arm]) {
			if (!ok || !can_be_told(e))
				continue;

			size_t number = gpw_entry_add_fingerprint(&fingerprints, e);

			ok = number < runs.n || (number != GPW_NO_NAME && gpw_push(&runs));
			if (ok)
				runs.v[number].in[arm] = e;
		}
	gpw_each (run, &runs)
		if (run->in[GPW_BASE] && run->in[GPW_HEAD] && !shared++)
			first = *run;
	free(runs.v);
	gpw_names_free(&fingerprints);
	if (!ok)
		return gpw_fail_memory(err);
	if (!shared || shared == runs.n)
		return 0;
	return gpw_fail(err, GPW_E_USAGE, first.in[GPW_HEAD]->source, 0,
			"run %.300s has the window and energy of the base's run %.300s, and the "
			"arms share %zu "
			"run%s, which hides a change; keep each run in one arm only",
			first.in[GPW_HEAD]->name, first.in[GPW_BASE]->name, shared,
			gpw_plural(shared));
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
	if (check_overlap(&arms[GPW_BASE].places, &arms[GPW_HEAD].places, err) < 0 ||
	    add_runs(c, arms, err) < 0 || check_pairing(c, err) < 0 ||
	    check_shared_runs(arms, err) < 0 ||
	    add_lost_configurations(c, &arms[GPW_BASE], err) < 0 ||
	    add_lost_configurations(c, &arms[GPW_HEAD], err) < 0)
		return -1;
	if (!c->configurations.n && !configuration_named(c, gpw_span_of("(no usable run)")))
		return gpw_fail_memory(err);
	return judge(c, err);
}

void gpw_comparison_free(struct gpw_comparison *c)
{
	gpw_each (config, &c->configurations) {
		free(config->values[GPW_BASE].v);
		free(config->values[GPW_HEAD].v);
	}
	free(c->configurations.v);
	gpw_names_free(&c->names);
	gpw_names_free(&c->label_sets);
	*c = (struct gpw_comparison){ 0 };
}

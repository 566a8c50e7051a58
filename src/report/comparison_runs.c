/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/comparison_runs.h"

#include <math.h>
#include <strings.h>

/* Prompts of random length move the mean by less; another ISL or OSL moves it by far more. */
#define MOST_WORK_RATIO 1.25

static bool differ(double a, double b)
{
	return a > MOST_WORK_RATIO * b || b > MOST_WORK_RATIO * a;
}

void gpw_put_configuration(struct gpw_buffer *out, const struct gpw_entry *e, const char *ignored)
{
	size_t start = out->n;

	gpw_entry_put_config(out, e, ignored);
	if (!gpw_label_is_listed("gpus", ignored))
		gpw_buffer_printf(out, "%sgpus=%.0f", out->n > start ? " " : "",
				  gpw_json_number_at(e->json, "observed_gpu_count"));
	if (out->n == start)
		gpw_buffer_puts(out, "(no labels)");
}

const char *gpw_measuring_difference(const struct gpw_entry *a, const struct gpw_entry *b)
{
	const char *method_a = gpw_json_string(gpw_json_get(a->json, "integration_method"));
	const char *method_b = gpw_json_string(gpw_json_get(b->json, "integration_method"));

	const char *unit_a = gpw_entry_work_unit(a);
	const char *unit_b = gpw_entry_work_unit(b);

	if (method_a && method_b && strcmp(method_a, method_b) != 0)
		return "method";
	if (unit_a && unit_b && strcasecmp(unit_a, unit_b) != 0)
		return "unit of work";
	return strcmp(gpw_entry_noun(a), gpw_entry_noun(b)) != 0 ? "kind of device" : NULL;
}

bool gpw_tokens_differ(const struct gpw_entry *a, const struct gpw_entry *b)
{
	static const char *const counts[] = { "benchmark_window.total_input_tokens",
					      "benchmark_window.total_output_tokens" };

	for (size_t i = 0; i < GPW_COUNT(counts); i++)
		if (differ(gpw_json_number_at(a->json, counts[i]) /
				   gpw_json_number_at(a->json, "benchmark_window.completed"),
			   gpw_json_number_at(b->json, counts[i]) /
				   gpw_json_number_at(b->json, "benchmark_window.completed")))
			return true;
	return false;
}

int gpw_check_alike(const struct gpw_entry *a, const struct gpw_entry *b, struct gpw_error *err)
{
	const char *difference = gpw_measuring_difference(a, b);

	if (!difference && !gpw_tokens_differ(a, b))
		return 0;
	return gpw_fail(err, GPW_E_USAGE, b->source, 0,
			"runs %s and %s have the same labels and differ in their %s; tell "
			"them apart with power-window --label, or compare like with like",
			a->name, b->name, difference ? difference : "tokens per request");
}

int gpw_fail_no_metric(struct gpw_error *err, const struct gpw_entry *e, const char *metric)
{
	return gpw_fail(err, GPW_E_USAGE, e->source, 0,
			"run %s has no %s; choose a key of its metrics with --metric, such "
			"as total_gpu_energy_j",
			e->name, metric);
}

double gpw_power_behind_w(const struct gpw_entry *e, const char *metric)
{
	const struct gpw_figure *cost = gpw_figure_named(metric);

	if (!cost || !(gpw_measure_is_energy(cost->measure) || cost->measure == GPW_WORK_PER_J))
		return NAN;
	if (cost->of == GPW_OF_ALL)
		return gpw_entry_metric(e, "avg_total_gpu_power_w");
	gpw_each_figure (f, GPW_VIEW_METRICS)
		if (f->of == cost->of && f->measure == GPW_ENERGY_J)
			return gpw_entry_figure(e, f) / gpw_entry_metric(e, "duration_s");
	return NAN;
}

/* Shared runs pull the change toward none, which is the truth only if the arms are the same. */
int gpw_check_shared_files(const struct gpw_entries arms[GPW_ARMS], struct gpw_error *err)
{
	const struct gpw_names *base = &arms[GPW_BASE].places;
	const struct gpw_names *head = &arms[GPW_HEAD].places;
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
int gpw_check_shared_runs(const struct gpw_entries arms[GPW_ARMS], struct gpw_error *err)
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

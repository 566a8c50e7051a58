/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads the verdict, labels and figures of stored results, and names and sorts them. */
#include "report/entries.h"

#include <math.h>

#include "discover/conventions.h"
#include "io/file.h"

const char *gpw_entry_label(const struct gpw_entry *e, const char *key)
{
	return gpw_json_scalar(gpw_json_get(gpw_json_get(e->json, "labels"), key));
}

const char *gpw_entry_noun(const struct gpw_entry *e)
{
	const cJSON *first_log = gpw_json_first(gpw_json_list_at(e->json, "inputs"));
	const char *kind = gpw_json_string_at(e->json, "device_kind");

	/* An older result shows a meter only by its log's form. */
	if (!kind && gpw_json_is_at(first_log, "format", "mlperf"))
		return gpw_kinds[GPW_KIND_METER].noun;
	return gpw_kinds[gpw_kind_named(gpw_span_of(kind))].noun;
}

double gpw_entry_metric(const struct gpw_entry *e, const char *key)
{
	double duration_s = gpw_json_number_at(e->json, "benchmark_window.integration_duration_s");
	double tokens = gpw_json_number_at(e->json, "benchmark_window.total_output_tokens");

	if (!e->valid)
		return NAN;
	if (strcmp(key, "duration_s") == 0)
		return duration_s;
	if (strcmp(key, "output_tokens_per_s") == 0)
		return duration_s > 0 ? tokens / duration_s : NAN;
	return gpw_json_number(gpw_json_get(gpw_json_get(e->json, "metrics"), key));
}

double gpw_entry_error_j(const struct gpw_entry *e, const char *key)
{
	return gpw_json_number_at(gpw_json_get(e->json, "uncertainty"), key);
}

static double of_gpus(const struct gpw_entry *e, const struct gpw_figure *figure)
{
	double highest = NAN;
	double sum = 0;
	double count = 0;

	gpw_json_each (gpu, e->valid ? gpw_json_get(e->json, "per_gpu_health") : NULL) {
		double value = gpw_json_number_at(gpu, figure->path);

		highest = fmax(highest, value);
		sum += isnan(value) ? 0 : value;
		count += !isnan(value);
	}
	return figure->home == GPW_MEAN_OF_GPUS && count > 0 ? sum / count : highest;
}

const char *gpw_entry_work_unit(const struct gpw_entry *e)
{
	return gpw_json_string_at(e->json, "work_unit");
}

double gpw_entry_figure(const struct gpw_entry *e, const struct gpw_figure *figure)
{
	switch (figure->home) {
	case GPW_IN_RESULT:
		return gpw_json_number_at(e->json, figure->key);
	case GPW_IN_WINDOW:
		return gpw_json_number_at(gpw_json_get(e->json, "benchmark_window"), figure->key);
	case GPW_IN_UNCERTAINTY:
		return gpw_entry_error_j(e, figure->key);
	case GPW_HIGHEST_OF_GPUS:
	case GPW_MEAN_OF_GPUS:
		return of_gpus(e, figure);
	default:
		return gpw_entry_metric(e, figure->key);
	}
}

double gpw_entry_error_share(const struct gpw_entry *e, const char *key)
{
	double energy_j = gpw_entry_metric(e, "total_gpu_energy_j");

	return energy_j > 0 ? gpw_entry_error_j(e, key) / energy_j : NAN;
}

double gpw_entry_degenerate_rows(const struct gpw_entry *e)
{
	double rows = 0;

	gpw_json_each (count, gpw_json_get(e->json, "boundary_degenerate_rows"))
		rows += gpw_json_number(count);
	return rows;
}

static const char *warning_code(const cJSON *finding)
{
	const char *severity = gpw_json_string(gpw_json_get(finding, "severity"));

	return severity && strcmp(severity, "warning") == 0
		       ? gpw_json_string(gpw_json_get(finding, "code"))
		       : NULL;
}

static void put_codes(struct gpw_buffer *out, const cJSON *list,
		      const char *(*code_of)(const cJSON *), const char *separator)
{
	struct gpw_names seen = { 0 };

	gpw_json_each (item, list) {
		const char *code = code_of(item);
		size_t known = seen.list.n;
		size_t number = code ? gpw_names_add(&seen, gpw_span_of(code)) : 0;

		out->failed |= number == GPW_NO_NAME;
		if (code && number == known)
			gpw_buffer_printf(out, "%s%s", known ? separator : "", code);
	}
	gpw_names_free(&seen);
}

void gpw_entry_put_reasons(struct gpw_buffer *out, const struct gpw_entry *e, const char *separator)
{
	put_codes(out, gpw_json_get(e->json, "reasons"), gpw_json_string, separator);
}

void gpw_entry_put_warnings(struct gpw_buffer *out, const struct gpw_entry *e,
			    const char *separator)
{
	put_codes(out, gpw_json_get(e->json, "findings"), warning_code, separator);
}

void gpw_entry_put_why(struct gpw_buffer *out, const struct gpw_entry *e)
{
	if (e->valid)
		gpw_entry_put_warnings(out, e, ", ");
	else
		gpw_entry_put_reasons(out, e, ", ");
}

const char *gpw_entry_verdict(const struct gpw_entry *e)
{
	if (!e->valid || e->doubt)
		return e->valid ? "in doubt" : "invalid";
	gpw_json_each (finding, gpw_json_get(e->json, "findings"))
		if (warning_code(finding))
			return "warnings";
	return "valid";
}

bool gpw_label_is_listed(const char *key, const char *list)
{
	struct gpw_span rest = gpw_span_of(list);

	for (struct gpw_span item; gpw_span_next_item(&rest, ',', &item);)
		if (gpw_span_is(item, key))
			return true;
	return false;
}

struct label {
	const char *key, *value;
	size_t place;
};

/* Of a repeated key, the last comes first. */
static int by_key(const void *left, const void *right)
{
	const struct label *a = left;
	const struct label *b = right;
	int order = strcmp(a->key, b->key);

	return order ? order : GPW_COMPARE(b->place, a->place);
}

/* In the order of their keys, so that their order in the file does not matter. */
static void put_other_labels(struct gpw_buffer *out, size_t start, const cJSON *object,
			     const char *ignored)
{
	GPW_ARRAY(struct label) labels = { 0 };
	const char *last_key = "";

	gpw_json_each (item, cJSON_IsObject(object) ? object : NULL) {
		struct label label = { item->string, gpw_json_scalar(item), labels.n };

		if (label.value && strcmp(label.key, "model") != 0 &&
		    !gpw_label_is_listed(label.key, ignored))
			out->failed |= !gpw_append(&labels, label);
	}
	gpw_sort(&labels, by_key);
	gpw_each (label, &labels) {
		if (strcmp(label->key, last_key) != 0)
			gpw_buffer_printf(out, "%s%s=%s", out->n > start ? " " : "", label->key,
					  label->value);
		last_key = label->key;
	}
	free(labels.v);
}

void gpw_entry_put_config(struct gpw_buffer *out, const struct gpw_entry *e, const char *ignored)
{
	const char *window = gpw_json_string(gpw_json_get(e->json, "window_name"));
	size_t start = out->n;

	if (!gpw_label_is_listed("model", ignored))
		gpw_buffer_puts(out, gpw_entry_label(e, "model"));
	put_other_labels(out, start, gpw_json_get(e->json, "labels"), ignored);
	/* In a sweep without labels, the windows' names are all that tells the points apart. */
	if (window && !gpw_entry_label(e, "concurrency") && !gpw_label_is_listed("window", ignored))
		gpw_buffer_printf(out, "%swindow=%s", out->n > start ? " " : "", window);
}

/* The usual name of a log, or that of a pipe, tells no run from another. */
static const char *telling_log(const struct gpw_entry *e)
{
	const char *log = gpw_json_string_at(e->json, "telemetry_source");

	if (!log || strcmp(log, "-") == 0 || strncmp(log, "/dev/", 5) == 0 ||
	    (strcmp(e->source, "-") != 0 && strcmp(log, GPW_LOG_FILE) == 0))
		return NULL;
	return log;
}

static const char *name_of(struct gpw_entries *entries, const struct gpw_entry *e)
{
	const char *run = gpw_json_string(gpw_json_get(e->json, "run"));
	const char *window = gpw_json_string(gpw_json_get(e->json, "window_name"));
	const char *file = gpw_json_string(gpw_json_get(e->json, "benchmark_result"));
	const char *log = telling_log(e);
	struct gpw_buffer name = { 0 };

	if (run)
		gpw_buffer_puts(&name, strcmp(run, ".") == 0 ? e->source : run);
	else if (!window)
		gpw_buffer_add(&name, gpw_path_stem(file  ? gpw_path_name(file)
						    : log ? log
							  : e->source));
	if (window)
		gpw_buffer_printf(&name, "%s%s", name.n ? "/" : "", window);
	return gpw_pool_take(&entries->pool, &name);
}

/*
 * A stored in_doubt is trusted, since a later release may know doubts that this one does not. An
 * older result has only its findings to go by.
 */
static const char *doubt_of(const cJSON *json)
{
	const cJSON *stored = gpw_json_get(json, "in_doubt");

	if (cJSON_IsFalse(stored))
		return NULL;
	gpw_json_each (finding, gpw_json_get(json, "findings"))
		if (warning_code(finding) && gpw_code_doubts_total(warning_code(finding)))
			return warning_code(finding);
	return gpw_json_is_null_at(json, "in_doubt") ? NULL : "in_doubt";
}

int gpw_entries_add(struct gpw_entries *entries, cJSON *json, const char *source,
		    struct gpw_error *err)
{
	const cJSON *valid = gpw_json_get(json, "power_valid");
	const cJSON *reasons = gpw_json_get(json, "reasons");
	struct gpw_entry e = { .json = json, .source = gpw_pool_copy(&entries->pool, source) };
	struct gpw_buffer config = { 0 };
	uint64_t line = gpw_json_line(json);

	if (!cJSON_IsBool(valid) || !cJSON_IsArray(reasons)) {
		cJSON_Delete(json);
		return gpw_fail(err, GPW_E_FORMAT, source, line,
				"this is not a result, with power_valid and reasons; give what "
				"power-window wrote, or a run's folder");
	}
	e.valid = cJSON_IsTrue(valid) && !reasons->child;
	if (e.valid && cJSON_IsString(gpw_json_path(json, "metrics.total_gpu_energy_j"))) {
		cJSON_Delete(json);
		return gpw_fail(err, GPW_E_FORMAT, source, line,
				"this result's figures are text, not numbers; give it as "
				"power-window wrote it");
	}
	e.doubt = doubt_of(json);
	gpw_entry_put_config(&config, &e, NULL);
	e.config = gpw_pool_take(&entries->pool, &config);
	e.name = name_of(entries, &e);
	if (!entries->pool.failed && gpw_append(entries, e))
		return 0;
	cJSON_Delete(json);
	return gpw_fail_memory(err);
}

static int by_label(const struct gpw_entry *a, const struct gpw_entry *b, const char *key)
{
	const char *of_a = gpw_entry_label(a, key);
	const char *of_b = gpw_entry_label(b, key);

	return gpw_natural_order(of_a ? of_a : "", of_b ? of_b : "");
}

static int by_configuration(const void *left, const void *right)
{
	const struct gpw_entry *a = left;
	const struct gpw_entry *b = right;
	int order = by_label(a, b, "model");

	if (!order)
		order = by_label(a, b, "concurrency");
	if (!order)
		order = gpw_natural_order(a->config, b->config);
	if (!order)
		order = gpw_natural_order(a->name, b->name);
	if (!order)
		order = strcmp(a->source, b->source);
	return order ? order : GPW_COMPARE(gpw_json_line(a->json), gpw_json_line(b->json));
}

/*
 * Runs that share a name get their operand as a prefix. Otherwise, when one is left out of a feed,
 * the other takes over its series.
 */
static void name_by_source(struct gpw_entries *entries)
{
	for (size_t first = 0, end = 0; first < entries->n; first = end) {
		struct gpw_entry *v = entries->v;

		while (end < entries->n && strcmp(v[end].config, v[first].config) == 0 &&
		       strcmp(v[end].name, v[first].name) == 0)
			end++;
		if (strcmp(v[first].source, v[end - 1].source) == 0)
			continue;
		for (size_t i = first; i < end; i++)
			v[i].name = gpw_path_join(&entries->pool, v[i].source, v[i].name);
	}
}

int gpw_entries_sort(struct gpw_entries *entries, struct gpw_error *err)
{
	gpw_sort(entries, by_configuration);
	for (size_t i = 1; i < entries->n; i++)
		if (strcmp(entries->v[i - 1].config, entries->v[i].config) == 0)
			entries->v[i - 1].has_twin = entries->v[i].has_twin = true;
	name_by_source(entries);
	return entries->pool.failed ? gpw_fail_memory(err) : 0;
}

int gpw_entries_find_copies(struct gpw_entries *entries, struct gpw_error *err)
{
	GPW_ARRAY(const struct gpw_entry *) firsts = { 0 };
	struct gpw_names keys = { 0 };
	struct gpw_buffer key = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < entries->n; i++) {
		struct gpw_entry *e = &entries->v[i];
		const double figures[] = {
			gpw_json_number_at(e->json, "benchmark_window.start_time_unix"),
			gpw_entry_metric(e, "duration_s"),
			gpw_entry_metric(e, "total_gpu_energy_j"),
		};

		if (isnan(figures[0] + figures[1] + figures[2]))
			continue;
		gpw_buffer_set(&key, (struct gpw_span){ (const char *)figures, sizeof figures });
		gpw_buffer_puts(&key, e->config);

		size_t number =
			key.failed ? GPW_NO_NAME : gpw_names_add(&keys, gpw_buffer_span(&key));

		if (number < firsts.n)
			e->copy_of = firsts.v[number];
		else
			ok = number != GPW_NO_NAME && gpw_append(&firsts, e);
	}
	free(firsts.v);
	gpw_names_free(&keys);
	gpw_buffer_free(&key);
	return ok ? 0 : gpw_fail_memory(err);
}

struct gpw_verdict_counts gpw_entries_count(const struct gpw_entries *entries)
{
	struct gpw_verdict_counts counts = { 0 };

	gpw_each (e, entries) {
		counts.valid += e->valid && !e->doubt;
		counts.in_doubt += e->valid && e->doubt;
		counts.invalid += !e->valid;
	}
	return counts;
}

void gpw_entries_free(struct gpw_entries *entries)
{
	gpw_each (e, entries)
		cJSON_Delete(e->json);
	free(entries->v);
	gpw_names_free(&entries->places);
	gpw_pool_free(&entries->pool);
	*entries = (struct gpw_entries){ 0 };
}

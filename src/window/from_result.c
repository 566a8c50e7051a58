/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The window, counts and labels of a benchmark client's JSON. */
#include <math.h>

#include "discover/conventions.h"
#include "io/file.h"
#include "window/window.h"

static struct gpw_site site_of(const struct gpw_window *w, const cJSON *node)
{
	return (struct gpw_site){ .source = w->result.path, .line = gpw_json_line(node) };
}

static bool read_edge(struct gpw_window *w, const cJSON *root, const char *key, int64_t *ns)
{
	const cJSON *node = gpw_json_get(root, key);

	if (gpw_json_instant(node, ns))
		return true;
	gpw_findings_add(&w->findings, GPW_CODE_invalid_benchmark_window, site_of(w, node),
			 "%s is %s", key, node ? "not a number of seconds since 1970" : "absent");
	return false;
}

static void read_span(struct gpw_window *w, const cJSON *root)
{
	const cJSON *duration = gpw_json_get(root, "duration");
	double reported_s = gpw_json_number(duration);
	struct gpw_interval span;

	if (!read_edge(w, root, GPW_START_KEY, &span.start_ns) ||
	    !read_edge(w, root, GPW_END_KEY, &span.end_ns))
		return;
	if (span.end_ns <= span.start_ns) {
		gpw_findings_add(&w->findings, GPW_CODE_invalid_benchmark_window,
				 site_of(w, gpw_json_get(root, GPW_END_KEY)),
				 GPW_END_KEY " is not after the start");
		return;
	}
	if (!(reported_s > 0)) {
		gpw_findings_add(&w->findings, GPW_CODE_invalid_benchmark_window,
				 site_of(w, duration), "duration is %s",
				 duration ? "not a positive number" : "absent");
		return;
	}
	gpw_window_place(w, span);
	w->reported_duration_s = reported_s;
}

static void read_counts(struct gpw_window *w, const cJSON *root)
{
	static const enum gpw_code codes[GPW_WORK_COUNT] = {
		GPW_CODE_invalid_successful_query_count,
		GPW_CODE_invalid_input_token_count,
		GPW_CODE_invalid_output_token_count,
	};

	w->has_counts = true;
	for (size_t i = 0; i < GPW_WORK_COUNT; i++) {
		const cJSON *node = gpw_json_get(root, gpw_work_keys[i]);

		if (gpw_json_integer(node, &w->counts[i]) && w->counts[i] > 0)
			continue;
		w->counts[i] = 0;
		gpw_findings_add(&w->findings, codes[i], site_of(w, node), "%s is %s",
				 gpw_work_keys[i], node ? "not a positive whole number" : "absent");
	}
}

/* A later row outranks an earlier one for the same label. */
static const struct gpw_label label_keys[] = {
	{ "model", "model" },
	{ "model", "model_id" },
	{ "concurrency", "conc" },
	{ "concurrency", "max_concurrency" },
	{ "hardware", "hw" },
	{ "hardware", "hardware" },
	{ "backend", "framework" },
	{ "backend", "backend" },
	{ "precision", "precision" },
	{ "isl", "random_input_len" },
	{ "isl", "isl" },
	{ "osl", "random_output_len" },
	{ "osl", "osl" },
	{ "tp", "tp" },
};

const char *gpw_label_of_key(const char *key)
{
	for (size_t i = 0; i < GPW_COUNT(label_keys); i++)
		if (gpw_span_is_nocase(gpw_span_of(key), label_keys[i].value))
			return label_keys[i].key;
	return key;
}

static void read_labels(struct gpw_window *w, const cJSON *root)
{
	const char *dataset = gpw_json_string_at(root, "dataset_name");
	/* SGLang writes its random lengths' defaults whatever the dataset. */
	bool is_random = !dataset || gpw_span_starts_nocase(gpw_span_of(dataset), "random");

	for (size_t i = 0; i < GPW_COUNT(label_keys); i++)
		if (is_random ||
		    !gpw_span_starts_nocase(gpw_span_of(label_keys[i].value), "random_"))
			gpw_window_label(w, gpw_span_of(label_keys[i].key),
					 gpw_json_scalar(gpw_json_get(root, label_keys[i].value)));
}

static bool is_aiperf_summary(const cJSON *root)
{
	return gpw_json_get(root, "start_time") || gpw_json_get(root, "request_count");
}

/* ATOM's agentic results name a folder beside them, by a path that held where they were written. */
static const char *artifacts_of(struct gpw_window *w, const cJSON *root)
{
	struct gpw_pool *pool = &w->pool;
	const char *named = gpw_json_string(gpw_json_get(root, GPW_ARTIFACTS_KEY));

	if (!named)
		return NULL;
	return gpw_path_join(pool, gpw_pool_span(pool, gpw_path_folder(w->result.path)),
			     gpw_path_name(gpw_path_tidy(pool, named)));
}

static int read_object(struct gpw_window *w, const cJSON *root, const struct gpw_options *options,
		       struct gpw_error *err)
{
	bool has_other_window = w->source != GPW_FROM_NOWHERE;
	bool has_own_window = gpw_json_get(root, GPW_START_KEY) != NULL;
	bool takes_command = w->by_command && !has_own_window && !gpw_json_get(root, GPW_END_KEY);
	const char *artifacts = artifacts_of(w, root);
	struct gpw_interval own;

	if (options->result_keys.n)
		return gpw_window_from_keys(w, root, options, err);

	if (!has_own_window && artifacts)
		return gpw_window_from_artifacts(w, gpw_file_at(w->result, artifacts), options,
						 err);
	if (!has_own_window && is_aiperf_summary(root))
		return gpw_window_from_aiperf(w, w->result, options, err);
	if (has_other_window || takes_command)
		w->reported_duration_s = gpw_json_number(gpw_json_get(root, "duration"));
	else
		read_span(w, root);
	if (has_other_window &&
	    gpw_json_instant(gpw_json_get(root, GPW_START_KEY), &own.start_ns) &&
	    gpw_json_instant(gpw_json_get(root, GPW_END_KEY), &own.end_ns))
		w->own_span = own;
	if (takes_command && gpw_window_within_commands(w, options, err) < 0)
		return -1;
	if (has_other_window || w->from_telemetry || w->placed)
		read_counts(w, root);
	return 0;
}

int gpw_result_has_window(struct gpw_file result, const struct gpw_options *options,
			  struct gpw_error *err)
{
	cJSON *root;

	if (gpw_options_result_key(options, GPW_KEY_START) ||
	    gpw_options_result_key(options, GPW_KEY_END))
		return 1;
	if (gpw_file_load_json(&root, result, 0, err) < 0)
		return gpw_failure_is_system(err) ? -1 : 1;

	bool has_window = gpw_json_get(root, GPW_START_KEY) ||
			  gpw_json_get(root, GPW_ARTIFACTS_KEY) || is_aiperf_summary(root);

	cJSON_Delete(root);
	return has_window;
}

static int from_json(struct gpw_window *w, struct gpw_input *in, const struct gpw_options *options,
		     struct gpw_error *err)
{
	cJSON *root;

	/* Its lists hold every request's latencies, and are not needed. */
	if (gpw_json_read_all(&root, in, gpw_result_keys_items(options), err) < 0)
		return -1;
	if (!cJSON_IsObject(root) && !options->result_keys.n) {
		cJSON_Delete(root);
		return gpw_fail(err, GPW_E_FORMAT, in->name, 1,
				"this is not a JSON object; give the result that the benchmark "
				"client saved");
	}

	int rc = read_object(w, root, options, err);

	read_labels(w, root);
	cJSON_Delete(root);
	return rc;
}

static int read_result(struct gpw_window *w, struct gpw_input *in,
		       const struct gpw_options *options, struct gpw_error *err)
{
	if (gpw_input_want(in, 16, err) < 0)
		return -1;
	if (gpw_span_starts_nocase(gpw_input_held(in), GPW_MLPERF_PREFIX))
		return w->source ? 0 : gpw_window_from_mlperf(w, in, options, err);
	return from_json(w, in, options, err);
}

int gpw_window_from_result(struct gpw_window *w, const struct gpw_options *options,
			   struct gpw_error *err)
{
	struct gpw_input *in;
	int rc = gpw_file_open(&in, w->result, err);

	gpw_window_use(w, w->result, GPW_AS_BENCHMARK_RESULT);

	if (rc == 0)
		rc = read_result(w, in, options, err);
	gpw_input_close(in);
	if (!w->source)
		w->source = GPW_FROM_BENCHMARK;
	if (rc == 0 || !gpw_failure_is_verdict(err))
		return rc;
	gpw_findings_add_error(&w->findings, GPW_CODE_invalid_benchmark_result, err);
	w->placed = w->from_telemetry = false;
	return 0;
}

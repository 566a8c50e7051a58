/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Patches the power keys into PowerX's aggregate file. */
#include "write/aggregate.h"

#include <math.h>

#include "base/number.h"
#include "io/edit.h"
#include "io/json_splice.h"
#include "io/output.h"
#include "io/path.h"
#include "powerx/package.h"
#include "write/cpu_side.h"
#include "write/result_json.h"

#define MOST_AUDIT_IDS 1024
#define MOST_AUDIT_ID_BYTES 128

/* The aggregate's schema is closed upstream. */
static bool is_in_schema(const struct gpw_figure *f)
{
	return f->home == GPW_IN_METRICS && f->of < GPW_OF_KIND && !f->is_of_work;
}

/* What any version of PowerX may have left, so that no stale figure stands beside a new verdict. */
static bool is_power_key(const char *key, struct gpw_span value)
{
	static const char *const others[] = {
		"power_invalid_reasons",
		"power_audit",
		"cpu_power_valid",
		"avg_cpu_socket_power_w",
		"avg_total_cpu_power_w",
		"total_cpu_energy_j",
		"avg_total_module_power_w",
		"total_module_energy_j",
		"avg_total_cpu_rail_power_w",
		"total_cpu_rail_energy_j",
		"avg_total_cpu_sysio_power_w",
		"total_cpu_sysio_energy_j",
	};
	const struct gpw_figure *figure = gpw_figure_named(key);

	if (figure && is_in_schema(figure))
		return true;
	for (size_t i = 0; i < GPW_COUNT(others); i++)
		if (strcmp(key, others[i]) == 0)
			return true;
	/* A name that a benchmark may use for something of its own. */
	return strcmp(key, "workers") == 0 && gpw_span_holds_nocase(value, "\"worker_idx\"") &&
	       gpw_span_holds_nocase(value, "\"avg_power_w\"");
}

static void put_audited_text(struct gpw_json_writer *w, const char *key, const char *text)
{
	if (text && strlen(text) <= MOST_AUDIT_ID_BYTES)
		gpw_json_put_string(w, key, text);
}

static void put_audited_samples(struct gpw_json_writer *w, const struct gpw_result *r)
{
	size_t samples = 0;
	double gap_s = NAN;

	gpw_each (gpu, &r->gpus) {
		samples += gpu->curve.n;
		gap_s = fmax(gap_s, gpu->max_gap_s);
	}
	gpw_json_put_count(w, "sample_count", samples);
	if (!isnan(gap_s) && !r->package_rejects_gpus)
		gpw_json_put_double(w, "max_sample_gap_s", gap_s);
}

static void put_audited_ids(struct gpw_json_writer *w, const struct gpw_gpus *gpus)
{
	size_t listed = 0;

	gpw_each (gpu, gpus) {
		if (listed == MOST_AUDIT_IDS || strlen(gpu->id) > MOST_AUDIT_ID_BYTES)
			continue;
		if (!listed++)
			gpw_json_open_array(w, "observed_gpu_ids");
		gpw_json_put_string(w, NULL, gpu->id);
	}
	if (listed)
		gpw_json_close(w);
}

static void put_audit_summary(struct gpw_json_writer *w, const struct gpw_result *r,
			      const char *sidecar)
{
	const struct gpw_count *expected = &r->expected_gpus;

	gpw_json_put_reasons(w, "power_invalid_reasons", &r->findings);
	gpw_json_open_object(w, "power_audit");
	gpw_json_put_string(w, "source", gpw_path_name(sidecar));
	if (r->window->placed) {
		gpw_json_put_seconds(w, "window_start_unix", r->window->span.start_ns);
		gpw_json_put_seconds(w, "window_end_unix", r->window->span.end_ns);
	}
	if (expected->given && expected->value >= 0)
		gpw_json_put_int(w, "expected_gpu_count", expected->value);
	gpw_json_put_count(w, "observed_gpu_count", r->gpus.n);
	if (r->gpus.n)
		put_audited_samples(w, r);
	if (r->package) {
		put_audited_text(w, "producer_sha", r->package->producer_commit);
		put_audited_text(w, "exporter_image_sha256", r->package->exporter_sha256);
	}
	put_audited_ids(w, &r->gpus);
	gpw_json_put_cpu_audit(w, r);
}

/* In a run without roles, every GPU does both jobs. */
static const char *worker_role(const struct gpw_gpu *gpu)
{
	return gpu->role == GPW_PREFILL || gpu->role == GPW_DECODE ? gpw_role_name(gpu->role)
								   : "agg";
}

static int by_role_and_host(const void *left, const void *right)
{
	const struct gpw_gpu *a = left;
	const struct gpw_gpu *b = right;
	int order = strcmp(worker_role(a), worker_role(b));

	return order ? order : strcmp(a->host, b->host);
}

static void put_worker(struct gpw_json_writer *w, const struct gpw_gpu *gpus, size_t count,
		       size_t index, double duration_s)
{
	double energy_j = 0;

	for (size_t i = 0; i < count; i++)
		energy_j += gpus[i].energy_j;
	gpw_json_open_object(w, NULL);
	gpw_json_put_string(w, "role", worker_role(gpus));
	gpw_json_put_count(w, "worker_idx", index);
	gpw_json_open_array(w, "hosts");
	if (gpus->host[0])
		gpw_json_put_string(w, NULL, gpus->host);
	gpw_json_close(w);
	gpw_json_put_count(w, "num_gpus", count);
	gpw_json_put_double(w, "avg_power_w", gpw_round(energy_j / duration_s / (double)count, 3));
	gpw_json_close(w);
}

static void put_workers(struct gpw_json_writer *w, const struct gpw_result *r)
{
	GPW_ARRAY(struct gpw_gpu) gpus = { 0 };
	size_t index = 0;

	gpw_each (gpu, &r->gpus)
		w->failed |= gpu->bracketed && !gpu->left_out && !gpw_append(&gpus, *gpu);
	gpw_sort(&gpus, by_role_and_host);
	gpw_json_open_array(w, "workers");
	for (size_t first = 0, end = 0; first < gpus.n; first = end) {
		while (end < gpus.n && by_role_and_host(&gpus.v[first], &gpus.v[end]) == 0)
			end++;
		if (first &&
		    strcmp(worker_role(&gpus.v[first - 1]), worker_role(&gpus.v[first])) != 0)
			index = 0;
		put_worker(w, &gpus.v[first], end - first, index++,
			   gpw_interval_s(r->window->span));
	}
	gpw_json_close(w);
	free(gpus.v);
}

static void put_figures(struct gpw_json_writer *w, const struct gpw_result *r,
			const struct gpw_patch *p)
{
	gpw_json_open_object(w, NULL);
	gpw_json_put_int(w, "power_metric_schema_version", 2);
	gpw_json_put_int(w, "power_valid", gpw_result_valid(r));
	gpw_each_figure (f, GPW_VIEW_METRICS) {
		double value = gpw_result_get(r, f->of, f->measure);
		/* PowerX rounds watts and joules to three decimals, and joules per token to six. */
		bool is_ratio = gpw_measure_is_energy(f->measure) && f->measure != GPW_ENERGY_J;

		if (!isnan(value) && is_in_schema(f))
			gpw_json_put_double(w, f->key, gpw_round(value, is_ratio ? 6 : 3));
	}
	/* Upstream's schema refuses these keys, so only those who ask get them. */
	if (r->options->expected_cpu_source)
		gpw_json_put_cpu_figures(w, r);
	if (p->has_workers && gpw_result_valid(r))
		put_workers(w, r);
}

static bool is_power_key_or_workers(const char *key, struct gpw_span value)
{
	return strcmp(key, "workers") == 0 || is_power_key(key, value);
}

static int edit(struct gpw_buffer *out, struct gpw_span old, const char *path, const void *splice,
		struct gpw_error *err)
{
	return gpw_json_splice(out, old, path, splice, err);
}

int gpw_aggregate_patch(const struct gpw_result *r, const struct gpw_patch *p,
			struct gpw_error *err)
{
	struct gpw_json_writer w = { 0 };

	put_figures(&w, r, p);
	if (p->has_audit && p->sidecar) {
		put_audit_summary(&w, r, p->sidecar);
	} else if (p->has_audit) {
		gpw_json_open_array(&w, "power_invalid_reasons");
		gpw_json_put_string(&w, NULL, "validation_artifact_unavailable");
	}

	cJSON *members = gpw_json_finish(&w);
	struct gpw_splice splice = { members,
				     p->has_workers ? is_power_key_or_workers : is_power_key };
	int rc = members ? gpw_edit_file(r->options->aggregate, edit, &splice, err)
			 : gpw_fail_memory(err);

	cJSON_Delete(members);
	return rc;
}

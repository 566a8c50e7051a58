/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The keys that the sidecars of PowerX's packages have besides the usual ones, and their order. */
#include "discover/conventions.h"
#include "io/path.h"
#include "powerx/dcgm.h"
#include "powerx/native.h"
#include "write/cpu_side.h"
#include "write/result_json.h"

static void put_names(struct gpw_json_writer *w, const char *key, const struct gpw_names *names)
{
	gpw_json_open_array(w, key);
	gpw_each (name, &names->list)
		gpw_json_put_string(w, NULL, name->text);
	gpw_json_close(w);
}

static void put_member(struct gpw_json_writer *w, const char *key, const cJSON *object,
		       const char *from)
{
	if (gpw_json_get(object, from))
		gpw_json_put_copy(w, key, gpw_json_get(object, from));
	else
		gpw_json_put_null(w, key);
}

static void put_node(struct gpw_json_writer *w, const struct gpw_node *node)
{
	static const char *const digests[GPW_NODE_FILE_COUNT] = {
		"manifest_sha256",
		"telemetry_sha256",
		"identity_sha256",
		"identity_end_sha256",
	};

	gpw_json_open_object(w, NULL);
	gpw_json_each (member, node->manifest)
		gpw_json_put_copy(w, member->string, member);
	gpw_json_open_object(w, "physical_gpu_ids");
	for (size_t i = 0; i < node->uuids.n; i++)
		gpw_json_put_string(w, gpw_names_text(&node->indices, i), node->uuids.v[i]);
	gpw_json_close(w);
	for (size_t i = 0; i < GPW_NODE_FILE_COUNT; i++)
		gpw_json_put_string(w, digests[i], node->sha256[i]);
	gpw_json_close(w);
}

static void put_native(struct gpw_json_writer *w, const struct gpw_result *r)
{
	const struct gpw_native *native = r->package->native;
	const char *digest = NULL;

	gpw_each (file, &r->window->used)
		if (file->use == GPW_AS_BENCHMARK_RESULT)
			digest = file->sha256;
	gpw_json_put_string(w, "telemetry_kind", "native_multinode_smi");
	gpw_json_put_string(w, "benchmark_result_sha256", digest);
	gpw_json_open_array(w, "nodes");
	gpw_each (node, &native->nodes)
		if (!node->fault)
			put_node(w, node);
	gpw_json_close(w);
	gpw_json_open_array(w, "node_errors");
	gpw_each (node, &native->nodes)
		if (node->fault) {
			gpw_json_open_object(w, NULL);
			gpw_json_put_string(w, "node", gpw_path_name(node->folder));
			gpw_json_put_string(w, "type", node->fault_type);
			gpw_json_put_string(w, "detail", node->fault);
			gpw_json_close(w);
		}
	gpw_json_close(w);
	gpw_json_open_object(w, "producer");
	gpw_json_put_string(w, "name", GPW_NATIVE_COLLECTOR);
	put_names(w, "revisions", &native->revisions);
	gpw_json_put_string(w, "producer_git_commit", r->package->producer_commit);
	gpw_json_close(w);
}

static void put_selected_window(struct gpw_json_writer *w, const struct gpw_result *r)
{
	static const struct gpw_label keys[] = {
		{ "result_path", "result_path" }, { "benchmark_type", "benchmark_type" },
		{ "concurrency", "concurrency" }, { "start_time_unix", GPW_START_KEY },
		{ "end_time_unix", GPW_END_KEY }, { "duration", "duration" },
	};

	if (!r->package_window) {
		gpw_json_put_null(w, "selected_window");
		return;
	}
	gpw_json_open_object(w, "selected_window");
	gpw_json_put_string(w, "window_file", r->package_window->name);
	for (size_t i = 0; i < GPW_COUNT(keys); i++)
		put_member(w, keys[i].key, r->package_window->json, keys[i].value);
	gpw_json_put_bool(w, "power_valid", r->package_window_valid);
	gpw_json_put_metrics(w, r, r->package_window_valid);
	gpw_json_close(w);
}

/* PowerX has a line for each reason, but for those of the benchmark's own window and counts. */
static void put_failures(struct gpw_json_writer *w, const struct gpw_result *r)
{
	struct gpw_pool pool = { 0 };

	gpw_json_open_array(w, "failures");
	gpw_each (f, &r->findings.list) {
		bool is_of_benchmark = (gpw_findings_have(&r->window->findings, f->code) &&
					strcmp(f->code, "invalid_benchmark_result") != 0) ||
				       strcmp(f->code, "benchmark_duration_mismatch") == 0;

		if (f->severity != GPW_ERROR || is_of_benchmark)
			continue;
		if (strcmp(f->code, "package_recompute_invalid") != 0)
			gpw_json_put_string(w, NULL,
					    gpw_pool_printf(&pool, "%s: %s", f->code, f->message));
		else
			gpw_each (failure, &r->package->dcgm->failures.list)
				gpw_json_put_string(w, NULL, failure->text);
	}
	gpw_json_close(w);
	w->failed |= pool.failed;
	gpw_pool_free(&pool);
}

static void put_dcgm(struct gpw_json_writer *w, const struct gpw_result *r)
{
	const struct gpw_package *p = r->package;

	put_failures(w, r);
	put_selected_window(w, r);
	gpw_json_put_bool(w, "package_integrity_valid", p->dcgm->intact);
	gpw_json_open_array(w, "window_validations");
	gpw_json_each (validation, p->dcgm->validations)
		gpw_json_put_copy(w, NULL, validation);
	gpw_json_close(w);
	gpw_json_open_object(w, "producer");
	gpw_json_put_string(w, "producer_git_commit", p->producer_commit);
	gpw_json_put_string(w, "expected_producer_git_commit", r->package->producer_pin);
	gpw_json_put_string(w, "exporter_image_sha256", p->exporter_sha256);
	put_member(w, "stored_publication_valid", p->dcgm->manifest, "publication_valid");
	if (p->dcgm->usable)
		gpw_json_put_bool(w, "recomputed_publication_valid", !p->dcgm->failures.list.n);
	else
		gpw_json_put_null(w, "recomputed_publication_valid");
	gpw_json_close(w);
}

/* Moves the members that `keys` names to the front, in that order. */
static void lead_with(cJSON *object, const char *const *keys, size_t count)
{
	while (count--) {
		cJSON *member = cJSON_DetachItemFromObjectCaseSensitive(object, keys[count]);

		if (member)
			cJSON_InsertItemInArray(object, 0, member);
	}
}

void gpw_json_put_package(struct gpw_json_writer *w, const struct gpw_result *r)
{
	/* clang-format off */
	static const char *const native_keys[] = {
		"schema_version", "telemetry_kind", "power_valid", "reasons", "benchmark_result",
		"benchmark_result_sha256", "benchmark_window", "expected_gpu_count", "nodes",
		"node_errors", "observed_gpu_count", "per_gpu_role", "per_gpu_sample_counts",
		"boundary_degenerate_rows", "per_gpu_max_sample_gap_s", "producer",
		"integration_method", "power_percentile_method", "metrics",
	};
	static const char *const dcgm_keys[] = {
		"schema_version", "power_valid", "reasons", "failures", "telemetry_source",
		"benchmark_result", "benchmark_window", "selected_window", "package_integrity_valid",
		"window_validations", "integration_method", "power_percentile_method", "producer",
		"expected_gpu_count", "observed_gpu_count", "per_gpu_role",
		"per_gpu_max_sample_gap_s", "per_gpu_energy_j", "metrics", "cpu",
	};
	/* clang-format on */

	if (r->package->kind == GPW_NATIVE) {
		put_native(w, r);
		lead_with(w->root, native_keys, GPW_COUNT(native_keys));
	} else {
		put_dcgm(w, r);
		gpw_json_put_cpu_side(w, r);
		lead_with(w->root, dcgm_keys, GPW_COUNT(dcgm_keys));
	}
}

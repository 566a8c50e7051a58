/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One node of a native package. Each step returns 1 to go on, 0 if it abandoned the node, or -1. */
#include <inttypes.h>
#include <stdio.h>

#include "device/identity.h"
#include "device/role.h"
#include "discover/conventions.h"
#include "powerx/native.h"

struct visit {
	struct gpw_node *node;
	struct gpw_package *package;
	struct gpw_store *store;
	struct gpw_identity at_start, at_end;
	struct gpw_error *err;
};

static int abandon(struct gpw_node *node, struct gpw_site site, const char *fault)
{
	node->fault = gpw_pool_copy(&node->findings.pool, fault);
	if (!node->fault_type)
		node->fault_type = "ValueError";
	gpw_findings_add(&node->findings, GPW_CODE_native_node_invalid, site,
			 "%s cannot be used: %s", gpw_path_name(node->folder), fault);
	return 0;
}

static int reject_key(struct gpw_node *node, const char *key, const char *fault)
{
	return abandon(node, gpw_json_site(node->paths[GPW_NODE_MANIFEST], node->manifest, key),
		       fault);
}

/* After a failed call. fault may be NULL, for the call's own words. */
static int reject_file(struct visit *v, const char *fault)
{
	const struct gpw_error *err = v->err;

	if (!gpw_failure_is_verdict(err))
		return -1;
	if (err->status == GPW_E_MISSING)
		v->node->fault_type = "FileNotFoundError";
	return abandon(v->node, (struct gpw_site){ .source = err->source, .line = err->line },
		       fault && err->status != GPW_E_MISSING ? fault : err->text);
}

static const char *bad_manifest_key(const struct gpw_node *node)
{
	const cJSON *m = node->manifest;
	int64_t rank = gpw_json_count_at(m, "rank");
	char folder[32];

	snprintf(folder, sizeof folder, "node-%" PRId64, rank);
	if (gpw_json_count_at(m, "schema_version") != 1)
		return "schema_version";
	if (!gpw_json_is_at(m, "collector", GPW_NATIVE_COLLECTOR))
		return "collector";
	if (rank < 0 || strcmp(folder, gpw_path_name(node->folder)) != 0)
		return "rank";
	return node->role && gpw_json_is_at(m, "role", gpw_role_name(node->role)) ? NULL : "role";
}

static const char *bad_identity_key(const cJSON *m)
{
	if (!gpw_json_string_at(m, "node"))
		return "node";
	if (!cJSON_IsString(gpw_json_get(m, "job_id")))
		return "job_id";
	if (!cJSON_IsString(gpw_json_get(m, "collector_revision")))
		return "collector_revision";
	return gpw_json_count_at(m, "expected_num_nodes") > 0 ? NULL : "expected_num_nodes";
}

static int read_manifest(struct visit *v)
{
	struct gpw_node *node = v->node;
	const char *key;

	if (gpw_package_read(v->package, node->paths[GPW_NODE_MANIFEST], GPW_JSON_WHOLE,
			     &node->manifest, v->err) < 0)
		return -1;
	node->role = gpw_role_named(gpw_span_of(gpw_json_string_at(node->manifest, "role")));
	if ((key = bad_manifest_key(node)))
		return reject_key(node, key, "invalid_native_manifest");
	if ((key = bad_identity_key(node->manifest)))
		return reject_key(node, key, "invalid_native_run_identity");
	node->known = true;
	return 1;
}

static int read_selection(struct visit *v)
{
	struct gpw_node *node = v->node;
	const cJSON *list = gpw_json_get(node->manifest, "selected_gpu_indices");
	size_t count = 0;

	gpw_json_each (item, list) {
		int64_t index;
		char text[24];

		count++;
		if (!gpw_json_integer(item, &index) || index < 0)
			continue;
		snprintf(text, sizeof text, "%" PRId64, index);
		if (!gpw_names_intern(&node->indices, gpw_span_of(text)))
			return gpw_fail_memory(v->err);
	}
	if (!cJSON_IsArray(list) || !count || count != node->indices.list.n)
		return reject_key(node, "selected_gpu_indices", "invalid_native_gpu_selection");
	return 1;
}

static int read_identity(struct visit *v, struct gpw_identity *identity, const char *path)
{
	struct gpw_site site = { .source = path };
	struct gpw_names uuids = { 0 };
	bool stored = true;

	if (gpw_identity_load(identity, gpw_package_file(v->package, path), v->err) < 0)
		return reject_file(v, "device_identity_missing");
	gpw_each (d, &identity->devices)
		if (!d->uuid || !gpw_span_is_digits(gpw_span_of(d->gpu)))
			return abandon(v->node, site, "invalid_device_identity");
	gpw_each (d, &identity->devices)
		stored &= gpw_names_intern(&uuids, gpw_span_of(d->uuid)) != NULL;

	bool repeats = identity->repeats || uuids.list.n < identity->devices.n;

	gpw_names_free(&uuids);
	if (!stored || !gpw_append(&v->package->metadata_files, path))
		return gpw_fail_memory(v->err);
	return repeats ? abandon(v->node, site, "duplicate_device_identity") : 1;
}

static int read_identities(struct visit *v)
{
	struct gpw_node *node = v->node;
	struct gpw_pool *pool = &v->package->pool;
	bool is_amd = gpw_json_is_at(node->manifest, "vendor", "amd");

	if (!is_amd && !gpw_json_is_at(node->manifest, "vendor", "nvidia"))
		return reject_key(node, "vendor", "unsupported_native_vendor");
	node->paths[GPW_NODE_IDENTITY] =
		gpw_path_join(pool, node->folder,
			      is_amd ? GPW_LOG_STEM "_devices.json" : GPW_LOG_STEM "_identity.csv");
	node->paths[GPW_NODE_IDENTITY_END] = gpw_path_join(
		pool, node->folder,
		is_amd ? GPW_LOG_STEM "_devices_end.json" : GPW_LOG_STEM "_identity_end.csv");

	int rc = read_identity(v, &v->at_start, node->paths[GPW_NODE_IDENTITY]);

	return rc > 0 ? read_identity(v, &v->at_end, node->paths[GPW_NODE_IDENTITY_END]) : rc;
}

static int claim_gpu(struct visit *v, const char *index)
{
	struct gpw_node *node = v->node;
	struct gpw_names *claimed = &v->package->native->claimed;
	const struct gpw_identity_device *was = gpw_identity_find(&v->at_start, gpw_span_of(index));
	const struct gpw_identity_device *is = gpw_identity_find(&v->at_end, gpw_span_of(index));
	size_t known = claimed->list.n;

	if (!was)
		return abandon(node, (struct gpw_site){ .source = node->paths[GPW_NODE_IDENTITY] },
			       "device_identity_missing");

	const char *uuid = gpw_names_intern(claimed, gpw_span_of(was->uuid));

	if (!uuid || !gpw_append(&node->uuids, uuid))
		return gpw_fail_memory(v->err);
	if (!is || strcmp(is->uuid, uuid) != 0)
		gpw_findings_add(&node->findings, GPW_CODE_native_device_identity_changed,
				 (struct gpw_site){ .gpu = uuid,
						    .source = node->paths[GPW_NODE_IDENTITY_END] },
				 "index %s was %s at the start, and %s at the end", index, uuid,
				 is ? is->uuid : "absent");
	if (claimed->list.n == known)
		gpw_findings_add(
			&node->findings, GPW_CODE_native_duplicate_physical_gpu,
			(struct gpw_site){ .gpu = uuid, .source = node->paths[GPW_NODE_IDENTITY] },
			"an earlier node has GPU %s too", uuid);
	return 1;
}

static int claim_gpus(struct visit *v)
{
	int rc = 1;

	for (size_t i = 0; rc > 0 && i < v->node->indices.list.n; i++)
		rc = claim_gpu(v, gpw_names_text(&v->node->indices, i));
	if (rc > 0)
		v->package->gpus[v->node->role] += (int64_t)v->node->uuids.n;
	return rc;
}

static void name_device(struct visit *v, struct gpw_device *d)
{
	size_t selected = gpw_names_find(&v->node->indices, gpw_span_of(d->gpu));

	if (selected != GPW_NO_NAME) {
		d->package_id = v->node->uuids.v[selected];
		d->role = v->node->role;
	} else if (d->has_valid_row && !gpw_identity_find(&v->at_start, gpw_span_of(d->gpu))) {
		gpw_findings_add(&v->node->findings, GPW_CODE_native_unknown_device_index,
				 gpw_site_of(&v->store->sources, NULL, &d->first_row),
				 "the node's identity has no GPU '%s'", d->gpu);
	}
}

static int read_log(struct visit *v)
{
	struct gpw_node *node = v->node;
	struct gpw_store *store = v->store;
	const char *path = gpw_path_join(&v->package->pool, node->folder, GPW_LOG_FILE);
	struct gpw_stored_log *log = gpw_push(&store->logs);
	size_t first = store->devices.n;

	if (!log)
		return gpw_fail_memory(v->err);
	log->request = (struct gpw_log_request){
		.file = gpw_package_file(v->package, path),
		.host = gpw_json_string_at(node->manifest, "node"),
		.zone = "UTC",
		.zone_source = node->paths[GPW_NODE_MANIFEST],
	};
	node->paths[GPW_NODE_LOG] = path;
	log->only = &node->indices;

	int rc = gpw_store_ingest(store, store->logs.n - 1, v->err);
	const char *const *columns = log->info.columns;

	gpw_findings_merge(&store->findings, &log->info.findings);
	for (size_t i = first; i < store->devices.n; i++)
		name_device(v, &store->devices.v[i]);
	if (rc < 0)
		return reject_file(v, v->err->status == GPW_E_FORMAT
					      ? "native_telemetry_columns_missing"
					      : NULL);
	if (!columns[GPW_FIELD_TIME] || !columns[GPW_FIELD_POWER] || !columns[GPW_FIELD_GPU])
		return abandon(node, (struct gpw_site){ .source = path, .line = 1 },
			       "native_telemetry_columns_missing");
	return 1;
}

/* With --gpus active no count is expected, so nothing else would miss a GPU that has no rows. */
static int check_presence(struct visit *v)
{
	gpw_each (uuid, &v->node->uuids) {
		bool missed = v->store->selection.active;

		for (size_t i = v->store->devices.n; missed && i-- > 0;)
			missed = v->store->devices.v[i].package_id != *uuid;
		if (missed)
			gpw_findings_add(
				&v->node->findings, GPW_CODE_device_absent_from_window,
				(struct gpw_site){ .gpu = *uuid,
						   .source = v->node->paths[GPW_NODE_LOG] },
				"the manifest selects GPU %s, and the log has no row of it", *uuid);
	}
	return 1;
}

static int digest_files(struct visit *v)
{
	for (size_t i = 0; i < GPW_NODE_FILE_COUNT; i++)
		if (gpw_file_sha256(v->node->sha256[i],
				    gpw_package_file(v->package, v->node->paths[i]), v->err) < 0)
			return reject_file(v, NULL);
	return 1;
}

int gpw_node_load(struct gpw_node *node, struct gpw_package *p, struct gpw_store *store,
		  struct gpw_error *err)
{
	static int (*const steps[])(struct visit *) = {
		read_manifest, read_selection, read_identities, claim_gpus,
		read_log,      check_presence, digest_files,
	};
	struct visit v = { .node = node, .package = p, .store = store, .err = err };
	int rc = 1;

	for (size_t i = 0; rc > 0 && i < GPW_COUNT(steps); i++)
		rc = steps[i](&v);
	gpw_identity_free(&v.at_start);
	gpw_identity_free(&v.at_end);
	if (gpw_findings_failed(&node->findings))
		return gpw_fail_memory(err);
	return rc < 0 ? -1 : 0;
}

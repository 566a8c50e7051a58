/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Loads a native package's nodes, and checks that they are of one run and cover its window. */
#include "powerx/native.h"

#include <inttypes.h>

#include "discover/conventions.h"
#include "io/file.h"

static int find_nodes(struct gpw_package *p, struct gpw_error *err)
{
	struct gpw_strings entries = { 0 };
	int rc = gpw_package_list(p, p->folder, &entries, err);

	gpw_each (entry, &entries) {
		const char *manifest =
			gpw_file_find(&p->pool, gpw_package_file(p, *entry), GPW_MANIFEST_FILE);
		struct gpw_node node = { .folder = *entry, .paths[GPW_NODE_MANIFEST] = manifest };

		if (gpw_native_is_node(*entry) && manifest && !gpw_append(&p->native->nodes, node))
			rc = gpw_fail_memory(err);
	}
	free(entries.v);
	return rc;
}

static void check_request(struct gpw_package *p)
{
	struct gpw_site site = { .source = p->folder };
	int64_t gpus[GPW_ROLE_COUNT];
	bool told = gpw_package_expects(p, gpus);

	if (gpus[GPW_AGGREGATE] && (gpus[GPW_PREFILL] || gpus[GPW_DECODE]))
		gpw_findings_add(&p->findings, GPW_CODE_native_mixed_aggregate_role_topology, site,
				 "aggregate GPUs are expected beside prefill or decode ones");
	if (!p->native->nodes.n)
		gpw_findings_add(&p->findings, GPW_CODE_native_manifests_missing, site,
				 "there is no node-*/manifest.json here");
	site.hint = "give --prefill-gpus and --decode-gpus, or --aggregate-gpus";
	if (told && (gpus[GPW_PREFILL] < 0 || gpus[GPW_DECODE] < 0 || gpus[GPW_AGGREGATE] < 0 ||
		     !(gpus[GPW_PREFILL] + gpus[GPW_DECODE] + gpus[GPW_AGGREGATE])))
		gpw_findings_add(&p->findings, GPW_CODE_invalid_expected_gpu_count, site,
				 "the numbers of GPUs in the roles are negative, or all 0");
}

static struct gpw_site site_of(const struct gpw_node *node, const char *key)
{
	return gpw_json_site(node->paths[GPW_NODE_MANIFEST], node->manifest, key);
}

/* A rank is in its folder's name, so ranks that are all below the count are 0 to n-1. */
static void check_topology(struct gpw_native *native)
{
	struct gpw_names hosts = { 0 };
	int64_t count = (int64_t)native->nodes.n;

	gpw_each (node, &native->nodes) {
		const char *host = gpw_json_string_at(node->manifest, "node");
		int64_t expected = gpw_json_count_at(node->manifest, "expected_num_nodes");
		int64_t rank = gpw_json_count_at(node->manifest, "rank");
		size_t known = hosts.list.n;

		native->findings.failed |=
			node->known && !gpw_names_intern(&hosts, gpw_span_of(host));
		if (!node->known)
			gpw_findings_add(&native->findings, GPW_CODE_native_node_topology_mismatch,
					 site_of(node, "rank"),
					 "this node has no place among the ranks");
		else if (expected != count || rank >= count)
			gpw_findings_add(&native->findings, GPW_CODE_native_node_topology_mismatch,
					 site_of(node, "expected_num_nodes"),
					 "this is rank %" PRId64 " of %" PRId64
					 " nodes, and the package has %" PRId64,
					 rank, expected, count);
		else if (hosts.list.n == known)
			gpw_findings_add(&native->findings, GPW_CODE_native_node_topology_mismatch,
					 site_of(node, "node"), "two nodes are named %s", host);
	}
	gpw_names_free(&hosts);
}

static void check_same(struct gpw_native *native, const char *key)
{
	const char *first = NULL;

	gpw_each (node, &native->nodes) {
		if (!node->known)
			continue;
		first = first ? first : gpw_json_string_at(node->manifest, key);
		if (!first || !gpw_json_is_at(node->manifest, key, first))
			gpw_findings_add(&native->findings, GPW_CODE_native_run_identity_mismatch,
					 site_of(node, key),
					 "%s is empty, or not that of the first node", key);
	}
}

static void check_together(struct gpw_package *p)
{
	struct gpw_native *native = p->native;
	int64_t gpus[GPW_ROLE_COUNT];

	check_topology(native);
	check_same(native, "job_id");
	check_same(native, "collector_revision");
	if (gpw_package_expects(p, gpus))
		gpw_package_compare_roles(p, gpus, GPW_CODE_native_role_gpu_count_mismatch,
					  &native->findings);
	gpw_each (node, &native->nodes) {
		const char *revision = gpw_json_string_at(node->manifest, "collector_revision");

		if (revision && !gpw_names_intern(&native->revisions, gpw_span_of(revision)))
			native->findings.failed = true;
	}
	if (native->revisions.list.n == 1)
		p->producer_commit = gpw_names_text(&native->revisions, 0);
}

int gpw_native_load(struct gpw_package *p, struct gpw_store *store, struct gpw_error *err)
{
	p->native = calloc(1, sizeof *p->native);
	if (!p->native)
		return gpw_fail_memory(err);
	if (find_nodes(p, err) < 0)
		return -1;
	check_request(p);
	gpw_each (node, &p->native->nodes)
		if (gpw_node_load(node, p, store, err) < 0)
			return -1;
	check_together(p);
	return gpw_findings_failed(&p->native->findings) ? gpw_fail_memory(err)
							 : gpw_store_finish(store, err);
}

static bool collected_over(const cJSON *manifest, const struct gpw_window *w)
{
	struct gpw_interval span = { 0 };

	return gpw_json_instant(gpw_json_get(manifest, "collection_start_unix"), &span.start_ns) &&
	       gpw_json_instant(gpw_json_get(manifest, "collection_end_unix"), &span.end_ns) &&
	       span.start_ns < span.end_ns &&
	       (!w->placed || (span.start_ns <= w->span.start_ns && span.end_ns >= w->span.end_ns));
}

static void judge_collection(struct gpw_result *r, const struct gpw_node *node)
{
	const cJSON *m = node->manifest;
	const char *host = gpw_json_string_at(m, "node");

	if (!gpw_json_is_at(m, "lifecycle", "complete") ||
	    gpw_json_count_at(m, "collector_exit_code"))
		gpw_findings_add(&r->findings, GPW_CODE_native_collector_incomplete,
				 site_of(node, "lifecycle"), "the collector on %s did not end well",
				 host);
	if (!gpw_json_is_at(m, "clock_source", "utc_ntp") ||
	    !cJSON_IsTrue(gpw_json_get(m, "clock_synchronized")))
		gpw_findings_add(&r->findings, GPW_CODE_native_clock_not_synchronized,
				 site_of(node, "clock_synchronized"),
				 "the clock of %s was not known to follow NTP", host);
	if (!collected_over(m, r->window))
		gpw_findings_add(&r->findings, GPW_CODE_native_collection_window_mismatch,
				 site_of(node, "collection_start_unix"),
				 "the collection on %s does not span the window", host);
}

void gpw_native_judge(struct gpw_result *r)
{
	gpw_findings_merge(&r->findings, &r->package->findings);
	gpw_each (node, &r->package->native->nodes) {
		if (node->known)
			judge_collection(r, node);
		gpw_findings_merge(&r->findings, &node->findings);
	}
	gpw_findings_merge(&r->findings, &r->package->native->findings);
}

void gpw_native_free(struct gpw_native *native)
{
	if (!native)
		return;
	gpw_each (node, &native->nodes) {
		cJSON_Delete(node->manifest);
		gpw_names_free(&node->indices);
		free(node->uuids.v);
		gpw_findings_free(&node->findings);
	}
	free(native->nodes.v);
	gpw_names_free(&native->claimed);
	gpw_names_free(&native->revisions);
	gpw_findings_free(&native->findings);
	free(native);
}

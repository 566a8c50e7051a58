/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A DCGM package's manifest: what it expects, and whether its evidence is what the files give. */
#include <math.h>

#include "base/limits.h"
#include "base/number.h"
#include "io/file.h"
#include "powerx/dcgm.h"

/* The producer subtracts its times as doubles, which are this coarse. */
#define TIME_SLACK_S 1e-6

static void fail_key(struct gpw_package *p, const char *code, const char *key)
{
	gpw_dcgm_fail(p, gpw_json_site(p->dcgm->manifest_path, p->dcgm->manifest, key), code, key);
}

static void require(struct gpw_package *p, const char *key, bool holds)
{
	if (!holds)
		fail_key(p, "manifest_field_invalid", key);
}

static void check_stored_reasons(struct gpw_package *p)
{
	static const struct {
		const char *code;
		bool only_if_required;
	} fatal[] = {
		{ "exporter_exited", false },
		{ "collector_exception", false },
		{ "collector_interrupted", false },
		{ "collector_join_timeout", false },
		{ "benchmark_child_reap_timeout", false },
		{ "exporter_startup_timeout", true },
		{ "exporter_launch_failed", true },
		{ "endpoint_resolution_failed", true },
	};
	const cJSON *m = p->dcgm->manifest;
	const cJSON *reasons = gpw_json_get(m, "reason_codes");
	struct gpw_site site = gpw_json_site(p->dcgm->manifest_path, m, "reason_codes");

	site.hint = "see the collector's log for why it failed, and run it again";

	require(p, "reason_codes", cJSON_IsArray(reasons));
	gpw_json_each (reason, reasons)
		for (size_t i = 0; i < GPW_COUNT(fatal); i++)
			if (gpw_span_is(gpw_span_of(gpw_json_string(reason)), fatal[i].code) &&
			    (!fatal[i].only_if_required ||
			     cJSON_IsTrue(gpw_json_get(m, "required"))))
				gpw_dcgm_fail(p, site, fatal[i].code, "reason_codes");
}

static void check_fields(struct gpw_package *p)
{
	static const struct gpw_label constants[] = {
		{ "producer", "srt-slurm.dcgm-power" },
		{ "unit", "W" },
		{ "status", "complete" },
		{ "timestamp_source", "head_node_unix_clock" },
	};
	static const struct {
		const char *text, *time, *period, *count;
	} keys[] = {
		{ "source_metric", "started_at_unix", "sample_interval_seconds", "scrape_count" },
		{ "power_scope", "stopped_at_unix", "request_timeout_seconds", "sample_row_count" },
	};
	const cJSON *m = p->dcgm->manifest;

	require(p, "schema_version", gpw_json_count_at(m, "schema_version") == 1);
	for (size_t i = 0; i < GPW_COUNT(constants); i++)
		require(p, constants[i].key,
			gpw_json_is_at(m, constants[i].key, constants[i].value));
	for (size_t i = 0; i < GPW_COUNT(keys); i++) {
		require(p, keys[i].text, gpw_json_string_at(m, keys[i].text));
		require(p, keys[i].time, !isnan(gpw_json_number_at(m, keys[i].time)));
		require(p, keys[i].period, gpw_json_number_at(m, keys[i].period) > 0);
		require(p, keys[i].count, gpw_json_count_at(m, keys[i].count) >= 0);
	}
	require(p, "required", cJSON_IsBool(gpw_json_get(m, "required")));
	require(p, "dcgm_exporter",
		gpw_json_string_at(gpw_json_get(m, "dcgm_exporter"), "container_image_resolved"));
}

static enum gpw_role role_of(const cJSON *assignment)
{
	if (gpw_json_is_at(assignment, "worker_role", "agg"))
		return GPW_AGGREGATE;
	if (gpw_json_is_at(assignment, "worker_role", "prefill"))
		return GPW_PREFILL;
	return gpw_json_is_at(assignment, "worker_role", "decode") ? GPW_DECODE : GPW_NO_ROLE;
}

static bool is_device_entry(const cJSON *entry)
{
	const cJSON *assignments = gpw_json_get(entry, "assignments");

	gpw_json_each (a, assignments)
		if (!role_of(a) || gpw_json_count_at(a, "worker_index") < 0 ||
		    gpw_json_count_at(a, "worker_process") < 0 ||
		    (!gpw_json_is_null_at(a, "het_group") && gpw_json_count_at(a, "het_group") < 0))
			return false;
	return gpw_json_string_at(entry, "hostname") &&
	       gpw_json_count_at(entry, "gpu_index") >= 0 && cJSON_IsArray(assignments) &&
	       assignments->child;
}

const cJSON *gpw_dcgm_expect(struct gpw_package *p)
{
	const cJSON *devices = gpw_json_get(p->dcgm->manifest, "expected_devices");
	const cJSON *windows = gpw_json_get(p->dcgm->manifest, "expected_windows");

	if (!cJSON_IsArray(devices) || !cJSON_IsArray(windows))
		return p->dcgm->manifest;
	gpw_json_each (entry, devices)
		if (!is_device_entry(entry))
			return entry;
	gpw_json_each (entry, windows)
		if (!gpw_json_string_at(entry, "benchmark_type") ||
		    gpw_json_count_at(entry, "concurrency") < 0)
			return entry;
	return NULL;
}

struct hosts {
	struct gpw_names names;
	GPW_ARRAY(int64_t) het_groups; /* of each one's latest device */
};

static void check_host_group(struct gpw_package *p, struct hosts *hosts,
			     const struct gpw_dcgm_device *d, struct gpw_site site)
{
	size_t number = gpw_names_add(&hosts->names, gpw_span_of(d->host));

	if (number < hosts->het_groups.n) {
		if (hosts->het_groups.v[number] != d->het_group)
			gpw_dcgm_fail(p, site, "conflicting_het_groups", d->host);
		hosts->het_groups.v[number] = d->het_group;
	} else if (number == GPW_NO_NAME || !gpw_append(&hosts->het_groups, d->het_group)) {
		p->findings.failed = true;
	}
}

static void expect_device(struct gpw_package *p, struct hosts *hosts, const cJSON *entry)
{
	const cJSON *assignments = gpw_json_get(entry, "assignments");
	struct gpw_site site = { .source = p->dcgm->manifest_path, .line = gpw_json_line(entry) };
	struct gpw_dcgm_device *d =
		gpw_dcgm_device(p, gpw_span_of(gpw_json_string_at(entry, "hostname")),
				gpw_json_count_at(entry, "gpu_index"));

	if (!d)
		return;
	if (d->role) {
		gpw_dcgm_fail(p, site, "duplicate_expected_device", d->host);
		return;
	}
	d->role = role_of(assignments->child);
	d->het_group = gpw_json_count_at(assignments->child, "het_group");
	p->gpus[d->role]++;
	gpw_json_each (a, assignments) {
		if (role_of(a) != d->role)
			gpw_dcgm_fail(p, site, "conflicting_worker_roles", d->host);
		if (gpw_json_count_at(a, "het_group") != d->het_group)
			gpw_dcgm_fail(p, site, "conflicting_het_groups", d->host);
	}
	check_host_group(p, hosts, d, site);
}

int gpw_dcgm_check_manifest(struct gpw_package *p, struct gpw_error *err)
{
	const cJSON *devices = gpw_json_get(p->dcgm->manifest, "expected_devices");
	const cJSON *windows = gpw_json_get(p->dcgm->manifest, "expected_windows");
	struct hosts hosts = { 0 };

	if (cJSON_GetArraySize(devices) > GPW_MAX_DEVICES)
		return gpw_fail(err, GPW_E_LIMIT, p->dcgm->manifest_path, gpw_json_line(devices),
				"it expects more devices than the limit of 65,536; check that this "
				"is the right file");
	check_fields(p);
	check_stored_reasons(p);
	require(p, "expected_devices", devices->child);
	require(p, "expected_windows", windows->child);
	gpw_json_each (entry, devices)
		expect_device(p, &hosts, entry);
	gpw_names_free(&hosts.names);
	free(hosts.het_groups.v);
	gpw_json_each (entry, windows)
		for (const cJSON *later = entry->next; later; later = later->next)
			if (gpw_dcgm_same_window(entry, later))
				fail_key(p, "duplicate_expected_window", "expected_windows");
	return 0;
}

/* Older packages have no digest. */
int gpw_dcgm_check_digest(struct gpw_package *p, struct gpw_error *err)
{
	const char *key = "samples_sha256";
	const char *stored = gpw_json_string_at(p->dcgm->manifest, key);
	char hex[65];

	if (gpw_json_is_null_at(p->dcgm->manifest, key))
		return 0;
	if (!stored || strlen(stored) != sizeof hex - 1 ||
	    stored[strspn(stored, "0123456789abcdef")]) {
		fail_key(p, "manifest_field_invalid", key);
		return 0;
	}

	int rc = gpw_file_sha256(hex, gpw_package_file(p, p->dcgm->samples_path), err);

	if (rc < 0 && !gpw_failure_is_verdict(err))
		return -1;
	if (rc < 0 || strcmp(stored, hex) != 0)
		fail_key(p, "stored_evidence_mismatch", key);
	return 0;
}

static int by_host_and_index(const void *left, const void *right)
{
	const struct gpw_dcgm_device *a = left;
	const struct gpw_dcgm_device *b = right;
	int order = strcmp(a->host, b->host);

	return order ? order : gpw_natural_order(a->index, b->index);
}

static void put_observed(struct gpw_json_writer *w, const struct gpw_dcgm_device *d)
{
	int64_t index = 0;

	gpw_parse_int64(gpw_span_of(d->index), &index);
	gpw_json_open_object(w, NULL);
	gpw_json_put_string(w, "hostname", d->host);
	gpw_json_put_int(w, "gpu_index", index);
	gpw_json_open_array(w, "gpu_uuids");
	gpw_each (uuid, &d->uuids.list)
		gpw_json_put_string(w, NULL, uuid->text);
	gpw_json_close(w);
	gpw_json_put_seconds(w, "first_sample_time_unix", d->scrapes.v[0].t_ns);
	gpw_json_put_seconds(w, "last_sample_time_unix", d->scrapes.v[d->scrapes.n - 1].t_ns);
	gpw_json_close(w);
}

static cJSON *observed_devices(const struct gpw_dcgm *dcgm)
{
	GPW_ARRAY(struct gpw_dcgm_device) sorted = { 0 };
	struct gpw_json_writer w = { 0 };

	gpw_json_open_array(&w, NULL);
	gpw_each (d, &dcgm->devices)
		w.failed |= d->scrapes.n && !gpw_append(&sorted, *d);
	gpw_sort(&sorted, by_host_and_index);
	gpw_each (d, &sorted)
		put_observed(&w, d);
	free(sorted.v);
	return gpw_json_finish(&w);
}

static cJSON *artifact_errors(const struct gpw_dcgm *dcgm)
{
	struct gpw_json_writer w = { 0 };

	gpw_json_open_array(&w, NULL);
	/* The producer lists the files that nothing expects after the faulty ones. */
	for (int unexpected = 0; unexpected <= 1; unexpected++)
		gpw_each (window, &dcgm->windows) {
			if (!window->fault || gpw_span_ends_nocase(gpw_span_of(window->fault),
								   "_unexpected") != unexpected)
				continue;
			gpw_json_open_object(&w, NULL);
			gpw_json_put_string(&w, "path", window->name);
			gpw_json_open_array(&w, "reason_codes");
			gpw_json_put_string(&w, NULL, window->fault);
			gpw_json_close(&w);
			gpw_json_close(&w);
		}
	return gpw_json_finish(&w);
}

static void compare_stored(struct gpw_package *p, const char *key, const cJSON *recomputed)
{
	p->findings.failed |= !recomputed;
	if (!gpw_json_equal(gpw_json_get(p->dcgm->manifest, key), recomputed, TIME_SLACK_S))
		fail_key(p, "stored_evidence_mismatch", key);
}

static void check_clocks(struct gpw_package *p)
{
	const char *key = "clock_sync_failures";
	const cJSON *hosts = gpw_json_get(p->dcgm->manifest, key);
	struct gpw_buffer names = { 0 };
	bool is_list = !hosts || cJSON_IsArray(hosts);

	gpw_json_each (host, hosts) {
		const char *name = gpw_json_string(host);

		is_list = is_list && name && *name;
		if (is_list)
			gpw_buffer_printf(&names, "%s%s", names.n ? ", " : "", name);
	}
	require(p, key, is_list);
	if (is_list && names.n)
		gpw_dcgm_fail(p, gpw_json_site(p->dcgm->manifest_path, p->dcgm->manifest, key),
			      "clock_sync_unverified", names.p);
	p->findings.failed |= names.failed;
	gpw_buffer_free(&names);
}

void gpw_dcgm_check_evidence(struct gpw_package *p)
{
	const struct gpw_dcgm *dcgm = p->dcgm;

	cJSON *observed = observed_devices(dcgm);
	cJSON *errors = artifact_errors(dcgm);

	if (gpw_json_count_at(dcgm->manifest, "sample_row_count") != (int64_t)dcgm->rows)
		fail_key(p, "stored_evidence_mismatch", "sample_row_count");
	if (gpw_json_count_at(dcgm->manifest, "scrape_count") <= dcgm->last_scrape)
		fail_key(p, "stored_evidence_mismatch", "scrape_count");
	compare_stored(p, "observed_devices", observed);
	compare_stored(p, "window_validations", dcgm->validations);
	compare_stored(p, "artifact_errors", errors);
	check_clocks(p);
	cJSON_Delete(observed);
	cJSON_Delete(errors);
}

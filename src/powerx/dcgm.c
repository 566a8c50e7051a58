/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The verdict on a DCGM package, in the order of PowerX's reasons. */
#include "powerx/dcgm.h"

#include <inttypes.h>

#include "discover/conventions.h"
#include "io/file.h"
#include "powerx/cpu_side.h"

/* These failures are the run's own, and another copy of the package would have them too. */
static const char *remedy_for(const char *code)
{
	static const struct gpw_label remedies[] = {
		{ "clock_sync_unverified",
		  "have NTP synchronise those hosts' clocks, and run it again" },
		{ "sample_loss_exceeded", "the exporters missed over 5% of their scrapes; ease the "
					  "load on them, and run it again" },
		{ "sample_gap_exceeded", "an exporter did not answer for over 3 s; see the "
					 "collector's log, and run it again" },
		{ "measurement_window_not_bracketed",
		  "start the collector before the benchmark and stop it after, and run it again" },
		{ "measurement_window_incomplete",
		  "see why that benchmark did not complete, and run it again" },
	};

	for (size_t i = 0; i < GPW_COUNT(remedies); i++)
		if (strcmp(code, remedies[i].key) == 0)
			return remedies[i].value;
	return NULL;
}

void gpw_dcgm_fail(struct gpw_package *p, struct gpw_site site, const char *code,
		   const char *subject)
{
	struct gpw_buffer text = { 0 };

	gpw_buffer_printf(&text, "%s%s%s", code, subject ? ": " : "", subject ? subject : "");
	if (text.failed || !gpw_names_intern(&p->dcgm->failures, gpw_buffer_span(&text)))
		p->findings.failed = true;
	site.hint = site.hint ? site.hint : remedy_for(code);
	gpw_findings_add(&p->findings, GPW_CODE_package_recompute_invalid, site,
			 "the package fails its own checks, first with %s", gpw_buffer_text(&text));
	gpw_buffer_free(&text);
}

struct gpw_dcgm_device *gpw_dcgm_device(struct gpw_package *p, struct gpw_span host, int64_t index)
{
	struct gpw_dcgm *dcgm = p->dcgm;
	struct gpw_pool *pool = &p->pool;
	struct gpw_buffer key = { 0 };

	gpw_buffer_add(&key, (struct gpw_span){ (const char *)&index, sizeof index });
	gpw_buffer_add(&key, host);

	size_t number = key.failed || !gpw_reserve(&dcgm->devices, dcgm->devices.n + 1)
				? GPW_NO_NAME
				: gpw_names_add(&dcgm->device_keys, gpw_buffer_span(&key));

	gpw_buffer_free(&key);
	if (number == GPW_NO_NAME) {
		pool->failed = true;
		return NULL;
	}
	if (number == dcgm->devices.n)
		dcgm->devices.v[dcgm->devices.n++] = (struct gpw_dcgm_device){
			.host = gpw_pool_span(pool, host),
			.index = gpw_pool_printf(pool, "%" PRId64, index),
		};
	return &dcgm->devices.v[number];
}

/* False if the producer is not the one expected. */
static bool check_producer(struct gpw_package *p)
{
	const char *pin = p->producer_pin;
	struct gpw_site site =
		gpw_json_site(p->dcgm->manifest_path, p->dcgm->manifest, "producer_git_commit");

	p->producer_commit = gpw_json_string_at(p->dcgm->manifest, "producer_git_commit");
	p->exporter_sha256 = gpw_json_string_at(gpw_json_get(p->dcgm->manifest, "dcgm_exporter"),
						"container_image_sha256");
	if (!pin) {
		site.as_note = p->found;
		gpw_findings_add(&p->findings, GPW_CODE_producer_pin_missing, site,
				 "nothing says which commit should have made this package");
		return p->found;
	}
	if (gpw_json_is_at(p->dcgm->manifest, "producer_git_commit", pin))
		return true;
	gpw_findings_add(&p->findings, GPW_CODE_producer_commit_mismatch, site,
			 "the package was made by commit %s, not by %s",
			 p->producer_commit ? p->producer_commit : "(none)", pin);
	return false;
}

static bool check_verdict(struct gpw_package *p)
{
	const struct gpw_dcgm *dcgm = p->dcgm;
	const cJSON *stored = gpw_json_get(dcgm->manifest, "publication_valid");

	if (dcgm->failures.list.n ? cJSON_IsFalse(stored) : cJSON_IsTrue(stored))
		return true;
	gpw_findings_add(&p->findings, GPW_CODE_producer_verdict_mismatch,
			 gpw_json_site(dcgm->manifest_path, dcgm->manifest, "publication_valid"),
			 "publication_valid is not %s, as the package's files make it",
			 dcgm->failures.list.n ? "false" : "true");
	return false;
}

/* Slurm's heterogeneous groups are either not in use, or one for each role. */
static bool groups_fit_roles(const struct gpw_dcgm *dcgm)
{
	const struct gpw_dcgm_device *first[GPW_ROLE_COUNT] = { 0 };

	gpw_each (d, &dcgm->devices) {
		if (!d->role)
			continue;
		for (enum gpw_role role = GPW_PREFILL; role < GPW_ROLE_COUNT; role++) {
			const struct gpw_dcgm_device *other = first[role];

			if (other && (d->het_group >= 0 || other->het_group >= 0) &&
			    (d->het_group < 0 || other->het_group < 0 ||
			     (d->het_group == other->het_group) != (d->role == role)))
				return false;
		}
		if (!first[d->role])
			first[d->role] = d;
	}
	return true;
}

static void check_topology(struct gpw_package *p)
{
	struct gpw_site site =
		gpw_json_site(p->dcgm->manifest_path, p->dcgm->manifest, "expected_devices");
	int64_t gpus[GPW_ROLE_COUNT];

	if (gpw_package_expects(p, gpus))
		gpw_package_compare_roles(p, gpus, GPW_CODE_topology_env_mismatch, &p->findings);
	if (p->gpus[GPW_AGGREGATE] && (p->gpus[GPW_PREFILL] || p->gpus[GPW_DECODE]))
		gpw_findings_add(&p->findings, GPW_CODE_topology_env_mismatch, site,
				 "the package has aggregate GPUs beside prefill or decode ones");
	if (!groups_fit_roles(p->dcgm))
		gpw_findings_add(
			&p->findings, GPW_CODE_topology_env_mismatch, site,
			"het_group is neither null throughout, nor one group for each role");
}

static int read_manifest(struct gpw_package *p, struct gpw_error *err)
{
	struct gpw_dcgm *dcgm = p->dcgm;
	struct gpw_site site = { .source = dcgm->manifest_path };
	const char *hint = p->options->power_dir_is_default
				   ? "role counts or a producer's commit ask for a package: give "
				     "--power-dir, or name the logs to read in its place"
				   : NULL;

	if (gpw_package_read(p, dcgm->manifest_path, GPW_JSON_WHOLE, &dcgm->manifest, err) < 0)
		return -1;
	if (gpw_file_type(gpw_package_file(p, p->folder)) != GPW_PATH_FOLDER)
		gpw_findings_add(&p->findings, GPW_CODE_power_artifacts_missing,
				 (struct gpw_site){ .source = p->folder, .hint = hint },
				 "there is no such folder");
	else if (gpw_file_type(gpw_package_file(p, dcgm->manifest_path)) != GPW_PATH_FILE)
		gpw_findings_add(&p->findings, GPW_CODE_manifest_missing, site,
				 "there is no such file");
	else if (!dcgm->manifest)
		gpw_findings_add(&p->findings, GPW_CODE_manifest_malformed, site,
				 "this is not a JSON object");
	return 0;
}

static int recompute(struct gpw_package *p, struct gpw_store *store, struct gpw_error *err)
{
	struct gpw_dcgm *dcgm = p->dcgm;
	bool pinned = check_producer(p);
	const cJSON *bad = gpw_dcgm_expect(p);

	if (bad) {
		gpw_findings_add(&p->findings, GPW_CODE_manifest_malformed,
				 (struct gpw_site){ .source = dcgm->manifest_path,
						    .line = gpw_json_line(bad) },
				 "expected_devices or expected_windows cannot be read");
		return 0;
	}
	dcgm->usable = true;
	if (gpw_dcgm_check_manifest(p, err) < 0 || gpw_dcgm_read_windows(p, err) < 0 ||
	    gpw_dcgm_read_samples(p, store, err) < 0)
		return -1;
	gpw_dcgm_check_devices(p);
	if (gpw_dcgm_check_digest(p, err) < 0 || gpw_dcgm_validate_windows(p, err) < 0)
		return -1;
	gpw_dcgm_check_evidence(p);
	dcgm->intact = check_verdict(p) && pinned && dcgm->failures.list.n == dcgm->window_failures;
	check_topology(p);
	return 0;
}

int gpw_dcgm_load(struct gpw_package *p, struct gpw_store *store, struct gpw_error *err)
{
	struct gpw_dcgm *dcgm = p->dcgm = calloc(1, sizeof *dcgm);

	if (!dcgm)
		return gpw_fail_memory(err);
	dcgm->manifest_path = gpw_path_join(&p->pool, p->folder, GPW_MANIFEST_FILE);
	dcgm->samples_path = gpw_path_join(&p->pool, p->folder, GPW_DCGM_SAMPLES_FILE);
	dcgm->last_scrape = -1;
	/* What has gone wrong by now leaves open which package or window is meant. */
	if (gpw_findings_count(&p->findings, GPW_ERROR))
		return 0;
	if (read_manifest(p, err) < 0 || (dcgm->manifest && recompute(p, store, err) < 0) ||
	    gpw_cpu_side_load(p, err) < 0)
		return -1;
	return gpw_store_finish(store, err);
}

void gpw_dcgm_free(struct gpw_dcgm *dcgm)
{
	if (!dcgm)
		return;
	gpw_each (d, &dcgm->devices) {
		gpw_names_free(&d->uuids);
		free(d->scrapes.v);
	}
	gpw_each (window, &dcgm->windows)
		cJSON_Delete(window->json);
	free(dcgm->devices.v);
	free(dcgm->windows.v);
	gpw_names_free(&dcgm->device_keys);
	gpw_names_free(&dcgm->failures);
	cJSON_Delete(dcgm->manifest);
	cJSON_Delete(dcgm->validations);
	free(dcgm);
}

/* True if the package stands behind the joules of the result's window, whatever its siblings. */
static bool vouches_for_window(const struct gpw_result *r)
{
	return r->package->dcgm->intact && r->package_window && r->package_window->is_covered &&
	       !gpw_findings_have(&r->package->findings, "topology_env_mismatch");
}

int gpw_dcgm_judge(struct gpw_result *r, struct gpw_error *err)
{
	const struct gpw_package *p = r->package;
	/* The package's reasons go first, so the result's own are set aside and added again. */
	struct gpw_findings own = r->findings;
	int rc = 0;

	r->findings = (struct gpw_findings){ .failed = gpw_findings_failed(&own) };
	gpw_findings_merge(&r->findings, &p->findings);

	if (p->dcgm->usable && r->window->result.path && r->window->source == GPW_FROM_BENCHMARK)
		rc = gpw_dcgm_bind(r, err);
	r->package_window_valid = vouches_for_window(r) && !gpw_findings_count(&own, GPW_ERROR);
	/* A window of the user's own choosing is bound to none of the package's. */
	r->package_rejects_gpus = !gpw_result_valid(r) && !vouches_for_window(r);
	if (!r->options->expected_gpus.given && !r->options->gpus)
		r->expected_gpus.value =
			p->gpus[GPW_PREFILL] + p->gpus[GPW_DECODE] + p->gpus[GPW_AGGREGATE];

	/* PowerX gives a failed package no reasons from its samples. They still point to lines. */
	bool failed = !gpw_result_valid(r);

	gpw_each (f, &own.list) {
		if (failed && f->severity == GPW_ERROR &&
		    !gpw_findings_have(&r->window->findings, f->code) &&
		    strcmp(f->code, "benchmark_duration_mismatch") != 0)
			f->severity = GPW_WARNING;
		gpw_findings_copy(&r->findings, f);
	}
	gpw_findings_free(&own);
	gpw_cpu_side_judge(r);
	return rc;
}

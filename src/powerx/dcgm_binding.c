/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The benchmark result that is given must be a copy of one that the DCGM package measured. */
#include "discover/conventions.h"
#include "io/file.h"
#include "powerx/dcgm.h"

static const struct gpw_dcgm_window *window_of(const struct gpw_dcgm *dcgm, int64_t concurrency)
{
	const struct gpw_dcgm_window *found = NULL;
	size_t count = 0;

	gpw_each (window, &dcgm->windows)
		if (!window->fault && gpw_json_is_at(window->json, "status", "completed") &&
		    gpw_json_count_at(window->json, "concurrency") == concurrency)
			found = count++ ? NULL : window;
	return found;
}

/* 1: the same values. A result's lists may be too long for a tree, so the bytes are tried first. */
static int have_same_values(struct gpw_file a, struct gpw_file b, struct gpw_error *err)
{
	cJSON *values[2] = { 0 };
	int rc = gpw_file_same_bytes(a, b, err);

	if (rc != 0)
		return rc;
	if (gpw_file_load_json(&values[0], a, GPW_JSON_WHOLE, err) < 0 ||
	    gpw_file_load_json(&values[1], b, GPW_JSON_WHOLE, err) < 0)
		rc = -1;
	else
		rc = gpw_json_equal(values[0], values[1], 0);
	cJSON_Delete(values[0]);
	cJSON_Delete(values[1]);
	return rc;
}

static bool have_same_edges(const cJSON *a, const cJSON *b)
{
	return gpw_json_number_at(a, GPW_START_KEY) == gpw_json_number_at(b, GPW_START_KEY) &&
	       gpw_json_number_at(a, GPW_END_KEY) == gpw_json_number_at(b, GPW_END_KEY);
}

static int select_if_copy(struct gpw_result *r, const cJSON *bench,
			  const struct gpw_dcgm_window *window, struct gpw_error *err)
{
	struct gpw_site site = { .source = r->window->result.path };
	int same = have_same_values(r->window->result, gpw_package_file(r->package, window->result),
				    err);

	if (same < 0 && !gpw_failure_is_verdict(err))
		return -1;
	if (same < 0)
		gpw_findings_add(&r->findings, GPW_CODE_measurement_window_result_missing,
				 gpw_json_site(window->path, window->json, "result_path"),
				 "%s cannot be read", window->result);
	else if (!same)
		gpw_findings_add(&r->findings, GPW_CODE_result_content_mismatch, site,
				 "this differs from %s, which the package measured",
				 window->result);
	else if (!have_same_edges(bench, window->json))
		gpw_findings_add(&r->findings, GPW_CODE_measurement_window_result_mismatch, site,
				 "its start or end is not that of %s", window->path);
	else
		r->package_window = window;
	return 0;
}

static int select_window(struct gpw_result *r, const cJSON *bench, struct gpw_error *err)
{
	const struct gpw_dcgm_window *window =
		window_of(r->package->dcgm, gpw_json_count_at(bench, "max_concurrency"));

	if (window)
		return select_if_copy(r, bench, window, err);
	gpw_findings_add(&r->findings, GPW_CODE_window_for_result_missing,
			 gpw_json_site(r->window->result.path, bench, "max_concurrency"),
			 "the package has no completed window of this max_concurrency, or several");
	return 0;
}

int gpw_dcgm_bind(struct gpw_result *r, struct gpw_error *err)
{
	cJSON *bench;

	/* A result that gave no window has had its finding. One that did must be read again. */
	if (gpw_file_load_json(&bench, r->window->result, 0, err) < 0)
		return !r->window->placed && gpw_failure_is_verdict(err) ? 0 : -1;

	int rc = cJSON_IsObject(bench) ? select_window(r, bench, err) : 0;

	cJSON_Delete(bench);
	return rc;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "judge/result.h"

#include <math.h>

const char *const gpw_metric_keys[GPW_METRIC_COUNT] = {
	"avg_power_w",
	"p75_power_w",
	"p75_total_gpu_power_w",
	"p90_power_w",
	"p90_total_gpu_power_w",
	"avg_total_gpu_power_w",
	"total_gpu_energy_j",
	"joules_per_successful_query",
	"joules_per_input_token",
	"joules_per_output_token",
	"joules_per_total_token",
	"prefill_gpu_energy_j",
	"prefill_avg_power_w",
	"prefill_joules_per_input_token",
	"decode_gpu_energy_j",
	"decode_avg_power_w",
	"decode_joules_per_output_token",
};

bool gpw_result_valid(const struct gpw_result *result)
{
	return !gpw_findings_count(&result->findings, GPW_ERROR);
}

bool gpw_result_in_doubt(const struct gpw_result *result)
{
	gpw_each (f, &result->findings.list)
		if (f->severity == GPW_WARNING && gpw_code_doubts_total(f->code))
			return true;
	return false;
}

double gpw_result_get(const struct gpw_result *r, enum gpw_metric metric)
{
	return gpw_result_valid(r) ? r->metrics[metric] : NAN;
}

double gpw_result_metric(const struct gpw_result *result, const char *key)
{
	for (enum gpw_metric metric = 0; metric < GPW_METRIC_COUNT; metric++)
		if (strcmp(key, gpw_metric_keys[metric]) == 0)
			return gpw_result_get(result, metric);
	return NAN;
}

const struct gpw_finding *gpw_result_finding(const struct gpw_result *result, size_t index)
{
	return index < result->findings.list.n ? &result->findings.list.v[index] : NULL;
}

struct gpw_interval gpw_band_of(struct gpw_interval window, const struct gpw_options *options)
{
	int64_t margin_ns = llround(options->max_gap_s * 1e9);

	return (struct gpw_interval){ window.start_ns - margin_ns, window.end_ns + margin_ns };
}

size_t gpw_result_observed_gpus(const struct gpw_result *r)
{
	size_t observed = 0;

	gpw_each (gpu, &r->gpus)
		observed += gpu->curve.n && !gpu->left_out;
	return observed;
}

bool gpw_result_has_expected_gpus(const struct gpw_result *r)
{
	int64_t expected = r->expected_gpus.value;

	return expected > 0 && gpw_result_observed_gpus(r) == (size_t)expected;
}

void gpw_result_free(struct gpw_result *r)
{
	gpw_each (gpu, &r->gpus)
		free(gpu->curve.v);
	free(r->gpus.v);
	free(r->degenerate.v);
	gpw_findings_free(&r->findings);
	*r = (struct gpw_result){ 0 };
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Answers questions about a judged result: its verdict and its figures. */
#include "judge/result.h"

#include <math.h>

bool gpw_result_valid(const struct gpw_result *result)
{
	return !gpw_findings_count(&result->findings, GPW_ERROR);
}

bool gpw_result_in_doubt(const struct gpw_result *result)
{
	gpw_each (f, &result->findings.list)
		if (gpw_finding_is_doubt(f))
			return true;
	return false;
}

double gpw_result_measure(const struct gpw_result *r, enum gpw_scope of, enum gpw_measure measure)
{
	const struct gpw_total *total = &r->totals[of];
	const struct gpw_window *w = r->window;
	double devices = (double)total->devices;

	switch (total->devices ? measure : GPW_NO_MEASURE) {
	case GPW_ENERGY_J:
		return total->energy_j;
	case GPW_J_PER_QUERY:
		return total->energy_j / gpw_window_count(w, GPW_QUERIES);
	case GPW_J_PER_INPUT_TOKEN:
		return total->energy_j / gpw_window_count(w, GPW_INPUT_TOKENS);
	case GPW_J_PER_OUTPUT_TOKEN:
		return total->energy_j / gpw_window_count(w, GPW_OUTPUT_TOKENS);
	case GPW_J_PER_TOKEN:
		return total->energy_j / (gpw_window_count(w, GPW_INPUT_TOKENS) +
					  gpw_window_count(w, GPW_OUTPUT_TOKENS));
	case GPW_J_PER_WORK:
		return w->work > 0 ? total->energy_j / w->work : NAN;
	case GPW_WORK_PER_J:
		return w->work > 0 && total->energy_j > 0 ? w->work / total->energy_j : NAN;
	case GPW_MEAN_W:
		return total->energy_j / gpw_interval_s(w->span);
	case GPW_MEAN_EACH_W:
		return total->energy_j / gpw_interval_s(w->span) / devices;
	case GPW_P75_W:
		return total->p75_w;
	case GPW_P75_EACH_W:
		return total->p75_w / devices;
	case GPW_P90_W:
		return total->p90_w;
	case GPW_P90_EACH_W:
		return total->p90_w / devices;
	case GPW_NO_MEASURE:
		break;
	}
	return NAN;
}

double gpw_result_get(const struct gpw_result *r, enum gpw_scope of, enum gpw_measure measure)
{
	/* A fault in one kind voids no other. */
	bool is_of_other_kind = of >= GPW_OF_KIND && of != GPW_OF_KIND + r->kind;

	return gpw_result_valid(r) || is_of_other_kind ? gpw_result_measure(r, of, measure) : NAN;
}

double gpw_result_metric(const struct gpw_result *result, const char *key)
{
	const struct gpw_figure *figure = gpw_figure_named(key);

	return figure ? gpw_result_get(result, figure->of, figure->measure) : NAN;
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

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The rows of the table of figures. */
#include "judge/figures.h"

#include <string.h>

#define METRIC(place, scope, what) \
	.in[GPW_VIEW_METRICS] = { place, NULL }, .of = GPW_OF_##scope, .measure = GPW_##what
#define KIND_METRIC(place, kind, what) METRIC(place, KIND + GPW_KIND_##kind, what)
#define SUMMARY(place, heading, digits) \
	.in[GPW_VIEW_SUMMARY] = { place, heading }, .decimals = (digits)
#define PAGE(place, heading) .in[GPW_VIEW_PAGE] = { place, heading }
#define BENCHMARK(place, unit, inverse) \
	.in[GPW_VIEW_BENCHMARK] = { place, unit }, .inverse_unit = (inverse)

const struct gpw_figure gpw_figures[] = {
	{ "observed_gpu_count", "GPUs in the total.", .home = GPW_IN_RESULT, SUMMARY(1, "GPUs", 0),
	  PAGE(6, "GPUs") },
	{ "integration_duration_s", "Length of the window in seconds.", .home = GPW_IN_WINDOW },
	{ "completed", "Requests completed.", .home = GPW_IN_WINDOW },
	{ "total_input_tokens", "Input tokens.", .home = GPW_IN_WINDOW },
	{ "total_output_tokens", "Output tokens.", .home = GPW_IN_WINDOW },
	{ "total_gpu_energy_j", "Energy of all GPUs in joules.", METRIC(7, ALL, ENERGY_J),
	  SUMMARY(4, "Joules", 0), PAGE(8, "Energy, J") },
	{ "avg_total_gpu_power_w", "Mean power of all GPUs in watts.", METRIC(6, ALL, MEAN_W),
	  SUMMARY(3, "Watts", 0), BENCHMARK(5, "W", NULL) },
	{ "p75_total_gpu_power_w", "75th percentile of the power of all GPUs in watts.",
	  METRIC(3, ALL, P75_W) },
	{ "p90_total_gpu_power_w", "90th percentile of the power of all GPUs in watts.",
	  METRIC(5, ALL, P90_W) },
	{ "avg_power_w", "Mean power of one GPU in watts.", METRIC(1, ALL, MEAN_EACH_W),
	  PAGE(7, "W a GPU") },
	{ "p75_power_w", "75th percentile of the total power, for one GPU, in watts.",
	  METRIC(2, ALL, P75_EACH_W) },
	{ "p90_power_w", "90th percentile of the total power, for one GPU, in watts.",
	  METRIC(4, ALL, P90_EACH_W) },
	{ "joules_per_successful_query", "Joules for each request.", METRIC(8, ALL, J_PER_QUERY) },
	{ "joules_per_input_token", "Joules for each input token.",
	  METRIC(9, ALL, J_PER_INPUT_TOKEN) },
	{ "joules_per_output_token", "Joules for each output token.",
	  METRIC(10, ALL, J_PER_OUTPUT_TOKEN), SUMMARY(2, "J/output token", -4),
	  PAGE(1, "J per output token"), BENCHMARK(1, "J/output token", "output tokens/J") },
	{ "joules_per_total_token", "Joules for each token of either kind.",
	  METRIC(11, ALL, J_PER_TOKEN), BENCHMARK(2, "J/token", "tokens/J") },
	{ "output_tokens_per_s", "Output tokens a second.", .home = GPW_DERIVED,
	  .more_is_better = true, SUMMARY(5, "Output tokens/s", 1), PAGE(5, "Output tokens/s") },
	{ "sampling_j", "95% half-width of the energy from sampling, in joules.",
	  .home = GPW_IN_UNCERTAINTY, SUMMARY(10, "Sampling ±%", 2), PAGE(2, "Sampling error, %") },
	{ "timing_j", "Range of the energy that the stamps leave open, in joules.",
	  .home = GPW_IN_UNCERTAINTY, SUMMARY(11, "Timing %", 2), PAGE(3, "Timing error, %") },
	{ "sensor_gain_j", "Error of the energy from the sensors' stated gain, in joules.",
	  .home = GPW_IN_UNCERTAINTY, SUMMARY(12, "Gain ±%", 2), PAGE(4, "Gain error, %") },
	{ "prefill_gpu_energy_j", "Energy of the prefill GPUs in joules.",
	  METRIC(12, PREFILL, ENERGY_J), SUMMARY(6, "Prefill J", 0) },
	{ "prefill_avg_power_w", "Mean power of one prefill GPU in watts.",
	  METRIC(13, PREFILL, MEAN_EACH_W) },
	{ "prefill_joules_per_input_token", "Prefill joules for each input token.",
	  METRIC(14, PREFILL, J_PER_INPUT_TOKEN), SUMMARY(7, "Prefill J/input token", -4),
	  PAGE(9, "Prefill J per input token"),
	  BENCHMARK(3, "prefill J/input token", "prefill input tokens/J") },
	{ "decode_gpu_energy_j", "Energy of the decode GPUs in joules.",
	  METRIC(15, DECODE, ENERGY_J), SUMMARY(8, "Decode J", 0) },
	{ "decode_avg_power_w", "Mean power of one decode GPU in watts.",
	  METRIC(16, DECODE, MEAN_EACH_W) },
	{ "decode_joules_per_output_token", "Decode joules for each output token.",
	  METRIC(17, DECODE, J_PER_OUTPUT_TOKEN), SUMMARY(9, "Decode J/output token", -4),
	  PAGE(10, "Decode J per output token"),
	  BENCHMARK(4, "decode J/output token", "decode output tokens/J") },
	{ "total_meter_energy_j", "Energy of the wall meters in joules.",
	  KIND_METRIC(18, METER, ENERGY_J), SUMMARY(13, "Meter J", 0),
	  PAGE(11, "Meter energy, J") },
	{ "avg_total_meter_power_w", "Mean power of the wall meters in watts.",
	  KIND_METRIC(19, METER, MEAN_W) },
	{ "total_cpu_energy_j", "Energy of the CPUs in joules.", KIND_METRIC(20, CPU, ENERGY_J),
	  SUMMARY(14, "CPU J", 0), PAGE(12, "CPU energy, J") },
	{ "avg_total_cpu_power_w", "Mean power of the CPUs in watts.",
	  KIND_METRIC(21, CPU, MEAN_W) },
	{ "total_module_energy_j", "Energy of the modules in joules.",
	  KIND_METRIC(22, MODULE, ENERGY_J), SUMMARY(15, "Module J", 0),
	  PAGE(13, "Module energy, J") },
	{ "avg_total_module_power_w", "Mean power of the modules in watts.",
	  KIND_METRIC(23, MODULE, MEAN_W) },
	{ "work", "Work done, in work_unit.", .home = GPW_IN_RESULT, .is_of_work = true },
	{ "work_unit", .home = GPW_AS_TEXT, .path = "work_unit" },
	{ "joules_per_work", "Joules for each work_unit.", METRIC(24, ALL, J_PER_WORK),
	  .is_of_work = true, SUMMARY(16, "Energy/work", 0), PAGE(14, "Energy per work"),
	  BENCHMARK(6, "J/work", "work/J") },
	{ "work_per_joule", "Work for each joule, in work_unit.", METRIC(25, ALL, WORK_PER_J),
	  .is_of_work = true, .more_is_better = true, SUMMARY(17, "Work/energy", 0),
	  PAGE(15, "Work per energy") },
	{ "log", .home = GPW_AS_TEXT, .path = "telemetry_source" },
	{ "peak_power_w", "Highest reading of any one GPU in watts.", .home = GPW_HIGHEST_OF_GPUS,
	  .path = "max_power_w" },
	{ "mean_gfx_clock_mhz", "Mean clock of the GPUs in MHz.", .home = GPW_MEAN_OF_GPUS,
	  .path = "mean_gfx_clock_mhz" },
	{ "peak_temp_c", "Highest temperature of any one GPU in degrees Celsius.",
	  .home = GPW_HIGHEST_OF_GPUS, .path = "peak_temp_c" },
	{ 0 },
};

const struct gpw_figure *gpw_figure_named(const char *key)
{
	for (const struct gpw_figure *f = gpw_figures; f->key; f++)
		if (strcmp(f->key, key) == 0)
			return f;
	return NULL;
}

const struct gpw_figure *gpw_figure_at(enum gpw_view view, unsigned place)
{
	for (const struct gpw_figure *f = gpw_figures; f->key; f++)
		if (f->in[view].place == place)
			return f;
	return NULL;
}

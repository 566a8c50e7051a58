/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes a result as JSON: PowerX's keys in their order, then gpw's own. */
#include "write/result_json.h"

#include <math.h>

#include "base/number.h"
#include "device/role.h"
#include "discover/conventions.h"
#include "judge/counter.h"
#include "judge/error_bars.h"
#include "powerx/package.h"
#include "write/result_curve.h"

void gpw_json_put_reasons(struct gpw_json_writer *w, const char *key,
			  const struct gpw_findings *findings)
{
	const char *reasons[GPW_CODE_COUNT];
	size_t count = gpw_findings_reasons(findings, reasons);

	gpw_json_open_array(w, key);
	for (size_t i = 0; i < count; i++)
		gpw_json_put_string(w, NULL, reasons[i]);
	gpw_json_close(w);
}

static void put_int_or_null(struct gpw_json_writer *w, const char *key, bool known, int64_t value)
{
	if (known)
		gpw_json_put_int(w, key, value);
	else
		gpw_json_put_null(w, key);
}

static void put_window(struct gpw_json_writer *w, const struct gpw_window *window)
{
	if (!window->placed) {
		gpw_json_put_null(w, "benchmark_window");
		return;
	}
	gpw_json_open_object(w, "benchmark_window");
	gpw_json_put_seconds(w, "start_time_unix", window->span.start_ns);
	gpw_json_put_seconds(w, "end_time_unix", window->span.end_ns);
	gpw_json_put_double(w, "reported_duration_s", window->reported_duration_s);
	gpw_json_put_seconds(w, "integration_duration_s",
			     window->span.end_ns - window->span.start_ns);
	for (size_t i = 0; i < GPW_WORK_COUNT; i++)
		put_int_or_null(w, gpw_work_keys[i],
				!isnan(gpw_window_count(window, (enum gpw_work)i)),
				window->counts[i]);
	gpw_json_close(w);
}

static void put_gpus(struct gpw_json_writer *w, const struct gpw_result *r)
{
	const struct gpw_gpus *gpus = &r->gpus;

	gpw_json_put_count(w, "observed_gpu_count", gpus->n);
	gpw_json_open_array(w, "observed_gpu_ids");
	gpw_each (gpu, gpus)
		gpw_json_put_string(w, NULL, gpu->id);
	gpw_json_close(w);

	gpw_json_open_object(w, "per_gpu_sample_counts");
	gpw_each (gpu, gpus)
		gpw_json_put_count(w, gpu->id, gpu->curve.n);
	gpw_json_close(w);

	gpw_json_open_object(w, "per_gpu_max_sample_gap_s");
	gpw_each (gpu, gpus)
		if (gpu->bracketed && !r->package_rejects_gpus)
			gpw_json_put_double(w, gpu->id, gpu->max_gap_s);
	gpw_json_close(w);

	gpw_json_open_object(w, "per_gpu_energy_j");
	gpw_each (gpu, gpus)
		if (isfinite(gpu->energy_j) && !r->package_rejects_gpus)
			gpw_json_put_double(w, gpu->id, gpu->energy_j);
	gpw_json_close(w);

	gpw_json_open_object(w, "device_issues");
	gpw_each (gpu, gpus)
		if (gpu->issue != GPW_CODE_COUNT) {
			gpw_json_open_array(w, gpu->id);
			gpw_json_put_string(w, NULL, gpw_code_name(gpu->issue));
			gpw_json_close(w);
		}
	gpw_json_close(w);
}

static bool is_unmatched(const struct gpw_snapshot_gpu *gpu)
{
	return isnan(gpu->end_j - gpu->start_j);
}

static bool is_integrated(const struct gpw_snapshot_gpu *gpu)
{
	return gpu->device && !is_unmatched(gpu);
}

static bool fell(const struct gpw_snapshot_gpu *gpu)
{
	return gpu->end_j < gpu->start_j;
}

static void put_ids(struct gpw_json_writer *w, const char *key, const struct gpw_snapshots *s,
		    bool (*belongs)(const struct gpw_snapshot_gpu *))
{
	gpw_json_open_array(w, key);
	gpw_each (gpu, &s->gpus)
		if (belongs(gpu))
			gpw_json_put_string(w, NULL, gpu->id);
	gpw_json_close(w);
}

static void put_comparison(struct gpw_json_writer *w, const struct gpw_snapshots *s)
{
	gpw_json_put_double(w, "accumulator_delta_j", s->delta_j);
	gpw_json_put_double(w, "integrated_stream_j", s->stream_j);
	gpw_json_put_double(w, "relative_error", s->relative_error);
	gpw_json_put_bool(w, "within_tolerance", s->within_tolerance);
	gpw_json_put_double(w, "tolerance", GPW_COUNTER_TOLERANCE);
	gpw_json_open_object(w, "per_gpu_delta_j");
	gpw_each (gpu, &s->gpus)
		if (!is_unmatched(gpu))
			gpw_json_put_double(w, gpu->id, gpu->end_j - gpu->start_j);
	gpw_json_close(w);
	put_ids(w, "integrated_gpu_ids", s, is_integrated);
	put_ids(w, "unmatched_gpus", s, is_unmatched);
	put_ids(w, "negative_delta_gpus", s, fell);
	gpw_json_put_double(w, "stream_span_s", s->span_s);
}

static void put_snapshots(struct gpw_json_writer *w, const struct gpw_snapshots *s)
{
	if (!s->present) {
		gpw_json_put_null(w, "accumulator_check");
		return;
	}
	gpw_json_open_object(w, "accumulator_check");
	gpw_json_put_bool(w, "available", !s->trouble);
	if (s->trouble)
		gpw_json_put_string(w, "reason", s->trouble);
	else
		put_comparison(w, s);
	gpw_json_close(w);
}

/* PowerX's six decimals are kept for its own figures, while they leave four digits. */
static double rounded(const struct gpw_result *r, const struct gpw_figure *f, double value)
{
	bool is_powerxs = !f->is_of_work && !isnan(gpw_window_count(r->window, GPW_OUTPUT_TOKENS));

	return is_powerxs && value >= 1e-3 ? gpw_round(value, 6) : gpw_round_figure(value);
}

void gpw_json_put_metrics(struct gpw_json_writer *w, const struct gpw_result *r, bool valid)
{
	gpw_json_open_object(w, "metrics");
	gpw_each_figure (f, GPW_VIEW_METRICS) {
		double value = (valid ? gpw_result_measure : gpw_result_get)(r, f->of, f->measure);

		if (!isnan(value) && (valid || f->of >= GPW_OF_KIND))
			gpw_json_put_double(w, f->key, rounded(r, f, value));
	}
	gpw_json_close(w);
}

static void put_roles(struct gpw_json_writer *w, const struct gpw_result *r)
{
	bool is_dcgm = r->package && r->package->kind == GPW_DCGM;

	gpw_json_open_object(w, "per_gpu_role");
	gpw_each (gpu, &r->gpus)
		gpw_json_put_string(
			w, gpu->id,
			is_dcgm && gpu->role == GPW_AGGREGATE ? "agg" : gpw_role_name(gpu->role));
	gpw_json_close(w);
}

static void put_sources(struct gpw_json_writer *w, const struct gpw_result *r)
{
	const char *log = r->store->logs.n ? r->store->logs.v[0].info.source : NULL;
	const char *result = r->window->result.path;
	struct gpw_pool pool = { 0 };

	if (r->options->aggregate && r->window->result_dir)
		result = gpw_path_join(&pool, r->window->result_dir, GPW_PROFILE_WINDOW_FILE);
	gpw_json_put_string(w, "telemetry_source",
			    r->package && r->package->kind == GPW_DCGM ? r->package->folder : log);
	gpw_json_put_string(w, "benchmark_result", result);
	w->failed |= pool.failed;
	gpw_pool_free(&pool);
}

static void put_powerx_keys(struct gpw_json_writer *w, const struct gpw_result *r)
{
	static const char *const methods[] = {
		[GPW_TRAPEZOID] = "per_device_trapezoidal_with_linear_boundary_interpolation",
		[GPW_MEAN] = "per_device_mean_of_positive_samples_inside_window",
		[GPW_COUNTER] = "per_device_energy_counter_with_linear_boundary_interpolation",
	};
	const struct gpw_count *expected = &r->expected_gpus;

	gpw_json_put_int(w, "schema_version", 1);
	gpw_json_put_bool(w, "power_valid", gpw_result_valid(r));
	gpw_json_put_reasons(w, "reasons", &r->findings);
	put_sources(w, r);
	put_window(w, r->window);
	gpw_json_put_string(w, "integration_method", methods[r->options->method]);
	gpw_json_put_string(w, "power_percentile_method",
			    "time_weighted_synchronized_total_piecewise_linear");
	put_int_or_null(w, "expected_gpu_count", expected->given, expected->value);
	put_gpus(w, r);
	gpw_json_open_object(w, "boundary_degenerate_rows");
	gpw_each (d, &r->degenerate)
		gpw_json_put_count(w, d->id, d->rows);
	gpw_json_close(w);
	put_snapshots(w, r->snapshots);
	gpw_json_put_metrics(w, r, gpw_result_valid(r));
	if (r->internal_error) {
		gpw_json_open_object(w, "internal_error");
		gpw_json_put_string(w, "type",
				    r->internal_error->status == GPW_E_LIMIT ? "LimitExceeded"
									     : "Failure");
		gpw_json_put_string(w, "message", r->findings.list.v[0].message);
		gpw_json_close(w);
	}
}

void gpw_json_put_findings(struct gpw_json_writer *w, const struct gpw_findings *findings)
{
	gpw_json_open_array(w, "findings");
	gpw_each (f, &findings->list) {
		gpw_json_open_object(w, NULL);
		gpw_json_put_string(w, "code", f->code);
		gpw_json_put_string(w, "severity", gpw_severity_name(f->severity));
		gpw_json_put_string(w, "gpu", f->gpu);
		gpw_json_put_string(w, "source", f->source);
		put_int_or_null(w, "line", f->line > 0, (int64_t)f->line);
		gpw_json_put_count(w, "count", f->count);
		gpw_json_put_double(w, "joules_at_stake", gpw_round(f->joules_at_stake, 3));
		gpw_json_put_string(w, "message", f->message);
		gpw_json_put_string(w, "hint", f->hint);
		gpw_json_close(w);
	}
	gpw_json_close(w);
}

static bool was_used(const struct gpw_window *window, const char *path)
{
	gpw_each (used, &window->used)
		if (strcmp(used->file.path, path) == 0)
			return true;
	return false;
}

static void put_passed_over(struct gpw_json_writer *w, const struct gpw_result *r)
{
	gpw_json_open_array(w, "passed_over");
	gpw_each (file, &r->inputs->folder.passed_over) {
		if (was_used(r->window, file->path))
			continue;
		gpw_json_open_object(w, NULL);
		gpw_json_put_string(w, "source", file->path);
		gpw_json_put_string(w, "reason", file->reason);
		gpw_json_close(w);
	}
	gpw_json_close(w);
}

static void put_rules(struct gpw_json_writer *w, const struct gpw_result *r)
{
	static const char *const methods[] = { "trapezoid", "mean", "counter" };
	const struct gpw_options *o = r->options;

	gpw_json_open_object(w, "rules");
	gpw_json_put_double(w, "max_gap_s", o->max_gap_s);
	gpw_json_put_double(w, "max_missing_pct", o->max_missing_pct);
	gpw_json_put_double(w, "max_power_w", gpw_max_power_w(o, r->kind));
	gpw_json_put_string(w, "method", methods[o->method]);
	gpw_json_put_double(w, "sensor_lag_s", o->sensor_lag_s);
	gpw_json_put_string(w, "gpus", o->gpus);
	gpw_json_open_array(w, "accepted");
	gpw_each (code, &o->accepted)
		gpw_json_put_string(w, NULL, *code);
	gpw_json_close(w);
	if (o->host_offsets.n) {
		gpw_json_open_array(w, "host_offsets");
		gpw_each (pair, &o->host_offsets)
			gpw_json_put_string(w, NULL, *pair);
		gpw_json_close(w);
	}
	gpw_json_close(w);
}

static void put_error_bars(struct gpw_json_writer *w, const struct gpw_result *r)
{
	double terms_j[GPW_ERROR_TERMS];

	w->failed |= !gpw_error_bars(r, terms_j);
	gpw_json_open_object(w, "uncertainty");
	for (size_t i = 0; i < GPW_ERROR_TERMS; i++)
		gpw_json_put_double(w, gpw_error_keys[i], gpw_round(terms_j[i], 6));
	gpw_json_close(w);
}

static void put_health(struct gpw_json_writer *w, const struct gpw_gpu *gpu)
{
	const struct gpw_health *h = &gpu->health;
	const struct {
		const char *key;
		double value;
	} figures[] = {
		{ "period_s", h->period_s },
		{ "min_power_w", h->min_w },
		{ "max_power_w", h->max_w },
		{ "mean_gfx_pct", h->mean_gfx_pct },
		{ "peak_vram_used_mb", h->peak_vram_mb },
		{ "mean_gfx_clock_mhz", h->mean_clock_mhz },
		{ "peak_temp_c", h->peak_temp_c },
		{ "power_cap_w", h->cap_w },
		{ "at_cap_s", h->at_cap_s },
	};

	gpw_json_open_object(w, gpu->id);
	gpw_json_put_count(w, "rows_in_window", h->rows);
	for (size_t i = 0; i < GPW_COUNT(figures); i++)
		gpw_json_put_double(w, figures[i].key, gpw_round(figures[i].value, 3));
	gpw_json_put_bool(w, "idle", gpu->idle);
	gpw_json_put_string(w, "host", *gpu->device->host ? gpu->device->host : NULL);
	gpw_json_put_string(w, "uuid", gpu->device->uuid);
	gpw_json_close(w);
}

static void print(struct gpw_buffer *out, const struct gpw_result *r, enum gpw_json_style style)
{
	struct gpw_json_writer w = { 0 };

	gpw_json_open_object(&w, NULL);
	put_powerx_keys(&w, r);
	if (r->package || r->inputs->roles.path)
		put_roles(&w, r);
	if (r->package)
		gpw_json_put_package(&w, r);
	gpw_json_put_findings(&w, &r->findings);
	gpw_json_put_bool(&w, "in_doubt", gpw_result_in_doubt(r));
	put_passed_over(&w, r);
	gpw_json_put_string(&w, "device_kind", gpw_kinds[r->kind].name);
	gpw_json_put_string(&w, "window_source", gpw_window_source_name(r->window->source));
	gpw_json_put_double(&w, "work", r->window->work > 0 ? r->window->work : NAN);
	gpw_json_put_string(&w, "work_unit", gpw_window_work_unit(r->window, r->options));
	put_rules(&w, r);
	gpw_json_put_inputs(&w, r);
	gpw_json_open_object(&w, "tool");
	gpw_json_put_string(&w, "name", "gpw");
	gpw_json_put_string(&w, "version", gpw_version());
	gpw_json_close(&w);
	put_error_bars(&w, r);
	gpw_json_put_string(&w, "run", r->window->run);
	gpw_json_put_string(&w, "window_name", r->window->name);
	gpw_json_open_object(&w, "labels");
	gpw_each (label, &r->window->labels)
		gpw_json_put_string(&w, label->key, label->value);
	gpw_json_close(&w);
	gpw_json_open_object(&w, "per_gpu_health");
	gpw_each (gpu, &r->gpus)
		put_health(&w, gpu);
	gpw_json_close(&w);
	if (r->options->curve)
		gpw_json_put_curve(&w, r);

	gpw_json_finish_to(out, &w, style);
}

void gpw_put_result_json(struct gpw_buffer *out, const struct gpw_result *r,
			 enum gpw_json_style style)
{
	print(out, r, style);
	gpw_buffer_putc(out, '\n');
}

char *gpw_result_json(const struct gpw_result *result)
{
	struct gpw_buffer text = { 0 };

	print(&text, result, GPW_JSON_ONE_LINE);
	return gpw_buffer_take(&text);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The one analysis, step by step, in the order in which PowerX raises its reasons. */
#include "judge/judge.h"

#include <inttypes.h>
#include <math.h>

#include "base/thread.h"
#include "energy/percentile.h"
#include "judge/error_bars.h"

static void check_duration(struct gpw_result *r)
{
	const struct gpw_window *w = r->window;
	double span_s = gpw_interval_s(w->span);
	bool own_window = w->source == GPW_FROM_BENCHMARK;
	struct gpw_site site = { .source = w->result.path };

	if (!own_window)
		site.hint = "its counts belong to its own window: give that window, or --window "
			    "active, or leave out --bench-result";
	if (gpw_durations_differ(w->reported_duration_s, span_s))
		gpw_findings_add(
			&r->findings, GPW_CODE_benchmark_duration_mismatch, site,
			"the benchmark says that it ran for %g s, and the window is %g s long",
			w->reported_duration_s, span_s);
}

static bool measure_gpu(void *context, size_t i)
{
	const struct gpw_result *r = context;
	struct gpw_gpu *gpu = &r->gpus.v[i];

	gpw_health_measure(gpu);
	return gpw_readings_to_series(&gpu->band, r->window->span, &gpu->curve);
}

static bool gather_gpus(struct gpw_result *r)
{
	struct gpw_interval window = r->window->span;
	size_t rows = 0;

	gpw_each (d, &r->store->devices) {
		struct gpw_gpu gpu = {
			.id = d->id,
			.host = d->host,
			.clock_offset_s = gpw_seconds(d->clock_offset_ns),
			.role = d->role,
			.kind = d->kind,
			.band = gpw_readings_within(&d->rows, gpw_band_of(window, r->options)),
			.inside = gpw_readings_within(&d->rows, window),
			.issue = GPW_CODE_COUNT,
			.max_gap_s = NAN,
			.energy_j = NAN,
			.device = d,
		};

		if (!gpw_device_counts(d) || d->kind != r->kind)
			continue;
		if (!gpw_append(&r->gpus, gpu))
			return false;
		rows += gpu.band.n;
	}
	if (!gpw_share_jobs(measure_gpu, r, r->gpus.n, rows))
		return false;
	gpw_mark_idle(&r->gpus);
	return true;
}

static void choose_active(struct gpw_result *r)
{
	struct gpw_buffer chosen = { 0 };
	struct gpw_site site = { .source = r->store->logs.v[0].info.source };
	size_t idle = 0;

	gpw_each (gpu, &r->gpus) {
		gpu->left_out = gpu->idle;
		idle += gpu->idle;
		site.joules += gpu->idle ? gpw_series_energy_j(&gpu->curve, r->window->span) : 0;
	}

	size_t active = gpw_put_active_gpus(&chosen, &r->gpus);

	r->findings.failed |= chosen.failed;
	if (active)
		gpw_findings_add(&r->findings, GPW_CODE_gpus_inferred, site,
				 "the readings show %zu GPU%s at work (%s) and %zu idle, left out",
				 active, gpw_plural(active), gpw_buffer_text(&chosen), idle);
	gpw_buffer_free(&chosen);
}

/* An MI250's second die may read 0 W where others have no reading. */
static void leave_out_zeros(struct gpw_result *r)
{
	int64_t others = 0;

	gpw_each (gpu, &r->gpus)
		others += gpu->curve.n && !gpu->left_out && !gpw_reads_only_zeros(gpu->device);
	gpw_each (gpu, &r->gpus)
		if (others && others == r->expected_gpus.value && !gpu->left_out &&
		    gpw_reads_only_zeros(gpu->device)) {
			gpu->left_out = true;
			gpw_findings_add(
				&r->findings, GPW_CODE_device_without_power,
				gpw_site_of(&r->store->sources, gpu->id, &gpu->device->first_row),
				"device %s only ever reads 0 W, and is not counted: the others "
				"make up --expected-num-gpus",
				gpu->id);
		}
}

static void keep_observed(struct gpw_gpus *gpus)
{
	size_t kept = 0;

	gpw_each (gpu, gpus) {
		if (gpu->curve.n && !gpu->left_out)
			gpus->v[kept++] = *gpu;
		else
			free(gpu->curve.v);
	}
	gpus->n = kept;
}

static bool has_samples(const struct gpw_result *r)
{
	gpw_each (gpu, &r->gpus)
		if (gpu->curve.n)
			return true;
	return false;
}

struct percentiles {
	struct gpw_series power;
	struct gpw_total *total;
};

static bool take_percentile(void *context, size_t i)
{
	const struct percentiles *p = context;

	return gpw_series_percentile(&p->power, i ? 0.9 : 0.75,
				     i ? &p->total->p90_w : &p->total->p75_w);
}

/* Of the summed curve, since the GPUs' own percentiles need not fall at one moment. */
static bool take_percentiles(struct gpw_result *r)
{
	struct percentiles p = { .total = &r->totals[GPW_OF_ALL] };
	bool done = gpw_gpus_total(&r->gpus, r->window->span, &p.power) &&
		    gpw_share_jobs(take_percentile, &p, 2, p.power.n);

	free(p.power.v);
	return done;
}

static void check_roles(struct gpw_result *r)
{
	gpw_each (gpu, &r->gpus) {
		struct gpw_site site = gpw_site_of(&r->store->sources, gpu->id, gpu->band.v);

		site.joules = gpu->energy_j;
		if (!gpu->role)
			gpw_findings_add(&r->findings, GPW_CODE_gpu_without_role, site,
					 "%s gives GPU %s no role", r->inputs->roles.path, gpu->id);
	}
}

static void add_to_total(struct gpw_total *total, const struct gpw_gpu *gpu)
{
	*total =
		(struct gpw_total){ total->devices + 1, total->energy_j + gpu->energy_j, NAN, NAN };
}

static bool take_totals(struct gpw_result *r)
{
	gpw_each (gpu, &r->gpus) {
		add_to_total(&r->totals[GPW_OF_ALL], gpu);
		add_to_total(&r->totals[GPW_OF_KIND + r->kind], gpu);
		if (gpu->role == GPW_PREFILL || gpu->role == GPW_DECODE)
			add_to_total(&r->totals[gpu->role == GPW_PREFILL ? GPW_OF_PREFILL
									 : GPW_OF_DECODE],
				     gpu);
	}
	if (!take_percentiles(r))
		return false;
	if (!isfinite(gpw_result_measure(r, GPW_OF_ALL, GPW_MEAN_W) + r->totals[GPW_OF_ALL].p90_w))
		gpw_findings_add(&r->findings, GPW_CODE_non_finite_power_metric,
				 (struct gpw_site){ 0 },
				 "the readings add up to more than a number can hold");
	return true;
}

static bool judge_telemetry(struct gpw_result *r)
{
	if (!gather_gpus(r))
		return false;
	/* Before the rows are judged, so that a GPU which is left out cannot void the run. */
	if (r->store->selection.active && gpw_judges_main_kind(r))
		choose_active(r);
	leave_out_zeros(r);
	gpw_judge_rows(r);
	if (has_samples(r))
		gpw_judge_presence(r);
	else
		gpw_judge_no_samples(r);
	/* GPUs without a sample have been reported by now. What follows needs a curve. */
	keep_observed(&r->gpus);
	gpw_each (gpu, &r->gpus)
		gpw_judge_coverage(r, gpu);
	gpw_judge_counters(r);
	if (r->inputs->roles.path && gpw_judges_main_kind(r))
		check_roles(r);
	gpw_audit_run(&(struct gpw_audit){
		.window = r->window->span,
		.gpus = &r->gpus,
		.sources = &r->store->sources,
		.gpus_asked_for = r->options->gpus || gpw_result_has_expected_gpus(r),
		.findings = &r->findings,
	});
	gpw_judge_load(r);
	return !gpw_result_valid(r) || (take_totals(r) && gpw_advise_counter(r));
}

static bool judge_run(struct gpw_result *r)
{
	const struct gpw_count *expected = &r->expected_gpus;

	if (expected->given && expected->value <= 0)
		gpw_findings_add(&r->findings, GPW_CODE_invalid_expected_gpu_count,
				 (struct gpw_site){ 0 }, "--expected-num-gpus is %" PRId64,
				 expected->value);
	gpw_findings_merge(&r->findings, &r->store->findings);
	/* A package that yields no log says why. */
	if (gpw_findings_count(&r->store->findings, GPW_ERROR) || !r->store->logs.n)
		return true;
	if (r->window->placed)
		return judge_telemetry(r);
	if (gpw_result_valid(r))
		gpw_judge_no_samples(r);
	return true;
}

void gpw_judge_window(struct gpw_result *r)
{

	if (r->window->placed)
		check_duration(r);
	gpw_findings_merge(&r->findings, &r->window->findings);
	if (r->window->doubt)
		gpw_findings_add(
			&r->findings, GPW_CODE_inferred_window_in_doubt,
			(struct gpw_site){ .source = gpw_names_text(&r->store->sources, 0) }, "%s",
			r->window->doubt);
}

static const struct gpw_finding *first_objection(const struct gpw_findings *findings)
{
	gpw_each (f, &findings->list)
		if (f->severity == GPW_ERROR || gpw_finding_is_doubt(f))
			return f;
	return NULL;
}

/*
 * Another kind goes through the same steps, as a result of its own. Only its total comes back, or
 * else one warning with the cause, so that its faults neither void nor doubt the main total.
 */
static void judge_other_kind(struct gpw_result *r, enum gpw_kind kind)
{
	struct gpw_result other = { .options = r->options,
				    .inputs = r->inputs,
				    .store = r->store,
				    .window = r->window,
				    .kind = kind };

	if (kind == GPW_KIND_METER)
		gpw_findings_merge(&other.findings, &r->store->meter_findings);
	if (gpw_result_valid(&other) && !judge_telemetry(&other))
		other.findings.failed = true;
	gpw_findings_accept(&other.findings, &r->options->accepted);

	const struct gpw_finding *cause = first_objection(&other.findings);

	if (cause)
		gpw_findings_add(&r->findings, GPW_CODE_total_withheld,
				 (struct gpw_site){ .gpu = gpw_kinds[kind].name,
						    .source = cause->source,
						    .line = cause->line,
						    .hint = cause->hint },
				 "there is no total of the %ss, for %s: %s", gpw_kinds[kind].noun,
				 cause->code, cause->message);
	else
		r->totals[GPW_OF_KIND + kind] = other.totals[GPW_OF_KIND + kind];
	r->findings.failed |= gpw_findings_failed(&other.findings);
	gpw_result_free(&other);
}

/* A window in true seconds that the log covers shows what the log's own column left open. */
static void confirm_time_unit(struct gpw_result *r)
{
	const char *code = gpw_code_name(GPW_CODE_time_unit_assumed);

	if (r->window->source == GPW_FROM_BENCHMARK || r->window->source == GPW_FROM_TRACE)
		gpw_findings_accept(&r->findings, &(struct gpw_strings){ &code, 1, 0 });
}

void gpw_judge_logs(struct gpw_result *r)
{
	bool has_window = r->window->placed && gpw_result_valid(r);

	if ((r->window->placed || r->window->from_telemetry) && !judge_run(r))
		r->findings.failed = true;
	confirm_time_unit(r);
	for (enum gpw_kind kind = 0; has_window && kind < GPW_KIND_COUNT; kind++)
		if (kind != r->kind && r->store->has_kind[kind])
			judge_other_kind(r, kind);
	gpw_findings_merge(&r->findings, &r->snapshots->findings);
}

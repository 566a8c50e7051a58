/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One run: its verdict and figures, then what they rest on. */
#include <math.h>

#include "html/parts.h"
#include "write/work.h"

#define MOST_LABELS 40

static const char *tone_of(const struct gpw_entry *e)
{
	if (!e->valid)
		return "bad";
	if (e->doubt)
		return "doubt";
	return strcmp(gpw_entry_verdict(e), "valid") == 0 ? "good" : "warn";
}

void gpw_html_put_verdict(struct gpw_buffer *out, const struct gpw_entry *e)
{
	gpw_html(out, "<span class=\"badge %s\">%s</span>", tone_of(e), gpw_entry_verdict(e));
}

void gpw_html_put_labels(struct gpw_buffer *out, const struct gpw_entry *e)
{
	const cJSON *labels = gpw_json_get(e->json, "labels");
	size_t count = 0;

	gpw_html(out, "<ul class=labels><li><span>run</span> %s</li>", e->name);
	gpw_json_each (label, labels)
		if (label->string && gpw_json_scalar(label) && count++ < MOST_LABELS)
			gpw_html(out, "<li><span>%s</span> %s</li>", label->string,
				 gpw_json_scalar(label));
	if (count > MOST_LABELS)
		gpw_html(out, "<li>and %zu more</li>", count - MOST_LABELS);
	gpw_html(out, "</ul>\n");
}

void gpw_html_put_judgement(struct gpw_buffer *out, const struct gpw_entry *e)
{
	struct gpw_buffer codes = { 0 };
	const char *sentence;

	gpw_entry_put_why(&codes, e);
	if (!e->valid)
		sentence = "This run has no figures that can be defended.";
	else if (e->doubt)
		sentence = "Do not publish these figures before the warnings are explained.";
	else if (codes.n)
		sentence = "The figures stand, with warnings.";
	else
		sentence = "The samples cover the window, and no check objects.";
	gpw_html(out, "<p class=\"judgement %s\">", tone_of(e));
	gpw_html_put_verdict(out, e);
	gpw_html(out, " <span>%s</span> <code>", sentence);
	gpw_html_put_built(out, &codes);
	gpw_html(out, "</code></p>\n");
}

/* Leaves a line open below the figure. False, and adds nothing, if there is no figure. */
static bool open_tile(struct gpw_buffer *out, const char *name, double value, const char *unit)
{
	if (isnan(value))
		return false;
	gpw_html(out, "<div><dt>%s</dt><dd class=figure>", name);
	gpw_html_put_si(out, value, unit);
	gpw_html(out, "</dd><dd>");
	return true;
}

static void close_tile(struct gpw_buffer *out, const char *before, double value, const char *after)
{
	if (isfinite(value))
		gpw_html(out, "%s%g%s", before, value, after);
	gpw_html(out, "</dd></div>\n");
}

double gpw_html_error_pct(const struct gpw_entry *e, const char *key)
{
	double pct = 100 * gpw_entry_error_share(e, key);
	double scale = pow(10, 1 - floor(log10(fmax(pct, 1e-4))));

	return round(pct * scale) / scale;
}

static void put_work_tile(struct gpw_buffer *out, const struct gpw_entry *e)
{
	const char *unit = gpw_entry_work_unit(e);
	double joules = gpw_entry_metric(e, "joules_per_work");
	struct gpw_pool pool = { 0 };

	if (unit && joules > 0)
		gpw_html(out, "<div><dt>Work</dt><dd class=figure>%s</dd><dd>%s</dd></div>\n",
			 gpw_work_text(&pool, GPW_WORK_PER_J, 1 / joules, unit),
			 gpw_work_text(&pool, GPW_J_PER_WORK, joules, unit));
	out->failed |= pool.failed;
	gpw_pool_free(&pool);
}

static void put_tiles(struct gpw_buffer *out, const struct gpw_entry *e)
{
	double energy_j = gpw_entry_metric(e, "total_gpu_energy_j");

	gpw_html(out, "<dl class=tiles>\n");
	if (open_tile(out, "Per output token", gpw_entry_metric(e, "joules_per_output_token"), "J"))
		close_tile(out, "\u00b1", gpw_html_error_pct(e, "sampling_j"), "% from sampling");
	put_work_tile(out, e);
	if (open_tile(out, "Energy", energy_j, "J"))
		close_tile(out, "", energy_j / 3600, " Wh");
	if (open_tile(out, "Mean power", gpw_entry_metric(e, "avg_total_gpu_power_w"), "W")) {
		gpw_html(out, "%g W a %s", gpw_entry_metric(e, "avg_power_w"), gpw_entry_noun(e));
		close_tile(out, "", NAN, "");
	}
	if (open_tile(out, "Per query", gpw_entry_metric(e, "joules_per_successful_query"), "J"))
		close_tile(out, "", gpw_json_number_at(e->json, "benchmark_window.completed"),
			   " completed");
	if (open_tile(out, "Throughput", gpw_entry_metric(e, "output_tokens_per_s"), "tok/s"))
		close_tile(out, "output, over ", gpw_entry_metric(e, "duration_s"), " s");
	gpw_html(out, "</dl>\n");
}

static void put_errors(struct gpw_buffer *out, const struct gpw_entry *e)
{
	static const struct {
		const char *key, *name, *bound, *known, *unknown;
	} terms[] = {
		{ "sampling_j", "Sampling", "\u00b1", "what may lie between samples, at 95%",
		  "this result does not say" },
		{ "timing_j", "Timing", "up to ", "from early stamps or a late sensor",
		  "this result does not say" },
		{ "sensor_gain_j", "Sensor gain", "\u00b1", "as stated for this sensor",
		  "no log reveals it, and it may be several percent" },
	};

	gpw_html(out, "<dl class=errors aria-label=\"Three terms of error, kept apart\">\n");
	for (size_t i = 0; i < GPW_COUNT(terms); i++) {
		double error_j = gpw_entry_error_j(e, terms[i].key);

		gpw_html(out, "<div><dt>%s error</dt><dd><b>", terms[i].name);
		if (isnan(error_j)) {
			gpw_html(out, "unknown</b></dd><dd>%s</dd></div>\n", terms[i].unknown);
			continue;
		}
		gpw_html(out, "%s", terms[i].bound);
		gpw_html_put_si(out, error_j, "J");
		gpw_html(out, "</b> (%g%%)</dd><dd>%s</dd></div>\n",
			 gpw_html_error_pct(e, terms[i].key), terms[i].known);
	}
	gpw_html(out, "</dl>\n");
}

static void put_roles(struct gpw_buffer *out, const struct gpw_entry *e)
{
	static const struct {
		const char *name, *energy, *power, *per_token, *token;
	} roles[] = {
		{ "Prefill", "prefill_gpu_energy_j", "prefill_avg_power_w",
		  "prefill_joules_per_input_token", " J per input token" },
		{ "Decode", "decode_gpu_energy_j", "decode_avg_power_w",
		  "decode_joules_per_output_token", " J per output token" },
	};

	gpw_html(out, "<dl class=\"tiles roles\">");
	for (size_t i = 0; i < GPW_COUNT(roles); i++)
		if (open_tile(out, roles[i].name, gpw_entry_metric(e, roles[i].energy), "J")) {
			gpw_html(out, "%g W a %s", gpw_entry_metric(e, roles[i].power),
				 gpw_entry_noun(e));
			close_tile(out, ", ", gpw_entry_metric(e, roles[i].per_token),
				   roles[i].token);
		}
	gpw_html(out, "</dl>\n");
}

void gpw_html_put_run(struct gpw_buffer *out, const struct gpw_entry *e, bool with_curve)
{
	gpw_html_put_judgement(out, e);
	if (e->valid) {
		put_tiles(out, e);
		put_roles(out, e);
		put_errors(out, e);
	} else {
		gpw_html_put_findings(out, e);
	}
	if (with_curve)
		gpw_html_put_curve(out, e);
	else
		gpw_html(out, "<p class=note>This page has no room for the curve: give "
			      "<code>power-report</code> this run alone.</p>\n");
	if (e->valid)
		gpw_html_put_findings(out, e);
	gpw_html_put_gpus(out, e);
	gpw_html_put_method(out, e);
}

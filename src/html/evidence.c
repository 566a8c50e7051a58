/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a run's figures rest on: its findings, its GPUs, its files and its rules. */
#include <math.h>

#include "base/instant.h"
#include "html/parts.h"

#define MOST_CODES 30
#define MOST_OF_A_CODE 8
#define MOST_GPUS 32
#define MOST_INPUTS 16

static void put_left_out(struct gpw_buffer *out, size_t count, const char *noun)
{
	if (count)
		gpw_html(out, "<p class=note>Left out: %zu more %s%s, which the result has.</p>\n",
			 count, noun, gpw_plural(count));
}

void gpw_html_put_place(struct gpw_buffer *out, const cJSON *object)
{
	const char *line = gpw_json_text_at(object, "line");

	gpw_html(out, "%s%s%s", gpw_json_text_at(object, "source"), line ? ":" : "", line);
}

struct severity {
	const char *name, *tone;
};

static const struct severity severities[] = {
	{ "error", "bad" },
	{ "warning", "warn" },
	{ "note", "plain" },
};

/* What is neither an error nor a warning is a note. */
static const struct severity *severity_of(const cJSON *finding)
{
	const char *name = gpw_json_text_at(finding, "severity");
	const struct severity *s = severities;

	while (s < &severities[GPW_COUNT(severities) - 1] && (!name || strcmp(name, s->name) != 0))
		s++;
	return s;
}

static bool agree(const cJSON *a, const cJSON *b, const char *key)
{
	const char *left = gpw_json_text_at(a, key);
	const char *right = gpw_json_text_at(b, key);

	return strcmp(left ? left : "", right ? right : "") == 0;
}

static bool are_alike(const cJSON *a, const cJSON *b)
{
	return agree(a, b, "code") && severity_of(a) == severity_of(b);
}

static const cJSON *next_alike(const cJSON *finding)
{
	const cJSON *next = finding->next;

	while (next && !are_alike(finding, next))
		next = next->next;
	return next;
}

static void put_finding(struct gpw_buffer *out, const cJSON *f, bool with_hint)
{
	double stake_j = gpw_json_number_at(f, "joules_at_stake");
	const char *hint = gpw_json_text_at(f, "hint");

	gpw_html(out, "<p>%s", gpw_json_text_at(f, "message"));
	if (stake_j > 0) {
		gpw_html(out, " (");
		gpw_html_put_si(out, stake_j, "J");
		gpw_html(out, " at stake)");
	}
	gpw_html(out, " <code class=place>");
	gpw_html_put_place(out, f);
	gpw_html(out, "</code></p>\n");
	if (hint && with_hint)
		gpw_html(out, "<p class=hint><b>What to do:</b> %s</p>\n", hint);
}

/* A fault that many GPUs share is told once, so that it does not bury the others. */
static size_t put_alike(struct gpw_buffer *out, const cJSON *f)
{
	const struct severity *s = severity_of(f);
	size_t count = 0;

	gpw_html(out,
		 "<li class=%s><p><span class=\"badge %s\">%s</span> <code><b>%s</b></code></p>\n",
		 s->tone, s->tone, s->name, gpw_json_text_at(f, "code"));
	while (f) {
		const cJSON *next = ++count < MOST_OF_A_CODE ? next_alike(f) : NULL;

		put_finding(out, f, !next || !agree(f, next, "hint"));
		f = next;
	}
	gpw_html(out, "</li>\n");
	return count;
}

/* The first finding of each code that the page has. */
struct firsts {
	const cJSON *v[MOST_CODES];
	size_t n;
};

static bool admit(struct firsts *firsts, const cJSON *finding)
{
	if (firsts->n == MOST_CODES)
		return false;
	for (size_t i = 0; i < firsts->n; i++)
		if (are_alike(firsts->v[i], finding))
			return false;
	firsts->v[firsts->n++] = finding;
	return true;
}

void gpw_html_put_findings(struct gpw_buffer *out, const struct gpw_entry *e)
{
	const cJSON *findings = gpw_json_list_at(e->json, "findings");
	struct firsts firsts = { 0 };
	size_t shown = 0;

	if (!findings)
		return;
	gpw_html(out, "<h2>Findings</h2>\n<ul class=findings>\n");
	for (size_t i = 0; i < GPW_COUNT(severities); i++)
		gpw_json_each (f, findings)
			if (severity_of(f) == &severities[i] && admit(&firsts, f))
				shown += put_alike(out, f);
	gpw_html(out, "</ul>\n");
	put_left_out(out, (size_t)cJSON_GetArraySize(findings) - shown, "finding");
}

static const struct column {
	const char *heading;
	const char *table; /* the result's key, which has an item for each GPU */
	const char *key;   /* within that item, if it is an object */
	bool needs_valid;
} columns[] = {
	{ "Energy, J", "per_gpu_energy_j", NULL, true },
	{ "Lowest, W", "per_gpu_health", "min_power_w", false },
	{ "Peak, W", "per_gpu_health", "max_power_w", false },
	{ "Cap, W", "per_gpu_health", "power_cap_w", false },
	{ "Busy, %", "per_gpu_health", "mean_gfx_pct", false },
	{ "Clock, MHz", "per_gpu_health", "mean_gfx_clock_mhz", false },
	{ "Peak, \u00b0C", "per_gpu_health", "peak_temp_c", false },
	{ "Samples", "per_gpu_health", "rows_in_window", false },
	{ "Samples in and near the window", "per_gpu_sample_counts", NULL, false },
	{ "Longest gap, s", "per_gpu_max_sample_gap_s", NULL, false },
	{ "Degenerate rows", "boundary_degenerate_rows", NULL, false },
};

static double value_in(const struct column *c, const cJSON *item)
{
	return gpw_json_number(c->key ? gpw_json_get(item, c->key) : item);
}

/* The column's table, or NULL if it would be empty. */
static const cJSON *table_of(const struct column *c, const struct gpw_entry *e)
{
	const cJSON *table = gpw_json_get(e->json, c->table);

	if (!cJSON_IsObject(table) || (c->needs_valid && !e->valid))
		return NULL;
	gpw_json_each (item, table)
		if (!isnan(value_in(c, item)))
			return table;
	return NULL;
}

static void put_gpu(struct gpw_buffer *out, const struct gpw_entry *e, const char *id,
		    const cJSON *const *tables)
{
	gpw_html(out, "<tr><th scope=row>%s <span class=muted>%s</span></th>", id,
		 gpw_json_string(gpw_json_get(gpw_json_get(e->json, "per_gpu_role"), id)));
	for (size_t i = 0; i < GPW_COUNT(columns); i++)
		if (tables[i])
			gpw_html_put_cell(out, value_in(&columns[i], gpw_json_get(tables[i], id)));
	gpw_html(out, "</tr>\n");
}

void gpw_html_put_gpus(struct gpw_buffer *out, const struct gpw_entry *e)
{
	const cJSON *tables[GPW_COUNT(columns)];
	/* Every form of sidecar has this one, while some lack "observed_gpu_ids". */
	const cJSON *gpus = gpw_json_get(e->json, "per_gpu_sample_counts");
	const char *noun = gpw_entry_noun(e);
	size_t count = 0;

	if (!gpus)
		gpus = gpw_json_get(e->json, "per_gpu_energy_j");
	if (!cJSON_IsObject(gpus) || !gpus->child)
		return;
	gpw_html(out,
		 "<h2>Each %s</h2>\n<div class=scroll><table class=sortable>\n"
		 "<thead><tr><th>%s</th>",
		 noun, noun);
	for (size_t i = 0; i < GPW_COUNT(columns); i++)
		if ((tables[i] = table_of(&columns[i], e)))
			gpw_html(out, "<th class=num>%s</th>", columns[i].heading);
	gpw_html(out, "</tr></thead>\n<tbody>\n");
	gpw_json_each (gpu, gpus)
		if (count++ < MOST_GPUS)
			put_gpu(out, e, gpu->string, tables);
	gpw_html(out, "</tbody></table></div>\n");
	put_left_out(out, count - GPW_MIN(count, MOST_GPUS), noun);
}

static void put_window(struct gpw_buffer *out, const cJSON *result)
{
	const cJSON *window = gpw_json_get(result, "benchmark_window");
	int64_t start_ns;

	if (!gpw_json_instant(gpw_json_get(window, "start_time_unix"), &start_ns))
		return;
	gpw_html(out, "<dt>Window</dt><dd>%g s from ",
		 gpw_json_number_at(window, "integration_duration_s"));
	gpw_put_instant(out, start_ns / 1000000 * 1000000);
	gpw_html(out, "</dd>\n");
}

static void put_input(struct gpw_buffer *out, const cJSON *input)
{
	static const char *const keys[] = { "producer", "power_column", "timezone", "sha256" };

	gpw_html(out, "<dd><code>%s</code>", gpw_json_text_at(input, "source"));
	for (size_t i = 0; i < GPW_COUNT(keys); i++)
		if (gpw_json_text_at(input, keys[i]))
			gpw_html(out, " <span class=muted>&middot; %s</span>",
				 gpw_json_text_at(input, keys[i]));
	gpw_html(out, "</dd>\n");
}

void gpw_html_put_method(struct gpw_buffer *out, const struct gpw_entry *e)
{
	static const struct {
		const char *name, *path;
	} facts[] = {
		{ "Window's source", "window_source" },
		{ "Integration", "integration_method" },
		{ "Gap allowed, s", "rules.max_gap_s" },
		{ "Devices chosen", "rules.gpus" },
		{ "Internal error", "internal_error.message" },
	};
	const cJSON *inputs = gpw_json_list_at(e->json, "inputs");
	const char *log = gpw_json_text_at(e->json, "telemetry_source");
	size_t count = 0;

	gpw_html(out, "<h2>How it was measured</h2>\n<dl class=facts>\n");
	put_window(out, e->json);
	for (size_t i = 0; i < GPW_COUNT(facts); i++)
		if (gpw_json_text_at(e->json, facts[i].path))
			gpw_html(out, "<dt>%s</dt><dd>%s</dd>\n", facts[i].name,
				 gpw_json_text_at(e->json, facts[i].path));
	gpw_html(out, "<dt>Files</dt>");
	if (!inputs)
		gpw_html(out, "<dd><code>%s</code></dd>\n", log ? log : e->source);
	gpw_json_each (input, inputs)
		if (count++ < MOST_INPUTS)
			put_input(out, input);
	gpw_html(out, "</dl>\n");
	put_left_out(out, count - GPW_MIN(count, MOST_INPUTS), "file");
}

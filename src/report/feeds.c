/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes results for programs: CSV, github-action-benchmark's JSON and Prometheus text. */
#include "report/feeds.h"

#include <math.h>

#include "base/number.h"
#include "io/csv.h"

static double value_of(const struct gpw_entry *e, const struct gpw_figure *f)
{
	double value = gpw_entry_figure(e, f);

	return f->home == GPW_IN_METRICS || f->home == GPW_DERIVED || f->home == GPW_MEAN_OF_GPUS
		       ? gpw_round_figure(value)
		       : value;
}

static void put_cell(struct gpw_buffer *out, const char *text)
{
	gpw_csv_put_text(out, gpw_span_of(text));
	gpw_buffer_putc(out, ',');
}

static void put_csv_row(struct gpw_buffer *out, const struct gpw_entry *e)
{
	const char *run = gpw_json_string(gpw_json_get(e->json, "run"));
	struct gpw_buffer codes = { 0 };

	put_cell(out, run && strcmp(run, ".") != 0 ? run : e->name);
	put_cell(out, gpw_json_string(gpw_json_get(e->json, "window_name")));
	put_cell(out, gpw_entry_label(e, "model"));
	put_cell(out, gpw_entry_label(e, "concurrency"));
	put_cell(out, e->config);
	put_cell(out, e->valid ? "true" : "false");
	gpw_entry_put_reasons(&codes, e, " ");
	put_cell(out, codes.p);
	gpw_buffer_cut(&codes, 0);
	gpw_entry_put_warnings(&codes, e, " ");
	put_cell(out, codes.p);
	out->failed |= codes.failed;
	gpw_buffer_free(&codes);
	if (isfinite(gpw_entry_degenerate_rows(e)))
		gpw_put_double(out, gpw_entry_degenerate_rows(e));
	for (const struct gpw_figure *f = gpw_figures; f->key; f++) {
		gpw_buffer_putc(out, ',');
		if (f->home == GPW_AS_TEXT)
			gpw_csv_put_text(out, gpw_span_of(gpw_json_string_at(e->json, f->path)));
		else if (isfinite(value_of(e, f)))
			gpw_put_double(out, value_of(e, f));
	}
	gpw_buffer_putc(out, '\n');
}

void gpw_put_results_csv(struct gpw_buffer *out, const struct gpw_entries *entries)
{
	gpw_buffer_puts(out, "run,window_name,model,concurrency,labels,power_valid,reasons,"
			     "warnings,boundary_degenerate_rows");
	for (const struct gpw_figure *f = gpw_figures; f->key; f++)
		gpw_buffer_printf(out, ",%s", f->key);
	gpw_buffer_putc(out, '\n');
	gpw_each (e, entries)
		put_csv_row(out, e);
}

struct taken {
	struct gpw_names names;
	GPW_ARRAY(size_t) last_suffix; /* of each, so that no number is tried twice */
	struct gpw_clashes *clashes;
};

/* Makes *text unlike those before it, by a number if need be. */
static void make_unique(struct gpw_buffer *text, const struct gpw_entry *e, struct taken *taken)
{
	size_t stem_bytes = text->n;
	size_t stem = gpw_names_find(&taken->names, gpw_buffer_span(text));

	if (stem != GPW_NO_NAME && !taken->clashes->count++)
		taken->clashes->first = e;
	while (!text->failed && stem < taken->last_suffix.n &&
	       gpw_names_find(&taken->names, gpw_buffer_span(text)) != GPW_NO_NAME) {
		gpw_buffer_cut(text, stem_bytes);
		gpw_buffer_printf(text, " #%zu", ++taken->last_suffix.v[stem]);
	}
	if (!text->failed)
		text->failed = !gpw_append(&taken->last_suffix, 1) ||
			       !gpw_names_intern(&taken->names, gpw_buffer_span(text));
}

static void free_taken(struct taken *taken)
{
	gpw_names_free(&taken->names);
	free(taken->last_suffix.v);
}

static const char *describe(struct gpw_pool *pool, const struct gpw_entry *e)
{
	static const char *const terms[][2] = { { "sampling_j", "sampling +/-" },
						{ "timing_j", "timing " },
						{ "sensor_gain_j", "sensor gain +/-" } };
	struct gpw_buffer text = { 0 };

	gpw_buffer_printf(&text, "%.0f J in %.1f s", gpw_entry_metric(e, "total_gpu_energy_j"),
			  gpw_entry_metric(e, "duration_s"));
	for (size_t i = 0; i < GPW_COUNT(terms); i++)
		if (isfinite(gpw_entry_error_share(e, terms[i][0])))
			gpw_buffer_printf(&text, "; %s%.2f%%", terms[i][1],
					  100 * gpw_entry_error_share(e, terms[i][0]));
	if (e->doubt)
		gpw_buffer_printf(&text, "; in doubt: %s", e->doubt);
	return gpw_pool_take(pool, &text);
}

static void put_point(struct gpw_json_writer *w, const struct gpw_entry *e, const char *series,
		      const struct gpw_figure *point, bool inverse)
{
	const char *unit = inverse ? point->inverse_unit : point->in[GPW_VIEW_BENCHMARK].heading;
	double value = gpw_entry_metric(e, point->key);
	/* A role's error is not that of the total. */
	double share = point->of == GPW_OF_ALL ? gpw_entry_error_share(e, "sampling_j") : NAN;
	struct gpw_pool pool = { 0 };

	if (!unit || !(value > 0))
		return;
	value = inverse ? 1 / value : value;
	/* With no prefix, which would change the series' unit as the figure moves. */
	if (point->is_of_work && gpw_entry_work_unit(e))
		unit = gpw_pool_printf(&pool, inverse ? "%s/J" : "J/%s", gpw_entry_work_unit(e));
	gpw_json_open_object(w, NULL);
	gpw_json_put_string(w, "name", gpw_pool_printf(&pool, "%s: %s", series, unit));
	gpw_json_put_string(w, "unit", unit);
	gpw_json_put_double(w, "value",
			    inverse && value >= 1e-3 ? gpw_round(value, 9)
						     : gpw_round_figure(value));
	if (isfinite(share))
		gpw_json_put_string(w, "range", gpw_pool_printf(&pool, "± %.3g", value * share));
	gpw_json_put_string(w, "extra", describe(&pool, e));
	gpw_json_close(w);
	w->failed |= pool.failed;
	gpw_pool_free(&pool);
}

void gpw_put_benchmark_feed(struct gpw_buffer *out, const struct gpw_entries *entries,
			    bool bigger_is_better, struct gpw_clashes *clashes)
{
	struct gpw_json_writer w = { 0 };
	struct gpw_buffer series = { 0 };
	struct taken taken = { .clashes = clashes };

	gpw_json_open_array(&w, NULL);
	gpw_each (e, entries) {
		if (e->left_out)
			continue;
		gpw_buffer_set(&series, gpw_span_of(*e->config ? e->config : "GPU energy"));
		/* A folder's name may hold a date, so it is used only where labels do not tell runs
		 * apart. */
		if (e->has_twin)
			gpw_buffer_printf(&series, " (%s)", e->name);
		make_unique(&series, e, &taken);
		gpw_each_figure (point, GPW_VIEW_BENCHMARK)
			put_point(&w, e, gpw_buffer_text(&series), point, bigger_is_better);
	}
	gpw_json_finish_to(out, &w, GPW_JSON_INDENTED);
	gpw_buffer_putc(out, '\n');
	out->failed |= series.failed;
	gpw_buffer_free(&series);
	free_taken(&taken);
}

static void put_label_value(struct gpw_buffer *out, const char *text)
{
	struct gpw_buffer safe = { 0 };

	gpw_buffer_add_printable(&safe, gpw_span_of(text));
	gpw_buffer_puts(out, "=\"");
	for (size_t i = 0; i < safe.n; i++) {
		if (safe.p[i] == '"' || safe.p[i] == '\\')
			gpw_buffer_putc(out, '\\');
		gpw_buffer_putc(out, safe.p[i]);
	}
	gpw_buffer_putc(out, '"');
	out->failed |= safe.failed;
	gpw_buffer_free(&safe);
}

/* A label's name is letters, digits and underscores, starts with a letter, and comes once. */
static void put_label(struct gpw_buffer *out, const char *key, const char *value,
		      struct gpw_names *used)
{
	struct gpw_buffer name = { 0 };

	gpw_buffer_puts(&name, gpw_is_letter(key[0]) ? "" : "label_");
	for (; *key; key++)
		gpw_buffer_putc(&name,
				(char)(gpw_is_letter(*key) || gpw_is_digit(*key) ? *key : '_'));
	while (!name.failed && gpw_names_find(used, gpw_buffer_span(&name)) != GPW_NO_NAME)
		gpw_buffer_putc(&name, '_');
	gpw_buffer_printf(out, "%s%s", used->list.n ? "," : "", gpw_buffer_text(&name));
	put_label_value(out, value);
	out->failed |= name.failed || !gpw_names_intern(used, gpw_buffer_span(&name));
	gpw_buffer_free(&name);
}

static const char *label_set(struct gpw_pool *pool, const struct gpw_entry *e, struct taken *runs)
{
	const cJSON *labels = gpw_json_get(e->json, "labels");
	struct gpw_buffer set = { 0 };
	struct gpw_buffer run = { 0 };
	struct gpw_names used = { 0 };

	gpw_buffer_add_printable(&run, gpw_span_of(e->name));
	make_unique(&run, e, runs);
	put_label(&set, "run", gpw_buffer_text(&run), &used);
	if (gpw_entry_work_unit(e))
		put_label(&set, "work_unit", gpw_entry_work_unit(e), &used);
	gpw_json_each (label, cJSON_IsObject(labels) ? labels : NULL)
		if (gpw_json_scalar(label))
			put_label(&set, label->string, gpw_json_scalar(label), &used);
	set.failed |= run.failed;
	gpw_buffer_free(&run);
	gpw_names_free(&used);
	return gpw_pool_take(pool, &set);
}

void gpw_put_prometheus_feed(struct gpw_buffer *out, const struct gpw_entries *entries,
			     struct gpw_clashes *clashes)
{
	struct gpw_strings sets = { 0 };
	struct taken runs = { .clashes = clashes };
	struct gpw_pool pool = { 0 };

	gpw_each (e, entries)
		out->failed |= !gpw_append(&sets, e->left_out ? NULL : label_set(&pool, e, &runs));
	for (const struct gpw_figure *f = gpw_figures; !out->failed && f->key; f++) {
		size_t written = 0;

		for (size_t i = 0; i < sets.n; i++) {
			if (!sets.v[i] || !isfinite(value_of(&entries->v[i], f)))
				continue;
			if (!written++)
				gpw_buffer_printf(out, "# HELP gpw_%s %s\n# TYPE gpw_%s gauge\n",
						  f->key, f->help, f->key);
			gpw_buffer_printf(out, "gpw_%s{%s} ", f->key, sets.v[i]);
			gpw_put_double(out, value_of(&entries->v[i], f));
			gpw_buffer_putc(out, '\n');
		}
	}
	out->failed |= pool.failed;
	free(sets.v);
	free_taken(&runs);
	gpw_pool_free(&pool);
}

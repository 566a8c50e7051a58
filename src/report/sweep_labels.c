/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tells which labels and values a sweep has, and which of them keep two arms from pairing. */
#include "report/comparison_runs.h"
#include "report/sweep_parts.h"

/* So that a message keeps room for what to do. */
#define MOST_LIST_BYTES 600

const char *gpw_sweep_label(const struct gpw_entry *e, const char *key)
{
	const char *value = gpw_entry_label(e, key);

	if (!value && strcmp(key, "gpus") == 0)
		return gpw_json_text_at(e->json, "observed_gpu_count");
	if (!value && strcmp(key, "window") == 0)
		return gpw_json_string_at(e->json, "window_name");
	return value;
}

/* False when memory runs out. */
static bool add(struct gpw_names *names, const char *text)
{
	return gpw_names_add(names, gpw_span_of(text)) != GPW_NO_NAME;
}

/* The keys that gpw_put_configuration() goes by. */
static bool add_keys(struct gpw_names *keys, const struct gpw_entry *e)
{
	const cJSON *labels = gpw_json_get(e->json, "labels");
	bool ok = true;

	gpw_json_each (label, cJSON_IsObject(labels) ? labels : NULL)
		if (gpw_json_scalar(label))
			ok = ok && add(keys, label->string);
	if (gpw_sweep_label(e, "window") && !gpw_entry_label(e, "concurrency"))
		ok = ok && add(keys, "window");
	return ok && (!gpw_sweep_label(e, "gpus") || add(keys, "gpus"));
}

static void put_list(struct gpw_buffer *out, const struct gpw_names *names)
{
	size_t shown = 0;

	for (; shown < names->list.n && out->n < MOST_LIST_BYTES; shown++)
		gpw_buffer_printf(out, "%s%.100s", shown ? ", " : "", gpw_names_text(names, shown));
	if (shown < names->list.n)
		gpw_buffer_printf(out, " and %zu more", names->list.n - shown);
}

static int refuse_labels(const struct gpw_sweep *s, const struct gpw_names *keys,
			 const struct gpw_names *values, struct gpw_error *err)
{
	struct gpw_buffer list = { 0 };

	put_list(&list, values->list.n ? values : keys);

	const char *choices = list.n ? gpw_buffer_text(&list) : "(none)";

	if (list.failed)
		(void)gpw_fail_memory(err);
	else if (!values->list.n)
		(void)gpw_fail_usage(err,
				     "no run has the label '%.100s'; add it with power-window "
				     "--match or --label, or give --by one of: %s",
				     s->by, choices);
	else if (values->list.n == 1)
		(void)gpw_fail_usage(err,
				     "the label '%.100s' has only the value '%s', so there is "
				     "nothing to rank; give the results of the other arms too",
				     s->by, choices);
	else if (!s->baseline)
		(void)gpw_fail_usage(err, "--by needs a baseline; give --baseline one of: %s",
				     choices);
	else
		(void)gpw_fail_usage(err, "no run has %.100s=%.100s; give --baseline one of: %s",
				     s->by, s->baseline, choices);
	gpw_buffer_free(&list);
	return -1;
}

int gpw_sweep_check_labels(const struct gpw_sweep *s, const struct gpw_entries *entries,
			   struct gpw_error *err)
{
	struct gpw_names keys = { 0 };
	struct gpw_names values = { 0 };
	bool ok = true;
	int rc = 0;

	gpw_each (e, entries) {
		const char *value = gpw_sweep_label(e, s->by);

		ok = ok && (value ? add(&values, value) : add_keys(&keys, e));
	}
	if (!ok)
		rc = gpw_fail_memory(err);
	else if (values.list.n < GPW_ARMS || !s->baseline ||
		 gpw_names_find(&values, gpw_span_of(s->baseline)) == GPW_NO_NAME)
		rc = refuse_labels(s, &keys, &values, err);
	gpw_names_free(&keys);
	gpw_names_free(&values);
	return rc;
}

/* Of two arms, the cells that have no partner in the other. */
struct spares {
	GPW_ARRAY(struct gpw_sweep_cell) of[GPW_ARMS];
	struct gpw_names keys;
	bool failed;
};

static void add_spares(struct spares *spares, size_t side, const struct gpw_sweep *s, size_t arm,
		       size_t other_arm)
{
	gpw_each (number, &s->arms.v[arm].cells) {
		const struct gpw_sweep_cell *cell = &s->cells.v[*number];

		if (!gpw_sweep_cell(s, other_arm, cell->configuration))
			spares->failed |= !gpw_append(&spares->of[side], *cell) ||
					  !add_keys(&spares->keys, cell->first);
	}
}

/* True if no value of the label is on both sides. To lack the label counts as a value. */
static bool stops_every_match(struct spares *spares, const char *key)
{
	struct gpw_names of_base = { 0 };
	bool is_shared = false;

	gpw_each (cell, &spares->of[GPW_BASE]) {
		const char *value = gpw_sweep_label(cell->first, key);

		spares->failed |= !add(&of_base, value ? value : "");
	}
	gpw_each (cell, &spares->of[GPW_HEAD]) {
		const char *value = gpw_sweep_label(cell->first, key);

		is_shared |=
			gpw_names_find(&of_base, gpw_span_of(value ? value : "")) != GPW_NO_NAME;
	}
	gpw_names_free(&of_base);
	return !is_shared;
}

static const char *first_spare(const struct gpw_sweep *s, const struct spares *spares, size_t side)
{
	return spares->of[side].n ? s->configurations.v[spares->of[side].v[0].configuration].name
				  : "";
}

void gpw_sweep_put_mismatch(struct gpw_buffer *out, const struct gpw_sweep *s,
			    const struct gpw_sweep_arm *arm)
{
	struct spares spares = { 0 };
	struct gpw_buffer culprits = { 0 };

	add_spares(&spares, GPW_BASE, s, GPW_BASE, arm->number);
	add_spares(&spares, GPW_HEAD, s, arm->number, GPW_BASE);
	gpw_each (key, &spares.keys.list)
		if (!gpw_label_is_listed(key->text, s->unmatched_labels) &&
		    stops_every_match(&spares, key->text))
			gpw_buffer_printf(&culprits, ",%s", key->text);
	gpw_buffer_printf(out, "%.60s has '%.200s' and %.60s has '%.200s'",
			  s->arms.v[GPW_BASE].name, first_spare(s, &spares, GPW_BASE), arm->name,
			  first_spare(s, &spares, GPW_HEAD));
	if (culprits.n)
		gpw_buffer_printf(out,
				  ", and they share no value of %.150s; if that does not change "
				  "the work, give --ignore-labels %s%s",
				  culprits.p + 1, s->ignored_labels ? s->ignored_labels : "",
				  culprits.p + !s->ignored_labels);
	else
		gpw_buffer_puts(out, "; compare like with like, or give --ignore-labels");
	out->failed |= spares.failed || culprits.failed;
	gpw_buffer_free(&culprits);
	gpw_names_free(&spares.keys);
	free(spares.of[GPW_BASE].v);
	free(spares.of[GPW_HEAD].v);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The labels that tell a sweep's runs apart, for the table's columns and the points' names. */
#include "html/labels.h"

/* A stored result may have any number of labels, and each is compared over all runs. */
#define MOST_TRIED 64

static const struct gpw_html_label usual[] = {
	{ "model", "Model", NULL, true },      { "hardware", "Hardware", NULL, false },
	{ "backend", "Backend", NULL, false }, { "precision", "Precision", NULL, false },
	{ "isl", "ISL", "isl", true },	       { "osl", "OSL", "osl", true },
	{ "tp", "TP", "tp", false },	       { "concurrency", "Concurrency", "c", false },
};

static int label_order(const struct gpw_entry *a, const struct gpw_entry *b, const char *key)
{
	const char *left = gpw_entry_label(a, key);
	const char *right = gpw_entry_label(b, key);

	return strcmp(left ? left : "", right ? right : "");
}

int gpw_html_workload_order(const struct gpw_entry *a, const struct gpw_entry *b)
{
	int order = 0;

	for (size_t i = 0; !order && i < GPW_COUNT(usual); i++)
		order = usual[i].is_workload ? label_order(a, b, usual[i].key) : 0;
	return order;
}

static bool varies(const struct gpw_entries *entries, const char *key)
{
	gpw_each (e, entries)
		if (label_order(e, entries->v, key) != 0)
			return true;
	return false;
}

static bool try_label(struct gpw_html_labels *labels, struct gpw_names *tried,
		      const struct gpw_entries *entries, struct gpw_html_label label)
{
	size_t known = tried->list.n;

	if (known == MOST_TRIED || labels->n == GPW_COUNT(labels->v))
		return true;

	size_t number = gpw_names_add(tried, gpw_span_of(label.key));

	if (number == known && varies(entries, label.key))
		labels->v[labels->n++] = label;
	return number != GPW_NO_NAME;
}

bool gpw_html_find_labels(struct gpw_html_labels *labels, const struct gpw_entries *entries)
{
	struct gpw_names tried = { 0 };
	bool ok = true;

	labels->n = 0;
	for (size_t i = 0; i < GPW_COUNT(usual); i++)
		ok &= try_label(labels, &tried, entries, usual[i]);
	gpw_each (e, entries)
		gpw_json_each (item, gpw_json_get(e->json, "labels")) {
			struct gpw_html_label own = { item->string, item->string, item->string,
						      false };

			ok &= !own.key || try_label(labels, &tried, entries, own);
		}
	gpw_names_free(&tried);
	return ok;
}

const char *gpw_html_configuration(struct gpw_pool *pool, const struct gpw_html_labels *labels,
				   const struct gpw_entry *e, bool with_workload)
{
	struct gpw_buffer text = { 0 };

	for (const struct gpw_html_label *l = labels->v; l < labels->v + labels->n; l++) {
		const char *value = gpw_entry_label(e, l->key);

		if (!value || (l->is_workload && !with_workload))
			continue;
		gpw_buffer_puts(&text, text.n ? " " : "");
		if (l->short_key)
			gpw_buffer_printf(&text, "%s=", l->short_key);
		gpw_buffer_puts(&text, value);
	}
	return gpw_pool_take(pool, &text);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "run/labels.h"

#include <math.h>

#include "base/number.h"

/* Past this, two whole numbers can be one double. */
#define MOST_EXACT 0x1p53

int gpw_labels_read(struct gpw_window *own, struct gpw_file result,
		    const struct gpw_options *options, struct gpw_error *err)
{
	own->result = result;
	own->source = GPW_FROM_FLAGS;
	if (gpw_window_from_result(own, options, err) < 0)
		return err->status == GPW_E_MEMORY ? -1 : 0;
	if (gpw_window_failed(own))
		return gpw_fail_memory(err);
	gpw_each (f, &own->findings.list)
		if (strcmp(f->code, gpw_code_name(GPW_CODE_invalid_benchmark_result)) == 0)
			return 0;
	return 1;
}

const char *gpw_labels_find(const struct gpw_label *labels, size_t count, const char *key)
{
	key = gpw_label_of_key(key);
	for (size_t i = 0; i < count; i++)
		if (gpw_span_is_nocase(gpw_span_of(gpw_label_of_key(labels[i].key)), key))
			return labels[i].value;
	return NULL;
}

void gpw_label_put_normal(struct gpw_buffer *out, const char *value)
{
	struct gpw_span text = gpw_span_of(value);
	double number;

	if (gpw_parse_double(text, &number) && fabs(number) < MOST_EXACT) {
		gpw_put_double(out, number);
		return;
	}
	/* A file's name cannot hold the whole of meta-llama/Llama-3.1-70B. */
	while (text.n && text.p[text.n - 1] == '/')
		text.n--;

	const char *slash = memrchr(text.p, '/', text.n);

	for (const char *c = slash ? slash + 1 : text.p; c < text.p + text.n; c++)
		gpw_buffer_putc(out, gpw_lower(*c));
}

static void check_label(struct gpw_window *w, const struct gpw_label *label, const char *own)
{
	struct gpw_buffer texts[2] = { 0 };

	gpw_label_put_normal(&texts[0], label->value);
	gpw_label_put_normal(&texts[1], own);
	w->pool.failed |= texts[0].failed || texts[1].failed;
	if (!gpw_span_equal(gpw_buffer_span(&texts[0]), gpw_buffer_span(&texts[1])))
		gpw_findings_add(&w->findings, GPW_CODE_label_contradicted,
				 (struct gpw_site){ .source = w->result.path },
				 "the path says that %s is %s, and this result says %s", label->key,
				 label->value, own);
	gpw_buffer_free(&texts[0]);
	gpw_buffer_free(&texts[1]);
}

int gpw_labels_check(struct gpw_window *w, size_t first, const struct gpw_options *options,
		     struct gpw_error *err)
{
	const struct gpw_labels *labels = &w->inputs->labels;
	struct gpw_window own = { .inputs = w->inputs };

	if (first >= labels->n || !w->result.path)
		return 0;

	int rc = gpw_labels_read(&own, w->result, options, err);

	for (size_t i = first; rc > 0 && i < labels->n; i++) {
		const char *value = gpw_labels_find(own.labels.v, own.labels.n, labels->v[i].key);

		if (value)
			check_label(w, &labels->v[i], value);
	}
	gpw_window_free(&own);
	if (rc < 0)
		return -1;
	return gpw_window_failed(w) ? gpw_fail_memory(err) : 0;
}

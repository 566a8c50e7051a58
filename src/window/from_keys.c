/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The window and counts of any client's JSON, by the paths of --result-key. */
#include <math.h>

#include "base/number.h"
#include "discover/conventions.h"
#include "window/window.h"

#define MOST_ITEMS 1000000
#define CHECK_PATH "check the path of --result-key against the file: keys and indexes, with dots"

struct client {
	struct gpw_window *w;
	const struct gpw_options *options;
	const cJSON *nodes[GPW_KEY_COUNT];
	const char *paths[GPW_KEY_COUNT]; /* NULL for one that is neither named nor there */
};

/* Takes "a.0.b", and jq's ".a[0].b". */
static bool next_step(const char **path, struct gpw_span *step)
{
	*path += strspn(*path, ".[]");
	*step = (struct gpw_span){ *path, strcspn(*path, ".[]") };
	*path += step->n;
	return step->n > 0;
}

size_t gpw_result_keys_items(const struct gpw_options *options)
{
	int64_t most = -1;

	for (enum gpw_result_key key = 0; key < GPW_KEY_COUNT; key++) {
		const char *path = gpw_options_result_key(options, key);
		int64_t index;

		for (struct gpw_span step; path && next_step(&path, &step);)
			if (gpw_parse_int64(step, &index) && index < MOST_ITEMS)
				most = GPW_MAX(most, index);
	}
	return (size_t)(most + 1);
}

static const cJSON *child_at(const cJSON *parent, struct gpw_span step)
{
	const cJSON *found = NULL;
	int64_t index = -1;

	if (cJSON_IsArray(parent) && !gpw_parse_int64(step, &index))
		return NULL;
	gpw_json_each (child, parent)
		if (child->string ? gpw_span_is(step, child->string) : index-- == 0)
			found = child;
	return found;
}

/* A key may itself hold dots, so what is left of the path is first tried whole. */
static const cJSON *follow(const cJSON *node, const char *path)
{
	struct gpw_span step;

	while (node) {
		const cJSON *whole = gpw_json_get(node, path + (*path == '.'));

		if (whole || !next_step(&path, &step))
			return whole ? whole : node;
		node = child_at(node, step);
	}
	return NULL;
}

static void find_nodes(struct client *c, const cJSON *root)
{
	const char *const usual[GPW_KEY_COUNT] = {
		[GPW_KEY_COMPLETED] = gpw_work_keys[GPW_QUERIES],
		[GPW_KEY_INPUT_TOKENS] = gpw_work_keys[GPW_INPUT_TOKENS],
		[GPW_KEY_OUTPUT_TOKENS] = gpw_work_keys[GPW_OUTPUT_TOKENS],
		[GPW_KEY_START] = GPW_START_KEY,
		[GPW_KEY_END] = GPW_END_KEY,
		[GPW_KEY_DURATION] = "duration",
	};

	for (enum gpw_result_key key = 0; key < GPW_KEY_COUNT; key++) {
		const char *named = gpw_options_result_key(c->options, key);
		const char *path = named ? named : usual[key];

		c->nodes[key] = path ? follow(root, path) : NULL;
		c->paths[key] = named || c->nodes[key] ? path : NULL;
	}
}

static void refuse(struct client *c, enum gpw_code code, enum gpw_result_key key, const char *fault)
{
	struct gpw_site site = { .source = c->w->result.path,
				 .line = gpw_json_line(c->nodes[key]),
				 .hint = CHECK_PATH };

	gpw_findings_add(&c->w->findings, code, site, "%s is %s", c->paths[key],
			 c->nodes[key] ? fault : "absent");
}

/* 0 after a finding, or where the key has no path. A client may quote its numbers. */
static double read_positive(struct client *c, enum gpw_result_key key, enum gpw_code code)
{
	bool is_count = key <= GPW_KEY_OUTPUT_TOKENS;
	double value;

	if (!c->paths[key])
		return 0;
	if (gpw_parse_double(gpw_span_of(gpw_json_scalar(c->nodes[key])), &value) && value > 0 &&
	    (!is_count || (value == floor(value) && value < 0x1p53)))
		return value;
	refuse(c, code, key, is_count ? "not a positive whole number" : "not a positive number");
	return 0;
}

/* 1: *ns is set. 0: the key has no path, or there is a finding. */
static int read_edge(struct client *c, enum gpw_result_key key, int64_t *ns, struct gpw_error *err)
{
	struct gpw_time_style style = { .order = (enum gpw_date_order)c->options->date_order };
	struct gpw_time time;

	if (!c->paths[key])
		return 0;
	switch (gpw_time_parse(gpw_span_of(gpw_json_scalar(c->nodes[key])), &style, &time)) {
	case GPW_TIME_OK:
		return gpw_window_instant(c->w, &time, c->options, ns, err) < 0 ? -1 : 1;
	case GPW_TIME_AMBIGUOUS:
		refuse(c, GPW_CODE_invalid_benchmark_window, key, "a date that needs --date-order");
		return 0;
	default:
		refuse(c, GPW_CODE_invalid_benchmark_window, key, "not a time");
		return 0;
	}
}

/* Any two of the start, the end and the duration give the span. Beside another window, it is only
 * compared. */
static int read_span(struct client *c, double duration_s, struct gpw_error *err)
{
	int64_t duration_ns = llround(fmin(duration_s, 1e9) * 1e9);
	struct gpw_interval span = { 0 };
	int has_start = read_edge(c, GPW_KEY_START, &span.start_ns, err);
	int has_end = has_start < 0 ? -1 : read_edge(c, GPW_KEY_END, &span.end_ns, err);

	if (has_end < 0 || gpw_findings_count(&c->w->findings, GPW_ERROR))
		return GPW_MIN(has_end, 0);
	if (has_start + has_end + (duration_ns > 0) < 2) {
		if (c->w->source)
			return 0;
		gpw_findings_add(&c->w->findings, GPW_CODE_invalid_benchmark_window,
				 (struct gpw_site){ .source = c->w->result.path,
						    .hint = "name them with --result-key, or give "
							    "--window active" },
				 "a window takes two of start, end and duration");
		return 0;
	}
	span.start_ns = has_start ? span.start_ns : GPW_MAX(span.end_ns - duration_ns, 0);
	span.end_ns = has_end ? span.end_ns : span.start_ns + duration_ns;
	if (span.end_ns <= span.start_ns) {
		refuse(c, GPW_CODE_invalid_benchmark_window, GPW_KEY_END, "not after the start");
	} else if (c->w->source) {
		c->w->own_span = span;
		c->w->reported_duration_s = gpw_interval_s(span);
	} else {
		gpw_window_place(c->w, span);
	}
	return 0;
}

static void read_counts(struct client *c)
{
	static const enum gpw_code codes[GPW_WORK_COUNT] = {
		GPW_CODE_invalid_successful_query_count,
		GPW_CODE_invalid_input_token_count,
		GPW_CODE_invalid_output_token_count,
	};

	for (enum gpw_result_key key = 0; key <= GPW_KEY_OUTPUT_TOKENS; key++) {
		c->w->has_counts |= c->paths[key] != NULL;
		c->w->counts[key] = c->paths[key] ? (int64_t)read_positive(c, key, codes[key]) : -1;
	}
	c->w->work = read_positive(c, GPW_KEY_WORK, GPW_CODE_invalid_benchmark_result);
}

int gpw_window_from_keys(struct gpw_window *w, const cJSON *root, const struct gpw_options *options,
			 struct gpw_error *err)
{
	struct client c = { w, options, .nodes = { 0 } };
	int rc = 0;

	find_nodes(&c, root);

	double duration_s = read_positive(&c, GPW_KEY_DURATION, GPW_CODE_invalid_benchmark_window);
	bool takes_command = w->by_command && !c.paths[GPW_KEY_START] && !c.paths[GPW_KEY_END];

	if (!takes_command)
		rc = read_span(&c, duration_s, err);
	if (duration_s > 0)
		w->reported_duration_s = duration_s;
	if (takes_command)
		rc = gpw_window_within_commands(w, options, err);
	read_counts(&c);
	return rc;
}

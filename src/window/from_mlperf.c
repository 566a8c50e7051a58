/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The window of mlperf_log_detail.txt: its power_begin and power_end, with the queries. */
#include "discover/conventions.h"
#include "io/json.h"
#include "window/window.h"

struct edge {
	uint64_t line; /* 0 until it is met */
	struct gpw_time time;
};

static int read_edge(struct edge *edge, const char *key, const cJSON *value, const char *name,
		     struct gpw_error *err)
{
	const struct gpw_time_style style = { .order = GPW_MONTH_FIRST };
	uint64_t line = gpw_json_line(value);

	if (edge->line)
		return gpw_fail(err, GPW_E_AMBIGUOUS, name, line,
				"this is a second %s, so the log holds several runs; give --start "
				"and --end",
				key);
	if (gpw_time_parse(gpw_span_of(gpw_json_string(value)), &style, &edge->time) != GPW_TIME_OK)
		return gpw_fail(err, GPW_E_DAMAGED, name, line,
				"%s is not a time; give --start and --end", key);
	edge->line = line;
	return 0;
}

enum key {
	BEGIN,
	END,
	QUERIES,
	SCENARIO,
	KEYS
};

static const char *const keys[KEYS] = { "power_begin", "power_end", "result_query_count",
					"effective_scenario" };

static int take_value(struct gpw_window *w, struct edge *edges, enum key key, const cJSON *value,
		      const char *name, struct gpw_error *err)
{
	int64_t queries;

	if (key == SCENARIO)
		gpw_window_label(w, gpw_span_of("scenario"), gpw_json_string(value));
	if (key == QUERIES && gpw_json_integer(value, &queries) && queries > 0) {
		w->has_counts = true;
		w->counts[GPW_QUERIES] = queries;
		w->counts[GPW_INPUT_TOKENS] = w->counts[GPW_OUTPUT_TOKENS] = -1;
	}
	return key <= END ? read_edge(&edges[key], keys[key], value, name, err) : 0;
}

static int read_event(struct gpw_window *w, struct edge *edges, enum key key,
		      const struct gpw_line *line, const char *name, struct gpw_error *err)
{
	struct gpw_input *in;
	cJSON *event = NULL;
	int rc = gpw_input_open_memory(&in, gpw_span_from(line->text, strlen(GPW_MLPERF_PREFIX)),
				       name, err);

	if (rc == 0) {
		in->line = line->number - 1;
		rc = gpw_json_read_all(&event, in, 0, err);
	}
	if (rc == 0 && gpw_json_is_at(event, "key", keys[key])) {
		const cJSON *value = gpw_json_get(event, "value");

		rc = take_value(w, edges, key, value ? value : event, name, err);
	}
	cJSON_Delete(event);
	gpw_input_close(in);
	/* A log that is cut after its window still gives the watts. */
	return rc < 0 && key > END && gpw_failure_is_verdict(err) ? 0 : rc;
}

int gpw_window_from_mlperf(struct gpw_window *w, struct gpw_input *in,
			   const struct gpw_options *options, struct gpw_error *err)
{
	struct edge edges[2] = { 0 };
	struct gpw_interval span = { 0 };
	struct gpw_line line;
	int rc;

	w->source = GPW_FROM_MLPERF;
	while ((rc = gpw_input_line(in, &line, err)) > 0)
		for (enum key key = 0; key < KEYS; key++)
			if (gpw_span_starts_nocase(line.text, GPW_MLPERF_PREFIX) &&
			    gpw_span_holds_nocase(line.text, keys[key]) &&
			    read_event(w, edges, key, &line, in->name, err) < 0)
				return -1;
	if (rc < 0)
		return -1;
	if (edges[0].line && edges[1].line &&
	    (gpw_window_instant(w, &edges[0].time, options, &span.start_ns, err) < 0 ||
	     gpw_window_instant(w, &edges[1].time, options, &span.end_ns, err) < 0))
		return -1;
	if (span.end_ns > span.start_ns)
		gpw_window_place(w, span);
	else
		gpw_findings_add(
			&w->findings, GPW_CODE_invalid_benchmark_window,
			(struct gpw_site){ .source = w->result.path, .line = edges[1].line },
			"the log has no power_begin with a later power_end");
	return 0;
}

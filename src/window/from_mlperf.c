/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The window of mlperf_log_detail.txt: its power_begin and power_end lines. */
#include "discover/conventions.h"
#include "io/json.h"
#include "window/window.h"

struct edge {
	const char *key;
	uint64_t line; /* 0 until it is met */
	struct gpw_time time;
};

static int read_edge(struct edge *edge, const struct gpw_line *line, const char *name,
		     struct gpw_error *err)
{
	const struct gpw_time_style style = { .order = GPW_MONTH_FIRST };
	struct gpw_input *in;
	cJSON *event = NULL;
	int rc = gpw_input_open_memory(&in, gpw_span_from(line->text, strlen(GPW_MLPERF_PREFIX)),
				       name, err);

	if (rc == 0) {
		in->line = line->number - 1;
		rc = gpw_json_read_all(&event, in, 0, err);
	}
	if (rc == 0 &&
	    gpw_span_is(gpw_span_of(gpw_json_string(gpw_json_get(event, "key"))), edge->key)) {
		struct gpw_span value = gpw_span_of(gpw_json_string(gpw_json_get(event, "value")));

		if (edge->line)
			rc = gpw_fail(err, GPW_E_AMBIGUOUS, name, line->number,
				      "this is a second %s, so the log holds several runs; give "
				      "--start and --end",
				      edge->key);
		else if (gpw_time_parse(value, &style, &edge->time) != GPW_TIME_OK)
			rc = gpw_fail(err, GPW_E_DAMAGED, name, line->number,
				      "%s is not a time; give --start and --end", edge->key);
		edge->line = line->number;
	}
	cJSON_Delete(event);
	gpw_input_close(in);
	return rc;
}

int gpw_window_from_mlperf(struct gpw_window *w, struct gpw_input *in,
			   const struct gpw_options *options, struct gpw_error *err)
{
	struct edge edges[] = { { .key = "power_begin" }, { .key = "power_end" } };
	struct gpw_interval span = { 0 };
	struct gpw_line line;
	int rc;

	w->source = GPW_FROM_MLPERF;
	while ((rc = gpw_input_line(in, &line, err)) > 0)
		for (size_t i = 0; i < 2; i++)
			if (gpw_span_starts_nocase(line.text, GPW_MLPERF_PREFIX) &&
			    gpw_span_holds_nocase(line.text, edges[i].key) &&
			    read_edge(&edges[i], &line, in->name, err) < 0)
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

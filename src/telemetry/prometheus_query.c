/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The JSON that answers a Prometheus query: {"data": {"result": [{"metric": {LABELS}, "values":
 * [[TIME, "VALUE"], ...]}, ...]}}. An instant query has one pair under "value".
 */
#include "io/json_scan.h"
#include "telemetry/gather.h"

#define HEAD_BYTES 256

enum part {
	ELSEWHERE,
	LABELS,
	POINTS,
};

struct query {
	struct gpw_gather gather;
	struct gpw_json_scanner scanner;
	struct gpw_buffer key;
	enum part part;
	size_t part_depth;
	bool has_time; /* the pair's first item is read */
	struct gpw_stamp stamp;
};

/* jq spreads the document over lines, so this looks past the first. */
static bool query_probe(const struct gpw_log *log, struct gpw_span line)
{
	struct gpw_span held = gpw_input_held(log->in);
	struct gpw_span head = { line.p, GPW_MIN((size_t)(held.p + held.n - line.p), HEAD_BYTES) };

	return gpw_span_starts_nocase(line, "{") &&
	       (gpw_span_holds_nocase(head, "\"resultType\"") ||
		gpw_span_holds_nocase(head, "\"errorType\"") ||
		(gpw_span_holds_nocase(head, "\"result\"") &&
		 gpw_span_holds_nocase(head, "\"__name__\"")));
}

static bool key_is(const struct query *q, const char *text)
{
	return gpw_span_is(gpw_buffer_span(&q->key), text);
}

/* A function such as avg_over_time() drops the name, which --power-column value then stands for. */
static void open_part(struct gpw_log *log, struct query *q)
{
	q->part = key_is(q, "metric")			      ? LABELS
		  : key_is(q, "values") || key_is(q, "value") ? POINTS
							      : ELSEWHERE;
	q->part_depth = q->scanner.depth;
	if (q->part == LABELS) {
		gpw_gather_start(&q->gather);
		gpw_gather_name(&q->gather, log, gpw_span_of("value"));
	} else if (q->part == POINTS && q->gather.meaning.field == GPW_FIELD_VALUE) {
		gpw_log_suggest_power(log, gpw_span_of("value"));
		gpw_gather_use_ids(&q->gather, log);
	}
}

static int take_scalar(struct gpw_log *log, struct query *q, struct gpw_error *err)
{
	const struct gpw_json_scanner *s = &q->scanner;

	if (q->part == POINTS && (q->has_time = !q->has_time))
		return gpw_log_read_time(log, s->text, NULL, s->line, &q->stamp, err);
	if (q->part == POINTS)
		return gpw_gather_add(&q->gather, log,
				      &(struct gpw_gathered_reading){ .value = s->text,
								      .stamp = q->stamp,
								      .line = s->line },
				      err);
	if (q->part == LABELS && key_is(q, "__name__"))
		gpw_gather_name(&q->gather, log, s->text);
	else if (q->part == LABELS)
		gpw_gather_label(&q->gather, log, gpw_buffer_span(&q->key), s->text);
	else if (key_is(q, "status") && gpw_span_is(s->text, "error"))
		gpw_findings_add(
			&log->info->findings, GPW_CODE_host_without_log,
			(struct gpw_site){ .source = log->info->source,
					   .line = s->line,
					   .hint = "run that query again" },
			"this answer is an error, so the series that it was to give are missing");
	else if (key_is(q, "warnings") || (key_is(q, "isPartial") && s->token == GPW_JSON_TRUE))
		gpw_findings_add(&log->info->findings, GPW_CODE_unread_lines,
				 (struct gpw_site){ .source = log->info->source,
						    .line = s->line,
						    .hint = "run the query again; if no GPU is "
							    "missing, give --accept unread_lines" },
				 "the server says that its answer may lack series");
	return 0;
}

static int take_token(struct gpw_log *log, struct query *q, struct gpw_error *err)
{
	const struct gpw_json_scanner *s = &q->scanner;

	switch (s->token) {
	case GPW_JSON_KEY:
		gpw_buffer_set(&q->key, s->text);
		return q->key.failed ? gpw_fail_memory(err) : 0;
	case GPW_JSON_OBJECT:
	case GPW_JSON_ARRAY:
		if (q->part == ELSEWHERE)
			open_part(log, q);
		q->has_time = false;
		return 0;
	case GPW_JSON_CLOSE:
		if (s->depth < q->part_depth) {
			q->part = ELSEWHERE;
			gpw_buffer_cut(&q->key, 0);
		}
		return 0;
	default:
		return take_scalar(log, q, err);
	}
}

/* A cut answer lacks whole GPUs, so it is an error, as is any text between the answers of a loop.
 */
static int query_next(struct gpw_log *log, struct gpw_error *err)
{
	struct query *q = log->state;
	int rc;

	q->gather.needs_id = true;
	q->scanner.in = log->in;
	while ((rc = gpw_json_next(&q->scanner, err)) > 0)
		if ((rc = take_token(log, q, err)) != 0)
			return rc;
	return rc < 0 ? -1 : gpw_gather_flush(&q->gather, log, err);
}

static void query_close(void *state)
{
	struct query *q = state;

	gpw_gather_close(&q->gather);
	gpw_json_scanner_free(&q->scanner);
	gpw_buffer_free(&q->key);
}

const struct gpw_form gpw_prometheus_query_form = {
	"prometheus-query", query_probe, query_next, sizeof(struct query), query_close, NULL,
};

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* MLPerf Training's log of one node's meter: :::MLLOG {"time_ms": T, "key": "power_reading",
 * "value": W}. */
#include "io/json.h"
#include "telemetry/form.h"

#define MARK ":::MLLOG"

static bool training_probe(const struct gpw_log *log, struct gpw_span line)
{
	(void)log;
	return gpw_span_starts_nocase(line, MARK) &&
	       gpw_span_holds_any(line, "\"power_reading\" \"power_measurement_start\"");
}

static int emit(struct gpw_log *log, const cJSON *event, const struct gpw_line *line,
		struct gpw_error *err)
{
	struct gpw_record r = { .line = line->number, .kind = GPW_KIND_METER };
	const char *value = gpw_json_text_at(event, "value");

	log->info->producer = "mlperf";
	log->info->columns[GPW_FIELD_TIME] = "time_ms";
	log->info->columns[GPW_FIELD_POWER] = "power_reading";
	log->info->columns[GPW_FIELD_GPU] = "(one meter)";
	if (gpw_log_read_time(log, gpw_span_of(gpw_json_text_at(event, "time_ms")),
			      gpw_unit_find(gpw_span_of("ms"), GPW_FIELD_TIME), r.line, &r.stamp,
			      err) < 0)
		return -1;
	r.cell[GPW_FIELD_GPU] = gpw_span_of("0");
	r.cell[GPW_FIELD_POWER] = gpw_span_of(value ? value : "");
	if (!event)
		r.damage = line->ended ? GPW_SAMPLE_MALFORMED : GPW_SAMPLE_TRUNCATED;
	return gpw_log_emit(log, &r, err);
}

static int take_event(struct gpw_log *log, const struct gpw_line *line, struct gpw_error *err)
{
	struct gpw_input *in;
	cJSON *event = NULL;
	int rc = gpw_input_open_memory(&in, gpw_span_from(line->text, strlen(MARK)),
				       log->info->source, err);

	if (rc == 0)
		rc = gpw_json_read_all(&event, in, 0, err);
	gpw_input_close(in);
	if (rc < 0 && gpw_failure_is_system(err))
		return -1;
	rc = 0;
	if (!event || gpw_json_is_at(event, "key", "power_reading"))
		rc = emit(log, event, line, err);
	else
		gpw_log_skip(log, GPW_SKIP_HEADER, line->number);
	cJSON_Delete(event);
	return rc;
}

static int training_next(struct gpw_log *log, struct gpw_error *err)
{
	struct gpw_line line;
	int rc;

	while ((rc = gpw_input_line(log->in, &line, err)) > 0) {
		rc = gpw_span_starts_nocase(line.text, MARK) ? take_event(log, &line, err)
							     : gpw_log_skip_text(log, &line, err);
		if (rc != 0)
			break;
	}
	return rc;
}

const struct gpw_form gpw_mlperf_training_form = {
	"mlperf-training", training_probe, training_next, 0, NULL, NULL,
};

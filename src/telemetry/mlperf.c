/* SPDX-License-Identifier: GPL-3.0-or-later */
/* MLPerf's spl.txt, from a wall meter: Time,MM-DD-YYYY HH:MM:SS.mmm,Watts,N,Volts,... */
#include "io/csv.h"
#include "telemetry/form.h"

enum {
	TIME_LABEL,
	TIME,
	WATTS_LABEL,
	WATTS,
	NEXT_LABEL
};

struct meter {
	struct gpw_row row;
	size_t width; /* of the first row */
};

static bool mlperf_probe(const struct gpw_log *log, struct gpw_span line)
{
	(void)log;
	return gpw_span_starts_nocase(line, "Time,") && line.n > 5 && gpw_is_digit(line.p[5]) &&
	       gpw_span_holds_nocase(line, ",Watts,");
}

/* The total comes first; the channels' own watts follow it, and are not read. */
static enum gpw_sample_status damage_of(const struct meter *m, const struct gpw_line *line)
{
	struct gpw_span next = gpw_row_cell(&m->row, NEXT_LABEL);

	if (!line->ended && m->row.width <= NEXT_LABEL)
		return GPW_SAMPLE_TRUNCATED;
	if (!gpw_span_is_nocase(gpw_row_cell(&m->row, WATTS_LABEL), "Watts") ||
	    (next.n && !gpw_is_letter(next.p[0])) ||
	    (m->row.width <= NEXT_LABEL && m->row.width != m->width) ||
	    gpw_span_holds_nocase(gpw_span_from(line->text, 1), "Time,") ||
	    gpw_span_holds_nul(line->text))
		return GPW_SAMPLE_MALFORMED;
	return GPW_SAMPLE_OK;
}

static int emit(struct gpw_log *log, struct meter *m, const struct gpw_line *line,
		struct gpw_error *err)
{
	struct gpw_record r = { .line = line->number, .kind = GPW_KIND_METER };

	if (gpw_csv_split(&m->row, line, ',', log->info->source, err) < 0)
		return -1;
	if (!m->width) {
		m->width = m->row.width;
		log->date_order = GPW_MONTH_FIRST;
		log->info->producer = "mlperf";
		log->info->columns[GPW_FIELD_TIME] = "Time";
		log->info->columns[GPW_FIELD_POWER] = "Watts";
		log->info->columns[GPW_FIELD_GPU] = "(one meter)";
	}
	if (gpw_log_read_time(log, gpw_row_cell(&m->row, TIME), NULL, r.line, &r.stamp, err) < 0)
		return -1;
	if (m->row.width <= WATTS_LABEL)
		r.stamp.when = GPW_WHEN_BAD;
	r.cell[GPW_FIELD_GPU] = gpw_span_of("0");
	r.cell[GPW_FIELD_POWER] = gpw_row_cell(&m->row, WATTS);
	r.damage = damage_of(m, line);
	return gpw_log_emit(log, &r, err);
}

static int mlperf_next(struct gpw_log *log, struct gpw_error *err)
{
	struct gpw_line line;
	int rc;

	while ((rc = gpw_input_line(log->in, &line, err)) > 0) {
		if (gpw_span_starts_nocase(line.text, "Time,"))
			return emit(log, log->state, &line, err);
		if (gpw_log_skip_text(log, &line, err) < 0)
			return -1;
	}
	return rc;
}

static void mlperf_close(void *state)
{
	gpw_row_free(&((struct meter *)state)->row);
}

const struct gpw_form gpw_mlperf_form = {
	"mlperf", mlperf_probe, mlperf_next, sizeof(struct meter), mlperf_close, NULL,
};

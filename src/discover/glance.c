/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Looks at a file's head as a log, and failing that line by line. */
#include "discover/glance.h"

#include "telemetry/log.h"
#include "telemetry/unread.h"

#define HEAD_BYTES ((size_t)64 << 10)
#define MOST_ROWS 512
/* A summary or a dump has each GPU once, or before and after. */
#define LEAST_ROWS_OF_A_SERIES 5
#define LEAST_HEADLESS_ROWS 4
#define MOST_LINES 2000

static bool is_known_binary(struct gpw_span head)
{
	static const char *const magics[] = { "\x89PNG", "\xff\xd8\xff", "GIF8",
					      "%PDF",	 "RIFF",	 "\177ELF" };

	for (size_t i = 0; i < GPW_COUNT(magics); i++)
		if (gpw_span_starts_nocase(head, magics[i]))
			return true;
	return false;
}

struct rows {
	struct gpw_buffer first_gpu;
	size_t of_first_gpu, timed;
};

static enum gpw_holding holding_of_log(const struct gpw_log_info *info, const struct rows *rows)
{
	const char *const *columns = info->columns;

	if (!columns[GPW_FIELD_POWER])
		return columns[GPW_FIELD_GPU] && rows->timed ? GPW_HOLDS_GPU_ROWS
							     : GPW_HOLDS_OTHER_DATA;
	if (rows->timed)
		return GPW_HOLDS_SAMPLES;
	if (!info->rows)
		return GPW_HOLDS_POWER_HEADER;
	/* A sweep's summary may list one model of GPU many times. */
	return rows->of_first_gpu >= LEAST_ROWS_OF_A_SERIES &&
			       (info->producer || columns[GPW_FIELD_TIME] ||
				gpw_span_is_digits(gpw_buffer_span(&rows->first_gpu)))
		       ? GPW_HOLDS_UNREAD_POWER
		       : GPW_HOLDS_POWER_SUMMARY;
}

/* Leaves *holding alone unless some form finds a header or a record. */
static int glance_as_log(enum gpw_holding *holding, struct gpw_span head, struct gpw_error *err)
{
	struct gpw_log_request request = { .file = gpw_on_disk("-") };
	struct gpw_log_info info = { 0 };
	struct rows rows = { 0 };
	const struct gpw_sample *s;
	struct gpw_log *log = NULL;
	int rc = gpw_stream_open_memory(&request.stream, head, err) < 0
			 ? -1
			 : gpw_log_open(&log, &request, &gpw_default_options, &info, err);

	while (rc >= 0 && info.rows < MOST_ROWS && (rc = gpw_log_next(log, &s, err)) > 0) {
		if (info.rows == 1)
			gpw_buffer_puts(&rows.first_gpu, s->gpu);
		rows.of_first_gpu += strcmp(s->gpu, gpw_buffer_text(&rows.first_gpu)) == 0;
		rows.timed += s->has_time;
	}
	if (info.rows || info.skipped[GPW_SKIP_HEADER].count)
		*holding = holding_of_log(&info, &rows);
	if (rows.first_gpu.failed)
		rc = gpw_fail_memory(err);
	gpw_log_close(log);
	gpw_log_info_free(&info);
	gpw_buffer_free(&rows.first_gpu);
	return rc < 0 && gpw_failure_is_system(err) ? -1 : 0;
}

static enum gpw_holding glance_at_lines(struct gpw_span head)
{
	size_t looks[GPW_LOOK_COUNT] = { 0 };
	size_t lines = 0;
	bool has_header = false;
	struct gpw_span start = gpw_span_skip_space(head);

	for (struct gpw_span line; lines < MOST_LINES && gpw_span_next_item(&head, '\n', &line);) {
		line.n -= line.n && line.p[line.n - 1] == '\r';
		if (!line.n)
			continue;

		enum gpw_look look = gpw_line_look(line);

		has_header |= !lines++ && look == GPW_LOOKS_LIKE_PROSE;
		looks[look]++;
	}
	if (looks[GPW_LOOKS_BINARY])
		return GPW_HOLDS_UNKNOWN_BYTES;
	if (looks[GPW_LOOKS_LIKE_POWER] > gpw_harmless_lines(UINT64_MAX) ||
	    (looks[GPW_LOOKS_LIKE_POWER] >= (size_t)2 * LEAST_ROWS_OF_A_SERIES &&
	     looks[GPW_LOOKS_LIKE_POWER] * 10 >= lines * 9))
		return GPW_HOLDS_UNREAD_POWER;
	if (gpw_span_starts_nocase(start, "{") || gpw_span_starts_nocase(start, "[{"))
		return GPW_HOLDS_OTHER_DATA;
	if (looks[GPW_LOOKS_LIKE_A_ROW] * 10 < lines * 8 ||
	    looks[GPW_LOOKS_LIKE_A_ROW] < LEAST_HEADLESS_ROWS)
		return lines ? GPW_HOLDS_PROSE : GPW_HOLDS_NOTHING;
	return has_header ? GPW_HOLDS_OTHER_DATA : GPW_HOLDS_HEADLESS_ROWS;
}

/* Its figures are of logs that are accounted for by themselves. */
static bool is_own_output(struct gpw_span head)
{
	return gpw_span_holds_nocase(head, "power_valid") ||
	       gpw_span_starts_nocase(head, "# HELP gpw_") || gpw_span_starts_nocase(head, "VALID");
}

static int glance_at_head(enum gpw_holding *holding, struct gpw_span head, struct gpw_error *err)
{
	*holding = GPW_HOLDS_OTHER_DATA;
	if (is_known_binary(head) || is_own_output(head))
		return 0;

	enum gpw_holding by_lines = *holding = glance_at_lines(head);

	/* A form would try each line as a header, which is slow, and a server's log has none. */
	if (by_lines == GPW_HOLDS_UNKNOWN_BYTES ||
	    (by_lines == GPW_HOLDS_PROSE && !gpw_span_holds_any(head, "power pwr watt")))
		return 0;
	if (glance_as_log(holding, head, err) < 0)
		return -1;
	if (*holding == GPW_HOLDS_OTHER_DATA && by_lines == GPW_HOLDS_UNREAD_POWER)
		*holding = by_lines;
	return 0;
}

int gpw_glance(enum gpw_holding *holding, struct gpw_file file, struct gpw_error *err)
{
	struct gpw_input *in;
	int rc = gpw_file_open(&in, file, err) < 0 ? -1 : gpw_input_want(in, HEAD_BYTES, err);

	if (rc >= 0) {
		struct gpw_span held = gpw_input_held(in);

		rc = glance_at_head(holding,
				    (struct gpw_span){ held.p, GPW_MIN(held.n, HEAD_BYTES) }, err);
	} else if (!gpw_failure_is_system(err)) {
		*holding =
			err->status == GPW_E_MISSING ? GPW_HOLDS_NO_FILE : GPW_HOLDS_UNKNOWN_BYTES;
		rc = 0;
	}
	gpw_input_close(in);
	return rc;
}

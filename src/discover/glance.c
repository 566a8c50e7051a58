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
#define MOST_LINES_OF_A_COMPLAINT 20
#define MOST_WORDS_OF_A_COLUMN 3
/* How far text is searched for samples, and at how many places. A server's log may be gigabytes. */
#define MOST_TEXT_BYTES ((uint64_t)16 << 20)
#define MOST_TRIES 16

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
	size_t of_first_gpu, timed, instants;
	int64_t last_ns;
};

static enum gpw_holding holding_of_log(const struct gpw_log_info *info, const struct rows *rows)
{
	const char *const *columns = info->columns;

	if (!columns[GPW_FIELD_POWER])
		return columns[GPW_FIELD_GPU] && rows->timed ? GPW_HOLDS_GPU_ROWS
							     : GPW_HOLDS_OTHER_DATA;
	if (rows->timed)
		return rows->instants >= LEAST_ROWS_OF_A_SERIES ? GPW_HOLDS_SAMPLES
								: GPW_HOLDS_SNAPSHOT;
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
static int glance_as_log(enum gpw_holding *holding, struct gpw_span head,
			 const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_log_request request = { .file = gpw_on_disk("-") };
	struct gpw_log_info info = { 0 };
	struct rows rows = { 0 };
	const struct gpw_sample *s;
	struct gpw_log *log = NULL;
	int rc = gpw_stream_open_memory(&request.stream, head, err) < 0
			 ? -1
			 : gpw_log_open(&log, &request, options, &info, err);

	while (rc >= 0 && info.rows < MOST_ROWS && (rc = gpw_log_next(log, &s, err)) > 0) {
		if (info.rows == 1)
			gpw_buffer_puts(&rows.first_gpu, s->gpu);
		rows.timed += s->has_time;
		if (strcmp(s->gpu, gpw_buffer_text(&rows.first_gpu)) != 0)
			continue;
		rows.of_first_gpu++;
		if (s->has_time && s->time_ns != rows.last_ns) {
			rows.instants++;
			rows.last_ns = s->time_ns;
		}
	}
	if (info.rows || info.skipped[GPW_SKIP_HEADER].count)
		*holding = holding_of_log(&info, &rows);
	/* A service's series of GPUs, under no name or one that may be of power. */
	if (!info.columns[GPW_FIELD_POWER] && info.hints[GPW_FIELD_POWER] &&
	    gpw_log_is_exporters(&info) &&
	    (info.columns[GPW_FIELD_GPU] || info.columns[GPW_FIELD_UUID]))
		*holding = GPW_HOLDS_UNREAD_POWER;
	if (rows.first_gpu.failed)
		rc = gpw_fail_memory(err);
	gpw_log_close(log);
	gpw_log_info_free(&info);
	gpw_buffer_free(&rows.first_gpu);
	return rc < 0 && gpw_failure_is_system(err) ? -1 : 0;
}

/* Seconds since 1970, or a time of day. */
static bool has_stamp(struct gpw_span line)
{
	size_t digits = 0;
	bool is_fraction = false;

	for (size_t i = 0; i < line.n; i++) {
		if (gpw_is_digit(line.p[i])) {
			if (++digits >= 9 && !is_fraction)
				return true;
			continue;
		}
		if (digits && line.p[i] == ':' && gpw_starts_with_digit(gpw_span_from(line, i + 1)))
			return true;
		is_fraction = line.p[i] == '.';
		digits = 0;
	}
	return false;
}

static bool is_complaint(struct gpw_span line)
{
	return gpw_span_holds_any(
		       line, "error fail denied refused unable cannot killed terminated -smi") ||
	       gpw_span_has_word(line, "no not", gpw_span_of(""));
}

/* A line of short names, and under it another with as many cells. Its cells may be all words. */
static bool starts_as_table(struct gpw_span head)
{
	struct gpw_span header, row;
	size_t columns = 0;

	if (!gpw_span_next_item(&head, '\n', &header) || !gpw_span_next_item(&head, '\n', &row) ||
	    gpw_span_equal(header, row) || memchr(header.p, ':', header.n) || is_complaint(header))
		return false;

	char separator = memchr(header.p, '\t', header.n) ? '\t' : ',';

	for (struct gpw_span name, cell; gpw_span_next_item(&header, separator, &name); columns++) {
		size_t words = 0;

		if (gpw_starts_with_digit(name))
			return false;
		for (struct gpw_span word; gpw_span_next_word(&name, &word);)
			words++;
		if (words > MOST_WORDS_OF_A_COLUMN || !gpw_span_next_item(&row, separator, &cell))
			return false;
	}
	return columns > 1;
}

struct lines {
	size_t all, stamped, complaints;
	size_t looks[GPW_LOOK_COUNT];
	bool has_header;
};

static struct lines count_lines(struct gpw_span head)
{
	struct lines n = { 0 };

	for (struct gpw_span line; n.all < MOST_LINES && gpw_span_next_item(&head, '\n', &line);) {
		line.n -= line.n && line.p[line.n - 1] == '\r';
		if (!line.n)
			continue;

		enum gpw_look look = gpw_line_look(line);

		n.has_header |= !n.all++ && look == GPW_LOOKS_LIKE_PROSE;
		n.looks[look]++;
		n.stamped += look == GPW_LOOKS_LIKE_A_ROW && has_stamp(line);
		n.complaints += n.all <= MOST_LINES_OF_A_COMPLAINT && is_complaint(line);
	}
	return n;
}

static enum gpw_holding glance_at_lines(struct gpw_span head)
{
	struct gpw_span start = gpw_span_skip_space(head);
	struct lines n = count_lines(head);
	size_t rows = n.looks[GPW_LOOKS_LIKE_A_ROW];
	size_t readings = n.looks[GPW_LOOKS_LIKE_POWER];

	if (!n.all)
		return GPW_HOLDS_NOTHING;
	if (n.looks[GPW_LOOKS_BINARY])
		return GPW_HOLDS_UNKNOWN_BYTES;
	if (readings > gpw_harmless_lines(UINT64_MAX) ||
	    (readings >= (size_t)2 * LEAST_ROWS_OF_A_SERIES && readings * 10 >= n.all * 9))
		return GPW_HOLDS_UNREAD_POWER;
	if (gpw_span_starts_nocase(start, "{") || gpw_span_starts_nocase(start, "[{"))
		return GPW_HOLDS_OTHER_DATA;
	if (rows * 10 >= n.all * 8 && rows >= LEAST_HEADLESS_ROWS) {
		if (n.has_header)
			return GPW_HOLDS_OTHER_DATA;
		return n.stamped ? GPW_HOLDS_HEADLESS_ROWS : GPW_HOLDS_BARE_NUMBERS;
	}
	if (starts_as_table(start))
		return GPW_HOLDS_OTHER_DATA;
	/* A sampler in a loop complains again and again. */
	return n.complaints > (n.all > MOST_LINES_OF_A_COMPLAINT ? MOST_LINES_OF_A_COMPLAINT / 4
								 : 0)
		       ? GPW_HOLDS_COMPLAINT
		       : GPW_HOLDS_PROSE;
}

static bool is_text(enum gpw_holding holding)
{
	return holding == GPW_HOLDS_PROSE || holding == GPW_HOLDS_COMPLAINT;
}

/* Where the first line that names power starts, or text.n. Each such word has a W. */
static size_t find_power(struct gpw_span text)
{
	for (size_t i = 0; i < text.n; i++) {
		if ((text.p[i] | ' ') != 'w')
			continue;
		if (gpw_span_starts_nocase(gpw_span_from(text, i), "watt") ||
		    (i >= 1 && gpw_span_starts_nocase(gpw_span_from(text, i - 1), "pwr")) ||
		    (i >= 2 && gpw_span_starts_nocase(gpw_span_from(text, i - 2), "power"))) {
			const char *end = memrchr(text.p, '\n', i);

			return end ? (size_t)(end + 1 - text.p) : 0;
		}
	}
	return text.n;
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
	    (is_text(by_lines) && find_power(head) == head.n))
		return 0;
	if (glance_as_log(holding, head, &gpw_default_options, err) < 0)
		return -1;
	if (*holding == GPW_HOLDS_OTHER_DATA && by_lines == GPW_HOLDS_UNREAD_POWER)
		*holding = by_lines;
	return 0;
}

/* In addition, since a log that lacks the names that the options give is a log all the same. */
static int glance_by_names(enum gpw_holding *holding, struct gpw_span head,
			   const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_options named = gpw_default_options;
	enum gpw_holding seen = *holding;

	if (!options->power_column || seen == GPW_HOLDS_UNKNOWN_BYTES || is_known_binary(head) ||
	    is_own_output(head))
		return 0;
	named.power_column = options->power_column;
	named.time_column = options->time_column;
	named.gpu_column = options->gpu_column;
	if (glance_as_log(&seen, head, &named, err) < 0)
		return -1;
	if (seen >= GPW_HOLDS_POWER_SUMMARY)
		*holding = GPW_MAX(*holding, seen);
	return 0;
}

static struct gpw_span head_of(const struct gpw_input *in)
{
	struct gpw_span held = gpw_input_held(in);

	return (struct gpw_span){ held.p, GPW_MIN(held.n, HEAD_BYTES) };
}

/*
 * A sampler may share its output with a program that has much to say first. The steps overlap, so
 * that a header is seen with its rows.
 */
static int search_text(struct gpw_glimpse *out, struct gpw_input *in, struct gpw_error *err)
{
	for (size_t tries = 0; tries < MOST_TRIES && gpw_input_offset(in) < MOST_TEXT_BYTES;) {
		enum gpw_holding holding = GPW_HOLDS_PROSE;
		int more = gpw_input_want(in, HEAD_BYTES, err);
		struct gpw_span text = head_of(in);
		size_t at = find_power(text);

		if (more < 0)
			return gpw_failure_is_system(err) ? -1 : 0;
		if (at < text.n && (at < HEAD_BYTES / 2 || !more)) {
			tries++;
			if (glance_as_log(&holding, gpw_span_from(text, at), &gpw_default_options,
					  err) < 0)
				return -1;
		}
		if (holding == GPW_HOLDS_SAMPLES)
			out->holding = holding;
		if (holding == GPW_HOLDS_SAMPLES || !more) {
			out->is_partial = false;
			break;
		}
		in->at += at < HEAD_BYTES / 2 ? HEAD_BYTES / 2 : GPW_MIN(at, HEAD_BYTES - 1024);
	}
	return 0;
}

int gpw_glance(struct gpw_glimpse *out, struct gpw_file file, const struct gpw_options *options,
	       struct gpw_error *err)
{
	struct gpw_input *in;
	int rc = gpw_file_open(&in, file, err) < 0 ? -1 : gpw_input_want(in, HEAD_BYTES, err);

	out->is_partial = rc > 0;
	if (rc >= 0) {
		rc = glance_at_head(&out->holding, head_of(in), err);
		if (rc == 0)
			rc = glance_by_names(&out->holding, head_of(in), options, err);
		if (rc == 0 && out->is_partial &&
		    (is_text(out->holding) || out->holding == GPW_HOLDS_BARE_NUMBERS))
			rc = search_text(out, in, err);
	} else if (!gpw_failure_is_system(err)) {
		out->holding =
			err->status == GPW_E_MISSING ? GPW_HOLDS_NO_FILE : GPW_HOLDS_UNKNOWN_BYTES;
		rc = 0;
	}
	gpw_input_close(in);
	return rc;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* rocm-smi's text: the table that it prints without options, and lines of "GPU[0] : NAME: VALUE".
 */
#include "telemetry/gather.h"
#include "telemetry/prefix.h"

#define MOST_WORDS 32
/* Of the words after the cap: VRAM% and GPU%, or in old versions two overdrives and GPU%. */
#define MOST_AFTER_CAP 3
#define LEAST_BEFORE_CAP 6

struct rocm {
	struct gpw_gather gather; /* first, so that take_line() can find the rest */
	bool has_table;
};

struct entry {
	struct gpw_span gpu, name, value;
};

static bool parse_entry(struct gpw_span rest, struct entry *e)
{
	if (!gpw_span_starts_nocase(rest, "GPU["))
		return false;
	rest = gpw_span_from(rest, strlen("GPU["));
	if (!gpw_span_next_item(&rest, ']', &e->gpu) || !gpw_span_is_digits(e->gpu) ||
	    !gpw_span_next_item(&rest, ':', &e->name) || !gpw_span_next_item(&rest, ':', &e->name))
		return false;
	e->value = rest.p ? gpw_span_trim(rest) : gpw_span_of("");
	return true;
}

static bool is_header(struct gpw_span line)
{
	return (gpw_span_starts_nocase(line, "Device ") || gpw_span_starts_nocase(line, "GPU ")) &&
	       gpw_span_holds_nocase(line, " PwrCap") && gpw_span_holds_nocase(line, " SCLK");
}

static bool rocm_probe(const struct gpw_log *log, struct gpw_span line)
{
	struct entry e;

	return is_header(line) ||
	       (parse_entry(line, &e) &&
		gpw_column_meaning(e.name, log->options).field == GPW_FIELD_POWER);
}

static int add(struct gpw_log *log, struct gpw_gather *g, const struct entry *e,
	       const struct gpw_line *line, enum gpw_sample_status damage, struct gpw_error *err)
{
	struct gpw_gathered_reading reading = { .value = e->value,
						.stamp = gpw_log_time_at(log, line->number),
						.line = line->number,
						.damage = damage };

	gpw_gather_start(g);
	gpw_gather_name(g, log, e->name);
	gpw_gather_label(g, log, gpw_span_of("gpu"), e->gpu);
	return gpw_gather_add(g, log, &reading, err);
}

/* The columns change from release to release and hold blanks, so cells are told by their units. */
static int take_row(struct gpw_log *log, struct gpw_gather *g, const struct gpw_line *line,
		    struct gpw_error *err)
{
	struct gpw_span words[MOST_WORDS];
	struct gpw_span rest = line->text;
	struct gpw_span power = gpw_span_of("N/A");
	struct gpw_span cap = { 0 };
	size_t count = 0;
	size_t in_watts = 0;

	while (count < MOST_WORDS && gpw_span_next_word(&rest, &words[count]))
		count++;
	if (count <= LEAST_BEFORE_CAP || !gpw_span_is_digits(words[0]) ||
	    !memchr(line->text.p, '%', line->text.n))
		return gpw_log_skip_text(log, line, err);
	for (size_t i = 1; i < count; i++) {
		if (!gpw_reading_is_whole(words[i]))
			continue;
		if (i >= LEAST_BEFORE_CAP && i + MOST_AFTER_CAP + 1 >= count)
			cap = words[i];
		else if (!in_watts++)
			power = words[i];
	}

	bool is_whole = in_watts <= 1 && count < MOST_WORDS && !gpw_span_holds_nul(line->text);
	enum gpw_sample_status damage = !line->ended && !cap.p ? GPW_SAMPLE_TRUNCATED
					: is_whole	       ? GPW_SAMPLE_OK
							       : GPW_SAMPLE_MALFORMED;
	const struct entry entries[] = {
		{ words[0], gpw_span_of("AvgPwr"), power },
		{ words[0], gpw_span_of("PwrCap"), cap.p ? cap : gpw_span_of("N/A") },
		{ words[0], gpw_span_of("GPU use"),
		  line->ended ? words[count - 1] : gpw_span_of("N/A") },
	};
	/* Only the first can end the GPU's last instant. */
	int rc = add(log, g, &entries[0], line, damage, err);

	for (size_t i = 1; rc >= 0 && i < GPW_COUNT(entries); i++)
		rc |= add(log, g, &entries[i], line, damage, err);
	return rc;
}

static int take_line(struct gpw_log *log, struct gpw_gather *g, const struct gpw_line *line,
		     struct gpw_error *err)
{
	struct rocm *r = (struct rocm *)g;
	struct gpw_span text = gpw_span_trim(line->text);
	struct entry e;

	if (parse_entry(text, &e) && !gpw_span_holds_nul(text))
		return add(log, g, &e, line, line->ended ? GPW_SAMPLE_OK : GPW_SAMPLE_TRUNCATED,
			   err);
	if (is_header(text) || (r->has_table && gpw_span_starts_nocase(text, "(")) ||
	    (gpw_span_starts_nocase(text, "===") && !gpw_time_in_line(text).n)) {
		r->has_table |= is_header(text);
		gpw_headings_add(log, line);
		gpw_log_skip(log, GPW_SKIP_HEADER, line->number);
		return 0;
	}
	return r->has_table ? take_row(log, g, line, err) : gpw_log_skip_text(log, line, err);
}

static int rocm_next(struct gpw_log *log, struct gpw_error *err)
{
	return gpw_gather_lines(log->state, log, take_line, err);
}

const struct gpw_form gpw_rocm_text_form = {
	"rocm-smi-text", rocm_probe, rocm_next, sizeof(struct rocm), gpw_gather_close, NULL,
};

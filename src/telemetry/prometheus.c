/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Prometheus text, as DCGM, AMD's exporter and Omnistat serve it: NAME{LABEL="TEXT",...} VALUE
 * [TIME]. */
#include "base/number.h"
#include "telemetry/gather.h"
#include "telemetry/prefix.h"

struct entry {
	struct gpw_span name, labels, value, time;
};

static struct gpw_span take_name(struct gpw_span *rest)
{
	struct gpw_span name = { rest->p, 0 };

	while (name.n < rest->n &&
	       (gpw_is_letter(name.p[name.n]) || name.p[name.n] == '_' ||
		(name.n && (name.p[name.n] == ':' || gpw_is_digit(name.p[name.n])))))
		name.n++;
	*rest = gpw_span_from(*rest, name.n);
	return name;
}

/* Escapes stay as they are, since an id only has to be told from others. */
static bool take_label(struct gpw_span *rest, struct gpw_span *key, struct gpw_span *value)
{
	struct gpw_span text = gpw_span_trim(*rest);

	*key = take_name(&text);
	if (!key->n || !gpw_span_starts_nocase(text, "=\""))
		return false;
	*value = (struct gpw_span){ text.p + 2, 0 };
	for (text = gpw_span_from(text, 2); value->n < text.n && text.p[value->n] != '"';)
		value->n += text.p[value->n] == '\\' ? 2 : 1;
	if (value->n >= text.n)
		return false;
	text = gpw_span_from(text, value->n + 1);
	*rest = gpw_span_from(text, gpw_span_starts_nocase(text, ","));
	return true;
}

static bool is_number(struct gpw_span word)
{
	double number;

	return gpw_parse_double(word, &number) || gpw_span_is_nocase(word, "nan") ||
	       gpw_span_ends_nocase(word, "inf");
}

static bool parse_entry(struct gpw_span rest, struct entry *e)
{
	struct gpw_span key, value;

	*e = (struct entry){ .name = take_name(&rest) };
	if (gpw_span_starts_nocase(rest, "{")) {
		e->labels = rest = gpw_span_from(rest, 1);
		while (take_label(&rest, &key, &value))
			;
		if (!gpw_span_starts_nocase(rest, "}"))
			return false;
		rest = gpw_span_from(rest, 1);
	}
	if (!e->name.n || !rest.n || !gpw_is_blank(rest.p[0]) ||
	    !gpw_span_next_word(&rest, &e->value) || !is_number(e->value))
		return false;
	/* OpenMetrics may put an exemplar after a #. */
	if (!gpw_span_next_word(&rest, &value) || value.p[0] == '#')
		return true;
	e->time = value;
	return is_number(value) && (!gpw_span_next_word(&rest, &value) || value.p[0] == '#');
}

static bool is_comment(struct gpw_span line)
{
	return gpw_span_starts_nocase(line, "# HELP ") || gpw_span_starts_nocase(line, "# TYPE ") ||
	       gpw_span_starts_nocase(line, "# UNIT ") || gpw_span_is(line, "# EOF");
}

static bool prometheus_probe(const struct gpw_log *log, struct gpw_span line)
{
	struct entry e;

	(void)log;
	if (gpw_span_starts_nocase(line, "#"))
		return is_comment(line) && (line.p[2] == 'H' || line.p[2] == 'T') &&
		       line.p[3] < 'a';
	return memchr(line.p, '{', line.n) && parse_entry(line, &e) && e.labels.p;
}

static int take_line(struct gpw_log *log, struct gpw_gather *g, const struct gpw_line *line,
		     struct gpw_error *err)
{
	struct gpw_span text = gpw_span_trim(line->text);
	struct entry e;

	if (is_comment(text)) {
		gpw_log_skip(log, GPW_SKIP_HEADER, line->number);
		return 0;
	}
	if (gpw_span_holds_nul(text) || !parse_entry(text, &e) ||
	    (!e.labels.p && gpw_time_in_line(text).n))
		return gpw_log_skip_text(log, line, err);
	gpw_gather_start(g);
	if (!gpw_gather_name(g, log, e.name))
		return 0;
	for (struct gpw_span key, value; take_label(&e.labels, &key, &value);)
		gpw_gather_label(g, log, key, value);

	struct gpw_gathered_reading reading = { .value = e.value,
						.stamp = gpw_log_time_at(log, line->number),
						.line = line->number,
						.damage = line->ended ? GPW_SAMPLE_OK
								      : GPW_SAMPLE_TRUNCATED };

	if (e.time.n && gpw_log_read_time(log, e.time, NULL, line->number, &reading.stamp, err) < 0)
		return -1;
	/* Its time may be what is cut. */
	if (!line->ended && reading.stamp.when != GPW_WHEN_ABSENT && !reading.stamp.time_line)
		reading.stamp.when = GPW_WHEN_BAD;
	return gpw_gather_add(g, log, &reading, err);
}

static int prometheus_next(struct gpw_log *log, struct gpw_error *err)
{
	struct gpw_gather *g = log->state;

	g->needs_id = true;
	return gpw_gather_lines(g, log, take_line, err);
}

const struct gpw_form gpw_prometheus_form = {
	"prometheus",	  prometheus_probe,
	prometheus_next,  sizeof(struct gpw_gather),
	gpw_gather_close, NULL,
};

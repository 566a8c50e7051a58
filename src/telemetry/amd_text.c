/* SPDX-License-Identifier: GPL-3.0-or-later */
/* amd-smi's indented text: a block for each "GPU: 0", alone or among other commands' output. */
#include "telemetry/keyed.h"

struct text {
	struct gpw_keyed keyed;
	bool in_block;
	bool is_flush;		       /* amd-smi 6.0 does not indent the headings of a block */
	enum gpw_sample_status damage; /* of the block, if it should end here without its power */
	struct gpw_buffer group;       /* the nearest heading above */
	size_t group_indent;
	size_t skipped_indent; /* lines indented this much are in a group that is not read; 0 if
				  none */
};

struct entry {
	size_t indent;
	struct gpw_span key, value; /* key.p is NULL for a line without a colon */
};

static struct entry parse_entry(struct gpw_span line)
{
	struct gpw_span rest = gpw_span_trim(line);
	struct entry e = { .indent = (size_t)(rest.p - line.p) };

	gpw_span_next_item(&rest, ':', &e.key);
	e.value = gpw_span_trim(rest);
	if (!rest.p)
		e.key = (struct gpw_span){ 0 };
	return e;
}

static bool opens_block(const struct entry *e)
{
	return !e->indent && gpw_span_is_nocase(e->key, "GPU") && gpw_span_is_digits(e->value);
}

static bool is_flush_heading(const struct entry *e)
{
	for (size_t i = 0; i < e->key.n; i++)
		if (e->key.p[i] != '_' && (e->key.p[i] < 'A' || e->key.p[i] > 'Z'))
			return false;
	return e->key.n && !gpw_starts_with_digit(e->value);
}

static void take_entry(struct gpw_log *log, struct text *t, const struct entry *e,
		       const struct gpw_line *line)
{
	if (!e->key.p || (t->skipped_indent && e->indent >= t->skipped_indent))
		return;
	t->skipped_indent = 0;
	if (e->indent <= t->group_indent)
		gpw_buffer_cut(&t->group, 0);
	if (!e->value.n) {
		gpw_buffer_set(&t->group, e->key);
		t->group_indent = e->indent;
		t->skipped_indent = gpw_keyed_skips_group(e->key) ? e->indent + 1 : 0;
	} else if (line->ended || gpw_reading_is_whole(e->value)) {
		gpw_keyed_offer(&t->keyed, log, gpw_buffer_span(&t->group), e->key, e->value, 1,
				line->number);
	}
}

static int close_block(struct gpw_log *log, struct text *t, struct gpw_error *err)
{
	bool lost = t->keyed.log_has_power && !t->keyed.slot[GPW_FIELD_POWER].set;
	int rc = gpw_keyed_emit(&t->keyed, log, lost ? t->damage : GPW_SAMPLE_OK, err);

	gpw_keyed_forget(&t->keyed, 0);
	t->in_block = false;
	return t->group.failed ? gpw_fail_memory(err) : rc;
}

static int take_line(struct gpw_log *log, struct text *t, const struct gpw_line *line,
		     struct gpw_error *err)
{
	struct entry e = parse_entry(line->text);
	bool zeroed = gpw_span_holds_nul(line->text);

	/* What follows zeros may be another block's. */
	if (t->in_block && line->number == t->keyed.slot[GPW_FIELD_GPU].line + 1)
		t->is_flush = !e.indent;
	if (t->in_block &&
	    ((!e.indent && line->text.n && !(t->is_flush && is_flush_heading(&e))) || zeroed)) {
		t->damage = zeroed ? GPW_SAMPLE_MALFORMED : GPW_SAMPLE_OK;
		gpw_input_unread(log->in, line);
		return close_block(log, t, err);
	}
	t->in_block |= opens_block(&e);
	if (!t->in_block)
		return gpw_log_skip_text(log, line, err);
	t->damage = line->ended ? GPW_SAMPLE_OK : GPW_SAMPLE_TRUNCATED;
	take_entry(log, t, &e, line);
	return 0;
}

static int text_next(struct gpw_log *log, struct gpw_error *err)
{
	struct text *t = log->state;
	struct gpw_line line;
	int rc;

	while ((rc = gpw_input_line(log->in, &line, err)) > 0) {
		rc = take_line(log, t, &line, err);
		if (rc != 0)
			return rc;
	}
	return rc == 0 && t->in_block ? close_block(log, t, err) : rc;
}

static bool text_probe(const struct gpw_log *log, struct gpw_span line)
{
	struct entry e = parse_entry(line);

	(void)log;
	return opens_block(&e);
}

static struct gpw_span text_column_name(const void *state, size_t column)
{
	return gpw_keyed_name(&((const struct text *)state)->keyed, column);
}

static void text_close(void *state)
{
	struct text *t = state;

	gpw_keyed_free(&t->keyed);
	gpw_buffer_free(&t->group);
}

const struct gpw_form gpw_amd_text_form = {
	"text", text_probe, text_next, sizeof(struct text), text_close, text_column_name,
};

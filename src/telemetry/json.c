/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * JSON from amd-smi, rocm-smi and AIPerf: any number of documents, with text or times between them.
 * A record is an object that has a GPU's id, or that stands under a key such as "card0".
 */
#include "io/json_scan.h"
#include "telemetry/keyed.h"

#define HEAD_BYTES 256
#define KEY_BYTES 96

struct json {
	struct gpw_json_scanner scanner;
	struct gpw_keyed keyed;
	/* The last key at each depth; empty in an array. */
	struct {
		char text[KEY_BYTES];
		size_t n;
		size_t queued;	   /* the samples that waited when its container opened */
		uint64_t hostless; /* the records that then had no host */
	} key[GPW_MAX_JSON_DEPTH + 1];
	/* For {"value": 468, "unit": "W"}, whose members come in either order. */
	struct gpw_keyed_slot *valued;
	struct gpw_buffer unit;
	bool done;
};

static struct gpw_span key_at(const struct json *j, size_t depth)
{
	return (struct gpw_span){ j->key[depth].text, j->key[depth].n };
}

/* Where a document starts in the line, after nothing or after a time; SIZE_MAX if none does. */
static size_t document_start(struct gpw_span line)
{
	for (size_t i = 0; i < line.n && i < HEAD_BYTES; i++) {
		if (line.p[i] != '{' && line.p[i] != '[')
			continue;

		struct gpw_span before = gpw_span_trim((struct gpw_span){ line.p, i });
		struct gpw_span after = gpw_span_trim(gpw_span_from(line, i + 1));

		if ((!after.n ||
		     (after.p[0] && strchr(line.p[i] == '{' ? "\"}" : "{[]", after.p[0]))) &&
		    (!before.n || gpw_time_in_line(before).n))
			return i;
	}
	return SIZE_MAX;
}

/* 1: the input stands at a document. */
static int find_document(struct gpw_log *log, struct gpw_error *err)
{
	struct gpw_line line;
	int rc;

	while ((rc = gpw_input_peek_line(log->in, 0, 2 * (size_t)HEAD_BYTES, &line, err)) > 0) {
		size_t start = document_start(line.text);

		if (start != SIZE_MAX) {
			line.text = gpw_span_trim((struct gpw_span){ line.text.p, start });
			log->in->at += start;
			return line.text.n && gpw_log_skip_text(log, &line, err) < 0 ? -1 : 1;
		}
		if (gpw_input_line(log->in, &line, err) < 0 ||
		    (gpw_span_trim(line.text).n && gpw_log_skip_text(log, &line, err) < 0))
			return -1;
	}
	return rc;
}

static void take_scalar(struct gpw_log *log, struct json *j)
{
	const struct gpw_json_scanner *s = &j->scanner;
	struct gpw_span key = key_at(j, s->depth);
	struct gpw_span value = s->token == GPW_JSON_NULL ? gpw_span_of("") : s->text;
	size_t depth = s->depth;

	if (!key.n)
		return;
	if (gpw_span_is(key, "unit")) {
		gpw_buffer_set(&j->unit, value);
	} else if (gpw_span_is(key, "value") && depth >= 2) {
		j->valued = gpw_keyed_offer(&j->keyed, log, key_at(j, depth - 2),
					    key_at(j, depth - 1), value, depth - 1, s->line);
	} else {
		gpw_keyed_offer(&j->keyed, log, key_at(j, depth - 1), key, value, depth, s->line);
	}
}

static int open_container(struct gpw_log *log, struct json *j, struct gpw_error *err)
{
	struct gpw_json_scanner *s = &j->scanner;
	struct gpw_span name = key_at(j, s->depth - 1);

	j->key[s->depth].n = 0;
	j->key[s->depth].queued = j->keyed.queued;
	j->key[s->depth].hostless = j->keyed.hostless;
	gpw_buffer_cut(&j->unit, 0);
	if (gpw_keyed_skips_group(name))
		return gpw_json_skip(s, err);
	if (gpw_span_starts_nocase(name, "card") && gpw_span_is_digits(gpw_span_from(name, 4)))
		gpw_keyed_offer(&j->keyed, log, gpw_span_of(""), gpw_span_of("card"), name,
				s->depth, s->line);
	return 0;
}

/* 1 if what closed was a record, which is now a sample. */
static int close_record(struct gpw_log *log, struct json *j, struct gpw_error *err)
{
	const struct gpw_keyed_slot *gpu = &j->keyed.slot[GPW_FIELD_GPU];
	const struct gpw_keyed_slot *power = &j->keyed.slot[GPW_FIELD_POWER];
	size_t depth = j->scanner.depth + 1;

	if (j->valued && j->unit.n) {
		gpw_buffer_putc(&j->valued->text, ' ');
		gpw_buffer_add(&j->valued->text, gpw_buffer_span(&j->unit));
	}
	j->valued = NULL;

	/* A PCI address deep in a record is a poor id, and no sign of where the record ends. */
	bool has_own_id = gpu->set && gpu->depth == depth &&
			  !gpw_span_is_nocase(gpw_buffer_span(&gpu->name), "bdf");
	bool is_item = !key_at(j, depth - 1).n && (!gpu->set || gpu->depth >= depth);

	if (!has_own_id && !is_item)
		return 0;
	j->keyed.is_vacant = has_own_id && !key_at(j, depth).n;

	j->keyed.may_wait = false;
	for (size_t above = 1; above < depth; above++)
		j->keyed.may_wait |= j->scanner.in_object[above];

	int rc = has_own_id || (power->set && power->depth >= depth) ||
				 (j->keyed.numbered && j->keyed.powers.v[0].depth >= depth)
			 ? gpw_keyed_emit(&j->keyed, log, GPW_SAMPLE_OK, err)
			 : 0;

	/* A record under other keys than the rest's may be another sampler's. */
	if (rc == 0 && j->keyed.unread_power_line && !(power->set && power->depth < depth))
		gpw_tally_add(&log->unread, j->keyed.unread_power_line);
	j->keyed.unread_power_line = 0;
	gpw_keyed_forget(&j->keyed, depth);
	return rc;
}

/* A loop may write the time or the host after the records that it is of. */
static int close_container(struct gpw_log *log, struct json *j, struct gpw_error *err)
{
	struct gpw_keyed *k = &j->keyed;
	const struct gpw_keyed_slot *time = &k->slot[GPW_FIELD_TIME];
	const struct gpw_keyed_slot *host = &k->slot[GPW_FIELD_HOST];
	size_t depth = j->scanner.depth + 1;
	bool ends_wait = k->queued > j->key[depth].queued && time->set && time->depth == depth;

	if (host->set && host->depth >= depth && k->hostless > j->key[depth].hostless) {

		gpw_keyed_give_host(k, log, k->hostless - j->key[depth].hostless);
		k->hostless = j->key[depth].hostless;
	}
	if ((ends_wait || depth == 1) &&
	    gpw_keyed_release(k, log, ends_wait ? j->key[depth].queued : SIZE_MAX, err) < 0)
		return -1;
	return close_record(log, j, err);
}

static int take_token(struct gpw_log *log, struct json *j, struct gpw_error *err)
{
	struct gpw_json_scanner *s = &j->scanner;

	switch (s->token) {
	case GPW_JSON_KEY:
		j->key[s->depth].n = GPW_MIN(s->text.n, KEY_BYTES);
		memcpy(j->key[s->depth].text, s->text.p, j->key[s->depth].n);
		return 0;
	case GPW_JSON_OBJECT:
	case GPW_JSON_ARRAY:
		return open_container(log, j, err);
	case GPW_JSON_CLOSE:
		return close_container(log, j, err);
	default:
		take_scalar(log, j);
		return 0;
	}
}

static int json_next(struct gpw_log *log, struct gpw_error *err)
{
	struct json *j = log->state;
	int rc = 0;

	j->scanner.in = log->in;
	while (rc == 0) {
		if ((rc = gpw_keyed_send(&j->keyed, log, err)) != 0 || j->done)
			return rc;
		if (!j->scanner.depth && (rc = find_document(log, err)) <= 0)
			return rc;
		rc = gpw_json_next(&j->scanner, err) < 0 ? -1 : take_token(log, j, err);
	}
	if (j->unit.failed)
		return gpw_fail_memory(err);
	/* A killed sampler leaves its last document open, as it leaves a CSV's last row. */
	if (rc < 0 && j->scanner.cut && (log->info->rows || j->keyed.queued)) {
		j->done = true;
		j->keyed.may_wait = false;
		rc = gpw_keyed_emit(&j->keyed, log, GPW_SAMPLE_TRUNCATED, err);
		/* The time or the host that they waited for is lost with the rest. */
		for (size_t i = j->keyed.sent; i < j->keyed.queued; i++)
			if ((j->keyed.queue.v[i].record.stamp.when == GPW_WHEN_ABSENT &&
			     log->previous_ns >= 0) ||
			    (j->keyed.host_is_late &&
			     !j->keyed.queue.v[i].record.cell[GPW_FIELD_HOST].p))
				j->keyed.queue.v[i].record.damage = GPW_SAMPLE_TRUNCATED;
		return rc != 0 ? rc : gpw_keyed_send(&j->keyed, log, err);
	}
	return rc;
}

static bool json_probe(const struct gpw_log *log, struct gpw_span line)
{
	(void)log;
	return document_start(line) != SIZE_MAX;
}

static struct gpw_span json_column_name(const void *state, size_t column)
{
	return gpw_keyed_name(&((const struct json *)state)->keyed, column);
}

static void json_close(void *state)
{
	struct json *j = state;

	gpw_json_scanner_free(&j->scanner);
	gpw_keyed_free(&j->keyed);
	gpw_buffer_free(&j->unit);
}

const struct gpw_form gpw_json_form = {
	"json", json_probe, json_next, sizeof(struct json), json_close, json_column_name,
};

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/keyed.h"

#include <stdio.h>

#include "telemetry/prefix.h"

#define MOST_REMEMBERED_KEYS 8192
#define MOST_KEY_BYTES 128
#define MOST_QUEUED 4096

bool gpw_keyed_skips_group(struct gpw_span name)
{
	return gpw_span_is_nocase(name, "limit") || gpw_span_starts_nocase(name, "process") ||
	       gpw_span_is_nocase(name, "system") || gpw_span_is_nocase(name, "cpu_data") ||
	       gpw_span_is_nocase(name, "core_data") || gpw_span_is_nocase(name, "numa");
}

static struct gpw_meaning work_out(const struct gpw_keyed *k, const struct gpw_log *log,
				   struct gpw_span parent, struct gpw_span key)
{

	/* gfx_0 and clk together are the CSV's gfx_0_clk. */
	struct gpw_meaning m = gpw_column_meaning(gpw_buffer_span(&k->joined), log->options);

	if (m.field > GPW_FIELD_STATIC || (m.number >= 0 && !m.is_named))
		m = gpw_column_meaning(key, log->options);
	if (m.is_named)
		return m;
	/* The "power" of {"cpu": {"power": 200}} is no GPU's. */
	if (m.field == GPW_FIELD_POWER && !m.producer && gpw_group_is_other_than_draw(parent))
		m.field = GPW_FIELD_NONE;
	/* The 0 of power_0 need not be a GPU's. */
	if ((m.number >= 0 &&
	     (m.field != GPW_FIELD_POWER || !gpw_span_holds_any(key, "gpu card device"))) ||
	    m.field >= GPW_FIELD_STATUS || m.field == GPW_FIELD_DATE ||
	    (gpw_span_is_nocase(parent, "temperature") && m.field != GPW_FIELD_TEMP))
		m.field = GPW_FIELD_NONE;
	return m;
}

static struct gpw_meaning meaning_of(struct gpw_keyed *k, const struct gpw_log *log,
				     struct gpw_span parent, struct gpw_span key)
{
	k->number = GPW_NO_NAME;
	if (parent.n + key.n > MOST_KEY_BYTES)
		return (struct gpw_meaning){ .field = GPW_FIELD_NONE };
	gpw_buffer_set(&k->joined, parent);
	gpw_buffer_putc(&k->joined, '.');
	gpw_buffer_add(&k->joined, key);
	log->info->findings.failed |= k->joined.failed;

	k->number = gpw_names_find(&k->keys, gpw_buffer_span(&k->joined));
	if (k->number != GPW_NO_NAME)
		return k->meanings.v[k->number];

	struct gpw_meaning m = work_out(k, log, parent, key);

	if (k->meanings.n < MOST_REMEMBERED_KEYS && gpw_reserve(&k->meanings, k->meanings.n + 1) &&
	    gpw_names_intern(&k->keys, gpw_buffer_span(&k->joined)))
		k->meanings.v[k->number = k->meanings.n++] = m;
	return m;
}

static void pass_over(struct gpw_keyed *k, struct gpw_log *log, const struct gpw_meaning *m,
		      struct gpw_span key, struct gpw_span value, uint64_t line)
{
	if (m->guess == GPW_FIELD_POWER && gpw_starts_with_digit(value)) {
		k->unread_power_line = line;
		gpw_log_suggest_power(log, key);
	}
	if (gpw_starts_with_digit(value))
		gpw_log_note_sibling(log, key, m);
	if (gpw_log_is_watched(log))
		gpw_watch_cell(&log->watch, k->number, value);
}

/* One name twice in a record, which loses a reading. A node's own, further out, is no rival. */
static void check_second_power(const struct gpw_keyed *k, struct gpw_log *log,
			       const struct gpw_keyed_slot *held, const struct gpw_meaning *m,
			       struct gpw_span value, size_t depth, uint64_t line)
{
	const struct gpw_keyed_slot *gpu = &k->slot[GPW_FIELD_GPU];

	if (held->set && held->meaning.rank == m->rank &&
	    (gpw_starts_with_digit(value) || gpw_starts_with_digit(gpw_buffer_span(&held->text))) &&
	    (m->number >= 0 || held->depth >= depth || (gpu->set && gpu->depth <= held->depth)))
		gpw_findings_add(
			&log->info->findings, GPW_CODE_power_column_in_doubt,
			(struct gpw_site){ .source = log->info->source, .line = line },
			"this record has the power twice, and only the last, '%.60s', was read",
			gpw_buffer_text(&k->joined));
}

struct gpw_span gpw_keyed_name(const struct gpw_keyed *k, size_t number)
{
	const char *joined = gpw_names_text(&k->keys, number);

	return gpw_span_of(joined + (*joined == '.'));
}

/* NULL if there is no room. */
static struct gpw_keyed_slot *numbered_slot(struct gpw_keyed *k, struct gpw_log *log, long number)
{
	for (size_t i = 0; i < k->numbered; i++)
		if (k->powers.v[i].meaning.number == number)
			return &k->powers.v[i];
	if (k->numbered == MOST_QUEUED || (k->numbered == k->powers.n && !gpw_push(&k->powers))) {
		log->info->findings.failed = true;
		return NULL;
	}
	k->powers.v[k->numbered].set = false;
	return &k->powers.v[k->numbered++];
}

struct gpw_keyed_slot *gpw_keyed_offer(struct gpw_keyed *k, struct gpw_log *log,
				       struct gpw_span parent, struct gpw_span key,
				       struct gpw_span value, size_t depth, uint64_t line)
{
	struct gpw_meaning m = meaning_of(k, log, parent, key);

	if (m.field == GPW_FIELD_NONE) {
		pass_over(k, log, &m, key, value, line);
		return NULL;
	}

	struct gpw_keyed_slot *slot = &k->slot[m.field];

	if (m.field == GPW_FIELD_POWER && m.number >= 0) {
		slot = numbered_slot(k, log, m.number);
		if (!slot)
			return NULL;
	}
	if (m.field == GPW_FIELD_POWER)
		check_second_power(k, log, slot, &m, value, depth, line);
	/* rocm-smi may give both of its readings, and either may be N/A. */
	if (slot->set && m.rank != slot->meaning.rank) {
		bool known = gpw_is_known_id(value);
		bool had_known = gpw_is_known_id(gpw_buffer_span(&slot->text));

		if (known == had_known ? m.rank > slot->meaning.rank : had_known)
			return NULL;
	}
	slot->set = true;
	slot->meaning = m;
	slot->depth = depth;
	slot->number = k->number;
	slot->line = line;
	gpw_buffer_set(&slot->name, key);
	gpw_buffer_set(&slot->text, value);
	return slot;
}

void gpw_keyed_forget(struct gpw_keyed *k, size_t depth)
{
	for (size_t field = 0; field < GPW_FIELD_COUNT; field++)
		k->slot[field].set &= k->slot[field].depth < depth;
	while (k->numbered && k->powers.v[k->numbered - 1].depth >= depth)
		k->numbered--;
}

/* The same keys also name blocks of the chip, as in "GFX: ENABLED". */
static bool is_measured(const struct gpw_keyed_slot *slot)
{
	struct gpw_span text = gpw_buffer_span(&slot->text);

	return slot->set && (!gpw_is_known_id(text) || gpw_is_digit(text.p[0]));
}

/*
 * Once a log has shown power, a record without it is some other command's output, unless it has a
 * time of its own or nothing at all: then it is a tick whose reading is missing.
 */
static bool holds_reading(const struct gpw_keyed *k)
{
	const struct gpw_keyed_slot *f = k->slot;

	return f[GPW_FIELD_POWER].set || k->numbered ||
	       (k->log_has_power && (f[GPW_FIELD_TIME].set || k->is_vacant) &&
		f[GPW_FIELD_GPU].set) ||
	       (!k->log_has_power && (f[GPW_FIELD_GPU].set || f[GPW_FIELD_UUID].set) &&
		(is_measured(&f[GPW_FIELD_ENERGY]) || is_measured(&f[GPW_FIELD_GFX]) ||
		 is_measured(&f[GPW_FIELD_VRAM]) || is_measured(&f[GPW_FIELD_TEMP])));
}

/* The lines of several hosts may run into each other. */
static bool mixes_hosts(const struct gpw_keyed *k, const struct gpw_log *log)
{
	const struct gpw_keyed_slot *gpu = &k->slot[GPW_FIELD_GPU];
	const struct gpw_keyed_slot *power = &k->slot[GPW_FIELD_POWER];
	const struct gpw_span none = { 0 };

	return log->prefix && gpu->set && power->set &&
	       gpw_prefix_host(log, gpu->line, none).p != gpw_prefix_host(log, power->line, none).p;
}

static bool lacks_time(const struct gpw_record *r)
{
	return r->stamp.when == GPW_WHEN_ABSENT || r->stamp.is_of_prefix;
}

/* The log's first tick waits, to see whether a host follows. More would be lost to the watch. */
static bool waits_for_host(const struct gpw_keyed *k, const struct gpw_log *log,
			   const struct gpw_record *r)
{
	if (r->cell[GPW_FIELD_HOST].p)
		return false;
	return k->host_is_late || log->options->host_column ||
	       (!log->info->rows &&
		(!k->queued || !gpw_span_equal(r->cell[GPW_FIELD_GPU],
					       k->queue.v[0].record.cell[GPW_FIELD_GPU])));
}

static bool waits(const struct gpw_keyed *k, const struct gpw_log *log, const struct gpw_record *r)
{
	return k->may_wait && (lacks_time(r) || waits_for_host(k, log, r));
}

/* The watch is left out, since the cells that it was given are gone by the sample's turn. */
static int queue(struct gpw_keyed *k, const struct gpw_log *log, const struct gpw_record *r,
		 struct gpw_error *err)
{
	bool holds_back = waits(k, log, r) || (k->may_wait && k->released < k->queued &&
					       lacks_time(&k->queue.v[k->released].record));

	if (k->queued == k->queue.n && !gpw_push(&k->queue))
		return gpw_fail_memory(err);
	gpw_held_copy(&k->queue.v[k->queued++], r);
	k->hostless += !r->cell[GPW_FIELD_HOST].p;
	if (!holds_back || k->queued >= MOST_QUEUED)
		k->released = k->queued;
	return 0;
}

/* The record's other readings are not any one GPU's. */
static int queue_numbered(struct gpw_keyed *k, struct gpw_log *log, struct gpw_record r,
			  struct gpw_error *err)
{
	memset(r.cell + GPW_FIELD_UUID, 0, (GPW_FIELD_COUNT - GPW_FIELD_UUID) * sizeof *r.cell);
	gpw_log_use_column(log, gpw_span_of("(key)"),
			   &(struct gpw_meaning){ .field = GPW_FIELD_GPU });
	for (size_t i = 0; i < k->numbered; i++) {
		const struct gpw_keyed_slot *power = &k->powers.v[i];
		char id[24];

		snprintf(id, sizeof id, "%ld", power->meaning.number);
		r.cell[GPW_FIELD_GPU] = gpw_span_of(id);
		r.cell[GPW_FIELD_POWER] = gpw_buffer_span(&power->text);
		r.unit[GPW_FIELD_POWER] = power->meaning.unit;
		gpw_log_use_column(log, gpw_buffer_span(&power->name), &power->meaning);
		if (power->text.failed || power->name.failed)
			return gpw_fail_memory(err);
		if (queue(k, log, &r, err) < 0)
			return -1;
	}
	return 0;
}

int gpw_keyed_emit(struct gpw_keyed *k, struct gpw_log *log, enum gpw_sample_status damage,
		   struct gpw_error *err)
{
	const struct gpw_keyed_slot *power = &k->slot[GPW_FIELD_POWER];
	struct gpw_record r = { .line = log->in->line + 1, .damage = damage };

	for (enum gpw_field field = 0; field < GPW_FIELD_COUNT; field++)
		if (k->slot[field].text.failed || k->slot[field].name.failed || k->joined.failed)
			return gpw_fail_memory(err);
	if (damage == GPW_SAMPLE_OK && !holds_reading(k))
		return 0;
	if (k->slot[GPW_FIELD_GPU].set &&
	    gpw_is_summary_label(gpw_buffer_span(&k->slot[GPW_FIELD_GPU].text)))
		return 0;
	k->log_has_power |= power->set;
	for (enum gpw_field field = 0; field < GPW_FIELD_COUNT; field++) {
		const struct gpw_keyed_slot *slot = &k->slot[field];

		if (!slot->set)
			continue;
		r.cell[field] = gpw_buffer_span(&slot->text);
		r.unit[field] = slot->meaning.unit;
		if (field == GPW_FIELD_GPU || field == GPW_FIELD_POWER)
			r.line = slot->line;
		gpw_log_use_column(log, gpw_buffer_span(&slot->name), &slot->meaning);
	}
	if (k->numbered)
		r.line = k->powers.v[0].line;
	r.stamp = gpw_log_time_at(log, GPW_MIN(r.line, log->in->line + 1));
	if (r.cell[GPW_FIELD_TIME].p &&
	    gpw_log_read_time(log, r.cell[GPW_FIELD_TIME], r.unit[GPW_FIELD_TIME], r.line, &r.stamp,
			      err) < 0)
		return -1;
	if (mixes_hosts(k, log))
		r.damage = GPW_SAMPLE_MALFORMED;
	if (!r.damage)
		gpw_prefix_credit(log, r.line);
	k->unread_power_line = 0;
	if (k->numbered && !k->slot[GPW_FIELD_GPU].set)
		return queue_numbered(k, log, r, err);
	if (k->queued || waits(k, log, &r))
		return queue(k, log, &r, err);
	k->hostless += !r.cell[GPW_FIELD_HOST].p;
	if (gpw_log_emit(log, &r, err) < 0)
		return -1;
	if (gpw_log_is_watched(log))
		gpw_log_watch_sample(log);
	return 1;
}

void gpw_keyed_give_host(struct gpw_keyed *k, struct gpw_log *log, uint64_t count)
{
	const struct gpw_keyed_slot *host = &k->slot[GPW_FIELD_HOST];
	struct gpw_span name = gpw_buffer_span(&host->text);
	uint64_t waiting = 0;
	size_t first = k->queued;

	while (first > k->sent && waiting < count)
		waiting += !k->queue.v[--first].record.cell[GPW_FIELD_HOST].p;
	k->missed_host |= waiting < count;
	/* One host's records may all go without its name, but not some of them. */
	if (k->missed_host &&
	    (k->host_is_late || log->options->host_column ||
	     (k->late_host.n && !gpw_span_equal(name, gpw_buffer_span(&k->late_host)))))
		gpw_findings_add(&log->info->findings, GPW_CODE_shared_device_id,
				 (struct gpw_site){ .source = log->info->source,
						    .line = host->line,
						    .hint = "put the host before its records, or "
							    "give each host a file of its own" },
				 "'%.60s' comes too long after its records to be read, so hosts "
				 "may be mixed",
				 gpw_buffer_text(&host->name));
	gpw_buffer_set(&k->late_host, name);
	log->info->findings.failed |= k->late_host.failed || host->text.failed;
	log->named_fields |= (unsigned)host->meaning.is_named << GPW_FIELD_HOST;
	if (k->missed_host)
		return;
	k->host_is_late = true;
	gpw_log_use_column(log, gpw_buffer_span(&host->name), &host->meaning);
	for (size_t i = first; i < k->queued; i++)
		if (!k->queue.v[i].record.cell[GPW_FIELD_HOST].p)
			gpw_held_set(&k->queue.v[i], GPW_FIELD_HOST, name, NULL);
	if (!lacks_time(&k->queue.v[k->sent].record) && !lacks_time(&k->queue.v[first].record))
		k->released = k->queued;
}

int gpw_keyed_release(struct gpw_keyed *k, struct gpw_log *log, size_t first, struct gpw_error *err)
{
	const struct gpw_keyed_slot *time = &k->slot[GPW_FIELD_TIME];

	for (size_t i = GPW_MAX(first, k->released); time->set && i < k->queued; i++) {
		struct gpw_record *r = &k->queue.v[i].record;

		if (r->cell[GPW_FIELD_TIME].p)
			continue;
		gpw_log_use_column(log, gpw_buffer_span(&time->name), &time->meaning);
		if (gpw_log_read_time(log, gpw_buffer_span(&time->text), time->meaning.unit,
				      time->line, &r->stamp, err) < 0)
			return -1;
	}
	k->released = k->queued;
	return 0;
}

int gpw_keyed_send(struct gpw_keyed *k, struct gpw_log *log, struct gpw_error *err)
{
	if (k->sent < k->released)
		return gpw_held_emit(&k->queue.v[k->sent++], log, err);
	if (k->sent == k->queued)
		k->sent = k->released = k->queued = 0;
	return 0;
}

void gpw_keyed_free(struct gpw_keyed *k)
{
	for (size_t field = 0; field < GPW_FIELD_COUNT; field++) {
		gpw_buffer_free(&k->slot[field].name);
		gpw_buffer_free(&k->slot[field].text);
	}
	gpw_each (held, &k->queue)
		gpw_held_free(held);
	gpw_each (power, &k->powers) {
		gpw_buffer_free(&power->name);
		gpw_buffer_free(&power->text);
	}
	free(k->queue.v);
	free(k->powers.v);
	gpw_names_free(&k->keys);
	free(k->meanings.v);
	gpw_buffer_free(&k->joined);
	gpw_buffer_free(&k->late_host);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/gather.h"

#include <limits.h>
#include <stdio.h>

#include "base/limits.h"
#include "base/number.h"
#include "telemetry/prefix.h"

#define MOST_NAMES 65536
#define MOST_NAME_BYTES 128
/* The lines of one answer each get a time of their own as they are printed. */
#define MOST_PRINTING_NS (GPW_NS_PER_S / 20)

static const struct gpw_meaning no_meaning = { .field = GPW_FIELD_NONE, .guess = GPW_FIELD_NONE };

/* The same few names come again and again. Past the limits, a name means nothing. */
static struct gpw_meaning look_up(struct gpw_gather *g, struct gpw_log *log, struct gpw_span name,
				  size_t *number)
{
	*number = gpw_names_find(&g->names, name);
	if (*number != GPW_NO_NAME)
		return g->meanings.v[*number];
	if (name.n > MOST_NAME_BYTES)
		return no_meaning;

	struct gpw_meaning m = gpw_column_meaning(name, log->options);

	if (m.guess == GPW_FIELD_POWER && gpw_names_only_gpu_power(name)) {
		m.field = GPW_FIELD_POWER;
		m.rank = INT_MAX;
	}
	/* Names that mean nothing must leave room for those that do. */
	if (g->meanings.n >= (m.field == GPW_FIELD_NONE ? MOST_NAMES / 2 : MOST_NAMES))
		return no_meaning;
	if (!gpw_reserve(&g->meanings, g->meanings.n + 1) || !gpw_names_intern(&g->names, name)) {
		log->info->findings.failed = true;
		return no_meaning;
	}
	*number = g->meanings.n++;
	return g->meanings.v[*number] = m;
}

void gpw_gather_start(struct gpw_gather *g)
{
	g->ids.record = (struct gpw_record){ 0 };
	g->labels = 0;
	g->meaning = no_meaning;
}

static bool is_reading(enum gpw_field field)
{
	return field >= GPW_FIELD_POWER && field < GPW_FIELD_STATUS;
}

bool gpw_gather_name(struct gpw_gather *g, struct gpw_log *log, struct gpw_span name)
{
	g->meaning = look_up(g, log, name, &g->name);
	gpw_log_note_sibling(log, name, &g->meaning);
	return is_reading(g->meaning.field) || g->meaning.guess == GPW_FIELD_POWER;
}

void gpw_gather_label(struct gpw_gather *g, struct gpw_log *log, struct gpw_span key,
		      struct gpw_span value)
{
	size_t number;
	struct gpw_meaning m = look_up(g, log, key, &number);

	/* A number under an unknown name may be a row's or a reading, and names no device. */
	if (m.field < GPW_FIELD_POWER || g->needs_id || !gpw_parse_double(value, &(double){ 0 }))
		g->labels += gpw_span_hash(value);
	if (m.field == GPW_FIELD_GPU && gpw_pci_parse(value) != GPW_PCI_UNKNOWN)
		gpw_held_set(&g->ids, GPW_FIELD_PCI, value, NULL);
	if (m.field < GPW_FIELD_HOST || m.field >= GPW_FIELD_POWER || m.number >= 0 || !value.n ||
	    (g->ids.record.cell[m.field].p && m.rank >= g->id_meanings[m.field].rank))
		return;
	gpw_held_set(&g->ids, m.field, value, NULL);
	g->id_meanings[m.field] = m;
	g->id_names[m.field] = number;
}

static void use_name(const struct gpw_gather *g, struct gpw_log *log, size_t name,
		     const struct gpw_meaning *m)
{
	gpw_log_use_column(log, gpw_span_of(gpw_names_text(&g->names, name)), m);
}

void gpw_gather_use_ids(const struct gpw_gather *g, struct gpw_log *log)
{
	for (enum gpw_field field = GPW_FIELD_HOST; field < GPW_FIELD_POWER; field++)
		if (g->ids.record.cell[field].p && field != GPW_FIELD_PCI)
			use_name(g, log, g->id_names[field], &g->id_meanings[field]);
}

/* A name such as gpu3_power, or a line's prefix, gives what no label does. */
static void complete_ids(struct gpw_gather *g, struct gpw_log *log, uint64_t line,
			 struct gpw_record *ids, char digits[24])
{
	*ids = g->ids.record;
	gpw_gather_use_ids(g, log);
	if (!ids->cell[GPW_FIELD_GPU].p && g->meaning.number >= 0) {
		snprintf(digits, 24, "%ld", g->meaning.number);
		ids->cell[GPW_FIELD_GPU] = gpw_span_of(digits);
		gpw_log_use_column(log, gpw_span_of("(name)"),
				   &(struct gpw_meaning){ .field = GPW_FIELD_GPU });
	}
	if (log->prefix)
		ids->cell[GPW_FIELD_HOST] = gpw_prefix_host(log, line, ids->cell[GPW_FIELD_HOST]);
}

/* NULL: see err. */
static struct gpw_gathered *find_by_id(struct gpw_gather *g, const struct gpw_log *log,
				       const struct gpw_record *ids, uint64_t line,
				       struct gpw_error *err)
{
	const struct gpw_span parts[] = {
		ids->cell[GPW_FIELD_HOST],
		ids->cell[ids->cell[GPW_FIELD_GPU].p ? GPW_FIELD_GPU : GPW_FIELD_UUID],
		ids->cell[GPW_FIELD_XCP],
	};

	gpw_buffer_set(&g->key, gpw_span_of(""));
	for (size_t i = 0; i < GPW_COUNT(parts); i++) {
		if (parts[i].p)
			gpw_buffer_add(&g->key, parts[i]);
		gpw_buffer_putc(&g->key, '\n');
	}

	size_t number = g->key.failed || g->ids.failed
				? GPW_NO_NAME
				: gpw_names_add(&g->keys, gpw_buffer_span(&g->key));

	if (number == GPW_MAX_DEVICES)
		(void)gpw_fail_many_devices(
			&(struct gpw_sample){ .source = log->info->source, .line = line }, err);
	else if (number == GPW_NO_NAME || (number == g->devices.n && !gpw_push(&g->devices)))
		(void)gpw_fail_memory(err);
	else
		return &g->devices.v[number];
	return NULL;
}

/* One exporter may know a GPU only by the UUID that another gives beside its id. */
static struct gpw_gathered *find_device(struct gpw_gather *g, const struct gpw_log *log,
					const struct gpw_record *ids, uint64_t line,
					struct gpw_error *err)
{
	struct gpw_span uuid = ids->cell[GPW_FIELD_UUID];
	size_t number = uuid.n ? gpw_names_find(&g->uuids, uuid) : GPW_NO_NAME;
	bool has_id = ids->cell[GPW_FIELD_GPU].p;

	if (number != GPW_NO_NAME && g->devices.v[g->owners.v[number]].has_id != has_id)
		return &g->devices.v[g->owners.v[number]];

	struct gpw_gathered *d = find_by_id(g, log, ids, line, err);

	if (!d)
		return NULL;
	d->has_id = has_id;
	if (number != GPW_NO_NAME || !gpw_is_real_uuid(uuid) || g->owners.n == GPW_MAX_DEVICES ||
	    (gpw_append(&g->owners, (size_t)(d - g->devices.v)) &&
	     gpw_names_intern(&g->uuids, uuid)))
		return d;
	(void)gpw_fail_memory(err);
	return NULL;
}

/* Before a reading is dropped as a repeat, since it may be of another GPU with that id. */
static int check_uuid(const struct gpw_gather *g, const struct gpw_log *log, struct gpw_gathered *d,
		      const struct gpw_record *ids, const struct gpw_gathered_reading *reading,
		      struct gpw_error *err)
{
	struct gpw_sample s = { .source = log->info->source,
				.line = reading->line,
				.gpu = ids->cell[GPW_FIELD_GPU].p,
				.uuid = gpw_buffer_text(&g->ids.text[GPW_FIELD_UUID]) };

	return !s.gpu || reading->damage || !gpw_is_real_uuid(ids->cell[GPW_FIELD_UUID])
		       ? 0
		       : gpw_check_uuid(&d->uuid, &s, err);
}

static bool is_positive(struct gpw_span text)
{
	struct gpw_decimal d;

	return gpw_decimal_scan(text, '.', &d) && gpw_decimal_double(&d, 0) > 0;
}

static bool is_same_instant(const struct gpw_stamp *a, const struct gpw_stamp *b)
{
	if (a->is_of_prefix && b->is_of_prefix)
		return llabs(a->time.ns - b->time.ns) <= MOST_PRINTING_NS;
	return a->when == b->when && a->time_line == b->time_line &&
	       (a->when != GPW_WHEN_KNOWN || a->time.ns == b->time.ns);
}

static int close_instant(const struct gpw_gather *g, struct gpw_log *log, struct gpw_gathered *d,
			 struct gpw_error *err)
{
	struct gpw_record *r = &d->held.record;
	int rc = 0;

	if (r->cell[GPW_FIELD_POWER].p) {
		d->is_settled |= is_positive(r->cell[GPW_FIELD_POWER]);
		d->has_sample = true;
		use_name(g, log, d->power_name, &d->power);
		rc = gpw_held_emit(&d->held, log, err);
	}
	memset(r->cell + GPW_FIELD_POWER, 0, (GPW_FIELD_COUNT - GPW_FIELD_POWER) * sizeof *r->cell);
	r->damage = GPW_SAMPLE_OK;
	return rc;
}

static void doubt_labels(struct gpw_log *log, const struct gpw_gathered *d, uint64_t line)
{
	gpw_findings_add(
		&log->info->findings, GPW_CODE_shared_device_id,
		(struct gpw_site){ .source = log->info->source, .line = line },
		"GPU '%.*s' has several series of power, which differ in a label that is not read: "
		"they may be several devices, and were averaged where they should add",
		GPW_QUOTE(d->held.record.cell[GPW_FIELD_GPU]));
}

/*
 * False for a reading of power that adds nothing: one under a lesser name, or one that an exporter
 * repeats for each pod or MIG instance of the GPU.
 */
static bool wants_power(const struct gpw_gather *g, struct gpw_log *log,
			const struct gpw_gathered *d, const struct gpw_gathered_reading *reading,
			bool is_now)
{
	struct gpw_span held = d->held.record.cell[GPW_FIELD_POWER];

	if (g->name != d->power_name && d->power.is_named && g->meaning.is_named)
		gpw_findings_add(
			&log->info->findings, GPW_CODE_power_column_in_doubt,
			(struct gpw_site){
				.source = log->info->source,
				.line = reading->line,
				.hint = "narrow the pattern, or give each host a log of its own" },
			"--power-column fits both '%.60s' and '%.60s' for one GPU, and one was "
			"read",
			gpw_names_text(&g->names, d->power_name),
			gpw_names_text(&g->names, g->name));
	if (g->name != d->power_name)
		return !d->is_settled &&
		       (!held.p || !is_positive(held) ||
			(is_now && g->meaning.rank < d->power.rank && is_positive(reading->value)));
	if (g->labels == d->labels)
		return true;
	if (is_now && gpw_span_equal(held, reading->value))
		return false;
	if ((is_now && held.p) || g->labels == d->earlier_labels)
		doubt_labels(log, d, reading->line);
	return true;
}

static void suggest_name(const struct gpw_gather *g, struct gpw_log *log)
{
	gpw_log_suggest_power(log, gpw_span_of(gpw_names_text(&g->names, g->name)));
}

int gpw_gather_add(struct gpw_gather *g, struct gpw_log *log,
		   const struct gpw_gathered_reading *reading, struct gpw_error *err)
{
	const struct gpw_meaning *m = &g->meaning;
	bool is_power = m->field == GPW_FIELD_POWER && !reading->is_absent;
	struct gpw_record ids;
	char digits[24];

	if (!is_reading(m->field) && m->guess != GPW_FIELD_POWER)
		return 0;
	complete_ids(g, log, reading->line, &ids, digits);

	bool has_id = ids.cell[GPW_FIELD_GPU].p || ids.cell[GPW_FIELD_UUID].p;
	bool is_of_gpu = has_id ? !gpw_is_summary_label(ids.cell[GPW_FIELD_GPU])
				: !g->needs_id || m->is_named || m->producer;

	if (is_power ? !is_of_gpu : !is_reading(m->field))
		suggest_name(g, log);
	if (!is_of_gpu || (!has_id && !is_reading(m->field)))
		return 0;

	struct gpw_gathered *d = find_device(g, log, &ids, reading->line, err);

	if (!d || (is_power && check_uuid(g, log, d, &ids, reading, err) < 0))
		return -1;
	gpw_prefix_credit(log, reading->line);

	struct gpw_record *r = &d->held.record;
	bool is_now = is_same_instant(&r->stamp, &reading->stamp);

	if (is_power && !wants_power(g, log, d, reading, is_now))
		return 0;

	int rc = !is_now || (is_power && r->cell[GPW_FIELD_POWER].p && g->name == d->power_name)
			 ? close_instant(g, log, d, err)
			 : 0;

	if (is_power || !r->cell[GPW_FIELD_POWER].p) {
		r->stamp = reading->stamp;
		for (enum gpw_field field = GPW_FIELD_HOST; field < GPW_FIELD_POWER; field++)
			gpw_held_set(&d->held, field, ids.cell[field], NULL);
		r->line = reading->line;
	}
	if (is_power) {
		d->earlier_labels = g->labels != d->labels && g->name == d->power_name
					    ? d->labels
					    : d->earlier_labels;
		d->labels = g->labels;
		d->power = *m;
		d->power_name = g->name;
		r->damage = reading->damage;
	} else if (!is_reading(m->field) || reading->is_absent || reading->damage ||
		   r->cell[m->field].p) {
		return rc;
	} else {
		use_name(g, log, g->name, m);
	}
	gpw_held_set(&d->held, m->field, reading->value, reading->unit ? reading->unit : m->unit);
	return rc;
}

int gpw_gather_flush(struct gpw_gather *g, struct gpw_log *log, struct gpw_error *err)
{
	int rc = 0;

	while (rc == 0 && g->flushed < g->devices.n) {
		struct gpw_gathered *d = &g->devices.v[g->flushed++];

		/* A GPU that has other readings and never any power must not vanish from the total.
		 */
		rc = d->has_sample || d->held.record.cell[GPW_FIELD_POWER].p
			     ? close_instant(g, log, d, err)
			     : gpw_held_emit(&d->held, log, err);
	}
	return rc;
}

int gpw_gather_lines(struct gpw_gather *g, struct gpw_log *log,
		     int (*take_line)(struct gpw_log *, struct gpw_gather *,
				      const struct gpw_line *, struct gpw_error *),
		     struct gpw_error *err)
{
	struct gpw_line line;
	int rc;

	while ((rc = gpw_input_line(log->in, &line, err)) > 0)
		if ((rc = take_line(log, g, &line, err)) != 0)
			return rc;
	return rc < 0 ? -1 : gpw_gather_flush(g, log, err);
}

void gpw_gather_close(void *gather)
{
	struct gpw_gather *g = gather;

	gpw_each (d, &g->devices) {
		gpw_held_free(&d->held);
		free(d->uuid);
	}
	free(g->owners.v);
	gpw_names_free(&g->uuids);
	free(g->devices.v);
	free(g->meanings.v);
	gpw_held_free(&g->ids);
	gpw_names_free(&g->names);
	gpw_names_free(&g->keys);
	gpw_buffer_free(&g->key);
}

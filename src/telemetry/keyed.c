/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/keyed.h"

#define MOST_REMEMBERED_KEYS 8192
#define MOST_KEY_BYTES 128

bool gpw_keyed_skips_group(struct gpw_span name)
{
	return gpw_span_like(name, "limit") || gpw_span_starts(name, "process") ||
	       gpw_span_like(name, "system") || gpw_span_like(name, "cpu_data") ||
	       gpw_span_like(name, "core_data") || gpw_span_like(name, "numa");
}

static struct gpw_meaning work_out(const struct gpw_keyed *k, const struct gpw_log *log,
				   struct gpw_span parent, struct gpw_span key)
{
	const char *power_column = log->options->power_column;
	/* gfx_0 and clk together are the CSV's gfx_0_clk. */
	struct gpw_meaning m = gpw_column_meaning(gpw_buffer_span(&k->joined), power_column);

	if (m.role == GPW_ROLE_NONE || m.number >= 0)
		m = gpw_column_meaning(key, power_column);
	if (m.number >= 0 || m.role >= GPW_ROLE_STATUS || m.role == GPW_ROLE_DATE ||
	    (gpw_span_like(parent, "temperature") && m.role != GPW_ROLE_TEMP))
		m.role = GPW_ROLE_NONE;
	return m;
}

static struct gpw_meaning meaning_of(struct gpw_keyed *k, const struct gpw_log *log,
				     struct gpw_span parent, struct gpw_span key)
{
	if (parent.n + key.n > MOST_KEY_BYTES)
		return (struct gpw_meaning){ .role = GPW_ROLE_NONE };
	gpw_buffer_set(&k->joined, parent);
	gpw_buffer_putc(&k->joined, '.');
	gpw_buffer_add(&k->joined, key);
	log->info->findings.pool.failed |= k->joined.failed;

	size_t number = gpw_names_find(&k->keys, gpw_buffer_span(&k->joined));

	if (number != GPW_NO_NAME)
		return k->meanings.v[number];

	struct gpw_meaning m = work_out(k, log, parent, key);

	if (k->meanings.n < MOST_REMEMBERED_KEYS && gpw_reserve(&k->meanings, k->meanings.n + 1) &&
	    gpw_names_intern(&k->keys, gpw_buffer_span(&k->joined)))
		k->meanings.v[k->meanings.n++] = m;
	return m;
}

struct gpw_keyed_field *gpw_keyed_offer(struct gpw_keyed *k, const struct gpw_log *log,
					struct gpw_span parent, struct gpw_span key,
					struct gpw_span value, size_t depth, uint64_t line)
{
	struct gpw_meaning m = meaning_of(k, log, parent, key);

	if (m.role == GPW_ROLE_NONE)
		return NULL;

	struct gpw_keyed_field *field = &k->field[m.role];

	/* rocm-smi may give both of its readings, and either may be N/A. */
	if (field->set && m.rank != field->meaning.rank) {
		bool known = gpw_is_known_id(value);
		bool had_known = gpw_is_known_id(gpw_buffer_span(&field->text));

		if (known == had_known ? m.rank > field->meaning.rank : had_known)
			return NULL;
	}
	field->set = true;
	field->meaning = m;
	field->depth = depth;
	field->line = line;
	gpw_buffer_set(&field->name, key);
	gpw_buffer_set(&field->text, value);
	return field;
}

void gpw_keyed_forget(struct gpw_keyed *k, size_t depth)
{
	for (size_t role = 0; role < GPW_ROLE_COUNT; role++)
		k->field[role].set &= k->field[role].depth < depth;
}

/* The same keys also name blocks of the chip, as in "GFX: ENABLED". */
static bool is_measured(const struct gpw_keyed_field *field)
{
	struct gpw_span text = gpw_buffer_span(&field->text);

	return field->set && (!gpw_is_known_id(text) || gpw_is_digit(text.p[0]));
}

/*
 * Once a log has shown power, a record without it is some other command's output, unless it has a
 * time of its own or nothing at all: then it is a tick whose reading is missing.
 */
static bool holds_reading(const struct gpw_keyed *k)
{
	const struct gpw_keyed_field *f = k->field;

	return f[GPW_ROLE_POWER].set ||
	       (k->log_has_power && (f[GPW_ROLE_TIME].set || k->is_vacant) &&
		f[GPW_ROLE_GPU].set) ||
	       (!k->log_has_power && (f[GPW_ROLE_GPU].set || f[GPW_ROLE_UUID].set) &&
		(is_measured(&f[GPW_ROLE_ENERGY]) || is_measured(&f[GPW_ROLE_GFX]) ||
		 is_measured(&f[GPW_ROLE_VRAM]) || is_measured(&f[GPW_ROLE_TEMP])));
}

int gpw_keyed_emit(struct gpw_keyed *k, struct gpw_log *log, enum gpw_sample_status damage,
		   struct gpw_error *err)
{
	const struct gpw_keyed_field *power = &k->field[GPW_ROLE_POWER];
	struct gpw_record r = { .stamp = log->time_line,
				.line = log->in->line + 1,
				.damage = damage };

	for (enum gpw_role role = 0; role < GPW_ROLE_COUNT; role++)
		if (k->field[role].text.failed || k->field[role].name.failed || k->joined.failed)
			return gpw_fail_memory(err);
	if (damage == GPW_SAMPLE_OK && !holds_reading(k))
		return 0;
	if (k->field[GPW_ROLE_GPU].set &&
	    gpw_is_summary_label(gpw_buffer_span(&k->field[GPW_ROLE_GPU].text)))
		return 0;
	k->log_has_power |= power->set;
	for (enum gpw_role role = 0; role < GPW_ROLE_COUNT; role++) {
		const struct gpw_keyed_field *field = &k->field[role];

		if (!field->set)
			continue;
		r.cell[role] = gpw_buffer_span(&field->text);
		r.unit[role] = field->meaning.unit;
		if (role == GPW_ROLE_GPU || role == GPW_ROLE_POWER)
			r.line = field->line;
		gpw_log_use_column(log, gpw_buffer_span(&field->name), &field->meaning);
	}
	if (r.cell[GPW_ROLE_TIME].p &&
	    gpw_log_read_time(log, r.cell[GPW_ROLE_TIME], r.unit[GPW_ROLE_TIME], r.line, &r.stamp,
			      err) < 0)
		return -1;
	return gpw_log_emit(log, &r, err);
}

void gpw_keyed_free(struct gpw_keyed *k)
{
	for (size_t role = 0; role < GPW_ROLE_COUNT; role++) {
		gpw_buffer_free(&k->field[role].name);
		gpw_buffer_free(&k->field[role].text);
	}
	gpw_names_free(&k->keys);
	free(k->meanings.v);
	gpw_buffer_free(&k->joined);
}

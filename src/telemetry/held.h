/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A record that outlives its line, because a later line may add to it. */
#ifndef GPW_TELEMETRY_HELD_H
#define GPW_TELEMETRY_HELD_H

#include "telemetry/form.h"

/* Zeroed, it is empty. */
struct gpw_held {
	struct gpw_record record;
	struct gpw_buffer text[GPW_FIELD_COUNT];
	bool failed;
};

/* Copies the text. If its p is NULL, the field becomes absent. */
static inline void gpw_held_set(struct gpw_held *h, enum gpw_field field, struct gpw_span text,
				const struct gpw_unit *unit)
{
	gpw_buffer_set(&h->text[field], text.p ? text : gpw_span_of(""));
	h->failed |= h->text[field].failed;
	h->record.cell[field] = text.p ? gpw_buffer_span(&h->text[field]) : text;
	h->record.unit[field] = unit;
}

static inline void gpw_held_copy(struct gpw_held *h, const struct gpw_record *record)
{
	h->record = *record;
	for (enum gpw_field field = 0; field < GPW_FIELD_COUNT; field++)
		if (record->cell[field].p)
			gpw_held_set(h, field, record->cell[field], record->unit[field]);
}

static inline GPW_MUST_USE int gpw_held_emit(const struct gpw_held *h, struct gpw_log *log,
					     struct gpw_error *err)
{
	return h->failed ? gpw_fail_memory(err) : gpw_log_emit(log, &h->record, err);
}

static inline void gpw_held_free(struct gpw_held *h)
{
	for (size_t field = 0; field < GPW_FIELD_COUNT; field++)
		gpw_buffer_free(&h->text[field]);
}

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Protocol buffers as far as Perfetto needs them. */
#ifndef GPW_PERFETTO_WIRE_H
#define GPW_PERFETTO_WIRE_H

#include "base/span.h"

#define GPW_WIRE_MOST_VARINT_BYTES 10

enum gpw_wire_outcome {
	GPW_WIRE_WHOLE,
	GPW_WIRE_CUT,
	GPW_WIRE_MALFORMED,
};

enum gpw_wire_type {
	GPW_WIRE_VARINT = 0,
	GPW_WIRE_FIXED64 = 1,
	GPW_WIRE_BYTES = 2,
	GPW_WIRE_FIXED32 = 5,
};

struct gpw_wire_key {
	uint32_t number; /* 0 for a field that is absent */
	enum gpw_wire_type type;
};

struct gpw_wire_field {
	struct gpw_wire_key key;
	uint64_t value;	       /* of a number */
	struct gpw_span bytes; /* of text or a message */
};

enum gpw_wire_outcome gpw_wire_take_varint(struct gpw_span *rest, uint64_t *value);

/* Whether the bytes are a run of fields, without looking into any of them. */
enum gpw_wire_outcome gpw_wire_check(struct gpw_span message);

/* Takes the next field off a message. 1: a field. 0: the end. -1: it is malformed. */
int gpw_wire_next(struct gpw_span *rest, struct gpw_wire_field *field);

/* As gpw_wire_next(), for the text or messages that are repeated under one number. */
int gpw_wire_next_of(struct gpw_span *rest, uint32_t number, struct gpw_span *bytes);

/* Finds the last field for each key. False if the message is malformed or a type differs. */
bool gpw_wire_pick(struct gpw_span message, const struct gpw_wire_key *keys, size_t count,
		   struct gpw_wire_field *found);

static inline bool gpw_wire_has(const struct gpw_wire_field *field)
{
	return field->key.number != 0;
}

#endif

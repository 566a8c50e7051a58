/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Decodes the fields of protobuf's wire format. */
#include "perfetto/wire.h"

/* Perfetto pads lengths, so a varint need not be the shortest one. */
static inline enum gpw_wire_outcome take_varint(struct gpw_span *rest, uint64_t *value)
{
	*value = 0;
	for (size_t i = 0; i < GPW_WIRE_MOST_VARINT_BYTES; i++) {
		if (i == rest->n)
			return GPW_WIRE_CUT;

		unsigned char byte = (unsigned char)rest->p[i];

		*value |= (uint64_t)(byte & 0x7f) << (7 * i);
		if (byte < 0x80) {
			*rest = gpw_span_from(*rest, i + 1);
			return GPW_WIRE_WHOLE;
		}
	}
	return GPW_WIRE_MALFORMED;
}

static enum gpw_wire_outcome take_fixed(struct gpw_span *rest, size_t bytes, uint64_t *value)
{
	if (rest->n < bytes)
		return GPW_WIRE_CUT;
	for (size_t i = 0; i < bytes; i++)
		*value |= (uint64_t)(unsigned char)rest->p[i] << (8 * i);
	*rest = gpw_span_from(*rest, bytes);
	return GPW_WIRE_WHOLE;
}

static inline enum gpw_wire_outcome take_bytes(struct gpw_span *rest, struct gpw_span *bytes)
{
	uint64_t length;
	enum gpw_wire_outcome outcome = take_varint(rest, &length);

	if (outcome != GPW_WIRE_WHOLE)
		return outcome;
	if (length > rest->n)
		return GPW_WIRE_CUT;
	*bytes = (struct gpw_span){ rest->p, (size_t)length };
	*rest = gpw_span_from(*rest, bytes->n);
	return GPW_WIRE_WHOLE;
}

static inline enum gpw_wire_outcome take_field(struct gpw_span *rest, struct gpw_wire_field *field)
{
	uint64_t tag;
	enum gpw_wire_outcome outcome = take_varint(rest, &tag);

	if (outcome != GPW_WIRE_WHOLE)
		return outcome;
	if (tag >> 3 == 0 || tag > UINT32_MAX)
		return GPW_WIRE_MALFORMED;
	*field = (struct gpw_wire_field){
		.key = { (uint32_t)(tag >> 3), (enum gpw_wire_type)(tag & 7) },
	};
	switch (field->key.type) {
	case GPW_WIRE_VARINT:
		return take_varint(rest, &field->value);
	case GPW_WIRE_FIXED64:
		return take_fixed(rest, 8, &field->value);
	case GPW_WIRE_BYTES:
		return take_bytes(rest, &field->bytes);
	case GPW_WIRE_FIXED32:
		return take_fixed(rest, 4, &field->value);
	}
	return GPW_WIRE_MALFORMED;
}

enum gpw_wire_outcome gpw_wire_take_varint(struct gpw_span *rest, uint64_t *value)
{
	return take_varint(rest, value);
}

enum gpw_wire_outcome gpw_wire_check(struct gpw_span message)
{
	struct gpw_wire_field field;
	enum gpw_wire_outcome outcome = GPW_WIRE_WHOLE;

	while (message.n && outcome == GPW_WIRE_WHOLE)
		outcome = take_field(&message, &field);
	return outcome;
}

int gpw_wire_next(struct gpw_span *rest, struct gpw_wire_field *field)
{
	if (!rest->n)
		return 0;
	return take_field(rest, field) == GPW_WIRE_WHOLE ? 1 : -1;
}

int gpw_wire_next_of(struct gpw_span *rest, uint32_t number, struct gpw_span *bytes)
{
	struct gpw_wire_field field;
	int rc;

	while ((rc = gpw_wire_next(rest, &field)) > 0) {
		if (field.key.number == number) {
			*bytes = field.bytes;
			return field.key.type == GPW_WIRE_BYTES ? 1 : -1;
		}
	}
	return rc;
}

bool gpw_wire_pick(struct gpw_span message, const struct gpw_wire_key *keys, size_t count,
		   struct gpw_wire_field *found)
{
	struct gpw_wire_field field;

	memset(found, 0, count * sizeof *found);
	while (message.n) {
		size_t i = 0;

		if (take_field(&message, &field) != GPW_WIRE_WHOLE)
			return false;
		while (i < count && keys[i].number != field.key.number)
			i++;
		if (i == count)
			continue;
		if (keys[i].type != field.key.type)
			return false;
		found[i] = field;
	}
	return true;
}

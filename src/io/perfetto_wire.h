/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Protocol buffers as far as Perfetto needs them: fields, and a file's packets one by one. */
#ifndef GPW_IO_PERFETTO_WIRE_H
#define GPW_IO_PERFETTO_WIRE_H

#include "io/input.h"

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

/* Zeroed but for `file`, it is at the start. */
struct gpw_packets {
	struct gpw_input *file;
	struct gpw_input *unpacked; /* the contents of the compressed packet being read */
	uint64_t number, offset;    /* of the last packet; the offset is in the file */
};

/* 1: a packet, which lasts until the next call. 0: the end. */
GPW_MUST_USE int gpw_packets_next(struct gpw_packets *packets, struct gpw_span *packet,
				  struct gpw_error *err);

/* Makes the packets in these compressed bytes, which the last packet holds, come next. */
GPW_MUST_USE int gpw_packets_unpack(struct gpw_packets *packets, struct gpw_span compressed,
				    bool is_zstd, struct gpw_error *err);
void gpw_packets_close(struct gpw_packets *packets);

/* Blames the last packet, for a reason that follows "the packet at byte N". */
#define gpw_packets_fail(packets, err, reason) (gpw_packets_blame(packets, err, reason), -1)
void gpw_packets_blame(const struct gpw_packets *packets, struct gpw_error *err,
		       const char *reason);

#endif

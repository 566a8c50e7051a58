/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/perfetto_wire.h"

#include <inttypes.h>
#define ZLIB_CONST
#include <zlib.h>

#include "io/perfetto.h"

#define PACKET_TAG '\n' /* field 1, with a length */
#define MOST_VARINT_BYTES 10
#define MOST_PACKET_BYTES ((size_t)32 << 20)
#define PROBE_BYTES 64

enum outcome {
	WHOLE,
	CUT,
	MALFORMED,
};

/* Perfetto pads lengths, so a varint need not be the shortest one. */
static inline enum outcome take_varint(struct gpw_span *rest, uint64_t *value)
{
	*value = 0;
	for (size_t i = 0; i < MOST_VARINT_BYTES; i++) {
		if (i == rest->n)
			return CUT;

		unsigned char byte = (unsigned char)rest->p[i];

		*value |= (uint64_t)(byte & 0x7f) << (7 * i);
		if (byte < 0x80) {
			*rest = gpw_span_from(*rest, i + 1);
			return WHOLE;
		}
	}
	return MALFORMED;
}

static enum outcome take_fixed(struct gpw_span *rest, size_t bytes, uint64_t *value)
{
	if (rest->n < bytes)
		return CUT;
	for (size_t i = 0; i < bytes; i++)
		*value |= (uint64_t)(unsigned char)rest->p[i] << (8 * i);
	*rest = gpw_span_from(*rest, bytes);
	return WHOLE;
}

static inline enum outcome take_bytes(struct gpw_span *rest, struct gpw_span *bytes)
{
	uint64_t length;
	enum outcome outcome = take_varint(rest, &length);

	if (outcome != WHOLE)
		return outcome;
	if (length > rest->n)
		return CUT;
	*bytes = (struct gpw_span){ rest->p, (size_t)length };
	*rest = gpw_span_from(*rest, bytes->n);
	return WHOLE;
}

static inline enum outcome take_field(struct gpw_span *rest, struct gpw_wire_field *field)
{
	uint64_t tag;
	enum outcome outcome = take_varint(rest, &tag);

	if (outcome != WHOLE)
		return outcome;
	if (tag >> 3 == 0 || tag > UINT32_MAX)
		return MALFORMED;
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
	return MALFORMED;
}

int gpw_wire_next(struct gpw_span *rest, struct gpw_wire_field *field)
{
	if (!rest->n)
		return 0;
	return take_field(rest, field) == WHOLE ? 1 : -1;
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

		if (take_field(&message, &field) != WHOLE)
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

/* NUL is no evidence, since a crash leaves runs of it in text files. */
static bool holds_control_byte(struct gpw_span s)
{
	for (size_t i = 0; i < s.n; i++)
		if (s.p[i] && (unsigned char)s.p[i] < ' ' && !strchr("\t\n\f\r\033", s.p[i]))
			return true;
	return false;
}

/* Text that starts with a blank line may parse as a packet by chance, but has no control bytes. */
bool gpw_perfetto_matches(struct gpw_span head)
{
	struct gpw_wire_field field;
	uint64_t length;

	head.n = GPW_MIN(head.n, PROBE_BYTES);
	if (!head.n || head.p[0] != PACKET_TAG || !holds_control_byte(head))
		return false;
	head = gpw_span_from(head, 1);
	if (take_varint(&head, &length) != WHOLE || length > MOST_PACKET_BYTES)
		return false;
	if (length < head.n && head.p[length] != PACKET_TAG && head.p[length])
		return false;

	struct gpw_span packet = { head.p, GPW_MIN(head.n, (size_t)length) };
	enum outcome outcome = WHOLE;

	while (packet.n && outcome == WHOLE)
		outcome = take_field(&packet, &field);
	return outcome == WHOLE || (outcome == CUT && length > head.n);
}

int gpw_perfetto_probe(struct gpw_input *in, struct gpw_error *err)
{
	int rc = gpw_input_want(in, 1, err);

	if (rc <= 0 || gpw_input_held(in).p[0] != PACKET_TAG)
		return GPW_MIN(rc, 0);
	if (gpw_input_want(in, PROBE_BYTES, err) < 0)
		return -1;
	return gpw_perfetto_matches(gpw_input_held(in));
}

void gpw_packets_blame(const struct gpw_packets *packets, struct gpw_error *err, const char *reason)
{
	gpw_error_set(err, GPW_E_DAMAGED, packets->file->name, 0,
		      "the packet at byte %" PRIu64 " %s; copy the file again, or record again and "
		      "let the profiler finish",
		      packets->offset, reason);
}

/* As gpw_input_want(), but a fault in a compressed packet is blamed on that packet. */
static int want(struct gpw_packets *packets, struct gpw_input *in, size_t count,
		struct gpw_error *err)
{
	int rc = gpw_input_want(in, count, err);

	if (rc < 0 && in != packets->file && err->status == GPW_E_DAMAGED)
		return gpw_packets_fail(packets, err, "cannot be decompressed");
	return rc;
}

/* Omnitrace leaves a NUL where it joins two buffers. A run of them is a hole in the file. */
static int skip_stray_nul(struct gpw_packets *packets, struct gpw_input *in, struct gpw_error *err)
{
	int rc = want(packets, in, 1, err);

	if (rc <= 0 || gpw_input_held(in).p[0])
		return rc;
	in->at++;
	return want(packets, in, 1, err);
}

static int take_packet(struct gpw_packets *packets, struct gpw_input *in, struct gpw_span *packet,
		       struct gpw_error *err)
{
	int rc = skip_stray_nul(packets, in, err);
	uint64_t length;

	if (rc <= 0)
		return rc;
	if (in == packets->file)
		packets->offset = gpw_input_offset(in);
	if (want(packets, in, 1 + MOST_VARINT_BYTES, err) < 0)
		return -1;

	struct gpw_span held = gpw_input_held(in);
	struct gpw_span rest = gpw_span_from(held, 1);
	enum outcome outcome = held.p[0] == PACKET_TAG ? take_varint(&rest, &length) : MALFORMED;
	size_t head_bytes = held.n - rest.n;

	if (outcome != WHOLE)
		return gpw_packets_fail(packets, err,
					outcome == CUT ? "is truncated" : "is corrupt");
	if (length > MOST_PACKET_BYTES)
		return gpw_packets_fail(packets, err, "claims more than the limit of 32 MiB");
	rc = want(packets, in, head_bytes + (size_t)length, err);
	if (rc <= 0)
		return rc < 0 ? -1 : gpw_packets_fail(packets, err, "is truncated");
	*packet = (struct gpw_span){ gpw_input_held(in).p + head_bytes, (size_t)length };
	in->at += head_bytes + packet->n;
	packets->number++;
	return 1;
}

int gpw_packets_next(struct gpw_packets *packets, struct gpw_span *packet, struct gpw_error *err)
{
	if (packets->unpacked) {
		int rc = take_packet(packets, packets->unpacked, packet, err);

		if (rc != 0)
			return rc;
		gpw_packets_close(packets);
	}
	return take_packet(packets, packets->file, packet, err);
}

void gpw_packets_close(struct gpw_packets *packets)
{
	gpw_input_close(packets->unpacked);
	packets->unpacked = NULL;
}

/* An input tells zstd by itself, but not zlib's own framing, which has too weak a magic number. */
struct zlib_stream {
	struct gpw_stream stream;
	z_stream z;
};

static ssize_t zlib_read(struct gpw_stream *stream, char *into, size_t room, struct gpw_error *err)
{
	z_stream *z = &((struct zlib_stream *)stream)->z;

	z->next_out = (Bytef *)into;
	z->avail_out = (uInt)room;

	int rc = inflate(z, Z_NO_FLUSH);

	if (rc == Z_MEM_ERROR)
		return gpw_fail_memory(err);
	if (rc == Z_STREAM_END ? z->avail_in != 0 : rc != Z_OK || z->avail_out == room)
		return gpw_fail(err, GPW_E_DAMAGED, NULL, 0, "the zlib stream is corrupt");
	return (ssize_t)(room - z->avail_out);
}

static void zlib_close(struct gpw_stream *stream)
{
	inflateEnd(&((struct zlib_stream *)stream)->z);
	free(stream);
}

static int open_zlib(struct gpw_input **out, struct gpw_span bytes, const char *name,
		     struct gpw_error *err)
{
	struct zlib_stream *s = calloc(1, sizeof *s);

	if (!s || inflateInit(&s->z) != Z_OK) {
		free(s);
		return gpw_fail_memory(err);
	}
	s->stream = (struct gpw_stream){ zlib_read, zlib_close };
	s->z.next_in = (const Bytef *)bytes.p;
	s->z.avail_in = (uInt)bytes.n;
	return gpw_input_open_stream(out, &s->stream, name, err);
}

int gpw_packets_unpack(struct gpw_packets *packets, struct gpw_span compressed, bool is_zstd,
		       struct gpw_error *err)
{
	const char *name = packets->file->name;

	if (packets->unpacked)
		return gpw_packets_fail(packets, err, "is compressed twice over");
	if ((is_zstd ? gpw_input_open_memory(&packets->unpacked, compressed, name, err)
		     : open_zlib(&packets->unpacked, compressed, name, err)) == 0)
		return 0;
	if (err->status == GPW_E_MEMORY)
		return -1;
	return gpw_packets_fail(packets, err, "cannot be decompressed");
}

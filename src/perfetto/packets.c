/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Takes a Perfetto trace's packets one at a time, compressed ones too. */
#include "perfetto/packets.h"

#include <inttypes.h>
#define ZLIB_CONST
#include <zlib.h>

#include "perfetto/reader.h"
#include "perfetto/wire.h"

#define PACKET_TAG '\n' /* field 1, with a length */
#define MOST_PACKET_BYTES ((size_t)32 << 20)
#define PROBE_BYTES 64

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
	uint64_t length;

	head.n = GPW_MIN(head.n, PROBE_BYTES);
	if (!head.n || head.p[0] != PACKET_TAG || !holds_control_byte(head))
		return false;
	head = gpw_span_from(head, 1);
	if (gpw_wire_take_varint(&head, &length) != GPW_WIRE_WHOLE || length > MOST_PACKET_BYTES)
		return false;
	if (length < head.n && head.p[length] != PACKET_TAG && head.p[length])
		return false;

	struct gpw_span packet = { head.p, GPW_MIN(head.n, (size_t)length) };
	enum gpw_wire_outcome outcome = gpw_wire_check(packet);

	return outcome == GPW_WIRE_WHOLE || (outcome == GPW_WIRE_CUT && length > head.n);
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
	if (want(packets, in, 1 + GPW_WIRE_MOST_VARINT_BYTES, err) < 0)
		return -1;

	struct gpw_span held = gpw_input_held(in);
	struct gpw_span rest = gpw_span_from(held, 1);
	enum gpw_wire_outcome outcome =
		held.p[0] == PACKET_TAG ? gpw_wire_take_varint(&rest, &length) : GPW_WIRE_MALFORMED;
	size_t head_bytes = held.n - rest.n;

	if (outcome != GPW_WIRE_WHOLE)
		return gpw_packets_fail(packets, err,
					outcome == GPW_WIRE_CUT ? "is truncated" : "is corrupt");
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

/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Perfetto traces: as events, as a log and as a kernel trace. Few changes to a protocol buffer
 * leave its lengths right, so an input that does not start as a trace does is encoded first, from:
 *
 *	8:100		field 8, an integer
 *	44=1.5		a double
 *	23"name"	text
 *	11{ ... }	a message; that of field 50 or 133 is compressed, as Perfetto's are
 */
#include "readers.h"

#include <inttypes.h>
#include <zlib.h>
#include <zstd.h>

#include "base/instant.h"
#include "perfetto/reader.h"
#include "perfetto/wire.h"

#define DEFLATED 50
#define ZSTD 133
#define MOST_DEPTH 8

static void put_varint(struct gpw_buffer *out, uint64_t value)
{
	for (; value > 127; value >>= 7)
		gpw_buffer_putc(out, (char)(value | 128));
	gpw_buffer_putc(out, (char)value);
}

static void put_bytes(struct gpw_buffer *out, uint64_t number, struct gpw_span bytes)
{
	put_varint(out, number << 3 | GPW_WIRE_BYTES);
	put_varint(out, bytes.n);
	gpw_buffer_add(out, bytes);
}

static void put_double(struct gpw_buffer *out, uint64_t number, double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof bits);
	put_varint(out, number << 3 | GPW_WIRE_FIXED64);
	for (int shift = 0; shift < 64; shift += 8)
		gpw_buffer_putc(out, (char)(bits >> shift));
}

static void put_compressed(struct gpw_buffer *out, uint64_t number, struct gpw_span plain)
{
	uLongf size = GPW_MAX(compressBound(plain.n), ZSTD_compressBound(plain.n));
	char *packed = malloc(size);

	require(packed);
	if (number == ZSTD)
		size = ZSTD_compress(packed, size, plain.p, plain.n, 1);
	else
		require(compress2((Bytef *)packed, &size, (const Bytef *)plain.p, plain.n, 1) ==
			Z_OK);
	put_bytes(out, number, (struct gpw_span){ packed, size });
	free(packed);
}

/* Returns what follows the message's closing brace. Text that fits no form is passed over. */
static char *encode(struct gpw_buffer *out, char *p, int depth)
{
	while (*p && *p != '}') {
		if (!gpw_is_digit(*p)) {
			p++;
			continue;
		}

		uint64_t number = strtoull(p, &p, 10);
		struct gpw_buffer inner = { 0 };

		if (*p == ':') {
			put_varint(out, number << 3 | GPW_WIRE_VARINT);
			put_varint(out, strtoull(p + 1, &p, 10));
		} else if (*p == '=') {
			put_double(out, number, strtod(p + 1, &p));
		} else if (*p == '"') {
			char *end = strchrnul(++p, '"');

			put_bytes(out, number, (struct gpw_span){ p, (size_t)(end - p) });
			p = end;
		} else if (*p == '{' && depth < MOST_DEPTH) {
			p = encode(&inner, p + 1, depth + 1);
			(number == DEFLATED || number == ZSTD ? put_compressed : put_bytes)(
				out, number, gpw_buffer_span(&inner));
		}
		gpw_buffer_free(&inner);
	}
	return p + (*p == '}');
}

/* Adds every event to `told`, and closes the input. False if the trace was refused. */
static bool read_events(struct gpw_input *in, struct gpw_buffer *told)
{
	struct gpw_perfetto_annotation a = { .name = "agent" };
	struct gpw_error err = { 0 };
	struct gpw_perfetto_event e;
	struct gpw_perfetto *trace;
	int rc;

	require(gpw_perfetto_open(&trace, in, &err) == 0);
	while ((rc = gpw_perfetto_next(trace, &e, &err)) > 0 &&
	       (rc = gpw_perfetto_annotations(trace, &e, &a, 1, &err)) == 0) {
		require(e.boottime_ns >= 0 && e.boottime_ns <= GPW_LAST_NS);
		gpw_buffer_printf(
			told, "%d %" PRId64 " %zu %.*s %" PRId64 " %.*s %.*s %a %.*s %" PRId64 "\n",
			e.type, e.boottime_ns, e.track.number, GPW_QUOTE(e.track.name), e.track.pid,
			GPW_QUOTE(e.category), GPW_QUOTE(e.name), e.value, GPW_QUOTE(a.text),
			a.number);
	}
	if (rc < 0) {
		check_error(&err);
		require(strstr(err.text, "at byte "));
	}
	gpw_perfetto_close(trace);
	gpw_input_close(in);
	return rc == 0;
}

static bool read_at_once(struct gpw_span trace, struct gpw_buffer *told)
{
	struct gpw_input *in;
	struct gpw_error err;

	gpw_buffer_cut(told, 0);
	require(gpw_input_open_memory(&in, trace, "input", &err) == 0);
	return read_events(in, told);
}

static void check_events(struct gpw_span trace, bool may_be_compressed)
{
	struct gpw_buffer events = { 0 };
	struct gpw_buffer other = { 0 };
	struct gpw_input *in;
	struct gpw_error err;
	bool whole = read_at_once(trace, &events);

	require(open_trickle(&in, trace, &err) == 0);
	require(read_events(in, &other) == whole);
	require_same_text(&events, &other);

	/* What a cut leaves gives the first events, and no others. */
	struct gpw_span head = { trace.p, pick(trace, trace.n + 1) };

	if (is_plain(head)) {
		read_at_once(head, &other);
		require(other.n <= events.n);
		require(!other.n || memcmp(other.p, events.p, other.n) == 0);
	}
	if (may_be_compressed) {
		struct gpw_buffer packet = { 0 };
		struct gpw_buffer packed = { 0 };

		put_compressed(&packet, pick(trace, 2) ? DEFLATED : ZSTD, trace);
		put_bytes(&packed, 1, gpw_buffer_span(&packet));
		require(read_at_once(gpw_buffer_span(&packed), &other) == whole);
		require_same_text(&events, &other);
		gpw_buffer_free(&packet);
		gpw_buffer_free(&packed);
	}
	gpw_buffer_free(&events);
	gpw_buffer_free(&other);
}

/* Packets are compressed only once. This looks for the tag of either field, and may err to yes. */
static bool may_hold_compressed(struct gpw_span trace)
{
	for (size_t i = 0; i + 1 < trace.n; i++)
		if ((trace.p[i] == '\x92' && (trace.p[i + 1] & 0x7f) == 3) ||
		    (trace.p[i] == '\xaa' && (trace.p[i + 1] & 0x7f) == 8))
			return true;
	return false;
}

void fuzz(struct gpw_span bytes)
{
	struct gpw_buffer notation = { 0 };
	struct gpw_buffer encoded = { 0 };
	struct gpw_span trace = bytes;

	if (bytes.n && bytes.p[0] != '\n') {
		gpw_buffer_add(&notation, bytes);
		encode(&encoded, notation.p, 0);
		trace = gpw_buffer_span(&encoded);
	}
	if (is_plain(trace))
		check_events(trace, !may_hold_compressed(trace));
	if (gpw_perfetto_matches(trace)) {
		check_as_log(trace, NULL);
		check_as_trace(trace);
	}
	gpw_buffer_free(&notation);
	gpw_buffer_free(&encoded);
}

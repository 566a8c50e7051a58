/* SPDX-License-Identifier: GPL-3.0-or-later */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "base/instant.h"
#include "perfetto/reader.h"
#include "support.h"
#include "telemetry/log.h"
#include "trace/form.h"

#define S GPW_NS_PER_S
#define WALL (1790000000 * S)
#define BOOT (500 * S)
#define SUSPENDED (100 * S)

static struct gpw_error err;

/* An encoder. A message is a list of fields, each of which is bytes. */
struct bytes {
	size_t n;
	char p[1536];
};

#define ALL(...) join((struct bytes[]){ __VA_ARGS__ }, sizeof((struct bytes[]){ __VA_ARGS__ }))
#define MESSAGE(number, ...) nest(number, ALL(__VA_ARGS__))
#define PACKET(sequence, ...) MESSAGE(1, integer(10, sequence), __VA_ARGS__)
#define EVENT(stamp, type, track, ...) \
	ALL(integer(8, stamp), MESSAGE(11, integer(9, type), integer(11, track), __VA_ARGS__))

static struct bytes raw(const void *p, size_t n)
{
	struct bytes b = { .n = n };

	assert_true(n <= sizeof b.p);
	memcpy(b.p, p, n);
	return b;
}

static struct bytes join(const struct bytes *parts, size_t size)
{
	struct bytes b = { 0 };

	for (size_t i = 0; i < size / sizeof b; b.n += parts[i++].n) {
		assert_true(b.n + parts[i].n <= sizeof b.p);
		memcpy(b.p + b.n, parts[i].p, parts[i].n);
	}
	return b;
}

static struct bytes varint(uint64_t value)
{
	struct bytes b = { 0 };

	for (; value > 127; value >>= 7)
		b.p[b.n++] = (char)(value | 128);
	b.p[b.n++] = (char)value;
	return b;
}

static struct bytes integer(uint64_t number, uint64_t value)
{
	return ALL(varint(number << 3), varint(value));
}

/* Its length is padded, as Perfetto's are. */
static struct bytes nest(uint64_t number, struct bytes inner)
{
	const char length[] = { (char)(inner.n | 128), (char)(inner.n >> 7) };

	return ALL(varint(number << 3 | 2), raw(length, sizeof length), inner);
}

static struct bytes text(uint64_t number, const char *s)
{
	return nest(number, raw(s, strlen(s)));
}

static struct bytes clock_at(uint64_t id, uint64_t stamp)
{
	return MESSAGE(1, integer(1, id), integer(2, stamp));
}

static struct bytes snapshot(uint64_t wall_ns)
{
	return PACKET(1, MESSAGE(6, clock_at(6, BOOT), clock_at(1, wall_ns),
				 clock_at(3, BOOT - SUSPENDED)));
}

/* What the tracing service puts around the events. */
static struct bytes session(struct bytes packets)
{
	return ALL(snapshot(WALL), PACKET(1, text(33, "")), packets, PACKET(1, text(35, "")));
}

static struct bytes define(uint64_t kind, uint64_t id, const char *s)
{
	return MESSAGE(12, MESSAGE(kind, integer(1, id), text(2, s)));
}

static struct bytes note(const char *name, uint64_t value)
{
	return MESSAGE(4, text(10, name), integer(3, value));
}

static struct bytes track(uint64_t uuid, const char *name, const char *unit)
{
	return PACKET(2, MESSAGE(60, integer(1, uuid), text(2, name), integer(5, 99),
				 MESSAGE(8, text(6, unit))));
}

static struct bytes begin(uint64_t ns, const char *category, const char *name, struct bytes notes)
{
	return PACKET(2, EVENT(ns, 1, 7, text(22, category), text(23, name), notes));
}

static struct bytes end(uint64_t ns)
{
	return PACKET(2, EVENT(ns, 2, 7, raw("", 0)));
}

static struct bytes kernel(void)
{
	return ALL(begin(10, "kernel_dispatch", "k", note("agent", 2)), end(20));
}

static int as_file(struct bytes b, char path[32])
{
	int fd = memfd_create("trace", 0);

	assert_int_equal(write(fd, b.p, b.n), b.n);
	snprintf(path, 32, "/dev/fd/%d", fd);
	return fd;
}

/* Tells what was read, and then the findings' codes or "error". */
static void check_events(struct bytes b, const char *want)
{
	struct gpw_findings findings = { 0 };
	struct gpw_trace_file file = { 0 };
	struct gpw_buffer got = { 0 };
	struct gpw_trace_event e;
	char path[32];
	int fd = as_file(b, path);
	int rc;

	assert_done(gpw_trace_file_open(&file, gpw_on_disk(path), &findings, &err), err);
	while ((rc = gpw_trace_file_next(&file, &e, &err)) > 0)
		gpw_buffer_printf(&got, "%s%.*s %lld-%lld %.*s/%.*s/%.*s;",
				  e.is_range ? "range " : "", GPW_QUOTE(e.name),
				  (long long)e.start_ns, (long long)e.end_ns, GPW_QUOTE(e.agent),
				  GPW_QUOTE(e.queue), GPW_QUOTE(e.pid));
	gpw_each (finding, &findings.list)
		gpw_buffer_puts(&got, finding->code);
	gpw_buffer_puts(&got, rc < 0 ? "error" : "");
	assert_string_equal(gpw_buffer_text(&got), want);
	assert_int_equal(file.clock.offset_ns, WALL - BOOT);
	gpw_trace_file_close(&file);
	gpw_findings_free(&findings);
	gpw_buffer_free(&got);
	close(fd);
}

static void each_writer_gives_its_kernels(void **state)
{
	struct bytes process = PACKET(2, MESSAGE(60, integer(1, 99), MESSAGE(3, integer(1, 42))));
	struct bytes none = raw("", 0);

	(void)state;
	check_events(
		session(ALL(process, track(7, "COMPUTE AGENT [2] QUEUE [3] (GPU)", ""), kernel())),
		"k 10-20 Agent 2/3/42;");
	check_events(session(ALL(track(7, "GPU Kernel Dispatch [0] Queue 1", ""),
				 begin(10, "rocm_kernel_dispatch", "k",
				       ALL(note("begin_ns", 9), note("end_ns", 30))),
				 end(20))),
		     "k 9-30 Device 0/1/;");
	check_events(session(ALL(begin(1, "rocm_hip_stream", "copy", note("begin_ns", 1)), end(2),
				 begin(3, "rocm_hip_stream", "k", note("dispatch_id", 1)), end(4))),
		     "k 3-4 //;");
	check_events(session(ALL(track(7, "HIP Activity Device 1, Queue 0", ""),
				 begin(1, "device_hip", "CopyHostToDevice", none), end(2),
				 begin(3, "device_hip", "k",
				       MESSAGE(4, text(10, "op"), text(6, "DISPATCH"))),
				 end(4))),
		     "k 3-4 Device 1/0/;");
	check_events(session(ALL(begin(1, "kernel_dispatch", "k",
				       MESSAGE(4, text(10, "agent"), text(6, "Agent-2"))),
				 end(2),
				 begin(3, "kernel_dispatch", "k",
				       MESSAGE(4, text(10, "agent"), text(6, "GPU-0"))),
				 end(4))),
		     "k 1-2 Agent 2//;k 3-4 GPU 0//;");
}

static void ranges_nest_among_other_slices(void **state)
{
	struct bytes tid = note("tid", 5);

	(void)state;
	check_events(
		session(ALL(begin(1, "marker_api", "outer", tid), begin(2, "hip_api", "call", tid),
			    begin(3, "marker_api", "inner", tid), end(4), end(5),
			    begin(6, "marker_api", "mark", tid), end(6), end(7))),
		"range inner 3-4 /5/;range outer 1-7 /5/;");
	check_events(session(begin(1, "marker_api", "open", tid)), "trace_lost_events");
	check_events(session(begin(1, "kernel_dispatch", "open", tid)), "error");
}

static struct bytes interned_kernel(uint64_t sequence)
{
	return ALL(PACKET(sequence, integer(13, 2),
			  EVENT(1, 1, 7, text(22, "kernel_dispatch"), integer(10, 1))),
		   end(2));
}

static void names_belong_to_a_sequence_until_it_is_cleared(void **state)
{
	struct bytes names = ALL(PACKET(3, integer(13, 1), integer(42, 1), define(2, 1, "a")),
				 PACKET(4, define(2, 1, "b")));

	(void)state;
	check_events(session(ALL(names, interned_kernel(3), interned_kernel(4))),
		     "a 1-2 //;b 1-2 //;");
	check_events(session(ALL(names, PACKET(3, integer(13, 1)), interned_kernel(3))), "error");
	check_events(session(ALL(names, PACKET(3, integer(42, 1)), interned_kernel(3))),
		     "trace_lost_events");
}

static void a_full_buffer_is_reported(void **state)
{
	(void)state;
	check_events(session(ALL(kernel(), PACKET(1, MESSAGE(35, MESSAGE(1, integer(18, 4)))))),
		     "k 10-20 Agent 2//;trace_lost_events");
}

static void stamps_may_be_increments_on_a_clock_of_their_own(void **state)
{
	struct bytes microseconds =
		MESSAGE(1, integer(1, 64), integer(2, 5), integer(3, 1), integer(4, 1000));
	struct bytes setup = PACKET(2, integer(8, 777), MESSAGE(59, integer(58, 64)),
				    MESSAGE(6, clock_at(6, 1000000), microseconds));

	(void)state;
	check_events(session(ALL(setup, kernel())), "k 1010000-1030000 Agent 2//;");
	check_events(session(ALL(PACKET(2, MESSAGE(59, integer(58, 65))), kernel())), "error");
}

static void packets_may_be_compressed(void **state)
{
	struct bytes plain = kernel();
	struct bytes zlib;
	struct bytes zstd;
	uLongf size = sizeof zlib.p;

	(void)state;
	assert_int_equal(compress((Bytef *)zlib.p, &size, (Bytef *)plain.p, plain.n), Z_OK);
	zlib.n = size;
	zstd.n = ZSTD_compress(zstd.p, sizeof zstd.p, plain.p, plain.n, 1);
	check_events(session(ALL(MESSAGE(1, nest(50, zlib)), MESSAGE(1, nest(133, zstd)))),
		     "k 10-20 Agent 2//;k 10-20 Agent 2//;");
	zlib.p[zlib.n - 1] ^= 1;
	zstd.n--;
	check_events(session(MESSAGE(1, nest(50, zlib))), "error");
	check_events(session(MESSAGE(1, nest(133, zstd))), "error");
}

static void one_nul_is_skipped_but_not_a_hole(void **state)
{
	(void)state;
	check_events(session(ALL(raw("", 1), kernel())), "k 10-20 Agent 2//;");
	check_events(session(ALL(raw("\0", 2), kernel())), "error");
}

static int read_pairs(struct bytes b, size_t n)
{
	struct gpw_perfetto_pairs pairs;
	struct gpw_input *in;

	if (gpw_input_open_memory(&in, (struct gpw_span){ b.p, n }, "t", &err) < 0)
		return -1;

	int rc = gpw_perfetto_read_pairs(in, &pairs, &err);

	gpw_input_close(in);
	free(pairs.v);
	return rc < 0 ? rc : (int)pairs.n;
}

static void a_cut_at_any_byte_is_an_error(void **state)
{
	struct bytes b = session(ALL(track(7, "t", ""), kernel(), kernel()));

	(void)state;
	assert_int_equal(read_pairs(b, b.n), 1);
	for (size_t n = 1; n < b.n; n++) {
		/* A lone snapshot is a whole trace, with nothing in it. */
		if (n == snapshot(WALL).n)
			continue;
		assert_int_equal(read_pairs(b, n), -1);
		assert_int_equal(err.status, GPW_E_DAMAGED);
		assert_non_null(strstr(err.text, "at byte "));
	}
}

static void a_flipped_bit_is_read_or_refused(void **state)
{
	const struct bytes whole =
		session(ALL(track(7, "t", ""), PACKET(2, define(2, 1, "a")), interned_kernel(2)));

	(void)state;
	for (size_t bit = 0; bit < whole.n * 8; bit++) {
		struct bytes b = whole;

		b.p[bit / 8] = (char)(b.p[bit / 8] ^ 1 << bit % 8);
		assert_true(read_pairs(b, b.n) >= 0 || err.status == GPW_E_DAMAGED);
	}
}

static void text_is_never_taken_for_a_trace(void **state)
{
	/* The last is also a well-formed packet, of 32 bytes. */
	static const char *const texts[] = { "",
					     "\n",
					     "\n\n\n",
					     "\ntimestamp,gpu,power\n1,0,5\n",
					     "\n\033[1mGPU\033[0m\n",
					     "\n P1P1P1P1P1P1P1P1P1P1P1P1P1P1P1P1\n" };
	struct bytes b = session(kernel());

	(void)state;
	for (size_t i = 0; i < GPW_COUNT(texts); i++)
		assert_false(gpw_perfetto_matches(gpw_span_of(texts[i])));
	assert_false(gpw_perfetto_matches((struct gpw_span){ "\n\0\0\0\0", 5 }));
	for (size_t n = 8; n <= b.n; n++)
		assert_true(gpw_perfetto_matches((struct gpw_span){ b.p, n }));
}

static struct bytes reading(uint64_t uuid, double watts)
{
	struct bytes value = { .n = 8 };
	uint64_t bits;

	memcpy(&bits, &watts, sizeof bits);
	for (size_t i = 0; i < 8; i++)
		value.p[i] = (char)(bits >> 8 * i);
	return PACKET(2, EVENT(BOOT - SUSPENDED + 2 * S, 4, uuid, varint(44 << 3 | 1), value));
}

static void check_samples(struct bytes b, const char *want)
{
	char path[32];
	struct gpw_log_request request = { .file.path = path };
	struct gpw_log_info info = { 0 };
	struct gpw_buffer got = { 0 };
	const struct gpw_sample *s;
	struct gpw_log *log;
	int fd = as_file(b, path);
	int rc;

	assert_done(gpw_log_open(&log, &request, &gpw_default_options, &info, &err), err);
	while ((rc = gpw_log_next(log, &s, &err)) > 0) {
		assert_int_equal(s->time_ns, WALL + 2 * S);
		gpw_buffer_printf(&got, "%s %g %s @%d;", s->gpu, s->power_w,
				  gpw_sample_status_name(s->status), (int)s->line);
	}
	gpw_buffer_puts(&got, rc < 0 ? "error" : "");
	assert_string_equal(gpw_buffer_text(&got), want);
	gpw_log_close(log);
	gpw_log_info_free(&info);
	gpw_buffer_free(&got);
	close(fd);
}

static void power_is_on_the_monotonic_clock_and_from_one_sensor(void **state)
{
	struct bytes tracks =
		ALL(track(1, "GPU Power [0] (S)", "watts"), track(2, "GPU Busy [0] (S)", "%"),
		    track(3, "GPU [1] Current Power (S)", "watts"),
		    track(4, "GPU [1] Avg. Power (S)", "watts"));

	(void)state;
	check_samples(session(ALL(tracks, reading(1, 54.125), reading(2, 7), reading(3, 600),
				  reading(4, 590), reading(1, 65535))),
		      "0 54.125 ok @7;1 600 ok @9;0 nan sentinel @11;");
	check_samples(session(ALL(snapshot(WALL + S), tracks, reading(1, 50))), "error");
	check_samples(session(kernel()), "error");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_writer_gives_its_kernels),
		cmocka_unit_test(ranges_nest_among_other_slices),
		cmocka_unit_test(names_belong_to_a_sequence_until_it_is_cleared),
		cmocka_unit_test(a_full_buffer_is_reported),
		cmocka_unit_test(stamps_may_be_increments_on_a_clock_of_their_own),
		cmocka_unit_test(packets_may_be_compressed),
		cmocka_unit_test(one_nul_is_skipped_but_not_a_hole),
		cmocka_unit_test(a_cut_at_any_byte_is_an_error),
		cmocka_unit_test(a_flipped_bit_is_read_or_refused),
		cmocka_unit_test(text_is_never_taken_for_a_trace),
		cmocka_unit_test(power_is_on_the_monotonic_clock_and_from_one_sensor),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "support.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#define CONTEXT_BYTES 160
#define STRETCH_ODDS 251
#define PIPE_PIECES 16

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz((struct gpw_span){ (const char *)data, size });
	return 0;
}

void broken(const char *promise, const char *file, int line)
{
	fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, promise);
	abort();
}

static void show_around(struct gpw_span s, size_t at)
{
	s = gpw_span_from(s, at - GPW_MIN(at, CONTEXT_BYTES));
	fprintf(stderr, "--- at byte %zu:\n", at);
	if (s.n)
		fwrite(s.p, 1, GPW_MIN(s.n, (size_t)2 * CONTEXT_BYTES), stderr);
	fputc('\n', stderr);
}

void check_same(struct gpw_span a, struct gpw_span b, const char *promise, const char *file,
		int line)
{
	size_t at = 0;

	if (gpw_span_equal(a, b))
		return;
	while (at < a.n && at < b.n && a.p[at] == b.p[at])
		at++;
	show_around(a, at);
	show_around(b, at);
	broken(promise, file, line);
}

void check_error(const struct gpw_error *err)
{
	const char *remedy = strstr(err->text, "; ");

	require(err->status != GPW_OK && err->status != GPW_E_IO && err->status != GPW_E_MEMORY);
	require(remedy && remedy > err->text && remedy[2]);
	require(err->source[0] || err->status == GPW_E_USAGE);
}

size_t pick(struct gpw_span bytes, size_t count)
{
	return crc32_z(0, (const Bytef *)bytes.p, bytes.n) % count;
}

bool stretch(struct gpw_buffer *out, struct gpw_span bytes, size_t size)
{
	if (!bytes.n || pick(bytes, STRETCH_ODDS) || !is_plain(bytes))
		return false;

	struct gpw_span rest = gpw_span_from(bytes, pick(bytes, bytes.n));
	struct gpw_span part = { rest.p, 1 + pick(rest, GPW_MIN(rest.n, (size_t)16)) };
	const char *line_end = memchr(rest.p, '\n', rest.n);

	/* Half of the time, the part is a whole line. */
	if (line_end && pick(part, 2)) {
		part.n = (size_t)(line_end - rest.p) + 1;
		for (const char *p = rest.p; p > bytes.p && p[-1] != '\n'; p--)
			part = (struct gpw_span){ p - 1, part.n + 1 };
	}
	gpw_buffer_add(out, (struct gpw_span){ bytes.p, (size_t)(part.p - bytes.p) });
	while (out->n < size)
		gpw_buffer_add(out, part);
	gpw_buffer_add(out, gpw_span_from(bytes, (size_t)(part.p - bytes.p)));
	return is_plain(gpw_buffer_span(out));
}

void each_line(struct gpw_span bytes, void (*check)(struct gpw_span line))
{
	while (bytes.n) {
		const char *end = memchr(bytes.p, '\n', bytes.n);
		size_t n = end ? (size_t)(end - bytes.p) : bytes.n;
		char *copy = malloc(GPW_MAX(n, 1));

		require(copy);
		check((struct gpw_span){ memcpy(copy, bytes.p, n), n });
		free(copy);
		bytes = gpw_span_from(bytes, n + (end != NULL));
	}
}

struct trickle {
	struct gpw_stream stream;
	struct gpw_span rest;
};

static ssize_t trickle_read(struct gpw_stream *stream, char *into, size_t room,
			    struct gpw_error *err)
{
	struct gpw_span *rest = &((struct trickle *)stream)->rest;

	(void)err;
	if (!rest->n)
		return 0;

	size_t n = 1 + (unsigned char)rest->p[0] % 3;

	n = GPW_MIN(n, GPW_MIN(room, rest->n));
	memcpy(into, rest->p, n);
	*rest = gpw_span_from(*rest, n);
	return (ssize_t)n;
}

static void trickle_close(struct gpw_stream *stream)
{
	free(stream);
}

int open_trickle(struct gpw_input **out, struct gpw_span bytes, struct gpw_error *err)
{
	struct trickle *t = malloc(sizeof *t);

	require(t);
	*t = (struct trickle){ { .read = trickle_read, .close = trickle_close }, bytes };
	return gpw_input_open_stream(out, &t->stream, "input", err);
}

bool is_plain(struct gpw_span bytes)
{
	struct gpw_input *in;
	struct gpw_error err;

	if (gpw_input_open_memory(&in, bytes, "input", &err) < 0)
		return false;

	bool plain = !in->compression && !in->encoding && gpw_input_offset(in) == 0;

	gpw_input_close(in);
	return plain;
}

static char folder[PATH_MAX / 2];
static char path[PATH_MAX];

static void remove_folder(void)
{
	unlink(path);
	rmdir(folder);
}

const char *as_file(struct gpw_span bytes)
{
	if (!*folder) {
		const char *parent = getenv("TMPDIR");

		snprintf(folder, sizeof folder, "%s/gpw-fuzz-XXXXXX", parent ? parent : "/tmp");
		require(mkdtemp(folder) && atexit(remove_folder) == 0);
		snprintf(path, sizeof path, "%s/input", folder);
	}

	/* After O_TRUNC, ext4 would send each version of the file to the disk. */
	unlink(path);

	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);

	require(fd >= 0 && write(fd, bytes.p, bytes.n) == (ssize_t)bytes.n && close(fd) == 0);
	return path;
}

bool as_stdin(struct gpw_span bytes)
{
	size_t piece = bytes.n / PIPE_PIECES + 1;
	int ends[2];

	/* With O_DIRECT, a read gives what one write gave. Some sandboxes lack it. */
	require(pipe2(ends, O_DIRECT | O_NONBLOCK) == 0 || pipe2(ends, O_NONBLOCK) == 0);
	for (ssize_t n; bytes.n && (n = write(ends[1], bytes.p, GPW_MIN(piece, bytes.n))) > 0;)
		bytes = gpw_span_from(bytes, (size_t)n);
	require(ends[0] != STDIN_FILENO && dup2(ends[0], STDIN_FILENO) >= 0);
	close(ends[0]);
	close(ends[1]);
	return !bytes.n;
}

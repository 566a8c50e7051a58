/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/array.h"
#include "base/limits.h"
#include "io/filters.h"

/* Small enough to stay in the second-level cache between the read and the scan. */
#define BLOCK_BYTES ((size_t)128 << 10)

struct file_stream {
	struct gpw_stream stream;
	int fd;
};

static ssize_t file_read(struct gpw_stream *stream, char *into, size_t room, struct gpw_error *err)
{
	ssize_t n = TEMP_FAILURE_RETRY(read(((struct file_stream *)stream)->fd, into, room));

	return n < 0 ? gpw_fail_errno(err, NULL, "read it") : n;
}

static void file_close(struct gpw_stream *stream)
{
	close(((struct file_stream *)stream)->fd);
	free(stream);
}

struct memory_stream {
	struct gpw_stream stream;
	struct gpw_span rest;
};

static ssize_t memory_read(struct gpw_stream *stream, char *into, size_t room,
			   struct gpw_error *err)
{
	struct gpw_span *rest = &((struct memory_stream *)stream)->rest;
	size_t n = GPW_MIN(room, rest->n);

	(void)err;
	if (n)
		memcpy(into, rest->p, n);
	*rest = gpw_span_from(*rest, n);
	return (ssize_t)n;
}

static void memory_close(struct gpw_stream *stream)
{
	free(stream);
}

void gpw_input_close(struct gpw_input *in)
{
	if (!in)
		return;
	in->stream->close(in->stream);
	free(in->bytes);
	free(in->name);
	free(in);
}

/* Takes over the stream, which is NULL if memory ran out. */
static struct gpw_input *buffer_stream(struct gpw_stream *stream, const char *name)
{
	if (!stream)
		return NULL;

	struct gpw_input *in = calloc(1, sizeof *in);

	if (!in) {
		stream->close(stream);
		return NULL;
	}
	in->stream = stream;
	in->name = strdup(name);
	in->cap = BLOCK_BYTES;
	in->bytes = malloc(in->cap);
	if (in->name && in->bytes)
		return in;
	gpw_input_close(in);
	return NULL;
}

/* Replaces *in by its decoded self, or by NULL on failure. */
static int add_filter(struct gpw_input **in, const struct gpw_filter *filter, const char *name,
		      struct gpw_error *err)
{
	const char *compression = filter->compresses ? filter->name : (*in)->compression;

	*in = buffer_stream(filter->open(*in), name);
	if (!*in)
		return gpw_fail_memory(err);
	(*in)->compression = compression;
	(*in)->encoding = filter->compresses ? NULL : filter->name;
	return 0;
}

static int decode(struct gpw_input **in, const char *name, struct gpw_error *err)
{
	for (int depth = 0;; depth++) {
		if (gpw_input_want(*in, GPW_MAGIC_BYTES, err) < 0)
			return -1;

		const struct gpw_filter *filter = gpw_filter_for(gpw_input_held(*in));

		if (!filter)
			break;
		if (!filter->open)
			return gpw_fail(err, GPW_E_FORMAT, name, 0,
					"this is %s data; unpack it first", filter->name);
		if (depth == GPW_MAX_NESTING)
			return gpw_fail(err, GPW_E_LIMIT, name, 0,
					"compressed more than %d times over, which is the limit; "
					"unpack it first",
					GPW_MAX_NESTING);
		if (add_filter(in, filter, name, err) < 0)
			return -1;
	}
	if (gpw_span_starts(gpw_input_held(*in), "\xef\xbb\xbf"))
		(*in)->at += 3;
	return 0;
}

int gpw_input_open_stream(struct gpw_input **out, struct gpw_stream *stream, const char *name,
			  struct gpw_error *err)
{
	*out = buffer_stream(stream, name);
	if (!*out)
		return gpw_fail_memory(err);
	if (decode(out, name, err) == 0)
		return 0;
	gpw_input_close(*out);
	*out = NULL;
	return -1;
}

int gpw_stream_open(struct gpw_stream **out, const char *path, struct gpw_error *err)
{
	int fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
					: open(path, O_RDONLY | O_CLOEXEC);

	*out = NULL;
	if (fd < 0)
		return gpw_fail_errno(err, path, "open it");

	struct file_stream *file = malloc(sizeof *file);

	if (!file) {
		close(fd);
		return gpw_fail_memory(err);
	}
	*file = (struct file_stream){ { file_read, file_close }, fd };
	*out = &file->stream;
	return 0;
}

int gpw_stream_open_memory(struct gpw_stream **out, struct gpw_span bytes, struct gpw_error *err)
{
	struct memory_stream *memory = malloc(sizeof *memory);

	*out = NULL;
	if (!memory)
		return gpw_fail_memory(err);
	*memory = (struct memory_stream){ { memory_read, memory_close }, bytes };
	*out = &memory->stream;
	return 0;
}

int gpw_input_open(struct gpw_input **out, const char *path, struct gpw_error *err)
{
	struct gpw_stream *stream;

	*out = NULL;
	return gpw_stream_open(&stream, path, err) < 0
		       ? -1
		       : gpw_input_open_stream(out, stream, path, err);
}

int gpw_input_open_memory(struct gpw_input **out, struct gpw_span bytes, const char *name,
			  struct gpw_error *err)
{
	struct gpw_stream *stream;

	*out = NULL;
	return gpw_stream_open_memory(&stream, bytes, err) < 0
		       ? -1
		       : gpw_input_open_stream(out, stream, name, err);
}

static bool make_room(struct gpw_input *in)
{
	if (in->cap - in->end >= BLOCK_BYTES / 2)
		return true;
	memmove(in->bytes, in->bytes + in->at, in->end - in->at);
	in->base += in->at;
	in->end -= in->at;
	in->at = 0;
	return in->end <= in->cap / 2 || gpw_array_grow(&in->bytes, &in->cap, in->end * 2, 1);
}

int gpw_input_want(struct gpw_input *in, size_t count, struct gpw_error *err)
{
	while (in->end - in->at < count) {
		if (in->ended)
			return 0;
		if (!make_room(in))
			return gpw_fail_memory(err);
		if (in->before_read.call)
			in->before_read.call(in->before_read.context);

		size_t room = GPW_MIN(in->cap - in->end, BLOCK_BYTES);
		ssize_t n = in->stream->read(in->stream, in->bytes + in->end, room, err);

		if (n < 0)
			return gpw_fail(err, err->status, in->name, in->line ? in->line + 1 : 0,
					"%s", err->text);
		in->end += (size_t)n;
		in->ended = n == 0;
	}
	return 1;
}

/* Searches a stretch at a time, or a file with only CRs would be searched whole for each line. */
static size_t find_line_end(struct gpw_span s, size_t from)
{
	while (from < s.n) {
		size_t n = GPW_MIN(s.n - from, (size_t)2048);
		const char *lf = memchr(s.p + from, '\n', n);
		const char *cr = memchr(s.p + from, '\r', lf ? (size_t)(lf - s.p) - from : n);

		if (cr || lf)
			return (size_t)((cr ? cr : lf) - s.p);
		from += n;
	}
	return s.n;
}

/* The length of the line end at s, or 0 if more bytes are needed to tell. */
static size_t line_end_size(struct gpw_span s, bool ended)
{
	if (s.p[0] == '\n')
		return 1;

	/* CRLF through a text-mode file on Windows becomes CR CR LF. */
	size_t n = s.n > 1 && s.p[1] == '\r' ? 2 : 1;

	if (n == s.n)
		return ended;
	return s.p[n] == '\n' ? n + 1 : 1;
}

int gpw_input_peek_line(struct gpw_input *in, size_t ahead, size_t most, struct gpw_line *line,
			struct gpw_error *err)
{
	for (size_t n = 0;;) {
		struct gpw_span rest = gpw_span_from(gpw_input_held(in), ahead);

		n = find_line_end((struct gpw_span){ rest.p, GPW_MIN(rest.n, most) }, n);

		bool found = n < rest.n && n < most;
		size_t end_size = found ? line_end_size(gpw_span_from(rest, n), in->ended) : 0;

		if (end_size || n == most || in->ended) {
			*line = (struct gpw_line){
				{ rest.p, n }, n + end_size, in->line + 1, found
			};
			return line->size > 0;
		}
		if (gpw_input_want(in, ahead + rest.n + 1, err) < 0)
			return -1;
	}
}

int gpw_input_line(struct gpw_input *in, struct gpw_line *line, struct gpw_error *err)
{
	int rc = gpw_input_peek_line(in, 0, GPW_MAX_LINE_BYTES + 1, line, err);

	if (rc <= 0)
		return rc;
	if (line->text.n > GPW_MAX_LINE_BYTES)
		return gpw_fail(err, GPW_E_LIMIT, in->name, line->number,
				"the line is longer than the limit of 16 MiB; check that this is "
				"the right file");
	in->at += line->size;
	in->line++;
	return 1;
}

void gpw_input_unread(struct gpw_input *in, const struct gpw_line *line)
{
	in->at -= line->size;
	in->line--;
}

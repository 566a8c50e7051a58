/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/input.h"

#include "base/array.h"
#include "base/limits.h"
#include "io/ahead.h"
#include "io/filters.h"

/* A thread does not pay for a small file, nor for a look at the head of a large one. */
#define READ_AHEAD_FROM_BYTES ((uint64_t)1 << 20)

void gpw_input_close(struct gpw_input *in)
{
	if (!in)
		return;
	gpw_ahead_stop(in->ahead);
	in->stream->close(in->stream);
	gpw_line_index_free(&in->own_index);
	gpw_recurring_free(&in->recurring);
	free(in->own);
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
	in->own_index.recurring = &in->recurring;
	in->name = strdup(name);
	in->own_cap = GPW_BLOCK_BYTES;
	in->bytes = in->own = malloc(in->own_cap);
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
	if (gpw_span_starts_nocase(gpw_input_held(*in), "\xef\xbb\xbf"))
		(*in)->at += 3;
	return 0;
}

int gpw_input_open_stream(struct gpw_input **out, struct gpw_stream *stream, const char *name,
			  struct gpw_error *err)
{
	bool is_file = stream && gpw_stream_position(stream) >= 0;

	*out = buffer_stream(stream, name);
	if (!*out)
		return gpw_fail_memory(err);
	if (decode(out, name, err) == 0) {
		(*out)->may_read_ahead = is_file;
		return 0;
	}
	gpw_input_close(*out);
	*out = NULL;
	return -1;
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

/* Makes `to` the place of the held bytes, which the caller has put there. */
static void rebase(struct gpw_input *in, char *to)
{
	in->bytes = to;
	in->base += in->at;
	in->end -= in->at;
	in->at = 0;
}

/* Leaves the held bytes in the input's own buffer, with room after them. */
static bool make_room(struct gpw_input *in, size_t room)
{
	struct gpw_span held = gpw_input_held(in);
	bool is_own = in->bytes == in->own;
	/* Half as much again, or looking far ahead would move the same bytes for every read. */
	size_t need = held.n + GPW_MAX(held.n / 2, room);

	if (is_own && in->own_cap - in->end >= room)
		return true;
	if (need > in->own_cap && !gpw_array_grow(&in->own, &in->own_cap, need, 1))
		return false;
	memmove(in->own, is_own ? in->own + in->at : held.p, held.n);
	rebase(in, in->own);
	return true;
}

/* The two ways to get more bytes. 1: there are more. 0: the end. */
static int read_more(struct gpw_input *in, struct gpw_error *err)
{
	if (!make_room(in, GPW_BLOCK_BYTES / 2))
		return gpw_fail_memory(err);

	size_t room = GPW_MIN(in->own_cap - in->end, GPW_BLOCK_BYTES);
	ssize_t n = in->stream->read(in->stream, in->bytes + in->end, room, err);

	in->end += (size_t)GPW_MAX(n, 0);
	return n > 0 ? 1 : (int)n;
}

static void use_index(struct gpw_input *in, const struct gpw_line_index *index)
{
	in->index = index;
	in->scanned = index->lines;
	in->scanned_end = index->count ? index->lines + index->count : index->lines;
}

static int take_block(struct gpw_input *in, struct gpw_error *err)
{
	struct gpw_span held = gpw_input_held(in);
	bool fits_before = held.n <= GPW_BLOCK_HEADROOM;
	const struct gpw_block *block;

	if (!fits_before && !make_room(in, GPW_BLOCK_BYTES))
		return gpw_fail_memory(err);

	int rc = gpw_ahead_next(in->ahead, &in->picks, &block, err);

	if (rc <= 0)
		return rc;
	if (fits_before) {
		rebase(in, memcpy(block->bytes - held.n, held.p, held.n));
		use_index(in, &block->index);
	} else {
		memcpy(in->bytes + in->end, block->bytes, block->n);
	}
	in->end += block->n;
	return 1;
}

int gpw_input_want(struct gpw_input *in, size_t count, struct gpw_error *err)
{
	while (in->end - in->at < count) {
		if (in->ended)
			return 0;
		if (in->before_read.call)
			in->before_read.call(in->before_read.context);
		if (in->may_read_ahead && gpw_input_offset(in) >= READ_AHEAD_FROM_BYTES) {
			in->may_read_ahead = false;
			in->ahead = gpw_ahead_start(in->stream, &in->picks);
		}
		in->scanned = in->scanned_end = NULL;

		int rc = in->ahead ? take_block(in, err) : read_more(in, err);

		if (rc < 0)
			return gpw_fail(err, err->status, in->name, in->line ? in->line + 1 : 0,
					"%s", err->text);
		in->ended = rc == 0;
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
			*line = (struct gpw_line){ { rest.p, n }, n + end_size, in->line + 1,
						   found,	  NULL,		0 };
			return line->size > 0;
		}
		if (gpw_input_want(in, ahead + rest.n + 1, err) < 0)
			return -1;
	}
}

void gpw_input_pick(struct gpw_input *in, const struct gpw_picks *picks)
{
	uint64_t serial = in->picks.serial + 1;

	in->picks = *picks;
	gpw_picks_finish(&in->picks);
	in->picks.serial = serial;
}

static void scan_what_follows(struct gpw_input *in)
{
	struct gpw_span held = gpw_input_held(in);

	while (in->scanned != in->scanned_end && in->scanned->text < held.p)
		in->scanned++;
	if (in->scanned != in->scanned_end || !in->picks.delimiter)
		return;
	gpw_line_index_build(&in->own_index, gpw_csv_scanner(), held, &in->picks);
	use_index(in, &in->own_index);
}

int gpw_input_find_line(struct gpw_input *in, struct gpw_line *line, struct gpw_error *err)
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
	scan_what_follows(in);
	return 1;
}

void gpw_input_unread(struct gpw_input *in, const struct gpw_line *line)
{
	in->at -= line->size;
	in->line--;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"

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

off_t gpw_stream_position(const struct gpw_stream *stream)
{
	const struct file_stream *file = (const struct file_stream *)stream;
	struct stat st;

	if (stream->read != file_read || fstat(file->fd, &st) < 0 || !S_ISREG(st.st_mode))
		return -1;
	return lseek(file->fd, 0, SEEK_CUR);
}

ssize_t gpw_stream_read_at(const struct gpw_stream *stream, char *into, size_t room, off_t offset,
			   struct gpw_error *err)
{
	int fd = ((const struct file_stream *)stream)->fd;
	ssize_t n = TEMP_FAILURE_RETRY(pread(fd, into, room, offset));

	return n < 0 ? gpw_fail_errno(err, NULL, "read it") : n;
}

void gpw_stream_move(const struct gpw_stream *stream, off_t position)
{
	lseek(((const struct file_stream *)stream)->fd, position, SEEK_SET);
}

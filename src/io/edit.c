/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/edit.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"
#include "io/output.h"

/* The lock is on the file, which its holder replaces; a waiter must then lock the new one. */
static int open_locked(const char *path, struct stat *held, struct gpw_error *err)
{
	for (;;) {
		/* NFS locks only what is open for writing. */
		int fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
		struct stat named;

		if (fd < 0)
			return gpw_fail_errno(err, path, "open it");
		/* Some cluster file systems have no locks; the write is still whole or absent. */
		(void)TEMP_FAILURE_RETRY(flock(fd, LOCK_EX));
		if (fstat(fd, held) < 0 || stat(path, &named) < 0) {
			gpw_error_set_errno(err, path, "open it");
			close(fd);
			return -1;
		}
		if (held->st_ino == named.st_ino && held->st_dev == named.st_dev)
			return fd;
		close(fd);
	}
}

static int read_whole(int fd, const struct stat *st, const char *path, struct gpw_buffer *text,
		      struct gpw_error *err)
{
	if (!S_ISREG(st->st_mode))
		return gpw_fail(err, GPW_E_MISSING, path, 0,
				"this is not a regular file; name one");
	if ((size_t)st->st_size > GPW_MAX_DOCUMENT_BYTES)
		return gpw_fail(err, GPW_E_LIMIT, path, 0,
				"the file is larger than the limit of 1 GiB; check that it is the "
				"right one");
	for (;;) {
		char block[1 << 14];
		ssize_t n = TEMP_FAILURE_RETRY(read(fd, block, sizeof block));

		if (n < 0)
			return gpw_fail_errno(err, path, "read it");
		if (n == 0)
			return text->failed ? gpw_fail_memory(err) : 0;
		gpw_buffer_add(text, (struct gpw_span){ block, (size_t)n });
	}
}

int gpw_edit_file(const char *path,
		  int (*edit)(struct gpw_buffer *out, struct gpw_span old, const char *path,
			      const void *context, struct gpw_error *err),
		  const void *context, struct gpw_error *err)
{
	struct gpw_buffer old = { 0 };
	struct gpw_buffer edited = { 0 };
	struct stat st;
	int fd = open_locked(path, &st, err);

	if (fd < 0)
		return -1;

	int rc = read_whole(fd, &st, path, &old, err);

	if (rc == 0)
		rc = edit(&edited, gpw_buffer_span(&old), path, context, err);
	if (rc == 0)
		rc = gpw_write_file(path, &edited, err);
	gpw_buffer_free(&edited);
	gpw_buffer_free(&old);
	close(fd);
	return rc;
}

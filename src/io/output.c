/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"
#include "io/path.h"

#define NAME_TRIES 1000

static int link_nameless(const struct gpw_output *out, const char *name)
{
	char self[48];

	snprintf(self, sizeof self, "/proc/self/fd/%d", out->fd);
	return linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

/* Gives the new file a hidden name beside the target, creating it if it is not open yet. */
static int name_temporary(struct gpw_output *out)
{
	struct gpw_span folder = gpw_path_folder(out->target);

	for (int attempt = 0; attempt < NAME_TRIES; attempt++) {
		char *name;
		int rc;

		if (asprintf(&name, "%.*s.gpw-%ld-%d.tmp", (int)folder.n, folder.p, (long)getpid(),
			     attempt) < 0)
			return -1;
		if (out->fd >= 0)
			rc = link_nameless(out, name);
		else
			rc = out->fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
		if (rc >= 0) {
			out->temporary = name;
			return 0;
		}
		free(name);
		if (errno != EEXIST)
			break;
	}
	return -1;
}

/* Where the file system allows, the file has no name until it is whole, so a kill leaves nothing.
 */
static int create_beside_target(struct gpw_output *out)
{
	struct gpw_span folder = gpw_path_folder(out->target);
	char *name = folder.n ? strndup(folder.p, folder.n) : strdup(".");

	if (!name)
		return -1;
	if (access("/proc/self/fd", X_OK) == 0)
		out->fd = open(name, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
	free(name);
	return out->fd >= 0 ? 0 : name_temporary(out);
}

static int inherit(int fd, const struct stat *old)
{
	/* Only root may give a file away; for others the group alone is worth a try. */
	if (fchown(fd, old->st_uid, old->st_gid) < 0 && fchown(fd, (uid_t)-1, old->st_gid) < 0)
		errno = 0;
	return fchmod(fd, old->st_mode & 07777);
}

static bool names_descriptor(const char *path)
{
	struct gpw_span s = gpw_span_of(path);

	return gpw_span_starts(s, "/dev/std") || gpw_span_starts(s, "/dev/fd/") ||
	       gpw_span_starts(s, "/proc/self/fd/");
}

int gpw_output_open(struct gpw_output *out, const char *path, struct gpw_error *err)
{
	struct stat old;

	*out = (struct gpw_output){ .name = path, .fd = -1 };
	if (!path || strcmp(path, "-") == 0) {
		out->name = "standard output";
		out->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
		return out->fd < 0 ? gpw_fail_errno(err, out->name, "write it") : 0;
	}

	bool exists = stat(path, &old) == 0;

	if (exists && (!S_ISREG(old.st_mode) || names_descriptor(path))) {
		out->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
		return out->fd < 0 ? gpw_fail_errno(err, path, "write it") : 0;
	}
	/* A link stays a link: the file behind it is replaced. */
	out->target = exists ? realpath(path, NULL) : strdup(path);
	if (!out->target || (exists && access(path, W_OK) < 0) || create_beside_target(out) < 0 ||
	    (exists && inherit(out->fd, &old) < 0))
		return gpw_fail_errno(err, path, "write it");
	return 0;
}

int gpw_output_flush(struct gpw_output *out, struct gpw_error *err)
{
	if (out->text.failed)
		return gpw_fail_memory(err);
	for (size_t done = 0; done < out->text.n;) {
		ssize_t n =
			TEMP_FAILURE_RETRY(write(out->fd, out->text.p + done, out->text.n - done));

		if (n < 0)
			return gpw_fail_errno(err, out->name, "write it");
		done += (size_t)n;
	}
	gpw_buffer_cut(&out->text, 0);
	return 0;
}

int gpw_output_commit(struct gpw_output *out, struct gpw_error *err)
{
	if (gpw_output_flush(out, err) < 0)
		return -1;
	if (out->target && (fsync(out->fd) < 0 || (!out->temporary && name_temporary(out) < 0)))
		return gpw_fail_errno(err, out->name, "write it");

	/* Network file systems may report a full disk only now. */
	int rc = close(out->fd);

	out->fd = -1;
	if (rc < 0 || (out->target && rename(out->temporary, out->target) < 0))
		return gpw_fail_errno(err, out->name, "write it");
	free(out->temporary);
	out->temporary = NULL;
	return 0;
}

void gpw_output_close(struct gpw_output *out)
{
	if (out->fd >= 0)
		close(out->fd);
	if (out->temporary)
		unlink(out->temporary);
	free(out->temporary);
	free(out->target);
	gpw_buffer_free(&out->text);
	*out = (struct gpw_output){ .fd = -1 };
}

int gpw_write_file(const char *path, struct gpw_buffer *text, struct gpw_error *err)
{
	struct gpw_output out;
	int rc = gpw_output_open(&out, path, err);

	out.text = *text;
	*text = (struct gpw_buffer){ 0 };
	if (rc == 0)
		rc = gpw_output_commit(&out, err);
	gpw_output_close(&out);
	return rc;
}

int gpw_make_parents(const char *path, struct gpw_error *err)
{
	char *copy = strdup(path);
	int rc = copy ? 0 : gpw_fail_memory(err);

	for (char *slash = copy; rc == 0 && *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(copy, 0777) < 0 && errno != EEXIST)
			rc = gpw_fail_errno(err, copy, "make the folder");
		*slash = '/';
	}
	free(copy);
	return rc;
}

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

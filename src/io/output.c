/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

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

	return gpw_span_starts_nocase(s, "/dev/std") || gpw_span_starts_nocase(s, "/dev/fd/") ||
	       gpw_span_starts_nocase(s, "/proc/self/fd/");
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

bool gpw_write_all(int fd, struct gpw_span bytes)
{
	while (bytes.n) {
		ssize_t n = TEMP_FAILURE_RETRY(write(fd, bytes.p, bytes.n));

		if (n < 0)
			return false;
		bytes = gpw_span_from(bytes, (size_t)n);
	}
	return true;
}

int gpw_output_flush(struct gpw_output *out, struct gpw_error *err)
{
	if (out->text.failed)
		return gpw_fail_memory(err);
	if (!gpw_write_all(out->fd, gpw_buffer_span(&out->text)))
		return gpw_fail_errno(err, out->name, "write it");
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

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/array.h"
#include "io/output.h"

#define MOST_HELD_BYTES ((size_t)1 << 20)

static const char *folder(void)
{
	const char *name = getenv("TMPDIR");

	return name && *name ? name : "/tmp";
}

static int fail_file(struct gpw_error *err)
{
	return gpw_fail_errno(err, folder(), "keep a temporary file here (TMPDIR)");
}

/* Returns the descriptor. */
static int make_file(struct gpw_buffer *path, struct gpw_error *err)
{
	gpw_buffer_printf(path, "%s/gpw-XXXXXX", folder());
	if (path->failed)
		return gpw_fail_memory(err);

	int fd = mkostemp(path->p, O_CLOEXEC);

	return fd < 0 ? fail_file(err) : fd;
}

static int write_all(int fd, struct gpw_span bytes, struct gpw_error *err)
{
	return gpw_write_all(fd, bytes) ? 0 : fail_file(err);
}

static int spill(struct gpw_spool *spool, struct gpw_error *err)
{
	if (!spool->has_file) {
		struct gpw_buffer path = { 0 };

		spool->fd = make_file(&path, err);
		spool->has_file = spool->fd >= 0;
		if (spool->has_file)
			unlink(path.p);
		gpw_buffer_free(&path);
	}
	if (!spool->has_file || write_all(spool->fd, gpw_buffer_span(&spool->held), err) < 0)
		return -1;
	spool->filed_bytes += spool->held.n;
	gpw_buffer_cut(&spool->held, 0);
	return 0;
}

int gpw_spool_add(struct gpw_spool *spool, const void *bytes, size_t n, struct gpw_error *err)
{
	gpw_buffer_add(&spool->held, (struct gpw_span){ bytes, n });
	if (spool->held.failed)
		return gpw_fail_memory(err);
	return spool->held.n >= MOST_HELD_BYTES ? spill(spool, err) : 0;
}

int gpw_spool_read(const struct gpw_spool *spool, uint64_t offset, void *into, size_t n,
		   struct gpw_error *err)
{
	char *at = into;

	while (n && offset < spool->filed_bytes) {
		ssize_t got = TEMP_FAILURE_RETRY(pread(spool->fd, at, n, (off_t)offset));

		if (got == 0)
			errno = EIO;
		if (got <= 0)
			return fail_file(err);
		at += got;
		offset += (uint64_t)got;
		n -= (size_t)got;
	}
	if (n)
		memcpy(at, spool->held.p + (offset - spool->filed_bytes), n);
	return 0;
}

void gpw_spool_free(struct gpw_spool *spool)
{
	if (spool->has_file)
		close(spool->fd);
	gpw_buffer_free(&spool->held);
	*spool = (struct gpw_spool){ 0 };
}

int gpw_spool_to_file(struct gpw_input *in, struct gpw_buffer *path, struct gpw_error *err)
{
	int fd = make_file(path, err);
	int rc = 0;

	if (fd < 0)
		return -1;
	while (rc >= 0 && (rc = gpw_input_want(in, 1, err)) > 0) {
		rc = write_all(fd, gpw_input_held(in), err);
		in->at = in->end;
	}
	close(fd);
	if (rc < 0)
		unlink(path->p);
	return rc;
}

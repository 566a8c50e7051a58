/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads attributes and lists devices. */
#include "sensor/sysfs.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "base/number.h"
#include "io/file.h"

struct gpw_span gpw_sysfs_read(const char *path, char bytes[GPW_SYSFS_BYTES])
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return (struct gpw_span){ 0 };

	ssize_t n = read(fd, bytes, GPW_SYSFS_BYTES);
	int cause = errno;

	close(fd);
	errno = cause;
	return (struct gpw_span){ n < 0 ? NULL : bytes, n < 0 ? 0 : (size_t)n };
}

static struct gpw_span first_line(const char *path, char bytes[GPW_SYSFS_BYTES])
{
	struct gpw_span rest = gpw_sysfs_read(path, bytes);
	struct gpw_span line = { 0 };

	gpw_span_next_item(&rest, '\n', &line);
	return gpw_span_trim(line);
}

double gpw_sysfs_millionths(const char *path)
{
	char bytes[GPW_SYSFS_BYTES];
	int64_t count;

	return path && gpw_parse_int64(first_line(path, bytes), &count) && count >= 0
		       ? (double)count / 1e6
		       : NAN;
}

const char *gpw_sysfs_text(struct gpw_pool *pool, const char *folder, const char *name)
{
	char bytes[GPW_SYSFS_BYTES];

	return gpw_pool_span(pool, first_line(gpw_path_join(pool, folder, name), bytes));
}

struct gpw_strings gpw_sysfs_list(struct gpw_pool *pool, const char *folder, const char *name)
{
	struct gpw_strings paths = { 0 };
	struct gpw_error absent;

	if (gpw_file_list(&paths, pool, gpw_on_disk(gpw_path_join(pool, folder, name)), &absent) <
	    0) {
		pool->failed |= absent.status == GPW_E_MEMORY;
		paths.n = 0;
	}
	return paths;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "record/logfile.h"

#include <unistd.h>

#include "base/limits.h"

static void take_line(struct gpw_logfile *log, struct gpw_helper *sampler, struct gpw_span line)
{
	if (line.p[0] == '\n' || gpw_span_is(line, "\r\n") ||
	    gpw_span_starts_nocase(line, "'CTRL' + 'C'") ||
	    gpw_span_equal(line, gpw_buffer_span(&log->header)))
		return;
	bool is_header = gpw_span_starts_nocase(line, "timestamp,");
	/* A vendor's row starts with an epoch or a year. Its error tables are no sign of life. */
	bool is_row =
		log->header.n && line.n > 4 && gpw_span_is_digits((struct gpw_span){ line.p, 4 });

	if (is_header)
		gpw_buffer_set(&log->header, line);
	if (log->rows_only && !is_header && !is_row)
		gpw_helper_hear(sampler, line);
	else
		gpw_buffer_add(&log->lines, line);
}

static int append(struct gpw_logfile *log, struct gpw_span text, struct gpw_error *err)
{
	for (size_t done = 0; done < text.n;) {
		ssize_t n = write(log->fd, text.p + done, text.n - done);

		if (n < 0) {
			log->is_broken = true;
			gpw_error_set_errno(err, log->path, "write it");
			if (ftruncate(log->fd, log->size_bytes) < 0)
				gpw_error_set_errno(err, log->path, "take back a part of a row");
			return -1;
		}
		done += (size_t)n;
	}
	log->size_bytes += (off_t)text.n;
	return 0;
}

int gpw_logfile_write(struct gpw_logfile *log, struct gpw_helper *sampler, struct gpw_error *err)
{
	struct gpw_span rest = gpw_buffer_span(&log->pending);

	gpw_buffer_cut(&log->lines, 0);
	for (const char *end; (end = memchr(rest.p, '\n', rest.n));) {
		size_t n = (size_t)(end - rest.p) + 1;

		take_line(log, sampler, (struct gpw_span){ rest.p, n });
		rest = gpw_span_from(rest, n);
	}
	if (rest.n < log->pending.n) {
		memmove(log->pending.p, rest.p, rest.n);
		gpw_buffer_cut(&log->pending, rest.n);
	}
	if (log->pending.failed || log->lines.failed || log->header.failed)
		return gpw_fail_memory(err);
	if (rest.n > GPW_MAX_LINE_BYTES)
		return gpw_fail(err, GPW_E_LIMIT, log->path, 0,
				"the sampler wrote a line of over 16 MiB; have it end each row "
				"with a newline");
	return append(log, gpw_buffer_span(&log->lines), err);
}

int gpw_logfile_reset(struct gpw_logfile *log, struct gpw_error *err)
{
	gpw_buffer_cut(&log->pending, 0);
	gpw_buffer_cut(&log->header, 0);
	log->size_bytes = 0;
	return ftruncate(log->fd, 0) < 0 ? gpw_fail_errno(err, log->path, "empty it") : 0;
}

void gpw_logfile_close(struct gpw_logfile *log)
{
	if (log->fd >= 0)
		close(log->fd);
	log->fd = -1;
	gpw_buffer_free(&log->pending);
	gpw_buffer_free(&log->header);
	gpw_buffer_free(&log->lines);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The log as it is written: whole lines only, at once, and one header for each layout. */
#ifndef GPW_RECORD_LOGFILE_H
#define GPW_RECORD_LOGFILE_H

#include "record/helper.h"

struct gpw_logfile {
	const char *path;
	int fd;
	off_t size_bytes;
	bool rows_only;		   /* any other line but a header is left out */
	bool is_broken;		   /* a write has failed */
	struct gpw_buffer pending; /* add the sampler's output to this */
	struct gpw_buffer header, lines;
};

/* Writes the whole lines that are pending. Even after a failure the file ends with one. */
GPW_MUST_USE int gpw_logfile_write(struct gpw_logfile *log, struct gpw_helper *sampler,
				   struct gpw_error *err);

/* Empties it for another sampler. */
GPW_MUST_USE int gpw_logfile_reset(struct gpw_logfile *log, struct gpw_error *err);
void gpw_logfile_close(struct gpw_logfile *log);

#endif

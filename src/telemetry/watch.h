/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Watches the cells that are not read, in the rows of one device. If one of them keeps taking
 * turns, as an address or a rank does, then the id is shared by several devices, whose power would
 * be averaged.
 */
#ifndef GPW_TELEMETRY_WATCH_H
#define GPW_TELEMETRY_WATCH_H

#include <gpw/samples.h>

#include "base/array.h"
#include "base/buffer.h"

#define GPW_WATCH_ROWS 48
#define GPW_WATCH_COLUMNS 256

struct gpw_watched_column {
	uint32_t now; /* a hash of its latest cell */
	uint32_t cells[GPW_WATCH_ROWS];
	bool has_number, has_other_than_hosts;
	bool of_other_part; /* its latest cell names a CPU or the like */
	size_t rows_of_other_part;
	bool has_measurement; /* a number that no rank or slot would be */
};

/* A zeroed watch starts at the first row. Looking at every row would slow a long log, so it rests.
 */
struct gpw_watch {
	uint64_t from_row;	     /* it rests until the log has this many rows */
	struct gpw_buffer host, gpu; /* of the device */
	size_t rows;
	uint64_t first_row; /* the log's count at the first of them */
	int64_t time_ns[GPW_WATCH_ROWS];
	uint64_t line;	  /* of the second */
	uint64_t devices; /* the rows from the device's first to its second; 0 until then */
	GPW_ARRAY(struct gpw_watched_column) columns;
	bool failed;
};

/* True if the sample is of the watched device, or can become it. */
bool gpw_watch_wants(const struct gpw_watch *w, const struct gpw_sample *s);
/* Offers an unread cell. It stands until its column gets another. */
void gpw_watch_cell(struct gpw_watch *w, size_t column, struct gpw_span cell);
/* Takes the log's `row`th sample. True if there are enough to call gpw_watch_conclude(). */
bool gpw_watch_row(struct gpw_watch *w, const struct gpw_sample *s, uint64_t row);
/* The column that says that rows without an id are of another part than a GPU, or SIZE_MAX. */
size_t gpw_watch_other_part(const struct gpw_watch *w);
/* The column that tells the device's rows apart, or SIZE_MAX. The watch then rests. */
size_t gpw_watch_conclude(struct gpw_watch *w, uint64_t row);
void gpw_watch_free(struct gpw_watch *w);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Short lines of text between the samples. They are not read, but may name the hosts of those that
 * follow. */
#ifndef GPW_TELEMETRY_HEADINGS_H
#define GPW_TELEMETRY_HEADINGS_H

#include "io/input.h"

#define GPW_HEADINGS_KEPT 64

/* The headings that stand together before some samples. */
struct gpw_heading {
	uint32_t hash; /* of them all */
	uint64_t line;
	char text[48]; /* the likeliest to be a host's */
	enum gpw_likeness {
		GPW_LIKE_ANY_TEXT,
		GPW_LIKE_A_NAME,
		GPW_LIKE_A_MACHINE
	} likeness;
};

/* Zeroed, it is the state before the first line. */
struct gpw_headings {
	struct gpw_heading open, last;
	uint64_t rows; /* of the log, at the open one */
	uint32_t earlier[GPW_HEADINGS_KEPT];
	uint64_t count, returns;
};

struct gpw_log;

/* Takes a line that is skipped as text. Doubts the samples under the last, if they may be another
 * host's. */
void gpw_headings_add(struct gpw_log *log, const struct gpw_line *line);
/* The same at the log's end. */
void gpw_headings_account(struct gpw_log *log);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What kind of file this is, in a run's folder. */
#ifndef GPW_DISCOVER_SNIFF_H
#define GPW_DISCOVER_SNIFF_H

#include "io/file.h"

enum gpw_file_kind {
	GPW_FILE_OTHER,
	GPW_FILE_LOG,
	GPW_FILE_RESULT,
	GPW_FILE_SKIPPED, /* a marker that says why there is no log */
	GPW_FILE_ROLES,
	GPW_FILE_COMMAND,
	GPW_FILE_UNREADABLE, /* so it may be any of these */
};

/* The ranks of results. */
enum {
	GPW_RESULT_WINDOWED,
	GPW_RESULT_PROFILED, /* it needs other files for its window */
	GPW_RESULT_COUNTS_ONLY,
	GPW_RESULT_AGGREGATE
};

struct gpw_sniffed {
	const char *path;
	enum gpw_file_kind kind;
	/* Of one folder's logs, or of its results, only those of the lowest rank are used. */
	int rank;
};

/* Fails only for lack of memory. For GPW_FILE_UNREADABLE, err has the cause. */
GPW_MUST_USE int gpw_sniff(struct gpw_sniffed *out, struct gpw_file file,
			   const struct gpw_options *options, struct gpw_error *err);

#endif

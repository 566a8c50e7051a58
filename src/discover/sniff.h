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

/* The ranks of logs. Two samplers on one host see the same GPUs, so the better one's log is read.
 */
enum {
	GPW_SMI_LOG,
	GPW_SAMPLES_LOG,
	GPW_EXPORTER_LOG,
	GPW_TRACE_LOG,
	GPW_METER_LOG,
	GPW_POWERLESS_LOG
};

/* What the name of a GPW_FILE_OTHER says that it is. */
enum gpw_naming {
	GPW_NAMED_NOTHING,
	GPW_NAMED_COMPANION, /* read with the log of its stem */
	GPW_NAMED_RESULT_PART,
	GPW_NAMED_BACKUP,
	GPW_NAMED_DUMP,
	GPW_NAMED_DOCUMENT, /* or a script, or an image */
	GPW_NAMED_ARCHIVE,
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

enum gpw_naming gpw_naming_of(const char *path);

/* Fails only for lack of memory. For GPW_FILE_UNREADABLE, err has the cause. */
GPW_MUST_USE int gpw_sniff(struct gpw_sniffed *out, struct gpw_file file,
			   const struct gpw_options *options, struct gpw_error *err);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The entries of a folder that gave no trace, and which of them may have been one. */
#ifndef GPW_TRACE_UNREAD_H
#define GPW_TRACE_UNREAD_H

#include "base/findings.h"

struct gpw_unread_file {
	const char *path, *cause;
	bool is_named_as_trace;
	bool is_empty;
	bool is_opaque; /* what it holds could not be seen: it is packed, damaged or a link */
};

/* A zeroed list is empty. It borrows its strings. */
struct gpw_unread_files {
	struct gpw_unread_file *v;
	size_t n, cap;
};

/* Judges them by the traces that were found with them. Lack of memory shows in the findings. */
void gpw_unread_files_report(const struct gpw_unread_files *files, const struct gpw_strings *traces,
			     struct gpw_findings *findings);

#endif

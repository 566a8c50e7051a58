/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The rows of the table in codes.h that concern archives. */
#ifndef GPW_BASE_CODES_ARCHIVE_H
#define GPW_BASE_CODES_ARCHIVE_H

/* clang-format off */
#define GPW_ARCHIVE_CODES(X) \
	X(run_not_analysed, ERROR, false, \
	  "name this run's folder alone, without --recursive") \
	X(archive_unreadable, ERROR, false, \
	  "copy the archive again")
/* clang-format on */

#endif

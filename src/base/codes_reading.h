/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The rows of the table in codes.h that only the log readers raise. smi-parse(1) explains each. */
#ifndef GPW_BASE_CODES_READING_H
#define GPW_BASE_CODES_READING_H

/* clang-format off */
#define GPW_READING_CODES(X) \
	X(rows_wider_than_header, NOTE, false, \
	  "name every column with --header, or quote the cells that hold the delimiter") \
	X(times_unreadable, NOTE, false, \
	  "record a date with each time, as date +%s.%N does; if the time is in another column, name it with --header") \
	X(host_column_guessed, NOTE, false, \
	  "if it does not tell machines apart, give the column another name with --header")
/* clang-format on */

#endif

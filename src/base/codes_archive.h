/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The rows of the table in codes.h that concern archives. */
#ifndef GPW_BASE_CODES_ARCHIVE_H
#define GPW_BASE_CODES_ARCHIVE_H

/* clang-format off */
#define GPW_ARCHIVE_CODES(X)
/* clang-format on */

#endif

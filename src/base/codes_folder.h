/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The rows of the table in codes.h that concern folders. */
#ifndef GPW_BASE_CODES_FOLDER_H
#define GPW_BASE_CODES_FOLDER_H

/* clang-format off */
#define GPW_FOLDER_CODES(X)
/* clang-format on */

#endif

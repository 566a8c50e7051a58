/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The rows of the table in codes.h that only the log readers raise. smi-parse(1) explains each. */
#ifndef GPW_BASE_CODES_READING_H
#define GPW_BASE_CODES_READING_H

/* clang-format off */
#define GPW_READING_CODES(X)
/* clang-format on */

#endif

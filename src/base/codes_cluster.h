/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The rows of the table in codes.h that concern clusters. */
#ifndef GPW_BASE_CODES_CLUSTER_H
#define GPW_BASE_CODES_CLUSTER_H

/* clang-format off */
#define GPW_CLUSTER_CODES(X)
/* clang-format on */

#endif

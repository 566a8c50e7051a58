/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The limits that gpw(7) promises. Past one, a call fails with GPW_E_LIMIT. */
#ifndef GPW_BASE_LIMITS_H
#define GPW_BASE_LIMITS_H

#include <stddef.h>

#define GPW_MAX_LINE_BYTES ((size_t)16 << 20)
#define GPW_MAX_COLUMNS 65536
#define GPW_MAX_DEVICES 65536
#define GPW_MAX_JSON_DEPTH 256
#define GPW_MAX_DOCUMENT_BYTES ((size_t)1 << 30)
#define GPW_MAX_KERNEL_NAME_BYTES ((size_t)1 << 20)
#define GPW_MAX_KERNEL_NAMES 1000000
#define GPW_MAX_NESTING 4

/* No GPU draws more. Past this, by default, a reading counts as missing. */
#define GPW_MAX_GPU_POWER_W 5000.0

#endif

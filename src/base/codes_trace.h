/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The rows of the table in codes.h that the trace readers raise. trace-normalize(1) explains each. */
#ifndef GPW_BASE_CODES_TRACE_H
#define GPW_BASE_CODES_TRACE_H

/* clang-format off */
#define GPW_TRACE_CODES(X) \
	X(kernels_dropped, WARNING, false, \
	  "nothing, if they are few: profilers write such times for events that they lost")
/* clang-format on */

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Kernels and their summary as the CSV of gpw-kernels(5). */
#ifndef GPW_WRITE_KERNELS_CSV_H
#define GPW_WRITE_KERNELS_CSV_H

#include "trace/summary.h"

void gpw_kernels_csv_header(struct gpw_buffer *out);
void gpw_kernels_csv_row(struct gpw_buffer *out, const struct gpw_kernel *kernel);

/* The last row of a stream that failed, so that no reader takes it for a shorter trace. */
void gpw_kernels_csv_failure(struct gpw_buffer *out);

void gpw_summary_csv_header(struct gpw_buffer *out);
void gpw_summary_csv_row(struct gpw_buffer *out, const struct gpw_kernel_stats *stats,
			 int64_t all_ns);

#endif

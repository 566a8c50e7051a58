/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The samples CSV of gpw-samples(5). */
#ifndef GPW_WRITE_SAMPLES_CSV_H
#define GPW_WRITE_SAMPLES_CSV_H

#include <gpw/samples.h>

#include "base/buffer.h"

#define GPW_SAMPLE_COLUMNS 18

/* The columns to write, in order. */
struct gpw_samples_csv {
	unsigned char column[GPW_SAMPLE_COLUMNS];
	size_t count;
};

/* list is names comma-separated, or NULL for all. */
GPW_MUST_USE int gpw_samples_csv_choose(struct gpw_samples_csv *csv, const char *list,
					struct gpw_error *err);

bool gpw_samples_csv_has_kind(const struct gpw_samples_csv *csv);

void gpw_samples_csv_header(struct gpw_buffer *out, const struct gpw_samples_csv *csv);
void gpw_samples_csv_row(struct gpw_buffer *out, const struct gpw_samples_csv *csv,
			 const struct gpw_sample *sample);

/* The last row of a stream that failed, which voids the run for whatever reads it. */
void gpw_samples_csv_failure(struct gpw_buffer *out, struct gpw_samples_csv *csv,
			     const struct gpw_error *cause);
/* A row that carries a doubt about the raw log to the next tool. Either may change the columns. */
void gpw_samples_csv_doubt(struct gpw_buffer *out, struct gpw_samples_csv *csv,
			   const struct gpw_finding *doubt);

#endif

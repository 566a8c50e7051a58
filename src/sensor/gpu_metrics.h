/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The binary table that amdgpu gives in the file gpu_metrics, in revisions 1.3 to 1.9. */
#ifndef GPW_SENSOR_GPU_METRICS_H
#define GPW_SENSOR_GPU_METRICS_H

#include "base/span.h"

enum gpw_metric {
	GPW_METRIC_POWER_W,
	GPW_METRIC_ENERGY_J,
	GPW_METRIC_GFX_PCT,
	GPW_METRIC_MEM_PCT,
	GPW_METRIC_CLOCK_MHZ,
	GPW_METRIC_TEMP_C,
	GPW_METRIC_COUNT,
};

struct gpw_gpu_metrics {
	unsigned format, revision;
	bool is_average;		 /* its power is the firmware's average */
	double values[GPW_METRIC_COUNT]; /* NAN where the driver filled in none */
};

/* NULL, or else what is wrong with the table, to follow "the table". */
const char *gpw_gpu_metrics_parse(struct gpw_span table, struct gpw_gpu_metrics *out);

#endif

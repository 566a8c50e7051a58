/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The input as amdgpu's gpu_metrics table. */
#include "support.h"

#include <math.h>

#include "sensor/gpu_metrics.h"

void fuzz(struct gpw_span bytes)
{
	struct gpw_gpu_metrics got;
	struct gpw_gpu_metrics again;
	uint16_t stated_bytes;

	if (gpw_gpu_metrics_parse(bytes, &got))
		return;
	require(got.format == 1 && got.values[GPW_METRIC_POWER_W] >= 0);
	memcpy(&stated_bytes, bytes.p, sizeof stated_bytes);
	require(stated_bytes <= bytes.n);
	/* Padding changes nothing, and a table that has lost a byte is refused. */
	require(!gpw_gpu_metrics_parse((struct gpw_span){ bytes.p, stated_bytes }, &again));
	for (size_t m = 0; m < GPW_METRIC_COUNT; m++)
		require(isnan(got.values[m])
				? isnan(again.values[m])
				: got.values[m] == again.values[m] && got.values[m] >= 0);
	require(gpw_gpu_metrics_parse((struct gpw_span){ bytes.p, stated_bytes - 1U }, &again));
}

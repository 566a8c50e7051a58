/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tells an averaging sensor by its column's name or its model's. */
#include "device/lag.h"

#include <math.h>

bool gpw_model_averages(struct gpw_span model)
{
	return gpw_span_holds_any(model,
				  "mi100 mi200 mi210 mi250 aldebaran arcturus radeon navi") &&
	       !gpw_span_holds_nocase(model, "MI3");
}

double gpw_sensor_lag_s(struct gpw_span power_column, const char *producer, bool model_averages)
{
	if (gpw_span_holds_any(power_column, "inst current"))
		return NAN;
	/* All of these are NVML's nvmlDeviceGetPowerUsage(). */
	if (gpw_span_holds_any(gpw_span_of(producer), "nvidia dcgm") ||
	    gpw_span_holds_nocase(power_column, "nvidia") ||
	    gpw_span_is_nocase(power_column, "gpu_power_usage"))
		return GPW_NVIDIA_AVERAGE_LAG_S;
	return model_averages || gpw_span_holds_any(power_column, "average avg")
		       ? GPW_AMD_AVERAGE_LAG_S
		       : NAN;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Which sensors report an average, and how late that makes their power. See gpw(7). */
#ifndef GPW_DEVICE_LAG_H
#define GPW_DEVICE_LAG_H

#include "base/span.h"

/* Fitted on one run of four MI250X, against their energy counters. */
#define GPW_AMD_AVERAGE_LAG_S 1.6
/* A mean of the last second is half a second late. */
#define GPW_NVIDIA_AVERAGE_LAG_S 0.5

/* True for the AMD models whose only power is the firmware's average. */
bool gpw_model_averages(struct gpw_span model);

/* NAN if nothing shows an average. The producer may be NULL. */
double gpw_sensor_lag_s(struct gpw_span power_column, const char *producer, bool model_averages);

#endif

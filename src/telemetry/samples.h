/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the tools need of the public reader, beyond its public face. */
#ifndef GPW_TELEMETRY_SAMPLES_H
#define GPW_TELEMETRY_SAMPLES_H

#include <gpw/samples.h>

#include "io/input.h"

/* The hook is called before each read, which on a live pipe may wait. */
void gpw_samples_before_read(struct gpw_samples *samples, struct gpw_hook hook);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A package's CPU side, in PowerX's sidecar and aggregate. Each writes nothing if there is none. */
#ifndef GPW_WRITE_CPU_SIDE_H
#define GPW_WRITE_CPU_SIDE_H

#include "judge/result.h"

/* The sidecar's member `cpu`. */
void gpw_json_put_cpu_side(struct gpw_json_writer *w, const struct gpw_result *r);

/* The member `cpu` of the aggregate's power_audit. */
void gpw_json_put_cpu_audit(struct gpw_json_writer *w, const struct gpw_result *r);

/* The aggregate's cpu_power_valid and figures. */
void gpw_json_put_cpu_figures(struct gpw_json_writer *w, const struct gpw_result *r);

#endif

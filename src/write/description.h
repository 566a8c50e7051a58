/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What smi-parse --describe prints. */
#ifndef GPW_WRITE_DESCRIPTION_H
#define GPW_WRITE_DESCRIPTION_H

#include "io/json.h"
#include "telemetry/describe.h"

void gpw_description_text(struct gpw_buffer *out, const struct gpw_description *d);

/* Ends with a newline. */
void gpw_description_json(struct gpw_buffer *out, const struct gpw_description *d,
			  enum gpw_json_style style);

#endif

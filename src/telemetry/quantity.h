/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From the text of a cell to a number in the sample's unit. */
#ifndef GPW_TELEMETRY_QUANTITY_H
#define GPW_TELEMETRY_QUANTITY_H

#include "telemetry/form.h"

enum gpw_quantity {
	GPW_QUANTITY_NUMBER,
	GPW_QUANTITY_MISSING,
	GPW_QUANTITY_SENTINEL,
	GPW_QUANTITY_AMBIGUOUS, /* 1,234 in a file that has not shown its decimal mark */
};

/* *value is NAN unless there is a number. A cell may teach the log its decimal mark. */
enum gpw_quantity gpw_quantity_read(struct gpw_log *log, struct gpw_span text, enum gpw_role role,
				    const struct gpw_unit *unit, double *value);

#endif

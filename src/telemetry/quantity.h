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

/* gpw_quantity_read() without its short cut. */
enum gpw_quantity gpw_quantity_read_fully(struct gpw_log *log, struct gpw_span text,
					  enum gpw_field field, const struct gpw_unit *unit,
					  double *value);

/* *value is NAN unless there is a number. A cell may teach the log its decimal mark. */
static inline enum gpw_quantity gpw_quantity_read(struct gpw_log *log, struct gpw_span text,
						  enum gpw_field field, const struct gpw_unit *unit,
						  double *value)
{
	unsigned whole = 0;
	size_t n = 0;

	/* Most readings are up to four digits, which can be neither a sentinel nor in doubt. */
	for (; n < text.n && n < 4 && gpw_is_digit(text.p[n]); n++)
		whole = whole * 10 + (unsigned)(text.p[n] - '0');
	if (!n || n < text.n || (unit && unit->exp10))
		return gpw_quantity_read_fully(log, text, field, unit, value);
	*value = unit ? whole * unit->factor : whole;
	return GPW_QUANTITY_NUMBER;
}

#endif

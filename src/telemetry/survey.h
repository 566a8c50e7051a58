/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Looks ahead in a table, taking nothing, to settle what one row cannot. */
#ifndef GPW_TELEMETRY_SURVEY_H
#define GPW_TELEMETRY_SURVEY_H

#include "telemetry/layout.h"

/* The commonest width of the next few rows; the header's wins a tie. */
GPW_MUST_USE int gpw_survey_width(struct gpw_log *log, const struct gpw_layout *layout,
				  size_t *width, struct gpw_error *err);

/* Gives the log the decimal mark and the order of day and month that the next rows prove, if any.
 */
GPW_MUST_USE int gpw_survey_spelling(struct gpw_log *log, const struct gpw_layout *layout,
				     struct gpw_error *err);

/* True if the id is a column such as "gpu", which may hold a model or a load, and has a rival. */
bool gpw_id_has_rival(const struct gpw_layout *layout, const struct gpw_row *row);

/* Makes a rival the id if it cycles through more GPUs in the next rows, of which row is the first.
 */
GPW_MUST_USE int gpw_survey_id(struct gpw_log *log, struct gpw_layout *layout,
			       const struct gpw_row *row, struct gpw_error *err);

#endif

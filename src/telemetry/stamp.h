/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The time of a log's record, as an instant. */
#ifndef GPW_TELEMETRY_STAMP_H
#define GPW_TELEMETRY_STAMP_H

#include "telemetry/form.h"

/* Gives log->sample its time. A stamp that cannot be believed leaves has_time false. */
GPW_MUST_USE int gpw_log_place(struct gpw_log *log, const struct gpw_record *record,
			       struct gpw_error *err);

#endif

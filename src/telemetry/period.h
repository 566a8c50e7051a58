/* SPDX-License-Identifier: GPL-3.0-or-later */
/* --period: times for a log that has none, by counting each device's rows. */
#ifndef GPW_TELEMETRY_PERIOD_H
#define GPW_TELEMETRY_PERIOD_H

#include "telemetry/form.h"

/*
 * Gives a record without a time of its own the next one of log->sample's device. They count from
 * the last line that held only a time, or else from 0.
 */
GPW_MUST_USE int gpw_period_stamp(struct gpw_log *log, struct gpw_record *record,
				  struct gpw_error *err);

/* At the log's end, doubts the times if rows were lost, or the log's own times disagree. */
void gpw_period_check(struct gpw_log *log);

#endif

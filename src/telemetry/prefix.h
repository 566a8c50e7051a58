/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * What a CI, a logger or a launcher puts before each line: a time, a rank or a host. It is taken
 * off before any form sees the line, and gives the line's host and, for lack of any other, its
 * time.
 */
#ifndef GPW_TELEMETRY_PREFIX_H
#define GPW_TELEMETRY_PREFIX_H

#include "telemetry/form.h"

/*
 * Looks ahead from the next line for one that `is_claimed` only without its prefix, and then has
 * log->in give lines without it. It takes nothing. 1: there is such a prefix. 0: there is none up
 * to log->unprefixed_until.
 */
GPW_MUST_USE int gpw_prefix_find(struct gpw_log *log,
				 bool (*is_claimed)(const struct gpw_log *, struct gpw_span),
				 struct gpw_error *err);

/* The host of a recent line: `own`, which its record gives, or else its prefix's. May be absent. */
struct gpw_span gpw_prefix_host(const struct gpw_log *log, uint64_t line, struct gpw_span own);

/* True once the prefixes have named two hosts. */
bool gpw_prefix_has_hosts(const struct gpw_log *log);

/* Keeps log->time_line for the host of this line. */
void gpw_prefix_keep_time_line(struct gpw_log *log, uint64_t line);

struct gpw_stamp gpw_prefix_time_at(struct gpw_log *log, uint64_t line);

/* The time of a record on a recent line that has none of its own. */
static inline struct gpw_stamp gpw_log_time_at(struct gpw_log *log, uint64_t line)
{
	return log->prefix ? gpw_prefix_time_at(log, line) : log->time_line;
}

/* Notes that the host of this line has given a reading. */
void gpw_prefix_credit(struct gpw_log *log, uint64_t line);

/* If the host of log->sample is a thread or a process, what stands for its machine; else NULL. */
const char *gpw_prefix_machine(const struct gpw_log *log);

/* The place of a recent line's host among the log's, from 1; 0 if it has none. */
size_t gpw_prefix_host_number(const struct gpw_log *log, uint64_t line);

/* At the log's end, says what was assumed. */
void gpw_prefix_account(struct gpw_log *log);

#endif

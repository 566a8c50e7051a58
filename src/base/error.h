/* SPDX-License-Identifier: GPL-3.0-or-later */
/* How a call fails, and what each kind of failure means to the analysis. */
#ifndef GPW_BASE_ERROR_H
#define GPW_BASE_ERROR_H

#include <stdarg.h>
#include <stdbool.h>

#include <gpw/error.h>

/* Keeps a function out of a caller that runs for each row, and would be slowed by its bulk. */
#define GPW_NOINLINE __attribute__((noinline))

#define GPW_PRINTF(string, first) __attribute__((format(printf, string, first)))

/* source may be NULL. */
void gpw_error_set(struct gpw_error *err, enum gpw_status status, const char *source, uint64_t line,
		   const char *format, ...) GPW_PRINTF(5, 6);
void gpw_error_vset(struct gpw_error *err, enum gpw_status status, const char *source,
		    uint64_t line, const char *format, va_list args) GPW_PRINTF(5, 0);

/* Words errno as "cannot ACTION: cause; remedy". */
void gpw_error_set_errno(struct gpw_error *err, const char *source, const char *action);

/* Macros, so that a static analyser sees the -1. */
#define gpw_fail(...) (gpw_error_set(__VA_ARGS__), -1)
#define gpw_fail_errno(err, source, action) (gpw_error_set_errno(err, source, action), -1)
#define gpw_fail_usage(err, ...) gpw_fail(err, GPW_E_USAGE, NULL, 0, __VA_ARGS__)
#define gpw_fail_memory(err) \
	gpw_fail(err, GPW_E_MEMORY, NULL, 0, "out of memory; free some, or give less input at once")

/* True if the run's files are at fault, and so it becomes a finding. Else the analysis fails. */
static inline bool gpw_failure_is_verdict(const struct gpw_error *err)
{
	return err->status != GPW_E_MEMORY && err->status != GPW_E_LIMIT &&
	       err->status != GPW_E_USAGE;
}

/* True if the system is at fault, so that it tells nothing about what the file holds. */
static inline bool gpw_failure_is_system(const struct gpw_error *err)
{
	return err->status == GPW_E_MEMORY || err->status == GPW_E_IO;
}

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From telemetry and a window to energy and a verdict. See libgpw(3) and gpw-result(5). */
#ifndef GPW_ANALYSIS_H
#define GPW_ANALYSIS_H

#include <stdbool.h>
#include <stddef.h>

#include <gpw/finding.h>
#include <gpw/options.h>

#ifdef __cplusplus
extern "C" {
#endif

struct gpw_analysis;
struct gpw_result;

/*
 * Reads the logs or a run's folder; several logs are several hosts, and "-" is standard input.
 * Telemetry that is absent or unusable is no failure here, but an invalid result. Paths and options
 * must outlive *out.
 */
GPW_MUST_USE int gpw_analysis_open(struct gpw_analysis **out, const char *const *paths,
				   size_t count, const struct gpw_options *options,
				   struct gpw_error *err);

/*
 * 1: *result, the next window's, is valid until the next call. 0: no more, which the first call
 * never returns. -1: see err, and only close.
 */
GPW_MUST_USE int gpw_analysis_next(struct gpw_analysis *analysis, const struct gpw_result **result,
				   struct gpw_error *err);
void gpw_analysis_close(struct gpw_analysis *analysis);

/* True if no finding is an error. */
bool gpw_result_valid(const struct gpw_result *result);

/* True if a warning puts the total in doubt, which keeps even a valid one out of gpw's feeds. */
bool gpw_result_in_doubt(const struct gpw_result *result);

/*
 * A metric by its key in gpw-result(5), unrounded. NAN if the result lacks it, as an invalid one
 * does all but the totals of other kinds of device.
 */
double gpw_result_metric(const struct gpw_result *result, const char *key);

/* Valid as long as the result. NULL past the last. */
const struct gpw_finding *gpw_result_finding(const struct gpw_result *result, size_t index);

/* The whole result as one line of JSON, for free(). NULL when memory runs out. */
char *gpw_result_json(const struct gpw_result *result);

#ifdef __cplusplus
}
#endif

#endif

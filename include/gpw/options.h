/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Settings of the readers and the analysis, under the names of the tools' long options. */
#ifndef GPW_OPTIONS_H
#define GPW_OPTIONS_H

#include <gpw/error.h>

#ifdef __cplusplus
extern "C" {
#endif

struct gpw_options;

/* Returns the defaults, or NULL when memory runs out. */
struct gpw_options *gpw_options_new(void);
void gpw_options_free(struct gpw_options *options);

/*
 * Does what --NAME=VALUE does; value is NULL for an option without one, and is copied. A file, time
 * or zone that it names is checked only when it is used. Set nothing while a handle has the
 * options.
 */
GPW_MUST_USE int gpw_options_set(struct gpw_options *options, const char *name, const char *value,
				 struct gpw_error *err);

/* The library's version, such as "1.0.0". */
const char *gpw_version(void);

#ifdef __cplusplus
}
#endif

#endif

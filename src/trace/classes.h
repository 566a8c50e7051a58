/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What kind of work a kernel does, as far as its name tells. */
#ifndef GPW_TRACE_CLASSES_H
#define GPW_TRACE_CLASSES_H

#include "base/error.h"
#include "base/pool.h"

struct gpw_class_rule {
	const char *pattern, *name;
};

/* The user's rules, which go before the built-in ones. Zeroed, there are none. */
struct gpw_classes {
	GPW_ARRAY(struct gpw_class_rule) rules;
	struct gpw_pool pool;
};

/* Adds the rules of a CSV file of `pattern,class`. A pattern is a shell glob for a whole name. */
GPW_MUST_USE int gpw_classes_load(struct gpw_classes *classes, const char *path,
				  struct gpw_error *err);

/*
 * The class of the first rule that matches; else gemm, attention, collective, normalisation,
 * elementwise, copy or other. It tries many patterns, so ask once for each distinct name.
 */
const char *gpw_classes_find(const struct gpw_classes *classes, const char *kernel_name);

void gpw_classes_free(struct gpw_classes *classes);

#endif

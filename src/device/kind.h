/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The kinds of device that report power, and what differs between them. */
#ifndef GPW_DEVICE_KIND_H
#define GPW_DEVICE_KIND_H

#include <gpw/samples.h>

#include "base/options.h"

#define GPW_KIND_COUNT (GPW_KIND_MODULE + 1)

struct gpw_device_kind {
	const char *name;     /* in the samples CSV */
	const char *noun;     /* in a sentence */
	double max_power_w;   /* past this, by default, a reading counts as missing */
	bool gets_gpu_checks; /* it has peers that should draw alike, and can be idle among them */
};

extern const struct gpw_device_kind gpw_kinds[GPW_KIND_COUNT];

/* GPW_KIND_GPU for any other text than a kind's name. */
enum gpw_kind gpw_kind_named(struct gpw_span name);

/* The highest reading that is believed. */
double gpw_max_power_w(const struct gpw_options *options, enum gpw_kind kind);

#endif

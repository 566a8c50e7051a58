/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The one table of kinds. */
#include "device/kind.h"

#include <math.h>

#include "base/limits.h"

const struct gpw_device_kind gpw_kinds[GPW_KIND_COUNT] = {
	[GPW_KIND_GPU] = { "gpu", "GPU", GPW_MAX_GPU_POWER_W, true },
	[GPW_KIND_METER] = { "meter", "meter", INFINITY, false },
	[GPW_KIND_CPU] = { "cpu", "CPU", GPW_MAX_GPU_POWER_W, false },
	[GPW_KIND_MODULE] = { "module", "module", 4 * GPW_MAX_GPU_POWER_W, false },
};

enum gpw_kind gpw_kind_named(struct gpw_span name)
{
	for (enum gpw_kind kind = 0; kind < GPW_KIND_COUNT; kind++)
		if (gpw_span_is_nocase(name, gpw_kinds[kind].name))
			return kind;
	return GPW_KIND_GPU;
}

double gpw_max_power_w(const struct gpw_options *options, enum gpw_kind kind)
{
	return isnan(options->max_power_w) ? gpw_kinds[kind].max_power_w : options->max_power_w;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "window/traced.h"

#include "device/identity.h"

static int visit_all(const struct gpw_trace_walk *walk, struct gpw_kernels *kernels,
		     struct gpw_error *err)
{
	const struct gpw_kernel *kernel;
	const struct gpw_finding *finding;
	int rc;

	while ((rc = gpw_kernels_next(kernels, &kernel, err)) > 0) {
		if (!kernel->is_unix)
			return gpw_fail(
				err, GPW_E_USAGE, kernel->source, 0,
				"the trace counts from the host's boot, and the power log by the "
				"wall clock; give --clock FILE or --clock-offset-ns N, and next "
				"time add pftrace to rocprofv3's --output-format");
		if (walk->visit(walk->context, kernel, err) < 0)
			return -1;
	}
	for (size_t i = 0; rc == 0 && walk->findings && (finding = gpw_kernels_finding(kernels, i));
	     i++)
		gpw_findings_copy(walk->findings, finding);
	return rc;
}

int gpw_trace_walk(const struct gpw_trace_walk *walk, struct gpw_error *err)
{
	struct gpw_options options = *walk->options;
	struct gpw_kernels *kernels = NULL;
	struct gpw_identity identity = { 0 };
	struct gpw_pool pool = { 0 };
	const char *beside =
		walk->log && !options.identity ? gpw_identity_beside(&pool, NULL, walk->log) : NULL;
	int rc = beside ? gpw_identity_load(&identity, NULL, beside, err) : 0;

	gpw_identity_free(&identity);
	if (beside && rc == 0)
		options.identity = beside;
	/* One that makes no sense is noted where the log is read, and fails nothing. */
	if (rc < 0 && !gpw_failure_is_system(err))
		rc = 0;
	if (pool.failed)
		rc = gpw_fail_memory(err);
	if (rc == 0)
		rc = gpw_kernels_open(&kernels, options.traces.v, options.traces.n, &options, err);
	if (rc == 0)
		rc = visit_all(walk, kernels, err);
	gpw_kernels_close(kernels);
	gpw_pool_free(&pool);
	return rc;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads the run's traces for a window or a breakdown, with the log's numbering of GPUs. */
#include "window/traced.h"

#include "device/identity.h"
#include "trace/kernels.h"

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

/* The identity beside the run's only log numbers the GPUs of its trace too. */
static int find_identity(const struct gpw_trace_walk *walk, struct gpw_pool *pool,
			 struct gpw_file *file, struct gpw_error *err)
{
	const struct gpw_files *logs = &walk->inputs->logs;
	struct gpw_identity identity = { 0 };

	*file = gpw_on_disk(walk->options->identity);
	if (file->path || logs->n != 1)
		return 0;
	*file = gpw_file_at(logs->v[0], gpw_identity_beside(pool, logs->v[0]));

	int rc = file->path ? gpw_identity_load(&identity, *file, err) : 0;

	gpw_identity_free(&identity);
	if (pool->failed)
		return gpw_fail_memory(err);
	if (rc < 0)
		file->path = NULL;
	/* One that makes no sense is noted where the log is read, and fails nothing. */
	return rc < 0 && gpw_failure_is_system(err) ? -1 : 0;
}

int gpw_trace_walk(const struct gpw_trace_walk *walk, struct gpw_error *err)
{

	struct gpw_kernels *kernels = NULL;
	struct gpw_pool pool = { 0 };
	struct gpw_file identity;
	int rc = find_identity(walk, &pool, &identity, err);

	if (rc == 0)
		rc = gpw_kernels_open_files(&kernels, &walk->inputs->traces, walk->options,
					    identity, err);
	if (rc == 0)
		rc = visit_all(walk, kernels, err);
	gpw_kernels_close(kernels);
	gpw_pool_free(&pool);
	return rc;
}

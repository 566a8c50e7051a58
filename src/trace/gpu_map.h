/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From a trace's agents to amd-smi's GPUs: by --gpu-map, or by PCI address; never by an index. */
#ifndef GPW_TRACE_GPU_MAP_H
#define GPW_TRACE_GPU_MAP_H

#include <gpw/kernels.h>

#include "device/identity.h"
#include "trace/nearby.h"

struct gpw_gpu_choice {
	const char *agent; /* its name, or a PCI address */
	const char *gpu;
	bool used;
};

struct gpw_trace_gpu {
	const char *gpu, *agent;
	char pci[GPW_PCI_TEXT_BYTES];
};

/* A zeroed map is ready for gpw_gpu_map_open(). */
struct gpw_gpu_map {
	bool identity_is_given; /* for all sources, so that none is looked for beside them */
	struct gpw_findings *findings;
	GPW_ARRAY(struct gpw_gpu_choice) choices;
	struct gpw_identity identity;
	bool has_identity;
	struct gpw_nearby nearby;

	/* What has been worked out for the present file. */
	struct gpw_names keys;
	GPW_ARRAY(struct gpw_trace_gpu) known;
	struct gpw_buffer key;
	size_t known_before; /* in earlier files */
	size_t place;	     /* of the last kernel placed, among those of all files */

	struct gpw_names listed, used; /* GPUs of all files, as HOST/GPU */
	struct gpw_names texts;
	struct gpw_pool pool;
};

/* Reads --gpu-map and --identity. Free the map even after a failure. */
GPW_MUST_USE int gpw_gpu_map_open(struct gpw_gpu_map *gpus, const struct gpw_options *options,
				  struct gpw_file identity, struct gpw_findings *findings,
				  struct gpw_error *err);

/* Looks beside a file that has been opened for its agents and its host's identity. */
GPW_MUST_USE int gpw_gpu_map_enter(struct gpw_gpu_map *gpus, const struct gpw_trace_source *source,
				   struct gpw_trace_file *file, struct gpw_error *err);

/* Sets the gpu, agent and pci of a kernel whose host and source are set. */
GPW_MUST_USE int gpw_gpu_map_place(struct gpw_gpu_map *gpus, const struct gpw_trace_file *file,
				   const struct gpw_trace_event *event, struct gpw_kernel *kernel,
				   struct gpw_error *err);

/* Notes the GPUs that the traces list and that ran no kernel, and the map's idle entries. */
void gpw_gpu_map_report_unused(struct gpw_gpu_map *gpus);
void gpw_gpu_map_free(struct gpw_gpu_map *gpus);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The GPUs of one host as a profiler lists them. */
#ifndef GPW_TRACE_AGENTS_H
#define GPW_TRACE_AGENTS_H

#include "base/array.h"
#include "base/error.h"
#include "device/pci.h"
#include "io/file.h"

struct gpw_agent {
	int64_t node, logical_node; /* KFD's id, and the place among readable nodes; -1: unknown */
	int64_t handle;		    /* what a form's records call it */
	int64_t pci;
};

/* A zeroed list is empty; free(v) ends it. */
struct gpw_agents {
	struct gpw_agent *v;
	size_t n, cap;
};

/* Adds an agent as rocprofiler serialises it, unless it is no GPU. */
GPW_MUST_USE int gpw_agents_add_json(struct gpw_agents *agents, const cJSON *agent,
				     const char *source, struct gpw_error *err);

/* Adds the GPUs of an agent_info.csv. */
GPW_MUST_USE int gpw_agents_load(struct gpw_agents *agents, struct gpw_file file,
				 struct gpw_error *err);

/*
 * "2" is a KFD node, "GPU 0" a place among the GPUs, and "Agent 2" a place among the nodes or else
 * a KFD node: *doubtful tells that those two are different GPUs. NULL when it is not listed.
 */
const struct gpw_agent *gpw_agents_find(const struct gpw_agents *agents, struct gpw_span label,
					bool *doubtful);

/* The label without a leading "Agent ". */
struct gpw_span gpw_agent_name(struct gpw_span label);

/* True if the numbering of nodes has gaps, as in a container that is given only some GPUs. */
bool gpw_agents_are_partial(const struct gpw_agents *agents);

/* The place of an address among those of the list; -1 unless each GPU has one of its own. */
int64_t gpw_agents_rank(const struct gpw_agents *agents, int64_t pci);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The native package: a folder for each node, with a manifest, an SMI log and two identities. */
#ifndef GPW_POWERX_NATIVE_H
#define GPW_POWERX_NATIVE_H

#include "discover/conventions.h"
#include "powerx/package.h"

enum gpw_node_file {
	GPW_NODE_MANIFEST,
	GPW_NODE_LOG,
	GPW_NODE_IDENTITY,
	GPW_NODE_IDENTITY_END,
	GPW_NODE_FILE_COUNT,
};

struct gpw_node {
	const char *folder;
	const char *paths[GPW_NODE_FILE_COUNT];
	char sha256[GPW_NODE_FILE_COUNT][65];
	cJSON *manifest;
	bool known;			/* its manifest says which node of which run it is */
	const char *fault, *fault_type; /* why it was abandoned, in PowerX's words; or NULL */
	enum gpw_role role;
	struct gpw_names indices; /* of the selected GPUs */
	struct gpw_strings uuids; /* theirs */
	struct gpw_findings findings;
};

struct gpw_native {
	GPW_ARRAY(struct gpw_node) nodes; /* in the order of their paths' bytes */
	struct gpw_names claimed;	  /* UUIDs */
	struct gpw_names revisions;
	struct gpw_findings findings; /* of the nodes together */
};

GPW_MUST_USE int gpw_native_load(struct gpw_package *p, struct gpw_store *store,
				 struct gpw_error *err);
void gpw_native_free(struct gpw_native *native);

/* Reads a node whose folder and manifest's path are set. A fault of the node's is a finding. */
GPW_MUST_USE int gpw_node_load(struct gpw_node *node, struct gpw_package *p,
			       struct gpw_store *store, struct gpw_error *err);

/* Adds the package's findings for the result's window. */
void gpw_native_judge(struct gpw_result *r);

#endif

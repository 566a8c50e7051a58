/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The files that an option's pattern finds for each run, with each folder listed once. */
#ifndef GPW_DISCOVER_CANDIDATES_H
#define GPW_DISCOVER_CANDIDATES_H

#include "base/multimap.h"
#include "discover/inputs.h"
#include "discover/mounts.h"
#include "discover/pattern.h"

struct gpw_candidate {
	const char *path;
	const char *relative;	  /* from where the search began */
	struct gpw_labels labels; /* of the names that the run's path left open */
	bool is_unsearched;	  /* a folder or archive that cannot be read, and may hold some */
};

struct gpw_candidates {
	struct gpw_candidate *v;
	size_t n, cap;
};

/* Set the first three, and zero the rest. The same names must be bound in every search. */
struct gpw_finder {
	struct gpw_pattern pattern;
	enum gpw_path_kind unwanted; /* files, folders, or neither */
	struct gpw_mounts *mounts;

	struct gpw_names listed;    /* component and folder */
	struct gpw_multimap index;  /* those, and the bound names' text, to places in `entries` */
	struct gpw_strings entries; /* names in folders */
	struct gpw_pool pool;	    /* also of the candidates' strings */
};

/* Adds those under `base`, in path order. Fails only for lack of memory. */
GPW_MUST_USE int gpw_finder_search(struct gpw_finder *f, const char *base,
				   const struct gpw_bindings *bound, struct gpw_candidates *found,
				   struct gpw_error *err);
void gpw_finder_free(struct gpw_finder *f);
void gpw_candidates_free(struct gpw_candidates *found);

#endif

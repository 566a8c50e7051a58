/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From the paths that a user names to the files to read, and what their names and folders tell. */
#ifndef GPW_TRACE_SOURCES_H
#define GPW_TRACE_SOURCES_H

#include "base/options.h"
#include "io/archive.h"
#include "trace/form.h"

/* The kernels or the ranges of a file, in terms that every form of one run agrees on. */
struct gpw_extent {
	uint64_t count;
	uint64_t total_ns; /* may wrap: it is only compared */
	int64_t first_ns, last_ns;
	bool is_unix;
};

struct gpw_trace_source {
	const struct gpw_tree *tree;
	const char *path;
	const char *host, *pid; /* as far as the path tells; else "" */
	size_t root_bytes;	/* of the path: the folder that was named, or the file's own */
	bool in_folder;		/* it was found, not named */
	bool is_pipe;		/* or a device; it can be read only once */
	const struct gpw_trace_form *form; /* NULL if it has not been looked at */

	/* These are indexed by is_range. */
	bool skip[2]; /* another file holds the same */
	struct gpw_extent first[2], whole[2];
	const char *first_place; /* the host, process and device of the first event */
	bool knows_first, knows_whole;
};

static inline struct gpw_file gpw_trace_source_file(const struct gpw_trace_source *source,
						    const char *path)
{
	return (struct gpw_file){ source->tree, path };
}

/* A zeroed list is empty. */
struct gpw_trace_sources {
	struct gpw_trace_source *v;
	size_t n, cap;
	GPW_ARRAY(struct gpw_archive *) archives; /* that were named or found */
	struct gpw_names seen; /* device and inode, so that a file under two names counts once */
	struct gpw_pool pool;
};

/* Adds a file, or the traces in and below a folder or an archive, in the order of their names. */
GPW_MUST_USE int gpw_trace_sources_add(struct gpw_trace_sources *sources, struct gpw_file place,
				       struct gpw_findings *findings, struct gpw_error *err);

/* True for a trace as a profiler wrote it, which no output may replace. */
bool gpw_is_profilers_file(const char *path);

/* Names the hosts, once all paths are added. Files known to be copies tell of no host. */
void gpw_trace_sources_name_hosts(struct gpw_trace_sources *sources);

/* Marks what an earlier or better file holds too, so that one run in two forms counts once. */
GPW_MUST_USE int gpw_trace_sources_skip_copies(struct gpw_trace_sources *sources,
					       struct gpw_findings *findings,
					       struct gpw_error *err);
void gpw_trace_sources_free(struct gpw_trace_sources *sources);

/* True if other files hold all that it does. */
bool gpw_trace_source_is_copy(const struct gpw_trace_source *source);

/* What all files of one process start with: "out/7_" for out/7_kernel_trace.csv. */
struct gpw_span gpw_trace_prefix(const char *path);

/* The file of the same process that has this name after the prefix, or NULL. */
const char *gpw_trace_sibling(struct gpw_pool *pool, const struct gpw_trace_source *source,
			      const char *name);

#endif

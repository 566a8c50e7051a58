/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Traces of any form as a stream of kernels and ranges. See libgpw(3) and gpw-kernels(5). */
#ifndef GPW_KERNELS_H
#define GPW_KERNELS_H

#include <stdbool.h>
#include <stddef.h>

#include <gpw/finding.h>
#include <gpw/options.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Lent by the library, which may add members at the end. Absent text is "". */
struct gpw_kernel {
	const char *name;
	int64_t start_ns;
	int64_t end_ns; /* not before start_ns */
	bool is_unix;	/* the times are since 1970; else since the host's boot */
	bool is_range;	/* a span that the program marked on the host, which has no GPU */
	const char *host;
	const char *gpu;   /* as amd-smi numbers it */
	const char *agent; /* as the profiler numbers it */
	const char *pci;
	const char *queue;
	const char *pid;
	const char *source;
	uint64_t line;	      /* 0 in a form that has no lines */
	const char *dispatch; /* the profiler's number for this launch, within its process */
};

struct gpw_kernels;

/*
 * A path is a file, a folder, or "-" for standard input. The options that count are clock,
 * clock-offset-ns, gpu-map and identity. A bad file may not show before gpw_kernels_next().
 * Paths and options must outlive *out.
 */
GPW_MUST_USE int gpw_kernels_open(struct gpw_kernels **out, const char *const *paths, size_t count,
				  const struct gpw_options *options, struct gpw_error *err);

/*
 * 1: *kernel is valid until the next call. 0: the clean end. -1: see err, and only close.
 * Kernels come in input order, which is not that of time, and they may overlap. A trace with
 * neither kernels nor ranges is an error; one with ranges alone is the caller's to judge.
 */
GPW_MUST_USE int gpw_kernels_next(struct gpw_kernels *kernels, const struct gpw_kernel **kernel,
				  struct gpw_error *err);

/* A finding so far, valid until the next kernel; NULL past the last. All are there at the end. */
const struct gpw_finding *gpw_kernels_finding(const struct gpw_kernels *kernels, size_t index);

void gpw_kernels_close(struct gpw_kernels *kernels);

#ifdef __cplusplus
}
#endif

#endif

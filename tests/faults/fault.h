/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A library to preload into a tool, which then meets a fault at each step of its work in turn. */
#ifndef GPW_TESTS_FAULT_H
#define GPW_TESTS_FAULT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum fault_kind {
	FAULT_NONE,
	FAULT_ALLOCATION, /* one allocation fails */
	FAULT_MEMORY,	  /* one fails, and all after it */
	FAULT_READ,	  /* one look at a file or folder fails with EIO */
	FAULT_WRITE,	  /* the disk fills up, halfway through a write, and stays full */
	FAULT_KILL,	  /* SIGKILL comes, at the steps at which the disk could fill up */
	FAULT_CUT,	  /* a file has lost its end; the step is the number of bytes left */
};

struct fault {
	enum fault_kind kind;
	long step;	    /* from 0; negative for a healthy run */
	atomic_long *steps; /* taken so far, in memory that the sweep's own process sees too */
	bool no_tmpfile;    /* as on NFS */
};

extern struct fault fault;

/* FNV-1a. */
static inline void fault_digest(uint64_t *digest, const char *bytes, size_t n)
{
	for (size_t i = 0; i < n; i++)
		*digest = (*digest ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001b3);
}

#endif

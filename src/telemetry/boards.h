/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Holds an identity against the readings: a device is left out only while they bear that out. */
#ifndef GPW_TELEMETRY_BOARDS_H
#define GPW_TELEMETRY_BOARDS_H

#include <gpw/samples.h>

#include "base/findings.h"
#include "device/identity.h"

struct gpw_board_device {
	int64_t time_ns;	  /* of the latest reading */
	double power_w, before_w; /* that reading, and the one before */
	double sum_w;
	uint64_t readings, blanks;   /* rows with more than 0 W, and without */
	uint64_t paired;	     /* readings of one instant with its speaker's */
	uint64_t compared, differed; /* those of them that tell something, and that disagree */
	uint64_t line; /* of the first sign against the identity, or else of its first row */
};

/* One for each of the identity's devices. Zeroed, it is empty. */
struct gpw_boards {
	struct gpw_board_device *v;
};

/* Takes a sample of a device that shares a board, or may. False: out of memory. */
bool gpw_boards_add(struct gpw_boards *boards, const struct gpw_identity *identity,
		    const struct gpw_identity_device *device, const struct gpw_sample *s);
/* At the log's end, reports each device that was left out against the evidence. */
void gpw_boards_check(const struct gpw_boards *boards, const struct gpw_identity *identity,
		      const char *source, struct gpw_findings *findings);

#endif

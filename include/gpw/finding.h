/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A doubt about an input, and where it arose. gpw(7) lists the codes. */
#ifndef GPW_FINDING_H
#define GPW_FINDING_H

#include <stdint.h>

/* In rising order of gravity. An error makes a result invalid. */
enum gpw_severity {
	GPW_NOTE,
	GPW_WARNING,
	GPW_ERROR,
};

/* Lent by the library, which may add members at the end. */
struct gpw_finding {
	const char *code; /* never renamed; later releases may add codes */
	enum gpw_severity severity;
	const char *gpu;	/* NULL when it concerns no one GPU */
	const char *source;	/* NULL when it concerns no one file */
	uint64_t line;		/* the first such line, or 0 */
	uint64_t count;		/* how often it arose */
	double joules_at_stake; /* NAN when unknown */
	const char *message;	/* for a person, as is the hint: the wording may change */
	const char *hint;
};

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a file that was not taken for a log holds, by its first bytes. */
#ifndef GPW_DISCOVER_GLANCE_H
#define GPW_DISCOVER_GLANCE_H

#include "base/options.h"
#include "io/file.h"

/* From GPW_HOLDS_POWER_SUMMARY on, each is more like a log than the one before. */
enum gpw_holding {
	GPW_HOLDS_NO_FILE, /* it is a link to nothing */
	GPW_HOLDS_NOTHING,
	GPW_HOLDS_PROSE,
	GPW_HOLDS_COMPLAINT,  /* an error message, and little else */
	GPW_HOLDS_OTHER_DATA, /* a table or JSON of other things, an image, a trace */
	GPW_HOLDS_UNKNOWN_BYTES,
	GPW_HOLDS_GPU_ROWS,	/* with times and ids, and no power */
	GPW_HOLDS_BARE_NUMBERS, /* rows without a header or times */
	GPW_HOLDS_HEADLESS_ROWS,
	GPW_HOLDS_POWER_SUMMARY, /* a few readings without times */
	GPW_HOLDS_POWER_HEADER,	 /* and no row */
	GPW_HOLDS_UNREAD_POWER,	 /* a series of readings, in an unknown form or without usable times
				  */
	GPW_HOLDS_SNAPSHOT,	 /* samples of a few instants */
	GPW_HOLDS_SAMPLES,
};

struct gpw_glimpse {
	enum gpw_holding holding;
	bool is_partial; /* the file goes on past what was looked at */
};

/* Fails only if the system does. */
GPW_MUST_USE int gpw_glance(struct gpw_glimpse *out, struct gpw_file file,
			    const struct gpw_options *options, struct gpw_error *err);

#endif

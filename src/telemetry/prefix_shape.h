/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Cuts the start of a line into the pieces that prefixes are made of. */
#ifndef GPW_TELEMETRY_PREFIX_SHAPE_H
#define GPW_TELEMETRY_PREFIX_SHAPE_H

#include "base/span.h"
#include "base/timetext.h"

#define GPW_MOST_PIECES 10

enum gpw_piece_kind {
	GPW_PIECE_TIME,
	GPW_PIECE_CLOCK, /* a time of day, or since some start: "[14:13:07]", "Sep 21 14:13:07 " */
	GPW_PIECE_LABEL, /* "node1: ", " 0: " or grep's "node1.csv:" */
	GPW_PIECE_BRACKET, /* "[1,0]<stdout>:", "(Worker pid=7) " or "INFO:logger:" */
	GPW_PIECE_NOISE,   /* "INFO ", "- " or "| " */
	GPW_PIECE_WORD,	   /* any other, which cannot end a prefix */
};

struct gpw_piece {
	enum gpw_piece_kind kind;
	struct gpw_span text;
	struct gpw_time time; /* a clock's counts from its 0 */
};

/* Takes a piece and the one blank after it, so that the rest keeps its indent. False if there is
 * none. */
bool gpw_piece_take(struct gpw_span *rest, struct gpw_piece *piece);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Cuts the start of a line into the pieces that prefixes are made of. */
#ifndef GPW_TELEMETRY_PREFIX_SHAPE_H
#define GPW_TELEMETRY_PREFIX_SHAPE_H

#include "base/span.h"
#include "base/timetext.h"

#define GPW_MOST_PIECES 10

enum gpw_piece_kind {
	GPW_PIECE_TIME,
	GPW_PIECE_LABEL,   /* "node1: " or " 0: " */
	GPW_PIECE_BRACKET, /* "[1,0]<stdout>:" or "(Worker pid=7) " */
	GPW_PIECE_NOISE,   /* "INFO ", "- " or "| " */
	GPW_PIECE_WORD,	   /* any other, which cannot end a prefix */
};

struct gpw_piece {
	enum gpw_piece_kind kind;
	struct gpw_span text;
	struct gpw_time time;
};

/* Takes a piece and the one blank after it, so that the rest keeps its indent. False if there is
 * none. */
bool gpw_piece_take(struct gpw_span *rest, struct gpw_piece *piece);

#endif

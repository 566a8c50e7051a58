/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The pull scanner for JSON, for what cJSON cannot do: it streams, keeps every digit of a number,
 * and tells where each token lies. It also takes Python's NaN and Infinity.
 */
#ifndef GPW_IO_JSON_SCAN_H
#define GPW_IO_JSON_SCAN_H

#include "base/buffer.h"
#include "base/limits.h"
#include "io/input.h"

enum gpw_token {
	GPW_JSON_END, /* of the input, between documents */
	GPW_JSON_OBJECT,
	GPW_JSON_ARRAY,
	GPW_JSON_CLOSE,
	GPW_JSON_KEY,
	GPW_JSON_STRING,
	GPW_JSON_NUMBER,
	GPW_JSON_TRUE,
	GPW_JSON_FALSE,
	GPW_JSON_NULL,
};

/* Start with { .in = input }. Between documents the caller may take from the input itself. */
struct gpw_json_scanner {
	struct gpw_input *in;
	/* Of the input, past which a small document is too long; 0 for none. */
	uint64_t last_offset;

	enum gpw_token token;
	struct gpw_span text; /* of a key or a scalar, unescaped; valid until the next call */
	uint64_t offset;      /* where the token starts; it ends at gpw_input_offset() */
	uint64_t line;
	size_t depth; /* containers open after the token */
	bool cut;     /* the last failure was the input ending inside a document */

	int expecting;
	bool skipping;
	bool in_object[GPW_MAX_JSON_DEPTH + 1];
	struct gpw_buffer unescaped;
};

/* Moves to the next token. 1: there is one. 0: GPW_JSON_END. */
GPW_MUST_USE int gpw_json_next(struct gpw_json_scanner *s, struct gpw_error *err);

/* If the token opens a container, moves to its close. */
GPW_MUST_USE int gpw_json_skip(struct gpw_json_scanner *s, struct gpw_error *err);

/* Fails unless only white space is left. */
GPW_MUST_USE int gpw_json_expect_end(struct gpw_json_scanner *s, struct gpw_error *err);

/* Frees the scanner's own memory; the input stays open. */
void gpw_json_scanner_free(struct gpw_json_scanner *s);

#endif

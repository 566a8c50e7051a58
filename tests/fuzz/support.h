/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What every fuzz target includes: its entry point, its assertions, and ways to feed it bytes. */
#ifndef GPW_TESTS_FUZZ_SUPPORT_H
#define GPW_TESTS_FUZZ_SUPPORT_H

#include "base/array.h"
#include "base/buffer.h"
#include "io/input.h"

/* Each target defines this. It aborts if the parser breaks a promise. */
void fuzz(struct gpw_span bytes);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define require(condition) ((condition) ? (void)0 : broken(#condition, __FILE__, __LINE__))

/* Shows where two spans part. */
#define require_same(a, b) check_same(a, b, #a " is " #b, __FILE__, __LINE__)
#define require_same_text(a, b) \
	check_same(gpw_buffer_span(a), gpw_buffer_span(b), #a " is " #b, __FILE__, __LINE__)

_Noreturn void broken(const char *promise, const char *file, int line);
void check_same(struct gpw_span a, struct gpw_span b, const char *promise, const char *file,
		int line);

/* An error has a status that bad input can cause, and says "what is wrong; what to do". */
void check_error(const struct gpw_error *err);

/* A number below `count`. It depends on the bytes alone, so that a finding can be replayed. */
size_t pick(struct gpw_span bytes, size_t count);

/*
 * For one input in some hundreds, fills `out` with a copy in which one part is repeated up to
 * `size` bytes. Lines then cross blocks of input, and work that grows with the square shows.
 */
bool stretch(struct gpw_buffer *out, struct gpw_span bytes, size_t size);

/* Calls back with each line in an allocation of its own, past which ASan sees any read. */
void each_line(struct gpw_span bytes, void (*check)(struct gpw_span line));

/* As gpw_input_open_memory(), but each read gives a few bytes, as a live pipe may. */
GPW_MUST_USE int open_trickle(struct gpw_input **out, struct gpw_span bytes, struct gpw_error *err);

/* True unless the input layer would decode the bytes, drop a part of them, or refuse them. */
bool is_plain(struct gpw_span bytes);

/* Makes the bytes the only file in a folder of this process, and returns its path. */
const char *as_file(struct gpw_span bytes);

/* Makes standard input a pipe that gives the bytes in pieces. False if they do not fit in one. */
bool as_stdin(struct gpw_span bytes);

#endif

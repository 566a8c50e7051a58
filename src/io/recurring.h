/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The long cells that one thread has met again and again, such as kernels' names. A line gets the
 * copy that is here and its tag, so that the text need not pass from core to core again.
 */
#ifndef GPW_IO_RECURRING_H
#define GPW_IO_RECURRING_H

#include "base/names.h"

#define GPW_GUESS_BITS 12

/* An input has up to three sets, whose tags must differ. */
enum gpw_recurring_owner {
	GPW_OWNED_BY_INPUT,
	GPW_OWNED_BY_READER,
	GPW_OWNED_BY_HELPER,
	GPW_RECURRING_OWNERS
};

/* All in one place, since the scan has to wait for each step of a look-up. */
struct gpw_guess {
	const char *text; /* NULL for none */
	uint32_t length, tag;
};

/* A zeroed set is empty. */
struct gpw_recurring {
	enum gpw_recurring_owner owner;
	size_t bytes;
	struct gpw_names names;
	struct gpw_guess *guesses; /* for each hash of a clue, the cell that last came with it */
};

/* The likeliest cell, which the caller must compare; or NULL. */
static inline const struct gpw_guess *gpw_recurring_guess(const struct gpw_recurring *set,
							  uint64_t clue)
{
	const struct gpw_guess *guess =
		set->guesses ? &set->guesses[gpw_word_hash(clue, GPW_GUESS_BITS)] : NULL;

	return guess && guess->text ? guess : NULL;
}

/* The set's copy, until the next call; or NULL, if the set is full or memory is short. */
const struct gpw_guess *gpw_recurring_add(struct gpw_recurring *set, struct gpw_span cell,
					  uint64_t clue);
void gpw_recurring_free(struct gpw_recurring *set);

#endif

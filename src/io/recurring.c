/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/recurring.h"

#define MOST_BYTES ((size_t)1 << 20)
#define OVERHEAD_BYTES (4 * sizeof(struct gpw_name))

const struct gpw_guess *gpw_recurring_add(struct gpw_recurring *set, struct gpw_span cell,
					  uint64_t clue)
{
	if (!set->guesses)
		set->guesses = calloc((size_t)1 << GPW_GUESS_BITS, sizeof *set->guesses);
	if (!set->guesses)
		return NULL;

	size_t known = set->names.list.n;
	size_t number = set->bytes < MOST_BYTES ? gpw_names_add(&set->names, cell)
						: gpw_names_find(&set->names, cell);

	if (number == GPW_NO_NAME)
		return NULL;
	if (number == known)
		set->bytes += cell.n + OVERHEAD_BYTES;

	struct gpw_guess *guess = &set->guesses[gpw_word_hash(clue, GPW_GUESS_BITS)];

	*guess = (struct gpw_guess){ gpw_names_text(&set->names, number), (uint32_t)cell.n,
				     1 + set->owner + GPW_RECURRING_OWNERS * (uint32_t)number };
	return guess;
}

void gpw_recurring_free(struct gpw_recurring *set)
{
	gpw_names_free(&set->names);
	free(set->guesses);
}

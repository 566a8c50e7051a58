/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The short cut for nearly every row of a large trace: one that is scanned already, has plain times
 * and is on an agent that has been placed. Any other row is left to table.c and kernels.c.
 */
#include "base/digits.h"
#include "trace/table.h"

/* Where a row's cells are among its picks. */
struct places {
	size_t name, start, end, agent;
};

/* False if the file lacks one of them. */
static bool find_places(struct places *p, const struct gpw_trace_table *t,
			const struct gpw_picks *picks)
{
	const size_t *c = t->columns;

	if (!picks->count || c[GPW_TRACE_NAME] == GPW_NO_COLUMN ||
	    c[GPW_TRACE_AGENT] == GPW_NO_COLUMN)
		return false;
	*p = (struct places){ picks->place[c[GPW_TRACE_NAME]] - 1U,
			      picks->place[c[GPW_TRACE_START]] - 1U,
			      picks->place[c[GPW_TRACE_END]] - 1U,
			      picks->place[c[GPW_TRACE_AGENT]] - 1U };
	return true;
}

/* gpw_names_find() for a picked cell, from whose start a word can be loaded. */
static size_t find_agent(struct gpw_trace_table *t, const struct gpw_names *agents,
			 struct gpw_span cell)
{
	/* A picked cell holds no NUL, so its word tells its length too. */
	if (!cell.n || cell.n > 8)
		return gpw_names_find(agents, cell);

	uint64_t word = gpw_load_word(cell.p) & UINT64_MAX >> (64 - 8 * cell.n);
	struct gpw_recent_agent *recent =
		&t->recent_agents[gpw_word_hash(word, GPW_RECENT_AGENT_BITS)];

	if (recent->word == word)
		return recent->number;

	size_t number = gpw_names_find(agents, cell);

	if (number != GPW_NO_NAME)
		*recent = (struct gpw_recent_agent){ word, number };
	return number;
}

size_t gpw_trace_table_steady(struct gpw_trace_file *file, const struct gpw_steady_rules *rules,
			      struct gpw_bare_kernel *kernels, size_t most)
{
	const struct gpw_scanned_line *lines;
	size_t held = gpw_input_scanned(file->in, &lines);
	size_t count = 0;
	struct places at;

	if (!find_places(&at, file->state, &file->in->picks))
		return 0;
	for (; count < GPW_MIN(held, most) && lines[count].cells; count++) {
		const struct gpw_span *cells = lines[count].cells;
		struct gpw_bare_kernel *k = &kernels[count];
		size_t agent = find_agent(file->state, rules->agents, cells[at.agent]);

		if (held - count > 2 * GPW_PREFETCH_LINES)
			gpw_prefetch_picks(&lines[count]);
		if (agent == GPW_NO_NAME || !gpw_parse_long_digits(cells[at.start], &k->start_ns) ||
		    !gpw_parse_long_digits(cells[at.end], &k->end_ns) ||
		    k->start_ns < rules->first_ns || k->end_ns > rules->last_ns ||
		    k->end_ns < k->start_ns)
			break;
		k->name = cells[at.name];
		k->name_tag = lines[count].tag;
		k->place = rules->first_place + agent;
	}
	gpw_input_take_scanned(file->in, count);
	return count;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the CSV forms share: columns by name, names that break CSV's rules, exact times. */
#ifndef GPW_TRACE_TABLE_H
#define GPW_TRACE_TABLE_H

#include "io/csv.h"
#include "trace/form.h"

/* Ignores letter case, and takes a blank for an underscore. */
size_t gpw_header_find(const struct gpw_row *header, struct gpw_span name);
bool gpw_header_has_all(const struct gpw_row *header, const char *names);

enum gpw_trace_column {
	GPW_TRACE_NAME,
	GPW_TRACE_START,
	GPW_TRACE_END,
	GPW_TRACE_AGENT,
	GPW_TRACE_QUEUE,
	GPW_TRACE_PID,
	GPW_TRACE_KIND,
	GPW_TRACE_CLOCK,
	GPW_TRACE_HOST,
	GPW_TRACE_GPU,
	GPW_TRACE_PCI,
	GPW_TRACE_DISPATCH,
	GPW_TRACE_COLUMNS
};

/* The first ones are all that a struct gpw_bare_kernel needs. */
#define GPW_TRACE_BARE_COLUMNS (GPW_TRACE_AGENT + 1)

struct gpw_trace_layout {
	const char *names[GPW_TRACE_COLUMNS]; /* NULL where the form has no such column */
	bool bare_quotes;		      /* its writer does not double a quote in a name */
};

#define GPW_RECENT_AGENT_BITS 6

/* An agent's name of up to eight bytes, as a word, and its number among those of the rules. */
struct gpw_recent_agent {
	uint64_t word;
	size_t number;
};

/* The first member of a CSV form's state. */
struct gpw_trace_table {
	const struct gpw_trace_layout *layout;
	size_t columns[GPW_TRACE_COLUMNS];
	size_t width;
	char delimiter;
	struct gpw_buffer header;

	struct gpw_row row;
	struct gpw_span name;
	uint32_t name_tag;	  /* if the row was picked */
	bool ended;		  /* the row has its newline */
	struct gpw_buffer joined; /* a row of several lines */
	struct gpw_buffer rest;	  /* a row with its name cut out */
	struct gpw_buffer undoubled;
	struct gpw_recent_agent recent_agents[1 << GPW_RECENT_AGENT_BITS];
};

GPW_MUST_USE int gpw_trace_table_open(struct gpw_trace_file *file,
				      const struct gpw_trace_layout *layout, struct gpw_error *err);

/* Gives the next row's name, times, agent, queue, pid and line. */
GPW_MUST_USE int gpw_trace_table_next(struct gpw_trace_file *file, struct gpw_trace_event *event,
				      struct gpw_error *err);
void gpw_trace_table_close(struct gpw_trace_file *file);

/* For a form whose next() is gpw_trace_table_next() itself. */
size_t gpw_trace_table_steady(struct gpw_trace_file *file, const struct gpw_steady_rules *rules,
			      struct gpw_bare_kernel *kernels, size_t most);

/* A cell of the row last given; absent if the file has no such column. */
static inline struct gpw_span gpw_trace_table_cell(const struct gpw_trace_file *file,
						   enum gpw_trace_column column)
{
	const struct gpw_trace_table *t = file->state;

	return gpw_span_trim(gpw_row_cell(&t->row, t->columns[column]));
}

#endif

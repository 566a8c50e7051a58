/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What table.c, which finds the rows, shares with the files that make samples of them. */
#ifndef GPW_TELEMETRY_TABLE_H
#define GPW_TELEMETRY_TABLE_H

#include "telemetry/layout.h"

struct steady_reading {
	enum gpw_field field;
	const struct gpw_unit *unit;
	size_t most_digits; /* of a bare number that is its own value */
	size_t cell;	    /* among the picked ones */
	double *value;	    /* in the log's sample */
};

/* What the short cut of table_steady.c needs. */
struct steady {
	bool is_possible; /* under this layout */
	bool is_open;	  /* the line before gave a sample that is ok */
	size_t gpu_cell;
	struct steady_reading power, sides[GPW_FIELD_COUNT], *sides_end;
};

struct table {
	struct gpw_layout layout, candidate;
	struct gpw_buffer header; /* as written: amd-smi repeats it every tick */
	uint64_t header_line;
	bool bound;
	bool in_process_table;
	size_t process_width;
	bool spelling_surveyed;
	bool has_picks; /* the input's are those of this layout */
	size_t width;	/* of a sound row; 0 until the first rows have shown it */

	/* The current line, which gives one sample for each group of the layout. */
	struct gpw_line line;
	struct gpw_row row;
	struct gpw_record record;
	uint32_t fields; /* of the group that last filled it */
	size_t next_group, groups;
	struct gpw_buffer date_and_time;
	struct steady steady;

	struct gpw_stamp last_stamp; /* of the last row */
	uint64_t bad_times;
};

static inline struct gpw_span cell_of(const struct table *t, const struct gpw_group *group,
				      enum gpw_field field)
{
	return gpw_row_cell(&t->row, group->column[field]);
}

static inline const struct gpw_unit *unit_of(const struct table *t, const struct gpw_group *group,
					     enum gpw_field field)
{
	return group->column[field] == GPW_NO_COLUMN
		       ? NULL
		       : t->layout.meanings.v[group->column[field]].unit;
}

/* Sets t->record.stamp. */
GPW_MUST_USE int gpw_table_read_stamp(struct gpw_log *log, struct table *t,
				      const struct gpw_group *group, struct gpw_error *err);

/* Makes the sample of the row's next group. Returns 1 or -1. */
GPW_MUST_USE int gpw_table_emit_group(struct gpw_log *log, struct table *t, struct gpw_error *err);

/* To be called once the input has the layout's picks. */
void gpw_table_plan_steady(struct gpw_log *log, struct table *t);

/* For a picked line while the short cut is open. True if it has made the line's sample. */
bool gpw_table_emit_steady(struct gpw_log *log, struct table *t);

/* True for the message that nvidia-smi writes in place of a GPU's row, and which is a missing
 * sample. */
bool gpw_table_tells_of_lost_gpu(const struct table *t);
GPW_MUST_USE int gpw_table_emit_lost_gpu(struct gpw_log *log, struct table *t,
					 struct gpw_error *err);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a table's header says: which column holds what, for each GPU that shares the row. */
#ifndef GPW_TELEMETRY_LAYOUT_H
#define GPW_TELEMETRY_LAYOUT_H

#include "io/csv.h"
#include "telemetry/form.h"

/* A delimiter that stands for a plain table, whose cells are separated by blanks. */
#define GPW_BLANKS ' '

struct gpw_group {
	size_t column[GPW_FIELD_COUNT];
	uint32_t fields; /* a bit for each that has a column */
	char id[8];	 /* from the header, where no column gives it; else "" */
};

/* A zeroed layout is empty. */
struct gpw_layout {
	char delimiter;
	struct gpw_row names;
	GPW_ARRAY(struct gpw_meaning) meanings;
	size_t named_width; /* up to the last name */
	bool is_process_table;
	bool is_samples;

	/* Set by gpw_layout_bind(). */
	GPW_ARRAY(struct gpw_group) groups;
	size_t spare_power; /* read where the power column has nothing; or GPW_NO_COLUMN */
};

/* Splits by the delimiter; with GPW_BLANKS, "750 W" and "2.9/ 15.9 GB" stay one cell. */
GPW_MUST_USE int gpw_table_split(struct gpw_row *row, const struct gpw_line *line,
				 const struct gpw_layout *layout, const char *source,
				 struct gpw_error *err);

/* The delimiter that a line seems to have. */
char gpw_table_delimiter(struct gpw_span line);

/* Reads the names of a line. 1: it is a header. 0: it is not, but the names are read all the same.
 */
GPW_MUST_USE int gpw_layout_read(struct gpw_layout *layout, const struct gpw_log *log,
				 const struct gpw_line *line, struct gpw_error *err);

/* Chooses the columns. The first row, which may be NULL, settles names that are not known. */
GPW_MUST_USE int gpw_layout_bind(struct gpw_layout *layout, struct gpw_log *log,
				 const struct gpw_row *first_row, uint64_t header_line,
				 struct gpw_error *err);

/* Its last step. Doubts a power column whose name, or a rival beside it, leaves open what it is. */
void gpw_layout_check_power(const struct gpw_layout *layout, struct gpw_log *log,
			    const struct gpw_row *first_row, uint64_t header_line);

/* Sets the hints of log->info for the fields that no column gives, by what the first row holds. */
void gpw_layout_suggest(const struct gpw_layout *layout, struct gpw_log *log,
			const struct gpw_row *first_row);

void gpw_layout_free(struct gpw_layout *layout);

#endif

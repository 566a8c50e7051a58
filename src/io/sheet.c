/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads a small CSV file a row at a time. */
#include "io/sheet.h"

#define DELIMITER_LINE "sep="

int gpw_sheet_open(struct gpw_sheet *sheet, struct gpw_file file, struct gpw_error *err)
{
	return gpw_file_open(&sheet->in, file, err);
}

static int split_by(struct gpw_sheet *sheet, char delimiter, struct gpw_error *err)
{
	sheet->delimiter = delimiter;
	return gpw_csv_split(&sheet->row, &sheet->line, delimiter, sheet->in->name, err);
}

static int split(struct gpw_sheet *sheet, struct gpw_error *err)
{
	if (sheet->is_settled)
		return split_by(sheet, sheet->delimiter, err);
	if (sheet->comma_width) {
		int rc = split_by(sheet, ',', err);

		if (rc < 0 || sheet->row.width == sheet->comma_width)
			return rc;
	}
	return split_by(sheet, gpw_csv_delimiter(sheet->line.text), err);
}

/* Excel's own first line, such as "sep=;". */
static bool names_delimiter(struct gpw_span text)
{
	return gpw_span_starts_nocase(text, DELIMITER_LINE) && text.n <= strlen(DELIMITER_LINE) + 1;
}

int gpw_sheet_next(struct gpw_sheet *sheet, struct gpw_error *err)
{
	int rc;

	while ((rc = gpw_input_line(sheet->in, &sheet->line, err)) > 0) {
		struct gpw_span text = gpw_span_trim(sheet->line.text);

		if (!text.n || names_delimiter(text) ||
		    (text.p[0] == '#' && !sheet->keeps_comments))
			continue;
		if (split(sheet, err) < 0)
			return -1;
		if (!gpw_row_is_empty_from(&sheet->row, 0))
			break;
	}
	return rc;
}

void gpw_sheet_close(struct gpw_sheet *sheet)
{
	gpw_input_close(sheet->in);
	gpw_row_free(&sheet->row);
	sheet->in = NULL;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/csv.h"

#include <csv.h>

#include "base/limits.h"

void gpw_row_clear(struct gpw_row *row)
{
	row->width = 0;
	row->open_quote = false;
	row->scanned = false;
	row->picked = NULL;
	row->ends.n = 0;
	gpw_buffer_cut(&row->text, 0);
}

void gpw_row_add(struct gpw_row *row, struct gpw_span cell)
{
	/* One past the limit is enough to refuse the line. */
	if (row->width > GPW_MAX_COLUMNS)
		return;
	gpw_buffer_add(&row->text, cell);
	if (row->text.failed || !gpw_append(&row->ends, row->text.n))
		row->failed = true;
	row->width = row->ends.n;
}

static void on_cell(void *bytes, size_t n, void *row)
{
	gpw_row_add(row, (struct gpw_span){ bytes, n });
}

static int is_space(unsigned char c)
{
	return c == ' ';
}

static int is_never(unsigned char c)
{
	(void)c;
	return 0;
}

static bool opens_list(struct gpw_span cell)
{
	return cell.n && cell.p[0] == '[' && !memchr(cell.p, ']', cell.n);
}

static bool has_bare_bracket(struct gpw_span line)
{
	bool quoted = false;

	for (size_t i = 0; i < line.n; i++) {
		quoted ^= line.p[i] == '"';
		if (line.p[i] == '[' && !quoted)
			return true;
	}
	return false;
}

/* Old amd-smi wrote Python lists bare. The cells are back to back, so joining drops ends. */
static void join_lists(struct gpw_row *row)
{
	size_t kept = 0;
	size_t start = 0;
	bool closers_left = true;

	for (size_t i = 0; i < row->width; i++) {
		if (closers_left &&
		    opens_list((struct gpw_span){ row->text.p + start, row->ends.v[i] - start })) {
			size_t last = i + 1;

			while (last < row->width && row->text.p[row->ends.v[last] - 1] != ']')
				last++;
			closers_left = last < row->width;
			i = closers_left ? last : i;
		}
		start = row->ends.v[kept++] = row->ends.v[i];
	}
	row->width = row->ends.n = kept;
}

void gpw_csv_split_slowly(struct gpw_row *row, struct gpw_span line, char delimiter)
{
	struct csv_parser parser;

	gpw_row_clear(row);
	csv_init(&parser, 0);
	csv_set_delim(&parser, (unsigned char)delimiter);
	csv_set_term_func(&parser, is_never);
	csv_set_blk_size(&parser, line.n + 2);
	if (delimiter == '\t')
		csv_set_space_func(&parser, is_space);
	/* One more delimiter ends the last cell, unless a quote is open. */
	row->failed |= csv_parse(&parser, line.p, line.n, on_cell, NULL, row) != line.n;

	size_t before = row->width;

	row->failed |= csv_parse(&parser, &delimiter, 1, on_cell, NULL, row) != 1;
	row->open_quote = row->width == before;
	if (row->open_quote)
		csv_fini(&parser, on_cell, NULL, row);
	csv_free(&parser);
	if (!row->failed && row->width <= GPW_MAX_COLUMNS && has_bare_bracket(line))
		join_lists(row);
}

int gpw_csv_split(struct gpw_row *row, const struct gpw_line *line, char delimiter,
		  const char *source, struct gpw_error *err)
{
	size_t most = GPW_MIN(line->text.n + 1, GPW_MAX_COLUMNS);

	if (!gpw_reserve(&row->starts, most + 1))
		return gpw_fail_memory(err);
	row->width = gpw_csv_scanner()->line(line->text, delimiter, row->starts.v, most);
	row->line = line->text.p;
	row->picked = NULL;
	row->open_quote = false;
	row->scanned = row->width > 0;
	if (!row->scanned)
		gpw_csv_split_slowly(row, line->text, delimiter);
	return gpw_row_check(row, source, line->number, err);
}

struct gpw_span gpw_row_split_cell(const struct gpw_row *row, size_t column)
{
	if (row->scanned)
		return gpw_scanned_cell(row->line, row->starts.v[column],
					row->starts.v[column + 1]);

	size_t start = column ? row->ends.v[column - 1] : 0;

	return (struct gpw_span){ row->text.p + start, row->ends.v[column] - start };
}

int gpw_row_check(const struct gpw_row *row, const char *source, uint64_t line,
		  struct gpw_error *err)
{
	if (row->failed)
		return gpw_fail_memory(err);
	if (row->width > GPW_MAX_COLUMNS)
		return gpw_fail(err, GPW_E_LIMIT, source, line,
				"the line has more columns than the limit of 65,536; check that "
				"this is the right file");
	return 0;
}

void gpw_row_free(struct gpw_row *row)
{
	free(row->starts.v);
	free(row->ends.v);
	gpw_buffer_free(&row->text);
	*row = (struct gpw_row){ 0 };
}

char gpw_csv_delimiter(struct gpw_span header)
{
	static const char candidates[] = ",;\t|";
	size_t counts[sizeof candidates] = { 0 };
	size_t best = 0;
	bool quoted = false;

	for (size_t i = 0; i < header.n; i++) {
		const char *found = strchr(candidates, header.p[i]);

		quoted ^= header.p[i] == '"';
		if (found && !quoted)
			counts[found - candidates]++;
	}
	for (size_t i = 1; candidates[i]; i++)
		if (counts[i] > counts[best])
			best = i;
	return candidates[best];
}

/* Apostrophes already there are looked past, so that guarding can always be undone. */
static bool is_formula(struct gpw_span text)
{
	while (text.n && text.p[0] == '\'')
		text = gpw_span_from(text, 1);
	return text.n > 1 && text.p[0] && strchr("=+-@\t\r", text.p[0]);
}

static bool needs_quotes(struct gpw_span text)
{
	if (gpw_is_blank(text.p[0]) || gpw_is_blank(text.p[text.n - 1]))
		return true;
	for (size_t i = 0; i < text.n; i++)
		if (text.p[i] == ',' || text.p[i] == '"' || text.p[i] == '\n' || text.p[i] == '\r')
			return true;
	return false;
}

void gpw_csv_put_text(struct gpw_buffer *out, struct gpw_span text)
{
	if (!text.n)
		return;

	bool quoted = needs_quotes(text);

	if (quoted)
		gpw_buffer_putc(out, '"');
	if (is_formula(text))
		gpw_buffer_putc(out, '\'');
	for (const char *quote; quoted && (quote = memchr(text.p, '"', text.n));) {
		size_t n = (size_t)(quote - text.p) + 1;

		gpw_buffer_add(out, (struct gpw_span){ text.p, n });
		gpw_buffer_putc(out, '"');
		text = gpw_span_from(text, n);
	}
	gpw_buffer_add(out, text);
	if (quoted)
		gpw_buffer_putc(out, '"');
}

struct gpw_span gpw_csv_unguard(struct gpw_span cell)
{
	return cell.n && cell.p[0] == '\'' && is_formula(cell) ? gpw_span_from(cell, 1) : cell;
}

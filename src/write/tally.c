/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes a line for each run of a batch, and a table of the commonest findings. */
#include "write/tally.h"

#include "write/grid.h"
#include "write/result_text.h"

struct row {
	uint64_t results;
	enum gpw_severity severity;
	const char *code;
};

static void put_warnings(const struct gpw_page *page, const struct gpw_findings *findings)
{
	const char *shown[GPW_CODE_COUNT];
	size_t count = 0;

	gpw_each (f, &findings->list) {
		size_t i = 0;

		while (i < count && strcmp(shown[i], f->code) != 0)
			i++;
		if (i < count || f->severity != GPW_WARNING)
			continue;
		gpw_page_printf(page, "%s%s", count ? ", " : "; ", f->code);
		shown[count++] = f->code;
	}
}

static void put_first_error(const struct gpw_page *page, const struct gpw_findings *findings)
{
	gpw_each (f, &findings->list) {
		if (f->severity != GPW_ERROR)
			continue;
		gpw_page_printf(page, " (%s", f->source ? f->source : "");
		if (f->source && f->line)
			gpw_page_printf(page, ":%ju", (uintmax_t)f->line);
		gpw_page_printf(page, "%s%s; %s)", f->source ? ": " : "", f->message, f->hint);
		return;
	}
}

void gpw_page_run_line(const struct gpw_page *page, const struct gpw_result *r)
{
	if (page->markup == GPW_MARKDOWN)
		gpw_buffer_puts(page->out, "- ");
	gpw_page_text(page, r->window->run);
	if (r->window->name)
		gpw_page_printf(page, " (%s)", r->window->name);
	gpw_buffer_puts(page->out, ": ");
	gpw_page_headline(page, r);
	if (gpw_result_valid(r))
		put_warnings(page, &r->findings);
	else
		put_first_error(page, &r->findings);
	gpw_buffer_putc(page->out, '\n');
}

static int commonest_first(const void *left, const void *right)
{
	const struct row *a = left;
	const struct row *b = right;

	if (a->results != b->results)
		return GPW_COMPARE(b->results, a->results);
	if (a->severity != b->severity)
		return GPW_COMPARE(b->severity, a->severity);
	return strcmp(a->code, b->code);
}

void gpw_page_commonest(const struct gpw_page *page, const struct gpw_run_tally *tally)
{
	struct gpw_grid grid = { .columns = 3, .text_columns = 1 << 1 | 1 << 2 };
	struct row rows[(GPW_ERROR + 1) * GPW_CODE_COUNT];
	size_t count = 0;

	for (enum gpw_severity severity = GPW_NOTE; severity <= GPW_ERROR; severity++)
		for (enum gpw_code code = 0; code < GPW_CODE_COUNT; code++)
			if (tally->with_code[severity][code])
				rows[count++] = (struct row){ tally->with_code[severity][code],
							      severity, gpw_code_name(code) };
	qsort(rows, count, sizeof *rows, commonest_first);
	gpw_grid_text(&grid, tally->results == tally->runs ? "runs" : "windows");
	gpw_grid_text(&grid, "severity");
	gpw_grid_text(&grid, "finding");
	for (size_t i = 0; i < count; i++) {
		gpw_grid_number(&grid, (double)rows[i].results, 0);
		gpw_grid_text(&grid, gpw_severity_name(rows[i].severity));
		gpw_grid_text(&grid, rows[i].code);
	}
	gpw_page_grid(page, &grid);
}

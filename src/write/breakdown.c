/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes power-attribute's shares of energy as JSON, CSV or a table. */
#include "write/breakdown.h"

#include <math.h>

#include "base/number.h"
#include "io/csv.h"
#include "write/grid.h"
#include "write/result_json.h"
#include "write/result_text.h"

#define MOST_NAME_BYTES 56

static const char *const by_names[] = { "kernel", "class", "range" };

static const struct figure {
	const char *key, *heading;
	size_t offset;
	int places; /* for people */
} figures[] = {
	{ "busy_s", "busy s", offsetof(struct gpw_share, busy_s), 3 },
	{ "allocated_j", "allocated J", offsetof(struct gpw_share, allocated_j), 1 },
	{ "estimated_j", "estimated J", offsetof(struct gpw_share, estimated_j), 1 },
	{ "low_j", "low J", offsetof(struct gpw_share, low_j), 1 },
	{ "high_j", "high J", offsetof(struct gpw_share, high_j), 1 },
};

static double value_of(const struct gpw_share *share, const struct figure *figure)
{
	double value;

	memcpy(&value, (const char *)share + figure->offset, sizeof value);
	return gpw_round(value, 9);
}

void gpw_put_breakdown_json(struct gpw_buffer *out, const struct gpw_breakdown *b,
			    const struct gpw_result *r)
{
	struct gpw_json_writer w = { 0 };

	gpw_json_open_object(&w, NULL);
	gpw_json_put_string(&w, "by", by_names[b->by]);
	gpw_json_put_double(&w, "total_gpu_energy_j",
			    gpw_round(gpw_result_get(r, GPW_OF_ALL, GPW_ENERGY_J), 6));
	gpw_json_put_bool(&w, "separable", b->parts.separable);
	gpw_json_open_array(&w, "parts");
	gpw_each (share, &b->parts.shares) {
		gpw_json_open_object(&w, NULL);
		gpw_json_put_string(&w, "name", gpw_breakdown_name(b, share));
		gpw_json_put_count(&w, "calls", share->calls);
		for (size_t i = 0; i < GPW_COUNT(figures); i++)
			gpw_json_put_double(&w, figures[i].key, value_of(share, &figures[i]));
		gpw_json_close(&w);
	}
	gpw_json_close(&w);
	gpw_json_put_findings(&w, &r->findings);
	gpw_json_finish_to(out, &w, GPW_JSON_INDENTED);
	gpw_buffer_putc(out, '\n');
}

void gpw_put_breakdown_csv(struct gpw_buffer *out, const struct gpw_breakdown *b)
{
	gpw_buffer_puts(out, "name,calls");
	for (size_t i = 0; i < GPW_COUNT(figures); i++)
		gpw_buffer_printf(out, ",%s", figures[i].key);
	gpw_buffer_putc(out, '\n');
	gpw_each (share, &b->parts.shares) {
		gpw_csv_put_text(out, gpw_span_of(gpw_breakdown_name(b, share)));
		gpw_buffer_putc(out, ',');
		gpw_put_int(out, (int64_t)share->calls);
		for (size_t i = 0; i < GPW_COUNT(figures); i++) {
			gpw_buffer_putc(out, ',');
			if (isfinite(value_of(share, &figures[i])))
				gpw_put_double(out, value_of(share, &figures[i]));
		}
		gpw_buffer_putc(out, '\n');
	}
}

/* C++ names differ most in their last namespace's function and first template arguments. */
static const char *shorten(struct gpw_pool *pool, const char *name)
{
	if (strlen(name) <= MOST_NAME_BYTES)
		return name;
	name += gpw_span_starts_nocase(gpw_span_of(name), "void ") ? 5 : 0;
	/* A bracket opens the arguments, unless it is that of "(anonymous namespace)". */
	for (const char *p = name; *p && *p != '<' && (*p != '(' || *name == '('); p++)
		if (p > name && p[-1] == ':' && p[0] == ':')
			name = p + 1;
	if (strlen(name) <= MOST_NAME_BYTES)
		return name;
	return gpw_pool_printf(pool, "%.*s...", (int)gpw_utf8_cut(name, MOST_NAME_BYTES - 3), name);
}

static void put_parts(const struct gpw_page *page, const struct gpw_breakdown *b)
{
	struct gpw_grid grid = { .columns = 3 + GPW_COUNT(figures), .text_columns = 1 };

	gpw_grid_text(&grid, by_names[b->by]);
	gpw_grid_text(&grid, "%");
	gpw_grid_text(&grid, "calls");
	for (size_t i = 0; i < GPW_COUNT(figures); i++)
		gpw_grid_text(&grid, figures[i].heading);
	gpw_each (share, &b->parts.shares) {
		gpw_grid_text(&grid, shorten(&grid.pool, gpw_breakdown_name(b, share)));
		gpw_grid_number(&grid, 100 * share->allocated_j / b->parts.total_j, 1);
		gpw_grid_number(&grid, share->calls ? (double)share->calls : NAN, 0);
		for (size_t i = 0; i < GPW_COUNT(figures); i++)
			gpw_grid_number(&grid, value_of(share, &figures[i]), figures[i].places);
	}
	gpw_page_grid(page, &grid);
}

void gpw_page_breakdown(const struct gpw_page *page, const struct gpw_breakdown *b,
			const struct gpw_result *r)
{
	gpw_page_headline(page, r);
	gpw_buffer_putc(page->out, '\n');
	put_parts(page, b);
	if (b->parts.shares.n)
		gpw_buffer_puts(
			page->out,
			b->by == GPW_BY_RANGE
				? "\nAllocated joules are the power integrated over each range.\n"
				: "\nAllocated joules are shared out by time, and are no "
				  "measurement.\n"
				  "Estimated joules are fitted, and given only where their 95% "
				  "interval is within 10%.\n");
	gpw_page_findings(page, &r->findings);
}

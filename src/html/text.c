/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes markup, escaping all text that comes from a result. */
#include "html/text.h"

#include <math.h>

#include "base/array.h"
#include "base/number.h"

/* A long label must not fill the page. */
#define MOST_TEXT_BYTES 1000

static const char *entity_of(uint32_t code)
{
	switch (code) {
	case '&':
		return "&amp;";
	case '<':
		return "&lt;";
	case '>':
		return "&gt;";
	case '"':
		return "&quot;";
	case '\'':
		return "&#39;";
	default:
		return NULL;
	}
}

static void put_escaped(struct gpw_buffer *out, const char *text)
{
	struct gpw_span rest = gpw_span_of(text ? text : "");

	while (rest.n && rest.p - text < MOST_TEXT_BYTES) {
		uint32_t code = 0;
		size_t decoded = gpw_utf8_decode(rest, &code);
		size_t length = GPW_MAX(decoded, 1);
		const char *entity = decoded ? entity_of(code) : NULL;

		if (entity)
			gpw_buffer_puts(out, entity);
		else
			gpw_buffer_add_printable(out, (struct gpw_span){ rest.p, length });
		rest = gpw_span_from(rest, length);
	}
	if (rest.n)
		gpw_buffer_puts(out, "&hellip;");
}

static void put_number(struct gpw_buffer *out, double value)
{
	if (fabs(value) < 1e12)
		gpw_put_scaled(out, llround(value * 1e6), 6);
	else
		gpw_put_double(out, isfinite(value) ? value : 0);
}

static void put_grouped(struct gpw_buffer *out, int64_t value)
{
	int64_t scale = 1;

	while (value / scale >= 1000)
		scale *= 1000;
	gpw_put_int(out, value / scale);
	while ((scale /= 1000) > 0)
		gpw_buffer_printf(out, ",%03d", (int)(value / scale % 1000));
}

static void put_figure(struct gpw_buffer *out, double value)
{
	if (!isfinite(value)) {
		gpw_buffer_puts(out, "&ndash;");
		return;
	}
	if (value < 0)
		gpw_buffer_puts(out, "&minus;");
	value = fabs(value);
	if (value >= 1e15) {
		gpw_put_double(out, value);
	} else if (value >= 999.95) {
		put_grouped(out, llround(value));
	} else {
		int places = 3 - (int)floor(log10(fmax(value, 1e-6)));

		gpw_put_scaled(out, llround(value * pow(10, places)), places);
	}
}

void gpw_html(struct gpw_buffer *out, const char *format, ...)
{
	const char *at;
	va_list args;

	va_start(args, format);
	while ((at = strchr(format, '%'))) {
		gpw_buffer_add(out, (struct gpw_span){ format, (size_t)(at - format) });
		format = at + (at[1] == 'z' ? 3 : 2);
		if (at[1] == 's')
			put_escaped(out, va_arg(args, const char *));
		else if (at[1] == 'z')
			gpw_buffer_printf(out, "%zu", va_arg(args, size_t));
		else if (at[1] == 'f')
			put_number(out, va_arg(args, double));
		else if (at[1] == 'g')
			put_figure(out, va_arg(args, double));
		else
			gpw_buffer_putc(out, '%');
	}
	va_end(args);
	gpw_buffer_puts(out, format);
}

void gpw_html_put_si(struct gpw_buffer *out, double value, const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T" };
	size_t i = 0;

	for (; i + 1 < GPW_COUNT(prefixes) && fabs(value) >= 10000; i++)
		value /= 1000;
	gpw_html(out, "%g&nbsp;<span class=unit>%s%s</span>", value, prefixes[i], unit);
}

void gpw_html_put_cell(struct gpw_buffer *out, double value)
{
	if (isfinite(value))
		gpw_html(out, "<td class=num data-value=\"%f\">%g</td>", value, value);
	else
		gpw_html(out, "<td class=num>&ndash;</td>");
}

void gpw_html_put_built(struct gpw_buffer *out, struct gpw_buffer *text)
{
	out->failed |= text->failed;
	put_escaped(out, gpw_buffer_text(text));
	gpw_buffer_free(text);
}

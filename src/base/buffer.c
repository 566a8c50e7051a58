/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "base/buffer.h"

#include <stdio.h>

#include "base/array.h"

bool gpw_buffer_grow(struct gpw_buffer *b, size_t more)
{
	if (!b->failed && b->cap - b->n <= more)
		b->failed = !gpw_array_grow(&b->p, &b->cap, b->n + more + 32, 1);
	return !b->failed;
}

void gpw_buffer_vprintf(struct gpw_buffer *b, const char *format, va_list args)
{
	va_list again;

	va_copy(again, args);

	int n = vsnprintf(NULL, 0, format, args);

	if (n < 0)
		b->failed = true;
	else if (gpw_buffer_grow(b, (size_t)n))
		b->n += (size_t)vsnprintf(b->p + b->n, (size_t)n + 1, format, again);
	va_end(again);
}

void gpw_buffer_printf(struct gpw_buffer *b, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	gpw_buffer_vprintf(b, format, args);
	va_end(args);
}

void gpw_buffer_repeat(struct gpw_buffer *b, char c, size_t count)
{
	while (count--)
		gpw_buffer_putc(b, c);
}

void gpw_buffer_add_printable(struct gpw_buffer *b, struct gpw_span s)
{
	while (s.n) {
		uint32_t code;
		size_t n = gpw_utf8_decode(s, &code);

		if (n && code >= 0x20 && (code < 0x7f || code >= 0xa0))
			gpw_buffer_add(b, (struct gpw_span){ s.p, n });
		else
			gpw_buffer_putc(b, '?');
		s = gpw_span_from(s, n ? n : 1);
	}
}

char *gpw_buffer_take(struct gpw_buffer *b)
{
	char *text = NULL;

	gpw_buffer_puts(b, "");
	if (!b->failed) {
		text = b->p;
		b->p = NULL;
	}
	gpw_buffer_free(b);
	return text;
}

void gpw_buffer_free(struct gpw_buffer *b)
{
	free(b->p);
	*b = (struct gpw_buffer){ 0 };
}

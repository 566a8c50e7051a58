/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Growing text. A zeroed buffer is empty. When memory runs out it sets `failed` and ignores what
 * follows, so a writer checks once, at the end.
 */
#ifndef GPW_BASE_BUFFER_H
#define GPW_BASE_BUFFER_H

#include <stdarg.h>

#include "base/error.h"
#include "base/span.h"

struct gpw_buffer {
	char *p; /* NUL-terminated unless NULL */
	size_t n, cap;
	bool failed;
};

bool gpw_buffer_grow(struct gpw_buffer *b, size_t more);

static inline void gpw_buffer_add(struct gpw_buffer *b, struct gpw_span s)
{
	if (b->cap - b->n <= s.n && !gpw_buffer_grow(b, s.n))
		return;
	char *end = b->p + b->n;

	b->n += s.n;
	gpw_copy_bytes(end, s.p, s.n);
	end[s.n] = '\0';
}

static inline void gpw_buffer_putc(struct gpw_buffer *b, char c)
{
	gpw_buffer_add(b, (struct gpw_span){ &c, 1 });
}

static inline void gpw_buffer_puts(struct gpw_buffer *b, const char *text)
{
	gpw_buffer_add(b, gpw_span_of(text));
}

/* Keeps the first n bytes. */
static inline void gpw_buffer_cut(struct gpw_buffer *b, size_t n)
{
	if (n < b->n) {
		b->n = n;
		b->p[n] = '\0';
	}
}

static inline void gpw_buffer_set(struct gpw_buffer *b, struct gpw_span s)
{
	gpw_buffer_cut(b, 0);
	gpw_buffer_add(b, s);
}

/* Never NULL. */
static inline const char *gpw_buffer_text(const struct gpw_buffer *b)
{
	return b->p ? b->p : "";
}

static inline struct gpw_span gpw_buffer_span(const struct gpw_buffer *b)
{
	return (struct gpw_span){ gpw_buffer_text(b), b->n };
}

void gpw_buffer_printf(struct gpw_buffer *b, const char *format, ...) GPW_PRINTF(2, 3);
void gpw_buffer_vprintf(struct gpw_buffer *b, const char *format, va_list args) GPW_PRINTF(2, 0);
void gpw_buffer_repeat(struct gpw_buffer *b, char c, size_t count);

/* Adds text with '?' for control characters and broken UTF-8: safe on one line of a terminal. */
void gpw_buffer_add_printable(struct gpw_buffer *b, struct gpw_span s);

/* Hands the text to the caller and empties the buffer. NULL if it had failed. */
char *gpw_buffer_take(struct gpw_buffer *b);
void gpw_buffer_free(struct gpw_buffer *b);

#endif

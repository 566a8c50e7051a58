/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "base/pool.h"

const char *gpw_pool_take(struct gpw_pool *pool, struct gpw_buffer *text)
{
	char *string = gpw_buffer_take(text);

	if (string && gpw_append(&pool->strings, string))
		return string;
	free(string);
	pool->failed = true;
	return "";
}

const char *gpw_pool_span(struct gpw_pool *pool, struct gpw_span text)
{
	struct gpw_buffer copy = { 0 };

	gpw_buffer_add(&copy, text);
	return gpw_pool_take(pool, &copy);
}

const char *gpw_pool_copy(struct gpw_pool *pool, const char *text)
{
	return text ? gpw_pool_span(pool, gpw_span_of(text)) : NULL;
}

const char *gpw_pool_printf(struct gpw_pool *pool, const char *format, ...)
{
	struct gpw_buffer text = { 0 };
	va_list args;

	va_start(args, format);
	gpw_buffer_vprintf(&text, format, args);
	va_end(args);
	return gpw_pool_take(pool, &text);
}

void gpw_pool_free(struct gpw_pool *pool)
{
	gpw_each (string, &pool->strings)
		free(*string);
	free(pool->strings.v);
	*pool = (struct gpw_pool){ 0 };
}

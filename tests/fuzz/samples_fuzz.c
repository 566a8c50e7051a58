/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Every form of log, through the sample reader. The input may start with lines --NAME=VALUE. */
#include "readers.h"

/* None of these names a file. */
static const char *const option_names[] = {
	"header", "power-column", "interleave", "host",	       "date-order", "decimal-mark",
	"period", "time-column",  "gpu-column", "host-column", "time-unit",  "power-unit",
};

static bool take_option(struct gpw_span *rest, struct gpw_options *options)
{
	const char *end = memchr(rest->p, '\n', rest->n);
	struct gpw_buffer line = { 0 };
	struct gpw_error err = { 0 };

	if (!end || !gpw_span_starts_nocase(*rest, "--"))
		return false;
	gpw_buffer_add(&line, (struct gpw_span){ rest->p + 2, (size_t)(end - rest->p) - 2 });
	*rest = gpw_span_from(*rest, line.n + 3);

	char *value = line.p;
	const char *name = strsep(&value, "=");

	for (size_t i = 0; i < GPW_COUNT(option_names); i++)
		if (strcmp(name, option_names[i]) == 0 &&
		    gpw_options_set(options, name, value, &err) < 0)
			check_error(&err);
	gpw_buffer_free(&line);
	return true;
}

void fuzz(struct gpw_span bytes)
{
	struct gpw_options *options = gpw_options_new();

	/* A zone with a repeated hour, which needs no file. */
	require(options && setenv("TZ", "PST8PDT,M3.2.0,M11.1.0", 1) == 0);
	while (take_option(&bytes, options))
		;
	check_as_log(bytes, options);
	gpw_options_free(options);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes findings as GitHub's workflow annotations, the gravest first. */
#include "write/annotations.h"

#include <inttypes.h>
#include <math.h>

/* A line end in the user's text would start a command of its own. */
static void put_escaped(struct gpw_buffer *out, const char *text, const char *special)
{
	for (; *text; text++) {
		if (strchr(special, *text))
			gpw_buffer_printf(out, "%%%02X", (unsigned)*text);
		else
			gpw_buffer_putc(out, (char)((unsigned char)*text < ' ' ? '?' : *text));
	}
}

static void put_annotation(struct gpw_buffer *out, const struct gpw_finding *f)
{
	gpw_buffer_printf(out, "::%s ",
			  f->severity == GPW_NOTE ? "notice" : gpw_severity_name(f->severity));
	if (f->source) {
		gpw_buffer_puts(out, "file=");
		put_escaped(out, f->source, "%\r\n:,");
		gpw_buffer_putc(out, ',');
	}
	if (f->source && f->line)
		gpw_buffer_printf(out, "line=%" PRIu64 ",", f->line);
	gpw_buffer_printf(out, "title=%s::", f->code);
	put_escaped(out, f->message, "%\r\n");
	if (!isnan(f->joules_at_stake))
		gpw_buffer_printf(out, " (%.0f J at stake)", f->joules_at_stake);
	if (gpw_finding_is_doubt(f))
		gpw_buffer_puts(out, "%0AThis puts the total in doubt.");
	gpw_buffer_puts(out, "%0AWhat to do: ");
	put_escaped(out, f->hint, "%\r\n");
	gpw_buffer_putc(out, '\n');
}

void gpw_put_annotations(struct gpw_buffer *out, const struct gpw_findings *findings)
{
	for (int severity = GPW_ERROR; severity >= GPW_NOTE; severity--)
		gpw_each (f, &findings->list)
			if ((int)f->severity == severity)
				put_annotation(out, f);
}

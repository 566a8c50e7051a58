/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes text and findings for people, escaped for a terminal or Markdown. */
#include "write/page.h"

#include <inttypes.h>
#include <math.h>

/* A cluster may have one finding for each of a thousand GPUs; the JSON has them all. */
#define MOST_FINDINGS_OF_A_CODE 16

/* An underscore between letters starts no emphasis, and a code is easier to find unescaped. */
static bool needs_escape(const char *text, size_t i)
{
	if (text[i] == '_')
		return !i || !(gpw_is_letter(text[i - 1]) || gpw_is_digit(text[i - 1])) ||
		       !(gpw_is_letter(text[i + 1]) || gpw_is_digit(text[i + 1]));
	return strchr("\\`*[]|~#!$@", text[i]) != NULL;
}

void gpw_page_text(const struct gpw_page *page, const char *text)
{
	struct gpw_buffer safe = { 0 };

	gpw_buffer_add_printable(page->markup == GPW_MARKDOWN ? &safe : page->out,
				 gpw_span_of(text));
	for (size_t i = 0; i < safe.n; i++) {
		char c = safe.p[i];

		if (c == '<' || c == '>' || c == '&') {
			gpw_buffer_puts(page->out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
			continue;
		}
		if (needs_escape(safe.p, i))
			gpw_buffer_putc(page->out, '\\');
		gpw_buffer_putc(page->out, c);
	}
	page->out->failed |= safe.failed;
	gpw_buffer_free(&safe);
}

void gpw_page_printf(const struct gpw_page *page, const char *format, ...)
{
	struct gpw_buffer text = { 0 };
	va_list args;

	va_start(args, format);
	gpw_buffer_vprintf(&text, format, args);
	va_end(args);
	gpw_page_text(page, gpw_buffer_text(&text));
	page->out->failed |= text.failed;
	gpw_buffer_free(&text);
}

void gpw_page_stress(const struct gpw_page *page, enum gpw_tone tone, const char *text)
{
	static const char *const colours[] = { "\033[1;32m", "\033[1;33m", "\033[1;31m",
					       "\033[1m" };
	const char *const opening[] = { "", colours[tone], "**" };
	const char *const closing[] = { "", "\033[0m", "**" };

	gpw_buffer_puts(page->out, opening[page->markup]);
	gpw_page_text(page, text);
	gpw_buffer_puts(page->out, closing[page->markup]);
}

static void put_finding(const struct gpw_page *page, const struct gpw_finding *f)
{
	gpw_buffer_puts(page->out, page->markup == GPW_MARKDOWN ? "- " : "  ");
	if (f->source && f->line)
		gpw_page_printf(page, "%s:%" PRIu64 ": ", f->source, f->line);
	else if (f->source)
		gpw_page_printf(page, "%s: ", f->source);
	gpw_page_text(page, f->message);
	if (!isnan(f->joules_at_stake))
		gpw_page_printf(page, " (%.*f J at stake)", f->joules_at_stake < 10,
				f->joules_at_stake);
	gpw_buffer_putc(page->out, '\n');
}

static void put_hint(const struct gpw_page *page, const char *hint)
{
	gpw_buffer_puts(page->out,
			page->markup == GPW_MARKDOWN ? "- *What to do:* " : "  What to do: ");
	gpw_page_text(page, hint);
	gpw_buffer_putc(page->out, '\n');
}

static bool is_alike(const struct gpw_finding *a, const struct gpw_finding *b)
{
	return a->code == b->code && a->severity == b->severity;
}

/* The findings like `first`, from it on. A hint is given once for all that share it. */
static void put_group(const struct gpw_page *page, const struct gpw_finding *first,
		      const struct gpw_finding *end)
{
	static const enum gpw_tone tones[] = { GPW_TONE_STRONG, GPW_TONE_DOUBT, GPW_TONE_BAD };
	const char *hint = first->hint;
	size_t count = 0;

	gpw_buffer_putc(page->out, '\n');
	gpw_page_stress(page, tones[first->severity], gpw_severity_name(first->severity));
	gpw_page_printf(page, " %s", first->code);
	gpw_buffer_puts(page->out, page->markup == GPW_MARKDOWN ? "\n\n" : "\n");
	for (const struct gpw_finding *f = first; f < end; f++) {
		if (!is_alike(f, first) || count++ >= MOST_FINDINGS_OF_A_CODE)
			continue;
		if (strcmp(f->hint, hint) != 0)
			put_hint(page, hint);
		hint = f->hint;
		put_finding(page, f);
	}
	if (count > MOST_FINDINGS_OF_A_CODE)
		gpw_buffer_printf(page->out, "%s and %zu more, which --format json lists\n",
				  page->markup == GPW_MARKDOWN ? "-" : " ",
				  count - MOST_FINDINGS_OF_A_CODE);
	put_hint(page, hint);
}

void gpw_page_findings(const struct gpw_page *page, const struct gpw_findings *findings)
{
	for (int severity = GPW_ERROR; severity >= GPW_NOTE; severity--) {
		const struct gpw_finding *shown[GPW_CODE_COUNT];
		size_t count = 0;

		gpw_each (f, &findings->list) {
			size_t i = 0;

			while (i < count && !is_alike(shown[i], f))
				i++;
			if (i < count || (int)f->severity != severity)
				continue;
			shown[count++] = f;
			put_group(page, f, findings->list.v + findings->list.n);
		}
	}
}
